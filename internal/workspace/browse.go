package workspace

import (
	"cmp"
	"context"
	"slices"

	"rote/internal/fault"
	"rote/internal/store"
	"rote/internal/suite"
)

// This file has what a person needs to find their way around a project, where an agent would make several calls.

// LocateArgs name one record.
type LocateArgs struct {
	ProjectID     string `json:"projectId,omitempty"`
	FolderID      string `json:"folderId,omitempty"`
	TestCaseID    string `json:"testCaseId,omitempty"`
	ActionID      string `json:"actionId,omitempty"`
	EnvironmentID string `json:"environmentId,omitempty"`
	RunID         string `json:"runId,omitempty"`
	ExecutionID   string `json:"executionId,omitempty"`
}

func (a LocateArgs) subject() subject {
	for _, about := range []subject{
		{store.Folders, a.FolderID}, {store.Tests, a.TestCaseID}, {store.Actions, a.ActionID},
		{store.Environments, a.EnvironmentID}, {store.TestRuns, a.RunID}, {store.Executions, a.ExecutionID},
	} {
		if about.id != "" {
			return about
		}
	}
	return subject{store.Projects, a.ProjectID}
}

// Location is the project that holds a record. Its environments have no variables.
type Location struct {
	Project
	Environments    []suite.Environment `json:"environments"`
	ProposedRepairs int                 `json:"proposedRepairs"`
}

// May tells a door what to offer. Each call still makes its own check.
func (l Location) May(need Role) bool { return Role(l.Role).Covers(need) }

// Locate takes no longer for a large project than for a small one.
func (s *Service) Locate(ctx context.Context, caller Caller, args LocateArgs) (Location, error) {
	return read(ctx, s, caller, Viewer, args.subject(), func(in *scope) (Location, error) {
		return Location{projectOf(in.Tx, caller, in.projectID), in.Environments(in.projectID), in.CountTestRepairs(in.projectID, RepairProposed)}, nil
	})
}

// Branch is a folder with the number of tests in and below it that are not archived.
type Branch struct {
	Folder
	Tests int `json:"tests"`
}

// Outline has all of a project's folders, each after its parent, and the number of its tests that are not archived.
type Outline struct {
	Folders []Branch `json:"folders"`
	Tests   int      `json:"tests"`
}

// GetOutline needs no pages, as MaxFolders bounds it.
func (s *Service) GetOutline(ctx context.Context, caller Caller, args ProjectRef) (Outline, error) {
	return read(ctx, s, caller, Viewer, args.subject(), func(in *scope) (outline Outline, _ error) {
		t, below, keys := in.tree(), map[string]int{}, map[string]string{}
		for id, tests := range in.CountByFolder(in.projectID) {
			for outline.Tests += tests; id != ""; id = t[id].ParentID {
				below[id] += tests
			}
		}
		for id := range t {
			keys[id], outline.Folders = pathKey(t.names(id)), append(outline.Folders, Branch{t.folder(id), below[id]})
		}
		slices.SortFunc(outline.Folders, func(a, b Branch) int { return cmp.Compare(keys[a.ID], keys[b.ID]) })
		return outline, nil
	})
}

// RecentResultsArgs name up to MaxPage tests.
type RecentResultsArgs struct {
	ProjectRef
	TestCaseIDs []string `json:"testCaseIds"`
}

const recentResults = 8

// RecentResults gives the last few results of each test by its id, the newest first.
func (s *Service) RecentResults(ctx context.Context, caller Caller, args RecentResultsArgs) (map[string][]Result, error) {
	return read(ctx, s, caller, Viewer, args.subject(), func(in *scope) (map[string][]Result, error) {
		if len(args.TestCaseIDs) > MaxPage {
			return nil, tooMuch("at most %d tests can be asked about at once", MaxPage)
		}
		results := map[string][]Result{}
		for _, id := range args.TestCaseIDs {
			if in.ProjectOf(store.Tests, id) != in.projectID {
				return nil, missing(store.Tests, id)
			}
			results[id] = in.ResultsOfTest(id, recentResults)
		}
		return results, nil
	})
}

// Version tells of one change to a test or an action.
type Version = store.Version

// ActionHistoryArgs are those of GetActionHistory.
type ActionHistoryArgs struct {
	ActionRef
	Page
}

// GetActionHistory gives no results, as an action has none.
func (s *Service) GetActionHistory(ctx context.Context, caller Caller, args ActionHistoryArgs) (History, error) {
	return read(ctx, s, caller, Viewer, args.subject(), func(in *scope) (History, error) { return in.versions(args.ActionID, args.Page) })
}

// ResultRef names a test of a run.
type ResultRef struct {
	RunRef
	TestCaseID string `json:"testCaseId"`
}

// ResultInRun is a result with what a person needs to carry the test out.
type ResultInRun struct {
	Result
	Run  store.TestRun `json:"run"`
	Case suite.Case    `json:"case"`
}

// GetResult gives the test and its actions as the run has fixed them.
func (s *Service) GetResult(ctx context.Context, caller Caller, args ResultRef) (ResultInRun, error) {
	return read(ctx, s, caller, Viewer, args.subject(), func(in *scope) (r ResultInRun, _ error) {
		r.Run, _ = in.TestRun(in.projectID, args.RunID)
		var exists bool
		if r.Result, exists = in.Result(args.RunID, args.TestCaseID); !exists {
			return r, fault.New(fault.NotFound, "the run %q has no test %.80q", r.Run.Name, args.TestCaseID)
		}
		r.Case, _ = in.assemble(args.TestCaseID, r.Version, args.RunID)
		return r, nil
	})
}

// ExecutedCase is what an execution was of.
type ExecutedCase struct {
	suite.Case
	RunName string `json:"runName,omitempty"`
}

// GetExecutedCase gives the actions only for an execution in a run, since nothing else records their versions.
func (s *Service) GetExecutedCase(ctx context.Context, caller Caller, args ExecutionRef) (ExecutedCase, error) {
	return read(ctx, s, caller, Viewer, subject{store.Executions, args.ExecutionID}, func(in *scope) (ExecutedCase, error) {
		e, _ := in.Execution(args.ExecutionID)
		c, _ := in.assemble(e.TestCaseID, e.Version, e.RunID)
		run, isInRun := in.TestRun(in.projectID, e.RunID)
		if !isInRun {
			c.Preconditions, c.Cleanups, c.Callees = nil, nil, nil
		}
		return ExecutedCase{c, run.Name}, nil
	})
}
