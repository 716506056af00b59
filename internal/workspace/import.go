package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"rote/internal/fault"
	"rote/internal/store"
	"rote/internal/suite"
)

// ImportArgs are those of Import. What the bundle leaves out stays, unless it is named here.
type ImportArgs struct {
	// ProjectID is empty for a new project, which gets the bundle's name.
	ProjectID string `json:"projectId,omitempty"`
	Bundle
	// Archive holds ids of tests, and DeleteActions of actions. A folder that is not empty is not deleted.
	Archive       []string   `json:"archive,omitempty"`
	DeleteActions []string   `json:"deleteActions,omitempty"`
	DeleteFolders [][]string `json:"deleteFolders,omitempty"`
	// ByIDOnly makes a new test of each that has no id of this project, even where its folder has one of that title.
	ByIDOnly bool `json:"byIdOnly,omitempty"`
	// DryRun tells what would change, and changes nothing.
	DryRun bool `json:"dryRun,omitempty"`
}

// Change is what an import has done with one thing.
type Change struct {
	// Kind is folder, action, environment or test.
	Kind    string `json:"kind"`
	Name    string `json:"name"`
	ID      string `json:"id"`
	Version int    `json:"version,omitempty"`
	// Outcome is created, updated, unchanged, archived or deleted.
	Outcome string `json:"outcome"`
}

// Imported has the changes of each kind in the order of the bundle, and after them those that archive or delete.
type Imported struct {
	ProjectID string   `json:"projectId"`
	Changes   []Change `json:"changes"`
}

type importer struct {
	*scope
	Imported
	folders tree
	byPath  map[string]string
}

var errDryRun = errors.New("a dry run keeps nothing")

// Import writes all of a bundle or none of it. A test is found by its id or else by its folder and title, an action
// or an environment by its id or else by its name. A test that differs is refused if it names an earlier version.
func (s *Service) Import(ctx context.Context, caller Caller, args ImportArgs) (Imported, error) {
	var foreseen Imported
	door := func(tx *store.Tx) (*scope, error) {
		if args.ProjectID != "" {
			return enter(tx, caller, Editor, subject{store.Projects, args.ProjectID})
		}
		in, err := addProject(tx, caller, args.Project)
		if err == nil {
			args.ProjectID = in.projectID
			in.audit("project.create", projectOf(tx, caller, in.projectID))
		}
		return in, err
	}
	done, err := change(ctx, s, caller, door, "project.import", func(in *scope) (Imported, error) {
		if max(len(args.Tests), len(args.Archive)) > MaxSelected {
			return Imported{}, errTooManyTests
		}
		im := &importer{scope: in, Imported: Imported{ProjectID: in.projectID}, folders: in.tree()}
		im.byPath = im.folders.byPath()
		for _, part := range []func(ImportArgs) error{im.takeFolders, im.takeActions, im.takeEnvironments, im.takeTests, im.tidy} {
			if err := part(args); err != nil {
				return Imported{}, err
			}
		}
		if foreseen = im.Imported; args.DryRun {
			return foreseen, errDryRun
		}
		im.auditChanges()
		return im.Imported, nil
	})
	if errors.Is(err, errDryRun) {
		return foreseen, nil
	}
	return done, err
}

func (im *importer) note(kind, name, id string, version int, isNew, isChanged bool) {
	outcome := "unchanged"
	if isNew {
		outcome = "created"
	} else if isChanged {
		outcome = "updated"
	}
	im.Changes = append(im.Changes, Change{kind, name, id, version, outcome})
}

// folder gives the id of the folder with those names, and makes what is missing of the path.
func (im *importer) folder(names []string) (id string, _ error) {
	for depth, name := range names {
		key := pathKey(names[:depth+1])
		if im.byPath[key] == "" {
			made, err := im.putFolder(im.folders, store.Folder{ID: store.NewID("fld"), Name: name, ParentID: id})
			if err != nil {
				return "", fmt.Errorf("the folder %.200q: %w", strings.Join(names, "/"), err)
			}
			im.byPath[key] = made.ID
			im.note("folder", made.Path, made.ID, 0, true, true)
		}
		id = im.byPath[key]
	}
	return id, nil
}

func (im *importer) takeFolders(args ImportArgs) error {
	for _, names := range args.Folders {
		if _, err := im.folder(names); err != nil {
			return err
		}
	}
	return nil
}

// takeActions gives each its id and name before any is saved, as they may call each other in any order.
func (im *importer) takeActions(args ImportArgs) (err error) {
	actions, versions := slices.Clone(args.Actions), map[string]int{}
	failure := func(action suite.Action, err error) error {
		return fmt.Errorf("the action %.200q: %w", action.Name, err)
	}
	for i, action := range actions {
		known, exists := im.Action(im.projectID, action.ID)
		if !exists {
			known, exists = im.Action(im.projectID, action.Name)
		}
		if !exists {
			known.ID, err = im.addAction(action.Name)
		} else if _, err = im.freeActionName(known.ID, action.Name); err == nil {
			im.NameAction(known.ID, strings.TrimSpace(action.Name))
		}
		if _, isTwin := versions[known.ID]; isTwin && err == nil {
			err = invalid("it is given twice")
		}
		if err != nil {
			return failure(action, err)
		}
		actions[i].ID, versions[known.ID] = known.ID, known.Version
	}
	for _, action := range actions {
		if action.Commands, err = suite.ParseCommands(encode(action.Commands)); err != nil {
			return failure(action, err)
		}
		saved, err := im.saveAction(action)
		if err != nil {
			return failure(action, err)
		}
		im.note("action", saved.Name, saved.ID, saved.Version, versions[saved.ID] == 0, versions[saved.ID] != saved.Version)
	}
	return im.checkCalls()
}

func (im *importer) takeEnvironments(args ImportArgs) error {
	for _, given := range args.Environments {
		var old suite.Environment
		for _, e := range im.Environments(im.projectID) {
			if e.ID == given.ID || old.ID == "" && sameName(e.Name, given.Name) {
				old = e
			}
		}
		before := im.plainValues(old.ID)
		next, err := im.saveEnvironment(old, given)
		if err == nil {
			err = im.takeVariables(next.ID, given.Variables)
		}
		if err != nil {
			return fmt.Errorf("the environment %.200q: %w", given.Name, err)
		}
		im.note("environment", next.Name, next.ID, 0, old.ID == "", !same(old, next) || !same(before, im.plainValues(next.ID)))
	}
	return nil
}

// takeVariables replaces the plain ones. It never touches a secret, and declares one that is new without a value.
func (im *importer) takeVariables(environmentID string, given []suite.Variable) error {
	isSecret := map[string]bool{}
	for _, v := range im.Variables(environmentID) {
		if isSecret[v.Key] = v.Secret; !v.Secret {
			im.DeleteVariable(environmentID, v.Key)
		}
	}
	for _, v := range given[:min(len(given), MaxVariables+1)] {
		switch err := checkVariable(v); {
		case err != nil:
			return err
		case v.Secret && v.Value != "":
			return invalid("the secret variable %s has a value, which no file should hold; set it with set_variable", v.Key)
		case isSecret[v.Key] && !v.Secret:
			return conflict("the variable %s is a secret in the workspace; mark it as one, with no value", v.Key)
		case !isSecret[v.Key]:
			im.SetVariable(environmentID, v)
		}
	}
	return im.checkVariableCount(environmentID)
}

func (im *importer) takeTests(args ImportArgs) error {
	named := map[string]bool{}
	for _, given := range args.Tests {
		named[given.ID] = true
	}
	for _, id := range args.Archive {
		named[id] = true
	}
	// spare holds the tests that none names by id, under their folder and title.
	byID, spare := map[string]TestInfo{}, map[[2]string][]TestInfo{}
	for _, info := range im.allTests() {
		if byID[info.ID] = info; !args.ByIDOnly && !named[info.ID] {
			key := [2]string{info.FolderID, store.Fold(info.Title)}
			spare[key] = append(spare[key], info)
		}
	}
	taken := map[string]bool{}
	for _, given := range args.Tests {
		folderID, err := im.folder(given.Folder)
		if err != nil {
			return err
		}
		info, isKnown := byID[given.ID]
		if key := [2]string{folderID, store.Fold(given.Title)}; !isKnown {
			// Its version, if it has one, is that of a test in another project.
			if given.Version = 0; len(spare[key]) > 0 {
				info, spare[key] = spare[key][0], spare[key][1:]
			}
		} else if taken[info.ID] {
			return invalid("two tests have the id %s; take it out of the copy", info.ID)
		}
		taken[info.ID] = true
		if err := im.takeTest(info, given, folderID); err != nil {
			return fmt.Errorf("the test %.200q: %w", given.Title, err)
		}
	}
	return nil
}

func (im *importer) takeTest(info TestInfo, given BundledTest, folderID string) (err error) {
	if given.Steps, err = suite.ParseSteps(encode(given.Steps)); err != nil {
		return err
	}
	saved, err := im.saveTest(info, store.TestBody{Test: given.Test, FolderID: folderID, Preconditions: given.Preconditions, Cleanups: given.Cleanups})
	if err == nil && saved.Version != info.Version {
		err = checkVersion("test", info.Title, given.Version, info.Version)
	}
	if given.Archived != info.Archived {
		im.SetArchived(saved.ID, given.Archived)
	}
	im.note("test", saved.Title, saved.ID, saved.Version, info.ID == "", saved.Version != info.Version || given.Archived != info.Archived)
	return err
}

// tidy comes last, when the tests no longer use what goes.
func (im *importer) tidy(args ImportArgs) error {
	for _, change := range im.Changes {
		if change.Kind == "action" && change.Outcome == "updated" {
			im.followName(SavedAction{ID: change.ID, Name: change.Name})
		}
	}
	for _, id := range args.Archive {
		info, exists := im.Test(im.projectID, id)
		if !exists {
			return missing(store.Tests, id)
		}
		im.SetArchived(id, true)
		im.Changes = append(im.Changes, Change{"test", info.Title, id, info.Version, "archived"})
	}
	if err := im.deleteActions(args.DeleteActions...); err != nil {
		return err
	}
	for _, action := range im.named(args.DeleteActions) {
		im.Changes = append(im.Changes, Change{Kind: "action", Name: action.Name, ID: action.ID, Outcome: "deleted"})
	}
	deepestFirst := slices.SortedStableFunc(slices.Values(args.DeleteFolders), func(a, b []string) int { return cmp.Compare(len(b), len(a)) })
	for _, names := range deepestFirst {
		if folder := im.folders.folder(im.byPath[pathKey(names)]); folder.ID != "" && !fault.Is(im.deleteFolder(im.folders, folder.ID), fault.Conflict) {
			im.Changes = append(im.Changes, Change{Kind: "folder", Name: folder.Path, ID: folder.ID, Outcome: "deleted"})
		}
	}
	return nil
}
