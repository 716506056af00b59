package bridge

import (
	"context"
	"encoding/json"
	"io"
	"sync"
	"time"

	"github.com/coder/websocket"

	"rote/internal/fault"
)

const (
	// MaxMessageBytes bounds one message from the extension.
	MaxMessageBytes = 256 << 20
	// MaxRequests bounds the extension's requests that one process works on at a time.
	MaxRequests = 64
	// beat is how often Rote sends a message, which keeps the service worker awake and which the extension answers.
	beat = 5 * time.Second
	// silenceLimit is how long the extension may say nothing before it is taken for gone.
	silenceLimit = 30 * time.Second
)

// The first byte of a message says whom it is for.
const (
	forDebugger = 'd'
	forBridge   = 'b'
	forBeat     = 'h'
)

// Conn is one socket to the extension, on which both sides have proved the token. Read, Write and Close make it a
// transport for the debugger's messages, which the bridge does not look into.
type Conn struct {
	Extension
	token    string
	socket   *websocket.Conn
	life     context.Context
	end      context.CancelFunc
	incoming chan []byte
}

// message is a request of the extension's, the answer to one, or a notice.
type message struct {
	ID     int64        `json:"id,omitempty"`
	Method string       `json:"method,omitempty"`
	Params any          `json:"params,omitempty"`
	Result any          `json:"result,omitempty"`
	Error  *fault.Error `json:"error,omitempty"`
}

// Read gives the next message of the debugger.
func (c *Conn) Read() ([]byte, error) {
	select {
	case data := <-c.incoming:
		return data, nil
	case <-c.life.Done():
		return nil, io.EOF
	}
}

// Write sends messages to the debugger.
func (c *Conn) Write(messages [][]byte) error {
	for _, data := range messages {
		if err := c.send(forDebugger, data); err != nil {
			return err
		}
	}
	return nil
}

// Close ends the socket, upon which the extension lets go of this process's tabs, and calls again.
func (c *Conn) Close() error {
	c.end()
	return nil
}

func (c *Conn) send(to byte, data []byte) error {
	return c.socket.Write(c.life, websocket.MessageText, append([]byte{to}, data...))
}

func (c *Conn) tell(m message) error {
	data, err := json.Marshal(m)
	if err != nil {
		return err
	}
	return c.send(forBridge, data)
}

// serve reads until the socket ends, and gives the reason. Notices go to hear, in order, and the handlers' work is added to running.
func (c *Conn) serve(handlers map[string]Handler, hear func(method string, params json.RawMessage), running *sync.WaitGroup) error {
	c.socket.SetReadLimit(MaxMessageBytes)
	silence := time.AfterFunc(silenceLimit, c.end)
	defer silence.Stop()
	running.Go(func() {
		// Any first message tells the extension that it has been accepted.
		for c.send(forBeat, nil) == nil {
			select {
			case <-time.After(beat):
			case <-c.life.Done():
			}
		}
	})
	slots := make(chan struct{}, MaxRequests)
	for {
		_, data, err := c.socket.Read(c.life)
		if err != nil {
			return err
		}
		silence.Reset(silenceLimit)
		switch {
		case len(data) == 0:
		case data[0] == forDebugger:
			select {
			case c.incoming <- data[1:]:
			case <-c.life.Done():
			}
		case data[0] == forBridge:
			var params json.RawMessage
			request := message{Params: &params}
			if err := json.Unmarshal(data[1:], &request); err != nil {
				return err
			}
			if request.ID == 0 {
				hear(request.Method, params)
				continue
			}
			select {
			case slots <- struct{}{}:
				running.Go(func() {
					result, err := answer(c.life, handlers[request.Method], request.Method, params)
					<-slots
					c.reply(request.ID, result, err)
				})
			default:
				c.reply(request.ID, nil, fault.New(fault.LimitExceeded, "Rote is at work on %d requests, which is the limit; wait for one to end", MaxRequests))
			}
		}
	}
}

func answer(ctx context.Context, handle Handler, method string, params json.RawMessage) (encoded json.RawMessage, err error) {
	defer fault.Contain(&err)
	if handle == nil {
		return nil, fault.New(fault.NotFound, "this Rote does not answer %q", method)
	}
	if params == nil {
		params = json.RawMessage("null")
	}
	result, err := handle(ctx, params)
	if err != nil {
		return nil, err
	}
	return json.Marshal(result)
}

func (c *Conn) reply(id int64, result json.RawMessage, err error) {
	m := message{ID: id, Result: result}
	if err != nil {
		m.Error = fault.From(err)
	}
	// A failure to send ends the socket, which tells the extension as much.
	_ = c.tell(m)
}
