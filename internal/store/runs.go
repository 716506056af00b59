package store

import (
	"context"
	"database/sql"
	"time"

	"rote/internal/fault"
)

// RunStatus says where a run stands.
type RunStatus string

const (
	// Running is how a run begins, and what it returns to with each answer.
	Running RunStatus = "running"
	// Waiting is a run with a question. An answer, or a stop, ends it.
	Waiting RunStatus = "waiting_user"
	// Done is a run that came to its end with no failed or unknown row.
	Done RunStatus = "done"
	// Failed is a run with a failed or unknown row, or one that could not go on. When its owner has died, the next
	// process to look at a running or waiting run makes it so.
	Failed RunStatus = "failed"
	// Stopped is a run that was told to stop, or whose owner was told to end.
	Stopped RunStatus = "stopped"
)

// IsLive reports whether a run with this status has an owner.
func (s RunStatus) IsLive() bool { return s == Running || s == Waiting }

// Run is a stored run. Its JSON columns mean nothing to the store, and are empty when they hold nothing.
type Run struct {
	ID, MacroID, MacroName  string
	MacroVersion, TotalRows int
	// Owner is empty for a run that cannot be resumed.
	Owner                    string
	Status                   RunStatus
	Spec, Progress, Question []byte
	// QuestionCount tells a question from the next one, so that an answer cannot go to the wrong one.
	QuestionCount int
	Answer, Error []byte
	// WindUpAsked is a stop that waits for the rows that are sending.
	StopAsked, WindUpAsked bool
	Repairs                int
	StartedAt, EndedAt     time.Time
}

// AddRun stores a run as running.
func (s *Store) AddRun(ctx context.Context, r Run) error {
	_, err := s.exec(ctx, `INSERT INTO runs (id, macro_id, macro_name, macro_version, total_rows, status, started_at, owner, spec)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)`,
		r.ID, r.MacroID, r.MacroName, r.MacroVersion, r.TotalRows, Running, now(), r.Owner, string(r.Spec))
	return err
}

// ReopenRun has a run that has ended run again, and forgets its pending rows. The caller holds the run's lock.
func (s *Store) ReopenRun(ctx context.Context, r Run) error {
	return s.inTransaction(ctx, func(tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, `UPDATE runs SET status = $1, spec = $2, macro_version = $3, stop_asked = 0, error = '', ended_at = 0 WHERE id = $4`,
			Running, string(r.Spec), r.MacroVersion, r.ID)
		if err == nil {
			_, err = tx.ExecContext(ctx, `DELETE FROM run_rows WHERE run_id = $1 AND pending = 1`, r.ID)
		}
		return err
	})
}

// DeleteRun removes a run that has ended, with its rows, and reports whether it did.
func (s *Store) DeleteRun(ctx context.Context, id string) (bool, error) {
	return s.exec(ctx, `DELETE FROM runs WHERE id = $1 AND ended_at > 0`, id)
}

const selectRuns = `SELECT id, macro_id, macro_name, macro_version, total_rows, status, progress, question, question_count, answer, error,
	stop_asked = 1, stop_asked = 2, (SELECT count(*) FROM repairs WHERE run_id = runs.id), started_at, ended_at, owner, spec FROM runs `

func runFields(r *Run) []any {
	return []any{&r.ID, &r.MacroID, &r.MacroName, &r.MacroVersion, &r.TotalRows, &r.Status, &r.Progress, &r.Question, &r.QuestionCount,
		&r.Answer, &r.Error, &r.StopAsked, &r.WindUpAsked, &r.Repairs, fromMillis{&r.StartedAt}, fromMillis{&r.EndedAt}, &r.Owner, &r.Spec}
}

// Run gives one run.
func (s *Store) Run(ctx context.Context, id string) (Run, error) {
	absent := fault.ForAgents(fault.New(fault.NotFound, "there is no run %.60q", id), "list_runs or `rote runs` gives the recent ones")
	return collectOne(ctx, s, runFields, absent, selectRuns+`WHERE id = $1`, id)
}

// Runs lists the latest runs, newest first.
func (s *Store) Runs(ctx context.Context, limit int) ([]Run, error) {
	return s.RunsOfMacro(ctx, "", 0, limit)
}

// RunsOf lists the latest runs of an owner, newest first.
func (s *Store) RunsOf(ctx context.Context, owner string, limit int) ([]Run, error) {
	return collect(ctx, s, runFields, selectRuns+`WHERE owner = $1 ORDER BY started_at DESC LIMIT $2`, owner, limit)
}

// RunsOfMacro lists runs, dry ones too, newest first. An empty id stands for any macro, saved or not.
func (s *Store) RunsOfMacro(ctx context.Context, macroID string, skip, limit int) ([]Run, error) {
	if macroID == "" {
		return collect(ctx, s, runFields, selectRuns+`ORDER BY started_at DESC LIMIT $1 OFFSET $2`, limit, skip)
	}
	return collect(ctx, s, runFields, selectRuns+`WHERE macro_id = $1 ORDER BY started_at DESC LIMIT $2 OFFSET $3`, macroID, limit, skip)
}

// LiveRuns lists the runs that have not ended, newest first.
func (s *Store) LiveRuns(ctx context.Context) ([]Run, error) {
	return collect(ctx, s, runFields, selectRuns+`WHERE ended_at = 0 ORDER BY started_at DESC`)
}

// SetProgress is for other processes to watch.
func (s *Store) SetProgress(ctx context.Context, id string, progress []byte) error {
	_, err := s.exec(ctx, `UPDATE runs SET progress = $1 WHERE id = $2 AND ended_at = 0`, string(progress), id)
	return err
}

// SetQuestion makes a run wait.
func (s *Store) SetQuestion(ctx context.Context, id string, question, progress []byte) error {
	_, err := s.exec(ctx, `UPDATE runs SET status = $1, question = $2, progress = $3, question_count = question_count + 1, answer = '' WHERE id = $4`,
		Waiting, string(question), string(progress), id)
	return err
}

// SetAnswer lets a run go on, and reports false if it is not waiting with that question any more.
func (s *Store) SetAnswer(ctx context.Context, id string, questionCount int, answer []byte) (bool, error) {
	return s.exec(ctx, `UPDATE runs SET status = $1, question = '', answer = $2 WHERE id = $3 AND status = $4 AND question_count = $5`,
		Running, string(answer), id, Waiting, questionCount)
}

// ClearQuestion is called by the owner when it has taken the answer, or needs none any more.
func (s *Store) ClearQuestion(ctx context.Context, id string) error {
	_, err := s.exec(ctx, `UPDATE runs SET status = $1, question = '', answer = '' WHERE id = $2`, Running, id)
	return err
}

// AskToStop leaves word for a run's owner.
func (s *Store) AskToStop(ctx context.Context, id string) error {
	_, err := s.exec(ctx, `UPDATE runs SET stop_asked = 1 WHERE id = $1`, id)
	return err
}

// StopAsked says which word has been left. A look that fails finds none, and the next one may.
func (s *Store) StopAsked(ctx context.Context, id string) (stop, windUp bool) {
	_ = s.readers.QueryRowContext(ctx, `SELECT stop_asked = 1, stop_asked = 2 FROM runs WHERE id = $1`, id).Scan(&stop, &windUp)
	return stop, windUp
}

// AskToWindUp leaves word of a gentle stop, which never takes the place of one that was asked for.
func (s *Store) AskToWindUp(ctx context.Context, id string) error {
	_, err := s.exec(ctx, `UPDATE runs SET stop_asked = 2 WHERE id = $1 AND stop_asked = 0 AND ended_at = 0`, id)
	return err
}

// AmendRun changes rows of a run that has ended, and its status. Its end moves by a millisecond, by which those who
// have read it know. The caller holds the lock that resuming needs.
func (s *Store) AmendRun(ctx context.Context, r Run, rows []Row) error {
	return s.inTransaction(ctx, func(tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, `UPDATE runs SET status = $1, error = $2, ended_at = ended_at + 1 WHERE id = $3`, r.Status, string(r.Error), r.ID)
		for at := 0; at < len(rows) && err == nil; at++ {
			err = setRow(ctx, tx, r.ID, rows[at])
		}
		return err
	})
}

// EndRun ends a run, unless it has ended. A row that was still sending gets the given status.
func (s *Store) EndRun(ctx context.Context, r Run, cutOff string) error {
	return s.inTransaction(ctx, func(tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, `UPDATE runs SET status = $1, progress = $2, error = $3, question = '', answer = '', ended_at = $4 WHERE id = $5 AND ended_at = 0`,
			r.Status, string(r.Progress), string(r.Error), now(), r.ID)
		if err == nil {
			_, err = tx.ExecContext(ctx, `UPDATE run_rows SET status = $1 WHERE run_id = $2 AND status = $3`, cutOff, r.ID, RowSending)
		}
		return err
	})
}
