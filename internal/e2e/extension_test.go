package e2e

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	cdppage "github.com/chromedp/cdproto/page"

	"rote/internal/bridge"
	"rote/internal/browser"
	"rote/internal/cdp"
	"rote/internal/fault"
	"rote/internal/page"
	"rote/internal/testsite"
)

type linkStatus struct {
	Connected                   bool
	Browser, Extension, Message string
}

func (r *rote) awaitLink() linkStatus {
	r.t.Helper()
	var status linkStatus
	eventually(r.t, "the link", func() bool {
		status = call[linkStatus](r, "connection_status", nil)
		return status.Connected
	})
	return status
}

func (r *rote) isUnlinked(says string) {
	r.t.Helper()
	eventually(r.t, "the status to say "+says, func() bool {
		status := call[linkStatus](r, "connection_status", nil)
		return !status.Connected && strings.Contains(status.Message, says)
	})
}

func (r *rote) tabs() []page.TabState {
	r.t.Helper()
	return call[struct{ Tabs []page.TabState }](r, "tabs-list", nil).Tabs
}

func (r *rote) openTab(url string) page.TabID {
	r.t.Helper()
	return call[page.TabState](r, "open-tab", object{"url": url}).TabID
}

func TestPairingTheExtension(t *testing.T) {
	t.Parallel()
	site := testsite.New(t)
	c := unpairedChrome(t)
	c.openOptions()
	equal(t, "AI access at first", probe[bool](c.options, "isChecked", "AI access"), false)
	c.flipAccess()
	c.shows("No token yet")
	c.enterToken("not" + c.Token)
	c.shows("Waiting for Rote")

	r := c.startRote()
	c.shows("Wrong token")
	r.refuses("tabs-list", nil, fault.Disconnected, "wrong token")
	c.enterToken(" " + c.Token + " ")
	status := r.awaitLink()
	if status.Extension != bridge.Build() || !strings.HasPrefix(status.Browser, "Chrome/") {
		t.Errorf("the status is %+v", status)
	}
	tab := r.openTab(site.Page("/", leadForm))
	c.shows(fmt.Sprintf("rote mcpprocess %dLead", r.process.Process.Pid))

	c.flipAccess()
	r.isUnlinked(`"AI access" was switched off`)
	equal(t, "attached with access off", probe[bool](c.options, "isAttached", tab), false)
	c.flipAccess()
	r.awaitLink()

	c.install("--new-token")
	c.shows("Wrong token")
	c.enterToken(c.Token)
	r.awaitLink()
	doctor := must(exec.Command(must(os.Executable())(t), "doctor", "--extension", "--home", c.home).Output())(t)
	if !bytes.Contains(doctor, []byte("through build "+bridge.Build())) {
		t.Errorf("the doctor said %s", doctor)
	}
}

func TestTheExtensionInTheUsersTabs(t *testing.T) {
	t.Parallel()
	site := testsite.New(t)
	c := pairedChrome(t)
	form := site.Page("/", leadForm)
	r := c.startRote()
	r.awaitLink()

	t.Run("a tab is attached only when its page is needed", func(t *testing.T) {
		r := r.in(t)
		options := call[page.TabState](r, "tab-current", nil)
		r.refuses("snapshot", nil, fault.RestrictedPage, "chrome-extension:")
		c.visit(form)
		front := call[page.TabState](r, "tab-current", nil)
		if front.Title != "Lead" || !front.Front || !front.Active || len(r.tabs()) != 3 {
			t.Errorf("the current tab is %+v among %+v", front, r.tabs())
		}
		equal(t, "attached by listing", probe[bool](c.options, "isAttached", front.TabID), false)
		r.do("type-text", object{"target": object{"label": "Name"}, "text": "Ana"})
		equal(t, "attached by typing", probe[bool](c.options, "isAttached", front.TabID), true)

		// The user turns to another window, and Rote stays where it was.
		other := probe[page.TabID](c.options, "openWindow", site.Page("/other", strings.Replace(leadForm, `"name"`, `"other"`, 1)))
		r.do("tab-click", named("Save"))
		r.do("tab-click", object{"tabId": other, "target": object{"text": "Save"}})
		site.Expect("name=Ana", "other=")
		equal(t, "another window", r.tabs()[3].WindowID != options.WindowID, true)
		r.do("close-tab", object{"tabId": other})
		r.refuses("snapshot", object{"tabId": other}, fault.TabNotFound, "no tab")
		r.refuses("snapshot", object{"tabId": 1 << 40}, fault.TabNotFound, "no tab")
	})

	t.Run("a page of the browser's own can be left and closed", func(t *testing.T) {
		r := r.in(t)
		for _, tool := range []string{"tab-navigate", "close-tab"} {
			c.visit("chrome://version/")
			tabs := r.tabs()
			args := object{"tabId": tabs[len(tabs)-1].TabID}
			r.refuses("snapshot", args, fault.RestrictedPage, "chrome:")
			if tool == "tab-navigate" {
				args["url"] = form
			}
			r.do(tool, args)
		}
		equal(t, "one is left", slices.ContainsFunc(r.tabs(), func(tab page.TabState) bool { return strings.HasPrefix(tab.URL, "chrome:") }), false)
	})

	t.Run("a tab closes without being asked, attached or not", func(t *testing.T) {
		r := r.in(t)
		clinging := site.Page("/clinging", `<title>Draft</title><body onbeforeunload="return true"><button>Edit</button><button onclick="alert()">Warn</button>`)
		for _, button := range []string{"Edit", "Warn", ""} {
			opener := r
			if button == "" {
				opener, button = startRoteIn(t, c.home, "--extension"), "Edit"
			}
			tab := opener.openTab(clinging)
			opener.do("tab-click", named(button))
			if opener != r {
				check(t, opener.stdin.Close())
				eventually(t, "the tab to be let go", func() bool { return !probe[bool](c.options, "isAttached", tab) })
			}
			r.do("close-tab", object{"tabId": tab})
			r.refuses("snapshot", object{"tabId": tab}, fault.TabNotFound, "no tab")
		}
	})

	t.Run("a crashed tab is told of, and takes a page again", func(t *testing.T) {
		r := r.in(t)
		tab := r.openTab(strings.Replace(site.Page("/doomed", leadForm), site.Origin, site.Cross, 1))
		cdp.Send(c.attach(c.find("/doomed").TargetID), cdppage.Crash, cdp.Empty{})
		eventually(t, "the crash", func() bool { return call[page.TabState](r, "tab-current", nil).Crashed })
		r.refuses("snapshot", nil, fault.PageCrashed, "crashed")
		r.do("tab-navigate", object{"tabId": tab, "url": form})
		r.do("hover", named("Save"))
	})

	t.Run("a background tab gives pictures, its console and its requests", func(t *testing.T) {
		r := r.in(t)
		tab := r.openTab(form)
		r.do("console-start", nil)
		r.do("tab-resize", object{"width": 500, "height": 400})
		shot := call[struct{ Width, Height int }](r, "screenshot", object{"tabId": tab})
		equal(t, "the picture", fmt.Sprint(shot), "{500 400}")
		r.do("tab-navigate", object{"tabId": tab, "url": site.Page("/broken-image", `<img src="/answer?status=404">`)})
		for _, tool := range []string{"console-logs", "network-requests"} {
			equal(t, tool, strings.Contains(textOf(r.raw(tool, nil)), "404"), true)
		}
		equal(t, "in front", call[page.TabState](r, "tab-current", nil).Front, false)
		equal(t, "in front once activated", call[page.TabState](r, "tab-activate", object{"focusWindow": true}).Front, true)
	})

	t.Run("the user's own download stays where it is", func(t *testing.T) {
		r := r.in(t)
		site.Handle("/file", func(w http.ResponseWriter, request *http.Request) {
			w.Header().Set("Content-Disposition", "attachment; filename="+request.URL.RawQuery+".csv")
			if request.URL.RawQuery == "rotes" {
				site.Record("asked")
				site.Await(4)
			}
			_, _ = io.WriteString(w, request.URL.RawQuery)
		})
		var user sync.WaitGroup
		user.Go(func() {
			site.Await(3)
			probe[any](c.options, "download", site.Origin+"/file?users")
			site.Record("the user's has begun")
		})
		got := r.run("run_steps", object{"url": site.Page("/export", `<a href="/file?rotes">Export</a>`), "steps": []object{step("download", by("text", "Export"), "")}}, "done: done")
		user.Wait()
		equal(t, "Rote's file", string(must(os.ReadFile(got.Results[0].Files[0]))(t)), "rotes")
		eventually(t, "the user's file alone", func() bool {
			left := must(os.ReadDir(c.downloads))(t)
			return len(left) == 1 && left[0].Name() == "users.csv"
		})
	})

	t.Run("a popup's dialog is answered", func(t *testing.T) {
		r, site := r.in(t), testsite.New(t)
		site.Page("/popup", `<button onclick="alert('Hello')">Warn</button>`+leadForm)
		steps := []object{step("click", by("text", "Open"), ""), {"type": "tab"}, step("click", by("text", "Warn"), ""), step("click", by("text", "Save"), "")}
		r.run("run_steps", object{"url": site.Page("/", `<a href="/popup" target="_blank" rel="opener">Open</a>`), "steps": steps}, "done: done")
		site.Expect("name=")
	})

	t.Run("a large upload arrives whole, and one past the limit is refused", func(t *testing.T) {
		site, dir := testsite.New(t), t.TempDir()
		site.Handle("/sum", func(_ http.ResponseWriter, request *http.Request) {
			if file, header, err := request.FormFile("f"); err == nil {
				content, _ := io.ReadAll(file)
				site.Record(fmt.Sprintf("%s %x", header.Header.Get("Content-Type"), sha256.Sum256(content)))
			}
		})
		content := bytes.Repeat([]byte("\x00\xff seven"), 600_000)[1:]
		path := writeFile(t, dir, "big.pdf", string(content))
		url := site.Page("/", `<form action="/sum" method="post" enctype="multipart/form-data"><input type="file" name="f"><button>Save</button></form>`)
		args := object{"url": url, "steps": []object{step("upload", by("css", "input"), path), step("click", by("text", "Save"), "")}}
		r := startRoteIn(t, c.home, "--extension", "--files", dir)
		r.run("run_steps", args, "done: done")
		check(t, os.Truncate(path, browser.MaxSentBytes+1))
		equal(t, "too large", r.run("run_steps", args, "failed: failed").Results[0].Error.Code, fault.LimitExceeded)
		site.Expect(fmt.Sprintf("application/pdf %x", sha256.Sum256(content)))
	})

	t.Run("only allowed origins are reached, from a popup too", func(t *testing.T) {
		site := testsite.New(t)
		r := startRoteIn(t, c.home, "--extension", "--allow-origin", site.Origin, "--allow-origin", "*.shop.test")
		site.Page("/inside", `<title>Inside</title>`)
		r.openTab(site.Page("/", `<a href="%CROSS%/answer?record=link">Link</a> <a href="%CROSS%/answer?record=tab" target="_blank" rel="noreferrer">Out</a>
			<a href="/answer?status=302&location=%CROSS%/answer%3Frecord=redirect" target="_blank">Round</a>
			<a href="/inside" target="_blank">In</a> <img src="%CROSS%/answer?record=image"><iframe src="%CROSS%/answer?record=frame"></iframe>`))
		r.refuses("tab-click", named("Link"), fault.RestrictedPage, site.Cross)
		r.do("tab-click", named("Out"))
		r.do("tab-click", named("Round"))
		if changes := r.changes("tab-click", named("In")); !strings.Contains(changes, "/inside") {
			t.Errorf("the changes are %s", changes)
		}
		site.Handle("/users", func(w http.ResponseWriter, _ *http.Request) { site.WritePage(w, "<title>Free</title>") })
		equal(t, "the user's own tab", c.titleOf(c.visit(site.Cross+"/users")), "Free")
		site.Expect()
	})

	t.Run("an idle tab is let go, and is still the active one", func(t *testing.T) {
		site := testsite.New(t)
		e := newEngine(t, browser.Options{Extension: c.link(), Idle: 1500 * time.Millisecond})
		ctx := t.Context()
		tab := must(e.driver.Open(ctx, site.Page("/", leadForm), time.Minute))(t).TabID()
		held := must(e.driver.NewTab(ctx))(t)
		run := must(e.driver.Hold(ctx, true))(t)
		defer run.Release()
		check(t, must(e.driver.Glance(ctx, tab))(t).Activate(ctx, false))
		c.visit(form)
		eventually(t, "the tab to be let go", func() bool { return !probe[bool](c.options, "isAttached", tab) })
		// The wait is longer than the idle time, and must itself keep the tab.
		p := must(e.driver.Page(ctx, 0))(t)
		equal(t, "the active tab", p.TabID(), tab)
		check(t, p.Sleep(ctx, 2*time.Second))
		equal(t, "a run's tab is attached", probe[bool](c.options, "isAttached", held.ID), true)
	})

	t.Run("Chrome has no complaint about the extension", c.checkComplaints)
}

// in gives the same process to a subtest.
func (r *rote) in(t *testing.T) *rote {
	same := *r
	same.t = t
	return &same
}

func TestTheExtensionAsksAndRoteTells(t *testing.T) {
	t.Parallel()
	c := pairedChrome(t)
	equal(t, "with no Rote", probe[string](c.options, "ask", "greet", "Ana"), "DISCONNECTED: no Rote is linked; start one with `rote serve`")
	var links []*bridge.Link
	for _, name := range []string{"passing", "lasting"} {
		link := c.link()
		link.Lasting = name == "lasting"
		link.Handle("greet", func(_ context.Context, params json.RawMessage) (any, error) { return name + " " + string(params), nil })
		link.Handle(name, func(context.Context, json.RawMessage) (any, error) {
			return nil, fault.New(fault.Conflict, "not %s", name)
		})
		must(link.Wait(t.Context()))(t)
		check(t, link.Notify("news", name))
		links = append(links, link)
		eventually(t, "the notice", func() bool { return len(probe[[]any](c.options, "notices")) == len(links) })
	}
	equal(t, "the notice", fmt.Sprint(probe[[]struct{ Method, Params string }](c.options, "notices")), "[{news passing} {news lasting}]")
	equal(t, "an answer", probe[string](c.options, "ask", "greet", object{"to": "Ana"}), `lasting {"to":"Ana"}`)
	equal(t, "a fault", probe[string](c.options, "ask", "passing", nil), "CONFLICT: not passing")
	equal(t, "no such method", probe[string](c.options, "ask", "other", nil), `NOT_FOUND: this Rote does not answer "other"`)

	tab := must(newEngine(t, browser.Options{Extension: links[0]}).driver.NewTab(t.Context()))(t)
	eventually(t, "the driven tab", func() bool { return slices.Equal(probe[[]page.TabID](c.options, "driven"), []page.TabID{tab.ID}) })
	links[0].Close()
	eventually(t, "no driven tab", func() bool { return len(probe[[]page.TabID](c.options, "driven")) == 0 })
}
