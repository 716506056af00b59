package dispatch

import (
	"context"
	"sync"
	"time"
)

// A topic says whom to wake: it is anyWork, the id of a task, or one of a runner's two.
const anyWork = "work"

func roomOn(runnerID string) string { return "room " + runnerID }
func stopOn(runnerID string) string { return "stop " + runnerID }

// waiters holds the calls of this process that wait.
type waiters struct {
	mu      sync.Mutex
	byTopic map[string]map[chan struct{}]bool
}

func (w *waiters) watch(topics []string) (_ <-chan struct{}, stop func()) {
	woken := make(chan struct{}, 1)
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.byTopic == nil {
		w.byTopic = map[string]map[chan struct{}]bool{}
	}
	for _, topic := range topics {
		if w.byTopic[topic] == nil {
			w.byTopic[topic] = map[chan struct{}]bool{}
		}
		w.byTopic[topic][woken] = true
	}
	return woken, func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		for _, topic := range topics {
			if delete(w.byTopic[topic], woken); len(w.byTopic[topic]) == 0 {
				delete(w.byTopic, topic)
			}
		}
	}
}

func (w *waiters) wake(topic string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for woken := range w.byTopic[topic] {
		select {
		case woken <- struct{}{}:
		default:
		}
	}
}

// wake reaches those who wait on any server.
func (s *Service) wake(topic string) {
	s.waiters.wake(topic)
	s.bus.Load().announce(topic)
}

func (t *txn) wakeLater(topic string) { t.then(func() { t.wake(topic) }) }

// await reads the rows until look is content or the time is up, and gives what it has seen last. Each look
// checks the caller again in the same transaction, so a revoked key learns nothing that came later.
func await[T any](ctx context.Context, s *Service, caller Caller, limit time.Duration, topics []string, look func(*txn) (_ T, isContent bool, _ error)) (none T, _ error) {
	woken, stop := s.waiters.watch(topics)
	defer stop()
	timeUp := time.After(limit)
	for {
		isContent := false
		seen, err := read(ctx, s, func(t *txn) (seen T, err error) {
			if err = caller.Recheck(t.Tx); err == nil {
				seen, isContent, err = look(t)
			}
			return seen, err
		})
		if err != nil || isContent || limit <= 0 {
			return seen, err
		}
		select {
		case <-ctx.Done():
			return none, ctx.Err()
		case <-timeUp:
			return seen, nil
		case <-woken:
		case <-time.After(s.recheck()):
		}
	}
}
