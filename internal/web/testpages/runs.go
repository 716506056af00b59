package testpages

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"rote/internal/dispatch"
	"rote/internal/fault"
	"rote/internal/suite"
	"rote/internal/web/ui"
	"rote/internal/workspace"
)

const runsPage = 20

func (p pages) runs(r *ui.Request) (ui.View, error) {
	where, err := p.project(r)
	if err != nil {
		return ui.View{}, err
	}
	list, err := p.Workspace.ListRuns(r.Context(), r.Caller, workspace.ListRunsArgs{ProjectRef: projectRef(where.ID), Status: r.Query("status"), Page: pageOf(r, runsPage)})
	filters := each([]string{"", workspace.RunOpen, workspace.RunClosed, workspace.RunCancelled}, func(status string) ui.Link {
		return ui.Link{Label: ui.Sentence(cmp.Or(status, "all")), Href: r.With("status", status, "cursor", ""), Current: status == r.Query("status")}
	})
	view := ProjectView(where, "runs")
	view.Actions, view.Body = newButton(where, "runs", "New run"), runsBody(where, filters, list)
	view.Live = slices.ContainsFunc(list.Runs, func(run workspace.RunInfo) bool { return run.Status == workspace.RunOpen })
	return view, err
}

// choices are what a run or a schedule can be made of.
type choices struct {
	where                       workspace.Location
	environments, folders, tags []ui.Option
	tests                       int
}

func (p pages) choices(r *ui.Request, where workspace.Location) (choices, error) {
	outline, err := p.Workspace.GetOutline(r.Context(), r.Caller, projectRef(where.ID))
	if err != nil {
		return choices{}, err
	}
	tags, err := p.Workspace.ListTags(r.Context(), r.Caller, wholeList(where))
	c := choices{where: where, folders: folderOptions(outline.Folders, "All folders"), tags: []ui.Option{{Label: "Any tag"}}, tests: outline.Tests}
	c.environments = each(where.Environments, func(e suite.Environment) ui.Option { return ui.Option{Value: e.ID, Label: e.Name} })
	// Nobody should come to run tests in production because that is first in the alphabet.
	if len(c.environments) > 1 {
		c.environments = slices.Insert(c.environments, 0, ui.Option{Label: "Choose one"})
	}
	for _, tag := range tags.Tags {
		c.tags = append(c.tags, ui.Option{Value: tag.Name})
	}
	return c, err
}

// including keeps a choice that is not among the options, lest a form fall back on "all" unnoticed.
func including(options []ui.Option, value string) []ui.Option {
	if slices.ContainsFunc(options, func(o ui.Option) bool { return o.Value == value }) {
		return options
	}
	return append(slices.Clone(options), ui.Option{Value: value})
}

func retryOptions() (options []ui.Option) {
	for n := range suite.MaxRetries + 1 {
		options = append(options, ui.Option{Value: itoa(n)})
	}
	return options
}

type runForm struct {
	choices
	name string
	// only is set for a run of one test.
	only       workspace.Test
	hasRunners bool
}

func (p pages) newRun(r *ui.Request) (ui.View, error) {
	where, err := p.project(r)
	if err := cmp.Or(err, needEditor(where)); err != nil {
		return ui.View{}, err
	}
	f := runForm{name: time.Now().UTC().Format("Run of 2 Jan 2006, 15:04 UTC")}
	if f.choices, err = p.choices(r, where); err != nil {
		return ui.View{}, err
	}
	if id := r.Query("test"); id != "" {
		if f.only, err = p.Workspace.GetTest(r.Context(), r.Caller, workspace.GetTestArgs{TestRef: workspace.TestRef{TestCaseID: id}}); err != nil {
			return ui.View{}, err
		}
		f.name = f.only.Title
	}
	runners, err := p.Dispatch.ListRunners(r.Context(), r.Caller, dispatch.ListArgs{ProjectID: where.ID})
	f.hasRunners = len(runners.Runners) > 0
	view := below(where, "runs", "New run")
	view.Body = runFormBody(f)
	return view, err
}

func selectionOf(r *ui.Request) workspace.SelectArgs {
	return workspace.SelectArgs{ProjectID: r.PathValue("id"), TestCaseIDs: r.PostForm["test"], FolderID: r.Field("folder"), Tag: r.Field("tag")}
}

// runnerTerms checks what it reads, so that no run is made which then cannot be queued.
func runnerTerms(r *ui.Request) (terms dispatch.RunArgs, err error) {
	if terms.Retries, err = r.Int("retries"); err == nil {
		terms.Labels, err = dispatch.TidyLabels(nonEmpty(strings.Split(r.Field("labels"), ",")))
	}
	terms.NoRepair = r.Checked("noRepair")
	return terms, err
}

func (p pages) createRun(r *ui.Request) (ui.View, error) {
	terms, err := runnerTerms(r)
	if err != nil {
		return ui.View{}, err
	}
	run, err := p.Workspace.CreateRun(r.Context(), r.Caller, workspace.CreateRunArgs{Name: r.Field("name"), EnvironmentID: r.Field("environment"), SelectArgs: selectionOf(r)})
	if err != nil || !r.Checked("start") {
		return ui.Redirect(ui.Path("runs", run.ID), "The run is made."), err
	}
	terms.RunID = run.ID
	view, err := p.queue(r, terms)
	if err != nil {
		return ui.Redirect(ui.Path("runs", run.ID), "The run is made, but nothing is queued: "+fault.ForPeople(err).Message).AsWarning(), nil
	}
	return view, nil
}

func (p pages) startRun(r *ui.Request) (ui.View, error) {
	terms, err := runnerTerms(r)
	if err != nil {
		return ui.View{}, err
	}
	if terms.RunID = r.PathValue("id"); r.Checked("again") {
		terms.Again = []suite.Status{suite.Failed, suite.Blocked}
	}
	return p.queue(r, terms)
}

// queue leaves it to the run's page to say that no runner is there, as that page also sees one come.
func (p pages) queue(r *ui.Request, terms dispatch.RunArgs) (ui.View, error) {
	queued, err := p.Dispatch.RunOnRunner(r.Context(), r.Caller, terms)
	to := ui.Path("runs", terms.RunID)
	if queued.Queued+queued.Already == 0 {
		return ui.Redirect(to, "Nothing is queued, as no automated test of the run is pending.").AsWarning(), err
	}
	return ui.Redirect(to, "Queued "+ui.Count(queued.Queued+queued.Already, "test")+"."), err
}

// runFailuresAgain makes a new run, which has the tests as they are now.
func (p pages) runFailuresAgain(r *ui.Request) (ui.View, error) {
	var run workspace.Run
	ids := []string{}
	for _, status := range []suite.Status{suite.Failed, suite.Blocked} {
		args := workspace.GetRunArgs{RunID: r.PathValue("id"), Status: status, Page: workspace.Page{Limit: workspace.MaxPage}}
		for isFirst := true; isFirst || args.Cursor != ""; isFirst, args.Cursor = false, run.NextCursor {
			var err error
			if run, err = p.Workspace.GetRun(r.Context(), r.Caller, args); err != nil {
				return ui.View{}, err
			}
			ids = append(ids, each(run.Results, func(result workspace.Result) string { return result.TestCaseID })...)
		}
	}
	const prefix = "Failures of "
	made, err := p.Workspace.CreateRun(r.Context(), r.Caller, workspace.CreateRunArgs{
		Name: ui.Shorten(prefix+strings.TrimPrefix(run.Name, prefix), workspace.MaxName), EnvironmentID: run.EnvironmentID,
		SelectArgs: workspace.SelectArgs{ProjectID: run.ProjectID, TestCaseIDs: ids},
	})
	return ui.Redirect(ui.Path("runs", made.ID), "The run is made, with the latest versions of "+ui.Count(len(ids), "test")+"."), err
}

func runRef(r *ui.Request) workspace.RunRef { return workspace.RunRef{RunID: r.PathValue("id")} }

func (p pages) closeRun(r *ui.Request) (ui.View, error) {
	run, err := p.Workspace.CloseRun(r.Context(), r.Caller, runRef(r))
	return ui.Redirect(ui.Path("runs", run.ID), "The run is closed."), err
}

func (p pages) cancelRun(r *ui.Request) (ui.View, error) {
	run, err := p.Workspace.CancelRun(r.Context(), r.Caller, runRef(r))
	return ui.Redirect(ui.Path("runs", run.ID), "The run is cancelled."), err
}
