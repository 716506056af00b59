package page

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"rote/internal/fault"
	"rote/internal/macro"
)

// This file holds what a recording needs: halves of a key press, awaited navigations, and tabs and frames by URL or number.

// MoveKey presses a key and leaves it down, or lets it go. The key's modifiers are taken to be down already.
func (p *Page) MoveKey(ctx context.Context, key macro.Key, isDown bool, timeout time.Duration) error {
	p.pressedKey = true
	return p.pursue(ctx, Query{Timeout: timeout}, func(o *op) error {
		w, err := o.focusedWorld()
		if err == nil {
			_, err = call[any](o, w, "arm")
		}
		if err != nil {
			return err
		}
		held := Held(key)
		if state := map[string]*bool{"Control": &held.Ctrl, "Alt": &held.Alt, "Meta": &held.Meta, "Shift": &held.Shift}[key.Name]; state != nil {
			*state = isDown
		}
		// A release belongs to its press, which stays the input that the row is judged by.
		event := keyEvent("keyUp", key.Name, held)
		if o.inputs++; isDown || o.last.tab != o.tab {
			o.markInput()
		}
		if isDown {
			event = downEvent(key.Name, held)
		}
		if _, err := await(o, sendKey(w.session, event)); err != nil && !isSetback(err) {
			w.send("disarm")
			return err
		}
		before := o.last
		if _, err := o.judge(w); err != nil {
			return err
		}
		if !isDown && o.last.invalid == "" {
			o.last.invalid, o.last.deferred = before.invalid, o.last.deferred || before.deferred
		}
		return o.follow(w)
	})
}

// AwaitMove waits until the latest input has led somewhere: to another document or address, or to a new tab.
func (p *Page) AwaitMove(ctx context.Context, timeout time.Duration) error {
	o, t, last := p.begin(ctx, timeout), p.tab, p.last
	if last.tab != t || t.failure() != nil {
		return nil //nolint:nilerr // The input has led away from this tab.
	}
	hasMoved, err := o.until(o.timeout, func() bool {
		return t.topMoved > last.moves || (p.entered != nil && t.moves > last.moves) || (len(t.popups) > 0 && t.popups[len(t.popups)-1] != last.newestPopup)
	})
	switch {
	case isSetback(err):
		return nil
	case err != nil:
		return err
	case !hasMoved:
		return fault.New(fault.AssertionFailed, "expected the step before to lead to another page, but none has come in %s", o.timeout)
	}
	return o.arrive()
}

// framesBelow lists a frame and those in it, depth first. It is called under the tab's lock.
func (t *Tab) framesBelow(f *frame) []*frame {
	if f == nil {
		return nil
	}
	all := []*frame{f}
	for _, child := range t.children(f) {
		all = append(all, t.framesBelow(child)...)
	}
	return all
}

// SwitchTo goes on in the tab or frame with a URL, or in the frame with a number.
func (p *Page) SwitchTo(ctx context.Context, which string, timeout time.Duration) error {
	o := p.begin(ctx, timeout)
	var tab *Tab
	var found *frame
	err := o.persist(Query{}, func() error {
		if tab, found = o.seekDocument(which); found == nil {
			return &setback{status: missing}
		}
		return nil
	})
	if isSetback(err) {
		return fault.New(fault.Timeout, "after %s, the row had no tab or frame %.200s; check that a step before opens it", o.timeout, PlainURL(which))
	} else if err != nil {
		return err
	}
	if tab != p.tab {
		if err := p.SwitchTab(ctx, macro.Assertion{Kind: macro.TabByHandle, Arg: tab.handle()}, timeout); err != nil {
			return err
		}
	}
	p.entered = read(tab, func() *scope {
		if found.parent == nil {
			return nil
		}
		// Should the page draw the frame anew, its address finds it again.
		again := &macro.Target{Locators: []macro.Locator{{Kind: macro.ByCSS, Value: "[src=" + strconv.Quote(found.url) + "]"}}}
		return &scope{target: again, frame: found, top: tab.main.commits}
	})
	return nil
}

func (o *op) seekDocument(which string) (*Tab, *frame) {
	if number, err := macro.ParseCount(which); err == nil {
		if all := read(o.tab, func() []*frame { return o.tab.framesBelow(o.tab.main) }); number < len(all) {
			return o.tab, all[number]
		}
		return nil, nil
	}
	bare := func(address string) string { return address[:strings.IndexAny(address+"?", "?#")] }
	tests := []func(*frame) bool{
		func(f *frame) bool { return f.parent == nil && f.url == which },
		func(f *frame) bool { return f.url == which },
		func(f *frame) bool { return o.left() < o.timeout/2 && bare(f.url) == bare(which) },
	}
	tabs := o.openTabs()
	for i, fits := range tests {
		var tab *Tab
		var found []*frame
		for _, t := range slices.Backward(tabs) {
			if own := read(t, func() []*frame {
				return slices.DeleteFunc(t.framesBelow(t.main), func(f *frame) bool { return !fits(f) })
			}); len(own) > 0 {
				if found = append(found, own...); tab == nil {
					tab = t
				}
			}
		}
		// A likeness counts only where it leaves no doubt.
		if len(found) == 1 || (len(found) > 1 && i < len(tests)-1) {
			return tab, found[0]
		}
	}
	return nil, nil
}
