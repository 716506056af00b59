package store

import (
	"context"
	"database/sql"
)

// Fingerprint is what good runs have learned of one step's element.
type Fingerprint struct {
	Owner, StepKey string
	// Print is JSON.
	Print []byte
}

// Fingerprints gives those of one macro.
func (s *Store) Fingerprints(ctx context.Context, owner string) ([]Fingerprint, error) {
	return collect(ctx, s, func(f *Fingerprint) []any { return []any{&f.Owner, &f.StepKey, &f.Print} },
		`SELECT owner, step_key, print FROM fingerprints WHERE owner = $1`, owner)
}

const setFingerprint = `INSERT INTO fingerprints (owner, step_key, print, updated_at) VALUES ($1, $2, $3, $4)
	ON CONFLICT (owner, step_key) DO UPDATE SET print = excluded.print, updated_at = excluded.updated_at`

// SetFingerprints adds or replaces some.
func (s *Store) SetFingerprints(ctx context.Context, all []Fingerprint) error {
	return s.inTransaction(ctx, func(tx *sql.Tx) error {
		for _, f := range all {
			if _, err := tx.ExecContext(ctx, setFingerprint, f.Owner, f.StepKey, string(f.Print), now()); err != nil {
				return err
			}
		}
		return nil
	})
}
