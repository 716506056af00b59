// Package bridge links Rote to its Chrome extension, over WebSockets on the loopback interface.
//
// One process of a home holds the home's port, and another takes it over when that one ends. There the extension
// learns the port of each process, and opens a socket to each. So no process's work depends on another's life.
package bridge

import (
	"context"
	"encoding/json"
	"sync"
	"time"

	"rote/internal/fault"
)

const (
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
