package export

import (
	"encoding/json"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"rote/internal/browser"
	"rote/internal/convert"
	"rote/internal/demo"
	"rote/internal/fault"
	"rote/internal/jobs"
	"rote/internal/macro"
	"rote/internal/page"
	"rote/internal/player"
	"rote/internal/testsite"
)

func TestRecordingsImportAndRunAgain(t *testing.T) {
	t.Parallel()
	home := t.TempDir()
	driver := page.NewDriver(browser.Options{Home: home, Headless: true, Isolated: true, Args: testsite.BrowserArgs, Path: os.Getenv("ROTE_BROWSER")})
	defer driver.Close()
	engine := jobs.New(home, driver, nil)
	defer engine.Close()
	play := func(m *macro.Macro, want player.RowStatus) {
		t.Helper()
		id := got(engine.Start(t.Context(), jobs.Request{Macro: jobs.Saved{Macro: m}, Unattended: true, OnError: "skipRow"}))(t)
		got(0, engine.Wait(t.Context(), id, 2*time.Minute, nil))(t)
		var rows []player.Result
		if err := json.Unmarshal(got(json.Marshal(got(engine.Report(t.Context(), id, jobs.Filter{}))(t).Results))(t), &rows); err != nil || len(rows) != 1 || rows[0].Status != want {
			t.Errorf("%s is not %s: %s", m.Name, want, asJSON(rows))
		}
	}
	again := func(file File) *macro.Macro {
		t.Helper()
		result := got(convert.Import(file.Name, file.Content, convert.Options{}))(t)
		if result.Format != convert.Recorder || len(result.Notes) > 0 || slices.ContainsFunc(file.Notes, func(n Note) bool { return n.Fails }) {
			t.Errorf("%s went out with %v, and came back as %s with %v", file.Name, file.Notes, result.Format, result.Notes)
		}
		return result.Macros[0]
	}

	got(engine.Create(t.Context(), got(pick(""))(t)))(t)
	original, site := newStudio(t), newStudio(t)
	play(parsed(t, original.Fill(read(t, "testdata/plain.json"))), player.Done)
	original.Expect(plainReceived()...)
	play(again(got(Macro(Recorder, parsed(t, site.Fill(read(t, "testdata/plain.json"))), pick))(t)), player.Done)
	site.Expect(plainReceived()...)

	crm := newCRM(t)
	play(again(got(Macro(Recorder, addLeads(t, crm), nil))(t)), player.Done)
	checkLeads(t, crm)

	test := crmTests(t)["A new lead is listed once"]
	play(again(got(Test(Recorder, test, crmAt(crm.URL())))(t)), player.Done)
	broken := httptest.NewServer(crm.Broken(demo.SavesTwice))
	defer broken.Close()
	m := again(got(Test(Recorder, test, crmAt(broken.URL)))(t))
	m.Steps[len(m.Steps)-1].Options.TimeoutMs = 1000
	play(m, player.Failed)
}

func TestARecordingThatWouldNeverEndIsRefused(t *testing.T) {
	m := parsed(t, `{"steps": [{"type": "loop", "value": "100000"}, {"type": "loop", "value": "100000"}, {"type": "comment"}, {"type": "endLoop"}, {"type": "endLoop"}]}`)
	if _, err := Macro(Recorder, m, nil); !fault.Is(err, fault.LimitExceeded) || !strings.Contains(err.Error(), "written out") {
		t.Errorf("got %v", err)
	}
}
