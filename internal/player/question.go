package player

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"

	"rote/internal/fault"
	"rote/internal/macro"
	"rote/internal/page"
)

// The codes of the questions that a macro asks on purpose. Any other question has the code of its error.
const (
	Paused      fault.Code = "PAUSED"
	NeedsAValue fault.Code = "PROMPT"
)

// Question is what a row needs to know before it can go on.
type Question struct {
	Message string     `json:"message"`
	Row     int        `json:"row"`
	Step    int        `json:"step"`
	Code    fault.Code `json:"code"`
	// Choices says what each answer would do here.
	Choices    map[Choice]string `json:"choices"`
	Target     string            `json:"target,omitempty"`
	Candidates json.RawMessage   `json:"candidates,omitempty"`
	// TakesValue is set when continue can carry a value.
	TakesValue bool `json:"takesValue,omitempty"`
	// Risky is set for a step that takes no other target from an answer.
	Risky bool `json:"risky,omitempty"`
}

// Choice is one of the five answers.
type Choice string

// The choices.
const (
	Retry    Choice = "retry"
	Skip     Choice = "skip"
	SkipRow  Choice = "skipRow"
	Continue Choice = "continue"
	Stop     Choice = "stop"
)

// Answer answers a Question.
type Answer struct {
	Choice Choice `json:"choice"`
	// Value is for a prompt step or a prompt dialog.
	Value *string `json:"value,omitempty"`
	// Target is a better target, with Retry.
	Target *macro.Target `json:"target,omitempty"`
}

// ErrUnanswered is what Host.Ask gives when there is no one to ask. The row then fails.
var ErrUnanswered = errors.New("there was no one to ask")

// Check refuses an answer that does not fit the question.
func (q Question) Check(a Answer) error {
	switch {
	case !slices.Contains([]Choice{Retry, Skip, SkipRow, Continue, Stop}, a.Choice):
		return fault.New(fault.InvalidArgument, "the choice must be retry, skip, skipRow, continue or stop, not %q", a.Choice)
	case q.Code == NeedsAValue && a.Choice == Continue && a.Value == nil:
		return fault.New(fault.InvalidArgument, "this question needs a value: answer continue with one, or skip")
	case a.Target == nil:
		return nil
	case a.Choice != Retry || q.Target == "":
		return fault.New(fault.InvalidArgument, "a target goes only with retry, and only when the question is about a step's element")
	case q.Risky || macro.Step{Target: a.Target}.IsRisky():
		return fault.New(fault.Forbidden, "this step may delete, pay, confirm or transfer, so an answer cannot point it at another element; ask the user to look at the page")
	}
	return nil
}

// Repair tells of a step that worked with another target than its own.
type Repair struct {
	Macro    *macro.Macro
	Step     int
	Old, New *macro.Target
}

// Mended holds the targets that answers gave, for the rest of a run.
type Mended struct{ targets sync.Map }

func (f *flow) mendedTarget() *macro.Target {
	target, _ := f.Mended.targets.Load(&f.macro.Steps[f.at])
	mended, _ := target.(*macro.Target)
	return mended
}

// looking are the steps by which a macro learns what came of its input.
var looking = []macro.StepType{macro.Assert, macro.WaitFor, macro.Extract, macro.ExtractList, macro.ExtractTable, macro.RunJS, macro.Pause}

// attempt runs a step, and asks for as long as it fails in a way that someone could put right.
func (f *flow) attempt(step macro.Step) error {
	own := step.Target
	step.Target = cmp.Or(f.mendedTarget(), own)
	for isMended := false; ; {
		inputs := f.Page.Inputs()
		var err error
		if step.Target != own && step.MaySend() {
			err = f.vet(step)
		}
		if fault.Is(err, fault.Forbidden) {
			step.Target, isMended = own, false
			err = unsafeTarget{err}
		} else if err == nil {
			err = f.perform(step)
		}
		acted := f.Page.Inputs() != inputs
		f.sent = f.sent || (acted && step.MaySend())
		if step.Type != macro.Call {
			f.looked = slices.Contains(looking, step.Type) || (step.Type == macro.If && step.Target != nil) || (f.looked && !acted)
		}
		if err == nil && isMended {
			f.Host.Repaired(Repair{f.macro, f.at + 1, own, step.Target})
			// A target with variables means another element in each row, and the answer was for this one.
			if ownLocators, newLocators := (&macro.Target{Locators: own.Locators}), (&macro.Target{Locators: step.Target.Locators}); !ownLocators.HasVariables() || newLocators.HasVariables() {
				f.Mended.targets.Store(&f.macro.Steps[f.at], step.Target)
			}
		}
		if errors.Is(err, page.ErrAbsent) {
			f.log(f.place + " was left out: its element is absent")
			f.pass(step)
			return nil
		}
		if !isAskable(step, err) {
			return err
		}
		answer, err := f.askAbout(step, err)
		switch {
		case err != nil:
			return err
		case answer.Choice == Skip:
			f.warn("skipped by an answer")
			fallthrough
		case answer.Choice == Continue:
			f.sent = f.sent || (answer.Choice == Continue && step.MaySend())
			f.wasPassed = true
			f.pass(step)
			return nil
		case answer.Target != nil:
			// Another locator must not lead out of the row that the step is meant for.
			better := *answer.Target
			better.Within, better.HasText = cmp.Or(own.Within, better.Within), cmp.Or(own.HasText, better.HasText)
			step.Target, isMended = &better, true
		}
	}
}

// vet refuses the target that an answer gave, if it leads to an element with a risky name.
func (f *flow) vet(step macro.Step) error {
	q, err := f.query(step)
	if err != nil {
		return err
	}
	element, err := f.Page.Resolve(f.ctx, q)
	if err == nil && macro.SoundsRisky(element.Name+" "+element.Near) {
		return fault.New(fault.Forbidden, "the answer's target is the %s %q, which may do what cannot be undone, so it was not used; ask the user to look at the page", element.Role, element.Name)
	}
	return err
}

// unsafeTarget marks the error of vet, after which the question is asked again.
type unsafeTarget struct{ error }

func (u unsafeTarget) Unwrap() error { return u.error }

func isAskable(step macro.Step, err error) bool {
	if step.Type == macro.Call {
		return false // Its own steps have asked.
	}
	_, isUnsafe := errors.AsType[unsafeTarget](err)
	return isUnsafe || fault.Is(err, fault.ElementNotFound, fault.AmbiguousElement, fault.ElementNotInteractable) ||
		(step.Type == macro.WaitFor && fault.Is(err, fault.Timeout))
}

func (f *flow) askAbout(step macro.Step, cause error) (Answer, error) {
	failure := fault.From(cause)
	q := Question{
		Code: failure.Code, Candidates: failure.Candidates, Risky: step.IsRisky(),
		Choices: map[Choice]string{Retry: "try the step again", Skip: "go on without the step", Continue: "the step was done by hand: go on"},
	}
	if step.Target != nil {
		q.Target = cmp.Or(failure.Target, step.Target.String())
	}
	return f.ask(f.ctx, q, cause)
}

// ask gives an error for each answer that ends the row. cause says why the question is asked.
func (r *row) ask(ctx context.Context, q Question, cause error) (Answer, error) {
	q.Row, q.Step = r.result.Row, r.step
	if q.Message == "" {
		q.Message = r.place + ": " + cause.Error()
	}
	q.Message = r.Page.MaskSecrets(q.Message)
	q.Choices[SkipRow], q.Choices[Stop] = "leave this row and go on with the next", "end the run"
	r.Page.SetWaiting(true)
	defer r.Page.SetWaiting(false)
	answer, err := r.Host.Ask(ctx, q)
	switch {
	case errors.Is(err, ErrUnanswered):
		return answer, cause
	case err != nil:
		return answer, err
	case answer.Choice == SkipRow:
		r.skipped = true
		return answer, cause
	case answer.Choice == Stop:
		return answer, ErrStopped
	}
	return answer, nil
}

func (r *row) onDialog(ctx context.Context, dialog page.Dialog) (page.DialogAnswer, error) {
	cause := fault.New(fault.DialogOpen, "the page shows %s, and no dialog step answers it", dialog)
	for {
		choices := map[Choice]string{Continue: "accept it (OK)", Skip: "dismiss it (Cancel)", Retry: "see whether it is still open"}
		if dialog.Type == "prompt" {
			choices[Continue] = "accept it (OK), with the value as its text"
		}
		answer, err := r.ask(ctx, Question{Code: fault.DialogOpen, Choices: choices, TakesValue: dialog.Type == "prompt"}, cause)
		if answer.Choice == Skip {
			r.warn("an answer dismissed " + dialog.String())
		}
		if err != nil || answer.Choice != Retry {
			return page.DialogAnswer{Accept: answer.Choice == Continue, Text: answer.Value}, err
		}
	}
}

// consult runs a pause or a prompt step.
func (f *flow) consult(step macro.Step) error {
	q := Question{Code: Paused, Choices: map[Choice]string{Continue: "go on"}}
	template := cmp.Or(step.Value, "The macro has paused.")
	if step.Type == macro.Prompt {
		q.Code, q.TakesValue = NeedsAValue, true
		q.Choices = map[Choice]string{Continue: "store the value and go on", Skip: "store empty text and go on"}
		template = cmp.Or(step.Options.Question, macro.Escape(fmt.Sprintf("Which value should %s have?", step.Stores())))
	}
	var err error
	if q.Message, err = f.scope().Fill(template); err != nil {
		return err
	}
	cause := fault.New(q.Code, "the macro asked %q, and had no answer", q.Message)
	for {
		answer, err := f.ask(f.ctx, q, cause)
		switch {
		case err != nil || step.Type == macro.Pause:
			return err
		case answer.Choice == Skip:
			f.warn("skipped by an answer")
			f.pass(step)
			return nil
		case answer.Value != nil:
			f.store(step.Stores(), *answer.Value)
			return nil
		}
	}
}
