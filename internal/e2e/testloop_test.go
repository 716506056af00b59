package e2e

import (
	"bytes"
	"image"
	_ "image/png"
	"net/http/httptest"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"rote/internal/demo"
	"rote/internal/fault"
	"rote/internal/quality"
	"rote/internal/suite"
)

type testRun struct {
	Status    string
	Executing bool
	Results   []struct{ Title, Status, ExecutionID string }
}

func (r testRun) outline() string {
	var parts []string
	for _, result := range r.Results {
		parts = append(parts, result.Title+":"+result.Status)
	}
	return strings.Join(parts, " ")
}

func startCRM(t testing.TB) *demo.CRM {
	crm := must(demo.Start())(t)
	t.Cleanup(func() { _ = crm.Close() })
	return crm
}

func (r *rote) id(tool string, args object) string {
	r.t.Helper()
	return r.do(tool, args)["id"].(string)
}

// only gives the id of a list's one item.
func (r *rote) only(tool, noun string, args object) string {
	r.t.Helper()
	items := convert[[]struct{ ID string }](r.t, r.do(tool, args)[noun])
	if len(items) != 1 {
		r.t.Fatalf("%s gave %v", tool, items)
	}
	return items[0].ID
}

func TestAnAgentAutomatesATest(t *testing.T) {
	t.Parallel()
	crm, r := startCRM(t), startRote(t, "--tools", "all")
	made := r.id("create_project", object{"name": "CRM"})
	r.id("create_environment", object{"projectId": made, "name": "local", "baseUrl": crm.URL()})
	steps := []object{{"action": "Fill in a lead on the Team plan"}, {"action": "Save it", "expected": "The lead is confirmed"}}
	r.id("create_test", object{"projectId": made, "title": "Add a lead", "steps": steps, "folderId": r.id("create_folder", object{"projectId": made, "name": "Leads"})})
	r.id("create_test", object{"projectId": made, "title": "Print the list", "steps": []object{{"action": "Print it"}}})

	// It finds the test.
	project := r.only("list_projects", "projects", nil)
	folder := r.only("list_folders", "folders", object{"projectId": project})
	test := r.only("list_tests", "tests", object{"projectId": project, "folderId": folder, "text": "add"})
	environment := r.only("list_environments", "environments", object{"projectId": project})
	here := object{"testCaseId": test, "environmentId": environment, "timeoutSeconds": 600}
	r.refuses("execute_test", here, fault.InvalidArgument, "manual")

	// It checks its guesses against the page.
	page := r.run("run_steps", object{"steps": []object{step("navigate", nil, crm.URL()), step("runJs", nil, "return document.documentElement.outerHTML")}}, "done: done")
	fill := []object{
		step("navigate", nil, "/leads/new"), step("type", by("role", "textbox"), "Ada"), step("type", by("label", "Email"), "ada@example.test"),
		step("type", by("label", "Company"), "Engines"), step("select", by("label", "Plan"), "Team"),
	}
	matches := func() (counts []int) {
		for _, result := range call[struct{ Results []struct{ Matches int } }](r, "validate_automation", object{"commands": fill, "html": page.Results[0].Vars["result"]}).Results {
			counts = append(counts, result.Matches)
		}
		return counts
	}
	if got := matches(); !slices.Equal(got, []int{5, 1, 1, 1}) {
		t.Fatalf("the guesses match %v", got)
	}
	if fill[1]["target"] = by("label", "Full name"); !slices.Equal(matches(), []int{1, 1, 1, 1}) {
		t.Fatalf("the better locators match %v", matches())
	}
	write := func(checks ...object) {
		steps[0]["commands"], steps[1]["commands"] = fill, append([]object{step("click", by("role", "button:Save lead"), "")}, checks...)
		r.do("update_test", object{"testCaseId": test, "steps": steps})
	}
	score := func(prove bool) (card quality.Scorecard) {
		return call[quality.Scorecard](r, "analyze_test_quality", object{"testCaseId": test, "prove": prove, "timeoutSeconds": 600})
	}

	// Its first try passes, and is scored down for checking nothing.
	write()
	equal(t, "the first try", r.do("execute_test", here)["status"], any("passed"))
	equal(t, "leads", len(crm.Leads()), 1)
	careless := score(false)
	if !slices.ContainsFunc(careless.Findings, func(f quality.Finding) bool { return f.Rule == "no-assertion" && f.Fix != "" }) {
		t.Errorf("the scorecard is %+v", careless)
	}

	// Its second fails, and it looks at why.
	confirms := func(text string) object {
		s := step("assert", by("role", "status"), "textContains:"+text)
		s["options"] = object{"timeoutMs": 1500}
		return s
	}
	write(confirms("Lead stored"))
	failed := call[struct {
		ExecutionID, Status string
		Error               struct {
			Code, Expected, Actual string
			Step                   int
		}
	}](r, "execute_test", here)
	if e := failed.Error; failed.Status != "failed" || e.Code != "ASSERTION_FAILED" || e.Step != 2 || !strings.Contains(e.Expected, "Lead stored") || !strings.Contains(e.Actual, "Lead saved as L-1002") {
		t.Fatalf("the second try gave %+v", failed)
	}
	about := object{"executionId": failed.ExecutionID}
	picture, _, err := image.DecodeConfig(bytes.NewReader(r.raw("get_artifact", about).Content[0].(*mcp.ImageContent).Data))
	if err != nil || picture.Width < 600 {
		t.Errorf("the picture is %+v: %v", picture, err)
	}
	equal(t, "commands in the timeline", len(call[struct{ Timeline []suite.Moment }](r, "get_execution", about).Timeline), 7)
	about["name"] = "network"
	contains(t, r.do("get_artifact", about)["text"].(string), "/leads/L-1002")
	about["name"] = "network.jsn"
	r.refuses("get_artifact", about, fault.NotFound, "network.json")

	// It fixes that, and the proof shows what the test still misses: the company.
	write(confirms("Lead saved"))
	fixed, proved := score(false), score(true)
	if fixed.Score <= careless.Score || proved.Score >= fixed.Score || !slices.ContainsFunc(proved.Findings, func(f quality.Finding) bool { return f.Step == 1 && f.Command == 4 }) {
		t.Errorf("the scores went from %d to %d, and with the proof to %+v", careless.Score, fixed.Score, proved)
	}
	equal(t, "runs so far", len(r.do("list_test_runs", object{"projectId": project})["runs"].([]any)), 0)
	equal(t, "results so far", len(call[struct{ Results []any }](r, "get_test_history", object{"testCaseId": test}).Results), 0)

	// It executes for real.
	before := len(crm.Leads())
	here["runId"] = r.id("create_run", object{"projectId": project, "name": "Release", "environmentId": environment})
	recorded := r.do("execute_test", here)
	run := call[testRun](r, "get_run", object{"runId": here["runId"]})
	equal(t, "the run", run.outline(), "Print the list:pending Add a lead:passed")
	equal(t, "the execution", any(run.Results[1].ExecutionID), recorded["executionId"])
	equal(t, "new leads", len(crm.Leads())-before, 1)
	r.do("close_run", object{"runId": here["runId"]})
	r.refuses("execute_test", here, fault.Conflict, "closed")
}

func TestABrokenCRMFailsTheTestsThatShouldFail(t *testing.T) {
	t.Parallel()
	home, dir := t.TempDir(), t.TempDir()
	check(t, os.CopyFS(dir, os.DirFS("../../examples/crm-tests")))
	check(t, exec.Command(must(os.Executable())(t), "push", dir, "--home", home).Run())
	r := startRoteIn(t, home, "--tools", "tests")
	project := r.only("list_projects", "projects", nil)
	shouldFail := map[demo.Defect]string{
		"none": "", demo.LosesThePlan: "A lead keeps its plan", demo.SavesTwice: "A new lead is listed once", demo.TakesAnyAddress: "A bad address is refused",
	}
	runs := map[demo.Defect]string{}
	for defect := range shouldFail {
		server := httptest.NewServer(startCRM(t).Broken(defect))
		t.Cleanup(server.Close)
		environment := r.id("create_environment", object{"projectId": project, "name": defect, "baseUrl": server.URL})
		r.do("set_variable", object{"environmentId": environment, "key": "domain", "value": "example.test"})
		runs[defect] = r.id("create_run", object{"projectId": project, "name": defect, "environmentId": environment})
		// The runs go on side by side, so that the failures wait out their time together.
		equal(t, "executing", call[testRun](r, "execute_run", object{"runId": runs[defect], "parallel": 1, "timeoutSeconds": 0}).Executing, true)
	}
	for defect, id := range runs {
		request := &mcp.CallToolParams{Name: "execute_run", Arguments: object{"runId": id, "timeoutSeconds": 600}}
		request.SetProgressToken(id)
		run := convert[testRun](t, must(r.session.CallTool(t.Context(), request))(t).StructuredContent)
		equal(t, "results", len(run.Results), 5)
		for _, result := range run.Results {
			want := map[string]string{shouldFail[defect]: "failed", "The list prints well": "pending"}[result.Title]
			if want == "" {
				want = "passed"
			}
			equal(t, string(defect)+": "+result.Title, result.Status, want)
		}
		for told := -1.0; told < 4 && !t.Failed(); {
			note := <-r.progress
			if note.Progress <= told || note.ProgressToken != id {
				t.Errorf("after %v came %+v", told, note)
			}
			told = note.Progress
		}
	}
}
