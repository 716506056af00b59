package sheet

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"strings"
	"sync"
	"testing"
	"time"
)

// peakHeap gives the most that the collector let the heap grow to, garbage included, from Open to the last row.
func peakHeap(t *testing.T, path string, count int) uint64 {
	t.Helper()
	// With one thread, a busy machine cannot hold up the collector alone.
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	defer debug.SetGCPercent(debug.SetGCPercent(100))
	debug.FreeOSMemory()
	debug.FreeOSMemory()
	var peak uint64
	var sampler sync.WaitGroup
	done := make(chan struct{})
	sampler.Go(func() {
		sample := []metrics.Sample{{Name: "/gc/heap/goal:bytes"}}
		for ended := false; !ended; {
			select {
			case <-done:
				ended = true
			case <-time.After(time.Millisecond):
			}
			metrics.Read(sample)
			peak = max(peak, sample[0].Value.Uint64())
		}
	})
	rows, err := Open(path)
	check(t, err)
	for range count {
		_, err := rows.Next()
		check(t, err)
	}
	close(done)
	sampler.Wait()
	check(t, rows.Close())
	return peak
}

func TestMemoryDoesNotGrowWithTheRows(t *testing.T) {
	repeat := func(count int, format string) string {
		var text strings.Builder
		for i := range count {
			fmt.Fprintf(&text, format, i)
		}
		return text.String()
	}
	for name, write := range map[string]func(int) string{
		"CSV": func(count int) string {
			return "name,email,id\n" + repeat(count, "Guest %[1]d,guest%[1]d@example.com,%[1]d\n")
		},
		"JSON Lines": func(count int) string { return repeat(count, `{"email":"guest%[1]d@example.com","id":%[1]d}`+"\n") },
		"xlsx": func(count int) string {
			p := book(row(1, "email", "id") + repeat(count, `<row><c t="s"><v>%[1]d</v></c><c><v>%[1]d</v></c></row>`))
			p["xl/texts.xml"] = "<sst>" + repeat(count, "<si><t>guest%d@example.com</t></si>") + "</sst>"
			return p.zipped(t)
		},
	} {
		t.Run(name, func(t *testing.T) {
			long := save(t, write(200_000))
			few, many := peakHeap(t, save(t, write(20_000)), 20_000), peakHeap(t, long, 200_000)
			// A collection that a busy machine holds up takes garbage for live. That only ever adds, so the least counts.
			for again := 0; many > 2*few && again < 3; again++ {
				many = min(many, peakHeap(t, long, 200_000))
			}
			t.Logf("%.1f MB for 20,000 rows, %.1f MB for 200,000", float64(few)/1e6, float64(many)/1e6)
			if many > 2*few {
				t.Error("ten times the rows take more than twice the memory")
			}
		})
	}
}
