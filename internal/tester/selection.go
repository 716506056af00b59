package tester

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"rote/internal/fault"
	"rote/internal/macro"
	"rote/internal/store"
	"rote/internal/suite"
	"rote/internal/testfiles"
	"rote/internal/workspace"
)

// Selection picks tests: from the files in Dir or, with none, from the workspace. What is empty picks all.
type Selection struct {
	Dir                  string
	Project, Folder, Tag string
	Title                string
	Environment, BaseURL string
	Shard                Shard
	// Overrides is the process's environment, whose ROTE_VAR_ entries give variables their values.
	Overrides []string
}

// Shard is one of Count parts of a selection, counted from 1. The zero Shard is the whole.
type Shard struct{ Index, Count int }

// MaxShards bounds a Shard's Count.
const MaxShards = 1000

// ParseShard reads "2/4".
func ParseShard(text string) (Shard, error) {
	before, after, _ := strings.Cut(text, "/")
	index, _ := strconv.Atoi(before)
	count, _ := strconv.Atoi(after)
	if index < 1 || index > count || count > MaxShards {
		return Shard{}, fault.New(fault.InvalidArgument, "%.40q is not I/N, such as 2/4, with I from 1 to N, and N at most %d", text, MaxShards)
	}
	return Shard{index, count}, nil
}

func (s Shard) String() string {
	if s.Count == 0 {
		return ""
	}
	return fmt.Sprintf("%d/%d", s.Index, s.Count)
}

// Plan is a selection, ready to be executed. It holds the values of secrets.
type Plan struct {
	Project     string
	Environment suite.Environment
	Tasks       []Task
	// Warnings are about the selection as a whole.
	Warnings []string

	shard Shard
	// projectID is empty for tests from files.
	projectID string
	// isElsewhere is set when the tests are not executed at their environment's own address.
	isElsewhere bool
}

// Task is one test of a plan.
type Task struct {
	Job      suite.Job
	File     string
	IsManual bool
}

// Plan refuses a selection in which there is nothing to execute. A shard of it may be empty.
func (t *Tester) Plan(ctx context.Context, s Selection) (p *Plan, err error) {
	if s.Dir != "" {
		p, err = planFiles(s)
	} else {
		p, err = t.planWorkspace(ctx, s)
	}
	if err != nil {
		return nil, err
	}
	p.Tasks = slices.DeleteFunc(p.Tasks, func(task Task) bool { return !strings.Contains(store.Fold(task.Job.Case.Title), store.Fold(s.Title)) })
	if !slices.ContainsFunc(p.Tasks, func(task Task) bool { return !task.IsManual }) {
		return nil, s.nothingIn(p)
	}
	p.shard, p.Tasks = s.Shard, s.Shard.of(p.Tasks)
	if s.Dir == "" {
		if err := t.load(ctx, p); err != nil {
			return nil, err
		}
	}
	return p, p.settle(s)
}

// of deals the tests out in the order of their names, so that the same tests give the same shards on any machine.
// Manual ones come last, as they take no time.
func (s Shard) of(tasks []Task) (mine []Task) {
	rank := map[bool]int{true: 1}
	slices.SortFunc(tasks, func(a, b Task) int {
		x, y := a.Job.Case, b.Job.Case
		return cmp.Or(rank[a.IsManual]-rank[b.IsManual], slices.Compare(x.Folder, y.Folder), cmp.Compare(x.Title, y.Title), cmp.Compare(filepath.ToSlash(a.File), filepath.ToSlash(b.File)), cmp.Compare(x.ID, y.ID))
	})
	for i, task := range tasks {
		if s.Count == 0 || i%s.Count == s.Index-1 {
			mine = append(mine, task)
		}
	}
	return mine
}

func (s Selection) nothingIn(p *Plan) error {
	var conditions string
	for _, condition := range [][2]string{{" in the folder %q", s.Folder}, {" with the tag %q", s.Tag}, {" with %q in its title", s.Title}} {
		if condition[1] != "" {
			conditions += fmt.Sprintf(condition[0], condition[1])
		}
	}
	if len(p.Tasks) > 0 {
		return fault.New(fault.NotFound, "no tests to execute: each test of %q%s is manual, with no commands", p.Project, conditions)
	}
	return fault.New(fault.NotFound, "no tests to execute: %q has no test%s", p.Project, conditions)
}

func planFiles(s Selection) (*Plan, error) {
	project, err := testfiles.Read(s.Dir)
	if err != nil {
		return nil, err
	}
	if s.Project != "" && store.Fold(s.Project) != store.Fold(project.Name) {
		return nil, fault.New(fault.NotFound, "%s holds the project %q, not %q", s.Dir, project.Name, s.Project)
	}
	p := &Plan{Project: project.Name}
	if p.Environment, err = environmentIn(project, s); err != nil {
		return nil, err
	}
	within := func(names string) bool {
		return s.Folder == "" || strings.HasPrefix(store.Fold(names)+"/", store.Fold(strings.Trim(s.Folder, "/"))+"/")
	}
	isTagged := func(tag string) bool { return store.Fold(tag) == store.Fold(s.Tag) }
	for _, item := range project.Items {
		if item.Test == nil || (s.Tag != "" && !slices.ContainsFunc(item.Test.Tags, isTagged)) {
			continue
		}
		if !within(strings.Join(item.Folder, "/")) && !within(path.Dir(item.Path)) {
			continue
		}
		c, err := project.Case(item)
		if err != nil {
			return nil, err
		}
		isManual := !slices.ContainsFunc(c.Steps, func(step suite.Step) bool { return len(step.Commands) > 0 })
		p.Tasks = append(p.Tasks, Task{suite.Job{Case: c}, filepath.Join(s.Dir, filepath.FromSlash(item.Path)), isManual})
	}
	return p, nil
}

func environmentIn(project *testfiles.Project, s Selection) (suite.Environment, error) {
	var all []suite.Environment
	var names []string
	for _, item := range project.Items {
		if e := item.Environment; e != nil {
			if store.Fold(e.Name) == store.Fold(s.Environment) {
				return *e, nil
			}
			all, names = append(all, *e), append(names, e.Name)
		}
	}
	switch {
	case s.Environment != "":
		return suite.Environment{}, fault.New(fault.NotFound, "%s has no environment %q%s", s.Dir, s.Environment, macro.DidYouMean(s.Environment, names))
	case len(all) == 1:
		return all[0], nil
	case len(all) == 0 && s.BaseURL != "":
		return suite.Environment{Name: "default"}, nil
	}
	return suite.Environment{}, whichEnvironment(names)
}

func whichEnvironment(names []string) error {
	if len(names) == 0 {
		return fault.New(fault.InvalidArgument, "the project has no environment to say where its tests run; add one")
	}
	return fault.New(fault.InvalidArgument, "say where the tests run with --env: one of %s", strings.Join(names, ", "))
}

// planWorkspace gives tasks that have only their names, since few of them may be this shard's.
func (t *Tester) planWorkspace(ctx context.Context, s Selection) (*Plan, error) {
	found, err := t.Workspace.Resolve(ctx, t.Caller, workspace.ResolveArgs{Project: s.Project, Environment: s.Environment, Folder: s.Folder})
	if fault.Is(err, fault.NotFound) && s.Project+s.Environment+s.Folder == "" {
		return nil, fmt.Errorf("%w\nFor tests in files, give their folder: rote test DIR", err)
	} else if err != nil {
		return nil, err
	}
	if found.EnvironmentID == "" {
		return nil, t.whichEnvironment(ctx, found.ProjectID)
	}
	selected, err := t.Workspace.Select(ctx, t.Caller, workspace.SelectArgs{ProjectID: found.ProjectID, FolderID: found.FolderID, Tag: s.Tag})
	p := &Plan{Project: found.ProjectName, projectID: found.ProjectID, Environment: suite.Environment{ID: found.EnvironmentID, Name: found.EnvironmentName}}
	for _, test := range selected.Tests {
		c := suite.Case{ID: test.TestCaseID, Version: test.Version, Folder: test.Folder, Test: suite.Test{Title: test.Title}}
		p.Tasks = append(p.Tasks, Task{Job: suite.Job{Case: c}, IsManual: !test.Automated})
	}
	return p, err
}

func (t *Tester) whichEnvironment(ctx context.Context, projectID string) error {
	project, err := t.Workspace.GetProject(ctx, t.Caller, workspace.ProjectRef{ProjectID: projectID})
	var names []string
	for _, e := range project.Environments {
		names = append(names, e.Name)
	}
	return cmp.Or(err, whichEnvironment(names))
}

// load completes the tasks and the environment of a plan from the workspace.
func (t *Tester) load(ctx context.Context, p *Plan) error {
	for i := range p.Tasks {
		task := &p.Tasks[i]
		if task.IsManual {
			test, err := t.Workspace.GetTest(ctx, t.Caller, workspace.GetTestArgs{TestRef: workspace.TestRef{TestCaseID: task.Job.Case.ID}})
			if task.Job.Case.Test = test.Test; err != nil {
				return err
			}
			continue
		}
		job, err := t.Workspace.Job(ctx, t.Caller, workspace.JobArgs{TestCaseID: task.Job.Case.ID, EnvironmentID: p.Environment.ID})
		if task.Job, p.Environment = job, job.Environment; err != nil {
			return err
		}
	}
	// A job leaves out a secret that has no value yet.
	declared, err := t.Workspace.ListVariables(ctx, t.Caller, workspace.ListVariablesArgs{EnvironmentRef: workspace.EnvironmentRef{EnvironmentID: p.Environment.ID}, Page: workspace.Page{Limit: workspace.MaxPage}})
	for _, v := range declared.Variables {
		if !slices.ContainsFunc(p.Environment.Variables, func(have suite.Variable) bool { return have.Key == v.Key }) {
			p.Environment.Variables = append(p.Environment.Variables, suite.Variable{Key: v.Key, Secret: v.Secret})
		}
	}
	return err
}

// SetSecret gives a secret variable its value. It asks for the value only when it has found the environment.
func (t *Tester) SetSecret(ctx context.Context, project, environment, key string, ask func() (string, error)) (workspace.Resolved, error) {
	found, err := t.Workspace.Resolve(ctx, t.Caller, workspace.ResolveArgs{Project: project, Environment: environment})
	if err == nil && found.EnvironmentID == "" {
		err = t.whichEnvironment(ctx, found.ProjectID)
	}
	if err != nil {
		return found, err
	}
	args := workspace.SetVariableArgs{Secret: new(true)}
	args.EnvironmentID, args.Key = found.EnvironmentID, key
	if args.Value, err = ask(); err == nil {
		_, err = t.Workspace.SetVariable(ctx, t.Caller, args)
	}
	return found, err
}
