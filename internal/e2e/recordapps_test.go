package e2e

import (
	"fmt"
	"testing"

	"github.com/chromedp/cdproto/input"
	cdppage "github.com/chromedp/cdproto/page"

	"rote/internal/browser"
	"rote/internal/jobs"
	"rote/internal/page"
)

func recordApp(s session) {
	s.click("orders", "in orders", "tab", "in archive")
	s.traverse(-1)
	s.click("in orders", "help", "in help")
	s.traverse(-1)
	s.click("in orders", "later", "in synced")
	const prints = `click role "button:Print"`
	s.replay(s.finish(
		`click role "link:Orders"`, prints, `click role "button:Archive"`, prints, "back", prints, `click role "link:Help"`, prints, "back", prints,
		`click role "button:Sync"`, prints,
	), "orders", "archive", "orders", "help", "orders", "synced")
}

func recordEntry(s session) {
	s.click("city")
	s.types("Le")
	s.click("city Lewes", "port")
	s.types("L")
	s.see("port Lewes")
	s.keys("ArrowDown", "ArrowDown", "Enter")
	s.click("home")
	s.types("Y")
	s.click("home York", "phone")
	s.types("5550100")
	s.click("tags")
	s.types("a,b")
	s.keys("Tab", "c", "Enter")
	s.click("old")
	s.edits("selectAll", "cut")
	s.click("editor")
	s.edits("paste")
	s.click("level", "s")
	x, y := s.hover("l")
	for _, kind := range []input.DispatchMouseEventType{"mousePressed", "mouseReleased"} {
		do(s.person, input.DispatchMouseEvent, input.DispatchMouseEventParams{Type: kind, Button: "left", ClickCount: 1, X: x, Y: y, Modifiers: 8})
	}
	s.click("find")
	s.types("q")
	s.keys("Escape")
	s.click("old", "alias")
	s.edits("paste")
	s.click("choose")
	s.caughtUp()
	// The click goes when the chooser has opened, as the upload will stand for it.
	s.awaitSteps(20)
	s.choosesFile("photo", writeFile(s.t, s.files, "me.png", "smile"))
	s.click("save")
	s.seeLoaded("/submit")
	s.replay(s.finish(
		`type label "City" = Le`, `select label "City" = Lewes`, `type label "Port" = L`, `select label "Port" = Lewes`,
		`type role "textbox:Home town" = Y`, `click text "York"`, `type label "Phone" = (555) 0100`,
		`type label "Tags" = a`, `keypress label "Tags" = ,`, `type label "Tags" = b`, `keypress label "Tags" = Tab`, `type label "Tags" = c {"pressEnter":true}`,
		`type label "Old"`, `type label "Story" = stale`, `type label "Level" = 5`, `select label "Sizes" = {{choices_1446cc79}}`,
		`click label "Find"`, `type label "Query" = q`, `keypress label "Query" = Escape`, `type label "Alias" = stale`,
		`upload role "button:Add a photo" = me.png`, `click role "button:Save"`,
	), "alias=stale&city=Lewes (UK)&home=York (UK)&level=5&old=&phone=(555) 0100&photo=me.png:smile&port=Lewes (UK)&query=q&sizes=S,M,L&story=stale&tags=[a][b][c]")
}

func recordTable(s session) {
	s.click("Edit Ann", "Tick Ben")
	s.hover("Joann")
	s.click("Flag Joann", "monitor", "note", "inbox")
	check(s.t, s.recording.Point(page.ToExtract))
	s.click("head")
	inRow := func(name string) string {
		return fmt.Sprintf(` within xpath '//tr[*[1]//text()[normalize-space()=%q]]' having %[1]q`, name)
	}
	recorded := s.finish(
		`click role "button:Edit"`+inRow("Ann"), `check css 'input[type="checkbox"]'`+inRow("Ben")+" = yes",
		`hover role "cell:Joann"`, `click role "button:Flag"`+inRow("Joann"), `click role "cell:Monitor"`, `click id "#note"`,
		`click role "button:Inbox (3)"`, `extractTable id "#people" = people`,
	)
	equal(s.t, "the locator without the count", recorded.Macro.Steps[6].Target.Locators[1].Value, `//button[starts-with(normalize-space(),"Inbox (")]`)
	result := s.replay(recorded, "Edit Ann", "Tick Ben", "Flag Joann", "monitor", "div", "inbox")
	equal(s.t, "the first row that was read", convert[[]object](s.t, result.Vars["people"])[0]["Name"], "Ben")
}

// recordRedesign has the first run meet a page on which none of the recorded locators matches.
func recordRedesign(s session) {
	s.click("company")
	s.types("Acme")
	s.click("mail")
	s.types("ana@acme.example")
	s.click("create")
	s.seeLoaded("/submit")
	recorded := s.finish(`type label "Company name" = Acme`, `type label "Email address" = ana@acme.example`, `click role "button:Create lead"`)
	s.play(must(s.jobs.Macro(s.t.Context(), recorded.Info.ID, 0))(s.t))
	s.site.Expect("company=Acme&email=ana@acme.example", "lead[company]=Acme&lead[email]=ana@acme.example")
	equal(s.t, "the repairs", len(must(s.jobs.RepairsOfRun(s.t.Context(), must(s.jobs.Which(s.t.Context(), "", jobs.ToWatch))(s.t)))(s.t)), 3)
}

func TestRecordingThroughTheExtension(t *testing.T) {
	t.Parallel()
	stranger, menu := strangersExtension(t)
	c := pairedChrome(t, stranger)
	e := newEngine(t, browser.Options{Extension: c.link()})
	// The person has a connection of their own, and their tab is open before Rote comes to it.
	inUsersTab := func(t *testing.T, path string) session {
		site := recordSite(t)
		user := person{t, c.attach(c.visit(site.Origin + path))}
		user.seeLoaded(path)
		do(user, cdppage.Enable, cdppage.EnableParams{})
		tabs := must(must(e.driver.Browser(t.Context()))(t).Tabs(t.Context()))(t)
		recording := must(e.jobs.StartRecording(t.Context(), page.RecordOptions{Tab: tabs[len(tabs)-1].ID, Bar: true}))(t)
		t.Cleanup(recording.Cancel)
		return session{user, e, site, recording}
	}
	t.Run("form", func(t *testing.T) { recordForm(inUsersTab(t, "/form")) })
	t.Run("frames", func(t *testing.T) { recordFramesAndTabs(inUsersTab(t, "/frames")) })
	t.Run("card", func(t *testing.T) { answerInThePage(t, e, c) })
	t.Run("lost debugger", func(t *testing.T) { outlastALostDebugger(t, e, c, menu) })
}
