package testpages

import (
	"strings"

	"rote/internal/web/ui"
	"rote/internal/workspace"
)

func (p pages) environments(r *ui.Request) (ui.View, error) {
	where, err := p.project(r)
	view := ProjectView(where, "environments")
	view.Body = environmentsBody(where)
	return view, err
}

func environmentRef(r *ui.Request) workspace.EnvironmentRef {
	return workspace.EnvironmentRef{EnvironmentID: r.PathValue("id")}
}

func (p pages) environment(r *ui.Request) (ui.View, error) {
	where, err := p.Workspace.Locate(r.Context(), r.Caller, workspace.LocateArgs{EnvironmentID: r.PathValue("id")})
	if err != nil {
		return ui.View{}, err
	}
	list, err := p.Workspace.ListVariables(r.Context(), r.Caller, workspace.ListVariablesArgs{EnvironmentRef: environmentRef(r), Page: workspace.Page{Limit: workspace.MaxVariables}})
	e := environmentOf(where, r.PathValue("id"))
	view := below(where, "environments", e.Name)
	view.Lead, view.Body = ui.Text(e.BaseURL), environmentBody(where, e, list)
	return view, err
}

func (p pages) createEnvironment(r *ui.Request) (ui.View, error) {
	e, err := p.Workspace.CreateEnvironment(r.Context(), r.Caller, workspace.CreateEnvironmentArgs{
		ProjectRef: projectRef(r.PathValue("id")), Name: r.Field("name"), BaseURL: r.Field("baseUrl"), Origins: strings.Fields(r.Text("origins")),
	})
	return ui.Redirect(ui.Path("environments", e.ID), "The environment is made."), err
}

func (p pages) updateEnvironment(r *ui.Request) (ui.View, error) {
	args := workspace.UpdateEnvironmentArgs{EnvironmentRef: environmentRef(r), Name: new(r.Field("name")), BaseURL: new(r.Field("baseUrl"))}
	// Only an admin's form has them.
	if r.PostForm.Has("origins") {
		args.Origins = new(strings.Fields(r.Text("origins")))
	}
	_, err := p.Workspace.UpdateEnvironment(r.Context(), r.Caller, args)
	return ui.Redirect(ui.Path("environments", args.EnvironmentID), "The environment is saved."), err
}

func (p pages) setVariable(r *ui.Request) (ui.View, error) { return p.saveVariable(r, nil) }

func (p pages) setSecret(r *ui.Request) (ui.View, error) { return p.saveVariable(r, new(true)) }

func (p pages) saveVariable(r *ui.Request, secret *bool) (ui.View, error) {
	saved, err := p.Workspace.SetVariable(r.Context(), r.Caller, workspace.SetVariableArgs{
		VariableRef: workspace.VariableRef{EnvironmentRef: environmentRef(r), Key: r.Field("key")}, Value: r.Text("value"), Secret: secret,
	})
	notice := "“" + saved.Key + "” is set."
	if saved.Warning != "" {
		notice += " It is stored as plain text, and may show in results. If it is a password, have an admin set it as a secret."
	}
	return ui.Redirect(ui.Path("environments", r.PathValue("id")), notice), err
}

func (p pages) deleteVariable(r *ui.Request) (ui.View, error) {
	gone, err := p.Workspace.DeleteVariable(r.Context(), r.Caller, workspace.VariableRef{EnvironmentRef: environmentRef(r), Key: r.Query("key")})
	return ui.Redirect(ui.Path("environments", r.PathValue("id")), "“"+gone.Name+"” is deleted."), err
}
