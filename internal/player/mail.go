package player

import (
	"context"
	"fmt"

	"rote/internal/fault"
	"rote/internal/macro"
	"rote/internal/mail"
	"rote/internal/page"
)

// inbox is a row's view of the mailboxes.
type inbox struct {
	rows map[string]*mail.Row
	// loaded is the one whose message the last mail step took.
	loaded *mail.Row
}

// markMail is called before a row's first step, so that no earlier message is taken for the row's.
func (r *row) markMail() error {
	r.inbox.rows = map[string]*mail.Row{}
	for account, box := range r.Mailboxes {
		row, err := box.Begin(r.ctx)
		if err != nil {
			r.place = "opening the mailbox"
			return refusal{err}
		}
		r.inbox.rows[account] = row
	}
	return nil
}

func (f *flow) loadMail(step macro.Step) (err error) {
	filter, err := f.scope().FillMail(step)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(f.ctx, step.Timeout())
	defer cancel()
	row, match := f.inbox.rows[filter.Account], mail.Match{From: filter.From, To: filter.To, Subject: filter.Subject}
	f.inbox.loaded = row
	if step.Type != macro.MailWait {
		_, err = row.Read(ctx, match)
	}
	if step.Type == macro.MailWait || (step.Type != macro.MailRead && fault.Is(err, fault.NotFound)) {
		_, err = row.Wait(ctx, match)
	}
	if f.ctx.Err() != nil {
		return context.Cause(f.ctx)
	} else if err != nil {
		return refusal{err}
	}
	return nil
}

func (f *flow) readMail(step macro.Step, _ page.Query) error {
	if step.ReadsMailbox() {
		if err := f.loadMail(step); err != nil || step.Stores() == "" {
			return err
		}
	}
	if f.inbox.loaded == nil {
		return fault.New(fault.InvalidArgument, "no message is loaded; put a mailWait before this step")
	}
	message, err := f.inbox.loaded.Current()
	if err != nil {
		return err
	}
	text := message.Text
	switch step.Type {
	case macro.MailOTP:
		text, err = message.Code(step.Options.Pattern)
	case macro.MailLink:
		if text, err = f.scope().Fill(step.Options.Contains); err == nil {
			text, err = message.Link(text)
		}
	}
	if err != nil {
		return fmt.Errorf("in the message from %.100q: %w", message.From, err)
	}
	f.keep(step, text)
	return nil
}
