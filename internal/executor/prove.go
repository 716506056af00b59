package executor

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"rote/internal/fault"
	"rote/internal/macro"
	"rote/internal/suite"
)

const (
	// MaxOmissions bounds the commands that one proof leaves out.
	MaxOmissions = 50
	// A command of a proof waits for leastPatience, and for slack times as long as all steps took when none was left out.
	leastPatience = time.Second
	slack         = 3
)

// findings is what a proof asks of a try.
type findings struct {
	// changes holds the commands of the steps that have changed something, each once.
	changes []suite.Omission
	// hasOmitted is set once the command that is left out was reached. hasNoticed is set when a check has failed after
	// that, and hasBroken when anything else has, up to the cleanups.
	hasOmitted, hasNoticed, hasBroken bool
	stepsTook                         time.Duration
}

// changesState reports whether a page could show the want of a command. A script that throws, or whose result has a
// name, is taken for one that reads.
func changesState(step macro.Step) bool {
	switch step.Type {
	case macro.Download, macro.Webhook:
		return false
	case macro.RunJS:
		return step.Options.Name == "" && !strings.Contains(step.Value, "throw")
	}
	return step.MaySend() || step.Type == macro.Type
}

// watch notes what has come of a command.
func (t *try) watch(c command, err error) {
	if !t.isTrial || c.place.Part == suite.InCleanup {
		return
	}
	t.hasOmitted = t.hasOmitted || c.place == t.omit
	isCheck := fault.Is(err, fault.AssertionFailed) || ((c.step.Type == macro.Assert || c.step.Type == macro.WaitFor) &&
		fault.Is(err, fault.Timeout, fault.ElementNotFound, fault.AmbiguousElement, fault.ElementNotInteractable))
	switch {
	case isCheck && t.hasOmitted && !t.hasBroken:
		t.hasNoticed = true
	case err != nil:
		t.hasBroken = true
	case c.place.Part == suite.InStep:
		t.stepsTook += time.Since(c.began)
		// An optional command may have found no element, and a checkbox may have been set already.
		hasActed := t.page.Inputs() != c.inputs || c.step.Target == nil
		if changesState(c.step) && hasActed && !slices.ContainsFunc(t.changes, func(o suite.Omission) bool { return o.Place == c.place }) {
			t.changes = append(t.changes, suite.Omission{Place: c.place, Label: t.page.MaskSecrets(c.step.Label)})
		}
	}
}

// hurry gives the timeout of a command that need not wait for as long as it would, or 0. Where the time that an
// element is waited for decides which way the test goes, it stays as it is.
func (t *try) hurry(c command) int {
	waits := c.step.Target != nil || c.step.Type == macro.Assert
	decides := c.step.Options.Optional || c.step.Options.IgnoreError || c.step.Type == macro.If || c.step.Type == macro.While
	if c.place.Part != suite.InStep || !waits || decides || t.patience >= c.step.Timeout() {
		return 0
	}
	return int(t.patience.Milliseconds())
}

// Prove runs a test, and then again with each command that changes something left out in turn. It acts on the
// application each time, one after another, and keeps no files. It is an error when the test does not pass as it is.
func (e *Executor) Prove(ctx context.Context, job suite.Job) (suite.Proof, error) {
	proof := suite.Proof{Unnoticed: []suite.Omission{}}
	p, err := e.plan(job)
	if err != nil {
		return proof, fault.From(err)
	}
	baseline := e.run(ctx, p, manner{isTrial: true})
	if failure := baseline.result.Error; failure != nil {
		return proof, fault.New(failure.Code, "a test can be proved only if it passes as it is, with no repair, and this one has not: %s", failure.Message)
	}
	changes := baseline.changes
	if len(changes) > MaxOmissions {
		proof.Warnings = append(proof.Warnings, fmt.Sprintf("of %d commands that change something, only the first %d were left out", len(changes), MaxOmissions))
		changes = changes[:MaxOmissions]
	}
	how := manner{isTrial: true, patience: leastPatience + slack*baseline.stepsTook}
	var noticed []suite.Omission
	for _, change := range changes {
		how.omit = change.Place
		t := e.run(ctx, p, how)
		if err := t.interruption(ctx); err != nil {
			return proof, err
		}
		switch proof.Tried++; {
		case t.hasNoticed:
			noticed = append(noticed, change)
		case t.hasOmitted && t.hasPassedItsSteps():
			proof.Unnoticed = append(proof.Unnoticed, change)
		default:
			proof.Unclear = append(proof.Unclear, change)
		}
		if at := slices.IndexFunc(t.failures, func(f suite.Failure) bool { return f.Part == suite.InCleanup }); at >= 0 {
			proof.Warnings = append(proof.Warnings, fmt.Sprintf("without %s, a cleanup failed: %s", describe(change.Place), t.failures[at].Message))
		}
	}
	if len(noticed) == 0 {
		return proof, nil
	}
	// A test that fails whenever it is run again, or is hurried, would seem to notice everything.
	how.omit = suite.Place{}
	control := e.run(ctx, p, how)
	if err := control.interruption(ctx); err != nil {
		return proof, err
	}
	if !control.hasPassedItsSteps() {
		proof.Unclear = append(proof.Unclear, noticed...)
		proof.Warnings = append(proof.Warnings, "the test also failed when it was run again with nothing left out, so its failures prove nothing: "+control.result.Error.Message)
	}
	return proof, nil
}

func (t *try) hasPassedItsSteps() bool {
	return t.result.Error == nil || t.result.Error.Part == suite.InCleanup
}

func (t *try) interruption(ctx context.Context) error {
	switch {
	case ctx.Err() != nil:
		return fault.New(fault.Cancelled, "the proof was cancelled")
	case t.result.Status == suite.Blocked:
		return &t.result.Error.Error
	}
	return nil
}
