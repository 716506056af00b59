package page

import (
	"cmp"
	"time"

	cdppage "github.com/chromedp/cdproto/page"

	"rote/internal/macro"
	"rote/internal/teach"
)

// This file tells the navigations that a person makes with the browser's controls from those that a page makes,
// which a replay of the click or key brings about by itself. It runs under both locks.

const (
	// causeWindow is how soon after input, or after a page's request, a navigation is taken for its effect.
	causeWindow = time.Second
	// windowPatience is how long after a page has asked for a new tab one may show its first page.
	windowPatience = 30 * time.Second
)

// asking is a page's request to navigate.
type asking struct {
	url string
	at  time.Time
}

// travels follows the top page of a recorded tab.
type travels struct {
	// history holds the entries that a replay will have too, and at is the current one.
	history []string
	at      int
	// started is the navigation under way.
	started   cdppage.EventFrameStartedNavigating
	startedAt time.Time
	// acted is the time of the last input, unless the page has moved since.
	acted time.Time
	// The rest is about the next navigation.
	scriptTraverses, replaces, agreedToLeave bool
}

func navigation(kind macro.StepType, address string) teach.Step {
	return teach.Step{Step: macro.Step{Type: kind, Value: macro.Escape(address)}}
}

func (r *Recorder) hearTravel(t *Tab, event any) {
	tab := r.tabs[t]
	isTop := func(id frameID) bool { return t.main != nil && t.main.id == id }
	switch e := event.(type) {
	case cdppage.EventWindowOpen:
		r.windowAsked = time.Now()
	case cdppage.EventFrameRequestedNavigation:
		// The page that asks may be in another frame or tab.
		if e.Disposition == cdppage.ClientNavigationDispositionCurrentTab {
			r.requests[e.FrameID] = asking{e.URL, time.Now()}
		} else {
			r.windowAsked = time.Now()
		}
	case cdppage.EventFrameStartedNavigating:
		if isTop(e.FrameID) {
			tab.started, tab.startedAt = e, time.Now()
		}
	case cdppage.EventNavigatedWithinDocument:
		if isTop(e.FrameID) && tab.started.URL == e.URL {
			r.arrived(t)
		} else if isTop(e.FrameID) {
			tab.visit(e.URL)
			tab.replaces, tab.acted = false, time.Time{}
		}
	case cdppage.EventFrameNavigated:
		if e.Frame != nil && isTop(e.Frame.ID) {
			r.arrived(t)
		}
	}
}

// isPagesDoing judges a question whether to leave, which comes before the navigation has started.
func (r *Recorder) isPagesDoing(t *Tab) bool {
	tab := r.tabs[t]
	return tab.scriptTraverses || (t.main != nil && tab.dialogAt.Sub(r.requests[t.main.id].at) < causeWindow)
}

func (r *Recorder) arrived(t *Tab) {
	tab, f := r.tabs[t], t.main
	request, was := r.requests[f.id], tab.travels
	delete(r.requests, f.id)
	defer func() { tab.travels = travels{history: tab.history, at: tab.at} }()
	byPage := was.started.URL == "" || request.url == was.started.URL || was.startedAt.Sub(request.at).Abs() < causeWindow
	step := navigation(macro.Navigate, t.secrets.hideInQuery(cmp.Or(was.started.URL, f.url)))
	switch kind := string(was.started.NavigationType); {
	case len(tab.history) == 0:
		r.firstPage(t)
		return
	case kind == "reload" || kind == "reloadBypassingCache":
		step = navigation(macro.Reload, "")
	case kind == "historySameDocument" || kind == "historyDifferentDocument" || kind == "restore" || kind == "restoreWithPost":
		// A page is not always told when its history.back() leads to another document.
		byPage = was.scriptTraverses || (kind != "historySameDocument" && was.startedAt.Sub(was.acted) < causeWindow)
		if way := tab.traverse(f.url); way != macro.Navigate {
			step = navigation(way, "")
		}
	default:
		tab.visit(f.url)
	}
	if byPage {
		return
	}
	if !isWeb(f.url) || f.unreachable != "" {
		// A replay does not come here, so it must not go back from here.
		tab.history, tab.at = []string{""}, 0
		return
	}
	place := r.place(t)
	place.URL = ""
	r.recording.Add(teach.Deed{Step: step, Place: place})
	if was.agreedToLeave {
		r.recording.Answer(macro.Step{Type: macro.Dialog, Value: "accept"})
	}
	r.announce()
}

// firstPage begins the history of a tab that has none yet.
func (r *Recorder) firstPage(t *Tab) {
	tab := r.tabs[t]
	if len(tab.history) > 0 || t.main == nil || !isWeb(t.main.url) {
		return
	}
	tab.history = []string{t.main.url}
	// "Open link in new tab" gives a tab with an opener, which no page asked for.
	if !tab.isPersons && time.Since(r.windowAsked) > windowPatience {
		tab.isPersons = true
		r.recording.Add(teach.Deed{Step: navigation(macro.Navigate, t.secrets.hideInQuery(t.main.url)), Place: teach.Place{Tab: int(t.ID)}, OpensTab: true})
		r.announce()
	}
}

func (h *travels) visit(address string) {
	switch {
	case len(h.history) == 0:
	case h.replaces || h.history[h.at] == address:
		h.history[h.at] = address
	default:
		h.history, h.at = append(h.history[:h.at+1], address), h.at+1
	}
}

// traverse gives the step that leads to an entry. One that is not next door is opened by its address.
func (h *travels) traverse(address string) macro.StepType {
	switch {
	case h.at > 0 && h.history[h.at-1] == address:
		h.at--
		return macro.Back
	case h.at+1 < len(h.history) && h.history[h.at+1] == address:
		h.at++
		return macro.Forward
	}
	// The person's history and a replay's part ways here.
	h.history, h.at = []string{address}, 0
	return macro.Navigate
}
