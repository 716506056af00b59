package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"rote/internal/client"
	"rote/internal/dispatch"
	"rote/internal/fault"
	"rote/internal/report"
	"rote/internal/store"
	"rote/internal/suite"
)

// maxFailedCalls bounds the tries of a call that the server answers with an error of its own.
const maxFailedCalls = 5

// persist makes a call until the server has taken or refused it.
func persist[Args, Result any](ctx context.Context, call func(context.Context, Args) (Result, error), args Args) (Result, error) {
	for wait, failures := firstPause, 0; ; wait = min(2*wait, longestPause) {
		result, err := call(ctx, args)
		if !client.IsUnreachable(err) {
			failures++
		}
		if err == nil || failures == maxFailedCalls || fault.Is(err, fault.Conflict, fault.Forbidden, fault.NotFound, fault.LimitExceeded) || !pause(ctx, wait) {
			return result, err
		}
	}
}

// insist is persist for a call that is given up, and made again, when its server hangs.
func insist[Args, Result any](ctx context.Context, call func(context.Context, Args) (Result, error), args Args) (Result, error) {
	return persist(ctx, func(ctx context.Context, args Args) (Result, error) { return within(ctx, callPatience, call, args) }, args)
}

func (t *task) String() string {
	what := fmt.Sprintf("%q", t.Job.Case.Title)
	switch t.Kind {
	case store.ValidationTask:
		return "a validation"
	case store.SessionTask:
		what = "the live session " + t.TaskID
	case store.ProofTask:
		what = "a proof of " + what
	case store.TestTask:
	}
	if t.Job.Environment.Name != "" {
		what += " in " + t.Job.Environment.Name
	}
	return what
}

func (r *Runner) line(verdict string, t *task, format string, args ...any) {
	r.say("%-8s %s%s", verdict, t, fmt.Sprintf(format, args...))
}

// do does a task, and releases it if it has no outcome.
func (r *Runner) do(ctx context.Context, t *task) {
	if t.Attempt > 1 {
		r.line("started", t, ", attempt %d", t.Attempt)
	} else if t.Kind != store.ValidationTask {
		r.line("started", t, "")
	}
	err := r.perform(ctx, t)
	if err == nil {
		return
	}
	release := dispatch.ReleaseArgs{Lease: t.Lease}
	switch over, isOver := errors.AsType[sessionOver](err); {
	case isOver:
		r.line("ended", t, ": %s", over)
	case ctx.Err() != nil && t.Kind == store.SessionTask:
		r.line("ended", t, ": %v", context.Cause(ctx))
	case ctx.Err() != nil:
		r.line("stopped", t, ": %v", context.Cause(ctx))
	default:
		r.line("gave up", t, ": %v", err)
		release.Error = fault.From(err)
	}
	// If this fails, the lease runs out.
	_, _ = insist(r.life, r.Server.Release, release)
	if release.Error != nil && !r.IsPrivate {
		// With no browser it would spoil every test in the queue.
		if _, err := r.Driver.Browser(r.life); err != nil {
			r.die(fmt.Errorf("the runner has stopped, as it has no browser: %w", err))
		}
	}
}

func (r *Runner) perform(ctx context.Context, t *task) (err error) {
	defer fault.Contain(&err)
	var outcome dispatch.Outcome
	began := time.Now()
	switch t.Kind {
	case store.TestTask:
		return r.execute(ctx, t)
	case store.SessionTask:
		return r.attend(ctx, t)
	case store.ValidationTask:
		outcome.Results, err = r.Driver.Validate(ctx, t.Markup.Commands, t.Markup.HTML, t.Markup.Vars)
	case store.ProofTask:
		outcome.Proof = &suite.Proof{}
		*outcome.Proof, err = r.Executor.Prove(ctx, t.Job)
	default:
		return fault.New(fault.InvalidArgument, "the runner %s does not know work of the kind %q; upgrade it", r.Name, t.Kind)
	}
	if ctx.Err() != nil || fault.Is(err, fault.Disconnected) {
		return cmp.Or(ctx.Err(), err)
	}
	if err != nil {
		outcome = dispatch.Outcome{Error: fault.From(err)}
	}
	if _, err = insist(r.life, r.Server.Conclude, dispatch.ConcludeArgs{Lease: t.Lease, Outcome: outcome}); err == nil {
		r.line("answered", t, " (%s)", report.Elapsed(time.Since(began).Milliseconds()))
	}
	return err
}

// isOurFault tells of an execution that says nothing about its test, and may go well on another runner.
func isOurFault(e suite.Execution) bool {
	if e.Error == nil {
		return false
	}
	return fault.Is(&e.Error.Error, fault.Cancelled, fault.Disconnected) ||
		e.Status == suite.Blocked && !fault.Is(&e.Error.Error, fault.InvalidArgument, fault.NotFound, fault.Forbidden, fault.LimitExceeded)
}

func (r *Runner) execute(ctx context.Context, t *task) error {
	e := r.Executor.Execute(ctx, t.Job)
	defer func() {
		for _, try := range append(e.Earlier, e) {
			_ = os.RemoveAll(filepath.Join(r.Artifacts, try.ID))
		}
	}()
	if isOurFault(e) {
		return &e.Error.Error
	}
	// The test has acted, so its result is sent even if the runner is stopping.
	sent, err := persist(r.life, func(ctx context.Context, e suite.Execution) (suite.Execution, error) {
		return r.Server.Upload(ctx, t.Job.Case.ID, e)
	}, e)
	if err == nil {
		_, err = insist(r.life, r.Server.Finish, dispatch.FinishArgs{Lease: t.Lease, Execution: sent})
	}
	if err != nil {
		return fmt.Errorf("its result (%s) was not recorded: %w", e.Status, err)
	}
	took := report.Elapsed(e.DurationMs)
	switch {
	case e.Error != nil:
		r.line(map[suite.Status]string{suite.Failed: "FAILED", suite.Blocked: "BLOCKED"}[e.Status], t, " (%s): %s", took, e.Error.Message)
	case e.Flaky:
		r.line("flaky", t, " (%s, try %d)", took, len(e.Earlier)+1)
	default:
		r.line("passed", t, " (%s)", took)
	}
	return nil
}

// sessionOver is the reason that the server has given.
type sessionOver string

func (s sessionOver) Error() string { return string(s) }

// attend holds a live session, and always ends with an error that says why that is over.
func (r *Runner) attend(ctx context.Context, t *task) error {
	// The server ends it before this, unless the server has gone for good.
	limited, cancel := context.WithTimeout(ctx, dispatch.DefaultTiming.Longest+time.Minute)
	defer cancel()
	session, answer, err := r.Executor.Open(limited, t.Job, t.UpToStep)
	if err != nil {
		return err
	}
	defer func() {
		for _, failure := range session.Close(limited) {
			r.line("FAILED", t, ": %s", failure.Message)
		}
	}()
	for args := (dispatch.NextArgs{Lease: t.Lease, Answer: &answer}); limited.Err() == nil; {
		next, err := insist(limited, r.Server.NextCommand, args)
		switch args.Answer = nil; {
		case err != nil:
			return err
		case next.Over != "":
			return sessionOver(next.Over)
		case next.Command != nil:
			if answer, err = session.Do(limited, *next.Command); err != nil {
				return err
			}
			args.Number, args.Answer = next.Number, &answer
		}
	}
	return limited.Err()
}
