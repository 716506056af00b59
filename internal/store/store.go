// Package store keeps macros, their runs and the test workspace in a database that several processes share: SQLite
// in the home, or PostgreSQL.
package store

import (
	"cmp"
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

// FileName is the database's name in the home folder.
const FileName = "rote.db"

// Store is an open database.
type Store struct {
	// SQLite takes one writer at a time, so a second writing connection would only wait.
	writer, readers *sql.DB
	postgres        bool
	name            string
}

// String names the database for a message or a log. It holds no password.
func (s *Store) String() string { return s.name }

// IsPostgres reports whether the database is PostgreSQL, which servers with different homes may share.
func (s *Store) IsPostgres() bool { return s.postgres }

// Open opens the database in a home folder, and creates or upgrades it if need be.
func Open(ctx context.Context, home string) (*Store, error) {
	// In the URL that names the file, a relative path would begin at the root.
	path, err := filepath.Abs(filepath.Join(home, FileName))
	if err != nil {
		return nil, err
	}
	s, err := open(ctx, path)
	if err != nil && !errors.Is(err, ErrNewerFormat) {
		return nil, fmt.Errorf("cannot open the database %s: %w. Run `rote doctor`, or choose another folder with --home", path, explain(err))
	}
	return s, err
}

func open(ctx context.Context, path string) (*Store, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	// Neither the switch to write-ahead logging nor a migration may run in two processes at once.
	lock := flock.New(path + ".lock")
	if _, err := lock.TryLockContext(ctx, 5*time.Millisecond); err != nil {
		return nil, err
	}
	defer lock.Close()
	// SQLite would make the file readable by all. Closing a file that it has open would drop its locks.
	if file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL, 0o600); err == nil {
		_ = file.Close()
	}
	source := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: url.Values{
		"_pragma": {"busy_timeout(30000)", "journal_mode(WAL)", "synchronous(FULL)", "foreign_keys(ON)", "secure_delete(ON)"},
		"_txlock": {"immediate"},
	}.Encode()}
	writer, err := sql.Open("sqlite", source.String())
	if err != nil {
		return nil, err
	}
	writer.SetMaxOpenConns(1)
	s := &Store{writer: writer, name: path}
	// A migration need not wait for the disk: one that a power cut undoes is made again, and the next write waits for it.
	_, err = writer.ExecContext(ctx, `PRAGMA synchronous = NORMAL`)
	if err == nil {
		err = s.migrate(ctx)
	}
	if err == nil {
		_, err = writer.ExecContext(ctx, `PRAGMA synchronous = FULL`)
	}
	if err != nil {
		return nil, errors.Join(err, writer.Close())
	}
	if s.readers, err = sql.Open("sqlite", source.String()); err != nil {
		return nil, errors.Join(err, writer.Close())
	}
	s.readers.SetMaxOpenConns(4)
	return s, nil
}

// Check reads the whole of a SQLite file for damage, and makes sure that the database can be written.
func (s *Store) Check(ctx context.Context) error {
	if !s.postgres {
		findings, err := collect(ctx, s, whole[string], `PRAGMA quick_check(1)`)
		if err != nil {
			return err
		}
		if len(findings) > 0 && findings[0] != "ok" {
			return fmt.Errorf("%w (%s)", ErrDamaged, findings[0])
		}
	}
	_, err := s.exec(ctx, `DELETE FROM macros WHERE FALSE`)
	return err
}

// Ping reports whether the database answers. It is cheap enough for each health check.
func (s *Store) Ping(ctx context.Context) error {
	_, err := collect(ctx, s, whole[string], `SELECT id FROM projects WHERE FALSE`)
	return err
}

// Close closes the database.
func (s *Store) Close() error { return errors.Join(s.readers.Close(), s.writer.Close()) }

// NewID makes an id that says what it names, such as "run_k3v9x2m7qa".
func NewID(kind string) string { return kind + "_" + strings.ToLower(rand.Text()[:10]) }

func now() int64 { return time.Now().UnixMilli() }

func timeOf(ms int64) time.Time {
	if ms == 0 {
		return time.Time{}
	}
	return time.UnixMilli(ms).UTC()
}

// exec reports whether the statement changed a row.
func (s *Store) exec(ctx context.Context, query string, args ...any) (bool, error) {
	result, err := s.writer.ExecContext(ctx, query, args...)
	if err != nil {
		return false, writeFault(err)
	}
	changed, err := result.RowsAffected()
	return changed > 0, err
}

func (s *Store) inTransaction(ctx context.Context, work func(*sql.Tx) error) error {
	tx, err := s.writer.BeginTx(ctx, nil)
	if err != nil {
		return writeFault(err)
	}
	if err := work(tx); err != nil {
		_ = tx.Rollback()
		return writeFault(err)
	}
	return writeFault(tx.Commit())
}

// collect is all for one statement outside a transaction.
func collect[T any](ctx context.Context, s *Store, fields func(*T) []any, query string, args ...any) ([]T, error) {
	found, err := scanAll(ctx, s.readers, fields, query, args)
	return found, readFault(err)
}

// collectOne gives absent, which may be nil, for a query with no row.
func collectOne[T any](ctx context.Context, s *Store, fields func(*T) []any, absent error, query string, args ...any) (none T, _ error) {
	found, err := collect(ctx, s, fields, query, args...)
	if err != nil || len(found) == 0 {
		return none, cmp.Or(err, absent)
	}
	return found[0], nil
}
