package mail

import (
	"cmp"
	"io"
	"slices"
	"time"

	"github.com/emersion/go-imap/v2"
	"github.com/emersion/go-imap/v2/imapclient"

	"rote/internal/fault"
)

const (
	maxMessage = 40 << 20 // 25 MB of attachments, the usual cap, in base64
	maxHeaders = 32 << 10 // of the fields that are matched
	maxNew     = 5000     // messages since a row began
)

// mark is a place in a mailbox. UIDs only grow while the validity stays, so it needs no clock.
type mark struct {
	validity uint32
	uid      imap.UID
}

// examine opens the mailbox read-only and gives the place of the next message to come. It is asked anew each time
// because STATUS may be stale for the mailbox that is open.
func (b *Box) examine(c *conn) (mark, error) {
	a := b.account
	data, err := c.Select(a.mailbox(), &imap.SelectOptions{ReadOnly: true}).Wait()
	if refusal(err) {
		return mark{}, fault.New(fault.NotFound, "%s has no mailbox %q that can be opened: %s. Give the folder's whole name, such as INBOX or INBOX/Codes", a, a.mailbox(), a.said(err))
	} else if err != nil {
		return mark{}, err
	}
	now := mark{data.UIDValidity, max(data.UIDNext, 1)}
	if data.UIDNext == 0 && data.NumMessages > 0 { // older servers leave it out
		last, err := c.Fetch(imap.SeqSetNum(data.NumMessages), &imap.FetchOptions{UID: true}).Collect()
		if err != nil || len(last) == 0 {
			return mark{}, cmp.Or(err, io.ErrUnexpectedEOF)
		}
		now.uid = last[0].UID + 1
	}
	// News that comes as part of this answer reaches no handler, and other rows may be waiting for it.
	if now != b.last {
		b.last = now
		b.wake()
	}
	return now, nil
}

// still is examine for a row, whose mark means nothing once the server has renumbered the mailbox.
func (b *Box) still(c *conn, since mark) (mark, error) {
	now, err := b.examine(c)
	if err == nil && now.validity != since.validity {
		err = fault.New(fault.Conflict, "the server renumbered the mailbox %q after this row began, so new mail cannot be told from old. Run the row again", b.account.mailbox())
	}
	return now, err
}

type fetched struct {
	uid  imap.UID
	date time.Time
	size int64
	data []byte
}

// fetch gives up to limit bytes of a section of each message from first to last, oldest first.
func (c *conn) fetch(first, last imap.UID, section imap.FetchItemBodySection, limit int64) ([]fetched, error) {
	section.Peek, section.Partial = true, &imap.SectionPartial{Size: limit}
	cmd := c.Fetch(imap.UIDSet{{Start: first, Stop: last}}, &imap.FetchOptions{
		UID: true, InternalDate: true, RFC822Size: true, BodySection: []*imap.FetchItemBodySection{&section},
	})
	defer cmd.Close()
	var all []fetched
	for message := cmd.Next(); message != nil && len(all) <= maxNew; message = cmd.Next() {
		var got fetched
		for item := message.Next(); item != nil; item = message.Next() {
			switch item := item.(type) {
			case imapclient.FetchItemDataUID:
				got.uid = item.UID
			case imapclient.FetchItemDataInternalDate:
				got.date = item.Time
			case imapclient.FetchItemDataRFC822Size:
				got.size = item.Size
			case imapclient.FetchItemDataBodySection:
				if item.Literal != nil {
					var err error
					if got.data, err = io.ReadAll(io.LimitReader(item.Literal, limit)); err != nil {
						return nil, err
					}
				}
			}
		}
		// Without data it is news of another client's flags, or a message that was just deleted.
		if got.data != nil && got.uid >= first && got.uid <= last {
			all = append(all, got)
		}
	}
	slices.SortFunc(all, func(a, b fetched) int { return cmp.Compare(a.uid, b.uid) })
	return all, cmd.Close()
}
