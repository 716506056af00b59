package testpages

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"rote/internal/artifacts"
	"rote/internal/auth"
	"rote/internal/dispatch"
	"rote/internal/workspace"
)

func (w *world) latest() workspace.Test {
	return must(w.Workspace.GetTest(w.ctx, auth.Owner, workspace.GetTestArgs{TestRef: workspace.TestRef{TestCaseID: w.ids["tests"]}}))
}

func TestAFormThatIsSentUntouchedChangesNothing(t *testing.T) {
	w := newWorld(t).furnish()
	state := func() string {
		schedule := must(w.Dispatch.ListSchedules(w.ctx, auth.Owner, dispatch.ListArgs{})).Schedules[0]
		schedule.Author = ""
		return string(encode([]any{must(w.Workspace.Export(w.ctx, auth.Owner, w.project())), w.latest(), schedule}))
	}
	before := state()
	for page, action := range map[string]string{
		"/tests/{id}/edit": "/tests/{id}", "/actions/{id}/edit": "/actions/{id}", "/environments/{id}": "/environments/{id}",
		"/projects/{id}?folder=" + w.ids["folders"]:           "/folders/{id}",
		"/projects/{id}/schedules?edit=" + w.ids["schedules"]: "/projects/{id}/schedules?schedule=" + w.ids["schedules"],
	} {
		w.post("admin", action, w.get("admin", page).form(action)).expect(http.StatusSeeOther)
		if after := state(); after != before {
			t.Fatalf("%s has made\n%s\nof\n%s", page, after, before)
		}
	}
}

func TestAStaleEditIsAConflictThatLosesNothing(t *testing.T) {
	w := newWorld(t).furnish()
	mine, theirs := w.get("editor", "/tests/{id}/edit").form("/tests/{id}"), w.get("admin", "/tests/{id}/edit").form("/tests/{id}")
	theirs.Set("priority", "theirs")
	w.post("admin", "/tests/{id}", theirs).expect(http.StatusSeeOther)

	mine.Set("title", "Mine")
	mine["precondition"], mine["cleanup"] = []string{""}, []string{w.ids["actions"], ""}
	again := w.post("editor", "/tests/{id}", mine).expect(http.StatusConflict, "at version 3, not 2", "!read it again", "theirs", "Save over version 3").form("/tests/{id}")
	if mine.Set("version", "3"); again.Encode() != mine.Encode() || w.latest().Title == "Mine" {
		t.Fatalf("the form now has\n%v\nin the place of\n%v", again, mine)
	}
	w.post("editor", "/tests/{id}", again).expect(http.StatusSeeOther)
	if test := w.latest(); test.Title != "Mine" || len(test.Preconditions) != 0 || len(test.Cleanups) != 1 {
		t.Errorf("the test is %+v", test)
	}

	w.post("editor", "/tests/{id}/revert?to=3&version=3", nil).expect(http.StatusConflict)
	w.post("editor", "/tests/{id}/revert?to=3&version=4", nil).expect(http.StatusSeeOther)
	w.get("viewer", "/tests/{id}/history?from=3").expect(http.StatusOK, "From version 3 to 5", "There is no difference", "editor@example.com")
	w.post("editor", "/actions/{id}/revert?to=1&version=2", nil).expect(http.StatusSeeOther)
	w.get("viewer", "/actions/{id}/history?from=1").expect(http.StatusOK, "From version 1 to 3", "There is no difference")
}

func TestASecretThatIsRefusedIsNotSentBack(t *testing.T) {
	w := newWorld(t).furnish()
	form := w.get("admin", "/environments/{id}").form("/environments/{id}/secrets")
	form.Set("key", "1st")
	form.Set("value", secret)
	if body := w.post("admin", "/environments/{id}/secrets", form).expect(http.StatusBadRequest, "must begin with a letter").Body.String(); strings.Contains(body, secret) {
		t.Error("the page has the secret")
	}
}

func TestAStaleRepairDoesNotHoldUpTheOthers(t *testing.T) {
	w := newWorld(t).furnish()
	form := w.get("editor", "/projects/{id}/repairs").form("/projects/{id}/repairs")
	form.Set("decision", "accept")
	w.post("editor", "/projects/{id}/repairs", form).expect(http.StatusBadRequest, "No repair is ticked")
	form["repair"] = []string{"fix_gone", w.ids["repairs"]}
	w.post("editor", "/projects/{id}/repairs", form).expect(http.StatusNotFound, "1 of 2 repairs are accepted", "fix_gone")
	if got := w.latest().Steps[0].Commands[0].Target.Locators[0].Value; got != "new "+hostile {
		t.Errorf("the locator is %q", got)
	}
}

func TestRuns(t *testing.T) {
	w := newWorld(t).furnish()
	count := func() int {
		return len(must(w.Workspace.ListRuns(w.ctx, auth.Owner, workspace.ListRunsArgs{ProjectRef: w.project()})).Runs)
	}
	form := w.get("editor", "/projects/{id}/runs/new").expect(http.StatusOK, "No runner is connected").form("/projects/{id}/runs")
	form.Set("labels", "linux, two words")
	if w.post("editor", "/projects/{id}/runs", form).expect(http.StatusBadRequest, "two words"); count() != 1 {
		t.Error("a run was made that could not be queued")
	}
	form.Set("labels", "linux")
	made := w.post("editor", "/projects/{id}/runs", form).expect(http.StatusSeeOther).Header().Get("Location")
	w.get("viewer", made).expect(http.StatusOK, "wait in the queue", "1 test in the queue")

	retest := w.post("editor", "/runs/{id}/again", nil).expect(http.StatusSeeOther).Header().Get("Location")
	w.get("viewer", retest).expect(http.StatusOK, "Failures of", "1 pending")
	w.post("editor", retest+"/again", nil).expect(http.StatusBadRequest, "would be empty")

	note := w.get("editor", "/runs/{id}/tests/{test}").form("/runs/{id}/tests/{test}")
	note.Set("note", "A long story")
	note.Set("status", "passed")
	w.post("admin", "/runs/{id}/close", nil).expect(http.StatusSeeOther)
	w.post("editor", "/runs/{id}/tests/{test}", note).expect(http.StatusConflict, "is closed", "A long story", "!create_run")
}

func TestAnExecutionOutlastsItsFiles(t *testing.T) {
	w := newWorld(t).furnish()
	w.Workspace.Files = artifacts.Folder(t.TempDir())
	w.get("viewer", "/executions/{id}").expect(http.StatusOK, "The log is gone", "Expected")
	w.get("viewer", "/executions/{id}?try=3").expect(http.StatusNotFound, "took 2")
	w.get("viewer", "/executions/{id}?at=x").expect(http.StatusBadRequest, "whole number")
}

func TestEveryEmptyPageSaysWhatToDoNext(t *testing.T) {
	w := newWorld(t)
	for tab, advice := range map[string]string{
		"": "Write the first one", "/runs": "Start the first one", "/runs/new": "Write a test", "/trends": "once a run has results", "/repairs": "Look again after",
		"/actions": "Write the first one", "/schedules": "Write a test", "?text=" + url.QueryEscape("100%"): "show all tests",
	} {
		w.get("editor", "/projects/{id}"+tab).expect(http.StatusOK, advice)
	}
	w.get("viewer", "/projects/{id}").expect(http.StatusOK, "Ask an editor")
}
