package e2e

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/input"
	cdppage "github.com/chromedp/cdproto/page"

	"rote/internal/browser"
	"rote/internal/jobs"
	"rote/internal/macro"
	"rote/internal/page"
	"rote/internal/player"
	"rote/internal/testsite"
)

// session is a recording with the person who makes it.
type session struct {
	person
	*engine
	site      *testsite.Site
	recording *jobs.Recording
}

func (e *engine) personIn(t *testing.T, id page.TabID) person {
	return person{t, must(e.driver.Running().Attach(t.Context(), id))(t)}
}

// record begins in a tab that is open already, as the side panel does.
func (e *engine) record(t *testing.T, path string) session {
	site := recordSite(t)
	tab := must(e.driver.Open(t.Context(), site.Origin+path, time.Minute))(t).TabID()
	recording := must(e.jobs.StartRecording(t.Context(), page.RecordOptions{Tab: tab, Bar: true}))(t)
	t.Cleanup(recording.Cancel)
	return session{e.personIn(t, tab), e, site, recording}
}

// stepLines words all of each step, but for its further locators.
func stepLines(steps []macro.Step) (lines []string) {
	for _, step := range steps {
		line := string(step.Type)
		if step.Target != nil {
			line += " " + step.Target.String()
		}
		if step.Value != "" {
			line += " = " + step.Value
		}
		if to := step.Options.To; to != nil {
			line += " to " + to.String()
		} else if options, _ := json.Marshal(step.Options); string(options) != "{}" {
			line += " " + string(options)
		}
		lines = append(lines, line)
	}
	return lines
}

func (s session) awaitSteps(count int) {
	s.t.Helper()
	for progress := s.recording.Progress(); len(progress.Steps) != count; progress = s.recording.Progress() {
		select {
		case <-progress.Changed:
		case <-time.After(30 * time.Second):
			s.t.Fatalf("the steps are %q, want %d", stepLines(progress.Steps), count)
		}
	}
}

// caughtUp returns when the recorder has heard all that the page has reported, since a page answers in order.
func (s session) caughtUp() { s.isComplete() }

func (s session) finish(want ...string) jobs.Recorded {
	s.t.Helper()
	recorded := must(s.recording.Finish(s.t.Context(), ""))(s.t)
	if got, want := strings.Join(stepLines(recorded.Macro.Steps), "\n"), s.site.Fill(strings.Join(want, "\n")); got != want {
		s.t.Fatalf("the steps are\n%s\nwant\n%s", got, want)
	}
	for i, step := range recorded.Macro.Steps {
		equal(s.t, fmt.Sprintf("whether step %d has a lesson", i+1), recorded.Lessons[i] != nil, step.Target != nil)
	}
	return recorded
}

// replay checks that the site has received this from the person, and receives it again from the saved macro.
func (s session) replay(recorded jobs.Recorded, want ...string) player.Result {
	t, ctx := s.t, s.t.Context()
	t.Helper()
	s.site.Await(len(want))
	s.site.Expect(want...)
	result := s.play(must(s.jobs.Macro(ctx, recorded.Info.ID, 0))(t))
	s.site.Expect(slices.Concat(want, want)...)
	return result
}

func (s session) play(saved jobs.Saved) player.Result {
	t, ctx := s.t, s.t.Context()
	t.Helper()
	id := must(s.jobs.Start(ctx, jobs.Request{Macro: saved, Unattended: true}))(t)
	check(t, s.jobs.Wait(ctx, id, time.Minute, nil))
	result := convert[player.Result](t, must(s.jobs.Report(ctx, id, jobs.Filter{}))(t).Results[0])
	if result.Status != player.Done {
		t.Errorf("the replay is %s: %+v", result.Status, result.Error)
	}
	return result
}

// inNewTab gives the person in the newest tab, once that shows a page.
func (s session) inNewTab(end string) (person, page.TabID) {
	s.t.Helper()
	var newest browser.TabInfo
	soon(s.t, "a tab with "+end, func() bool {
		tabs := must(s.driver.Running().Tabs(s.t.Context()))(s.t)
		newest = tabs[len(tabs)-1]
		return strings.HasSuffix(newest.URL, end)
	})
	p := s.personIn(s.t, newest.ID)
	p.seeLoaded(end)
	p.see("Recording")
	return p, newest.ID
}

func TestRecording(t *testing.T) {
	t.Parallel()
	e := newEngine(t, browser.Options{})
	for name, test := range map[string]func(session){
		"form": recordForm, "widgets": recordWidgets, "frames": recordFramesAndTabs, "travel": recordTravel, "order": recordPointing,
		"app": recordApp, "entry": recordEntry, "table": recordTable, "redesign": recordRedesign,
	} {
		t.Run(name, func(t *testing.T) { test(e.record(t, "/"+name)) })
	}
}

func recordForm(s session) {
	s.click("name")
	s.types("Adx")
	s.keys("Backspace", "a", "Tab")
	do(s.person, input.ImeSetComposition, input.ImeSetCompositionParams{Text: "とう", SelectionStart: 2, SelectionEnd: 2})
	s.pastes("東京")
	s.click("notes")
	s.keys("a", "Enter", "{", "{", "b", "Tab")
	s.types("03092031")
	plan, _, _ := s.see("plan")
	do(s.person, dom.Focus, dom.FocusParams{BackendNodeID: plan.BackendNodeID})
	s.keys("T", "ArrowDown")
	s.click("news", "small")
	s.keys("ArrowDown")
	s.click("name")
	s.pastes(" Lovelace")
	s.choosesFile("receipt", writeFile(s.t, s.files, "r.txt", "paid"))
	s.click("bio")
	s.types("Hi")
	s.click("coupon")
	s.types("X1")
	s.click("icon")
	s.seeLoaded("/submit")
	recorded := s.finish(
		`type label "Name" = Ada Lovelace`, `type label "City" = 東京`, `type label "Notes" = a`+"\n"+`\{{b`, `type label "Due" = 2031-03-09`,
		`select label "Plan" = Pro`, `check label "Newsletter" = yes`, `check label "Small" = yes`, `check label "Large" = yes`,
		`upload label "Receipt" = r.txt`, `type label "Bio" = Hi`, `type label "Coupon" = X1`, `click role "button:Save"`,
	)
	equal(s.t, "the start", recorded.Macro.StartURL, s.site.Origin+"/form")
	equal(s.t, "the note on the file", strings.Contains(recorded.Warnings[0], "put r.txt in the folder"), true)
	s.replay(recorded, "bio=Hi&city=東京&coupon=X1&due=2031-03-09&name=Ada Lovelace&news=on&notes=a\r\n{{b&plan=Pro&receipt=r.txt:paid&size=l")
}

func recordWidgets(s session) {
	s.hover("account")
	s.click("billing")
	s.hover("tools")
	s.click("import", "fruit", "pear", "day", "today", "title")
	s.await(s.press("title", "left", 2))
	s.await(s.press("file", "right", 1))
	released := s.press("remove", "left", 1)
	s.answerDialog("")
	s.answerDialog("a double")
	s.await(released)
	s.click("export")
	soon(s.t, "the download", func() bool { steps := s.recording.Progress().Steps; return steps[len(steps)-1].Type == macro.Download })
	s.click("forge")
	s.drag("card", "done")
	s.click("chat")
	s.keys("h", "i", "Enter")
	s.keys("Ctrl+k", "Escape")
	s.replay(s.finish(
		`hover text "Account"`, `click role "button:Billing"`, `hover text "Tools"`, `click role "button:Import"`,
		`select role "combobox:Fruit" = Pear`, `click label "Day"`, `click role "button:Today"`, `dblclick id "#title"`, `rightclick id "#file"`,
		`dialog = accept`, `dialog = accept {"text":"a double"}`, `click role "button:Remove"`, `download role "link:Export"`,
		`click role "button:Tidy up"`, `drag id "#card" to id "#done"`, `type label "Chat" = hi {"pressEnter":true}`,
		`keypress label "Chat" = Ctrl+k`, `keypress label "Chat" = Escape`,
	), "billing", "import", "Pear", "today", "rename", "menu", "a double", "export", "binding false", "dropped", "hi", "k", "Escape")
}

func recordFramesAndTabs(s session) {
	s.click("send", "far")
	s.site.Await(2)
	s.click("details")
	popup, id := s.inNewTab("/popup")
	popup.click("seen")
	s.site.Await(3)
	check(s.t, s.driver.Running().CloseTab(s.t.Context(), id))
	s.click("approve")
	popup, id = s.inNewTab("/popup")
	popup.click("allow")
	soon(s.t, "the popup to close", func() bool { _, err := s.driver.Running().Attach(s.t.Context(), id); return err != nil })
	s.click("last")
	s.site.Await(5)
	own := s.personIn(s.t, must(s.driver.Running().NewTab(s.t.Context()))(s.t))
	do(own, cdppage.Navigate, cdppage.NavigateParams{URL: s.site.Origin + "/popup"})
	own, _ = s.inNewTab("/popup")
	own.click("seen")
	s.replay(s.finish(
		`click role "button:Send" in frame "[title=\"Near\"]"`, `click role "button:Send" in frame "[title=\"Far\"]"`,
		`click role "link:Details"`, `tab = waitForNew`, `click role "button:Seen"`, `tab = close`,
		`click role "button:Approve"`, `tab = waitForNew`, `click role "button:Allow"`, `click role "button:Last"`,
		`tab = new`, `navigate = %ORIGIN%/popup`, `click role "button:Seen"`,
	), "127.0.0.1", "localhost", "seen", "allowed", "last", "seen")
}

func recordTravel(s session) {
	s.click("next")
	s.seeLoaded("second")
	s.traverse(-1)
	s.awaitSteps(2)
	s.traverse(1)
	s.awaitSteps(3)
	s.click("return")
	s.seeLoaded("/travel")
	s.click("hasty")
	s.seeLoaded("hasty")
	do(s.person, cdppage.Reload, cdppage.ReloadParams{})
	s.awaitSteps(6)
	do(s.person, cdppage.Navigate, cdppage.NavigateParams{URL: s.site.Cross + "/answer?status=302&location=/popup"})
	s.seeLoaded("/popup")
	do(s.person, cdppage.Navigate, cdppage.NavigateParams{URL: s.site.Origin + "/answer?status=500"})
	s.seeGone("seen")
	s.see("Recording")
	s.traverse(-1)
	s.click("seen")
	recorded := s.finish(
		`click role "link:Next"`, "back", "forward", `click role "button:Return"`, `click role "button:Hasty"`, "reload",
		"navigate = %CROSS%/answer?status=302&location=/popup", "navigate = %CROSS%/popup", `click role "button:Seen"`,
	)
	s.replay(recorded, "second", "hasty", "hasty", "seen")
}

func recordPointing(s session) {
	s.fixWindow()
	s.click("pay", "finish")
	s.see("2 steps")
	s.click("Undo")
	s.see("1 step")
	s.photograph("bar")

	s.click("Assert")
	s.see("Click what to check")
	s.keys("Escape")
	s.see("Recording")
	check(s.t, s.recording.Point(page.ToAssert))
	s.click("pay")
	s.see("2 steps")
	s.click("Extract")
	s.see("Click what to read")
	s.hover("total")
	s.photograph("pointing")
	s.click("total")
	s.see("3 steps")

	// The page has a Finish of its own, and the bar's is no second one.
	seen := must(s.driver.Page(s.t.Context(), 0))(s.t)
	count := page.Query{Target: &macro.Target{Locators: []macro.Locator{{Kind: macro.ByText, Value: "Finish"}}}}
	check(s.t, seen.Assert(s.t.Context(), count, macro.AssertCount, "1"))

	s.click("open")
	// The bar moves into a modal dialog, outside of which it would take no clicks.
	soon(s.t, "the bar in the dialog", func() bool { dialog, _, _ := s.see("dialog"); return findNode(dialog, "Assert", false) != nil })
	s.click("Assert")
	s.see("Click what to check")
	s.click("status")
	s.see("5 steps")
	s.click("Finish")
	select {
	case <-s.recording.Done():
	case <-time.After(30 * time.Second):
		s.t.Fatal("Finish has not ended the recording")
	}
	recorded := s.finish(
		`click role "button:Pay"`, `assert role "button:Pay" = textContains:Pay`,
		`extract xpath '//dt[normalize-space()="Total"]/following-sibling::*[1]' = total`,
		`click role "button:Status"`, `assert css 'p[role="status"]' = textContains:Shipped today`,
	)
	s.seeGone("Undo")
	equal(s.t, "what was read", s.play(jobs.Saved{Macro: recorded.Macro}).Vars["total"], any("12.50"))
	s.site.Expect("pay", "finish", "pay")
}
