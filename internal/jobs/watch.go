package jobs

import (
	"context"
	"slices"

	"rote/internal/store"
)

// Owned names the runs of this service that have not ended.
func (s *Service) Owned() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	ids := make([]string, len(s.live))
	for i, r := range s.live {
		ids[i] = r.id
	}
	return ids
}

// Current lists the home's latest runs, and then any older one that is still live. It reads none of their rows.
func (s *Service) Current(ctx context.Context, latest int) ([]store.Run, error) {
	db, err := s.store(ctx)
	if err != nil {
		return nil, err
	}
	runs, err := db.Runs(ctx, latest)
	if err != nil {
		return nil, err
	}
	live, err := db.LiveRuns(ctx)
	if err != nil {
		return nil, err
	}
	for _, stored := range live {
		if !slices.ContainsFunc(runs, func(other store.Run) bool { return other.ID == stored.ID }) {
			runs = append(runs, stored)
		}
	}
	for i := range runs {
		if runs[i], err = s.vouch(ctx, runs[i]); err != nil {
			return nil, err
		}
	}
	return runs, nil
}
