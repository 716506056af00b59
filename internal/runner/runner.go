// Package runner takes work from a server, does it in a browser, and sends back what has come of it.
package runner

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"rote/internal/client"
	"rote/internal/dispatch"
	"rote/internal/executor"
	"rote/internal/fault"
	"rote/internal/page"
	"rote/internal/store"
)

const (
	// firstPatience lets a runner be started together with its server.
	firstPatience = 10 * time.Second
	// beatPatience is short enough that a server which hangs costs no lease.
	beatPatience = 8 * time.Second
	// callPatience is above the time for which a server holds any other call.
	callPatience = 40 * time.Second
	// lastWords is for the cleanups of the tests that were stopped, and for saying so.
	lastWords = 25 * time.Second
	// A call that has failed is made again after firstPause, and then less often down to longestPause.
	firstPause   = 100 * time.Millisecond
	longestPause = 2 * time.Second
)

// Options are what a runner works with.
type Options struct {
	// Runner gets an id if it has none.
	dispatch.Runner
	Server   Server
	Driver   *page.Driver
	Executor *executor.Executor
	// Artifacts is the executor's folder. An execution's files are deleted there once they have been sent.
	Artifacts string
	// Drain is how long the tests under way may go on once the runner is told to stop.
	Drain time.Duration
	// Say is told what happens, one line at a time, and may be nil. The lines hold text from pages.
	Say func(line string)
}

// Runner is one that its server knows.
type Runner struct {
	Options
	// Greeting is the server's first answer.
	Greeting dispatch.Pulse
	// life ends when the runner can no longer work for its server, with the reason as its cause.
	life context.Context
	die  context.CancelCauseFunc

	mu     sync.Mutex
	tasks  map[dispatch.Lease]*task
	isAway bool
	busy   sync.WaitGroup
}

type task struct {
	dispatch.Work
	stop context.CancelCauseFunc
}

// Connect makes a runner known to its server. Run must follow.
func Connect(ctx context.Context, o Options) (*Runner, error) {
	if o.ID == "" {
		o.ID = store.NewID("rnr")
	}
	r := &Runner{Options: o, tasks: map[dispatch.Lease]*task{}}
	for began := time.Now(); ; {
		var err error
		if r.Greeting, err = r.beat(ctx, nil, false); err == nil {
			r.isAway = false
			return r, nil
		} else if !client.IsUnreachable(err) || time.Since(began) > firstPatience {
			return nil, err
		}
		if r.noteReach(err); !pause(ctx, longestPause/4) {
			return nil, ctx.Err()
		}
	}
}

// Run works until ctx ends, and then finishes or hands back what it has. It gives an error if it had to stop before.
// A private runner ends by itself after one task.
func (r *Runner) Run(ctx context.Context) error {
	r.life, r.die = context.WithCancelCause(context.WithoutCancel(ctx))
	var beating sync.WaitGroup
	defer beating.Wait()
	defer r.die(nil)
	beating.Go(r.keepBeating)

	taking, stopTaking := context.WithCancel(ctx)
	defer stopTaking()
	defer context.AfterFunc(r.life, stopTaking)()
	r.keepTaking(taking)
	ended := make(chan struct{})
	go func() { r.busy.Wait(); close(ended) }()
	select {
	case <-ended:
	case <-taking.Done():
		r.drain(ended)
	}
	failure := context.Cause(r.life)
	r.die(nil)
	<-ended
	beating.Wait()
	// If the server is away, the leases run out instead.
	leaving, cancel := context.WithTimeout(context.WithoutCancel(ctx), longestPause)
	defer cancel()
	_, _ = r.Server.Leave(leaving, dispatch.RunnerRef{RunnerID: r.ID})
	return failure
}

var errStopping = errors.New("the runner is stopping")

func (r *Runner) drain(ended <-chan struct{}) {
	r.mu.Lock()
	r.IsDraining = true
	count := len(r.tasks)
	r.mu.Unlock()
	if count == 0 || r.life.Err() != nil {
		return
	}
	r.say("Stopping. What has not ended in %s goes back to the queue.", r.Drain)
	r.stopEach(errStopping, func(t *task) bool { return t.Kind == store.SessionTask })
	// So that no one counts on this runner any more. The next renewal would say it too.
	_, _ = r.beat(r.life, nil, false)
	for _, patience := range []time.Duration{r.Drain, lastWords} {
		select {
		case <-ended:
		case <-r.life.Done():
		case <-time.After(patience):
			r.stopEach(errStopping, func(*task) bool { return true })
		}
	}
}

func (r *Runner) stopEach(why error, which func(*task) bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, t := range r.tasks {
		if which(t) {
			t.stop(why)
		}
	}
}

func (r *Runner) beat(ctx context.Context, heard []dispatch.Lease, waits bool) (dispatch.Pulse, error) {
	r.mu.Lock()
	args := dispatch.BeatArgs{Runner: r.Runner, Holding: slices.Collect(maps.Keys(r.tasks)), Heard: heard, Waits: waits}
	r.mu.Unlock()
	return within(ctx, beatPatience, r.Server.Beat, args)
}

func (r *Runner) keepBeating() {
	var heard []dispatch.Lease
	for wait := firstPause; r.life.Err() == nil; {
		pulse, err := r.beat(r.life, heard, !r.wasAway())
		if r.noteReach(err); err != nil {
			pause(r.life, wait)
			wait = min(2*wait, longestPause)
			continue
		}
		heard, wait = nil, firstPause
		for _, stop := range pulse.Stop {
			heard = append(heard, stop.Lease)
			r.stopEach(errors.New(stop.Reason), func(t *task) bool { return t.Lease == stop.Lease })
		}
	}
}

func (r *Runner) keepTaking(ctx context.Context) {
	began, ticket := time.Now(), store.NewID("tkt")
	for wait := firstPause; ctx.Err() == nil; {
		work, err := within(ctx, callPatience, r.Server.Take, dispatch.TakeArgs{RunnerID: r.ID, Ticket: ticket})
		if err != nil {
			if errors.Is(err, client.ErrKeyRefused) {
				r.noteReach(err)
			}
			pause(ctx, wait)
			wait = min(2*wait, longestPause)
			continue
		}
		if wait = firstPause; work.Kind != "" {
			r.start(work)
			ticket = store.NewID("tkt")
		}
		if r.IsPrivate && (work.Kind != "" || time.Since(began) > callPatience) {
			return
		}
	}
}

func (r *Runner) start(work dispatch.Work) {
	ctx, stop := context.WithCancelCause(r.life)
	r.mu.Lock()
	defer r.mu.Unlock()
	t := &task{work, stop}
	r.tasks[work.Lease] = t
	r.busy.Go(func() {
		defer stop(nil)
		r.do(ctx, t)
		r.mu.Lock()
		defer r.mu.Unlock()
		delete(r.tasks, work.Lease)
	})
}

func (r *Runner) wasAway() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.isAway
}

// noteReach says when the server goes and comes. Only a refused key ends the runner: a proxy may answer anything while
// its server restarts.
func (r *Runner) noteReach(err error) {
	if r.life != nil && errors.Is(err, client.ErrKeyRefused) {
		r.die(fmt.Errorf("the runner has stopped, and its tests go to others: %w", err))
	}
	if r.life != nil && r.life.Err() != nil {
		return
	}
	r.mu.Lock()
	wasAway := r.isAway
	r.isAway = err != nil
	r.mu.Unlock()
	if err != nil && !wasAway {
		r.say("Waiting for the server: %v.", err)
	} else if err == nil && wasAway {
		r.say("The server answers again.")
	}
}

func (r *Runner) say(format string, args ...any) {
	if r.Say != nil {
		r.Say(fmt.Sprintf(format, args...))
	}
}

func pause(ctx context.Context, length time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(length):
		return true
	}
}

func within[Args, Result any](ctx context.Context, patience time.Duration, call func(context.Context, Args) (Result, error), args Args) (Result, error) {
	limited, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	result, err := call(limited, args)
	if err != nil && limited.Err() != nil && ctx.Err() == nil {
		err = fault.New(fault.Disconnected, "it has not answered within %s", patience)
	}
	return result, err
}
