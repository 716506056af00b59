package jobs

import (
	"context"
	"fmt"
	"slices"

	"rote/internal/fault"
	"rote/internal/store"
)

// This file knows which runs are under way, and keeps a macro from being started beside itself.

var errOverlap error = fault.New(fault.Conflict, "two runs at once could send a row twice")

// StartAlone is Start, unless any process has a run of the macro under way.
func (s *Service) StartAlone(ctx context.Context, request Request) (string, error) {
	unlock, err := s.lockStarts(ctx, request.Macro.ID)
	if err == nil {
		defer unlock()
		err = s.checkIdle(ctx, request.Macro)
	}
	if err == nil {
		return s.Start(ctx, request)
	}
	request.closeRows()
	return "", err
}

func (s *Service) checkIdle(ctx context.Context, m Saved) error {
	runs, err := s.Current(ctx, 0)
	if slices.ContainsFunc(runs, func(r store.Run) bool { return r.MacroID == m.ID && r.Status.IsLive() }) {
		return fmt.Errorf("%q is running already, and %w; wait for that run to end, or stop it", m.Name, errOverlap)
	}
	return err
}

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
