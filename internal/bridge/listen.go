package bridge

import (
	"context"
	"errors"
	"maps"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/coder/websocket"
)

// This file keeps a link's port open, and decides which socket becomes the link's.

// watchEvery is how often a process looks whether the holder has ended or the token has changed.
const watchEvery = 200 * time.Millisecond

// pause reports false when the link has been closed.
func (l *Link) pause() bool {
	select {
	case <-l.life.Done():
		return false
	case <-time.After(watchEvery):
		return true
	}
}

func (l *Link) run() {
	for more := true; more; more = l.pause() {
		if !IsInstalled(l.home) {
			continue
		}
		if err := l.listen(); err != nil {
			l.update(func() { l.trouble = unlinked("cannot open the bridge to the extension: %v. Run `rote doctor`", err) })
		}
	}
}

// listen returns nil when the link is closed, or the extension's files have been removed.
func (l *Link) listen() error {
	own, err := openDoor(0, l.receive)
	if err != nil {
		return err
	}
	defer own.close()
	withdraw, err := announce(l.home, own.port)
	defer withdraw()
	if err != nil {
		return err
	}
	h := newHolder(l.home)
	defer h.release()
	if err := h.try(); err != nil {
		return err
	}
	l.update(func() { l.trouble = nil })
	for l.pause() {
		if conn, _, _ := l.State(); conn != nil {
			if token, err := readToken(l.home); err == nil && token != conn.token {
				l.update(func() { l.conn, l.refusal = nil, wrongToken() })
				l.running.Go(func() { _ = conn.socket.Close(closeWrongToken, "") })
			}
		}
		if !IsInstalled(l.home) {
			return nil
		}
		if err := h.try(); err != nil {
			return err
		}
	}
	return nil
}

func wrongToken() error {
	return unlinked("the extension has a wrong token. Paste the one that `rote extension` prints into its options page")
}

// receive serves one socket, from its greeting to its end.
func (l *Link) receive(w http.ResponseWriter, r *http.Request, port int) {
	l.mu.Lock()
	handlers, isOpen := maps.Clone(l.handlers), l.life.Err() == nil
	if isOpen {
		l.running.Add(1)
		defer l.running.Done()
	}
	l.mu.Unlock()
	if !isOpen {
		return
	}
	select {
	case l.greetings <- struct{}{}:
	default:
		http.Error(w, "Too many callers at once.", http.StatusTooManyRequests)
		return
	}
	greeted := sync.OnceFunc(func() { <-l.greetings })
	defer greeted()
	// The door has checked the origin.
	socket, err := websocket.Accept(w, r, &websocket.AcceptOptions{InsecureSkipVerify: true})
	if err != nil {
		return
	}
	defer func() { _ = socket.CloseNow() }()
	c := &Conn{socket: socket, incoming: make(chan []byte)}
	c.life, c.end = context.WithCancel(l.life)
	defer c.end()
	c.token, _ = readToken(l.home)
	self := introduction{Command: l.command, Lasting: l.Lasting, Methods: append([]string{}, slices.Sorted(maps.Keys(handlers))...)}
	c.Extension, err = greet(c.life, socket, c.token, port, self)
	if err != nil && !errors.Is(err, errWrongToken) {
		return
	}
	if code := l.admit(c, err == nil); code != 0 {
		// Closing waits for the caller's word, which must not hold up the end of the process.
		defer context.AfterFunc(c.life, func() { _ = socket.CloseNow() })()
		_ = socket.Close(code, "")
		return
	}
	greeted()
	l.tellInterest()
	l.part(c, c.serve(handlers, l.hear, &l.running))
}

// admit makes a socket the link's, or gives the code to close it with.
func (l *Link) admit(c *Conn, isProved bool) (code websocket.StatusCode) {
	l.update(func() {
		var refusal error
		isTaken := l.conn != nil && l.conn.life.Err() == nil
		switch {
		case !isProved:
			code, refusal = closeWrongToken, wrongToken()
		case c.Build != Build():
			code, refusal = closeOtherBuild, unlinked("Chrome has build %.20s of the extension, and this Rote needs build %s. "+
				"Run `rote extension`, then press Reload on the extension's options page", c.Build, Build())
		case isTaken:
			code = closeTaken
		default:
			l.conn = c
		}
		if !isTaken {
			l.refusal = refusal
		}
	})
	return code
}

// part notes why a socket has ended.
func (l *Link) part(c *Conn, cause error) {
	l.update(func() {
		c.end()
		if l.conn != c {
			return
		}
		l.conn, l.since = nil, time.Now()
		switch websocket.CloseStatus(cause) {
		case closeStopped:
			l.refusal = unlinked("the user pressed Stop in the extension's side panel. Ask them what to do; they can press \"Allow again\" there")
		case closeSwitchedOff:
			l.refusal = unlinked("\"AI access\" was switched off. The user can switch it on again on the extension's options page")
		default:
		}
	})
}
