package e2e

import (
	"encoding/json"
	"flag"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"rote/internal/testsite"
)

var (
	soakRows     = flag.Int("soak.rows", 10, "the rows of TestSoakOfRows")
	soakElements = flag.Int("soak.elements", 2000, "the elements of TestSoakOfElements")
	soakCalls    = flag.Int("soak.calls", 40, "the tool calls of TestSoakOfCalls")
)

const (
	// soakReadings is how often a soak stops to measure.
	soakReadings = 10
	// longSoak is the least count of rows or calls at which memory has settled enough to be judged.
	longSoak = 2000
)

const soakForm = `<title>Lead</title><label>Name <input id="name"></label><button id="save">Save</button><a href="/other" target="_blank">More</a><p id="said"></p>
<script>save.onclick = async () => { console.log("saving"); await fetch("/report", {method: "POST", body: document.querySelector("#name").value}); said.textContent = "Saved" }</script>`

// soak takes readings of one Rote while it works.
type soak struct {
	*rote
	unit     string
	readings []vitals
}

func (s *soak) read(done int) {
	now := s.vitals()
	s.readings = append(s.readings, now)
	s.t.Logf("%6d %s: %s", done, s.unit, now)
}

// judge compares the end with the time after warming up.
func (s *soak) judge(idle vitals, count int) {
	s.awaitNoMoreThan(idle)
	s.read(count)
	if count < longSoak {
		return
	}
	// Garbage comes and goes, so it is the lowest readings of each half that are compared.
	lowest := func(readings []vitals, of func(vitals) float64) float64 {
		least := of(readings[0])
		for _, reading := range readings {
			least = min(least, of(reading))
		}
		return least
	}
	for _, memory := range []struct {
		name  string
		of    func(vitals) float64
		slack float64
	}{
		{"Rote's live heap", func(v vitals) float64 { return v.HeapMB }, 1},
		{"Rote's memory", func(v vitals) float64 { return v.roteMB }, 10},
		{"the browser's memory", func(v vitals) float64 { return v.browserMB }, 20},
	} {
		early, late := lowest(s.readings[1:4], memory.of), lowest(s.readings[len(s.readings)-4:len(s.readings)-1], memory.of)
		if late > early*1.1+memory.slack {
			s.t.Errorf("%s has grown from %.1f MB to %.1f MB", memory.name, early, late)
		}
	}
}

func TestSoakOfRows(t *testing.T) {
	t.Parallel()
	site, dir, names := testsite.New(t), t.TempDir(), numbered(*soakRows)
	s := &soak{rote: startRote(t, "--files", dir), unit: "rows"}
	stops := make(chan int)
	site.Handle("/", func(w http.ResponseWriter, _ *http.Request) {
		// The run waits for its page while it is measured.
		if done := len(site.Received()) - 1; done > 0 && done%(len(names)/soakReadings) == 0 {
			stops <- done
			<-stops
		}
		site.WritePage(w, soakForm)
	})
	id := s.create(leads(site.Origin + "/"))
	s.run("run_macro", object{"id": id, "data": rowsOf("first")}, "done: done")
	idle := s.vitals()

	data := object{"type": "file", "path": writeFile(t, dir, "leads.csv", "name\n"+strings.Join(names, "\n"))}
	s.do("run_macro", object{"id": id, "data": data, "onError": "skipRow", "wait": false})
	ended := make(chan struct{})
	var last report
	go func() {
		defer close(ended)
		for last = call[report](s.rote, "run_status", nil); last.Status.IsLive(); {
			last = call[report](s.rote, "run_status", object{"timeoutSeconds": 600})
		}
	}()
	for isRunning := true; isRunning; {
		select {
		case done := <-stops:
			s.read(done)
			stops <- done
		case <-ended:
			isRunning = false
		}
	}
	equal(t, "rows done", last.Counts.Done, len(names))
	equal(t, "each row was received once and in order", strings.Join(site.Received()[1:], " ") == strings.Join(names, " "), true)
	s.judge(idle, len(names))
}

func TestSoakOfCalls(t *testing.T) {
	t.Parallel()
	site := testsite.New(t)
	url := site.Page("/", soakForm)
	site.Page("/other", `<title>More</title><iframe src="%CROSS%/"></iframe>`)
	s := &soak{rote: startRote(t), unit: "calls"}
	tab, calls, rounds := s.open(url), 0, 0
	do := func(tool string, args object) string {
		calls++
		return s.text(tool, args)
	}
	round := func(opensTab bool) {
		rounds++
		do("tab-navigate", object{"tabId": tab, "url": fmt.Sprint(url, "?round=", rounds)})
		seen := do("snapshot", object{})
		do("type-text", object{"target": refIn(t, seen, "Name"), "text": fmt.Sprint(rounds)})
		do("tab-click", object{"target": refIn(t, seen, "Save")})
		do("resolve-element", named("Saved"))
		do("console-logs", object{"limit": 5})
		do("network-requests", object{"limit": 5})
		do("snapshot", object{"diff": true})
		do("run_steps", object{"steps": []object{step("extract", by("id", "said"), "said")}})
		do("tabs-list", object{})
		if opensTab {
			do("screenshot", object{"tabId": tab})
			do("tab-click", named("More"))
			tabs := s.tabs()
			do("snapshot", object{"tabId": tabs[len(tabs)-1].TabID})
			do("close-tab", object{"tabId": tabs[len(tabs)-1].TabID})
		}
	}
	round(true)
	idle := s.vitals()
	for calls = 0; calls < *soakCalls; {
		if round(rounds%10 == 2); calls >= (len(s.readings)+1)*(*soakCalls)/soakReadings {
			s.read(calls)
		}
	}
	equal(t, "rounds that the site received", len(site.Received()), rounds)
	s.judge(idle, calls)
}

func TestSoakOfElements(t *testing.T) {
	t.Parallel()
	site, r := strainSite(t), startRote(t)
	rows := *soakElements / 5
	var table strings.Builder
	for n := 1; n <= rows; n++ {
		fmt.Fprintf(&table, `<tr><td>Order %[1]d<td><b>Due</b><td><button value="%[1]d">Pay %[1]d</button>`, n)
	}
	url := site.Page("/", `<label>Note <input id="note" onkeydown=""></label>
		<table onclick="fetch('/report', {method: 'POST', body: event.target.value + note.value})">`+table.String())
	const patience = 120_000
	patient := object{"timeoutMs": patience}
	last := fmt.Sprint("Pay ", rows)
	r.do("open-tab", object{"url": url, "timeoutMs": patience})
	contains(t, r.snapshot(object{"timeoutMs": patience}), "more elements")
	r.do("type-text", object{"target": object{"label": "Note"}, "text": " ok", "timeoutMs": patience})
	r.do("tab-click", object{"target": object{"text": last}, "timeoutMs": patience})
	contains(t, r.text("find_elements", object{"description": "note field", "max": 1}), `"name":"Note"`)
	r.run("run_steps", object{"timeoutSeconds": 600, "steps": []object{
		with(step("assert", nil, fmt.Sprint("textContains:Order ", rows)), patient),
		with(step("extractTable", by("css", "table"), "orders"), patient),
		with(step("click", by("text", last), ""), patient),
	}}, "done: done")
	site.Expect(fmt.Sprint(rows, " ok"), fmt.Sprint(rows, " ok"))
	if failure := r.raw("tab-click", object{"target": object{"text": "Nowhere"}, "timeoutMs": 200}); !regexp.MustCompile("ELEMENT_NOT_FOUND|TIMEOUT").MatchString(textOf(failure)) {
		t.Errorf("a click on nothing gave %s", textOf(failure))
	}
	r.stillWorks(site)
}

// selfReport is what a Rote under test says of itself.
type selfReport struct {
	Goroutines int
	HeapMB     float64
	Stacks     string
}

func readSelfReport(home string) (told selfReport, err error) {
	path := filepath.Join(home, selfReportFile)
	content, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(content, &told)
	}
	if err == nil {
		err = os.Remove(path)
	}
	return told, err
}
