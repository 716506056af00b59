package macropages

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"rote/internal/fault"
	"rote/internal/jobs"
	"rote/internal/macro"
	"rote/internal/sheet"
	"rote/internal/web/ui"
)

// This file leads from a spreadsheet to a run.

// A variable's source is a column, marked by this prefix, or leftEmpty, or else its value.
const (
	fromColumn = "column:"
	leftEmpty  = "empty"
)

// setup is the form that orders a run.
type setup struct {
	m jobs.Saved
	jobs.Preview
	// sent holds the form's fields as they stand.
	sent        url.Values
	canShowSite bool
}

// flagWords has the form's name for each flag that an error of package sheet may recommend.
var flagWords = strings.NewReplacer(
	"choose with --sheet, by name or number", "choose one", "--sheet", "“Sheet”", "--encoding windows-1252", "“Western European (Windows)”",
	"--encoding", "“Encoding”", "--delimiter", "“Separator”", "--header-row -1 if there is no header", "the file a first row that names its columns",
	"--header-row", "“Header row”", "--columns", "rote run --columns",
)

func (p *pages) upload(r *ui.Request) (ui.View, error) {
	file, header, err := r.FormFile("file")
	if err != nil {
		return ui.View{}, fault.New(fault.InvalidArgument, "choose a file first")
	}
	defer file.Close()
	id, err := p.Jobs.AddUpload(header.Filename, file)
	return ui.Redirect(ui.WithQuery(macroPath(r.PathValue("id"), "run"), "upload", id), ""), err
}

func (p *pages) setup(r *ui.Request) (ui.View, error) {
	if _, sent := r.Failure(); sent.Has("ticket") {
		return p.setupFor(r, sent)
	}
	return p.setupFor(r, r.URL.Query())
}

func (p *pages) setupFor(r *ui.Request, sent url.Values) (ui.View, error) {
	m, err := p.shown(r)
	if err != nil {
		return ui.View{}, err
	}
	s := setup{m: m, sent: sent, canShowSite: p.Jobs.CanShowBrowser() && jobs.FirstPage(m.Macro) != ""}
	if s.Inputs, err = p.Jobs.Inputs(r.Context(), m); err != nil {
		return ui.View{}, err
	}
	if sent.Get("upload") == "" {
		return underMacro(m, "Run", choosePage(s, "")), nil
	}
	if !sent.Has("key") {
		if err := p.recallChoices(r, m, sent); err != nil {
			return ui.View{}, err
		}
	}
	// What is wrong with the other fields is told when the run is ordered.
	order, _ := readOrder(sent)
	preview, err := p.Jobs.Preview(r.Context(), m, order.Reading, order.Chosen, order.Key)
	if fault.Is(err, fault.NotFound) {
		sent.Del("upload")
		return underMacro(m, "Run", choosePage(s, ui.Sentence(err.Error())+".")), nil
	}
	s.Preview = preview
	if found, _ := sheet.Match(s.Columns, []string{order.Key}); len(found) > 0 {
		sent.Set("key", s.Columns[found[order.Key]])
	}
	return underMacro(m, "Run", previewPage(s)), err
}

// recallChoices begins a new file with the key and the columns of the last run over one.
func (p *pages) recallChoices(r *ui.Request, m jobs.Saved, sent url.Values) error {
	runs, err := p.Jobs.Overviews(r.Context(), m.ID, 0, runsAtOnce)
	var last jobs.Order
	if at := slices.IndexFunc(runs, func(o jobs.Overview) bool { return o.Order.Name != "" }); at >= 0 {
		last = runs[at].Order
	}
	sent.Set("key", cmp.Or(last.Key, cmp.Or(m.DataSource, &macro.DataSource{}).Key))
	for name, column := range last.Chosen {
		sent.Set("source."+name, fromColumn+column)
	}
	return err
}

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
	if rate := number("rate", "Rows a minute at most"); rate > 0 {
		o.Interval = time.Minute / time.Duration(rate)
	}
	if rows := strings.TrimSpace(sent.Get("rows")); rows != "" && failure == nil {
		if o.Only, failure = jobs.ParseRange(rows); failure != nil {
			failure = fmt.Errorf("“Only these rows”: %w", failure)
		}
	}
	return o, failure
}

// setupAddress leads to the form as it was for a run, but for the values that were typed.
func setupAddress(run jobs.Overview) string {
	o, whole := run.Order, func(n int) string { return map[bool]string{true: strconv.Itoa(n)}[n > 0] }
	query := url.Values{
		"upload": {o.Upload}, "sheet": {o.Sheet}, "encoding": {o.Encoding}, "delimiter": {o.Delimiter}, "headerRow": {whole(o.HeaderRow)},
		"key": {o.Key}, "parallel": {whole(o.Parallel)}, "onError": {string(o.OnError)},
	}
	if run.IsDry {
		query.Set("rows", o.Only.String())
	}
	if o.Interval > 0 {
		query.Set("rate", whole(int(time.Minute/o.Interval)))
	}
	for name, column := range o.Chosen {
		query.Set("source."+name, fromColumn+column)
	}
	return macroPath(run.MacroID, "run") + "?" + query.Encode()
}

func (p *pages) start(r *ui.Request) (ui.View, error) {
	if action := r.Field("do"); action != "run" && action != "dry" {
		return p.setupFor(r, r.PostForm)
	}
	order, err := readOrder(r.PostForm)
	if err != nil {
		return ui.View{}, err
	}
	id, err := p.Jobs.Begin(r.Context(), r.PathValue("id"), order)
	if repeat, isRepeat := errors.AsType[*jobs.Repeat](err); isRepeat {
		m, err := p.shown(r)
		if err != nil {
			return ui.View{}, err
		}
		view := underMacro(m, "This would send rows a second time", repeatPage(m, repeat, r.PostForm))
		view.Status = http.StatusConflict
		return view, nil
	} else if err != nil {
		return ui.View{}, fault.New(fault.From(err).Code, "%s", p.Jobs.Masker().Mask(flagWords.Replace(err.Error())))
	}
	return ui.Redirect(runPath(id), ""), nil
}

func (p *pages) showSite(r *ui.Request) (ui.View, error) {
	m, err := p.Jobs.Macro(r.Context(), r.PathValue("id"), 0)
	if err == nil {
		err = p.Jobs.ShowSite(r.Context(), m)
	}
	return ui.Redirect(r.Back(), "The site is open in the browser that Rote drives. Sign in there, leave it open, and come back."), err
}

func newTicket() string { return rand.Text() }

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
