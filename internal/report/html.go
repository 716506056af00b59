package report

import (
	"cmp"
	"embed"
	"fmt"
	"html/template"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"rote/internal/plainjson"
	"rote/internal/suite"
)

//go:embed page
var pageFiles embed.FS

// SaveHTML writes the run as index.html in a folder, and gives that file's path. The page holds its pictures and
// videos, has no script, and asks for nothing else.
func SaveHTML(dir string, run Run) (string, error) {
	path := filepath.Join(dir, "index.html")
	return path, save(path, func(w io.Writer) error { return writeHTML(w, run, MaxEmbeddedBytes) })
}

func writeHTML(w io.Writer, run Run, room int64) error {
	page, err := template.New("index.html").Funcs(template.FuncMap{
		"elapsed": Elapsed, "where": Where, "join": strings.Join, "json": plainjson.Text, "plural": plural,
		"percent": func(share float64) string { return fmt.Sprintf("%.0f%%", 100*share) },
	}).ParseFS(pageFiles, "page/*")
	if err != nil {
		return err
	}
	view := runView{Run: run}
	for i, result := range run.Results {
		view.Tests = append(view.Tests, testView{Result: result, Number: i + 1})
	}
	slices.SortStableFunc(view.Tests, func(a, b testView) int { return slices.Index(kinds, a.Kind()) - slices.Index(kinds, b.Kind()) })
	view.media = chooseMedia(view.Tests, room)
	for i := range view.Tests {
		test := &view.Tests[i]
		test.media, test.IsOpen = view.media, i == 0 && (test.Status == suite.Failed || test.Status == suite.Blocked)
	}
	return page.Execute(w, view)
}

// kinds are what the page filters by, in the order in which it lists tests.
var kinds = []string{"failed", "blocked", "flaky", "passed", "skipped"}

type runView struct {
	Run
	Tests []testView
	media *media
}

type share struct {
	Kind  string
	Count int
}

// Shares counts the tests of each kind that there is.
func (v runView) Shares() (shares []share) {
	for _, test := range v.Tests {
		if len(shares) == 0 || shares[len(shares)-1].Kind != test.Kind() {
			shares = append(shares, share{Kind: test.Kind()})
		}
		shares[len(shares)-1].Count++
	}
	return shares
}

func (v runView) Repaired() (count int) {
	for _, test := range v.Tests {
		count += min(len(test.Repairs), 1)
	}
	return count
}

func (v runView) LeftOut() int { return v.media.leftOut }

func (v runView) Verdict() string {
	c := v.Counts()
	switch {
	case c.Failed+c.Blocked > 0:
		return fmt.Sprintf("%d of %s did not pass", c.Failed+c.Blocked, plural(len(v.Results), "test"))
	case c.Passed == 0:
		return "No test was run"
	case c.Skipped > 0:
		return fmt.Sprintf("%d of %s passed", c.Passed, plural(len(v.Results), "test"))
	default:
		return plural(c.Passed, "test") + " passed"
	}
}

type testView struct {
	Result
	Number int
	IsOpen bool
	media  *media
}

func (t testView) Kind() string {
	switch {
	case t.Status == suite.Passed && t.Flaky:
		return "flaky"
	case slices.Contains(kinds, string(t.Status)):
		return string(t.Status)
	default:
		return "skipped"
	}
}

func (t testView) Last() tryView { return tryView{t.Execution, t.Case, len(t.Earlier) + 1, t.media} }

func (t testView) EarlierTries() (tries []tryView) {
	for i, try := range t.Earlier {
		tries = append(tries, tryView{try, t.Case, i + 1, t.media})
	}
	return tries
}

type tryView struct {
	suite.Execution
	test   suite.Case
	Number int
	media  *media
}

func (t tryView) Problems() []Problem { return Problems(t.test, t.Execution) }

func (t tryView) Embed(kind string) template.HTMLAttr {
	return t.media.source(FirstOf(t.Execution, kind))
}

// A stage is the moments of one step, precondition or cleanup.
type stage struct {
	Title, Expected string
	Moments         []momentView
	// Note is for a step of which nothing was executed.
	Note string
}

type momentView struct {
	suite.Moment
	Picture template.HTMLAttr
}

// Stages gives the timeline under the test's own sentences, with the steps that it lacks in their places.
func (t tryView) Stages() (stages []stage) {
	// A picture that commands share stands at the last of them, and the first failure's beside its message.
	next, placeOf := 1, map[string]int{}
	for i, moment := range t.Timeline {
		placeOf[moment.Screenshot] = i
	}
	if picture := FirstOf(t.Execution, "failure"); picture != nil {
		placeOf[picture.Name] = -1
	}
	addStepsBefore := func(number int) {
		for ; next < min(number, len(t.test.Steps)+1); next++ {
			s := t.stageOf(suite.Place{Part: suite.InStep, Step: next})
			if s.Note = "not run"; len(t.test.Steps[next-1].Commands) == 0 {
				s.Note = "manual"
			}
			stages = append(stages, s)
		}
	}
	for i, moment := range t.Timeline {
		switch moment.Part {
		case suite.InStep:
			addStepsBefore(moment.Step)
			next = max(next, moment.Step+1)
		case suite.InCleanup:
			addStepsBefore(len(t.test.Steps) + 1)
		}
		if s := t.stageOf(moment.Place); len(stages) == 0 || stages[len(stages)-1].Title != s.Title {
			stages = append(stages, s)
		}
		view := momentView{Moment: moment}
		if at := slices.IndexFunc(t.Artifacts, func(a suite.Artifact) bool { return a.Name == moment.Screenshot }); at >= 0 && placeOf[moment.Screenshot] == i {
			view.Picture = t.media.source(&t.Artifacts[at])
		}
		last := &stages[len(stages)-1]
		last.Moments = append(last.Moments, view)
	}
	addStepsBefore(len(t.test.Steps) + 1)
	return stages
}

func (t tryView) stageOf(place suite.Place) stage {
	switch place.Part {
	case suite.InPrecondition:
		return stage{Title: "Before: " + cmp.Or(place.Action, "precondition")}
	case suite.InCleanup:
		return stage{Title: "After: " + cmp.Or(place.Action, "cleanup")}
	default:
		step := stepAt(t.test, place)
		return stage{Title: fmt.Sprintf("%d. %s", place.Step, step.Action), Expected: step.Expected}
	}
}

func plural(count int, noun string) string {
	if count != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", count, noun)
}
