package e2e

import (
	"bytes"
	"fmt"
	"image"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"rote/internal/fault"
	"rote/internal/page"
)

func TestScreenshots(t *testing.T) {
	r := startRote(t)
	tab := r.open(stage(t, "picture").Origin)
	r.do("tab-resize", object{"width": 800, "height": 600})
	r.do("tab-scroll", object{"y": 123})
	shoot := func(args object) (image.Image, string, int) {
		t.Helper()
		args["tabId"] = tab
		result := r.raw("screenshot", args)
		content, ok := result.Content[0].(*mcp.ImageContent)
		if !ok {
			t.Fatalf("%v gave %s", args, textOf(result))
		}
		picture, format, err := image.Decode(bytes.NewReader(content.Data))
		check(t, err)
		told := convert[object](t, result.StructuredContent)
		equal(t, "what is told", fmt.Sprint(content.MIMEType, told["width"], told["height"], int(told["bytes"].(float64)), told["restored"]),
			fmt.Sprint("image/"+format, picture.Bounds().Dx(), picture.Bounds().Dy(), len(content.Data), true))
		equal(t, "the window's scroll", call[page.Position](r, "tab-scroll", object{"y": 0}).Y, 123)
		equal(t, "the pane's scroll", call[page.Position](r, "tab-scroll", object{"y": 0, "target": object{"selector": "#pane"}}).Y, 0)
		return picture, format, len(content.Data)
	}
	look := func(picture image.Image, x, y int) string {
		red, green, blue, _ := picture.At(x, y).RGBA()
		return fmt.Sprintf("%v %x%x%x", picture.Bounds().Size(), red>>12, green>>12, blue>>12)
	}
	view, _, _ := shoot(object{})
	equal(t, "viewport", look(view, 5, 5), "(800,600) f00")
	whole, _, _ := shoot(object{"fullPage": true})
	equal(t, "the end of the page", look(whole, 5, 3160)[4:], ",3164) 0f0")
	for selector, want := range map[string]string{"#patch": "(80,40) 00f", "#framed": "(30,20) ff0"} {
		part, _, _ := shoot(object{"target": object{"selector": selector}})
		equal(t, selector, look(part, 0, 0), want)
		equal(t, selector, look(part, part.Bounds().Dx()-1, part.Bounds().Dy()-1), want)
	}
	if small, format, _ := shoot(object{"fullPage": true, "format": "jpeg", "maxPixels": 50_000}); format != "jpeg" || small.Bounds().Dx()*small.Bounds().Dy() > 50_000 || small.Bounds().Dy() < 400 {
		t.Errorf("the picture is a %s of %v", format, small.Bounds())
	}
	if _, _, size := shoot(object{"target": object{"selector": "#noise"}, "maxBytes": 40_000}); size > 40_000 || size < 10_000 {
		t.Errorf("the picture has %d bytes", size)
	}
	r.refuses("screenshot", object{"tabId": tab, "maxBytes": 10}, fault.LimitExceeded, "maxBytes")
}

type consoleLogs struct {
	page.ConsoleState
	Entries []page.ConsoleEntry
	Omitted int
}

func (c consoleLogs) lines() (lines []string) {
	for _, e := range c.Entries {
		lines = append(lines, strings.TrimSpace(fmt.Sprintf("%s %s %s: %s", e.From, e.Level, e.Source, e.Text)))
	}
	return slices.Sorted(slices.Values(lines))
}

func TestTheConsole(t *testing.T) {
	site := stage(t, "console")
	r := startRote(t)
	tab := r.open(site.Origin)
	logs := func(args object) consoleLogs { return call[consoleLogs](r, "console-logs", args) }
	equal(t, "collecting", logs(nil).Collecting, false)
	r.do("console-start", nil)
	r.do("type-text", object{"target": object{"selector": "#secret"}, "text": "hunter2"})
	r.do("tab-click", named("Go"))
	site.Await(1)
	equal(t, "entries", strings.Join(logs(nil).lines(), "\n"), `error exception: Uncaught TypeError: top failed
frame error exception: Uncaught (in promise) Error: frame failed
log console: the password is ***
warning console: Ana has 3 {a: 1} [1, 2]
worker error exception: Uncaught (in promise) Error: worker rejected
worker info console: from the worker`)
	thrown := logs(object{"level": "error", "source": "exception", "text": "TOP"}).Entries
	if len(thrown) != 1 || !strings.Contains(thrown[0].Stack, "/play.js:") {
		t.Errorf("the top page's errors are %+v", thrown)
	}
	equal(t, "later entries", len(logs(object{"since": thrown[0].Timestamp + 600_000}).Entries), 0)

	r.do("console-clear", nil)
	r.do("tab-navigate", object{"tabId": tab, "url": site.Cross})
	equal(t, "after a navigation", strings.Join(logs(nil).lines(), "\n"), "log console: too early")
	r.do("tab-click", named("Flood"))
	r.do("console-stop", nil)
	r.do("tab-click", named("Flood"))
	last := logs(object{"limit": 1})
	equal(t, "after a flood", fmt.Sprint(last.lines(), last.Stored, last.Evicted, last.Omitted), "[debug console: line 1200] 1000 201 999")
	if size := len(textOf(r.raw("console-logs", nil))); size > 12_000 {
		t.Errorf("the default list has %d bytes", size)
	}
}

func TestNetworkRequests(t *testing.T) {
	site := stage(t, "network")
	site.Handle("/data", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("X-Auth-Token", "hush-4")
		http.SetCookie(w, &http.Cookie{Name: "s", Value: "hush-5"})
		_, _ = io.WriteString(w, must(url.QueryUnescape(string(must(io.ReadAll(r.Body))(t))))(t))
	})
	r := startRote(t)
	r.open(site.Origin)
	r.do("tab-click", named("Go"))
	type requests struct {
		Requests []page.Request
		Evicted  int
	}
	list := func(args object) (lines []string) {
		for _, one := range call[requests](r, "network-requests", args).Requests {
			lines = append(lines, fmt.Sprint(one.ID, " ", one.Method, " ", strings.TrimPrefix(one.URL, site.Origin), " ", one.Status, " ", one.Type))
		}
		return lines
	}
	equal(t, "requests", strings.Join(list(nil), "\n"), `r1 GET / 200 document
r2 GET /play.js 200 script
r3 GET /answer?status=302&location=/answer%3Fstatus=404 302 fetch
r4 GET /answer?status=404 404 fetch
r5 POST /data?api_key=***&page=2 200 fetch`)
	equal(t, "failed", fmt.Sprint(list(object{"failed": true})), "[r4 GET /answer?status=404 404 fetch]")
	equal(t, "by URL", fmt.Sprint(list(object{"url": "play"})), "[r2 GET /play.js 200 script]")

	result := r.raw("network-requests", object{"requestId": "r5"})
	detail := convert[page.RequestDetail](t, result.StructuredContent)
	if strings.Contains(textOf(result), "hush") || detail.RequestHeaders["authorization"] != "***" || detail.RequestHeaders["x-page"] != "2" ||
		!strings.HasPrefix(detail.Body, `{"author":"Ana","access_token":"***"`) || !detail.BodyTruncated || len(detail.Body) > 4010 {
		t.Errorf("the request is %s", textOf(result))
	}
	r.do("tab-click", object{"target": object{"text": "Flood"}, "timeoutMs": 60_000})
	equal(t, "evicted", call[requests](r, "network-requests", nil).Evicted, 25)
	r.refuses("network-requests", object{"requestId": "r5"}, fault.NotFound, "r5")
}
