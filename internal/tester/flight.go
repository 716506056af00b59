package tester

import (
	"context"
	"sync"
	"time"

	"rote/internal/fault"
)

// Patience says how long a call waits for work, which goes on afterwards. MCP clients give up on a call after a minute.
type Patience struct {
	Limit time.Duration
	// Tell, if it is set, hears of each step forward, and every few seconds that the work is still going on.
	Tell func(Progress)
}

// Progress counts tests.
type Progress struct {
	Ended, Total int
	// Last is about the one that has ended last.
	Last string
}

const (
	heartbeat = 5 * time.Second
	// keptFor is how long the outcome of a flight waits for the call that comes back for it.
	keptFor = 10 * time.Minute
)

// A flight is work that can outlast the call that has started it.
type flight struct {
	stop context.CancelFunc
	// done is closed once value and err are set.
	done  chan struct{}
	value any
	err   error

	mu       sync.Mutex
	progress Progress
	moved    chan struct{}
	endedAt  time.Time
}

// launch starts work under a key, or gives the flight that has the key already.
func (t *Tester) launch(key string, work func(context.Context, *flight) (any, error)) (*flight, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for other, f := range t.flights {
		if f.hasEnded() && time.Since(f.endedAt) > keptFor {
			delete(t.flights, other)
		}
	}
	if f := t.flights[key]; f != nil || t.life.Err() != nil {
		return f, t.life.Err()
	}
	ctx, stop := context.WithCancel(t.life)
	f := &flight{stop: stop, done: make(chan struct{}), moved: make(chan struct{})}
	t.flights[key] = f
	t.busy.Go(func() {
		defer close(f.done)
		defer func() { stop(); f.endedAt = time.Now() }()
		defer fault.Contain(&f.err)
		f.value, f.err = work(ctx, f)
	})
	return f, nil
}

func (t *Tester) flying(key string) *flight {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.flights[key]
}

func (t *Tester) forget(key string, f *flight) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.flights[key] == f {
		delete(t.flights, key)
	}
}

func (f *flight) hasEnded() bool {
	select {
	case <-f.done:
		return true
	default:
		return false
	}
}

func (f *flight) advance(change func(*Progress)) {
	f.mu.Lock()
	defer f.mu.Unlock()
	change(&f.progress)
	close(f.moved)
	f.moved = make(chan struct{})
}

// await gives the flight's error if it has ended, and forgets it.
func (t *Tester) await(ctx context.Context, key string, f *flight, p Patience) (hasEnded bool, _ error) {
	limit := time.After(p.Limit)
	for isOver := false; ; {
		hasEnded = f.hasEnded()
		f.mu.Lock()
		progress, moved := f.progress, f.moved
		f.mu.Unlock()
		// A mere sign of life is of no use right before the answer.
		if p.Tell != nil && (progress.Total > 0 || (!hasEnded && !isOver)) {
			p.Tell(progress)
		}
		if hasEnded {
			t.forget(key, f)
			return true, f.err
		} else if isOver {
			return false, nil
		}
		select {
		case <-ctx.Done():
			return false, ctx.Err()
		case <-limit:
			isOver = true
		case <-f.done:
		case <-moved:
		case <-time.After(heartbeat):
		}
	}
}
