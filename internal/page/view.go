package page

import (
	"cmp"
	"context"
	"encoding/json"
	"time"

	"rote/internal/fault"
)

// Position is how far a window or a box is scrolled, and how far it can be.
type Position struct {
	X    int `json:"x"`
	Y    int `json:"y"`
	MaxX int `json:"maxX"`
	MaxY int `json:"maxY"`
}

// Scroll moves the box that an element is or lies in or, with no element, the page. With no movement, it brings
// the element into view.
func (p *Page) Scroll(ctx context.Context, q Query, how *Scroll) (at Position, err error) {
	err = p.pursue(ctx, q, func(o *op) (err error) {
		var found sighting
		switch {
		case q.IsEmpty():
			if found.world, err = o.startWorld(nil); err == nil {
				found.Value, err = call[json.RawMessage](o, found.world, "scrollPage", cmp.Or(how, &Scroll{}))
			}
		case how == nil:
			found, err = o.look(q.quarry(), want{Kind: wantReveal})
		default:
			found, err = o.look(q.quarry(), want{Kind: wantScroll, Scroll: how})
		}
		if at = valueOf[Position](found); err == nil {
			_, err = o.judge(found.world)
		}
		return err
	})
	return at, err
}

// Copy puts text on the clipboard.
func (p *Page) Copy(ctx context.Context, text string, timeout time.Duration) error {
	return p.inDocument(ctx, timeout, func(o *op, w *world) error {
		copied, err := resultOf[bool](o, w.sendAsUser("copy", text))
		if err == nil && !copied {
			return fault.New(fault.Forbidden, "the browser refused to let this page write to the clipboard")
		}
		return err
	})
}

// inDocument runs tries in the current document, once it has settled.
func (p *Page) inDocument(ctx context.Context, timeout time.Duration, try func(*op, *world) error) error {
	o := p.begin(ctx, timeout)
	return o.finish(o.persist(Query{}, func() error {
		w, err := o.startWorld(nil)
		if err != nil {
			return err
		}
		return try(o, w)
	}))
}
