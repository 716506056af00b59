package tester

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"rote/internal/fault"
	"rote/internal/testfiles"
	"rote/internal/workspace"
)

// outline gives each test as folder/title@version.
func (h *home) outline() string {
	var all []string
	for _, test := range h.bundle().Tests {
		if !test.Archived {
			all = append(all, fmt.Sprintf("%s@%d", strings.Join(append(test.Folder, test.Title), "/"), test.Version))
		}
	}
	slices.Sort(all)
	return strings.Join(all, " ")
}

func (h *home) describe(t *testing.T, title, description string) {
	must(h.Workspace.UpdateTest(t.Context(), h.Caller, workspace.UpdateTestArgs{TestRef: h.test(title), TestFields: workspace.TestFields{Description: &description}}))(t)
}

func TestAPushOverANewerVersionChangesNothing(t *testing.T) {
	h, dir := newHome(t), shop(t, "a", "b", "c")
	h.push(dir)
	h.describe(t, "b", "theirs")
	h.describe(t, "c", "theirs")
	put(t, dir, "tests/a.json", testFile("a", "mine"))
	mine := put(t, dir, "tests/b.json", testFile("b", "mine"))
	_, err := h.Push(t.Context(), Transfer{Dir: dir})
	refused(t, err, fault.Conflict, "tests/b.json: changed here, and changed in the workspace")
	equal(t, "the workspace", h.outline(), "a@1 b@2 c@2")
	before := tree(t, dir)
	_, err = h.Pull(t.Context(), Transfer{Dir: dir})
	refused(t, err, fault.Conflict, "tests/b.json")
	equal(t, "the files", tree(t, dir), before)

	// A copy that has never met this workspace cannot tell which side is newer.
	_, err = h.Push(t.Context(), Transfer{Dir: shop(t, "a", "b")})
	refused(t, err, fault.Conflict, "tests/b.json")

	forced := must(h.Push(t.Context(), Transfer{Dir: dir, Options: testfiles.Options{Force: true}}))(t)
	equal(t, "the forced push", lines(forced), "updated tests/a.json; updated tests/b.json; kept tests/c.json")
	equal(t, "the workspace", h.outline(), "a@2 b@3 c@2")

	h.describe(t, "b", "theirs again")
	check(t, os.Remove(mine))
	equal(t, "the pull", h.pull(dir), "created tests/b.json; updated tests/c.json")
}

func TestAPushThatTheWorkspaceRefusesChangesNothing(t *testing.T) {
	h, dir := newHome(t), shop(t, "a", "z")
	h.push(dir)
	put(t, dir, "tests/a.json", testFile("a", "mine"))
	put(t, dir, "tests/z.json", testFile(strings.Repeat("z", workspace.MaxName+1), "z"))
	_, err := h.Push(t.Context(), Transfer{Dir: dir})
	refused(t, err, fault.LimitExceeded, "zzz")
	equal(t, "the workspace", h.outline(), "a@1 z@1")
	_, err = h.Push(t.Context(), Transfer{Dir: dir, Project: "New"})
	refused(t, err, fault.LimitExceeded, "zzz")
	equal(t, "projects", len(must(h.Workspace.ListProjects(t.Context(), h.Caller, workspace.Page{}))(t).Projects), 1)
}

func TestRenamesCopiesAndDeletionsInTheFiles(t *testing.T) {
	h, dir := newHome(t), shop(t, "Old/moved", "Old/renamed", "gone", "copied", "retitled")
	h.push(dir)
	at := func(name string) string { return filepath.Join(dir, "tests", name) }
	retitled := h.test("retitled")
	check(t, os.Rename(at("Old"), at("New")))
	put(t, dir, "tests/New/moved.json", testFile("moved", "and-edited"))
	check(t, os.Rename(at("New/renamed.json"), at("New/other-name.json")))
	check(t, os.Remove(at("gone.json")))
	check(t, os.Remove(at("retitled.json")))
	put(t, dir, "tests/fresh.json", testFile("fresh", "retitled"))
	put(t, dir, "tests/a-copy.json", testFile("copied", "copied"))
	check(t, os.Remove(filepath.Join(dir, "environments", "live.json")))

	must(h.Push(t.Context(), Transfer{Dir: dir, Options: testfiles.Options{DryRun: true}}))(t)
	equal(t, "after a dry run", h.outline(), "Old/moved@1 Old/renamed@1 copied@1 gone@1 retitled@1")
	h.push(dir)
	equal(t, "the workspace", h.outline(), "New/moved@2 New/renamed@2 copied@1 copied@1 fresh@2")
	equal(t, "the retitled test", h.test("fresh"), retitled)
	equal(t, "the folders", fmt.Sprint(h.bundle().Folders), "[[New]]")
	equal(t, "another push", h.push(dir), "kept environments/live.json")

	put(t, dir, "tests/gone.json", testFile("gone", "gone"))
	h.push(dir)
	equal(t, "tests, archived ones too, after a deletion is reverted", len(h.bundle().Tests), 6)
}

func TestAPullKeepsWhatIsNotItsOwn(t *testing.T) {
	h, dir := newHome(t), t.TempDir()
	h.push(shop(t, "Cart/archived", "edited", "deleted", "Old/retitled"))
	put(t, dir, "tests/Cart/photo.png", "a fixture")
	h.pull(dir)
	must(h.Workspace.ArchiveTest(t.Context(), h.Caller, h.test("archived")))(t)
	must(h.Workspace.UpdateTest(t.Context(), h.Caller, workspace.UpdateTestArgs{TestRef: h.test("retitled"), Title: new("Draft"), TestFields: workspace.TestFields{FolderID: new("")}}))(t)
	for _, folder := range must(h.Workspace.ListFolders(t.Context(), h.Caller, workspace.ProjectPage{ProjectRef: workspace.ProjectRef{ProjectID: h.found().ProjectID}}))(t).Folders {
		must(h.Workspace.DeleteFolder(t.Context(), h.Caller, workspace.FolderRef{FolderID: folder.ID}))(t)
	}
	put(t, dir, "tests/edited.json", testFile("edited", "mine"))
	put(t, dir, "tests/DRAFT.json", testFile("Mine", "mine"))
	check(t, os.Remove(filepath.Join(dir, "tests", "deleted.json")))

	equal(t, "the pull", h.pull(dir), "deleted tests/Cart/archived.json; kept tests/DRAFT.json; kept tests/deleted.json; moved tests/draft-2.json; kept tests/edited.json")
	equal(t, "the files", strings.Join(paths(t, filepath.Join(dir, "tests")), " "), "Cart Cart/photo.png DRAFT.json draft-2.json edited.json")
	equal(t, "the edit", string(must(os.ReadFile(filepath.Join(dir, "tests", "edited.json")))(t)), testFile("edited", "mine"))
	forced := must(h.Pull(t.Context(), Transfer{Dir: dir, Options: testfiles.Options{Force: true}}))(t)
	equal(t, "the forced pull", lines(forced), "kept tests/DRAFT.json; created tests/deleted.json; updated tests/edited.json")

	must(h.Workspace.CreateProject(t.Context(), h.Caller, workspace.CreateProjectArgs{Name: "Other"}))(t)
	_, err := h.Pull(t.Context(), Transfer{Dir: dir, Project: "Other"})
	refused(t, err, fault.Conflict, `holds the project "Shop"`)
}

func TestSecretsAndIDsStayOutOfTheFiles(t *testing.T) {
	h, dir := newHome(t), t.TempDir()
	h.push(shop(t))
	must(h.SetSecret(t.Context(), "", "", "pass", func() (string, error) { return "correct-horse-9431", nil }))(t)
	project := workspace.ProjectRef{ProjectID: h.found().ProjectID}
	action := must(h.Workspace.CreateAction(t.Context(), h.Caller, workspace.CreateActionArgs{ProjectRef: project, Name: "Sign in", Commands: json.RawMessage(`[{"type": "reload"}]`)}))(t)
	steps := json.RawMessage(`[{"action": "Go", "commands": [{"type": "call", "value": "` + action.ID + `"}]}]`)
	must(h.Workspace.CreateTest(t.Context(), h.Caller, workspace.CreateTestArgs{ProjectRef: project, Title: "a", Steps: steps}))(t)
	h.pull(dir)
	if all := tree(t, dir); strings.Contains(all, "horse") || strings.Contains(all, action.ID) || !strings.Contains(all, `"value": "Sign in"`) {
		t.Fatal(all)
	}
	equal(t, "a push", h.push(dir), "")
	put(t, dir, "environments/live.json", `{"name": "live", "baseUrl": "http://127.0.0.1:1/shop", "secrets": ["pass"]}`)
	h.push(dir)
	job := must(h.Workspace.Job(t.Context(), h.Caller, workspace.JobArgs{TestCaseID: h.test("a").TestCaseID, EnvironmentID: h.found().EnvironmentID}))(t)
	equal(t, "the variables", fmt.Sprint(job.Environment.Variables), "[{pass correct-horse-9431 true}]")
}

func TestAFolderThatDiffersOnlyInCaseIsTheSame(t *testing.T) {
	h, dir := newHome(t), shop(t, "Cart/a")
	h.push(dir)
	check(t, os.Rename(filepath.Join(dir, "tests", "Cart"), filepath.Join(dir, "tests", "cart")))
	h.push(dir)
	h.pull(dir)
	equal(t, "the files", strings.Join(paths(t, filepath.Join(dir, "tests")), " "), "cart cart/_folder.json cart/a.json")
	equal(t, "what is left to do", h.push(dir)+h.pull(dir), "")
	equal(t, "the workspace", h.outline(), "Cart/a@1")
}

func TestANewNameInTheManifestIsAnotherProject(t *testing.T) {
	h, dir := newHome(t), shop(t, "a")
	h.push(dir)
	put(t, dir, "rote.json", `{"format": 1, "project": "Fork"}`)
	equal(t, "the push", h.push(dir), "created environments/live.json; created tests/a.json")
}
