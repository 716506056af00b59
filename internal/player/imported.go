package player

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"time"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"rote/internal/fault"
	"rote/internal/macro"
	"rote/internal/page"
)

// This file holds the steps and options that keep the meaning of other tools' commands.

func (f *flow) failRow(step macro.Step, _ page.Query) error {
	message, err := f.scope().Fill(step.Value)
	if err != nil {
		return err
	}
	return fault.New(fault.InvalidArgument, "%.2000s", f.Page.Mask(message))
}

func (f *flow) logLine(step macro.Step, _ page.Query) error {
	line, err := f.scope().Fill(step.Value)
	if err == nil {
		f.log(fmt.Sprintf("%.2000s", f.Page.Mask(line)))
	}
	return err
}

func (f *flow) switchFrame(step macro.Step, q page.Query) error {
	if step.Value != "parent" {
		return f.Page.EnterFrame(f.ctx, q)
	}
	f.Page.LeaveFrame()
	return nil
}

func (f *flow) filledAssertion(value string, parse func(string) (macro.Assertion, error)) (macro.Assertion, error) {
	written, err := parse(value)
	if err != nil {
		return written, err
	}
	return f.scope().FillAssertion(written)
}

func (f *flow) useHandle(step macro.Step, q page.Query) (err error) {
	var handle string
	switch step.Value {
	case "current":
		handle, err = f.Page.Handle(f.ctx)
	case "opened":
		handle, err = f.Page.PopupHandle(f.ctx, q.Timeout)
	default:
		which, err := f.filledAssertion(step.Options.Which, macro.ParseWhich)
		if err != nil {
			return err
		}
		return f.Page.SwitchTab(f.ctx, which, q.Timeout)
	}
	if err == nil {
		f.set(step.Stores(), handle)
	}
	return err
}

func (f *flow) mouse(step macro.Step, q page.Query) error {
	offset, err := macro.ParseOffset(step.Options.Offset)
	switch {
	case err != nil:
		return err
	case step.Value == "down":
		return f.Page.MouseDown(f.ctx, q, offset)
	case step.Value == "up":
		return f.Page.MouseUp(f.ctx, q, offset)
	case step.Value == "out":
		return f.Page.MouseOut(f.ctx, q)
	default:
		return f.Page.MouseMove(f.ctx, q, offset)
	}
}

func (f *flow) chooseBy(step macro.Step, q page.Query) error {
	values, err := f.texts(step.Value)
	if err == nil && step.Options.By == "pattern" {
		var filled macro.Assertion
		filled, err = f.scope().FillAssertion(macro.Assertion{Kind: macro.AssertTextMatches, Arg: step.Value})
		values = []string{filled.Arg}
	}
	// To JavaScript, a blank cell would be the index 0.
	for i := 0; err == nil && step.Options.By == "index" && i < len(values); i++ {
		_, err = macro.ParseCount(values[i])
	}
	if err != nil {
		return err
	}
	return f.Page.Choose(f.ctx, q, values, page.Choosing{By: step.Options.By, Mode: step.Options.Mode})
}

// enterAnyhow does what a type step with anyField means for an element that is no text field, and reports whether it
// was one. The steps that take its place are held to their own rules on sending and on secrets.
func (f *flow) enterAnyhow(step macro.Step, q page.Query) (bool, error) {
	field, err := f.Page.FieldKind(f.ctx, q)
	adds := step.Options.AtCaret || (step.Options.Clear != nil && !*step.Options.Clear)
	if err != nil || field.Kind == "text" || (field.Kind == "other" && !adds) {
		return false, err
	}
	text, err := f.scope().Fill(step.Value)
	if err != nil {
		return true, err
	}
	var others []macro.Step
	instead := func(kind macro.StepType, value string, target *macro.Target) {
		others = append(others, macro.Step{
			Type: kind, Label: step.Label, Target: target, Value: value, Options: macro.Options{TimeoutMs: step.Options.TimeoutMs, Risky: step.Options.Risky},
		})
	}
	switch {
	case field.Kind == "file":
		instead(macro.Upload, step.Value, step.Target)
	case field.Kind == "select":
		instead(macro.Select, step.Value, step.Target)
		others[0].Options.By = step.Options.By
	case adds:
		target := step.Target
		for _, character := range text {
			instead(macro.Keypress, string(character), target)
			target = nil
		}
	case text != field.Value:
		// Recorders note a box's value after the click on it, which changes nothing. Any other text is an error.
		return false, nil
	}
	if step.Options.PressEnter {
		instead(macro.Keypress, "Enter", nil)
	}
	for _, other := range others {
		inputs := f.Page.Inputs()
		err := f.act(other)
		if f.sent = f.sent || f.Page.Inputs() != inputs; err != nil {
			return true, err
		}
	}
	return true, nil
}

func (f *flow) extractInfo(step macro.Step, q page.Query) (err error) {
	var value any
	switch what := step.Options.What; what {
	case "count":
		var count int
		count, err = f.Page.Count(f.ctx, q)
		value = json.Number(strconv.Itoa(count))
	case "checked":
		value, err = f.Page.IsChecked(f.ctx, q)
	default:
		var where page.Location
		where, err = f.Page.Where(f.ctx, q.Timeout)
		value = map[string]string{"title": where.Title, "url": where.URL}[what]
	}
	if err == nil {
		f.keep(step, value)
	}
	return err
}

func (f *flow) readRows(step macro.Step, _ page.Query) error {
	path, err := f.scope().Fill(step.Value)
	if err == nil {
		path, err = f.Files.Resolve(path)
	}
	if err != nil {
		return err
	}
	file, err := os.Open(path)
	if err != nil {
		return fault.New(fault.NotFound, "%v", err)
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), macro.MaxReadBytes+1))
	if len(text) > macro.MaxReadBytes {
		return fault.New(fault.LimitExceeded, "%s is over the limit of %d bytes; make it the macro's data instead", path, macro.MaxReadBytes)
	} else if err != nil || !utf8.Valid(text) {
		return fault.New(fault.InvalidArgument, "%s cannot be read as text; save it as UTF-8", path)
	}
	reader := csv.NewReader(bytes.NewReader(text))
	reader.FieldsPerRecord = -1
	records, err := reader.ReadAll()
	if err != nil {
		return fault.New(fault.InvalidArgument, "%s: %v", path, err)
	}
	rows := make([]any, len(records))
	for i, record := range records {
		cells := make([]any, len(record))
		for j, cell := range record {
			cells[j] = cell
		}
		rows[i] = cells
	}
	f.set(step.Stores(), rows)
	return nil
}

// evaluate runs code that should only compute. If it does more, it is held to the rules of runJs.
func (f *flow) evaluate(body string, timeout time.Duration) (json.RawMessage, error) {
	value, err := f.Page.Compute(f.ctx, body, f.vars.Unsealed(), timeout)
	if !errors.Is(err, page.ErrImpure) {
		return value, f.Page.MaskError(err)
	}
	if f.isDry() {
		return nil, errWouldSubmit
	}
	if err := f.announce(); err != nil {
		return nil, err
	}
	inputs := f.Page.Inputs()
	value, err = f.Page.RunScript(f.ctx, body, f.vars.Unsealed(), timeout)
	f.sent = f.sent || f.Page.Inputs() != inputs
	return value, f.Page.MaskError(err)
}

func (f *flow) compute(step macro.Step, q page.Query) error {
	value, err := f.evaluate(step.Value, q.Timeout)
	if err != nil {
		return err
	}
	return f.storeJSON(step, value)
}

func (f *flow) holdsInPage(expression string, timeout time.Duration) (bool, error) {
	body, err := f.Page.Condition(f.ctx, expression, timeout)
	if err != nil {
		return false, err
	}
	value, err := f.evaluate(body, timeout)
	return string(value) == "true", err
}

func (f *flow) assertScript(expression string, q page.Query) error {
	const between = 50 * time.Millisecond
	for end := time.Now().Add(q.Timeout); ; {
		holds, err := f.holdsInPage(expression, q.Timeout)
		if f.Page.NoteCheck(expression, strconv.FormatBool(holds)); holds || (err != nil && !fault.Is(err, fault.ScriptError)) {
			return err
		}
		switch {
		case time.Now().Before(end):
			if err := f.Page.Sleep(f.ctx, between); err != nil {
				return err
			}
		case err != nil:
			return fault.New(fault.AssertionFailed, "expected that %.200s, but after %s %v", expression, q.Timeout, err)
		default:
			return fault.New(fault.AssertionFailed, "expected that %.200s, but after %s it was false", expression, q.Timeout)
		}
	}
}
