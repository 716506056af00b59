package workspace

import (
	"context"
	"slices"
	"strings"

	"rote/internal/fault"
	"rote/internal/macro"
	"rote/internal/store"
	"rote/internal/suite"
)

// Project holds tests and all that they need.
type Project = store.Project

// ProjectRef names a project.
type ProjectRef struct {
	ProjectID string `json:"projectId" need:"yes"`
}

func (r ProjectRef) subject() subject { return subject{store.Projects, r.ProjectID} }

// ProjectPage asks for a page of something that a project holds.
type ProjectPage struct {
	ProjectRef
	Page
}

func projectsOf(tx *store.Tx, caller Caller, nameOrID string, w store.Window) []Project {
	projects := tx.Projects(visibleTo(caller, nameOrID), w)
	for i := range projects {
		if caller.AdministersAll() {
			projects[i].Role = string(Admin)
		}
	}
	return projects
}

// CreateProjectArgs are those of CreateProject.
type CreateProjectArgs struct {
	Name string `json:"name" need:"yes"`
}

// CreateProject makes the caller the new project's admin. The name must be new among the caller's own projects only,
// as a refusal would else tell of others.
func (s *Service) CreateProject(ctx context.Context, caller Caller, args CreateProjectArgs) (Project, error) {
	door := func(tx *store.Tx) (*scope, error) { return addProject(tx, caller, args.Name) }
	return change(ctx, s, caller, door, "project.create", func(in *scope) (Project, error) { return projectOf(in.Tx, caller, in.projectID), nil })
}

func addProject(tx *store.Tx, caller Caller, name string) (*scope, error) {
	name, err := line("the project's name", name, MaxName)
	if err != nil {
		return nil, err
	}
	tx.TakeTurns("projects")
	for _, twin := range projectsOf(tx, caller, name, store.Window{Limit: 1}) {
		return nil, conflict("there is a project %q already, with the id %s", twin.Name, twin.ID)
	}
	id := tx.AddProject(name)
	if caller.UserID != "" {
		tx.SetMember(id, store.Member{UserID: caller.UserID, Role: string(Admin)})
	}
	return enter(tx, caller, Admin, subject{store.Projects, id})
}

func projectOf(tx *store.Tx, caller Caller, id string) Project {
	found := projectsOf(tx, caller, id, store.Window{Limit: everything})
	if at := slices.IndexFunc(found, func(p Project) bool { return p.ID == id }); at >= 0 {
		return found[at]
	}
	return Project{}
}

// Projects is a page of them.
type Projects struct {
	Projects []Project `json:"projects"`
	More
}

// ListProjects lists the caller's projects by name.
func (s *Service) ListProjects(ctx context.Context, caller Caller, args Page) (Projects, error) {
	return survey(ctx, s, caller, func(tx *store.Tx) (list Projects, err error) {
		list.Projects, list.More, err = paged(args, "projects", func(w store.Window) []Project { return projectsOf(tx, caller, "", w) },
			func(p Project) store.Mark { return store.Mark{Text: store.Fold(p.Name), ID: p.ID} })
		return list, err
	})
}

// Overview is a project with what an agent needs first.
type Overview struct {
	Project
	Counts       store.Contents      `json:"counts"`
	Environments []suite.Environment `json:"environments"`
}

// GetProject gives no variables with the environments.
func (s *Service) GetProject(ctx context.Context, caller Caller, args ProjectRef) (Overview, error) {
	return read(ctx, s, caller, Viewer, args.subject(), func(in *scope) (Overview, error) {
		return Overview{projectOf(in.Tx, caller, in.projectID), in.Contents(in.projectID), in.Environments(in.projectID)}, nil
	})
}

// ResolveArgs holds what a person has typed: each a name or an id. A folder's name is its path, such as "Shop/Cart".
type ResolveArgs struct {
	Project     string `json:"project,omitempty"`
	Environment string `json:"environment,omitempty"`
	Folder      string `json:"folder,omitempty"`
}

// Resolved holds their ids.
type Resolved struct {
	ProjectID       string `json:"projectId"`
	ProjectName     string `json:"projectName"`
	EnvironmentID   string `json:"environmentId,omitempty"`
	EnvironmentName string `json:"environmentName,omitempty"`
	FolderID        string `json:"folderId,omitempty"`
}

// Resolve takes no project for the caller's only one, and no environment for the project's only one, if it has just one.
func (s *Service) Resolve(ctx context.Context, caller Caller, args ResolveArgs) (Resolved, error) {
	return survey(ctx, s, caller, func(tx *store.Tx) (r Resolved, _ error) {
		project, err := onlyProject(tx, caller, args.Project)
		if err != nil {
			return r, err
		}
		in, err := enter(tx, caller, Viewer, subject{store.Projects, project.ID})
		if err != nil {
			return r, err
		}
		r.ProjectID, r.ProjectName = project.ID, project.Name
		var names []string
		environments := in.Environments(project.ID)
		for _, e := range environments {
			if names = append(names, e.Name); e.ID == args.Environment || sameName(e.Name, args.Environment) || args.Environment == "" && len(environments) == 1 {
				r.EnvironmentID, r.EnvironmentName = e.ID, e.Name
			}
		}
		if args.Environment != "" && r.EnvironmentID == "" {
			return r, fault.New(fault.NotFound, "the project %q has no environment %.80q%s", project.Name, args.Environment, macro.DidYouMean(args.Environment, names))
		}
		if args.Folder != "" {
			r.FolderID, err = in.tree().find(args.Folder)
		}
		return r, err
	})
}

func sameName(a, b string) bool { return store.Fold(a) == store.Fold(b) }

func onlyProject(tx *store.Tx, caller Caller, nameOrID string) (Project, error) {
	found := projectsOf(tx, caller, nameOrID, store.Window{Limit: defaultPage})
	if len(found) == 1 {
		return found[0], nil
	}
	var names, both []string
	for _, p := range projectsOf(tx, caller, "", store.Window{Limit: defaultPage}) {
		names = append(names, p.Name)
	}
	for _, p := range found {
		both = append(both, p.Name+" ("+p.ID+")")
	}
	switch {
	case len(found) > 1:
		return Project{}, invalid("say which project is meant: %s", strings.Join(both, ", "))
	case nameOrID == "":
		return Project{}, fault.New(fault.NotFound, "there is no project yet")
	default:
		return Project{}, fault.New(fault.NotFound, "there is no project %.80q%s", nameOrID, macro.DidYouMean(nameOrID, names))
	}
}
