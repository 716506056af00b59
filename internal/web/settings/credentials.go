package settings

import (
	"fmt"
	"net/url"

	"rote/internal/auth"
	"rote/internal/fault"
	"rote/internal/web/ui"
)

type keysPage struct {
	keys      []auth.Key
	everyones bool
	// users are those for whom the owner can make a key.
	users []ui.Option
}

func (p pages) keys(r *ui.Request) (ui.View, error) {
	page := keysPage{everyones: !hasAccount(r) || r.Query("of") == "everyone"}
	list, err := p.Accounts.ListKeys(r.Context(), r.Caller, auth.ListKeysArgs{Everyones: page.everyones})
	if page.keys = list.Keys; err == nil && !hasAccount(r) {
		var all auth.Users
		all, err = p.Accounts.ListUsers(r.Context(), r.Caller, auth.None{})
		for _, user := range all.Users {
			if !user.Disabled {
				page.users = append(page.users, ui.Option{Value: user.ID, Label: user.Email})
			}
		}
	}
	view := tab(r, keysPath)
	view.Body = keysBody(r, page)
	return view, err
}

// createKey answers with a page and no redirect, so that the key is in no address and no cookie.
func (p pages) createKey(r *ui.Request) (ui.View, error) {
	key, err := p.Accounts.CreateKey(r.Context(), r.Caller, auth.CreateKeyArgs{UserRef: auth.UserRef{User: r.Field("user")}, Name: r.Field("name")})
	return ui.View{
		Title: "The new API key", Crumbs: []ui.Link{{Label: "API keys", Href: keysPath}}, Assets: []string{"settings"},
		Body: newKeyBody(key, p.variables(key.Secret)),
	}, err
}

func (p pages) revokeKey(r *ui.Request) (ui.View, error) {
	key, err := p.Accounts.RevokeKey(r.Context(), r.Caller, auth.KeyRef{KeyID: r.PathValue("id")})
	return back(r, fmt.Sprintf("The key “%s” is revoked.", key.Name), err)
}

func (p pages) applications(r *ui.Request) (ui.View, error) {
	view := tab(r, applicationsPath)
	if !hasAccount(r) {
		view.Body = noAccount("Each account's page lists its applications.")
		return view, nil
	}
	list, err := p.Accounts.ListGrants(r.Context(), r.Caller, auth.UserRef{})
	view.Body = applicationsBody(list.Grants)
	return view, err
}

func (p pages) revokeGrant(r *ui.Request) (ui.View, error) {
	grant, err := p.Accounts.RevokeGrant(r.Context(), r.Caller, auth.GrantRef{GrantID: r.PathValue("id")})
	return back(r, fmt.Sprintf("“%s” has no access any more.", grant.ClientName), err)
}

// answeredAt tells applications apart better than their names, which they choose themselves.
func answeredAt(grant auth.Grant) string {
	address, err := url.Parse(grant.RedirectURI)
	switch {
	case err != nil:
		return grant.RedirectURI
	case address.Scheme == "http" || address.Scheme == "https":
		return address.Hostname()
	default:
		return address.Scheme + ":"
	}
}

func (pages) password(r *ui.Request) (ui.View, error) {
	view := tab(r, passwordPath)
	if view.Body = passwordBody(); !hasAccount(r) {
		view.Body = noAccount("You can set anyone's password on the page of their account.")
	}
	return view, nil
}

func (p pages) changePassword(r *ui.Request) (ui.View, error) {
	if r.Text("password") != r.Text("again") {
		return ui.View{}, fault.New(fault.InvalidArgument, "the two new passwords differ, so nothing was changed")
	}
	_, err := p.Accounts.ChangePassword(r.Context(), r.Caller, auth.ChangePasswordArgs{Current: r.Text("current"), Password: r.Text("password")})
	return ui.Redirect("/login", "Your password is changed. Sign in with the new one."), err
}

func newPassword(label string) ui.Field {
	return ui.Field{Name: "password", Label: label, Type: "password", Autocomplete: "new-password", Required: true, Hint: fmt.Sprintf("At least %d characters.", auth.MinPassword)}
}
