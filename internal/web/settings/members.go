package settings

import (
	"cmp"
	"fmt"
	"slices"

	"rote/internal/store"
	"rote/internal/web/testpages"
	"rote/internal/web/ui"
	"rote/internal/workspace"
)

func (p pages) listMembers(r *ui.Request, projectID, cursor string) (workspace.Members, error) {
	list, err := p.Workspace.ListMembers(r.Context(), r.Caller, workspace.ProjectPage{
		ProjectRef: workspace.ProjectRef{ProjectID: projectID}, Page: workspace.Page{Limit: workspace.MaxPage, Cursor: cursor},
	})
	slices.SortFunc(list.Members, func(a, b store.Member) int { return cmp.Compare(store.Fold(a.Email), store.Fold(b.Email)) })
	return list, err
}

func (p pages) members(r *ui.Request) (ui.View, error) {
	where, err := p.Workspace.Locate(r.Context(), r.Caller, workspace.LocateArgs{ProjectID: r.PathValue("id")})
	if err != nil {
		return ui.View{}, err
	}
	list, err := p.listMembers(r, where.ID, r.Query("cursor"))
	view := testpages.ProjectView(where, "members")
	view.Assets, view.Body = append(view.Assets, "settings"), membersBody(r, where, list)
	return view, err
}

func memberOf(r *ui.Request) workspace.MemberRef {
	return workspace.MemberRef{ProjectRef: workspace.ProjectRef{ProjectID: r.PathValue("id")}, UserID: r.PathValue("user")}
}

func nameOf(m store.Member) string { return cmp.Or(m.Email, m.UserID) }

func roles() []ui.Option {
	return []ui.Option{{Value: string(workspace.Viewer)}, {Value: string(workspace.Editor)}, {Value: string(workspace.Admin)}}
}

func (p pages) addMember(r *ui.Request) (ui.View, error) {
	m, err := p.Workspace.AddMember(r.Context(), r.Caller, workspace.AddMemberArgs{ProjectRef: memberOf(r).ProjectRef, Email: r.Field("email"), Role: workspace.Role(r.Field("role"))})
	return back(r, fmt.Sprintf("%s has the role %s.", nameOf(m), m.Role), err)
}

func (p pages) setRole(r *ui.Request) (ui.View, error) {
	m, err := p.Workspace.SetMember(r.Context(), r.Caller, workspace.SetMemberArgs{MemberRef: memberOf(r), Role: workspace.Role(r.Field("role"))})
	return back(r, fmt.Sprintf("%s has the role %s.", nameOf(m), m.Role), err)
}

func (p pages) removeMember(r *ui.Request) (ui.View, error) {
	gone, err := p.Workspace.RemoveMember(r.Context(), r.Caller, memberOf(r))
	if gone.ID == r.Caller.UserID && !r.Caller.AdministersAll() {
		return ui.Redirect("/", "You have left the project."), err
	}
	return back(r, gone.Name+" is no longer a member.", err)
}
