package player

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"rote/internal/fault"
	"rote/internal/macro"
	"rote/internal/page"
	"rote/internal/repair"
)

// looking are the steps by which a macro learns what came of its input.
var looking = []macro.StepType{macro.Assert, macro.WaitFor, macro.Extract, macro.ExtractList, macro.ExtractTable, macro.RunJS, macro.Pause, macro.ExtractInfo}

// attempt runs a step, and asks for as long as it fails in a way that someone could put right.
func (f *flow) attempt(step macro.Step) error {
	s := f.newSearch(step)
	for {
		inputs := f.Page.Inputs()
		err := s.vet()
		if err == nil {
			err = s.run()
		}
		f.account(step, inputs)
		s.keepPicture(err)
		gone := asLost(err)
		switch {
		case err == nil:
			s.succeeded()
			return nil
		case gone != nil:
			err = gone.explained(s.step)
		case errors.Is(err, page.ErrAbsent):
			return f.goWithout(step)
		}
		if !isAskable(s, err) {
			return err
		}
		answer, err := f.ask(f.ctx, s.question(err, gone), err)
		switch {
		case err != nil:
			return err
		case answer.Choice == Skip || answer.Choice == Continue:
			s.passOver(answer.Choice)
			return nil
		}
		s = f.newSearch(step)
		s.heed(answer, gone)
	}
}

// account notes whether a try at a step may have sent something, or has looked at what earlier ones sent. inputs is
// the page's count from before it. A call's own steps have done so.
func (f *flow) account(step macro.Step, inputs int) {
	if step.Type == macro.Call {
		return
	}
	acted := f.Page.Inputs() != inputs
	f.sent = f.sent || (acted && step.MaySend())
	f.looked = slices.Contains(looking, step.Type) || (step.Type == macro.If && step.Target != nil) || (f.looked && !acted)
}

// goWithout is for an optional step, or a condition, whose element is absent.
func (f *flow) goWithout(step macro.Step) error {
	if step.Type == macro.If || step.Type == macro.While {
		return f.branch(step)
	}
	f.log(f.place + " was left out: its element is absent")
	f.pass(step)
	return nil
}

func (s *search) passOver(choice Choice) {
	if choice == Skip {
		s.warn("skipped by an answer")
	}
	if choice == Continue && s.stance == disproves && s.Print != nil {
		fingerprint := *s.Print
		fingerprint.Lingers = true
		s.note(&fingerprint, nil)
	}
	s.sent = s.sent || (choice == Continue && s.step.MaySend())
	s.wasPassed = true
	s.pass(s.step)
}

// heed takes the element that an answer gives, if it gives one.
func (s *search) heed(answer Answer, gone *lost) {
	solver := ByAnswer
	if answer.IsPersons {
		solver = ByPerson
	}
	switch {
	case answer.Choice == Approve:
		if gone.needsPerson && answer.Candidate <= 1 {
			solver = gone.solver
		}
		s.take(gone.offers[max(answer.Candidate, 1)-1], solver)
	case answer.Target != nil:
		// Another locator must not lead out of the row that the step is meant for.
		better := *answer.Target
		better.Within, better.HasText = cmp.Or(s.own.Within, better.Within), cmp.Or(s.own.HasText, better.HasText)
		s.mend(&Repair{New: &better, Solver: solver, Confidence: 1, IsRisky: s.isRiskyStep()}, repair.Mark{})
	}
	if s.made != nil {
		s.made.IsApproved = answer.IsPersons
	}
}

// vet refuses a target that an agent gave, if it leads to an element with a risky name. It may do so in any row.
func (s *search) vet() error {
	if used := cmp.Or(s.made, s.repair); used == nil || used.Solver != ByAnswer || onlyReads(s.step) {
		return nil
	}
	q, err := s.query(s.step)
	if err != nil {
		return err
	}
	element, err := s.Page.Resolve(s.ctx, q)
	if err == nil && macro.SoundsRisky(element.Name+" "+element.Near) {
		return unsafeTarget{fault.New(fault.Forbidden, "the answer's target is the %s %q, which may do what cannot be undone, so it was not used; ask the user to look at the page", element.Role, element.Name)}
	}
	return err
}

// unsafeTarget marks the error of vet, after which the question is asked again.
type unsafeTarget struct{ error }

func (u unsafeTarget) Unwrap() error { return u.error }

func isAskable(s *search, err error) bool {
	// A call's own steps have asked.
	if s.step.Type == macro.Call || s.step.Options.IgnoreError {
		return false
	}
	_, isUnsafe := errors.AsType[unsafeTarget](err)
	return isUnsafe || fault.Is(err, fault.ElementNotFound, fault.AmbiguousElement, fault.ElementNotInteractable) ||
		(s.step.Type == macro.WaitFor && fault.Is(err, fault.Timeout))
}

// explained adds what repair has found to the step's own error.
func (l *lost) explained(step macro.Step) error {
	failure := fault.From(l.error)
	switch {
	case l.needsPerson:
		o := l.offers[0]
		failure = fault.New(fault.ElementNotFound, "%s no longer finds its element, which seems to be %s (confidence %.2f). The step may do what cannot be undone, so a person must approve that", step.Target, o, o.Confidence)
		failure.Target = step.Target.String()
	case stanceOf(step) == proves && l.Outcome == repair.Swap:
		failure.Message += fmt.Sprintf(". The element seems to have become %s, but an assertion is never repaired: give it a new locator", l.offers[0])
	case l.Why != "" && stanceOf(step) != proves:
		failure.Message += ". It was not repaired: " + l.Why
	}
	if len(l.offers) > 0 {
		failure.Candidates, _ = json.Marshal(l.offers)
	}
	return failure
}

func (s *search) question(cause error, gone *lost) Question {
	failure := fault.From(cause)
	q := Question{
		Code: failure.Code, Candidates: failure.Candidates,
		Choices: map[Choice]string{Retry: "try the step again", Skip: "go on without the step", Continue: "the step was done by hand: go on"},
	}
	if s.own == nil {
		return q
	}
	stance := stanceOf(s.step)
	q.Target, q.Risky = cmp.Or(failure.Target, s.step.Target.String()), s.isRiskyStep()
	if filled, err := s.scope().FillTarget(s.own); err == nil {
		q.Within, q.HasText = filled.Within, filled.HasText
	}
	q.KeepsTarget = s.step.Type == macro.Assert || stance == disproves
	if gone != nil && stance == disproves {
		q.Choices[Continue] = "that is another element: go on"
	}
	if gone != nil && len(gone.offers) > 0 && !q.KeepsTarget {
		q.Choices[Approve], q.NeedsApproval = "use the first candidate, or the one whose number is given", gone.needsPerson
		if q.Risky {
			q.Choices[Approve] += " (only a person may)"
		}
	}
	return q
}
