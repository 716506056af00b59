package macropages

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"rote/internal/fault"
	"rote/internal/macro"
	"rote/internal/web/ui"
)

// days are the schedules that need no cron. Their values are its last three fields.
var days = []ui.Option{
	{Value: "* * MON-FRI", Label: "Monday to Friday"},
	{Value: "* * *", Label: "Every day"},
	{Value: "* * MON", Label: "Mondays"},
	{Value: "* * TUE", Label: "Tuesdays"},
	{Value: "* * WED", Label: "Wednesdays"},
	{Value: "* * THU", Label: "Thursdays"},
	{Value: "* * FRI", Label: "Fridays"},
	{Value: "* * SAT", Label: "Saturdays"},
	{Value: "* * SUN", Label: "Sundays"},
	{Value: "1 * *", Label: "The first of each month"},
}

func triggerWords(t macro.Trigger) string {
	if t.Type == macro.OnVisit {
		return "When you open " + t.URL
	}
	text := "On the schedule " + t.Cron
	if parts := strings.Fields(t.Cron); len(parts) == 5 {
		at := slices.IndexFunc(days, func(o ui.Option) bool { return strings.EqualFold(o.Value, strings.Join(parts[2:], " ")) })
		if clock, err := time.Parse("15:4", parts[1]+":"+parts[0]); err == nil && at >= 0 {
			text = days[at].Label + " at " + clock.Format("15:04")
		}
	}
	if t.TimeZone != "" {
		text += ", " + t.TimeZone + " time"
	}
	return text
}

// nextOf is the zero time for a trigger that has none.
func nextOf(t macro.Trigger) time.Time {
	if times, err := t.Schedule(); err == nil && t.Enabled {
		return times.Next(time.Now())
	}
	return time.Time{}
}

func (p *pages) triggers(r *ui.Request) (ui.View, error) {
	m, err := p.shown(r)
	if err != nil {
		return ui.View{}, err
	}
	// A call that leads nowhere is told of beside the steps.
	inputs, _ := p.Jobs.Inputs(r.Context(), m)
	var lacking []string
	for _, input := range inputs {
		if !input.HasDefault && !hasOwnData(m.Macro) {
			lacking = append(lacking, input.Name)
		}
	}
	return macroView(m, "Triggers", p.meanwhile(r, m), triggersPage(m, lacking)), nil
}

func hasOwnData(m *macro.Macro) bool {
	return m.DataSource != nil && (m.DataSource.Path != "" || len(m.DataSource.Rows) > 0)
}

// changeTriggers leaves alone the entries that are another program's.
func (p *pages) changeTriggers(r *ui.Request) (ui.View, error) {
	base, err := p.posted(r)
	if err != nil {
		return ui.View{}, err
	}
	var entries []json.RawMessage
	if len(base.Triggers) > 0 && json.Unmarshal(base.Triggers, &entries) != nil {
		return ui.View{}, fault.New(fault.Conflict, "this macro's triggers are in another program's form; edit the macro as JSON")
	}
	number, _ := r.Int("number")
	known := base.ParsedTriggers()
	at := slices.IndexFunc(known, func(t macro.Trigger) bool { return t.Number == number })
	switch action := r.Query("do"); {
	case action == "schedule" || action == "visit":
		trigger, err := readTrigger(r, macro.TriggerType(action))
		if err != nil {
			return ui.View{}, err
		}
		entries = append(entries, json.RawMessage(ui.JSON(trigger)))
	case at < 0:
		return ui.View{}, fault.New(fault.NotFound, "the macro has no such trigger")
	case action == "remove":
		entries = slices.Delete(entries, number-1, number)
	default:
		known[at].Enabled = action == "on"
		entries[number-1] = json.RawMessage(ui.JSON(known[at]))
	}
	return p.save(r, base, fields("triggers", entries), macroPath(base.ID, "triggers"))
}

func readTrigger(r *ui.Request, kind macro.TriggerType) (macro.Trigger, error) {
	t := macro.Trigger{Type: kind, Enabled: true, URL: r.Field("url"), Cron: r.Field("cron"), TimeZone: r.Field("timeZone"), Webhook: r.Field("webhook")}
	if kind == macro.OnVisit || t.Cron != "" {
		return t, nil
	}
	clock, err := time.Parse("15:04", r.Field("time"))
	if err != nil {
		return t, fault.New(fault.InvalidArgument, "give a time of day, such as 07:30")
	}
	t.Cron = fmt.Sprintf("%d %d %s", clock.Minute(), clock.Hour(), r.Field("days"))
	return t, nil
}

// saveData sets the file that a macro reads when no one gives it one.
func (p *pages) saveData(r *ui.Request) (ui.View, error) {
	base, err := p.posted(r)
	if err != nil {
		return ui.View{}, err
	}
	data := cmp.Or(base.DataSource, &macro.DataSource{})
	if data.Key = r.Field("key"); len(data.Rows) == 0 {
		data.Type, data.Path = "file", r.Field("path")
	}
	if len(data.Rows) == 0 && data.Path == "" {
		if data.Key != "" {
			return ui.View{}, fault.New(fault.InvalidArgument, "give the file too, or leave both empty")
		}
		data = nil
	}
	return p.save(r, base, fields("dataSource", data), macroPath(base.ID, "triggers"))
}
