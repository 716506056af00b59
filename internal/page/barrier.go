package page

import (
	"fmt"
	"net/http"
	"slices"
	"sync"

	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/network"

	"rote/internal/cdp"
)

// barrier keeps a tab and its popups from sending requests that may store something.
type barrier struct {
	mu sync.Mutex
	// lifts holds, for each session, what undoes its part.
	lifts    []func()
	isLifted bool
}

// HoldWrites fails each request but GET, HEAD and OPTIONS that follows input, until lift is called. Those for the
// page's own site come as warnings.
func (p *Page) HoldWrites() (lift func()) {
	t, b := p.tab, &barrier{}
	sessions := read(t, func() []*cdp.Session {
		t.traffic.barrier = b
		sessions := []*cdp.Session{t.session}
		for _, f := range t.frames {
			if f.world != nil && !slices.Contains(sessions, f.world.session) {
				sessions = append(sessions, f.world.session)
			}
		}
		return sessions
	})
	for _, s := range sessions {
		b.raise(t, s)
	}
	return func() {
		b.mu.Lock()
		lifts := b.lifts
		b.isLifted = true
		b.mu.Unlock()
		for _, lift := range lifts {
			lift()
		}
	}
}

func (t *Tab) inheritBarrier(s *cdp.Session) {
	for from := t; from != nil; from = from.opener {
		if b := read(from, func() *barrier { return from.traffic.barrier }); b != nil {
			b.raise(t, s)
			return
		}
	}
}

func (b *barrier) raise(t *Tab, s *cdp.Session) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.isLifted {
		return
	}
	b.lifts = append(b.lifts, func() {
		if t.allow == nil {
			cdp.Send(s, fetch.Disable, cdp.Empty{})
		}
		t.fence(s)
	})
	cdp.On(s, fetch.RequestPaused, func(e fetch.EventRequestPaused) {
		if e.Request == nil || !read(t, func() bool { return t.holdsBack(e.Request) }) {
			cdp.Send(s, fetch.ContinueRequest, fetch.ContinueRequestParams{RequestID: e.RequestID})
			return
		}
		// This reason leaves a page where it is, and not on an error page.
		cdp.Send(s, fetch.FailRequest, fetch.FailRequestParams{RequestID: e.RequestID, ErrorReason: network.ErrorReasonAborted})
	})
	cdp.Send(s, fetch.Enable, fetch.EnableParams{Patterns: []*fetch.RequestPattern{{URLPattern: "http*"}}})
}

// holdsBack stands in for the fence too, since a session has one handler of paused requests.
func (t *Tab) holdsBack(r *network.Request) bool {
	if !t.allow.Allows(r.URL) {
		return true
	}
	if slices.Contains([]string{http.MethodGet, http.MethodHead, http.MethodOptions}, r.Method) || (!t.traffic.afterInput && t.opener == nil) {
		return false
	}
	if t.main != nil && siteOf(r.URL) == siteOf(t.main.url) && len(t.traffic.refusals) < maxRemembered {
		t.traffic.refusals = append(t.traffic.refusals, fmt.Sprintf("the dry run held back %s %s", r.Method, PlainURL(r.URL)))
	}
	return true
}
