package e2e

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"testing"

	"rote/internal/fault"
	"rote/internal/testsite"
)

// ended waits for the agent's latest run to end, and checks its rows.
func (r *rote) ended(want string) report {
	r.t.Helper()
	eventually(r.t, "the run's end", func() bool { return !call[report](r, "run_status", nil).Status.IsLive() })
	return r.run("run_status", nil, want)
}

func TestThePanelAnswersAndStopsAgents(t *testing.T) {
	t.Parallel()
	c := pairedChrome(t)
	p := c.openPanel(t)
	agent := c.startRote()
	agent.awaitLink()
	p.shows("Connected to rote mcp")

	t.Run("only the person approves a risky repair", func(t *testing.T) {
		p, r, site := p.in(t), agent.in(t), testsite.New(t)
		site.Handle("/invoice", func(w http.ResponseWriter, _ *http.Request) {
			id := "pay"
			if len(site.Received()) > 0 {
				id = "checkout"
			}
			site.WritePage(w, fmt.Sprintf(`<title>Invoice 1042</title><h1>Invoice 1042</h1><form action="/submit" method="post">
				<button name="did" value="draft">Keep as draft</button> <button id="%s" name="did" value="pay" data-at="pay">Pay now</button></form>`, id))
		})
		run := object{"id": r.create(object{"name": "Pay invoices", "startUrl": site.Origin + "/invoice", "steps": []object{step("click", by("id", "pay"), "")}})}
		r.run("run_macro", run, "done: done")

		r.run("run_macro", run, "waiting_user:")
		p.shows("Needs you", "“Pay now” button", "It is outlined in the page")
		user := c.at(t, "/invoice")
		user.seeOutlined("pay")
		r.refuses("answer_run", object{"choice": "approve"}, fault.Forbidden, "only a person")
		probe[any](p.page, "forge", "Approve")
		p.push("Show page")
		p.until("the run's tab in front", func() bool { return probe[string](p.page, "front") == site.Origin+"/invoice" })
		p.photograph("panel-approval")
		p.push("Refuse")
		r.ended("done: skipped")
		user.seeGone(".outline")
		site.Expect("did=pay")
		p.dismiss()

		r.run("run_macro", run, "waiting_user:")
		p.push("Approve")
		equal(t, "repairs", r.ended("done: done").Repairs, 1)
		site.Expect("did=pay", "did=pay")
		p.dismiss()
	})

	t.Run("a picked element serves every row, within the step's scope", func(t *testing.T) {
		p, r, site := p.in(t), agent.in(t), testsite.New(t)
		list := `<title>People</title><form action="/submit" method="post"><h1 data-at="title">People</h1><table>`
		for _, name := range []string{"Ana", "Bo"} {
			list += strings.ReplaceAll(`<tr><td><input type="checkbox" name="ticked" aria-label="NAME"><td>NAME<td><button name="mail" value="NAME">Write</button> <button name="shelve" value="NAME" data-at="NAME">Shelve</button>`, "NAME", name)
		}
		target := by("css", ".gone")
		target["within"] = object{"locators": by("css", "tr")["locators"], "hasText": "{{name}}"}
		m := called("Tidy", leads(site.Page("/people", list+"</table></form>"), "Ana", "Bo"))
		m["steps"] = []object{{"type": "click", "target": target, "options": object{"timeoutMs": 4000}}}
		r.run("run_macro", object{"id": r.create(m)}, "waiting_user:")
		user := c.at(t, "/people")
		aim := func(name string) {
			p.push("Pick on page")
			eventually(t, "the pick to begin", func() bool {
				user.hover(name)
				outline, x, _ := user.look(".outline")
				_, want, _ := user.look(name)
				return outline != nil && int(x+.5) == int(want+.5)
			})
		}
		// The agent may use the tab meanwhile, and its click is no pick.
		aim("title")
		r.do("tab-click", object{"target": object{"role": "checkbox", "name": "Ana"}})
		p.until("the pick to end", func() bool { return probe[int](p.page, "count", "[aria-pressed=true]") == 0 })
		aim("title")
		user.click("title")
		p.shows("that element is not in it")
		aim("Bo")
		user.click("Bo")
		p.shows("Picked: “Shelve” button")
		user.seeOutlined("Ana")
		site.Expect()
		p.photograph("panel-pick")
		p.push("Use this element")
		r.ended("done: done done")
		site.Expect("shelve=Ana&ticked=on", "shelve=Bo")
		p.dismiss()
	})

	t.Run("a run in a launched browser is shown as a picture, and answered", func(t *testing.T) {
		p, r, site := p.in(t), startRoteIn(t, c.home), testsite.New(t)
		m := called("Ask first", leads(site.Page("/", leadForm)))
		m["steps"] = append([]object{{"type": "prompt", "value": "name", "options": object{"question": "<i>Who</i> is `it`?"}}}, m["steps"].([]object)...)
		r.run("run_macro", object{"id": r.create(m)}, "waiting_user:")
		p.shows("<i>Who</i> is `it`?")
		p.until("the picture", func() bool { return probe[int](p.page, "count", "img[src^='data:image/jpeg']") == 1 })
		p.push("Your answer")
		p.pastes("Cy")
		p.photograph("panel-prompt")
		p.keys("Enter")
		r.ended("done: done")
		site.Expect("name=Cy")
		p.dismiss()
	})

	t.Run("Stop keeps an agent out until it is allowed again", func(t *testing.T) {
		p, r, site := p.in(t), agent.in(t), testsite.New(t)
		for _, tab := range r.tabs() {
			if strings.HasPrefix(tab.URL, "http") {
				r.do("close-tab", object{"tabId": tab.TabID})
			}
		}
		m := called("Held", leads(site.Page("/", leadForm), "Ana"))
		m["steps"] = append([]object{{"type": "pause"}}, m["steps"].([]object)...)
		r.run("run_macro", object{"id": r.create(m)}, "waiting_user:")
		tab := r.do("tab-current", nil)["tabId"]
		p.shows("rote mcp is driving\nLead", "Needs you")
		p.push("Stop\n")
		p.shows("rote mcp is kept out", "Stopped")
		equal(t, "attached", probe[bool](c.options, "isAttached", tab), false)
		c.stopWorker()
		// This one is let in, so the worker is back and has been round.
		other := startRoteIn(t, c.home, "--extension")
		other.awaitLink()
		r.refuses("tab-click", named("Save"), fault.Disconnected, "the user pressed Stop")
		p.push("Allow again")
		r.awaitLink()
		site.Expect()
		p.dismiss()
	})

	t.Run("no agent reaches the panel", func(t *testing.T) {
		r, site := agent.in(t), testsite.New(t)
		address, form := "chrome-extension://"+c.id+"/panel.html", site.Page("/", leadForm)
		r.refuses("open-tab", object{"url": address}, fault.RestrictedPage, "only http")
		// The user has the panel's page in a tab, which the agent leads away and then back.
		c.visit(address)
		tabs := r.tabs()
		tab := object{"tabId": tabs[len(tabs)-1].TabID}
		r.refuses("snapshot", tab, fault.RestrictedPage, "chrome-extension:")
		r.do("tab-navigate", object{"tabId": tab["tabId"], "url": form})
		r.do("tab-back", tab)
		r.refuses("tab-back", tab, fault.RestrictedPage, "chrome-extension:")
		r.do("tab-forward", tab)
		r.do("tab-activate", tab)
		r.raw("run_steps", object{"steps": []object{step("runJs", nil, "history.go(-2)")}})
		eventually(t, "the way back", func() bool { return r.tabs()[len(tabs)-1].URL == address })
		equal(t, "attached", probe[bool](c.options, "isAttached", tab["tabId"]), false)
		r.refuses("tab-click", object{"tabId": tab["tabId"], "target": object{"text": "Record"}}, fault.RestrictedPage, "chrome-extension:")

		// Nor does one that was given the browser's debugging port.
		attached, refused := startRoteIn(t, c.home, "--cdp", c.socket), 0
		for _, each := range attached.tabs() {
			if strings.HasPrefix(each.URL, "chrome-extension:") {
				attached.refuses("tab-click", object{"tabId": each.TabID, "target": object{"text": "Record"}}, fault.RestrictedPage, "chrome-extension:")
				refused++
			}
		}
		equal(t, "the panel's page and the options are among its tabs", refused >= 2, true)
		r.do("close-tab", tab)
	})

	t.Run("rote run is behind the panel, and waits for what that has started", func(t *testing.T) {
		p, site := p.in(t), testsite.New(t)
		m := called("Later", leads(site.Page("/", leadForm), "Ana"))
		m["steps"] = append([]object{{"type": "pause", "value": "Ready?"}}, m["steps"].([]object)...)
		agent.in(t).create(m)
		check(t, agent.stdin.Close())
		p.shows("No Rote is running")
		file := writeFile(t, t.TempDir(), "own.json", `{"name": "Own", "startUrl": "about:blank", "steps": [{"type": "prompt", "value": "x"}]}`)
		run := exec.Command(must(os.Executable())(t), "run", file, "--extension", "--on-error", "ask", "--home", c.home)
		stdin, stderr := must(run.StdinPipe())(t), must(run.StderrPipe())(t)
		defer stdin.Close()
		check(t, run.Start())
		t.Cleanup(func() { _ = run.Process.Kill() })
		p.shows("Connected to rote run", "Which value should x have?")
		p.push("Later", "Run 1 row")
		p.shows("Ready?")
		p.push("Leave empty")
		awaitLine(t, stderr, "Waiting for what was started in the side panel")
		p.showsNo("Leave empty")
		p.push("Continue")
		check(t, run.Wait())
		site.Expect("name=Ana")
	})
}
