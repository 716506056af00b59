package store

import (
	"encoding/json"
	"maps"
	"slices"
	"time"

	"rote/internal/suite"
)

// Execution is an execution with what it was of. With no RunID it is a trial.
type Execution struct {
	suite.Execution
	TestCaseID    string `json:"testCaseId"`
	Version       int    `json:"version"`
	EnvironmentID string `json:"environmentId"`
	RunID         string `json:"runId,omitempty"`
}

// AddExecution keeps one that ended at the given time.
func (t *Tx) AddExecution(projectID string, e Execution, at time.Time) {
	t.exec(`INSERT INTO executions (id, project_id, serial, test_id, version, environment_id, run_id, status, flaky, created_at, body)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)`,
		e.ID, projectID, t.serial, e.TestCaseID, e.Version, e.EnvironmentID, e.RunID, string(e.Status), e.Flaky, at.UnixMilli(), t.json(e))
	took := e.DurationMs
	for _, try := range e.Earlier {
		took += try.DurationMs
	}
	t.exec(`UPDATE test_results SET duration_ms = $1 WHERE run_id = $2 AND test_id = $3`, took, e.RunID, e.TestCaseID)
}

func executionFields(e *Execution) []any { return []any{fromJSON{e}} }

// Execution gives one.
func (t *Tx) Execution(id string) (Execution, bool) {
	return first(t, executionFields, `SELECT body FROM executions WHERE id = $1`, id)
}

// Verdict is one entry of a test's history.
type Verdict struct {
	Status        suite.Status
	Flaky         bool
	Version       int
	EnvironmentID string
}

// History lists a test's executions in runs and the results that were recorded without one, the newest first.
func (t *Tx) History(testID string, limit int) []Verdict {
	return all(t, func(v *Verdict) []any { return []any{&v.Status, &v.Flaky, &v.Version, &v.EnvironmentID, new(int64)} }, `
		SELECT status, flaky, version, environment_id, serial FROM executions WHERE test_id = $1 AND run_id <> ''
		UNION ALL SELECT r.status, flaky, version, environment_id, r.serial FROM test_results r JOIN test_runs ON id = run_id
			WHERE test_id = $1 AND execution_id = '' AND r.serial > 0 AND r.status <> $2
		ORDER BY 5 DESC LIMIT $3`, testID, string(suite.Pending), limit)
}

// ForgetTrials removes some of the trials that ended before a time, and gives them.
func (t *Tx) ForgetTrials(projectID string, before time.Time, limit int) []Execution {
	return all(t, executionFields, `DELETE FROM executions WHERE id IN (
		SELECT id FROM executions WHERE project_id = $1 AND run_id = '' AND created_at < $2 ORDER BY created_at LIMIT $3) RETURNING body`,
		projectID, before.UnixMilli(), limit)
}

// Prints gives a test's fingerprints.
func (t *Tx) Prints(testID string) map[string]json.RawMessage {
	prints := map[string]json.RawMessage{}
	for _, f := range all(t, func(f *Fingerprint) []any { return []any{&f.StepKey, &f.Print} }, `SELECT step_key, print FROM fingerprints WHERE owner = $1`, testID) {
		prints[f.StepKey] = f.Print
	}
	return prints
}

// SetPrints adds or replaces some of a test's fingerprints, and keeps only so many of the newest.
func (t *Tx) SetPrints(testID string, prints map[string]json.RawMessage, keep int) {
	for _, key := range slices.Sorted(maps.Keys(prints)) {
		t.exec(setFingerprint, testID, key, t.json(prints[key]), now())
	}
	if len(prints) > 0 {
		t.exec(`DELETE FROM fingerprints WHERE owner = $1 AND step_key NOT IN (
			SELECT step_key FROM fingerprints WHERE owner = $1 ORDER BY updated_at DESC LIMIT $2)`, testID, keep)
	}
}

// TestRepair is a repair that an execution has proposed. It changes the action if ActionID is set, and else the test.
type TestRepair struct {
	suite.Repair
	Status     string `json:"status"`
	ProjectID  string `json:"projectId"`
	TestCaseID string `json:"testCaseId"`
	Title      string `json:"title"`
	ActionID   string `json:"actionId,omitempty"`
	Label      string `json:"label,omitempty"`
	// ExecutionID and ExecutionStatus tell of the latest execution that proposed it.
	ExecutionID     string       `json:"executionId"`
	ExecutionStatus suite.Status `json:"executionStatus"`
	// Version is that which its review has made of the test or the action.
	Version   int       `json:"version,omitempty"`
	CreatedAt time.Time `json:"createdAt"`
	// Lead is a digest of the commands up to the repaired one. Digest is the same for the same proposal.
	Lead   string `json:"-"`
	Digest string `json:"-"`
}

// OwnerID is the id of what the repair changes.
func (r TestRepair) OwnerID() string {
	if r.ActionID != "" {
		return r.ActionID
	}
	return r.TestCaseID
}

type storedRepair struct {
	*TestRepair
	Lead *string `json:"lead"`
}

// SetTestRepair adds or replaces one.
func (t *Tx) SetTestRepair(r TestRepair) {
	t.exec(`INSERT INTO test_repairs (id, project_id, owner_id, digest, status, created_at, body) VALUES ($1, $2, $3, $4, $5, $6, $7)
		ON CONFLICT (id) DO UPDATE SET status = excluded.status, created_at = excluded.created_at, body = excluded.body`,
		r.ID, r.ProjectID, r.OwnerID(), r.Digest, r.Status, r.CreatedAt.UnixMilli(), t.json(storedRepair{&r, &r.Lead}))
}

const selectTestRepairs = `SELECT digest, body FROM test_repairs `

func testRepairFields(r *TestRepair) []any {
	return []any{&r.Digest, fromJSON{&storedRepair{r, &r.Lead}}}
}

// TestRepair gives one.
func (t *Tx) TestRepair(id string) (TestRepair, bool) {
	return first(t, testRepairFields, selectTestRepairs+`WHERE id = $1`, id)
}

// TestRepairsOf lists those of a test or an action that have a status.
func (t *Tx) TestRepairsOf(ownerID, status string) []TestRepair {
	return all(t, testRepairFields, selectTestRepairs+`WHERE owner_id = $1 AND status = $2 ORDER BY created_at, id`, ownerID, status)
}

// TestRepairs lists the repairs in some projects, the newest first. NameOrID must be an id, and the status is optional.
func (t *Tx) TestRepairs(f ProjectFilter, status string, w Window) []TestRepair {
	q := new(query).add(selectTestRepairs + `WHERE TRUE`)
	if !f.Everyones {
		q.add(`AND project_id IN (SELECT project_id FROM members WHERE user_id = ?)`, f.UserID)
	}
	if f.NameOrID != "" {
		q.add(`AND project_id = ?`, f.NameOrID)
	}
	if status != "" {
		q.add(`AND status = ?`, status)
	}
	if w.After.ID != "" {
		q.add(`AND (created_at, id) < (?, ?)`, w.After.Number, w.After.ID)
	}
	q.add(`ORDER BY created_at DESC, id DESC LIMIT ?`, w.Limit)
	return all(t, testRepairFields, q.text, q.args...)
}
