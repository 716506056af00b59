package testpages

import (
	"cmp"
	"slices"
	"strings"

	"rote/internal/dispatch"
	"rote/internal/suite"
	"rote/internal/web/ui"
	"rote/internal/workspace"
)

const (
	resultsPage = 100
	shownNote   = 160
	// shownOfCause is how many tests are listed under one cause.
	shownOfCause = 20
)

func statuses() []suite.Status {
	return []suite.Status{suite.Passed, suite.Failed, suite.Blocked, suite.Skipped, suite.Pending}
}

func total(counts map[suite.Status]int) (all int) {
	for _, n := range counts {
		all += n
	}
	return all
}

// shares leaves the pending results blank.
func shares(counts map[suite.Status]int) []ui.Share {
	return each(statuses()[:4], func(s suite.Status) ui.Share {
		return ui.Share{Label: string(s), Count: counts[s], Tone: ui.ToneOf(string(s))}
	})
}

func countWords(counts map[suite.Status]int) string {
	var words []string
	for _, status := range statuses() {
		if counts[status] > 0 {
			words = append(words, ui.Number(counts[status])+" "+string(status))
		}
	}
	return strings.Join(words, ", ")
}

func statusWord(status suite.Status, isFlaky bool) string {
	if isFlaky && status == suite.Passed {
		return "flaky"
	}
	return string(status)
}

func stripWords(results []workspace.Result) string {
	return "Latest first: " + strings.Join(each(results, func(r workspace.Result) string { return statusWord(r.Status, r.Flaky) }), ", ")
}

func tookWords(result workspace.Result) string {
	if result.DurationMs == 0 {
		return ""
	}
	return ui.Millis(result.DurationMs)
}

// resultPath leads to a result's execution, if it has one.
func resultPath(runID string, result workspace.Result) string {
	if result.ExecutionID != "" {
		return ui.Path("executions", result.ExecutionID)
	}
	return ui.Path("runs", runID, "tests", result.TestCaseID)
}

// runPage is a run with a page of its results, and what runners are doing about them.
type runPage struct {
	where workspace.Location
	workspace.Run
	progress dispatch.Progress
	author   string
	// underWay has "queued" or "running" for the tests that are.
	underWay map[string]string
}

func (p pages) openRun(r *ui.Request, args workspace.GetRunArgs) (page runPage, err error) {
	// Progress comes first: a test that ends between the two calls then shows as running once more, and never as idle.
	if page.progress, err = p.Dispatch.Progress(r.Context(), r.Caller, runRef(r)); err != nil {
		return page, err
	}
	args.RunID = r.PathValue("id")
	if page.Run, err = p.Workspace.GetRun(r.Context(), r.Caller, args); err != nil {
		return page, err
	}
	if page.where, err = p.Workspace.Locate(r.Context(), r.Caller, workspace.LocateArgs{ProjectID: page.ProjectID}); err != nil {
		return page, err
	}
	page.underWay = map[string]string{}
	for _, id := range page.progress.QueuedTests {
		page.underWay[id] = "queued"
	}
	for _, busy := range page.progress.Running {
		page.underWay[busy.TestCaseID] = "running"
	}
	emails, err := p.emails(r, page.Author)
	page.author = emails[page.Author]
	return page, err
}

func (page runPage) mayChange() bool {
	return page.Status == workspace.RunOpen && page.where.May(workspace.Editor)
}

func (page runPage) troubles() int { return page.Counts[suite.Failed] + page.Counts[suite.Blocked] }

func (page runPage) closeQuestion() string {
	question := "Close the run? Its results can then no longer change."
	if pending := page.Counts[suite.Pending]; pending > 0 {
		question += " That leaves " + ui.Count(pending, "test") + " pending."
	}
	return question
}

func (page runPage) view(tab string) ui.View {
	view := below(page.where, "runs", page.Name)
	view.Badges, view.Lead, view.Actions = ui.Status(page.Status), runLead(page), runActions(page)
	view.Tabs = []ui.Link{
		{Label: "Results", Href: ui.Path("runs", page.ID), Current: tab == "", Count: total(page.Counts)},
		{Label: "Failures by cause", Href: ui.Path("runs", page.ID, "failures"), Current: tab == "failures", Count: page.troubles()},
	}
	return view
}

func (p pages) run(r *ui.Request) (ui.View, error) {
	chosen := suite.Status(r.Query("status"))
	page, err := p.openRun(r, workspace.GetRunArgs{Status: chosen, Page: pageOf(r, resultsPage)})
	if err != nil {
		return ui.View{}, err
	}
	filters := []ui.Link{{Label: "All", Href: r.With("status", "", "cursor", ""), Current: chosen == ""}}
	for _, status := range statuses() {
		if page.Counts[status] > 0 || status == chosen {
			filters = append(filters, ui.Link{Label: ui.Sentence(string(status)), Count: page.Counts[status], Href: r.With("status", string(status), "cursor", ""), Current: status == chosen})
		}
	}
	view := page.view("")
	view.Body, view.Live = runBody(page, filters), page.Status == workspace.RunOpen || len(page.progress.Running) > 0
	return view, nil
}

// cause is one with the picture of its first failure, if there is such a picture.
type cause struct {
	workspace.Cause
	picture string
}

// picturedCauses is how many of the commonest causes get a picture.
const picturedCauses = 10

func (p pages) failures(r *ui.Request) (ui.View, error) {
	page, err := p.openRun(r, workspace.GetRunArgs{Page: workspace.Page{Limit: 1}})
	if err != nil {
		return ui.View{}, err
	}
	list, err := p.Workspace.ListCauses(r.Context(), r.Caller, runRef(r))
	if err != nil {
		return ui.View{}, err
	}
	causes := each(list.Causes, func(c workspace.Cause) cause { return cause{Cause: c} })
	for i, c := range causes[:min(len(causes), picturedCauses)] {
		if id := c.Results[0].ExecutionID; id != "" {
			e, err := p.Workspace.GetExecution(r.Context(), r.Caller, workspace.ExecutionRef{ExecutionID: id})
			if err != nil {
				return ui.View{}, err
			}
			if at := slices.IndexFunc(e.Artifacts, func(a suite.Artifact) bool { return a.Kind == "failure" }); at >= 0 {
				causes[i].picture = filePath(id, 0, e.Artifacts[at].Name)
			}
		}
	}
	view := page.view("failures")
	view.Body = failuresBody(page, causes, list.LeftOut)
	return view, nil
}

func resultRef(r *ui.Request) workspace.ResultRef {
	return workspace.ResultRef{RunRef: runRef(r), TestCaseID: r.PathValue("test")}
}

func (p pages) result(r *ui.Request) (ui.View, error) {
	result, err := p.Workspace.GetResult(r.Context(), r.Caller, resultRef(r))
	if err != nil {
		return ui.View{}, err
	}
	where, err := p.Workspace.Locate(r.Context(), r.Caller, workspace.LocateArgs{ProjectID: result.Run.ProjectID})
	if err != nil {
		return ui.View{}, err
	}
	emails, err := p.emails(r, result.Author)
	view := below(where, "runs", result.Title, ui.Link{Label: result.Run.Name, Href: ui.Path("runs", result.Run.ID)})
	view.Badges, view.Body = ui.Status(statusWord(result.Status, result.Flaky)), resultBody(where, result, emails[result.Author])
	return view, err
}

// recordResult goes on to the next manual test that is pending, so that a person can work through a run.
func (p pages) recordResult(r *ui.Request) (ui.View, error) {
	ref := resultRef(r)
	result, err := p.Workspace.RecordResult(r.Context(), r.Caller, workspace.RecordResultArgs{
		RunRef: ref.RunRef, TestCaseID: ref.TestCaseID, Status: suite.Status(r.Field("status")), Note: r.Field("note"),
	})
	if err != nil {
		return ui.View{}, err
	}
	notice := "“" + result.Title + "” is recorded as " + string(result.Status) + "."
	pending, err := p.Workspace.GetRun(r.Context(), r.Caller, workspace.GetRunArgs{RunID: ref.RunID, Status: suite.Pending, Page: workspace.Page{Limit: workspace.MaxPage}})
	next := slices.IndexFunc(pending.Results, func(other workspace.Result) bool { return !other.Automated && other.Number > result.Number })
	if result.Automated || next < 0 {
		return ui.Redirect(ui.Path("runs", ref.RunID), notice), err
	}
	return ui.Redirect(resultPath(ref.RunID, pending.Results[next]), notice+" This is the next manual test."), err
}

func (page runPage) wordFor(result workspace.Result) string {
	return cmp.Or(page.underWay[result.TestCaseID], statusWord(result.Status, result.Flaky))
}
