package workspace

import (
	"cmp"
	"context"
	"slices"

	"rote/internal/store"
)

// ListTestsArgs are those of ListTests.
type ListTestsArgs struct {
	ProjectRef
	FolderID  string `json:"folderId,omitempty" about:"With its subfolders."`
	Tag       string `json:"tag,omitempty"`
	Text      string `json:"text,omitempty" about:"In the title, description, tags or the steps' sentences."`
	Automated *bool  `json:"automated,omitempty"`
	Archived  bool   `json:"archived,omitempty" about:"Only the archived ones."`
	Page
}

// Tests is a page of them.
type Tests struct {
	Tests []TestInfo `json:"tests"`
	More
}

// ListTests lists by title the tests that meet every condition. Neither case nor runs of white space count.
func (s *Service) ListTests(ctx context.Context, caller Caller, args ListTestsArgs) (Tests, error) {
	return read(ctx, s, caller, Viewer, args.subject(), func(in *scope) (list Tests, err error) {
		filter := store.TestFilter{ProjectID: in.projectID, Archived: args.Archived, FolderID: args.FolderID, Tag: args.Tag, Text: args.Text, Automated: args.Automated}
		if err := in.checkFilter(filter); err != nil {
			return list, err
		}
		list.Tests, list.More, err = paged(args.Page, "tests", func(w store.Window) []TestInfo { return in.Tests(filter, w) },
			func(t TestInfo) store.Mark { return store.Mark{Text: store.Fold(t.Title), ID: t.ID} })
		return list, err
	})
}

func (in *scope) checkFilter(f store.TestFilter) error {
	return cmp.Or(checkText("the text", f.Text, MaxName), checkText("the tag", f.Tag, MaxTag), in.checkFolder(f.FolderID))
}

// Tags is a page of them.
type Tags struct {
	Tags []store.Tag `json:"tags"`
	More
}

// ListTags lists those that a test has which is not archived.
func (s *Service) ListTags(ctx context.Context, caller Caller, args ProjectPage) (Tags, error) {
	return read(ctx, s, caller, Viewer, args.subject(), func(in *scope) (list Tags, err error) {
		list.Tags, list.More, err = paged(args.Page, "tags", func(w store.Window) []store.Tag { return in.Tags(in.projectID, w) },
			func(t store.Tag) store.Mark { return store.Mark{Text: store.Fold(t.Name)} })
		return list, err
	})
}

// SelectArgs pick tests: those with the ids, or those in a folder and with a tag, or with none of these all.
type SelectArgs struct {
	ProjectID   string   `json:"projectId" need:"yes"`
	TestCaseIDs []string `json:"testCaseIds,omitzero"`
	FolderID    string   `json:"folderId,omitempty" about:"With its subfolders."`
	Tag         string   `json:"tag,omitempty"`
}

func (a SelectArgs) subject() subject { return subject{store.Projects, a.ProjectID} }

// Selected is a test that was picked.
type Selected struct {
	TestCaseID string   `json:"testCaseId"`
	Version    int      `json:"version"`
	Title      string   `json:"title"`
	Folder     []string `json:"folder,omitempty"`
	Automated  bool     `json:"automated"`
}

// Selection has tests in the order of the ids that were given, or else by folder and title.
type Selection struct {
	Tests []Selected `json:"tests"`
}

// Select gives the tests that a run would get, and none that is archived.
func (s *Service) Select(ctx context.Context, caller Caller, args SelectArgs) (Selection, error) {
	return read(ctx, s, caller, Viewer, args.subject(), func(in *scope) (Selection, error) {
		tests, err := in.pick(args)
		t, selected := in.tree(), make([]Selected, len(tests))
		for i, test := range tests {
			selected[i] = Selected{test.ID, test.Version, test.Title, t.names(test.FolderID), test.Automated}
		}
		return Selection{selected}, err
	})
}

var errTooManyTests = tooMuch("at most %d tests can be taken at once; choose a folder or a tag", MaxSelected)

func (in *scope) pick(args SelectArgs) ([]TestInfo, error) {
	// An empty list of ids must not come to mean all tests.
	if args.TestCaseIDs != nil && (len(args.TestCaseIDs) > 0 || args.FolderID+args.Tag == "") {
		return in.pickByID(args)
	}
	filter := store.TestFilter{ProjectID: in.projectID, FolderID: args.FolderID, Tag: args.Tag}
	if err := in.checkFilter(filter); err != nil {
		return nil, err
	}
	tests := in.Tests(filter, store.Window{Limit: MaxSelected + 1})
	if len(tests) > MaxSelected {
		return nil, errTooManyTests
	}
	t, keys := in.tree(), map[string]string{}
	for id := range t {
		keys[id] = pathKey(t.names(id))
	}
	slices.SortStableFunc(tests, func(a, b TestInfo) int { return cmp.Compare(keys[a.FolderID], keys[b.FolderID]) })
	return tests, nil
}

func (in *scope) pickByID(args SelectArgs) (tests []TestInfo, _ error) {
	switch {
	case args.FolderID+args.Tag != "":
		return nil, invalid("give either testCaseIds, or folderId and tag")
	case len(args.TestCaseIDs) > MaxSelected:
		return nil, errTooManyTests
	}
	taken := map[string]bool{}
	for _, id := range args.TestCaseIDs {
		switch test, exists := in.Test(in.projectID, id); {
		case !exists:
			return nil, missing(store.Tests, id)
		case test.Archived:
			return nil, conflict("the test %q (%s) is archived; restore it, or leave it out", test.Title, id)
		case !taken[id]:
			taken[id], tests = true, append(tests, test)
		}
	}
	return tests, nil
}
