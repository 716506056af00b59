package macropages

import (
	"bytes"
	"net/http"
	"path"
	"slices"

	"rote/internal/export"
	"rote/internal/jobs"
	"rote/internal/macro"
	"rote/internal/suite"
	"rote/internal/tester"
	"rote/internal/web/ui"
	"rote/internal/workspace"
)

// exportFormat is a format as the page offers it.
type exportFormat struct {
	format       export.Format
	title, about string
}

var exportFormats = []exportFormat{
	{export.Playwright, "Playwright Test", "TypeScript that runs without Rote."},
	{export.Recorder, "Chrome DevTools Recorder", "JSON to import in the Recorder panel."},
	{export.Rote, "Rote", "JSON with all that it holds, for another Rote or for git."},
}

// exporter writes one macro or test in any format.
type exporter func(export.Format) (export.File, error)

// offered is a format with what its file would lack, or why there is none.
type offered struct {
	exportFormat
	notes   []export.Note
	problem error
}

func (write exporter) offers() (all []offered) {
	for _, f := range exportFormats {
		file, err := write(f.format)
		all = append(all, offered{f, file.Notes, err})
	}
	return all
}

func (write exporter) download(w http.ResponseWriter, r *ui.Request) error {
	file, err := write(export.Format(path.Base(r.URL.Path)))
	if err == nil {
		ui.ServeFile(w, r, file.Name, "", bytes.NewReader(file.Content))
	}
	return err
}

func (p *pages) macroExporter(r *ui.Request, m jobs.Saved) exporter {
	return func(format export.Format) (export.File, error) {
		return export.Macro(format, m.Macro, func(name string) (*macro.Macro, error) {
			callee, err := p.Jobs.Shown(r.Context(), name, 0)
			return callee.Macro, err
		})
	}
}

func (p *pages) exportMacro(r *ui.Request) (ui.View, error) {
	m, err := p.shown(r)
	if err != nil {
		return ui.View{}, err
	}
	return underMacro(m, "Export", exportPage(p.macroExporter(r, m).offers(), nil)), nil
}

func (p *pages) downloadMacro(w http.ResponseWriter, r *ui.Request) error {
	m, err := p.shown(r)
	if err != nil {
		return err
	}
	return p.macroExporter(r, m).download(w, r)
}

// exportedTest is a test with the environment that the address names, or else the first.
type exportedTest struct {
	suite.Case
	environment suite.Environment
	choices     []ui.Link
}

func (t exportedTest) write(format export.Format) (export.File, error) {
	return export.Test(format, t.Case, t.environment)
}

// testToExport reads as `rote export` does, which takes an editor.
func (p *pages) testToExport(r *ui.Request) (t exportedTest, err error) {
	where, err := p.Workspace.Locate(r.Context(), r.Caller, workspace.LocateArgs{TestCaseID: r.PathValue("id")})
	if err != nil {
		return t, err
	}
	selection := tester.Selection{Project: where.ID, Title: r.PathValue("id")}
	chosen := max(slices.IndexFunc(where.Environments, func(e suite.Environment) bool { return e.ID == r.Query("environment") }), 0)
	for at, e := range where.Environments {
		if t.choices = append(t.choices, ui.Link{Label: e.Name, Href: r.With("environment", e.ID), Current: at == chosen}); at == chosen {
			selection.Environment = e.Name
		}
	}
	reader := tester.New(tester.Options{Workspace: p.Workspace, Caller: r.Caller})
	defer reader.Close()
	cases, environment, err := reader.Cases(r.Context(), selection)
	if err == nil {
		t.Case, t.environment = cases[0], environment
	}
	return t, err
}

func (p *pages) exportTest(r *ui.Request) (ui.View, error) {
	t, err := p.testToExport(r)
	if err != nil {
		return ui.View{}, err
	}
	crumbs := []ui.Link{{Label: "Projects", Href: "/"}, {Label: t.Title, Href: ui.Path("tests", r.PathValue("id"))}}
	return ui.View{Title: "Export", Crumbs: crumbs, Body: exportPage(exporter(t.write).offers(), t.choices)}, nil
}

func (p *pages) downloadTest(w http.ResponseWriter, r *ui.Request) error {
	t, err := p.testToExport(r)
	if err != nil {
		return err
	}
	return exporter(t.write).download(w, r)
}
