package e2e

import (
	"fmt"
	"strings"
	"testing"

	"rote/internal/fault"
	"rote/internal/testsite"
)

// onGo is a page whose button runs a handler. The pages of ts/scenes cannot be these, as each spoils its browser's tab.
func onGo(handler string) string { return `<button onclick='` + handler + `'>Go</button>` }

// stillWorks sends a row through the tab that the last page had.
func (r *rote) stillWorks(site *testsite.Site) {
	r.t.Helper()
	before := len(site.Received())
	r.run("run_steps", object{"url": site.Origin + "/lead", "steps": leads("")["steps"].([]object)[1:]}, "done: done")
	equal(r.t, "what the site received", fmt.Sprint(site.Received()[before:]), "[name=]")
}

func strainSite(t *testing.T) *testsite.Site {
	site := testsite.New(t)
	site.Page("/lead", leadForm)
	return site
}

func TestAPageThatLoopsCanBeLeft(t *testing.T) {
	t.Parallel()
	site, r := strainSite(t), startRote(t)
	// Each timer's loop follows the last, so that to end one script is not enough.
	r.open(site.Page("/timers", onGo(`setInterval(() => { for (;;); }); for (;;);`)))
	click := object{"target": object{"text": "Go"}, "timeoutMs": 1000}
	equal(t, "delivered", r.refuses("tab-click", click, fault.Timeout, "Navigate").Delivered, true)
	r.stillWorks(site)
	for _, event := range []string{"beforeunload", "pagehide"} {
		r.open(site.Page("/"+event, onGo("on"+event+" = () => { for (;;); }")))
		r.do("tab-click", named("Go"))
		r.stillWorks(site)
	}
	equal(t, "tabs", len(r.tabs()), 3)
}

func TestNothingIsAbsentFromAFrameThatHangs(t *testing.T) {
	t.Parallel()
	site, r := strainSite(t), startRote(t)
	site.Page("/inner", onGo(`fetch("/answer?delay=500").then(() => { navigator.sendBeacon("/report", "hung"); for (;;); })`)+"<p>Refused</p>")
	r.open(site.Page("/", `<p>Order</p><iframe src="%CROSS%/inner"></iframe>`))
	r.raw("run_steps", object{"steps": []object{step("click", by("text", "Go"), "")}})
	site.Await(1)
	got := r.run("run_steps", object{"steps": []object{briefly(step("assert", nil, "notTextContains:Refused"))}}, "failed: failed")
	contains(t, got.Results[0].Error.Message, "does not answer")
}

func TestEndlessDialogsAndPopupsAreLeftBehind(t *testing.T) {
	t.Parallel()
	site, r := strainSite(t), startRote(t)
	dialogs := site.Page("/dialogs", onGo(`while (!confirm("Sure?")); navigator.sendBeacon("/report", "accepted")`))
	tab := r.open(dialogs)
	r.do("tab-click", named("Go"))
	r.do("handle-dialog", object{"accept": false})
	r.stillWorks(site)

	r.do("tab-navigate", object{"tabId": tab, "url": site.Page("/popups", onGo(`setInterval(() => window.open(), 10)`))})
	r.raw("tab-click", named("Go"))
	r.refuses("wait", object{"target": object{"text": "Never"}, "state": "visible", "timeoutMs": 60_000}, fault.PageCrashed, "more than 20 tabs")
	r.stillWorks(site)
	// The first popup had the click behind it.
	soon(t, "the end of the popups", func() bool { return len(r.tabs()) == 2 })
	site.Expect("name=", "name=")
}

func TestAFloodOfFramesCanBeLeft(t *testing.T) {
	t.Parallel()
	site, r := strainSite(t), startRote(t)
	// The page answers each question in time, but there are several for each frame.
	r.open(site.Page("/frames", onGo(`for (let n = 0; n < 60; n++) document.body.append(document.createElement("iframe"));
		setInterval(() => { for (const end = Date.now() + 100; Date.now() < end; ); })`)))
	r.run("run_steps", object{"steps": []object{step("click", by("text", "Go"), "")}}, "done: done")
	r.refuses("snapshot", object{"timeoutMs": 100}, fault.Timeout, "61 frames")
	r.stillWorks(site)
}

func TestFloodsAndHungerEndInATypedError(t *testing.T) {
	t.Parallel()
	site, r := strainSite(t), startRote(t, "--browser-arg=--js-flags=--max-old-space-size=64")
	tab := r.open(site.Page("/console", onGo(`for (let n = 0; n < 1500; n++) console.log(n, "x".repeat(3000))`)))
	r.do("console-start", object{"tabId": tab})
	r.do("tab-click", object{"target": object{"text": "Go"}, "timeoutMs": 60_000})
	logs := call[consoleLogs](r, "console-logs", object{"limit": 1})
	equal(t, "evicted", logs.Evicted, 500)
	equal(t, "the last entry", strings.HasPrefix(logs.Entries[0].Text, "1499 x") && len(logs.Entries[0].Text) < 2100, true)

	hungry := site.Page("/hungry", onGo(`for (const kept = []; ; ) kept.push(new Array(1e5).fill(0.5))`))
	got := r.run("run_steps", object{"url": hungry, "steps": []object{with(step("click", by("text", "Go"), ""), object{"timeoutMs": 60_000})}}, "failed: unknown")
	equal(t, "code", got.Results[0].Error.Code, fault.PageCrashed)
	r.stillWorks(site)
}
