package dispatch

import (
	"context"
	"runtime"
	"sync"
	"testing"
	"time"

	"rote/internal/fault"
	"rote/internal/store"
	"rote/internal/suite"
	"rote/internal/testbed"
	"rote/internal/workspace"
)

func TestTheDefaultsHandADeadRunnersTestOnWithin30Seconds(t *testing.T) {
	d := New(Options{}).Timing
	// At worst it dies right after a renewal, the sweeper has just looked, and with NATS away no taker is woken.
	if worst := d.Lease + d.sweep() + d.recheck(); worst > 25*time.Second {
		t.Errorf("it takes %s, which leaves under 5 of the 30 seconds for a slow database", worst)
	}
	if d.Lease < 4*d.beat() || d.Idle != 10*time.Minute || d.Longest != 30*time.Minute {
		t.Errorf("the defaults are %+v, with a renewal every %s", d, d.beat())
	}
}

// awaitWaiter returns once a call of this service waits on a topic.
func (r *rig) awaitWaiter(topic string) {
	for isThere := false; !isThere; runtime.Gosched() {
		r.waiters.mu.Lock()
		isThere = len(r.waiters.byTopic[topic]) > 0
		r.waiters.mu.Unlock()
	}
}

func TestADeadRunnersTestGoesToAnotherAndItsLateResultIsRefused(t *testing.T) {
	onBoth(t, func(r *rig) {
		run := r.shop.queued("A", "B", "C", "D")
		dead, live := r.runner(r.ada, "dead", 1), r.runner(r.ada, "live", 2)
		lost, kept := dead.take(), live.take()
		r.pass(r.Lease / 2)
		live.beat(kept)
		r.sweepNow()
		r.equal("running within the lease", len(r.progress(run).Running), 2)
		r.pass(r.Lease/2 + r.sweep())
		r.sweepNow()

		again := live.take()
		r.equal("what comes first", []any{again.Job.Case.Title, again.Attempt}, "[A 2]")
		r.refused(dead.finish(lost, suite.Failed), fault.Conflict, "no longer this runner's")
		r.equal("told to stop", len(dead.beat(lost)), 1)
		r.equal("the live one told to stop", live.beat(kept, again), "[]")
		done(live.finish(again, suite.Passed))
		r.refused(dead.finish(lost, suite.Failed), fault.Conflict, "no longer this runner's")
		done(live.finish(kept, suite.Passed))
		r.equal("results", r.statuses(run), "[passed passed pending pending]")
		r.equal("executions", len(r.audited("execution.finish")), 2)
	})
}

func TestATestThatKillsItsRunnersIsBlocked(t *testing.T) {
	onBoth(t, func(r *rig) {
		run, one := r.shop.queued("A"), r.runner(r.ada, "build-7", 1)
		// To be handed back counts for nothing.
		for range MaxLosses {
			must(r.Release(ctx, r.ada, ReleaseArgs{Lease: one.take().Lease}))
		}
		first := one.take()
		must(r.Release(ctx, r.ada, ReleaseArgs{first.Lease, fault.New(fault.Disconnected, "the browser has gone")}))
		for range MaxLosses - 1 {
			r.equal("the result so far", r.statuses(run), "[pending]")
			one.take()
			r.refused(one.finish(first, suite.Passed), fault.Conflict, "no longer this runner's")
			r.pass(r.Lease + r.sweep())
			r.sweepNow()
		}
		result := r.getRun(run).Results[0]
		r.equal("the result", []any{result.Status, result.Note}, "[blocked given up after 3 attempts; at the last, its runner, build-7, stopped answering]")
		r.equal("an offer", one.hasOffer(), false)
	})
}

func TestCallsWhoseAnswersWereLostCountOnce(t *testing.T) {
	onBoth(t, func(r *rig) {
		run, one := r.shop.queued("A", "B"), r.runner(r.ada, "one", 2)
		var all sync.WaitGroup
		servers, works := []*Service{r.Service, r.twin(), r.Service}, make([]Work, 3)
		for i, s := range servers {
			all.Go(func() { works[i] = must(s.Take(ctx, r.ada, TakeArgs{one.ID, "the-same"})) })
		}
		all.Wait()
		r.equal("leases", []Lease{works[1].Lease, works[2].Lease}, []Lease{works[0].Lease, works[0].Lease})
		r.equal("queued", r.progress(run).Queued, 1)
		result := ended(works[0], suite.Failed)
		for _, s := range servers {
			all.Go(func() { must(s.Finish(ctx, r.ada, result)) })
		}
		all.Wait()
		must(r.Finish(ctx, r.ada, result))
		r.equal("executions", len(r.audited("execution.finish")), 1)
		r.equal("the other test", len(one.drain()), 1)
	})
}

func TestARefusedResultLeavesTheTaskWithItsRunner(t *testing.T) {
	onBoth(t, func(r *rig) {
		run, one := r.shop.queued("A"), r.runner(r.ada, "one", 1)
		work := one.take()
		r.refused(one.finish(work, suite.Skipped), fault.InvalidArgument, "ends as passed")
		done(one.finish(work, suite.Passed))
		r.equal("results", r.statuses(run), "[passed]")
	})
}

func TestEndingARunStopsItsTests(t *testing.T) {
	onBoth(t, func(r *rig) {
		one := r.runner(r.ada, "one", 1)
		for _, how := range []struct {
			end             func(context.Context, Caller, workspace.RunRef) (workspace.Run, error)
			reason, results string
		}{{r.Workspace.CancelRun, "the run was cancelled", "[skipped skipped]"}, {r.Workspace.CloseRun, "the run was closed", "[pending pending]"}} {
			run := r.shop.queued("A", "B")
			work := one.take()
			pulse := later(func() (Pulse, error) {
				for {
					if p, err := r.Beat(ctx, r.ada, BeatArgs{Runner: one.Runner, Holding: []Lease{work.Lease}, Waits: true}); err != nil || p.Stop != nil {
						return p, err
					}
				}
			})
			must(how.end(ctx, r.ada, workspace.RunRef{RunID: run}))
			r.equal("queued before the sweep", r.progress(run).Queued, 0)
			r.refused(one.finish(work, suite.Passed), fault.Conflict, how.reason)
			r.sweepNow()
			r.equal("the runner is told", must(pulse()).Stop, []Stop{{work.Lease, how.reason}})
			r.refused(failure(r.RunOnRunner(ctx, r.ada, RunArgs{RunID: run})), fault.Conflict, "no longer changes")
			must(r.Release(ctx, r.ada, ReleaseArgs{Lease: work.Lease}))
			r.sweepNow()
			done(r.sweepBus(ctx))
			r.equal("what is left", []any{r.statuses(run), one.hasOffer(), len(r.lanes()), len(must(r.bus.Load().backlog(ctx)))}, []any{how.results, false, 0, 0})
		}
	})
}

func TestAResultFromElsewhereIsNotOverwritten(t *testing.T) {
	onBoth(t, func(r *rig) {
		run, one := r.shop.queued("A", "B", "C"), r.runner(r.ada, "one", 1)
		work := one.take()
		for _, result := range r.getRun(run).Results[:2] {
			must(r.Workspace.RecordResult(ctx, r.ada, workspace.RecordResultArgs{RunRef: workspace.RunRef{RunID: run}, TestCaseID: result.TestCaseID, Status: suite.Skipped}))
		}
		r.sweepNow()
		r.equal("told", one.beat(work), "[the test has got a result in another way]")
		r.refused(one.finish(work, suite.Passed), fault.Conflict, "another way")
		must(r.Leave(ctx, r.ada, RunnerRef{one.ID}))
		r.equal("executed", r.runner(r.ada, "two", 1).drain(), "[C]")
		r.equal("results", r.statuses(run), "[skipped skipped passed]")
	})
}

func TestAServerThatWasAwayGivesRunnersALeaseToCallIn(t *testing.T) {
	onBoth(t, func(r *rig) {
		run, one := r.shop.queued("A", "B"), r.runner(r.ada, "one", 2)
		kept := one.take()
		one.take()
		r.pass(10 * time.Minute)
		r.reachableSince.Store(r.now().UnixMilli())
		r.sweepNow()
		r.equal("running after the restart", len(r.progress(run).Running), 2)
		r.pass(r.Lease / 2)
		r.equal("told to stop", one.beat(kept), "[]")
		r.pass(r.Lease/2 + r.sweep())
		r.sweepNow()
		r.equal("queued again", r.progress(run).Queued, 1)
		done(one.finish(kept, suite.Passed))
	})
}

func TestTheSweeperFillsTheStreamFromTheRows(t *testing.T) {
	onBoth(t, func(r *rig) {
		// A local Rote has no NATS.
		run, b := r.shop.run("A", "B", "C"), r.bus.Load()
		must(r.twin().RunOnRunner(ctx, r.ada, RunArgs{RunID: run}))
		subject, one := lanePrefix+r.lanes()[0].ID, r.runner(r.ada, "one", 3)
		r.equal("messages before", must(b.backlog(ctx))[subject], 0)
		done(r.sweepBus(ctx))
		r.equal("messages", must(b.backlog(ctx))[subject], 3)
		r.equal("the first", one.take().Job.Case.Title, "A")
		r.equal("dealt by JetStream", must(must(b.js.Consumer(ctx, streamName, r.lanes()[0].ID)).Info(ctx)).Delivered.Consumer, 1)

		done(b.js.DeleteStream(ctx, streamName))
		r.equal("with no stream", one.take().Job.Case.Title, "B")
		done(r.sweepBus(ctx))
		r.equal("messages in the new stream", must(b.backlog(ctx))[subject], 1)
		b.conn.Close()
		r.equal("with no NATS", one.drain(), "[C]")
	})
}

func TestAServingServiceMendsByItself(t *testing.T) {
	t.Parallel()
	testbed.Stores(t, func(t *testing.T, db *store.Store) {
		r := newRig(t, db, Timing{Lease: 300 * time.Millisecond})
		r.shop.queued("A")
		r.runner(r.ada, "dead", 1).take()
		serving, stop := context.WithCancel(ctx)
		stopped := later(func() (None, error) { r.Serve(serving); return None{}, nil })
		r.equal("the attempt", r.runner(r.ada, "live", 1).await().Attempt, 2)
		stop()
		must(stopped())
	})
}
