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

// This file gets away from pages that loop, or that open dialogs or tabs without end.

const (
	// leavePatience is how long a page may keep its tab from the next one, before its scripts are ended.
	leavePatience = 3 * time.Second
	// hopelessAfter is how long it may do so in spite of that, before the tab is given up.
	hopelessAfter = 15 * time.Second
	// endlessDialogs is how many dialogs, each within dialogPause of the last, are taken for a loop by a navigation.
	endlessDialogs = 3
	dialogPause    = time.Second
	// maxUnaskedTabs bounds the open tabs that a page and its popups have opened without a click or a key for each.
	maxUnaskedTabs = 20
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
	// stopping is the latest order to end a script.
	stopping <-chan struct{}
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
		t.giveUp("did not let itself be left")
	case held > leavePatience && d.stopping == nil:
		o.note("ended a script that kept the page from being left")
		fallthrough
	case held > leavePatience && isClosed(d.stopping):
		d.stopping = cdp.Send(t.session, runtime.TerminateExecution, cdp.Empty{}).Done()
	}
}

func (t *Tab) awaitsSite() bool {
	for _, r := range t.traffic.open {
		if r.frame == t.main && r.kind == network.ResourceTypeDocument && r.answered.IsZero() {
			return true
		}
	}
	return false
}

// flees reports whether a dialog is only in the way of a navigation, and is to be dismissed unasked.
func (o *op) flees(d *Dialog) bool {
	return o.isDeparting() && d.tab == o.tab && !d.isLeave() && (o.leaving || d.streak >= endlessDialogs)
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
