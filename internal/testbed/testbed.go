// Package testbed gives tests a real PostgreSQL and a real S3-compatible server, on the loopback interface.
//
// Each is started when a test first asks for it, is shared by the tests of that process, and ends with the process.
// A test fails if the program is not installed.
package testbed

import (
	"testing"

	"rote/internal/store"
	"rote/internal/testbed/servers"
)

// Postgres gives the URL of an empty database, which is dropped after the test.
func Postgres(t testing.TB) string {
	t.Helper()
	return servers.Postgres(t)
}

// S3 gives the s3:// URL of an empty place in a bucket. From the first call on, the process's AWS_ variables lead there.
func S3(t testing.TB) string {
	t.Helper()
	return servers.S3(t)
}

// Stores runs a test twice, on a new store in SQLite and on one in PostgreSQL.
func Stores(t *testing.T, test func(*testing.T, *store.Store)) {
	t.Helper()
	for _, name := range []string{"sqlite", "postgres"} {
		t.Run(name, func(t *testing.T) {
			open, where := store.Open, t.TempDir()
			if name == "postgres" {
				open, where = store.OpenURL, Postgres(t)
			}
			s, err := open(t.Context(), where)
			if err != nil {
				t.Fatal(err)
			}
			t.Cleanup(func() { _ = s.Close() })
			test(t, s)
		})
	}
}
