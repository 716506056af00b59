package macro

import (
	"fmt"
	"regexp"
	"strings"

	"rote/internal/schedule"
)

// TriggerType says what sets a trigger off.
type TriggerType string

// The triggers that fire.
const (
	OnSchedule TriggerType = "schedule"
	OnVisit    TriggerType = "visit"
)

// Trigger starts a macro with no one asking.
type Trigger struct {
	// Number is its place in the macro's list, from 1.
	Number   int         `json:"-"`
	Type     TriggerType `json:"type"`
	Cron     string      `json:"cron,omitempty"`
	TimeZone string      `json:"timeZone,omitempty"`
	URL      string      `json:"url,omitempty"`
	Webhook  string      `json:"webhook,omitempty"`
	Enabled  bool        `json:"enabled"`
}

var triggerShapes = map[TriggerType]shape{
	OnSchedule: {fields: []string{"type", "cron", "timeZone", "webhook", "enabled"}, open: true, standIns: map[string][]string{"timeZone": {"tz", "zone"}, "enabled": {"disabled", "active"}}},
	OnVisit:    {fields: []string{"type", "url", "webhook", "enabled"}, open: true, standIns: map[string][]string{"enabled": {"disabled", "active"}}},
}

// ParsedTriggers gives the schedules and visits, those that are switched off too. It leaves out entries of other
// types, and faulty ones, which only a macro that an older Rote stored can have.
func (m *Macro) ParsedTriggers() []Trigger {
	return (&reader{}).triggers(node{raw: m.Triggers})
}

// triggers reads the entries that declare a known type. Whatever else there is belongs to some other program.
func (r *reader) triggers(list node) (all []Trigger) {
	if list.kind() != jsonList {
		return nil
	}
	for i, n := range r.items(list, "triggers", MaxTriggers) {
		own := &reader{place: func() string { return fmt.Sprintf("trigger %d", i+1) }}
		if t, known := own.trigger(n); known && len(own.list) == 0 {
			t.Number = i + 1
			all = append(all, t)
		}
		for _, err := range own.list {
			r.add(err)
		}
	}
	return all
}

func (r *reader) trigger(n node) (t Trigger, known bool) {
	for key, value := range n.children() {
		if strings.EqualFold(key, "type") {
			name, _ := value.scalar()
			t.Type = TriggerType(name)
		}
	}
	s, known := triggerShapes[t.Type]
	if !known {
		return t, false
	}
	fields := r.fields(n, "the trigger", s)
	text := func(name string) string { return strings.TrimSpace(r.text(fields[name], name)) }
	t.Cron, t.TimeZone, t.URL, t.Webhook = text("cron"), text("timeZone"), text("url"), text("webhook")
	enabled, given := fields["enabled"]
	t.Enabled = !given || r.flag(enabled, "enabled")
	switch {
	case len(r.list) > 0:
	case t.Type == OnSchedule:
		_, err := t.Schedule()
		r.report(err)
	case t.URL == "":
		r.report(invalid(`a visit needs a "url", such as "https://shop.example/orders/*"`))
	default:
		r.report(checkURLPattern(t.URL))
	}
	if t.Webhook != "" {
		r.report(at("webhook", checkWebURL(t.Webhook)))
		r.report(at("webhook", refuseSecrets(t.Webhook)))
	}
	return t, true
}

// Schedule gives the times of a schedule trigger, in its own time zone or else the machine's.
func (t Trigger) Schedule() (*schedule.Schedule, error) {
	if t.Cron == "" {
		return nil, invalid(`a schedule needs "cron", such as "30 7 * * MON-FRI"`)
	}
	return schedule.Parse(t.Cron, t.TimeZone)
}

// MatchesURL reports whether a visit trigger's pattern covers the whole address. A pattern with no scheme is for http
// and https. A star in the host stays in the host, so that no other site can pass for it with a path or a query.
func (t Trigger) MatchesURL(address string) bool {
	scheme, rest, hasScheme := strings.Cut(t.URL, "://")
	if !hasScheme {
		scheme, rest = "*", t.URL
	}
	host, path, hasPath := strings.Cut(rest, "/")
	if !hasPath && strings.HasSuffix(host, "*") {
		path = "*"
	}
	stars := func(text, with string) string { return strings.ReplaceAll(regexp.QuoteMeta(text), `\*`, with) }
	pattern := "^(?i:" + stars(scheme, "[a-z]*") + "://" + stars(host, "[^/?#@]*") + ")/" + stars(path, ".*") + "(?:#.*)?$"
	matches, err := regexp.MatchString(pattern, address)
	return t.Type == OnVisit && err == nil && matches && webScheme().MatchString(address)
}
