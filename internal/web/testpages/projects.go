package testpages

import (
	"rote/internal/web/ui"
	"rote/internal/workspace"
)

const projectsPage = 24

type projectCard struct {
	workspace.Overview
	// latest has one run, or none.
	latest []workspace.RunInfo
}

func (p pages) projects(r *ui.Request) (ui.View, error) {
	list, err := p.Workspace.ListProjects(r.Context(), r.Caller, pageOf(r, projectsPage))
	if err != nil {
		return ui.View{}, err
	}
	cards := make([]projectCard, len(list.Projects))
	for i, project := range list.Projects {
		if cards[i].Overview, err = p.Workspace.GetProject(r.Context(), r.Caller, projectRef(project.ID)); err != nil {
			return ui.View{}, err
		}
		runs, err := p.Workspace.ListRuns(r.Context(), r.Caller, workspace.ListRunsArgs{ProjectRef: projectRef(project.ID), Page: workspace.Page{Limit: 1}})
		if err != nil {
			return ui.View{}, err
		}
		cards[i].latest = runs.Runs
	}
	return ui.View{Title: "Projects", Assets: []string{"tests"}, Body: projectsBody(cards, list.NextCursor)}, nil
}

func (p pages) createProject(r *ui.Request) (ui.View, error) {
	project, err := p.Workspace.CreateProject(r.Context(), r.Caller, workspace.CreateProjectArgs{Name: r.Field("name")})
	return ui.Redirect(ui.Path("projects", project.ID), "The project is made."), err
}
