package e2e

import (
	"net/http"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"rote/internal/browser"
	"rote/internal/fault"
)

func TestAFrozenBrowserIsReplaced(t *testing.T) {
	t.Parallel()
	site, e := strainSite(t), newEngine(t, browser.Options{Silence: 4 * time.Second})
	p := must(e.driver.Open(t.Context(), site.Origin+"/lead", time.Minute))(t)
	frozen := e.driver.Running().Info().PID
	check(t, syscall.Kill(frozen, syscall.SIGSTOP))
	if _, err := p.State(t.Context()); !fault.Is(err, fault.Disconnected) {
		t.Fatalf("got %v, want %s", err, fault.Disconnected)
	}
	must(e.driver.Open(t.Context(), site.Origin+"/lead", time.Minute))(t)
	awaitExit(t, []int{frozen})
}

// limitFiles stands in for a full disk, which only root could make: Rote may write no byte beyond that size of a file.
func (r *rote) limitFiles(size uint64) {
	if err := unix.Prlimit(r.process.Process.Pid, unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: size, Max: unix.RLIM_INFINITY}, nil); err != nil {
		r.t.Error(err)
	}
}

func TestAFullDiskStopsARunAndLosesNoRow(t *testing.T) {
	t.Parallel()
	site, r := strainSite(t), startRote(t)
	var saves atomic.Int32
	site.Handle("/save", func(w http.ResponseWriter, request *http.Request) {
		if site.Record(request.PostFormValue("name")); saves.Add(1) == 2 {
			r.limitFiles(0)
		}
		site.WritePage(w, "Saved")
	})
	id := r.create(leads(site.Page("/", strings.Replace(leadForm, "/submit", "/save", 1)), "Ana", "Ben", "Cho"))
	r.refuses("run_macro", object{"id": id}, fault.Internal, "can be read or resumed")
	r.refuses("create_macro", called("Other", leads(site.Origin)), fault.Internal, "Free some space")
	site.Expect("Ana", "Ben")

	r.limitFiles(unix.RLIM_INFINITY)
	contains(t, string(r.run("run_status", nil, "failed: done unknown").Error), "cannot write to the database")
	r.run("run_macro", object{"id": id, "resume": true}, "failed: done unknown done")
	site.Expect("Ana", "Ben", "Cho")
}
