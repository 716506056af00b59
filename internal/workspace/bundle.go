package workspace

import (
	"context"
	"maps"
	"slices"

	"rote/internal/store"
	"rote/internal/suite"
)

// Bundle is the latest state of a project, as files hold it. Secret variables have no value in it.
type Bundle struct {
	Project string `json:"project"`
	// Folders holds each one's names from the top down.
	Folders      [][]string          `json:"folders,omitempty"`
	Actions      []suite.Action      `json:"actions,omitempty"`
	Environments []suite.Environment `json:"environments,omitempty"`
	Tests        []BundledTest       `json:"tests,omitempty"`
}

// BundledTest names its folder and its actions, so that it can go to another project.
type BundledTest struct {
	ID      string   `json:"id,omitempty"`
	Version int      `json:"version,omitempty"`
	Folder  []string `json:"folder,omitempty"`
	suite.Test
	Preconditions []string `json:"preconditions,omitempty"`
	Cleanups      []string `json:"cleanups,omitempty"`
	Archived      bool     `json:"archived,omitempty"`
}

// Export takes an editor, as it gives the values of plain variables, which a job would too.
func (s *Service) Export(ctx context.Context, caller Caller, args ProjectRef) (Bundle, error) {
	return read(ctx, s, caller, Editor, args.subject(), func(in *scope) (Bundle, error) {
		b, t := Bundle{Project: projectOf(in.Tx, caller, in.projectID).Name}, in.tree()
		byPath := t.byPath()
		for _, key := range slices.Sorted(maps.Keys(byPath)) {
			b.Folders = append(b.Folders, t.names(byPath[key]))
		}
		actionNames := map[string]string{}
		for _, action := range in.Actions(in.projectID, store.Window{Limit: everything}) {
			b.Actions, actionNames[action.ID] = append(b.Actions, in.actionAt(action.ID, "").Action), action.Name
		}
		named := func(ids []string) (names []string) {
			for _, id := range ids {
				names = append(names, actionNames[id])
			}
			return names
		}
		for _, e := range in.Environments(in.projectID) {
			e.Variables = in.plainValues(e.ID)
			b.Environments = append(b.Environments, e)
		}
		for _, info := range in.allTests() {
			body, _ := in.TestBody(info.ID, info.Version)
			b.Tests = append(b.Tests, BundledTest{info.ID, info.Version, t.names(info.FolderID), body.Test, named(body.Preconditions), named(body.Cleanups), info.Archived})
		}
		return b, nil
	})
}

// byPath gives the folders' ids under their pathKey.
func (t tree) byPath() map[string]string {
	ids := map[string]string{}
	for id := range t {
		ids[pathKey(t.names(id))] = id
	}
	return ids
}

func (in *scope) allTests() []TestInfo {
	all := store.Window{Limit: everything}
	return append(in.Tests(store.TestFilter{ProjectID: in.projectID}, all), in.Tests(store.TestFilter{ProjectID: in.projectID, Archived: true}, all)...)
}

// plainValues gives all of an environment's variables, the secret ones with no value.
func (in *scope) plainValues(environmentID string) (variables []suite.Variable) {
	for _, v := range in.Values(environmentID) {
		if v.Secret {
			v.Value = ""
		}
		variables = append(variables, v)
	}
	return variables
}
