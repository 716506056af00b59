package player

import (
	"context"
	"fmt"
	"slices"

	"rote/internal/llm"
	"rote/internal/macro"
	"rote/internal/page"
	"rote/internal/repair"
)

// decide runs aiDecide. The model is shown the page's text, or the target's, and no field's value.
func (f *flow) decide(step macro.Step, q page.Query) error {
	question, err := f.scope().Fill(step.Value)
	if err != nil {
		return err
	}
	var text string
	if q.Target != nil {
		text, err = f.Page.Read(f.ctx, q, "")
	} else {
		var whole page.Survey
		// One more than the limit, so that the model is told of the cut.
		whole, err = f.Page.Survey(f.ctx, 0, llm.MaxPage+1)
		text = whole.Title + "\n" + whole.Text
	}
	if err != nil {
		return err
	}
	ctx := f.ctx
	if step.Options.TimeoutMs > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, q.Timeout)
		defer cancel()
	}
	answer, err := f.Model.Decide(ctx, f.Page.Mask(question), f.Page.Mask(text))
	if f.ctx.Err() != nil {
		return context.Cause(f.ctx)
	} else if err != nil {
		return refusal{err}
	}
	f.keep(step, answer)
	return nil
}

// consultModel lets the user's model choose among the candidates that no rule bars.
func (s *search) consultModel(v *survey) {
	open := slices.DeleteFunc(slices.Clone(v.offers), func(o offer) bool { return o.isBarred || o.isOwn })
	if s.Model == nil || len(open) == 0 {
		return
	}
	described := make([]string, len(open))
	for i, o := range open {
		described[i] = s.Page.Mask(o.String())
	}
	wanted := fmt.Sprintf("The step is %s, labelled %q. Its locator was %s.", s.step.Type, s.step.Label, s.step.Target)
	if s.Print != nil && s.Print.Name != "" {
		wanted += fmt.Sprintf(" Its element was the %s %q.", s.Print.Role, s.Print.Name)
	}
	at, reason, err := s.Model.Choose(s.ctx, s.Page.Mask(wanted), described)
	switch {
	case err != nil:
		s.warn("the model gave no second opinion: " + err.Error())
	case at < 0:
		v.Why += ", and the model chose none of the candidates"
	case slices.Index(described, described[at]) != at || slices.Contains(described[at+1:], described[at]):
		// It was shown nothing to tell them apart by.
	default:
		chosen := open[at]
		chosen.Reasons = append(slices.Clone(chosen.Reasons), fmt.Sprintf("%s chose it: %s", s.Model.Model(), reason))
		others := slices.DeleteFunc(v.offers, func(o offer) bool { return o.Ref == chosen.Ref })
		v.Outcome, v.solver, v.offers = repair.Swap, ByModel, append([]offer{chosen}, others...)
	}
}
