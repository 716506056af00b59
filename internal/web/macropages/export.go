package macropages

import (
	"bytes"
	"net/http"
	"slices"

	"rote/internal/export"
	"rote/internal/macro"
	"rote/internal/suite"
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

// exporter writes what a request names.
type exporter func(*ui.Request, export.Format) (export.File, error)

// offered is a format with what its file would lack, or why there is none.
type offered struct {
	exportFormat
	notes   []export.Note
	problem error
}

func (write exporter) offers(r *ui.Request) (all []offered) {
	for _, f := range exportFormats {
		file, err := write(r, f.format)
		all = append(all, offered{f, file.Notes, err})
	}
	return all
}

func (write exporter) download(w http.ResponseWriter, r *ui.Request) error {
	format, err := export.ParseFormat(r.PathValue("format"))
	if err != nil {
		return err
	}
	file, err := write(r, format)
	if err == nil {
		ui.ServeFile(w, r, file.Name, "", bytes.NewReader(file.Content))
	}
	return err
}

func (p *pages) writeMacro(r *ui.Request, format export.Format) (export.File, error) {
	m, err := p.shown(r)
	if err != nil {
		return export.File{}, err
	}
	return export.Macro(format, m.Macro, func(name string) (*macro.Macro, error) {
		callee, err := p.Jobs.Shown(r.Context(), name, 0)
		return callee.Macro, err
	})
}

func (p *pages) exportMacro(r *ui.Request) (ui.View, error) {
	m, err := p.shown(r)
	if err != nil {
		return ui.View{}, err
	}
	return underMacro(m, "Export", exportPage(exporter(p.writeMacro).offers(r), nil)), nil
}

// environmentAt gives the place of the environment that the address names, or else of the first.
func environmentAt(r *ui.Request, all []suite.Environment) int {
	return max(slices.IndexFunc(all, func(e suite.Environment) bool { return e.ID == r.Query("environment") }), 0)
}

// writeTest takes no more than a viewer can read on the test's and the environment's pages.
func (p *pages) writeTest(r *ui.Request, format export.Format) (export.File, error) {
	test, err := p.Workspace.QualityInput(r.Context(), r.Caller, workspace.TestRef{TestCaseID: r.PathValue("id")})
	if err != nil {
		return export.File{}, err
	} else if len(test.Environments) == 0 {
		return export.Test(format, test.Case, suite.Environment{})
	}
	e := test.Environments[environmentAt(r, test.Environments)]
	list, err := p.Workspace.ListVariables(r.Context(), r.Caller, workspace.ListVariablesArgs{
		EnvironmentRef: workspace.EnvironmentRef{EnvironmentID: e.ID}, Page: workspace.Page{Limit: workspace.MaxVariables},
	})
	if err != nil {
		return export.File{}, err
	}
	e.Variables = nil
	for _, v := range list.Variables {
		e.Variables = append(e.Variables, suite.Variable{Key: v.Key, Value: v.Value, Secret: v.Secret})
	}
	return export.Test(format, test.Case, e)
}

func (p *pages) exportTest(r *ui.Request) (ui.View, error) {
	test, err := p.Workspace.QualityInput(r.Context(), r.Caller, workspace.TestRef{TestCaseID: r.PathValue("id")})
	if err != nil {
		return ui.View{}, err
	}
	var environments []ui.Link
	for at, e := range test.Environments {
		environments = append(environments, ui.Link{Label: e.Name, Href: r.With("environment", e.ID), Current: at == environmentAt(r, test.Environments)})
	}
	return ui.View{
		Title: "Export", Crumbs: []ui.Link{{Label: "Projects", Href: "/"}, {Label: test.Case.Title, Href: ui.Path("tests", r.PathValue("id"))}},
		Body: exportPage(exporter(p.writeTest).offers(r), environments),
	}, nil
}
