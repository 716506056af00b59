package e2e

import (
	"bytes"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"rote/internal/fault"
	"rote/internal/testsite"
)

// browserProcesses lists the processes that a Rote of this test has started, by the home that they inherit.
func browserProcesses(t *testing.T, r *rote, kind string) (pids []int) {
	for _, path := range must(filepath.Glob("/proc/[0-9]*"))(t) {
		command, _ := os.ReadFile(path + "/cmdline")
		environment, _ := os.ReadFile(path + "/environ")
		pid := must(strconv.Atoi(filepath.Base(path)))(t)
		isOurs := bytes.Contains(command, []byte(r.home)) || bytes.Contains(environment, []byte(r.home))
		if isOurs && pid != r.process.Process.Pid && bytes.Contains(command, []byte(kind)) {
			pids = append(pids, pid)
		}
	}
	return pids
}

func awaitExit(t *testing.T, pids []int) {
	t.Helper()
	for _, pid := range pids {
		fd, err := unix.PidfdOpen(pid, 0)
		if err != nil {
			continue
		}
		ready, err := 0, error(unix.EINTR)
		for err == unix.EINTR { //nolint:errorlint // Poll gives a bare errno.
			ready, err = unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}, int(time.Minute.Milliseconds()))
		}
		_ = unix.Close(fd)
		if ready == 0 {
			command, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/cmdline")
			t.Errorf("process %d is still there: %.200q", pid, command)
		}
	}
}

func TestNoBrowserOutlivesRote(t *testing.T) {
	for name, c := range map[string]struct {
		end  func(*rote) error
		want string
	}{
		"the input ends": {func(r *rote) error { return r.stdin.Close() }, "stopped: done unknown"},
		"SIGTERM":        {func(r *rote) error { return r.process.Process.Signal(syscall.SIGTERM) }, "stopped: done unknown"},
		"SIGKILL":        {func(r *rote) error { return r.process.Process.Kill() }, "failed: done unknown"},
	} {
		t.Run(name, func(t *testing.T) {
			site := testsite.New(t)
			url, _ := gatedForm(site)
			r := startRote(t)
			r.do("run_macro", object{"id": r.create(leads(url, "Ana", "slow", "Cho")), "wait": false})
			site.Await(2)
			pids := browserProcesses(t, r, "")
			if len(pids) < 3 {
				t.Fatalf("the browser has the processes %v", pids)
			}
			check(t, c.end(r))
			_ = r.wait()
			awaitExit(t, pids)

			next := startRoteIn(t, r.home)
			next.run("run_status", nil, c.want)
			equal(t, "notice", next.run("run_macro", object{"id": "Leads", "mode": "once"}, "done: done").Notice, "")
			site.Expect("name=Ana", "name=slow", "name=Ana")
		})
	}
}

func TestACrashIsTypedAndTheNextCallWorks(t *testing.T) {
	for name, c := range map[string]struct {
		process string
		code    fault.Code
		want    string
	}{
		"tab":     {"--type=renderer", fault.PageCrashed, "failed: unknown done"},
		"browser": {"--remote-debugging-pipe", fault.Disconnected, "failed: unknown"},
	} {
		t.Run(name, func(t *testing.T) {
			site := testsite.New(t)
			site.Handle("/check", func(w http.ResponseWriter, r *http.Request) {
				site.WritePage(w, `<img src="/answer?record=shown">`+map[bool]string{true: "Saved"}[r.PostFormValue("name") != "stuck"])
			})
			// A spare renderer could become the next row's before it is killed in its turn.
			r := startRote(t, "--browser-arg=--disable-features=SpareRendererForSitePerProcess")
			m := leads(site.Page("/", strings.Replace(leadForm, "/submit", "/check", 1)), "stuck", "Ben")
			m["steps"].([]object)[2]["options"] = object{"timeoutMs": 60_000}
			id := r.create(m)
			r.do("run_macro", object{"id": id, "wait": false})
			site.Await(1)
			for _, pid := range browserProcesses(t, r, c.process) {
				_ = syscall.Kill(pid, syscall.SIGKILL)
			}
			equal(t, "code", r.run("run_status", object{"timeoutSeconds": 60}, c.want).Results[0].Error.Code, c.code)
			r.run("run_macro", object{"id": id, "data": []object{{"name": "Cho"}}}, "done: done")
		})
	}
}

func TestACrashedTabIsNotPassedOverAndCanBeNavigated(t *testing.T) {
	site := testsite.New(t)
	url := site.Page("/", leadForm)
	r := startRote(t)
	r.open(url)
	tab := r.open(url)
	crashed := browserProcesses(t, r, "--type=renderer")
	for _, pid := range crashed {
		_ = syscall.Kill(pid, syscall.SIGKILL)
	}
	awaitExit(t, crashed)
	r.refuses("tab-click", named("Save"), fault.PageCrashed, "tab 2")
	r.refuses("snapshot", nil, fault.PageCrashed, "tab 2")
	r.do("tab-navigate", object{"tabId": tab, "url": url})
	r.do("tab-click", named("Save"))
	site.Expect("name=")
}
