package player

import (
	"context"
	"errors"

	"rote/internal/fault"
	"rote/internal/macro"
	"rote/internal/page"
)

// Spot names a step. Top is the index, in the macro that is played, of the step itself or of the call that leads to it.
type Spot struct {
	Macro      *macro.Macro
	Index, Top int
}

// Cue says how a step is to run.
type Cue struct {
	// Place names the step in warnings.
	Place string
	Omit  bool
	// TimeoutMs, unless 0, takes the place of the step's own.
	TimeoutMs int
	Finding   Finesse
}

// Finesse says what a step does about its element beyond using its locators.
type Finesse int

const (
	// Repairing takes fingerprints, and repairs the step where a macro's would be.
	Repairing Finesse = iota
	// Explaining takes no fingerprint. It is for an assertion, whose error may still name a likely element.
	Explaining
	// AsWritten uses the locators and nothing else.
	AsWritten
)

// Director leads a Sequence through its steps, those of called macros too.
type Director interface {
	// Cue is called before a step. An error fails the step.
	Cue(ctx context.Context, at Spot) (Cue, error)
	// Played is called after each step that was cued, and may use the page. A call gets the error of the step in it
	// that failed.
	Played(ctx context.Context, at Spot, outcome Outcome)
}

// Outcome is what has come of a step.
type Outcome struct {
	Err error
	// IsSoft is set for an error after which the steps go on.
	IsSoft bool
	// WasAbsent is set for an optional step that has found no element.
	WasAbsent bool
	// Expected and Actual are set for an assertion and a request.
	Expected, Actual string
}

// Sequence plays several macros in one page with one set of variables, as the parts of a test are.
type Sequence struct {
	row  *row
	vars macro.Vars
}

// Begin starts a sequence. Mail that came before it is not taken for the sequence's.
func (p *Player) Begin(ctx context.Context, vars macro.Vars, director Director) (*Sequence, error) {
	r := &row{Player: p, ctx: ctx, result: Result{Row: 1, Vars: macro.Vars{}}, announced: true, director: director}
	return &Sequence{r, merged(vars)}, r.markMail()
}

// Play runs one macro, and waits for what that has sent. An error of that wait has been told to no Director.
func (s *Sequence) Play(ctx context.Context, m *macro.Macro) (err error) {
	r := s.row
	r.ctx, r.cancel = context.WithCancelCause(ctx)
	defer r.cancel(nil)
	r.Macro, r.part, r.sent, r.looked = m, m, false, false
	r.Page.Hooks = page.Hooks{OnDialog: r.onDialog, OnNote: r.log, OnWarning: r.warn}
	defer func() { r.Page.Hooks = page.Hooks{} }()
	defer fault.Contain(&err)
	err = newFlow(r, m, s.vars, nil).run()
	if ctx.Err() == nil && !isInterruption(err) && !fault.Is(err, fault.Timeout, fault.DialogOpen) {
		if finishErr := r.finish(); err == nil {
			err = finishErr
		}
	}
	if err == nil {
		r.learn()
	}
	return err
}

// ClearMocks ends the mocks, which otherwise last from one macro to the next.
func (s *Sequence) ClearMocks() { s.row.clearMocks() }

// Scope holds all variables.
func (s *Sequence) Scope() macro.Scope { return macro.Scope{Vars: s.vars, Row: 1} }

// Store sets a variable as a step would.
func (s *Sequence) Store(name string, value any) {
	s.vars[name], s.row.result.Vars[name] = value, value
}

// Result holds what the steps have stored, their warnings and their files. Typed passwords are still in its variables.
func (s *Sequence) Result() Result { return s.row.result }

// direct runs a step as the row's Director says, if it has one.
func (f *flow) direct(step macro.Step) error {
	before := f.beforeStep()
	if f.director == nil {
		return f.soften(step, f.forgive(step, before, f.attempt(step)))
	}
	at := Spot{f.macro, f.at, f.step - 1}
	cue, err := f.director.Cue(f.ctx, at)
	if f.place = cue.Place; cue.TimeoutMs > 0 {
		step.Options.TimeoutMs = cue.TimeoutMs
	}
	f.wasAbsent = false
	f.Page.NoteCheck("", "")
	switch {
	case err != nil || cue.Omit:
	case cue.Finding == AsWritten:
		err = f.attemptAsWritten(step)
	default:
		f.IsLive = cue.Finding == Explaining
		err = f.attempt(step)
	}
	err = f.forgive(step, before, err)
	outcome := Outcome{Err: err, IsSoft: isSoft(step, err), WasAbsent: f.wasAbsent}
	if step.Type != macro.Call {
		outcome.Expected, outcome.Actual = f.Page.LastCheck()
	}
	if f.director.Played(f.ctx, at, outcome); outcome.IsSoft {
		return nil
	}
	return err
}

func (f *flow) attemptAsWritten(step macro.Step) error {
	inputs := f.Page.Inputs()
	err := f.perform(step)
	f.account(step, inputs)
	if err == nil && stanceOf(step) != leaves && !Disproves(step) {
		// A later step that finds nothing with these locators then knows that they work.
		f.recall(f.at)
		f.Memory.change(f.here(), func(k *knowledge) { k.wasFound = true })
	}
	if errors.Is(err, page.ErrAbsent) {
		return f.goWithout(step)
	}
	return err
}

// Disproves reports whether a step wants its element gone.
func Disproves(step macro.Step) bool { return stanceOf(step) == disproves }
