package store

import "time"

// TaskKind says what a runner is to do.
type TaskKind string

// The kinds.
const (
	TestTask       TaskKind = "test"
	ValidationTask TaskKind = "validation"
	ProofTask      TaskKind = "proof"
	SessionTask    TaskKind = "session"
)

// TaskState says how far a task has come.
type TaskState string

const (
	// TaskQueued is a task's first state. It returns there when its runner hands it back or falls silent.
	TaskQueued TaskState = "queued"
	// TaskRunning is entered when a runner takes the task, with a lease that it must renew.
	TaskRunning TaskState = "running"
	// TaskStopping is for one whose outcome is no longer wanted. It keeps its slot while its cleanups run.
	TaskStopping TaskState = "stopping"
	// TaskEnded keeps an answer, or why a session has ended, for a while. A test's task is deleted instead.
	TaskEnded TaskState = "ended"
)

// Terms say who may take a task, and how it is to be done.
type Terms struct {
	Labels []string `json:"labels,omitempty"`
	// Runners, unless it is empty, holds the ids of the only ones that may take it.
	Runners       []string `json:"runners,omitempty"`
	Title         string   `json:"title,omitempty"`
	EnvironmentID string   `json:"environmentId,omitempty"`
	Version       int      `json:"version,omitempty"`
	Retries       int      `json:"retries,omitempty"`
	NoRepair      bool     `json:"noRepair,omitempty"`
	UpToStep      int      `json:"upToStep,omitempty"`
}

// Task is work for a runner.
type Task struct {
	ID                               string
	Kind                             TaskKind
	State                            TaskState
	ProjectID, LaneID, RunID, TestID string
	Number                           int
	// Prior is the Stamp of the test's result as it was queued.
	Prior string
	// IsUrgent puts it before all lanes.
	IsUrgent       bool
	Author, Digest string
	Terms

	// Ticket is that of the call with which the runner took it, and Attempt counts those calls.
	RunnerID, Ticket string
	Attempt          int
	// Losses counts the runners that fell silent with it.
	Losses int
	// Reason says why it is stopping or has ended.
	Reason string
	// UsedAt is the time of a session's last command or answer, or at which a task has ended.
	CreatedAt, TakenAt, UsedAt, LeaseUntil time.Time
}

// Stamp changes when a result is replaced, and not when only its note is.
func (r Result) Stamp() string { return string(r.Status) + r.ExecutionID }

// stillWanted holds for a task k whose test has no other result than when it was queued.
const stillWanted = `EXISTS (SELECT 1 FROM test_results r WHERE r.run_id = k.run_id AND r.test_id = k.test_id AND r.status || r.execution_id = k.prior)`

func millisOf(at time.Time) int64 {
	if at.IsZero() {
		return 0
	}
	return at.UnixMilli()
}

// AddTask queues one.
func (t *Tx) AddTask(k Task) {
	t.exec(`INSERT INTO tasks (id, kind, state, project_id, lane_id, run_id, test_id, number, prior, is_urgent, author, digest, terms, created_at)
		VALUES ($1, $2, 'queued', $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13)`,
		k.ID, string(k.Kind), k.ProjectID, k.LaneID, k.RunID, k.TestID, k.Number, k.Prior, k.IsUrgent, k.Author, k.Digest, t.json(k.Terms), millisOf(k.CreatedAt))
}

// SetTask saves what can change of a task that has been locked.
func (t *Tx) SetTask(k Task) {
	t.exec(`UPDATE tasks SET state = $1, is_urgent = $2, runner_id = $3, ticket = $4, attempt = $5, losses = $6, reason = $7, taken_at = $8, used_at = $9, lease_until = $10 WHERE id = $11`,
		string(k.State), k.IsUrgent, k.RunnerID, k.Ticket, k.Attempt, k.Losses, k.Reason, millisOf(k.TakenAt), millisOf(k.UsedAt), millisOf(k.LeaseUntil), k.ID)
}

const (
	taskColumns = `id, kind, state, project_id, lane_id, run_id, test_id, number, prior, is_urgent, author, digest, terms,
		runner_id, ticket, attempt, losses, reason, created_at, taken_at, used_at, lease_until`
	selectTasks = `SELECT ` + taskColumns + ` FROM tasks k `
)

func taskFields(k *Task) []any {
	return []any{
		&k.ID, &k.Kind, &k.State, &k.ProjectID, &k.LaneID, &k.RunID, &k.TestID, &k.Number, &k.Prior, &k.IsUrgent, &k.Author, &k.Digest, fromJSON{&k.Terms},
		&k.RunnerID, &k.Ticket, &k.Attempt, &k.Losses, &k.Reason, fromMillis{&k.CreatedAt}, fromMillis{&k.TakenAt}, fromMillis{&k.UsedAt}, fromMillis{&k.LeaseUntil},
	}
}

// Task gives one.
func (t *Tx) Task(id string) (Task, bool) {
	return first(t, taskFields, selectTasks+`WHERE id = $1`, id)
}

// LockTask gives a task as it will stay until the transaction ends. The lock of its project or its runner comes first.
func (t *Tx) LockTask(id string) (Task, bool) {
	return first(t, taskFields, `UPDATE tasks SET attempt = attempt WHERE id = $1 RETURNING `+taskColumns, id)
}

// DeleteTask takes a session's commands along.
func (t *Tx) DeleteTask(id string) { t.exec(`DELETE FROM tasks WHERE id = $1`, id) }

// RenewLease reports false if the runner no longer has that attempt.
func (t *Tx) RenewLease(id, runnerID string, attempt int, until time.Time) bool {
	return scalar[string](t, `UPDATE tasks SET lease_until = $1 WHERE id = $2 AND runner_id = $3 AND attempt = $4 RETURNING id`, until.UnixMilli(), id, runnerID, attempt) != ""
}

// TasksOfRunner lists those that a runner has.
func (t *Tx) TasksOfRunner(id string) []Task {
	return all(t, taskFields, selectTasks+`WHERE runner_id = $1`, id)
}

// HeldTasks lists those that any runner has, in the order in which they were taken.
func (t *Tx) HeldTasks() []Task {
	return all(t, taskFields, selectTasks+`WHERE state IN ('running', 'stopping') ORDER BY taken_at, id`)
}

// UrgentTasks lists those that are queued before all lanes, the oldest first.
func (t *Tx) UrgentTasks() []Task {
	return all(t, taskFields, selectTasks+`WHERE state = 'queued' AND is_urgent = TRUE ORDER BY created_at, number, id`)
}

// Errands lists the tasks that are of no run, the oldest first.
func (t *Tx) Errands() []Task {
	return all(t, taskFields, selectTasks+`WHERE lane_id = '' ORDER BY created_at, id`)
}

// OvertakenTasks lists the tests that are running though their run has ended, or they have got a result otherwise.
func (t *Tx) OvertakenTasks() []Task {
	return all(t, taskFields, selectTasks+`WHERE state = 'running' AND run_id <> ''
		AND (NOT `+stillWanted+` OR (SELECT ended_at FROM test_runs WHERE id = k.run_id) > 0)`)
}

// QueuedInLane gives the ids of a lane's first tasks.
func (t *Tx) QueuedInLane(laneID string, limit int) []string {
	return all(t, whole[string], `SELECT id FROM tasks WHERE lane_id = $1 AND state = 'queued' ORDER BY number LIMIT $2`, laneID, limit)
}

// DropOvertaken removes a run's queued tests that have got a result otherwise.
func (t *Tx) DropOvertaken(runID string) {
	t.exec(`DELETE FROM tasks AS k WHERE run_id = $1 AND run_id <> '' AND state = 'queued' AND NOT `+stillWanted, runID)
}

// TestsWithTasks gives the ids of a run's tests that are queued or with a runner.
func (t *Tx) TestsWithTasks(runID string) []string {
	return all(t, whole[string], `SELECT test_id FROM tasks WHERE run_id = $1 AND run_id <> ''`, runID)
}

// QueuedTests gives the ids of a run's tests that wait for a runner.
func (t *Tx) QueuedTests(runID string) []string {
	return all(t, whole[string], `SELECT test_id FROM tasks k WHERE run_id = $1 AND run_id <> '' AND state = 'queued' AND `+stillWanted+` ORDER BY number`, runID)
}

// CountQueued counts all tasks that wait for a runner.
func (t *Tx) CountQueued() int {
	return scalar[int](t, `SELECT count(*) FROM tasks WHERE state = 'queued'`)
}

// SetPayload keeps what is too large to read with each look at a task.
func (t *Tx) SetPayload(id string, value any) {
	t.exec(`UPDATE tasks SET payload = $1 WHERE id = $2`, t.json(value), id)
}

// Payload reads that.
func (t *Tx) Payload(id string, into any) {
	first(t, func(*struct{}) []any { return []any{fromJSON{into}} }, `SELECT payload FROM tasks WHERE id = $1`, id)
}
