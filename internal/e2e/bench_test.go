package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"rote/internal/browser"
	"rote/internal/testsite"
)

// Each benchmark has Rote and Playwright take turns at one job, and reports the medians and their ratio.

var benchFields = []string{"name", "email", "company", "phone"}

func benchForm() string {
	form := `<title>Lead</title><form action="/submit" method="post">`
	for _, field := range benchFields {
		form += fmt.Sprintf(`<p><label>The %[1]s <input id="%[1]s" name="%[1]s"></label>`, field)
	}
	return form + `<p><label>The plan <select id="plan" name="plan"><option>Free<option>Team</select></label><p><button id="save">Save</button></form>`
}

func benchRecord(row int) string {
	return fmt.Sprintf("company=company of row %[1]d&email=email of row %[1]d&name=name of row %[1]d&phone=phone of row %[1]d&plan=Team", row)
}

func race(b *testing.B, rote, playwright func() time.Duration) {
	var ours, theirs []time.Duration
	for b.Loop() {
		ours, theirs = append(ours, rote()), append(theirs, playwright())
	}
	median := func(times []time.Duration) float64 {
		return slices.Sorted(slices.Values(times))[len(times)/2].Seconds() * 1000
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(ours), "rote-ms")
	b.ReportMetric(median(theirs), "playwright-ms")
	b.ReportMetric(median(theirs)/median(ours), "times-as-fast")
}

func timed(work func()) time.Duration {
	began := time.Now()
	work()
	return time.Since(began)
}

func browserPath(b testing.TB) string { return must(browser.Find(os.Getenv("ROTE_BROWSER")))(b) }

func startPlaywrightMCP(b *testing.B) *rote {
	args := slices.Clone(testsite.BrowserArgs)
	command := exec.Command("node", must(filepath.Abs("../../node_modules/@playwright/mcp/cli.js"))(b), "--headless", "--isolated", "--executable-path="+browserPath(b))
	if command.Dir = b.TempDir(); !browser.Sandboxed() {
		command.Args = append(command.Args, "--no-sandbox")
	}
	config := must(json.Marshal(object{"browser": object{"launchOptions": object{"args": args}}}))(b)
	command.Args = append(command.Args, "--config="+writeFile(b, command.Dir, "config.json", string(config)))
	session := must(mcp.NewClient(&mcp.Implementation{Name: "bench"}, nil).Connect(b.Context(), &mcp.CommandTransport{Command: command}, nil))(b)
	b.Cleanup(func() { _ = session.Close() })
	return &rote{t: b, session: session}
}

func (r *rote) text(tool string, args object) string {
	r.t.Helper()
	result := r.raw(tool, args)
	if result.IsError {
		r.t.Fatalf("%s failed: %s", tool, textOf(result))
	}
	return textOf(result)
}

func playwrightRef(b *testing.B, snapshot, name string) string {
	found := regexp.MustCompile(regexp.QuoteMeta(`"`+name+`"`) + `[^\n]*\[ref=(\w+)\]`).FindStringSubmatch(snapshot)
	if found == nil {
		b.Fatalf("Playwright's snapshot lacks %q", name)
	}
	return found[1]
}

func BenchmarkRows(b *testing.B) {
	const rows = 50
	site := testsite.New(b)
	url := site.Page("/", benchForm())
	var steps []object
	for _, field := range benchFields {
		steps = append(steps, step("type", by("id", field), field+" of row {{$row}}"))
	}
	m := leads(url, numbered(rows)...)
	m["steps"] = append(steps, step("select", by("id", "plan"), "Team"), step("click", by("id", "save"), ""), step("assert", nil, "textContains:Saved"))
	r := startRote(b)
	r.open(url)
	id := r.create(m)
	race(b, func() time.Duration {
		return timed(func() { r.run("run_macro", object{"id": id}, "done:"+strings.Repeat(" done", rows)) })
	}, func() time.Duration {
		printed := runNode(b, "e2e/playwright-rows.ts", append([]string{url, strconv.Itoa(rows), browserPath(b)}, testsite.BrowserArgs...)...)
		return must(time.ParseDuration(strings.TrimSpace(string(printed)) + "ms"))(b)
	})
	var want []string
	for n := range 2 * b.N * rows {
		want = append(want, benchRecord(n%rows+1))
	}
	site.Expect(want...)
}

func BenchmarkTask(b *testing.B) {
	site := testsite.New(b)
	home := site.Page("/", `<a href="/form">New lead</a>`)
	site.Page("/form", benchForm())
	r, p := startRote(b), startPlaywrightMCP(b)
	tab := r.open(home)
	p.text("browser_navigate", object{"url": home})
	race(b, func() time.Duration {
		return timed(func() {
			r.do("tab-navigate", object{"tabId": tab, "url": home})
			r.do("tab-click", object{"target": refIn(b, r.snapshot(nil), "New lead")})
			seen := r.snapshot(nil)
			for _, field := range benchFields {
				r.do("type-text", object{"target": refIn(b, seen, "The "+field), "text": field + " of row 1"})
			}
			r.do("select-option", object{"target": refIn(b, seen, "The plan"), "values": []string{"Team"}})
			r.do("tab-click", object{"target": refIn(b, seen, "Save")})
		})
	}, func() time.Duration {
		return timed(func() {
			p.text("browser_navigate", object{"url": home})
			p.text("browser_click", object{"target": playwrightRef(b, p.text("browser_snapshot", object{}), "New lead")})
			seen := p.text("browser_snapshot", object{})
			for _, field := range benchFields {
				p.text("browser_type", object{"target": playwrightRef(b, seen, "The "+field), "text": field + " of row 1"})
			}
			p.text("browser_select_option", object{"target": playwrightRef(b, seen, "The plan"), "values": []string{"Team"}})
			p.text("browser_click", object{"target": playwrightRef(b, seen, "Save")})
		})
	})
	site.Expect(slices.Repeat([]string{benchRecord(1)}, 2*b.N)...)
}

func BenchmarkSnapshot(b *testing.B) {
	const rows = 2000
	var table strings.Builder
	for n := range rows {
		fmt.Fprintf(&table, `<tr><td><input type="checkbox" aria-label="Pick order %[1]d"><td><a href="/%[1]d">Order %[1]d</a><td><b>Customer %[2]d</b><td>%[2]d.50`+
			`<td><button aria-label="Ship order %[1]d">Ship</button>`, n, n*37%911)
	}
	url := testsite.New(b).Page("/", "<table>"+table.String()+"</table>")
	r, p := startRote(b), startPlaywrightMCP(b)
	tab := r.open(url)
	sizes := map[string]int{}
	look := func(who string, take func() string) time.Duration {
		var seen string
		took := timed(func() { seen = take() })
		equal(b, who+"'s buttons", strings.Count(seen, `"Ship order `)-strings.Count(seen, `cell "Ship order `), rows)
		sizes[who] = len(seen)
		return took
	}
	race(b, func() time.Duration {
		r.do("tab-navigate", object{"tabId": tab, "url": url})
		return look("rote", func() string { return r.snapshot(object{"maxElements": 50_000}) })
	}, func() time.Duration {
		p.text("browser_navigate", object{"url": url})
		return look("playwright", func() string { return p.text("browser_snapshot", object{}) })
	})
	for who, size := range sizes {
		b.ReportMetric(float64(size)/1000, who+"-kB")
	}
}
