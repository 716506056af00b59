package player

import (
	"context"

	"rote/internal/llm"
	"rote/internal/macro"
	"rote/internal/page"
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
