package macropages

import (
	"cmp"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"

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
	if r.Query("like") == "" {
		return p.setupFor(r, url.Values{"upload": {r.Query("upload")}})
	}
	order, err := p.Jobs.OrderOf(r.Context(), r.Query("like"))
	if err != nil {
		return ui.View{}, err
	}
	return p.setupFor(r, fieldsOf(order))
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
