package e2e

import (
	"net/http"
	"os"
	"strings"
	"testing"

	"rote/internal/fault"
	"rote/internal/jobs"
	"rote/internal/player"
)

// byScript is a macro for a page of the desk that sends its form with a script, and calls any answer a success.
func (d *desk) byScript(names ...string) object {
	m := d.macro(names...)
	m["startUrl"] = d.Page("/app-"+names[0], `<form onsubmit="event.preventDefault(); fetch('%CROSS%/answer?status=200', {method: 'POST', mode: 'no-cors'});
		fetch('/save', {method: 'POST', body: new URLSearchParams(new FormData(this))}).then(r => { if (r.ok) said.textContent = 'Saved' })">
		<label>Name <input name="name"></label><button>Save</button></form><p id="said">`)
	return m
}

func TestWhatAScriptSendsIsJudgedByItsAnswer(t *testing.T) {
	t.Parallel()
	d, r := newDesk(t), startRote(t)
	answer := func(name string, status int) {
		d.once(name, func(w http.ResponseWriter, _ *http.Request, _ func()) { w.WriteHeader(status) })
	}
	answer("gateway", http.StatusGatewayTimeout)
	answer("invalid", http.StatusUnprocessableEntity)
	m := d.byScript("gateway", "invalid")
	m["dataSource"].(object)["key"] = "name"
	id := r.create(m)
	contains(t, r.run("run_macro", object{"id": id}, "failed: unknown failed").Results[0].Error.Message, "status 504")
	r.run("run_macro", object{"id": id}, "failed: unknown done")

	// The refusal is that of the page which follows a stored row.
	d.once("forwarded", func(w http.ResponseWriter, r *http.Request, store func()) {
		store()
		http.Redirect(w, r, "/answer?status=404", http.StatusSeeOther)
	})
	m = d.byScript("forwarded")
	m["name"] = "forwarding"
	contains(t, r.run("run_macro", object{"id": r.create(m)}, "failed: unknown").Results[0].Error.Message, "led to a page with status 404")

	// The other site's answer says nothing of the row.
	answer("broken", http.StatusInternalServerError)
	m = d.byScript("broken")
	m["name"], m["steps"] = "unchecked", m["steps"].([]object)[:2]
	r.run("run_macro", object{"id": r.create(m)}, "failed: unknown")

	d.expire()
	m = signingIn(d.byScript("bounced", "next"), "/login", deskPassword)
	m["name"], m["steps"].([]object)[2] = "behind a login", step("assert", nil, "textContains:Saved")
	equal(t, "code", r.run("run_macro", object{"id": r.create(m)}, "failed: unknown done").Results[0].Error.Code, player.SignedOut)
	d.Expect("invalid", "forwarded", "next")
}

func TestARowThatWasSentOnToALoginIsNotSentAgain(t *testing.T) {
	t.Parallel()
	d, r := newDesk(t), startRote(t)
	d.Handle("/login-401", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/html")
		w.WriteHeader(http.StatusUnauthorized)
		d.WritePage(w, `<form method="post" action="/login"><label>Password <input name="password" type="password"></label></form>`)
	})
	d.once("Ana", func(w http.ResponseWriter, r *http.Request, store func()) {
		store()
		http.Redirect(w, r, "/login-401", http.StatusSeeOther)
	})
	got := call[report](r, "run_macro", object{"id": r.create(signingIn(d.macro("Ana"), "/login", deskPassword))})
	equal(t, "the run", got.outline(), "failed: unknown")
	d.Expect("Ana")
}

func TestSkippingARowInDoubtDoesNotFreeItsKey(t *testing.T) {
	t.Parallel()
	d, r := newDesk(t), startRote(t)
	d.once("Ana", func(w http.ResponseWriter, _ *http.Request, store func()) {
		store()
		d.WritePage(w, "<p>Working")
	})
	d.once("Ben", func(w http.ResponseWriter, r *http.Request, store func()) {
		store()
		http.Redirect(w, r, "/login", http.StatusSeeOther)
	})
	m := signingIn(d.macro("Ana", "Ben"), "/login", "")
	m["dataSource"].(object)["key"], m["steps"].([]object)[2] = "name", briefly(step("waitFor", by("text", "Working"), "hidden"))
	id := r.create(m)
	r.run("run_macro", object{"id": id}, "waiting_user:")
	r.run("answer_run", object{"choice": "skipRow"}, "waiting_user: skipped")
	r.run("answer_run", object{"choice": "skipRow"}, "failed: skipped unknown")
	r.run("run_macro", object{"id": id}, "failed: unknown unknown")
	d.Expect("Ana", "Ben")
}

func TestResumingMindsARowThatALaterRunSkippedInDoubt(t *testing.T) {
	t.Parallel()
	d, r := newDesk(t), startRote(t)
	d.once("Ben", func(w http.ResponseWriter, _ *http.Request, store func()) {
		store()
		d.WritePage(w, "<p>Working")
	})
	m := d.macro("Ana", "Ben")
	m["steps"] = []object{
		step("prompt", nil, "word"), step("type", by("css", "[type=password]"), "{{word}}"), step("pause", nil, ""),
		m["steps"].([]object)[0], m["steps"].([]object)[1], briefly(step("waitFor", by("text", "Working"), "hidden")),
	}
	m["startUrl"] = d.Page("/two", `<input type="password"><form method="post" action="/save"><label>Name <input name="name"></label><button>Save</button></form>`)
	id := r.create(m)
	first := r.run("run_macro", object{"id": id}, "waiting_user:").RunID
	r.run("stop_run", nil, "stopped: skipped")

	r.run("run_macro", object{"id": id, "rows": 2}, "waiting_user:")
	paused := r.run("answer_run", object{"choice": "continue", "value": "hunter-2-two"}, "waiting_user:")
	equal(t, "a typed password among the variables of a row under way", paused.Vars["word"], any("***"))
	r.run("answer_run", object{"choice": "continue"}, "waiting_user:")
	r.run("answer_run", object{"choice": "skipRow"}, "done: skipped")

	r.run("run_macro", object{"id": id, "runId": first}, "waiting_user:")
	r.run("answer_run", object{"choice": "skipRow"}, "failed: skipped unknown")
	d.Expect("Ben")
}

func TestRunsWithoutAKeyMindEachOther(t *testing.T) {
	t.Parallel()
	d, r := newDesk(t), startRote(t)
	id, data := r.create(d.macro()), rowsOf("Ana", "Ben", "Cho", "Dev")
	d.refuse("Ben")
	r.run("run_macro", object{"id": id, "data": data, "maxFailures": 1}, "failed: done failed")
	r.run("run_macro", object{"id": id, "data": data, "rows": 3}, "done: done")
	got := r.run("run_macro", object{"id": id, "resume": true}, "failed: done failed skipped done")
	equal(t, "code", got.Results[2].Error.Code, jobs.AlreadyDone)
	r.refuses("run_macro", object{"id": id, "data": data[1:], "retryRows": "failed"}, fault.Conflict, "differs")

	// A sheet of one row is the latest run, and Ben's is not.
	d.refuse("Eve")
	r.run("run_macro", object{"id": id, "data": rowsOf("Eve")}, "failed: failed")
	r.run("run_macro", object{"id": id, "retryRows": "failed"}, "done: done")
	out := r.run("run_macro", object{"id": id, "resume": true, "out": "late.csv"}, "done: done").Out
	contains(t, string(must(os.ReadFile(out))(t)), "Eve,done")
	d.Expect("Ana", "Cho", "Dev", "Eve")

	r.run("run_macro", object{"id": id, "data": rowsOf("Fay", "Gus"), "mode": "once"}, "done: done")
	contains(t, r.run("run_macro", object{"id": id, "data": rowsOf("Fay", "Gus")}, "done: done done").Notice, "has sent 1 of these rows")
}

func TestACorrectedSheetKeepsWhatTheRunWasGiven(t *testing.T) {
	t.Parallel()
	d, r := newDesk(t), startRote(t)
	m := d.macro()
	m["steps"].([]object)[0]["value"], m["vars"] = "{{name}}{{suffix}}", object{"suffix": "-default"}
	id := r.create(m)
	keyed := func(names ...string) object {
		source := leads("", names...)["dataSource"].(object)
		source["key"] = "name"
		return source
	}
	d.refuse("Bne-given")
	// The second tab waits an hour and more for its turn, but not past the halt.
	halted := r.run("run_macro", object{
		"id": id, "data": keyed("Bne", "Ana"), "rows": "1-2", "vars": object{"suffix": "-given"}, "out": "r.csv", "parallel": 2, "rowsPerMinute": 0.01, "maxFailures": 1,
	}, "failed: failed")
	// Its tab may be behind the other.
	contains(t, halted.Results[0].Screenshot, "row-1-failed.png")
	r.refuses("run_macro", object{"id": id, "resume": true, "data": keyed("Ben", "Ana")}, fault.Conflict, "range")
	got := r.run("run_macro", object{"id": id, "resume": true, "data": keyed("Ben", "Ana"), "rows": "1"}, "done: done")
	contains(t, got.Out, got.RunID)
	d.Expect("Ben-given")
	contains(t, r.run("run_macro", object{"id": id, "data": rowsOf("Cho")}, "done: done").Notice, `had the key "name"`)
}

func TestADryRunsPageStaysHeld(t *testing.T) {
	t.Parallel()
	d, r := newDesk(t), startRote(t)
	m := d.macro("Ana")
	// The page saves when /gate answers, as it would when a timer has run out.
	gate := make(chan struct{})
	d.Handle("/gate", func(w http.ResponseWriter, r *http.Request) {
		w.(http.Flusher).Flush()
		select {
		case <-gate:
		case <-r.Context().Done():
		}
	})
	m["startUrl"] = d.Page("/late", strings.Replace(leadForm, "/submit", "/save", 1)+`<script>fetch('/gate').then(r => r.text())
		.then(() => fetch('/save', {method: 'POST', body: new URLSearchParams(new FormData(document.forms[0]))}))
		.finally(() => document.body.append(Object.assign(document.createElement('p'), {textContent: 'Tried'})))</script>`)
	r.run("run_macro", object{"id": r.create(m), "dryRun": true}, "done: skipped")
	close(gate)
	r.run("run_steps", object{"steps": []object{step("waitFor", by("text", "Tried"), "")}}, "done: done")
	d.Expect()
	r.run("run_steps", object{"steps": m["steps"].([]object)[1:2]}, "done: done")
	d.Expect("Ana")
}
