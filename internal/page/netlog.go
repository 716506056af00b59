package page

import (
	"context"
	"encoding/json"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/chromedp/cdproto/network"

	"rote/internal/cdp"
	"rote/internal/fault"
	"rote/internal/snip"
)

const (
	// MaxRequests bounds the requests that a tab remembers.
	MaxRequests = 500
	// maxHeaderBytes bounds the headers that are kept of one request, and those of its answer.
	maxHeaderBytes = 32 << 10
	maxHeaders     = 50
)

// Request is one that a tab has made. Each hop of a redirect is one.
type Request struct {
	ID     string `json:"requestId"`
	Method string `json:"method"`
	URL    string `json:"url"`
	// Status is 0 while there is no answer.
	Status int    `json:"status"`
	Type   string `json:"type"`
	// Timestamp counts milliseconds since 1970, and TimeMs those until the request ended.
	Timestamp int64  `json:"timestamp"`
	TimeMs    int64  `json:"timeMs"`
	Pending   bool   `json:"pending,omitempty"`
	Error     string `json:"error,omitempty"`
}

// Failed reports whether the request had no answer, or one that refuses it.
func (r Request) Failed() bool { return r.Error != "" || r.Status >= http.StatusBadRequest }

// RequestDetail is a request with its headers and the beginning of its answer's body.
type RequestDetail struct {
	Request
	RequestHeaders  map[string]string `json:"requestHeaders"`
	ResponseHeaders map[string]string `json:"responseHeaders"`
	Body            string            `json:"body"`
	BodyBytes       int               `json:"bodyBytes"`
	BodyTruncated   bool              `json:"bodyTruncated,omitempty"`
	// BodyNote says why there is no body.
	BodyNote string `json:"bodyNote,omitempty"`
}

type logged struct {
	Request
	session        *cdp.Session
	chromeID       network.RequestID
	sent, received json.RawMessage
	isRedirect     bool
}

// netlog is guarded by its tab's lock.
type netlog struct {
	requests ring[*logged]
	open     map[network.RequestID]*logged
}

func newNetlog() netlog {
	return netlog{requests: ring[*logged]{most: MaxRequests}, open: map[network.RequestID]*logged{}}
}

func boundedHeaders(headers json.RawMessage) json.RawMessage {
	if len(headers) > maxHeaderBytes {
		return nil
	}
	return headers
}

func (n *netlog) onRequest(s *cdp.Session, e requestSent) {
	if earlier := n.open[e.RequestID]; earlier != nil && e.RedirectResponse != nil {
		earlier.isRedirect = true
		n.onResponse(responseReceived{e.RequestID, *e.RedirectResponse})
		n.onEnd(s, loadingEnded{RequestID: e.RequestID})
	}
	if strings.HasPrefix(e.Request.URL, "data:") {
		return
	}
	if oldest := n.requests.items; len(oldest) == MaxRequests && n.open[oldest[0].chromeID] == oldest[0] {
		delete(n.open, oldest[0].chromeID)
	}
	r := &logged{session: s, chromeID: e.RequestID, sent: boundedHeaders(e.Request.Headers), Request: Request{
		ID: "r" + strconv.Itoa(n.requests.added+1), Method: snip.To(e.Request.Method, 20), URL: snip.To(e.Request.URL, 2000),
		Type: strings.ToLower(string(e.Type)), Timestamp: time.Now().UnixMilli(), Pending: true,
	}}
	n.requests.add(r)
	n.open[e.RequestID] = r
}

func (n *netlog) onResponse(e responseReceived) {
	if r := n.open[e.RequestID]; r != nil {
		r.Status, r.received = e.Response.Status, boundedHeaders(e.Response.Headers)
	}
}

func (n *netlog) onEnd(s *cdp.Session, e loadingEnded) {
	if r := n.open[e.RequestID]; r != nil {
		delete(n.open, e.RequestID)
		r.session, r.Pending, r.TimeMs = s, false, time.Now().UnixMilli()-r.Timestamp
		// Chrome calls an answer with no content, and one that became a download, aborted.
		if !e.Canceled || r.Status == 0 {
			r.Error = e.ErrorText
		}
	}
}

func (t *Tab) shown(r *logged, urlChars int) Request {
	shown := r.Request
	shown.URL = snip.To(t.secrets.hideURL(shown.URL), urlChars)
	if shown.Pending {
		shown.TimeMs = time.Now().UnixMilli() - shown.Timestamp
	}
	return shown
}

// Requests gives the tab's latest requests, oldest first, and how many earlier ones it has forgotten.
func (t *Tab) Requests(ctx context.Context) (requests []Request, evicted int) {
	t.flush(ctx)
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, r := range t.netlog.requests.items {
		requests = append(requests, t.shown(r, 300))
	}
	return requests, t.netlog.requests.evicted
}

// RequestDetail gives one request, with credentials masked.
func (t *Tab) RequestDetail(ctx context.Context, id string, bodyChars int) (RequestDetail, error) {
	t.mu.Lock()
	at := slices.IndexFunc(t.netlog.requests.items, func(r *logged) bool { return r.ID == id })
	if at < 0 {
		t.mu.Unlock()
		return RequestDetail{}, fault.New(fault.NotFound, "tab %d remembers no request %.40q; list its requests for their ids", t.ID, id)
	}
	r := *t.netlog.requests.items[at]
	t.mu.Unlock()
	detail := RequestDetail{Request: t.shown(&r, 2000), RequestHeaders: t.shownHeaders(r.sent), ResponseHeaders: t.shownHeaders(r.received)}
	if r.Pending || r.isRedirect || r.Error != "" {
		detail.BodyNote = "there is no whole body"
		return detail, nil
	}
	if dialog := t.openDialog(); dialog != nil {
		detail.BodyNote = "the body cannot be read while a dialog is open"
		return detail, nil
	}
	limited, cancel := context.WithTimeout(ctx, minPatience)
	defer cancel()
	answer, err := cdp.Call(limited, r.session, network.GetResponseBody, network.GetResponseBodyParams{RequestID: r.chromeID})
	switch detail.BodyBytes = len(answer.Body); {
	case err != nil:
		detail.BodyNote = "the browser has not kept the body: it was empty or too large, or its page has been left"
	case !utf8.Valid(answer.Body) || slices.Contains(answer.Body, 0):
		detail.BodyNote = "the body is not text"
	default:
		body := t.secrets.hideBody(string(answer.Body))
		detail.Body = snip.To(body, bodyChars)
		detail.BodyTruncated = detail.Body != body
	}
	return detail, context.Cause(ctx)
}

func (t *Tab) shownHeaders(raw json.RawMessage) map[string]string {
	var all map[string]string
	_ = json.Unmarshal(raw, &all)
	shown := map[string]string{}
	names := slices.Sorted(maps.Keys(all))
	for _, name := range names[:min(len(names), maxHeaders)] {
		value := snip.To(t.secrets.hide(t.secrets.hideURL(all[name])), 300)
		if name = strings.ToLower(snip.To(name, 100)); credentialName().MatchString(name) && !strings.HasPrefix(name, "access-control-") {
			value = masked
		}
		shown[name] = value
	}
	return shown
}
