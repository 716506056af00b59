package page

import (
	"cmp"
	"context"
	"time"

	"github.com/chromedp/cdproto/input"

	"rote/internal/cdp"
	"rote/internal/fault"
	"rote/internal/macro"
)

// maxDoubtfulTries bounds the tries of which part may have reached the page.
const maxDoubtfulTries = 3

// Button is a button of the mouse.
type Button = input.MouseButton

// The buttons.
const (
	LeftButton   Button = "left"
	MiddleButton Button = "middle"
	RightButton  Button = "right"
)

var buttonBits = map[Button]int64{LeftButton: 1, RightButton: 2, MiddleButton: 4, "back": 8, "forward": 16}

// Click says how to click. The zero value is one click with the left button.
type Click struct {
	Button    Button
	Double    bool
	Modifiers Modifiers
	Offset    *macro.Offset
	// Hold is how long the button stays down.
	Hold time.Duration
}

// pointing is the state of one pointer action from try to try.
type pointing struct {
	Click
	aim aim
	// doubtful counts the tries of which part may have reached the page.
	doubtful int
}

func (c Click) pointing() *pointing {
	c.Button = cmp.Or(c.Button, LeftButton)
	switch {
	case c.Button != LeftButton:
		return &pointing{Click: c, aim: aim{Gesture: pressGesture}}
	case c.Double:
		return &pointing{Click: c, aim: aim{Gesture: doubleClickGesture}}
	default:
		return &pointing{Click: c, aim: aim{Gesture: clickGesture}}
	}
}

// Click clicks an element.
func (p *Page) Click(ctx context.Context, q Query, how Click) error {
	state := how.pointing()
	state.aim.Offset = how.Offset
	p.dropHold()
	return p.pursue(ctx, q, func(o *op) error { return o.pointAt(q.quarry(), state) })
}

// Hover moves the pointer onto an element.
func (p *Page) Hover(ctx context.Context, q Query, held Modifiers) error {
	state := &pointing{Click: Click{Modifiers: held}, aim: aim{Gesture: hoverGesture}}
	return p.pursue(ctx, q, func(o *op) error { return o.pointAt(q.quarry(), state) })
}

// pointAt is one try at a pointer action.
func (o *op) pointAt(q quarry, state *pointing) error {
	found, err := o.look(q, want{Kind: wantAim, Aim: &state.aim})
	if index := valueOf[string](found); err == nil && found.Done && index != "" {
		return o.chooseNative(found.held(), []string{index}, Choosing{By: "index"})
	}
	if err != nil || found.Done {
		return err
	}
	return o.strike(found, state)
}

// strike sends the input for which the guard was armed.
func (o *op) strike(found sighting, state *pointing) error {
	w := found.world
	at, err := o.route(found, state, true)
	defer at.unshield()
	if err != nil {
		w.send("disarm")
		return err
	}
	m := mouse{w.session, state.Modifiers}
	o.markInput()
	sent := m.move(at.local, "")
	if state.aim.Gesture != hoverGesture {
		o.inputs++
		clicks := int64(1)
		if state.Double {
			clicks = 2
		}
		for count := int64(1); count <= clicks; count++ {
			pressed := m.press(at.local, state.Button, count)
			if state.Hold > 0 && count == clicks {
				// The time counts from when the page had the press. The button goes up whatever ends the wait.
				if _, err = await(o, pressed); err == nil {
					_, err = o.wait(nil, state.Hold)
				}
				if isSetback(err) {
					err = nil
				}
			}
			sent = m.release(at.local, state.Button, count)
		}
	}
	if err := cmp.Or(err, o.delivered(w, sent, state)); err != nil {
		return err
	}
	return o.follow(w)
}

// delivered waits for input to be handled, and gives a setback if it did not reach its element.
func (o *op) delivered(w *world, sent cdp.Reply[cdp.Empty], state *pointing) error {
	if _, err := await(o, sent); err != nil && !isSetback(err) {
		w.send("disarm")
		return err
	}
	v, err := o.judge(w)
	if err != nil || v.Outcome == inputHit {
		return err
	}
	state.aim.Steady = true
	seen := cmp.Or(v.Seen, "the page did not get the input")
	if (v.Partly || v.Outcome == inputUnseen) && state.aim.Gesture != hoverGesture {
		if state.doubtful++; state.doubtful == maxDoubtfulTries || (v.Partly && state.Double) || (v.Outcome == inputUnseen && v.Seen == errGone.seen) {
			failure := fault.New(fault.ElementNotInteractable, "gave up clicking: %s. Part of a click may have reached the page, so look at it before you retry", seen)
			failure.Delivered = true
			return failure
		}
	}
	return &setback{status: blocked, seen: seen}
}

// route is a point of a frame as the sessions above it see it.
type route struct {
	// local is for the session of the element's own document, and top for the tab's.
	local, top point
	// shielded are the documents above, which cancel a press that reaches them instead.
	shielded []*world
}

func (r *route) unshield() {
	for _, w := range r.shielded {
		w.send("disarm")
	}
}

// route follows a point out through the frames that hold it, and checks that nothing there covers it. Input goes
// through the frame's own session, because the tab's loses clicks on a cross-site frame that has just moved.
func (o *op) route(found sighting, state *pointing, shield bool) (*route, error) {
	r := &route{local: *found.Point, top: *found.Point}
	isLocal := true
	for inner := found.world; ; {
		outer, err := o.outerWorld(inner)
		if outer == nil || err != nil {
			return r, err
		}
		passed, err := call[answer](o, outer, "passThrough", inner.frame.id, r.top, shield)
		if err != nil {
			return r, err
		}
		if passed.Status != statusOK {
			state.aim.Shift++
			return r, &setback{status: blocked, seen: passed.Seen}
		}
		if shield {
			r.shielded = append(r.shielded, outer)
		}
		r.top = *passed.Point
		if isLocal = isLocal && outer.session == found.world.session; isLocal {
			r.local = r.top
		}
		inner = outer
	}
}

// checkFrameClear is for input that needs no pointer. A document cannot see what covers its frame.
func (o *op) checkFrameClear(in *world, q quarry) error {
	if read(o.tab, func() bool { return in.frame.parent == nil }) {
		return nil
	}
	o.reaching.aim.Gesture = dropGesture
	found, err := o.ask(in, q, want{Kind: wantAim, Aim: &o.reaching.aim})
	if isSetback(err) {
		return nil // The question itself will say what is wrong within the document.
	}
	if err == nil {
		_, err = o.route(found, &o.reaching, false)
	}
	return err
}

// mouse sends events without waiting between them: a move by itself is answered only with the next frame.
type mouse struct {
	session   *cdp.Session
	modifiers Modifiers
}

func (m mouse) send(params input.DispatchMouseEventParams, at point) cdp.Reply[cdp.Empty] {
	params.X, params.Y, params.Modifiers = at.X, at.Y, m.modifiers.bits()
	return cdp.Send(m.session, input.DispatchMouseEvent, params)
}

func (m mouse) move(to point, held Button) cdp.Reply[cdp.Empty] {
	return m.send(input.DispatchMouseEventParams{Type: "mouseMoved", Button: cmp.Or(held, "none"), Buttons: buttonBits[held]}, to)
}

func (m mouse) press(at point, button Button, count int64) cdp.Reply[cdp.Empty] {
	return m.send(input.DispatchMouseEventParams{Type: "mousePressed", Button: button, Buttons: buttonBits[button], ClickCount: count, Force: 0.5}, at)
}

func (m mouse) release(at point, button Button, count int64) cdp.Reply[cdp.Empty] {
	return m.send(input.DispatchMouseEventParams{Type: "mouseReleased", Button: button, ClickCount: count}, at)
}
