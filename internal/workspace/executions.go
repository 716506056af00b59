package workspace

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"rote/internal/lazy"
	"rote/internal/macro"
	"rote/internal/quality"
	"rote/internal/snip"
	"rote/internal/store"
	"rote/internal/suite"
)

// JobArgs say what is to be executed. With a run, the environment may be left out.
type JobArgs struct {
	TestCaseID    string `json:"testCaseId"`
	EnvironmentID string `json:"environmentId,omitempty"`
	RunID         string `json:"runId,omitempty"`
}

func (a JobArgs) subject() subject { return subject{store.Tests, a.TestCaseID} }

// setting gives the version of the test and the environment that a job has.
func (in *scope) setting(args JobArgs) (version int, _ suite.Environment, _ error) {
	if args.RunID == "" {
		info, _ := in.Test(in.projectID, args.TestCaseID)
		e, err := in.environment(args.EnvironmentID)
		return info.Version, e, err
	}
	run, result, err := in.openResult(args.RunID, args.TestCaseID)
	if err != nil {
		return 0, suite.Environment{}, err
	}
	e, err := in.environment(cmp.Or(args.EnvironmentID, run.EnvironmentID))
	if err == nil && e.ID != run.EnvironmentID {
		err = invalid("the run %q is in the environment %s, not in %q; give that one", run.Name, run.EnvironmentID, e.Name)
	}
	return result.Version, e, err
}

// Job gives all that an execution needs, the values of secrets too.
func (s *Service) Job(ctx context.Context, caller Caller, args JobArgs) (suite.Job, error) {
	return s.release(ctx, caller, args.subject(), func(in *scope) (job suite.Job, _ error) {
		version, environment, err := in.setting(args)
		if err != nil {
			return job, err
		}
		var actions map[string]suite.Action
		job.Case, actions = in.assemble(args.TestCaseID, version, args.RunID)
		if !slices.ContainsFunc(job.Case.Steps, func(step suite.Step) bool { return len(step.Commands) > 0 }) {
			return job, invalid("version %d of the test %q is manual: no step has commands. Add them with update_test, or give its result in a run with record_result", version, job.Case.Title)
		}
		environment.Variables = in.Values(environment.ID)
		job.Environment, job.Prints = environment, in.Prints(args.TestCaseID)
		for _, ownerID := range append(slices.Sorted(maps.Keys(actions)), args.TestCaseID) {
			for _, refused := range in.TestRepairsOf(ownerID, RepairRefused) {
				job.Refused = append(job.Refused, refused.Repair)
			}
		}
		return job, nil
	})
}

// assemble gives a version of a test with its actions as a run has fixed them, or as they are now. It also gives
// all those actions by id.
func (in *scope) assemble(testID string, version int, runID string) (suite.Case, map[string]suite.Action) {
	body, _ := in.TestBody(testID, version)
	c := suite.Case{ID: testID, Version: version, Folder: in.tree().names(body.FolderID), Test: body.Test, Callees: map[string]suite.Action{}}
	actions := map[string]suite.Action{}
	var load func(id string) suite.Action
	loadCallees := func(calls map[string]string) {
		for value, id := range calls {
			c.Callees[value] = load(id)
		}
	}
	load = func(id string) suite.Action {
		if _, isLoaded := actions[id]; !isLoaded {
			action := in.actionAt(id, runID)
			actions[id] = action.Action
			loadCallees(action.Calls)
		}
		return actions[id]
	}
	loadCallees(body.Calls)
	for _, id := range body.Preconditions {
		c.Preconditions = append(c.Preconditions, load(id))
	}
	for _, id := range body.Cleanups {
		c.Cleanups = append(c.Cleanups, load(id))
	}
	return c, actions
}

// Execution is an execution with what it was of.
type Execution = store.Execution

// FinishArgs bring an execution back. Version is that of the job's case.
type FinishArgs struct {
	JobArgs
	Version   int             `json:"version"`
	Execution suite.Execution `json:"execution"`
}

// Finished is the execution as it is kept: its repairs have ids, and its fingerprints have gone to the test.
type Finished struct {
	Execution Execution `json:"execution"`
	// expired holds the artifacts of the executions outside runs that have now been forgotten. Their files can go.
	expired []suite.Artifact
}

var executionID = lazy.Regexp(`^[\w-]{1,64}$`)

const (
	// keptPrints is for one test. Those of targets that were edited go out of use, and in time drop out.
	keptPrints = 2 * macro.MaxSteps
	// forgottenAtOnce keeps the tidying short that each Finish does.
	forgottenAtOnce = 50
	// noteOfFailure is how much of an error stands in a run's list of results.
	noteOfFailure = 200
)

// Finish keeps an execution and, in a run, makes it the test's result.
func (s *Service) Finish(ctx context.Context, caller Caller, args FinishArgs) (Finished, error) {
	return FinishIf(ctx, s, caller, args, func(*store.Tx) error { return nil })
}

func (s *Service) finish(in *scope, args FinishArgs) (done Finished, _ error) {
	version, environment, err := in.setting(args.JobArgs)
	if err != nil {
		return done, err
	}
	e := Execution{Execution: args.Execution, TestCaseID: args.TestCaseID, Version: cmp.Or(args.Version, version), EnvironmentID: environment.ID, RunID: args.RunID}
	e.ID = cmp.Or(e.ID, store.NewID("exe"))
	if err := in.checkExecution(e, version); err != nil {
		return done, err
	}
	if e.Execution, err = in.admitArtifacts(e.Execution); err != nil {
		return done, err
	}
	in.SetPrints(e.TestCaseID, e.Prints, keptPrints)
	e.Prints, e.Repairs, e.Artifacts = nil, in.propose(e, s.now()), append([]suite.Artifact{}, e.Artifacts...)
	in.AddExecution(in.projectID, e, s.now())
	if e.RunID != "" {
		result := Result{TestCaseID: e.TestCaseID, Status: e.Status, Flaky: e.Flaky, ExecutionID: e.ID, Author: in.caller.UserID}
		if e.Error != nil {
			result.Note = snip.To(e.Error.Message, noteOfFailure)
		}
		in.SetResult(e.RunID, result)
	}
	for _, old := range in.ForgetTrials(in.projectID, s.now().Add(-TrialLifetime), forgottenAtOnce) {
		done.expired = append(done.expired, old.AllArtifacts()...)
	}
	done.Execution = e
	return done, nil
}

// checkExecution takes the version that a job would have now.
func (in *scope) checkExecution(e Execution, version int) error {
	switch {
	case !slices.Contains([]suite.Status{suite.Passed, suite.Failed, suite.Blocked}, e.Status):
		return invalid("an execution ends as passed, failed or blocked, not as %.40q", e.Status)
	case e.Version < 1 || e.Version > version || e.RunID != "" && e.Version != version:
		return conflict("the execution is of version %d of the test, and its job has version %d", e.Version, version)
	case len(e.Repairs) > MaxRepairs || len(encode(e)) > MaxExecutionBytes:
		return tooMuch("an execution may have at most %d repairs and %d bytes of JSON", MaxRepairs, MaxExecutionBytes)
	}
	return in.checkExecutionID(e.ID)
}

func (in *scope) checkExecutionID(id string) error {
	switch {
	case !executionID().MatchString(id):
		return invalid("an execution's id must be up to 64 letters, digits, _ and -")
	case in.ProjectOf(store.Executions, id) != "":
		return conflict("the id %s is taken; an execution is recorded once", id)
	}
	return nil
}

// ExecutionRef names an execution.
type ExecutionRef struct {
	ExecutionID string `json:"executionId" need:"yes"`
}

// GetExecution knows one outside a run for TrialLifetime at least.
func (s *Service) GetExecution(ctx context.Context, caller Caller, args ExecutionRef) (Execution, error) {
	return read(ctx, s, caller, Viewer, subject{store.Executions, args.ExecutionID}, func(in *scope) (Execution, error) {
		e, _ := in.Execution(args.ExecutionID)
		if !caller.IsOwner {
			e.Execution = withoutPaths(e.Execution)
		}
		return e, nil
	})
}

// QualityInput gives all that the score of a test's latest version depends on, but for a proof. It holds no variable's value.
func (s *Service) QualityInput(ctx context.Context, caller Caller, args TestRef) (quality.Input, error) {
	return read(ctx, s, caller, Viewer, args.subject(), func(in *scope) (input quality.Input, _ error) {
		info, _ := in.Test(in.projectID, args.TestCaseID)
		input.Case, _ = in.assemble(info.ID, info.Version, "")
		for _, e := range in.Environments(in.projectID) {
			for _, v := range in.Values(e.ID) {
				if !v.Secret || v.Value != "" {
					e.Variables = append(e.Variables, suite.Variable{Key: v.Key, Secret: v.Secret})
				}
			}
			input.Environments = append(input.Environments, e)
		}
		if likeness := quality.Likeness(input.Case.Test); likeness != "" {
			for _, other := range in.TestsLike(in.projectID, info.ID, likeness, defaultPage) {
				input.Others = append(input.Others, quality.Other{ID: other.ID, Title: other.Title, Likeness: likeness})
			}
		}
		for _, v := range in.History(info.ID, quality.HistoryDepth) {
			input.History = append(input.History, quality.Outcome{Status: v.Status, Flaky: v.Flaky, Version: v.Version, Environment: v.EnvironmentID})
		}
		return input, nil
	})
}
