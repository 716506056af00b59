package e2e

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/target"
	"github.com/coder/websocket"

	"rote/internal/bridge"
	"rote/internal/browser"
	"rote/internal/cdp"
	"rote/internal/fault"
	"rote/internal/testsite"
)

func (c *usersChrome) stopWorker() {
	must(cdp.Call(c.t.Context(), c.conn.Root(), target.CloseTarget, target.CloseTargetParams{TargetID: c.find("/worker.js").TargetID}))(c.t)
}

// serve starts `rote serve`, and returns once the extension is linked to it.
func (c *usersChrome) serve() *exec.Cmd {
	command := exec.Command(must(os.Executable())(c.t), "serve", "--home", c.home)
	stdout := must(command.StdoutPipe())(c.t)
	check(c.t, command.Start())
	c.t.Cleanup(func() { _ = command.Process.Kill() })
	awaitLine(c.t, stdout, "is linked")
	return command
}

func awaitLine(t testing.TB, output io.Reader, text string) {
	t.Helper()
	for lines := bufio.NewScanner(output); lines.Scan(); {
		if strings.Contains(lines.Text(), text) {
			return
		}
	}
	t.Fatalf("Rote ended before it said %q", text)
}

func TestTheLinkHolds(t *testing.T) {
	t.Parallel()
	site := testsite.New(t)
	c := pairedChrome(t)
	// An open page of the extension's would wake the worker, which its alarm must do alone.
	c.close(c.options)
	form := site.Page("/", leadForm)
	paying, paid := context.WithCancel(t.Context())
	defer paid()
	site.Handle("/pay", func(_ http.ResponseWriter, r *http.Request) {
		site.Record(testsite.Form(r))
		<-paying.Done()
	})
	r := c.startRote()
	r.awaitLink()
	tab := r.openTab(site.Page("/slow", `<form action="/pay" method="post"><input name="pay" value="once"><button>Pay</button></form>`))

	var user sync.WaitGroup
	user.Go(func() {
		site.Await(1)
		c.stopWorker()
	})
	cut := r.refuses("tab-click", named("Pay"), fault.Disconnected, "link")
	user.Wait()
	paid()
	equal(t, "delivered, and not to be retried", cut.Delivered && !cut.Retryable, true)

	// The next call waits for the worker, and means the same tab though another is in front.
	c.visit(site.Page("/users", "<title>Mine</title>"))
	r.awaitLink()
	equal(t, "the active tab", r.do("tab-current", nil)["tabId"], any(float64(tab)))
	r.do("tab-navigate", object{"tabId": tab, "url": form})
	r.do("type-text", object{"target": object{"label": "Name"}, "text": "Ana"})

	check(t, r.process.Process.Kill())
	r = c.startRote()
	r.awaitLink()
	r.do("tab-click", object{"tabId": tab, "target": object{"text": "Save"}})

	c.quit()
	c.start()
	r.awaitLink()
	r.run("run_macro", object{"id": r.create(leads(form, "Bo"))}, "done: done")
	site.Expect("pay=once", "name=Ana", "name=Bo")
}

func TestProcessesShareTheExtension(t *testing.T) {
	t.Parallel()
	site := testsite.New(t)
	c := pairedChrome(t)
	form := site.Page("/", leadForm)
	holder := c.serve()
	first, second := c.startRote(), c.startRote()
	first.awaitLink()
	second.awaitLink()

	tab := first.openTab(form)
	owner := fmt.Sprintf("rote mcp (process %d)", first.process.Process.Pid)
	second.refuses("snapshot", object{"tabId": tab}, fault.Conflict, owner)
	second.refuses("close-tab", object{"tabId": tab}, fault.Conflict, owner)

	// The holder ends in the middle of both runs, and neither notices.
	names := numbered(8)
	var runs sync.WaitGroup
	for i, r := range []*rote{first, second} {
		m := leads(form, names[4*i:4*i+4]...)
		m["name"] = fmt.Sprint("Leads ", i)
		id := r.create(m)
		runs.Go(func() { r.run("run_macro", object{"id": id}, "done: done done done done") })
	}
	site.Await(2)
	check(t, holder.Process.Signal(os.Interrupt))
	check(t, holder.Wait())
	runs.Wait()
	equal(t, "received", strings.Join(slices.Sorted(slices.Values(site.Received())), " "), "name="+strings.Join(names, " name="))

	// A newcomer is found only if one of the two has taken the port over.
	check(t, exec.Command(must(os.Executable())(t), "extension", "--default", "--home", c.home).Run())
	file := writeFile(t, t.TempDir(), "lead.json", fmt.Sprintf(`{"name": "One", "startUrl": %q, "steps": [{"type": "click", "target": {"locators": [{"kind": "text", "value": "Save"}]}}]}`, form))
	before := len(second.tabs())
	if said, err := exec.Command(must(os.Executable())(t), "run", file, "--home", c.home).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, said)
	}
	equal(t, "tabs after a run with no flag", len(second.tabs()), before+1)

	check(t, first.process.Process.Kill())
	eventually(t, "the tab to be free", func() bool { return !second.raw("snapshot", object{"tabId": tab}).IsError })
}

func TestALostDebuggerIsToldAndNothingIsReplayed(t *testing.T) {
	t.Parallel()
	stranger := t.TempDir()
	writeFile(t, stranger, "frame.html", "<p>Fill in the password?")
	writeFile(t, stranger, "manifest.json", `{"manifest_version": 3, "name": "Stranger", "version": "1", "key": "AAAA",
		"web_accessible_resources": [{"resources": ["frame.html"], "matches": ["<all_urls>"]}]}`)
	// The id follows from the key.
	const strangersFrame = `<iframe src="chrome-extension://hajoiamiieihkcebbobooenpljpcckig/frame.html"></iframe>`
	site := testsite.New(t)
	site.Handle("/paid", func(w http.ResponseWriter, r *http.Request) {
		site.Record(testsite.Form(r))
		site.WritePage(w, strangersFrame)
	})
	form := site.Page("/", `<form action="/paid" method="post"><label>Name <input name="name"></label><button>Save</button></form>`)
	r := pairedChrome(t, stranger).startRote()
	r.awaitLink()

	got := r.run("run_macro", object{"id": r.create(leads(form, "Ana", "Bo"))}, "failed: unknown unknown")
	equal(t, "the row's error", got.Results[0].Error.Code, fault.DebuggerUnavailable)
	site.Expect("name=Ana", "name=Bo")
	lost := r.refuses("snapshot", nil, fault.DebuggerUnavailable, "password manager")
	equal(t, "retryable", lost.Retryable, true)
	r.do("tab-navigate", object{"tabId": r.do("tab-current", nil)["tabId"], "url": form})
	r.do("type-text", object{"target": object{"label": "Name"}, "text": "Cy"})
}

func TestAnotherBuildOfTheExtensionIsRefused(t *testing.T) {
	t.Parallel()
	c := &usersChrome{t: t, home: t.TempDir(), profile: newProfile(t, t.TempDir())}
	c.install()
	worker := filepath.Join(c.Path, "worker.js")
	check(t, os.WriteFile(worker, bytes.ReplaceAll(must(os.ReadFile(worker))(t), []byte(bridge.Build()), []byte("01d01d01")), 0o600))
	c.start()
	manager := c.open("chrome://extensions/")
	probe[any](manager, "beDeveloper")
	c.openOptions()
	c.enterToken(c.Token)
	c.flipAccess()
	r := c.startRote()
	c.shows("Out of step with Rote")
	r.isUnlinked("Chrome has build 01d01d01 of the extension, and this Rote needs build " + bridge.Build())
	c.install()
	probe[any](c.options, "reload")
	r.awaitLink()
}

func TestTheExtensionObeysNoImpostor(t *testing.T) {
	t.Parallel()
	c := pairedChrome(t)
	heard := make(chan string, 100)
	var port int
	impostor := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost {
			w.Header().Set("Access-Control-Allow-Origin", "*")
			fmt.Fprintf(w, "[%d]", port)
			return
		}
		socket, err := websocket.Accept(w, r, &websocket.AcceptOptions{InsecureSkipVerify: true})
		if err != nil {
			return
		}
		say := func(text string) { _ = socket.Write(t.Context(), websocket.MessageText, []byte(text)) }
		say(`{"nonce": "n"}`)
		_, answer, _ := socket.Read(t.Context())
		// It has only the extension's own proof to offer.
		say(string(answer))
		for range 2 {
			say("h")
			say(`d{"id": 1, "method": "Rote.tabs"}`)
		}
		_, more, _ := socket.Read(t.Context())
		_ = socket.CloseNow()
		heard <- string(answer) + "\n" + string(more)
	}))
	port = impostor.Listener.Addr().(*net.TCPAddr).Port
	impostor.Start()
	defer impostor.Close()
	writeFile(t, c.Path, "link.json", string(must(json.Marshal(object{"port": port, "id": "ID", "home": c.home}))(t)))

	answer, more, _ := strings.Cut(<-heard, "\n")
	if !strings.Contains(answer, "proof") || strings.Contains(answer, c.Token) || more != "" {
		t.Errorf("the extension said %s and then %s", answer, more)
	}
	// The impostor still has the home's port, so Rote must move it.
	c.startRote().awaitLink()
}

func TestVisitsAreToldWhileTheyAreWanted(t *testing.T) {
	t.Parallel()
	site := testsite.New(t)
	c := pairedChrome(t)
	link := c.link()
	e := newEngine(t, browser.Options{Extension: link})
	// The extension answers in order, so it has then heard what was sent before.
	settle := func() { must(e.driver.Probe(t.Context()))(t) }
	ctx, cancel := context.WithCancel(t.Context())
	visits := link.Visits(ctx)
	settle()

	site.Page("/inner", "<p>Inner")
	framed := site.Page("/framed", `<title>Framed</title><iframe src="/inner"></iframe>`)
	c.visit("chrome://version/")
	c.visit(framed + "?order=7")
	visit := <-visits
	equal(t, "the visit", visit, bridge.Visit{Tab: visit.Tab, URL: framed + "?order=7"})
	equal(t, "attached for it", probe[bool](c.options, "isAttached", visit.Tab), false)
	own := must(e.driver.Open(ctx, framed, time.Minute))(t).TabID()
	equal(t, "Rote's own visit", <-visits, bridge.Visit{Tab: int(own), URL: framed, Driven: true})

	old := e.driver.Running()
	c.stopWorker()
	<-old.Done()
	settle()
	c.visit(framed + "?again")
	equal(t, "after a new socket", (<-visits).URL, framed+"?again")
	cancel()
	_, isOpen := <-visits
	equal(t, "open after its context", isOpen, false)
}

func TestACopyOfTheExtensionLinksByItsToken(t *testing.T) {
	t.Parallel()
	c := &usersChrome{t: t, home: t.TempDir(), downloads: t.TempDir()}
	c.profile = newProfile(t, c.downloads)
	c.install("--for-copy")
	c.Path = t.TempDir()
	for name, content := range bridge.Files {
		writeFile(t, c.Path, name, string(content))
	}
	c.start()
	c.options = c.open("chrome-extension://" + c.id + "/options.html")
	c.shows("Build " + bridge.Build())
	c.enterToken(c.Token)
	c.flipAccess()
	c.serve()
}
