package mail

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"sync"
	"time"

	"github.com/emersion/go-imap/v2"
	"github.com/emersion/go-imap/v2/imapclient"

	"rote/internal/fault"
)

// pace holds the times that a Box keeps to.
type pace struct {
	answer   time.Duration // for signing in, and for a command
	download time.Duration // for one message
	recheck  time.Duration // between looks under IDLE, which servers deliver late or not at all
	poll     time.Duration // between looks without IDLE
	redial   time.Duration // between connections, at the least
}

// Box is a mailbox, for the length of a run. Its rows share one connection, which is made when it is first needed
// and again when it drops. It is safe for concurrent use.
type Box struct {
	account Account
	tls     *tls.Config
	pace    pace
	life    context.Context
	end     context.CancelFunc

	// turn is held by whoever uses the connection, and guards the fields down to mu.
	turn   chan struct{}
	conn   *conn
	dialed time.Time
	// denied is kept, so that a wrong password is tried once and not by every row until the account is locked.
	denied error
	last   mark

	// mu guards the fields below, and those of each Row.
	mu      sync.Mutex
	changed chan struct{} // closed and replaced when a look may find something new
	waiting map[*wait]bool
	owners  map[mark]uint64 // the row that took each message
	rows    uint64
}

type conn struct {
	*imapclient.Client
	raw     net.Conn
	canIdle bool
	idle    *imapclient.IdleCommand
}

// Open checks the account's settings. It makes no connection: Begin does.
func Open(account Account) (*Box, error) {
	config, err := account.secure()
	if err != nil {
		return nil, err
	}
	b := &Box{
		account: account, tls: config,
		pace: pace{answer: 20 * time.Second, download: 2 * time.Minute, recheck: 5 * time.Second, poll: 2 * time.Second, redial: time.Second},
		turn: make(chan struct{}, 1), changed: make(chan struct{}), waiting: map[*wait]bool{}, owners: map[mark]uint64{},
	}
	b.life, b.end = context.WithCancel(context.Background())
	return b, nil
}

// Close signs out, and ends every call that is still running.
func (b *Box) Close() {
	b.end()
	b.turn <- struct{}{}
	defer func() { <-b.turn }()
	if c := b.conn; c != nil {
		defer time.AfterFunc(time.Second, func() { _ = c.raw.Close() }).Stop()
		if c.stopIdle() == nil {
			_ = c.Logout().Wait()
		}
		b.drop()
	}
}

func (b *Box) wake() {
	b.mu.Lock()
	defer b.mu.Unlock()
	close(b.changed)
	b.changed = make(chan struct{})
}

var errClosed = fault.New(fault.Cancelled, "the mailbox was closed")

// use gives work the connection. A caller whose context ends leaves at once, but the work runs on: to cut it short
// would cost the other rows their connection.
func use[T any](ctx context.Context, b *Box, limit time.Duration, work func(*conn) (T, error)) (T, error) {
	var none, result T
	if ctx.Err() != nil {
		return none, b.late(ctx)
	}
	select {
	case b.turn <- struct{}{}:
	case <-ctx.Done():
		return none, b.late(ctx)
	}
	done := make(chan error, 1)
	go func() {
		var err error
		defer func() { <-b.turn; done <- err }()
		defer fault.Contain(&err)
		kept := b.conn != nil
		job := func(c *conn) (err error) { result, err = work(c); return err }
		// A kept connection may have died unnoticed, and all work only reads, so it can be done again.
		if err = b.try(limit, job); kept && fault.Is(err, fault.Disconnected, fault.Timeout) {
			err = b.try(limit, job)
		}
	}()
	select {
	case err := <-done:
		return result, err
	case <-ctx.Done():
		return none, b.late(ctx)
	}
}

func (b *Box) late(ctx context.Context) error {
	if errors.Is(ctx.Err(), context.Canceled) {
		return fault.From(ctx.Err())
	}
	return fault.New(fault.Timeout, "the mail server %s did not answer in time. Check the host and the port: 993 usually goes without STARTTLS, and 143 with it", b.account.address())
}

func (b *Box) try(limit time.Duration, work func(*conn) error) (err error) {
	if b.life.Err() != nil {
		return errClosed
	}
	if b.conn == nil {
		if b.conn, err = b.connect(); err != nil {
			return err
		}
	}
	c := b.conn
	ctx, cancel := context.WithTimeout(b.life, limit)
	defer cancel()
	// The IMAP client takes no context; closing its socket ends whatever it waits for.
	defer context.AfterFunc(ctx, func() { _ = c.raw.Close() })()
	if err = c.stopIdle(); err == nil {
		err = work(c)
	}
	if _, judged := errors.AsType[*fault.Error](err); err != nil && !judged {
		b.drop()
		return b.cause(ctx, b.account.lost(err))
	}
	b.mu.Lock()
	watched := len(b.waiting) > 0
	b.mu.Unlock()
	if watched && c.canIdle {
		var refused error
		c.idle, refused = c.Idle()
		c.canIdle = refused == nil
	}
	return err
}

// cause prefers the reason why a socket was closed to the error that closing it gave.
func (b *Box) cause(ctx context.Context, err error) error {
	switch {
	case b.life.Err() != nil:
		return errClosed
	case ctx.Err() != nil:
		return b.late(ctx)
	default:
		return err
	}
}

func (b *Box) connect() (*conn, error) {
	if b.denied != nil {
		return nil, b.denied
	}
	select {
	case <-time.After(time.Until(b.dialed.Add(b.pace.redial))):
	case <-b.life.Done():
		return nil, errClosed
	}
	b.dialed = time.Now()
	ctx, cancel := context.WithTimeout(b.life, b.pace.answer)
	defer cancel()
	a := b.account
	raw, err := new(net.Dialer).DialContext(ctx, "tcp", a.address())
	if err != nil {
		return nil, b.cause(ctx, fault.New(fault.Disconnected, "could not reach the mail server %s: %v. Check the host, the port and the network", a.address(), err))
	}
	defer context.AfterFunc(ctx, func() { _ = raw.Close() })()
	client, err := a.greet(ctx, raw, &imapclient.Options{TLSConfig: b.tls, UnilateralDataHandler: &imapclient.UnilateralDataHandler{
		Mailbox: func(data *imapclient.UnilateralDataMailbox) {
			if data.NumMessages != nil {
				b.wake()
			}
		},
	}})
	if err != nil {
		_ = raw.Close()
		return nil, b.cause(ctx, err)
	}
	var caps imap.CapSet
	if err = client.Login(a.User, a.Password).Wait(); refusal(err) {
		b.denied = fault.New(fault.Forbidden, "the mail server did not let %s sign in: %s. Check the user and the password; many providers want an app password for IMAP", a, a.said(err))
		_ = client.Close()
		return nil, b.denied
	} else if err == nil {
		caps, err = client.Capability().Wait()
	}
	if err != nil {
		_ = client.Close()
		return nil, b.cause(ctx, a.lost(err))
	}
	go func() { <-client.Closed(); b.wake() }()
	return &conn{Client: client, raw: raw, canIdle: caps.Has(imap.CapIdle)}, nil
}

func (b *Box) drop() {
	_ = b.conn.raw.Close()
	_ = b.conn.stopIdle()
	_ = b.conn.Close()
	b.conn = nil
}

func (c *conn) stopIdle() error {
	idle := c.idle
	if idle == nil {
		return nil
	}
	c.idle = nil
	if err := idle.Close(); err != nil {
		return err
	}
	return idle.Wait()
}
