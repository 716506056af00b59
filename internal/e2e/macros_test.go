package e2e

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"rote/internal/fault"
	"rote/internal/jobs"
	"rote/internal/macro"
	"rote/internal/page"
	"rote/internal/testsite"
)

func toolNames(r *rote) (names []string) {
	for _, tool := range must(r.session.ListTools(r.t.Context(), nil))(r.t).Tools {
		names = append(names, tool.Name)
	}
	return names
}

func TestTheMacroToolsAreOfferedWithoutOpeningAnything(t *testing.T) {
	r := startRote(t, "--tools", "macros")
	equal(t, "tools", strings.Join(toolNames(r), " "), "answer_run connection_status create_macro delete_macro find_elements get_macro "+
		"import_macro list_macros list_repairs list_runs open_tab page_snapshot review_repair run_macro run_status run_steps save_steps stop_run update_macro")
	for _, uri := range []string{"rote://guide", "smartmacros://guide"} {
		guide := must(r.session.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: uri}))(t)
		equal(t, uri, guide.Contents[0].Text, macro.Guide())
	}
	status := r.do("connection_status", nil)
	equal(t, "connected", status["connected"], true)
	equal(t, "files in the home", len(must(os.ReadDir(r.home))(t)), 0)
}

func TestTwinsAnswerThoughTheyAreNotListed(t *testing.T) {
	r := startRote(t)
	if names := toolNames(r); slices.Contains(names, "open_tab") || slices.Contains(names, "page_snapshot") || !slices.Contains(names, "open-tab") {
		t.Errorf("the tools are %v", names)
	}
	r.do("open_tab", object{"url": testsite.New(t).Page("/", leadForm)})
	equal(t, "title", r.do("page_snapshot", nil)["title"], "Lead")
}

func TestWithoutABrowser(t *testing.T) {
	r := startRote(t, "--browser", "/bin/false")
	equal(t, "connected", r.do("connection_status", nil)["connected"], false)
	failure := r.refuses("run_steps", object{"steps": []object{{"type": "reload"}}}, fault.Disconnected, "rote doctor")
	equal(t, "retryable", failure.Retryable, true)
	r.create(leads("http://127.0.0.1/"))
}

func TestAMacroKeepsItsVersions(t *testing.T) {
	r := startRote(t)
	id := r.create(leads("http://127.0.0.1/one", "Ana", "Ben"))
	r.do("update_macro", object{"id": id, "name": "Renamed", "startUrl": "http://127.0.0.1/two", "dataSource": nil})
	r.refuses("update_macro", object{"id": id, "steps": []object{{"type": "endIf"}}}, fault.InvalidArgument, "step 1")

	other := startRoteIn(t, r.home)
	latest := call[jobs.Saved](other, "get_macro", object{"id": "Renamed"})
	if latest.Version != 2 || latest.StartURL != "http://127.0.0.1/two" || latest.DataSource != nil || len(latest.Steps) != 3 || latest.Steps[1].Label == "" {
		t.Errorf("the latest version is %+v", latest.Macro)
	}
	first := call[jobs.Saved](other, "get_macro", object{"id": id, "version": 1})
	if first.Name != "Leads" || len(first.DataSource.Rows) != 2 {
		t.Errorf("the first version is %+v", first.Macro)
	}
	other.do("delete_macro", object{"id": id})
	r.refuses("get_macro", object{"id": id}, fault.NotFound, id)
}

func TestBadCallsAreRefusedBeforeAnythingRuns(t *testing.T) {
	site := testsite.New(t)
	r := startRote(t, "--files", t.TempDir())
	url := site.Page("/", leadForm) + "?record=opened"
	id := r.create(leads(url))
	twice := object{"name": "Twice", "steps": []object{{"type": "reload"}}}
	r.create(twice)
	r.create(twice)
	for _, c := range []struct {
		tool string
		args object
		code fault.Code
		says string
	}{
		{"create_macro", object{"name": "x", "steps": []object{{"type": "clik"}}}, fault.InvalidArgument, `step 1: unknown step type "clik"; did you mean "click"?`},
		{"create_macro", object{"name": "x", "steps": []object{{"type": "reload"}, {"type": "click"}}}, fault.InvalidArgument, "step 2"},
		{"create_macro", object{"name": "x", "steps": []object{{"type": "loop", "value": 2}}}, fault.InvalidArgument, "endLoop"},
		{"create_macro", object{"name": " ", "steps": []object{{"type": "reload"}}}, fault.InvalidArgument, "name"},
		{"create_macro", object{"name": "x"}, fault.InvalidArgument, "steps is missing"},
		{"run_macro", object{"id": "Leeds"}, fault.NotFound, `did you mean "Leads"?`},
		{"run_macro", object{"id": "Twice"}, fault.Conflict, "2 macros"},
		{"run_macro", object{"id": id, "timeout": 5}, fault.InvalidArgument, `no argument "timeout"`},
		{"run_macro", object{"id": id, "wait": "no"}, fault.InvalidArgument, "wait must be true or false"},
		{"run_macro", object{"id": id, "mode": "row"}, fault.InvalidArgument, `did you mean "rows"?`},
		{"run_macro", object{"id": id, "parallel": 99}, fault.InvalidArgument, "from 1 to 16"},
		{"run_macro", object{"id": id, "mode": "rows"}, fault.InvalidArgument, "needs data"},
		{"run_macro", object{"id": id, "data": []object{{"nome": "Ana"}}}, fault.InvalidArgument, `"name"`},
		{"run_macro", object{"id": id, "data": object{"type": "file", "path": writeFile(t, t.TempDir(), "a.csv", "name\nAna\n")}}, fault.Forbidden, "--files"},
		{"run_steps", object{"url": "file:///etc/hostname", "steps": []object{{"type": "reload"}}}, fault.RestrictedPage, "http"},
		{"run_steps", object{"url": url, "steps": []object{{"type": "call", "value": "Nothing"}}}, fault.NotFound, "Nothing"},
		{"run_status", nil, fault.NotFound, "nothing has run"},
		{"stop_run", object{"runId": "run_x"}, fault.NotFound, "run_x"},
		{"open_tab", object{"url": "example.test/a"}, fault.InvalidArgument, "https://"},
	} {
		r.refuses(c.tool, c.args, c.code, c.says)
	}
	site.Expect()
}

func TestEachLocatorOfASnapshotFindsItsOwnElement(t *testing.T) {
	site := testsite.New(t)
	button := func(id, words string) string { return `<button name="which" value="` + id + `">` + words + `</button>` }
	inForm := func(markup string) string {
		return `<form action="/submit" method="post" target="_top">` + markup + `</form>`
	}
	site.Page("/inner", inForm(button("framed", "Edit")))
	url := site.Page("/", inForm(`<input type="password" value="hunter2" disabled><table>
		<tr><td>Ana<td>`+button("ana", "Edit")+`<tr><td>O'Neil "Jr"<td>`+button("neil", "Edit")+`</table>`+
		button("braces", "{{x}}")+`<button hidden>Edit</button>`)+
		`<div><template shadowrootmode="closed">`+inForm(button("shadow", "Edit"))+`</template></div><iframe src="%CROSS%/inner"></iframe>`)
	r := startRote(t)
	r.do("open_tab", object{"url": url})
	result := r.raw("page_snapshot", nil)
	if strings.Contains(textOf(result), "hunter2") {
		t.Errorf("the snapshot holds a password: %s", textOf(result))
	}
	var want []string
	buttons := convert[page.Survey](t, result.StructuredContent).Elements[1:]
	equal(t, "buttons", len(buttons), 5)
	for i, id := range []string{"ana", "neil", "braces", "shadow", "framed"} {
		for _, locator := range buttons[i].Locators {
			r.run("run_steps", object{"url": url, "steps": []object{step("click", object{"locators": []any{locator}}, "")}}, "done: done")
			want = append(want, "which="+id)
		}
	}
	site.Expect(want...)
}

func TestFindElements(t *testing.T) {
	site := testsite.New(t)
	r := startRote(t)
	r.do("open_tab", object{"url": site.Page("/", `<a href="/">Email us</a><form action="/submit" method="post">
		<input name="n" placeholder="Name"><input name="e" type="email"><button>Save lead</button></form>`)})
	best := func(description string) object {
		found := call[struct{ Elements []page.Match }](r, "find_elements", object{"description": description}).Elements
		return object{"locators": found[0].Locators}
	}
	r.run("run_steps", object{"steps": []object{step("type", best("email field"), "a@b.test"), step("click", best("save button"), "")}}, "done: done")
	site.Expect("e=a@b.test&n=")
}

func TestTheOfficialTypeScriptClient(t *testing.T) {
	site := testsite.New(t)
	args := append([]string{site.Page("/", leadForm), must(os.Executable())(t)}, roteArgs(t.TempDir())...)
	var seen struct {
		Tools         []string
		Guide, Status string
		Progress      int
		Error         toolError
	}
	check(t, json.Unmarshal(runNode(t, "e2e/client.ts", args...), &seen))
	if !slices.Contains(seen.Tools, "run_macro") || seen.Guide != macro.Guide() || seen.Status != "done" || seen.Progress == 0 || seen.Error.Code != fault.NotFound {
		t.Errorf("the client saw %+v", seen)
	}
	site.Expect("name=Ana", "name=Ben")
}
