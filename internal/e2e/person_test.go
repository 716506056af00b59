package e2e

import (
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	proto "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	cdppage "github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"

	"rote/internal/cdp"
	"rote/internal/gen/bundle"
	"rote/internal/testsite"
)

// recordSite serves the pages in testdata/record.
func recordSite(t *testing.T) *testsite.Site {
	site, script := testsite.New(t), must(bundle.ForPage("../../ts/scenes/recorded.ts"))(t)
	site.Handle("/recorded.js", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(script) })
	for _, path := range must(filepath.Glob("testdata/record/*.html"))(t) {
		site.Page("/"+strings.TrimSuffix(filepath.Base(path), ".html"), string(must(os.ReadFile(path))(t))+`<script src="/recorded.js"></script>`)
	}
	return site
}

// soon waits for a state of the browser that raises no event.
func soon(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for end := time.Now().Add(30 * time.Second); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(end) {
			t.Fatalf("still waiting for %s", what)
		}
	}
}

// person uses a tab with the mouse and the keyboard, and with nothing of Rote's engine. It knows an element by its
// attribute data-at, and a part of the overlay by its text or its class.
type person struct {
	t   *testing.T
	tab *cdp.Session
}

func do[P, R any](p person, command proto.Command[P, R], params P) R {
	p.t.Helper()
	return must(cdp.Call(p.t.Context(), p.tab, command, params))(p.t)
}

func findNode(node *proto.Node, name string, inOverlay bool) *proto.Node {
	at := slices.Index(node.Attributes, "data-at")
	isPart := (len(node.Children) == 1 && node.Children[0].NodeValue == name) || slices.Equal(node.Attributes[:min(2, len(node.Attributes))], []string{"class", name[1:]})
	if (at >= 0 && node.Attributes[at+1] == name) || (inOverlay && isPart) {
		return node
	}
	for _, inner := range slices.Concat(node.Children, node.ShadowRoots, []*proto.Node{node.ContentDocument}) {
		if inner == nil {
			continue
		}
		if found := findNode(inner, name, inOverlay || strings.HasPrefix(node.LocalName, "rote-overlay")); found != nil {
			return found
		}
	}
	return nil
}

// look gives an element that is on show, and its middle.
func (p person) look(name string) (node *proto.Node, x, y float64) {
	document, err := cdp.Call(p.t.Context(), p.tab, dom.GetDocument, dom.GetDocumentParams{Depth: new(int64(-1)), Pierce: new(true)})
	if err != nil {
		return nil, 0, 0
	}
	if node = findNode(document.Root, name, false); node == nil {
		return nil, 0, 0
	}
	shape, err := cdp.Call(p.t.Context(), p.tab, dom.GetContentQuads, dom.GetContentQuadsParams{BackendNodeID: node.BackendNodeID})
	if err != nil || len(shape.Quads) == 0 {
		return nil, 0, 0
	}
	return node, (shape.Quads[0][0] + shape.Quads[0][4]) / 2, (shape.Quads[0][1] + shape.Quads[0][5]) / 2
}

func (p person) see(name string) (node *proto.Node, x, y float64) {
	p.t.Helper()
	soon(p.t, name, func() bool { node, x, y = p.look(name); return node != nil })
	return node, x, y
}

// fixWindow keeps the bar in its place: a new browser's window changes its height once, at a time of its own.
func (p person) fixWindow() {
	do(p, emulation.SetDeviceMetricsOverride, emulation.SetDeviceMetricsOverrideParams{Width: 760, Height: 400})
}

func (p person) seeGone(name string) {
	p.t.Helper()
	soon(p.t, name+" to go", func() bool { node, _, _ := p.look(name); return node == nil })
}

func (p person) mouse(kind input.DispatchMouseEventType, button input.MouseButton, count int64, x, y float64) cdp.Reply[cdp.Empty] {
	return cdp.Send(p.tab, input.DispatchMouseEvent, input.DispatchMouseEventParams{Type: kind, Button: button, ClickCount: count, X: x, Y: y})
}

// await lets a failure pass, as input may close the tab.
func (p person) await(reply cdp.Reply[cdp.Empty]) { _, _ = reply.Wait(p.t.Context()) }

func (p person) hover(name string) (x, y float64) {
	p.t.Helper()
	_, x, y = p.see(name)
	p.await(p.mouse("mouseMoved", "none", 0, x, y))
	return x, y
}

// press does not wait for the release, which a dialog holds back.
func (p person) press(name string, button input.MouseButton, count int64) cdp.Reply[cdp.Empty] {
	p.t.Helper()
	x, y := p.hover(name)
	p.await(p.mouse("mousePressed", button, count, x, y))
	return p.mouse("mouseReleased", button, count, x, y)
}

func (p person) click(names ...string) {
	p.t.Helper()
	for _, name := range names {
		p.await(p.press(name, "left", 1))
	}
}

func (p person) drag(from, to string) {
	x, y := p.hover(from)
	p.await(p.mouse("mousePressed", "left", 1, x, y))
	p.await(p.mouse("mouseMoved", "left", 0, x+8, y+8))
	_, x, y = p.see(to)
	p.await(p.mouse("mouseMoved", "left", 0, x-1, y))
	p.await(p.mouse("mouseMoved", "left", 0, x, y))
	p.await(p.mouse("mouseReleased", "left", 1, x, y))
}

var keyCodes = map[string]int64{"Backspace": 8, "Tab": 9, "Enter": 13, "Escape": 27, "ArrowDown": 40}

// keys presses keys such as "Enter" or "Ctrl+k".
func (p person) keys(names ...string) {
	for _, name := range names {
		name, isShortcut := strings.CutPrefix(name, "Ctrl+")
		event := input.DispatchKeyEventParams{Type: "keyDown", Key: name, WindowsVirtualKeyCode: keyCodes[name]}
		switch {
		case isShortcut:
			event.Modifiers = 2
		case name == "Enter":
			event.Text = "\r"
		case keyCodes[name] == 0:
			event.Text = name
		}
		p.await(cdp.Send(p.tab, input.DispatchKeyEvent, event))
		event.Type, event.Text = "keyUp", ""
		p.await(cdp.Send(p.tab, input.DispatchKeyEvent, event))
	}
}

func (p person) types(text string) { p.keys(strings.Split(text, "")...) }

func (p person) pastes(text string) { do(p, input.InsertText, input.InsertTextParams{Text: text}) }

// edits runs one of the browser's commands, such as "paste", as its menu does.
func (p person) edits(commands ...string) {
	do(p, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: "rawKeyDown", Commands: commands})
}

// choosesFile does what the browser's file chooser does.
func (p person) choosesFile(name, path string) {
	document := do(p, dom.GetDocument, dom.GetDocumentParams{Depth: new(int64(-1)), Pierce: new(true)})
	do(p, dom.SetFileInputFiles, dom.SetFileInputFilesParams{BackendNodeID: findNode(document.Root, name, false).BackendNodeID, Files: []string{path}})
}

func (p person) answerDialog(text string) {
	soon(p.t, "a dialog", func() bool {
		_, err := cdp.Call(p.t.Context(), p.tab, cdppage.HandleJavaScriptDialog, cdppage.HandleJavaScriptDialogParams{Accept: true, PromptText: text})
		return err == nil
	})
}

// seeLoaded waits for the page at an address that ends so, and for its script.
func (p person) seeLoaded(end string) {
	p.t.Helper()
	soon(p.t, end, func() bool {
		document, err := cdp.Call(p.t.Context(), p.tab, dom.GetDocument, dom.GetDocumentParams{})
		return err == nil && strings.HasSuffix(document.Root.DocumentURL, end) && p.isComplete()
	})
}

func (p person) isComplete() bool {
	state, err := cdp.Call(p.t.Context(), p.tab, runtime.Evaluate, runtime.EvaluateParams{Expression: "document.readyState"})
	return err == nil && string(state.Result.Value) == `"complete"`
}

func (p person) traverse(by int64) {
	history := do(p, cdppage.GetNavigationHistory, cdp.Empty{})
	entry := history.Entries[history.CurrentIndex+by]
	do(p, cdppage.NavigateToHistoryEntry, cdppage.NavigateToHistoryEntryParams{EntryID: entry.ID})
	p.seeLoaded(entry.URL)
}

// photograph saves the tab in light and dark, when ROTE_SHOTS names a folder for that.
func (p person) photograph(name string) {
	dir := os.Getenv("ROTE_SHOTS")
	if dir == "" {
		return
	}
	for _, scheme := range []string{"dark", "light"} {
		do(p, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}})
		shot := do(p, cdppage.CaptureScreenshot, cdppage.CaptureScreenshotParams{})
		writeFile(p.t, dir, name+"-"+scheme+".png", string(shot.Data))
	}
}
