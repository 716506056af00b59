package page

import (
	"context"
	"fmt"
	"time"

	cdppage "github.com/chromedp/cdproto/page"

	"rote/internal/cdp"
	"rote/internal/fault"
	"rote/internal/macro"
	"rote/internal/snip"
)

// Dialog is a native dialog that holds its page still.
type Dialog struct {
	TabID TabID `json:"tabId"`
	// Type is alert, confirm, prompt or beforeunload.
	Type    string `json:"type"`
	Message string `json:"message"`
	// Default is the text that a prompt proposes.
	Default string `json:"default,omitempty"`

	// said is all of the message.
	said     string
	proposed string
	tab      *Tab
	frame    frameID
	// streak counts this dialog and those that came before it without a pause.
	streak int
	// open ends when the dialog closes.
	open   context.Context
	closed context.CancelFunc
}

// DialogAnswer is OK or Cancel.
type DialogAnswer struct {
	Accept bool
	// Text answers a prompt. With nil, the prompt's own proposal does.
	Text *string
	// Expect, if set, is what the message must be. A dialog with another is dismissed, and is an error.
	Expect *macro.Assertion
}

func (d Dialog) isLeave() bool { return d.Type == string(cdppage.DialogTypeBeforeunload) }

func (d Dialog) String() string {
	if d.isLeave() {
		return "the question whether to leave the page"
	}
	return fmt.Sprintf("the %s %q", d.Type, d.Message)
}

func (t *Tab) onDialogOpened(e cdppage.EventJavascriptDialogOpening) {
	t.dialog = &Dialog{TabID: t.ID, Type: string(e.Type), Message: snip.To(t.secrets.hide(e.Message), 500), Default: snip.To(e.DefaultPrompt, 200), said: t.secrets.hide(e.Message), proposed: e.DefaultPrompt, tab: t, frame: e.FrameID}
	t.dialog.open, t.dialog.closed = context.WithCancel(t.life)
	if t.dialog.streak = 1; time.Since(t.lastDialog.closed) < dialogPause {
		t.dialog.streak += t.lastDialog.streak
	}
}

func (t *Tab) onDialogClosed(e cdppage.EventJavascriptDialogClosed) {
	if t.dialog == nil {
		return
	}
	if f := t.frames[t.dialog.frame]; f != nil && t.dialog.isLeave() && !e.Result {
		t.abandon(f)
	}
	t.dialog.closed()
	t.dialog, t.lastDialog.closed, t.lastDialog.streak = nil, time.Now(), t.dialog.streak
}

func (t *Tab) openDialog() *Dialog {
	if t.failure() != nil {
		return nil
	}
	return read(t, func() *Dialog { return t.dialog })
}

// dialogNextDoor gives a dialog of a popup or an opener. Those often share this tab's process, and hold it still.
func (o *op) dialogNextDoor() *Dialog {
	for _, tab := range o.driver.followed() {
		if dialog := tab.openDialog(); dialog != nil && (tab.opener == o.tab || o.tab.opener == tab) {
			return dialog
		}
	}
	return nil
}

// PlanDialog sets the answer to the next dialog. Answers that are planned with no input between them go to one
// dialog after another. Any other replaces those that were not used.
func (p *Page) PlanDialog(answer DialogAnswer) {
	if p.plannedAt != p.inputs {
		p.planned, p.plannedAt = nil, p.inputs
	}
	p.planned = append(p.planned, answer)
}

// meet gets an open dialog answered, or fails.
func (o *op) meet(d *Dialog) error {
	isLeave := d.isLeave()
	var answer DialogAnswer
	switch {
	case len(o.planned) > 0:
		answer, o.planned = o.planned[0], o.planned[1:]
		if err := d.check(answer.Expect); err != nil {
			o.planned = nil
			d.answer(DialogAnswer{})
			return err
		}
	case isLeave && (o.leaving || o.AlwaysLeaves):
		answer.Accept = true
	case o.flees(d):
	case o.OnDialog == nil && d.streak > 1:
		return fault.New(fault.DialogOpen, "tab %d is held by %s, the last of %d in a row; answer it with handle-dialog, or navigate to be rid of them", d.tab.ID, d, d.streak)
	case o.OnDialog == nil:
		return fault.New(fault.DialogOpen, "tab %d is held by %s; answer it with handle-dialog", d.tab.ID, d)
	case d.Type == string(cdppage.DialogTypeAlert):
		answer.Accept = true
	default:
		ctx, cancel := context.WithCancel(o.ctx)
		defer cancel()
		defer context.AfterFunc(d.open, cancel)()
		defer o.departure.excuse()
		o.wasAsked = d
		var err error
		if answer, err = o.OnDialog(ctx, *d); d.open.Err() != nil && o.ctx.Err() == nil {
			o.note(d.String() + " was answered in the browser")
			return nil
		} else if err != nil {
			d.answer(DialogAnswer{})
			return err
		}
	}
	o.stayed = o.stayed || (isLeave && !answer.Accept)
	o.note(map[bool]string{true: "accepted ", false: "dismissed "}[answer.Accept] + d.String())
	d.answer(answer)
	return nil
}

func (d *Dialog) check(expect *macro.Assertion) error {
	if expect == nil {
		return nil
	}
	c := claim{Assertion: *expect}
	if err := c.prepare(); err != nil || c.fits(tidy(d.said)) != c.Not {
		return err
	}
	return fault.New(fault.AssertionFailed, "expected %s of the dialog, but the page showed %s, which was dismissed", &c, d)
}

// answer returns when the dialog has closed.
func (d *Dialog) answer(answer DialogAnswer) {
	params := cdppage.HandleJavaScriptDialogParams{Accept: answer.Accept, PromptText: d.proposed}
	if answer.Text != nil {
		params.PromptText = *answer.Text
	}
	t := d.tab
	ctx, cancel := context.WithTimeout(d.open, minPatience)
	defer cancel()
	_, _ = cdp.Call(ctx, t.session, cdppage.HandleJavaScriptDialog, params)
	// Chrome does not tell of a dialog that went with its frame.
	t.update(func() {
		if t.dialog == d {
			t.onDialogClosed(cdppage.EventJavascriptDialogClosed{Result: answer.Accept})
		}
	})
}
