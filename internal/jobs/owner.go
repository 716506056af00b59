package jobs

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"rote/internal/fault"
	"rote/internal/player"
	"rote/internal/store"
)

func (s *Service) lockPath(runID string) string { return filepath.Join(s.home, "locks", runID) }

// lockRun makes this process the owner of a run. The system drops the lock when the process dies.
func (s *Service) lockRun(id string) (unlock func(), err error) {
	lock := flock.New(s.lockPath(id))
	if err = os.MkdirAll(filepath.Dir(lock.Path()), 0o700); err == nil {
		err = lock.Lock()
	}
	if err != nil {
		return nil, fmt.Errorf("cannot lock the run: %w. Run `rote doctor`", err)
	}
	return func() {
		_ = lock.Close()
		_ = os.Remove(lock.Path())
	}, nil
}

func (s *Service) hasOwner(id string) bool {
	// A shared lock, so that two processes that look at once do not take each other for the owner.
	lock := flock.New(s.lockPath(id), flock.SetFlag(os.O_RDONLY))
	defer lock.Close()
	free, err := lock.TryRLock()
	return !free && !errors.Is(err, fs.ErrNotExist)
}

// record gives a stored run, after ending it if its owner has died.
func (s *Service) record(ctx context.Context, id string) (store.Run, error) {
	db, err := s.store(ctx)
	if err != nil {
		return store.Run{}, err
	}
	stored, err := db.Run(ctx, id)
	if err != nil {
		return stored, err
	}
	return s.vouch(ctx, stored)
}

func (s *Service) vouch(ctx context.Context, stored store.Run) (store.Run, error) {
	if !stored.Status.IsLive() || s.own(stored.ID) != nil || s.hasOwner(stored.ID) {
		return stored, nil
	}
	stored.Status = store.Failed
	stored.Error, _ = json.Marshal(fault.New(fault.Disconnected, "the Rote process that ran this ended before the run did; the rows that are not listed were not sent"))
	if err := s.db.EndRun(ctx, stored, string(player.Unknown)); err != nil {
		return stored, err
	}
	_ = os.Remove(s.lockPath(stored.ID))
	return s.db.Run(ctx, stored.ID)
}
