package e2e

import (
	"bytes"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"rote/internal/fault"
	"rote/internal/macro"
	"rote/internal/testsite"
)

type taught struct {
	ID                         string
	Steps                      []macro.Step
	Columns, Secrets, Warnings []string
}

func (m taught) types() string {
	var types []string
	for _, s := range m.Steps {
		types = append(types, string(s.Type))
	}
	return strings.Join(types, " ")
}

func TestAJobThatWasDoneOnceRunsForOtherRows(t *testing.T) {
	site := stage(t, "people")
	r := startRote(t, "--isolated")
	r.refuses("save_steps", object{"name": "Nothing"}, fault.NotFound, "nothing has been done")
	r.open(site.Origin)
	seen := r.snapshot(nil)
	r.do("type-text", object{"target": refIn(t, seen, "User"), "text": "admin"})
	r.do("type-text", object{"target": refIn(t, seen, "Password"), "text": "hunter2"})
	r.refuses("tab-click", object{"target": object{"text": "Log in"}, "timeoutMs": 20}, fault.ElementNotFound, "")
	r.do("tab-click", object{"target": refIn(t, seen, "Sign in")})
	r.do("tab-click", object{"target": refIn(t, r.snapshot(nil), "Edit", "ben@")})
	r.do("handle-dialog", object{"accept": true})
	r.do("tab-activate", object{"tabId": 2})
	r.run("run_steps", object{"vars": object{"text": "Call {{Ben}}"}, "steps": []object{
		step("type", by("css", "#mui-4821"), "{{text}}"), briefly(step("click", by("text", "Nothing"), "")),
	}}, "waiting_user:")
	r.run("stop_run", nil, "stopped: skipped")
	r.do("select-option", object{"target": object{"label": "Plan"}, "values": []string{"Team"}})
	r.do("tab-click", named("Save"))
	r.do("wait", named("Saved"))
	r.do("close-tab", object{"tabId": 2})

	columns := object{"email": "ben@x.test", "note": "Call {{Ben}}", "plan": "Team"}
	r.refuses("save_steps", object{"name": "Edit", "columns": object{"city": "Oslo"}}, fault.InvalidArgument, `"city"`)
	result := r.raw("save_steps", object{"name": "Edit", "columns": columns})
	m := convert[taught](t, result.StructuredContent)
	equal(t, "steps", m.types(), "type type click dialog click tab type select click waitFor tab")
	equal(t, "variables", strings.Join(slices.Concat(m.Columns, m.Secrets), " "), "email note plan password")
	if unfit := regexp.MustCompile(`hunter2|ben@|mui-|x\d{4}|"e\d+"|nth-`).FindString(textOf(result)); unfit != "" {
		t.Errorf("the macro holds %q: %s", unfit, textOf(result))
	}
	for _, s := range m.Steps {
		if s.Target != nil && s.Type != macro.WaitFor && len(s.Target.Locators) < 2 {
			t.Errorf("the step %q has the locators %v", s.Label, s.Target.Locators)
		}
	}

	rows := []object{{"email": "ann@x.test", "note": "One", "plan": "Free"}, {"email": "joann@x.test", "note": `"Two"`, "plan": "Team"}}
	r.refuses("run_macro", object{"id": m.ID, "data": rows}, fault.InvalidArgument, "password")
	r.run("run_macro", object{"id": m.ID, "data": rows, "vars": object{"password": "other"}}, "done: done done")
	site.Expect("password hunter2", "?who=ben@x.test Call {{Ben}} Team",
		"password other", "?who=ann@x.test One Free", "password other", `?who=joann@x.test "Two" Team`)
	for _, path := range must(filepath.Glob(r.home + "/rote.db*"))(t) {
		equal(t, path+" holds the password", bytes.Contains(must(os.ReadFile(path))(t), []byte("hunter2")), false)
	}
}

func TestSavingFromALaterAction(t *testing.T) {
	site := testsite.New(t)
	r := startRote(t)
	site.Page("/inner", leadForm)
	r.open(site.Page("/", `<a href="/form">New</a>`))
	site.Page("/form", `<iframe title="Form" src="%CROSS%/inner"></iframe>`)
	r.do("tab-click", named("New"))
	from := r.do("type-text", object{"target": object{"label": "Name"}, "text": "Ana"})["action"]
	r.do("press-key", object{"key": "Enter"})
	m := call[taught](r, "save_steps", object{"name": "Part", "from": from, "columns": object{"name": "Ana"}})
	equal(t, "steps", m.types(), "type keypress")
	r.run("run_macro", object{"id": m.ID, "data": []object{{"name": "Ben"}}}, "done: done")
	site.Expect("name=Ana", "name=Ben")

	r.do("tab-back", nil)
	equal(t, "steps since the last save", call[taught](r, "save_steps", object{"name": "Rest"}).types(), "back")
}

func TestASavedStepKeepsToItsOwnRow(t *testing.T) {
	button := func(who string) string { return `<button name="who" value="` + who + `">Archive</button>` }
	for name, c := range map[string]struct{ taught, later string }{
		"a value in another column": {
			`<table><tr><td>Ann<td>Cyd<td>` + button("Ann") + `<tr><td>Bob<td>Ann<td>` + button("Bob") + `</table>`,
			`<table><tr><td>Dan<td>Cyd<td>` + button("Dan") + `<tr><td><b>Bob</b><td>Ann<td>` + button("Bob") + `</table>`,
		},
		"the only result of a search": {
			`<div><div><b>Ann</b><p>Due ` + button("Ann") + `</div></div>`,
			`<div><div><b>Cydney</b><p>Due ` + button("Cydney") + `</div><div><b>Bob</b><p>Due ` + button("Bob") + `</div></div>`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			site := testsite.New(t)
			site.Handle("/", func(w http.ResponseWriter, _ *http.Request) {
				site.WritePage(w, `<form action="/submit" method="post">`+map[bool]string{true: c.taught, false: c.later}[len(site.Received()) == 0]+`</form>`)
			})
			r := startRote(t)
			r.open(site.Origin)
			r.do("tab-click", object{"target": object{"selector": "[value=Ann]"}})
			m := call[taught](r, "save_steps", object{"name": "Archive", "columns": object{"name": "Ann"}})
			equal(t, "the warning that nothing is checked", len(m.Warnings), 1)
			m.Steps[0].Options.TimeoutMs = 300
			r.do("update_macro", object{"id": m.ID, "steps": m.Steps})
			r.run("run_macro", object{"id": m.ID, "data": []object{{"name": "Cyd"}, {"name": "Bob"}}, "onError": "skipRow"}, "failed: failed done")
			site.Expect("who=Ann", "who=Bob")
		})
	}
}

func TestAClickOnACheckboxIsSavedAsItsOutcome(t *testing.T) {
	site := testsite.New(t)
	site.Handle("/", func(w http.ResponseWriter, _ *http.Request) {
		site.WritePage(w, `<form action="/submit" method="post"><label><input type="checkbox" name="active" `+
			map[bool]string{false: "checked"}[len(site.Received()) == 0]+`>Active</label><button>Save</button></form>`)
	})
	r := startRote(t)
	r.open(site.Origin)
	r.do("tab-click", object{"target": object{"role": "checkbox"}})
	equal(t, "sent", strings.Contains(r.changes("tab-click", named("Save")), "POST "+site.Origin+"/submit was answered with status 200"), true)
	r.run("run_macro", object{"id": call[taught](r, "save_steps", object{"name": "Activate"}).ID}, "done: done")
	site.Expect("active=on", "active=on")
}
