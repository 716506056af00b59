package settings

import (
	"slices"

	"rote/internal/auth"
	"rote/internal/fault"
	"rote/internal/web/ui"
)

func (p pages) accounts(r *ui.Request) (ui.View, error) {
	list, err := p.Accounts.ListUsers(r.Context(), r.Caller, auth.None{})
	view := tab(r, accountsPath)
	view.Body = accountsBody(r, list.Users)
	return view, err
}

func (p pages) addAccount(r *ui.Request) (ui.View, error) {
	user, err := p.Accounts.AddUser(r.Context(), r.Caller, auth.AddUserArgs{Email: r.Field("email"), Password: r.Text("password"), IsAdmin: r.Checked("admin")})
	notice := user.Email + " can sign in now."
	if !user.IsAdmin {
		notice += " To give them a project, open its Members tab."
	}
	return ui.Redirect(accountsPath, notice), err
}

func accountOf(r *ui.Request) auth.UserRef { return auth.UserRef{User: r.PathValue("id")} }

func accountPath(user auth.User, more ...string) string {
	return ui.Path(append([]string{"settings", "accounts", user.ID}, more...)...)
}

func (p pages) account(r *ui.Request) (none ui.View, _ error) {
	list, err := p.Accounts.ListUsers(r.Context(), r.Caller, auth.None{})
	if err != nil {
		return none, err
	}
	at := slices.IndexFunc(list.Users, func(user auth.User) bool { return user.ID == r.PathValue("id") })
	if at < 0 {
		return none, fault.New(fault.NotFound, "there is no account with the id %.80q", r.PathValue("id"))
	}
	keys, err := p.Accounts.ListKeys(r.Context(), r.Caller, auth.ListKeysArgs{UserRef: accountOf(r)})
	if err != nil {
		return none, err
	}
	grants, err := p.Accounts.ListGrants(r.Context(), r.Caller, accountOf(r))
	user := list.Users[at]
	return ui.View{
		Title: user.Email, Crumbs: []ui.Link{{Label: "Accounts", Href: accountsPath}}, Assets: []string{"settings"},
		Badges: standing(r, user), Actions: accountActions(user), Body: accountBody(r, user, keys.Keys, grants.Grants),
	}, err
}

func (p pages) setAdmin(r *ui.Request) (ui.View, error) {
	user, err := p.Accounts.SetAdmin(r.Context(), r.Caller, auth.SetAdminArgs{UserRef: accountOf(r), IsAdmin: r.Checked("admin")})
	switch {
	case user.IsAdmin:
		return back(r, user.Email+" is an admin of the server.", err)
	case user.ID == r.Caller.UserID:
		return ui.Redirect(keysPath, "You are no longer an admin of the server."), err
	default:
		return back(r, user.Email+" is no longer an admin of the server.", err)
	}
}

func (p pages) disable(r *ui.Request) (ui.View, error) {
	user, err := p.Accounts.DisableUser(r.Context(), r.Caller, accountOf(r))
	return back(r, user.Email+" is disabled.", err)
}

func (p pages) enable(r *ui.Request) (ui.View, error) {
	user, err := p.Accounts.EnableUser(r.Context(), r.Caller, accountOf(r))
	return back(r, user.Email+" can sign in again.", err)
}

func (p pages) resetPassword(r *ui.Request) (ui.View, error) {
	user, err := p.Accounts.ChangePassword(r.Context(), r.Caller, auth.ChangePasswordArgs{UserRef: accountOf(r), Password: r.Text("password")})
	return back(r, user.Email+" has the new password, and is signed out everywhere.", err)
}
