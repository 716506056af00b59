package page

import (
	"bytes"
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"maps"
	"sync/atomic"
	"time"

	"github.com/chromedp/cdproto/runtime"

	"rote/internal/browser"
	"rote/internal/cdp"
	"rote/internal/fault"
	"rote/internal/macro"
	"rote/internal/teach"
)

// This file shows things to a person in a tab. Its methods may be called while a run waits there, from any goroutine.

//go:embed overlay.js
var overlaySource string

// renewEvery is how often a page is told that a thing is still to be shown. It takes away what a Rote that has gone
// has left there.
const renewEvery = time.Second

// lastShown numbers the things that are shown, so that each can be taken away by itself.
var lastShown atomic.Int64

// loadOverlay puts ts/overlay into a document. One that has it already keeps its own.
func (w *world) loadOverlay() {
	cdp.Send(w.session, runtime.Evaluate, runtime.EvaluateParams{Expression: overlaySource, UniqueContextID: w.uniqueID})
}

// beside gives an op that shares nothing with the tab's users, and leaves dialogs to the person.
func (d *Driver) beside(ctx context.Context, t *Tab) *op {
	return d.pin(t).begin(ctx, 0)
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

// CanBeSeen reports whether the browser may have a window that a person looks at.
func (d *Driver) CanBeSeen() bool {
	return !d.options.Launches() || (!d.options.Headless && browser.HasDisplay())
}

// present calls a function of the overlay in each document that fits, also in those that come meanwhile, until one
// has the person's answer.
func (t *Tab) present(ctx context.Context, fits func(*world) bool, function string, args ...any) ([]byte, *world, error) {
	type reply struct {
		answer []byte
		in     *world
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	id, renewal := lastShown.Add(1), time.NewTicker(renewEvery)
	defer renewal.Stop()
	// asked is false for a document that has stopped showing it without an answer.
	replies, asked := make(chan reply), map[*world]bool{}
	defer func() {
		for w := range asked {
			w.send("overlay.dismiss", id)
		}
	}()
	for {
		changed := t.nextChange()
		for _, w := range t.worlds() {
			if _, was := asked[w]; was || !fits(w) {
				continue
			}
			asked[w] = true
			w.loadOverlay()
			sent := w.send("overlay."+function, append([]any{id}, args...)...)
			go func() {
				got := reply{in: w}
				if result, err := sent.Wait(ctx); err == nil && result.ExceptionDetails == nil && result.Result != nil {
					got.answer = result.Result.Value
				}
				select {
				case replies <- got:
				case <-ctx.Done():
				}
			}()
		}
		select {
		case got := <-replies:
			if bytes.HasPrefix(got.answer, []byte("{")) {
				return got.answer, got.in, nil
			}
			asked[got.in] = false
		case <-renewal.C:
			maps.DeleteFunc(asked, func(_ *world, shows bool) bool { return !shows })
			for w := range asked {
				w.send("overlay.renew", id)
			}
		case <-changed:
		case <-ctx.Done():
			return nil, nil, context.Cause(ctx)
		case <-t.browser.Done():
			return nil, nil, t.failure()
		case <-t.life.Done():
			return nil, nil, t.failure()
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
	answer, in, err := o.tab.present(ctx, func(w *world) bool {
		go func() { _, _ = p.driver.beside(ctx, o.tab).adoptClosedRoots(w, true) }()
		return true
	}, "pick")
	if err != nil {
		return nil, cmp.Or(o.regain(ctx), err)
	}
	var picked struct{ Lesson *teach.Lesson }
	if err := json.Unmarshal(o.tab.secrets.hideInAnswer(answer), &picked); err != nil {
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
		go o.tab.keepShown(ctx, found.world, id)
		_, err = resultOf[any](o, sent)
		return err
	}))
}

func (t *Tab) keepShown(ctx context.Context, w *world, id int64) {
	for t.failure() == nil {
		select {
		case <-time.After(renewEvery):
			w.send("overlay.renew", id)
		case <-ctx.Done():
			w.send("overlay.dismiss", id)
			return
		}
	}
}

// Reply is a person's answer on the card of AskInPage.
type Reply struct {
	// Proceed is true for Continue, and false for Stop.
	Proceed bool
	Value   string
}

// AskInPage shows a card with a message, and a field if it takes a value, until the person answers or ctx ends. The
// page can be used meanwhile. The card follows the tab from page to page, and goes to its opener when it closes.
func (p *Page) AskInPage(ctx context.Context, message string, takesValue bool) (reply Reply, err error) {
	for t := p.tab; ; {
		isTop := func(w *world) bool { return read(t, func() bool { return w.frame == t.main }) }
		answer, _, err := t.present(ctx, isTop, "ask", message, takesValue)
		switch {
		case err == nil:
			err = json.Unmarshal(answer, &reply)
			return reply, err
		case ctx.Err() != nil:
			return reply, err
		case errors.Is(err, errTabClosed) && t.opener != nil:
			t = t.opener
		case t.hasLapsed():
			if t, err = p.driver.reattach(ctx, t, func() {}); err != nil {
				return reply, err
			}
		default:
			return reply, err
		}
	}
}

// reattach follows a tab again whose debugger was taken away, as by a password manager's frame, once that is
// possible. It calls waited after each try that finds the tab still open.
func (d *Driver) reattach(ctx context.Context, lost *Tab, waited func()) (*Tab, error) {
	for !isClosed(lost.browser.Done()) {
		select {
		case <-time.After(newTabsEvery):
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
		t, err := d.follow(ctx, lost.browser, lost.ID, false)
		if fault.Is(err, fault.TabNotFound) {
			return nil, err
		}
		if waited(); err == nil {
			return t, nil
		}
	}
	return nil, browser.Gone()
}
