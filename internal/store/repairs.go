package store

import (
	"context"
	"encoding/json"
	"time"

	"rote/internal/fault"
	"rote/internal/macro"
)

// RepairStatus says what has become of a repair.
type RepairStatus string

const (
	// Unsaved is a repair that served a run and changed no macro: no row with it was done, or the macro is a file.
	Unsaved RepairStatus = "unsaved"
	// Saved is one that is in the macro, and that no one has reviewed.
	Saved RepairStatus = "saved"
	// Accepted is one that a review has kept.
	Accepted RepairStatus = "accepted"
	// Undone is one that a review has refused. Rote does not make it again by itself.
	Undone RepairStatus = "undone"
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
	Status     RepairStatus    `json:"status"`
	// Version is that of the macro in which it was saved.
	Version int `json:"version,omitempty"`
	RepairDetail
	CreatedAt time.Time `json:"createdAt"`
	// Owner and StepKey name the fingerprint of the old target.
	Owner   string `json:"-"`
	StepKey string `json:"-"`
}

// RepairDetail is what is needed to judge a repair, and to undo it.
type RepairDetail struct {
	Section macro.Section `json:"section,omitempty"`
	StepID  string        `json:"stepId,omitempty"`
	Label   string        `json:"label,omitempty"`
	Reasons []string      `json:"reasons,omitempty"`
	// Approved is set when a person said yes to it before it was used.
	Approved  bool          `json:"approved,omitempty"`
	OldTarget *macro.Target `json:"oldTarget,omitempty"`
	NewTarget *macro.Target `json:"newTarget,omitempty"`
}

// AddRepair gives the repair its time, and the status Unsaved.
func (s *Store) AddRepair(ctx context.Context, r Repair) (id string, err error) {
	detail, err := json.Marshal(r.RepairDetail)
	if err != nil {
		return "", err
	}
	id = NewID("rep")
	_, err = s.exec(ctx, `INSERT INTO repairs (id, run_id, macro_id, macro_name, step, old_locator, new_locator, solver, confidence, owner, step_key, detail, created_at)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13)`,
		id, r.RunID, r.MacroID, r.Macro, r.Step, string(r.OldLocator), string(r.NewLocator), r.Solver, r.Confidence, r.Owner, r.StepKey, string(detail), now())
	return id, err
}

// SetRepairStatus also records the macro's version, unless that is 0.
func (s *Store) SetRepairStatus(ctx context.Context, id string, status RepairStatus, version int) error {
	_, err := s.exec(ctx, `UPDATE repairs SET status = $1, version = CASE WHEN $2 > 0 THEN $2 ELSE version END WHERE id = $3`, status, version, id)
	return err
}

const selectRepairs = `SELECT id, run_id, macro_id, macro_name, step, old_locator, new_locator, solver, confidence, status, version, owner,
	step_key, detail, created_at FROM repairs `

func repairFields(r *Repair) []any {
	return []any{&r.ID, &r.RunID, &r.MacroID, &r.Macro, &r.Step, (*[]byte)(&r.OldLocator), (*[]byte)(&r.NewLocator), &r.Solver, &r.Confidence,
		&r.Status, &r.Version, &r.Owner, &r.StepKey, fromJSON{&r.RepairDetail}, fromMillis{&r.CreatedAt}}
}

// Repairs lists the latest repairs, newest first.
func (s *Store) Repairs(ctx context.Context, limit int) ([]Repair, error) {
	return collect(ctx, s, repairFields, selectRepairs+`ORDER BY created_at DESC, step DESC LIMIT $1`, limit)
}

// RepairsWith lists the repairs that have a status, newest first. One whose macro has been deleted awaits no review.
func (s *Store) RepairsWith(ctx context.Context, status RepairStatus, skip, limit int) ([]Repair, error) {
	return collect(ctx, s, repairFields, selectRepairs+`WHERE status = $1 AND `+isOfUse+` ORDER BY created_at DESC, step DESC LIMIT $2 OFFSET $3`, status, limit, skip)
}

const isOfUse = `(status <> 'saved' OR macro_id IN (SELECT id FROM macros))`

// CountRepairs tallies what RepairsWith lists.
func (s *Store) CountRepairs(ctx context.Context) (map[RepairStatus]int, error) {
	counts, err := collect(ctx, s, pairFields[RepairStatus, int], `SELECT status, count(*) FROM repairs WHERE `+isOfUse+` GROUP BY status`)
	return mapOf(counts), err
}

// RepairsOfRun lists a run's repairs, oldest first.
func (s *Store) RepairsOfRun(ctx context.Context, runID string) ([]Repair, error) {
	return collect(ctx, s, repairFields, selectRepairs+`WHERE run_id = $1 ORDER BY created_at, step`, runID)
}

// UndoneRepairs lists the repairs of a macro that were undone.
func (s *Store) UndoneRepairs(ctx context.Context, owner string) ([]Repair, error) {
	return collect(ctx, s, repairFields, selectRepairs+`WHERE owner = $1 AND status = $2`, owner, Undone)
}

// Repair gives one repair.
func (s *Store) Repair(ctx context.Context, id string) (Repair, error) {
	absent := fault.New(fault.NotFound, "there is no repair %.60q; list the repairs for their ids", id)
	return collectOne(ctx, s, repairFields, absent, selectRepairs+`WHERE id = $1`, id)
}
