package e2e

import (
	"strings"
	"testing"

	"rote/internal/testsite"
)

func TestLaterRowsAreTypedInFewerEditsOnlyWhereThePageDidNotCare(t *testing.T) {
	t.Parallel()
	site, r := testsite.New(t), startRote(t)
	// From the fifth character on, or at a comma, the page steps in, and only ever looks at the end of the text.
	url := site.Page("/", `<form action="/submit" method="post"><input id="code" name="code"><input name="edits" value="0" hidden><button>Save</button></form>
		<script>code.oninput = () => { code.form.edits.value++; if (code.value.length == 5) code.value += "-"; code.value = code.value.replace(/,$/, ";") }</script>`)
	id := r.create(object{"name": "Codes", "startUrl": url, "steps": []object{step("type", by("id", "code"), "{{name}}"), step("click", by("text", "Save"), "")}})

	r.run("run_macro", object{"id": id, "data": rowsOf("abcd", "wxyz", "ab1d", "123", "abcdefg", "abcd")}, "done: done done done done done done")
	r.run("run_macro", object{"id": id, "data": rowsOf("abcd", "a,cd", "a,cd")}, "done: done done done")
	site.Expect(
		"code=abcd&edits=4", "code=wxyz&edits=2", "code=ab1d&edits=4", "code=123&edits=2", "code=abcde-fg&edits=7", "code=abcd&edits=4",
		"code=abcd&edits=4", "code=a;cd&edits=4", "code=a;cd&edits=4",
	)
}

func TestALaterRowWhosePageBeginsToListenGetsKeys(t *testing.T) {
	t.Parallel()
	site, r := testsite.New(t), startRote(t)
	steps := []object{step("select", by("id", "kind"), "{{name}}"), step("type", by("id", "code"), "abcd"), step("click", by("text", "Save"), "")}
	url := site.Page("/", `<form action="/submit" method="post"><select id="kind"><option>plain<option>keyed<option>robbed</select>
		<input id="code" name="code"><input id="keys" name="keys" value="0"><button>Save</button></form><script>kind.onchange = () => {
		if (kind.value == "keyed") code.onfocus = () => code.onkeydown = () => { keys.value++ }
		if (kind.value == "robbed") code.onfocus = () => { code.onfocus = null; scheduler.postTask(() => keys.focus()) }
		}</script>`)
	id := r.create(object{"name": "Codes", "startUrl": url, "steps": steps})
	r.run("run_macro", object{"id": id, "data": rowsOf("plain", "plain", "keyed", "plain")}, "done: done done done done")
	r.run("run_macro", object{"id": id, "data": rowsOf("plain", "robbed")}, "done: done done")
	const unheard = "code=abcd&keys=0"
	site.Expect(unheard, unheard, "code=abcd&keys=4", unheard, unheard, unheard)
}

func TestTextThatHasMadeThePageSendIsNotTypedAgain(t *testing.T) {
	t.Parallel()
	site, r := testsite.New(t), startRote(t)
	site.Page("/scan", `<input id="code"><script>const row = location.search.slice(1); if (row != "plain") code.onkeydown = () => {}
		const send = () => fetch("/submit", {method: "POST", body: new URLSearchParams({row})})
		code.oninput = () => code.value.length == 4 && (row == "late" ? setTimeout(send, 50) : send())</script>`)
	id := r.create(object{"name": "Scans", "steps": []object{step("navigate", nil, site.Origin+"/scan?{{name}}"), step("type", by("id", "code"), "abcd")}})
	for _, row := range []string{"keyed", "late"} {
		ran := r.run("run_macro", object{"id": id, "data": rowsOf("plain", row)}, "done: done done")
		contains(t, strings.Join(ran.Results[1].Warnings, ""), "listen to keys")
	}
	site.Expect("row=plain", "row=keyed", "row=plain", "row=late")
}
