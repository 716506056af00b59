package e2e

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"rote/internal/fault"
	"rote/internal/jobs"
)

func TestResumeGoesOnAndLeavesAnUnknownRowUntilAsked(t *testing.T) {
	t.Parallel()
	d, r := newDesk(t), startRote(t)
	m := d.macro()
	m["steps"].([]object)[0]["value"] = "{{name}}{{suffix}}"
	id := r.create(m)
	r.refuses("run_macro", object{"id": id, "resume": true}, fault.NotFound, "no run to resume")
	d.refuse("Ben-Wombat")
	data := rowsOf("Ana", "Ben", "Quokka", "Dev")
	r = r.killedAt(d.hang("Quokka-Wombat", false), object{"id": id, "data": data, "vars": object{"suffix": "-Wombat"}})
	cutOff := r.run("run_status", nil, "failed: done failed unknown")
	equal(t, "rows left", cutOff.RowsLeft, 1)
	expectNoLeakIn(t, filepath.Join(r.home, "inputs"))

	r.refuses("run_macro", object{"id": id, "resume": true, "data": data[1:]}, fault.Conflict, "differs")
	r.refuses("run_macro", object{"id": id, "resume": true, "rows": "4"}, fault.InvalidArgument, "keeps its range")
	equal(t, "run", r.run("run_macro", object{"id": id, "resume": true}, "failed: done failed unknown done").RunID, cutOff.RunID)
	r.run("run_macro", object{"id": id, "resume": true, "data": data}, "failed: done failed unknown done")
	d.Expect("Ana-Wombat", "Dev-Wombat")

	retried := r.run("run_macro", object{"id": id, "retryRows": "failed"}, "failed: done done unknown done")
	contains(t, strings.Join(retried.Results[1].Warnings, ""), "an earlier try had acted")
	r.run("run_macro", object{"id": id, "resume": true, "retryRows": []int{1, 3}}, "done: done done done done")
	d.Expect("Ana-Wombat", "Dev-Wombat", "Ben-Wombat", "Quokka-Wombat")
	equal(t, "the kept files", len(must(os.ReadDir(filepath.Join(r.home, "inputs", cutOff.RunID)))(t)), 1)
}

func TestResumeRefusesALiveRunAndAProfileInUse(t *testing.T) {
	t.Parallel()
	d, first := newDesk(t), startRote(t)
	id, came := first.create(d.macro("Ana", "Ben")), d.hang("Ana", true)
	first.do("run_macro", object{"id": id, "wait": false})
	<-came
	second := startRoteIn(t, first.home)
	second.refuses("run_macro", object{"id": id, "resume": true}, fault.Conflict, "still under way")
	first.run("stop_run", nil, "stopped: unknown")
	second.refuses("run_macro", object{"id": id, "resume": true}, fault.Conflict, "signed out")
	check(t, first.stdin.Close())
	check(t, first.wait())
	second.run("run_macro", object{"id": id, "resume": true}, "failed: unknown done")
	d.Expect("Ana", "Ben")
}

func TestConfirmSettlesWhatWasCutOff(t *testing.T) {
	t.Parallel()
	d, r := newDesk(t), startRote(t)
	id := r.create(d.confirming(d.macro("stored", "lost", "last")))
	stored, lost := d.hang("stored", true), d.hang("lost", false)
	r = r.killedAt(stored, object{"id": id})
	r = r.killedAt(lost, object{"id": id, "resume": true})
	contains(t, r.run("run_status", nil, "failed: done unknown").Results[0].Warnings[0], "found the row")

	// Neither an error page nor a login page shows that the row is missing.
	set(d, &d.listStatus, http.StatusServiceUnavailable)
	contains(t, r.run("run_macro", object{"id": id, "resume": true}, "failed: done unknown done").Results[1].Warnings[0], "error page")
	set(d, &d.listStatus, http.StatusOK)
	d.expire()
	contains(t, r.run("run_macro", object{"id": id, "resume": true}, "failed: done unknown done").Results[1].Warnings[0], "password")
	set(d, &d.session, "")
	r.run("run_macro", object{"id": id, "resume": true}, "done: done done done")
	d.Expect("stored", "last", "lost")
}

func TestConfirmSettlesAServerErrorAtOnce(t *testing.T) {
	t.Parallel()
	d, r := newDesk(t), startRote(t)
	for name, stores := range map[string]bool{"stored": true, "lost": false} {
		d.once(name, func(w http.ResponseWriter, _ *http.Request, store func()) {
			if stores {
				store()
			}
			http.Error(w, "Oops", http.StatusBadGateway)
		})
	}
	m := d.confirming(d.macro("stored", "lost"))
	m["steps"] = m["steps"].([]object)[:2]
	id := r.create(m)
	contains(t, r.run("run_macro", object{"id": id}, "failed: done failed").Results[1].Error.Message, "did not find the row")
	// Someone keys it in by hand, and the retry looks first.
	d.Record("lost")
	r.run("run_macro", object{"id": id, "retryRows": "failed"}, "done: done done")
	d.Expect("stored", "lost")
}

func TestAKeySendsOnlyWhatIsNew(t *testing.T) {
	t.Parallel()
	d, dir := newDesk(t), t.TempDir()
	r := startRote(t, "--files", dir)
	m := d.macro()
	m["dataSource"] = object{"type": "file", "key": "id", "path": writeFile(t, dir, "a.csv", "ID,Name\n01,Ana\n02,Bne\n03,Cho\n01,Ana\n04,Dev\n")}
	id := r.create(m)
	d.refuse("Bne")
	r = r.killedAt(d.hang("Cho", false), object{"id": id})

	sheet := func(cells ...string) (rows []object) {
		for _, cell := range cells {
			key, name, _ := strings.Cut(cell, "=")
			rows = append(rows, object{"Name": name, "id": key})
		}
		return rows
	}
	r.refuses("run_macro", object{"id": id, "data": sheet("05=Eve", "05=Eva")}, fault.InvalidArgument, "rows 1 and 2 of the data differ")
	r.refuses("run_macro", object{"id": id, "data": sheet("05=Eve", " =Eva")}, fault.InvalidArgument, "row 2 of the data has nothing")
	r.refuses("run_macro", object{"id": id, "data": rowsOf("Eve")}, fault.InvalidArgument, `the key is the column "id"`)
	corrected := sheet("05=Eve", "03=Cho", "02=Ben", " 01=Ana", "05=Eve", "1=Fay")
	got := r.run("run_macro", object{"id": id, "resume": true, "data": corrected, "parallel": 2}, "failed: done unknown done skipped skipped done")
	equal(t, "code", got.Results[3].Error.Code, jobs.AlreadyDone)
	d.expectInAnyOrder(t, "Ana", "Ben", "Eve", "Fay")

	r.run("run_macro", object{"id": id, "data": corrected, "retryRows": "unknown"}, "done: skipped done skipped skipped skipped skipped")
	// The first run has rows left, some of which later runs have sent.
	runs := call[struct{ Runs []report }](r, "list_runs", nil).Runs
	r.run("run_macro", object{"id": id, "runId": runs[len(runs)-1].RunID, "retryRows": "failed,unknown"}, "done: done skipped skipped skipped done")
	d.expectInAnyOrder(t, "Ana", "Ben", "Cho", "Dev", "Eve", "Fay")
}

func TestAKeysFailureDoesNotSettleWhatAnotherRunMayHaveSent(t *testing.T) {
	t.Parallel()
	d, r := newDesk(t), startRote(t)
	m := d.macro("Ana")
	m["steps"] = m["steps"].([]object)[:2]
	id := r.create(m)
	answered := func(status int, key, want string) report {
		d.once("Ana", func(w http.ResponseWriter, _ *http.Request, _ func()) { http.Error(w, "Oops", status) })
		r.do("update_macro", object{"id": id, "dataSource": object{"type": "inline", "columns": []string{"name"}, "rows": [][]string{{"Ana"}}, "key": key}})
		return r.run("run_macro", object{"id": id}, want)
	}
	first := answered(http.StatusBadRequest, "name", "failed: failed")
	answered(http.StatusBadGateway, "", "failed: unknown")
	answered(http.StatusBadRequest, "name", "failed: failed")
	r.run("run_macro", object{"id": id, "runId": first.RunID, "retryRows": "failed"}, "failed: unknown")
	d.Expect()
}
