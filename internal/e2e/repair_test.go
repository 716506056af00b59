package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"rote/internal/fault"
	"rote/internal/store"
)

func TestRepair(t *testing.T) {
	t.Parallel()
	r := startRote(t, "--isolated")
	for name, test := range map[string]func(*testing.T, *rote){
		"the first row's repair serves the rest":  repairServesTheRest,
		"rows side by side share one repair":      repairIsSharedByParallelRows,
		"it is saved only when its row is done":   repairIsSavedWhenItsRowIsDone,
		"it is undone and not made again":         repairIsUndone,
		"a decoy is caught":                       repairCatchesADecoy,
		"text that is data is no question":        repairLeavesDataAlone,
		"not on another page":                     repairStaysOffOtherPages,
		"not while the page loads":                repairWaitsForThePage,
		"not with another step's element":         repairLeavesOtherStepsElements,
		"not for a row of another kind":           repairTellsARecordFromARedesign,
		"a question offers the candidates":        repairOffersCandidates,
		"a step that never ran":                   repairGoesByHints,
		"a taught step tells a decoy at once":     repairKnowsATaughtStep,
		"each taught step knows its own element":  repairKnowsEachTaughtStep,
		"in a frame and a shadow root":            repairLooksIntoFramesAndRoots,
		"an optional step":                        repairOfAnOptionalStep,
		"a risky step takes no agent's word":      guardRefusesAnAgent,
		"an element that sounds risky":            guardSeesARiskyElement,
		"within and hasText hold":                 guardKeepsTheScope,
		"a disabled element is not swapped":       guardWaitsForADisabledElement,
		"an assertion is not rescued":             guardFailsAnAssertion,
		"a broken locator does not prove absence": guardDoubtsAbsence,
	} {
		t.Run(name, func(t *testing.T) { test(t, r) })
	}
}

func repairServesTheRest(t *testing.T, r *rote) {
	steps := contactSteps()
	// The call would answer "running" long before either step had sat this out.
	with(steps[0], object{"timeoutMs": 600_000})
	with(steps[1], object{"timeoutMs": 600_000})
	s := newShop(t, r, contactBefore, steps...).learn(contactAfter)
	equal(t, "repairs", s.play("done: done done done", "Ana", "Ben", "Cho").Repairs, 2)
	s.received("city=&did=Save&name=Ana", "city=&did=Save&name=Ben", "city=&did=Save&name=Cho")
	s.hasRepairs("2 fingerprint saved", "1 fingerprint saved")
	if made := s.repairs()[0]; !strings.Contains(string(made.OldLocator), "#go") || !strings.Contains(string(made.NewLocator), "Save") || made.Confidence < 0.9 || len(made.Reasons) == 0 {
		t.Errorf("the repair is %+v", made)
	}
	equal(t, "version", s.saved().Version, 2)
	equal(t, "repairs in the next run", s.play("done: done", "Dee").Repairs, 0)
	s.received("city=&did=Save&name=Dee")
}

func repairIsSharedByParallelRows(t *testing.T, r *rote) {
	s := newShop(t, r, contactBefore, contactSteps()...).learn(contactAfter)
	s.run("run_macro", object{"id": s.id, "parallel": 2, "data": []object{{"name": "Ana"}, {"name": "Ana"}, {"name": "Ana"}}}, "done: done done done")
	s.received("city=&did=Save&name=Ana", "city=&did=Save&name=Ana", "city=&did=Save&name=Ana")
	s.hasRepairs("2 fingerprint saved", "1 fingerprint saved")
	equal(t, "version", s.saved().Version, 2)
}

func repairIsSavedWhenItsRowIsDone(t *testing.T, r *rote) {
	s := newShop(t, r, contactBefore, contactSteps()...).learn(strings.Replace(contactAfter, "/submit", "/answer?body=Refused", 1))
	s.failing = 2
	equal(t, "code", s.fails("Ana").Code, fault.AssertionFailed)
	s.hasRepairs("2 fingerprint unsaved", "1 fingerprint unsaved")
	equal(t, "the locator", s.saved().Steps[1].Target.Locators[0].Value, "#go")
	s.refuses("review_repair", object{"id": s.repairs()[0].ID, "accept": true}, fault.Conflict, "in no macro")
}

func repairIsUndone(t *testing.T, r *rote) {
	s := newShop(t, r, form(button("Save", `id="go"`)), clickOn("#go")).learn(form(button("Save", "")))
	s.play("done: done")
	s.received("did=Save")
	review := func(accept bool) store.RepairStatus {
		return call[store.Repair](s.rote, "review_repair", object{"id": s.repairs()[0].ID, "accept": accept}).Status
	}
	equal(t, "status", review(false), store.Undone)
	equal(t, "the locator", s.saved().Steps[0].Target.Locators[0].Value, "#go")
	s.balks(fault.ElementNotFound, "was undone")
	equal(t, "status", review(true), store.Accepted)
	equal(t, "repairs", s.play("done: done").Repairs, 0)
	s.received("did=Save")

	s.do("update_macro", object{"id": s.id, "steps": []object{clickOn("button")}})
	s.refuses("review_repair", object{"id": s.repairs()[0].ID, "accept": false}, fault.Conflict, "edited")
	s.refuses("review_repair", object{"id": "rep_none", "accept": false}, fault.NotFound, "no repair")
}

func repairCatchesADecoy(t *testing.T, r *rote) {
	name, city, save := field("Name", `name="name"`), field("City", `name="city"`), button("Save", "")
	typing := step("type", by("css", "p:nth-child(2) input"), "{{name}}")
	s := newShop(t, r, form(city, name, save), typing, clickOn("button")).learn(form(field("Title", `name="title"`), city, save))
	s.balks(fault.ElementNotFound, "not the element of earlier runs")
	s.show(form(name, city, save))
	s.play("done: done", "Ana")
	s.received("city=&did=Save&name=Ana")
}

func repairLeavesDataAlone(t *testing.T, r *rote) {
	account := func(balance string, results ...string) string {
		page := `<dl><dt>Owner<dd>Ana<dt>Balance<dd>` + balance + `</dl><h2>Results</h2><ul>`
		for _, result := range results {
			page += fmt.Sprintf(`<li><a href="/answer?body=Opened&record=%[1]s">%[1]s</a>`, result)
		}
		return page
	}
	s := newShop(t, r, account("12.50 EUR", "Kettle", "Teapot", "Mug"), step("extract", by("css", "dd:nth-of-type(2)"), "balance"), clickOn("li:first-child a")).learn()
	for _, day := range [][]string{{"overdrawn", "Table", "Chair"}, {"0.00 USD", "Mug", "Table", "Chair"}, {"Ana", "Lamp"}, {"7", "Payslip", "Lamp"}} {
		s.show(account(day[0], day[1:]...))
		equal(t, "the balance", s.play("done: done").Results[0].Vars["balance"], any(day[0]))
		s.received(day[1])
	}
	s.hasRepairs()
}

func repairStaysOffOtherPages(t *testing.T, r *rote) {
	s := newShop(t, r, contactBefore, contactSteps()...).learn(form(field("Name", `name="user"`), field("Password", `type="password"`), button("Save", "")))
	s.balks(fault.ElementNotFound, "sign-in form")
	for says, status := range map[string]int{"status 503": http.StatusServiceUnavailable, "another page": http.StatusOK} {
		s.handle(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "text/html")
			w.WriteHeader(status)
			s.site.WritePage(w, "<h1>Tell us what went wrong</h1>"+form(field("Name", `name="reporter"`)))
		})
		s.balks(fault.ElementNotFound, says)
	}
}

func repairWaitsForThePage(t *testing.T, r *rote) {
	const standIn = `<form action="/submit" method="post"><button name="did" value="too early">Save</button></form>`
	s := newShop(t, r, form(button("Save", `id="go"`)), clickOn("#go")).learn(standIn + `<div aria-busy="true">One moment</div>`)
	s.balks(fault.ElementNotFound, "still loading")

	s.show(standIn + `<div hidden>` + form(button("Save", `id="go"`)) + `</div>
		<script>fetch("/answer?delay=1500").then(() => { document.querySelector("[hidden]").hidden = false })</script>`)
	equal(t, "repairs", s.play("done: done").Repairs, 0)
	s.received("did=Save")
}

func repairLeavesOtherStepsElements(t *testing.T, r *rote) {
	first := `<h1>Address</h1><form action="%s">` + field("Street", `name="street"`) + `<button id="one">Next</button></form>`
	s := newShop(t, r, fmt.Sprintf(first, "/second"), clickOn("#one"), clickOn("#two"))
	s.site.Page("/second", shopMenu+`<h1>Delivery</h1>`+form(field("Day", ""), button("Next", `id="two"`)))
	// The wizard does not go on, but shows its first page again at the address of the second.
	s.learn(fmt.Sprintf(first, "/second/"))
	s.site.Page("/second/", shopMenu+fmt.Sprintf(first, "/answer?record=again"))
	s.failing = 1
	s.balks(fault.ElementNotFound, "that of step 1")
}

func repairTellsARecordFromARedesign(t *testing.T, r *rote) {
	s := newShop(t, r, "", clickForAWhile("#go"))
	s.show(form(button("Save", `id="go"`)), form(button("Save as copy", "")))
	s.play("waiting_user: done", "Open", "Locked")
	s.do("stop_run", nil)
	s.received("did=Save")
}

func repairOffersCandidates(t *testing.T, r *rote) {
	s := newShop(t, r, contactBefore, contactSteps()...).learn(form(field("First name", `name="first"`), field("Last name", `name="last"`), field("City", `id="b" name="c"`), button("Save", `id="go"`)))
	offers := s.asks(fault.ElementNotFound, "several")
	if len(offers) < 2 || offers[0].Name != "First name" || offers[1].Name != "Last name" || offers[0].Confidence < offers[1].Confidence || len(offers[1].Reasons) == 0 {
		t.Fatalf("the candidates are %+v", offers)
	}
	s.refuses("answer_run", object{"choice": "approve", "candidate": 9}, fault.InvalidArgument, "numbered from 1")
	s.run("answer_run", object{"choice": "approve", "candidate": 2}, "done: done")
	s.received("c=&did=Save&first=&last=Ana")
	s.hasRepairs("1 answer saved")
}

func repairGoesByHints(t *testing.T, r *rote) {
	saving := clickOn("#b7")
	saving["label"] = "Click Save"
	s := newShop(t, r, contactAfter, step("type", by("css", "#name-field"), "{{name}}"), saving)
	s.play("done: done", "Ana")
	s.received("city=&did=Save&name=Ana")
	s.hasRepairs("2 hint saved", "1 hint saved")
}

func repairKnowsATaughtStep(t *testing.T, r *rote) {
	s := newShop(t, r, contactBefore)
	from := s.do("open-tab", object{"url": s.site.Origin + "/"})["action"]
	s.do("type-text", object{"target": object{"label": "Name"}, "text": "Ana"})
	s.do("tab-click", named("Save"))
	s.id = s.do("save_steps", object{"name": "Taught", "from": from, "columns": object{"name": "Ana"}})["id"].(string)
	s.received("c=&did=Save&n=Ana")
	s.show(form(field("City", `id="a" name="city"`), field("Your name", `name="name"`), button("Save", `id="go"`)))
	s.play("done: done", "Ben")
	s.received("city=&did=Save&name=Ben")
	s.hasRepairs("1 fingerprint saved")
}

// Steps on one form share a portrait of the page, until it changes.
func repairKnowsEachTaughtStep(t *testing.T, r *rote) {
	s := newShop(t, r, form(field("Name", `id="a" name="n"`), field("City", `id="b" name="c" oninput="d.previousSibling.data = 'Plan '"`),
		field("Nalp", `id="d" name="p"`), button("Save", `id="go"`))+`<style>label { font-family: monospace }</style>`)
	from := s.do("open-tab", object{"url": s.site.Origin + "/"})["action"]
	s.run("run_steps", object{"steps": []object{
		step("type", by("css", "#a"), "Ana"), step("type", by("css", "#b"), "Oslo"), step("type", by("css", "#d"), "Team"), clickOn("#go"),
	}}, "done: done")
	s.id = s.do("save_steps", object{"name": "Taught", "from": from, "columns": object{"name": "Ana"}})["id"].(string)
	s.received("c=Oslo&did=Save&n=Ana&p=Team")
	s.show(form(field("Your name", `name="name"`), field("Your city", `name="city"`), field("Your plan", `name="plan"`), button("Save", `id="go"`)))
	s.play("done: done", "Ben")
	s.received("city=Oslo&did=Save&name=Ben&plan=Team")
}

func repairLooksIntoFramesAndRoots(t *testing.T, r *rote) {
	s := newShop(t, r, `<iframe src="%CROSS%/old"></iframe>`, step("click", by("css", "#go"), ""))
	s.site.Page("/old", form(button("Close", ""), button("Save", `id="go"`)))
	s.site.Page("/old/", `<div><template shadowrootmode="closed">`+form(button("Save", ""), button("Close", ""))+`</template></div>`)
	s.learn(`<iframe src="%CROSS%/old/"></iframe>`)
	equal(t, "repairs", s.play("done: done done", "Ana", "Ben").Repairs, 1)
	s.received("did=Save", "did=Save")
}

func repairOfAnOptionalStep(t *testing.T, r *rote) {
	dismiss := with(clickOn("#dismiss"), object{"optional": true})
	s := newShop(t, r, form(button("Dismiss", `id="dismiss"`)), dismiss).learn(form(button("Dismiss all", "")))
	s.play("done: done")
	s.received()
	s.show(form(button("Dismiss", "")))
	s.play("done: done")
	s.received("did=Dismiss")
}

func TestAFingerprintOwesNothingToTypedValuesOrSecrets(t *testing.T) {
	t.Parallel()
	// The page shows what is typed, in the text that the button's section begins with, and in the button.
	const echoing = `<form action="/submit" method="post" oninput="hello.textContent = who.value; code.textContent = pin.value; go.textContent = 'Save ' + who.value">
		<style>* { position: absolute; inset: 0 auto auto 0; width: 200px; height: 20px } input { top: 90px } #pin { top: 120px } button { top: 150px }</style>
		<div><h2 id="hello">Hello</h2><input id="who" name="who" aria-label="Name"><input id="pin" aria-label="PIN"><div><p id="code">Code</p><button id="go">Save</button></div></div></form>`
	s := newShop(t, &rote{}, echoing)
	s.rote = startRoteIn(t, homeWithSecrets(t, s.site.Origin), "--isolated")
	var prints []string
	for _, typed := range [][2]string{{"Quokka", "{{secret.pin}}"}, {"Wombat", "{{secret.pw}}"}} {
		s.id = s.create(object{"name": fmt.Sprint("Echo ", len(prints)), "startUrl": s.site.Origin + "/", "steps": []object{
			step("type", by("id", "who"), "{{name}}"), step("type", by("id", "pin"), typed[1]), step("click", by("id", "go"), ""),
		}})
		s.play("done: done", typed[0])
		s.received("who=" + typed[0])
		db := must(store.Open(t.Context(), s.home))(t)
		stored := must(db.Fingerprints(t.Context(), s.id))(t)
		check(t, db.Close())
		all := map[string]object{}
		for _, f := range stored {
			all[f.StepKey] = convert[object](t, json.RawMessage(f.Print))
			delete(all[f.StepKey], "seenAt")
		}
		equal(t, "fingerprints", len(all), 3)
		prints = append(prints, string(must(json.Marshal(all))(t)))
	}
	equal(t, "the second run's fingerprints", prints[1], prints[0])
	s.storesNoSecret()
}
