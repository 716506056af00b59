package runner

import (
	"context"
	"sync"

	"rote/internal/dispatch"
	"rote/internal/executor"
	"rote/internal/page"
)

// Here holds the live sessions of a Rote that has no server. Each gets a private runner in this process.
type Here struct {
	// Server must be set before Start is called.
	Server   Server
	driver   *page.Driver
	executor func() (*executor.Executor, error)

	life context.Context
	end  context.CancelFunc
	mu   sync.Mutex
	busy sync.WaitGroup
}

// NewHere starts nothing yet. newExecutor is called for each session.
func NewHere(driver *page.Driver, newExecutor func() (*executor.Executor, error)) *Here {
	h := &Here{driver: driver, executor: newExecutor}
	h.life, h.end = context.WithCancel(context.Background())
	return h
}

// Start is for dispatch.Options.Here.
func (h *Here) Start(ctx context.Context) (runnerID string, _ error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if err := h.life.Err(); err != nil {
		return "", err
	}
	tests, err := h.executor()
	if err != nil {
		return "", err
	}
	r, err := Connect(ctx, Options{Runner: dispatch.Runner{Name: "this computer", Slots: 1, IsPrivate: true}, Server: h.Server, Driver: h.driver, Executor: tests})
	if err != nil {
		return "", err
	}
	h.busy.Go(func() {
		defer tests.Close()
		// The session has the reason too.
		_ = r.Run(h.life)
	})
	return r.ID, nil
}

// Close ends the sessions, and waits for their cleanups.
func (h *Here) Close() {
	h.end()
	h.mu.Lock()
	defer h.mu.Unlock()
	h.busy.Wait()
}
