package player

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"rote/internal/files"
	"rote/internal/macro"
	"rote/internal/page"
	"rote/internal/sheet"
)

// This file holds the steps that recordings of Chrome's Recorder and of iMacros need.

func (f *flow) moveKey(step macro.Step, q page.Query) error {
	key, err := parsed(f, step.Value, macro.ParseKey)
	if err != nil {
		return err
	}
	return f.Page.MoveKey(f.ctx, key, step.Type == macro.KeyDown, q.Timeout)
}

// isHarmlessKey reports whether a dry run may take a keyDown or a keyUp.
func isHarmlessKey(step macro.Step) bool {
	key, err := macro.ParseKey(step.Value)
	isModifier := slices.Contains([]string{"Shift", "Control", "Alt", "Meta"}, key.Name)
	isTyping := step.Type == macro.KeyUp && key.Name != "Enter" && key.Name != " " && !key.Ctrl && !key.Alt && !key.Meta
	return err == nil && (isModifier || isTyping)
}

func (f *flow) scrollTo(step macro.Step, q page.Query) error {
	at, err := parsed(f, step.Value, macro.ParseOffset)
	if err == nil {
		at = cmp.Or(at, &macro.Offset{})
		_, err = f.Page.Scroll(f.ctx, q, &page.Scroll{To: "point", X: at.X, Y: at.Y})
	}
	return err
}

func (f *flow) switchTo(step macro.Step, q page.Query) error {
	which, err := f.scope().FillURL(step.Value)
	if err != nil {
		return err
	}
	return f.Page.SwitchTo(f.ctx, which, q.Timeout)
}

func (f *flow) throttle(step macro.Step, q page.Query) error {
	how, err := parsed(f, step.Value, macro.ParseNetwork)
	if err != nil {
		return err
	}
	return f.Page.Throttle(f.ctx, how, q.Timeout)
}

func (f *flow) clearCookies(step macro.Step, q page.Query) error {
	address, err := f.address(step.Value)
	if err != nil {
		return err
	}
	return f.Page.ClearCookies(f.ctx, address, q.Timeout)
}

func (f *flow) saveRow(step macro.Step, _ page.Query) error {
	value, err := f.valueOf(step)
	name, nameErr := f.scope().Fill(step.Options.File)
	if err = cmp.Or(err, nameErr); err != nil {
		return err
	}
	items, isList := value.([]any)
	if !isList {
		items = []any{value}
	}
	cells := make([]string, len(items))
	for i, item := range items {
		cells[i] = sheet.Guard(f.Page.Mask(macro.Text(item)))
	}
	var line bytes.Buffer
	if err := cmp.Or(csv.NewWriter(&line).WriteAll([][]string{cells}), os.MkdirAll(f.Dir, 0o700)); err != nil {
		return err
	}
	if name = files.SafeName(name); !strings.HasSuffix(strings.ToLower(name), ".csv") {
		name += ".csv"
	}
	path := filepath.Join(f.Dir, name)
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	if !slices.Contains(f.result.Files, path) {
		f.addFile(path)
	}
	// As one write, so that rows which run side by side do not mix.
	_, err = file.Write(line.Bytes())
	return errors.Join(err, file.Close())
}
