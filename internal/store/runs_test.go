package store

import (
	"fmt"
	"maps"
	"testing"
)

func TestAQuestionTakesOneAnswerAndOnlyItsOwn(t *testing.T) {
	onBoth(t, func(t *testing.T, open func() *Store) {
		ctx := t.Context()
		owner, other := open(), open()
		check(t, owner.AddRun(ctx, Run{ID: "run_1"}))
		answer := func(question int, text string, want bool) {
			t.Helper()
			if taken, err := other.SetAnswer(ctx, "run_1", question, []byte(text)); taken != want || err != nil {
				t.Errorf("the answer %q: taken is %v (%v), want %v", text, taken, err, want)
			}
		}
		answer(0, "before any question", false)
		check(t, owner.SetQuestion(ctx, "run_1", []byte("first"), nil))
		answer(1, "in time", true)
		answer(1, "a second one", false)
		if run, err := owner.Run(ctx, "run_1"); err != nil || run.Status != Running || string(run.Answer) != "in time" {
			t.Errorf("the owner sees %+v (%v)", run, err)
		}
		check(t, owner.SetQuestion(ctx, "run_1", []byte("second"), nil))
		answer(1, "for the question before", false)
		if run, err := owner.Run(ctx, "run_1"); err != nil || run.Status != Waiting || len(run.Answer) > 0 {
			t.Errorf("the owner sees %+v (%v)", run, err)
		}
	})
}

func TestARunEndsOnceAndSettlesTheRowsThatWereSending(t *testing.T) {
	onBoth(t, func(t *testing.T, open func() *Store) {
		ctx, s := t.Context(), open()
		check(t, s.AddRun(ctx, Run{ID: "run_1"}))
		check(t, s.SetRows(ctx, "run_1", Row{Number: 1, Status: RowSending, Result: []byte("1")}))
		check(t, s.SetRows(ctx, "run_1", Row{Number: 1, Status: "done", Result: []byte("1")}))
		check(t, s.SetRows(ctx, "run_1", Row{Number: 2, Status: RowSending, Result: []byte("2")}))
		expectCounts := func(want map[string]int) {
			t.Helper()
			if got, err := s.CountRows(ctx, "run_1"); err != nil || !maps.Equal(got, want) {
				t.Errorf("the counts are %v (%v), want %v", got, err, want)
			}
		}
		expectCounts(map[string]int{"done": 1})
		check(t, s.EndRun(ctx, Run{ID: "run_1", Status: Stopped}, "unknown"))
		check(t, s.EndRun(ctx, Run{ID: "run_1", Status: Failed}, "unknown"))
		expectCounts(map[string]int{"done": 1, "unknown": 1})
		if run, err := s.Run(ctx, "run_1"); err != nil || run.Status != Stopped || run.EndedAt.IsZero() {
			t.Errorf("the run is %+v (%v)", run, err)
		}
		if live, err := s.LiveRuns(ctx); err != nil || len(live) > 0 {
			t.Errorf("live runs: %+v (%v)", live, err)
		}
	})
}

func TestRowsComeInOrderByPageAndStatus(t *testing.T) {
	onBoth(t, func(t *testing.T, open func() *Store) {
		ctx, s := t.Context(), open()
		check(t, s.AddRun(ctx, Run{ID: "run_1"}))
		for row, status := range map[int]string{10: "done", 2: "failed", 1: "done", 3: RowSending, 9: "failed"} {
			check(t, s.SetRows(ctx, "run_1", Row{Number: row, Status: status, Result: fmt.Append(nil, row)}))
		}
		for _, c := range []struct {
			from, limit  int
			status, want string
		}{{0, 9, "", "[1 2 9 10]"}, {2, 2, "", "[2 9]"}, {0, 9, "failed", "[2 9]"}, {11, 9, "", "[]"}} {
			rows, err := s.Rows(ctx, "run_1", c.from, c.status, c.limit)
			if got := fmt.Sprintf("%s", rows); err != nil || got != c.want {
				t.Errorf("%+v gives %s (%v)", c, got, err)
			}
		}
	})
}

func TestTheLatestRunIsTheOneAddedLast(t *testing.T) {
	ctx, s := t.Context(), openIn(t, t.TempDir())
	id := add(t, s, noting("Often", ""))
	for _, run := range []string{"run_b", "run_c", "run_a"} {
		check(t, s.AddRun(ctx, Run{ID: run, MacroID: id}))
	}
	_, err := s.exec(ctx, `UPDATE runs SET started_at = 1000`)
	check(t, err)
	if runs, err := s.Runs(ctx, 2); err != nil || len(runs) != 2 || runs[0].ID != "run_a" || runs[1].ID != "run_c" {
		t.Errorf("of runs begun in one millisecond, the latest are %+v (%v)", runs, err)
	}
	if list, err := s.Macros(ctx); err != nil || list[0].LastRunID != "run_a" {
		t.Errorf("the macro is %+v (%v)", list, err)
	}
}
