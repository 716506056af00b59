package e2e

import (
	"bytes"
	"context"
	"encoding/json"
	"image/png"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"rote/internal/fault"
	"rote/internal/jobs"
	"rote/internal/page"
	"rote/internal/store"
	"rote/internal/testsite"
)

// gatedForm is leadForm with a server that records each name, and holds its answer to "slow" until open is called.
func gatedForm(site *testsite.Site) (url string, open func()) {
	gate := make(chan struct{})
	site.Handle("/gated", func(w http.ResponseWriter, r *http.Request) {
		site.Record(testsite.Form(r))
		if r.PostFormValue("name") == "slow" {
			select {
			case <-gate:
			case <-r.Context().Done():
			}
		}
		site.WritePage(w, map[bool]string{false: "Saved", true: "Refused"}[r.PostFormValue("name") == "bad"])
	})
	return site.Page("/", strings.Replace(leadForm, "/submit", "/gated", 1)), func() { close(gate) }
}

func TestRowsFromEachKindOfSource(t *testing.T) {
	site, dir := testsite.New(t), t.TempDir()
	r := startRote(t, "--files", dir)
	id := r.create(leads(site.Page("/", leadForm), "Ana", "Ben"))
	r.run("run_macro", object{"id": id}, "done: done done")
	r.run("run_macro", object{"id": id, "mode": "once"}, "done: done")
	r.run("run_macro", object{"id": id, "data": []object{{"name": 7}}}, "done: done")
	r.run("run_macro", object{"id": id, "data": object{"type": "file", "path": writeFile(t, dir, "a.csv", "\ufeffname;x\r\n\"Zoë; Jr\";1\r\n")}}, "done: done")
	site.Expect("name=Ana", "name=Ben", "name=Ana", "name=7", "name=Zoë; Jr")

	listed := call[struct{ Macros []jobs.Listed }](r, "list_macros", nil).Macros
	if len(listed) != 1 || listed[0].LastRunStatus != store.Done || listed[0].StepCount != 3 || listed[0].DataRows != 2 {
		t.Errorf("the macros are %+v", listed)
	}
	runs := call[struct{ Runs []report }](r, "list_runs", object{"limit": 9}).Runs
	if len(runs) != 4 || runs[3].Counts.Done != 2 || runs[3].Macro != "Leads" {
		t.Errorf("the runs are %+v", runs)
	}
}

func TestAFailedRowFailsTheRunButNotTheNextRow(t *testing.T) {
	site := testsite.New(t)
	url, _ := gatedForm(site)
	m := leads(url, "Ana", "bad", "Cho")
	m["steps"].([]object)[2]["options"] = object{"timeoutMs": 300}
	r := startRote(t)
	id := r.create(m)
	got := r.run("run_macro", object{"id": id}, "failed: done failed done")
	if failure := got.Results[1].Error; failure.Code != fault.AssertionFailed || failure.Step != 3 || !strings.Contains(failure.Message, "Refused") {
		t.Errorf("the error is %+v", failure)
	}
	equal(t, "counts", got.Counts, jobs.Counts{Done: 2, Failed: 1})
	r.run("run_status", object{"status": "failed"}, "failed: failed")
	r.run("run_macro", object{"id": id, "onError": "stop"}, "failed: done failed")
	site.Expect("name=Ana", "name=bad", "name=Cho", "name=Ana", "name=bad")
}

func TestResultsComeInPages(t *testing.T) {
	r := startRote(t)
	m := leads("", numbered(jobs.MaxResults+5)...)
	m["steps"] = []object{{"type": "setVar", "value": "{{name}}", "options": object{"name": "seen"}}}
	first := call[report](r, "run_macro", object{"id": r.create(m)})
	if len(first.Results) != jobs.MaxResults || first.NextRow != 201 || first.Counts.Done != 205 {
		t.Fatalf("the first page has %d results, and the next row is %d", len(first.Results), first.NextRow)
	}
	rest := r.run("run_status", object{"fromRow": first.NextRow}, "done: done done done done done")
	equal(t, "the last row's variable", rest.Results[4].Vars["seen"], "n205")
}

func TestTheFiveAnswers(t *testing.T) {
	site := testsite.New(t)
	m := leads(site.Page("/", leadForm), "retried", "skipped", "left", "continued", "stopped", "never")
	m["steps"] = slices.Insert(m["steps"].([]object), 1, briefly(step("hover", by("text", "Nothing"), "")))
	r := startRote(t)
	asked := r.run("run_macro", object{"id": r.create(m)}, "waiting_user:").NeedsUser
	if asked.Code != fault.ElementNotFound || asked.Step != 2 || len(asked.Choices) != 5 {
		t.Errorf("the question is %+v", asked)
	}
	r.refuses("answer_run", object{"choice": "skip", "target": by("text", "Save")}, fault.InvalidArgument, "only with retry")
	r.run("answer_run", object{"choice": "retry"}, "waiting_user:")
	r.run("answer_run", object{"choice": "skip"}, "waiting_user: done")
	r.run("answer_run", object{"choice": "skip"}, "waiting_user: done done")
	r.run("answer_run", object{"choice": "skipRow"}, "waiting_user: done done skipped")
	r.run("answer_run", object{"choice": "continue"}, "waiting_user: done done skipped done")
	r.run("answer_run", object{"choice": "stop"}, "stopped: done done skipped done skipped")
	r.refuses("answer_run", object{"choice": "retry"}, fault.Conflict, "stopped")
	site.Expect("name=retried", "name=skipped", "name=continued")
}

func TestAnAnswerCanGiveACandidateButNotForARiskyStep(t *testing.T) {
	site := testsite.New(t)
	url := site.Page("/", `<form action="/submit" method="post"><p>Ana <button name="edit" value="ana">Edit</button><p>Ben <button name="edit" value="ben">Edit</button></p>
		<button name="erase" value="1">Delete all</button></form>`)
	r := startRote(t)
	asked := r.run("run_steps", object{"url": url, "steps": []object{with(step("click", by("text", "Edit"), ""), object{"timeoutMs": 1000})}}, "waiting_user:").NeedsUser
	candidates := convert[[]page.Element](t, asked.Candidates)
	equal(t, "the second candidate", candidates[1].Context, "Ben Edit")
	r.refuses("answer_run", object{"choice": "retry", "target": by("text", "Delete all")}, fault.Forbidden, "ask the user")
	equal(t, "code", r.run("answer_run", object{"choice": "retry", "target": by("css", "[name=erase]")}, "waiting_user:").NeedsUser.Code, fault.Forbidden)
	equal(t, "repairs", r.run("answer_run", object{"choice": "retry", "target": object{"locators": candidates[1].Locators}}, "done: done").Repairs, 1)
	repairs := call[struct{ Repairs []store.Repair }](r, "list_repairs", nil).Repairs
	if len(repairs) != 1 || repairs[0].Step != 1 || !strings.Contains(string(repairs[0].OldLocator), `"Edit"`) {
		t.Errorf("the repairs are %+v", repairs)
	}

	r.run("run_steps", object{"url": url, "steps": []object{briefly(step("click", by("text", "Delete"), ""))}}, "waiting_user:")
	r.refuses("answer_run", object{"choice": "retry", "target": by("css", "[value=ana]")}, fault.Forbidden, "ask the user")
	site.Expect("edit=ben")
}

func TestAWaitingRunLendsItsTabButKeepsItsPage(t *testing.T) {
	site := testsite.New(t)
	url := site.Page("/", leadForm)
	r := startRote(t)
	paused := r.run("run_steps", object{"url": url, "steps": []object{{"type": "pause"}, step("click", by("text", "Save"), "")}}, "waiting_user:")
	r.run("run_steps", object{"steps": []object{step("type", by("label", "Name"), "by hand")}}, "done: done")
	r.run("run_macro", object{"id": r.create(leads(url, "meanwhile"))}, "done: done")
	equal(t, "the run that is answered", r.run("answer_run", object{"choice": "continue"}, "done: done").RunID, paused.RunID)
	site.Expect("name=meanwhile", "name=by hand")
}

func TestARunOutlastsTheCallThatStartedIt(t *testing.T) {
	for name, args := range map[string]object{"wait": {"wait": false}, "timeoutSeconds": {"timeoutSeconds": 0.05}} {
		t.Run(name, func(t *testing.T) {
			site := testsite.New(t)
			url, open := gatedForm(site)
			r := startRote(t)
			args["id"] = r.create(leads(url, "slow", "Ben"))
			r.run("run_macro", args, "running:")
			site.Await(1)
			equal(t, "step", r.run("run_status", nil, "running:").Step, 2)
			r.refuses("run_steps", object{"steps": []object{{"type": "reload"}}}, fault.Conflict, "another run")
			open()
			r.run("run_status", object{"timeoutSeconds": 60}, "done: done done")
			site.Expect("name=slow", "name=Ben")
		})
	}
}

func TestCancellingTheCallStopsTheRun(t *testing.T) {
	site := testsite.New(t)
	url, _ := gatedForm(site)
	r := startRote(t)
	params := &mcp.CallToolParams{Name: "run_macro", Arguments: object{"id": r.create(leads(url, "Ana", "slow", "Cho"))}}
	params.SetProgressToken("mine")
	ctx, cancel := context.WithCancel(t.Context())
	go func() { _, _ = r.session.CallTool(ctx, params) }()
	site.Await(2)
	for told := range r.progress {
		if equal(t, "total", told.Total, 3); told.Progress >= 1 {
			break
		}
	}
	cancel()
	r.run("run_status", object{"timeoutSeconds": 60}, "stopped: done unknown")
	site.Expect("name=Ana", "name=slow")
}

func TestRowsSideBySide(t *testing.T) {
	site := testsite.New(t)
	url, open := gatedForm(site)
	names := append([]string{"slow"}, numbered(11)...)
	r := startRote(t)
	r.do("run_macro", object{"id": r.create(leads(url, names...)), "parallel": 3, "wait": false})
	// All the other rows pass the first.
	received := site.Await(len(names))
	open()
	r.run("run_status", object{"timeoutSeconds": 60}, "done:"+strings.Repeat(" done", len(names)))
	for i := range received {
		received[i] = strings.TrimPrefix(received[i], "name=")
	}
	equal(t, "received", strings.Join(slices.Sorted(slices.Values(received)), " "), strings.Join(slices.Sorted(slices.Values(names)), " "))
	equal(t, "requests", len(site.Received()), len(names))
}

func TestAMacroCallsAnother(t *testing.T) {
	site := testsite.New(t)
	r := startRote(t)
	r.create(object{"name": "Send", "vars": object{"a": "own", "b": "own", "c": "own"}, "steps": []object{
		step("type", by("label", "Name"), "{{a}} {{b}} {{c}}"), step("click", by("text", "Save"), ""), step("extract", by("css", "h1"), "said"),
		briefly(step("assert", nil, "textContains:{{expected}}")),
	}})
	steps := []object{{"type": "comment"}, {"type": "call", "value": "Send", "options": object{"vars": object{"c": "given {{b}}"}}}}
	args := object{"url": site.Page("/", leadForm), "vars": object{"b": "caller", "c": "caller", "expected": "Saved"}, "steps": steps}
	equal(t, "stored", r.run("run_steps", args, "done: done").Results[0].Vars["said"], "Saved")
	site.Expect("name=own caller given caller")

	args["vars"].(object)["expected"] = "Other"
	if failure := r.run("run_steps", args, "failed: failed").Results[0].Error; failure.Step != 2 || !strings.Contains(failure.Message, "step 4") {
		t.Errorf("the error is %+v", failure)
	}
}

func TestScreenshotsAreKeptUnderTheHome(t *testing.T) {
	r := startRote(t)
	steps := []object{step("screenshot", nil, "../a"), step("screenshot", nil, "../a")}
	files := r.run("run_steps", object{"url": testsite.New(t).Page("/", leadForm), "steps": steps}, "done: done").Results[0].Files
	if len(files) != 2 || files[0] == files[1] {
		t.Fatalf("the files are %q", files)
	}
	for _, path := range files {
		equal(t, "folder", filepath.Dir(filepath.Dir(path)), filepath.Join(r.home, "artifacts"))
		if picture := must(png.DecodeConfig(bytes.NewReader(must(os.ReadFile(path))(t))))(t); picture.Width < 500 {
			t.Errorf("the picture is %d pixels wide", picture.Width)
		}
	}
}

func TestARunKeepsNoneOfItsInput(t *testing.T) {
	site := testsite.New(t)
	r := startRote(t, "--isolated")
	id := r.create(leads(site.Page("/", strings.Replace(leadForm, "<input", `<input type="password" maxlength="9"`, 1))))
	got := r.run("run_macro", object{"id": id, "vars": object{"name": "hunter2-and-more"}}, "done: done")
	site.Expect("name=hunter2-a")
	if text := must(json.Marshal(got))(t); bytes.Contains(text, []byte("hunter2")) {
		t.Errorf("the result holds the password: %s", text)
	}
	check(t, r.stdin.Close())
	check(t, r.wait())
	check(t, filepath.WalkDir(r.home, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && bytes.Contains(must(os.ReadFile(path))(t), []byte("hunter2")) {
			t.Errorf("%s holds the password", path)
		}
		return err
	}))
}

func TestAnotherProcessWatchesAnswersAndStops(t *testing.T) {
	site := testsite.New(t)
	url, _ := gatedForm(site)
	m := leads(url, "Ana", "slow", "Cho")
	m["steps"] = slices.Insert(m["steps"].([]object), 0, object{"type": "prompt", "value": "code"})
	owner := startRote(t)
	id := owner.run("run_macro", object{"id": owner.create(m)}, "waiting_user:").RunID

	other := startRoteIn(t, owner.home)
	equal(t, "run", other.run("run_status", nil, "waiting_user:").RunID, id)
	other.refuses("answer_run", object{"choice": "continue"}, fault.InvalidArgument, "needs a value")
	equal(t, "code", other.run("answer_run", object{"choice": "continue", "value": "7"}, "waiting_user: done").Results[0].Vars["code"], "7")
	other.run("answer_run", object{"choice": "skip", "wait": false}, "running: done")
	site.Await(2)

	// Once it has a run of its own, a process stops another's only by name.
	if notice := other.run("run_steps", object{"steps": []object{{"type": "comment"}}}, "done: done").Notice; !strings.Contains(notice, "throwaway") {
		t.Errorf("the notice is %q", notice)
	}
	other.run("stop_run", nil, "done: done")
	other.run("stop_run", object{"runId": id}, "stopped: done unknown")
	owner.run("run_status", nil, "stopped: done unknown")
	site.Expect("name=Ana", "name=slow")
}
