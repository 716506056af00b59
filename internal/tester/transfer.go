package tester

import (
	"cmp"
	"context"
	"slices"

	"rote/internal/fault"
	"rote/internal/store"
	"rote/internal/testfiles"
	"rote/internal/workspace"
)

// Transfer asks for a pull or a push.
type Transfer struct {
	Dir string
	// Project is a name or an id. By default it is the one that the folder belongs to.
	Project string
	testfiles.Options
}

// Transferred is what a pull or a push has done.
type Transferred struct {
	Project string
	// IsNew is set when a push has made the project.
	IsNew   bool
	Changes []testfiles.Change
}

// projectOf prefers the project that a folder has met before, since two may have one name.
func (t *Tester) projectOf(ctx context.Context, args Transfer, local *testfiles.Project) (workspace.Resolved, error) {
	if args.Project == "" {
		var known []workspace.Resolved
		for _, id := range testfiles.KnownProjects(args.Dir) {
			if found, err := t.Workspace.Resolve(ctx, t.Caller, workspace.ResolveArgs{Project: id}); err == nil && store.Fold(found.ProjectName) == store.Fold(local.Name) {
				known = append(known, found)
			}
		}
		if len(known) == 1 {
			return known[0], nil
		}
	}
	return t.Workspace.Resolve(ctx, t.Caller, workspace.ResolveArgs{Project: cmp.Or(args.Project, local.Name)})
}

// export gives a project as its files would hold it.
func (t *Tester) export(ctx context.Context, projectID string) (*testfiles.Project, error) {
	bundle, err := t.Workspace.Export(ctx, t.Caller, workspace.ProjectRef{ProjectID: projectID})
	p := &testfiles.Project{ID: projectID, Name: bundle.Project, Folders: bundle.Folders}
	for _, action := range bundle.Actions {
		p.Items = append(p.Items, &testfiles.Item{ID: action.ID, Action: &action})
	}
	for _, environment := range bundle.Environments {
		p.Items = append(p.Items, &testfiles.Item{ID: environment.ID, Environment: &environment})
	}
	for _, test := range bundle.Tests {
		if !test.Archived {
			content := &testfiles.Test{Test: test.Test, Preconditions: test.Preconditions, Cleanups: test.Cleanups}
			p.Items = append(p.Items, &testfiles.Item{ID: test.ID, Version: test.Version, Folder: test.Folder, Test: content})
		}
	}
	p.CallByName()
	return p, err
}

// Pull brings a project's changes into a folder.
func (t *Tester) Pull(ctx context.Context, args Transfer) (done Transferred, err error) {
	local, err := testfiles.ReadAny(args.Dir)
	if err != nil {
		return done, err
	}
	found, err := t.projectOf(ctx, args, local)
	if err != nil {
		return done, err
	}
	if local.Name != "" && store.Fold(local.Name) != store.Fold(found.ProjectName) && !slices.Contains(testfiles.KnownProjects(args.Dir), found.ProjectID) {
		return done, fault.New(fault.Conflict, "%s holds the project %q; pull %q into a folder of its own", args.Dir, local.Name, found.ProjectName)
	}
	remote, err := t.export(ctx, found.ProjectID)
	if err != nil {
		return done, err
	}
	sync, err := testfiles.Compare(args.Dir, local, remote)
	if err == nil {
		done.Project = remote.Name
		done.Changes, err = sync.Pull(args.Options)
	}
	return done, err
}

// Push brings a folder's changes into a project, which it makes if there is none of that name.
func (t *Tester) Push(ctx context.Context, args Transfer) (done Transferred, err error) {
	local, err := testfiles.Read(args.Dir)
	if err != nil {
		return done, err
	}
	remote := &testfiles.Project{Name: cmp.Or(args.Project, local.Name)}
	found, err := t.projectOf(ctx, args, local)
	if done.IsNew = fault.Is(err, fault.NotFound); err == nil {
		remote, err = t.export(ctx, found.ProjectID)
	}
	if err != nil && !done.IsNew {
		return done, err
	}
	sync, err := testfiles.Compare(args.Dir, local, remote)
	if err != nil {
		return done, err
	}
	push, err := sync.Push(args.Options)
	if err != nil {
		return done, err
	}
	done.Project, done.Changes = remote.Name, push.Changes
	request := importOf(push, remote)
	request.DryRun = args.DryRun
	imported, err := t.Workspace.Import(ctx, t.Caller, request)
	if err != nil || args.DryRun {
		return done, err
	}
	saved := map[testfiles.Kind][]workspace.Change{}
	for _, change := range imported.Changes {
		saved[testfiles.Kind(change.Kind)] = append(saved[testfiles.Kind(change.Kind)], change)
	}
	for _, item := range push.Write {
		change := saved[item.Kind()][0]
		if item.ID, saved[item.Kind()] = change.ID, saved[item.Kind()][1:]; item.Test != nil {
			item.Version = change.Version
		}
	}
	// The push has been made, so an interrupt must not keep the folder from knowing that.
	after, err := t.export(context.WithoutCancel(ctx), imported.ProjectID)
	if err == nil {
		err = push.Done(after)
	}
	if err != nil {
		return done, fault.New(fault.Internal, "the workspace has taken the push, but %s could not note that: %v. Push again", args.Dir, err)
	}
	return done, nil
}

func importOf(push *testfiles.Push, remote *testfiles.Project) workspace.ImportArgs {
	args := workspace.ImportArgs{ProjectID: remote.ID, Bundle: workspace.Bundle{Project: remote.Name, Folders: push.NewFolders}, DeleteFolders: push.DeletedFolders}
	addTest := func(item *testfiles.Item) {
		args.Tests = append(args.Tests, workspace.BundledTest{
			ID: item.ID, Version: item.Version, Folder: item.Folder, Test: item.Test.Test, Preconditions: item.Test.Preconditions, Cleanups: item.Test.Cleanups,
		})
	}
	isNamed, newTitles := map[string]bool{}, map[string]bool{}
	for _, item := range push.Write {
		switch isNamed[item.ID] = true; item.Kind() {
		case testfiles.TestKind:
			if addTest(item); item.ID == "" {
				newTitles[store.Fold(item.Name())] = true
			}
		case testfiles.ActionKind:
			action := *item.Action
			action.ID = item.ID
			args.Actions = append(args.Actions, action)
		default:
			environment := *item.Environment
			environment.ID = item.ID
			args.Environments = append(args.Environments, environment)
		}
	}
	for _, item := range push.Delete {
		if isNamed[item.ID] = true; item.Test != nil {
			args.Archive = append(args.Archive, item.ID)
		} else {
			args.DeleteActions = append(args.DeleteActions, item.ID)
		}
	}
	// An import takes a new test for any other of its title that it is not given, so those go in as they are.
	for _, item := range remote.Items {
		if item.Test != nil && !isNamed[item.ID] && newTitles[store.Fold(item.Name())] {
			addTest(item)
		}
	}
	return args
}
