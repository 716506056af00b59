package executor

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"slices"
	"sync"
	"testing"

	"github.com/chromedp/cdproto/page"

	"rote/internal/bridge"
	"rote/internal/cdp"
	"rote/internal/fault"
	"rote/internal/origin"
	rotepage "rote/internal/page"
	"rote/internal/suite"
)

func TestPartsShareVariables(t *testing.T) {
	b := newBench(t)
	b.Page("/", `<p id="id">41</p>`)
	job := b.job(list(cmd("call", "", "tell", `"vars": {"what": "step-{{id}}"}`), cmd("setVar", "", "{{add(id, 1)}}", `"name": "next"`)), `[]`,
		list(cmd("click", "#none", "", `"optional": true`, briefly)))
	job.Environment.Variables = []suite.Variable{{Key: "user", Value: "ada"}}
	job.Case.Callees = map[string]suite.Action{"tell": b.action("Tell", tell("{{what}}"))}
	// It opens nothing, and so begins at baseUrl.
	job.Case.Preconditions = []suite.Action{b.action("Read", cmd("extract", "#id", "id"))}
	job.Case.Cleanups = []suite.Action{b.action("Tidy", tell("{{user}}-{{next}}"))}
	result := b.passes(job)
	b.Expect("step-41", "ada-42")
	expect(t, outlineOf(result.Timeline), `precondition "Read", command 1 passed
step 1, action "Tell", command 1 passed
step 1, command 2 passed
step 2 skipped
step 3, command 1 skipped
cleanup "Tidy", command 1 passed`)
	expect(t, fmt.Sprint(result.Vars, result.ManualSteps, result.Warnings), "map[id:41 next:42] [2] [step 2 has no commands, and was not tried: check it by hand]")
	b.expectNoFiles()
}

func TestRequestsNeedNoPage(t *testing.T) {
	b := newBench(t)
	job := withSecret(b.job(list(cmd("request", "", "../report", `"method": "POST"`, `"body": "{{token}}"`, `"name": "got"`), cmd("assert", "", "that:{{got.status}} == 200"))))
	job.Environment.BaseURL += "/api/?record=opened"
	b.passes(job)
	b.Expect(token)
}

func TestWhatCannotBeTriedIsBlocked(t *testing.T) {
	b := newBench(t)
	b.ends(b.job(`[]`, list(cmd("comment", "", "by hand"))), suite.Blocked, fault.InvalidArgument, "manual test")
	job := b.job(list(tell("one")), list(tell("two"), tell("{{missing}}")))
	job.Case.Preconditions = []suite.Action{b.action("First", tell("first"))}
	result := b.ends(job, suite.Blocked, fault.InvalidArgument, "step 2, command 2: ")
	expect(t, result.Error.Place, suite.Place{Part: suite.InStep, Step: 2, Command: 2})
	b.ends(b.job(list(cmd("call", "", "Nobody"))), suite.Blocked, fault.NotFound, `no reusable action with the name or id "Nobody"`)
	b.ends(b.job(list(cmd("type", "#a", "{{secret.bank}}"))), suite.Blocked, fault.NotFound, `no secret variable "bank"`)
	b.ends(b.job(list(cmd("aiDecide", "", "Paid?"))), suite.Blocked, fault.InvalidArgument, "needs a model")
	b.ends(b.job(list(cmd("upload", "#a", "a.txt"))), suite.Blocked, fault.Forbidden, "--files")
	b.ends(b.job(list(cmd("mailWait", "", "Hello"))), suite.Blocked, fault.NotFound, "no mail account")
	job = b.job(list(tell("one")))
	job.Retries = suite.MaxRetries + 1
	b.ends(job, suite.Blocked, fault.LimitExceeded, "retries")
	job.Retries, job.Environment.BaseURL = 0, "file:///etc"
	b.ends(job, suite.Blocked, fault.InvalidArgument, "baseUrl")
	b.Expect()
}

func TestFailuresGoOnToTheCleanups(t *testing.T) {
	b := newBench(t)
	b.Page("/", `<h1>Shop</h1><button onclick="onbeforeunload = (e) => e.preventDefault(); confirm('Sure?') && fetch('/report', {method: 'POST', body: 'confirmed'})">Go</button>`)
	job := b.job(list(open("/"), cmd("assert", "h1", "textEquals:Bank", briefly, `"soft": true`), says("Shop")), list(click("button")), list(tell("never")))
	job.Case.Cleanups = []suite.Action{b.action("Ask", cmd("pause", "", "")), b.action("Tidy", says("Shop"), tell("tidied"))}
	result := b.ends(job, suite.Failed, fault.AssertionFailed, "step 1, command 2")
	b.Expect("tidied")
	expect(t, outlineOf(result.Timeline), `step 1, command 1 passed
step 1, command 2 failed
step 1, command 3 passed
step 2, command 1 failed
step 3 skipped
cleanup "Ask", command 1 failed
cleanup "Tidy", command 1 passed
cleanup "Tidy", command 2 passed`)
	expectIn(t, result.Timeline[1].Expected, "Bank")
	expectIn(t, result.Timeline[1].Actual, "Shop")
	expect(t, len(result.OtherErrors), 2)
	expectIn(t, show(result.OtherErrors), "DIALOG_OPEN", "waits for a person")
}

func TestACleanupThatTheSiteRefusesFailsTheTest(t *testing.T) {
	b := newBench(t)
	b.Page("/", `<button onclick="fetch('/answer?status=403', {method: 'POST'})">Remove</button>`)
	job := b.job(list(says("Remove"), cmd("mock", "", "/answer*")))
	job.Case.Cleanups = []suite.Action{b.action("Tidy", click("button"))}
	result := b.ends(job, suite.Failed, fault.NavigationFailed, "status 403")
	expect(t, result.Error.Part, suite.InCleanup)
}

// interrupted runs a test that hangs in its step until harm is done, and has a cleanup.
func (b *bench) interrupted(ctx context.Context, harm func(*try)) suite.Execution {
	b.Page("/hang", `<script>fetch("/report", {method: "POST", body: "hanging"})</script>`)
	job := b.job(list(open("/hang"), cmd("setVar", "", "7", `"name": "id"`), cmd("runJs", "", `await fetch("/never?record=waiting")`, `"timeoutMs": 60000`)))
	job.Case.Cleanups = []suite.Action{b.action("Tidy", tell("tidied-{{id}}"))}
	running := b.newTry(must(b.plan(job))(b.t), manner{})
	var done sync.WaitGroup
	done.Go(func() { running.run(ctx) })
	b.Await(2)
	harm(running)
	done.Wait()
	b.Expect("hanging", "waiting", "tidied-7")
	return running.result
}

func TestCleanupsOutlastACancellation(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	result := newBench(t).interrupted(ctx, func(*try) { cancel() })
	expect(t, fmt.Sprint(result.Status, " ", result.Error.Code, result.OtherErrors), "blocked CANCELLED[]")
}

func TestCleanupsOutlastTheTab(t *testing.T) {
	result := newBench(t).interrupted(t.Context(), func(running *try) {
		own := running.context.Running()
		cdp.Send(must(own.Attach(t.Context(), must(own.Tabs(t.Context()))(t)[0].ID))(t), page.Crash, cdp.Empty{})
	})
	expect(t, fmt.Sprint(result.Status, " ", result.Error.Code, result.OtherErrors), "failed PAGE_CRASHED[]")
}

func TestCleanupsOutlastTheBrowser(t *testing.T) {
	driver := rotepage.NewDriver(browserOptions(t.TempDir()))
	defer driver.Close()
	result := benchOn(t, driver).interrupted(t.Context(), func(*try) { _ = must(os.FindProcess(driver.Running().Info().PID))(t).Kill() })
	expect(t, fmt.Sprint(result.Status, " ", result.Error.Code, result.OtherErrors), "failed DISCONNECTED[]")
}

func TestRetries(t *testing.T) {
	b := newBench(t)
	b.Handle("/", func(w http.ResponseWriter, _ *http.Request) {
		b.Record("visit")
		b.WritePage(w, fmt.Sprint("Visit ", b.count("visit")))
	})
	job := b.job(list(open("/"), lacks("Visit 0")))
	job.Retries = 1
	result := b.ends(job, suite.Failed, fault.AssertionFailed, "Visit 2")
	expect(t, fmt.Sprint(result.Flaky, len(result.Earlier)), "false 1")

	job = b.job(list(open("/"), cmd("extract", "body", "text"), cmd("assert", "", "that:{{text}} == Visit 4")))
	job.Retries = 3
	result = b.passes(job)
	expect(t, fmt.Sprint(result.Flaky, len(result.Earlier), b.count("visit")), "true 1 4")
	b.artifact(result.Earlier[0], "failure")
}

func TestTestsShareNothing(t *testing.T) {
	b := newBench(t)
	var together sync.WaitGroup
	together.Add(2)
	b.Handle("/meet", func(http.ResponseWriter, *http.Request) { together.Done(); together.Wait() })
	b.Page("/", `<script>
		const me = location.search.slice(1), found = document.cookie + (localStorage.who ?? "");
		document.cookie = "who=" + me; localStorage.who = me;
		const tell = () => fetch("/report", {method: "POST", body: me + " found [" + found + "] has " + document.cookie + " " + localStorage.who});
	</script>`)
	agent := must(shared.Open(t.Context(), b.Origin+"/?agent", 0))(t)
	before := len(must(shared.Tabs(t.Context()))(t))
	var tests sync.WaitGroup
	results := make([]suite.Execution, 2)
	for i, name := range []string{"a", "b"} {
		job := b.job(list(open("/?"+name), cmd("runJs", "", `await fetch("/meet?`+name+`"); await tell()`, `"timeoutMs": 60000`), cmd("tab", "", "new")))
		tests.Go(func() { results[i] = b.Execute(t.Context(), job) })
	}
	tests.Wait()
	expect(t, fmt.Sprint(results[0].Error, results[1].Error), "<nil> <nil>")
	expect(t, must(shared.Tab(t.Context(), 0))(t), agent.Tab())
	expect(t, len(must(shared.Tabs(t.Context()))(t)), before)
	must(agent.RunScript(t.Context(), `await tell()`, nil, 0))(t)
	expect(t, fmt.Sprint(slices.Sorted(slices.Values(b.Received()))), "[a found [] has who=a a agent found [] has who=agent agent b found [] has who=b b]")
}

func TestAContextIsDisposedOf(t *testing.T) {
	b := newBench(t)
	b.Handle("/held", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		_ = http.NewResponseController(w).Flush()
		b.Hold(r)
		b.Record("cut")
	})
	b.Page("/", `<script>new EventSource("/held").onopen = () => document.body.append("Listening")</script><body>`)
	b.passes(b.job(list(says("Listening"))))
	b.Await(1)
}

// The extension is never linked, so the tests can only have run in a browser that was launched for them.
func TestPopupsDownloadsAndTheFenceBesideTheExtension(t *testing.T) {
	b := newBench(t)
	options := browserOptions(t.TempDir())
	options.Extension, options.Allow = &bridge.Link{}, must(origin.Parse([]string{b.Origin}))(t)
	driver := rotepage.NewDriver(options)
	defer driver.Close()
	b.Executor = New(driver, Options{Artifacts: b.dir})
	file := func(name string) string { return "/answer?body=" + name + "&disposition=attachment%3Bfilename=" + name }
	b.Page("/", `<a id="pop" target="_blank" href="/popup">Open</a><iframe srcdoc="<a id='inner' href='`+file("inner.txt")+`'>Inner</a>"></iframe>`)
	b.Page("/popup", `<a id="get" target="_blank" href="`+file("new.txt")+`">Get</a><script>console.log("from the popup")</script>`)
	job := b.job(list(open("/"), cmd("download", "#inner", ""), click("#pop"), cmd("tab", "", "waitForNew"), cmd("download", "#get", ""), cmd("tab", "", "close"),
		open("%CROSS%/answer?record=outside")))
	result := b.ends(job, suite.Failed, fault.RestrictedPage, "command 7")
	var got []string
	for _, a := range result.Artifacts {
		if a.Kind == "download" {
			got = append(got, a.Name+"="+string(must(os.ReadFile(a.Path))(t)))
		}
	}
	expect(t, fmt.Sprint(got), "[inner.txt=inner.txt new.txt=new.txt]")
	expectIn(t, string(b.artifact(result, "console")), "from the popup")

	b.Page("/leak", `<script>fetch("%CROSS%/answer?record=outside", {mode: "no-cors"}).then(() => "Sent", () => "Stopped").then((text) => document.body.append(text))</script><body>`)
	b.passes(b.job(list(open("/leak"), says("Stopped"))))
	b.Expect()
}
