package store

import (
	"database/sql"
	"fmt"
	"net"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"

	"rote/internal/fault"
	"rote/internal/testbed/servers"
)

func openURL(t *testing.T, address string) *Store {
	t.Helper()
	s, err := OpenURL(t.Context(), address)
	check(t, err)
	t.Cleanup(func() { _ = s.Close() })
	return s
}

// onBoth runs a test on each kind of database. Each call of open gives another handle to the same one.
func onBoth(t *testing.T, test func(t *testing.T, open func() *Store)) {
	t.Run("sqlite", func(t *testing.T) {
		home := t.TempDir()
		test(t, func() *Store { return openIn(t, home) })
	})
	t.Run("postgres", func(t *testing.T) {
		address := servers.Postgres(t)
		test(t, func() *Store { return openURL(t, address) })
	})
}

func texts(t *testing.T, s *Store, query string) []string {
	t.Helper()
	found, err := collect(t.Context(), s, whole[string], query)
	check(t, err)
	return found
}

func TestServersThatStartAtOnceMigrateOnce(t *testing.T) {
	address := servers.Postgres(t)
	var all sync.WaitGroup
	for range 6 {
		all.Go(func() {
			if s, err := OpenURL(t.Context(), address); err != nil || s.Close() != nil {
				t.Error(err)
			}
		})
	}
	all.Wait()
	files, err := migrations.ReadDir("migrations")
	check(t, err)
	if applied := texts(t, openURL(t, address), `SELECT version_id FROM goose_db_version WHERE version_id > 0`); len(applied) != len(files) {
		t.Errorf("of %d migrations, these were applied: %v", len(files), applied)
	}
}

func TestNoColumnTakesTheDatabasesLocaleOrANarrowType(t *testing.T) {
	if odd := texts(t, openURL(t, servers.Postgres(t)), `SELECT table_name || '.' || column_name FROM information_schema.columns
		WHERE table_schema = 'public' AND table_name <> 'goose_db_version'
		AND data_type NOT IN ('bigint', 'boolean', 'double precision', 'bytea') AND collation_name IS DISTINCT FROM 'C'`); len(odd) > 0 {
		t.Errorf("these would behave otherwise than on SQLite: %v", odd)
	}
}

func TestListsArePagedInTheOrderOfBytes(t *testing.T) {
	names := []string{"_z", "a b", "a-c", "aa", "ab", "z", "ä", "数"}
	onBoth(t, func(t *testing.T, open func() *Store) {
		check(t, open().Write(t.Context(), func(tx *Tx) error {
			for _, name := range slices.Backward(names) {
				tx.AddProject(name)
			}
			var got []string
			for w := (Window{Limit: 1}); ; {
				page := tx.Projects(ProjectFilter{Everyones: true}, w)
				if len(page) == 0 {
					break
				}
				got, w.After = append(got, page[0].Name), Mark{Text: Fold(page[0].Name), ID: page[0].ID}
			}
			if !slices.Equal(got, names) {
				t.Errorf("got %q, want %q", got, names)
			}
			return nil
		}))
	})
}

func TestWritersThatTakeTurnsSeeEachOthersRows(t *testing.T) {
	onBoth(t, func(t *testing.T, open func() *Store) {
		s := open()
		var all sync.WaitGroup
		for range 24 {
			all.Go(func() {
				if err := s.Write(t.Context(), func(tx *Tx) error {
					tx.TakeTurns("counting")
					tx.AddProject(fmt.Sprint(scalar[int](tx, `SELECT count(*) FROM projects`)))
					return nil
				}); err != nil {
					t.Error(err)
				}
			})
		}
		all.Wait()
		if numbers := texts(t, s, `SELECT DISTINCT name FROM projects`); len(numbers) != 24 {
			t.Errorf("24 writers took the numbers %v", numbers)
		}
	})
}

func TestAWrongAddressSaysWhichPartAndNeverThePassword(t *testing.T) {
	good, err := url.Parse(servers.Postgres(t))
	check(t, err)
	password, _ := good.User.Password()
	with := func(from, to string) string { return strings.Replace(good.String(), from, to, 1) }
	closed, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	check(t, closed.Close())
	for _, c := range []struct {
		address string
		code    fault.Code
		says    string
	}{
		{with(password, "x"+password), fault.Forbidden, `refused the password of the user "rote"`},
		{with(good.Path, "/absent"), fault.NotFound, `has no database "absent"`},
		{with(good.Host, closed.Addr().String()), fault.Disconnected, "cannot reach PostgreSQL at " + closed.Addr().String()},
		{with("postgres:", "mysql:"), fault.InvalidArgument, "must have the form"},
		{"password=" + password, fault.InvalidArgument, "must have the form"},
		{with(password, "12/"+password), fault.InvalidArgument, "%2F"},
		{with(password, "a@"+password), fault.InvalidArgument, "%40"},
		{with(password, "%zz"+password), fault.InvalidArgument, "%25"},
		{with("@"+good.Host, ""), fault.InvalidArgument, "cannot be read"},
		{with("=disable", "=sometimes"), fault.InvalidArgument, "cannot be read"},
		{with("=disable", "=require"), fault.Internal, "refused TLS"},
	} {
		_, err := OpenURL(t.Context(), c.address)
		if !fault.Is(err, c.code) || !strings.Contains(err.Error(), c.says) || strings.Contains(fmt.Sprintf("%+v", err), password) {
			t.Errorf("%s gives %v, want %s with %q", c.address, err, c.code, c.says)
		}
	}
	if s := openURL(t, good.String()); strings.Contains(fmt.Sprint(s), password) || !strings.Contains(fmt.Sprint(s), good.Host) {
		t.Errorf("the store prints as %v", s)
	}
}

func TestANewerPostgresFormatIsRefused(t *testing.T) {
	address := servers.Postgres(t)
	_, err := openURL(t, address).exec(t.Context(), `INSERT INTO goose_db_version (version_id, is_applied) VALUES (999, TRUE)`)
	check(t, err)
	if _, err = OpenURL(t.Context(), address); !fault.Is(err, fault.Conflict) || !strings.Contains(err.Error(), "format 999") {
		t.Errorf("got %v, want a refusal that names the format", err)
	}
}

func TestALostConnectionIsWorthAnotherTry(t *testing.T) {
	s := openURL(t, servers.Postgres(t))
	err := s.Write(t.Context(), func(tx *Tx) error {
		tx.AddProject("Cut off")
		tx.exec(`SELECT pg_terminate_backend(pg_backend_pid())`)
		return nil
	})
	if !fault.Is(err, fault.Disconnected) || !strings.HasSuffix(err.Error(), "57P01") {
		t.Errorf("got %v", err)
	}
	check(t, s.Check(t.Context()))
	if kept := texts(t, s, `SELECT name FROM projects`); len(kept) > 0 {
		t.Errorf("%v was kept", kept)
	}

	closed, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	check(t, closed.Close())
	away, err := sql.Open("pgx", "postgres://ada@"+closed.Addr().String()+"/team")
	check(t, err)
	defer away.Close()
	if err := (&Store{readers: away}).Ping(t.Context()); !fault.Is(err, fault.Disconnected) || strings.Contains(err.Error(), "127.0.0.1") {
		t.Errorf("a caller would read %v", err)
	}
}

func TestTheSchemaNamesEveryColumnOfPostgres(t *testing.T) {
	schema, err := SchemaAt(t.Context(), Latest)
	check(t, err)
	var got []string
	for _, table := range schema.Tables {
		for _, column := range table.Columns {
			got = append(got, table.Name+"."+column.Name)
		}
	}
	want := texts(t, openURL(t, servers.Postgres(t)), `SELECT table_name || '.' || column_name FROM information_schema.columns
		WHERE table_schema = 'public' AND table_name <> 'goose_db_version'`)
	if slices.Sort(got); !slices.Equal(got, slices.Sorted(slices.Values(want))) {
		t.Errorf("got %v, want %v", got, want)
	}
}
