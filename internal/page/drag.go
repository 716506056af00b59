package page

import (
	"context"

	"github.com/chromedp/cdproto/input"

	"rote/internal/cdp"
	"rote/internal/macro"
)

// dragSteps is how many moves lead to the drop. Pages take the first as the start of a drag, and choose by the rest.
const dragSteps = 4

type dragData = input.DragData

// Drag drags an element onto another, with the pointer or, where the page asks for it, by native drag and drop.
func (p *Page) Drag(ctx context.Context, q Query, to *macro.Target) error {
	// Letting go anywhere else could be a drop too, so nothing is picked up before the destination is known.
	// It may show only once the drag has begun.
	goal := Query{Target: to, Timeout: q.Timeout}
	if err := p.pursue(ctx, q, func(o *op) error {
		_, err := o.look(q.quarry(), want{Kind: wantLocate})
		return err
	}); err != nil {
		return err
	}
	if err := p.pursue(ctx, goal, func(o *op) error {
		_, err := o.look(quarry{subject: subject{Target: to}, hidden: true}, want{Kind: wantLocate})
		return err
	}); err != nil {
		return err
	}

	p.dropHold()
	d := &drag{mouse: mouse{session: p.tab.session}, tab: p.tab}
	d.intercept(true)
	defer d.intercept(false)
	state := &pointing{aim: aim{Gesture: pressGesture, Steady: true}}
	if err := p.pursue(ctx, q, func(o *op) error { return d.pickUp(o, q.quarry(), state) }); err != nil {
		return err
	}
	o := p.begin(ctx, q.Timeout)
	state = &pointing{aim: aim{Gesture: dropGesture}}
	var landing *world
	err := d.moveTo(o, point{d.at.X + 6, d.at.Y + 6}, 1)
	if err == nil {
		err = o.retry(func() (err error) {
			landing, err = d.carry(o, goal.quarry(), state)
			return err
		})
	}
	if err != nil {
		d.cancel()
		return o.explain(goal, err)
	}
	landing.send("arm")
	if err := d.drop(o); err != nil && !isSetback(err) {
		return err
	}
	return o.conclude(landing)
}

// drag is a drag under way, in the coordinates of the top page.
type drag struct {
	mouse
	tab        *Tab
	from       *world
	origin, at point
	// native is set once the page has started drag and drop, after which it hears drag events and not the mouse.
	native *dragData
}

func (d *drag) intercept(on bool) {
	d.tab.update(func() { d.tab.dragged = nil })
	cdp.Send(d.session, input.SetInterceptDrags, input.SetInterceptDragsParams{Enabled: on})
}

func (d *drag) pickUp(o *op, q quarry, state *pointing) error {
	found, err := o.look(q, want{Kind: wantAim, Aim: &state.aim})
	if err != nil {
		return err
	}
	at, err := o.route(found, state, true)
	defer at.unshield()
	if err != nil {
		found.world.send("disarm")
		return err
	}
	o.markInput()
	o.inputs++
	d.from, d.origin, d.at = found.world, at.top, at.top
	d.move(d.at, "")
	if err = o.delivered(found.world, d.press(d.at, LeftButton, 1), state); err != nil {
		d.release(d.at, LeftButton, 0)
	}
	return err
}

// carry moves onto the destination, and follows it if it makes way for what is dragged.
func (d *drag) carry(o *op, q quarry, state *pointing) (*world, error) {
	found, err := o.look(q, want{Kind: wantAim, Aim: &state.aim})
	if err != nil {
		return nil, err
	}
	at, err := o.route(found, state, false)
	if err != nil {
		return nil, err
	}
	if err := d.moveTo(o, at.top, dragSteps); err != nil {
		return nil, err
	}
	return found.world, d.moveTo(o, at.top, 1)
}

func (d *drag) moveTo(o *op, goal point, steps int) error {
	from := d.at
	for step := 1; step <= steps; step++ {
		part := float64(step) / float64(steps)
		d.at = point{from.X + (goal.X-from.X)*part, from.Y + (goal.Y-from.Y)*part}
		if d.native != nil {
			if _, err := await(o, d.event("dragOver")); err != nil {
				return err
			}
			continue
		}
		if _, err := await(o, d.move(d.at, LeftButton)); err != nil {
			return err
		}
		if d.native = read(d.tab, func() *dragData { return d.tab.dragged }); d.native != nil {
			d.event("dragEnter")
		}
	}
	return nil
}

func (d *drag) event(kind input.DispatchDragEventType) cdp.Reply[cdp.Empty] {
	return cdp.Send(d.session, input.DispatchDragEvent, input.DispatchDragEventParams{Type: kind, X: d.at.X, Y: d.at.Y, Data: d.native})
}

func (d *drag) drop(o *op) (err error) {
	if d.native != nil {
		_, err = await(o, d.event("drop"))
	} else {
		_, err = await(o, d.release(d.at, LeftButton, 1))
	}
	return err
}

// cancel puts the element back. A release with no click count is not a click.
func (d *drag) cancel() {
	if d.native != nil {
		d.event("dragCancel")
		return
	}
	d.move(d.origin, LeftButton)
	d.release(d.origin, LeftButton, 0)
}
