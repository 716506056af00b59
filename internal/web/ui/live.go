package ui

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"time"
)

const (
	// liveEvery is how often a live page's handler is asked. Rows are the truth and any process may write them, so
	// there is no event to wait for.
	liveEvery = 400 * time.Millisecond
	// liveShare keeps a slow page from taking more than one part in so many of a core.
	liveShare = 10
	// keepAlive stays under the time after which proxies cut a silent connection.
	keepAlive = 20 * time.Second
	sendLimit = 30 * time.Second
)

func (r *Request) wantsEvents() bool { return r.Header.Get("Accept") == "text/event-stream" }

// stream sends a page's content as server-sent events: "content" at each change, and "end" when no more will come.
func (s *Site) stream(w http.ResponseWriter, r *Request, handle Handler) error {
	view, err := handle(r)
	if err != nil {
		return err
	}
	s.watchServer.Do(func() {
		if server, ok := r.Context().Value(http.ServerContextKey).(*http.Server); ok {
			server.RegisterOnShutdown(func() { close(s.closing) })
		}
	})
	w.Header().Set("Content-Type", "text/event-stream")
	w.Header().Set("X-Accel-Buffering", "no")
	out := events{w: w, control: http.NewResponseController(w)}
	// The server's deadline for reading would end the request's context.
	_ = out.control.SetReadDeadline(time.Time{})
	var last string
	for began := time.Now(); ; {
		var html bytes.Buffer
		if err == nil && view.redirect == "" {
			err = content(view).Render(r.rendering(), &html)
		}
		switch {
		case err != nil:
			out.send("stop", Sentence(s.explain(r, err).Message))
			return nil
		case view.redirect != "":
			out.send("go", view.redirect)
			return nil
		case html.String() != last:
			last = html.String()
			out.send("content", last)
		case time.Since(out.sentAt) > keepAlive:
			out.send("alive", "")
		}
		if !view.Live {
			out.send("end", "")
			return nil
		}
		select {
		case <-time.After(max(liveEvery, liveShare*time.Since(began))):
		case <-r.Context().Done():
			return nil
		case <-s.closing:
			return nil
		}
		began = time.Now()
		// Whoever is signed out or loses a role meanwhile sees no more.
		if r.Caller, err = s.Identify(r.Request); err == nil {
			if err = s.admit(r.Caller); err == nil {
				view, err = handle(r)
			}
		}
	}
}

type events struct {
	w       http.ResponseWriter
	control *http.ResponseController
	sentAt  time.Time
}

// send needs no error: a write that fails ends the request's context.
func (e *events) send(name, text string) {
	data, _ := json.Marshal(text)
	e.sentAt = time.Now()
	_ = e.control.SetWriteDeadline(e.sentAt.Add(sendLimit))
	fmt.Fprintf(e.w, "event: %s\ndata: %s\n\n", name, data)
	_ = e.control.Flush()
	_ = e.control.SetWriteDeadline(time.Time{})
}
