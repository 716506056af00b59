package page

import (
	"context"
	_ "embed"
	"sync/atomic"

	"github.com/chromedp/cdproto/runtime"

	"rote/internal/cdp"
	"rote/internal/fault"
	"rote/internal/macro"
	"rote/internal/teach"
)

// This file shows things to a person in a tab. Its methods may be called while a run waits there, from any goroutine.

//go:embed overlay.js
var overlaySource string

// lastShown numbers the things that are shown, so that each can be taken away by itself.
var lastShown atomic.Int64

// loadOverlay puts ts/overlay into a document. One that has it already keeps its own.
func (w *world) loadOverlay() {
	cdp.Send(w.session, runtime.Evaluate, runtime.EvaluateParams{Expression: overlaySource, UniqueContextID: w.uniqueID})
}

// beside gives an op that shares nothing with the tab's users, and leaves dialogs to the person.
func (d *Driver) beside(ctx context.Context, t *Tab) *op {
	return (&Page{driver: d, tab: t, home: t, pinned: true}).begin(ctx, 0)
}

func (t *Tab) worlds() []*world {
	return read(t, func() (worlds []*world) {
		for _, f := range t.frames {
			if f.world != nil {
				worlds = append(worlds, f.world)
			}
		}
		return worlds
	})
}

// present calls a function of the overlay in each document that fits, also in those that come meanwhile, until one
// has the person's answer.
func present[T any](o *op, fits func(*world) bool, function string, args ...any) (*T, *world, error) {
	type reply struct {
		answer *T
		in     *world
	}
	ctx, cancel := context.WithCancel(o.ctx)
	defer cancel()
	t, id := o.tab, lastShown.Add(1)
	replies, asked := make(chan reply), map[*world]bool{}
	defer func() {
		for w := range asked {
			w.send("overlay.dismiss", id)
		}
	}()
	for {
		changed := t.nextChange()
		for _, w := range t.worlds() {
			if asked[w] || !fits(w) {
				continue
			}
			asked[w] = true
			w.loadOverlay()
			sent := w.send("overlay."+function, append([]any{id}, args...)...)
			go func() {
				select {
				case <-sent.Done():
				case <-ctx.Done():
					return
				}
				// A document that has gone gives no answer, and its successor is asked.
				if answer, _ := resultOf[*T](o.driver.beside(ctx, t), sent); answer != nil {
					select {
					case replies <- reply{answer, w}:
					case <-ctx.Done():
					}
				}
			}()
		}
		select {
		case got := <-replies:
			return got.answer, got.in, nil
		case <-changed:
		case <-ctx.Done():
			return nil, nil, context.Cause(ctx)
		case <-t.browser.Done():
			return nil, nil, t.failure()
		case <-t.life.Done():
			return nil, nil, o.regain(ctx)
		}
	}
}

// Pick has the person point at an element, in any frame. The page does not get that click. Escape gives a
// fault.Cancelled.
func (p *Page) Pick(ctx context.Context) (*teach.Lesson, error) {
	o := p.driver.beside(ctx, p.tab)
	if err := o.arrive(); err != nil {
		return nil, err
	}
	picked, in, err := present[struct{ Lesson *teach.Lesson }](o, func(w *world) bool {
		go func() { _, _ = p.driver.beside(ctx, o.tab).adoptClosedRoots(w, true) }()
		return true
	}, "pick")
	if err != nil {
		return nil, err
	}
	if picked.Lesson == nil {
		return nil, fault.New(fault.Cancelled, "no element was picked")
	}
	chain, err := o.frameChain(in)
	if err != nil {
		return nil, o.finish(err)
	}
	return completed(picked.Lesson, chain), nil
}

// Highlight scrolls to an element and draws a box around it, which stays until ctx ends or the page is left. It
// returns once the box is there. The target has its variables filled in.
func (p *Page) Highlight(ctx context.Context, target *macro.Target) error {
	if target == nil {
		return fault.New(fault.InvalidArgument, "there is no target to highlight")
	}
	o, q, id := p.driver.beside(ctx, p.tab), Query{Target: target}, lastShown.Add(1)
	o.entered = p.entered
	return o.explain(q, o.retry(func() error {
		found, err := o.look(q.quarry(), want{Kind: wantLocate})
		if err != nil {
			return err
		}
		found.world.loadOverlay()
		sent := found.world.send("overlay.highlight", id, found.Handle)
		context.AfterFunc(ctx, func() { found.world.send("overlay.dismiss", id) })
		_, err = resultOf[any](o, sent)
		return err
	}))
}

// Reply is a person's answer on the card of AskInPage.
type Reply struct {
	// Proceed is true for Continue, and false for Stop.
	Proceed bool
	Value   string
}

// AskInPage shows a card with a message, and a field if it takes a value, until the person answers or ctx ends. The
// page can be used meanwhile, and the card follows the tab from page to page.
func (p *Page) AskInPage(ctx context.Context, message string, takesValue bool) (Reply, error) {
	t := p.tab
	isTop := func(w *world) bool { return read(t, func() bool { return w.frame == t.main }) }
	reply, _, err := present[Reply](p.driver.beside(ctx, t), isTop, "ask", message, takesValue)
	if err != nil {
		return Reply{}, err
	}
	return *reply, nil
}
