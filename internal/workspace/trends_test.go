package workspace

import (
	"fmt"
	"testing"

	"rote/internal/fault"
	"rote/internal/suite"
)

// failing is an execution whose error, as the executor's does, begins with its place.
func failing(place suite.Place, code fault.Code, message string) suite.Execution {
	return suite.Execution{
		Status: suite.Failed, Error: &suite.Failure{Error: *fault.New(code, "%v: %s", place, message), Place: place},
		Timeline: []suite.Moment{{Place: place, Status: suite.Failed, Error: message}},
	}
}

func TestFailuresAreGroupedByWhatWentWrongAndNotByWhere(t *testing.T) {
	p, signIn := newProject(), suite.Place{Action: "Sign in", Command: 2}
	executions := []suite.Execution{
		failing(suite.Place{Step: 1, Command: 1}, fault.AssertionFailed, "the status is 404"),
		failing(signIn, fault.ElementNotFound, "no row has L-1001 after 1.5s"),
		failing(suite.Place{Step: 2, Command: 1}, fault.AssertionFailed, "the status is 500"),
		failing(signIn, fault.ElementNotFound, "no row has L-1002 after 10s"),
		failing(signIn, fault.AssertionFailed, "the status is 500"),
		failing(signIn, fault.ElementNotFound, "no row has L-1003 after 10s"),
		failing(signIn, fault.Timeout, "the status is 404"),
		{Status: suite.Passed},
	}
	var tests []TestRef
	for i := range len(executions) + 1 {
		tests = append(tests, p.test(fmt.Sprint(i), TestFields{}, click("Go")))
	}
	run := p.run()
	for i, e := range executions {
		p.finish(tests[i], run, e)
	}
	must(p.RecordResult(ctx, Owner, RecordResultArgs{run, tests[len(executions)].TestCaseID, suite.Blocked, "No printer"}))
	equal(t, "the causes", each(must(p.ListCauses(ctx, Owner, run)).Causes, func(c Cause) string {
		return fmt.Sprintf("%v %s <%s>", each(c.Results, func(r Result) string { return r.Title }), c.Message, c.Action)
	}), []string{"[1 3 5] no row has L-1001 after 1.5s <Sign in>", "[2 4] the status is 500 <>", "[0] the status is 404 <>", "[6] the status is 404 <Sign in>", "[8] No printer <>"})
}

func TestTrendsTellAFlakyTestFromOneThatBroke(t *testing.T) {
	p := newProject()
	// Each letter is a run: passed, failed, or passed on a retry.
	stories := map[string]string{"steady": "pppp", "broke": "ppff", "wavers": "pfpf", "retried": "pprp", "edited": "pfpf"}
	tests := map[string]TestRef{}
	for title := range stories {
		tests[title] = p.test(title, TestFields{}, click("Go"))
	}
	var last RunRef
	for i := range 4 {
		must(p.UpdateTest(ctx, Owner, UpdateTestArgs{TestRef: tests["edited"], TestFields: TestFields{Priority: new(fmt.Sprint(i))}}))
		last = p.run()
		for title, story := range stories {
			e := suite.Execution{Status: suite.Passed, DurationMs: int64(100 * len(title))}
			if story[i] == 'f' {
				e.Status = suite.Failed
			} else if e.Flaky = story[i] == 'r'; e.Flaky {
				e.Earlier = []suite.Execution{{Status: suite.Failed, DurationMs: 5000}}
			}
			p.finish(tests[title], last, e)
		}
	}
	must(p.RecordResult(ctx, Owner, RecordResultArgs{last, tests["steady"].TestCaseID, suite.Passed, "A note keeps the execution"}))
	must(p.RecordResult(ctx, Owner, RecordResultArgs{last, tests["broke"].TestCaseID, suite.Skipped, "Another status does not"}))
	p.run()

	trends := must(p.GetTrends(ctx, Owner, TrendsArgs{ProjectRef: p.ProjectRef}))
	equal(t, "passed, flaky and the duration", each(trends.Runs, func(r RunTrend) string { return fmt.Sprint(r.Counts[suite.Passed], r.Flaky, r.DurationMs) }),
		[]string{"5 0 3000", "3 0 3000", "4 1 8000", "2 0 2500"})
	equal(t, "the flakiest", each(trends.Flakiest, func(f Flakiness) string { return fmt.Sprint(f.Title, " ", f.Results, f.Retried, f.Flips) }),
		[]string{"wavers 4 0 3", "retried 4 1 0"})
	equal(t, "the slowest", each(trends.Slowest, func(r Result) string { return r.Title }), []string{"retried", "edited", "steady", "wavers"})

	other := must(p.CreateEnvironment(ctx, Owner, CreateEnvironmentArgs{ProjectRef: p.ProjectRef, Name: "Live", BaseURL: "https://live.example"}))
	equal(t, "runs in another environment", len(must(p.GetTrends(ctx, Owner, TrendsArgs{p.ProjectRef, other.ID})).Runs), 0)
}

func TestTheOutlineCountsTheTestsBelowEachFolder(t *testing.T) {
	p := newProject()
	shop := p.folder("Shop", "")
	cart := p.folder("Cart", shop)
	p.folder("Admin", "")
	for _, folderID := range []string{"", shop, cart, cart} {
		p.test("One", TestFields{FolderID: &folderID}, click("Go"))
	}
	must(p.ArchiveTest(ctx, Owner, p.test("Old", TestFields{FolderID: &cart}, click("Go"))))
	outline := must(p.GetOutline(ctx, Owner, p.ProjectRef))
	equal(t, "all", outline.Tests, 4)
	equal(t, "the folders", each(outline.Folders, func(b Branch) string { return fmt.Sprint(b.Path, " ", b.Tests) }), []string{"Admin 0", "Shop 3", "Shop/Cart 2"})
}
