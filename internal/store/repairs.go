package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"time"
)

// Repair tells of a step that found its element by other means than its own locators.
type Repair struct {
	ID         string          `json:"id"`
	RunID      string          `json:"runId"`
	MacroID    string          `json:"macroId,omitempty"`
	Macro      string          `json:"macro"`
	Step       int             `json:"step"`
	OldLocator json.RawMessage `json:"oldLocator"`
	NewLocator json.RawMessage `json:"newLocator"`
	Solver     string          `json:"solver"`
	Confidence float64         `json:"confidence"`
	CreatedAt  time.Time       `json:"createdAt"`
}

// AddRepair gives the repair its id and time.
func (s *Store) AddRepair(ctx context.Context, r Repair) error {
	_, err := s.exec(ctx, `INSERT INTO repairs (id, run_id, macro_id, macro_name, step, old_locator, new_locator, solver, confidence, created_at)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)`,
		NewID("rep"), r.RunID, r.MacroID, r.Macro, r.Step, string(r.OldLocator), string(r.NewLocator), r.Solver, r.Confidence, now())
	return err
}

// Repairs lists the latest repairs, newest first.
func (s *Store) Repairs(ctx context.Context, limit int) ([]Repair, error) {
	return collect(ctx, s, func(rows *sql.Rows) (Repair, error) {
		var r Repair
		var created int64
		err := rows.Scan(&r.ID, &r.RunID, &r.MacroID, &r.Macro, &r.Step, (*[]byte)(&r.OldLocator), (*[]byte)(&r.NewLocator), &r.Solver, &r.Confidence, &created)
		r.CreatedAt = timeOf(created)
		return r, err
	}, `SELECT id, run_id, macro_id, macro_name, step, old_locator, new_locator, solver, confidence, created_at
		FROM repairs ORDER BY created_at DESC LIMIT $1`, limit)
}
