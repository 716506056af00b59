package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"rote/internal/testsite"
)

// BenchmarkFingerprints has one macro take turns with and without fingerprints, and reports the median cost in rows a
// second. A target with nth has no fingerprint, and is otherwise found in the same way.
func BenchmarkFingerprints(b *testing.B) {
	const rows = 50
	for _, links := range []int{0, 500} {
		b.Run(fmt.Sprint(links, " links"), func(b *testing.B) {
			page := benchForm() + "<ul>"
			for _, name := range numbered(links) {
				page += fmt.Sprintf(`<li><a class="entry" href="/%[1]s">Lead %[1]s</a>`, name)
			}
			url := testsite.New(b).Page("/", page)
			r := startRote(b)
			r.open(url)
			create := func(hasPrints bool) string {
				target := func(id string) object {
					t := by("id", id)
					if !hasPrints {
						t["nth"] = 0
					}
					return t
				}
				var steps []object
				for _, field := range benchFields {
					steps = append(steps, step("type", target(field), field+" of row {{$row}}"))
				}
				m := leads(url, numbered(rows)...)
				m["steps"] = append(steps, step("select", target("plan"), "Team"), step("click", target("save"), ""), step("assert", nil, "textContains:Saved"))
				return r.create(m)
			}
			play := func(id string) time.Duration {
				return timed(func() { r.run("run_macro", object{"id": id}, "done:"+strings.Repeat(" done", rows)) })
			}
			without := create(false)
			var first, later []float64
			for b.Loop() {
				with := create(true)
				firstRun, plain, laterRun := play(with), play(without), play(with)
				first, later = append(first, 1-plain.Seconds()/firstRun.Seconds()), append(later, 1-plain.Seconds()/laterRun.Seconds())
			}
			b.ReportMetric(0, "ns/op")
			for unit, costs := range map[string][]float64{"%-in-first-run": first, "%-later": later} {
				b.ReportMetric(100*slices.Sorted(slices.Values(costs))[len(costs)/2], unit)
			}
		})
	}
}
