// Package cdp is a small client of the Chrome DevTools Protocol.
//
// Commands leave in the order in which they were sent, and sending never blocks. Events and replies are
// handled in the order in which they arrived, so when a reply is seen, every earlier event has been handled.
package cdp

import (
	"encoding/json"
	"errors"
	"fmt"
	"sync"

	"rote/internal/fault"
)

// ErrClosed answers a command whose connection has ended.
var ErrClosed = errors.New("the connection to the browser has ended")

// ErrDetached answers a command whose target has gone.
var ErrDetached = errors.New("the target has gone")

// Error is the browser's refusal of a command.
type Error struct {
	Method  string `json:"-"`
	Message string `json:"message"`
	// Fault is set where Rote's extension refuses. Its message is then meant for the user.
	Fault fault.Code `json:"fault"`
}

func (e *Error) Error() string { return e.Method + ": " + e.Message }

// Conn is one connection, shared by all of a browser's sessions.
type Conn struct {
	transport Transport
	root      *Session
	queued    chan struct{}
	done      chan struct{}
	running   sync.WaitGroup

	mu       sync.Mutex
	closed   bool
	lastID   int64
	outbox   [][]byte
	waiting  map[int64]*pending
	sessions map[string]*Session
	// silence counts the ticks of Watch since the last message.
	silence int
}

type pending struct {
	session *Session
	method  string
	done    chan struct{}
	result  json.RawMessage
	err     error
}

func (p *pending) settle(result json.RawMessage, err error) {
	p.result, p.err = result, err
	close(p.done)
}

// NewConn starts to serve the transport, until it fails or Close is called.
func NewConn(transport Transport) *Conn {
	c := &Conn{
		transport: transport,
		queued:    make(chan struct{}, 1),
		done:      make(chan struct{}),
		waiting:   map[int64]*pending{},
		sessions:  map[string]*Session{},
	}
	c.root = c.Session("")
	c.running.Go(c.read)
	c.running.Go(c.write)
	return c
}

// Root is the session of the browser itself.
func (c *Conn) Root() *Session { return c.root }

// Done is closed when the connection has ended.
func (c *Conn) Done() <-chan struct{} { return c.done }

// Close ends the connection and waits for its goroutines. It must not be called from a handler.
func (c *Conn) Close() {
	_ = c.transport.Close()
	c.running.Wait()
}

// Session gives the session with that id, which Target.attachedToTarget announced.
func (c *Conn) Session(id string) *Session {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.sessions[id] == nil {
		c.sessions[id] = &Session{conn: c, id: id, handlers: map[string]func(json.RawMessage){}}
	}
	return c.sessions[id]
}

func (c *Conn) send(s *Session, method string, params any) *pending {
	p := &pending{session: s, method: method, done: make(chan struct{})}
	encoded, err := json.Marshal(params)
	if err != nil {
		p.settle(nil, err)
		return p
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case c.closed:
		p.settle(nil, ErrClosed)
	case s.gone != nil:
		p.settle(nil, s.gone)
	default:
		c.lastID++
		c.waiting[c.lastID] = p
		c.outbox = append(c.outbox, envelope(c.lastID, s.id, method, encoded))
		select {
		case c.queued <- struct{}{}:
		default:
		}
	}
	return p
}

func envelope(id int64, session, method string, params json.RawMessage) []byte {
	message, _ := json.Marshal(struct {
		ID        int64           `json:"id"`
		SessionID string          `json:"sessionId,omitempty"`
		Method    string          `json:"method"`
		Params    json.RawMessage `json:"params"`
	}{id, session, method, params})
	return message
}

func (c *Conn) write() {
	for {
		select {
		case <-c.done:
			return
		case <-c.queued:
		}
		c.mu.Lock()
		batch := c.outbox
		c.outbox = nil
		c.mu.Unlock()
		if c.transport.Write(batch) != nil {
			_ = c.transport.Close()
			return
		}
	}
}

func (c *Conn) read() {
	for {
		data, err := c.transport.Read()
		if err != nil || c.receive(data) != nil {
			break
		}
	}
	_ = c.transport.Close()
	c.mu.Lock()
	defer c.mu.Unlock()
	c.closed = true
	close(c.done)
	for id, p := range c.waiting {
		delete(c.waiting, id)
		p.settle(nil, ErrClosed)
	}
}

// receive fails only if a handler panics. What that handler follows can no longer be trusted, so the connection ends,
// which its users are ready for, and the process lives to record what became of its rows.
func (c *Conn) receive(data []byte) (err error) {
	defer fault.Contain(&err)
	var message struct {
		ID        int64           `json:"id"`
		SessionID string          `json:"sessionId"`
		Method    string          `json:"method"`
		Params    json.RawMessage `json:"params"`
		Result    json.RawMessage `json:"result"`
		Error     *Error          `json:"error"`
	}
	// A reply with a field of the wrong type still has its id, and its command must not wait for ever.
	flaw := Decode(data, &message)
	c.mu.Lock()
	c.silence = 0
	p := c.waiting[message.ID]
	delete(c.waiting, message.ID)
	var handle func(json.RawMessage)
	if s := c.sessions[message.SessionID]; s != nil {
		handle = s.handlers[message.Method]
	}
	c.mu.Unlock()

	switch {
	case p != nil && flaw != nil:
		p.settle(nil, fmt.Errorf("%s: %w", p.method, flaw))
	case p != nil && message.Error != nil && message.Error.Fault != "":
		p.settle(nil, fault.New(message.Error.Fault, "%s", message.Error.Message))
	case p != nil && message.Error != nil:
		message.Error.Method = p.method
		p.settle(nil, message.Error)
	case p != nil:
		p.settle(message.Result, nil)
	case handle != nil && flaw == nil:
		handle(message.Params)
	}
	return nil
}
