package store

import (
	"context"
	"embed"
	"fmt"
	"io/fs"
	"regexp"
	"testing/fstest"

	"github.com/pressly/goose/v3"
)

//go:embed migrations/*.sql
var migrations embed.FS

func (s *Store) migrator() (*goose.Provider, error) {
	folder, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return nil, err
	}
	if !s.postgres {
		return goose.NewProvider(goose.DialectSQLite3, s.writer, folder)
	}
	if folder, err = forPostgres(folder); err != nil {
		return nil, err
	}
	return goose.NewProvider(goose.DialectPostgres, s.writer, folder)
}

func (s *Store) migrate(ctx context.Context) error {
	provider, err := s.migrator()
	if err != nil {
		return err
	}
	// goose would try for several seconds to create its table in a file that is no database.
	if err := s.writer.PingContext(ctx); err != nil {
		return err
	}
	have, known, err := provider.GetVersions(ctx)
	if err == nil && have > known {
		cure := "upgrade Rote"
		if !s.postgres {
			cure += ", or choose another folder with --home"
		}
		return fmt.Errorf("%w: %s has format %d, and this Rote knows formats up to %d; %s", ErrNewerFormat, s.name, have, known, cure)
	}
	if err == nil && have < known {
		_, err = provider.Up(ctx)
	}
	return err
}

// forPostgres gives each of SQLite's types the one that means the same: numbers have 64 bits, and text is ordered by
// its bytes whatever the database's locale. A migration writes types in capitals, and casts to text in small letters.
func forPostgres(folder fs.FS) (fs.FS, error) {
	same := map[string]string{"TEXT": `TEXT COLLATE "C"`, "INTEGER": "BIGINT", "REAL": "DOUBLE PRECISION", "BLOB": "BYTEA"}
	types := regexp.MustCompile(`\b(TEXT|INTEGER|REAL|BLOB)\b`)
	names, err := fs.Glob(folder, "*.sql")
	translated := fstest.MapFS{}
	for _, name := range names {
		text, err := fs.ReadFile(folder, name)
		if err != nil {
			return nil, err
		}
		translated[name] = &fstest.MapFile{Data: types.ReplaceAllFunc(text, func(word []byte) []byte { return []byte(same[string(word)]) })}
	}
	return translated, err
}
