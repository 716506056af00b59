package e2e

import (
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
