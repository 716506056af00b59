package e2e

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"syscall"
	"testing"
	"time"

	"rote/internal/player"
	"rote/internal/store"
)

var (
	killRows  = flag.Int("kill.rows", 40, "the rows of TestKills")
	killTimes = flag.Int("kill.times", 4, "how often TestKills kills Rote or its browser")
	killTabs  = flag.Int("kill.tabs", 2, "the tabs of TestKills")
	killSeed  = flag.Uint64("kill.seed", 1, "the seed of TestKills")
	killLooks = flag.Bool("kill.confirm", false, "give the macro of TestKills confirm steps")
)

func TestKillsLoseNoRowAndRepeatNone(t *testing.T) {
	t.Parallel()
	random, d, names := rand.New(rand.NewPCG(*killSeed, 0)), newDesk(t), numbered(*killRows)
	r, m := startRote(t), leads(d.Origin)
	if *killLooks {
		d.confirming(m)
	}
	id := r.create(m)
	args, unknown := object{"id": id, "data": rowsOf(names...), "parallel": *killTabs, "wait": false}, 0
	// The last rows are left out of the draw, since a kill that finds the run over would show nothing.
	moments := random.Perm(*killRows * 3 / 4)[:*killTimes]
	slices.Sort(moments)
	for kill, stored := range moments {
		r.do("run_macro", args)
		d.Await(stored)
		// A row's own phases take about so long.
		time.Sleep(time.Duration(random.IntN(120_000)) * time.Microsecond)
		if kill%2 == 0 {
			pids := browserProcesses(t, r, "")
			check(t, r.process.Process.Kill())
			_ = r.wait()
			awaitExit(t, pids)
			r = startRoteIn(t, r.home)
		} else {
			for _, pid := range browserProcesses(t, r, "--remote-debugging-pipe") {
				_ = syscall.Kill(pid, syscall.SIGKILL)
			}
		}
		got := call[report](r, "run_status", object{"timeoutSeconds": 60})
		// A browser that dies between two rows is launched again, and the run goes on.
		if got.Status.IsLive() || (kill%2 == 0 && got.Status != store.Failed) || got.Counts.Unknown-unknown > *killTabs {
			t.Errorf("kill %d left the run %s, with %+v after %d unknown", kill+1, got.Status, got.Counts, unknown)
		}
		args, unknown = object{"id": id, "resume": true, "wait": false}, got.Counts.Unknown
	}
	final := call[report](r, "run_macro", object{"id": id, "resume": true, "timeoutSeconds": 3600})
	received, seen := map[string]int{}, 0
	for _, name := range d.Received() {
		received[name]++
	}
	for page := final; ; page = call[report](r, "run_status", object{"fromRow": page.NextRow}) {
		for _, result := range page.Results {
			times := received[names[result.Row-1]]
			if seen++; times > 1 || (result.Status != player.Unknown && (result.Status != player.Done || times == 0)) {
				t.Errorf("row %d is %s (%+v), and the site has it %d times", result.Row, result.Status, result.Error, times)
			}
		}
		if page.NextRow == 0 {
			break
		}
	}
	equal(t, "rows", seen, *killRows)
	t.Logf("%d kills: %+v, and the site has %d rows", *killTimes, final.Counts, len(d.Received()))
}

// BenchmarkParallel compares four tabs with one, against a server that takes 300 ms to store a row.
func BenchmarkParallel(b *testing.B) {
	const rows = 40
	d, r := newDesk(b), startRote(b)
	set(d, &d.onSave, func(http.ResponseWriter, *http.Request, string, func()) bool {
		time.Sleep(300 * time.Millisecond)
		return false
	})
	r.open(d.Origin)
	id, took := r.create(leads(d.Origin, numbered(rows)...)), map[int]time.Duration{}
	for b.Loop() {
		for _, tabs := range []int{1, 4} {
			took[tabs] += timed(func() { r.do("run_macro", object{"id": id, "parallel": tabs}) })
		}
	}
	equal(b, "rows", len(d.Received()), 2*b.N*rows)
	b.ReportMetric(0, "ns/op")
	for tabs, total := range took {
		b.ReportMetric(total.Seconds()*1000/float64(b.N), fmt.Sprintf("%d-tabs-ms", tabs))
	}
	b.ReportMetric(float64(took[1])/float64(took[4]), "times-as-fast")
}
