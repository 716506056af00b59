package cdp

import (
	"context"
	"encoding/json"
	"fmt"

	proto "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/cdp/jsonv2"
)

// Empty is the parameters or the result of a command that has none.
type Empty = proto.Empty

// Session talks to one target: the browser, a tab or a cross-site frame.
type Session struct {
	conn     *Conn
	id       string
	parent   *Session                         // guarded by conn.mu
	gone     error                            // guarded by conn.mu
	handlers map[string]func(json.RawMessage) // guarded by conn.mu
}

// Child gives the session of a target that was attached through this one.
func (s *Session) Child(id string) *Session {
	child := s.conn.Session(id)
	s.conn.mu.Lock()
	defer s.conn.mu.Unlock()
	if child.parent == nil && child != s {
		child.parent = s
	}
	return child
}

// Forget is called when the target has gone. Chrome never answers the commands that were under way,
// so they fail with ErrDetached, as do later ones. The targets that were attached through it go with it.
func (s *Session) Forget() { s.Fail(ErrDetached) }

// Fail is Forget with another error, for a target that is still there but out of reach.
func (s *Session) Fail(cause error) {
	s.conn.mu.Lock()
	defer s.conn.mu.Unlock()
	s.forget(cause)
}

func (s *Session) forget(cause error) {
	c := s.conn
	s.gone = cause
	if c.sessions[s.id] == s {
		delete(c.sessions, s.id)
	}
	for _, other := range c.sessions {
		if other.parent == s {
			other.forget(cause)
		}
	}
	for id, p := range c.waiting {
		if p.session == s {
			delete(c.waiting, id)
			p.settle(nil, cause)
		}
	}
}

// Reply is the answer to a command, which may not have come yet. It need not be waited for.
type Reply[R any] struct{ pending *pending }

// Send queues a command.
func Send[P, R any](s *Session, command proto.Command[P, R], params P) Reply[R] {
	return Reply[R]{s.conn.send(s, command.Method, params)}
}

// Call sends a command and waits for its result.
func Call[P, R any](ctx context.Context, s *Session, command proto.Command[P, R], params P) (R, error) {
	return Send(s, command, params).Wait(ctx)
}

// Done is closed when Wait would return at once.
func (r Reply[R]) Done() <-chan struct{} { return r.pending.done }

// Wait gives the result as Decode reads it, or the cause of ctx's end if that comes first.
func (r Reply[R]) Wait(ctx context.Context) (R, error) {
	var result R
	select {
	case <-r.pending.done:
	case <-ctx.Done():
		select {
		case <-r.pending.done:
		default:
			return result, context.Cause(ctx)
		}
	}
	if r.pending.err != nil {
		return result, r.pending.err
	}
	if err := Decode(r.pending.result, &result); err != nil {
		return result, fmt.Errorf("%s: %w", r.pending.method, err)
	}
	return result, nil
}

// Decode reads JSON several times as fast as encoding/json, but only into fields of the very same name. It takes the
// lone surrogates that pages produce.
func Decode(data []byte, into any) error {
	return jsonv2.Unmarshal(data, into, jsonv2.AllowInvalidUTF8(true))
}

// On sets the session's handler for an event. Handlers run on the connection's one reader: they may Send,
// but must never wait. An event that does not decode is dropped. A handler that panics ends the connection.
func On[E any](s *Session, event proto.Event[E], handle func(E)) { OnPart(s, event.Method, handle) }

// OnPart is On for a bulky event, of which E names only the fields that are wanted.
func OnPart[E any](s *Session, method string, handle func(E)) {
	s.conn.mu.Lock()
	defer s.conn.mu.Unlock()
	s.handlers[method] = func(params json.RawMessage) {
		var event E
		if len(params) == 0 || json.Unmarshal(params, &event) == nil {
			handle(event)
		}
	}
}
