// Package testpages has the web pages of the test workspace: projects, tests, runs and executions.
package testpages

import (
	"strconv"

	"rote/internal/auth"
	"rote/internal/dispatch"
	"rote/internal/fault"
	"rote/internal/suite"
	"rote/internal/web/ui"
	"rote/internal/workspace"
)

// Services are what the pages go through.
type Services struct {
	Accounts  *auth.Service
	Workspace *workspace.Service
	Dispatch  *dispatch.Service
}

type pages struct{ Services }

// Mount adds the pages to a site.
func Mount(site *ui.Site, services Services) {
	p := pages{services}
	site.Section(ui.Section{Label: "Projects", Href: "/", Order: 10, Under: []string{"/projects", "/tests", "/actions", "/environments", "/runs", "/executions"}})
	for pattern, handle := range map[string]ui.Handler{
		"/{$}":                        p.projects,
		"/projects/{id}":              p.tests,
		"/projects/{id}/tests/new":    p.newTest,
		"/projects/{id}/actions":      p.actions,
		"/projects/{id}/actions/new":  p.newAction,
		"/projects/{id}/environments": p.environments,
		"/projects/{id}/repairs":      p.repairs,
		"/projects/{id}/runs":         p.runs,
		"/projects/{id}/runs/new":     p.newRun,
		"/projects/{id}/schedules":    p.schedules,
		"/projects/{id}/trends":       p.trends,
		"/tests/{id}":                 p.test,
		"/tests/{id}/edit":            p.editTest,
		"/tests/{id}/history":         p.testHistory,
		"/tests/{id}/results":         p.testResults,
		"/actions/{id}":               p.action,
		"/actions/{id}/edit":          p.editAction,
		"/actions/{id}/history":       p.actionHistory,
		"/environments/{id}":          p.environment,
		"/runs/{id}":                  p.run,
		"/runs/{id}/failures":         p.failures,
		"/runs/{id}/tests/{test}":     p.result,
		"/executions/{id}":            p.execution,
	} {
		site.Page("GET "+pattern, handle)
	}
	for pattern, handle := range map[string]ui.Handler{
		"/projects":                           p.createProject,
		"/projects/{id}/folders":              p.createFolder,
		"/projects/{id}/environments":         p.createEnvironment,
		"/projects/{id}/repairs":              p.reviewRepairs,
		"/projects/{id}/runs":                 p.createRun,
		"/projects/{id}/schedules":            p.setSchedule,
		"/schedules/{id}/delete":              p.deleteSchedule,
		"/folders/{id}":                       p.updateFolder,
		"/folders/{id}/delete":                p.deleteFolder,
		"/tests/{id}/archive":                 p.archiveTest,
		"/tests/{id}/restore":                 p.restoreTest,
		"/tests/{id}/revert":                  p.revertTest,
		"/actions/{id}/revert":                p.revertAction,
		"/actions/{id}/delete":                p.deleteAction,
		"/environments/{id}":                  p.updateEnvironment,
		"/environments/{id}/variables":        p.setVariable,
		"/environments/{id}/secrets":          p.setSecret,
		"/environments/{id}/variables/delete": p.deleteVariable,
		"/runs/{id}/start":                    p.startRun,
		"/runs/{id}/again":                    p.runFailuresAgain,
		"/runs/{id}/close":                    p.closeRun,
		"/runs/{id}/cancel":                   p.cancelRun,
		"/runs/{id}/tests/{test}":             p.recordResult,
	} {
		site.Form("POST "+pattern, handle)
	}
	for pattern, handle := range map[string]ui.Handler{
		"/projects/{id}/tests":   p.createTest,
		"/projects/{id}/actions": p.createAction,
		"/tests/{id}":            p.updateTest,
		"/actions/{id}":          p.updateAction,
	} {
		site.Limit(ui.MaxEditorBytes).Form("POST "+pattern, handle)
	}
	site.Raw("GET /executions/{id}/file", p.artifact)
}

// ProjectView gives the head of a page of a project. tab is the last part of its address, and "" for the tests.
func ProjectView(where workspace.Location, tab string) ui.View {
	view := ui.View{Title: where.Name, Crumbs: []ui.Link{{Label: "Projects", Href: "/"}}, Badges: ui.Badge(ui.Neutral, where.Role), Assets: []string{"tests"}}
	for _, t := range []struct{ path, label string }{
		{"", "Tests"}, {"runs", "Runs"}, {"trends", "Trends"}, {"repairs", "Repairs"}, {"actions", "Actions"},
		{"environments", "Environments"}, {"schedules", "Schedules"}, {"members", "Members"},
	} {
		link := ui.Link{Label: t.label, Href: projectPath(where, t.path), Current: t.path == tab}
		if t.path == "repairs" {
			link.Count = where.ProposedRepairs
		}
		view.Tabs = append(view.Tabs, link)
	}
	return view
}

// below gives the head of a page that lies under a tab of a project.
func below(where workspace.Location, tab, title string, crumbs ...ui.Link) ui.View {
	view := ui.View{Title: title, Assets: []string{"tests"}, Crumbs: []ui.Link{{Label: "Projects", Href: "/"}, {Label: where.Name, Href: projectPath(where, "")}}}
	if tab != "" {
		view.Crumbs = append(view.Crumbs, ui.Link{Label: ui.Sentence(tab), Href: projectPath(where, tab)})
	}
	view.Crumbs = append(view.Crumbs, crumbs...)
	return view
}

func projectPath(where workspace.Location, tab string) string {
	if tab == "" {
		return ui.Path("projects", where.ID)
	}
	return ui.Path("projects", where.ID, tab)
}

func projectRef(id string) workspace.ProjectRef { return workspace.ProjectRef{ProjectID: id} }

// project locates the project that the address names.
func (p pages) project(r *ui.Request) (workspace.Location, error) {
	return p.Workspace.Locate(r.Context(), r.Caller, workspace.LocateArgs{ProjectID: r.PathValue("id")})
}

func pageOf(r *ui.Request, limit int) workspace.Page {
	return workspace.Page{Limit: limit, Cursor: r.Query("cursor")}
}

func wholeList(where workspace.Location) workspace.ProjectPage {
	return workspace.ProjectPage{ProjectRef: projectRef(where.ID), Page: workspace.Page{Limit: workspace.MaxPage}}
}

// needEditor refuses a page that is nothing but a form which the service would refuse.
func needEditor(where workspace.Location) error {
	if where.May(workspace.Editor) {
		return nil
	}
	return fault.New(fault.Forbidden, "this takes the role editor, and yours in this project is %s; ask one of its admins", where.Role)
}

// emails gives the addresses of authors by their ids. The machine's own user has no id, and so none.
func (p pages) emails(r *ui.Request, userIDs ...string) (map[string]string, error) {
	return p.Accounts.Names(r.Context(), r.Caller, auth.NamesArgs{UserIDs: userIDs})
}

func environmentOf(where workspace.Location, id string) suite.Environment {
	for _, e := range where.Environments {
		if e.ID == id {
			return e
		}
	}
	return suite.Environment{}
}

func each[T, U any](all []T, part func(T) U) []U {
	parts := make([]U, len(all))
	for i, one := range all {
		parts[i] = part(one)
	}
	return parts
}

func itoa(n int) string { return strconv.Itoa(n) }

// placeWords gives "step 2, command 3", or "Sign in, command 1" in a reusable action.
func placeWords(place suite.Place) string {
	var words string
	switch {
	case place.Action != "":
		words = "action “" + place.Action + "”"
	case place.Step > 0:
		words = "step " + itoa(place.Step)
	default:
		return ""
	}
	if place.Command > 0 {
		words += ", command " + itoa(place.Command)
	}
	return words
}
