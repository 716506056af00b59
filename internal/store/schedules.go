package store

import "time"

// Schedules is the kind of a Schedule.
const Schedules Kind = "schedules"

// Schedule makes a run at set times, and queues it for the runners.
type Schedule struct {
	ID            string   `json:"id"`
	ProjectID     string   `json:"projectId"`
	Name          string   `json:"name"`
	Cron          string   `json:"cron"`
	TimeZone      string   `json:"timeZone"`
	EnvironmentID string   `json:"environmentId"`
	TestCaseIDs   []string `json:"testCaseIds,omitempty"`
	FolderID      string   `json:"folderId,omitempty"`
	Tag           string   `json:"tag,omitempty"`
	Labels        []string `json:"labels,omitempty"`
	Retries       int      `json:"retries,omitempty"`
	Paused        bool     `json:"paused,omitempty"`
	// Author has saved it last. It fires with that user's rights.
	Author string    `json:"author,omitempty"`
	NextAt time.Time `json:"nextAt,omitzero"`
	LastAt time.Time `json:"lastAt,omitzero"`
	// LastRunID is the latest run that it has made, and LastError says why its latest firing has made none.
	LastRunID string `json:"lastRunId,omitempty"`
	LastError string `json:"lastError,omitempty"`
}

func scheduleFields(s *Schedule) []any { return []any{fromJSON{s}} }

// SetSchedule adds or replaces one.
func (t *Tx) SetSchedule(s Schedule) {
	t.exec(`INSERT INTO schedules (id, project_id, next_at, body) VALUES ($1, $2, $3, $4)
		ON CONFLICT (id) DO UPDATE SET next_at = excluded.next_at, body = excluded.body`, s.ID, s.ProjectID, millisOf(s.NextAt), t.json(s))
}

// Schedule gives one.
func (t *Tx) Schedule(id string) (Schedule, bool) {
	return first(t, scheduleFields, `SELECT body FROM schedules WHERE id = $1`, id)
}

// Schedules gives all of a project's, in no order.
func (t *Tx) Schedules(projectID string) []Schedule {
	return all(t, scheduleFields, `SELECT body FROM schedules WHERE project_id = $1`, projectID)
}

// DueSchedules lists those whose time has come.
func (t *Tx) DueSchedules(at time.Time) []Schedule {
	return all(t, scheduleFields, `SELECT body FROM schedules WHERE next_at BETWEEN 1 AND $1 ORDER BY next_at`, at.UnixMilli())
}

// DeleteSchedule leaves its runs.
func (t *Tx) DeleteSchedule(id string) { t.exec(`DELETE FROM schedules WHERE id = $1`, id) }
