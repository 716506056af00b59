package dispatch

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"rote/internal/fault"
	"rote/internal/store"
	"rote/internal/suite"
	"rote/internal/workspace"
)

// Serve sweeps and fires the schedules until the context ends. Every server does all of it: each change is decided
// again under its lock.
func (s *Service) Serve(ctx context.Context) {
	s.reachableSince.Store(s.now().UnixMilli())
	var loops sync.WaitGroup
	// Each has a loop of its own, so that neither NATS nor a large run delays a dead runner's tests.
	for what, round := range map[string]func(context.Context) error{"sweep the tasks": s.sweepTasks, "fill the queue": s.sweepBus, "fire the schedules": s.fireSchedules} {
		loops.Go(func() { s.repeat(ctx, what, round) })
	}
	loops.Wait()
}

// repeat logs a failure once, however long it lasts.
func (s *Service) repeat(ctx context.Context, what string, round func(context.Context) error) {
	contained := func() (err error) {
		defer fault.Contain(&err)
		return round(ctx)
	}
	for wasFailing := false; ; {
		err := contained()
		switch {
		case ctx.Err() != nil:
			return
		case err != nil && !wasFailing:
			s.Log.Warn("cannot "+what+"; trying on", "error", err)
		case err == nil && wasFailing:
			s.Log.Info("can " + what + " again")
		}
		wasFailing = err != nil
		select {
		case <-ctx.Done():
		case <-time.After(s.sweep()):
		}
	}
}

// isSilent does not hold against a runner the time in which this server, or its database, was away.
func (t *txn) isSilent(until time.Time) bool {
	return t.at.After(until) && t.at.After(time.UnixMilli(t.reachableSince.Load()).Add(t.Lease))
}

// remedy gives what is to be done about a task, or nil.
func (t *txn) remedy(k store.Task) func() {
	switch {
	case k.RunnerID != "" && t.isSilent(k.LeaseUntil):
		return func() {
			t.lose(k, fault.New(fault.Disconnected, "its runner, %s, stopped answering", t.nameOf(k.RunnerID)))
		}
	case k.State == store.TaskEnded && t.at.Sub(k.UsedAt) > keptFor:
		return func() { t.DeleteTask(k.ID) }
	case k.Kind != store.TestTask && (k.State == store.TaskQueued || k.State == store.TaskRunning) && !t.isBacked(k):
		return func() { t.stop(k, fault.New(fault.Forbidden, "its user may no longer execute in the project")) }
	case isLive(k), k.State == store.TaskQueued && k.Kind != store.TestTask:
		if at, why := t.deadline(k); t.at.After(at) {
			return func() { t.stop(k, why) }
		}
	}
	return nil
}

// mend applies the remedies, each in a transaction of its own.
func (s *Service) mend(ctx context.Context, tasks func(*txn) []store.Task, remedy func(*txn, store.Task) func()) error {
	due, err := read(ctx, s, func(t *txn) ([]store.Task, error) {
		return slices.DeleteFunc(tasks(t), func(k store.Task) bool { return remedy(t, k) == nil }), nil
	})
	for _, k := range due {
		err = errors.Join(err, change(ctx, s, func(t *txn) error {
			t.Lock(k.ProjectID)
			if k, exists := t.LockTask(k.ID); exists {
				if apply := remedy(t, k); apply != nil {
					apply()
				}
			}
			return nil
		}))
	}
	return err
}

// sweepHere does for the sessions of a local Rote what a server's sweeper would.
func (s *Service) sweepHere(ctx context.Context) error {
	if s.Here == nil {
		return nil
	}
	return s.mend(ctx, func(t *txn) []store.Task {
		return slices.DeleteFunc(t.Errands(), func(k store.Task) bool { return k.Kind != store.SessionTask || len(k.Runners) == 0 })
	}, (*txn).remedy)
}

func (s *Service) sweepTasks(ctx context.Context) error {
	began := s.now()
	lanes, err := read(ctx, s, func(t *txn) ([]store.Lane, error) { return t.Lanes(""), nil })
	if err != nil || s.now().Sub(began) > s.Lease/2 {
		// No lease could be renewed either.
		s.reachableSince.Store(s.now().UnixMilli())
		return err
	}
	err = errors.Join(
		s.mend(ctx, func(t *txn) []store.Task { return append(t.HeldTasks(), t.Errands()...) }, (*txn).remedy),
		s.mend(ctx, func(t *txn) []store.Task { return t.OvertakenTasks() }, func(t *txn, k store.Task) func() {
			if why := t.unwanted(k); why != "" {
				return func() { t.stop(k, fault.New(fault.Cancelled, "%s", why)) }
			}
			return nil
		}))
	for _, lane := range lanes {
		if lane.IsRunOver && lane.Next != "" || lane.Next == "" && lane.Held == 0 {
			err = errors.Join(err, change(ctx, s, func(t *txn) error { t.retire(lane); return nil }))
		}
	}
	return err
}

func (t *txn) retire(lane store.Lane) {
	if t.Lock(lane.ProjectID); lane.IsRunOver {
		t.ClearLane(lane.ID)
	}
	if !t.DeleteLane(lane.ID) || !lane.ClosesRun || len(t.Lanes(lane.RunID)) > 0 || t.CountResults(lane.RunID)[suite.Pending] > 0 {
		return
	}
	if run, _ := t.TestRun(lane.ProjectID, lane.RunID); run.Status == workspace.RunOpen {
		t.EndTestRun(run.ID, workspace.RunClosed, suite.Pending)
		t.audit(Caller{Via: "the queue"}, lane.ProjectID, "run.close", run.ID, run.Name)
	}
}

// sweepBus publishes the lanes that JetStream lacks: it may have been away or emptied, or a local Rote has queued them.
func (s *Service) sweepBus(ctx context.Context) error {
	b := s.bus.Load()
	if b == nil {
		return nil
	}
	limited, cancel := context.WithTimeout(ctx, setupPatience)
	defer cancel()
	backlog, err := b.backlog(limited)
	if err != nil {
		return err
	}
	isLive, lacking := map[string]bool{}, map[string][]string{}
	if _, err := read(ctx, s, func(t *txn) (None, error) {
		for _, lane := range t.Lanes("") {
			if isLive[lane.ID] = true; lane.Next != "" && !lane.IsRunOver && backlog[lanePrefix+lane.ID] == 0 {
				lacking[lane.ID] = t.QueuedInLane(lane.ID, workspace.MaxSelected)
			}
		}
		return None{}, nil
	}); err != nil {
		return err
	}
	for laneID, ids := range lacking {
		b.publish(ctx, laneID, ids)
		s.wake(anyWork)
	}
	b.keepOnly(limited, isLive, backlog)
	return nil
}
