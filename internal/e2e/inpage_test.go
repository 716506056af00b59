package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"testing"
	"time"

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

func TestAskingInThePage(t *testing.T) {
	e, site, ctx := newEngine(t, browser.Options{}), recordSite(t), t.Context()
	p := must(e.driver.Open(ctx, site.Origin+"/frames", time.Minute))(t)
	user := e.personIn(t, p.TabID())
	meanwhile := func(waits func(), acts func()) {
		done := make(chan struct{})
		go func() { defer close(done); waits() }()
		acts()
		<-done
	}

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

	// With the link cut, nobody can tell the page to take the card away.
	must(e.jobs.Start(ctx, jobs.Request{Macro: jobs.Saved{Macro: m}}))(t)
	user.see("Continue")
	c.flipAccess()
	user.seeGone("Continue")
}
