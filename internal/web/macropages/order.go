package macropages

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"rote/internal/fault"
	"rote/internal/jobs"
	"rote/internal/sheet"
	"rote/internal/web/ui"
)

// This file has the fields of the form that orders a run.

// readOrder gives all that it can read, with the first error.
func readOrder(sent url.Values) (jobs.Order, error) {
	o := jobs.Order{
		Ticket: sent.Get("ticket"), Key: sent.Get("key"), OnError: jobs.OnError(sent.Get("onError")), IsDry: sent.Get("do") == "dry",
		Reading: jobs.Reading{Upload: sent.Get("upload"), Sheet: sent.Get("sheet"), Encoding: sent.Get("encoding"), Delimiter: sent.Get("delimiter")},
		Repeats: jobs.Repeats(sent.Get("repeats")), Chosen: map[string]string{}, Values: map[string]string{},
	}
	for field := range sent {
		source := sent.Get(field)
		name, isSource := strings.CutPrefix(field, "source.")
		if column, isColumn := strings.CutPrefix(source, fromColumn); isSource && isColumn {
			o.Chosen[name] = column
		} else if value := sent.Get("value." + name); isSource && source == leftEmpty && o.Upload != "" {
			o.Values[name] = ""
		} else if isSource && (value != "" || source == leftEmpty) {
			o.Values[name] = value
		}
	}
	var failure error
	number := func(field, label string) int {
		text := strings.TrimSpace(sent.Get(field))
		n, err := strconv.Atoi(cmp.Or(text, "0"))
		if err != nil || (n < 1 && text != "") {
			failure = cmp.Or(failure, error(fault.New(fault.InvalidArgument, "“%s” must be a whole number from 1, not %.40q", label, text)))
		}
		return max(n, 0)
	}
	o.HeaderRow, o.Parallel = number("headerRow", "Header row"), number("parallel", "Rows at once")
	if rate := number("rate", "Rows a minute"); rate > 0 {
		o.Interval = time.Minute / time.Duration(rate)
	}
	if rows := strings.TrimSpace(sent.Get("rows")); rows != "" && failure == nil {
		if o.Only, failure = jobs.ParseRange(rows); failure != nil {
			failure = fmt.Errorf("“Only these rows”: %w", failure)
		}
	}
	return o, failure
}

// fieldsOf gives the form as it was for a run. After a real one, the person has to say which rows come next.
func fieldsOf(o jobs.Order) url.Values {
	whole := func(n int) string { return map[bool]string{true: strconv.Itoa(n)}[n > 0] }
	sent := url.Values{
		"upload": {o.Upload}, "sheet": {o.Sheet}, "encoding": {o.Encoding}, "delimiter": {o.Delimiter}, "headerRow": {whole(o.HeaderRow)},
		"key": {o.Key}, "parallel": {whole(o.Parallel)}, "onError": {string(o.OnError)},
	}
	if o.IsDry {
		sent.Set("rows", o.Only.String())
	}
	if o.Interval > 0 {
		sent.Set("rate", whole(int(time.Minute/o.Interval)))
	}
	for name, column := range o.Chosen {
		sent.Set("source."+name, fromColumn+column)
	}
	for name, value := range o.Values {
		if sent.Set("value."+name, value); value == "" {
			sent.Set("source."+name, leftEmpty)
		}
	}
	return sent
}

func newTicket() string { return rand.Text() }

// isSecretField is true for a field whose text is never sent back to the browser.
func isSecretField(name string) bool {
	return strings.HasPrefix(name, "value.") && jobs.IsSecretName(name)
}

// field is a control that holds what was sent.
func (s setup) field(f ui.Field) ui.Field {
	f.Value = s.sent.Get(f.Name)
	return f
}

// sourceOf gives what fills a variable, with the choices for it. A column of its name cannot be switched off.
func (s setup) sourceOf(input jobs.Input) (ui.Field, []ui.Option) {
	field := ui.Field{Name: "source." + input.Name, Label: "Column for " + input.Name, Value: fromColumn + input.Column, HideLabel: true}
	var options []ui.Option
	if named, _ := sheet.Match(s.Columns, []string{input.Name}); len(named) == 0 {
		options = []ui.Option{{Label: "No column: one value for all rows"}, {Value: leftEmpty, Label: "No column: leave it empty"}}
	}
	if input.Column == "" {
		field.Value = map[bool]string{true: leftEmpty}[s.sent.Get(field.Name) == leftEmpty]
	}
	for _, column := range s.Columns {
		options = append(options, ui.Option{Value: fromColumn + column, Label: ui.Shorten(column, maxCellChars)})
	}
	return field, options
}

func (s setup) isMissing(input jobs.Input) bool {
	return input.Column == "" && !input.HasDefault && s.sent.Get("source."+input.Name) != leftEmpty && s.sent.Get("value."+input.Name) == ""
}

func (s setup) missing() (names []string) {
	for _, input := range s.Inputs {
		if s.isMissing(input) {
			names = append(names, "“"+input.Name+"”")
		}
	}
	return names
}

func (s setup) valueField(input jobs.Input, label string) ui.Field {
	f := s.field(ui.Field{Name: "value." + input.Name, Label: label, Placeholder: input.Default, Autocomplete: "off"})
	if input.IsSecret() {
		f.Type = "password"
	}
	return f
}

// used gives the places of the columns that the macro reads, or of all for one that names none.
func (s setup) used() (places []int, unused []string) {
	for at, column := range s.Columns {
		if len(s.Inputs) == 0 || slices.ContainsFunc(s.Inputs, func(input jobs.Input) bool { return input.Column == column }) {
			places = append(places, at)
		} else {
			unused = append(unused, column)
		}
	}
	return places, unused
}

func (s setup) keyOptions() (options []ui.Option) {
	if s.m.DataSource == nil || s.m.DataSource.Key == "" {
		options = []ui.Option{{Label: "None"}}
	}
	for _, column := range s.Columns {
		options = append(options, ui.Option{Value: column, Label: ui.Shorten(column, maxCellChars)})
	}
	if key := s.sent.Get("key"); key != "" && !slices.Contains(s.Columns, key) {
		options = append(options, ui.Option{Value: key, Label: key + " (not in this file)"})
	}
	return options
}

func (s setup) sheetOptions() []ui.Option {
	options := []ui.Option{{Label: "The one that has data"}}
	for _, name := range s.Sheets {
		options = append(options, ui.Option{Value: name})
	}
	return options
}

var (
	encodings = []ui.Option{
		{Label: "Unicode (UTF-8)"},
		{Value: "windows-1252", Label: "Western European (Windows)"},
		{Value: "macintosh", Label: "Western European (Mac)"},
		{Value: "windows-1250", Label: "Central European (Windows)"},
		{Value: "windows-1251", Label: "Cyrillic (Windows)"},
		{Value: "windows-1253", Label: "Greek (Windows)"},
		{Value: "windows-1254", Label: "Turkish (Windows)"},
		{Value: "windows-1255", Label: "Hebrew (Windows)"},
		{Value: "windows-1256", Label: "Arabic (Windows)"},
		{Value: "shift_jis", Label: "Japanese (Shift JIS)"},
		{Value: "gbk", Label: "Simplified Chinese (GBK)"},
		{Value: "big5", Label: "Traditional Chinese (Big5)"},
		{Value: "euc-kr", Label: "Korean"},
		{Value: "utf-16le", Label: "Unicode (UTF-16)"},
	}
	separators = []ui.Option{{Label: "Whichever fits"}, {Value: "comma"}, {Value: "semicolon"}, {Value: "tab"}, {Value: "pipe"}}
	onErrors   = []ui.Option{
		{Value: string(jobs.Ask), Label: "Wait, and ask me"},
		{Value: string(jobs.SkipRow), Label: "Fail the row, and go on"},
		{Value: string(jobs.StopRun), Label: "Stop the run"},
	}
)
