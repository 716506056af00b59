package player

import (
	"cmp"
	"context"
	"strconv"
	"strings"
	"time"

	"rote/internal/fault"
	"rote/internal/macro"
	"rote/internal/page"
)

const (
	// optionalPatience is how long an optional step waits for its element, unless it has a timeout of its own.
	optionalPatience = 2 * time.Second
	// openingTimeout bounds the opening of startUrl, which has no options to raise it with.
	openingTimeout = 30 * time.Second
)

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

func clicking(how page.Click) func(*flow, macro.Step, page.Query) error {
	return func(f *flow, step macro.Step, q page.Query) error {
		held, err := macro.ParseModifiers(step.Options.Modifiers)
		if err != nil {
			return err
		}
		offset, err := macro.ParseOffset(step.Options.Offset)
		switch {
		case err != nil:
			return err
		case step.Type == macro.Hover && offset != nil:
			return f.Page.MouseMove(f.ctx, q, offset)
		case step.Type == macro.Hover:
			return f.Page.Hover(f.ctx, q, page.Held(held))
		}
		return f.Page.Click(f.ctx, q, page.Click{Button: cmp.Or(page.Button(step.Options.Button), how.Button), Double: how.Double, Modifiers: page.Held(held), Offset: offset, Hold: time.Duration(step.Options.HoldMs) * time.Millisecond})
	}
}

func (f *flow) navigate(step macro.Step, q page.Query) error {
	address, err := f.address(step.Value)
	if err != nil {
		return err
	}
	if f.caller == nil && f.at == opening(f.macro) {
		return f.Page.Start(f.ctx, address, q.Timeout)
	}
	return f.Page.Navigate(f.ctx, address, q.Timeout)
}

func (f *flow) switchTab(step macro.Step, q page.Query) error {
	switch step.Value {
	case "new":
		return f.Page.OpenLikeTab(f.ctx)
	case "close":
		return f.Page.CloseTab(f.ctx, q.Timeout)
	case "closeOthers":
		return f.Page.CloseOtherTabs(f.ctx, q.Timeout)
	case "current", "opened", "switch":
		return f.useHandle(step, q)
	default:
		return f.Page.FollowPopup(f.ctx, q.Timeout)
	}
}

func (f *flow) drag(step macro.Step, q page.Query) error {
	to, err := f.scope().FillTarget(step.Options.To)
	if err != nil {
		return err
	}
	return f.Page.Drag(f.ctx, q, to)
}

func (f *flow) typeText(step macro.Step, q page.Query) error {
	value, err := f.scope().SealedValue(step.Value)
	if err != nil {
		return err
	}
	what := page.Typing{Text: macro.Text(value), Caret: page.Replace, Enter: step.Options.PressEnter}
	what.Sealed, _ = value.(macro.Sealed)
	if step.Options.Clear != nil && !*step.Options.Clear {
		what.Caret = page.Append
	}
	if step.Options.AtCaret {
		what.Caret = page.Keep
	}
	return f.Page.Type(f.ctx, q, what)
}

// texts fills a template that gives one text, or a list of them.
func (f *flow) texts(template string) ([]string, error) {
	value, err := f.scope().Value(template)
	items, isList := value.([]any)
	if !isList {
		return []string{macro.Text(value)}, err
	}
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = macro.Text(item)
	}
	return texts, err
}

func (f *flow) choose(step macro.Step, q page.Query) error {
	if step.Options.By != "" || step.Options.Mode != "" {
		return f.chooseBy(step, q)
	}
	values, err := f.texts(step.Value)
	if err != nil {
		return err
	}
	return f.Page.Select(f.ctx, q, values)
}

func (f *flow) check(step macro.Step, q page.Query) error {
	on, err := parsed(f, cmp.Or(step.Value, "yes"), macro.ParseYesNo)
	if err != nil {
		return err
	}
	return f.Page.Check(f.ctx, q, on)
}

func (f *flow) press(step macro.Step, q page.Query) error {
	key, err := parsed(f, step.Value, macro.ParseKey)
	if err != nil {
		return err
	}
	return f.Page.Press(f.ctx, q, key)
}

func (f *flow) scroll(step macro.Step, q page.Query) error {
	to, err := f.scope().Fill(step.Value)
	if err != nil {
		return err
	}
	var how *page.Scroll
	switch to = strings.ToLower(strings.TrimSpace(to)); {
	case to == "top" || to == "bottom":
		how = &page.Scroll{To: to}
	case to != "" || q.Target == nil:
		pixels, err := strconv.Atoi(to)
		if err != nil {
			return fault.New(fault.InvalidArgument, "%.40q is not top, bottom or a whole number of pixels", to)
		}
		how = &page.Scroll{Y: float64(pixels)}
	}
	_, err = f.Page.Scroll(f.ctx, q, how)
	return err
}

func (f *flow) upload(step macro.Step, q page.Query) error {
	paths, err := f.texts(step.Value)
	for i := 0; err == nil && i < len(paths); i++ {
		paths[i], err = f.Files.Resolve(paths[i])
	}
	if err != nil {
		return err
	}
	if len(paths) == 0 {
		return fault.New(fault.InvalidArgument, "the list of files is empty")
	}
	return f.Page.Upload(f.ctx, q, paths)
}

func (f *flow) planDialog(step macro.Step, _ page.Query) error {
	answer := page.DialogAnswer{Accept: step.Value == "accept"}
	if step.Options.Text != "" {
		text, err := f.scope().Fill(step.Options.Text)
		if err != nil {
			return err
		}
		answer.Text = &text
	}
	if step.Options.Expect != "" {
		expect, err := f.filledAssertion(step.Options.Expect, macro.ParseExpectation)
		if err != nil {
			return err
		}
		answer.Expect = &expect
	}
	f.Page.PlanDialog(answer)
	return nil
}

func (f *flow) copyText(step macro.Step, q page.Query) error {
	text, err := f.scope().Fill(step.Value)
	if err != nil {
		return err
	}
	return f.Page.Copy(f.ctx, text, q.Timeout)
}

func (f *flow) sleep(step macro.Step, _ page.Query) error {
	ms, err := parsed(f, step.Value, macro.ParseCount)
	if err != nil {
		return err
	}
	if ms > macro.MaxWaitMs {
		return fault.New(fault.LimitExceeded, "the wait is %d milliseconds, and the limit is %d", ms, macro.MaxWaitMs)
	}
	return f.Page.Sleep(f.ctx, time.Duration(ms)*time.Millisecond)
}

func (f *flow) waitFor(step macro.Step, q page.Query) error {
	if step.Value == "hidden" {
		return f.Page.WaitFor(f.ctx, page.Query{Target: q.Target, Timeout: q.Timeout}, page.Hidden)
	}
	return f.Page.WaitVisible(f.ctx, q)
}
