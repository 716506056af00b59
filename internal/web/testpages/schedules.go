package testpages

import (
	"strings"

	"rote/internal/dispatch"
	"rote/internal/web/ui"
	"rote/internal/workspace"
)

func (p pages) schedules(r *ui.Request) (ui.View, error) {
	where, err := p.project(r)
	if err != nil {
		return ui.View{}, err
	}
	c, err := p.choices(r, where)
	if err != nil {
		return ui.View{}, err
	}
	list, err := p.Dispatch.ListSchedules(r.Context(), r.Caller, dispatch.ListArgs{ProjectID: where.ID})
	shown := dispatch.Schedule{Cron: "0 2 * * *", TimeZone: "UTC"}
	for _, schedule := range list.Schedules {
		if schedule.ID == r.Query("edit") {
			shown = schedule
		}
	}
	view := ProjectView(where, "schedules")
	view.Body = schedulesBody(c, list.Schedules, shown)
	return view, err
}

func (c choices) selectionWords(s dispatch.Schedule) string {
	words := []string{"All tests"}
	if len(s.TestCaseIDs) > 0 {
		words[0] = ui.Count(len(s.TestCaseIDs), "chosen test")
	}
	if s.FolderID != "" {
		folder := "a folder that is gone"
		for _, option := range c.folders {
			if option.Value == s.FolderID {
				folder = option.Label
			}
		}
		words = append(words, "in "+folder)
	}
	if s.Tag != "" {
		words = append(words, "tagged "+s.Tag)
	}
	return strings.Join(words, " ") + ", on " + environmentOf(c.where, s.EnvironmentID).Name
}

func (p pages) setSchedule(r *ui.Request) (ui.View, error) {
	terms, err := runnerTerms(r)
	if err != nil {
		return ui.View{}, err
	}
	_, err = p.Dispatch.SetSchedule(r.Context(), r.Caller, dispatch.SetScheduleArgs{
		ScheduleID: r.Query("schedule"), Name: r.Field("name"), Cron: r.Field("cron"), TimeZone: r.Field("zone"), EnvironmentID: r.Field("environment"),
		SelectArgs: selectionOf(r), Labels: terms.Labels, Retries: terms.Retries, Paused: r.Checked("paused"),
	})
	return ui.Redirect(ui.Path("projects", r.PathValue("id"), "schedules"), "The schedule is saved."), err
}

func (p pages) deleteSchedule(r *ui.Request) (ui.View, error) {
	gone, err := p.Dispatch.DeleteSchedule(r.Context(), r.Caller, dispatch.ScheduleRef{ScheduleID: r.PathValue("id")})
	return ui.Redirect(r.Back(), "The schedule “"+gone.Name+"” is deleted."), err
}

func (c choices) mayEdit() bool { return c.where.May(workspace.Editor) }
