// Package bridge links Rote to its Chrome extension, over WebSockets on the loopback interface.
//
// One process of a home holds the home's port, and another takes it over when that one ends. There the extension
// learns the port of each process, and opens a socket to each. So no process's work depends on another's life.
package bridge

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/coder/websocket"

	"rote/internal/fault"
)

const (
	// watchEvery is how often a process looks whether the holder has ended or the token has changed.
	watchEvery = 200 * time.Millisecond
	// arrivalPatience is how long an extension gets to call after Rote has started or the link has broken. A service
	// worker that was stopped must first be woken by its alarm.
	arrivalPatience = 7 * time.Second
	// leastPatience covers one of the extension's rounds, for a user who has just put things right.
	leastPatience = 2 * time.Second
)

// Handler answers a request of the extension's. Its context ends with the link. Handlers run side by side.
type Handler func(ctx context.Context, params json.RawMessage) (result any, err error)

// Link is one process's end of the bridge. It outlasts any one socket.
type Link struct {
	// Lasting marks a process that stays up, to which the extension sends its requests by preference.
	// It is set before Start.
	Lasting bool

	home, command string
	life          context.Context
	end           context.CancelFunc
	running       sync.WaitGroup
	greetings     chan struct{}
	// telling keeps the notices of tellInterest in order.
	telling sync.Mutex

	mu       sync.Mutex
	started  bool
	handlers map[string]Handler
	readers  map[chan Visit]bool
	conn     *Conn
	// refusal is why the latest socket ended or was not accepted, if that is known. trouble is this side's own.
	refusal, trouble error
	// since is when Start was called, or the latest socket ended.
	since time.Time
	// changed is closed and replaced when the state changes.
	changed chan struct{}
}

// New opens nothing yet. The command, such as "rote mcp", names this process to the user.
func New(home, command string) *Link {
	l := &Link{
		home: home, command: command, handlers: map[string]Handler{}, readers: map[chan Visit]bool{},
		changed: make(chan struct{}), greetings: make(chan struct{}, maxGreetings),
	}
	l.life, l.end = context.WithCancel(context.Background())
	return l
}

// Handle sets what answers a method. It is called before Start, since the extension learns the methods as it links.
func (l *Link) Handle(method string, handle Handler) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.handlers[method] = handle
}

// Notify sends a notice to the extension's open pages. With no link, it is dropped and the error says so.
func (l *Link) Notify(method string, params any) error {
	conn, _, err := l.State()
	if err != nil {
		return err
	}
	return conn.tell(message{Method: method, Params: params})
}

// Start has the extension find this process from now on, and returns at once. Calling it again does nothing.
func (l *Link) Start() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.started && l.life.Err() == nil {
		l.started, l.since = true, time.Now()
		l.running.Go(l.run)
	}
}

// Close cuts the link, hands the home's port on, and waits for the handlers.
func (l *Link) Close() {
	l.update(l.end)
	l.running.Wait()
}

// State gives the socket, or else why there is none. The channel is closed when that may have changed.
func (l *Link) State() (*Conn, <-chan struct{}, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	switch {
	case l.conn != nil && l.conn.life.Err() == nil:
		return l.conn, l.changed, nil
	case !IsInstalled(l.home):
		return nil, l.changed, unlinked("the extension has not been set up for the home %s. Run `rote extension`, and follow its steps", l.home)
	case l.trouble != nil:
		return nil, l.changed, l.trouble
	case l.refusal != nil:
		return nil, l.changed, l.refusal
	}
	return nil, l.changed, unlinked("the extension is not linked. See that Chrome is running with the extension from %s, "+
		"and that its options page has the token and \"AI access\" on. `rote extension` shows the steps", Folder(l.home))
}

// Wait starts the link if need be, and gives the extension a few seconds to call.
func (l *Link) Wait(ctx context.Context) (*Conn, error) {
	l.Start()
	for began := time.Now(); ; {
		conn, changed, err := l.State()
		if err == nil {
			return conn, nil
		}
		if !IsInstalled(l.home) {
			return nil, err
		}
		left := leastPatience - time.Since(began)
		l.mu.Lock()
		isSilent := l.refusal == nil && l.trouble == nil
		if isSilent {
			left = max(left, min(arrivalPatience-time.Since(l.since), arrivalPatience-time.Since(began)))
		}
		l.mu.Unlock()
		if left <= 0 {
			if isSilent && !holderAnswers(l.home) {
				err = unlinked("the Rote process that holds the extension's port does not answer. If one is suspended, resume it or end it")
			}
			return nil, err
		}
		select {
		case <-changed:
		case <-time.After(left):
		case <-l.life.Done():
			return nil, fault.New(fault.Cancelled, "Rote is shutting down")
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
}

func unlinked(format string, args ...any) error {
	return fault.New(fault.Disconnected, format, args...)
}

func (l *Link) update(change func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	change()
	close(l.changed)
	l.changed = make(chan struct{})
}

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
