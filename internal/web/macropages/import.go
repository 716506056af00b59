package macropages

import (
	"cmp"
	"context"
	"encoding/base64"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"rote/internal/convert"
	"rote/internal/fault"
	"rote/internal/importer"
	"rote/internal/macro"
	"rote/internal/sheet"
	"rote/internal/vault"
	"rote/internal/web/ui"
	"rote/internal/workspace"
)

// This file imports what other tools have recorded. The file travels with the preview's form, so that nothing is kept
// of one that is never saved, and any server of a team can take the next step.

const (
	// maxImportBytes is less than importer.MaxBytes, since the file goes to the browser and back.
	maxImportBytes = 6 << 20
	// maxImportForm holds that in base64, and under the 10 MB at which net/http ends a form.
	maxImportForm = maxImportBytes*4/3 + formSlack
	// A preview shows so many macros or tests, steps of each, and notes.
	previewedItems, previewedSteps, previewedNotes = 100, 200, 500
	rememberedImports                              = 100

	toMacrosValue, toNewProject = "macros", "new"
)

var formatNames = map[string]string{
	string(convert.Rote): "a file of Rote’s", string(convert.Side): "a Selenium IDE project", string(convert.UIVision): "a UI.Vision macro",
	string(convert.Recorder): "a recording of Chrome’s DevTools", string(convert.IMacros): "an iMacros macro", "cases": "a table of manual test cases",
}

// importing is a file on its way in.
type importing struct {
	name    string
	content []byte
	isCases bool
	// result holds its macros, and report what its cases would become.
	result convert.Result
	report importer.Report
	// problem says why it cannot be read, and refusal why it was not saved.
	problem, refusal error
	destinations     []ui.Option
}

func (p *pages) importPage(*ui.Request) (ui.View, error) {
	return ui.View{Title: "Import", Lead: ui.Text("Bring in what you have recorded or written with other tools."), Assets: assets, Body: importForm()}, nil
}

func readImport(r *ui.Request) (in importing, err error) {
	if file, header, missing := r.FormFile("file"); missing == nil {
		defer file.Close()
		in.name = header.Filename
		in.content, err = io.ReadAll(io.LimitReader(file, maxImportBytes+1))
	} else {
		in.name = r.Field("name")
		in.content, err = base64.RawURLEncoding.DecodeString(r.Field("content"))
	}
	switch {
	case err != nil || in.name == "":
		return in, fault.New(fault.InvalidArgument, "choose a file first")
	case len(in.content) > maxImportBytes:
		return in, fault.New(fault.LimitExceeded, "%.100q is larger than this page's limit of %s; use `rote import`", in.name, ui.Bytes(maxImportBytes))
	}
	if in.isCases = importer.IsCases(in.name, in.content); in.isCases {
		in.report, in.problem = importer.Cases(r.Context(), rehearsal{}, r.Caller, importer.Destination{}, in.name, in.content, sheetOptions(r))
	} else {
		in.result, in.problem = importer.Convert(in.name, in.content, convert.Options{BaseURL: r.Field("baseUrl")})
		in.report = importer.Report{Format: string(in.result.Format), Notes: in.result.Notes}
	}
	in.problem = reworded(in.problem, flagWords)
	return in, nil
}

func sheetOptions(r *ui.Request) sheet.Options {
	return sheet.Options{Sheet: r.Field("sheet"), Encoding: r.Field("encoding"), Delimiter: r.Field("delimiter")}
}

// rehearsal is a workspace that saves nothing. Cases calls no other method for a project that is yet to be made.
type rehearsal struct{ importer.Workspace }

func (rehearsal) Import(context.Context, workspace.Caller, workspace.ImportArgs) (workspace.Imported, error) {
	return workspace.Imported{}, nil
}

func (p *pages) importFile(r *ui.Request) (ui.View, error) {
	in, err := readImport(r)
	if err != nil {
		return ui.View{}, err
	}
	if r.Field("do") == "save" && in.problem == nil {
		var report importer.Report
		if report, in.refusal = p.imports.once(r, func() (importer.Report, error) { return p.saveImport(r, in) }); in.refusal == nil {
			return ui.View{Title: "Imported " + in.name, Crumbs: []ui.Link{{Label: "Import", Href: "/import"}}, Assets: assets, Body: imported(report)}, nil
		}
	}
	if r.Caller.IsOwner && !in.isCases {
		in.destinations = []ui.Option{{Value: toMacrosValue, Label: "Macros, to run over rows"}}
	}
	projects, err := p.Workspace.ListProjects(r.Context(), r.Caller, workspace.Page{Limit: workspace.MaxPage})
	for _, project := range projects.Projects {
		if workspace.Role(project.Role).Covers(workspace.Editor) {
			in.destinations = append(in.destinations, ui.Option{Value: project.ID, Label: "Tests of “" + project.Name + "”"})
		}
	}
	in.destinations = append(in.destinations, ui.Option{Value: toNewProject, Label: "Tests of a new project"})
	view := ui.View{Title: in.name, Crumbs: []ui.Link{{Label: "Import", Href: "/import"}}, Assets: assets, Body: importPreview(in)}
	if failure := cmp.Or(in.problem, in.refusal); failure != nil {
		view.Status = fault.From(failure).Code.HTTPStatus()
	}
	return view, err
}

func (p *pages) saveImport(r *ui.Request, in importing) (importer.Report, error) {
	to := importer.Destination{ProjectID: r.Field("to")}
	for name := range strings.SplitSeq(r.Field("folder"), "/") {
		if name = strings.TrimSpace(name); name != "" {
			to.Folder = append(to.Folder, name)
		}
	}
	switch {
	case to.ProjectID == toMacrosValue && (!r.Caller.IsOwner || in.isCases):
		return importer.Report{}, fault.New(fault.Forbidden, "only this machine's user saves macros, and only from a recording; choose a project")
	case to.ProjectID == toMacrosValue:
		return importer.Macros(r.Context(), p.Jobs, in.result)
	case to.ProjectID == toNewProject || to.ProjectID == "":
		if to.ProjectID, to.NewProject = "", r.Field("project"); to.NewProject == "" {
			return importer.Report{}, fault.New(fault.InvalidArgument, "give the new project a name")
		}
	}
	if in.isCases {
		return importer.Cases(r.Context(), p.Workspace, r.Caller, to, in.name, in.content, sheetOptions(r))
	}
	return importer.Tests(r.Context(), p.Workspace, r.Caller, to, in.result)
}

// recentImports keeps a reload of an import's report from saving everything a second time.
type recentImports struct {
	mu   sync.Mutex
	done []doneImport
}

type doneImport struct {
	userID, ticket string
	report         importer.Report
}

func (recent *recentImports) once(r *ui.Request, save func() (importer.Report, error)) (importer.Report, error) {
	recent.mu.Lock()
	defer recent.mu.Unlock()
	userID, ticket := r.Caller.UserID, fmt.Sprintf("%.100s %.100s", r.Field("ticket"), r.Field("to"))
	if at := slices.IndexFunc(recent.done, func(d doneImport) bool { return d.userID == userID && d.ticket == ticket }); at >= 0 {
		return recent.done[at].report, nil
	}
	report, err := save()
	if err == nil {
		recent.done = append(recent.done[max(len(recent.done)-rememberedImports+1, 0):], doneImport{userID, ticket, report})
	}
	return report, err
}

func countNotes(notes []convert.Note, severity convert.Severity) (count int) {
	for _, note := range notes {
		if note.Severity == severity {
			count++
		}
	}
	return count
}

func addressOf(saved importer.Saved) string { return ui.Path(saved.Kind+"s", saved.ID) }

func firstFew[T any](list []T, most int) []T { return list[:min(len(list), most)] }

// withoutTyped masks what a step types, in a file that holds a password. A note does not say in which step that is.
func withoutTyped(step macro.Step, holdsPassword bool) macro.Step {
	if holdsPassword && step.Type == macro.Type && step.Value != "" && !strings.Contains(step.Value, "{{") {
		step.Value = vault.Masked
	}
	return step
}
