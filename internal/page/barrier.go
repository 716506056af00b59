package page

import (
	"fmt"
	"slices"
	"sync"
	"time"
	"weak"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/network"

	"rote/internal/cdp"
	"rote/internal/macro"
)

// barrier is what a run has put between a tab and the world. It is guarded by the tab's lock.
type barrier struct {
	// sessions are those of the tab, its cross-site frames and its workers. The connection holds them while they live.
	sessions []weak.Pointer[cdp.Session]
	layers   []*layer
	// heldAt is set while the page that a dry run has left is held.
	heldAt *heldPage
	// resized is set while a step's viewport stands in for the one before it.
	resized *resized
	// throttle and hasTouch are set while a step's network and device stand in for the real ones.
	throttle *macro.Throttle
	hasTouch bool
	// checked is what the latest assertion expected and found.
	checked comparison
	// provenAt is when the latest document came whose content an assertion has found as it expected.
	provenAt time.Time
	// polls holds the keys of requests that an assertion has waited for in vain.
	polls map[string]bool
}

// heldPage names a tab's document by the count of its commits.
type heldPage struct{ commits int }

// layer is a set of rules for requests that some tabs share, and that their popups inherit.
type layer struct {
	// owner is the run whose mocks these are. It is nil for the layer that holds back writes.
	owner *Page

	mu       sync.Mutex
	tabs     []*Tab
	mocks    []*mock
	isLifted bool
}

// barrier is called under the tab's lock.
func (t *Tab) barrier() *barrier {
	if t.traffic.barrier == nil {
		t.traffic.barrier = &barrier{polls: map[string]bool{}}
	}
	return t.traffic.barrier
}

// HoldWrites fails each request but GET, HEAD and OPTIONS that follows input, until lift is called. Those for the
// page's own site come as warnings. With lingers, the page stays held until it is left or gets more input, since a
// timer may yet send what was filled in.
func (p *Page) HoldWrites() (lift func(lingers bool)) {
	l := &layer{}
	l.cover(p.tab)
	return func(lingers bool) {
		if t := p.tab; lingers {
			t.changeLayers(func(b *barrier) { b.heldAt, t.traffic.afterInput = &heldPage{t.main.commits}, false })
		}
		l.lift()
	}
}

// cover puts a tab under the layer. Each of the channels is closed when one of its sessions has heard of that.
func (l *layer) cover(t *Tab) []<-chan struct{} {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.isLifted || slices.Contains(l.tabs, t) {
		return nil
	}
	l.tabs = append(l.tabs, t)
	return t.changeLayers(func(b *barrier) { b.layers = append(slices.Clone(b.layers), l) })
}

func (l *layer) lift() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, t := range l.tabs {
		t.changeLayers(func(b *barrier) {
			b.layers = slices.DeleteFunc(slices.Clone(b.layers), func(other *layer) bool { return other == l })
		})
	}
	l.isLifted, l.tabs = true, nil
}

func (t *Tab) layers() []*layer { return read(t, func() []*layer { return t.barrier().layers }) }

func (t *Tab) changeLayers(change func(*barrier)) (heard []<-chan struct{}) {
	t.mu.Lock()
	defer t.mu.Unlock()
	b := t.barrier()
	hadMocks := b.hasMocks()
	change(b)
	for _, known := range b.sessions {
		s := known.Value()
		if s == nil {
			continue
		}
		if b.hasMocks() != hadMocks {
			bypassStores(s, !hadMocks)
		}
		if t.intercepts() {
			heard = append(heard, t.intercept(s))
		} else {
			cdp.Send(s, fetch.Disable, cdp.Empty{})
		}
	}
	return heard
}

func (b *barrier) hasMocks() bool {
	return slices.ContainsFunc(b.layers, func(l *layer) bool { return l.owner != nil })
}

// bypassStores keeps the cache and service workers from answering in a mock's place, and from keeping its answer.
func bypassStores(s *cdp.Session, bypass bool) {
	cdp.Send(s, network.SetCacheDisabled, network.SetCacheDisabledParams{CacheDisabled: bypass})
	cdp.Send(s, network.SetBypassServiceWorker, network.SetBypassServiceWorkerParams{Bypass: bypass})
}

// enlist puts a session behind the tab's barrier. A popup's first takes over the layers and the size of its opener.
func (t *Tab) enlist(s *cdp.Session) {
	if t.opener != nil && read(t, func() bool { return len(t.barrier().sessions) == 0 }) {
		if size := read(t.opener, t.opener.stepViewport); size != nil {
			cdp.Send(s, emulation.SetDeviceMetricsOverride, *size)
			t.update(func() { t.barrier().resized, t.viewport = &resized{t.viewport}, size })
		}
		for _, l := range t.opener.layers() {
			l.cover(t)
		}
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	b := t.barrier()
	b.sessions = slices.DeleteFunc(b.sessions, func(known weak.Pointer[cdp.Session]) bool { return known.Value() == nil || known.Value() == s })
	b.sessions = append(b.sessions, weak.Make(s))
	if b.hasMocks() {
		bypassStores(s, true)
	}
	if t.intercepts() {
		t.intercept(s)
	}
}

func (t *Tab) intercepts() bool {
	return t.allow != nil || len(t.barrier().layers) > 0 || t.isStillHeld()
}

// isStillHeld is called under the tab's lock.
func (t *Tab) isStillHeld() bool {
	at := t.barrier().heldAt
	return at != nil && !t.traffic.afterInput && t.main.commits == at.commits
}

func (t *Tab) intercept(s *cdp.Session) <-chan struct{} {
	cdp.On(s, fetch.RequestPaused, func(e fetch.EventRequestPaused) { t.onPaused(s, e) })
	return cdp.Send(s, fetch.Enable, fetch.EnableParams{Patterns: []*fetch.RequestPattern{{URLPattern: "http*"}}}).Done()
}

// onPaused decides for the fence, the mocks and a dry run, since a session has one handler of paused requests.
func (t *Tab) onPaused(s *cdp.Session, e fetch.EventRequestPaused) {
	if e.Request == nil {
		cdp.Send(s, fetch.ContinueRequest, fetch.ContinueRequestParams{RequestID: e.RequestID})
		return
	}
	layers, isAllowed, isPage := t.layers(), t.allow.Allows(e.Request.URL), e.ResourceType == network.ResourceTypeDocument
	// A mocked request reaches no server, but a page would be of an origin that is not allowed.
	if (isAllowed || !isPage) && slices.ContainsFunc(layers, func(l *layer) bool { return l.answer(s, e) }) {
		return
	}
	// This reason leaves a page where it is, and not on an error page.
	reason := network.ErrorReasonAborted
	holdsWrites := slices.ContainsFunc(layers, func(l *layer) bool { return l.owner == nil })
	if read(t, func() bool { return t.barrier().heldAt != nil && !t.isStillHeld() }) {
		// After the answer to this request, as it may end the interception.
		defer t.changeLayers(func(b *barrier) { b.heldAt = nil })
	}
	switch {
	case !isAllowed:
		if t.update(func() { t.noteFenced(e) }); !isPage {
			reason = network.ErrorReasonBlockedByClient
		}
	case !macro.IsSafeMethod(e.Request.Method) && read(t, t.isStillHeld):
	case !holdsWrites || !read(t, func() bool { return t.holdsBack(e.Request) }):
		cdp.Send(s, fetch.ContinueRequest, fetch.ContinueRequestParams{RequestID: e.RequestID})
		return
	}
	cdp.Send(s, fetch.FailRequest, fetch.FailRequestParams{RequestID: e.RequestID, ErrorReason: reason})
}

func (t *Tab) holdsBack(r *network.Request) bool {
	if macro.IsSafeMethod(r.Method) || (!t.traffic.afterInput && t.opener == nil) {
		return false
	}
	if t.main != nil && siteOf(r.URL) == siteOf(t.main.url) && len(t.traffic.refusals) < maxRemembered {
		t.traffic.refusals = append(t.traffic.refusals, fmt.Sprintf("the dry run held back %s %s", r.Method, PlainURL(r.URL)))
	}
	return true
}
