package tester

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"rote/internal/fault"
	"rote/internal/report"
	"rote/internal/suite"
	"rote/internal/workspace"
)

var patient = Patience{Limit: time.Hour}

func (h *home) newRun(t *testing.T) string {
	found := h.found()
	return must(h.Workspace.CreateRun(t.Context(), h.Caller, workspace.CreateRunArgs{Name: "r", EnvironmentID: found.EnvironmentID, SelectArgs: workspace.SelectArgs{ProjectID: found.ProjectID}}))(t).ID
}

func statuses(run RunState) string {
	var all []string
	for _, result := range run.Results {
		all = append(all, string(result.Status))
	}
	return strings.Join(all, " ")
}

func TestARunOutlastsItsCalls(t *testing.T) {
	h, dir := newHome(t), shop(t, "a", "b")
	put(t, dir, "tests/m.json", `{"title": "manual", "steps": [{"action": "Look"}]}`)
	h.push(dir)
	id, one := h.newRun(t), Settings{Parallel: 1, Retries: 2}
	ctx, cancel := context.WithCancel(t.Context())
	go func() { <-h.started; cancel() }()
	_, err := h.ExecuteRun(ctx, id, nil, one, patient)
	refused(t, err, fault.Cancelled, "")
	equal(t, "executing", must(h.ExecuteRun(t.Context(), id, nil, one, Patience{}))(t).IsExecuting, true)

	other := New(h.Options)
	defer other.Close()
	_, err = other.ExecuteRun(t.Context(), id, nil, one, patient)
	refused(t, err, fault.Conflict, "another Rote process")

	h.verdicts <- suite.Passed
	h.verdicts <- suite.Failed
	equal(t, "the results", statuses(must(h.ExecuteRun(t.Context(), id, nil, one, patient))(t)), "passed failed pending")
	equal(t, "the second job's retries", (<-h.started).Retries, 2)
	equal(t, "the same call again", statuses(must(h.ExecuteRun(t.Context(), id, nil, one, patient))(t)), "passed failed pending")
	h.verdicts <- suite.Passed
	equal(t, "with the failed one again", statuses(must(h.ExecuteRun(t.Context(), id, []suite.Status{suite.Failed}, one, patient))(t)), "passed passed pending")
	equal(t, "executions since", len(h.started), 1)
}

func TestCancellingARunStopsItsTests(t *testing.T) {
	h := newHome(t)
	h.push(shop(t, "a", "b", "c"))
	id, two := h.newRun(t), Settings{Parallel: 2}
	must(h.ExecuteRun(t.Context(), id, nil, two, Patience{}))(t)
	_, _ = <-h.started, <-h.started
	must(h.Workspace.CancelRun(t.Context(), h.Caller, workspace.RunRef{RunID: id}))(t)
	equal(t, "the results", statuses(must(h.ExecuteRun(t.Context(), id, nil, two, patient))(t)), "skipped skipped skipped")
	equal(t, "further executions", len(h.started), 0)
	equal(t, "files left behind", len(paths(t, filepath.Join(h.Artifacts, h.recordedDir()))), 0)
	_, err := h.ExecuteRun(t.Context(), id, nil, two, patient)
	refused(t, err, fault.Conflict, "cancelled")
}

func TestALongTestIsWaitedForByItsID(t *testing.T) {
	h := newHome(t)
	h.push(shop(t, "a"))
	args := workspace.JobArgs{TestCaseID: h.test("a").TestCaseID, EnvironmentID: h.found().EnvironmentID}
	e := must(h.ExecuteTest(t.Context(), args, Settings{}, Patience{}))(t)
	equal(t, "the status", e.Status, Running)
	equal(t, "executing", h.IsExecuting(e.ID), true)
	h.verdicts <- suite.Failed
	equal(t, "the status", must(h.Execution(t.Context(), e.ID, patient))(t).Status, suite.Failed)
	picture := must(h.Workspace.OpenArtifact(t.Context(), h.Caller, workspace.ArtifactRef{ExecutionID: e.ID}))(t)
	check(t, picture.Close())
	check(t, os.Remove(picture.Path))
	_, err := h.Workspace.OpenArtifact(t.Context(), h.Caller, workspace.ArtifactRef{ExecutionID: e.ID})
	refused(t, err, fault.NotFound, "is gone")
}

func TestALongProofIsMadeOnceAndSweepsOldFiles(t *testing.T) {
	h := newHome(t)
	h.push(shop(t, "a"))
	long := time.Now().Add(-workspace.TrialLifetime - time.Minute)
	for _, name := range []string{scratchDir + "/old", "foreign"} {
		check(t, os.Chtimes(filepath.Dir(put(t, h.Artifacts, name+"/file", "")), long, long))
	}
	put(t, h.Artifacts, scratchDir+"/recent/file", "")
	id := h.test("a").TestCaseID
	equal(t, "proving", must(h.Prove(t.Context(), id, "", Patience{}))(t).IsProving, true)
	h.verdicts <- suite.Passed
	equal(t, "tried", must(h.Prove(t.Context(), id, "", patient))(t).Proof.Tried, 1)
	equal(t, "proofs", len(h.started), 1)
	for name, want := range map[string]bool{scratchDir + "/old": false, scratchDir + "/recent": true, "foreign": true} {
		_, err := os.Stat(filepath.Join(h.Artifacts, name))
		equal(t, name+" is there", err == nil, want)
	}

	foreign := filepath.Join(h.Artifacts, "foreign", "file")
	put(t, h.Artifacts, h.recordedDir()+"/other/file", "")
	h.discard([]suite.Artifact{{Path: foreign}})
	must(os.Stat(foreign))(t)
}

func TestAFolderThatCouldNotBeMadeIsTriedAgain(t *testing.T) {
	h := newHome(t)
	plan := must(h.Plan(t.Context(), Selection{Dir: shop(t, "A")}))(t)
	execute := func() (Batch, error) {
		return h.ExecutePlan(t.Context(), plan, Settings{}, false, func(report.Result) {})
	}
	obstacle := put(t, h.Artifacts, scratchDir, "a file")
	_, err := execute()
	refused(t, err, fault.InvalidArgument, "cannot keep artifacts")

	check(t, os.Remove(obstacle))
	h.verdicts <- suite.Passed
	equal(t, "the status", must(execute())(t).Results[0].Status, suite.Passed)
}
