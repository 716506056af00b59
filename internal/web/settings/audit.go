package settings

import (
	"strings"

	"rote/internal/auth"
	"rote/internal/web/ui"
	"rote/internal/workspace"
)

type auditPage struct {
	auth.AuditLog
	auth.AuditArgs
	projects, users []ui.Option
}

func (p pages) audit(r *ui.Request) (none ui.View, err error) {
	page := auditPage{AuditArgs: auth.AuditArgs{ProjectID: r.Query("project"), UserID: r.Query("user"), Action: r.Query("about"), Cursor: r.Query("cursor")}}
	if page.AuditLog, err = p.Accounts.ListAudit(r.Context(), r.Caller, page.AuditArgs); err != nil {
		return none, err
	}
	projects, err := p.projects(r)
	if err != nil {
		return none, err
	}
	if r.Caller.AdministersAll() {
		page.projects = []ui.Option{{Label: "The whole server"}}
	}
	for _, project := range projects {
		if project.Role == string(workspace.Admin) {
			page.projects = append(page.projects, ui.Option{Value: project.ID, Label: project.Name})
		}
	}
	page.users, err = p.people(r, page.ProjectID)
	view := tab(r, auditPath)
	for i := range view.Tabs {
		if view.Tabs[i].Current && !r.Caller.AdministersAll() {
			view.Tabs[i].Href = ui.WithQuery(auditPath, "project", page.ProjectID)
		}
	}
	view.Body = auditBody(page)
	return view, err
}

// people gives all accounts to an admin of the server, and the members to one of a project.
func (p pages) people(r *ui.Request, projectID string) ([]ui.Option, error) {
	people := []ui.Option{{Label: "Anyone"}}
	if r.Caller.AdministersAll() {
		list, err := p.Accounts.ListUsers(r.Context(), r.Caller, auth.None{})
		for _, user := range list.Users {
			people = append(people, ui.Option{Value: user.ID, Label: user.Email})
		}
		return people, err
	}
	list, err := p.listMembers(r, projectID, "")
	for _, member := range list.Members {
		people = append(people, ui.Option{Value: member.UserID, Label: member.Email})
	}
	return people, err
}

// subjects are the nouns of the actions.
func subjects() []ui.Option {
	return []ui.Option{
		{Label: "Anything"},
		{Value: "login", Label: "Sign-ins"}, {Value: "user", Label: "Accounts"}, {Value: "key", Label: "API keys"},
		{Value: "grant", Label: "Applications"}, {Value: "member", Label: "Members"}, {Value: "secret", Label: "Secrets handed out"},
		{Value: "variable", Label: "Variables"}, {Value: "environment", Label: "Environments"}, {Value: "project", Label: "Projects"},
		{Value: "folder", Label: "Folders"}, {Value: "test", Label: "Tests"}, {Value: "action", Label: "Reusable actions"},
		{Value: "run", Label: "Runs"}, {Value: "execution", Label: "Executions"}, {Value: "repair", Label: "Repairs"},
		{Value: "schedule", Label: "Schedules"}, {Value: "runner", Label: "Runners"}, {Value: "session", Label: "Live sessions"},
	}
}

// deeds has the actions whose words are not their verb and noun.
func deeds() map[string]string {
	return map[string]string{
		"execution.finish": "Executed a test",
		"grant.approve":    "Approved an application",
		"grant.revoke":     "Revoked an application",
		"key.create":       "Created an API key",
		"key.revoke":       "Revoked an API key",
		"member.set":       "Gave a role",
		"project.import":   "Imported files",
		"run.queue":        "Sent a run to the runners",
		"run.record":       "Recorded a result",
		"secret.release":   "Received secrets for an execution",
		"session.close":    "Closed a live session",
		"login.end":        "Signed out",
		"session.open":     "Opened a live session",
		"login.refuse":     "Failed to sign in",
		"login.start":      "Signed in",
		"user.add":         "Added an account",
		"user.demote":      "Took an admin's rights away",
		"user.disable":     "Disabled an account",
		"user.enable":      "Enabled an account",
		"user.password":    "Changed a password",
		"user.promote":     "Made an admin",
	}
}

// deed puts an action into words: "test.archive" is "Archived a test".
func deed(action string) string {
	if words, isListed := deeds()[action]; isListed {
		return words
	}
	noun, verb, _ := strings.Cut(action, ".")
	switch verb {
	case "set":
	case "cancel":
		verb = "cancelled"
	default:
		verb = strings.TrimSuffix(verb, "e") + "ed"
	}
	if strings.IndexAny(noun, "aeio") == 0 {
		return ui.Sentence(verb + " an " + noun)
	}
	return ui.Sentence(verb + " a " + noun)
}

// actor names who acted. With no user that is the owner, a stranger at the login form, or Rote itself.
func actor(e auth.AuditEntry) string {
	switch {
	case e.Email != "":
		return e.Email
	case e.UserID != "":
		return e.UserID
	case e.Action == "login.refuse":
		return "Someone"
	case e.Via == "the queue":
		return "Rote"
	default:
		return "The machine's user"
	}
}

// means leaves out the id of a key or a grant, which the page has in a tooltip.
func means(e auth.AuditEntry) string {
	if at := strings.LastIndex(e.Via, `" (`); at >= 0 {
		return e.Via[:at+1]
	}
	return e.Via
}

// subjectPath gives the page of what an entry is about, or "".
func subjectPath(e auth.AuditEntry) string {
	noun, _, _ := strings.Cut(e.Action, ".")
	if page := map[string]string{"test": "tests", "run": "runs", "execution": "executions"}[noun]; page != "" && e.SubjectID != "" {
		return ui.Path(page, e.SubjectID)
	}
	return ""
}
