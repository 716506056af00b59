package page

import (
	"context"
	"encoding/json"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"time"

	proto "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/network"
	cdppage "github.com/chromedp/cdproto/page"

	"rote/internal/cdp"
	"rote/internal/fault"
)

const (
	// MaxStoredBytes bounds what a Stored holds of one origin.
	MaxStoredBytes = 16 << 20
	// MaxStoredOrigins bounds its origins.
	MaxStoredOrigins = 10
)

// Unlike their successors in the Storage domain, these go by the context of the session's tab.
var (
	getCookies = proto.Command[cdp.Empty, cookieJar]{Method: "Network.getAllCookies"}
	setCookies = proto.Command[cookieJar, cdp.Empty]{Method: "Network.setCookies"}
)

type cookieJar struct {
	Cookies []cookie `json:"cookies"`
}

type cookie struct {
	Name     string `json:"name"`
	Value    string `json:"value"`
	Domain   string `json:"domain"`
	Path     string `json:"path"`
	Secure   bool   `json:"secure"`
	HTTPOnly bool   `json:"httpOnly"`
	SameSite string `json:"sameSite,omitempty"`
	// Expires counts seconds since 1970, and is negative for a cookie that ends with the browser.
	Expires   float64 `json:"expires"`
	Partition struct {
		Site      string `json:"topLevelSite"`
		CrossSite bool   `json:"hasCrossSiteAncestor"`
	} `json:"partitionKey,omitzero"`
}

// storage is a Stored of ts/page/storage.ts.
type storage struct {
	Local     map[string]string `json:"local"`
	Session   map[string]string `json:"session"`
	Databases map[string]string `json:"databases"`
}

// Stored is what sites have stored in a context: cookies, localStorage, IndexedDB, and one tab's sessionStorage.
// It holds credentials, and shows none of them.
type Stored struct {
	cookies []cookie
	origins map[string]storage
}

// HasExpired reports whether time is up for a cookie that only a server reads.
func (s *Stored) HasExpired() bool {
	return slices.ContainsFunc(s.cookies, func(c cookie) bool {
		return c.HTTPOnly && c.Expires > 0 && c.Expires <= float64(time.Now().UnixMilli())/1000
	})
}

// Subtract drops what was there before, as it is now.
func (s *Stored) Subtract(before *Stored) {
	s.cookies = slices.DeleteFunc(s.cookies, func(c cookie) bool { return slices.Contains(before.cookies, c) })
	subtract := func(from, old map[string]string) {
		maps.DeleteFunc(from, func(key, value string) bool { was, had := old[key]; return had && was == value })
	}
	for origin, now := range s.origins {
		old := before.origins[origin]
		subtract(now.Local, old.Local)
		subtract(now.Session, old.Session)
		subtract(now.Databases, old.Databases)
	}
}

func originOf(address string) string {
	parsed, err := url.Parse(PlainURL(address))
	if err != nil || !isWeb(address) {
		return ""
	}
	return parsed.Scheme + "://" + parsed.Host
}

// ReadStored gives the context's cookies, and the storage of each origin that its tabs have shown.
func (p *Page) ReadStored(ctx context.Context) (*Stored, error) {
	o := p.begin(ctx, 0)
	jar, err := await(o, cdp.Send(p.tab.session, getCookies, cdp.Empty{}))
	if err != nil {
		return nil, o.finish(err)
	}
	stored := &Stored{jar.Cookies, map[string]storage{}}
	address, _, err := p.Address(ctx)
	here := originOf(address)
	if err == nil && here != "" {
		stored.origins[here], err = p.readStorage(ctx)
	}
	others := slices.DeleteFunc(p.driver.shownOrigins(), func(origin string) bool { return origin == here })
	if err != nil || len(others) == 0 {
		return stored, err
	}
	// The run's own tab must stay on its page.
	aside := &Page{driver: p.driver}
	if err := aside.takeNewTab(ctx); err != nil {
		return nil, err
	}
	defer aside.Discard(ctx)
	for _, origin := range others[:min(len(others), MaxStoredOrigins-1)] {
		if err = aside.standIn(ctx, origin); err == nil {
			stored.origins[origin], err = aside.readStorage(ctx)
		}
		if err != nil {
			return nil, err
		}
	}
	return stored, nil
}

func (d *Driver) shownOrigins() (origins []string) {
	d.mu.Lock()
	tabs := slices.Clone(d.past)
	d.mu.Unlock()
	for _, t := range tabs {
		t.mu.Lock()
		for _, r := range t.netlog.requests.items {
			if origin := originOf(r.URL); r.Type == "document" && r.Status == http.StatusOK && origin != "" && !slices.Contains(origins, origin) {
				origins = append(origins, origin)
			}
		}
		t.mu.Unlock()
	}
	return origins
}

func (p *Page) readStorage(ctx context.Context) (found storage, err error) {
	err = p.inTop(ctx, func(o *op, top *world) error {
		// Not through call, which would mask a secret that the site has stored.
		answer, err := await(o, top.send("readStorage"))
		switch {
		case err != nil:
			return err
		case answer.ExceptionDetails != nil || answer.Result == nil:
			return fault.New(fault.Forbidden, "the page does not let its storage be read")
		case len(answer.Result.Value) > MaxStoredBytes:
			return fault.New(fault.LimitExceeded, "the site has stored more than the limit of %d MiB", MaxStoredBytes>>20)
		}
		return json.Unmarshal(answer.Result.Value, &found)
	})
	return found, err
}

func (p *Page) inTop(ctx context.Context, try func(*op, *world) error) error {
	o := p.begin(ctx, 0)
	return o.finish(o.retry(func() error {
		top, err := o.topWorld()
		if err != nil {
			return err
		}
		return try(o, top)
	}))
}

// WriteStored adds to the page's context what another has stored. The caller then opens a page.
func (p *Page) WriteStored(ctx context.Context, stored *Stored) error {
	if len(stored.cookies) > 0 {
		o := p.begin(ctx, 0)
		if _, err := await(o, cdp.Send(p.tab.session, setCookies, cookieJar{stored.cookies})); err != nil {
			return o.finish(err)
		}
	}
	for origin, kept := range stored.origins {
		if len(kept.Local)+len(kept.Session)+len(kept.Databases) == 0 {
			continue
		}
		if err := p.standIn(ctx, origin); err != nil {
			return err
		}
		if err := p.inTop(ctx, func(o *op, top *world) error {
			_, err := call[any](o, top, "writeStorage", kept)
			return err
		}); err != nil {
			return err
		}
	}
	return nil
}

// standInPath is asked of no site.
const standInPath = "/rote-saved-login"

// standIn shows an empty page of an origin, so that its storage can be reached while none of its scripts run.
func (p *Page) standIn(ctx context.Context, origin string) error {
	t, s := p.tab, p.tab.session
	cdp.On(s, fetch.RequestPaused, func(e fetch.EventRequestPaused) {
		cdp.Send(s, fetch.FulfillRequest, fetch.FulfillRequestParams{
			RequestID: e.RequestID, ResponseCode: http.StatusOK, Body: []byte(`<link rel="icon" href="data:,">`),
			ResponseHeaders: []*fetch.HeaderEntry{{Name: "Content-Type", Value: "text/html"}},
		})
	})
	cdp.Send(s, fetch.Enable, fetch.EnableParams{Patterns: []*fetch.RequestPattern{{URLPattern: "http*"}}})
	cdp.Send(s, network.SetBypassServiceWorker, network.SetBypassServiceWorkerParams{Bypass: true})
	defer func() {
		cdp.Send(s, network.SetBypassServiceWorker, network.SetBypassServiceWorkerParams{})
		cdp.Send(s, fetch.Disable, cdp.Empty{})
		t.fence(s)
	}()
	return p.Start(ctx, origin+standInPath, 0)
}

// ForgetHistory leaves the current page as the only one in the tab's history.
func (p *Page) ForgetHistory() { cdp.Send(p.tab.session, cdppage.ResetNavigationHistory, cdp.Empty{}) }
