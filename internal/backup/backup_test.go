package backup

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"rote/internal/fault"
	"rote/internal/store"
	"rote/internal/vault"
)

// fill gives each table of a schema so many rows of awkward values. A row's texts are all the same, so each reference holds.
func fill(db *store.Store, schema store.Schema, count int) {
	done(db.Write(ctx, func(tx *store.Tx) error {
		for _, table := range carried(schema) {
			must(tx.Load(table, func(yield func(store.Cells, error) bool) {
				for n := range count {
					cells := table.NewCells()
					for _, cell := range cells {
						switch cell := cell.(type) {
						case **string:
							*cell = new(fmt.Sprintf("%03d 'Zoë' \"数\"\n\\<$1>", n))
						case **int64:
							*cell = new(math.MaxInt64 - int64(n))
						case **bool:
							*cell = new(n%2 == 0)
						case **float64:
							*cell = new(1 / float64(n+3))
						case **[]byte:
							*cell = &[]byte{0, 0xff, byte(n)}
						}
					}
					yield(cells, nil)
				}
			}))
		}
		return nil
	}))
}

func TestEveryTableGoesToPostgresAndBack(t *testing.T) {
	const rowsEach = 150
	schema, file := must(store.SchemaAt(ctx, store.Latest)), newFile(t)
	from := newPlace(t, "sqlite", file)
	fill(from.Store, schema, rowsEach)
	want := rowsIn(from)
	if len(want) != rowsEach*(len(schema.Tables)-1) || !strings.Contains(want[0], "Zoë") {
		t.Fatalf("%d rows in %d tables, the first of which is %s", len(want), len(schema.Tables), want[0])
	}
	for _, kind := range []string{"postgres", "sqlite"} {
		must(Write(ctx, from))
		to := newPlace(t, kind, file)
		if summary := must(Restore(ctx, to)); summary.Rows["tests"] != rowsEach || !slices.Equal(rowsIn(to), want) {
			t.Fatalf("%s has other rows: %v", kind, summary.Rows)
		}
		from = to
	}
	if _, err := os.Stat(file + ".key"); err == nil {
		t.Error("a key was written for no secret")
	}
}

func TestSecretsAndArtifactsReachOtherHomesAndKeys(t *testing.T) {
	file := newFile(t)
	from := newPlace(t, "sqlite", file)
	sealed := must(vaultOf(from).Seal("hidden variable", "place"))
	must(vaultOf(from).Set("shop", "hidden password", []string{"https://shop.example"}))
	done(vaultOf(from).SetPrivate("mail/default", "hidden mailbox"))
	sealingKey := must(vaultOf(from).Private("workspace/key"))
	putArtifact(from, "prj/exe/1", "a picture")
	for _, kind := range []string{"postgres", "sqlite"} {
		must(Write(ctx, from))
		members := must(zip.OpenReader(file))
		for _, member := range members.File {
			content := string(must(io.ReadAll(must(member.Open()))))
			for _, secret := range []string{"hidden", sealingKey, "rote-key-"} {
				if strings.Contains(content, secret) {
					t.Errorf("%s holds %q", member.Name, secret)
				}
			}
		}
		done(members.Close())

		to := newPlace(t, kind, file)
		must(Restore(ctx, to))
		secrets := vaultOf(to)
		picture := must(to.Artifacts.Open(ctx, "prj/exe/1"))
		got := []string{must(secrets.Open(sealed, "place")), must(must(secrets.Get("shop")).For("https://shop.example")), must(secrets.Private("mail/default")), string(must(io.ReadAll(picture)))}
		if done(picture.Close()); !slices.Equal(got, []string{"hidden variable", "hidden password", "hidden mailbox", "a picture"}) {
			t.Errorf("%s has %q", kind, got)
		}
		refused(t, failure(must(secrets.Get("shop")).For("https://other.example")), fault.Forbidden, "only for")
		from = to
	}
}

func TestSecretsNeedTheirKey(t *testing.T) {
	file := newFile(t)
	from := newPlace(t, "sqlite", file)
	addProject(from, "Shop")
	sealed := must(vaultOf(from).Seal("hidden", "place"))
	t.Setenv("ROTE_KEY", vault.NewKey())
	from.KeyFile = filepath.Join(t.TempDir(), "apart")
	must(Write(ctx, from))
	key := must(os.ReadFile(from.KeyFile))
	if must(Write(ctx, from)); !bytes.Equal(key, must(os.ReadFile(from.KeyFile))) {
		t.Error("the second backup has replaced the key")
	}
	opens := func(to Options) {
		t.Helper()
		if must(Restore(ctx, to)); must(vaultOf(to).Open(sealed, "place")) != "hidden" {
			t.Error("the secret has changed")
		}
	}
	opens(newPlace(t, "sqlite", file))

	t.Setenv("ROTE_KEY", vault.NewKey())
	to := newPlace(t, "sqlite", file)
	refused(t, failure(Restore(ctx, to)), fault.Forbidden, file+".key is not there")
	to.KeyFile = filepath.Join(from.Home, vault.KeyFileName)
	refused(t, failure(Restore(ctx, to)), fault.Forbidden, "holds another key")
	untouched(t, to)
	to.KeyFile = from.KeyFile
	opens(to)

	to = newPlace(t, "sqlite", file)
	to.WithoutSecrets = true
	if !must(Restore(ctx, to)).LacksSecrets || !slices.Equal(rowsIn(to), rowsIn(from)) {
		t.Errorf("without the secrets, the rows are %v", rowsIn(to))
	}
	refused(t, failure(vaultOf(to).Open(sealed, "place")), fault.Forbidden, "set the value again")
}

func TestARestoreOverwritesNothing(t *testing.T) {
	file := newFile(t)
	from, to := newPlace(t, "sqlite", file), newPlace(t, "sqlite", file)
	addProject(from, "Shop")
	for name, o := range map[string]Options{"theirs": from, "mine": to} {
		must(vaultOf(o).Set("shop", name, []string{"https://shop.example"}))
		must(vaultOf(o).Seal(name, "place"))
		putArtifact(o, "file", name)
	}
	ownKey := must(vaultOf(to).Private("workspace/key"))
	must(Write(ctx, from))
	if kept := must(Restore(ctx, to)).KeptSecrets; !slices.Equal(kept, []string{"shop"}) {
		t.Errorf("it tells of %v", kept)
	}
	entries := must(vaultOf(to).List())
	got := []string{must(must(vaultOf(to).Get("shop")).For("https://shop.example")), string(must(os.ReadFile(filepath.Join(to.Home, "artifacts", "file")))), must(vaultOf(to).Private(entries[2].Name))}
	if !slices.Equal(got, []string{"mine", "mine", ownKey}) {
		t.Errorf("the home now has %q", got)
	}
	refused(t, failure(Restore(ctx, to)), fault.Conflict, "is not empty")

	// A server that has started holds its sealing key in memory.
	served := newPlace(t, "postgres", file)
	vaultOf(served)
	refused(t, failure(Restore(ctx, served)), fault.Conflict, "before a server starts")

	from.File = filepath.Join(from.Home, store.FileName)
	refused(t, failure(Write(ctx, from)), fault.Conflict, "is not replaced")
	from.File, from.KeyFile = file, file
	refused(t, failure(Write(ctx, from)), fault.InvalidArgument, "a file each")
}

// writeByHand makes a backup that this Rote would not.
func writeByHand(file string, m manifest, rows map[string]string) {
	done(replace(file, func(out io.Writer) error {
		w := &writer{zip.NewWriter(out), sha256.New()}
		for _, table := range m.Tables {
			must(io.WriteString(must(w.add(tableName(table), zip.Store, m.CreatedAt)), rows[table.Name]))
		}
		return w.finish(m)
	}))
}

func TestABadFileIsRefusedAndChangesNothing(t *testing.T) {
	file := newFile(t)
	from, to := newPlace(t, "sqlite", file), newPlace(t, "sqlite", file)
	addProject(from, "Shop")
	must(vaultOf(from).Seal("hidden", "place"))
	putArtifact(from, "first", "a picture")
	must(Write(ctx, from))
	whole := must(os.ReadFile(file))
	for name, spoilt := range map[string][]byte{
		"empty":              nil,
		"another kind":       []byte("name,email\n"),
		"cut in half":        whole[:len(whole)/2],
		"without its end":    whole[:len(whole)-1],
		"a changed artifact": bytes.Replace(whole, []byte("a picture"), []byte("a mixture"), 1),
		"a changed name":     bytes.ReplaceAll(whole, []byte("artifacts/first"), []byte("artifacts/worst")),
		"lost secrets":       bytes.ReplaceAll(whole, []byte(secretsName), []byte("regrets.json")),
	} {
		t.Run(name, func(t *testing.T) {
			done(os.WriteFile(file, spoilt, 0o600))
			refused(t, failure(Restore(ctx, to)), fault.InvalidArgument, "damaged")
		})
	}
	latest := must(store.SchemaAt(ctx, store.Latest))
	writeByHand(file, manifest{Layout: layout, Format: latest.Format + 1}, nil)
	refused(t, failure(Restore(ctx, to)), fault.Conflict, "a newer Rote")
	writeByHand(file, manifest{Layout: layout + 1}, nil)
	refused(t, failure(Restore(ctx, to)), fault.Conflict, "a newer Rote")
	writeByHand(file, manifest{Layout: layout, Format: latest.Format, Tables: carried(latest)[1:]}, nil)
	refused(t, failure(Restore(ctx, to)), fault.InvalidArgument, "its tables are not those")
	writeByHand(file, manifest{Layout: layout, Format: latest.Format, Tables: carried(latest)}, map[string]string{"projects": `["p", "P", "p", 0, 0]`, "users": `["u"]`})
	refused(t, failure(Restore(ctx, to)), fault.InvalidArgument, "users.jsonl, row 1")
	done(os.Remove(file))
	refused(t, failure(Restore(ctx, to)), fault.NotFound, file)
	untouched(t, to)
}

func TestAnOlderBackupPassesThroughTheMigrations(t *testing.T) {
	file := newFile(t)
	writeByHand(file, manifest{Layout: 1, Format: 1, Tables: must(store.SchemaAt(ctx, 1)).Tables},
		map[string]string{"repairs": `["rep_1", "run_1", "", "Old", 2, "{}", "{}", "answer", 0.5, 1000]`})
	for _, kind := range []string{"sqlite", "postgres"} {
		to := newPlace(t, kind, file)
		must(Restore(ctx, to))
		// The second format has brought the status.
		if r := must(to.Store.Repair(ctx, "rep_1")); r.Macro != "Old" || r.Status != store.Unsaved {
			t.Errorf("%s has %s", kind, must(json.Marshal(r)))
		}
	}
}

// meddler adds a project with a folder whenever a backup has some bytes to write.
type meddler struct {
	io.Writer
	Options
}

func (m meddler) Write(part []byte) (int, error) {
	addProject(m.Options, "Meanwhile")
	return m.Writer.Write(part)
}

func TestABackupIsOfOneMoment(t *testing.T) {
	schema := must(store.SchemaAt(ctx, store.Latest))
	for _, kind := range []string{"sqlite", "postgres"} {
		from := newPlace(t, kind, newFile(t))
		fill(from.Store, schema, 50)
		before := rowsIn(from)
		done(replace(from.File, func(file io.Writer) error { return failure(write(ctx, from, schema, meddler{file, from})) }))
		to := newPlace(t, "sqlite", from.File)
		if must(Restore(ctx, to)); !slices.Equal(rowsIn(to), before) || len(rowsIn(from)) < len(before)+6 {
			t.Errorf("%s went from %d rows to %d, and the backup has %d", kind, len(before), len(rowsIn(from)), len(rowsIn(to)))
		}
	}
}
