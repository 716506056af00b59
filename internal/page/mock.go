package page

import (
	"cmp"
	"context"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/network"

	"rote/internal/cdp"
	"rote/internal/fault"
	"rote/internal/macro"
)

// Mock is a canned response.
type Mock struct {
	Pattern macro.URLPattern
	// Method is "" for any.
	Method string
	Status macro.Status
	macro.Message
}

func (m Mock) String() string {
	return strings.TrimSpace(m.Method + " " + PlainURL(m.Pattern.String()))
}

type mock struct {
	Mock
	wasUsed bool
}

// Mock answers the matching requests of the run's tabs, and of those that they open, until ClearMocks.
func (p *Page) Mock(ctx context.Context, m Mock, timeout time.Duration) error {
	if m.Body.HasSecret() || slices.ContainsFunc(slices.Collect(maps.Values(m.Headers)), macro.Sealed.HasSecret) {
		return fault.New(fault.Forbidden, "a mock cannot hold a secret; make up a value for it")
	}
	o := p.begin(ctx, timeout)
	// What earlier input has set off is not the mock's to answer.
	if err := o.settle(); err != nil {
		return err
	}
	l := cmp.Or(p.mockLayer(), &layer{owner: p})
	if err := l.add(m); err != nil {
		return err
	}
	return o.spread(l)
}

func (p *Page) mockLayer() *layer {
	for _, t := range p.tabs() {
		for _, l := range t.layers() {
			if l.owner == p {
				return l
			}
		}
	}
	return nil
}

// spread puts the run's tabs and their popups under a layer, and waits until it is in force.
func (o *op) spread(l *layer) error {
	var heard []<-chan struct{}
	for tabs := o.tabs(); len(tabs) > 0; tabs = tabs[1:] {
		t := tabs[0]
		heard = append(heard, l.cover(t)...)
		tabs = append(tabs, read(t, func() []*Tab { return slices.Clone(t.popups) })...)
	}
	// A frame or a worker that hangs sends no requests either.
	end := time.Now().Add(min(o.timeout, minPatience))
	for _, done := range heard {
		if _, err := o.wait(done, time.Until(end)); err != nil {
			return o.finish(err)
		}
	}
	return nil
}

// ClearMocks ends the run's mocks, and names those that have answered nothing.
func (p *Page) ClearMocks() (unused []string) {
	l := p.mockLayer()
	if l == nil {
		return nil
	}
	l.lift()
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, m := range l.mocks {
		if !m.wasUsed {
			unused = append(unused, m.String())
		}
	}
	return unused
}

func (l *layer) add(m Mock) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.mocks = slices.DeleteFunc(l.mocks, func(old *mock) bool { return old.Method == m.Method && old.Pattern.String() == m.Pattern.String() })
	if len(l.mocks) == macro.MaxMocks {
		return fault.New(fault.LimitExceeded, "%d mocks are in force, which is the limit; let one pattern cover several", macro.MaxMocks)
	}
	l.mocks = append(l.mocks, &mock{Mock: m})
	return nil
}

// answer reports whether one of the layer's mocks has answered the request.
func (l *layer) answer(s *cdp.Session, e fetch.EventRequestPaused) bool {
	asked := http.Header{}
	for name, value := range e.Request.Headers {
		asked.Set(name, macro.Text(value))
	}
	method, preflightFor := e.Request.Method, asked.Get("Access-Control-Request-Method")
	isPreflight := method == http.MethodOptions && preflightFor != ""
	if isPreflight {
		method = preflightFor
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, m := range slices.Backward(l.mocks) {
		if (m.Method != "" && m.Method != method) || !m.Pattern.Matches(e.Request.URL) {
			continue
		}
		switch m.wasUsed = m.wasUsed || !isPreflight; {
		case isPreflight:
			fulfil(s, e, http.StatusNoContent, map[string]string{
				"Access-Control-Allow-Methods": method, "Access-Control-Allow-Headers": asked.Get("Access-Control-Request-Headers"), "Access-Control-Max-Age": "0",
			}, asked, "")
		case m.Status == macro.Broken:
			cdp.Send(s, fetch.FailRequest, fetch.FailRequestParams{RequestID: e.RequestID, ErrorReason: network.ErrorReasonConnectionFailed})
		default:
			headers := map[string]string{}
			for name, value := range m.Headers {
				headers[name] = value.Plain()
			}
			fulfil(s, e, m.Status.Code(), headers, asked, m.Body.Plain())
		}
		return true
	}
	return false
}

func fulfil(s *cdp.Session, e fetch.EventRequestPaused, status int, own map[string]string, asked http.Header, body string) {
	headers := map[string]string{"Cache-Control": "no-store"}
	if from := asked.Get("Origin"); from != "" {
		headers["Access-Control-Allow-Origin"], headers["Access-Control-Allow-Credentials"] = from, "true"
		headers["Access-Control-Expose-Headers"] = strings.Join(slices.Sorted(maps.Keys(own)), ", ")
	}
	maps.Copy(headers, own)
	// Chrome refuses a status that it has no phrase for.
	params := fetch.FulfillRequestParams{RequestID: e.RequestID, ResponseCode: int64(status), ResponsePhrase: cmp.Or(http.StatusText(status), "Mocked"), Body: []byte(body)}
	for _, name := range slices.Sorted(maps.Keys(headers)) {
		params.ResponseHeaders = append(params.ResponseHeaders, &fetch.HeaderEntry{Name: name, Value: headers[name]})
	}
	cdp.Send(s, fetch.FulfillRequest, params)
}
