package e2e

import (
	"image/png"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"rote/internal/fault"
	"rote/internal/player"
	"rote/internal/testsite"
)

func TestARangeAHaltAndAResultsFile(t *testing.T) {
	t.Parallel()
	d, r := newDesk(t), startRote(t)
	id := r.create(d.macro(numbered(9)...))
	for rows, says := range map[string]string{"10-": "no row 10", "0-3": "from 1", "4-2": "upwards", "failed": "not a number"} {
		r.refuses("run_macro", object{"id": id, "rows": rows}, fault.InvalidArgument, says)
	}
	r.refuses("run_macro", object{"id": id, "rows": []int{2, 5}}, fault.InvalidArgument, `"2-5"`)
	r.refuses("run_macro", object{"id": id, "out": "results.pdf"}, fault.InvalidArgument, ".xlsx")
	equal(t, "row", r.run("run_macro", object{"id": id, "rows": object{"from": 9, "to": 99}}, "done: done").Results[0].Row, 9)

	for _, name := range []string{"n002", "n005", "n006"} {
		d.refuse(name)
	}
	got := r.run("run_macro", object{"id": id, "rows": "2-3, 5-8", "maxFailures": 2, "out": "../results.csv"}, "failed: failed done failed failed")
	contains(t, string(got.Error), "2 rows in a row")
	contains(t, got.Out, got.RunID)
	picture := must(os.Open(got.Results[0].Screenshot))(t)
	defer picture.Close()
	must(png.DecodeConfig(picture))(t)
	r.run("run_macro", object{"id": id, "resume": true}, "failed: failed done failed failed done done")
	d.Expect("n009", "n003", "n007", "n008")
	var statuses []string
	for line := range strings.Lines(string(must(os.ReadFile(got.Out))(t))) {
		statuses = append(statuses, strings.Split(line, ",")[1])
	}
	equal(t, "statuses", strings.Join(statuses, ","), "status,not run,failed,done,not run,failed,failed,done,done,not run")
}

func TestARateHoldsAcrossTabs(t *testing.T) {
	t.Parallel()
	d, r := newDesk(t), startRote(t)
	id := r.create(d.macro(numbered(4)...))
	r.open(d.Origin)
	// A busy machine can only make this longer.
	if took := timed(func() {
		r.run("run_macro", object{"id": id, "parallel": 2, "rowsPerMinute": 100}, "done: done done done done")
	}); took < 1800*time.Millisecond {
		t.Errorf("four rows at 100 a minute took %s", took)
	}
}

func TestADryRunSubmitsNothing(t *testing.T) {
	t.Parallel()
	site, r := testsite.New(t), startRote(t)
	const fields = `<label>Name <input name="name"></label><label>Plan <select name="plan"><option>Free<option>Team</select></label>`
	name, plan := step("type", by("label", "Name"), "{{name}}"), step("select", by("label", "Plan"), "Team")
	click := func(text string) object { return step("click", by("text", text), "") }
	form := site.Page("/form", `<form action="/submit">`+fields+`<button>Save</button><a href="/">Back</a></form>`)
	for title, c := range map[string]struct {
		url      string
		steps    []object
		stopsAt  int
		heldBack bool
	}{
		"a link to the form, and one after it": {site.Page("/", `<a href="/form">New</a>`), []object{click("New"), name, plan, click("Save"), click("Back")}, 4, false},
		"Enter in a field":                     {form, []object{with(step("type", by("label", "Name"), "{{name}}"), object{"pressEnter": true}), click("Back")}, 1, false},
		"Enter as a key":                       {form, []object{name, step("keypress", nil, "Enter"), click("Back")}, 2, false},
		"a webhook":                            {form, []object{name, step("webhook", nil, site.Origin+"/report"), click("Save")}, 2, false},
		"a choice that is the last action":     {form, []object{name, plan}, 2, false},
		"a form that saves as it is filled": {
			site.Page("/auto", `<form action="/submit" method="post" onchange="fetch('/report', {method: 'POST', body: 'draft'})">`+fields+`<button>Save</button></form>`),
			[]object{name, plan, click("Save")}, 3, true,
		},
	} {
		m := leads(c.url, "Ana", "Ben")
		m["name"], m["steps"] = title, c.steps
		id := r.create(m)
		got := r.run("run_macro", object{"id": id, "dryRun": true}, "done: skipped").Results[0]
		if got.Error.Code != player.DryRun || got.Error.Step != c.stopsAt || got.Screenshot == "" || strings.Contains(strings.Join(got.Warnings, ""), "held back POST") != c.heldBack {
			t.Errorf("%s: %+v, %+v", title, got, got.Error)
		}
		contains(t, r.text("snapshot", nil), "Ana")
		r.refuses("run_macro", object{"id": id, "resume": true}, fault.NotFound, "no run")
	}
	site.Expect()
	// Afterwards the tab sends as before.
	r.run("run_macro", object{"id": r.create(leads(site.Page("/lead", leadForm), "Cho"))}, "done: done")
	site.Expect("name=Cho")
}

func TestAnExpiredLoginIsRenewedOnceForAllTabs(t *testing.T) {
	t.Parallel()
	for title, sign := range map[string]any{"by URL": "/login", "by target": by("text", "Sign in")} {
		t.Run(title, func(t *testing.T) {
			d, r := newDesk(t), startRote(t)
			d.expire()
			d.once("n005", func(w http.ResponseWriter, _ *http.Request, store func()) {
				store()
				d.expire()
				d.WritePage(w, "Saved")
			})
			id := r.create(d.confirming(signingIn(d.macro(numbered(10)...), sign, deskPassword)))
			r.run("run_macro", object{"id": id, "parallel": 3}, "done:"+strings.Repeat(" done", 10))
			d.expectInAnyOrder(t, numbered(10)...)
			equal(t, "sign-ins", get(d, &d.signIns), 2)
		})
	}
}

func TestAFormThatEndsAtTheLoginIsNeitherDoneNorSentAgain(t *testing.T) {
	t.Parallel()
	d, r := newDesk(t), startRote(t)
	d.once("Ana", func(w http.ResponseWriter, r *http.Request, store func()) {
		store()
		d.expire()
		http.Redirect(w, r, "/login", http.StatusSeeOther)
	})
	d.once("Ben", func(w http.ResponseWriter, _ *http.Request, _ func()) {
		d.expire()
		w.Header().Set("Content-Type", "text/html")
		w.WriteHeader(http.StatusUnauthorized)
		d.WritePage(w, `<script>location = "/login"</script>`)
	})
	m := signingIn(d.macro("Ana", "Ben", "Cho"), "/login", deskPassword)
	m["steps"] = m["steps"].([]object)[:2]
	got := r.run("run_macro", object{"id": r.create(m)}, "failed: unknown done done")
	equal(t, "code", got.Results[0].Error.Code, player.SignedOut)
	d.Expect("Ana", "Ben", "Cho")
}

func TestALoginThatCannotBeRenewedHoldsTheBatch(t *testing.T) {
	t.Parallel()
	d, r := newDesk(t), startRote(t)
	d.expire()
	id := r.create(signingIn(d.macro("Ana", "Ben", "Cho"), "/login", "wrong"))
	asked := r.run("run_macro", object{"id": id, "parallel": 3, "onError": "skipRow"}, "waiting_user:").NeedsUser
	equal(t, "code", asked.Code, player.SignedOut)
	equal(t, "tries of the wrong password", get(d, &d.signIns), 1)
	r.run("run_steps", object{"steps": signingIn(object{}, nil, deskPassword)["signIn"]}, "done: done")
	r.run("answer_run", object{"choice": "continue"}, "done: done done done")
	d.expectInAnyOrder(t, "Ana", "Ben", "Cho")
}
