package page

import (
	"context"
	"fmt"
	"slices"
	"time"

	"rote/internal/fault"
)

const (
	// maxRounds bounds a chain of requests, each begun by the answer to the last.
	maxRounds = 5
	// writePatience bounds the wait for a request that may store something, before its page is left.
	writePatience = 10 * time.Second
	// deferredGrace is how long a timer that input set gets to send something, before its page is left.
	deferredGrace = time.Second
)

// lastInput describes the tab as it was before the latest input.
type lastInput struct {
	tab         *Tab
	requests    int
	commits     int
	moves       int
	newestPopup *Tab
	// deferred is set when the page put work off, and no step has since seen it done.
	deferred bool
	// setTimer stays set.
	setTimer bool
	at       time.Time
	// site is the host of the page that had the input.
	site string
	// invalid is the browser's reason for not sending a form.
	invalid string
}

// markInput is called before anything that the page may act on.
func (o *op) markInput() {
	t := o.tab
	t.mu.Lock()
	defer t.mu.Unlock()
	t.traffic.afterInput, t.traffic.inputAt, t.traffic.writes, t.restricted = true, time.Now(), nil, nil
	o.last = lastInput{tab: t, requests: t.traffic.began, commits: t.main.commits, moves: t.moves, at: time.Now(), site: siteOf(t.main.url)}
	t.latest = nil
	if len(t.popups) > 0 {
		o.last.newestPopup = t.popups[len(t.popups)-1]
	}
}

// judge ends an action in a document, and gives the guard's verdict on it.
func (o *op) judge(w *world) (verdict, error) { return o.verdictOf(w, w.send("disarm")) }

func (o *op) verdictOf(w *world, disarmed invocation) (verdict, error) {
	v, err := resultOf[verdict](o, disarmed)
	if isSetback(err) {
		return verdict{Outcome: read(o.tab, func() outcome { return w.signal }), Seen: errGone.seen}, nil
	}
	o.heed(v)
	return v, err
}

func (o *op) heed(v verdict) {
	o.last.deferred, o.last.setTimer, o.last.invalid = v.Deferred, v.Deferred, v.Invalid
	if v.Invalid != "" {
		o.warn("the browser did not send the form: " + v.Invalid)
	}
}

// conclude ends an action that the page did by itself.
func (o *op) conclude(w *world) error {
	o.inputs++
	if _, err := o.judge(w); err != nil {
		return err
	}
	return o.follow(w)
}

// follow waits for a navigation that input in a document has started. It gives no setback, as the input must not
// be sent again.
func (o *op) follow(w *world) error {
	t := o.tab
	var why string
	limit := max(o.timeout, o.NavigationTimeout)
	arrived, err := o.until(limit, func() bool {
		for f := w.frame; f != nil; f = f.parent {
			if why = t.whyUnready(f); why != "" {
				return false
			}
		}
		return true
	})
	switch {
	case isSetback(err):
		return nil
	case err != nil:
		return err
	case !arrived:
		return fault.New(fault.Timeout, "the input was sent, but after %s %s. Check on the site whether it took effect", limit, why)
	}
	return read(t, func() error {
		if t.main.unreachable == "" || t.restricted != nil {
			return t.takeRestriction()
		}
		return t.loadFault(t.main.unreachable, t.traffic.lastError)
	})
}

// settle waits for the requests that are under way, whose answers may change the page, and for those that follow.
func (o *op) settle() error {
	if err := o.regain(o.ctx); err != nil {
		return err
	}
	t, tr := o.tab, &o.tab.traffic
	end := time.Now().Add(min(requestPatience, o.timeout))
	waited := map[string]bool{}
	for range maxRounds {
		var batch []*request
		t.mu.Lock()
		for _, r := range tr.open {
			// A page that polls without pause would always have a next one.
			if tr.holdsUp(r) && !waited[r.key] {
				batch = append(batch, r)
			}
		}
		isQuiet := len(batch) == 0 && tr.ended == tr.digested
		t.mu.Unlock()
		if isQuiet {
			return nil
		}
		for _, r := range batch {
			waited[r.key] = true
		}
		_, err := o.until(time.Until(end), func() bool { return !slices.ContainsFunc(batch, tr.holdsUp) })
		if err == nil {
			err = o.digest()
		}
		if isSetback(err) {
			return nil
		} else if err != nil {
			return err
		}
	}
	return nil
}

// digest lets the page handle the answers that it has had.
func (o *op) digest() error {
	t := o.tab
	worlds := read(t, func() (worlds []*world) {
		t.traffic.digested = t.traffic.ended
		for _, f := range t.frames {
			if (f == t.main || f.used) && f.world != nil && !t.main.isNavigating() {
				worlds = append(worlds, f.world)
			}
		}
		return worlds
	})
	for _, w := range worlds {
		// A page that is stuck is for the step itself to report, or to stop.
		if _, err := o.wait(w.send("nextTask").Done(), framePatience); err != nil {
			return err
		}
	}
	return nil
}

// awaitWrites is called before a page is left, which would cut off what it is sending.
func (o *op) awaitWrites() error {
	t, tr := o.tab, &o.tab.traffic
	var err error
	if last := o.last; last.deferred && last.tab == t {
		o.last.deferred = false
		_, err = o.until(deferredGrace, func() bool { return tr.began != last.requests || t.main.commits != last.commits })
	}
	patience := max(writePatience, o.timeout)
	end := time.Now().Add(patience)
	for round := 0; err == nil && round < maxRounds; round++ {
		if o.inputs > 0 && read(t, func() bool { return tr.afterInput }) {
			err = o.settle()
		}
		if err != nil || read(t, tr.unansweredWrite) == nil {
			break
		}
		var answered bool
		if answered, err = o.until(time.Until(end), func() bool { return tr.unansweredWrite() == nil }); !answered {
			break
		}
	}
	if err == nil {
		// A form may have been sent into a new tab, which is closed with the row.
		_, err = o.until(time.Until(end), func() bool { return !t.isOpeningPopup() })
	}
	t.mu.Lock()
	problems := tr.refusals
	tr.refusals = nil
	for r := tr.unansweredWrite(); r != nil && err == nil; r = tr.unansweredWrite() {
		r.write = false
		problems = append(problems, fmt.Sprintf("%s had no answer after %s", r.key, time.Since(r.began).Round(time.Second)))
	}
	t.mu.Unlock()
	for _, problem := range slices.Compact(problems) {
		if o.leaving {
			o.note("from before this row: " + problem)
		} else {
			o.warn(problem)
		}
	}
	if isSetback(err) {
		return nil
	}
	return err
}

func (t *Tab) hasAskedForWindow() bool {
	return t.windowURL != "" && time.Since(t.windowAsked) < startGrace
}

func (t *Tab) isOpeningPopup() bool {
	return t.hasAskedForWindow() || slices.ContainsFunc(t.popups, func(popup *Tab) bool {
		return popup.failure() == nil && read(popup, func() bool { return popup.awaitsPage })
	})
}

// Finish ends a row: it waits until what the row has set off has been sent and answered. Only when the page is
// about to be left does it wait for what a timer may send.
func (p *Page) Finish(ctx context.Context, leaving bool) error {
	p.dropHold()
	if p.tab.failure() != nil && fault.Is(p.regain(ctx), fault.TabNotFound) {
		return nil
	}
	if err := p.tab.failure(); err != nil {
		return err
	}
	p.last.deferred = p.last.deferred && leaving
	for _, tab := range p.tabs() {
		if tab.failure() != nil {
			continue
		}
		// A copy, so that the run stays in its own tab.
		there := *p
		there.tab = tab
		o := there.begin(ctx, 0)
		err := o.awaitWrites()
		if err == nil {
			// A dialog that came late still gets its answer.
			_, err = o.wait(nil, 0)
		}
		if p.planned = there.planned; err != nil && !isSetback(err) && !fault.Is(err, fault.TabNotFound) {
			return err
		}
	}
	p.last.deferred = false
	return nil
}
