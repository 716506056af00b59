package e2e

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"rote/internal/browser"
	"rote/internal/files"
	"rote/internal/jobs"
	"rote/internal/page"
	"rote/internal/testsite"
)

type lines chan string

func (l lines) await(t *testing.T, want string) {
	t.Helper()
	for timeUp := time.After(time.Minute); ; {
		select {
		case line := <-l:
			if t.Log(line); strings.Contains(line, want) {
				return
			}
		case <-timeUp:
			t.Fatalf("no line says %q", want)
		}
	}
}

func outcomesAt(site *testsite.Site) <-chan report {
	outcomes := make(chan report, 10)
	site.Handle("/hook", func(_ http.ResponseWriter, r *http.Request) {
		var got report
		_ = json.NewDecoder(r.Body).Decode(&got)
		outcomes <- got
	})
	return outcomes
}

func TestAScheduleWaitsForTheProfileAndNeverOverlaps(t *testing.T) {
	t.Parallel()
	d, other := newDesk(t), startRote(t)
	outcomes, m := outcomesAt(d.Site), d.macro("Ana")
	m["triggers"] = []object{
		{"type": "schedule", "cron": "30 7 * * *", "timeZone": "Asia/Tokyo", "webhook": d.Origin + "/hook"},
		{"type": "schedule", "cron": "* * * * *", "enabled": false},
	}
	other.create(m)
	other.open(d.Origin)

	driver := page.NewDriver(browser.Options{Home: other.home, Headless: true, Path: os.Getenv("ROTE_BROWSER"), Args: testsite.BrowserArgs})
	service := jobs.New(other.home, driver, must(files.New([]string{t.TempDir()}, other.home))(t))
	var now atomic.Pointer[time.Time]
	now.Store(new(time.Date(2030, 3, 1, 22, 29, 0, 0, time.UTC)))
	pass := func(d time.Duration) { now.Store(new(now.Load().Add(d))) }
	told := make(lines, 100)
	triggers := &jobs.Triggers{OnSchedule: service, Now: func() time.Time { return *now.Load() }, Tell: func(line string) { told <- line }}
	ctx, cancel := context.WithCancel(t.Context())
	var serving sync.WaitGroup
	serving.Go(func() { _ = triggers.Serve(ctx) })
	t.Cleanup(func() {
		cancel()
		serving.Wait()
		check(t, service.Close())
		driver.Close()
	})

	told.await(t, "runs next on Sat 2 Mar 2030 at 07:30 JST")
	pass(time.Minute)
	told.await(t, "waits for the browser profile")
	pass(24 * time.Hour)
	told.await(t, "its last run has not ended")
	d.Expect()
	check(t, other.stdin.Close())
	got := <-outcomes
	equal(t, "the outcome", got.outline()+" "+got.Trigger+got.Notice, "done: done schedule")
	d.Expect("Ana")
	// Between runs the profile is free.
	equal(t, "notice", startRoteIn(t, other.home).run("run_macro", object{"id": "Leads"}, "done: done").Notice, "")
}

func TestAVisitRunsAMacroInTheVisitedTab(t *testing.T) {
	t.Parallel()
	c, site := pairedChrome(t), testsite.New(t)
	outcomes := outcomesAt(site)
	form := strings.Replace(leadForm, "/submit", "/order/saved", 1)
	site.Handle("/order/saved", func(w http.ResponseWriter, r *http.Request) {
		site.Record(testsite.Form(r))
		site.WritePage(w, "Saved")
	})
	m := leads("")
	m["vars"], m["triggers"] = object{"name": "Ana"}, []object{{"type": "visit", "url": site.Origin + "/order/*", "webhook": site.Origin + "/hook"}}
	agent := startRoteIn(t, c.home)
	agent.create(m)
	check(t, agent.stdin.Close())
	check(t, agent.wait())

	serve := exec.Command(must(os.Executable())(t), "serve", "--home", c.home)
	out, told := must(serve.StdoutPipe())(t), make(lines, 100)
	serve.Stderr = t.Output()
	check(t, serve.Start())
	go func(out io.Reader) {
		for scanner := bufio.NewScanner(out); scanner.Scan(); {
			told <- scanner.Text()
		}
	}(out)
	t.Cleanup(func() {
		check(t, serve.Process.Signal(os.Interrupt))
		check(t, serve.Wait())
	})
	told.await(t, "The extension is linked")
	c.visit(site.Page("/other", form))
	// Nothing shows when the extension has been asked for visits, so the user comes by until one counts.
	url := site.Page("/order/7", form)
	eventually(t, "a run", func() bool {
		tab := c.visit(url)
		select {
		case got := <-outcomes:
			equal(t, "the outcome", got.outline()+" "+got.Trigger, "done: done visit")
			return true
		case <-time.After(5 * time.Second):
			t.Log("no run in", tab)
			return false
		}
	})
	site.Expect("name=Ana")
}
