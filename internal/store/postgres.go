package store

import (
	"context"
	"crypto/tls"
	"database/sql"
	"errors"
	"fmt"
	"net"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"

	"rote/internal/fault"
)

const (
	// poolSize is the number of connections for writing, and again for reading.
	poolSize        = 10
	connectPatience = 10 * time.Second
	urlForm         = "postgres://USER:PASSWORD@HOST:PORT/DATABASE"
)

// OpenURL opens a PostgreSQL database, and creates or upgrades its tables if need be. No error holds the password.
func OpenURL(ctx context.Context, address string) (*Store, error) {
	config, err := parseURL(address)
	if err != nil {
		return nil, err
	}
	s := &Store{
		writer:   stdlib.OpenDB(*config, stdlib.OptionAfterConnect(limitIdleWrites)),
		readers:  stdlib.OpenDB(*config),
		postgres: true,
		name:     fmt.Sprintf("the PostgreSQL database %q at %s", config.Database, hostOf(config)),
	}
	for _, pool := range []*sql.DB{s.writer, s.readers} {
		pool.SetMaxOpenConns(poolSize)
		pool.SetMaxIdleConns(poolSize)
		pool.SetConnMaxIdleTime(5 * time.Minute)
	}
	if err := s.migrateInTurn(ctx); err != nil {
		_ = s.Close()
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		return nil, s.openFault(config, err)
	}
	return s, nil
}

// parseURL quotes neither the address nor the parser, since it cannot tell which part of a bad address is the password.
func parseURL(address string) (*pgx.ConnConfig, error) {
	scheme, rest, _ := strings.Cut(address, "://")
	if scheme != "postgres" && scheme != "postgresql" {
		return nil, fault.New(fault.InvalidArgument, "the database's address must have the form %s; with none, Rote uses SQLite in its home", urlForm)
	}
	// With one of these in a password, a part of it would be taken for the host or the database, and be shown.
	if at := strings.LastIndex(rest, "@"); at >= 0 && strings.ContainsAny(rest[:at], "@/?#") {
		return nil, fault.New(fault.InvalidArgument, "in the database's address, write @ / ? # in a name or a password as %%40 %%2F %%3F %%23, or give the password in PGPASSWORD")
	}
	config, err := pgx.ParseConfig(address)
	if err != nil {
		return nil, fault.New(fault.InvalidArgument, "the database's address cannot be read. Its form is %s?sslmode=MODE: "+
			"check the port, the options and the files that they name, and write %% in a password as %%25", urlForm)
	}
	if config.ConnectTimeout == 0 {
		config.ConnectTimeout = connectPatience
	}
	if config.Database == "" {
		config.Database = config.User
	}
	if config.RuntimeParams["application_name"] == "" {
		config.RuntimeParams["application_name"] = "rote"
	}
	return config, nil
}

func hostOf(config *pgx.ConnConfig) string {
	return net.JoinHostPort(config.Host, strconv.Itoa(int(config.Port)))
}

// limitIdleWrites frees the locks of a server whose machine has vanished. TCP would take hours to notice.
func limitIdleWrites(ctx context.Context, conn *pgx.Conn) error {
	_, err := conn.Exec(ctx, `SET idle_in_transaction_session_timeout = '60s'`)
	return err
}

const takeTurns = `SELECT pg_advisory_xact_lock(hashtextextended('rote ' || $1::text, 0))`

// migrateInTurn holds a lock of its own: goose's would not cover the making of goose's table.
func (s *Store) migrateInTurn(ctx context.Context) error {
	turn, err := s.readers.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = turn.Rollback() }()
	var encoding string
	if err := turn.QueryRowContext(ctx, `SHOW server_encoding`).Scan(&encoding); err != nil {
		return err
	}
	if encoding != "UTF8" {
		return fault.New(fault.InvalidArgument, "%s has the encoding %s, and Rote needs UTF8; make one with `createdb --encoding UTF8 --template template0`", s.name, encoding)
	}
	if _, err := turn.ExecContext(ctx, takeTurns, "migrations"); err != nil {
		return err
	}
	return s.migrate(ctx)
}

// openFault says which part of the address is wrong.
func (s *Store) openFault(config *pgx.ConnConfig, err error) error {
	if _, typed := errors.AsType[*fault.Error](err); typed {
		return err
	}
	host := hostOf(config)
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		switch refusal.Code {
		case "28P01": // invalid_password, which is also the answer for an unknown user
			return fault.New(fault.Forbidden, "PostgreSQL at %s refused the password of the user %q, or has no such user", host, config.User)
		case "28000": // invalid_authorization_specification
			return fault.New(fault.Forbidden, "PostgreSQL at %s does not let the user %q in: %s", host, config.User, refusal.Message)
		case "3D000": // invalid_catalog_name
			return fault.New(fault.NotFound, "PostgreSQL at %s has no database %q; make it with createdb, and Rote makes the tables", host, config.Database)
		case "42501": // insufficient_privilege
			return fault.New(fault.Forbidden, "the user %q may not use %s (%s); make that user its owner", config.User, s.name, refusal.Message)
		case "42P07": // duplicate_table
			return fault.New(fault.Conflict, "%s holds another program's tables (%s); give Rote a database of its own", s.name, refusal.Message)
		}
	}
	if cause, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return fault.New(fault.Forbidden, "the certificate of PostgreSQL at %s is not trusted: %v. Name its authority's file with sslrootcert", host, cause.Err)
	}
	if cause, ok := errors.AsType[*net.OpError](err); ok {
		return fault.New(fault.Disconnected, "cannot reach PostgreSQL at %s: %v. Check the host and the port, and that it runs", host, cause.Err)
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return fault.New(fault.Disconnected, "cannot reach PostgreSQL at %s: no answer in %s. Check the host and the port", host, config.ConnectTimeout)
	}
	return fmt.Errorf("cannot open %s: %w", s.name, err)
}
