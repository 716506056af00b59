// Package testsite serves pages to browser tests on two sites of the loopback interface, and records what it is sent.
package testsite

import (
	"context"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
)

// BrowserArgs keep a test's browser on this machine, whatever a page links to.
var BrowserArgs = []string{"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"}

// patience bounds a wait for something that a working program does at once.
const patience = 60 * time.Second

// Site is a running server. Besides the pages that a test adds, it has these routes:
//
//	/report     records the body of a request
//	/submit     records a form as "a=1&b=2", sorted, and answers with a page that says "Saved"
//	/answer     answers with the parameters status, type, body, location and disposition
//	/never      gives no answer
//	/endless    begins an answer of the given type, and never ends it
//	/broken     records the body, and drops the connection
//
// On any route, the parameter delay holds the answer back for that many milliseconds, and record is recorded
// just before the answer.
type Site struct {
	// Origin and Cross lead to the same server. To a browser they are two sites.
	Origin, Cross string

	t   testing.TB
	mux *http.ServeMux
	// closing ends when the test does.
	closing context.Context

	mu       sync.Mutex
	received []string
	changed  chan struct{}
}

// New starts a site that lasts as long as the test.
func New(t testing.TB) *Site {
	s := &Site{t: t, mux: http.NewServeMux(), closing: t.Context(), changed: make(chan struct{})}
	s.addRoutes()
	server := httptest.NewServer(http.HandlerFunc(s.serve))
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	s.Origin, s.Cross = server.URL, strings.Replace(server.URL, "127.0.0.1", "localhost", 1)
	return s
}

// Fill puts the two origins in the place of %ORIGIN% and %CROSS%.
func (s *Site) Fill(text string) string {
	return strings.NewReplacer("%ORIGIN%", s.Origin, "%CROSS%", s.Cross).Replace(text)
}

// Page serves markup at a path, and gives its URL.
func (s *Site) Page(path, markup string) string {
	s.Handle(path, func(w http.ResponseWriter, _ *http.Request) { s.WritePage(w, markup) })
	return s.Origin + path
}

// WritePage answers with markup.
func (s *Site) WritePage(w http.ResponseWriter, markup string) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	_, _ = io.WriteString(w, `<!doctype html><link rel="icon" href="data:,">`+s.Fill(markup))
}

// Handle serves exactly that path.
func (s *Site) Handle(path string, handler http.HandlerFunc) {
	if strings.HasSuffix(path, "/") {
		path += "{$}"
	}
	s.mux.HandleFunc(path, handler)
}

// Record adds to what the site has received.
func (s *Site) Record(what string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.received = append(s.received, what)
	close(s.changed)
	s.changed = make(chan struct{})
}

// Received lists what has been recorded, in order.
func (s *Site) Received() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.received)
}

// Await waits until at least so many things have been recorded, and gives them all.
func (s *Site) Await(count int) []string {
	s.t.Helper()
	timeUp := time.After(patience)
	for {
		s.mu.Lock()
		received, changed := slices.Clone(s.received), s.changed
		s.mu.Unlock()
		if len(received) >= count {
			return received
		}
		select {
		case <-changed:
		case <-timeUp:
			s.t.Fatalf("the site received %q, and is still waiting for %d more", received, count-len(received))
		}
	}
}

// Expect fails the test unless the site has received exactly this.
func (s *Site) Expect(want ...string) {
	s.t.Helper()
	if got := s.Received(); !slices.Equal(got, want) {
		s.t.Errorf("the site received\n  %q\nwant\n  %q", got, want)
	}
}

// Hold blocks a handler until its request is given up, or the test ends.
func (s *Site) Hold(r *http.Request) {
	select {
	case <-r.Context().Done():
	case <-s.closing.Done():
	}
}

func (s *Site) serve(w http.ResponseWriter, r *http.Request) {
	if ms, err := strconv.Atoi(r.URL.Query().Get("delay")); err == nil {
		// A server notices that its client has gone only once it has read the body.
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(strings.NewReader(string(body)))
		select {
		case <-time.After(time.Duration(ms) * time.Millisecond):
		case <-r.Context().Done():
			return
		}
	}
	if what := r.URL.Query().Get("record"); what != "" {
		s.Record(what)
	}
	w.Header().Set("Cache-Control", "no-cache")
	s.mux.ServeHTTP(w, r)
}

func (s *Site) addRoutes() {
	recordBody := func(r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		s.Record(string(body))
	}
	s.Handle("/report", func(_ http.ResponseWriter, r *http.Request) { recordBody(r) })
	s.Handle("/submit", func(w http.ResponseWriter, r *http.Request) {
		s.Record(Form(r))
		s.WritePage(w, "<title>Saved</title><h1>Saved</h1>")
	})
	s.Handle("/answer", func(w http.ResponseWriter, r *http.Request) {
		query := r.URL.Query()
		for name, header := range map[string]string{"type": "Content-Type", "location": "Location", "disposition": "Content-Disposition"} {
			if query.Has(name) {
				w.Header().Set(header, query.Get(name))
			}
		}
		if status, err := strconv.Atoi(query.Get("status")); err == nil {
			w.WriteHeader(status)
		}
		_, _ = io.WriteString(w, query.Get("body"))
	})
	s.Handle("/never", func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		s.Hold(r)
	})
	s.Handle("/endless", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", r.URL.Query().Get("type"))
		_ = http.NewResponseController(w).Flush()
		s.Hold(r)
	})
	s.Handle("/broken", func(w http.ResponseWriter, r *http.Request) {
		recordBody(r)
		// Chrome repeats a request that got no byte of an answer over a connection that it had used before.
		if conn, _, err := http.NewResponseController(w).Hijack(); err == nil {
			_, _ = io.WriteString(conn, "HTTP/1.1 200 OK\r\nContent-Length: 1\r\nContent-Length: 2\r\n\r\n")
			_ = conn.Close()
		}
	})
}

// Form gives a posted form as "a=1&b=2", sorted by name and not escaped. A file stands as "name:content".
func Form(r *http.Request) string {
	_ = r.ParseMultipartForm(1 << 20)
	fields := maps.Clone(r.PostForm)
	if r.MultipartForm != nil {
		for name, headers := range r.MultipartForm.File {
			for _, header := range headers {
				if file, err := header.Open(); err == nil {
					content, _ := io.ReadAll(file)
					_ = file.Close()
					fields.Add(name, header.Filename+":"+string(content))
				}
			}
		}
	}
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		pairs = append(pairs, name+"="+strings.Join(fields[name], ","))
	}
	return strings.Join(pairs, "&")
}
