package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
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
	if t.err != nil {
		return found
	}
	rows, err := t.tx.QueryContext(t.ctx, query, portable(args)...)
	if t.err = err; err != nil {
		return found
	}
	defer rows.Close()
	for rows.Next() {
		var row T
		if t.err = rows.Scan(fields(&row)...); t.err != nil {
			return found
		}
		found = append(found, row)
	}
	t.err = rows.Err()
	return found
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

func (t *Tx) json(value any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); t.err == nil {
		t.err = err
	}
	return text.String()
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

// Fold gives the same text for texts that differ only in case, in white space or in how accents are encoded. The
// databases themselves disagree on case beyond ASCII.
func Fold(text string) string {
	folded := cases.Fold().String(norm.NFD.String(text))
	// The Turkish İ folds to an i with a second dot.
	return strings.Join(strings.Fields(norm.NFC.String(strings.ReplaceAll(folded, "i\u0307", "i"))), " ")
}
