package page

import (
	"encoding/json"
	"fmt"
	"net/http"
	"time"

	proto "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/network"

	"rote/internal/cdp"
)

const (
	// requestPatience bounds the wait for a request between two steps.
	requestPatience = 3 * time.Second
	// bodyGrace is how long the body of an answer is waited for. A stream never ends.
	bodyGrace = 250 * time.Millisecond
	// maxRemembered bounds the addresses that are remembered as slow, and the refusals that wait to be told.
	maxRemembered = 200
)

// request is one that the next step may have to wait for.
type request struct {
	frame       *frame
	kind        network.ResourceType
	method, url string
	// key is the same for each request of one poll.
	key             string
	began, answered time.Time
	done            bool
	// status is 0 until there is an answer, and failure says why none will come.
	status  int
	failure string
	// write is set for a request that input may have caused, and that may store something.
	write bool
	// wasTaken is set once the site has sent the browser on to fetch a page. The status is then that page's.
	wasTaken bool
}

// traffic holds a tab's requests that are under way. It is guarded by the tab's lock.
type traffic struct {
	open map[network.RequestID]*request
	// slow holds the keys of requests that outlasted their wait: long polls, mostly.
	slow map[string]bool
	// polled is the key of the last slow request that ended, and polledAt when it did.
	polled   string
	polledAt time.Time
	// afterInput is set from the first input into a document.
	afterInput bool
	inputAt    time.Time
	// began and ended count requests; digested counts the ended ones that the page has had time for.
	began, ended, digested int
	// lastEnded tells when the latest fetch began and ended.
	lastEnded struct{ began, at time.Time }
	// writes are those of the latest input.
	writes     []*request
	lastScript time.Time
	// lastStatus and lastError tell how the latest navigation was answered.
	lastStatus     int
	lastError      string
	lastNavigation network.RequestID
	// refusals tell of writes that failed.
	refusals []string
	// wrote counts all writes, and turnedAway those that were refused for want of a login.
	wrote, turnedAway int
	// barrier holds what steps have laid over the tab: held writes, mocks and a viewport.
	barrier *barrier
}

func newTraffic() traffic {
	return traffic{open: map[network.RequestID]*request{}, slow: map[string]bool{}}
}

type requestSent struct {
	RequestID network.RequestID
	LoaderID  proto.LoaderID
	FrameID   frameID
	Type      network.ResourceType
	Request   struct {
		URL, Method string
		Headers     json.RawMessage
	}
	RedirectResponse *response
}

type response struct {
	Status  int
	Headers json.RawMessage
}

type responseReceived struct {
	RequestID network.RequestID
	Response  response
}

type loadingEnded struct {
	RequestID network.RequestID
	ErrorText string
	Canceled  bool
}

func (t *Tab) watchTraffic(s *cdp.Session) {
	on(t, s, network.RequestWillBeSent.Method, func(e requestSent) {
		t.netlog.onRequest(s, e)
		t.onRequest(e)
	})
	on(t, s, network.ResponseReceived.Method, func(e responseReceived) {
		t.netlog.onResponse(e)
		t.onResponse(e)
	})
	on(t, s, network.ResponseReceivedExtraInfo.Method, t.onRawResponse)
	for _, end := range []string{network.LoadingFinished.Method, network.LoadingFailed.Method} {
		on(t, s, end, func(e loadingEnded) {
			t.netlog.onEnd(s, e)
			t.onRequestEnd(e)
		})
	}
}

func (t *Tab) onRequest(e requestSent) {
	switch e.Type {
	case network.ResourceTypeDocument, network.ResourceTypeScript, network.ResourceTypeXHR, network.ResourceTypeFetch, network.ResourceTypePing:
	default:
		return
	}
	tr := &t.traffic
	if e.Type == network.ResourceTypeDocument {
		f := t.frame(e.FrameID)
		f.posts = e.Request.Method == http.MethodPost
		if f.parent == nil {
			tr.lastNavigation = e.RequestID
		}
	}
	// A redirect keeps its id.
	if r := tr.open[e.RequestID]; r != nil {
		r.wasTaken = r.wasTaken || e.Request.Method != r.method
		return
	}
	// A worker's script has no loader, and its end is told to the worker alone.
	if e.LoaderID == "" || !isWeb(e.Request.URL) {
		return
	}
	r := &request{frame: t.frame(e.FrameID), kind: e.Type, method: e.Request.Method, url: e.Request.URL, began: time.Now()}
	r.key = r.method + " " + PlainURL(r.url)
	// An app may load and save at one address, so what follows input is never taken for the next poll.
	isPoll := r.key == tr.polled && time.Since(tr.polledAt) < time.Second && tr.polledAt.After(tr.inputAt)
	isOurs := r.frame.parent == nil || r.frame.used || r.kind == network.ResourceTypeDocument
	r.write = tr.afterInput && isOurs && !isPoll && r.method != http.MethodGet && r.method != http.MethodHead
	tr.open[e.RequestID] = r
	tr.began++
	if r.write && r.kind != network.ResourceTypePing {
		if tr.wrote++; len(tr.writes) < maxRemembered {
			tr.writes = append(tr.writes, r)
		}
	}
}

func (t *Tab) onResponse(e responseReceived) {
	r := t.traffic.open[e.RequestID]
	if r == nil {
		return
	}
	r.answered, r.status = time.Now(), e.Response.Status
	if r.kind == network.ResourceTypeDocument && r.frame.parent == nil {
		t.traffic.lastStatus = e.Response.Status
	}
	if r.write && r.kind != network.ResourceTypePing && r.status == http.StatusUnauthorized && !r.wasTaken {
		t.traffic.turnedAway++
	}
	if e.Response.Status >= http.StatusBadRequest {
		t.traffic.refuse(r, fmt.Sprintf("was answered with status %d", e.Response.Status))
	}
}

func (t *Tab) onRequestEnd(e loadingEnded) {
	tr := &t.traffic
	r := tr.open[e.RequestID]
	if r == nil {
		return
	}
	delete(tr.open, e.RequestID)
	r.done = true
	tr.ended++
	if time.Since(r.began) < requestPatience {
		delete(tr.slow, r.key)
	} else if !r.write {
		tr.polled, tr.polledAt = r.key, time.Now()
	}
	if r.kind == network.ResourceTypeScript {
		tr.lastScript = time.Now()
	} else if r.kind != network.ResourceTypeDocument {
		tr.lastEnded.began, tr.lastEnded.at = r.began, time.Now()
	}
	if e.ErrorText != "" && !e.Canceled && r.answered.IsZero() {
		r.failure = e.ErrorText
		tr.refuse(r, "failed with "+e.ErrorText)
	}
	if r.kind == network.ResourceTypeDocument && e.ErrorText != "" {
		tr.lastError = e.ErrorText
		// After any other failure the browser's error page comes.
		if e.Canceled && string(r.frame.pending) == string(e.RequestID) {
			t.abandon(r.frame)
		}
	}
}

func (tr *traffic) refuse(r *request, how string) {
	if r.write && r.kind != network.ResourceTypePing && len(tr.refusals) < maxRemembered {
		tr.refusals = append(tr.refusals, r.key+" "+how)
	}
}

// forget drops the requests of a document that has gone. Chrome does not always tell of their end.
func (tr *traffic) forget(f *frame) {
	for id, r := range tr.open {
		if r.frame == f && string(id) != string(f.pending) {
			r.done = true
			delete(tr.open, id)
		}
	}
	if f.parent == nil {
		tr.afterInput = false
	}
}

func (r *request) isAnswered() bool {
	if r.kind == network.ResourceTypeScript {
		return r.done
	}
	return r.done || (!r.answered.IsZero() && time.Since(r.answered) > bodyGrace)
}

// isOverdue reports whether the request is no longer worth waiting for, and remembers its address if so.
func (tr *traffic) isOverdue(r *request, patience time.Duration) bool {
	if time.Since(r.began) < patience {
		return tr.slow[r.key] && !r.write
	}
	if len(tr.slow) >= maxRemembered {
		clear(tr.slow)
	}
	tr.slow[r.key] = true
	return true
}

// scriptOf gives a script that the frame's page is waiting for.
func (tr *traffic) scriptOf(f *frame) *request {
	for _, r := range tr.open {
		if r.frame == f && r.kind == network.ResourceTypeScript && (f.parsed.IsZero() || !tr.isOverdue(r, scriptPatience)) {
			return r
		}
	}
	return nil
}

// holdsUp reports whether the next step should wait for the request.
func (tr *traffic) holdsUp(r *request) bool {
	isOurs := r.frame.parent == nil || r.frame.used
	return isOurs && r.kind != network.ResourceTypePing && !r.isAnswered() && !tr.isOverdue(r, requestPatience)
}

// unansweredWrite gives a request that leaving the page would cut off.
func (tr *traffic) unansweredWrite() *request {
	for _, r := range tr.open {
		if r.write && !r.done && r.answered.IsZero() {
			return r
		}
	}
	return nil
}
