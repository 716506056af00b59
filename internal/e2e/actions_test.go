package e2e

import (
	"context"
	"encoding/json"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"rote/internal/fault"
	"rote/internal/page"
	"rote/internal/testsite"
)

func named(text string) object { return object{"target": object{"text": text}} }

// changes makes an action, and gives what it changed as JSON with sorted keys.
func (r *rote) changes(tool string, args object) string {
	r.t.Helper()
	return string(must(json.Marshal(r.do(tool, args)["changes"]))(r.t))
}

func TestTheDefaultToolList(t *testing.T) {
	r := startRote(t)
	names := toolNames(r)
	for name := range strings.FieldsSeq(`tabs-list tab-current tab-activate open-tab close-tab tab-navigate tab-back tab-forward snapshot resolve-element
		tab-click double-click hover type-text press-key select-option tab-scroll wait screenshot console-start console-logs console-clear console-stop
		handle-dialog network-requests tab-resize save_steps`) {
		equal(t, name, slices.Contains(names, name), true)
	}
	if size := len(must(json.Marshal(must(r.session.ListTools(t.Context(), nil))(t).Tools))(t)); size >= 36_000 {
		t.Errorf("the list has %d bytes", size)
	}
	equal(t, "the browser's tools alone", len(toolNames(startRote(t, "--tools", "browser"))), 26)
}

func TestAnActionSaysWhatItChanged(t *testing.T) {
	site := stage(t, "changes")
	r := startRote(t)
	r.open(site.Origin)
	field := object{"label": "Field"}
	for _, c := range []struct {
		tool string
		args object
		want string
	}{
		{"tab-click", named("Idle"), `{"none":true}`},
		{"press-key", object{"key": "Tab"}, `{"focus":"e4"}`},
		{"hover", named("Menu"), `{"none":true}`},
		{"tab-click", named("Menu"), `{"elements":[{"in":"dialog \"More\"","name":"Archive","ref":"e13","role":"button"},` +
			`{"name":"Menu","ref":"e1","role":"button","states":["expanded"]}],"text":["Pick one"]}`},
		{"tab-click", named("Late"), `{"text":["Stored"]}`},
		{"tab-click", named("Fail"), `{"errors":["Uncaught Error: out of tea","POST %ORIGIN%/answer was answered with status 500"]}`},
		{"double-click", named("Route"), `{"url":"%ORIGIN%/routed"}`},
		{"tab-click", named("Leave me"), `{"gone":["e7"]}`},
		{"type-text", object{"target": field, "text": "d", "mode": "append"}, `{"elements":[{"name":"Field","ref":"e11","role":"textbox","value":"acd"}]}`},
		{"press-key", object{"target": field, "key": "ArrowLeft"}, `{"none":true}`},
		{"press-key", object{"key": "ArrowLeft"}, `{"none":true}`},
		{"type-text", object{"target": field, "text": "b", "mode": "insert"}, `{"elements":[{"name":"Field","ref":"e11","role":"textbox","value":"abcd"}]}`},
		{"type-text", object{"target": field, "mode": "clear"}, `{"elements":[{"name":"Field","ref":"e11","role":"textbox"}]}`},
		{"press-key", object{"key": "Ctrl+W"}, `{"none":true}`},
		{"tab-click", named("Aside"), `{"newTabs":[{"tabId":2,"title":"Two","url":"%ORIGIN%/two"}]}`},
		{"tab-click", object{"target": object{"text": "Close"}, "tabId": 2}, `{"tabClosed":true}`},
		{"tab-click", object{"target": object{"text": "Next"}, "button": "middle"}, `{"newTabs":[{"tabId":3,"title":"Two","url":"%ORIGIN%/two"}]}`},
		{"tab-click", named("Next"), `{"elements":[{"name":"Close","ref":"e15","role":"button"}],"newPage":true,"text":["Second"],"title":"Two","url":"%ORIGIN%/two"}`},
	} {
		equal(t, c.tool+" "+string(must(json.Marshal(c.args))(t)), r.changes(c.tool, c.args), site.Fill(c.want))
	}
	r.do("tab-navigate", object{"tabId": 1, "url": site.Origin})
	saved := call[struct{ Changes page.Changes }](r, "tab-click", named("File")).Changes.Downloads
	equal(t, "the file", string(must(os.ReadFile(saved[0].Path))(t)), "a")
}

func TestADialogHoldsOnlyItsOwnTab(t *testing.T) {
	site := stage(t, "changes")
	r := startRote(t)
	held := r.open(site.Origin)
	r.refuses("handle-dialog", object{"accept": true}, fault.NotFound, "no open dialog")
	equal(t, "changes", r.changes("tab-click", named("Ask")), `{"dialog":{"message":"Name?","tabId":1,"type":"prompt"}}`)
	for tool, args := range map[string]object{
		"snapshot": nil, "tab-click": named("Idle"), "screenshot": {"tabId": held}, "tab-navigate": {"tabId": held, "url": site.Origin}, "wait": named("Idle"),
	} {
		equal(t, "retryable", r.refuses(tool, args, fault.DialogOpen, "handle-dialog").Retryable, true)
	}
	r.do("console-logs", nil)

	other := r.open(site.Origin)
	equal(t, "in the other tab", r.changes("tab-click", named("Late")), `{"text":["Stored"]}`)
	equal(t, "the held tab", call[struct{ Tabs []page.TabState }](r, "tabs-list", nil).Tabs[0].Dialog.Message, "Name?")
	equal(t, "after the answer", r.changes("handle-dialog", object{"tabId": held, "accept": true, "text": "Ana"}), `{"text":["Hello Ana"]}`)

	r.do("tab-click", named("Cling"))
	for _, accept := range []bool{false, true} {
		equal(t, "dialog", call[page.TabState](r, "tab-navigate", object{"tabId": other, "url": site.Origin + "/two"}).Dialog.Type, "beforeunload")
		r.do("handle-dialog", object{"accept": accept})
		equal(t, "left", r.do("tab-current", nil)["title"] == "Two", accept)
	}
	r.do("tab-click", object{"tabId": held, "target": object{"text": "Ask"}})
	r.do("close-tab", object{"tabId": held})
}

func TestAClickThatWasSentIsNotToBeRetried(t *testing.T) {
	r := startRote(t)
	r.open(testsite.New(t).Page("/", `<input type="file" aria-label="Photo"><form action="/never" method="post"><button>Save</button></form>`))
	equal(t, "a file field", strings.Contains(r.changes("tab-click", object{"target": object{"label": "Photo"}}), "upload step"), true)
	failure := r.refuses("tab-click", object{"target": object{"text": "Save"}, "timeoutMs": 300}, fault.Timeout, "input was sent")
	equal(t, "retryable", failure.Retryable, false)
}

func TestTabs(t *testing.T) {
	site := testsite.New(t)
	one, two := site.Page("/one", "<title>One</title>"), site.Page("/two", "<title>Two</title>")
	r := startRote(t)
	list := func() (lines []string) {
		for _, tab := range call[struct{ Tabs []page.TabState }](r, "tabs-list", nil).Tabs {
			lines = append(lines, tab.Title+map[bool]string{true: "*"}[tab.Active])
			equal(t, "has a window", tab.WindowID > 0, true)
		}
		return lines
	}
	first, second := r.open(one), r.open(two)
	equal(t, "tabs", strings.Join(list(), " "), "One Two*")
	equal(t, "activated", r.do("tab-activate", object{"tabId": first, "focusWindow": true})["active"], true)
	equal(t, "navigated", r.do("tab-navigate", object{"tabId": first, "url": two})["title"], "Two")
	equal(t, "back", r.do("tab-back", nil)["url"], any(one))
	equal(t, "forward", r.do("tab-forward", nil)["url"], any(two))
	r.refuses("tab-forward", nil, fault.NavigationFailed, "no later page")
	failure := r.refuses("open-tab", object{"url": site.Origin + "/answer?status=502&token=hush"}, fault.NavigationFailed, "net::ERR_")
	equal(t, "target", failure.Target, site.Origin+"/answer")
	r.refuses("close-tab", nil, fault.InvalidArgument, "tabId")
	equal(t, "closed", r.do("close-tab", object{"tabId": first})["url"], any(two))
	equal(t, "tabs", strings.Join(list(), " "), "Two*")
	r.refuses("snapshot", object{"tabId": first}, fault.TabNotFound, "no tab")
	r.do("close-tab", object{"tabId": second})
	equal(t, "in the place of the last tab", strings.Join(list(), " "), "about:blank*")
}

func TestWaiting(t *testing.T) {
	site := stage(t, "waiting")
	gate := make(chan struct{})
	site.Handle("/gate", func(_ http.ResponseWriter, r *http.Request) {
		select {
		case <-gate:
		case <-r.Context().Done():
		}
	})
	r := startRote(t)
	tab := r.open(site.Origin)
	until := func(target object, state string) object { return object{"target": target, "state": state} }
	spinner, button := object{"selector": "#spinner"}, refIn(t, r.snapshot(nil), "Go")
	waits := []object{until(spinner, "detached"), until(spinner, "hidden"), until(button, "enabled"), until(object{"text": "New"}, "visible"), until(object{"text": "New"}, "attached")}
	for _, args := range append([]object{{"navigation": true}}, waits...) {
		args["timeoutMs"] = 30
		r.refuses("wait", args, fault.Timeout, "")
		args["timeoutMs"] = 60_000
	}
	r.refuses("wait", object{"ms": 1, "navigation": true}, fault.InvalidArgument, "exactly one")

	// A click that was cancelled while it waited must not happen when its element comes.
	ctx, cancel := context.WithCancel(t.Context())
	ended := make(chan *mcp.CallToolResult, len(waits))
	for _, args := range waits {
		go func() {
			result, _ := r.session.CallTool(t.Context(), &mcp.CallToolParams{Name: "wait", Arguments: args})
			ended <- result
		}()
	}
	r.do("tab-click", object{"target": object{"text": "Start"}, "timeoutMs": 300})
	go func() {
		_, _ = r.session.CallTool(ctx, &mcp.CallToolParams{Name: "tab-click", Arguments: object{"target": object{"text": "New"}, "timeoutMs": 60_000}})
	}()
	// Other tabs go on meanwhile.
	r.open(site.Page("/other", leadForm))
	r.do("tab-click", named("Save"))
	cancel()
	r.do("hover", object{"tabId": tab, "target": button})
	close(gate)
	for range waits {
		if result := <-ended; result == nil || result.IsError {
			t.Errorf("a wait gave %+v", result)
		}
	}
	r.do("tab-click", object{"tabId": tab, "target": button})
	site.Expect("start", "name=", "go")

	equal(t, "the click's navigation", r.do("wait", object{"navigation": true})["title"], "Saved")
	r.refuses("wait", object{"navigation": true, "timeoutMs": 30}, fault.Timeout, "has not navigated")
}

func TestScrollingAndResizing(t *testing.T) {
	r := startRote(t)
	r.open(stage(t, "picture").Origin)
	size := r.do("tab-resize", object{"width": 700, "height": 500})
	equal(t, "size", [2]any{size["width"], size["height"]}, [2]any{700.0, 500.0})
	at := func(args object) page.Position { return call[page.Position](r, "tab-scroll", args) }
	equal(t, "by", at(object{"y": 300}).Y, 300)
	equal(t, "by more", at(object{"y": -100}).Y, 200)
	bottom := at(object{"to": "bottom"})
	equal(t, "bottom", bottom.Y, bottom.MaxY)
	equal(t, "a pane", at(object{"target": object{"selector": "#pane"}, "y": 50}), page.Position{Y: 50, MaxY: 440})
	at(object{"target": object{"selector": "#patch"}})
	if box := call[page.Element](r, "resolve-element", object{"target": object{"selector": "#patch"}}).Bounds; box.Y < 0 || box.Y > 460 {
		t.Errorf("the patch is at %v", box)
	}
}

func TestTheToolsKeepOutOfARunsTab(t *testing.T) {
	site := testsite.New(t)
	url, open := gatedForm(site)
	r := startRote(t)
	r.do("run_macro", object{"id": r.create(leads(url, "slow")), "wait": false})
	site.Await(1)
	r.refuses("tab-click", named("Save"), fault.Conflict, "a run")
	r.refuses("close-tab", object{"tabId": 1}, fault.Conflict, "a run")
	open()
	r.run("run_status", object{"timeoutSeconds": 60}, "done: done")
}
