package mcpserver

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"time"

	"rote/internal/fault"
	"rote/internal/macro"
	"rote/internal/page"
)

type waitArgs struct {
	Ms         *int `json:"ms" range:"0 600000"`
	Navigation bool `json:"navigation"`
	optionalTargetArgs
	State page.State `json:"state" enum:"visible hidden attached detached enabled disabled" about:"Of the target; by default visible."`
}

func wait(c *call, args waitArgs) (any, error) {
	hasTarget := len(args.Target) > 0 && string(args.Target) != "null"
	if asked := slices.DeleteFunc([]bool{args.Ms != nil, args.Navigation, hasTarget}, func(given bool) bool { return !given }); len(asked) != 1 || (args.State != "" && !hasTarget) {
		return nil, invalid("give exactly one of ms, navigation: true, and a target with its state")
	}
	if args.Ms != nil && args.TabID == 0 && c.Driver.Running() == nil {
		return map[string]any{"waited": true}, sleep(c, milliseconds(*args.Ms))
	}
	args.TimeoutMs = int(args.or(macro.DefaultTimeout).Milliseconds())
	a, err := c.aim(args.Target, args.tabArg, args.timeoutArg)
	if isGone := args.State == page.Hidden || args.State == page.Detached; err != nil && (!isGone || !fault.Is(err, fault.StaleRef)) {
		return nil, err
	}
	from := a.Place()
	if hasTarget && a.target == nil {
		// A ref means nothing to a later run, so the page says how else to find the element.
		a.StartLesson()
	}
	var step macro.Step
	switch {
	case err != nil:
		err = nil
	case args.Ms != nil:
		step, err = macro.Step{Type: macro.Wait, Value: strconv.Itoa(*args.Ms)}, sleep(c, milliseconds(*args.Ms))
	case args.Navigation:
		err = a.WaitNavigation(c.ctx, a.query.Timeout)
	default:
		step, err = waitingStep(args.State), a.WaitFor(c.ctx, a.query, cmp.Or(args.State, page.Visible))
	}
	if err != nil {
		return nil, err
	}
	result := struct {
		Waited bool `json:"waited"`
		page.Location
	}{Waited: true}
	step.Target = a.target
	action := single(step)
	if action.From = from; hasTarget && a.target == nil && step.Type != "" {
		action.Steps[0].Lesson = a.Lesson()
	}
	if step.Type == macro.Wait || step.Target != nil || action.Steps[0].Lesson != nil {
		c.Jobs.Journal.Add(action)
	}
	state, err := a.State(c.ctx)
	result.Location = state.Location
	return result, err
}

// waitingStep is the step that comes nearest to a wait for that state.
func waitingStep(state page.State) macro.Step {
	switch state {
	case page.Hidden, page.Detached:
		return macro.Step{Type: macro.WaitFor, Value: "hidden"}
	case page.Enabled, page.Disabled:
		return macro.Step{Type: macro.Assert, Value: string(state)}
	case page.Attached:
		return macro.Step{Type: macro.WaitFor, Options: macro.Options{Optional: true}}
	default:
		return macro.Step{Type: macro.WaitFor}
	}
}

func sleep(c *call, duration time.Duration) error {
	select {
	case <-time.After(duration):
		return nil
	case <-c.ctx.Done():
		return context.Cause(c.ctx)
	}
}
