// Package jobs saves macros and runs them over rows. It is what MCP and the command line both translate to.
//
// A run has one owner: the process that started it, which holds a lock on a file for as long as the run lives.
// Other processes on the same home watch, answer and stop it through the database.
package jobs

import (
	"context"
	"slices"
	"sync"

	"rote/internal/fault"
	"rote/internal/files"
	"rote/internal/page"
	"rote/internal/player"
	"rote/internal/store"
	"rote/internal/teach"
)

// Service opens its database when a call first needs it.
type Service struct {
	// unrecorded holds, by id, the store.Run of each run whose end could not be written.
	unrecorded sync.Map

	// Journal holds what this process has done with the browser tools and run_steps.
	Journal teach.Journal

	home   string
	driver *page.Driver
	files  *files.Policy

	opening sync.Mutex
	db      *store.Store

	// starting is read-locked by each run that is not yet live.
	starting sync.RWMutex

	mu     sync.Mutex
	closed bool
	// live holds this process's runs that have not ended, oldest first, and lastRun names its latest run.
	live    []*run
	lastRun string
	running sync.WaitGroup
}

// New opens nothing yet. The caller closes the driver, after the service.
func New(home string, driver *page.Driver, policy *files.Policy) *Service {
	return &Service{home: home, driver: driver, files: policy}
}

var errClosing = fault.New(fault.Cancelled, "Rote is shutting down")

// Store opens the database if need be, for another service of this process to share. Close closes it.
func (s *Service) Store(ctx context.Context) (*store.Store, error) { return s.store(ctx) }

// Home is the folder of that database.
func (s *Service) Home() string { return s.home }

// ResolveFile gives the real path of a file that the file policy lets an agent read.
func (s *Service) ResolveFile(path string) (string, error) { return s.files.Resolve(path) }

func (s *Service) store(ctx context.Context) (*store.Store, error) {
	s.opening.Lock()
	defer s.opening.Unlock()
	if s.db != nil {
		return s.db, nil
	}
	var err error
	s.db, err = store.Open(ctx, s.home)
	return s.db, err
}

// Close stops this process's runs, and waits until that is on record.
func (s *Service) Close() error {
	s.mu.Lock()
	s.closed = true
	for _, r := range s.live {
		r.stop(player.ErrStopped)
	}
	s.mu.Unlock()
	s.running.Wait()
	s.opening.Lock()
	defer s.opening.Unlock()
	if s.db == nil {
		return nil
	}
	return s.db.Close()
}

// rest ends the launched browser, unless a run is using it or about to.
func (s *Service) rest() {
	if !s.starting.TryLock() {
		return
	}
	defer s.starting.Unlock()
	if len(s.Owned()) == 0 {
		s.driver.Rest()
	}
}

// own gives a live run of this process, or nil.
func (s *Service) own(id string) *run {
	s.mu.Lock()
	defer s.mu.Unlock()
	if at := slices.IndexFunc(s.live, func(r *run) bool { return r.id == id }); at >= 0 {
		return s.live[at]
	}
	return nil
}
