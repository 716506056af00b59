package workspace

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"testing"
	"time"

	"rote/internal/fault"
	"rote/internal/quality"
	"rote/internal/store"
	"rote/internal/suite"
)

func TestARunTakesWhatWasChosen(t *testing.T) {
	p := newProject()
	shop, smoke := p.folder("Shop", ""), &[]string{"smoke"}
	a, b := p.test("A", TestFields{FolderID: new(p.folder("Cart", shop)), Tags: smoke}), p.test("B", TestFields{FolderID: &shop})
	p.test("C", TestFields{Tags: smoke})
	gone := p.test("Gone", TestFields{Tags: smoke})
	must(p.ArchiveTest(ctx, Owner, gone))
	for want, pick := range map[string]SelectArgs{
		"[C B A]": {}, "[B A]": {FolderID: shop}, "[C A]": {Tag: "SMOKE"}, "[A]": {FolderID: shop, Tag: "smoke"},
		"[A B]": {TestCaseIDs: []string{a.TestCaseID, b.TestCaseID, a.TestCaseID}},
	} {
		equal(t, "tests", each(must(p.CreateRun(ctx, Owner, p.runArgs(pick))).Results, func(r Result) string { return r.Title }), want)
	}
	refused(t, failure(p.CreateRun(ctx, Owner, p.runArgs(SelectArgs{TestCaseIDs: []string{}}))), fault.InvalidArgument, "empty")
	refused(t, failure(p.CreateRun(ctx, Owner, p.runArgs(SelectArgs{Tag: "smok"}))), fault.InvalidArgument, "empty")
	refused(t, failure(p.CreateRun(ctx, Owner, p.runArgs(SelectArgs{TestCaseIDs: []string{gone.TestCaseID}}))), fault.Conflict, "archived")
	refused(t, failure(p.Job(ctx, Owner, p.jobArgs(a, RunRef{}))), fault.InvalidArgument, "is manual")
	equal(t, "tags", must(p.ListTags(ctx, Owner, ProjectPage{ProjectRef: p.ProjectRef})).Tags, "[{smoke 2}]")
	equal(t, "counts", must(p.GetProject(ctx, Owner, p.ProjectRef)).Counts, store.Contents{Tests: 3, ArchivedTests: 1, Folders: 2, Environments: 1, OpenRuns: 5})
}

func TestAnEndedRunNeverChanges(t *testing.T) {
	p := newProject()
	test, _ := p.test("A", TestFields{}, click("Go")), p.test("B", TestFields{})
	closed, cancelled := p.run(), p.run()
	must(p.UpdateTest(ctx, Owner, UpdateTestArgs{TestRef: test, Title: new("Later")}))
	late := FinishArgs{p.jobArgs(test, closed), 2, suite.Execution{Status: suite.Passed}}
	refused(t, failure(p.Finish(ctx, Owner, late)), fault.Conflict, "its job has version 1")
	elsewhere := must(p.CreateEnvironment(ctx, Owner, CreateEnvironmentArgs{ProjectRef: p.ProjectRef, Name: "Live", BaseURL: "https://live.example"}))
	refused(t, failure(p.Job(ctx, Owner, JobArgs{test.TestCaseID, elsewhere.ID, closed.RunID})), fault.InvalidArgument, `not in "Live"`)

	execution := p.finish(test, closed, suite.Execution{Status: suite.Failed}).Execution
	refused(t, failure(p.Finish(ctx, Owner, FinishArgs{late.JobArgs, 1, execution.Execution})), fault.Conflict, "recorded once")
	noted := must(p.RecordResult(ctx, Owner, RecordResultArgs{closed, test.TestCaseID, suite.Failed, "A known bug"}))
	equal(t, "a note keeps the execution", noted.ExecutionID, execution.ID)
	equal(t, "closed", must(p.CloseRun(ctx, Owner, closed)).Counts, "map[failed:1 pending:1]")
	equal(t, "cancelled", must(p.CancelRun(ctx, Owner, cancelled)).Counts, "map[skipped:2]")

	before := must(p.GetRun(ctx, Owner, GetRunArgs{RunID: closed.RunID}))
	late.Version = 1
	for _, err := range []error{
		failure(p.Job(ctx, Owner, late.JobArgs)), failure(p.Finish(ctx, Owner, late)), failure(p.CancelRun(ctx, Owner, closed)), failure(p.CloseRun(ctx, Owner, cancelled)),
		failure(p.RecordResult(ctx, Owner, RecordResultArgs{closed, test.TestCaseID, suite.Passed, ""})),
	} {
		refused(t, err, fault.Conflict, "no longer changes")
	}
	must(p.UpdateTest(ctx, Owner, UpdateTestArgs{TestRef: test, Title: new("Latest")}))
	must(p.ArchiveTest(ctx, Owner, test))
	equal(t, "the run", must(p.CloseRun(ctx, Owner, closed)), before)
}

func TestATrialIsInNoHistoryAndIsForgottenAfterADay(t *testing.T) {
	p := newProject()
	test, twin := p.test("T", TestFields{}, click("Go")), p.test("Twin", TestFields{}, click("Go"))
	first, second := p.run(), p.run()
	p.finish(test, first, suite.Execution{Status: suite.Failed})
	kept := p.finish(test, first, suite.Execution{Status: suite.Passed, Flaky: true}).Execution
	must(p.RecordResult(ctx, Owner, RecordResultArgs{second, test.TestCaseID, suite.Blocked, ""}))
	traces := func() string {
		return string(encode([]any{
			must(p.GetTestHistory(ctx, Owner, HistoryArgs{TestRef: test})), must(p.ListRuns(ctx, Owner, ListRunsArgs{ProjectRef: p.ProjectRef})),
			must(p.QualityInput(ctx, Owner, test)), must(p.ListTests(ctx, Owner, ListTestsArgs{ProjectRef: p.ProjectRef})),
		}))
	}
	input, before := must(p.QualityInput(ctx, Owner, test)), traces()
	equal(t, "history", each(input.History, func(o quality.Outcome) []any { return []any{o.Status, o.Flaky} }), "[[blocked false] [passed true] [failed false]]")
	equal(t, "duplicates", each(input.Others, func(o quality.Other) string { return o.ID }), []string{twin.TestCaseID})

	trial := ExecutionRef{p.finish(test, RunRef{}, suite.Execution{
		Status: suite.Passed, Artifacts: []suite.Artifact{{Name: "video"}}, Earlier: []suite.Execution{{Artifacts: []suite.Artifact{{Name: "failure"}}}},
		Prints: map[string]json.RawMessage{"k": json.RawMessage(`{"tag":"button"}`)},
	}).Execution.ID}
	repair := p.propose(test, inStep(1), "Go", "On")
	equal(t, "traces", traces(), before)
	equal(t, "its artifact", must(p.GetExecution(ctx, Owner, trial)).Artifacts[0].Name, "video")
	equal(t, "its fingerprint", string(bytes.TrimSpace(p.job(test, RunRef{}).Prints["k"])), `{"tag":"button"}`)

	p.now = func() time.Time { return time.Now().Add(TrialLifetime + time.Minute) }
	equal(t, "expired", each(p.finish(twin, RunRef{}, suite.Execution{Status: suite.Passed}).expired, func(a suite.Artifact) string { return a.Name }), "[failure video]")
	refused(t, failure(p.GetExecution(ctx, Owner, trial)), fault.NotFound, "kept for a day")
	equal(t, "the one in a run", must(p.GetExecution(ctx, Owner, ExecutionRef{kept.ID})).RunID, first.RunID)
	equal(t, "the trial's repair", must(p.ReviewRepair(ctx, Owner, ReviewArgs{repair, true})).Version, 2)
}

func TestASecretIsSealedToItsVariable(t *testing.T) {
	p := newProject()
	test := p.test("T", TestFields{}, click("Go"))
	must(p.SetVariable(ctx, Owner, p.variable("password", "an earlier "+hidden, true)))
	must(p.SetVariable(ctx, Owner, SetVariableArgs{VariableRef: VariableRef{p.env, "password"}, Value: hidden}))
	must(p.SetVariable(ctx, Owner, p.variable("user", "ada", false)))
	plain := SetVariableArgs{VariableRef: VariableRef{newProject().env, "adminPassword"}, Value: "pw"}
	equal(t, "a warning for a plain password", must(p.SetVariable(ctx, Owner, plain)).Warning != "", true)
	refused(t, failure(p.SetVariable(ctx, p.member(Editor), p.variable("password", "mine", false))), fault.Forbidden, "takes the role admin")
	equal(t, "listed", string(encode(must(p.ListVariables(ctx, Owner, ListVariablesArgs{EnvironmentRef: p.env})))),
		`{"variables":[{"key":"password","secret":true},{"key":"user","secret":false}]}`+"\n")
	equal(t, "in a job", p.job(test, RunRef{}).Environment.Variables, []suite.Variable{{Key: "password", Value: hidden, Secret: true}, {Key: "user", Value: "ada"}})
	for _, path := range must(filepath.Glob(filepath.Join(home, "*"))) {
		equal(t, "the secret is in "+path, bytes.Contains(must(os.ReadFile(path)), []byte(hidden)), false)
	}

	done(must(p.open(ctx)).Write(ctx, func(tx *store.Tx) error {
		copied := tx.Values(p.env.EnvironmentID)[0]
		copied.Key = "copy"
		tx.SetVariable(p.env.EnvironmentID, copied)
		return nil
	}))
	refused(t, failure(p.Job(ctx, Owner, p.jobArgs(test, RunRef{}))), fault.Forbidden, `the secret variable copy of the environment "Staging" cannot be read`)
}
