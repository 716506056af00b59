package testpages

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"slices"

	"rote/internal/fault"
	"rote/internal/macro"
	"rote/internal/suite"
	"rote/internal/web/ui"
	"rote/internal/workspace"
)

// viewer is one try of an execution.
type viewer struct {
	where workspace.Location
	whole workspace.Execution
	test  workspace.ExecutedCase
	suite.Execution
	// try counts from 1, and at is the index of the moment that is shown first.
	try, at int
	tries   []ui.Link
	console log[consoleEntry]
	network log[request]
}

func (p pages) execution(r *ui.Request) (_ ui.View, err error) {
	var v viewer
	ref := workspace.ExecutionRef{ExecutionID: r.PathValue("id")}
	if v.whole, err = p.Workspace.GetExecution(r.Context(), r.Caller, ref); err != nil {
		return ui.View{}, err
	}
	if v.test, err = p.Workspace.GetExecutedCase(r.Context(), r.Caller, ref); err != nil {
		return ui.View{}, err
	}
	if v.where, err = p.Workspace.Locate(r.Context(), r.Caller, workspace.LocateArgs{ExecutionID: ref.ExecutionID}); err != nil {
		return ui.View{}, err
	}
	if err := v.choose(r); err != nil {
		return ui.View{}, err
	}
	v.console, v.network = readLog[consoleEntry](p, r, v, "console"), readLog[request](p, r, v, "network")
	view := below(v.where, "", v.test.Title)
	if v.whole.RunID != "" {
		view = below(v.where, "runs", v.test.Title, ui.Link{Label: v.test.RunName, Href: ui.Path("runs", v.whole.RunID)})
	}
	view.Badges, view.Lead, view.Body = ui.Status(statusWord(v.Status, v.Flaky)), viewerLead(v), viewerBody(v)
	view.Width, view.Assets = ui.Wide, append(view.Assets, "viewer")
	if len(v.tries) > 1 {
		view.Actions = ui.Filters("Tries", v.tries)
	}
	return view, nil
}

// choose takes the try and the moment that the address names: by default the last try, at its first failure or its last picture.
func (v *viewer) choose(r *ui.Request) error {
	try, badTry := r.Int("try")
	at, badAt := r.Int("at")
	tries := append(slices.Clone(v.whole.Earlier), v.whole.Execution)
	if v.try = cmp.Or(try, len(tries)); v.try < 1 || v.try > len(tries) {
		return fault.New(fault.NotFound, "there is no try %d; the execution took %d", try, len(tries))
	}
	v.Execution = tries[v.try-1]
	for i, e := range tries {
		v.tries = append(v.tries, ui.Link{Label: fmt.Sprintf("Try %d: %s", i+1, e.Status), Href: r.With("try", itoa(i+1), "at", ""), Current: i+1 == v.try})
	}
	if v.at = at - 1; at < 1 || at > len(v.Timeline) {
		if v.at = slices.IndexFunc(v.Timeline, func(m suite.Moment) bool { return m.Status == suite.Failed }); v.at < 0 {
			v.at = slices.Max(append(v.frames(), 0))
		}
	}
	return cmp.Or(badTry, badAt)
}

func filePath(executionID string, try int, name string) string {
	path := ui.WithQuery(ui.Path("executions", executionID, "file"), "name", name)
	if try > 0 {
		path += "&try=" + itoa(try)
	}
	return path
}

func (v viewer) file(name string) string { return filePath(v.whole.ID, v.try, name) }

func (v viewer) artifact(kind string) (suite.Artifact, bool) {
	if at := slices.IndexFunc(v.Artifacts, func(a suite.Artifact) bool { return a.Kind == kind }); at >= 0 {
		return v.Artifacts[at], true
	}
	return suite.Artifact{}, false
}

func (p pages) artifact(w http.ResponseWriter, r *ui.Request) error {
	try, err := r.Int("try")
	if err != nil {
		return err
	}
	file, err := p.Workspace.OpenArtifact(r.Context(), r.Caller, workspace.ArtifactRef{ExecutionID: r.PathValue("id"), Name: r.URL.Query().Get("name"), Try: try})
	if err != nil {
		return err
	}
	defer file.Close()
	ui.ServeFile(w, r, file.Name, file.MimeType, file)
	return nil
}

// chapter is a run of moments in one step, precondition or cleanup. from and to bound their indexes.
type chapter struct {
	number, title string
	from, to      int
}

func (v viewer) chapters() (all []chapter) {
	for i, m := range v.Timeline {
		c := chapter{title: ui.Sentence(string(m.Part)) + ": " + m.Action, from: i, to: i + 1}
		if m.Part == suite.InStep {
			c.number, c.title = itoa(m.Step), v.step(m).Action
		}
		if last := len(all) - 1; last >= 0 && all[last].number == c.number && all[last].title == c.title {
			all[last].to = c.to
		} else {
			all = append(all, c)
		}
	}
	return all
}

// label says of the moment that stands in for a whole step why that step has not run.
func (v viewer) label(m suite.Moment) string {
	switch {
	case m.Command != 0 || m.Status != suite.Skipped:
		return m.Label
	case len(v.step(m).Commands) == 0:
		return "Manual, so not tried"
	case v.Status == suite.Passed:
		return "No command was needed"
	default:
		return "Not reached"
	}
}

// step gives the zero Step for a moment outside the steps. An execution is its uploader's word, so its places may be any.
func (v viewer) step(m suite.Moment) suite.Step {
	if m.Part != suite.InStep || m.Step < 1 || m.Step > len(v.test.Steps) {
		return suite.Step{}
	}
	return v.test.Steps[m.Step-1]
}

// command gives the command of a moment as it was written, if that is known.
func (v viewer) command(m suite.Moment) (macro.Step, bool) {
	commands := v.step(m).Commands
	if m.Action != "" {
		commands = nil
		for _, action := range slices.Concat(v.test.Preconditions, v.test.Cleanups, slices.Collect(maps.Values(v.test.Callees))) {
			if action.Name == m.Action {
				commands = action.Commands
			}
		}
	}
	if m.Command < 1 || m.Command > len(commands) {
		return macro.Step{}, false
	}
	return commands[m.Command-1], true
}

func (v viewer) repairsAt(m suite.Moment) []suite.Repair {
	return slices.DeleteFunc(slices.Clone(v.Repairs), func(r suite.Repair) bool { return r.Place != m.Place })
}

// pictureBefore gives the last screenshot that was taken before a moment. One that the moment shares was taken after it.
func pictureBefore(timeline []suite.Moment, at int) string {
	for _, m := range slices.Backward(timeline[:at]) {
		if m.Screenshot != "" && m.Screenshot != timeline[at].Screenshot {
			return m.Screenshot
		}
	}
	return ""
}

// frames gives the index of the last moment of each screenshot.
func (v viewer) frames() (indexes []int) {
	for i, m := range v.Timeline {
		if m.Screenshot != "" && (i+1 == len(v.Timeline) || v.Timeline[i+1].Screenshot != m.Screenshot) {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

// share places a time of the execution along its length.
func (v viewer) share(ms int64) string {
	return pct(min(1, max(0, float64(ms)/float64(max(v.DurationMs, 1)))))
}

func (v viewer) failures() []suite.Failure {
	if v.Error == nil {
		return v.OtherErrors
	}
	return append([]suite.Failure{*v.Error}, v.OtherErrors...)
}

// unplaced gives the failures that no moment shows, such as that of a browser which would not start.
func (v viewer) unplaced() []suite.Failure {
	return slices.DeleteFunc(slices.Clone(v.failures()), func(f suite.Failure) bool {
		return slices.ContainsFunc(v.Timeline, func(m suite.Moment) bool { return m.Place == f.Place && m.Error != "" })
	})
}

func (v viewer) codeAt(m suite.Moment) string {
	for _, f := range v.failures() {
		if f.Place == m.Place {
			return string(f.Code)
		}
	}
	return ""
}
