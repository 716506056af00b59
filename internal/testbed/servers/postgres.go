package servers

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5"
)

var (
	quickPostgres = sync.OnceValues(func() (url.URL, error) { return retried(func() (url.URL, error) { return startPostgres("off") }) })
	// A benchmark waits for the disk, as a real server does.
	durablePostgres = sync.OnceValues(func() (url.URL, error) { return retried(func() (url.URL, error) { return startPostgres("on") }) })
)

// Postgres gives the URL of an empty database, which is dropped after the test.
func Postgres(t testing.TB) string {
	t.Helper()
	cluster := quickPostgres
	if _, isBenchmark := t.(*testing.B); isBenchmark {
		cluster = durablePostgres
	}
	address, drop, err := createDatabase(cluster)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := drop(); err != nil {
			t.Error(err)
		}
	})
	return address
}

// PostgresForMain is Postgres for a TestMain. The database lasts as long as the process.
func PostgresForMain() (string, error) {
	address, _, err := createDatabase(quickPostgres)
	return address, err
}

func createDatabase(cluster func() (url.URL, error)) (address string, drop func() error, err error) {
	admin, err := cluster()
	if err != nil {
		return "", nil, err
	}
	name, own := "test_"+strings.ToLower(rand.Text()[:10]), admin
	own.Path = "/" + name
	drop = func() error { return execute(context.Background(), admin, "DROP DATABASE "+name+" WITH (FORCE)") }
	return own.String(), drop, execute(context.Background(), admin, "CREATE DATABASE "+name)
}

func execute(ctx context.Context, address url.URL, statement string) error {
	conn, err := pgx.Connect(ctx, address.String())
	if err != nil {
		return err
	}
	_, err = conn.Exec(ctx, statement)
	return errors.Join(err, conn.Close(ctx))
}

func startPostgres(fsync string) (address url.URL, err error) {
	initdb, err := find("initdb", "need-postgres", "/usr/lib/postgresql/*/bin", ".tools/postgresql/bin")
	if err != nil {
		return address, err
	}
	// PostgreSQL refuses to run as root.
	s, err := newServer("postgres", true)
	if err != nil {
		return address, err
	}
	password := rand.Text()
	if err := s.initCluster(initdb, password); err != nil {
		return address, errors.Join(err, os.RemoveAll(s.dir))
	}
	ports, err := freePorts(1)
	if err != nil {
		return address, errors.Join(err, os.RemoveAll(s.dir))
	}
	address = url.URL{Scheme: "postgres", User: url.UserPassword("rote", password), Host: "127.0.0.1:" + ports[0], Path: "/postgres", RawQuery: "sslmode=disable"}
	return address, s.start("QUIT", func(ctx context.Context) error { return execute(ctx, address, "SELECT 1") },
		filepath.Join(filepath.Dir(initdb), "postgres"), "-D", "data", "-h", "127.0.0.1", "-p", ports[0], "-k", "",
		"-c", "fsync="+fsync, "-c", "max_connections=300")
}

func (s server) initCluster(initdb, password string) error {
	file := filepath.Join(s.dir, "password")
	if err := errors.Join(os.WriteFile(file, []byte(password), 0o600), s.own(file)); err != nil {
		return err
	}
	args := []string{"-D", "data", "--username=rote", "--pwfile=" + file, "--auth=scram-sha-256", "--encoding=UTF8", "--locale=C", "--no-sync"}
	// Most databases order text by a language's rules. Before PostgreSQL 15, that takes a locale of the system's.
	if help, _ := s.command(initdb, "--help").Output(); bytes.Contains(help, []byte("--icu-locale")) {
		args = append(args, "--locale-provider=icu", "--icu-locale=en-US")
	}
	if output, err := s.command(initdb, args...).CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", initdb, err, output)
	}
	return nil
}
