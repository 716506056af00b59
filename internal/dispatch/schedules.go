package dispatch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"rote/internal/fault"
	"rote/internal/schedule"
	"rote/internal/snip"
	"rote/internal/store"
	"rote/internal/workspace"
)

// Schedule makes a run at set times, and queues it.
type Schedule = store.Schedule

// SetScheduleArgs are those of SetSchedule.
type SetScheduleArgs struct {
	ScheduleID    string `json:"scheduleId,omitempty" about:"Replace this schedule, whole."`
	Name          string `json:"name" need:"yes"`
	Cron          string `json:"cron" need:"yes" about:"Five fields, such as 30 2 * * MON-FRI, or @daily."`
	TimeZone      string `json:"timeZone,omitempty" about:"An IANA name; by default UTC."`
	EnvironmentID string `json:"environmentId" need:"yes"`
	workspace.SelectArgs
	Labels  []string `json:"labels,omitempty" about:"Only runners that have all of these."`
	Retries int      `json:"retries,omitempty" range:"0 5"`
	Paused  bool     `json:"paused,omitempty"`
}

// stampLayout follows a schedule's name in that of its runs.
const stampLayout = " 2006-01-02 15:04"

// SetSchedule adds or replaces one. From then on it fires with the caller's rights.
func (s *Service) SetSchedule(ctx context.Context, caller Caller, args SetScheduleArgs) (Schedule, error) {
	return write(ctx, s, func(t *txn) (Schedule, error) {
		in, err := t.enter(caller, workspace.Editor, store.Projects, args.ProjectID)
		if err != nil {
			return Schedule{}, err
		}
		t.Lock(in.ProjectID)
		old, _ := t.Schedule(args.ScheduleID)
		plan := Schedule{
			ID: cmp.Or(args.ScheduleID, store.NewID("sch")), ProjectID: in.ProjectID, Name: strings.TrimSpace(args.Name), Cron: strings.TrimSpace(args.Cron),
			TimeZone: cmp.Or(args.TimeZone, "UTC"), EnvironmentID: args.EnvironmentID, TestCaseIDs: args.TestCaseIDs, FolderID: args.FolderID, Tag: args.Tag,
			Retries: args.Retries, Paused: args.Paused, Author: caller.UserID, LastAt: old.LastAt, LastRunID: old.LastRunID,
		}
		switch {
		case args.ScheduleID != "" && old.ProjectID != in.ProjectID:
			return plan, noSchedule(args.ScheduleID)
		case args.ScheduleID == "" && len(t.Schedules(in.ProjectID)) >= MaxSchedules:
			return plan, tooMuch("a project may have at most %d schedules", MaxSchedules)
		case plan.TimeZone == "Local":
			return plan, invalid("servers may differ in their local time; give an IANA name, such as Europe/Berlin")
		}
		times, cronErr := schedule.Parse(plan.Cron, plan.TimeZone)
		plan.Labels, err = TidyLabels(args.Labels)
		if err := cmp.Or(cronErr, err, checkRetries(plan.Retries), in.CheckRun(workspace.CreateRunArgs{Name: plan.Name, EnvironmentID: plan.EnvironmentID, SelectArgs: args.SelectArgs})); err != nil {
			return plan, err
		}
		if !plan.Paused {
			plan.NextAt = times.Next(t.at)
		}
		t.Tx.SetSchedule(plan)
		t.audit(caller, in.ProjectID, "schedule.set", plan.ID, fmt.Sprintf("%s, at %s in %s", plan.Name, plan.Cron, plan.TimeZone))
		return plan, nil
	})
}

func noSchedule(id string) error {
	return fault.ForAgents(fault.New(fault.NotFound, "there is no schedule %.80q", id), "list_schedules gives the project's")
}

// ScheduleRef names a schedule.
type ScheduleRef struct {
	ScheduleID string `json:"scheduleId" need:"yes"`
}

// DeleteSchedule leaves the runs that it has made.
func (s *Service) DeleteSchedule(ctx context.Context, caller Caller, args ScheduleRef) (workspace.Deleted, error) {
	return write(ctx, s, func(t *txn) (workspace.Deleted, error) {
		in, err := t.enter(caller, workspace.Editor, store.Schedules, args.ScheduleID)
		if fault.Is(err, fault.NotFound) {
			err = noSchedule(args.ScheduleID)
		}
		if err != nil {
			return workspace.Deleted{}, err
		}
		t.Lock(in.ProjectID)
		plan, _ := t.Schedule(args.ScheduleID)
		t.Tx.DeleteSchedule(plan.ID)
		t.audit(caller, in.ProjectID, "schedule.delete", plan.ID, plan.Name)
		return workspace.Deleted{ID: plan.ID, Name: plan.Name, Deleted: true}, nil
	})
}

// Schedules is a list of them.
type Schedules struct {
	Schedules []Schedule `json:"schedules"`
}

// ListSchedules lists them by name.
func (s *Service) ListSchedules(ctx context.Context, caller Caller, args ListArgs) (Schedules, error) {
	return read(ctx, s, func(t *txn) (Schedules, error) {
		list := Schedules{[]Schedule{}}
		projects, err := t.projects(caller, args)
		for _, id := range projects {
			list.Schedules = append(list.Schedules, t.Schedules(id)...)
		}
		slices.SortFunc(list.Schedules, func(a, b Schedule) int {
			return cmp.Or(strings.Compare(store.Fold(a.Name), store.Fold(b.Name)), strings.Compare(a.ID, b.ID))
		})
		return list, err
	})
}

func (s *Service) fireSchedules(ctx context.Context) error {
	due, err := read(ctx, s, func(t *txn) ([]Schedule, error) { return t.DueSchedules(t.at), nil })
	for _, plan := range due {
		err = errors.Join(err, change(ctx, s, func(t *txn) error { return t.fire(ctx, plan.ProjectID, plan.ID) }))
	}
	return err
}

// fire makes the run, queues it and moves the schedule on in one transaction, so one server alone does, and all of it.
// The times that have passed while no server ran count as one.
func (t *txn) fire(ctx context.Context, projectID, id string) error {
	t.Lock(projectID)
	plan, exists := t.Schedule(id)
	if !exists || plan.Paused || plan.NextAt.After(t.at) {
		return nil
	}
	times, err := schedule.Parse(plan.Cron, plan.TimeZone)
	if err != nil {
		return err
	}
	zone := times.Next(t.at).Location()
	runID, err := t.start(ctx, plan, plan.NextAt.In(zone))
	plan.LastAt, plan.LastRunID, plan.LastError, plan.NextAt = t.at.UTC().Truncate(time.Second), cmp.Or(runID, plan.LastRunID), "", times.Next(t.at)
	if err != nil {
		plan.LastError = err.Error()
		t.then(func() { t.Log.Warn("a schedule has made no run", "schedule", plan.ID, "why", plan.LastError) })
	}
	t.Tx.SetSchedule(plan)
	return nil
}

// start has written nothing when it refuses.
func (t *txn) start(ctx context.Context, plan Schedule, due time.Time) (runID string, _ error) {
	author := t.callerOf(plan.Author, "schedule "+plan.ID)
	in, err := t.enter(author, workspace.Editor, store.Projects, plan.ProjectID)
	if err != nil {
		return "", errors.New("its author may no longer execute in the project; an editor can take it over by saving it")
	}
	if plan.LastRunID != "" && slices.ContainsFunc(t.Lanes(plan.LastRunID), func(l store.Lane) bool { return !l.IsRunOver && (l.Next != "" || l.Held > 0) }) {
		return "", fmt.Errorf("its last run, %s, was still queued or running", plan.LastRunID)
	}
	name := snip.To(plan.Name, workspace.MaxName-len(stampLayout)-1) + due.Format(stampLayout)
	run, err := in.CreateRun(workspace.CreateRunArgs{Name: name, EnvironmentID: plan.EnvironmentID, SelectArgs: workspace.SelectArgs{
		ProjectID: plan.ProjectID, TestCaseIDs: plan.TestCaseIDs, FolderID: plan.FolderID, Tag: plan.Tag,
	}})
	if err == nil {
		_, err = t.queue(ctx, author, RunArgs{RunID: run.ID, Labels: plan.Labels, Retries: plan.Retries}, true)
	}
	return run.ID, err
}
