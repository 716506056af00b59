package e2e

import (
	"encoding/json"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/target"

	"rote/internal/bridge"
	"rote/internal/cdp"
	"rote/internal/gen/bundle"
)

// usersChrome is a browser with the extension loaded. The test plays its user, over a debugging port that Rote
// knows nothing of.
type usersChrome struct {
	t                        testing.TB
	home, profile, downloads string
	// Path and Token are what `rote extension` printed.
	Path, Token string
	id, socket  string
	// others are the folders of other extensions.
	others  []string
	conn    *cdp.Conn
	quit    func()
	options *userPage
}

// userPage is a page with ts/extension/testing/probe.ts in it.
type userPage struct {
	t       testing.TB
	id      target.ID
	session *cdp.Session
}

// eventually is for what raises no event that a test could wait on.
func eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for end := time.Now().Add(30 * time.Second); !holds(); time.Sleep(25 * time.Millisecond) {
		if time.Now().After(end) {
			t.Fatal("waited in vain for " + what)
		}
	}
}

func unpairedChrome(t testing.TB, others ...string) *usersChrome {
	c := &usersChrome{t: t, others: others, home: t.TempDir(), downloads: t.TempDir()}
	c.profile = newProfile(t, c.downloads)
	c.install()
	c.start()
	return c
}

func (c *usersChrome) install(args ...string) {
	printed := must(exec.Command(must(os.Executable())(c.t), append([]string{"extension", "--json", "--home", c.home}, args...)...).Output())(c.t)
	check(c.t, json.Unmarshal(printed, c))
}

// pairedChrome has file access off, as an extension has that a user loads.
func pairedChrome(t testing.TB, others ...string) *usersChrome {
	c := unpairedChrome(t, others...)
	before := c.find("/worker.js").TargetID
	manager := c.open("chrome://extensions/")
	probe[any](manager, "denyFiles", c.id)
	eventually(t, "the extension to be reloaded", func() bool { return c.find("/worker.js").TargetID != before })
	c.close(manager)
	c.openOptions()
	if probe[bool](c.options, "hasFileAccess") {
		t.Fatal("the extension still has file access")
	}
	c.enterToken(c.Token)
	c.flipAccess()
	return c
}

func (c *usersChrome) start() {
	c.socket, c.quit = startBrowser(c.t, c.profile, "--load-extension="+strings.Join(append(c.others, c.Path), ","), "about:blank")
	c.conn = cdp.NewConn(must(cdp.Dial(c.t.Context(), c.socket))(c.t))
	c.t.Cleanup(c.conn.Close)
	c.id = strings.Split(c.find("/worker.js").URL, "/")[2]
}

// find waits for a page or a worker whose address ends so.
func (c *usersChrome) find(suffix string) (found *target.Info) {
	c.t.Helper()
	eventually(c.t, suffix, func() bool {
		for _, info := range must(cdp.Call(c.t.Context(), c.conn.Root(), target.GetTargets, target.GetTargetsParams{}))(c.t).TargetInfos {
			if strings.HasSuffix(info.URL, suffix) {
				found = info
			}
		}
		return found != nil
	})
	return found
}

// visit opens a tab in front, as the user would, and waits for its page's title.
func (c *usersChrome) visit(url string) target.ID {
	id := must(cdp.Call(c.t.Context(), c.conn.Root(), target.CreateTarget, target.CreateTargetParams{URL: url}))(c.t).TargetID
	eventually(c.t, url, func() bool {
		// Until then, the address stands for it.
		title := c.titleOf(id)
		return title != "" && !strings.ContainsAny(title, ":/")
	})
	return id
}

func (c *usersChrome) titleOf(id target.ID) string {
	return must(cdp.Call(c.t.Context(), c.conn.Root(), target.GetTargetInfo, target.GetTargetInfoParams{TargetID: id}))(c.t).TargetInfo.Title
}

func (c *usersChrome) attach(id target.ID) *cdp.Session {
	attached := must(cdp.Call(c.t.Context(), c.conn.Root(), target.AttachToTarget, target.AttachToTargetParams{TargetID: id, Flatten: new(true)}))(c.t)
	return c.conn.Session(string(attached.SessionID))
}

func (c *usersChrome) open(url string) *userPage {
	return c.probed(c.visit(url))
}

func (c *usersChrome) probed(id target.ID) *userPage {
	p := &userPage{c.t, id, c.attach(id)}
	p.evaluate(string(must(bundle.ForPage("../../ts/extension/testing/probe.ts"))(c.t)))
	return p
}

func (c *usersChrome) close(p *userPage) {
	must(cdp.Call(c.t.Context(), c.conn.Root(), target.CloseTarget, target.CloseTargetParams{TargetID: p.id}))(c.t)
}

func (c *usersChrome) openOptions() {
	c.options = c.open("chrome-extension://" + c.id + "/options.html")
	c.shows("Home " + c.home)
}

func (p *userPage) evaluate(expression string) []byte {
	p.t.Helper()
	result := must(cdp.Call(p.t.Context(), p.session, runtime.Evaluate, runtime.EvaluateParams{Expression: expression, AwaitPromise: new(true), ReturnByValue: new(true)}))(p.t)
	if result.ExceptionDetails != nil {
		p.t.Fatalf("%.60s: %s", expression, result.Result.Description)
	}
	return result.Result.Value
}

// probe calls one of the probe's functions.
func probe[T any](p *userPage, function string, args ...any) (value T) {
	p.t.Helper()
	list := must(json.Marshal(append([]any{}, args...)))(p.t)
	if result := p.evaluate("probe." + function + "(..." + string(list) + ")"); len(result) > 0 {
		check(p.t, json.Unmarshal(result, &value))
	}
	return value
}

func (c *usersChrome) enterToken(token string) {
	probe[any](c.options, "select", "Token")
	must(cdp.Call(c.t.Context(), c.options.session, input.InsertText, input.InsertTextParams{Text: token}))(c.t)
}

func (c *usersChrome) flipAccess() { probe[any](c.options, "press", "AI access") }

// shows waits for the options page to say something.
func (c *usersChrome) shows(text string) {
	c.t.Helper()
	eventually(c.t, "the options page to show "+text, func() bool { return strings.Contains(probe[string](c.options, "text"), text) })
}

// checkComplaints fails on the errors that chrome://extensions shows, but for a call to a process that had just ended.
func (c *usersChrome) checkComplaints(t *testing.T) {
	for _, complaint := range probe[[]string](c.open("chrome://extensions/"), "errors", c.id) {
		if !strings.HasPrefix(complaint, "WebSocket connection to") {
			t.Error(complaint)
		}
	}
}

func (c *usersChrome) link() *bridge.Link {
	link := bridge.New(c.home, "test")
	c.t.Cleanup(link.Close)
	return link
}

func (c *usersChrome) startRote() *rote {
	return startRoteIn(c.t, c.home, "--extension")
}
