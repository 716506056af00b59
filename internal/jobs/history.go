package jobs

import (
	"context"
	"math"
	"os"
	"time"

	"rote/internal/store"
)

// This file lists and prunes past runs.

// Past is a run in a list.
type Past struct {
	Report
	StartedAt time.Time `json:"startedAt"`
	EndedAt   time.Time `json:"endedAt,omitzero"`
}

// listedResults is how many of its results a run in a list shows.
const listedResults = 3

// Runs lists the latest runs, newest first.
func (s *Service) Runs(ctx context.Context, limit int) ([]Past, error) {
	db, err := s.store(ctx)
	if err != nil {
		return nil, err
	}
	runs, err := db.Runs(ctx, limit)
	if err != nil {
		return nil, err
	}
	list := make([]Past, len(runs))
	for i, stored := range runs {
		if stored, err = s.vouch(ctx, stored); err != nil {
			return nil, err
		}
		report, err := s.report(ctx, stored, Filter{Limit: listedResults})
		if err != nil {
			return nil, err
		}
		report.Log, report.Vars = nil, nil
		list[i] = Past{report, stored.StartedAt, stored.EndedAt}
	}
	return list, nil
}

// PastRun gives one run, with its first result.
func (s *Service) PastRun(ctx context.Context, id string) (Past, error) {
	stored, err := s.record(ctx, id)
	if err != nil {
		return Past{}, err
	}
	report, err := s.report(ctx, stored, Filter{Limit: 1})
	return Past{report, stored.StartedAt, stored.EndedAt}, err
}

// Pruning says which runs to remove: those that meet all of its terms.
type Pruning struct {
	// Keep is the number of latest runs that stay.
	Keep      int
	OlderThan time.Duration
	// Unfinished takes runs with unknown rows or rows left too.
	Unfinished bool
}

// Prune removes runs that have ended, with their files. It counts them, and the unfinished ones that it has left.
func (s *Service) Prune(ctx context.Context, terms Pruning) (removed, spared int, err error) {
	db, err := s.store(ctx)
	if err != nil {
		return 0, 0, err
	}
	runs, err := db.Runs(ctx, math.MaxInt32)
	for at := terms.Keep; at < len(runs) && err == nil; at++ {
		var past Past
		past, err = s.PastRun(ctx, runs[at].ID)
		switch {
		case err != nil || past.Status.IsLive() || time.Since(past.EndedAt) < terms.OlderThan:
		case runs[at].Owner != "" && past.RowsLeft+past.Counts.Unknown > 0 && !terms.Unfinished:
			spared++
		default:
			var isGone bool
			if isGone, err = db.DeleteRun(ctx, past.RunID); isGone {
				removed++
				s.removeFiles(past.RunID)
			}
		}
	}
	return removed, spared, err
}

func (s *Service) removeFiles(runID string) {
	for _, path := range []string{s.inputDir(runID), s.artifactDir(runID), s.pictureDir(runID), s.lockPath(runID)} {
		_ = os.RemoveAll(path)
	}
}

// ForgetKeys lets a macro send again the rows that it has sent, and counts their keys.
func (s *Service) ForgetKeys(ctx context.Context, m Saved) (int, error) {
	unlock, err := s.lockOwner(ownerOfRuns(m), m.Name)
	if err != nil {
		return 0, err
	}
	defer unlock()
	var db *store.Store
	if db, err = s.store(ctx); err != nil {
		return 0, err
	}
	return db.ForgetKeys(ctx, ownerOfRuns(m))
}
