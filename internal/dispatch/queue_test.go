package dispatch

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"sync"
	"testing"

	"rote/internal/fault"
	"rote/internal/store"
	"rote/internal/suite"
	"rote/internal/workspace"
)

func TestARunIsQueuedOnceAndSpreadOverSlots(t *testing.T) {
	onBoth(t, func(r *rig) {
		run := r.shop.run("A", "B", "manual", "C", "D")
		q := must(r.RunOnRunner(ctx, r.ada, RunArgs{RunID: run, Retries: 2}))
		r.equal("queued, manual, runners", []int{q.Queued, q.Manual, q.Runners}, []int{4, 1, 0})
		r.holds(q.Warning, "no runner is connected")
		r.equal("messages", must(r.bus.Load().backlog(ctx)), map[string]uint64{lanePrefix + r.lanes()[0].ID: 4})

		one, two := r.runner(r.ada, "one", 1), r.runner(r.ada, "two", 2)
		a, b, c := one.take(), two.take(), two.take()
		r.equal("taken", []any{a.Job.Case.Title, b.Job.Case.Title, c.Job.Case.Title, a.Job.Retries}, "[A B C 2]")
		r.equal("offers beyond the slots", one.hasOffer() || two.hasOffer(), false)
		r.equal("the second call", must(r.RunOnRunner(ctx, r.ada, RunArgs{RunID: run})), Queued{RunID: run, Already: 4, Manual: 1, Runners: 2, Slots: 3})
		p := r.progress(run)
		r.equal("progress", []any{p.Queued, len(p.Running), p.Warning}, []any{1, 3, ""})
		r.equal("stats", must(r.Stats(ctx)), Stats{Runners: 2, Slots: 3, Queued: 1, Running: 3, Dispatched: 3})

		done(one.finish(a, suite.Failed))
		done(two.finish(b, suite.Passed))
		done(two.finish(c, suite.Passed))
		r.equal("the rest", one.drain(), "[D]")
		r.equal("results", r.statuses(run), "[failed passed pending passed passed]")
		r.holds(must(r.RunOnRunner(ctx, r.ada, RunArgs{RunID: run})).Warning, "nothing was queued")
		must(r.RunOnRunner(ctx, r.ada, RunArgs{RunID: run, Again: []suite.Status{suite.Failed}}))
		r.equal("again", two.drain(), "[A]")
		r.sweepNow()
		r.equal("lanes, and the run", []any{len(r.lanes()), r.getRun(run).Status}, "[0 open]")
	})
}

func (r *rig) lanes() []store.Lane {
	return must(read(ctx, r.Service, func(t *txn) ([]store.Lane, error) { return t.Lanes(""), nil }))
}

func TestARunnerNeedsAllLabelsOfTheWork(t *testing.T) {
	onBoth(t, func(r *rig) {
		plain, linux, both := r.runner(r.ada, "plain", 1), r.runner(r.ada, "linux", 1, "linux"), r.runner(r.ada, "both", 1, "GPU", "linux")
		run := r.shop.run("A", "B")
		q := must(r.RunOnRunner(ctx, r.ada, RunArgs{RunID: run, Labels: []string{"linxu"}}))
		r.holds(q.Warning, "labels linxu (those connected have [] [gpu,linux] [linux])")
		r.equal("get_run's warning", r.progress(run).Warning, q.Warning)

		q = must(r.RunOnRunner(ctx, r.ada, RunArgs{RunID: run, Labels: []string{" Linux", "gpu"}}))
		r.equal("after the labels were mended", q, Queued{RunID: run, Queued: 2, Runners: 1, Slots: 1})
		r.equal("offers", []bool{plain.hasOffer(), linux.hasOffer()}, "[false false]")
		r.shop.queued("for anyone")
		r.equal("taken", len(both.drain()), 3)

		for _, bad := range []RunArgs{{Labels: []string{"two words"}}, {Labels: []string{""}}, {Retries: 6}, {Again: []suite.Status{suite.Pending}}} {
			bad.RunID = run
			r.refused(failure(r.RunOnRunner(ctx, r.ada, bad)), fault.InvalidArgument, "")
		}
		r.refused(failure(r.RunOnRunner(ctx, r.ada, RunArgs{RunID: run, Labels: numbered(MaxLabels + 1)})), fault.LimitExceeded, "labels")
	})
}

func TestALargeRunStarvesNoOther(t *testing.T) {
	onBoth(t, func(r *rig) {
		r.shop.queued("a1", "a2", "a3", "a4")
		one := r.runner(r.ada, "one", 1)
		done(one.finish(one.take(), suite.Passed))
		r.shop.queued("b1", "b2")
		var turns []string
		for work := one.take(); work.Kind != ""; work = one.take() {
			done(one.finish(work, suite.Passed))
			turns = append(turns, work.Job.Case.Title)
			r.pass(r.sweep())
		}
		r.equal("turns", turns, "[b1 a2 b2 a3 a4]")

		// Three runs of one project get no more slots than the one run of another.
		for range 3 {
			r.shop.queued("shop", "shop")
		}
		r.project(r.ada, "Bank").queued("bank", "bank", "bank", "bank")
		wide, slots := r.runner(r.ada, "wide", 6), map[string]int{}
		for range 6 {
			slots[wide.take().Job.Case.Title]++
		}
		r.equal("slots", slots, map[string]int{"shop": 3, "bank": 3})
	})
}

func TestARunnerGetsOnlyWhatItsKeyMayExecuteNow(t *testing.T) {
	onBoth(t, func(r *rig) {
		r.shop.secret("password", "hunter2-of-the-shop")
		run, bob := r.shop.queued("A", "B"), r.user("bob")
		bobs := r.runner(bob, "bobs", 2)
		r.equal("a stranger's offer", bobs.hasOffer(), false)
		r.shop.grant(bob, workspace.Viewer)
		r.equal("a viewer's offer", bobs.hasOffer(), false)
		r.refused(failure(r.RunOnRunner(ctx, bob, RunArgs{RunID: run})), fault.Forbidden, "role editor")

		r.shop.grant(bob, workspace.Editor)
		narrow := puppet{r.Service, bob, Runner{ID: "narrow", Name: "narrow", Slots: 1, Projects: []string{r.project(bob, "Bank").id}}}
		narrow.beat()
		r.equal("the offer to one that serves another project", narrow.hasOffer(), false)
		work := bobs.take()
		r.equal("the secret", work.Job.Environment.Variables[0].Value, "hunter2-of-the-shop")
		r.equal("who has got it", r.audited("secret.release")[0].UserID, bob.UserID)

		// No one else can speak for the runner, not even the project's admin.
		r.refused(failure(r.Take(ctx, r.ada, TakeArgs{bobs.ID, "ticket"})), fault.NotFound, "no runner")
		r.refused(failure(r.Beat(ctx, r.ada, BeatArgs{Runner: bobs.Runner})), fault.Conflict, "taken")
		r.refused(failure(r.Finish(ctx, r.ada, ended(work, suite.Passed))), fault.Conflict, "no longer this runner's")
		r.refused(failure(r.Leave(ctx, r.ada, RunnerRef{bobs.ID})), fault.NotFound, "no runner")
		must(r.Release(ctx, r.ada, ReleaseArgs{Lease: work.Lease}))
		r.equal("running", len(r.progress(run).Running), 1)

		r.shop.grant(bob, "")
		r.equal("the offer after the role has gone", bobs.hasOffer(), false)
		r.refused(bobs.finish(work, suite.Passed), fault.NotFound, "no test")
		r.equal("results", r.statuses(run), "[pending pending]")
		narrow.Projects = []string{r.shop.id}
		r.refused(failure(r.Beat(ctx, bob, BeatArgs{Runner: narrow.Runner})), fault.InvalidArgument, "may not execute in the project")
	})
}

func TestWorkWaitsOnceItsAuthorHasLostTheRole(t *testing.T) {
	onBoth(t, func(r *rig) {
		bob, one := r.shop.grant(r.user("bob"), workspace.Editor), r.runner(r.ada, "one", 2)
		run := r.shop.run("A", "B", "C")
		must(r.RunOnRunner(ctx, bob, RunArgs{RunID: run}))
		begun, returned := one.take(), one.take()
		must(r.Release(ctx, r.ada, ReleaseArgs{Lease: returned.Lease}))
		must(r.Prove(ctx, bob, ProveArgs{TestCaseID: begun.Job.Case.ID}))

		r.shop.grant(bob, workspace.Viewer)
		r.equal("the offer", one.hasOffer(), false)
		r.holds(r.progress(run).Warning, "the user who queued them may no longer execute")
		done(one.finish(begun, suite.Passed))
		r.sweepNow()
		r.equal("the proof", r.errands()[0].State, store.TaskEnded)
		r.equal("results", r.statuses(run), "[passed pending pending]")

		queued := must(r.RunOnRunner(ctx, r.ada, RunArgs{RunID: run}))
		r.equal("taken over", []any{queued.Queued, queued.Warning, one.drain()}, "[2  [B C]]")
	})
}

func TestAWaitingTakeIsWokenAndGetsNothing(t *testing.T) {
	onBoth(t, func(r *rig) {
		one := r.runner(r.ada, "one", 1)
		answer := later(func() (Work, error) { return r.Take(ctx, r.ada, TakeArgs{one.ID, "ticket"}) })
		r.awaitWaiter(roomOn(one.ID))
		r.shop.queued("A")
		// Its key may have been revoked meanwhile, so it must ask again.
		r.equal("the kind of its work", must(answer()).Kind, "")
		r.equal("then", one.drain(), "[A]")
	})
}

func TestListsShowNothingOfOtherProjects(t *testing.T) {
	onBoth(t, func(r *rig) {
		bob, eve, ops := r.user("bob"), r.user("eve"), r.user("ops")
		bank := r.project(bob, "Bank")
		r.shop.grant(ops, workspace.Editor)
		bank.grant(ops, workspace.Editor)
		r.shop.grant(eve, workspace.Viewer)
		r.runner(bob, "bank-only", 1)
		shared := r.runner(ops, "shared", 3)
		r.shop.queued("Of the shop")
		bankRun := bank.queued("Of the bank")
		shared.take()
		shared.take()
		seenBy := func(caller Caller, projectID string) (seen []string) {
			for _, runner := range must(r.ListRunners(ctx, caller, ListArgs{projectID})).Runners {
				seen = append(seen, fmt.Sprintf("%s %s %d", runner.Name, runner.Status, runner.Used))
				for _, busy := range runner.Running {
					seen = append(seen, busy.Title)
				}
			}
			return seen
		}
		r.equal("a viewer of the shop", seenBy(eve, ""), "[shared busy 2 Of the shop]")
		r.equal("the bank's admin", seenBy(bob, ""), "[bank-only idle 0 shared busy 2 Of the bank]")
		r.equal("one project", seenBy(ops, r.shop.id), "[shared busy 2 Of the shop]")
		r.equal("a stranger", seenBy(r.user("mallory"), ""), "[]")
		r.equal("the bank's id in the shop's list", strings.Contains(string(must(json.Marshal(must(r.ListRunners(ctx, eve, ListArgs{}))))), bank.id), false)
		r.refused(failure(r.ListRunners(ctx, eve, ListArgs{bank.id})), fault.NotFound, "no project")
		r.refused(failure(r.Progress(ctx, eve, workspace.RunRef{RunID: bankRun})), fault.NotFound, "no run")
		r.refused(failure(r.ListRunners(ctx, Caller{}, ListArgs{})), fault.Forbidden, "not signed in")
		r.pass(r.Lease + r.sweep())
		r.equal("once they are silent", seenBy(ops, ""), "[]")
	})
}

func TestManyTakersOnTwoServersGetEachTestOnce(t *testing.T) {
	onBoth(t, func(r *rig) {
		const count = 40
		run, twin := r.shop.run(numbered(count)...), r.twin()
		var all sync.WaitGroup
		for _, s := range []*Service{r.Service, twin, r.Service, twin} {
			all.Go(func() { must(s.RunOnRunner(ctx, r.ada, RunArgs{RunID: run})) })
		}
		all.Wait()
		// A take that has lost the last test to another would wait for more.
		stopped, stop := context.WithCancel(ctx)
		results := make(chan string, 2*count)
		for i := range 8 {
			p := r.runner(r.ada, fmt.Sprint("r", i), 1)
			if i%2 == 1 {
				p.s = twin
			}
			all.Go(func() {
				for stopped.Err() == nil {
					if work, _ := p.s.Take(stopped, r.ada, TakeArgs{p.ID, store.NewID("tkt")}); work.Kind != "" {
						done(p.finish(work, suite.Passed))
						results <- work.Job.Case.Title
					}
				}
			})
		}
		titles := map[string]bool{}
		for range count {
			titles[<-results] = true
		}
		stop()
		all.Wait()
		r.equal("tests, more results, executions", []int{len(titles), len(results), len(r.audited("execution.finish"))}, []int{count, 0, count})
	})
}

func TestATestThatIsBeingStoppedDoesNotCountAsQueued(t *testing.T) {
	onBoth(t, func(r *rig) {
		again := RunArgs{RunID: r.shop.queued("A"), Again: []suite.Status{suite.Failed}}
		one := r.runner(r.ada, "one", 1)
		work := one.take()
		r.edit(func(tx *store.Tx) {
			tx.SetResult(again.RunID, store.Result{TestCaseID: work.Job.Case.ID, Status: suite.Failed})
		})
		q := must(r.RunOnRunner(ctx, r.ada, again))
		r.equal("queued, and already queued", []int{q.Queued, q.Already}, "[0 0]")
		r.holds(q.Warning, "still stopping 1 of the tests")
		r.sweepNow()
		must(r.Release(ctx, r.ada, ReleaseArgs{Lease: work.Lease}))
		r.equal("once it has stopped", must(r.RunOnRunner(ctx, r.ada, again)).Queued, 1)
	})
}
