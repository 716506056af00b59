package settings

import (
	"cmp"
	"slices"

	"rote/internal/auth"
	"rote/internal/dispatch"
	"rote/internal/store"
	"rote/internal/web/ui"
)

type runnersPage struct {
	runners  []dispatch.RunnerInfo
	sessions []dispatch.Session
	// names has the emails of users and the names of projects, by id.
	names map[string]string
	start shells
}

func (p pages) runners(r *ui.Request) (none ui.View, _ error) {
	runners, err := p.Dispatch.ListRunners(r.Context(), r.Caller, dispatch.ListArgs{})
	if err != nil {
		return none, err
	}
	sessions, err := p.Dispatch.ListSessions(r.Context(), r.Caller, dispatch.ListArgs{})
	if err != nil {
		return none, err
	}
	page := runnersPage{runners: runners.Runners, sessions: sessions.Sessions, start: p.runnerCommand()}
	if page.names, err = p.namesIn(r, page); err != nil {
		return none, err
	}
	slots, used := 0, 0
	for _, runner := range page.runners {
		slots, used = slots+runner.Slots, used+runner.Used
	}
	lead := "Machines that execute the team's tests and hold its live sessions."
	if slots > 0 {
		lead = ui.Count(len(page.runners), "runner") + ", with " + ui.Number(used) + " of " + ui.Count(slots, "slot") + " in use."
	}
	return ui.View{Title: "Runners", Lead: ui.Text(lead), Actions: addRunner(), Assets: []string{"settings"}, Live: true, Body: runnersBody(page)}, nil
}

func (p pages) namesIn(r *ui.Request, page runnersPage) (map[string]string, error) {
	var ids []string
	for _, runner := range page.runners {
		ids = append(ids, runner.UserID)
	}
	for _, session := range page.sessions {
		ids = append(ids, session.Author)
	}
	slices.Sort(ids)
	ids = slices.Compact(ids)
	names, err := p.Accounts.Names(r.Context(), r.Caller, auth.NamesArgs{UserIDs: ids[:min(len(ids), auth.MaxPage)]})
	if err != nil || len(page.sessions) == 0 {
		return names, err
	}
	projects, err := p.projects(r)
	for _, project := range projects {
		names[project.ID] = project.Name
	}
	return names, err
}

func (p pages) closeSession(r *ui.Request) (ui.View, error) {
	_, err := p.Dispatch.CloseSession(r.Context(), r.Caller, dispatch.SessionRef{SessionID: r.PathValue("id")})
	return ui.Redirect("/runners", "The session is closed."), err
}

func runnerStatus(status string) (ui.Tone, string) {
	switch status {
	case "idle":
		return ui.Good, status
	case "draining":
		return ui.Warn, "stopping"
	case "session":
		return ui.Info, "in a session"
	default:
		return ui.Info, status
	}
}

// taskWords says what a runner is doing, and gives the page of that if there is one.
func taskWords(task dispatch.Busy) (words, path string) {
	switch {
	case task.RunID != "":
		return task.Title, ui.Path("runs", task.RunID)
	case task.Kind == store.SessionTask:
		return "A live session", ""
	case task.TestCaseID != "":
		return "Proving " + task.Title, ui.Path("tests", task.TestCaseID)
	default:
		return "Validating locators", ""
	}
}

func (page runnersPage) who(userID string) string {
	return cmp.Or(page.names[userID], userID, "The machine's user")
}
