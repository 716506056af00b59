package macropages

import (
	"fmt"
	"strconv"
	"testing"
	"time"

	"rote/internal/jobs"
	"rote/internal/sheet"
	"rote/internal/store"
)

// longRun has so many rows of eight columns. One has run, and all but the last tenth are written as if they had.
// Each seventh has failed.
func (d *desk) longRun(count int) string {
	cells := make([][]string, count)
	for i := range cells {
		cells[i] = []string{fmt.Sprint("Person ", i+1), fmt.Sprintf("p%d@example.test", i+1), "Brightwater", "+1 202 555 0143", "Team", "yes", "Sam", "Met at the spring fair"}
	}
	rows := sheet.Inline([]string{"name", "email", "company", "phone", "plan", "newsletter", "owner", "notes"}, cells)
	d.shop.answers["Person 1"] = 422
	id := must(d.jobs.Start(d.Context(), jobs.Request{Macro: d.saved(), Rows: rows, OnError: jobs.StopRun}))(d)
	must(0, d.jobs.WaitEnd(d.Context(), id, -1))(d)
	var ended []store.Row
	for number := 1; number <= count*9/10; number++ {
		status := map[bool]string{true: "failed", false: "done"}[number%7 == 0]
		ended = append(ended, store.Row{Number: number, Status: status, Result: fmt.Appendf(nil, `{"row": %d, "status": %q, "vars": {"reference": "L-%[1]d"}}`, number, status)})
	}
	must(0, must(d.jobs.Store(d.Context()))(d).SetRows(d.Context(), id, ended...))(d)
	return runPath(id)
}

func TestALongRunIsFilteredAndPaged(t *testing.T) {
	d := newDesk(t)
	d.add()
	run := d.open(d.longRun(2000)).says("1–50 of 2,000").lacks("Person 51")
	run.follow("Last").says("Row 2,000 not run Person 2000").follow("Previous").says("1,901–1,950 of 2,000")
	run.follow("Failed").follow("Next").says("51–100 of 257", "Row 357 failed Person 357 p357@example.test").lacks("Person 358")
	run.follow("Not run").says("1–50 of 200", "Row 1,801 not run Person 1801")
	d.open(run.address.Path+"?row=1234").says("Row 1,234", "p1234@example.test", "L-1234")
	d.open(run.address.Path + "?row=2001").says("no row 2001")
	d.open(run.address.Path + "?cursor=999999999999").says("There is no such row")
}

// BenchmarkRunPages gives the time of each page of a run of 20,000 rows, and how many times that of 200 rows it is.
func BenchmarkRunPages(b *testing.B) {
	d := newDesk(b)
	d.add()
	const few, many = 200, 20_000
	short, long := d.longRun(few), d.longRun(many)
	for _, c := range []struct {
		name  string
		query func(rows int) string
	}{
		{"first", func(int) string { return "" }},
		{"last", func(rows int) string { return "?cursor=" + strconv.Itoa(rows-rowsAtOnce) }},
		{"failed", func(rows int) string { return "?status=failed&cursor=" + strconv.Itoa(rows/10) }},
		{"not-run", func(int) string { return "?status=not+run" }},
		{"row", func(rows int) string { return "/rows/" + strconv.Itoa(rows) }},
	} {
		b.Run(c.name, func(b *testing.B) {
			var took [2]time.Duration
			for b.Loop() {
				for i, address := range []string{short + c.query(few), long + c.query(many)} {
					began := time.Now()
					v := d.open(address)
					took[i] += time.Since(began)
					v.says("Person")
				}
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(took[1].Seconds()*1000/float64(b.N), "ms/page")
			b.ReportMetric(float64(took[1])/float64(took[0]), "x-of-200-rows")
		})
	}
}
