package mail

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/emersion/go-imap/v2"

	"rote/internal/fault"
)

// skew is more than any server's clock is off. A message with a new UID and an older date was moved here from
// another folder.
const skew = 24 * time.Hour

// Row sees the mail that arrived after it began. It needs no closing.
type Row struct {
	box       *Box
	id        uint64
	start     mark
	notBefore time.Time

	next    imap.UID // the first message that is not yet in heads
	heads   []head
	current *Message
}

type wait struct {
	row   *Row
	match Match
}

// Begin marks the end of the mailbox. Call it before the row's first step. It is also the way to test an account.
func (b *Box) Begin(ctx context.Context) (*Row, error) {
	start, err := use(ctx, b, b.pace.answer, b.examine)
	if err != nil {
		return nil, err
	}
	return b.row(start, time.Now().Add(-skew)), nil
}

func (b *Box) row(start mark, notBefore time.Time) *Row {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.rows++
	return &Row{box: b, id: b.rows, start: start, next: start.uid, notBefore: notBefore}
}

// Current is the message that the last Wait or Read gave. After one that failed there is none, so that a stale code
// is never used.
func (r *Row) Current() (*Message, error) {
	r.box.mu.Lock()
	defer r.box.mu.Unlock()
	if r.current == nil {
		return nil, fault.New(fault.NotFound, "no message is loaded. Put a mailWait or mailRead step first")
	}
	return r.current, nil
}

// Read gives the newest match, without waiting.
func (r *Row) Read(ctx context.Context, match Match) (*Message, error) {
	r.load(nil)
	if _, err := r.look(ctx); err != nil {
		return nil, err
	}
	message, err := r.take(ctx, match, true)
	if message == nil && err == nil {
		err = fault.New(fault.NotFound, "no %s has arrived since the row began: %s. mailWait waits for one", match, r.seen())
	}
	return message, err
}

// Wait gives the oldest match that this row has not taken yet, waiting for one until the context ends.
func (r *Row) Wait(ctx context.Context, match Match) (*Message, error) {
	b, w, began := r.box, &wait{r, match}, time.Now()
	b.mu.Lock()
	r.current, b.waiting[w] = nil, true
	b.mu.Unlock()
	defer func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		delete(b.waiting, w)
	}()

	// trouble is why the mailbox could not be read at the last try.
	var trouble error
	for looked, backoff := false, b.pace.redial; ; {
		b.mu.Lock()
		changed := b.changed // taken before the look, so that nothing falls between the two
		b.mu.Unlock()
		var message *Message
		pause, err := r.look(ctx)
		if err == nil {
			message, err = r.take(ctx, match, false)
		}
		switch {
		case message != nil:
			return message, nil
		case err == nil:
			looked, trouble, backoff = true, nil, b.pace.redial
		case !fault.Is(err, fault.Disconnected, fault.Timeout):
			return nil, err
		case ctx.Err() == nil || !looked && trouble == nil:
			trouble, changed, pause = err, nil, backoff
			backoff = min(2*backoff, 8*b.pace.redial)
		}
		select {
		case <-changed:
		case <-time.After(pause):
		case <-b.life.Done():
			return nil, errClosed
		case <-ctx.Done():
		}
		switch {
		case ctx.Err() == nil:
		case errors.Is(ctx.Err(), context.Canceled):
			return nil, fault.From(ctx.Err())
		case trouble != nil:
			return nil, fmt.Errorf("while waiting for a %s: %w", match, trouble)
		default:
			return nil, fault.New(fault.Timeout, "no new %s arrived in %s: %s. Check the match and the spam folder, or wait longer", match, time.Since(began).Round(100*time.Millisecond), r.seen())
		}
	}
}

// seen tells "nothing came" from "the match is wrong". It quotes no subject, which may hold a code.
func (r *Row) seen() string {
	r.box.mu.Lock()
	defer r.box.mu.Unlock()
	if len(r.heads) == 0 {
		return fmt.Sprintf("%s has no new mail", r.box.account.mailbox())
	}
	return fmt.Sprintf("%s has %d new, none left that matches", r.box.account.mailbox(), len(r.heads))
}

// look adds the new messages to heads, and gives the time until the next look is due.
func (r *Row) look(ctx context.Context) (time.Duration, error) {
	b := r.box
	return use(ctx, b, b.pace.answer, func(c *conn) (time.Duration, error) {
		pause := b.pace.poll
		if c.canIdle {
			pause = b.pace.recheck
		}
		now, err := b.still(c, r.start)
		if err != nil || now.uid <= r.next {
			return pause, err
		}
		all, err := c.fetch(r.next, now.uid-1, imap.FetchItemBodySection{Specifier: imap.PartSpecifierHeader, HeaderFields: matchedFields}, maxHeaders)
		if err != nil {
			return pause, err
		}
		b.mu.Lock()
		defer b.mu.Unlock()
		if len(r.heads)+len(all) > maxNew {
			return pause, fault.New(fault.LimitExceeded, "%s has more than %d new messages. Have the server sort the wanted mail into a folder, and read that", b.account.mailbox(), maxNew)
		}
		for _, got := range all {
			if !got.date.Before(r.notBefore) {
				r.heads = append(r.heads, readHead(got))
			}
		}
		r.next = now.uid
		return pause, nil
	})
}

// take loads the newest match, or else the oldest that the row has not taken. It gives nil when there is none.
func (r *Row) take(ctx context.Context, match Match, newest bool) (*Message, error) {
	b := r.box
	b.mu.Lock()
	matches := slices.DeleteFunc(slices.Clone(r.heads), func(h head) bool {
		return !match.fits(h) || !newest && b.owners[mark{r.start.validity, h.uid}] == r.id
	})
	b.mu.Unlock()
	if newest {
		slices.Reverse(matches)
	}
	for _, h := range matches {
		if h.size > maxMessage {
			return nil, fault.New(fault.LimitExceeded, "the %s is larger than %d MiB, the most that Rote reads", match, maxMessage>>20)
		}
		got, err := use(ctx, b, b.pace.download, func(c *conn) ([]fetched, error) {
			if _, err := b.still(c, r.start); err != nil { // the connection may be a new one
				return nil, err
			}
			return c.fetch(h.uid, h.uid, imap.FetchItemBodySection{}, maxMessage)
		})
		if err != nil {
			return nil, err
		}
		if len(got) == 0 { // deleted since the look
			continue
		}
		if !r.claim(h) {
			return nil, fault.New(fault.Conflict, "the %s fits another row too, so it may not be this row's. Match on something that differs from row to row, such as the address it is sent to, or run one row at a time", match)
		}
		message, err := Parse(got[0].data)
		r.load(message)
		return message, err
	}
	return nil, nil
}

// claim makes a message the row's own, unless another row has taken it or is waiting for one like it. To hand such
// messages out in order of arrival would be a guess, and might confirm one person's account with another's link.
func (r *Row) claim(h head) bool {
	b, place := r.box, mark{r.start.validity, h.uid}
	b.mu.Lock()
	defer b.mu.Unlock()
	if owner, taken := b.owners[place]; taken {
		return owner == r.id
	}
	for w := range b.waiting {
		if w.row != r && w.row.start.uid <= h.uid && w.match.fits(h) {
			b.owners[place] = 0 // nobody's
			return false
		}
	}
	b.owners[place] = r.id
	return true
}

func (r *Row) load(message *Message) {
	r.box.mu.Lock()
	defer r.box.mu.Unlock()
	r.current = message
}
