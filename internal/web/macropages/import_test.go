package macropages

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"rote/internal/auth"
	"rote/internal/workspace"
)

// recording is one of Chrome's, for the shop's form.
func (d *desk) recording(more string) string {
	return fmt.Sprintf(`{"title": "Add people", "steps": [{"type": "navigate", "url": %q}, {"type": "change", "value": "Ada", "selectors": [["#name"]]},
		{"type": "click", "selectors": [["#save"]], "offsetX": 5, "offsetY": 5}%s]}`, d.shop.url, more)
}

func (d *desk) importing(name, content string) *view {
	return d.open("/import").attach(name, content).press("See what carries over")
}

func TestARecordingIsPreviewedSavedOnceAndRuns(t *testing.T) {
	d := newDesk(t)
	d.importing("notes.txt", "hello").says("no format that Rote reads").lacks("Save it")
	d.importing("big.json", strings.Repeat(" ", maxImportBytes+1)).says("limit of 6 MB")
	d.importing("odd.json", d.recording(`, {"type": "customStep", "name": "dance", "parameters": {}}, {"type": "change", "value": "hunter22", "selectors": [["#password"]]}`)).
		says("1 command cannot be carried over", "not carried over", "password").lacks("hunter22")

	preview := d.importing("rec.json", d.recording("")+strings.Repeat(" ", maxImportBytes-1000)).says("a recording of Chrome’s DevTools", "Type Ada into #name")
	if len(must(d.jobs.Macros(t.Context()))(t)) != 0 {
		t.Fatal("a preview has saved a macro")
	}
	preview.press("Save")
	report := preview.press("Save").says("It is saved").lacks("(2)")
	d.importing("rec.json", d.recording("")).press("Save").says("Add people (2)", "was taken")
	saved := report.follow("Add people")
	saved.follow("Run…").press("Run once").ended().says("Done 1")
	d.expectReceived("Ada")
	saved.follow("Export").follow("Download for Playwright Test").says("@playwright/test", d.shop.url)
}

func TestOnlyAnEditorImportsTests(t *testing.T) {
	d := newDesk(t)
	project := must(d.workspace.CreateProject(t.Context(), auth.Owner, workspace.CreateProjectArgs{Name: "Shop"}))(t)
	signIn := func(role workspace.Role) {
		email := string(role) + "@example.test"
		user := must(d.accounts.AddUser(t.Context(), auth.Owner, auth.AddUserArgs{Email: email, Password: "a long enough password"}))(t)
		must(d.workspace.AddMember(t.Context(), auth.Owner, workspace.AddMemberArgs{ProjectRef: workspace.ProjectRef{ProjectID: project.ID}, Email: email, Role: role}))(t)
		d.caller = auth.Caller{UserID: user.ID}
	}
	signIn(workspace.Viewer)
	preview := d.importing("rec.json", d.recording("")).lacks("Tests of “Shop”").lacks("Macros, to run")
	for _, to := range []string{project.ID, toMacrosValue} {
		if v := preview.set("to", to).press("Save"); v.status != http.StatusForbidden {
			t.Fatalf("a viewer's import to %s has the status %d", to, v.status)
		}
	}

	signIn(workspace.Editor)
	saved := d.importing("rec.json", d.recording("")).set("folder", "Old/Forms").press("Save").says("Add people test Old/Forms")
	staging := must(d.workspace.CreateEnvironment(t.Context(), auth.Owner, workspace.CreateEnvironmentArgs{ProjectRef: workspace.ProjectRef{ProjectID: project.ID}, Name: "Staging", BaseURL: "https://staging.example.test"}))(t)
	for key, isSecret := range map[string]bool{"plan": false, "pin": true} {
		must(d.workspace.SetVariable(t.Context(), auth.Owner, workspace.SetVariableArgs{
			VariableRef: workspace.VariableRef{EnvironmentRef: workspace.EnvironmentRef{EnvironmentID: staging.ID}, Key: key}, Value: "the value of " + key, Secret: &isSecret,
		}))(t)
	}
	d.open(valueOfAttr(saved.find("a", "Add people"), "href")+"/export").follow("Download for Rote").says("staging.example.test", "the value of plan").lacks("the value of pin")

	cases := d.importing("cases.csv", "Title,Steps,Expected Result\nCaf\xe9,Open it,It opens\n").says("not UTF-8")
	cases = cases.set("encoding", "windows-1252").press("Read it again").says("manual test cases", "Café")
	cases.set("to", toNewProject).press("Save").says("Give the new project a name", "Café")
	cases.press("Save").says("It is saved")
	bundle := must(d.workspace.Export(t.Context(), auth.Owner, workspace.ProjectRef{ProjectID: project.ID}))(t)
	if len(bundle.Tests) != 2 || len(must(d.jobs.Macros(t.Context()))(t)) != 0 {
		t.Fatalf("the project has %+v", bundle.Tests)
	}
}
