package page

import (
	"net/http"
	"slices"

	"github.com/chromedp/cdproto/network"

	"rote/internal/fault"
	"rote/internal/macro"
)

// This file reads from a row's requests what its page does not show.

// ownWrites gives what the latest input has sent to its page's site.
func (p *Page) ownWrites() (writes []request) {
	if t := p.last.tab; t != nil {
		t.mu.Lock()
		defer t.mu.Unlock()
		for _, r := range t.traffic.writes {
			if siteOf(r.url) == p.last.site {
				writes = append(writes, *r)
			}
		}
	}
	return writes
}

// doubt is a timeout as long as the site may be working on the request.
func (r *request) doubt() error {
	switch {
	case r.status == 0 && !r.done:
		return fault.New(fault.Timeout, "%s", r)
	case r.failure != "" || r.status == http.StatusBadGateway || r.status == http.StatusGatewayTimeout,
		r.wasTaken && r.status >= http.StatusBadRequest:
		return fault.New(fault.NavigationFailed, "%s", r)
	}
	return nil
}

// Doubt names a request of the latest input on which the site has not had its say: it has no answer, a gateway's, or
// the refusal of a page that it was redirected to.
func (p *Page) Doubt() error {
	for _, r := range p.ownWrites() {
		if err := r.doubt(); err != nil {
			return err
		}
	}
	return nil
}

// Unaccepted gives an error if the latest input has sent requests to its site, and that has accepted none.
// What other sites have answered, such as one for statistics, does not count.
func (p *Page) Unaccepted() error {
	writes := p.ownWrites()
	// A request that the page has cut off by moving on has neither a status nor a failure.
	if len(writes) == 0 || slices.ContainsFunc(writes, func(r request) bool { return r.doubt() == nil && r.status < http.StatusBadRequest }) {
		return nil
	}
	if err := p.Doubt(); err != nil {
		return err
	}
	return fault.New(fault.NavigationFailed, "%s", &writes[0])
}

// Mark is a point in the requests of a run's first tab.
type Mark struct {
	tab      *Tab
	requests int
}

// Mark gives the present one.
func (p *Page) Mark() Mark {
	return Mark{p.home, read(p.home, func() int { return p.home.netlog.requests.added })}
}

// Redirects gives the addresses at which the writes to the page's site have ended, of those since the mark that were
// redirected. A script's request follows a redirect without the page showing it.
func (m Mark) Redirects() (ends []string) {
	t := m.tab
	t.mu.Lock()
	defer t.mu.Unlock()
	all, isWrite := t.netlog.requests.items, map[network.RequestID]bool{}
	for _, r := range all[max(len(all)-(t.netlog.requests.added-m.requests), 0):] {
		switch {
		case !r.isRedirect && isWrite[r.chromeID]:
			ends = append(ends, r.URL)
		case r.isRedirect && !macro.IsSafeMethod(r.Method) && r.Type != "ping" && t.main != nil && siteOf(r.URL) == siteOf(t.main.url):
			isWrite[r.chromeID] = true
		}
	}
	return ends
}
