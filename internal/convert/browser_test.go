package convert

import (
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"rote/internal/browser"
	"rote/internal/fault"
	"rote/internal/files"
	"rote/internal/gen/bundle"
	"rote/internal/jobs"
	"rote/internal/macro"
	"rote/internal/page"
	"rote/internal/player"
	"rote/internal/store"
	"rote/internal/testsite"
)

// engine plays the macros of all tests, one after another. Its browser starts with the first.
var engine *jobs.Service

func TestMain(m *testing.M) {
	home, err := os.MkdirTemp("", "rote-test-")
	if err != nil {
		panic(err)
	}
	policy, err := files.New([]string{"testdata"}, home)
	if err != nil {
		panic(err)
	}
	driver := page.NewDriver(browser.Options{Home: home, Headless: true, Isolated: true, Args: testsite.BrowserArgs, Path: os.Getenv("ROTE_BROWSER")})
	engine = jobs.New(home, driver, policy)
	code := m.Run()
	_ = engine.Close()
	driver.Close()
	_ = os.RemoveAll(home)
	os.Exit(code)
}

func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

var deskScript = sync.OnceValues(func() ([]byte, error) { return bundle.ForPage("../../ts/scenes/imported/desk.ts") })

func sample(t testing.TB, name string) string {
	return string(must(os.ReadFile(filepath.Join("testdata", name)))(t))
}

func newDesk(t *testing.T) *testsite.Site {
	site, script := testsite.New(t), must(deskScript())(t)
	site.Handle("/desk.js", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(script) })
	for _, path := range must(filepath.Glob("testdata/*.html"))(t) {
		site.Page("/"+filepath.Base(path), sample(t, filepath.Base(path)))
	}
	return site
}

// play runs a macro. A pause or a prompt is answered with 12, and any other question leaves the row.
func play(t *testing.T, m *macro.Macro, request jobs.Request) (rows []player.Result) {
	t.Helper()
	ctx := t.Context()
	request.Macro = jobs.Saved{Macro: m}
	id := must(engine.Start(ctx, request))(t)
	defer func() { _ = engine.Stop(ctx, id) }()
	for {
		if err := engine.Wait(ctx, id, 2*time.Minute, nil); err != nil {
			t.Fatal(err)
		}
		report := must(engine.Report(ctx, id, jobs.Filter{}))(t)
		if report.Status == store.Running {
			t.Fatalf("the run is still at step %d", report.Step)
		}
		if report.NeedsUser == nil {
			if err := json.Unmarshal(must(json.Marshal(report.Results))(t), &rows); err != nil || len(rows) == 0 {
				t.Fatalf("the run has no rows: %v, %s", err, report.Error)
			}
			return rows
		}
		answer := player.Answer{Choice: player.SkipRow}
		if code := report.NeedsUser.Code; code == player.Paused || code == player.NeedsAValue {
			answer = player.Answer{Choice: player.Continue, Value: new("12")}
		}
		if err := engine.Answer(ctx, id, 0, answer); err != nil {
			t.Fatal(err)
		}
	}
}

func named(t *testing.T, r Result, name string) *macro.Macro {
	t.Helper()
	at := slices.IndexFunc(r.Macros, func(m *macro.Macro) bool { return m.Name == name })
	if at < 0 {
		t.Fatalf("there is no macro %q", name)
	}
	return r.Macros[at]
}

// hurry shortens the wait of the steps whose element or assertion is not to come.
func hurry(m *macro.Macro, fits func(macro.Step) bool) {
	for i, step := range m.Steps {
		if fits(step) {
			m.Steps[i].Options.TimeoutMs = 30
		}
	}
}

func saved(name, mail, more string) string {
	return "extras=Gym&mail=" + mail + "&name=" + name + "&" + more + "&terms=on&token=t-1"
}

type played struct {
	file, macro string
	rows        int
	received    []string
}

func samplesPlayed() []played {
	return []played{
		{"v3.side", "form", 1, []string{"notes Late arrival & a cot", "file guests.csv", `extras=Bar,Spa&mail=a@bCd&name=>{{x}} \{{ C:\ &news=on&plan=t&token=t-1`}},
		{"v3.side", "locators", 1, []string{"row 1", "row 2", "more 2", "more 1", "terms", "odd id", "O'Neil", "O'Neil", "O'Neil", "row 2", "terms", saved("Ada", "", "plan=b")}},
		{"v3.side", "checks", 1, []string{"row 1"}},
		{"v3.side", "values", 1, []string{
			`["One\nTwo","color: blue;","true",null,true,"Front desk","One\nTwo",["Ada!","Hi Ada",false],16,"\"); document.title = (\"x1"]`,
			saved("2 ${unknown} Ada!", "8", "plan=b"),
		}},
		{"v3.side", "flow", 1, []string{"row 1", "row 2", "terms", "more 1", "more 1", "odd id", "odd id", "more 2"}},
		{"v3.side", "dialogs", 1, []string{"confirm false", "confirm true", "prompt Ines", "prompt null", "chained"}},
		{"v3.side", "windows", 1, []string{"row 1", "popup", "row 1"}},
		{"v3.side", "frames", 1, []string{"outer", "inner", "outer", "top", "outer"}},
		{"v3.side", "mouse", 1, []string{
			"spot 10,40", "spot 100,10", "spot 100,10", "double 100,10", "spot 60,30", "spot 60,30", "double 60,30", "mouseover", "mouseout",
			"mousedown 10,10", "mouseup 100,40", "dropped card", "dropped card",
		}},
		{"v3.side", "debugger", 1, []string{"row 1"}},
		{"v2.side", "dialogs", 1, []string{"confirm false", "confirm true", "prompt Kofi", "prompt null"}},
		{"v2.side", "values", 1, []string{saved("Front desk 3", "", "plan=p")}},
		{"v1.side", "early", 1, []string{"popup", "more 1", saved("Ada", "3", "plan=b")}},
		{"form.json", "form", 1, []string{
			"outer", "notes Quiet", "more 2", "terms", "more 1", "spot 20,20", "mouseover", "mouseout", "dropped card", "prompt Kofi", "confirm true", "popup", "top", "popup",
			"extras=Spa&mail=ne&name=Ines of form&news=on&plan=t&token=t-1",
		}},
		{"checks.json", "checks", 1, []string{"Book a room,Ada,color:blue;,Front desk,#LNF,12,true", saved("true", "", "plan=b")}},
		{"flow.json", "flow", 1, []string{"b11", "b12", "c21", "c22", "do", "again 2", "again 3", "second", "first", "false,false", "absent", "rescued", "row 2"}},
		{"rows.json", "rows", 2, []string{"row 1", saved("Roy, Ines", "2:2", "plan=b"), saved("Kofi", "3:3", "plan=b")}},
		{"played.json", "played", 3, []string{saved("Name", "1:Nights", "plan=b"), saved("Roy, Ines", "2:2", "plan=b"), saved("Kofi", "3:3", "plan=b")}},
		{"counted.json", "counted", 1, []string{"5 in 3", "Name", "Roy, Ines", "Kofi"}},
	}
}

func TestSamplesDoWhatTheirCommandsSay(t *testing.T) {
	callee := named(t, must(Import("", []byte(sample(t, "v3.side")), Options{BaseURL: "http://desk.example"}))(t), "second row")
	info := must(engine.Create(t.Context(), callee))(t)
	defer func() { must(engine.Delete(t.Context(), info.ID))(t) }()
	for _, c := range samplesPlayed() {
		t.Run(c.file+"/"+c.macro, func(t *testing.T) {
			site := newDesk(t)
			result := must(Import(c.file, []byte(site.Fill(sample(t, c.file))), Options{}))(t)
			for _, note := range result.Notes {
				if note.Severity == NotCarried {
					t.Error(note)
				}
			}
			m := named(t, result, c.macro)
			for i, step := range m.Steps {
				if step.Target != nil && slices.ContainsFunc(step.Target.Locators, func(l macro.Locator) bool { return l.Fallback }) {
					m.Steps[i].Options.TimeoutMs = 1000
				}
			}
			rows := play(t, m, jobs.Request{})
			for _, row := range rows {
				if row.Status != player.Done {
					t.Errorf("row %d is %s: %v", row.Row, row.Status, row.Error)
				}
			}
			if c.macro == "counted" {
				written := strings.ReplaceAll(string(must(os.ReadFile(rows[0].Files[0]))(t)), "\r", "")
				if want := "\"a, b\",Book a room\n5\n" + sample(t, "guests.csv"); strings.TrimPrefix(written, "\uFEFF") != want {
					t.Errorf("it saved %q, want %q", written, want)
				}
			}
			if got := site.Received(); len(rows) != c.rows || !slices.Equal(got, c.received) {
				t.Errorf("in %d rows the site received\n%q\nwant, in %d,\n%q", len(rows), got, c.rows, c.received)
			}
		})
	}
}

// wrongly holds, for each kind of assertion, a target and a value that desk.html does not bear out.
func wrongly() map[string][2]string {
	return map[string][2]string{
		"": {"price", "1.5"}, "title": {"Front"}, "text": {"id=heading", "Book a"}, "nottext": {"id=heading", "Book a room"},
		"value": {"id=name", "ada"}, "notvalue": {"id=name", "Ada"}, "attribute": {"id=heading@data-n", "8*"},
		"selectedvalue": {"id=plan", "Basic"}, "notselectedvalue": {"id=plan", "b"}, "selectedlabel": {"id=plan", "b"}, "notselectedlabel": {"id=plan", "Basic"},
		"checked": {"id=news"}, "notchecked": {"id=terms"}, "editable": {"id=locked"}, "noteditable": {"id=name"},
		"elementeditable": {"id=locked"}, "elementnoteditable": {"id=name"}, "elementpresent": {"css=table"}, "elementnotpresent": {"id=tucked"},
		"elementvisible": {"id=tucked"}, "visible": {"id=tucked"}, "elementnotvisible": {"id=veil"},
	}
}

func TestAWrongExpectedValueFails(t *testing.T) {
	for format, handlers := range map[Format]map[string]handler{Side: sideHandlers(), UIVision: visionHandlers()} {
		// Each soft one is a warning of the same row, and a hard one is made soft once it is seen to be hard.
		site := newDesk(t)
		lines := [][3]string{{"open", site.Origin + "/desk.html"}, {"store", "1.50", "price"}}
		for name := range handlers {
			for _, prefix := range []string{"assert", "verify", "waitfor"} {
				subject, isCheck := strings.CutPrefix(name, prefix)
				if !isCheck || slices.Contains([]string{"alert", "confirmation", "prompt", "pagetoload"}, subject) {
					continue
				}
				wrong, isKnown := wrongly()[subject]
				if !isKnown {
					t.Fatalf("%s has no wrong value to be tried with", name)
				}
				lines = append(lines, [3]string{name, wrong[0], wrong[1]})
			}
		}
		m := imported(t, format, lines...).Macros[0]
		for i, line := range lines[2:] {
			step := &m.Steps[i+2]
			if step.Type != macro.Assert || step.Options.Soft != strings.HasPrefix(line[0], "verify") {
				t.Fatalf("%s has become %+v", line[0], step)
			}
			step.Options.Soft, step.Options.TimeoutMs = true, 30
		}
		// It waits for the page to come to rest, which those with so little time cannot.
		m.Steps = slices.Insert(m.Steps, 2, macro.Step{Type: macro.Assert, Value: "notTextContains:Never"})
		row := play(t, m, jobs.Request{})[0]
		if failed := len(row.Warnings) + 1; row.Status != player.Failed || row.Error.Code != fault.AssertionFailed || row.Error.Step != 4 || failed != len(lines)-2 {
			t.Errorf("%s: %d of %d assertions failed; the row is %s with %v and %q", format, failed, len(lines)-2, row.Status, row.Error, row.Warnings)
		}
	}
}
