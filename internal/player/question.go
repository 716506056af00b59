package player

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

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
	// Tab is where the row waits.
	Tab page.TabID `json:"tabId,omitempty"`
	// Within and HasText are the step's, filled in. They hold for any target that an answer gives.
	Within  *macro.Target `json:"within,omitempty"`
	HasText string        `json:"hasText,omitempty"`
	// TakesValue is set when continue can carry a value.
	TakesValue bool `json:"takesValue,omitempty"`
	// Risky is set for a step that takes another element only from a person, and KeepsTarget for one that takes none.
	Risky       bool `json:"risky,omitempty"`
	KeepsTarget bool `json:"keepsTarget,omitempty"`
	// NeedsApproval is set when Rote would use the first candidate, were that not risky.
	NeedsApproval bool `json:"needsApproval,omitempty"`
}

// Choice is a kind of answer.
type Choice string

// The choices.
const (
	Retry    Choice = "retry"
	Skip     Choice = "skip"
	SkipRow  Choice = "skipRow"
	Continue Choice = "continue"
	Stop     Choice = "stop"
	Approve  Choice = "approve"
)

// Answer answers a Question.
type Answer struct {
	Choice Choice `json:"choice"`
	// Value is for a prompt step or a prompt dialog.
	Value *string `json:"value,omitempty"`
	// Target is a better target, with Retry.
	Target *macro.Target `json:"target,omitempty"`
	// Candidate counts from 1, with Approve. 0 means the first.
	Candidate int `json:"candidate,omitempty"`
	// IsPersons is set only by a door at which a person, and no agent, has answered.
	IsPersons bool `json:"isPersons,omitempty"`
}

// ErrUnanswered is what Host.Ask gives when there is no one to ask. The row then fails.
var ErrUnanswered = errors.New("there was no one to ask")

var errNeedsPerson = fault.New(fault.Forbidden, "this step may delete, pay, confirm or transfer, so only a person can point it at another element; ask the user to run `rote answer` in a terminal, or to answer in the extension's side panel")

// Check refuses an answer that does not fit the question.
func (q Question) Check(a Answer) error {
	switch {
	case !slices.Contains([]Choice{Retry, Skip, SkipRow, Continue, Stop, Approve}, a.Choice):
		return fault.New(fault.InvalidArgument, "the choice must be retry, skip, skipRow, continue, stop or approve, not %q", a.Choice)
	case q.Code == NeedsAValue && a.Choice == Continue && a.Value == nil:
		return fault.New(fault.InvalidArgument, "this question needs a value: answer continue with one, or skip")
	case a.Target != nil && (a.Choice != Retry || q.Target == ""):
		return fault.New(fault.InvalidArgument, "a target goes only with retry, and only when the question is about a step's element")
	case a.Choice == Approve:
		return q.checkApproval(a)
	case a.Target == nil:
		return nil
	case q.KeepsTarget:
		return fault.New(fault.Forbidden, "an assertion or a wait for absence never passes through a repair; change its target in the macro")
	case !a.IsPersons && (q.Risky || macro.Step{Target: a.Target}.IsRisky()):
		return errNeedsPerson
	}
	return nil
}

func (q Question) checkApproval(a Answer) error {
	if q.Choices[Approve] == "" {
		return fault.New(fault.InvalidArgument, "this question offers no candidate to approve")
	}
	var candidates []struct{ Risky bool }
	if err := json.Unmarshal(q.Candidates, &candidates); err != nil {
		return err
	}
	if a.Candidate < 0 || a.Candidate > len(candidates) {
		return fault.New(fault.InvalidArgument, "the candidates are numbered from 1 to %d", len(candidates))
	}
	if !a.IsPersons && (q.Risky || candidates[max(a.Candidate, 1)-1].Risky) {
		return errNeedsPerson
	}
	return nil
}

// ask gives an error for each answer that ends the row. cause says why the question is asked.
func (r *row) ask(ctx context.Context, q Question, cause error) (Answer, error) {
	q.Row, q.Step, q.Tab = r.result.Row, r.step, r.Page.TabID()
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
