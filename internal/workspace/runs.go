package workspace

import (
	"cmp"
	"context"
	"slices"

	"rote/internal/fault"
	"rote/internal/store"
	"rote/internal/suite"
)

// The statuses of a run.
const (
	// RunOpen is a run's first status, and the only one in which it changes.
	RunOpen = "open"
	// RunClosed is given by CloseRun, which leaves the results as they are.
	RunClosed = "closed"
	// RunCancelled is given by CancelRun, which makes the pending results skipped.
	RunCancelled = "cancelled"
)

// resultsPage is the default page of a run's results.
const resultsPage = 500

// Result is what has become of one test of a run.
type Result = store.Result

// RunInfo is a run with its results counted by status.
type RunInfo struct {
	store.TestRun
	Counts map[suite.Status]int `json:"counts"`
}

// Run is a run with a page of its results.
type Run struct {
	RunInfo
	Results []Result `json:"results"`
	More
}

// RunRef names a run.
type RunRef struct {
	RunID string `json:"runId" need:"yes"`
}

func (r RunRef) subject() subject { return subject{store.TestRuns, r.RunID} }

// CreateRunArgs are those of CreateRun.
type CreateRunArgs struct {
	Name          string `json:"name" need:"yes"`
	EnvironmentID string `json:"environmentId" need:"yes"`
	SelectArgs
}

// CreateRun fixes the versions of its tests, and of the actions that they use.
func (s *Service) CreateRun(ctx context.Context, caller Caller, args CreateRunArgs) (Run, error) {
	return write(ctx, s, caller, Editor, args.subject(), "run.create", func(in *scope) (Run, error) { return in.createRun(args) })
}

func (in *scope) createRun(args CreateRunArgs) (Run, error) {
	name, tests, err := in.draftRun(args)
	if err != nil {
		return Run{}, err
	}
	id := in.AddTestRun(store.TestRun{ProjectID: in.projectID, Name: name, EnvironmentID: args.EnvironmentID, Status: RunOpen, Author: in.caller.UserID}, tests)
	return in.run(GetRunArgs{RunID: id})
}

func (in *scope) draftRun(args CreateRunArgs) (name string, tests []TestInfo, err error) {
	if name, err = line("the name", args.Name, MaxName); err != nil {
		return "", nil, err
	}
	if _, err := in.environment(args.EnvironmentID); err != nil {
		return "", nil, err
	}
	if tests, err = in.pick(args.SelectArgs); err == nil && len(tests) == 0 {
		err = fault.ForAgents(invalid("no test is chosen, so the run would be empty"), "list_tests shows what a folder or a tag holds")
	}
	return name, tests, err
}

// GetRunArgs are those of GetRun.
type GetRunArgs struct {
	RunID  string       `json:"runId" need:"yes"`
	Status suite.Status `json:"status,omitempty" enum:"pending passed failed blocked skipped" about:"Only such results."`
	Page
}

// GetRun gives the results in the order of the run's tests.
func (s *Service) GetRun(ctx context.Context, caller Caller, args GetRunArgs) (Run, error) {
	return read(ctx, s, caller, Viewer, RunRef{args.RunID}.subject(), func(in *scope) (Run, error) { return in.run(args) })
}

func (in *scope) run(args GetRunArgs) (run Run, err error) {
	if err := checkStatus(cmp.Or(args.Status, suite.Pending)); err != nil {
		return run, err
	}
	run.TestRun, _ = in.TestRun(in.projectID, args.RunID)
	run.Counts = in.CountResults(args.RunID)
	run.Results, run.More, err = paged(Page{cmp.Or(args.Limit, resultsPage), args.Cursor}, "results",
		func(w store.Window) []Result { return in.Results(args.RunID, args.Status, w) }, func(r Result) store.Mark { return store.Mark{Number: int64(r.Number)} })
	return run, err
}

func checkStatus(status suite.Status) error {
	if !slices.Contains([]suite.Status{suite.Pending, suite.Passed, suite.Failed, suite.Blocked, suite.Skipped}, status) {
		return invalid("the status must be pending, passed, failed, blocked or skipped, not %.40q", status)
	}
	return nil
}

// ListRunsArgs are those of ListRuns.
type ListRunsArgs struct {
	ProjectRef
	Status string `json:"status,omitempty" enum:"open closed cancelled"`
	Page
}

// Runs is a page of them.
type Runs struct {
	Runs []RunInfo `json:"runs"`
	More
}

// ListRuns lists them, the newest first.
func (s *Service) ListRuns(ctx context.Context, caller Caller, args ListRunsArgs) (Runs, error) {
	return read(ctx, s, caller, Viewer, args.subject(), func(in *scope) (Runs, error) {
		if !slices.Contains([]string{"", RunOpen, RunClosed, RunCancelled}, args.Status) {
			return Runs{}, invalid("the status must be open, closed or cancelled, not %.40q", args.Status)
		}
		runs, more, err := paged(args.Page, "runs", func(w store.Window) []store.TestRun { return in.TestRuns(in.projectID, args.Status, w) },
			func(r store.TestRun) store.Mark { return store.Mark{Number: r.Serial} })
		list := Runs{make([]RunInfo, len(runs)), more}
		for i, run := range runs {
			list.Runs[i] = RunInfo{run, in.CountResults(run.ID)}
		}
		return list, err
	})
}

// openRun gives a run of the project that may still change.
func (in *scope) openRun(id string) (store.TestRun, error) {
	switch run, exists := in.TestRun(in.projectID, id); {
	case !exists:
		return run, missing(store.TestRuns, id)
	case run.Status != RunOpen:
		return run, fault.ForAgents(conflict("the run %q is %s, and no longer changes", run.Name, run.Status), "make a new one with create_run")
	default:
		return run, nil
	}
}

// openResult gives the result of a test in a run that may still change.
func (in *scope) openResult(runID, testID string) (store.TestRun, Result, error) {
	run, err := in.openRun(runID)
	result, exists := in.Result(runID, testID)
	if err == nil && !exists {
		err = fault.ForAgents(fault.New(fault.NotFound, "the run %q has no test %.80q", run.Name, testID), "get_run lists its tests")
	}
	return run, result, err
}

// RecordResultArgs are those of RecordResult.
type RecordResultArgs struct {
	RunRef
	TestCaseID string       `json:"testCaseId" need:"yes"`
	Status     suite.Status `json:"status" need:"yes" enum:"pending passed failed blocked skipped"`
	Note       string       `json:"note,omitempty"`
}

// RecordResult replaces a test's result. One whose status stays keeps its execution, so that a note can be added.
func (s *Service) RecordResult(ctx context.Context, caller Caller, args RecordResultArgs) (Result, error) {
	return write(ctx, s, caller, Editor, args.subject(), "run.record", func(in *scope) (Result, error) {
		_, result, err := in.openResult(args.RunID, args.TestCaseID)
		if err := cmp.Or(err, checkStatus(args.Status), checkText("the note", args.Note, MaxNote)); err != nil {
			return result, err
		}
		if result.Status != args.Status {
			result.ExecutionID, result.Flaky = "", false
		}
		result.Status, result.Note, result.Author = args.Status, args.Note, caller.UserID
		in.SetResult(args.RunID, result)
		result, _ = in.Result(args.RunID, args.TestCaseID)
		return result, nil
	})
}

// CloseRun ends a run as it stands.
func (s *Service) CloseRun(ctx context.Context, caller Caller, args RunRef) (Run, error) {
	return s.endRun(ctx, caller, args, "run.close", RunClosed, suite.Pending)
}

// CancelRun ends a run, and skips its tests that have no result yet.
func (s *Service) CancelRun(ctx context.Context, caller Caller, args RunRef) (Run, error) {
	return s.endRun(ctx, caller, args, "run.cancel", RunCancelled, suite.Skipped)
}

func (s *Service) endRun(ctx context.Context, caller Caller, args RunRef, action, status string, pendingBecome suite.Status) (Run, error) {
	return write(ctx, s, caller, Editor, args.subject(), action, func(in *scope) (Run, error) {
		// To end a run again in the same way does no harm, and lets a caller repeat a call whose answer was lost.
		if run, err := in.openRun(args.RunID); err == nil {
			in.EndTestRun(args.RunID, status, pendingBecome)
		} else if run.Status != status {
			return Run{}, err
		}
		return in.run(GetRunArgs{RunID: args.RunID})
	})
}
