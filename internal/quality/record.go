package quality

import (
	"cmp"
	"slices"

	"rote/internal/suite"
)

// This file holds the rules that look beyond the test's text: at other tests, at its results and at its proof.

// calmStreak is how many passes in a row, none of them a retry, end a history of flakiness.
const calmStreak = 10

func (r *review) checkDuplicates() {
	likeness := Likeness(r.Case.Test)
	twins := slices.DeleteFunc(slices.Clone(r.Others), func(o Other) bool {
		return likeness == "" || o.Likeness != likeness || (o.ID != "" && o.ID == r.Case.ID)
	})
	slices.SortFunc(twins, func(a, b Other) int { return cmp.Or(cmp.Compare(a.ID, b.ID), cmp.Compare(a.Title, b.Title)) })
	for _, twin := range twins {
		r.report(duplicateTest, suite.Place{}, "Archive one of the two, or change what one of them does.", "The test %s (%s) has the same steps.", r.quote(twin.Title), twin.ID)
	}
}

func (r *review) checkHistory() {
	// A new version is the fix for an old one, and a blocked or skipped result says nothing of the test.
	results := slices.DeleteFunc(slices.Clone(r.History[:min(len(r.History), HistoryDepth)]), func(o Outcome) bool {
		return (o.Version != 0 && r.Case.Version != 0 && o.Version != r.Case.Version) || (o.Status != suite.Passed && o.Status != suite.Failed)
	})
	if slices.IndexFunc(results, func(o Outcome) bool { return o.Flaky || o.Status == suite.Failed }) >= calmStreak {
		return
	}
	retried, mostTurns := 0, 0
	latest, turns := map[string]suite.Status{}, map[string]int{}
	for _, o := range results {
		if o.Flaky {
			retried++
		}
		if before, isKnown := latest[o.Environment]; isKnown && before != o.Status {
			turns[o.Environment]++
		}
		latest[o.Environment], mostTurns = o.Status, max(mostTurns, turns[o.Environment])
	}
	const fix = "Compare the timelines of a failed and a passed execution with get_execution. Then wait for what the failing command needs, or give the test data of its own."
	switch {
	case retried > 0:
		r.report(flakyHistory, suite.Place{}, fix, "The test is flaky: of the last %d results of this version, %d passed only on a retry.", len(results), retried)
	case mostTurns > 1:
		r.report(flakyHistory, suite.Place{}, fix, "The test is flaky: in the last %d results of this version, it went between passing and failing %d times in one environment.", len(results), mostTurns)
	}
}

// checkProof passes over the commands without which a later action failed: the test does not pass without them.
func (r *review) checkProof() {
	if r.Proof == nil {
		return
	}
	for _, left := range r.Proof.Unnoticed {
		// A label may have cut a password short.
		what := "this command"
		if left.Label != "" && len(r.passwords) == 0 {
			what = r.quote(left.Label)
		}
		r.report(unnoticedCommand, left.Place, "Assert what the command brings about, such as the saved value, or remove the command if the test does not need it.",
			"The test still passes without %s, so no assertion notices whether it works.", what)
	}
}
