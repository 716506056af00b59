package testpages

import (
	"cmp"
	"encoding/json"

	"rote/internal/web/ui"
	"rote/internal/workspace"
)

func (p pages) actions(r *ui.Request) (ui.View, error) {
	where, err := p.project(r)
	if err != nil {
		return ui.View{}, err
	}
	list, err := p.Workspace.ListActions(r.Context(), r.Caller, workspace.ProjectPage{ProjectRef: projectRef(where.ID), Page: pageOf(r, 0)})
	view := ProjectView(where, "actions")
	view.Actions, view.Body = newButton(where, "actions", "New action"), actionsBody(where, list)
	return view, err
}

// actionPage is the latest version of an action, in its project.
type actionPage struct {
	where workspace.Location
	workspace.Action
}

func actionRef(r *ui.Request) workspace.ActionRef {
	return workspace.ActionRef{ActionID: r.PathValue("id")}
}

func (p pages) actionAt(r *ui.Request, version int) (workspace.Action, error) {
	return p.Workspace.GetAction(r.Context(), r.Caller, workspace.GetActionArgs{ActionRef: actionRef(r), Version: version})
}

func (p pages) openAction(r *ui.Request) (a actionPage, err error) {
	if a.Action, err = p.actionAt(r, 0); err == nil {
		a.where, err = p.Workspace.Locate(r.Context(), r.Caller, workspace.LocateArgs{ProjectID: a.ProjectID})
	}
	return a, err
}

func (a actionPage) view(tab string) ui.View {
	view := below(a.where, "actions", a.Name)
	view.Badges, view.Actions = ui.Badge(ui.Neutral, "version "+itoa(a.Version)), actionActions(a)
	view.Tabs = []ui.Link{
		{Label: "Commands", Href: ui.Path("actions", a.ID), Current: tab == ""},
		{Label: "History", Href: ui.Path("actions", a.ID, "history"), Current: tab == "history"},
	}
	return view
}

func (p pages) action(r *ui.Request) (ui.View, error) {
	version, badVersion := r.Int("version")
	a, err := p.openAction(r)
	if err := cmp.Or(err, badVersion); err != nil {
		return ui.View{}, err
	}
	shown := a.Action
	if version != 0 {
		shown, err = p.actionAt(r, version)
	}
	view := a.view("")
	view.Body = actionBody(a, shown)
	return view, err
}

// actionText gives a function that words a version of the action for comparing.
func (p pages) actionText(r *ui.Request) func(version int) (string, error) {
	return func(version int) (string, error) {
		a, err := p.actionAt(r, version)
		a.ID = ""
		return ui.JSON(a.Action), err
	}
}

func (p pages) actionHistory(r *ui.Request) (ui.View, error) {
	a, err := p.openAction(r)
	if err != nil {
		return ui.View{}, err
	}
	list, err := p.Workspace.GetActionHistory(r.Context(), r.Caller, workspace.ActionHistoryArgs{ActionRef: actionRef(r), Page: pageOf(r, versionsPage)})
	if err != nil {
		return ui.View{}, err
	}
	h, err := p.history(r, versioned{a.where, ui.Path("actions", a.ID), a.Version, p.actionText(r)}, list)
	view := a.view("history")
	view.Body = historyBody(h)
	return view, err
}

const firstCommands = `[
  {"type": "navigate", "value": "/"}
]`

func (p pages) newAction(r *ui.Request) (ui.View, error) {
	where, err := p.project(r)
	view := below(where, "actions", "New action")
	view.Body = actionForm(projectPath(where, "actions"), workspace.Action{}, firstCommands, edit{})
	return view, cmp.Or(err, needEditor(where))
}

func (p pages) editAction(r *ui.Request) (ui.View, error) {
	a, err := p.openAction(r)
	if err := cmp.Or(err, needEditor(a.where)); err != nil {
		return ui.View{}, err
	}
	e, err := editOf(r, a.Version, p.actionText(r))
	view := below(a.where, "actions", "Edit the action", ui.Link{Label: a.Name, Href: ui.Path("actions", a.ID)})
	view.Body = actionForm(ui.Path("actions", a.ID), a.Action, ui.JSON(a.Commands), e)
	return view, err
}

func (p pages) createAction(r *ui.Request) (ui.View, error) {
	saved, err := p.Workspace.CreateAction(r.Context(), r.Caller, workspace.CreateActionArgs{
		ProjectRef: projectRef(r.PathValue("id")), Name: r.Field("name"), Commands: listField(r, "commands"), SavesLogin: r.Checked("savesLogin"),
	})
	return ui.Redirect(ui.Path("actions", saved.ID), "The action is made."), err
}

func (p pages) updateAction(r *ui.Request) (ui.View, error) {
	return p.saveAction(r, r.Field("name"), listField(r, "commands"), r.Checked("savesLogin"))
}

func (p pages) revertAction(r *ui.Request) (ui.View, error) {
	to, badTo := r.Int("to")
	old, err := p.actionAt(r, to)
	if err := cmp.Or(err, badTo); err != nil {
		return ui.View{}, err
	}
	return p.saveAction(r, old.Name, json.RawMessage(ui.JSON(old.Commands)), old.SavesLogin)
}

func (p pages) saveAction(r *ui.Request, name string, commands json.RawMessage, savesLogin bool) (ui.View, error) {
	version, err := r.Int("version")
	if err != nil {
		return ui.View{}, err
	}
	saved, err := p.Workspace.UpdateAction(r.Context(), r.Caller, workspace.UpdateActionArgs{
		ActionRef: actionRef(r), Version: version, Name: &name, Commands: commands, SavesLogin: &savesLogin,
	})
	notice := savedWords(version, saved.Version)
	if saved.CallersUpdated > 0 {
		notice += " Its new name has gone into " + ui.Count(saved.CallersUpdated, "caller") + "."
	}
	return ui.Redirect(ui.Path("actions", saved.ID), notice), err
}

func (p pages) deleteAction(r *ui.Request) (ui.View, error) {
	a, err := p.openAction(r)
	if err == nil {
		_, err = p.Workspace.DeleteAction(r.Context(), r.Caller, actionRef(r))
	}
	return ui.Redirect(projectPath(a.where, "actions"), "The action “"+a.Name+"” is deleted."), err
}
