package tester

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"sync/atomic"

	"rote/internal/fault"
	"rote/internal/quality"
	"rote/internal/store"
	"rote/internal/suite"
	"rote/internal/workspace"
)

// Running is the status of an execution that has outlasted a call's patience.
const Running suite.Status = "running"

// ExecuteTest executes one test and, if the arguments name a run, makes that its result there. Cancelling the call
// stops the test.
func (t *Tester) ExecuteTest(ctx context.Context, args workspace.JobArgs, s Settings, p Patience) (workspace.Execution, error) {
	job, err := t.Workspace.Job(ctx, t.Caller, args)
	if err != nil {
		return workspace.Execution{}, err
	}
	executor, err := t.executorIn(t.recordedDir())
	if err != nil {
		return workspace.Execution{}, err
	}
	// The executor names an execution only as it ends, so one that is answered for earlier is kept under this id.
	id := store.NewID("exe")
	var isNamed atomic.Bool
	f, err := t.launch(id, func(ctx context.Context, _ *flight) (any, error) {
		e := s.execute(ctx, executor, job)
		if !isNamed.CompareAndSwap(false, true) {
			e.ID = id
		}
		return t.keep(ctx, args, job.Case.Version, e)
	})
	if err != nil {
		return workspace.Execution{}, err
	}
	hasEnded, err := t.await(ctx, id, f, p)
	switch {
	case hasEnded:
	case err != nil:
		f.stop()
		return workspace.Execution{}, err
	case isNamed.CompareAndSwap(false, true):
		return running(id), nil
	default:
		<-f.done
		t.forget(id, f)
	}
	e, _ := f.value.(workspace.Execution)
	return e, f.err
}

func running(id string) workspace.Execution {
	return workspace.Execution{Execution: suite.Execution{ID: id, Status: Running}}
}

// keep is finish for an execution that no one will look at unless the workspace has it.
func (t *Tester) keep(ctx context.Context, args workspace.JobArgs, version int, e suite.Execution) (kept workspace.Execution, err error) {
	if wasCutOff(e) {
		err = fault.New(fault.Cancelled, "the test was stopped before its end, and has no result")
	} else if kept, err = t.finish(ctx, args, version, e); err != nil {
		err = fmt.Errorf("the test was executed (%s), but that could not be recorded: %w", e.Status, err)
	}
	if err != nil {
		t.discard(e.AllArtifacts())
	}
	return kept, err
}

// IsExecuting tells whether ExecuteTest has left that execution running.
func (t *Tester) IsExecuting(id string) bool {
	f := t.flying(id)
	return f != nil && !f.hasEnded()
}

// Execution gives an execution, and waits for one that ExecuteTest has left running.
func (t *Tester) Execution(ctx context.Context, id string, p Patience) (workspace.Execution, error) {
	if f := t.flying(id); f != nil {
		if hasEnded, err := t.await(ctx, id, f, p); err != nil || !hasEnded {
			return running(id), err
		}
	}
	return t.Workspace.GetExecution(ctx, t.Caller, workspace.ExecutionRef{ExecutionID: id})
}

// Analyze scores a test without a browser.
func (t *Tester) Analyze(ctx context.Context, testCaseID string) (quality.Analysis, error) {
	input, err := t.Workspace.QualityInput(ctx, t.Caller, workspace.TestRef{TestCaseID: testCaseID})
	if err != nil {
		return quality.Analysis{}, err
	}
	return quality.Analysis{Scorecard: quality.Score(input)}, nil
}

// Prove scores a test after executing it with each of its actions left out in turn. The workspace hears of none of
// those executions. With no environment, the project must have just one.
func (t *Tester) Prove(ctx context.Context, testCaseID, environmentID string, p Patience) (a quality.Analysis, _ error) {
	input, err := t.Workspace.QualityInput(ctx, t.Caller, workspace.TestRef{TestCaseID: testCaseID})
	if err != nil {
		return a, err
	}
	if environmentID == "" {
		if len(input.Environments) != 1 {
			return a, fault.New(fault.InvalidArgument, "prove acts on the application, and the project has %d environments; say where with environmentId", len(input.Environments))
		}
		environmentID = input.Environments[0].ID
	}
	job, err := t.Workspace.Job(ctx, t.Caller, workspace.JobArgs{TestCaseID: testCaseID, EnvironmentID: environmentID})
	if err != nil {
		return a, err
	}
	executor, err := t.executorIn(scratchDir)
	if err != nil {
		return a, err
	}
	// A proof is of one state of the test, its actions and its environment.
	state, err := json.Marshal([]any{job.Case, job.Environment})
	if err != nil {
		return a, err
	}
	key := fmt.Sprintf("proof %x", sha256.Sum256(state))
	f, err := t.launch(key, func(ctx context.Context, _ *flight) (any, error) {
		t.sweep()
		return executor.Prove(ctx, job)
	})
	if err != nil {
		return a, err
	}
	hasEnded, err := t.await(ctx, key, f, p)
	if err != nil {
		f.stop()
		t.forget(key, f)
		return a, err
	}
	if hasEnded {
		input.Case, input.Proof = job.Case, new(f.value.(suite.Proof))
	}
	where := suite.Environment{Name: job.Environment.Name, BaseURL: job.Environment.BaseURL}
	return quality.Analysis{Scorecard: quality.Score(input), Proof: input.Proof, Environment: where, IsProving: !hasEnded}, nil
}
