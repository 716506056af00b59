package store

import (
	"database/sql"
	"errors"
	"io/fs"
	"path/filepath"
	"testing"

	"github.com/pressly/goose/v3"
)

func TestAHomeFromBeforeTheWorkspaceKeepsItsMacrosAndTakesTests(t *testing.T) {
	home := t.TempDir()
	db, err := sql.Open("sqlite", filepath.Join(home, FileName))
	check(t, err)
	folder, err := fs.Sub(migrations, "migrations")
	check(t, err)
	provider, err := goose.NewProvider(goose.DialectSQLite3, db, folder)
	check(t, err)
	_, err = provider.UpTo(t.Context(), 3)
	check(t, err)
	old := &Store{writer: db, readers: db}
	id := add(t, old, noting("Old", "kept"))
	check(t, old.SetFingerprints(t.Context(), []Fingerprint{{id, "key", []byte("{}")}}))
	check(t, db.Close())

	s := openIn(t, home)
	m, err := s.MacroBody(t.Context(), id, 1)
	check(t, err)
	prints, err := s.Fingerprints(t.Context(), id)
	check(t, err)
	if m.Steps[0].Value != "kept" || len(prints) != 1 {
		t.Errorf("the macro is now %+v, with the fingerprints %v", m, prints)
	}
	check(t, s.Write(t.Context(), func(tx *Tx) error {
		project := tx.AddProject("New")
		tx.SaveTest(project, "tst_1", Version{Version: 1}, TestBody{}, "")
		if got := tx.Contents(project).Tests; got != 1 {
			t.Errorf("%d tests", got)
		}
		return nil
	}))
}

func TestAFailedStatementUndoesItsTransactionAndIsWhatIsReported(t *testing.T) {
	onBoth(t, func(t *testing.T, open func() *Store) {
		s, misled := open(), errors.New("not found")
		for _, verdict := range []error{nil, misled} {
			var project string
			err := s.Write(t.Context(), func(tx *Tx) error {
				project = tx.AddProject("Half")
				tx.SetFolder("no project", Folder{ID: "fld_1"})
				tx.SetFolder(project, Folder{ID: "fld_2"})
				return verdict
			})
			if err == nil || errors.Is(err, misled) {
				t.Errorf("the error is %v", err)
			}
			check(t, s.Read(t.Context(), func(tx *Tx) error {
				if tx.ProjectOf(Projects, project) != "" {
					t.Error("the project was kept")
				}
				return nil
			}))
		}
	})
}
