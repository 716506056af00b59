package mcpserver

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"rote/internal/browser"
	"rote/internal/dispatch"
	"rote/internal/jobs"
	"rote/internal/page"
	"rote/internal/suite"
	"rote/internal/vault"
	"rote/internal/workspace"
)

// agent is an MCP client of a server whose browser is never started.
type agent struct {
	*testing.T
	*mcp.ClientSession
	backend Backend
	// ids holds those that $name stands for in arguments and in expectations.
	ids map[string]string
}

func connect(t *testing.T, chosen ...Toolset) *agent {
	a, home := &agent{T: t, ids: map[string]string{}}, t.TempDir()
	driver := page.NewDriver(browser.Options{Home: home})
	a.backend = Backend{Driver: driver, Jobs: jobs.New(home, driver, nil), Caller: workspace.Owner}
	a.backend.Workspace = workspace.New(a.backend.Jobs.Store, vault.New(home))
	a.backend.Dispatch = dispatch.New(dispatch.Options{Open: a.backend.Jobs.Store, Workspace: a.backend.Workspace})
	near, far := mcp.NewInMemoryTransports()
	_, err := New(a.backend, chosen).Connect(t.Context(), far, nil)
	a.check(err)
	a.ClientSession, err = mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), near, nil)
	a.check(err)
	t.Cleanup(func() {
		_, _ = a.Close(), a.backend.Jobs.Close()
		driver.Close()
	})
	return a
}

func (a *agent) check(err error) {
	a.Helper()
	if err != nil {
		a.Fatal(err)
	}
}

func (a *agent) expand(text string) string {
	return os.Expand(text, func(name string) string { return a.ids[name] })
}

// call gives the answer's id. The answer must hold each of the texts, and is an error only if one of them is a code.
func (a *agent) call(tool, args string, holds ...string) string {
	a.Helper()
	result, err := a.CallTool(a.Context(), &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage("{" + a.expand(args) + "}")})
	a.check(err)
	text := result.Content[0].(*mcp.TextContent).Text
	if result.IsError != strings.Contains(fmt.Sprint(holds), `"code"`) || slices.ContainsFunc(holds, func(part string) bool { return !strings.Contains(text, a.expand(part)) }) {
		a.Fatalf("%s answers %s, want %q", tool, text, holds)
	}
	var answer struct{ ID string }
	a.check(json.Unmarshal([]byte(text), &answer))
	return answer.ID
}

func (a *agent) tools() map[string]string {
	list, err := a.ListTools(a.Context(), nil)
	a.check(err)
	tools := map[string]string{}
	for _, tool := range list.Tools {
		text, err := json.Marshal(tool)
		a.check(err)
		tools[tool.Name] = string(text)
	}
	return tools
}

func TestEachToolsetListsItsOwn(t *testing.T) {
	usual, tests, both := connect(t, Browser, Macros), connect(t, Tests), connect(t, Browser, Tests)
	if listed := fmt.Sprint(usual.tools()); strings.Contains(listed, "projectId") || strings.Contains(usual.InitializeResult().Instructions, "list_projects") {
		t.Error("the default toolsets tell of tests")
	}
	usual.call("list_repairs", `"projectId": "prj_1"`, `"code":"INVALID_ARGUMENT"`)
	listed := tests.tools()
	if listed["review_repair"] == "" || listed["save_steps"]+listed["list_macros"] != "" || strings.Contains(listed["create_test"], "macroId") {
		t.Errorf("the tests toolset lists %v", listed)
	}
	if !strings.Contains(both.tools()["save_steps"], "projectId") {
		t.Error("with a browser, save_steps cannot make a test")
	}
	for _, word := range strings.FieldsFunc(tests.InitializeResult().Instructions, func(r rune) bool { return strings.ContainsRune(" ,.;\n", r) }) {
		if strings.Contains(word, "_") && listed[word] == "" {
			t.Errorf("the briefing names %s, which is no tool", word)
		}
	}
	_, err := tests.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: "rote://guide"})
	tests.check(err)
	if opened, _ := os.ReadDir(tests.backend.Jobs.Home()); len(opened) > 0 {
		t.Errorf("before any call, the home holds %v", opened)
	}
}

func TestAnAgentKeepsAWorkspace(t *testing.T) {
	a := connect(t, Macros, Tests)
	// With a key in the home, the vault leaves the system's keyring alone.
	a.check(os.WriteFile(filepath.Join(a.backend.Jobs.Home(), vault.KeyFileName), []byte("rote-key-for-tests"), 0o600))
	a.ids["click"] = `{"type":"click","target":{"locators":[{"kind":"role","value":"button:Next"}]}}`
	a.call("list_projects", ``, `{"projects":[]}`)
	a.ids["p"] = `"projectId": "` + a.call("create_project", `"name": "Shop"`) + `"`
	a.ids["folder"] = a.call("create_folder", `$p, "name": "Pay"`)
	a.call("update_folder", `"folderId": "$folder", "name": "Payments"`)
	a.call("list_folders", `$p`, `"path":"Payments"`)
	a.ids["env"] = a.call("create_environment", `$p, "name": "Staging", "baseUrl": "https://shop.example"`)
	a.call("update_environment", `"environmentId": "$env", "origins": ["id.example/login"]`)
	a.call("list_environments", `$p`, `"origins":["https://id.example"]`)
	a.call("set_variable", `"environmentId": "$env", "key": "password", "value": "hunter2", "secret": true`, `{"key":"password","secret":true}`)
	a.call("list_variables", `"environmentId": "$env"`, `{"variables":[{"key":"password","secret":true}]}`)
	a.call("delete_variable", `"environmentId": "$env", "key": "password"`)

	a.ids["test"] = a.call("create_test", `$p, "title": "Checkout", "folderId": "$folder", "tags": ["smoke"], "steps": [{"action": "Pay", "expected": "Paid"}]`)
	a.call("update_test", `"testCaseId": "$test", "version": 1, "step": 1, "commands": [$click]`, `"version":2`, `"automated":true`)
	a.call("update_test", `"testCaseId": "$test", "version": 1, "title": "Lost"`, `"code":"CONFLICT"`)
	a.ids["login"] = a.call("create_action", `$p, "name": "Sign in", "commands": [$click]`)
	a.call("update_action", `"actionId": "$login", "savesLogin": true`)
	a.call("attach_action", `"testCaseId": "$test", "actionId": "$login"`)
	a.call("get_test", `"testCaseId": "$test"`, `"commands":[$click]`, `"preconditions":[{"id":"$login","name":"Sign in"}]`)
	a.call("get_action", `"actionId": "$login"`, `"savesLogin":true`, `"usedBy":[{"id":"$test"`)
	a.call("detach_action", `"testCaseId": "$test", "actionId": "$login"`)
	a.call("delete_action", `"actionId": "$login"`)
	a.call("list_actions", `$p`, `{"actions":[]}`)
	a.call("archive_test", `"testCaseId": "$test"`)
	a.call("list_tags", `$p`, `{"tags":[]}`)
	a.call("restore_test", `"testCaseId": "$test"`)
	a.call("list_tests", `$p, "text": "PAID", "limit": 1`, `{"tests":[{"id":"$test"`)
	a.call("delete_folder", `"folderId": "$folder"`, `"code":"CONFLICT"`)

	a.ids["run"] = a.call("create_run", `$p, "name": "Nightly", "environmentId": "$env", "tag": "smoke"`, `"counts":{"pending":1}`)
	a.call("record_result", `"runId": "$run", "testCaseId": "$test", "status": "passed"`)
	a.call("close_run", `"runId": "$run"`)
	a.call("cancel_run", `"runId": "$run"`, `"code":"CONFLICT"`)
	a.call("get_run", `"runId": "$run"`, `"status":"closed"`, `"results":[{"testCaseId":"$test"`, `"status":"passed"`)
	a.call("list_test_runs", `$p`, `{"runs":[{"id":"$run"`)
	a.call("get_project", `$p`, `"tests":1`)

	var execution suite.Execution
	a.check(json.Unmarshal([]byte(`{"status": "passed", "repairs": [{"step": 1, "command": 1,
		"oldLocator": {"locators": [{"kind": "role", "value": "button:Next"}]}, "newLocator": {"locators": [{"kind": "role", "value": "button:On"}]}}]}`), &execution))
	kept, err := a.backend.Workspace.Finish(t.Context(), workspace.Owner,
		workspace.FinishArgs{JobArgs: workspace.JobArgs{TestCaseID: a.ids["test"], EnvironmentID: a.ids["env"]}, Execution: execution})
	a.check(err)
	a.ids["repair"] = kept.Execution.Repairs[0].ID
	a.call("list_repairs", ``, `{"repairs":[{"id":"$repair"`, `"status":"proposed"`)
	a.call("review_repair", `"id": "$repair", "accept": true`, `"version":5`)
	a.call("get_test_history", `"testCaseId": "$test"`, `accepted the repair $repair`, `"runId":"$run"`)

	a.call("create_macro", `"name": "Next", "startUrl": "https://shop.example/cart", "steps": [$click]`)
	a.call("create_test", `$p, "title": "Of a macro", "macroId": "Next"`, `"commands":[{"type":"navigate","value":"/cart"},$click]`, "asserts nothing")
	a.call("create_action", `$p, "name": "Of a macro", "macroId": "Next"`, `"commands":[{"type":"navigate","value":"/cart"},$click]`)
}
