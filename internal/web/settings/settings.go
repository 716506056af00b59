// Package settings has the pages about a server's people and machines: runners, members, accounts, keys, applications,
// the audit log, and how to connect an agent.
package settings

import (
	"rote/internal/auth"
	"rote/internal/dispatch"
	"rote/internal/web/ui"
	"rote/internal/workspace"
)

// Options are the services behind the pages.
type Options struct {
	Accounts  *auth.Service
	Workspace *workspace.Service
	Dispatch  *dispatch.Service
	// PublicURL has no slash at its end.
	PublicURL string
	// IsLoopback is set when that address means nothing on another machine.
	IsLoopback bool
}

type pages struct{ Options }

// Mount adds the pages to a site.
func Mount(site *ui.Site, o Options) {
	p := pages{o}
	site.Section(ui.Section{Label: "Runners", Href: "/runners", Order: 40})
	site.Section(ui.Section{Label: "Connect", Href: "/connect", Order: 50})
	site.Section(ui.Section{Label: "Settings", Href: "/settings", Order: 60})

	site.Page("GET /runners", p.runners)
	site.Form("POST /runners/sessions/{id}/close", p.closeSession)
	site.Page("GET /connect", p.connect)

	site.Page("GET /settings", func(*ui.Request) (ui.View, error) { return ui.Redirect(keysPath, ""), nil })
	site.Page("GET /settings/keys", p.keys)
	site.Form("POST /settings/keys", p.createKey)
	site.Form("POST /settings/keys/{id}/revoke", p.revokeKey)
	site.Page("GET /settings/applications", p.applications)
	site.Form("POST /settings/applications/{id}/revoke", p.revokeGrant)
	site.Page("GET /settings/password", p.password)
	site.Form("POST /settings/password", p.changePassword)
	site.Page("GET /settings/accounts", p.accounts)
	site.Form("POST /settings/accounts", p.addAccount)
	site.Page("GET /settings/accounts/{id}", p.account)
	site.Form("POST /settings/accounts/{id}/admin", p.setAdmin)
	site.Form("POST /settings/accounts/{id}/disable", p.disable)
	site.Form("POST /settings/accounts/{id}/enable", p.enable)
	site.Form("POST /settings/accounts/{id}/password", p.resetPassword)
	site.Page("GET /settings/audit", p.audit)

	site.Page("GET /projects/{id}/members", p.members)
	site.Form("POST /projects/{id}/members", p.addMember)
	site.Form("POST /projects/{id}/members/{user}", p.setRole)
	site.Form("POST /projects/{id}/members/{user}/remove", p.removeMember)
}

const (
	keysPath         = "/settings/keys"
	applicationsPath = "/settings/applications"
	passwordPath     = "/settings/password"
	accountsPath     = "/settings/accounts"
	auditPath        = "/settings/audit"
)

// hasAccount is false for the owner, who signs in through `rote ui`.
func hasAccount(r *ui.Request) bool { return r.Caller.UserID != "" }

// tab gives the head of a page of the settings, with the tabs that the caller has a use for.
func tab(r *ui.Request, path string) ui.View {
	view := ui.View{Title: "Settings", Assets: []string{"settings"}}
	for _, t := range []struct {
		path, label string
		isOffered   bool
	}{
		{keysPath, "API keys", true},
		{applicationsPath, "Applications", hasAccount(r)},
		{passwordPath, "Password", hasAccount(r)},
		{accountsPath, "Accounts", r.Caller.AdministersAll()},
		{auditPath, "Audit log", r.Caller.AdministersAll()},
	} {
		if t.isOffered || t.path == path {
			view.Tabs = append(view.Tabs, ui.Link{Label: t.label, Href: t.path, Current: t.path == path})
		}
	}
	return view
}

// back answers a form that has done its work.
func back(r *ui.Request, notice string, err error) (ui.View, error) {
	return ui.Redirect(r.Back(), notice), err
}

// projects gives those that the caller may see, as far as one page goes.
func (p pages) projects(r *ui.Request) ([]workspace.Project, error) {
	list, err := p.Workspace.ListProjects(r.Context(), r.Caller, workspace.Page{Limit: workspace.MaxPage})
	return list.Projects, err
}
