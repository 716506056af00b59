package e2e

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"rote/internal/macro"
	"rote/internal/panel"
	"rote/internal/testsite"
)

func called(name string, m object) object {
	m["name"] = name
	return m
}

// TestThePanelRunsAndRecords has only `rote serve` behind the panel, with no flag.
func TestThePanelRunsAndRecords(t *testing.T) {
	t.Parallel()
	c := pairedChrome(t)
	p := c.openPanel(t)
	p.shows("No Rote is running. Start rote serve")
	p.photograph("panel-unlinked")
	server := c.serve()
	p.shows("Connected to rote serve", "No macros yet")
	// It only saves macros, and the panel's requests go to `rote serve`.
	author := startRoteIn(t, c.home)

	t.Run("once, by keyboard, and text stays text", func(t *testing.T) {
		p, site := p.in(t), testsite.New(t)
		const name = `<img src=x>Add "a" lead`
		m := called(name, leads(site.Page("/", leadForm)))
		m["steps"] = append(m["steps"].([]object), step("extract", by("css", "h1"), "<b>said"))
		author.in(t).create(m)
		p.shows(name)
		p.tabTo(name)
		p.keys("Enter")
		p.aim("name")
		p.tabTo("Steps")
		p.keys("Tab", "Tab")
		p.pastes("Zoë {{x}}")
		p.tabTo("Run once")
		p.keys("Enter", "Enter")
		p.shows("Done", "Row 1: done", "<b>said\nSaved")
		site.Expect("name=Zoë {{x}}")
		equal(t, "the tab in front", probe[string](p.page, "front"), site.Origin+"/submit")
		equal(t, "elements made of text", probe[int](p.page, "count", "img[src=x], dt b"), 0)
		p.dismiss()
	})

	t.Run("over a file", func(t *testing.T) {
		p, site, dir := p.in(t), testsite.New(t), t.TempDir()
		seen := make(chan struct{})
		site.Handle("/save", func(w http.ResponseWriter, r *http.Request) {
			form := testsite.Form(r)
			if site.Record(form); form == "name=Bo" {
				select {
				case <-seen:
				case <-t.Context().Done():
				}
				site.WritePage(w, "<h1>Taken</h1>")
				return
			}
			site.WritePage(w, "<h1>Saved</h1>")
		})
		m := called("Key in leads", leads(site.Page("/", strings.Replace(leadForm, "/submit", "/save", 1))))
		briefly(m["steps"].([]object)[2])
		author.in(t).create(m)
		p.push("Key in leads", "Over a file")

		p.choose(writeFile(t, dir, "other.csv", "Surname,City\nLee,Oslo\n"))
		p.shows(`Cannot use "other.csv": it has no column for "name". Its columns are "Surname", "City".`)
		huge := writeFile(t, dir, "huge.csv", "name\n")
		check(t, os.Truncate(huge, panel.MaxFileBytes+1))
		p.choose(huge)
		p.shows("takes 32 MiB at most")
		p.choose(writeFile(t, dir, "old.csv", "name\nZo\xeb\n"))
		p.shows(`"Encoding"`)
		equal(t, "Run can be pressed", probe[any](p.page, "spot", "Run"), nil)
		p.push("Encoding")
		p.pastes("windows-1252")
		p.keys("Tab")
		p.shows("old.csv has 1 row", "Zoë")

		book := excelize.NewFile()
		var err error
		check(t, book.SetSheetCol("Sheet1", "A1", &[]string{"Name", "Ana", "Bo", "007"}))
		check(t, book.SaveAs(filepath.Join(dir, "leads.xlsx")))
		p.push("Key in leads", "Key in leads", "Over a file")
		p.choose(filepath.Join(dir, "leads.xlsx"))
		p.shows("leads.xlsx has 3 rows")
		p.photograph("panel-form")
		p.push("Run 3 rows")
		p.shows("Row 2 of 3", "1 done", "Rote is driving")
		p.push("Key in leads", "Run once")
		p.shows(`"Key in leads" is running already`)
		p.push("Key in leads")
		p.push("Stop run")
		p.shows("Stop now")
		close(seen)
		p.shows("Stopped", "1 done · 1 failed · 1 not run")
		p.push("Resume")
		p.shows("Failed", "2 done · 1 failed", "Row 2: failed", "may have reached the site", `"Saved"`)
		p.photograph("panel-outcome")
		p.push("Only the rows")
		p.shows("Row 3: done")
		site.Expect("name=Ana", "name=Bo", "name=007")

		p.push("Retry failed rows", "Run 1 row again?")
		site.Await(4)
		author.in(t).ended("failed: done failed done")
		site.Expect("name=Ana", "name=Bo", "name=007", "name=Bo")

		p.push("Save results")
		saved := filepath.Join(c.downloads, "Key in leads results.xlsx")
		eventually(t, "the results file", func() bool {
			book, err = excelize.OpenFile(saved)
			return err == nil
		})
		rows := must(book.GetRows(book.GetSheetName(0)))(t)
		equal(t, "the results", fmt.Sprint(len(rows), rows[2][:2], rows[3][:2]), "4 [Bo failed] [007 done]")
		equal(t, "copies of the file that are left", len(must(filepath.Glob(filepath.Join(c.home, "panel-*")))(t)), 0)
		p.dismiss()
	})

	t.Run("a macro with no page of its own works in the tab in front", func(t *testing.T) {
		p, site := p.in(t), testsite.New(t)
		author.in(t).create(object{"name": "Save this", "steps": []object{step("click", by("text", "Save"), "")}})
		for _, field := range []string{"first", "second"} {
			c.visit(site.Page("/"+field, strings.Replace(leadForm, `"name"`, field, 1)))
			p.push("Save this", "Run once")
			p.shows("Row 1: done")
			p.dismiss()
		}
		site.Expect("first=", "second=")
	})

	t.Run("Stop ends a run, and Resume sends only the rest", func(t *testing.T) {
		p, site := p.in(t), testsite.New(t)
		m := called("Slow", leads(site.Page("/", leadForm), "Ana", "Bo"))
		m["steps"] = append(m["steps"].([]object), object{"type": "pause", "value": "Seen {{name}}?"})
		author.in(t).create(m)
		p.push("Slow", "Dry run")
		p.shows("Dry run: done")
		site.Expect()
		p.dismiss()
		p.push("Slow", "Run 2 rows")
		p.shows("Seen Ana?")
		p.push("Stop\n")
		p.shows("Stopped", "1 not run")
		p.showsNo("is driving")
		p.push("Slow", "Run 2 rows")
		p.shows("has sent 1 of these 2 rows", "Send every row again")
		p.push("Slow", "Resume")
		p.shows("Seen Bo?")
		p.push("Continue")
		p.showsNo("Stop run")
		site.Expect("name=Ana", "name=Bo")
		p.dismiss()
	})

	const form = `<title>Order</title><form action="/order" method="post"><label>Item <input name="item" data-at="item"></label><button data-at="send">Send</button></form>`
	t.Run("a recording is followed, saved and run", func(t *testing.T) {
		p, site := p.in(t), testsite.New(t)
		site.Handle("/order", func(w http.ResponseWriter, r *http.Request) {
			site.Record(testsite.Form(r))
			site.WritePage(w, `<h1 data-at="thanks">Thank you</h1><p>Number: <output id="number" data-at="number">A-17</output>`)
		})
		c.visit("chrome://version/")
		p.push("Record")
		p.shows("This tab cannot be recorded")
		user := person{t, c.attach(c.visit(site.Page("/", form)))}
		p.push("Record")
		user.see("Finish")
		user.click("item")
		user.types("Tea")
		user.click("send")
		user.seeLoaded("/order")
		p.push("Assert")
		user.see("Click what to check")
		user.click("thanks")
		p.shows("3 steps", "Do the job once")
		p.push("Extract")
		user.see("Click what to read")
		user.click("number")
		p.shows("4 steps")
		p.push("Name")
		p.pastes("Slow")
		p.push("Finish and save")
		p.shows(`A macro named "Slow" is saved already`)
		probe[any](p.page, "select", "Name")
		p.pastes("Order tea")
		p.photograph("panel-recording")
		p.push("Finish and save")
		p.shows("Saved")
		user.seeGone("Finish")
		p.dismiss()
		p.push("Order tea", "Run once")
		p.shows("Row 1: done", "A-17")
		site.Expect("item=Tea", "item=Tea")
		p.dismiss()
	})

	t.Run("a recording is discarded only on purpose, and outlasts Rote", func(t *testing.T) {
		p, site := p.in(t), testsite.New(t)
		user := person{t, c.attach(c.visit(site.Page("/", form)))}
		record := func(text string) {
			p.push("Record")
			user.see("Finish")
			user.click("item")
			user.types(text)
			p.shows("Recording\n1 step")
		}
		record("a")
		p.push("Discard", "Discard 1 step?")
		user.seeGone("Finish")
		record("b")
		check(t, server.Process.Signal(os.Interrupt))
		check(t, server.Wait())
		p.shows("Connected to rote mcp\n", "Recording of 127.0.0.1")
		saved := call[macro.Macro](author.in(t), "get_macro", object{"id": "Recording of 127.0.0.1"})
		equal(t, "what it types", saved.Steps[0].Value, "ab")
	})

	c.checkComplaints(t)
}
