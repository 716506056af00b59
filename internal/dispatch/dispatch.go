// Package dispatch gives work to runners: the tests of runs, validations, proofs and live browser sessions.
//
// The database is the truth, so any server can answer any call. A runner has a task under a lease, which it renews, and
// whatever it reports is checked against the task's row in the transaction that keeps it. NATS deals out the tasks and
// wakes those who wait. Without it everything still happens, a little later.
package dispatch

import (
	"cmp"
	"context"
	"log/slog"
	"sync/atomic"
	"time"

	"rote/internal/auth"
	"rote/internal/fault"
	"rote/internal/store"
	"rote/internal/workspace"
)

// Caller is who asks. A runner calls as the user of its key.
type Caller = auth.Caller

// Timing holds the times of leases and sessions. A field that is 0 has its default.
type Timing struct {
	// Lease is how long a runner may be silent before it counts as dead.
	Lease time.Duration
	// Idle ends a session that gets no command, and Longest any session.
	Idle, Longest time.Duration
}

// DefaultTiming has a dead runner's test with another within 30 seconds.
var DefaultTiming = Timing{Lease: 20 * time.Second, Idle: 10 * time.Minute, Longest: 30 * time.Minute}

// beat is the time between two renewals, so that several in a row may be lost.
func (t Timing) beat() time.Duration { return t.Lease / 5 }

// sweep is the time between two rounds of the sweeper.
func (t Timing) sweep() time.Duration { return t.Lease / 20 }

// recheck is how often one who waits looks at the rows without having been woken.
func (t Timing) recheck() time.Duration { return t.Lease / 10 }

// Options are what a Service works with.
type Options struct {
	// Open gives the database. Whoever opens that closes it.
	Open      func(context.Context) (*store.Store, error)
	Workspace *workspace.Service
	Timing
	// Here is set where there is no server. It starts a private runner on this machine for one session, and gives its id.
	Here func(context.Context) (runnerID string, _ error)
	// Log hears of what no caller does. It may be nil.
	Log *slog.Logger
}

// Service opens its database when a call first needs it.
type Service struct {
	Options
	now     func() time.Time
	waiters waiters
	// bus is nil unless the service is connected.
	bus atomic.Pointer[bus]
	// reachableSince is when runners could last begin to reach this server, in Unix milliseconds.
	reachableSince atomic.Int64

	// turns has a place for each take and each result that may be under way in the database.
	turns chan struct{}

	dispatched, lost atomic.Int64
}

// New gives a service that works on rows alone. Connect and Serve make it a server's.
func New(o Options) *Service {
	o.Timing = Timing{cmp.Or(o.Lease, DefaultTiming.Lease), cmp.Or(o.Idle, DefaultTiming.Idle), cmp.Or(o.Longest, DefaultTiming.Longest)}
	if o.Log == nil {
		o.Log = slog.New(slog.DiscardHandler)
	}
	return &Service{Options: o, now: time.Now, turns: make(chan struct{}, maxTurns)}
}

// maxTurns is well below the connections for writing. Takes and results wait for their project's lock, and if they could
// fill the pool, a busy server would renew no lease and take its runners for dead.
const maxTurns = 4

// inTurn serves in the order of arrival, which the pool of connections does not.
func inTurn[T any](ctx context.Context, s *Service, work func() (T, error)) (none T, _ error) {
	select {
	case <-ctx.Done():
		return none, ctx.Err()
	case s.turns <- struct{}{}:
		defer func() { <-s.turns }()
		return work()
	}
}

// txn is one transaction, with what is to follow its commit.
type txn struct {
	*store.Tx
	*Service
	at    time.Time
	after []func()
	// may remembers answers of allows.
	may map[permission]bool
}

func read[T any](ctx context.Context, s *Service, work func(*txn) (T, error)) (T, error) {
	return transact(ctx, s, (*store.Store).Read, work)
}

// write takes locks in this order: a project or a runner, tasks, a lane.
func write[T any](ctx context.Context, s *Service, work func(*txn) (T, error)) (T, error) {
	return transact(ctx, s, (*store.Store).Write, work)
}

// change is write for work that gives nothing.
func change(ctx context.Context, s *Service, work func(*txn) error) error {
	_, err := write(ctx, s, func(t *txn) (None, error) { return None{}, work(t) })
	return err
}

func transact[T any](ctx context.Context, s *Service, begin func(*store.Store, context.Context, func(*store.Tx) error) error, work func(*txn) (T, error)) (none T, _ error) {
	db, err := s.Open(ctx)
	if err != nil {
		return none, err
	}
	var result T
	t := &txn{Service: s, may: map[permission]bool{}}
	if err := begin(db, ctx, func(tx *store.Tx) (err error) {
		t.Tx, t.at = tx, s.now()
		result, err = work(t)
		return err
	}); err != nil {
		return none, err
	}
	for _, follow := range t.after {
		follow()
	}
	return result, nil
}

// then has something done once the transaction is committed.
func (t *txn) then(follow func()) { t.after = append(t.after, follow) }

func (t *txn) audit(caller Caller, projectID, action, subjectID, detail string) {
	entry := caller.Entry(action, subjectID, detail)
	entry.ProjectID = projectID
	t.Audit(entry)
}

// None is the arguments or the result of a method that has none.
type None struct{}

func invalid(format string, args ...any) error {
	return fault.New(fault.InvalidArgument, format, args...)
}

func conflict(format string, args ...any) error { return fault.New(fault.Conflict, format, args...) }

func tooMuch(format string, args ...any) error {
	return fault.New(fault.LimitExceeded, format, args...)
}
