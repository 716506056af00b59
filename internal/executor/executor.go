// Package executor runs tests, each in a browser context of its own, and keeps the evidence. It knows no database.
package executor

import (
	"context"
	"sync"
	"time"

	"github.com/google/uuid"

	"rote/internal/fault"
	"rote/internal/files"
	"rote/internal/llm"
	"rote/internal/mail"
	"rote/internal/page"
	"rote/internal/suite"
)

// Options hold what executions need beside a browser.
type Options struct {
	// Artifacts is the folder in which each execution gets one of its own, named by its id.
	Artifacts string
	// Files says what may be uploaded. With nil, nothing may.
	Files *files.Policy
	// Model is nil unless the user has set one up.
	Model *llm.Client
	// MailAccount gives a saved account. With nil, there is none.
	MailAccount func(name string) (mail.Account, error)
}

// Executor runs tests. It is safe for concurrent use, and holds their saved logins.
type Executor struct {
	driver  *page.Driver
	options Options
	logins  logins

	mu sync.Mutex
	// mailboxes are shared, so that a message goes to one test only.
	mailboxes map[mail.Account]*mail.Box
}

// New starts nothing yet.
func New(driver *page.Driver, o Options) *Executor {
	return &Executor{driver: driver, options: o, mailboxes: map[mail.Account]*mail.Box{}}
}

// Close lets go of the mailboxes. The driver stays its owner's.
func (e *Executor) Close() {
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, box := range e.mailboxes {
		box.Close()
	}
	clear(e.mailboxes)
}

// Execute runs a test, and again as often as the job allows if it fails. One that is cancelled ends as blocked, with
// fault.Cancelled, after its cleanups.
func (e *Executor) Execute(ctx context.Context, job suite.Job) suite.Execution {
	p, err := e.plan(job)
	if err != nil {
		blocked := newExecution()
		blocked.Status, blocked.Error = suite.Blocked, failureOf(err)
		return blocked
	}
	var earlier []suite.Execution
	for {
		result := e.run(ctx, p, manner{}).result
		if result.Status != suite.Failed || len(earlier) >= job.Retries || ctx.Err() != nil {
			result.Earlier, result.Flaky = earlier, len(earlier) > 0 && result.Status == suite.Passed
			return result
		}
		earlier = append(earlier, result)
	}
}

// run makes one try that counts. Those that a saved login has spoiled do not.
func (e *Executor) run(ctx context.Context, p *plan, how manner) *try {
	var notes []string
	for renewals := 0; ; renewals++ {
		t := e.newTry(p, how)
		t.run(ctx)
		if t.loginLoss == kept || ctx.Err() != nil {
			t.result.Warnings = append(notes, t.result.Warnings...)
			return t
		}
		t.evidence.discard()
		if t.loginLoss == lostMidway {
			notes = append(notes, "the saved login ended while the test ran, so it was run again with a login of its own. It had failed at "+t.result.Error.Message)
		}
		// Tests that sign out could take one shared login after another from it.
		how.ownLogin = t.loginLoss == lostMidway || renewals > 0
	}
}

func newExecution() suite.Execution {
	return suite.Execution{ID: uuid.NewString(), StartedAt: time.Now().UTC(), Repairs: []suite.Repair{}, Artifacts: []suite.Artifact{}}
}

func (e *Executor) mailbox(name string) (*mail.Box, error) {
	if e.options.MailAccount == nil {
		return nil, fault.New(fault.NotFound, "there is no mail account named %q where this test runs", name)
	}
	account, err := e.options.MailAccount(name)
	if err != nil {
		return nil, err
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.mailboxes[account] == nil {
		box, err := mail.Open(account)
		if err != nil {
			return nil, err
		}
		e.mailboxes[account] = box
	}
	return e.mailboxes[account], nil
}
