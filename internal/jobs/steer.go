package jobs

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"rote/internal/fault"
	"rote/internal/player"
	"rote/internal/store"
)

// stopPatience bounds the wait for a run to heed a stop.
const stopPatience = 15 * time.Second

// Progress is where a run stands.
type Progress struct {
	Row, Step, EndedRows, TotalRows int
	// PassedRows counts the ended rows that have taken no time, since they were settled before.
	PassedRows int
}

// Wait returns when the run has ended or has a question, or after the limit. A negative limit is none.
// Meanwhile it calls watch, which may be nil, a few times a second.
func (s *Service) Wait(ctx context.Context, id string, limit time.Duration, watch func(Progress)) error {
	return s.waitFor(ctx, id, limit, watch, func(r store.Run) bool { return r.Status != store.Running })
}

// WaitEnd returns when the run has ended, or after the limit.
func (s *Service) WaitEnd(ctx context.Context, id string, limit time.Duration) error {
	return s.waitFor(ctx, id, limit, nil, func(r store.Run) bool { return !r.Status.IsLive() })
}

// WaitPast returns when the run's question has been answered from anywhere, or withdrawn.
func (s *Service) WaitPast(ctx context.Context, id string, questionCount int) error {
	return s.waitFor(ctx, id, -1, nil, func(r store.Run) bool { return r.Status != store.Waiting || r.QuestionCount != questionCount })
}

func (s *Service) waitFor(ctx context.Context, id string, limit time.Duration, watch func(Progress), enough func(store.Run) bool) error {
	var timeUp <-chan time.Time
	if limit >= 0 {
		timeUp = time.After(limit)
	}
	for {
		var changed <-chan struct{}
		if r := s.own(id); r != nil {
			changed = r.nextChange()
		}
		stored, err := s.record(ctx, id)
		if err != nil || enough(stored) {
			return err
		}
		if watch != nil {
			now := s.progressOf(stored)
			watch(Progress{now.Row, now.Step, now.Ended, stored.TotalRows, now.Passed})
		}
		select {
		case <-changed:
		case <-time.After(pollEvery):
		case <-timeUp:
			return nil
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// Purpose says what a run is wanted for.
type Purpose int

// The purposes.
const (
	ToWatch Purpose = iota
	ToAnswer
	ToStop
)

// Which gives the id, or that of the run which is meant when none is named: one of this process's own if it has
// started any. Among several live runs it picks the latest to watch, but none to answer or stop.
func (s *Service) Which(ctx context.Context, id string, purpose Purpose) (string, error) {
	db, err := s.store(ctx)
	if id != "" || err != nil {
		return id, err
	}
	s.mu.Lock()
	last := s.lastRun
	s.mu.Unlock()
	live, err := db.LiveRuns(ctx)
	if err != nil {
		return "", err
	}
	var ids []string
	anyWaits := slices.ContainsFunc(live, func(r store.Run) bool { return r.Status == store.Waiting && (last == "" || s.own(r.ID) != nil) })
	for _, stored := range live {
		if stored, err = s.vouch(ctx, stored); err != nil {
			return "", err
		}
		if stored.Status.IsLive() && (last == "" || s.own(stored.ID) != nil) && (purpose != ToAnswer || !anyWaits || stored.Status == store.Waiting) {
			ids = append(ids, stored.ID)
		}
	}
	switch {
	case len(ids) > 1 && purpose != ToWatch:
		return "", fault.New(fault.InvalidArgument, "several runs are under way; give the runId of one: %s", strings.Join(ids, ", "))
	case len(ids) > 0:
		return ids[0], nil
	case last != "":
		return last, nil
	}
	latest, err := db.Runs(ctx, 1)
	if err != nil {
		return "", err
	}
	if len(latest) == 0 {
		return "", fault.New(fault.NotFound, "nothing has run yet")
	}
	return latest[0].ID, nil
}

// Answer answers a run's question, whichever process owns the run. A questionCount other than 0 makes sure that
// it is still the same question.
func (s *Service) Answer(ctx context.Context, id string, questionCount int, answer player.Answer) error {
	stored, err := s.record(ctx, id)
	if err != nil {
		return err
	}
	if stored.Status != store.Waiting {
		return fault.New(fault.Conflict, "the run %s has no question: its status is %s", id, stored.Status)
	}
	var question player.Question
	if err := json.Unmarshal(stored.Question, &question); err != nil {
		return err
	}
	if err := question.Check(answer); err != nil {
		return err
	}
	if questionCount == 0 {
		questionCount = stored.QuestionCount
	}
	encoded, err := json.Marshal(answer)
	if err != nil {
		return err
	}
	taken, err := s.db.SetAnswer(ctx, id, questionCount, encoded)
	if err == nil && !taken {
		return fault.New(fault.Conflict, "the question has just been answered from elsewhere; look at the run's status again")
	}
	if r := s.own(id); r != nil {
		r.announce()
	}
	return err
}

// WindUp stops a run of this process as soon as no row is in the middle of sending, so that none becomes unknown.
func (s *Service) WindUp(id string) {
	if r := s.own(id); r != nil {
		r.mu.Lock()
		r.isWindingUp = true
		r.beginNoMore()
		r.stopIfWoundUp()
		r.mu.Unlock()
		r.announce()
	}
}

// Stop stops a run, whichever process owns it, and waits for its end. A run that has ended stays as it is.
func (s *Service) Stop(ctx context.Context, id string) error {
	if r := s.own(id); r != nil {
		r.stop(player.ErrStopped)
	} else if stored, err := s.record(ctx, id); err != nil || !stored.Status.IsLive() {
		return err
	} else if err := s.db.AskToStop(ctx, id); err != nil {
		return err
	}
	return s.WaitEnd(ctx, id, stopPatience)
}

// StopGently has a run of any process stop as soon as no row is in the middle of sending. It does not wait for that.
func (s *Service) StopGently(ctx context.Context, id string) error {
	if _, err := s.record(ctx, id); err != nil {
		return err
	}
	s.WindUp(id)
	return s.db.AskToWindUp(ctx, id)
}
