package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"rote/internal/testsite"
)

// BenchmarkFingerprints has one macro take turns with and without fingerprints, and reports the median loss of rows a
// second. A target with nth has no fingerprint, and is otherwise found in the same way.
func BenchmarkFingerprints(b *testing.B) {
	const rows = 10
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
				return timed(func() {
					r.run("run_macro", object{"id": id, "timeoutSeconds": 300}, "done:"+strings.Repeat(" done", rows))
				})
			}
			with, without := create(true), create(false)
			play(without)
			first := play(with)
			var costs, plain []float64
			for b.Loop() {
				// Taking turns in both orders cancels a drift in the machine's speed.
				a1, b1, b2, a2 := play(with), play(without), play(without), play(with)
				costs, plain = append(costs, 1-(b1+b2).Seconds()/(a1+a2).Seconds()), append(plain, (b1+b2).Seconds()/(2*rows))
			}
			median := func(all []float64) float64 { return slices.Sorted(slices.Values(all))[len(all)/2] }
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(100*median(costs), "%-cost")
			b.ReportMetric(1/median(plain), "rows/s")
			b.ReportMetric(first.Seconds()/median(plain)-rows, "rows-lost-in-first-run")
		})
	}
}
