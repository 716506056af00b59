package macropages

import (
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"rote/internal/auth"
	"rote/internal/jobs"
	"rote/internal/macro"
	"rote/internal/web/ui"
)

func TestAMacroIsMadeInFormsAndRuns(t *testing.T) {
	d := newDesk(t)
	form := d.open("/macros").says("There is no macro yet", "rote record").follow("New macro").set("name", "Add people", "address", d.shop.url)
	v := form.press("Create the macro")
	form.press("Create the macro").says("is saved already")
	add := func(pairs ...string) {
		t.Helper()
		v = d.open(v.address.Path + "/step").set(pairs...).press("Save the step").says("Saved as version")
	}
	add("type", "click", "kind0", "text", "locator0", "Save person")
	v.says("Nothing checks that the site took the row")
	add("type", "assert", "check", "textContains", "value", "OK")
	v = v.follow("Add a step after step 1").set("locator0", "Name", "value", "Dr {{name}}").press("Save the step")
	v.says("Type Dr name into Name", "Click Save person", "Check that the page shows OK").lacks("Nothing checks")

	once := v.follow("Run…").set("value.name", "Ada")
	once.press("Run once").ended().says("Done 1")
	v.follow("Run…").set("value.name", "Ada").press("Run once").says("has sent these same values")
	d.expectReceived("Dr Ada")

	v = v.follow("Settings").set("name", "<b>People</b>").press("Save").says("<b>People</b>")
	d.open("/macros?q=PEOPLE").says("<b>People</b>")
	d.open("/macros?q=zebra").says("No macro fits")
	v.press("Delete the macro").says("is deleted", "There is no macro yet")
	d.open("/macro-runs").follow("Add people").says("Done 1")
	if _, err := os.Stat(filepath.Join(d.home, "pictures", strings.Split(v.address.Path, "/")[2])); err == nil {
		t.Fatal("the pictures of the macro's steps outlast it")
	}
}

func TestAStepIsCheckedAsItIsTyped(t *testing.T) {
	d := newDesk(t)
	editor := d.open(d.add()).follow("Edit step 1")
	for _, c := range []struct{ field, value, verdict string }{
		{"value", "Ms {{name}}", "Type Ms name into #name"},
		{"value", "{{name", "Step 1"},
		{"locator0", "", "needs an element: give its label or its text"},
		{"seconds", "soon", "a number of seconds"},
		{"seconds", "NaN", "a number of seconds"},
	} {
		action, form := editor.set(c.field, c.value).form("Save the step")
		d.post(strings.Replace(action, "/step", "/step/check", 1), form).says(c.verdict).lacks(`"locators"`)
	}
	_, kept := editor.set("value", "{{name").press("Save the step").says("Step 1").form("Save the step")
	if kept.Get("value") != "{{name" || d.saved().Version != 1 {
		t.Fatalf("the form holds %q, and the macro has version %d", kept.Get("value"), d.saved().Version)
	}
}

// Each example of the manual goes through the form, which must not lose what it has no field for.
func TestTheFormLeavesEveryKindOfStepAsItIs(t *testing.T) {
	d := newDesk(t)
	examples := []string{
		`{"type": "click", "options": {"modifiers": "Ctrl", "timeoutMs": 1500, "optional": true}, "target": {"nth": 1, "hasText": "x", "locators": [{"kind": "text", "value": "Go", "tag": "a"}],
			"within": {"locators": [{"kind": "css", "value": "tr", "frame": ["iframe"]}]}}}`,
		`{"type": "runJs", "value": "\nreturn 1 +\n  2 "}`, `{"type": "assert", "value": "urlMatches:^a:b$"}`,
	}
	examples = append(examples, regexp.MustCompile("(?m)^\\{\"type\": .*\\}$").FindAllString(macro.Reference(), -1)...)
	var steps []string
	for _, example := range examples {
		if _, err := macro.Parse([]byte(`{"steps": [` + example + `]}`)); err == nil {
			steps = append(steps, example)
		}
	}
	if len(steps) < len(macro.StepTypes())/2 {
		t.Fatalf("only %d examples were found", len(steps))
	}
	address := d.add(steps...)
	for _, step := range d.saved().Steps {
		if v := d.open(address + "/step?step=" + step.ID).press("Save the step"); !strings.Contains(v.text(), "Nothing was different") {
			t.Fatalf("%s became %s", ui.JSON(step), ui.JSON(d.saved().Steps))
		}
	}
}

func TestAStaleEditLosesNothing(t *testing.T) {
	d := newDesk(t)
	address := d.add()
	editor, source, list := d.open(address).follow("Edit step 2").set("value", "my work"), d.open(address+"/source"), d.open(address)
	list.press("Remove step 1").says("Saved as version 2")
	list.press("Remove step 1")
	list.press("Move step 2 down").says("was saved as version 2 while you were editing version 1")

	conflict := editor.press("Save the step").says("nothing was saved", "What was saved while you were editing", "Type {{name}} into “#name”")
	if conflict.status != http.StatusConflict || d.saved().Version != 2 {
		t.Fatalf("the status is %d, and the macro has version %d", conflict.status, d.saved().Version)
	}
	conflict.press("Save the step").says("Saved as version 3")
	if steps := d.saved().Steps; len(steps) != 2 || steps[0].Value != "my work" {
		t.Fatalf("the steps are %s", ui.JSON(steps))
	}
	text := `{"name": "Add people", "steps": [{"type": "comment", "value": "my other work"}]}`
	source.set("source", text).press("Save").says("nothing was saved", "my other work").press("Save").says("Saved as version 4")
	if m := d.saved(); m.StartURL != "" || len(m.Steps) != 1 {
		t.Fatalf("the macro is %s", ui.JSON(m))
	}

	versions := d.open(address+"/versions").says("Version 2 Removed 1 step", "Version 3 Changed step 1")
	first := versions.follow("Version 1")
	d.open(address + "/triggers").press("Add the schedule")
	first.press("Go back to version 1").says("saved again meanwhile").press("Go back to version 1").says("Version 6 has the steps of version 1")
	if m := d.saved(); len(m.Steps) != 3 || m.StartURL == "" || len(m.ParsedTriggers()) != 1 {
		t.Fatalf("the macro is %s", ui.JSON(m))
	}
}

func TestABlockComesAndGoesWhole(t *testing.T) {
	const inner = `{"type": "if", "value": "{{a}} == 2"}, {"type": "else"}, {"type": "endIf"}`
	for button, want := range map[string]string{
		"Remove step 1": "if else endIf reload", "Remove step 7": "if else endIf reload",
		"Remove step 2": "if else reload endIf", "Remove step 5": "if if else endIf reload endIf",
	} {
		d := newDesk(t)
		v := d.open(d.add(`{"type": "if", "value": "{{a}} == 1"}`, inner, `{"type": "else"}, {"type": "reload"}, {"type": "endIf"}`)).press(button)
		d.open(v.address.Path+"/step").set("type", "loop", "value", "2").press("Save the step")
		var types []string
		for _, step := range d.saved().Steps {
			types = append(types, string(step.Type))
		}
		if got := strings.Join(types, " "); got != want+" loop endLoop" {
			t.Errorf("%s left %s", button, got)
		}
	}
}

func TestTriggersAreAddedSwitchedAndRemoved(t *testing.T) {
	d := newDesk(t)
	address := d.add()
	must(d.jobs.Update(t.Context(), "Add people", map[string]json.RawMessage{"triggers": json.RawMessage(`[{"type": "hotkey"}]`)}))(t)
	v := d.open(address + "/triggers").says("runs only when you start it")
	v.set("timeZone", "Mars/Olympus").press("Add the schedule").says("Mars/Olympus")
	v = v.set("time", "07:05", "timeZone", "Europe/Berlin").press("Add the schedule").says("Monday to Friday at 07:05, Europe/Berlin time", "nothing gives it name, email")
	v = v.set("path", "people.csv").press("Save").says("every row is sent again")
	v = v.set("url", "https://shop.example/*").press("Add the page").press("Switch off")
	if all := d.saved().ParsedTriggers(); len(all) != 2 || all[0].Cron != "5 7 * * MON-FRI" || all[0].Enabled || !all[1].Enabled {
		t.Fatalf("the triggers are %+v", all)
	}
	v.press("Remove").press("Remove").says("runs only when you start it")
	if got := string(d.saved().Triggers); got != `[{"type":"hotkey"}]` {
		t.Fatalf("the triggers are %s", got)
	}
}

func TestOnlyTheOwnerGetsThePagesOfMacros(t *testing.T) {
	d := newDesk(t)
	id := strings.TrimPrefix(d.add(), "/macros/")
	d.caller = auth.Caller{UserID: "usr_admin", IsAdmin: true}
	for _, route := range d.site.Routes() {
		method, path, _ := strings.Cut(route.Pattern, " ")
		if strings.HasPrefix(path, "/macro") || strings.HasPrefix(path, "/repairs") {
			path = regexp.MustCompile(`\{\w+\}`).ReplaceAllString(strings.Replace(path, "{id}", id, 1), "1")
			if v := d.fetch(method, path, "", nil).lacks("Add people"); v.status != http.StatusForbidden {
				t.Errorf("%s gives a server's admin the status %d", route.Pattern, v.status)
			}
		}
	}
}

func TestBadInputIsRefusedInWords(t *testing.T) {
	d := newDesk(t)
	address := d.add()
	for content, want := range map[string]string{"": "cannot read this file", "Name,Email\n": "no rows", "\xd0\xcf\x11\xe0 old": "old Excel workbook"} {
		d.preview(address, content).says(want).lacks("Start the run").lacks(d.home)
	}
	d.preview(address, strings.Repeat("x", jobs.MaxUploadBytes+1)).says("limit of 64 MiB")
	v := d.preview(address, people("Ada", "Bo")+"Other,ada@example.test\n")
	v.set("rows", "9").press("Start the run").says("There is no row 9")
	v.set("rows", "first").press("Start the run").says("“Only these rows”")
	v.set("key", "Email").press("Start the run").says("have the same key")
	v.set("parallel", "99").press("Start the run").says("from 1 to 16")

	upload := filepath.Join(d.home, "uploads", v.address.Query().Get("upload"))
	must(0, os.Chtimes(upload, time.Time{}, time.Now().Add(-jobs.UploadLife-time.Minute)))(t)
	once, end := context.WithCancel(t.Context())
	end()
	must(0, d.jobs.SweepUploads(once))(t)
	v.press("Start the run").says("no longer here")
	d.open(address + "/run?upload=" + url.QueryEscape("../locks")).says("no longer here")
	for _, path := range []string{"/macros/mac_none", "/macro-runs/run_none", address + "/versions/7", address + "/versions/x", "/repairs/rep_none/old"} {
		if status := d.open(path).status; status != http.StatusNotFound {
			t.Errorf("%s has the status %d", path, status)
		}
	}
	if len(d.runs()) != 0 {
		t.Fatal("a run was started")
	}
}
