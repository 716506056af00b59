package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"rote/internal/auth"
	"rote/internal/demo"
	"rote/internal/store"
	"rote/internal/suite"
	"rote/internal/testsite"
	"rote/internal/workspace"
)

// showroom is a server with a history worth looking at. ada@example.com is its admin, and vic@example.com a viewer.
type showroom struct {
	*teamServer
	key, projectID, environmentID string
	// crm is the address of the application that the project tests.
	crm string
	// open gives the server's own database.
	open func(context.Context) (*store.Store, error)
}

// TestThePages shares one server, as filling it takes real executions.
func TestThePages(t *testing.T) {
	t.Parallel()
	room := furnishShowroom(t)
	t.Run("axe", func(t *testing.T) {
		args := []string{room.url, room.ownerLink(), "ada@example.com", accountPassword, os.Getenv("ROTE_SHOTS"), browserPath(t)}
		report := string(runNode(t, "e2e/crawl.ts", append(args, testsite.BrowserArgs...)...))
		t.Log(report)
		for _, page := range []string{"/login", "/executions/ID", "/runs/ID/failures", "/projects/ID/trends", "/tests/ID/edit", "/macro-runs/ID", "/macro-runs/ID/unknown", "/macros/ID/run?like", "/settings/audit"} {
			contains(t, report, "checked "+page)
		}
		for _, planted := range []string{"/decoy: button-name", "/decoy, dark: color-contrast", "Content Security Policy", "too wide"} {
			contains(t, report, planted)
		}
		if strings.Count(report, "PROBLEM") != strings.Count(report, "PROBLEM /decoy") {
			t.Error("the pages have problems")
		}
	})
	t.Run("journeys", func(t *testing.T) {
		room.addRunner(t)
		command := roteTest(t, t.TempDir(), filepath.Join("testdata", "journeys"), "--base-url", room.url)
		if title := os.Getenv("ROTE_JOURNEY"); title != "" {
			command.Args = append(command.Args, "--title", title)
		}
		command.Env = append(os.Environ(), "ROTE_VAR_PASSWORD="+accountPassword, "ROTE_VAR_CRM="+room.crm, "ROTE_VAR_OWNERLINK="+room.ownerLink())
		if shots := os.Getenv("ROTE_SHOTS"); shots != "" {
			command.Env = append(command.Env, "ROTE_ARTIFACTS="+shots)
		}
		printed, err := command.CombinedOutput()
		t.Logf("%s", printed)
		check(t, err)
	})
}

func (room showroom) ownerLink() string {
	return must(auth.New(room.open).OwnerLink(room.t.Context(), room.url))(room.t)
}

func (room showroom) addRunner(t *testing.T) {
	runner := exec.Command(must(os.Executable())(t), append([]string{"runner"}, roteArgs(t.TempDir())[1:]...)...)
	runner.Env, runner.Stderr = room.env(room.key), t.Output()
	check(t, runner.Start())
	t.Cleanup(func() {
		_ = runner.Process.Signal(os.Interrupt)
		_ = runner.Wait()
	})
}

func furnishShowroom(t *testing.T) showroom {
	room := showroom{teamServer: startServer(t)}
	room.key = room.user("ada@example.com", "--admin")
	db := must(store.Open(t.Context(), room.home))(t)
	t.Cleanup(func() { _ = db.Close() })
	room.open = func(context.Context) (*store.Store, error) { return db, nil }

	// A push writes into its folder.
	files := t.TempDir()
	check(t, os.CopyFS(files, os.DirFS(filepath.Join("testdata", "crm"))))
	push := exec.Command(must(os.Executable())(t), "push", files, "--home", t.TempDir())
	push.Env, push.Stderr = room.env(room.key), t.Output()
	check(t, push.Run())

	agent := startRoteWith(t, t.TempDir(), room.env(room.key), "--tools", "tests")
	room.projectID = agent.only("list_projects", "projects", nil)
	room.admin("user", "add", "vic@example.com", "--password-stdin")
	room.admin("member", "add", room.projectID, "vic@example.com", "--role", "viewer")
	tests := workspace.New(room.open, nil)
	room.environmentID = must(tests.Resolve(t.Context(), workspace.Owner, workspace.ResolveArgs{Environment: "Staging"}))(t).EnvironmentID
	room.inventHistory(tests)
	room.crm = room.execute(agent)
	agent.do("set_schedule", object{"projectId": room.projectID, "environmentId": room.environmentID, "name": "Leap night", "cron": "30 2 29 2 *", "timeZone": "Europe/Berlin", "tag": "smoke"})
	agent.do("create_project", object{"name": "Help centre"})
	room.runMacro()
	room.leaveMacroWork()
	return room
}

// inventHistory gives the charts more runs than there is time to execute.
func (room showroom) inventHistory(tests *workspace.Service) {
	t, ctx := room.t, room.t.Context()
	for night := range 12 {
		run := must(tests.CreateRun(ctx, workspace.Owner, workspace.CreateRunArgs{
			Name: fmt.Sprint("Nightly ", 101+night), EnvironmentID: room.environmentID, SelectArgs: workspace.SelectArgs{ProjectID: room.projectID},
		}))(t)
		for i, result := range run.Results {
			e := suite.Execution{Status: suite.Passed, StartedAt: run.CreatedAt, DurationMs: int64(500 + 90*i + 70*(night*7%5)), Flaky: i == 3 && night%5 == 1}
			if i == 1 && night%4 == 2 {
				e.Status = suite.Failed
			}
			if result.Automated {
				must(tests.Finish(ctx, workspace.Owner, workspace.FinishArgs{JobArgs: workspace.JobArgs{TestCaseID: result.TestCaseID, RunID: run.ID}, Execution: e}))(t)
			}
		}
		must(tests.CloseRun(ctx, workspace.Owner, workspace.RunRef{RunID: run.ID}))(t)
	}
}

// execute runs the tests against the demo's CRM: as it should be, with a defect, and after a redesign. It gives the CRM's address.
func (room showroom) execute(agent *rote) string {
	t := room.t
	crm := must(demo.Start())(t)
	sound := httputil.NewSingleHostReverseProxy(must(url.Parse(crm.URL()))(t))
	var isBroken atomic.Bool
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		map[bool]http.Handler{false: sound, true: crm.Broken(demo.LosesThePlan)}[isBroken.Load()].ServeHTTP(w, r)
	}))
	t.Cleanup(func() { front.Close(); _ = crm.Close() })
	agent.do("update_environment", object{"environmentId": room.environmentID, "baseUrl": front.URL})
	run := func(name, tag string, retries int) string {
		id := agent.id("create_run", object{"projectId": room.projectID, "environmentId": room.environmentID, "name": name, "tag": tag})
		agent.do("execute_run", object{"runId": id, "retries": retries, "timeoutSeconds": 600})
		return id
	}
	agent.do("close_run", object{"runId": run("Nightly 113", "form", 2)})
	isBroken.Store(true)
	run("Release candidate", "", 1)
	isBroken.Store(false)
	crm.Redesign()
	agent.do("close_run", object{"runId": run("The new design", "form", 0)})
	return front.URL
}

// runMacro leaves the machine's user a macro with two runs, of which the second has repairs.
func (room showroom) runMacro() {
	t := room.t
	crm, agent := must(demo.Start())(t), startRoteIn(t, room.home)
	t.Cleanup(func() { _ = crm.Close() })
	var m object
	check(t, json.Unmarshal(must(os.ReadFile("../../examples/add-leads.json"))(t), &m))
	m["vars"] = object{"crm": crm.URL()}
	id := agent.create(m)
	lead := func(name, email string) object {
		return object{"name": name, "email": email, "company": "Northwind", "phone": "555 0100", "plan": "Team", "newsletter": "yes", "notes": ""}
	}
	agent.run("run_macro", object{"id": id, "data": []object{lead("Ines Roy", "ines@example.test")}, "timeoutSeconds": 600}, "done: done")
	crm.Redesign()
	agent.run("run_macro", object{"id": id, "data": []object{lead("Kofi Lund", "kofi@example.test")}, "timeoutSeconds": 600}, "done: done")
	// The server needs the browser's profile.
	check(t, agent.stdin.Close())
	check(t, agent.wait())
}
