package player

import (
	"cmp"
	"context"
	"time"

	"rote/internal/fault"
	"rote/internal/macro"
	"rote/internal/page"
)

// This file holds what every step passes on its way to the page: the login, a dry run, and the word that it may send.

// optionalPatience is how long an optional step waits for its element, unless it has a timeout of its own.
const optionalPatience = 2 * time.Second

func (f *flow) query(step macro.Step) (page.Query, error) {
	target, err := f.scope().FillTarget(step.Target)
	patience := cmp.Or(time.Duration(step.Options.TimeoutMs)*time.Millisecond, optionalPatience)
	return page.Query{
		Target: target, Timeout: step.Timeout(), Optional: step.Options.Optional && target != nil, AbsentAfter: patience,
		Live: step.Options.Live, AtCaret: step.Options.AtCaret,
	}, err
}

// perform runs a step once.
func (f *flow) perform(step macro.Step) error {
	if step.Target == nil && !step.MaySend() && step.Type != macro.Assert {
		return f.act(step)
	}
	if err := f.checkSession(); err != nil {
		return err
	}
	err := f.act(step)
	if err != nil && !isInterruption(err) && !fault.Is(err, fault.DialogOpen) && f.checkSession() != nil && f.session.hasEnded {
		return context.Cause(f.ctx)
	}
	return err
}

func (f *flow) act(step macro.Step) error {
	if steers, err := f.steer(step); steers {
		return err
	}
	q, err := f.query(step)
	if err != nil {
		return err
	}
	if step.Options.AnyField {
		if isDone, err := f.enterAnyhow(step, q); isDone || err != nil {
			return f.Page.MaskError(err)
		}
	}
	// What is dragged may be stored at any move.
	if step.Type == macro.Hover && f.Page.IsHolding() {
		step.Type, step.Value = macro.Mouse, "move"
	}
	if f.isDry() {
		if err := f.stopShort(step, q); err != nil {
			return f.Page.MaskError(err)
		}
	}
	if step.MaySend() {
		if err := f.announce(); err != nil {
			return err
		}
	}
	do := performers[step.Type]
	if do == nil {
		return fault.New(fault.Internal, "the step type %s has no performer", step.Type)
	}
	return f.Page.MaskError(do(f, step, q))
}

// announce is called before anything that may send.
func (r *row) announce() (err error) {
	if !r.announced {
		err = r.Host.Sending(r.result.Row)
		r.announced = err == nil
	}
	return err
}

var performers = map[macro.StepType]func(*flow, macro.Step, page.Query) error{
	macro.Navigate: (*flow).navigate,
	macro.Back:     func(f *flow, _ macro.Step, q page.Query) error { return f.Page.Back(f.ctx, q.Timeout) },
	macro.Forward:  func(f *flow, _ macro.Step, q page.Query) error { return f.Page.Forward(f.ctx, q.Timeout) },
	macro.Reload:   func(f *flow, _ macro.Step, q page.Query) error { return f.Page.Reload(f.ctx, q.Timeout) },
	macro.Tab:      (*flow).switchTab,
	macro.Frame:    (*flow).switchFrame,

	macro.Click:      clicking(page.Click{}),
	macro.DblClick:   clicking(page.Click{Double: true}),
	macro.RightClick: clicking(page.Click{Button: page.RightButton}),
	macro.Hover:      clicking(page.Click{}),
	macro.Drag:       (*flow).drag,
	macro.Type:       (*flow).typeText,
	macro.Select:     (*flow).choose,
	macro.Check:      (*flow).check,
	macro.Keypress:   (*flow).press,
	macro.Scroll:     (*flow).scroll,
	macro.Upload:     (*flow).upload,
	macro.Dialog:     (*flow).planDialog,
	macro.Clipboard:  (*flow).copyText,

	macro.Wait:    (*flow).sleep,
	macro.WaitFor: (*flow).waitFor,
	macro.Assert:  (*flow).assert,
	macro.Pause:   func(f *flow, step macro.Step, _ page.Query) error { return f.consult(step) },
	macro.Prompt:  func(f *flow, step macro.Step, _ page.Query) error { return f.consult(step) },

	macro.Extract:      (*flow).extract,
	macro.ExtractList:  (*flow).extractList,
	macro.ExtractTable: (*flow).extractTable,
	macro.SetVar:       (*flow).setVar,
	macro.RunJS:        (*flow).runScript,
	macro.Screenshot:   (*flow).screenshot,
	macro.Download:     (*flow).download,
	macro.Webhook:      (*flow).webhook,
	macro.AIDecide:     (*flow).decide,

	macro.Request:  (*flow).request,
	macro.Mock:     (*flow).mock,
	macro.Viewport: (*flow).setViewport,

	macro.Fail:        (*flow).failRow,
	macro.Log:         (*flow).logLine,
	macro.Compute:     (*flow).compute,
	macro.Mouse:       (*flow).mouse,
	macro.Submit:      func(f *flow, _ macro.Step, q page.Query) error { return f.Page.Submit(f.ctx, q) },
	macro.ExtractInfo: (*flow).extractInfo,
	macro.ReadRows:    (*flow).readRows,

	macro.KeyDown:           (*flow).moveKey,
	macro.KeyUp:             (*flow).moveKey,
	macro.WaitForNavigation: func(f *flow, _ macro.Step, q page.Query) error { return f.Page.AwaitMove(f.ctx, q.Timeout) },
	macro.ScrollTo:          (*flow).scrollTo,
	macro.SwitchTo:          (*flow).switchTo,
	macro.Network:           (*flow).throttle,
	macro.ClearCookies:      (*flow).clearCookies,
	macro.SaveRow:           (*flow).saveRow,

	macro.MailWait: (*flow).readMail,
	macro.MailRead: (*flow).readMail,
	macro.MailOTP:  (*flow).readMail,
	macro.MailLink: (*flow).readMail,
	macro.MailText: (*flow).readMail,
}
