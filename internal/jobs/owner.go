package jobs

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"

	"rote/internal/fault"
	"rote/internal/player"
	"rote/internal/store"
)

func (s *Service) lockPath(runID string) string { return filepath.Join(s.home, "locks", runID) }

// takeLock takes the lock of that name in the way that take does. The system drops it when the process dies.
func (s *Service) takeLock(name string, take func(*flock.Flock) (bool, error)) (unlock func(), isTaken bool, err error) {
	lock := flock.New(s.lockPath(name))
	if err = os.MkdirAll(filepath.Dir(lock.Path()), 0o700); err == nil {
		isTaken, err = take(lock)
	}
	return func() { _ = lock.Close() }, isTaken, err
}

// lockRun makes this process the owner of a run.
// The file of a run that can be resumed stays, since a process that does so may be waiting for it.
func (s *Service) lockRun(id string, canResume bool) (unlock func(), err error) {
	release, _, err := s.takeLock(id, func(lock *flock.Flock) (bool, error) { return true, lock.Lock() })
	if err != nil {
		return nil, fmt.Errorf("cannot lock the run: %w. Run `rote doctor`", err)
	}
	return func() {
		if release(); !canResume {
			_ = os.Remove(s.lockPath(id))
		}
	}, nil
}

// lockOwner lets one run at a time resume a macro, or use its keys. Its file stays, so that all lock the same one.
func (s *Service) lockOwner(owner, macroName string) (unlock func(), err error) {
	unlock, isFree, err := s.takeLock("macro_"+digest(owner), (*flock.Flock).TryLock)
	if err != nil {
		return nil, fmt.Errorf("cannot lock the macro: %w. Run `rote doctor`", err)
	} else if !isFree {
		return nil, fault.New(fault.Conflict, "a run of the macro %q is still under way, and two at once could send a row twice; wait for it, or stop it", macroName)
	}
	return unlock, nil
}

// lockStarts has one process at a time see that a macro is idle and start it.
func (s *Service) lockStarts(ctx context.Context, macroID string) (unlock func(), err error) {
	unlock, _, err = s.takeLock("orders_"+macroID, func(lock *flock.Flock) (bool, error) { return lock.TryLockContext(ctx, pollEvery/10) })
	if err != nil {
		return nil, fmt.Errorf("cannot lock the macro: %w", err)
	}
	return unlock, nil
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

// ownerDied is the error of a run that was cut off.
var ownerDied, _ = json.Marshal(fault.New(fault.Disconnected, "the Rote process that ran this ended before the run did; the rows that are not listed were not sent"))

func (s *Service) vouch(ctx context.Context, stored store.Run) (store.Run, error) {
	if !stored.Status.IsLive() || s.own(stored.ID) != nil {
		return stored, nil
	}
	// A shared lock, so that two processes that look at once do not take each other for the owner. It is held until
	// the end is on record, or that could fall on the run as another process resumes it.
	lock := flock.New(s.lockPath(stored.ID))
	defer lock.Close()
	if isFree, err := lock.TryRLock(); !isFree && !errors.Is(err, fs.ErrNotExist) {
		return stored, nil
	}
	stored.Status = store.Failed
	stored.Error = ownerDied
	if kept, isOurs := s.unrecorded.Load(stored.ID); isOurs {
		final := kept.(store.Run)
		stored.Status, stored.Error, stored.Progress = final.Status, final.Error, final.Progress
	}
	if err := s.db.EndRun(ctx, stored, string(player.Unknown)); err != nil {
		var why fault.Error
		if json.Unmarshal(stored.Error, &why) == nil {
			why.Message = " (" + strings.TrimSuffix(why.Message, ". "+fault.DiskCure) + ")"
		}
		return stored, fmt.Errorf("the run %s has ended%s, and can be read or resumed once that is on record: %w", stored.ID, why.Message, err)
	}
	s.unrecorded.Delete(stored.ID)
	return s.db.Run(ctx, stored.ID)
}
