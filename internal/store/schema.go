package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
)

// Schema is the tables of one format, each after those that it refers to.
type Schema struct {
	Format int64
	Tables []Table
}

// Table is one of the store's.
type Table struct {
	Name    string   `json:"name"`
	Columns []Column `json:"columns"`
}

// Column has its type as the migration spells it.
type Column struct {
	Name string `json:"name"`
	Type string `json:"type"`
}

// Latest stands for the format that this Rote writes.
const Latest int64 = -1

// SchemaAt finds the tables by running the migrations in memory. So it knows every table, and none that another program
// keeps in the same database.
func SchemaAt(ctx context.Context, format int64) (schema Schema, _ error) {
	s, err := OpenScratch(ctx, ":memory:", format)
	if err != nil {
		return schema, err
	}
	defer s.Close()
	err = s.Read(ctx, func(t *Tx) error {
		schema.Format = t.Format()
		var seen []string
		var visit func(string)
		visit = func(name string) {
			if slices.Contains(seen, name) {
				return
			}
			seen = append(seen, name)
			for _, parent := range all(t, whole[string], `SELECT "table" FROM pragma_foreign_key_list($1)`, name) {
				visit(parent)
			}
			columns := all(t, func(c *Column) []any { return []any{&c.Name, &c.Type} }, `SELECT name, upper(type) FROM pragma_table_info($1) ORDER BY cid`, name)
			schema.Tables = append(schema.Tables, Table{name, columns})
		}
		for _, name := range all(t, whole[string], `SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite%' AND name <> 'goose_db_version' ORDER BY name`) {
			visit(name)
		}
		return nil
	})
	return schema, err
}

// OpenScratch opens a SQLite file that is thrown away after use, and brings it to a format. With "" for the file, SQLite
// makes a temporary one, which is gone however the process ends.
func OpenScratch(ctx context.Context, file string, format int64) (*Store, error) {
	db, err := sql.Open("sqlite", "file:"+file+"?_pragma=foreign_keys(ON)&_pragma=synchronous(OFF)")
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(1)
	s := &Store{writer: db, readers: db, name: "a scratch database"}
	if err := s.UpgradeTo(ctx, format); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return s, nil
}

// UpgradeTo is for a scratch database. Any other has the latest format from its opening on.
func (s *Store) UpgradeTo(ctx context.Context, format int64) error {
	if format == Latest {
		return s.migrate(ctx)
	}
	provider, err := s.migrator()
	if err == nil {
		_, err = provider.UpTo(ctx, format)
	}
	if err != nil {
		return fmt.Errorf("cannot make a database of format %d: %w", format, err)
	}
	return nil
}

// Format gives the number of the last migration that the database has had.
func (t *Tx) Format() int64 { return scalar[int64](t, `SELECT max(version_id) FROM goose_db_version`) }
