package executor

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"rote/internal/fault"
	"rote/internal/macro"
	"rote/internal/player"
	"rote/internal/suite"
)

const (
	// maxMoments bounds the commands of a timeline that have passed, and maxFailures those that have not.
	maxMoments  = 2000
	maxFailures = 100
)

// progress is how far a try has come.
type progress struct {
	part *part
	// place is that of the latest command, and running holds that command and the calls that lead to it.
	place   suite.Place
	running []command
	// hasHalted is set when a command has ended the current part.
	hasPlayed, hasHalted bool
	// isQuiet is set while commands run that are Rote's question to the page, and no part of the test.
	isQuiet bool
	// wantsApproval is set when a repair was not made because it is risky.
	wantsApproval bool

	moments  []suite.Moment
	unlisted int
	// unpictured counts the latest moments, which are to share the next picture.
	unpictured int
	failures   []suite.Failure
	prints     map[string]json.RawMessage
	findings
}

// command is one that is under way.
type command struct {
	place  suite.Place
	step   macro.Step
	began  time.Time
	inputs int
	// sharesPicture is set when that of the next command will show what this one has done.
	sharesPicture bool
	// stopFilming may be nil.
	stopFilming func()
}

var (
	// steering are the commands that a timeline shows only when they fail.
	steering = []macro.StepType{macro.If, macro.Else, macro.EndIf, macro.Loop, macro.While, macro.ForEach, macro.EndLoop, macro.Break, macro.Continue, macro.Call, macro.Comment}
	// onThePage are those that need a page though they have no target, and moving those that change what is shown.
	onThePage = []macro.StepType{macro.Assert, macro.RunJS, macro.Keypress, macro.Scroll, macro.Reload, macro.Screenshot, macro.Clipboard, macro.AIDecide, macro.ExtractInfo}
	moving    = []macro.StepType{macro.Navigate, macro.Back, macro.Forward, macro.Tab, macro.Wait, macro.Viewport}
)

func needsPage(step macro.Step) bool {
	if step.Type == macro.Assert {
		if assertion, _ := macro.ParseAssertion(step.Value); assertion.Kind == macro.AssertThat {
			return false
		}
	}
	return step.Target != nil || slices.Contains(onThePage, step.Type)
}

// Cue is of player.Director.
func (t *try) Cue(ctx context.Context, at player.Spot) (cue player.Cue, err error) {
	if t.isQuiet {
		return player.Cue{Finding: player.AsWritten}, nil
	}
	step := at.Macro.Steps[at.Index]
	t.place = t.part.place(at)
	c := command{place: t.place, step: step, began: time.Now(), inputs: t.page.Inputs()}
	c.sharesPicture, t.wantsApproval = t.sharesPicture(at), false
	cue = player.Cue{Place: c.String(), Omit: c.place == t.omit, Finding: t.finesse(step), TimeoutMs: t.hurry(c)}
	if !t.hasPage && needsPage(step) && t.Environment.BaseURL != "" {
		t.hasPage, err = true, t.page.Start(ctx, t.Environment.BaseURL, openingTime)
	}
	t.hasPage = t.hasPage || step.Type == macro.Navigate
	if step.Type == macro.Type {
		t.noteField(step)
	} else if step.Type != macro.Call && step.Type != macro.Screenshot && t.hasPage {
		c.stopFilming = t.evidence.film(ctx, t.page.Camera())
	}
	t.running = append(t.running, c)
	return cue, err
}

// sharesPicture saves pictures, each of which costs more than a command does: one shows a run of fields that are typed
// into, or a command with the checks that follow it in its step.
func (t *try) sharesPicture(at player.Spot) bool {
	next := at.Index + 1
	if next == len(at.Macro.Steps) || (at.Macro == t.part.Macro && t.part.places[next].Step != t.place.Step) {
		return false
	}
	this, that := at.Macro.Steps[at.Index], at.Macro.Steps[next]
	onlyTypes := func(s macro.Step) bool { return s.Type == macro.Type && !s.Options.PressEnter }
	isCheck := func(s macro.Step) bool { return (s.Type == macro.Assert || s.Type == macro.WaitFor) && needsPage(s) }
	return (onlyTypes(this) && onlyTypes(that)) || isCheck(that)
}

func (c command) String() string { return fmt.Sprintf("%s (%s)", describe(c.place), c.step.Label) }

// Played is of player.Director.
func (t *try) Played(ctx context.Context, _ player.Spot, outcome player.Outcome) {
	if t.isQuiet {
		return
	}
	last := len(t.running) - 1
	c := t.running[last]
	if t.running = t.running[:last]; c.stopFilming != nil {
		c.stopFilming()
	}
	// A call ends with the error of its command, which has been recorded.
	if t.hasHalted || (outcome.Err == nil && slices.Contains(steering, c.step.Type)) {
		return
	}
	t.hasHalted = outcome.Err != nil && !outcome.IsSoft
	t.watch(c, outcome.Err)
	t.record(ctx, c, outcome)
}

func (t *try) record(ctx context.Context, c command, outcome player.Outcome) {
	if (outcome.Err == nil && len(t.moments) >= maxMoments) || (outcome.IsSoft && len(t.failures) >= maxFailures) {
		t.unlisted++
		return
	}
	moment := suite.Moment{
		Place: c.place, Label: t.page.MaskSecrets(c.step.Label), Status: suite.Passed, URL: t.page.URL(),
		AtMs: c.began.Sub(t.began).Milliseconds(), DurationMs: time.Since(c.began).Milliseconds(),
		Expected: t.page.MaskSecrets(outcome.Expected), Actual: t.page.MaskSecrets(outcome.Actual),
	}
	if outcome.WasAbsent {
		moment.Status = suite.Skipped
	}
	if t.hasPage && (needsPage(c.step) || slices.Contains(moving, c.step.Type)) && outcome.Err == nil && !c.sharesPicture {
		moment.Screenshot = t.evidence.picture(ctx, t.page.Camera())
	}
	if outcome.Err != nil {
		failure := t.failure(ctx, outcome.Err)
		moment.Status, moment.Error = suite.Failed, failure.Message
		if failure.Message = t.page.MaskSecrets(c.String()) + ": " + failure.Message; t.hasPage && ctx.Err() == nil {
			moment.Screenshot = t.evidence.failurePicture(ctx, t.page.Camera())
		}
		t.failures = append(t.failures, suite.Failure{Error: *failure, Place: c.place})
		t.suspectLogin(ctx)
	}
	if c.sharesPicture && outcome.Err == nil {
		t.unpictured++
	} else {
		for ; t.unpictured > 0; t.unpictured-- {
			t.moments[len(t.moments)-t.unpictured].Screenshot = moment.Screenshot
		}
	}
	t.moments = append(t.moments, moment)
}

func (t *try) failure(ctx context.Context, err error) *fault.Error {
	if gone := t.page.Gone(); gone != nil {
		// Whatever went wrong as the browser died.
		err = gone
	}
	failure := fault.From(t.page.MaskError(err))
	switch {
	case ctx.Err() != nil && !fault.Is(context.Cause(ctx), fault.Timeout):
		return fault.New(fault.Cancelled, "the test was cancelled")
	case failure.Code == player.Paused || failure.Code == player.NeedsAValue:
		failure.Message = "the command waits for a person, which a test never does; take it out, or use a variable of the environment"
	case t.wantsApproval:
		failure.Message += ". A test waits for no approval: if that is the element, give the command its locator"
	}
	return failure
}

// timeline gives the moments, with one in its place for each step that has not run.
func (t *try) timeline() []suite.Moment {
	moments := t.moments
	for i, step := range t.Case.Steps {
		if slices.ContainsFunc(moments, func(m suite.Moment) bool { return m.Step == i+1 }) || (t.unlisted > 0 && !slices.Contains(t.manualSteps, i+1)) {
			continue
		}
		left := suite.Moment{Place: suite.Place{Part: suite.InStep, Step: i + 1}, Label: t.page.MaskSecrets(step.Action), Status: suite.Skipped}
		at := slices.IndexFunc(moments, func(m suite.Moment) bool { return m.Step > i+1 || m.Part == suite.InCleanup })
		if at < 0 {
			at = len(moments)
		}
		if at > 0 {
			left.AtMs = moments[at-1].AtMs + moments[at-1].DurationMs
		}
		moments = slices.Insert(moments, at, left)
	}
	if t.unlisted > 0 {
		t.result.Warnings = append(t.result.Warnings, fmt.Sprintf("the timeline is full, and leaves out %d commands", t.unlisted))
	}
	return moments
}
