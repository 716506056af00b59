package store

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
)

// RowSending is the status of a row that has begun to act and has not ended. Counts and lists leave it out.
const RowSending = "sending"

// Row is what became of one row of a run.
type Row struct {
	Number int
	Status string
	Result []byte
	// Pending is set for a row that was cut off before it could send anything.
	Pending bool
	// Key, if set, is the digest under which the row's status is kept for the owner's other runs. With FreesKey the
	// row has sent nothing after all.
	Key      string
	FreesKey bool
	// KeyStatus, if set, is kept under the key in the place of Status.
	KeyStatus string
}

// SetRows stores all of the rows or none. They are on disk when it returns.
func (s *Store) SetRows(ctx context.Context, runID string, rows ...Row) error {
	return s.inTransaction(ctx, func(tx *sql.Tx) (err error) {
		for at := 0; at < len(rows) && err == nil; at++ {
			err = setRow(ctx, tx, runID, rows[at])
		}
		return err
	})
}

func setRow(ctx context.Context, tx *sql.Tx, runID string, row Row) error {
	pending := 0
	if row.Pending {
		pending = 1
	}
	_, err := tx.ExecContext(ctx, `INSERT INTO run_rows (run_id, number, status, result, pending) VALUES ($1, $2, $3, $4, $5)
		ON CONFLICT (run_id, number) DO UPDATE SET status = excluded.status, result = excluded.result, pending = excluded.pending`,
		runID, row.Number, row.Status, string(row.Result), pending)
	switch {
	case err != nil || row.Key == "":
	case row.FreesKey:
		_, err = tx.ExecContext(ctx, `DELETE FROM row_keys WHERE owner = (SELECT owner FROM runs WHERE id = $1) AND digest = $2`, runID, row.Key)
	default:
		_, err = tx.ExecContext(ctx, `INSERT INTO row_keys (owner, digest, status, run_id, number) SELECT owner, $2, $3, id, $4 FROM runs WHERE id = $1
			ON CONFLICT (owner, digest) DO UPDATE SET status = excluded.status, run_id = excluded.run_id, number = excluded.number`,
			runID, row.Key, cmp.Or(row.KeyStatus, row.Status), row.Number)
	}
	return err
}

// RowsFrom gives a run's rows in order, from a number on.
func (s *Store) RowsFrom(ctx context.Context, runID string, from, limit int) ([]Row, error) {
	return collect(ctx, s, func(r *Row) []any { return []any{&r.Number, &r.Status, &r.Result, &r.Pending} },
		`SELECT number, status, result, pending FROM run_rows WHERE run_id = $1 AND number >= $2 ORDER BY number LIMIT $3`, runID, from, limit)
}

// RowNumbers gives the numbers of a run's rows in order. An empty status stands for any.
func (s *Store) RowNumbers(ctx context.Context, runID, status string) ([]int, error) {
	if status == "" {
		return collect(ctx, s, whole[int], `SELECT number FROM run_rows WHERE run_id = $1 ORDER BY number`, runID)
	}
	return collect(ctx, s, whole[int], `SELECT number FROM run_rows WHERE run_id = $1 AND status = $2 ORDER BY number`, runID, status)
}

// CountPending counts the rows of a run that are on record, and that a resumed run would take again.
func (s *Store) CountPending(ctx context.Context, runID string) (int, error) {
	return collectOne(ctx, s, whole[int], nil, `SELECT count(*) FROM run_rows WHERE run_id = $1 AND pending = 1`, runID)
}

// Key tells of the latest row that may have sent something under a key.
type Key struct {
	Status, RunID string
	Number        int
}

// Key gives the zero Key if nothing was sent under the digest.
func (s *Store) Key(ctx context.Context, owner, digest string) (Key, error) {
	return collectOne(ctx, s, func(k *Key) []any { return []any{&k.Status, &k.RunID, &k.Number} }, nil,
		`SELECT status, run_id, number FROM row_keys WHERE owner = $1 AND digest = $2`, owner, digest)
}

// ForgetKeys drops an owner's keys, and counts them.
func (s *Store) ForgetKeys(ctx context.Context, owner string) (int, error) {
	result, err := s.writer.ExecContext(ctx, `DELETE FROM row_keys WHERE owner = $1`, owner)
	if err != nil {
		return 0, writeFault(err)
	}
	count, err := result.RowsAffected()
	return int(count), err
}

// Rows gives results in order, from a row on. An empty status stands for any.
func (s *Store) Rows(ctx context.Context, runID string, from int, status string, limit int) ([]json.RawMessage, error) {
	return collect(ctx, s, func(result *json.RawMessage) []any { return []any{(*[]byte)(result)} },
		`SELECT result FROM run_rows WHERE run_id = $1 AND number >= $2 AND status <> $3 AND ($4 = '' OR status = $4) ORDER BY number LIMIT $5`,
		runID, from, RowSending, status, limit)
}

// CountRows tallies a run's rows by status.
func (s *Store) CountRows(ctx context.Context, runID string) (map[string]int, error) {
	counts, err := collect(ctx, s, pairFields[string, int], `SELECT status, count(*) FROM run_rows WHERE run_id = $1 AND status <> $2 GROUP BY status`, runID, RowSending)
	return mapOf(counts), err
}
