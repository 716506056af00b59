package store

import (
	"bytes"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/pressly/goose/v3"

	"rote/internal/fault"
	"rote/internal/macro"
)

func openIn(t *testing.T, home string) *Store {
	t.Helper()
	s, err := Open(t.Context(), home)
	check(t, err)
	t.Cleanup(func() { _ = s.Close() })
	return s
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func noting(name, note string) *macro.Macro {
	return &macro.Macro{Name: name, Steps: []macro.Step{{Type: macro.Comment, Value: note}}}
}

func add(t *testing.T, s *Store, m *macro.Macro) string {
	t.Helper()
	id, err := s.AddMacro(t.Context(), m)
	check(t, err)
	return id
}

func TestManyHandlesOpenANewHomeAndWriteAtOnce(t *testing.T) {
	const handles, each = 8, 10
	home := filepath.Join(t.TempDir(), "new")
	var all sync.WaitGroup
	for handle := range handles {
		all.Go(func() {
			s, err := Open(t.Context(), home)
			if err != nil {
				t.Error(err)
				return
			}
			defer s.Close()
			for i := range each {
				if _, err := s.AddMacro(t.Context(), noting(fmt.Sprint(handle, "-", i), "")); err != nil {
					t.Error(err)
				}
			}
		})
	}
	all.Wait()
	list, err := openIn(t, home).Macros(t.Context())
	if err != nil || len(list) != handles*each {
		t.Errorf("%d macros are saved (%v), want %d", len(list), err, handles*each)
	}
}

func TestTheFirstFormatIsUpgradedWithItsRepairs(t *testing.T) {
	ctx, home := t.Context(), t.TempDir()
	db, err := sql.Open("sqlite", filepath.Join(home, FileName))
	check(t, err)
	provider, err := goose.NewProvider(goose.DialectSQLite3, db, os.DirFS("migrations"))
	check(t, err)
	_, err = provider.UpTo(ctx, 1)
	check(t, err)
	_, err = db.ExecContext(ctx, `INSERT INTO repairs VALUES ('rep_1', 'run_1', '', 'Old', 2, '{"value":"#a"}', '{"value":"#b"}', 'answer', 1, 1000)`)
	check(t, errors.Join(err, db.Close()))

	s := openIn(t, home)
	if r, err := s.Repair(ctx, "rep_1"); err != nil || r.Status != Unsaved || r.Step != 2 || string(r.NewLocator) != `{"value":"#b"}` {
		t.Errorf("the repair is %+v (%v)", r, err)
	}
	check(t, s.SetFingerprints(ctx, []Fingerprint{{"mac_1", "step", []byte("{}")}}))
}

func TestFingerprintsAreReplacedAndGoWithTheirMacro(t *testing.T) {
	onBoth(t, func(t *testing.T, open func() *Store) {
		ctx, s := t.Context(), open()
		gone, kept := add(t, s, noting("Gone", "")), add(t, s, noting("Kept", ""))
		check(t, s.SetFingerprints(ctx, []Fingerprint{{gone, "a", []byte("1")}, {kept, "a", []byte("2")}}))
		check(t, s.SetFingerprints(ctx, []Fingerprint{{kept, "a", []byte("3")}}))
		check(t, s.DeleteMacro(ctx, gone))
		for owner, want := range map[string]string{gone: "[]", kept: "[{" + kept + " a 3}]"} {
			if got, err := s.Fingerprints(ctx, owner); err != nil || fmt.Sprintf("%s", got) != want {
				t.Errorf("the fingerprints are %s (%v), want %s", got, err, want)
			}
		}
	})
}

func TestANewerFormatIsRefusedAndLeftAlone(t *testing.T) {
	home := t.TempDir()
	s := openIn(t, home)
	_, err := s.exec(t.Context(), `INSERT INTO goose_db_version (version_id, is_applied) VALUES (999, 1)`)
	check(t, errors.Join(err, s.Close()))
	before, err := os.ReadFile(filepath.Join(home, FileName))
	check(t, err)

	_, err = Open(t.Context(), home)
	if !errors.Is(err, ErrNewerFormat) || !fault.Is(err, fault.Conflict) || !strings.Contains(err.Error(), "format 999") {
		t.Errorf("got %v, want a refusal that names the format", err)
	}
	if after, _ := os.ReadFile(filepath.Join(home, FileName)); !bytes.Equal(before, after) {
		t.Error("the file was changed")
	}
}

func TestDamageIsCalledDamage(t *testing.T) {
	const pageSize = 4096
	for name, spoil := range map[string]func([]byte) []byte{
		"another kind of file": func([]byte) []byte { return bytes.Repeat([]byte("name,email\n"), 500) },
		"cut short":            func(whole []byte) []byte { return whole[:len(whole)/2] },
		"a page overwritten": func(whole []byte) []byte {
			copy(whole[len(whole)-pageSize:], bytes.Repeat([]byte{0xaa}, pageSize))
			return whole
		},
	} {
		t.Run(name, func(t *testing.T) {
			home := t.TempDir()
			s := openIn(t, home)
			add(t, s, noting("Kept", ""))
			check(t, errors.Join(s.Check(t.Context()), s.Close()))
			path := filepath.Join(home, FileName)
			whole, err := os.ReadFile(path)
			check(t, err)
			spoilt := spoil(whole)
			check(t, os.WriteFile(path, spoilt, 0o600))

			if s, err = Open(t.Context(), home); err == nil {
				err = errors.Join(s.Check(t.Context()), s.Close())
			} else if !strings.Contains(err.Error(), path) {
				t.Errorf("%q does not name the file", err)
			}
			if !errors.Is(err, ErrDamaged) {
				t.Errorf("got %v, want %v", err, ErrDamaged)
			}
			if after, _ := os.ReadFile(path); !bytes.Equal(spoilt, after) {
				t.Error("the file was changed, and with it what could be rescued")
			}
		})
	}
}

func TestWritesWaitForTheDiskOnceTheMigrationsAreMade(t *testing.T) {
	const full = 2
	var level int
	check(t, openIn(t, t.TempDir()).writer.QueryRowContext(t.Context(), `PRAGMA synchronous`).Scan(&level))
	if level != full {
		t.Errorf("synchronous is %d", level)
	}
}

func TestOnlyTheUserCanReadTheFiles(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no file modes")
	}
	home := filepath.Join(t.TempDir(), "rote")
	add(t, openIn(t, home), noting("Private", ""))
	for name, want := range map[string]os.FileMode{"": 0o700, FileName: 0o600, FileName + "-wal": 0o600, FileName + "-shm": 0o600} {
		info, err := os.Stat(filepath.Join(home, name))
		check(t, err)
		if got := info.Mode().Perm(); got != want {
			t.Errorf("%s has the mode %o, want %o", info.Name(), got, want)
		}
	}
}

func TestTheHomeMayHaveAnyName(t *testing.T) {
	names := []string{"my data", "a#b", "100%", "%41%2f", "Zoë's & 数据;+="}
	if runtime.GOOS != "windows" {
		names = append(names, "what?mode=memory", `file:back\slash`)
	}
	for _, name := range names {
		t.Run(name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			s := openIn(t, name)
			add(t, s, noting("Here", "a needle"))
			check(t, s.Close())
			if content, err := os.ReadFile(filepath.Join(name, FileName)); !bytes.Contains(content, []byte("a needle")) {
				t.Errorf("the macro is not in the home's file (%v)", err)
			}
			if beside, _ := os.ReadDir("."); len(beside) != 1 {
				t.Errorf("files were made beside the home: %v", beside)
			}
		})
	}
}
