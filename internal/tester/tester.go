// Package tester puts the workspace and the executor together: it executes a test, a run or a selection of tests,
// proves a test, and carries a project between the workspace and files.
package tester

import (
	"cmp"
	"context"
	"runtime"
	"sync"

	"rote/internal/fault"
	"rote/internal/suite"
	"rote/internal/workspace"
)

// MaxParallel bounds Settings.Parallel.
const MaxParallel = 16

// Executor tries tests in a browser. Its methods may be called side by side.
type Executor interface {
	Execute(context.Context, suite.Job) suite.Execution
	Prove(context.Context, suite.Job) (suite.Proof, error)
	Close()
}

// Options are what a Tester works with.
type Options struct {
	Workspace Workspace
	Caller    workspace.Caller
	// IsRemote says that the workspace is a server's, which keeps copies of the artifacts.
	IsRemote bool
	// Artifacts is the folder of executions' files, and Locks that of the locks on runs.
	Artifacts, Locks string
	// NewExecutor gives one that keeps its files in a folder. With none, the Tester only reads.
	NewExecutor func(artifacts string) (Executor, error)
}

// Tester opens no database and no browser until a call needs it.
type Tester struct {
	Options

	// life ends with Close, and with it the work that outlasts its call.
	life context.Context
	end  context.CancelFunc
	busy sync.WaitGroup

	mu      sync.Mutex
	flights map[string]*flight
	// executors holds one for each folder of artifacts that has been used.
	executors map[string]Executor
}

// New makes a Tester, which must be closed.
func New(o Options) *Tester {
	t := &Tester{Options: o, flights: map[string]*flight{}, executors: map[string]Executor{}}
	t.life, t.end = context.WithCancel(context.Background())
	return t
}

// Close stops the tests under way, and waits for their cleanups.
func (t *Tester) Close() {
	t.mu.Lock()
	t.end()
	t.mu.Unlock()
	t.busy.Wait()
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, executor := range t.executors {
		executor.Close()
	}
}

// Settings say how tests are executed.
type Settings struct {
	// Parallel is DefaultParallel if it is 0.
	Parallel int
	Retries  int
	NoRepair bool
	Evidence suite.Evidence
}

// DefaultParallel is how many tests are executed side by side.
func DefaultParallel() int { return min(runtime.GOMAXPROCS(0), 4) }

func (s Settings) execute(ctx context.Context, executor Executor, job suite.Job) suite.Execution {
	job.Retries, job.NoRepair, job.Evidence = s.Retries, s.NoRepair, s.Evidence
	return executor.Execute(ctx, job)
}

// each does the work for each index in order, side by side, and begins none once ctx has ended. An error ends it.
func (s Settings) each(ctx context.Context, count int, work func(context.Context, int) error) (first error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	indexes := make(chan int, count)
	for i := range count {
		indexes <- i
	}
	close(indexes)
	contained := func(i int) (err error) {
		defer fault.Contain(&err)
		return work(ctx, i)
	}
	var workers sync.WaitGroup
	var once sync.Once
	for range cmp.Or(s.Parallel, DefaultParallel()) {
		workers.Go(func() {
			for i := range indexes {
				if ctx.Err() != nil {
					return
				}
				if err := contained(i); err != nil && ctx.Err() == nil {
					once.Do(func() { first = err })
					stop()
				}
			}
		})
	}
	workers.Wait()
	return first
}

// wasCutOff tells of an execution that was stopped before it could say anything about its test.
func wasCutOff(e suite.Execution) bool { return e.Error != nil && e.Error.Code == fault.Cancelled }

// finish hands an execution to the workspace, also after an interrupt: the test has acted, so its result counts.
func (t *Tester) finish(ctx context.Context, args workspace.JobArgs, version int, e suite.Execution) (workspace.Execution, error) {
	done, err := t.Workspace.Finish(context.WithoutCancel(ctx), t.Caller, workspace.FinishArgs{JobArgs: args, Version: version, Execution: e})
	return done.Execution, err
}
