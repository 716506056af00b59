package executor

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"rote/internal/fault"
	"rote/internal/suite"
)

const livePassword = "hunter2-of-the-shop"

type driven struct {
	*bench
	*Session
	last suite.Answer
}

func (b *bench) session(job suite.Job, upToStep int) *driven {
	b.t.Helper()
	session, answer, err := b.Open(b.t.Context(), job, upToStep)
	if err != nil {
		b.t.Fatal(err)
	}
	b.t.Cleanup(session.t.close)
	return &driven{b, session, answer}
}

// gives sends a command, which must end with that code or, for none, well.
func (d *driven) gives(command string, code fault.Code) {
	t := d.bench.t
	t.Helper()
	d.last = must(d.Do(t.Context(), suite.Command{Step: d.action("", command).Commands[0]}))(t)
	backwards := []byte(livePassword)
	slices.Reverse(backwards)
	text := show(d.last)
	if (d.last.Error == nil) != (code == "") || code != "" && d.last.Error.Code != code || strings.Contains(text, livePassword[:8]) || strings.Contains(text, string(backwards)) {
		t.Fatalf("%s: want %q and no secret, got %s", command, code, text)
	}
}

func TestASessionOpensWhereItsTestFails(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	b.Page("/many", strings.Repeat("<button>Again</button>", 250)+"<button>Last</button>")
	job := b.job(list(open("/many")), list(cmd("click", "#none", "", briefly)), list(tell("third")), list(tell("{{undefined}}")))
	job.Case.Cleanups = []suite.Action{b.action("Tidy", tell("tidied"))}
	job.Case.Callees = map[string]suite.Action{"Check": b.action("Check", cmd("setVar", "", "seen", `"name": "state"`), lacks("Nothing"))}
	if _, _, err := b.Open(t.Context(), job, 4); !fault.Is(err, fault.InvalidArgument) {
		t.Errorf("with an unknown variable: %v", err)
	}
	d := b.session(job, 3)
	expectIn(t, d.last.Error.Message, "step 2, command 1")
	expectIn(t, d.last.Snapshot, "untrusted page content", "Left out: 51 more elements")
	cursor := regexp.MustCompile(`cursor: "(.*)"`).FindStringSubmatch(d.last.Snapshot)[1]
	more := must(d.Do(t.Context(), suite.Command{Step: b.action("", cmd("comment", "", "more")).Commands[0], Cursor: cursor}))(t)
	expectIn(t, more.Snapshot, `"Last"`)

	d.gives(cmd("call", "", "Check"), fault.AssertionFailed)
	expectIn(t, d.last.Error.Message, `action "Check", command 2`)
	expect(t, fmt.Sprint(d.last.Vars), "map[state:seen]")
	d.gives(cmd("assert", "", "textContains:Nothing", briefly, `"soft": true`), fault.AssertionFailed)
	d.gives(tell("{{undefined}}"), fault.InvalidArgument)
	d.gives(cmd("call", "", "Nobody"), fault.NotFound)
	d.gives(cmd("upload", "input", "/etc/hostname"), fault.Forbidden)
	d.gives(cmd("readRows", "", "/etc/hostname", `"name": "rows"`), fault.Forbidden)
	d.gives(open("file:///etc/hostname"), fault.RestrictedPage)
	expect(t, must(d.Do(t.Context(), suite.Command{Step: b.action("", click("a")).Commands[0], Ref: "e9999"}))(t).Error.Code, fault.StaleRef)
	d.gives(cmd("runJs", "", "return vars.state + document.querySelectorAll('button').length"), "")
	d.gives(tell("{{result}}"), "")
	expect(t, len(d.Close(t.Context())), 0)
	b.Expect("seen251", "tidied")
	b.expectNoFiles()
}

func TestWhatACommandPreparesLastsUntilTheNext(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	b.Page("/", `<input id="note"><button id="delete" onclick="confirm('Sure?') && fetch('/report', {method: 'POST', body: 'deleted ' + note.value})">Delete</button>`)
	d := b.session(b.job(), 0)
	d.gives(cmd("type", "#note", "kept"), "")
	d.gives(click("#delete"), fault.DialogOpen)
	expectIn(t, d.last.Snapshot, "kept")
	d.gives(cmd("dialog", "", "accept"), "")
	d.gives(click("#delete"), "")
	b.Expect("deleted kept")
}

func TestASessionHandsNoSecretBack(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	b.Page("/", `<input id="field" oninput="echo.textContent = value"><input id="other"><p id="echo"></p>`)
	b.Page("/next", `<p>Next</p>`)
	enter, reverse := cmd("type", "#field", "{{password}}"), cmd("runJs", "", `return [...document.querySelector("#field").value].reverse().join("")`)
	job := b.job(list(open("/"), enter))
	job.Environment.Variables = []suite.Variable{{Key: "password", Value: livePassword, Secret: true}}
	job.Case.Callees = map[string]suite.Action{"Reverse": b.action("Reverse", reverse)}

	d := b.session(job, 1)
	expectIn(t, d.last.Snapshot, "***")
	d.gives(cmd("extract", "#echo", "echo"), "")
	d.gives(cmd("extract", "#field", "field", `"attr": "value"`), fault.InvalidArgument)
	d.gives(cmd("assert", "#field", "valueEquals:x", briefly), fault.InvalidArgument)
	for _, command := range []string{
		reverse, strings.Replace(reverse, "runJs", "compute", 1), cmd("keyDown", "", "Backspace"), cmd("call", "", "Reverse"), cmd("keypress", "#field", "Backspace"), cmd("keypress", "#field", "Control+c"),
		cmd("type", "#field", "x", `"clear": false`), cmd("setVar", "", "{{password}}", `"name": "copy"`), open("/?q={{password}}"),
	} {
		d.gives(command, fault.Forbidden)
	}
	d.gives(cmd("type", "#other", "plain"), "")
	d.gives(cmd("keypress", "#other", "Tab"), "")
	d.gives(open("/next"), "")
	d.gives(cmd("back", "", ""), "")
	d.gives(reverse, fault.Forbidden)

	// In a new document scripts run, and could lie in wait for the next secret.
	d.gives(open("/?anew"), "")
	d.gives(cmd("keypress", "#other", "Backspace"), "")
	d.gives(reverse, "")
	d.gives(enter, fault.Forbidden)
	d.gives(cmd("request", "", "/report", `"method": "POST", "body": "{{password}}"`), fault.Forbidden)
	b.Expect()
}
