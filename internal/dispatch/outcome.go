package dispatch

import (
	"context"
	"errors"
	"fmt"
	"time"

	"rote/internal/fault"
	"rote/internal/snip"
	"rote/internal/store"
	"rote/internal/suite"
	"rote/internal/workspace"
)

// This file holds the ways in which a task leaves its runner.

// held is the fence: it locks a task, and gives it only to the attempt that has it now.
func (t *txn) held(caller Caller, l Lease) (store.Task, error) {
	k, _ := t.LockTask(l.TaskID)
	return k, t.checkLease(caller, l, k)
}

func (t *txn) checkLease(caller Caller, l Lease, k store.Task) error {
	if r, exists := t.Runner(l.RunnerID); !exists || r.UserID != caller.UserID || !caller.IsSignedIn() || leaseOf(k) != l {
		return errNotHeld
	}
	return nil
}

// FinishArgs bring the execution of a test back, with its artifacts uploaded.
type FinishArgs struct {
	Lease
	Execution suite.Execution `json:"execution"`
}

// Finish makes an execution its test's result. One that comes again is answered as before, and a late one is refused.
func (s *Service) Finish(ctx context.Context, caller Caller, args FinishArgs) (None, error) {
	return inTurn(ctx, s, func() (None, error) { return None{}, s.finish(ctx, caller, args) })
}

func (s *Service) finish(ctx context.Context, caller Caller, args FinishArgs) error {
	k, err := read(ctx, s, func(t *txn) (store.Task, error) {
		k, _ := t.Task(args.TaskID)
		if err := t.checkLease(caller, args.Lease, k); err != nil || k.Kind == store.TestTask {
			return k, err
		}
		return k, invalid("a %s has no execution", k.Kind)
	})
	if err == nil {
		finish := workspace.FinishArgs{JobArgs: workspace.JobArgs{TestCaseID: k.TestID, RunID: k.RunID}, Version: k.Version, Execution: args.Execution}
		_, err = workspace.FinishIf(ctx, s.Workspace, caller, finish, func(tx *store.Tx) error {
			t := &txn{Tx: tx, Service: s}
			k, err := t.held(caller, args.Lease)
			if err != nil {
				return err
			}
			if why := t.unwanted(k); why != "" {
				return conflict("%s", why)
			}
			t.DeleteTask(k.ID)
			return nil
		})
	}
	if err == nil {
		s.wake(roomOn(args.RunnerID))
	} else if errors.Is(err, errNotHeld) {
		// The task's row has gone with the commit whose answer was lost.
		if _, lookErr := s.Workspace.GetExecution(ctx, caller, workspace.ExecutionRef{ExecutionID: args.Execution.ID}); !fault.Is(lookErr, fault.NotFound) {
			err = lookErr
		}
	}
	return err
}

// ReleaseArgs are those of Release.
type ReleaseArgs struct {
	Lease
	// Error says why the task could not be done. With none, the runner has only been stopped.
	Error *fault.Error `json:"error,omitempty"`
}

// Release takes a task back that has no outcome. To release one that the runner no longer has does nothing.
func (s *Service) Release(ctx context.Context, caller Caller, args ReleaseArgs) (None, error) {
	err := change(ctx, s, func(t *txn) error {
		k, _ := t.Task(args.TaskID)
		if err := t.checkLease(caller, args.Lease, k); err != nil {
			return err
		}
		t.Lock(k.ProjectID)
		k, err := t.held(caller, args.Lease)
		if err == nil && args.Error != nil {
			t.lose(k, fault.New(args.Error.Code, "%s", snip.To(args.Error.Message, maxReason)))
		} else if err == nil {
			t.handBack(k)
		}
		return err
	})
	if errors.Is(err, errNotHeld) {
		err = caller.NeedSignIn()
	}
	return None{}, err
}

// handBack counts against no one. A session cannot move, since its page is gone.
func (t *txn) handBack(k store.Task) {
	if k.State == store.TaskStopping || k.Kind == store.SessionTask {
		t.end(k, fault.New(fault.Disconnected, "its runner, %s, was stopped", t.nameOf(k.RunnerID)))
		return
	}
	k = t.free(k)
	// It has had its turn, so it does not wait for another.
	k.State, k.IsUrgent = store.TaskQueued, true
	t.SetTask(k)
	t.wakeLater(anyWork)
}

// lose queues a task again, until it has been lost too often. Its project must be locked.
func (t *txn) lose(k store.Task, why *fault.Error) {
	if k.State == store.TaskStopping || t.unwanted(k) != "" {
		t.end(k, why)
		return
	}
	t.then(func() {
		t.lost.Add(1)
		t.Log.Warn("a runner has lost a task", "kind", k.Kind, "task", k.ID, "runner", k.RunnerID, "run", k.RunID, "test", k.TestID, "why", why.Message)
	})
	if k.Losses++; k.Losses < MaxLosses && k.Kind != store.SessionTask {
		t.handBack(k)
		return
	}
	if k.Kind != store.SessionTask {
		why = fault.New(why.Code, "given up after %d attempts; at the last, %s", k.Losses, why.Message)
	}
	if k.Kind == store.TestTask {
		t.SetResult(k.RunID, store.Result{TestCaseID: k.TestID, Status: suite.Blocked, Note: why.Message})
		t.audit(Caller{Via: "the queue"}, k.ProjectID, "run.record", k.RunID, fmt.Sprintf("%s: %s", k.Title, suite.Blocked))
	}
	t.end(k, why)
}

func (t *txn) free(k store.Task) store.Task {
	if k.RunnerID != "" {
		t.wakeLater(roomOn(k.RunnerID))
	}
	k.RunnerID, k.Ticket, k.LeaseUntil = "", "", time.Time{}
	return k
}

// end takes a task off its runner for good, and tells whoever waits for it why it has no outcome.
func (t *txn) end(k store.Task, why *fault.Error) {
	k = t.free(k)
	switch {
	case k.Kind == store.TestTask, k.Kind != store.SessionTask && k.State == store.TaskStopping:
		t.DeleteTask(k.ID)
		return
	case k.Kind != store.SessionTask:
		t.SetPayload(k.ID, Outcome{Error: why})
	case k.State != store.TaskStopping:
		k.Reason = why.Message
		t.failPending(k, why)
	}
	k.State, k.UsedAt = store.TaskEnded, t.at
	t.SetTask(k)
	t.wakeLater(k.ID)
}

// stop tells a task's runner to give it up, or ends it if it has none.
func (t *txn) stop(k store.Task, why *fault.Error) {
	switch k.State {
	case store.TaskQueued:
		t.end(k, why)
	case store.TaskRunning:
		if k.State, k.Reason = store.TaskStopping, why.Message; k.Kind == store.SessionTask {
			t.failPending(k, why)
		}
		t.SetTask(k)
		t.wakeLater(stopOn(k.RunnerID))
		t.wakeLater(k.ID)
	case store.TaskStopping, store.TaskEnded:
	}
}
