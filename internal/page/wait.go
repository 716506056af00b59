package page

import (
	"context"
	"errors"
	"time"

	"rote/internal/fault"
	"rote/internal/macro"
)

// State is what an element can be waited for to be.
type State string

// The states.
const (
	Visible  State = "visible"
	Hidden   State = "hidden"
	Attached State = "attached"
	Detached State = "detached"
	Enabled  State = "enabled"
	Disabled State = "disabled"
)

// WaitFor waits until an element is in a state. With several matches, visible and attached need one of them.
func (p *Page) WaitFor(ctx context.Context, q Query, state State) error {
	o := p.begin(ctx, q.Timeout)
	err := o.persist(q, func() error { return o.testState(q, state) })
	if last, ok := errors.AsType[*setback](err); ok && last.status != loading && last.status != ambiguous {
		failure := fault.New(fault.Timeout, "waited %s for %s to be %s, but %s. Look at the page, or raise the timeout", o.timeout, q, state, last.seen)
		failure.Target = q.String()
		return failure
	}
	return o.explain(q, err)
}

func (o *op) testState(q Query, state State) error {
	if q.ref == nil && (state == Visible || state == Hidden) {
		return o.testCount(q, map[State]macro.AssertKind{Visible: macro.AssertExists, Hidden: macro.AssertNotExists}[state], "")
	}
	element := q.quarry()
	element.hidden = true
	found, err := o.look(element, want{Kind: wantState})
	miss, missed := errors.AsType[*setback](err)
	isAbsent := fault.Is(err, fault.StaleRef) || (missed && miss.isAbsence() && (!miss.unsure || o.isLastTry))
	isSeveral := missed && miss.status == ambiguous
	switch {
	case isAbsent && (state == Hidden || state == Detached), isSeveral && state == Attached:
		return nil
	case state == Detached && (err == nil || isSeveral):
		return unless(false, "it is still there")
	case err != nil:
		return err
	case state == Visible || state == Hidden:
		return unless(found.Hidden == (state == Hidden), "it is not")
	}
	return unless(state == Attached || valueOf[elementState](found).Disabled == (state == Disabled), "it is not")
}

// WaitNavigation waits for the tab to navigate. One that has come since the last action began counts, once.
func (p *Page) WaitNavigation(ctx context.Context, timeout time.Duration) error {
	o := p.begin(ctx, timeout)
	t := p.tab
	moved, err := o.until(o.timeout, func() bool { return t.topMoved > t.movesSeen })
	if err != nil {
		return o.finish(err)
	}
	if !moved {
		return fault.New(fault.Timeout, "tab %d has not navigated in %s; take a snapshot to see where it is", t.ID, o.timeout)
	}
	err = o.arrive()
	t.update(func() { t.movesSeen = t.moves })
	return err
}
