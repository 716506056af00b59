package workspace

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"

	"rote/internal/fault"
	"rote/internal/store"
	"rote/internal/suite"
)

// TestInfo is what a list says of a test, and what a change to one answers.
type TestInfo = store.TestInfo

// TestRef names a test.
type TestRef struct {
	TestCaseID string `json:"testCaseId" need:"yes"`
}

func (r TestRef) subject() subject { return subject{store.Tests, r.TestCaseID} }

// TestFields are those that a test may do without. One that is nil stays as it is.
type TestFields struct {
	Description   *string   `json:"description,omitempty"`
	FolderID      *string   `json:"folderId,omitempty"`
	Tags          *[]string `json:"tags,omitempty"`
	Priority      *string   `json:"priority,omitempty"`
	Preconditions *[]string `json:"preconditions,omitempty" about:"Reusable actions, by name or id."`
	Cleanups      *[]string `json:"cleanups,omitempty"`
}

func (f TestFields) applyTo(body *store.TestBody) {
	replace(&body.Description, f.Description)
	replace(&body.FolderID, f.FolderID)
	replace(&body.Tags, f.Tags)
	replace(&body.Priority, f.Priority)
	replace(&body.Preconditions, f.Preconditions)
	replace(&body.Cleanups, f.Cleanups)
}

// CreateTestArgs are those of CreateTest.
type CreateTestArgs struct {
	ProjectRef
	Title string          `json:"title" need:"yes"`
	Steps json.RawMessage `json:"steps,omitempty" shape:"testSteps"`
	TestFields
}

// CreateTest saves version 1 of a test.
func (s *Service) CreateTest(ctx context.Context, caller Caller, args CreateTestArgs) (TestInfo, error) {
	return write(ctx, s, caller, Editor, args.subject(), "test.create", func(in *scope) (TestInfo, error) {
		steps, err := suite.ParseSteps(args.Steps)
		if err != nil {
			return TestInfo{}, err
		}
		body := store.TestBody{Test: suite.Test{Title: args.Title, Steps: steps}}
		args.applyTo(&body)
		return in.saveTest(TestInfo{}, body)
	})
}

// UpdateTestArgs are those of UpdateTest.
type UpdateTestArgs struct {
	TestRef
	Version  int             `json:"version,omitempty" range:"1 1000000000" about:"The version that you read: CONFLICT if there is a newer one."`
	Title    *string         `json:"title,omitempty"`
	Steps    json.RawMessage `json:"steps,omitempty" shape:"objects" about:"The whole new list, as for create_test."`
	Step     int             `json:"step,omitempty" range:"1 1000" about:"In the place of steps: the number of the one step that gets commands."`
	Commands json.RawMessage `json:"commands,omitempty" shape:"objects"`
	TestFields
}

// UpdateTest saves the next version, unless it would equal the latest.
func (s *Service) UpdateTest(ctx context.Context, caller Caller, args UpdateTestArgs) (TestInfo, error) {
	return s.editTest(ctx, caller, args.TestRef, func(_ *scope, info TestInfo, body *store.TestBody) (err error) {
		if err := checkVersion("test", info.Title, args.Version, info.Version); err != nil {
			return err
		}
		replace(&body.Title, args.Title)
		args.applyTo(body)
		switch hasSteps, hasCommands := isGiven(args.Steps), isGiven(args.Commands); {
		case hasCommands != (args.Step != 0) || hasSteps && hasCommands:
			return invalid("give either steps, or both step and commands")
		case hasSteps:
			body.Steps, err = suite.ParseSteps(args.Steps)
		case hasCommands && (args.Step < 1 || args.Step > len(body.Steps)):
			return invalid("there is no step %d: the test has %d", args.Step, len(body.Steps))
		case hasCommands:
			body.Steps, err = withCommands(body.Steps, args.Step-1, args.Commands)
		}
		return err
	})
}

func isGiven(raw json.RawMessage) bool { return len(raw) > 0 && string(raw) != "null" }

// withCommands parses all the steps again, as one may store a variable that another reads.
func withCommands(steps []suite.Step, at int, commands json.RawMessage) ([]suite.Step, error) {
	mixed := make([]any, len(steps))
	for i, step := range steps {
		mixed[i] = step
	}
	mixed[at] = map[string]any{"action": steps[at].Action, "expected": steps[at].Expected, "commands": commands}
	if !json.Valid(commands) {
		return nil, invalid("commands is not JSON")
	}
	return suite.ParseSteps(encode(mixed))
}

func checkVersion(noun, name string, given, latest int) error {
	if given != 0 && given != latest {
		return fault.ForAgents(conflict("the %s %q is at version %d, not %d, so nothing was saved", noun, name, latest, given), "read it again, and make the change to that")
	}
	return nil
}

func (s *Service) editTest(ctx context.Context, caller Caller, test TestRef, edit func(*scope, TestInfo, *store.TestBody) error) (TestInfo, error) {
	return write(ctx, s, caller, Editor, test.subject(), "test.update", func(in *scope) (TestInfo, error) {
		info, _ := in.Test(in.projectID, test.TestCaseID)
		body, _ := in.TestBody(info.ID, info.Version)
		if err := edit(in, info, &body); err != nil {
			return info, err
		}
		return in.saveTest(info, body)
	})
}

// ArchiveTest takes a test out of lists and new runs. It keeps its versions and its results.
func (s *Service) ArchiveTest(ctx context.Context, caller Caller, args TestRef) (TestInfo, error) {
	return s.setArchived(ctx, caller, args, "test.archive", true)
}

// RestoreTest undoes ArchiveTest.
func (s *Service) RestoreTest(ctx context.Context, caller Caller, args TestRef) (TestInfo, error) {
	return s.setArchived(ctx, caller, args, "test.restore", false)
}

func (s *Service) setArchived(ctx context.Context, caller Caller, args TestRef, action string, archived bool) (TestInfo, error) {
	return write(ctx, s, caller, Editor, args.subject(), action, func(in *scope) (TestInfo, error) {
		in.SetArchived(args.TestCaseID, archived)
		info, _ := in.Test(in.projectID, args.TestCaseID)
		return info, nil
	})
}

// AttachmentRef names a test and an action.
type AttachmentRef struct {
	TestRef
	ActionID string `json:"actionId" need:"yes"`
}

// AttachArgs are those of AttachAction.
type AttachArgs struct {
	AttachmentRef
	As suite.Part `json:"as,omitempty" enum:"precondition cleanup" default:"\"precondition\""`
}

// AttachAction adds a precondition or a cleanup after those that the test has.
func (s *Service) AttachAction(ctx context.Context, caller Caller, args AttachArgs) (TestInfo, error) {
	return s.editTest(ctx, caller, args.TestRef, func(_ *scope, _ TestInfo, body *store.TestBody) error {
		list, err := attached(body, cmp.Or(args.As, suite.InPrecondition))
		if err == nil {
			*list = append(*list, args.ActionID)
		}
		return err
	})
}

func attached(body *store.TestBody, as suite.Part) (*[]string, error) {
	switch as {
	case suite.InPrecondition:
		return &body.Preconditions, nil
	case suite.InCleanup:
		return &body.Cleanups, nil
	default:
		return nil, invalid("as must be precondition or cleanup, not %.40q", as)
	}
}

// DetachArgs are those of DetachAction.
type DetachArgs struct {
	AttachmentRef
	As suite.Part `json:"as,omitempty" enum:"precondition cleanup" about:"By default both."`
}

// DetachAction takes an action out of a test's preconditions and cleanups.
func (s *Service) DetachAction(ctx context.Context, caller Caller, args DetachArgs) (TestInfo, error) {
	return s.editTest(ctx, caller, args.TestRef, func(in *scope, info TestInfo, body *store.TestBody) error {
		action, err := in.action(args.ActionID)
		if err != nil {
			return err
		}
		before := len(body.Uses())
		for _, as := range []suite.Part{suite.InPrecondition, suite.InCleanup} {
			list, err := attached(body, cmp.Or(args.As, as))
			if err != nil {
				return err
			}
			*list = slices.DeleteFunc(*list, func(id string) bool { return id == action.ID })
		}
		if len(body.Uses()) == before {
			return fault.New(fault.NotFound, "the action %q is not a %s of the test %q", action.Name, cmp.Or(args.As, "precondition or cleanup"), info.Title)
		}
		return nil
	})
}

// GetTestArgs are those of GetTest.
type GetTestArgs struct {
	TestRef
	Version int `json:"version,omitempty" range:"1 1000000000" about:"An earlier version."`
}

// Named is an id with its name.
type Named struct {
	ID   string `json:"id"`
	Name string `json:"name"`
}

// Test is one version of a test.
type Test struct {
	ID        string `json:"id"`
	ProjectID string `json:"projectId"`
	Version   int    `json:"version"`
	// LatestVersion is set if Version is not it.
	LatestVersion int    `json:"latestVersion,omitempty"`
	Archived      bool   `json:"archived,omitempty"`
	FolderID      string `json:"folderId,omitempty"`
	Folder        string `json:"folder,omitempty"`
	suite.Test
	Preconditions []Named `json:"preconditions"`
	Cleanups      []Named `json:"cleanups"`
}

// GetTest gives the latest version, unless it is asked for another.
func (s *Service) GetTest(ctx context.Context, caller Caller, args GetTestArgs) (Test, error) {
	return read(ctx, s, caller, Viewer, args.subject(), func(in *scope) (Test, error) {
		info, _ := in.Test(in.projectID, args.TestCaseID)
		version := cmp.Or(args.Version, info.Version)
		body, exists := in.TestBody(info.ID, version)
		if !exists {
			return Test{}, noVersion("test", info.Title, version, info.Version)
		}
		test := Test{
			ID: info.ID, ProjectID: in.projectID, Version: version, Archived: info.Archived, FolderID: body.FolderID, Folder: in.tree().folder(body.FolderID).Path,
			Test: body.Test, Preconditions: in.named(body.Preconditions), Cleanups: in.named(body.Cleanups),
		}
		if version != info.Version {
			test.LatestVersion = info.Version
		}
		return test, nil
	})
}

func noVersion(noun, name string, version, latest int) error {
	return fault.New(fault.NotFound, "the %s %q has no version %d; its latest is %d", noun, name, version, latest)
}

func (in *scope) named(actionIDs []string) []Named {
	named := make([]Named, len(actionIDs))
	for i, id := range actionIDs {
		named[i] = Named{id, in.actionAt(id, "").Name}
	}
	return named
}

// HistoryArgs are those of GetTestHistory.
type HistoryArgs struct {
	TestRef
	Page
}

// History is a page of a test's versions and, on the first page, its latest results in runs. Both have the newest first.
type History struct {
	Versions []store.Version `json:"versions"`
	Results  []Result        `json:"results"`
	More
}

// GetTestHistory knows nothing of executions outside runs.
func (s *Service) GetTestHistory(ctx context.Context, caller Caller, args HistoryArgs) (History, error) {
	return read(ctx, s, caller, Viewer, args.subject(), func(in *scope) (History, error) {
		h, err := in.versions(args.TestCaseID, args.Page)
		if h.Results = []Result{}; err == nil && args.Cursor == "" {
			h.Results = in.ResultsOfTest(args.TestCaseID, cmp.Or(args.Limit, defaultPage))
		}
		return h, err
	})
}
