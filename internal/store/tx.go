package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"time"
)

// Tx is one transaction on the test workspace. Its SQL is what SQLite and PostgreSQL both take.
//
// Its methods give no errors. After the first failure they do nothing and give zero values, and Read or Write gives
// that failure in the place of whatever its function has made of them.
type Tx struct {
	ctx context.Context
	tx  *sql.Tx
	err error
	// serial is that of the project which has been locked.
	serial   int64
	postgres bool
}

// Read gives work one state of the database, whatever others write meanwhile.
func (s *Store) Read(ctx context.Context, work func(*Tx) error) error {
	return s.transact(ctx, s.readers, &sql.TxOptions{ReadOnly: true, Isolation: sql.LevelRepeatableRead}, readFault, work)
}

// Write keeps all that work has written or, after any error, none of it.
//
// On PostgreSQL writers run side by side, and each statement sees what others have committed by then. Work that
// decides by what it has read first calls Lock or TakeTurns.
func (s *Store) Write(ctx context.Context, work func(*Tx) error) error {
	return s.transact(ctx, s.writer, nil, writeFault, work)
}

func (s *Store) transact(ctx context.Context, db *sql.DB, options *sql.TxOptions, explained func(error) error, work func(*Tx) error) error {
	begun, err := db.BeginTx(ctx, options)
	if err == nil {
		defer func() { _ = begun.Rollback() }()
		t := &Tx{ctx: ctx, tx: begun, postgres: s.postgres}
		if err = work(t); t.err == nil && err != nil {
			return err
		}
		if err = t.err; err == nil {
			err = begun.Commit()
		}
	}
	if err != nil && ctx.Err() != nil {
		return ctx.Err()
	}
	return explained(err)
}

// TakeTurns waits for the other writers that have given the same name, and has later ones wait until the transaction
// ends. It is Lock for what is in no project. On SQLite all writers take turns anyway.
func (t *Tx) TakeTurns(name string) {
	if t.postgres {
		t.exec(takeTurns, name)
	}
}

// portable takes out what PostgreSQL refuses in text.
func portable(args []any) []any {
	for i, arg := range args {
		if text, isText := arg.(string); isText {
			args[i] = strings.ReplaceAll(strings.ToValidUTF8(text, "\uFFFD"), "\x00", "\uFFFD")
		}
	}
	return args
}

func (t *Tx) exec(query string, args ...any) {
	if t.err == nil {
		_, t.err = t.tx.ExecContext(t.ctx, query, portable(args)...)
	}
}

// all gives a query's rows. fields says where each column goes.
func all[T any](t *Tx, fields func(*T) []any, query string, args ...any) []T {
	found := []T{}
	if t.err == nil {
		found, t.err = scanAll(t.ctx, t.tx, fields, query, portable(args))
	}
	return found
}

type querier interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

func scanAll[T any](ctx context.Context, db querier, fields func(*T) []any, query string, args []any) ([]T, error) {
	found := []T{}
	rows, err := db.QueryContext(ctx, query, args...)
	if err != nil {
		return found, err
	}
	defer rows.Close()
	for rows.Next() {
		var row T
		if err := rows.Scan(fields(&row)...); err != nil {
			return found, err
		}
		found = append(found, row)
	}
	return found, rows.Err()
}

// pair is a row of two columns, such as a status and its count.
type pair[K comparable, V any] struct {
	key   K
	value V
}

func pairFields[K comparable, V any](p *pair[K, V]) []any { return []any{&p.key, &p.value} }

func mapOf[K comparable, V any](pairs []pair[K, V]) map[K]V {
	byKey := make(map[K]V, len(pairs))
	for _, p := range pairs {
		byKey[p.key] = p.value
	}
	return byKey
}

func first[T any](t *Tx, fields func(*T) []any, query string, args ...any) (row T, exists bool) {
	if found := all(t, fields, query, args...); len(found) > 0 {
		return found[0], true
	}
	return row, false
}

func whole[T any](into *T) []any { return []any{into} }

func scalar[T any](t *Tx, query string, args ...any) T {
	value, _ := first(t, whole[T], query, args...)
	return value
}

func jsonText(value any) (string, error) {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return text.String(), err
}

func (t *Tx) json(value any) string {
	text, err := jsonText(value)
	if t.err == nil {
		t.err = err
	}
	return text
}

// fromJSON reads a column of JSON. It validates nothing: what was valid when it was saved keeps opening.
type fromJSON struct{ into any }

func (j fromJSON) Scan(column any) error {
	decoder := json.NewDecoder(strings.NewReader(fmt.Sprintf("%s", column)))
	decoder.UseNumber()
	return decoder.Decode(j.into)
}

type fromMillis struct{ into *time.Time }

func (m fromMillis) Scan(column any) error {
	ms, _ := column.(int64)
	*m.into = timeOf(ms)
	return nil
}

// query is SQL that is put together from optional parts.
type query struct {
	text string
	args []any
}

// add appends a part, in which each ? stands for the next of args.
func (q *query) add(part string, args ...any) *query {
	for _, arg := range args {
		q.args = append(q.args, arg)
		part = strings.Replace(part, "?", "$"+strconv.Itoa(len(q.args)), 1)
	}
	q.text += " " + part
	return q
}

// Mark is the place of a row in a list's order. The zero Mark comes before all rows.
type Mark struct {
	Text   string `json:"t,omitempty"`
	Number int64  `json:"n,omitempty"`
	ID     string `json:"i,omitempty"`
}

// Window is a part of a list: at most Limit rows, of those after a Mark.
type Window struct {
	After Mark
	Limit int
}
