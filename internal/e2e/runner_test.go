package e2e

import (
	"bytes"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"rote/internal/dispatch"
	"rote/internal/fault"
	"rote/internal/suite"
	"rote/internal/testsite"
	"rote/internal/workspace"
)

// patiently is eventually for what may have to outwait a lease.
func patiently(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for end := time.Now().Add(5 * dispatch.DefaultTiming.Lease); !holds(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(end) {
			t.Fatal("waited in vain until " + what)
		}
	}
}

// runnerProcess is a `rote runner`.
type runnerProcess struct {
	t       testing.TB
	home    string
	process *exec.Cmd
	wait    func() error

	mu     sync.Mutex
	output bytes.Buffer
}

func (r *runnerProcess) Write(text []byte) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.output.Write(text)
}

func (r *runnerProcess) said() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.output.String()
}

func (r *runnerProcess) awaitSaying(text string) {
	r.t.Helper()
	patiently(r.t, "the runner says "+text, func() bool { return strings.Contains(r.said(), text) })
}

func startRunner(t testing.TB, env []string, args ...string) *runnerProcess {
	r := &runnerProcess{t: t, home: t.TempDir()}
	r.process = exec.Command(must(os.Executable())(t), append([]string{"runner"}, roteArgs(r.home, args...)[1:]...)...)
	r.process.Env, r.process.Stdout, r.process.Stderr = env, r, r
	check(t, r.process.Start())
	r.wait = sync.OnceValue(r.process.Wait)
	t.Cleanup(func() {
		_ = r.process.Process.Signal(syscall.SIGTERM)
		_ = r.wait()
		t.Logf("rote runner %s:\n%s", args, r.said())
	})
	return r
}

// shopProject is a project whose environment is a test site.
type shopProject struct {
	*rote
	*testsite.Site
	projectID, environmentID string
}

func newShopProject(agent *rote) shopProject {
	p := shopProject{rote: agent, Site: testsite.New(agent.t), projectID: agent.id("create_project", object{"name": "Shop"})}
	p.environmentID = agent.id("create_environment", object{"projectId": p.projectID, "name": "staging", "baseUrl": p.Origin})
	return p
}

// addTest makes a step of each command.
func (p shopProject) addTest(title string, commands ...object) string {
	var steps []object
	for _, command := range commands {
		steps = append(steps, object{"action": "Do it", "commands": []object{command}})
	}
	return p.id("create_test", object{"projectId": p.projectID, "title": title, "steps": steps})
}

func (p shopProject) addRun(testIDs ...string) object {
	return object{"runId": p.id("create_run", object{"projectId": p.projectID, "name": "A run", "environmentId": p.environmentID, "testCaseIds": testIDs})}
}

type queuedRun struct {
	workspace.Run
	Queue *dispatch.Progress
}

func (r queuedRun) outline() string {
	var parts []string
	for _, result := range r.Results {
		parts = append(parts, result.Title+":"+string(result.Status))
	}
	return strings.Join(parts, " ")
}

func (p shopProject) awaitRun(run object) (state queuedRun) {
	p.t.Helper()
	patiently(p.t, "the runners are done", func() bool { state = call[queuedRun](p.rote, "get_run", run); return state.Queue == nil })
	return state
}

// gate is a page that answers no visitor until it is opened.
type gate struct {
	open    func()
	visits  atomic.Int32
	command object
}

func (p shopProject) gate(path string) *gate {
	opened := make(chan struct{})
	g := &gate{open: sync.OnceFunc(func() { close(opened) }), command: step("navigate", nil, path)}
	g.command["options"] = object{"timeoutMs": 300_000}
	p.Handle(path, func(w http.ResponseWriter, r *http.Request) {
		g.visits.Add(1)
		select {
		case <-opened:
			p.WritePage(w, "<p>Through</p>")
		case <-r.Context().Done():
		}
	})
	p.t.Cleanup(g.open)
	return g
}

func (g *gate) awaitVisits(t testing.TB, count int32) {
	t.Helper()
	patiently(t, "a test has come to the gate", func() bool { return g.visits.Load() >= count })
}

func TestARunnerWorksForAServer(t *testing.T) {
	t.Parallel()
	server := startServer(t)
	key := server.user("ada@example.com")
	p := newShopProject(server.agent(key))
	const password = "hunter2-of-the-shop"
	p.do("set_variable", object{"environmentId": p.environmentID, "key": "password", "value": password, "secret": true})
	p.Page("/form", `<form action="/submit" method="post"><label>Password <input name="password"></label><label>File <input type="file" name="file"></label><button>Save</button></form>`)
	allowed, private := t.TempDir(), writeFile(t, t.TempDir(), "private.txt", "of the runner")
	open, save := step("navigate", nil, "/form"), step("click", by("text", "Save"), "")
	passes := p.addTest("Signs in", open, step("type", by("label", "Password"), "{{password}}"), save, step("assert", nil, "textContains:Saved"))
	run := p.addRun(passes,
		p.addTest("Fails", open, briefly(step("assert", nil, "textContains:Welcome"))),
		p.addTest("Uploads", open, step("upload", by("label", "File"), writeFile(t, allowed, "meant.txt", "for tests"))),
		p.addTest("Steals", open, step("upload", by("label", "File"), private), save))

	markup := object{"commands": []object{save}, "html": "<button>Save</button><button>Save</button>"}
	p.refuses("validate_automation", markup, fault.Disconnected, "no runner is connected")
	if warning := call[dispatch.Queued](p.rote, "run_on_runner", object{"runId": run["runId"], "labels": []string{"linux"}}).Warning; !strings.Contains(warning, "rote runner --labels linux") {
		t.Errorf("with no runner, the warning is %q", warning)
	}
	equal(t, "queued", call[queuedRun](p.rote, "get_run", run).Queue.Queued, 4)

	runner := startRunner(t, server.env(key), "--labels", "linux,eu", "--slots", "2", "--name", "build-7", "--files", allowed, "--drain", "0s")
	state := p.awaitRun(run)
	equal(t, "the results", state.outline(), "Signs in:passed Fails:failed Uploads:passed Steals:failed")
	p.Expect("file=&password=" + password)
	equal(t, "why the private file is refused", strings.Contains(textOf(p.raw("get_execution", object{"executionId": state.Results[3].ExecutionID})), "outside the allowed folders"), true)
	timeline := p.do("get_artifact", object{"executionId": state.Results[1].ExecutionID, "name": "timeline"})["text"]
	equal(t, "the failure is in an artifact", strings.Contains(fmt.Sprint(timeline), "Welcome"), true)
	listed := call[dispatch.Runners](p.rote, "list_runners", nil).Runners[0]
	equal(t, "the runner", fmt.Sprintln(listed.Name, listed.Labels, listed.Slots, listed.Status), "build-7 [eu linux] 2 idle\n")
	runner.awaitSaying(`FAILED   "Fails" in staging`)

	equal(t, "matches", call[dispatch.Validated](p.rote, "validate_automation", markup).Results[0].Matches, 2)
	proved := call[struct{ Proof suite.Proof }](p.rote, "analyze_test_quality", object{"testCaseId": passes, "prove": true, "timeoutSeconds": 600})
	equal(t, "what the test does not notice", fmt.Sprint(proved.Proof.Tried, len(proved.Proof.Unnoticed)), "2 1")

	// A cancelled run's test is stopped where it is.
	never := p.gate("/never-opened")
	run = p.addRun(p.addTest("Hangs", never.command))
	p.do("run_on_runner", run)
	never.awaitVisits(t, 1)
	equal(t, "who has it", call[queuedRun](p.rote, "get_run", run).Queue.Running[0].Runner, "build-7")
	p.do("cancel_run", run)
	equal(t, "the cancelled run", p.awaitRun(run).outline(), "Hangs:skipped")
	runner.awaitSaying(`stopped  "Hangs" in staging: the run was cancelled`)

	// A test ends while the server is dead.
	slow := p.gate("/slow")
	run = p.addRun(p.addTest("Outlasts", slow.command))
	p.do("run_on_runner", run)
	slow.awaitVisits(t, 1)
	check(t, server.process.Process.Kill())
	_ = server.wait()
	runner.awaitSaying("Waiting for the server")
	slow.open()
	server = startServerIn(t, server.home, "--listen", strings.TrimPrefix(server.url, "http://"))
	p.rote = server.agent(key)
	equal(t, "the run after a restart", p.awaitRun(run).outline(), "Outlasts:passed")
	equal(t, "how often it was executed", slow.visits.Load(), 1)

	// Told to stop, one runner hands its test back, and the next finishes its own.
	late := p.gate("/late")
	run = p.addRun(p.addTest("Moves", late.command))
	p.do("run_on_runner", run)
	late.awaitVisits(t, 1)
	check(t, runner.process.Process.Signal(syscall.SIGTERM))
	check(t, runner.wait())
	equal(t, "queued again", call[queuedRun](p.rote, "get_run", run).Queue.Queued, 1)
	equal(t, "files left on the runner", len(must(os.ReadDir(filepath.Join(runner.home, "runner")))(t)), 0)
	equal(t, "the secret in its output", strings.Contains(runner.said(), password), false)
	second := startRunner(t, server.env(key), "--drain", "10m")
	late.awaitVisits(t, 2)
	check(t, second.process.Process.Signal(syscall.SIGTERM))
	second.awaitSaying("Stopping.")
	late.open()
	check(t, second.wait())
	equal(t, "the run that has moved", p.awaitRun(run).outline(), "Moves:passed")
	equal(t, "runners left", len(call[dispatch.Runners](p.rote, "list_runners", nil).Runners), 0)
}

func TestARunnerSaysWhyItCannotStart(t *testing.T) {
	t.Parallel()
	bare := slices.DeleteFunc(os.Environ(), func(v string) bool {
		return strings.HasPrefix(v, "ROTE_SERVER=") || strings.HasPrefix(v, "ROTE_API_KEY=")
	})
	for says, args := range map[string][]string{"ROTE_SERVER is not set": nil, "--slots must be": {"--slots", "0"}, "--labels: the label": {"--labels", "a b"}} {
		runner := startRunner(t, bare, args...)
		if _ = runner.wait(); runner.process.ProcessState.ExitCode() != 2 || !strings.Contains(runner.said(), says) {
			t.Errorf("%v: %v, and not %q", args, runner.process.ProcessState, says)
		}
	}
}
