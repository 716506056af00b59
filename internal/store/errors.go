package store

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
	"modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"

	"rote/internal/fault"
)

var (
	// ErrNewerFormat is in the error about a database that a later Rote has upgraded.
	ErrNewerFormat error = fault.New(fault.Conflict, "a newer Rote wrote the database")
	// ErrDamaged is in the error about a file that SQLite cannot make sense of.
	ErrDamaged = errors.New("the file is damaged")
)

// explain puts damage in plain words. SQLite's own are "database disk image is malformed (11)".
func explain(err error) error {
	const primaryCode = 0xff
	if cause, ok := errors.AsType[*sqlite.Error](err); ok {
		if code := cause.Code() & primaryCode; code == codes.SQLITE_CORRUPT || code == codes.SQLITE_NOTADB {
			return ErrDamaged
		}
	}
	return err
}

func readFault(err error) error { return accessFault("read", err) }

func writeFault(err error) error { return accessFault("write to", err) }

func accessFault(verb string, err error) error {
	if _, typed := errors.AsType[*fault.Error](err); err == nil || typed {
		return err
	}
	if cause, local := errors.AsType[*sqlite.Error](err); local {
		// A quota shows as a write that failed.
		if slices.Contains([]int{codes.SQLITE_FULL, codes.SQLITE_IOERR_WRITE, codes.SQLITE_IOERR_SHMSIZE}, cause.Code()) {
			return fault.New(fault.Internal, "cannot %s the database: %v. %s", verb, err, fault.DiskCure)
		}
		return fmt.Errorf("cannot %s the database: %w. Run `rote doctor`", verb, explain(err))
	}
	if why := outage(err); why != "" {
		return fault.New(fault.Disconnected, "cannot %s the database for now: %s", verb, why)
	}
	return fmt.Errorf("cannot %s the database: %w", verb, err)
}

// outage says why PostgreSQL is away or has given the transaction up, so that a later try may succeed; else "". A caller
// who is not signed in may read it, so it has none of the driver's words, which name the host and the user.
func outage(err error) string {
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		// These are the classes of connection exceptions, rollbacks, lacking resources and shutdowns.
		if slices.ContainsFunc([]string{"08", "40", "53", "57P"}, func(class string) bool { return strings.HasPrefix(refusal.Code, class) }) {
			return "PostgreSQL answered with the error " + refusal.Code
		}
		return ""
	}
	_, isUnreachable := errors.AsType[*pgconn.ConnectError](err)
	_, isBroken := errors.AsType[*net.OpError](err)
	switch {
	case errors.Is(err, context.Canceled):
	case isUnreachable:
		return "PostgreSQL does not answer"
	case isBroken || errors.Is(err, driver.ErrBadConn) || errors.Is(err, io.ErrUnexpectedEOF):
		return "the connection to PostgreSQL has broken"
	}
	return ""
}
