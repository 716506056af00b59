package player

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"

	"rote/internal/fault"
	"rote/internal/macro"
)

// flow walks the steps of one macro: the row's own, or one that it calls.
type flow struct {
	*row
	macro    *macro.Macro
	partners []int
	vars     macro.Vars
	caller   *flow
	loops    []loop
	// at is the index of the current step, and next that of the one to follow it.
	at, next int
	// wasPassed is set when an answer has gone on without the current step.
	wasPassed bool
	// wasAbsent is set when the flow has gone on without it, for whatever reason.
	wasAbsent bool
}

// loop is a loop that is under way.
type loop struct {
	start, turn, turns int
	most               int
	items              []any
}

func newFlow(r *row, m *macro.Macro, vars macro.Vars, caller *flow) *flow {
	return &flow{row: r, macro: m, partners: macro.Blocks(m.Steps), vars: vars, caller: caller}
}

func (f *flow) scope() macro.Scope {
	scope := macro.Scope{Vars: f.vars, Row: f.result.Row}
	for outer := f; outer != nil && scope.Index == 0; outer = outer.caller {
		if len(outer.loops) > 0 {
			scope.Index = outer.loops[len(outer.loops)-1].turn
		}
	}
	return scope
}

// set gives a variable its value, for the callers too.
func (f *flow) set(name string, value any) {
	for ; f != nil; f = f.caller {
		f.vars[name] = value
	}
}

// store is set for a value that goes into the row's result.
func (f *flow) store(name string, value any) {
	f.set(name, value)
	f.result.Vars[name] = value
}

func (f *flow) run() error {
	for f.at = 0; f.at < len(f.macro.Steps); f.at = f.next {
		if f.caller == nil {
			f.step = f.at + 1
		}
		f.next, f.place = f.at+1, f.describe()
		if f.ctx.Err() != nil {
			return context.Cause(f.ctx)
		}
		f.Host.Reached(f.result.Row, f.step, f.result.Vars)
		teaches := f.OnStep != nil && f.caller == nil && f.macro.Section == macro.Main
		if f.wasPassed = false; teaches {
			f.Page.StartLesson()
		}
		if err := f.direct(f.macro.Steps[f.at]); err != nil {
			return err
		}
		if f.hasPassedOver = f.hasPassedOver || f.wasPassed; teaches {
			f.OnStep(f.at, f.Page.Lesson(), f.wasPassed)
		}
	}
	return nil
}

func (f *flow) describe() string {
	place := fmt.Sprintf("%s (%s)", f.macro.Section.Place(f.at), f.macro.Steps[f.at].Label)
	if f.caller != nil {
		return f.caller.describe() + ", " + place
	}
	return place
}

// steer runs a step that decides which step is next, and reports whether it was one.
func (f *flow) steer(step macro.Step) (bool, error) {
	partner := f.partners[f.at]
	switch step.Type {
	case macro.If:
		holds, err := f.holds(step)
		if err == nil && !holds {
			f.next = partner + 1
		}
		return true, err
	case macro.Else:
		f.next = partner + 1
	case macro.Loop, macro.While, macro.ForEach:
		return true, f.turn(step)
	case macro.EndLoop:
		f.next = partner
	case macro.Break, macro.Continue:
		f.loops, f.next = f.loops[:len(f.loops)-step.Loops()+1], partner
		if step.Type == macro.Break {
			f.leaveLoop()
		}
	case macro.Call:
		return true, f.call(step)
	case macro.EndIf, macro.Comment:
	default:
		return false, nil
	}
	return true, nil
}

// pass goes on without a step. For one that opens a block, that is without the block.
func (f *flow) pass(step macro.Step) {
	f.wasAbsent = true
	switch step.Type {
	case macro.While:
		f.leaveLoop()
	case macro.If:
		f.next = f.partners[f.at] + 1
	case macro.ExtractList, macro.ExtractTable:
		f.store(step.Stores(), []any{})
	case macro.Extract, macro.ExtractInfo, macro.Prompt:
		f.store(step.Stores(), "")
	}
}

func (f *flow) leaveLoop() {
	last := len(f.loops) - 1
	f.next, f.loops = f.partners[f.loops[last].start]+1, f.loops[:last]
}

// turn begins a loop's next turn, or leaves the loop.
func (f *flow) turn(step macro.Step) error {
	if len(f.loops) == 0 || f.loops[len(f.loops)-1].start != f.at {
		begun, err := f.beginLoop(step)
		if err != nil {
			return err
		}
		f.loops = append(f.loops, begun)
	}
	l := &f.loops[len(f.loops)-1]
	goesOn := l.turn < l.turns
	if step.Options.AtLeastOnce && l.turn == 0 {
		goesOn = true
	} else if step.Type == macro.While {
		// The condition sees the number of the turn that it decides on.
		l.turn++
		var err error
		goesOn, err = f.holds(step)
		if l.turn--; err != nil {
			return err
		}
	}
	if !goesOn {
		f.leaveLoop()
		return nil
	}
	if step.Type == macro.ForEach {
		f.set(step.Stores(), l.items[l.turn])
	}
	return l.advance()
}

func (l *loop) advance() error {
	if l.turn++; l.turn > l.most {
		return fault.New(fault.LimitExceeded, "the loop has run %d times, which is the limit; check that its condition can become false", l.most)
	}
	return nil
}

func (f *flow) beginLoop(step macro.Step) (begun loop, err error) {
	begun.start, begun.most = f.at, cmp.Or(step.Options.MaxTurns, macro.MaxLoopTurns)
	switch step.Type {
	case macro.Loop:
		begun.turns, err = parsed(f, step.Value, macro.ParseCount)
	case macro.ForEach:
		begun.items, err = f.scope().List(step.Value)
		begun.turns = len(begun.items)
	}
	if begun.turns > macro.MaxLoopTurns {
		err = fault.New(fault.LimitExceeded, "the loop would run %d times, and the limit is %d", begun.turns, macro.MaxLoopTurns)
	}
	return begun, err
}

func (f *flow) holds(step macro.Step) (bool, error) {
	condition, err := macro.ParseCondition(step.Value)
	if err != nil {
		return false, err
	}
	if condition.Script != "" {
		return f.holdsInPage(condition.Script, step.Timeout())
	}
	if !condition.Exists && !condition.NotExists {
		return condition.Holds(f.scope())
	}
	q, err := f.query(step)
	if err != nil {
		return false, err
	}
	q.AbsentAfter = time.Duration(step.Options.TimeoutMs) * time.Millisecond
	// An absent element is an error here, so that it can be looked for. branch then takes the step on.
	q.Optional = true
	return condition.Exists, f.Page.WaitVisible(f.ctx, q)
}

// branch ends an if or a while whose element is absent.
func (f *flow) branch(step macro.Step) error {
	condition, _ := macro.ParseCondition(step.Value)
	if !condition.NotExists {
		f.pass(step)
	} else if step.Type == macro.While {
		return f.loops[len(f.loops)-1].advance()
	}
	return nil
}

func (f *flow) call(step macro.Step) error {
	callee := f.Callees[strings.TrimSpace(step.Value)]
	vars := merged(callee.Vars, f.vars)
	for name, value := range step.Options.Vars {
		if template, isText := value.(string); isText {
			var err error
			if value, err = f.scope().SealedValue(template); err != nil {
				return err
			}
		}
		vars[name] = value
	}
	return newFlow(f.row, callee, vars, f).run()
}

// address fills a template for a URL, which may be relative to BaseURL.
func (f *flow) address(template string) (string, error) {
	address, err := f.scope().FillURL(template)
	if err != nil || f.BaseURL == "" {
		return address, err
	}
	return resolve(f.BaseURL, strings.TrimSpace(address))
}

// resolve leaves the query and the fragment as they are written, since a browser takes much that Go's parser does not.
func resolve(base, address string) (string, error) {
	end := strings.IndexAny(address+"?", "?#")
	if first, _, _ := strings.Cut(address[:end], "/"); strings.Contains(first, ":") {
		return address, nil
	}
	from, err := url.Parse(base)
	if err == nil {
		from, err = from.Parse(address[:end])
	}
	if err != nil {
		return "", fault.New(fault.InvalidArgument, "%.100q cannot be resolved against the environment's baseUrl: %v", address[:end], errors.Unwrap(err))
	}
	if strings.HasPrefix(address[end:], "?") {
		from.RawQuery = ""
	}
	if end < len(address) {
		from.Fragment = ""
	}
	return from.String() + address[end:], nil
}

// parsed fills a template and reads the result.
func parsed[T any](f *flow, template string, parse func(string) (T, error)) (value T, err error) {
	text, err := f.scope().Fill(template)
	if err != nil {
		return value, err
	}
	return parse(text)
}
