package workspace

import (
	"context"
	"slices"

	"rote/internal/store"
	"rote/internal/suite"
)

// This file is for a service whose own rows must change in one transaction with a project's.

// Entry is a caller's way into a project. Whoever writes through it locks the project first.
type Entry struct {
	ProjectID string
	in        *scope
}

// Enter checks a caller's role in the project that holds a record.
func Enter(tx *store.Tx, caller Caller, need Role, kind store.Kind, id string) (Entry, error) {
	if err := caller.NeedSignIn(); err != nil {
		return Entry{}, err
	}
	in, err := enter(tx, caller, need, subject{kind, id})
	if err != nil {
		return Entry{}, err
	}
	return Entry{in.projectID, in}, nil
}

// Reach lists the projects in which a caller has at least a role.
func Reach(tx *store.Tx, caller Caller, need Role) []store.Project {
	return slices.DeleteFunc(projectsOf(tx, caller, "", store.Window{Limit: everything}), func(p Project) bool { return !Role(p.Role).Covers(need) })
}

// OpenRun gives a run of the project that may still change.
func (e Entry) OpenRun(id string) (store.TestRun, error) { return e.in.openRun(id) }

// Test gives one of the project's.
func (e Entry) Test(id string) (TestInfo, error) {
	test, exists := e.in.Test(e.ProjectID, id)
	if !exists {
		return test, missing(store.Tests, id)
	}
	return test, nil
}

// Environment gives one of the project's, without its variables. With no id, the project must have just one.
func (e Entry) Environment(id string) (suite.Environment, error) {
	if id == "" {
		all := e.in.Environments(e.ProjectID)
		if len(all) != 1 {
			return suite.Environment{}, invalid("this acts on the application, and the project has %d environments; say where with environmentId", len(all))
		}
		return all[0], nil
	}
	return e.in.environment(id)
}

// CheckRun gives the error that CreateRun would.
func (e Entry) CheckRun(args CreateRunArgs) error {
	_, _, err := e.in.draftRun(args)
	return err
}

// CreateRun is the service's, for an editor's entry.
func (e Entry) CreateRun(args CreateRunArgs) (Run, error) {
	run, err := e.in.createRun(args)
	if err == nil {
		e.in.audit("run.create", run)
	}
	return run, err
}

// FinishIf is Finish if fence, which is called in the same transaction and under the project's lock, gives no error.
func FinishIf(ctx context.Context, s *Service, caller Caller, args FinishArgs, fence func(*store.Tx) error) (Finished, error) {
	done, err := write(ctx, s, caller, Editor, args.subject(), "execution.finish", func(in *scope) (Finished, error) {
		if err := fence(in.Tx); err != nil {
			return Finished{}, err
		}
		return s.finish(in, args)
	})
	s.discard(ctx, done.expired)
	return done, err
}

// SessionJobArgs say what a live session begins with. The environment, and the test with its version, are optional.
type SessionJobArgs struct {
	ProjectID, EnvironmentID, TestCaseID string
	Version                              int
}

// SessionJob is Job for a live session: its test may be a manual one, and its commands may call any action of the project.
func SessionJob(ctx context.Context, s *Service, caller Caller, args SessionJobArgs) (suite.Job, error) {
	return s.release(ctx, caller, subject{store.Projects, args.ProjectID}, func(in *scope) (job suite.Job, err error) {
		job.Case = suite.Case{Test: suite.Test{Title: "a live session"}, Callees: map[string]suite.Action{}}
		if args.TestCaseID != "" {
			if _, exists := in.Test(in.projectID, args.TestCaseID); !exists {
				return job, missing(store.Tests, args.TestCaseID)
			}
			job.Case, _ = in.assemble(args.TestCaseID, args.Version, "")
		}
		for _, info := range in.Actions(in.projectID, store.Window{Limit: everything}) {
			action := in.actionAt(info.ID, "")
			job.Case.Callees[info.ID], job.Case.Callees[info.Name] = action.Action, action.Action
			for value, id := range action.Calls {
				job.Case.Callees[value] = in.actionAt(id, "").Action
			}
		}
		if args.EnvironmentID != "" {
			job.Environment, err = in.environment(args.EnvironmentID)
			job.Environment.Variables = in.Values(job.Environment.ID)
		}
		return job, err
	})
}
