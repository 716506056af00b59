package convert

import (
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"rote/internal/gen/bundle"
	"rote/internal/jobs"
	"rote/internal/macro"
	"rote/internal/player"
	"rote/internal/testsite"
)

// This file plays the recordings and the iMacros files of testdata/studio.

var studioScript = sync.OnceValues(func() ([]byte, error) { return bundle.ForPage("../../ts/scenes/imported/studio.ts") })

func newStudio(t *testing.T) *testsite.Site {
	site, script := testsite.New(t), must(studioScript())(t)
	site.Handle("/studio.js", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(script) })
	for _, path := range must(filepath.Glob("testdata/studio/*.html"))(t) {
		site.Page("/"+filepath.Base(path), sample(t, "studio/"+filepath.Base(path)))
	}
	return site
}

// booking is the studio's form as it is sent, with some fields changed.
func booking(changes ...string) string {
	fields := map[string]string{"day": "", "file": "", "guest": "Ada", "level": "0", "mail": "", "notes": "", "password": "", "plan": "b", "token": "t-1"}
	for _, change := range changes {
		name, value, _ := strings.Cut(change, "=")
		fields[name] = value
	}
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		pairs = append(pairs, name+"="+fields[name])
	}
	return strings.Join(pairs, "&")
}

func studioSamples() map[string][]string {
	filled := []string{"day=2031-03-09", "level=70", "file=note.txt:hello", "news=on", "password=tr0ub4dor"}
	return map[string][]string{
		"form.json":      {"new text", booking(append(filled, `guest={{x}} \{{ O'Neil`, "notes=One\r\nTwo", "plan=Basic")...)},
		"selectors.json": {"book oak", "book elm", "offer", "offer", "book elm", "book elm", "quotes", "in card", "deep", "deep", "in card", "room"},
		"pointer.json": {
			"hover", "button 0 at 100,10", "button 2 at 100,10", "button 1 at 100,10", "button 4 at 100,10", "button 0 at 100,10", "button 0 at 100,10", "double",
			"button 0 at 100,10 held", "book oak with Shift", "keydown a", "keyup a", "keydown b", "keyup b",
			"keydown Ctrl+Control", "keydown Ctrl+k", "keyup Ctrl+k", "keyup Control", "keydown ArrowUp", "keyup ArrowUp", "scrolled 700 30,200",
		},
		"waits.json":  {"room"},
		"device.json": {"900x700 2 touch true", "800x600 1 touch false"},
		"places.json": {"floor", "room", "house", "annex", "house", "room", "offer"},

		"form.iim": {booking(append(filled, "guest=Ines Roy", "mail=a@b.test", "notes=One\r\n\"Two\" {{x}}", "plan=p", "extras=g,b", "size=l", "token=t-2")...)},
		"find.iim": {"book elm", "offer", "book oak", "quotes", "späti", "quotes", "book elm", "hover", "room", "cookies [seen=1]", "cookies []", "640x480 1 touch false"},
		"values.iim": {booking("guest=room.html43 here true copied 12", "mail=n42x@b.test", "notes="+strings.Join([]string{
			"Oak", "80", "<b>Ash</b>", "Ada", "Basic", "Gym[OPTION]Spa[OPTION]Bar", "Next room", "Logo", "NO",
			`"Room","Rate"` + "\r\n" + `"Oak","80"` + "\r\n" + `"Elm","9""5"` + "\r\n", "room Elm", "#EANF#",
		}, "[EXTRACT]"))},
		"places.iim": {"room", "annex", "floor", "house", "confirm false", "prompt Kofi Lund", "room", "house"},
		"events.iim": {
			"hover", "book elm with Shift", "button 0 at 60,30", "button 0 at 60,30", "double", "button 0 at 60,30",
			"keydown Ctrl+Control", "keydown Ctrl+k", "keyup Ctrl+k", "keyup Control", "keydown ArrowUp", "keyup ArrowUp", booking("guest=Ada LovXe", "plan=p"),
		},
		"rows.iim":  {booking("guest=ROY, INES/2/d"), booking(`guest=");ALERT(1);("/3/d`)},
		"plain.iim": {"book oak", "book elm"},
	}
}

// studioMacro imports a sample. Its files are where a user would have put them.
func studioMacro(t *testing.T, name, text string) *macro.Macro {
	t.Helper()
	result := must(Import(name, []byte(text), Options{}))(t)
	for _, note := range result.Notes {
		if note.Severity == NotCarried {
			t.Error(note)
		}
	}
	m := result.Macros[0]
	for i, step := range m.Steps {
		if strings.HasSuffix(step.Value, "note.txt") || step.Type == macro.ReadRows {
			m.Steps[i].Value = "studio/" + step.Value
		}
	}
	if m.DataSource != nil {
		m.DataSource.Path = "studio/" + m.DataSource.Path
	}
	return m
}

func TestRecordingsDoWhatTheirStepsSay(t *testing.T) {
	for name, want := range studioSamples() {
		t.Run(name, func(t *testing.T) {
			site := newStudio(t)
			rows := play(t, studioMacro(t, name, site.Fill(sample(t, "studio/"+name))), jobs.Request{})
			for _, row := range rows {
				if row.Status != player.Done {
					t.Errorf("row %d is %s: %v", row.Row, row.Status, row.Error)
				}
			}
			if site.Expect(want...); name != "rows.iim" || t.Failed() {
				return
			}
			files := map[string]string{}
			for _, path := range rows[1].Files {
				files[filepath.Base(path)] = string(must(os.ReadFile(path))(t))
			}
			if files["out.csv"] != "\"Roy, Ines\",2\n"+`""");alert(1);(""",3`+"\n" || files["bill-3.txt"] != "bill" || files["page-3.png"] == "" || files["shot-3.png"] == "" {
				t.Errorf("the second row's files are %.60q", files)
			}
		})
	}
}

func recordingOf(steps ...string) string {
	return `{"title": "t", "steps": [{"type": "navigate", "url": "%ORIGIN%/studio.html"}, ` + strings.Join(steps, ", ") + `]}`
}

func TestAWrongExpectationOfARecordingFails(t *testing.T) {
	wait := func(more string) string { return `{"type": "waitForElement", "selectors": ` + more + `}` }
	for name, lines := range map[string][]string{
		"json": {
			wait(`["#gone"]`), wait(`["#spinner"], "visible": false`), wait(`[".room"], "count": 4`), wait(`[".room"], "count": 2, "operator": "=="`),
			wait(`[".room"], "count": 2, "operator": "<="`), wait(`["li"], "attributes": {"hidden": ""}`), wait(`["#guest"], "properties": {"value": "ada"}`),
			wait(`["#card"], "properties": {"booking": {"nights": 3}}`), wait(`["#guest"], "properties": {"value": "Ada"}, "visible": false`),
			wait(`["aria/Book[role=\"link\"]"]`), wait(`["text/Bookings"]`), `{"type": "waitForExpression", "expression": "document.title === 'Room'"}`,
			`{"type": "change", "selectors": ["#plan"], "value": "Pro plan"}`,
		},
		"iim": {
			"TAG POS=4 TYPE=BUTTON ATTR=TXT:Book", "TAG POS=1 TYPE=BUTTON ATTR=TXT:Boo", "TAG POS=1 TYPE=BUTTON ATTR=TXT:Book*k", "TAG POS=1 TYPE=A ATTR=HREF:%ORIGIN%/old/room.htm",
			"TAG POS=1 TYPE=INPUT:EMAIL FORM=ID:search ATTR=* CONTENT=a", "TAG POS=1 TYPE=SELECT ATTR=* CONTENT=$Pro", "TAG POS=1 TYPE=SELECT ATTR=* CONTENT=%Other",
			"TAG POS=3 TYPE=B ATTR=* CONTENT=EVENT:FAIL_IF_FOUND", "TAG XPATH=//li/button", `SEARCH SOURCE=TXT:"studio</title>"`, `SET a EVAL("MacroError('no')")`, "FRAME F=1", "TAB T=2",
		},
	} {
		site := newStudio(t)
		text := map[string]string{"json": recordingOf(lines...), "iim": "URL GOTO=%ORIGIN%/studio.html\n" + strings.Join(lines, "\n")}[name]
		m := studioMacro(t, "wrong."+name, site.Fill(text))
		// One row tries them all, and notes each that fails.
		for i := range m.Steps[1:] {
			o := &m.Steps[i+1].Options
			if o.IgnoreError || len(m.Steps) != len(lines)+1 {
				t.Fatalf("the %s has become %+v", name, m.Steps)
			}
			o.IgnoreError, o.TimeoutMs = true, 50
		}
		m.Steps = slices.Insert(m.Steps, 1, macro.Step{Type: macro.Assert, Value: "notTextContains:Never"})
		row := play(t, m, jobs.Request{})[0]
		if len(row.Warnings) != len(lines) {
			t.Errorf("%d of %d failed: %s, %v\n%s", len(row.Warnings), len(lines), row.Status, row.Error, strings.Join(row.Warnings, "\n"))
		}
		site.Expect()
	}
}

func TestARowFailsWithoutWhatTheRecordingAwaits(t *testing.T) {
	for step, want := range map[string]string{
		`{"type": "click", "selectors": ["#menu"], "assertedEvents": [{"type": "navigation"}]}`: "to lead to another page",
		`{"type": "customStep", "name": "pay"}`:                                                 `step 2 (customStep) was not carried over`,
	} {
		site := newStudio(t)
		m := must(Import("", []byte(site.Fill(recordingOf(step, `{"type": "click", "selectors": ["li button"]}`))), Options{}))(t).Macros[0]
		hurry(m, func(s macro.Step) bool { return s.Type == macro.WaitForNavigation })
		if row := play(t, m, jobs.Request{})[0]; row.Status != player.Failed || !strings.Contains(row.Error.Message, want) || slices.Contains(site.Received(), "book oak") {
			t.Errorf("after %s the row is %s with %v, and the site has %q", step, row.Status, row.Error, site.Received())
		}
	}
}

func TestADryRunOfARecordingSendsNothing(t *testing.T) {
	for name, text := range map[string]string{
		"held.json": recordingOf(`{"type": "change", "selectors": ["#guest"], "value": "Ines"}`, `{"type": "keyUp", "key": "Shift"}`, `{"type": "keyDown", "key": "Enter"}`,
			`{"type": "waitForExpression", "expression": "true"}`, `{"type": "keyUp", "key": "Enter"}`),
		"eval.iim": "URL GOTO=%ORIGIN%/studio.html\n" + `SET a EVAL("var n = 2; n * 2")` + "\nADD a 1\nTAG SELECTOR=#guest CONTENT={{a}}{{!NOW:yyyy}}\nTAG POS=1 TYPE=BUTTON ATTR=TXT:Save",
	} {
		site := newStudio(t)
		m := studioMacro(t, name, site.Fill(text))
		sender := 1 + slices.IndexFunc(m.Steps, func(s macro.Step) bool { return s.Type == macro.KeyDown || s.Type == macro.Click })
		if row := play(t, m, jobs.Request{IsDry: true})[0]; row.Error == nil || row.Error.Code != player.DryRun || row.Error.Step != sender {
			t.Errorf("%s is %s with %+v, and should stop at step %d", name, row.Status, row.Error, sender)
		}
		site.Expect()
	}
}
