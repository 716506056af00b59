package e2e

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"rote/internal/dispatch"
	"rote/internal/fault"
	"rote/internal/testsite"
)

const sessionPassword = "hunter2-of-the-shop"

// liveSession is one that an agent drives.
type liveSession struct {
	*rote
	ref  object
	last dispatch.CommandState
}

func (p shopProject) openSession(args object) *liveSession {
	p.t.Helper()
	args["projectId"], args["timeoutSeconds"] = p.projectID, 600
	s := &liveSession{rote: p.rote, last: call[dispatch.CommandState](p.rote, "open_browser_session", args)}
	s.ref = object{"sessionId": s.last.SessionID}
	return s
}

func (s *liveSession) send(command object) string {
	s.t.Helper()
	return call[dispatch.Sent](s.rote, "send_browser_command", object{"sessionId": s.ref["sessionId"], "command": command}).CommandID
}

func (s *liveSession) await(commandID, status string) {
	s.t.Helper()
	args := object{"commandId": commandID, "timeoutSeconds": 600}
	s.last = call[dispatch.CommandState](s.rote, "get_browser_command", args)
	if text := textOf(s.raw("get_browser_command", args)); s.last.Status != status || strings.Contains(text, sessionPassword) {
		s.t.Fatalf("want %s and no secret, got %s", status, text)
	}
}

func (s *liveSession) try(command object, status string) {
	s.t.Helper()
	s.await(s.send(command), status)
}

func (s *liveSession) shows(text string) {
	s.t.Helper()
	if !strings.Contains(s.last.Snapshot, text) {
		s.t.Fatalf("%q is not in %+v", text, s.last)
	}
}

// driveSession is what an agent does, wherever the browser is. meanwhile is called with the session open.
func driveSession(t *testing.T, p shopProject, meanwhile func()) {
	p.do("set_variable", object{"environmentId": p.environmentID, "key": "password", "value": sessionPassword, "secret": true})
	p.Page("/login", `<form action="/home" method="post"><label>Password <input type="password" name="password"></label><button>Sign in</button></form>`)
	p.Handle("/home", func(w http.ResponseWriter, r *http.Request) {
		p.Record(testsite.Form(r))
		p.WritePage(w, fmt.Sprintf(`<h1>Welcome</h1><p id="echo">You gave %s</p><a href="/order">New order</a>`, r.FormValue("password")))
	})
	p.Page("/order", `<p id="number">A-17</p><form action="/submit" method="post"><label>Note <input name="note"></label><button>Save</button></form>`)
	test := p.addTest("Orders", step("click", by("text", "New order"), ""), step("click", by("text", "Save"), ""))
	for as, commands := range map[string][]object{
		"precondition": {step("navigate", nil, "/login"), step("type", by("label", "Password"), "{{password}}"), step("click", by("text", "Sign in"), "")},
		"cleanup":      {step("navigate", nil, "/answer?type=text/html&body=ok&record=cleaned")},
	} {
		p.do("attach_action", object{"testCaseId": test, "as": as, "actionId": p.id("create_action", object{"projectId": p.projectID, "name": as, "commands": commands})})
	}

	s := p.openSession(object{"testCaseId": test, "upToStep": 0})
	s.shows("You gave ***")
	s.try(step("extract", by("css", "#echo"), "echo"), "done")
	equal(t, "an echo of the secret", s.last.Vars["echo"], "You gave ***")
	p.do("close_browser_session", s.ref)
	p.Await(2)
	p.refuses("send_browser_command", object{"sessionId": s.ref["sessionId"], "command": step("reload", nil, "")}, fault.Conflict, "it was closed")

	s = p.openSession(object{"testCaseId": test, "upToStep": 1})
	s.shows("A-17")
	s.try(step("extract", by("css", "#number"), "number"), "done")
	s.try(step("type", by("label", "Note"), "about {{number}}"), "done")
	s.try(briefly(step("click", by("text", "Send"), "")), "failed")
	equal(t, "the failure", s.last.Error.Code, fault.ElementNotFound)
	s.shows("about A-17")
	meanwhile()
	ref := regexp.MustCompile(`e\d+`).FindString(regexp.MustCompile(`.*button "Save".*`).FindString(s.last.Snapshot))
	s.try(step("click", object{"ref": ref}, ""), "done")
	equal(t, "the ref's locator", s.last.Target.Locators[0].Value, "button:Save")

	slow := p.gate("/slow")
	pending := s.send(slow.command)
	slow.awaitVisits(t, 1)
	equal(t, "a slow command", p.do("get_browser_command", object{"commandId": pending, "timeoutSeconds": 0})["status"], "pending")
	p.refuses("send_browser_command", object{"sessionId": s.ref["sessionId"], "command": step("reload", nil, "")}, fault.Conflict, "one command at a time")
	p.do("close_browser_session", s.ref)
	s.await(pending, "failed")
	p.Await(5)
	p.Expect("password="+sessionPassword, "cleaned", "password="+sessionPassword, "note=about A-17", "cleaned")
}

func TestALiveSessionInTheLocalBrowser(t *testing.T) {
	t.Parallel()
	p := newShopProject(startRote(t, "--tools", "tests", "--isolated"))
	driveSession(t, p, func() {
		equal(t, "runners", len(call[dispatch.Runners](p.rote, "list_runners", nil).Runners), 0)
	})
}

func TestALiveSessionOnARunner(t *testing.T) {
	t.Parallel()
	server := startServer(t)
	key := server.user("ada@example.com")
	p := newShopProject(server.agent(key))
	p.refuses("open_browser_session", object{"projectId": p.projectID}, fault.Disconnected, "no runner is connected")
	runnersKey := server.admin("key", "create", "ada@example.com")
	runner := startRunner(t, server.env(runnersKey), "--slots", "2")
	runner.awaitSaying("It serves Shop.")
	p.Page("/file", `<input type="file">`)
	run := p.addRun(p.addTest("Waits", step("navigate", nil, "/file"), step("upload", by("css", "input"), "doc.go")))
	driveSession(t, p, func() {
		equal(t, "a warning", strings.Contains(call[dispatch.Queued](p.rote, "run_on_runner", run).Warning, "holds a live session"), true)
		p.refuses("open_browser_session", object{"projectId": p.projectID}, fault.Conflict, "one session at a time")
	})
	// With no --files, not even the runner's working folder is open to a test.
	equal(t, "the run", p.awaitRun(run).outline(), "Waits:blocked")
	if said := runner.said(); strings.LastIndex(said, "ended ") > strings.Index(said, `started  "Waits"`) {
		t.Error("the test began during a session")
	}

	server.admin("key", "revoke", runnersKey)
	if _ = runner.wait(); runner.process.ProcessState.ExitCode() != 1 || !strings.Contains(runner.said(), "the server refused ROTE_API_KEY") {
		t.Errorf("without its key, the runner ended with %v", runner.process.ProcessState)
	}
}
