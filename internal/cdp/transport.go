package cdp

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"

	"github.com/coder/websocket"
)

// MaxMessageBytes bounds one message from the browser. Chrome's own limit for a message is lower.
const MaxMessageBytes = 512 << 20

// Transport carries whole protocol messages. One goroutine reads and one writes; Close unblocks both.
type Transport interface {
	Read() ([]byte, error)
	Write(messages [][]byte) error
	Close() error
}

type pipe struct {
	in       *bufio.Scanner
	out      *bufio.Writer
	from, to io.Closer
}

// Pipe is the transport of --remote-debugging-pipe: each message ends with a NUL byte.
func Pipe(from io.ReadCloser, to io.WriteCloser) Transport {
	in := bufio.NewScanner(from)
	in.Buffer(make([]byte, 64<<10), MaxMessageBytes)
	in.Split(splitAtNUL())
	return &pipe{in: in, out: bufio.NewWriterSize(to, 64<<10), from: from, to: to}
}

// splitAtNUL remembers how far it has looked, so that a long message is scanned once.
func splitAtNUL() bufio.SplitFunc {
	seen := 0
	return func(data []byte, _ bool) (int, []byte, error) {
		at := bytes.IndexByte(data[seen:], 0)
		if at < 0 {
			seen = len(data)
			return 0, nil, nil
		}
		end := seen + at
		seen = 0
		return end + 1, data[:end], nil
	}
}

func (p *pipe) Read() ([]byte, error) {
	if p.in.Scan() {
		return p.in.Bytes(), nil
	}
	if err := p.in.Err(); err != nil {
		return nil, err
	}
	return nil, io.EOF
}

func (p *pipe) Write(messages [][]byte) error {
	for _, message := range messages {
		// A bufio.Writer keeps its first error for Flush.
		_, _ = p.out.Write(message)
		_ = p.out.WriteByte(0)
	}
	return p.out.Flush()
}

func (p *pipe) Close() error { return errors.Join(p.to.Close(), p.from.Close()) }

type socket struct{ conn *websocket.Conn }

// Dial opens the transport of --remote-debugging-port.
func Dial(ctx context.Context, url string) (Transport, error) {
	conn, _, err := websocket.Dial(ctx, url, nil) //nolint:bodyclose // Dial owns the body.
	if err != nil {
		return nil, err
	}
	conn.SetReadLimit(MaxMessageBytes)
	return socket{conn}, nil
}

func (s socket) Read() ([]byte, error) {
	_, message, err := s.conn.Read(context.Background())
	return message, err
}

func (s socket) Write(messages [][]byte) error {
	for _, message := range messages {
		if err := s.conn.Write(context.Background(), websocket.MessageText, message); err != nil {
			return err
		}
	}
	return nil
}

func (s socket) Close() error { return s.conn.CloseNow() }
