package store

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"time"

	"rote/internal/fault"
	"rote/internal/macro"
)

// MacroInfo is what a list says of a saved macro.
type MacroInfo struct {
	ID      string `json:"id"`
	Name    string `json:"name"`
	Version int    `json:"version"`
	Summary
	UpdatedAt time.Time `json:"updatedAt"`
	// LastRunID is empty for a macro that has never run.
	LastRunID string `json:"lastRunId,omitempty"`
}

// Summary sums a macro up.
type Summary struct {
	StartURL  string   `json:"startUrl,omitempty"`
	StepCount int      `json:"stepCount"`
	DataRows  int      `json:"dataRows"`
	DataFile  string   `json:"dataFile,omitempty"`
	Tags      []string `json:"tags,omitempty"`
}

func encode(m *macro.Macro) (body, summary string, err error) {
	sum := Summary{StartURL: m.StartURL, StepCount: len(m.Steps), Tags: m.Tags}
	if m.DataSource != nil {
		sum.DataRows, sum.DataFile = len(m.DataSource.Rows), m.DataSource.Path
	}
	body, bodyErr := jsonText(m)
	encoded, err := json.Marshal(sum)
	return body, string(encoded), cmp.Or(bodyErr, err)
}

const insertVersion = `INSERT INTO macro_versions (macro_id, version, body, created_at) VALUES ($1, $2, $3, $4)`

// AddMacro saves a new macro, and gives its id.
func (s *Store) AddMacro(ctx context.Context, m *macro.Macro) (string, error) {
	body, summary, err := encode(m)
	if err != nil {
		return "", err
	}
	id := NewID("mac")
	return id, s.inTransaction(ctx, func(tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, `INSERT INTO macros (id, name, version, summary, created_at, updated_at) VALUES ($1, $2, 1, $3, $4, $4)`,
			id, m.Name, summary, now())
		if err == nil {
			_, err = tx.ExecContext(ctx, insertVersion, id, 1, body, now())
		}
		return err
	})
}

// ReviseMacro saves the version that follows the given one, and reports false if that is no longer the latest.
func (s *Store) ReviseMacro(ctx context.Context, id string, after int, m *macro.Macro) (saved bool, err error) {
	body, summary, err := encode(m)
	if err != nil {
		return false, err
	}
	err = s.inTransaction(ctx, func(tx *sql.Tx) error {
		result, err := tx.ExecContext(ctx, `UPDATE macros SET name = $1, version = version + 1, summary = $2, updated_at = $3 WHERE id = $4 AND version = $5`,
			m.Name, summary, now(), id, after)
		if err != nil {
			return err
		}
		if changed, err := result.RowsAffected(); err != nil || changed == 0 {
			return err
		}
		saved = true
		_, err = tx.ExecContext(ctx, insertVersion, id, after+1, body, now())
		return err
	})
	return saved, err
}

// DeleteMacro removes a macro with all its versions and fingerprints. Its runs stay.
func (s *Store) DeleteMacro(ctx context.Context, id string) error {
	return s.inTransaction(ctx, func(tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, `DELETE FROM macros WHERE id = $1`, id)
		if err == nil {
			_, err = tx.ExecContext(ctx, `DELETE FROM fingerprints WHERE owner = $1`, id)
		}
		return err
	})
}

const selectMacros = `SELECT id, name, version, summary, updated_at,
	COALESCE((SELECT id FROM runs WHERE macro_id = macros.id ORDER BY started_at DESC LIMIT 1), '') FROM macros `

func macroFields(m *MacroInfo) []any {
	return []any{&m.ID, &m.Name, &m.Version, fromJSON{&m.Summary}, fromMillis{&m.UpdatedAt}, &m.LastRunID}
}

// Macros lists the macros by name.
func (s *Store) Macros(ctx context.Context) ([]MacroInfo, error) {
	return collect(ctx, s, macroFields, selectMacros+`ORDER BY lower(name), created_at`)
}

// MacrosCalled gives the macro with that id, and those with that name.
func (s *Store) MacrosCalled(ctx context.Context, nameOrID string) ([]MacroInfo, error) {
	return collect(ctx, s, macroFields, selectMacros+`WHERE id = $1 OR name = $1 ORDER BY created_at`, nameOrID)
}

// MacroVersion is an entry in a macro's history.
type MacroVersion struct {
	Number    int
	CreatedAt time.Time
}

// MacroVersions lists a macro's versions, newest first.
func (s *Store) MacroVersions(ctx context.Context, id string, skip, limit int) ([]MacroVersion, error) {
	return collect(ctx, s, func(v *MacroVersion) []any { return []any{&v.Number, fromMillis{&v.CreatedAt}} },
		`SELECT version, created_at FROM macro_versions WHERE macro_id = $1 ORDER BY version DESC LIMIT $2 OFFSET $3`, id, limit, skip)
}

// MacroBody gives one version of a macro.
func (s *Store) MacroBody(ctx context.Context, id string, version int) (*macro.Macro, error) {
	text, err := collectOne(ctx, s, whole[string], fault.New(fault.NotFound, "the macro %s has no version %d", id, version),
		`SELECT body FROM macro_versions WHERE macro_id = $1 AND version = $2`, id, version)
	if err != nil {
		return nil, err
	}
	var m macro.Macro
	if err := (fromJSON{&m}).Scan(text); err != nil {
		return nil, fmt.Errorf("version %d of the macro %s is damaged: %w", version, id, err)
	}
	return &m, nil
}
