package store

import "time"

// Runner is a machine that takes tasks.
type Runner struct {
	ID     string   `json:"id"`
	Name   string   `json:"name"`
	Labels []string `json:"labels"`
	Slots  int      `json:"slots"`
	// Projects, unless it is empty, holds the ids of the only ones that the runner serves.
	Projects []string `json:"projects,omitempty"`
	Version  string   `json:"version,omitempty"`
	// IsPrivate is set for one that takes only the tasks that name it.
	IsPrivate  bool `json:"private,omitempty"`
	IsDraining bool `json:"draining,omitempty"`
}

// KnownRunner is a runner with its key's user and its last call.
type KnownRunner struct {
	Runner
	UserID string
	SeenAt time.Time
}

const runnerColumns = `user_id, seen_at, body`

func runnerFields(r *KnownRunner) []any {
	return []any{&r.UserID, fromMillis{&r.SeenAt}, fromJSON{&r.Runner}}
}

// SetRunner adds or renews one, and reports false if its id is another user's.
func (t *Tx) SetRunner(r KnownRunner) bool {
	return scalar[string](t, `INSERT INTO runners (id, user_id, seen_at, body) VALUES ($1, $2, $3, $4)
		ON CONFLICT (id) DO UPDATE SET seen_at = excluded.seen_at, body = excluded.body WHERE runners.user_id = excluded.user_id RETURNING id`,
		r.ID, r.UserID, r.SeenAt.UnixMilli(), t.json(r.Runner)) != ""
}

// Runner gives one.
func (t *Tx) Runner(id string) (KnownRunner, bool) {
	return first(t, runnerFields, `SELECT `+runnerColumns+` FROM runners WHERE id = $1`, id)
}

// LockRunner has whoever else would give the runner a task, or remove it, wait until the transaction ends.
func (t *Tx) LockRunner(id string) { t.exec(`UPDATE runners SET seen_at = seen_at WHERE id = $1`, id) }

// Runners lists those that have called in since a time.
func (t *Tx) Runners(since time.Time) []KnownRunner {
	return all(t, runnerFields, `SELECT `+runnerColumns+` FROM runners WHERE seen_at >= $1 ORDER BY id`, since.UnixMilli())
}

// ForgetRunners removes the others.
func (t *Tx) ForgetRunners(since time.Time) {
	t.exec(`DELETE FROM runners WHERE seen_at < $1`, since.UnixMilli())
}

// CountRunners counts a user's.
func (t *Tx) CountRunners(userID string) int {
	return scalar[int](t, `SELECT count(*) FROM runners WHERE user_id = $1`, userID)
}

// DeleteRunner leaves its tasks as they are.
func (t *Tx) DeleteRunner(id string) { t.exec(`DELETE FROM runners WHERE id = $1`, id) }

// Lane is the tests of a run that one call has queued.
type Lane struct {
	ID, ProjectID, RunID string
	Labels               []string
	// ClosesRun has the run closed after the lane's last test, if no result is pending then.
	ClosesRun bool
	ServedAt  time.Time
	// Author has queued its tasks.
	Author string
	// Next is the id of its first task that is queued, and Held counts those that runners have.
	Next      string
	Held      int
	IsRunOver bool
}

// AddLane adds one with no tasks.
func (t *Tx) AddLane(l Lane) {
	t.exec(`INSERT INTO lanes (id, project_id, run_id, labels, closes_run) VALUES ($1, $2, $3, $4, $5)`, l.ID, l.ProjectID, l.RunID, t.json(l.Labels), l.ClosesRun)
}

// Lanes lists those of a run or, with no id, of all runs, the oldest run's first.
func (t *Tx) Lanes(runID string) []Lane {
	q := new(query).add(`SELECT l.id, l.project_id, run_id, labels, closes_run, served_at,
		COALESCE((SELECT author FROM tasks WHERE lane_id = l.id LIMIT 1), ''),
		COALESCE((SELECT id FROM tasks WHERE lane_id = l.id AND state = 'queued' ORDER BY number LIMIT 1), ''),
		(SELECT count(*) FROM tasks WHERE lane_id = l.id AND state IN ('running', 'stopping')), r.ended_at > 0
		FROM lanes l JOIN test_runs r ON r.id = run_id`)
	if runID != "" {
		q.add(`WHERE run_id = ?`, runID)
	}
	q.add(`ORDER BY r.created_at, l.id`)
	return all(t, func(l *Lane) []any {
		return []any{&l.ID, &l.ProjectID, &l.RunID, fromJSON{&l.Labels}, &l.ClosesRun, fromMillis{&l.ServedAt}, &l.Author, &l.Next, &l.Held, &l.IsRunOver}
	}, q.text, q.args...)
}

// ServeLane notes that a lane has had its turn.
func (t *Tx) ServeLane(id string, at time.Time) {
	t.exec(`UPDATE lanes SET served_at = $1 WHERE id = $2`, at.UnixMilli(), id)
}

// ClearLane removes the tasks of a lane that are queued.
func (t *Tx) ClearLane(id string) {
	t.exec(`DELETE FROM tasks WHERE lane_id = $1 AND state = 'queued'`, id)
}

// DeleteLane removes a lane if it has no tasks, and reports whether it has done so.
func (t *Tx) DeleteLane(id string) bool {
	return scalar[string](t, `DELETE FROM lanes WHERE id = $1 AND NOT EXISTS (SELECT 1 FROM tasks WHERE lane_id = $1) RETURNING id`, id) != ""
}
