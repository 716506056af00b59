package page

import (
	"context"

	"rote/internal/macro"
)

// This file holds a drag that is spread over several steps.

// MouseDown presses the left button on an element, and leaves it down.
func (p *Page) MouseDown(ctx context.Context, q Query, offset *macro.Offset) error {
	p.dropHold()
	if err := p.regain(ctx); err != nil {
		return err
	}
	d := &drag{mouse: mouse{session: p.tab.session}, tab: p.tab}
	d.intercept(true)
	state := &pointing{aim: aim{Gesture: pressGesture, Offset: offset}}
	err := p.pursue(ctx, q, func(o *op) error {
		if err := d.pickUp(o, q.quarry(), state); err != nil {
			return err
		}
		p.holding = d
		return o.follow(d.from)
	})
	if p.holding == nil {
		d.intercept(false)
	}
	return err
}

// IsHolding reports whether the button is down in the current tab.
func (p *Page) IsHolding() bool { return p.holding != nil && p.holding.tab == p.tab }

// MouseMove moves the pointer to a point of an element, which may be off it. If the button is down, that drags.
func (p *Page) MouseMove(ctx context.Context, q Query, offset *macro.Offset) error {
	return p.moveMouse(ctx, q, aim{Gesture: dropGesture, Offset: offset}, false)
}

// MouseUp is MouseMove, and then lets the button go.
func (p *Page) MouseUp(ctx context.Context, q Query, offset *macro.Offset) error {
	return p.moveMouse(ctx, q, aim{Gesture: dropGesture, Offset: offset}, true)
}

// MouseOut moves the pointer off an element.
func (p *Page) MouseOut(ctx context.Context, q Query) error {
	return p.moveMouse(ctx, q, aim{Gesture: leaveGesture}, false)
}

func (p *Page) moveMouse(ctx context.Context, q Query, how aim, letsGo bool) error {
	state := &pointing{aim: how}
	return p.pursue(ctx, q, func(o *op) error {
		found, err := o.look(q.quarry(), want{Kind: wantAim, Aim: &state.aim})
		if err != nil {
			return err
		}
		at, err := o.route(found, state, false)
		if err != nil {
			return err
		}
		found.world.send("arm")
		o.markInput()
		if err := o.carryHeld(at.top, letsGo); err != nil && !isSetback(err) {
			return err
		}
		if _, err := o.judge(found.world); err != nil {
			return err
		}
		return o.follow(found.world)
	})
}

func (o *op) carryHeld(to point, letsGo bool) (err error) {
	if letsGo || o.IsHolding() {
		o.inputs++
	}
	if !o.IsHolding() {
		m := mouse{session: o.tab.session}
		sent := m.move(to, "")
		if letsGo {
			sent = m.release(to, LeftButton, 0)
		}
		_, err = await(o, sent)
		return err
	}
	d := o.holding
	if to != d.at {
		// The last one lets a page that has only just begun native drag and drop hear of the place.
		if err = d.moveTo(o, to, dragSteps); err == nil {
			err = d.moveTo(o, to, 1)
		}
	}
	if err != nil || !letsGo {
		return err
	}
	o.holding = nil
	defer d.intercept(false)
	return d.drop(o)
}

// dropHold gives up a drag that no step has ended. It sends no release, which the page could take for a drop.
func (p *Page) dropHold() {
	if d := p.holding; d != nil {
		if d.native != nil {
			d.event("dragCancel")
		}
		d.intercept(false)
	}
	p.holding = nil
}
