package dispatch

import (
	"sync"
	"testing"
	"time"

	"rote/internal/fault"
	"rote/internal/store"
	"rote/internal/workspace"
)

func (r *rig) nightly() SetScheduleArgs {
	return SetScheduleArgs{Name: "Nightly", Cron: "30 2 * * *", TimeZone: "Asia/Tokyo", EnvironmentID: r.shop.envID, SelectArgs: workspace.SelectArgs{ProjectID: r.shop.id}}
}

// fireAfter has three servers look at once, and gives the schedule and the number of runs.
func (r *rig) fireAfter(length time.Duration) (Schedule, int) {
	r.pass(length)
	var all sync.WaitGroup
	for _, s := range []*Service{r.Service, r.twin(), r.twin()} {
		all.Go(func() { done(s.fireSchedules(ctx)) })
	}
	all.Wait()
	return must(r.ListSchedules(ctx, r.ada, ListArgs{})).Schedules[0], len(must(r.Workspace.ListRuns(ctx, r.ada, workspace.ListRunsArgs{ProjectRef: r.shop.ref()})).Runs)
}

func TestAScheduleFiresOnceWithItsAuthorsPresentRights(t *testing.T) {
	onBoth(t, func(r *rig) {
		const day = 24 * time.Hour
		r.pass(time.Until(time.Date(2040, 3, 1, 12, 0, 0, 0, time.UTC)))
		r.shop.test("A", automated)
		bob, args := r.shop.grant(r.user("bob"), workspace.Editor), r.nightly()
		args.Labels = []string{"linux"}
		plan := must(r.SetSchedule(ctx, bob, args))
		r.equal("its first time", plan.NextAt.UTC(), "2040-03-01 17:30:00 +0000 UTC")
		_, runs := r.fireAfter(5 * time.Hour)
		r.equal("runs before its time", runs, 0)

		plan, runs = r.fireAfter(3 * day)
		run := r.getRun(plan.LastRunID)
		r.equal("after three missed nights", []any{runs, run.Name, run.Author, plan.NextAt.UTC()}, "[1 Nightly 2040-03-02 02:30 usr_bob 2040-03-04 17:30:00 +0000 UTC]")
		plan, runs = r.fireAfter(day)
		r.equal("runs while the last one waits", runs, 1)
		r.holds(plan.LastError, "still queued")
		r.equal("without the label", r.runner(r.ada, "plain", 1).drain(), "[]")
		must(r.RunOnRunner(ctx, r.ada, RunArgs{RunID: run.ID, Labels: []string{"arm"}}))
		r.equal("moved to another", r.runner(r.ada, "arm", 1, "arm").drain(), "[A]")
		r.sweepNow()
		r.equal("the run", r.getRun(run.ID).Status, workspace.RunClosed)

		r.shop.grant(bob, workspace.Viewer)
		plan, _ = r.fireAfter(day)
		r.holds(plan.LastError, "its author may no longer execute")
		r.shop.grant(bob, workspace.Editor)
		r.edit(func(tx *store.Tx) {
			account, _ := tx.User(bob.UserID)
			account.Disabled = true
			tx.SetUser(account)
		})
		_, runs = r.fireAfter(day)
		r.equal("runs without an author", runs, 1)

		args.ScheduleID, args.Paused = plan.ID, true
		must(r.SetSchedule(ctx, r.ada, args))
		_, runs = r.fireAfter(day)
		r.equal("runs while it is paused", runs, 1)
		args.Paused = false
		must(r.SetSchedule(ctx, r.ada, args))
		plan, runs = r.fireAfter(day)
		r.equal("once it is taken over", []any{runs, plan.LastError}, []any{2, ""})
	})
}

func TestBadSchedulesAreRefused(t *testing.T) {
	onBoth(t, func(r *rig) {
		r.refused(failure(r.SetSchedule(ctx, r.ada, r.nightly())), fault.InvalidArgument, "no test is chosen")
		r.shop.test("A", automated)
		bob := r.user("bob")
		bank := r.project(bob, "Bank")
		for says, spoil := range map[string]func(*SetScheduleArgs){
			"bad hour":       func(a *SetScheduleArgs) { a.Cron = "0 25 * * *" },
			"not known":      func(a *SetScheduleArgs) { a.TimeZone = "Mars/Olympus" },
			"local time":     func(a *SetScheduleArgs) { a.TimeZone = "Local" },
			"name is empty":  func(a *SetScheduleArgs) { a.Name = " " },
			"no environment": func(a *SetScheduleArgs) { a.EnvironmentID = bank.envID },
			"no schedule":    func(a *SetScheduleArgs) { a.ScheduleID = "sch_none" },
		} {
			args := r.nightly()
			spoil(&args)
			r.holds(fault.From(failure(r.SetSchedule(ctx, r.ada, args))).Message, says)
		}
		ref := ScheduleRef{must(r.SetSchedule(ctx, r.ada, r.nightly())).ID}
		stolen := SetScheduleArgs{ScheduleID: ref.ScheduleID, Name: "Mine", Cron: "@daily", EnvironmentID: bank.envID, SelectArgs: workspace.SelectArgs{ProjectID: bank.id}}
		r.refused(failure(r.SetSchedule(ctx, bob, stolen)), fault.NotFound, "no schedule")
		r.refused(failure(r.DeleteSchedule(ctx, bob, ref)), fault.NotFound, "no schedule")
		r.equal("a stranger's list", must(r.ListSchedules(ctx, bob, ListArgs{})).Schedules, "[]")
		r.shop.grant(bob, workspace.Viewer)
		r.refused(failure(r.DeleteSchedule(ctx, bob, ref)), fault.Forbidden, "role editor")
		r.refused(failure(r.SetSchedule(ctx, bob, r.nightly())), fault.Forbidden, "role editor")
		must(r.DeleteSchedule(ctx, r.ada, ref))
		r.equal("the list", must(r.ListSchedules(ctx, bob, ListArgs{})).Schedules, "[]")
	})
}
