package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"regexp"
	"runtime"
	"runtime/pprof"
	"strconv"
	"syscall"
	"testing"
	"time"
)

const selfReportFile = "self-report.json"

// A Rote that a test has started answers SIGUSR1 with a selfReport, which nothing outside it could measure.
func init() {
	home := os.Getenv("ROTE_TEST_MARK")
	if home == "" {
		return
	}
	asked := make(chan os.Signal, 1)
	signal.Notify(asked, syscall.SIGUSR1)
	go func() {
		for range asked {
			// The second collection empties the pools.
			runtime.GC()
			runtime.GC()
			var memory runtime.MemStats
			runtime.ReadMemStats(&memory)
			var stacks bytes.Buffer
			_ = pprof.Lookup("goroutine").WriteTo(&stacks, 1)
			told, _ := json.Marshal(selfReport{Goroutines: runtime.NumGoroutine(), HeapMB: float64(memory.HeapAlloc) / 1e6, Stacks: stacks.String()})
			_ = os.WriteFile(filepath.Join(home, selfReportFile), told, 0o600)
		}
	}()
}

// vitals are what a Rote and its browser hold at one moment.
type vitals struct {
	selfReport
	roteMB, browserMB      float64
	files, tabs, processes int
	// mainMB and rendererMB are those of the browser's main process and of its largest renderer.
	mainMB, rendererMB float64
}

func (v vitals) String() string {
	return fmt.Sprintf("Rote %.1f MB (live heap %.1f), browser %.0f MB (main process %.0f, largest renderer %.0f), %d goroutines, %d files, %d tabs, %d processes",
		v.roteMB, v.HeapMB, v.browserMB, v.mainMB, v.rendererMB, v.Goroutines, v.files, v.tabs, v.processes)
}

func (r *rote) vitals() (v vitals) {
	t, pid := r.t.(*testing.T), r.process.Process.Pid
	check(t, r.process.Process.Signal(syscall.SIGUSR1))
	soon(t, "Rote's report of itself", func() bool {
		var err error
		v.selfReport, err = readSelfReport(r.home)
		return err == nil
	})
	v.roteMB, v.files, v.tabs = ownMemory(pid), len(must(os.ReadDir(fmt.Sprintf("/proc/%d/fd", pid)))(t)), len(r.tabs())
	for _, process := range browserProcesses(t, r, "") {
		size := ownMemory(process)
		v.processes++
		v.browserMB += size
		if command, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", process)); bytes.Contains(command, []byte("--type=renderer")) {
			v.rendererMB = max(v.rendererMB, size)
		} else if !bytes.Contains(command, []byte("--type=")) {
			v.mainMB = max(v.mainMB, size)
		}
	}
	return v
}

var ownMemoryLine = regexp.MustCompile(`(?m)^Pss_(?:Anon|Shmem): +(\d+) kB`)

// ownMemory leaves out the pages of program files, whose share depends on what else is running.
func ownMemory(pid int) (megabytes float64) {
	rollup, _ := os.ReadFile(fmt.Sprintf("/proc/%d/smaps_rollup", pid))
	for _, line := range ownMemoryLine.FindAllSubmatch(rollup, -1) {
		size, _ := strconv.Atoi(string(line[1]))
		megabytes += float64(size) * 1024 / 1e6
	}
	return megabytes
}

// awaitNoMoreThan fails the test unless Rote comes back to what it held before.
func (r *rote) awaitNoMoreThan(before vitals) {
	r.t.Helper()
	// The database keeps a few more readers once they were needed, and the browser a spare renderer.
	const spareFiles, spareProcesses = 8, 1
	for deadline := time.Now().Add(30 * time.Second); ; {
		now := r.vitals()
		if now.Goroutines <= before.Goroutines && now.tabs <= before.tabs && now.files <= before.files+spareFiles && now.processes <= before.processes+spareProcesses {
			return
		}
		if time.Now().After(deadline) {
			r.t.Errorf("something has leaked\nbefore: %s\nafter:  %s\n%s", before, now, now.Stacks)
			return
		}
	}
}
