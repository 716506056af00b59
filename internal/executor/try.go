package executor

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"rote/internal/fault"
	"rote/internal/macro"
	"rote/internal/page"
	"rote/internal/player"
	"rote/internal/suite"
	"rote/internal/vault"
)

const (
	// testTime bounds the preconditions and steps of one try, and cleanupTime each of its cleanups.
	testTime    = 30 * time.Minute
	cleanupTime = 5 * time.Minute
	// graceTime is what all cleanups have left once the test is cancelled.
	graceTime = 20 * time.Second
	// openingTime bounds the opening of a page that no command has asked for.
	openingTime = 30 * time.Second
	// maxVarBytes bounds one variable in a result, and maxVarsBytes all.
	maxVarBytes  = 16 << 10
	maxVarsBytes = 256 << 10
)

// manner says how a try differs from an ordinary one.
type manner struct {
	// isTrial leaves no files, and takes every locator as it is written.
	isTrial bool
	// omit is the command to leave out, if any.
	omit suite.Place
	// patience, unless 0, bounds the steps' waiting for elements and assertions.
	patience time.Duration
	// ownLogin has the try neither use a saved login nor save one.
	ownLogin bool
}

// try is one execution. It is the host and the director of its player.
type try struct {
	*Executor
	*plan
	manner
	result   suite.Execution
	began    time.Time
	evidence *evidence
	memory   player.Memory
	loan     *vault.Loan

	context  *page.Driver
	page     *page.Page
	player   *player.Player
	sequence *player.Sequence
	// hasPage is set once something has been opened.
	hasPage bool

	progress
	signedIn
}

func (e *Executor) newTry(p *plan, how manner) *try {
	t := &try{Executor: e, plan: p, manner: how, result: newExecution(), began: time.Now(), loan: vault.Lend(p.secrets, p.origins)}
	t.evidence = &evidence{
		dir: filepath.Join(e.options.Artifacts, t.result.ID), began: t.began, isOff: how.isTrial, isFull: !how.isTrial && p.Evidence != suite.OfFailures,
	}
	return t
}

func (t *try) run(ctx context.Context) {
	var bug error
	defer func() {
		if t.result.DurationMs = time.Since(t.began).Milliseconds(); bug != nil {
			t.result.Status, t.result.Error, t.loginLoss = suite.Blocked, failureOf(bug), kept
		}
	}()
	defer t.close()
	defer fault.Contain(&bug)
	if err := t.open(ctx); err != nil {
		t.result.Status, t.result.Error = suite.Blocked, failureOf(err)
		return
	}
	limited, cancel := context.WithTimeoutCause(ctx, testTime, fault.New(fault.Timeout, "the test has run for %s, which is the limit", testTime))
	defer cancel()
	if !slices.ContainsFunc(t.preconditions, func(p *part) bool { return !t.prepare(limited, p) }) {
		t.play(limited, t.steps)
	}
	isCancelled := ctx.Err() != nil && len(t.failures) > 0
	if t.hasPlayed {
		t.cleanUp(ctx)
	}
	t.reviewLogin(ctx)
	t.conclude(context.WithoutCancel(ctx), isCancelled)
}

// open gets a context and a tab, and a player in them. Called again, it keeps the player's variables.
func (t *try) open(ctx context.Context) (err error) {
	if err := context.Cause(ctx); err != nil {
		return fault.New(fault.Cancelled, "the test was cancelled before it began")
	}
	// A browser that has frozen or been killed since its last use shows that only when it is asked for something.
	mayBeStale := t.driver.Running() != nil || t.driver.Extension() != nil
	held, err := t.isolate(ctx)
	if mayBeStale && fault.Is(err, fault.Disconnected) {
		held, err = t.isolate(ctx)
	}
	if err != nil {
		return err
	}
	t.page, t.hasPage, held.NavigationTimeout = held, false, macro.DefaultTimeout
	if t.player != nil {
		t.player.Page = held
		return nil
	}
	t.player = &player.Player{
		Page: held, Callees: t.callees, Files: t.options.Files, Dir: t.evidence.dir, Host: t, Memory: &t.memory,
		Model: t.options.Model, Mailboxes: t.plan.mailboxes, BaseURL: t.Environment.BaseURL, Leaves: true,
	}
	t.sequence, err = t.player.Begin(ctx, t.vars, t)
	return err
}

// isolate gives a tab in a new context, which takes the place of any earlier one.
func (t *try) isolate(ctx context.Context) (_ *page.Page, err error) {
	t.close()
	if t.context, err = t.driver.Isolate(ctx, page.Isolation{Dir: t.evidence.dir, Secrets: t.loan}); err != nil {
		return nil, err
	}
	return t.context.Hold(ctx, true)
}

func (t *try) close() {
	if t.context != nil {
		t.context.Close()
	}
	if t.isTrial {
		t.evidence.discard()
	}
}

// play reports whether the part has run to its end.
func (t *try) play(ctx context.Context, p *part) bool {
	t.part, t.hasPlayed, t.hasHalted = p, true, false
	err := t.sequence.Play(ctx, p.Macro)
	if err != nil && !t.hasHalted {
		t.failBeside(ctx, p, "at its end", err)
	}
	return err == nil
}

// failBeside notes an error of a part that is no command's.
func (t *try) failBeside(ctx context.Context, p *part, when string, err error) {
	place := p.places[len(p.places)-1]
	if t.place.Part == suite.InStep && place.Part == suite.InStep {
		place.Step = t.place.Step
	}
	place.Command = 0
	t.record(ctx, command{place: place, step: macro.Step{Label: when}, began: time.Now()}, player.Outcome{Err: err})
}

// cleanUp runs each cleanup, whatever has become of the test, its tab, its browser and the cleanups before it.
func (t *try) cleanUp(test context.Context) {
	if t.sequence.ClearMocks(); len(t.cleanups) == 0 {
		return
	}
	all, cancel := context.WithCancelCause(context.WithoutCancel(test))
	defer cancel(nil)
	defer context.AfterFunc(test, func() {
		select {
		case <-all.Done():
		case <-time.After(graceTime):
			cancel(fault.New(fault.Timeout, "the test was cancelled, and its cleanups had %s", graceTime))
		}
	})()
	for _, p := range t.cleanups {
		ctx, done := context.WithTimeoutCause(all, cleanupTime, fault.New(fault.Timeout, "the cleanup has run for %s, which is the limit", cleanupTime))
		if err := t.recover(ctx); err != nil {
			t.failBeside(ctx, p, "before it began", err)
		} else {
			// A failed test may have left a form half filled.
			t.page.AlwaysLeaves = true
			t.play(ctx, p)
		}
		done()
	}
}

// recover returns to the first tab, or to what takes its place.
func (t *try) recover(ctx context.Context) error {
	if t.page.Gone() != nil {
		t.evidence.takeLogs(ctx, t.context)
		if err := t.open(ctx); err != nil || t.login == nil {
			return err
		}
		return t.enter(ctx, t.login.saved)
	}
	err := t.page.Reset(ctx)
	t.hasPage = t.page.URL() != ""
	return err
}

func (t *try) conclude(ctx context.Context, isCancelled bool) {
	r, played := &t.result, t.sequence.Result()
	r.Status, r.Vars, r.ManualSteps = suite.Passed, bounded(t.page.HidePasswords(played.Vars)), t.manualSteps
	if len(t.failures) > 0 {
		r.Status, r.Error, r.OtherErrors = suite.Failed, &t.failures[0], t.failures[1:]
	}
	if isCancelled && r.Error.Code == fault.Cancelled {
		r.Status = suite.Blocked
	}
	if r.Status == suite.Passed {
		r.Prints = t.prints
	}
	r.Warnings = slices.Concat(t.caveats(), r.Warnings, played.Warnings)
	r.Timeline = t.timeline()
	if t.evidence.isFull || r.Status != suite.Passed {
		t.evidence.takeLogs(ctx, t.context)
		t.evidence.write(r.Timeline)
	}
	t.evidence.adopt(played.Files)
	r.Artifacts, r.Warnings = append(r.Artifacts, t.evidence.artifacts...), append(r.Warnings, t.evidence.warnings...)
	for i, warning := range r.Warnings {
		r.Warnings[i] = t.page.MaskSecrets(warning)
	}
}

// bounded puts a note in the place of each value that would make a result too large to keep or to read.
func bounded(vars macro.Vars) macro.Vars {
	shown, room := macro.Vars{}, maxVarsBytes
	for _, name := range slices.Sorted(maps.Keys(vars)) {
		if size := len(macro.Text(vars[name])); size > min(room, maxVarBytes) {
			shown[name] = fmt.Sprintf("(%d bytes, left out)", size)
		} else {
			shown[name], room = vars[name], room-size
		}
	}
	return shown
}

// caveats says what a result does not cover.
func (p *plan) caveats() (caveats []string) {
	numbers := strings.ReplaceAll(strings.Trim(fmt.Sprint(p.manualSteps), "[]"), " ", ", ")
	if len(p.manualSteps) == 1 {
		caveats = append(caveats, "step "+numbers+" has no commands, and was not tried: check it by hand")
	} else if len(p.manualSteps) > 1 {
		caveats = append(caveats, "steps "+numbers+" have no commands, and were not tried: check them by hand")
	}
	for _, key := range slices.Sorted(maps.Keys(p.secrets)) {
		if length := utf8.RuneCountInString(strings.TrimSpace(p.secrets[key])); length > 0 && length < vault.MinMaskedChars {
			caveats = append(caveats, fmt.Sprintf("the secret variable %s has fewer than %d characters, and so is not masked in text", key, vault.MinMaskedChars))
		}
	}
	return caveats
}
