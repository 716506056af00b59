package macropages

import (
	"cmp"
	"errors"
	"fmt"
	"mime"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"rote/internal/fault"
	"rote/internal/files"
	"rote/internal/jobs"
	"rote/internal/player"
	"rote/internal/store"
	"rote/internal/web/ui"
)

// This file lists runs, and shows and steers one.

const (
	runsAtOnce = 25
	rowsAtOnce = 50
	// latestRows is how many rows a live run shows as they end.
	latestRows   = 12
	maxCellChars = 60
	// shownColumns is how many columns of the data, and of what rows have read, a run's table has.
	shownColumns = 3
)

func runName(macroName string) string { return cmp.Or(macroName, "Steps of an agent") }

func statusWord(status store.RunStatus) string {
	if status == store.Waiting {
		return "waiting"
	}
	return string(status)
}

func (p *pages) runList(r *ui.Request, macroID string) (runs []jobs.Overview, next string, isLive bool, err error) {
	runs, err = p.Jobs.Overviews(r.Context(), macroID, skipOf(r), runsAtOnce+1)
	runs, next = cut(runs, skipOf(r), runsAtOnce)
	return runs, next, slices.ContainsFunc(runs, func(o jobs.Overview) bool { return o.Status.IsLive() }), err
}

func (p *pages) allRuns(r *ui.Request) (ui.View, error) {
	runs, next, isLive, err := p.runList(r, "")
	return ui.View{Title: "Macros", Tabs: sectionTabs(r), Actions: listActions(), Assets: assets, Live: isLive, Body: runTable(runs, "", next)}, err
}

func (p *pages) runsOfMacro(r *ui.Request) (ui.View, error) {
	m, err := p.shown(r)
	if err != nil {
		return ui.View{}, err
	}
	runs, next, isLive, err := p.runList(r, m.ID)
	view := macroView(m, "Runs", runTable(runs, m.ID, next))
	view.Live = isLive
	return view, err
}

// shownRun is a run with what its pages need beside it.
type shownRun struct {
	jobs.Overview
	// m is the version that runs. It has no Macro if that is a file, or has been deleted.
	m jobs.Saved
}

func (p *pages) shownRun(r *ui.Request) (run shownRun, err error) {
	if run.Overview, err = p.Jobs.Overview(r.Context(), r.PathValue("id")); err != nil || run.MacroID == "" {
		return run, err
	}
	if run.m, err = p.Jobs.Shown(r.Context(), run.MacroID, run.Version); fault.Is(err, fault.NotFound) {
		return run, nil
	}
	return run, err
}

func (run shownRun) canGoOn() bool {
	return run.CanResume && run.m.Macro != nil && !run.Status.IsLive()
}

func (run shownRun) left() int { return max(run.TotalRows-run.Counts.Ended(), 0) }

// step gives the step at which the run stands, if that is known.
func (run shownRun) step() sentence {
	if run.m.Macro == nil || run.Step < 1 || run.Step > len(run.m.Steps) {
		return nil
	}
	return sentenceOf(run.m.Steps[run.Step-1])
}

func (run shownRun) crumbs() []ui.Link {
	if run.m.Macro == nil {
		return []ui.Link{toMacros, {Label: "All runs", Href: "/macro-runs"}}
	}
	return []ui.Link{toMacros, {Label: run.Macro, Href: macroPath(run.MacroID)}, {Label: "Runs", Href: macroPath(run.MacroID, "runs")}}
}

// under is a page that a run's leads to.
func (run shownRun) under(view ui.View) ui.View {
	view.Crumbs, view.Assets = append(run.crumbs(), ui.Link{Label: cmp.Or(run.Order.Name, "This run"), Href: runPath(run.RunID)}), assets
	return view
}

func (run shownRun) stamped(path string, pairs ...string) string {
	return ui.WithQuery(runPath(run.RunID, path), append(pairs, "stamp", strconv.FormatInt(run.Stamp, 10))...)
}

func stampIn(r *ui.Request) int64 {
	stamp, _ := strconv.ParseInt(r.Query("stamp"), 10, 64)
	return stamp
}

func timeLeft(left time.Duration) string {
	switch minutes := int(left.Round(time.Minute).Minutes()); {
	case left < time.Minute:
		return "under a minute left"
	case left < time.Hour:
		return "about " + ui.Count(minutes, "minute") + " left"
	default:
		return "about " + ui.Duration(left) + " left"
	}
}

// filter is a choice of rows.
type filter struct {
	name, label string
	count       int
}

func (run shownRun) filters() (all []filter) {
	if run.Status.IsLive() {
		all = []filter{{"latest", "Latest", 0}}
	}
	c := run.Counts
	return append(append(all, filter{"all", "All", run.TotalRows}), slices.DeleteFunc([]filter{
		{"done", "Done", c.Done}, {"failed", "Failed", c.Failed}, {"unknown", "Unknown", c.Unknown}, {"skipped", "Skipped", c.Skipped}, {string(jobs.NotRun), "Not run", run.left()},
	}, func(f filter) bool { return f.count == 0 })...)
}

func (p *pages) run(r *ui.Request) (ui.View, error) {
	run, err := p.shownRun(r)
	if err != nil {
		return ui.View{}, err
	}
	page := runPage{shownRun: run, filter: cmp.Or(r.Query("status"), run.filters()[0].name), skip: skipOf(r)}
	pick := jobs.Pick{Status: player.RowStatus(page.filter), Skip: page.skip, Limit: rowsAtOnce}
	if page.filter == "latest" && run.Status.IsLive() {
		pick = jobs.Pick{IsLatest: true, Limit: latestRows}
	} else if page.filter == "all" || page.filter == "latest" {
		page.filter, pick.Status = "all", ""
	}
	if number, err := r.Int("row"); err != nil {
		return ui.View{}, err
	} else if number != 0 {
		return ui.Redirect(runPath(run.RunID, "rows", strconv.Itoa(number)), ""), nil
	}
	if page.table, err = p.Jobs.Table(r.Context(), run.RunID, pick); err == nil && run.NeedsUser != nil {
		page.question, err = p.question(r, run)
	}
	return ui.View{
		Title: runName(run.Macro), Crumbs: run.crumbs(), Badges: runBadges(run.Overview), Lead: runLead(run), Actions: runActions(run),
		Assets: assets, Live: run.Status.IsLive(), Body: runBody(page),
	}, err
}

// runPage is a run with the rows that are asked for.
type runPage struct {
	shownRun
	filter   string
	skip     int
	table    jobs.Table
	question question
}

func (page runPage) links(r *ui.Request) (links []ui.Link) {
	for _, f := range page.filters() {
		links = append(links, ui.Link{Label: f.label, Href: r.With("status", f.name, "cursor", ""), Current: f.name == page.filter, Count: f.count})
	}
	return links
}

// columnsOf gives the places of the data's columns by which a person knows a row: the key, and then the first ones.
func columnsOf(table jobs.Table, key string, most int) (places []int) {
	if at := slices.Index(table.Columns, key); at >= most {
		places = append(places, at)
	}
	for at := 0; at < len(table.Columns) && len(places) < most; at++ {
		places = append(places, at)
	}
	return places
}

func pick(cells []string, places []int) []string {
	picked := make([]string, len(places))
	for i, at := range places {
		if at < len(cells) {
			picked[i] = cells[at]
		}
	}
	return picked
}

func (p *pages) stop(r *ui.Request) (ui.View, error) {
	stop := p.Jobs.StopGently
	if r.Query("now") != "" {
		stop = p.Jobs.Stop
	}
	return ui.Redirect(runPath(r.PathValue("id")), ""), stop(r.Context(), r.PathValue("id"))
}

func (p *pages) resume(r *ui.Request) (ui.View, error) {
	var retry jobs.Retry
	if status := player.RowStatus(r.Query("retry")); status == player.Failed || status == player.Skipped {
		retry.Statuses = []player.RowStatus{status}
	} else if status != "" {
		return ui.View{}, fault.New(fault.InvalidArgument, "only failed or skipped rows are run again all at once")
	}
	return backToRun(r, "", p.Jobs.GoOn(r.Context(), r.PathValue("id"), stampIn(r), retry))
}

// backToRun takes a second press of a button, or one on an old page, for no fault.
func backToRun(r *ui.Request, notice string, err error) (ui.View, error) {
	if errors.Is(err, jobs.ErrRunChanged) {
		return ui.Redirect(runPath(r.PathValue("id")), "The run had changed since that page was shown, so that press did nothing. This is how it stands now.").AsWarning(), nil
	}
	return ui.Redirect(runPath(r.PathValue("id")), notice), err
}

func (p *pages) retryPage(r *ui.Request) (ui.View, error) {
	run, err := p.shownRun(r)
	status, count := player.Failed, run.Counts.Failed
	if r.Query("status") == string(player.Skipped) {
		status, count = player.Skipped, run.Counts.Skipped
	}
	if err != nil || !run.canGoOn() || count == 0 {
		return ui.Redirect(runPath(run.RunID), ""), err
	}
	acted, err := p.Jobs.CountActed(r.Context(), run.RunID, status)
	return run.under(ui.View{Title: fmt.Sprintf("Run %s again", ui.Count(count, string(status)+" row")), Body: retryForm(run, status, acted)}), err
}

func (p *pages) row(r *ui.Request) (ui.View, error) {
	run, err := p.shownRun(r)
	if err != nil {
		return ui.View{}, err
	}
	table, err := p.Jobs.Table(r.Context(), run.RunID, jobs.Pick{Numbers: []int{numberIn(r, "row")}, Limit: 1})
	if err != nil || len(table.Lines) == 0 {
		return ui.View{}, cmp.Or[error](err, fault.New(fault.NotFound, "this run has no row %.20s", r.PathValue("row")))
	}
	line := table.Lines[0]
	return run.under(ui.View{Title: "Row " + ui.Number(line.Row), Badges: ui.Status(string(line.Status)), Body: rowPage(run, table.Columns, line)}), nil
}

func (p *pages) rowFile(w http.ResponseWriter, r *ui.Request) error {
	file, err := p.Jobs.OpenRowFile(r.Context(), r.PathValue("id"), numberIn(r, "row"), numberIn(r, "file"))
	if err != nil {
		return err
	}
	defer file.Close()
	ui.ServeFile(w, r, filepath.Base(file.Name()), mime.TypeByExtension(filepath.Ext(file.Name())), file)
	return nil
}

func (p *pages) results(w http.ResponseWriter, r *ui.Request) error {
	run, err := p.Jobs.Overview(r.Context(), r.PathValue("id"))
	format := r.PathValue("format")
	if err != nil || (format != "xlsx" && format != "csv") {
		return cmp.Or[error](err, fault.New(fault.NotFound, "results come as xlsx or csv"))
	}
	name := files.SafeName(fmt.Sprintf("%.100s %s results.%s", runName(run.Macro), run.StartedAt.Local().Format(time.DateOnly), format))
	return p.Jobs.LendResults(r.Context(), run.RunID, format, func(file *os.File) { ui.ServeFile(w, r, name, "", file) })
}
