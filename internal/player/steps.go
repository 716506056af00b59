package player

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"rote/internal/fault"
	"rote/internal/macro"
	"rote/internal/page"
)

// This file holds the steps that move about, give input and wait.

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
		return f.Page.Click(f.ctx, q, page.Click{
			Button: cmp.Or(page.Button(step.Options.Button), how.Button), Double: how.Double, Modifiers: page.Held(held),
			Offset: offset, Hold: time.Duration(step.Options.HoldMs) * time.Millisecond,
		})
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
	what := page.Typing{Text: macro.Text(value), Caret: page.Replace, Enter: step.Options.PressEnter, Step: f.place}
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
