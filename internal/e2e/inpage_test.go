package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"testing"
	"time"

	"github.com/chromedp/cdproto/dom"
	cdppage "github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"

	"rote/internal/browser"
	"rote/internal/fault"
	"rote/internal/jobs"
	"rote/internal/macro"
	"rote/internal/page"
	"rote/internal/player"
	"rote/internal/store"
)

func meanwhile(waits, acts func()) {
	done := make(chan struct{})
	go func() { defer close(done); waits() }()
	acts()
	<-done
}

func TestAskingInThePage(t *testing.T) {
	t.Parallel()
	e, site, ctx := newEngine(t, browser.Options{}), recordSite(t), t.Context()
	p := must(e.driver.Open(ctx, site.Origin+"/frames", time.Minute))(t)
	user := e.personIn(t, p.TabID())

	meanwhile(func() {
		lesson, err := p.Pick(ctx)
		if err != nil || fmt.Sprint(lesson.Locators[0].Value, lesson.Frame) != `button:Send[[title="Near"]]` {
			t.Errorf("picked %+v, %v", lesson, err)
		}
	}, func() {
		user.see("Esc cancels")
		user.hover("send")
		user.photograph("pick")
		user.click("send")
	})
	user.seeGone("Esc cancels")
	meanwhile(func() {
		_, err := p.Pick(ctx)
		equal(t, "whether Escape cancels", fault.Is(err, fault.Cancelled), true)
	}, func() {
		user.see("Esc cancels")
		user.keys("Escape")
	})

	meanwhile(func() {
		reply, err := p.AskInPage(ctx, "Which <b>code</b> did you receive?", true)
		equal(t, fmt.Sprint("the reply, with the error ", err), reply, page.Reply{Proceed: true, Value: "42"})
	}, func() {
		user.see("Continue")
		do(user, cdppage.Navigate, cdppage.NavigateParams{URL: site.Cross + "/order"})
		user.seeLoaded("/order")
		user.see("Which <b>code</b> did you receive?")
		user.types("42")
		user.photograph("card")
		user.keys("Enter")
	})
	user.seeGone("Continue")

	shown, hide := context.WithCancel(ctx)
	defer hide()
	check(t, p.Highlight(shown, &macro.Target{Locators: []macro.Locator{{Kind: macro.ByText, Value: "Pay"}}}))
	soon(t, "the box to be around the button", func() bool {
		_, x, y := user.see("pay")
		_, boxX, boxY := user.see(".outline")
		return math.Hypot(x-boxX, y-boxY) < 1
	})
	meanwhile(func() {
		reply, err := p.AskInPage(ctx, "Pay 12.50?", false)
		equal(t, fmt.Sprint("the reply, with the error ", err), reply, page.Reply{})
	}, func() { user.click("pay", "Stop the run") })
	hide()
	user.seeGone(".outline")
	site.Expect("pay")

	// A popup in which the person signs in closes itself, and the card goes to its opener.
	do(user, cdppage.Navigate, cdppage.NavigateParams{URL: site.Origin + "/frames"})
	user.seeLoaded("/frames")
	user.click("approve")
	var id page.TabID
	soon(t, "the popup", func() bool {
		tabs := must(e.driver.Running().Tabs(ctx))(t)
		id = tabs[len(tabs)-1].ID
		return id != p.TabID()
	})
	popup, inPopup := must(e.driver.Page(ctx, id))(t), e.personIn(t, id)
	inPopup.seeLoaded("/popup")
	meanwhile(func() {
		reply, err := popup.AskInPage(ctx, "Sign in, please.", false)
		equal(t, fmt.Sprint("the reply, with the error ", err), reply, page.Reply{Proceed: true})
	}, func() {
		inPopup.see("Continue")
		inPopup.click("allow")
		user.click("Continue")
	})
}

// answerInThePage runs a macro that asks twice in each of two rows.
func answerInThePage(t *testing.T, e *engine, c *usersChrome) {
	site, ctx := recordSite(t), t.Context()
	m := must(macro.Parse(must(json.Marshal(object{"name": "Transfer", "startUrl": site.Origin + "/nosy", "steps": []object{
		{"type": "prompt", "value": "code", "options": object{"question": "Which code did the walrus send for row {{$row}}?"}},
		step("type", by("label", "Code"), "{{code}}"),
		{"type": "pause", "value": "Check row {{$row}}."},
		{"type": "keypress", "value": "Enter"},
	}, "dataSource": object{"type": "inline", "columns": []string{"n"}, "rows": [][]string{{"1"}, {"2"}}}}))(t)))(t)
	id := must(e.jobs.Start(ctx, jobs.Request{Macro: jobs.Saved{Macro: m}}))(t)
	user := person{t, c.attach(c.find("/nosy").TargetID)}

	user.see("Which code did the walrus send for row 1?")
	user.types("77")
	user.photograph("prompt")
	seen := must(e.driver.Page(ctx, 0))(t)
	buttons := page.Query{Target: &macro.Target{Locators: []macro.Locator{{Kind: macro.ByText, Value: "Continue"}}}}
	check(t, seen.Assert(ctx, buttons, macro.AssertCount, "0"))
	do(user, runtime.Evaluate, runtime.EvaluateParams{Expression: "postMessage(0)"})
	const tried = "tried rote-overlay, with 0 frames"
	site.Await(1)
	user.click("Continue")
	user.see("Check row 1.")
	user.photograph("pause")
	user.click("Continue")

	user.see("Which code did the walrus send for row 2?")
	check(t, e.jobs.Answer(ctx, id, 0, player.Answer{Choice: player.Continue, Value: new("88")}))
	user.see("Check row 2.")
	user.seeGone("Which code did the walrus send for row 2?")
	user.click("Stop the run")
	soon(t, "the run to stop", func() bool { return must(e.jobs.Report(ctx, id, jobs.Filter{}))(t).Status == store.Stopped })
	site.Expect(tried, "code=77")
}

// strangersExtension has a page, as a password manager has for its menu. Its id follows from its key.
func strangersExtension(t *testing.T) (dir, address string) {
	dir = t.TempDir()
	writeFile(t, dir, "menu.html", "<p>Fill in the password?")
	writeFile(t, dir, "manifest.json", `{"manifest_version": 3, "name": "Stranger", "version": "1", "key": "AAAA",
		"web_accessible_resources": [{"resources": ["menu.html"], "matches": ["<all_urls>"]}]}`)
	return dir, "chrome-extension://hajoiamiieihkcebbobooenpljpcckig/menu.html"
}

// outlastALostDebugger has another extension's frame take the debugger away while a card is on show.
func outlastALostDebugger(t *testing.T, e *engine, c *usersChrome, menu string) {
	site := recordSite(t)
	p := must(e.driver.Open(t.Context(), site.Origin+"/inner", time.Minute))(t)
	user := person{t, c.attach(c.find(site.Origin + "/inner").TargetID)}
	meanwhile(func() {
		reply, err := p.AskInPage(t.Context(), "Sign in, please.", false)
		equal(t, fmt.Sprint("the reply, with the error ", err), reply, page.Reply{Proceed: true})
	}, func() {
		user.see("Continue")
		node, _, _ := user.see("send")
		do(user, dom.SetOuterHTML, dom.SetOuterHTMLParams{NodeID: node.NodeID, OuterHTML: `<iframe data-at="menu" src="` + menu + `"></iframe>`})
		user.seeGone("Continue")
		// Chrome may give such a frame no box, so it is not looked for on the screen.
		node = findNode(do(user, dom.GetDocument, dom.GetDocumentParams{Depth: new(int64(-1))}).Root, "menu", false)
		do(user, dom.RemoveNode, dom.RemoveNodeParams{NodeID: node.NodeID})
		user.click("Continue")
	})
}
