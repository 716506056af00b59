package tester

import (
	"context"
	"slices"
	"strings"

	"rote/internal/fault"
	"rote/internal/store"
	"rote/internal/suite"
	"rote/internal/testfiles"
	"rote/internal/workspace"
)

// Cases gives the tests of a selection for an export, manual ones too, and their environment with no secret's value.
// A Title that is a test's whole title or its id picks only that.
func (t *Tester) Cases(ctx context.Context, s Selection) (cases []suite.Case, environment suite.Environment, err error) {
	var project *testfiles.Project
	if s.Dir != "" {
		project, err = testfiles.Read(s.Dir)
	} else {
		var found workspace.Resolved
		if found, err = t.Workspace.Resolve(ctx, t.Caller, workspace.ResolveArgs{Project: s.Project, Environment: s.Environment}); err == nil {
			project, err = t.export(ctx, found.ProjectID)
			s.Dir = "the project"
		}
	}
	if err != nil {
		return nil, environment, err
	}
	if s.Environment != "" || slices.ContainsFunc(project.Items, func(item *testfiles.Item) bool { return item.Environment != nil }) {
		if environment, err = environmentIn(project, s); err != nil {
			return nil, environment, err
		}
	}
	isMeant := func(item *testfiles.Item) bool {
		return item.Test != nil && s.Title != "" && (item.ID == s.Title || store.Fold(item.Name()) == store.Fold(s.Title))
	}
	if !slices.ContainsFunc(project.Items, isMeant) {
		isMeant = func(item *testfiles.Item) bool {
			return item.Test != nil && strings.Contains(store.Fold(item.Name()), store.Fold(s.Title))
		}
	}
	for _, item := range project.Items {
		if isMeant(item) {
			c, err := project.Case(item)
			if cases = append(cases, c); err != nil {
				return nil, environment, err
			}
		}
	}
	if len(cases) == 0 && s.Title == "" {
		err = fault.New(fault.NotFound, "%q has no tests", project.Name)
	} else if len(cases) == 0 {
		err = fault.New(fault.NotFound, "%q has no test with %.200q as its id or in its title", project.Name, s.Title)
	}
	return cases, environment, err
}
