package backup

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"rote/internal/artifacts"
	"rote/internal/fault"
	"rote/internal/store"
	"rote/internal/testbed"
	"rote/internal/vault"
)

var ctx = context.Background()

func TestMain(m *testing.M) {
	done(os.Unsetenv("ROTE_KEY"))
	os.Exit(m.Run())
}

func done(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	done(err)
	return value
}

func failure[T any](_ T, err error) error { return err }

func refused(t *testing.T, err error, code fault.Code, says string) {
	t.Helper()
	if !fault.Is(err, code) || !strings.Contains(err.Error(), says) {
		t.Errorf("got %v, want %s with %q", err, code, says)
	}
}

// newPlace gives an empty home with a key of its own, and an empty database of a kind.
func newPlace(t *testing.T, kind, file string) Options {
	home := t.TempDir()
	// With a key in the home, the vault leaves the system's keyring alone.
	done(os.WriteFile(filepath.Join(home, vault.KeyFileName), []byte(vault.NewKey()), 0o600))
	o := Options{File: file, Home: home, Artifacts: artifacts.Folder(filepath.Join(home, "artifacts"))}
	if kind == "postgres" {
		o.Store = must(store.OpenURL(ctx, testbed.Postgres(t)))
	} else {
		o.Store = must(store.Open(ctx, home))
	}
	t.Cleanup(func() { done(o.Store.Close()) })
	return o
}

func newFile(t *testing.T) string { return filepath.Join(t.TempDir(), "rote.zip") }

// vaultOf gives what a server in that place would seal with.
func vaultOf(o Options) *vault.Vault {
	if !o.Store.IsPostgres() {
		return vault.New(o.Home)
	}
	wrapped := must(vault.New(o.Home).NewShared())
	done(o.Store.Write(ctx, func(tx *store.Tx) error {
		wrapped = tx.OfferSealingKey(wrapped)
		return nil
	}))
	return must(vault.Sharing(o.Home, wrapped))
}

func addProject(o Options, name string) {
	done(o.Store.Write(ctx, func(tx *store.Tx) error {
		tx.SetFolder(tx.AddProject(name), store.Folder{ID: store.NewID("fld"), Name: name})
		return nil
	}))
}

func putArtifact(o Options, key, content string) {
	done(o.Artifacts.Put(ctx, key, strings.NewReader(content), int64(len(content))))
}

// rowsIn gives every row, as its table's name and its JSON.
func rowsIn(o Options) (rows []string) {
	schema := must(store.SchemaAt(ctx, store.Latest))
	done(o.Store.Read(ctx, func(tx *store.Tx) error {
		for _, table := range carried(schema) {
			for cells, err := range tx.Dump(table) {
				rows = append(rows, table.Name+string(must(json.Marshal(must(cells, err)))))
			}
		}
		return nil
	}))
	slices.Sort(rows)
	return rows
}

// untouched makes sure that a restore has left a new place as it was.
func untouched(t *testing.T, o Options) {
	t.Helper()
	files, _ := os.ReadDir(filepath.Join(o.Home, "artifacts"))
	if rows, secrets := rowsIn(o), must(vault.New(o.Home).List()); len(rows)+len(secrets)+len(files) > 0 {
		t.Errorf("it has left the rows %v, the secrets %v and the files %v", rows, secrets, files)
	}
}
