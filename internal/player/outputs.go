package player

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"strings"

	"rote/internal/fault"
	"rote/internal/files"
	"rote/internal/macro"
	"rote/internal/page"
	"rote/internal/webhook"
)

// This file holds the steps that take something out of the page or the row.

// keep stores what a step has taken from outside. No saved secret gets into a variable this way, so none can be handed on.
func (f *flow) keep(step macro.Step, value any) {
	value, held := f.Page.MaskValue(value)
	if held {
		f.warn(fmt.Sprintf("%s holds *** in the place of a saved secret", step.Stores()))
	}
	f.store(step.Stores(), value)
}

func (f *flow) extract(step macro.Step, q page.Query) error {
	value, err := f.Page.ReadValue(f.ctx, q, step.Options.Attr)
	if err == nil {
		f.keep(step, value)
	}
	return err
}

func (f *flow) extractList(step macro.Step, q page.Query) error {
	texts, err := f.Page.ReadList(f.ctx, q, step.Options.Attr)
	if err != nil {
		return err
	}
	items := make([]any, len(texts))
	for i, text := range texts {
		items[i] = text
	}
	f.keep(step, items)
	return nil
}

func (f *flow) extractTable(step macro.Step, q page.Query) error {
	rows, err := f.Page.ReadTable(f.ctx, q)
	if err != nil {
		return err
	}
	return f.storeJSON(step, rows)
}

func (f *flow) runScript(step macro.Step, q page.Query) error {
	value, err := f.Page.RunScript(f.ctx, step.Value, f.vars.Unsealed(), q.Timeout)
	if err != nil {
		return err
	}
	return f.storeJSON(step, value)
}

func (f *flow) storeJSON(step macro.Step, raw json.RawMessage) error {
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber()
	var value any
	if err := decoder.Decode(&value); err != nil {
		return fault.New(fault.ScriptError, "cannot store the page's value: %v", err)
	}
	f.keep(step, value)
	return nil
}

func (f *flow) valueOf(step macro.Step) (any, error) {
	if step.Options.JSON {
		return f.scope().FillJSON(step.Value)
	}
	return f.scope().Value(step.Value)
}

func (f *flow) setVar(step macro.Step, _ page.Query) error {
	value, err := f.valueOf(step)
	if err == nil {
		f.store(step.Stores(), value)
	}
	return err
}

func (f *flow) screenshot(step macro.Step, q page.Query) error {
	name, err := f.scope().Fill(step.Value)
	if err != nil {
		return err
	}
	name = cmp.Or(strings.TrimSpace(name), fmt.Sprintf("row-%d-step-%d", f.result.Row, f.step))
	if !strings.HasSuffix(strings.ToLower(name), ".png") {
		name += ".png"
	}
	picture, err := f.Page.Screenshot(f.ctx, page.Shot{Element: q})
	if err != nil {
		return err
	}
	path, err := files.Place(f.Dir, name)
	if err != nil {
		return err
	}
	f.addFile(path)
	return os.WriteFile(path, picture.Data, 0o600)
}

func (f *flow) download(step macro.Step, q page.Query) error {
	name, err := f.scope().Fill(step.Value)
	if err != nil {
		return err
	}
	path, err := f.Page.Download(f.ctx, q, f.Dir, strings.TrimSpace(name))
	if err == nil {
		f.addFile(path)
	}
	return err
}

func (f *flow) webhook(step macro.Step, q page.Query) error {
	address, err := f.scope().FillURL(step.Value)
	if err != nil {
		return err
	}
	outcome, err := webhook.Post(f.ctx, address, f.vars.Unsealed(), q.Timeout, f.Page.CheckURL)
	if outcome != webhook.NotSent {
		f.sent, f.session.hasPosted = true, true
	}
	if err != nil && outcome != webhook.Unanswered {
		return refusal{err}
	}
	return err
}
