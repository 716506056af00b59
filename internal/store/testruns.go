package store

import (
	"time"

	"rote/internal/suite"
)

// TestRun is a set of tests at fixed versions, in one environment.
type TestRun struct {
	ID            string    `json:"id"`
	ProjectID     string    `json:"projectId"`
	Name          string    `json:"name"`
	EnvironmentID string    `json:"environmentId"`
	Status        string    `json:"status"`
	Author        string    `json:"author,omitempty"`
	CreatedAt     time.Time `json:"createdAt"`
	EndedAt       time.Time `json:"endedAt,omitzero"`
	Serial        int64     `json:"-"`
}

// Result is what has become of one test of a run.
type Result struct {
	TestCaseID  string       `json:"testCaseId"`
	Title       string       `json:"title"`
	Version     int          `json:"version"`
	Automated   bool         `json:"automated"`
	Status      suite.Status `json:"status"`
	Flaky       bool         `json:"flaky,omitempty"`
	ExecutionID string       `json:"executionId,omitempty"`
	Note        string       `json:"note,omitempty"`
	Author      string       `json:"author,omitempty"`
	RecordedAt  time.Time    `json:"recordedAt,omitzero"`
	// DurationMs is that of the execution, with its earlier tries.
	DurationMs int64 `json:"durationMs,omitempty"`
	// RunID is set only in a test's history.
	RunID  string `json:"runId,omitempty"`
	Number int    `json:"-"`
}

// AddTestRun fixes the versions of the tests, and of all the project's actions. It gives the run's id.
func (t *Tx) AddTestRun(r TestRun, tests []TestInfo) string {
	id := NewID("trn")
	t.exec(`INSERT INTO test_runs (id, project_id, serial, environment_id, name, status, author, created_at) VALUES ($1, $2, $3, $4, $5, $6, $7, $8)`,
		id, r.ProjectID, t.serial, r.EnvironmentID, r.Name, r.Status, r.Author, now())
	t.exec(`INSERT INTO test_run_actions (run_id, action_id, version) SELECT $1, id, version FROM actions WHERE project_id = $2 AND NOT deleted`, id, r.ProjectID)
	for i, test := range tests {
		t.exec(`INSERT INTO test_results (run_id, test_id, number, version, title, automated, status) VALUES ($1, $2, $3, $4, $5, $6, $7)`,
			id, test.ID, i+1, test.Version, test.Title, test.Automated, string(suite.Pending))
	}
	return id
}

const selectTestRuns = `SELECT id, project_id, name, environment_id, status, author, created_at, ended_at, serial FROM test_runs `

func testRunFields(r *TestRun) []any {
	return []any{&r.ID, &r.ProjectID, &r.Name, &r.EnvironmentID, &r.Status, &r.Author, fromMillis{&r.CreatedAt}, fromMillis{&r.EndedAt}, &r.Serial}
}

// TestRun gives a run, if it is the project's.
func (t *Tx) TestRun(projectID, id string) (TestRun, bool) {
	return first(t, testRunFields, selectTestRuns+`WHERE id = $1 AND project_id = $2`, id, projectID)
}

// TestRuns lists runs, the newest first. The status is optional.
func (t *Tx) TestRuns(projectID, status string, w Window) []TestRun {
	q := new(query).add(selectTestRuns+`WHERE project_id = ?`, projectID)
	if status != "" {
		q.add(`AND status = ?`, status)
	}
	if w.After.Number > 0 {
		q.add(`AND serial < ?`, w.After.Number)
	}
	q.add(`ORDER BY serial DESC LIMIT ?`, w.Limit)
	return all(t, testRunFields, q.text, q.args...)
}

// EndTestRun gives the run its last status, and the results that are pending another.
func (t *Tx) EndTestRun(id, status string, pendingBecome suite.Status) {
	t.exec(`UPDATE test_runs SET status = $1, ended_at = $2 WHERE id = $3`, status, now(), id)
	t.exec(`UPDATE test_results SET status = $1 WHERE run_id = $2 AND status = $3`, string(pendingBecome), id, string(suite.Pending))
}

// CountResults counts a run's results by status.
func (t *Tx) CountResults(runID string) map[suite.Status]int {
	return mapOf(all(t, pairFields[suite.Status, int], `SELECT status, count(*) FROM test_results WHERE run_id = $1 GROUP BY status`, runID))
}

const resultColumns = `test_id, title, version, automated, status, flaky, execution_id, note, author, recorded_at, number, duration_ms`

func resultFields(r *Result) []any {
	return []any{&r.TestCaseID, &r.Title, &r.Version, &r.Automated, &r.Status, &r.Flaky, &r.ExecutionID, &r.Note, &r.Author, fromMillis{&r.RecordedAt}, &r.Number, &r.DurationMs}
}

// Result reports false for a test that is not in the run.
func (t *Tx) Result(runID, testID string) (Result, bool) {
	return first(t, resultFields, `SELECT `+resultColumns+` FROM test_results WHERE run_id = $1 AND test_id = $2`, runID, testID)
}

// Results lists a run's, by number. The status is optional.
func (t *Tx) Results(runID string, status suite.Status, w Window) []Result {
	q := new(query).add(`SELECT `+resultColumns+` FROM test_results WHERE run_id = ? AND number > CAST(? AS BIGINT)`, runID, w.After.Number)
	if status != "" {
		q.add(`AND status = ?`, string(status))
	}
	q.add(`ORDER BY number LIMIT ?`, w.Limit)
	return all(t, resultFields, q.text, q.args...)
}

// ResultsOfTest lists those that were recorded for a test in any run, the newest first.
func (t *Tx) ResultsOfTest(testID string, limit int) []Result {
	return all(t, func(r *Result) []any { return append(resultFields(r), &r.RunID) },
		`SELECT `+resultColumns+`, run_id FROM test_results WHERE test_id = $1 AND serial > 0 AND status <> $2 ORDER BY serial DESC LIMIT $3`,
		testID, string(suite.Pending), limit)
}

// SetResult records a result's outcome. Its duration is set by AddExecution, and goes when the execution does.
func (t *Tx) SetResult(runID string, r Result) {
	t.exec(`UPDATE test_results SET status = $1, flaky = $2, execution_id = $3, note = $4, author = $5, serial = $6, recorded_at = $7,
		duration_ms = CASE WHEN $3 = '' THEN 0 ELSE duration_ms END WHERE run_id = $8 AND test_id = $9`,
		string(r.Status), r.Flaky, r.ExecutionID, r.Note, r.Author, t.serial, now(), runID, r.TestCaseID)
}
