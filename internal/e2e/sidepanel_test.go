package e2e

import (
	"math"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/runtime"

	"rote/internal/cdp"
)

// sidePanel is Chrome's real side panel, used with the mouse and the keyboard.
type sidePanel struct {
	person
	page *userPage
}

// openPanel presses the button on the options page.
func (c *usersChrome) openPanel(t *testing.T) sidePanel {
	window := must(cdp.Call(t.Context(), c.conn.Root(), browser.GetWindowForTarget, browser.GetWindowForTargetParams{TargetID: c.options.id}))(t)
	must(cdp.Call(t.Context(), c.conn.Root(), browser.SetWindowBounds, browser.SetWindowBoundsParams{WindowID: window.WindowID, Bounds: &browser.Bounds{Width: 1200, Height: 900}}))(t)
	sidePanel{person{t, c.options.session}, c.options}.push("Open the side panel")
	id := c.find("/panel.html").TargetID
	eventually(t, "the panel's page", func() bool { return c.titleOf(id) == "Rote" })
	page := c.probed(id)
	return sidePanel{person{t, page.session}, page}
}

// in gives the same panel to a subtest.
func (p sidePanel) in(t *testing.T) sidePanel {
	return sidePanel{person{t, p.tab}, &userPage{t, p.page.id, p.tab}}
}

func (p sidePanel) text() string { return probe[string](p.page, "shown") }

func (p sidePanel) until(what string, holds func() bool) {
	p.t.Helper()
	for end := time.Now().Add(30 * time.Second); !holds(); time.Sleep(25 * time.Millisecond) {
		if time.Now().After(end) {
			p.t.Fatalf("waited in vain for %s. The panel shows:\n%s", what, p.text())
		}
	}
}

func (p sidePanel) shows(texts ...string) {
	p.t.Helper()
	for _, text := range texts {
		p.until(text, func() bool { return strings.Contains(p.text(), text) })
	}
}

func (p sidePanel) showsNo(text string) {
	p.t.Helper()
	p.until(text+" to go", func() bool { return !strings.Contains(p.text(), text) })
}

// aim waits for a control whose words begin so, and for the panel to hold still over one of its rounds.
func (p sidePanel) aim(words string) (x, y float64) {
	p.t.Helper()
	var at [2]float64
	var since time.Time
	p.until("the control "+words, func() bool {
		if now := probe[[2]float64](p.page, "spot", words); now != at {
			at, since = now, time.Now()
		}
		return at != [2]float64{} && time.Since(since) > 150*time.Millisecond
	})
	return at[0], at[1]
}

func (p sidePanel) push(controls ...string) {
	p.t.Helper()
	for _, words := range controls {
		x, y := p.aim(words)
		p.mouse("mousePressed", "left", 1, x, y)
		p.await(p.mouse("mouseReleased", "left", 1, x, y))
	}
}

// tabTo moves the focus to a control with the Tab key.
func (p sidePanel) tabTo(words string) {
	p.t.Helper()
	p.until("the focus to reach "+words, func() bool {
		p.keys("Tab")
		return probe[int](p.page, "count", ":is(button, summary):focus") == 1 && strings.HasPrefix(probe[string](p.page, "focused"), words)
	})
}

func (p sidePanel) choose(path string) {
	p.t.Helper()
	p.aim("CSV, Excel or JSON file")
	chooser := do(p.person, runtime.Evaluate, runtime.EvaluateParams{Expression: `probe.find("[type=file]")`})
	do(p.person, dom.SetFileInputFiles, dom.SetFileInputFilesParams{Files: []string{path}, ObjectID: chooser.Result.ObjectID})
}

// dismiss puts the one outcome away.
func (p sidePanel) dismiss() {
	p.t.Helper()
	p.push("Dismiss")
	p.showsNo("Dismiss")
}

// at gives the person at the tab whose address ends so.
func (c *usersChrome) at(t *testing.T, suffix string) person {
	return person{t, c.attach(c.find(suffix).TargetID)}
}

// seeOutlined waits until Rote's outline is around that element.
func (p person) seeOutlined(name string) {
	p.t.Helper()
	eventually(p.t, "an outline around "+name, func() bool {
		outline, x, y := p.look(".outline")
		element, wantX, wantY := p.look(name)
		return outline != nil && element != nil && math.Abs(x-wantX) < 2 && math.Abs(y-wantY) < 2
	})
}
