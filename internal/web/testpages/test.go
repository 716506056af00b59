package testpages

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"rote/internal/quality"
	"rote/internal/suite"
	"rote/internal/web/ui"
	"rote/internal/workspace"
)

// testPage is one version of a test, in its project.
type testPage struct {
	where workspace.Location
	workspace.Test
}

func testRef(r *ui.Request) workspace.TestRef {
	return workspace.TestRef{TestCaseID: r.PathValue("id")}
}

func (p pages) testAt(r *ui.Request, version int) (workspace.Test, error) {
	return p.Workspace.GetTest(r.Context(), r.Caller, workspace.GetTestArgs{TestRef: testRef(r), Version: version})
}

func (p pages) openTest(r *ui.Request, version int) (t testPage, err error) {
	if t.Test, err = p.testAt(r, version); err == nil {
		t.where, err = p.Workspace.Locate(r.Context(), r.Caller, workspace.LocateArgs{ProjectID: t.ProjectID})
	}
	return t, err
}

func (t testPage) view(tab string) ui.View {
	view := below(t.where, "", t.Title)
	if t.FolderID != "" && t.Folder != "" && t.LatestVersion == 0 {
		view.Crumbs = append(view.Crumbs, ui.Link{Label: t.Folder, Href: folderPath(t.ProjectID, t.FolderID)})
	}
	view.Badges, view.Actions = testBadges(t), testActions(t)
	view.Tabs = []ui.Link{
		{Label: "Steps", Href: ui.Path("tests", t.ID), Current: tab == ""},
		{Label: "Results", Href: ui.Path("tests", t.ID, "results"), Current: tab == "results"},
		{Label: "History", Href: ui.Path("tests", t.ID, "history"), Current: tab == "history"},
	}
	return view
}

func (p pages) test(r *ui.Request) (ui.View, error) {
	version, err := r.Int("version")
	if err != nil {
		return ui.View{}, err
	}
	t, err := p.openTest(r, version)
	if err != nil {
		return ui.View{}, err
	}
	input, err := p.Workspace.QualityInput(r.Context(), r.Caller, testRef(r))
	if err != nil {
		return ui.View{}, err
	}
	recent, err := p.Workspace.RecentResults(r.Context(), r.Caller, workspace.RecentResultsArgs{ProjectRef: projectRef(t.ProjectID), TestCaseIDs: []string{t.ID}})
	view := t.view("")
	view.Body = testBody(t, input.Case, quality.Score(input), recent[t.ID])
	return view, err
}

func scoreTone(score int) ui.Tone {
	switch {
	case score >= 85:
		return ui.Good
	case score >= 60:
		return ui.Warn
	default:
		return ui.Bad
	}
}

func (p pages) testResults(r *ui.Request) (ui.View, error) {
	t, err := p.openTest(r, 0)
	if err != nil {
		return ui.View{}, err
	}
	history, err := p.Workspace.GetTestHistory(r.Context(), r.Caller, workspace.HistoryArgs{TestRef: testRef(r)})
	view := t.view("results")
	view.Body = testResultsBody(t, history.Results)
	return view, err
}

func (p pages) testHistory(r *ui.Request) (ui.View, error) {
	t, err := p.openTest(r, 0)
	if err != nil {
		return ui.View{}, err
	}
	list, err := p.Workspace.GetTestHistory(r.Context(), r.Caller, workspace.HistoryArgs{TestRef: testRef(r), Page: pageOf(r, versionsPage)})
	if err != nil {
		return ui.View{}, err
	}
	h, err := p.history(r, versioned{t.where, ui.Path("tests", t.ID), t.Version, p.testText(r)}, list)
	view := t.view("history")
	view.Body = historyBody(h)
	return view, err
}

func namesOf(actions []workspace.Named) []string {
	return each(actions, func(a workspace.Named) string { return a.Name })
}

func idsOf(actions []workspace.Named) []string {
	return each(actions, func(a workspace.Named) string { return a.ID })
}

// testText gives a function that words a version of the test for comparing.
func (p pages) testText(r *ui.Request) func(version int) (string, error) {
	return func(version int) (string, error) {
		t, err := p.testAt(r, version)
		return ui.JSON(struct {
			Folder        string   `json:"folder,omitempty"`
			Preconditions []string `json:"preconditions,omitempty"`
			Cleanups      []string `json:"cleanups,omitempty"`
			suite.Test
		}{t.Folder, namesOf(t.Preconditions), namesOf(t.Cleanups), t.Test}), err
	}
}

// testForm is the form for a new test, or for the next version of one.
type testForm struct {
	workspace.Test
	action, back     string
	steps            string
	folders, actions []ui.Option
	// attached holds the ids of the actions by the name of their fields.
	attached map[string][]string
	edit     edit
}

const firstSteps = `[
  {
    "action": "Open the first page",
    "expected": "It says Welcome",
    "commands": [
      {"type": "navigate", "value": "/"},
      {"type": "assert", "value": "textContains:Welcome"}
    ]
  }
]`

func (p pages) testForm(r *ui.Request, t testPage) (testForm, error) {
	f := testForm{Test: t.Test, attached: map[string][]string{"precondition": idsOf(t.Preconditions), "cleanup": idsOf(t.Cleanups)}}
	if err := needEditor(t.where); err != nil {
		return f, err
	}
	if failure, sent := r.Failure(); failure != nil && sent.Has("title") {
		for name := range f.attached {
			f.attached[name] = nonEmpty(sent[name])
		}
	}
	outline, err := p.Workspace.GetOutline(r.Context(), r.Caller, projectRef(t.where.ID))
	if err != nil {
		return f, err
	}
	actions, err := p.Workspace.ListActions(r.Context(), r.Caller, wholeList(t.where))
	f.folders = folderOptions(outline.Folders, "None")
	for _, action := range actions.Actions {
		f.actions = append(f.actions, ui.Option{Value: action.ID, Label: action.Name})
	}
	return f, err
}

func nonEmpty(texts []string) []string {
	kept := []string{}
	for _, text := range texts {
		if text = strings.TrimSpace(text); text != "" {
			kept = append(kept, text)
		}
	}
	return kept
}

func (p pages) newTest(r *ui.Request) (ui.View, error) {
	where, err := p.project(r)
	if err != nil {
		return ui.View{}, err
	}
	f, err := p.testForm(r, testPage{where, workspace.Test{FolderID: r.Query("folder")}})
	f.action, f.back, f.steps = projectPath(where, "tests"), folderPath(where.ID, f.FolderID), firstSteps
	view := below(where, "", "New test")
	view.Body = testFormBody(f)
	return view, err
}

func (p pages) editTest(r *ui.Request) (ui.View, error) {
	t, err := p.openTest(r, 0)
	if err != nil {
		return ui.View{}, err
	}
	f, err := p.testForm(r, t)
	if err != nil {
		return ui.View{}, err
	}
	f.action, f.back, f.steps = ui.Path("tests", t.ID), ui.Path("tests", t.ID), ui.JSON(t.Steps)
	f.edit, err = editOf(r, t.Version, p.testText(r))
	view := below(t.where, "", "Edit the test", ui.Link{Label: t.Title, Href: f.back})
	view.Body = testFormBody(f)
	return view, err
}

// tagsField words tags for one field. A comma within a tag, which a tool can put there, is escaped.
func tagsField(tags []string) string {
	return strings.Join(each(tags, strings.NewReplacer(`\`, `\\`, `,`, `\,`).Replace), ", ")
}

func tagsOf(field string) []string {
	return nonEmpty(strings.Split(strings.NewReplacer(`\\`, `\`, `\,`, `,`, `,`, "\n").Replace(field), "\n"))
}

func testFields(r *ui.Request) workspace.TestFields {
	return workspace.TestFields{
		Description: new(r.Text("description")), FolderID: new(r.Field("folder")), Tags: new(tagsOf(r.Field("tags"))), Priority: new(r.Field("priority")),
		Preconditions: new(nonEmpty(r.PostForm["precondition"])), Cleanups: new(nonEmpty(r.PostForm["cleanup"])),
	}
}

// listField gives an editor's text. To a service, no text would mean no change, where here it means an empty list.
func listField(r *ui.Request, name string) json.RawMessage {
	if text := r.Field(name); text == "" || text == "null" {
		return json.RawMessage("[]")
	}
	return json.RawMessage(r.Text(name))
}

func (p pages) createTest(r *ui.Request) (ui.View, error) {
	test, err := p.Workspace.CreateTest(r.Context(), r.Caller, workspace.CreateTestArgs{
		ProjectRef: projectRef(r.PathValue("id")), Title: r.Field("title"), Steps: listField(r, "steps"), TestFields: testFields(r),
	})
	return ui.Redirect(ui.Path("tests", test.ID), "The test is made."), err
}

func (p pages) updateTest(r *ui.Request) (ui.View, error) {
	version, err := r.Int("version")
	if err != nil {
		return ui.View{}, err
	}
	test, err := p.Workspace.UpdateTest(r.Context(), r.Caller, workspace.UpdateTestArgs{
		TestRef: testRef(r), Version: version, Title: new(r.Field("title")), Steps: listField(r, "steps"), TestFields: testFields(r),
	})
	return ui.Redirect(ui.Path("tests", test.ID), savedWords(version, test.Version)), err
}

func (p pages) revertTest(r *ui.Request) (ui.View, error) {
	version, badVersion := r.Int("version")
	to, badTo := r.Int("to")
	if err := cmp.Or(badVersion, badTo); err != nil {
		return ui.View{}, err
	}
	old, err := p.testAt(r, to)
	if err != nil {
		return ui.View{}, err
	}
	// A folder that has been deleted since has no path.
	if old.Folder == "" {
		old.FolderID = ""
	}
	test, err := p.Workspace.UpdateTest(r.Context(), r.Caller, workspace.UpdateTestArgs{
		TestRef: testRef(r), Version: version, Title: &old.Title, Steps: json.RawMessage(ui.JSON(old.Steps)),
		TestFields: workspace.TestFields{
			Description: &old.Description, FolderID: &old.FolderID, Tags: &old.Tags, Priority: &old.Priority,
			Preconditions: new(idsOf(old.Preconditions)), Cleanups: new(idsOf(old.Cleanups)),
		},
	})
	return ui.Redirect(ui.Path("tests", test.ID), savedWords(version, test.Version)), err
}

func savedWords(before, after int) string {
	if before == after {
		return "Nothing had changed, so there is no new version."
	}
	return fmt.Sprintf("Saved as version %d.", after)
}

func (p pages) archiveTest(r *ui.Request) (ui.View, error) {
	_, err := p.Workspace.ArchiveTest(r.Context(), r.Caller, testRef(r))
	return ui.Redirect(ui.Path("tests", r.PathValue("id")), "The test is archived. It keeps its history, and is left out of lists and new runs."), err
}

func (p pages) restoreTest(r *ui.Request) (ui.View, error) {
	_, err := p.Workspace.RestoreTest(r.Context(), r.Caller, testRef(r))
	return ui.Redirect(ui.Path("tests", r.PathValue("id")), "The test is restored."), err
}
