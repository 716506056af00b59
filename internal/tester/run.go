package tester

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"rote/internal/fault"
	"rote/internal/files"
	"rote/internal/suite"
	"rote/internal/workspace"
)

// watchEvery is how often a run that is being executed is checked for having been closed or cancelled.
const watchEvery = 500 * time.Millisecond

// RunState is a run with all of its results.
type RunState struct {
	workspace.Run
	// IsExecuting says that tests are still being executed here. The same call waits for them again.
	IsExecuting bool
}

// ExecuteRun executes a run's automated tests that are pending, and those whose status is one of again. It waits for
// the run instead if that is being executed already. Only closing or cancelling the run stops it: a client may cancel
// a call just because it is tired of waiting.
func (t *Tester) ExecuteRun(ctx context.Context, runID string, again []suite.Status, s Settings, p Patience) (RunState, error) {
	key := "run " + runID
	f := t.flying(key)
	if f != nil && f.hasEnded() && f.err == nil && len(again) > 0 {
		t.forget(key, f)
		f = nil
	}
	if f == nil {
		run, err := t.wholeRun(ctx, runID)
		if err != nil {
			return RunState{}, err
		}
		if run.Status != workspace.RunOpen {
			return RunState{}, fault.New(fault.Conflict, "the run %q is %s, and no longer changes; make another with create_run", run.Name, run.Status)
		}
		f, err = t.launch(key, func(ctx context.Context, f *flight) (any, error) { return nil, t.executeRun(ctx, f, runID, again, s) })
		if err != nil {
			return RunState{}, err
		}
	}
	hasEnded, err := t.await(ctx, key, f, p)
	if err != nil {
		return RunState{}, err
	}
	run, err := t.wholeRun(ctx, runID)
	return RunState{run, !hasEnded}, err
}

func (t *Tester) wholeRun(ctx context.Context, runID string) (run workspace.Run, err error) {
	var results []workspace.Result
	for isFirst := true; err == nil && (isFirst || run.NextCursor != ""); isFirst = false {
		run, err = t.Workspace.GetRun(ctx, t.Caller, workspace.GetRunArgs{RunID: runID, Page: workspace.Page{Limit: workspace.MaxPage, Cursor: run.NextCursor}})
		results = append(results, run.Results...)
	}
	run.Results = results
	return run, err
}

func (t *Tester) executeRun(ctx context.Context, f *flight, runID string, again []suite.Status, s Settings) error {
	executor, err := t.executorIn(t.recordedDir())
	if err != nil {
		return err
	}
	ctx, release, err := t.hold(ctx, runID)
	if err != nil {
		return err
	}
	defer release()
	// Only under the lock is it sure that no other process has just executed these.
	run, err := t.wholeRun(ctx, runID)
	if err != nil {
		return err
	}
	due := slices.DeleteFunc(run.Results, func(r workspace.Result) bool {
		return !r.Automated || (r.Status != suite.Pending && !slices.Contains(again, r.Status))
	})
	f.advance(func(p *Progress) { p.Total = len(due) })
	err = s.each(ctx, len(due), func(ctx context.Context, i int) error {
		args := workspace.JobArgs{TestCaseID: due[i].TestCaseID, RunID: runID}
		job, err := t.Workspace.Job(ctx, t.Caller, args)
		if err != nil {
			return err
		}
		e, err := t.keep(ctx, args, job.Case.Version, s.execute(ctx, executor, job))
		if err != nil {
			return fmt.Errorf("%q: %w", due[i].Title, err)
		}
		f.advance(func(p *Progress) { p.Ended, p.Last = p.Ended+1, fmt.Sprintf("%s: %s", e.Status, due[i].Title) })
		return nil
	})
	if fault.Is(err, fault.Conflict) && t.isOver(ctx, runID) {
		return nil
	}
	return err
}

func (t *Tester) isOver(ctx context.Context, runID string) bool {
	run, err := t.Workspace.GetRun(context.WithoutCancel(ctx), t.Caller, workspace.GetRunArgs{RunID: runID, Page: workspace.Page{Limit: 1}})
	return err == nil && run.Status != workspace.RunOpen
}

// hold keeps other processes from executing a run, and gives a context that ends when the run is over.
func (t *Tester) hold(ctx context.Context, runID string) (_ context.Context, release func(), _ error) {
	if err := os.MkdirAll(t.Locks, 0o700); err != nil {
		return nil, nil, err
	}
	lock := flock.New(filepath.Join(t.Locks, files.SafeName(runID)+".lock"))
	if isOurs, err := lock.TryLock(); err != nil {
		return nil, nil, err
	} else if !isOurs {
		return nil, nil, fault.New(fault.Conflict, "another Rote process is executing this run; follow it with get_run")
	}
	ctx, stop := context.WithCancel(ctx)
	var watcher sync.WaitGroup
	watcher.Go(func() {
		defer stop()
		for !t.isOver(ctx, runID) {
			select {
			case <-ctx.Done():
				return
			case <-time.After(watchEvery):
			}
		}
	})
	return ctx, func() {
		stop()
		watcher.Wait()
		// The system releases the lock at the latest with the process. No one takes that of a run which is over.
		if _ = lock.Unlock(); t.isOver(ctx, runID) {
			_ = os.Remove(lock.Path())
		}
	}, nil
}
