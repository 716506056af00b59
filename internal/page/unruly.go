package page

import (
	"context"
	"fmt"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"

	"rote/internal/cdp"
	"rote/internal/fault"
)

// This file gets away from pages that loop, or that open dialogs, tabs or requests without end.

const (
	// leavePatience is how long a page may keep its tab from the next one, before its scripts are ended.
	leavePatience = 3 * time.Second
	// hopelessAfter is how long it may do so in spite of that, before the tab is given up.
	hopelessAfter = 15 * time.Second
	// dialogPause is the most time between two dialogs of one streak.
	dialogPause = time.Second
	// maxDismissed is how many dialogs are dismissed for the sake of a navigation, before the tab is given up.
	// Chrome cannot end a script that loops over a dialog.
	maxDismissed = 10
	// floodOfRequests is how many a page may have under way before they are taken to hold a navigation up.
	floodOfRequests = 500
	// maxUnaskedTabs bounds the open tabs that a page and its popups have opened without a click or a key for each.
	maxUnaskedTabs = 20
)

// These say why a page was given up.
const (
	clinging       = "did not let itself be left"
	endlessDialogs = "opened one dialog after another"
)

// giveUp stops a page for good. Its tab is then treated as one that has crashed.
func (t *Tab) giveUp(because string) {
	t.end(fault.New(fault.PageCrashed, "Rote stopped the page in tab %d, which %s; navigate to load a page again", t.ID, because))
	cdp.Send(t.session, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: true})
	cdp.Send(t.session, runtime.TerminateExecution, cdp.Empty{})
}

// departure is a navigation of Rote's own, until the page that it leaves has gone.
type departure struct {
	tab     *Tab
	commits int
	// since is when there was last another cause for the delay than that page. It is zero until the navigation
	// has been asked for.
	since time.Time
	// stopped is when a script was last ended.
	stopped   time.Time
	dismissed int
}

// excuse does not count the time until now against the page.
func (d *departure) excuse() {
	if d != nil && !d.since.IsZero() {
		d.since = time.Now()
	}
}

func (o *op) isDeparting() bool {
	d := o.departure
	return d != nil && d.tab == o.tab && read(o.tab, func() bool { return o.tab.main.commits == d.commits })
}

// dislodge is called now and then while an op waits. A loop in a timer, in beforeunload or in pagehide keeps a page
// in its tab for ever, since Chrome's own watch over that is off while a debugger is attached.
func (o *op) dislodge() {
	if !o.isDeparting() || o.departure.since.IsZero() {
		return
	}
	t, d := o.tab, o.departure
	if read(t, t.awaitsSite) || t.session.IsSilent() {
		d.excuse()
	}
	switch held := time.Since(d.since); {
	case held > hopelessAfter:
		t.giveUp(clinging)
	case held > leavePatience && time.Since(d.stopped) > framePatience:
		if d.stopped.IsZero() {
			o.note("ended a script that kept the page from being left")
		}
		d.stopped = time.Now()
		t.endScript()
	}
}

// endScript ends the script that is running or, with none, the next one. That may be one of the next page's, which
// onCommit then notes.
func (t *Tab) endScript() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.ending == nil || isClosed(t.ending) {
		t.ending = cdp.Send(t.session, runtime.TerminateExecution, cdp.Empty{}).Done()
	}
}

// land ends a departure. A page that may have lost a script to endScript is loaded once more.
func (o *op) land() error {
	t := o.tab
	if o.departure = nil; !read(t, func() bool { return t.isMaimed }) {
		return o.arrive()
	}
	if o.hasReloaded {
		t.giveUp(clinging)
		return t.failure()
	}
	o.hasReloaded = true
	return o.reload()
}

// overdue gives the error of a navigation whose wait has failed, or whose time is up.
func (o *op) overdue(err error, why string) error {
	if err != nil {
		return o.finish(err)
	}
	if d := o.departure; o.isDeparting() && time.Since(d.since) > 2*leavePatience {
		o.tab.giveUp(clinging)
		return o.tab.failure()
	}
	return slowPage(o.timeout, why)
}

// awaitsSite reports whether the delay of a navigation is the site's. Behind a flood of requests it is the page's.
func (t *Tab) awaitsSite() bool {
	if len(t.traffic.open) > floodOfRequests {
		return false
	}
	for _, r := range t.traffic.open {
		if r.frame == t.main && r.kind == network.ResourceTypeDocument && r.answered.IsZero() {
			return true
		}
	}
	return false
}

// flees reports whether a dialog is only in the way of a navigation, and is to be dismissed unasked.
func (o *op) flees(d *Dialog) bool {
	if !o.isDeparting() || d.tab != o.tab || d.isLeave() || (!o.leaving && d.streak == 1) {
		return false
	}
	if o.departure.dismissed++; o.departure.dismissed > maxDismissed {
		o.tab.giveUp(endlessDialogs)
	}
	return true
}

// shakeOff is called before a tab is taken for a navigation. It dismisses a streak of dialogs, and gives up a tab in
// which that has no end, while another can still be put in its place.
func (t *Tab) shakeOff(ctx context.Context) {
	o := (&Page{tab: t}).begin(ctx, 0)
	for dismissed := 0; ; dismissed++ {
		d := t.openDialog()
		if d == nil || d.streak == 1 || d.isLeave() {
			return
		}
		if dismissed == maxDismissed {
			t.giveUp(endlessDialogs)
			return
		}
		d.answer(DialogAnswer{})
		// The wait ends with the next dialog.
		_, _ = o.wait(nil, dialogPause)
	}
}

func (t *Tab) isFree() bool { return len(t.holders) == 0 }

// absence gives the outcome of a search that has found nothing. An advertisement that hangs must not fail a step, but
// nothing is absent while a frame hangs in which the steps have worked.
func (o *op) absence(miss *setback, unsure bool) error {
	if miss.unsure = unsure; !unsure {
		return miss
	}
	var hangs, isUsed bool
	t := o.tab
	t.mu.Lock()
	for _, f := range t.frames {
		if f.world != nil && f.world.stuck != nil && !isClosed(f.world.stuck) {
			hangs, isUsed = true, isUsed || f.used
		}
	}
	t.mu.Unlock()
	if isUsed {
		return &setback{status: loading, seen: "a frame that the steps have used does not answer"}
	}
	if hangs && !o.hasPassedFrame {
		o.hasPassedFrame = true
		o.note("a frame does not answer, and was not searched")
	}
	return miss
}

// origin gives the tab with which a line of popups began.
func (t *Tab) origin() *Tab {
	for t.opener != nil && t.isUnasked {
		t = t.opener
	}
	return t
}

// curb stops a page of Rote's that opens tabs without end, and closes those. It is called under the driver's lock.
func (d *Driver) curb(popup *Tab) {
	source := popup.origin()
	var flood []*Tab
	for _, tab := range d.tabs {
		if tab != source && tab.origin() == source {
			flood = append(flood, tab)
		}
	}
	if !source.own || (len(flood) <= maxUnaskedTabs && !source.hasCrashed()) {
		return
	}
	if source.failure() == nil {
		source.giveUp(fmt.Sprintf("had opened more than %d tabs by itself", maxUnaskedTabs))
	}
	for _, tab := range flood {
		if tab.failure() == nil {
			tab.end(errTabClosed)
			go func() { _ = tab.browser.CloseTab(context.Background(), tab.ID) }()
		}
	}
}
