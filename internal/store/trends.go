package store

import (
	"strings"

	"rote/internal/suite"
)

// CountByFolder counts the tests that are not archived by the folder that holds them directly. "" is the project's top.
func (t *Tx) CountByFolder(projectID string) map[string]int {
	return mapOf(all(t, pairFields[string, int], `SELECT folder_id, count(*) FROM tests WHERE project_id = $1 AND NOT archived GROUP BY folder_id`, projectID))
}

// CountTestRepairs counts a project's repairs that have a status.
func (t *Tx) CountTestRepairs(projectID, status string) int {
	return scalar[int](t, `SELECT count(*) FROM test_repairs WHERE project_id = $1 AND status = $2`, projectID, status)
}

// RunTotals adds up the results of a run.
type RunTotals struct {
	// Flaky counts those that passed only on a retry.
	Flaky int `json:"flaky"`
	// DurationMs is the time of all executions, as if one had run after another.
	DurationMs int64 `json:"durationMs"`
}

// RunTotals gives those of one run.
func (t *Tx) RunTotals(runID string) RunTotals {
	totals, _ := first(t, func(r *RunTotals) []any { return []any{&r.Flaky, &r.DurationMs} },
		`SELECT count(*) FILTER (WHERE flaky), CAST(coalesce(sum(duration_ms), 0) AS BIGINT) FROM test_results WHERE run_id = $1`, runID)
	return totals
}

// RunsWithResults lists the runs in which a test has passed, failed or been blocked, the newest first. The environment is optional.
func (t *Tx) RunsWithResults(projectID, environmentID string, limit int) []TestRun {
	q := new(query).add(selectTestRuns+`WHERE project_id = ? AND EXISTS (SELECT 1 FROM test_results r WHERE r.run_id = test_runs.id AND r.status IN (?, ?, ?))`,
		projectID, string(suite.Passed), string(suite.Failed), string(suite.Blocked))
	if environmentID != "" {
		q.add(`AND environment_id = ?`, environmentID)
	}
	q.add(`ORDER BY serial DESC LIMIT ?`, limit)
	return all(t, testRunFields, q.text, q.args...)
}

// SlowestResults lists the results of a run that have an execution, the slowest first.
func (t *Tx) SlowestResults(runID string, limit int) []Result {
	return all(t, resultFields, `SELECT `+resultColumns+` FROM test_results WHERE run_id = $1 AND duration_ms > 0 ORDER BY duration_ms DESC, number LIMIT $2`, runID, limit)
}

// Flakiness says how steady a test has been in some runs.
type Flakiness struct {
	TestCaseID string `json:"testCaseId"`
	Title      string `json:"title"`
	// Results counts its executions that passed or failed, and Retried those that passed only on a retry.
	Results int `json:"results"`
	Retried int `json:"retried"`
	// Flips counts the changes between passed and failed from one run to the next, at one version and in one environment.
	Flips int `json:"flips"`
}

// Flakiest lists the tests that have passed on a retry in those runs or flipped more than once, the least steady first.
// One flip is a test that broke, or was mended.
func (t *Tx) Flakiest(runIDs []string, limit int) []Flakiness {
	if len(runIDs) == 0 {
		return []Flakiness{}
	}
	marks, ids := strings.TrimSuffix(strings.Repeat("?, ", len(runIDs)), ", "), make([]any, len(runIDs))
	for i, id := range runIDs {
		ids[i] = id
	}
	q := new(query).add(`WITH runs AS (SELECT id, environment_id, serial FROM test_runs WHERE id IN (`+marks+`)),`, ids...)
	q.add(`troubled AS (SELECT DISTINCT test_id FROM test_results WHERE run_id IN (SELECT id FROM runs) AND (status = 'failed' OR status = 'passed' AND flaky)),
		outcomes AS (SELECT r.test_id, flaky, status, lag(status) OVER (PARTITION BY r.test_id, version, environment_id ORDER BY runs.serial) AS previous
			FROM troubled CROSS JOIN runs CROSS JOIN test_results r
			WHERE r.run_id = runs.id AND r.test_id = troubled.test_id AND status IN ('passed', 'failed') AND execution_id <> ''),
		counted AS (SELECT test_id, count(*) AS results, count(*) FILTER (WHERE flaky) AS retried, count(*) FILTER (WHERE status <> previous) AS flips
			FROM outcomes GROUP BY test_id)
		SELECT id, title, results, retried, flips FROM counted JOIN tests ON id = test_id WHERE NOT archived AND (retried > 0 OR flips > 1)
		ORDER BY retried + flips DESC, results, title_key, id LIMIT ?`, limit)
	return all(t, func(f *Flakiness) []any { return []any{&f.TestCaseID, &f.Title, &f.Results, &f.Retried, &f.Flips} }, q.text, q.args...)
}
