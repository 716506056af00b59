package dispatch

import (
	"encoding/json"
	"testing"
	"time"

	"rote/internal/fault"
	"rote/internal/macro"
	"rote/internal/store"
	"rote/internal/suite"
	"rote/internal/workspace"
)

const reload = `{"type": "reload"}`

// live is a session with both of its ends.
type live struct {
	*rig
	opener Caller
	on     puppet
	work   Work
	number int
}

func (r *rig) open(opener Caller, on puppet, args OpenArgs) *live {
	args.ProjectID = r.shop.id
	r.equal("the opening", must(r.OpenSession(ctx, opener, args)).Status, Pending)
	l := &live{rig: r, opener: opener, on: on, work: on.take()}
	l.answer(suite.Answer{Snapshot: "the first page"})
	return l
}

// answer leaves the runner's call waiting for the next command, and gives that.
func (l *live) answer(answer suite.Answer) func() (Next, error) {
	args, id := NextArgs{l.work.Lease, l.number, &answer}, l.lastCommand()
	next := later(func() (Next, error) { return l.NextCommand(l.Context(), l.on.caller, args) })
	must(l.GetCommand(ctx, l.opener, GetCommandArgs{id, Patience{600}}))
	l.number++
	return next
}

func (l *live) lastCommand() string {
	return must(read(ctx, l.Service, func(t *txn) (string, error) { return t.LastLiveCommand(l.work.TaskID).ID, nil }))
}

func (l *live) send(caller Caller, command string) (Sent, error) {
	return l.SendCommand(ctx, caller, SendArgs{SessionRef: SessionRef{l.work.TaskID}, Command: json.RawMessage(command)})
}

// wait lets time pass in which the runner lives.
func (l *live) wait(length time.Duration) {
	l.pass(length)
	l.on.beat(l.work)
	l.sweepNow()
}

func TestASessionTakesOneCommandAtATime(t *testing.T) {
	onBoth(t, func(r *rig) {
		r.refused(failure(r.OpenSession(ctx, r.ada, OpenArgs{ProjectID: r.shop.id})), fault.Disconnected, "no runner is connected")
		one, test := r.runner(r.ada, "one", 4), r.shop.test("By hand", manual)
		r.refused(failure(r.OpenSession(ctx, r.ada, OpenArgs{ProjectID: r.shop.id, TestCaseID: test, UpToStep: 2})), fault.InvalidArgument, "from 0 to 1")
		r.refused(failure(r.OpenSession(ctx, r.ada, OpenArgs{ProjectID: r.shop.id, UpToStep: 1})), fault.InvalidArgument, "testCaseId")
		bank := r.project(r.ada, "Bank")
		r.refused(failure(r.OpenSession(ctx, r.ada, OpenArgs{ProjectID: bank.id, TestCaseID: test})), fault.NotFound, "no test")
		r.refused(failure(r.OpenSession(ctx, r.ada, OpenArgs{ProjectID: bank.id, EnvironmentID: r.shop.envID})), fault.NotFound, "no environment")

		r.shop.secret("password", "hunter2-of-the-shop")
		l := r.open(r.ada, one, OpenArgs{TestCaseID: test, UpToStep: 1})
		r.equal("the work", []any{l.work.Kind, l.work.UpToStep, l.work.Job.Case.Title, len(r.audited("secret.release"))}, "[session 1 By hand 1]")
		for _, bad := range []string{`[]`, `null`, `{"type": "clack"}`, `{"type": "click"}`, `{"type": "if", "value": "1 == 1"}`} {
			r.refused(failure(l.send(r.ada, bad)), fault.InvalidArgument, "")
		}
		sent := must(l.send(r.ada, `{"type": "click", "target": {"ref": "e7"}}`))
		r.refused(failure(l.send(r.ada, reload)), fault.Conflict, sent.CommandID+" is still pending")
		r.equal("before its answer", must(r.GetCommand(ctx, r.ada, GetCommandArgs{CommandID: sent.CommandID})).Status, Pending)
		// The opening's answer comes again, as after a lost connection, and must not pass for this one's.
		next := must(r.twin().NextCommand(ctx, r.ada, NextArgs{l.work.Lease, 0, &suite.Answer{Snapshot: "the first page"}}))
		r.equal("the command", []any{next.Number, next.Command.Step.Type, next.Command.Ref}, "[1 click e7]")
		l.answer(suite.Answer{Vars: macro.Vars{"total": "7"}, Error: fault.New(fault.StaleRef, "gone"), Snapshot: "the same page"})
		state := must(r.GetCommand(ctx, r.ada, GetCommandArgs{CommandID: sent.CommandID}))
		r.equal("its answer", []any{state.Status, state.Vars, state.Error.Code, state.Snapshot}, "[failed map[total:7] STALE_REF the same page]")
		must(l.send(r.ada, reload))
	})
}

func TestARunnerInASessionTakesNoTests(t *testing.T) {
	onBoth(t, func(r *rig) {
		one, run := r.runner(r.ada, "one", 2), r.shop.queued("A", "B")
		begun := one.take()
		l := r.open(r.ada, one, OpenArgs{})
		done(one.finish(begun, suite.Passed))
		r.equal("an offer", one.hasOffer(), false)
		r.holds(r.progress(run).Warning, "holds a live session")
		r.equal("its status", must(r.ListRunners(ctx, r.ada, ListArgs{})).Runners[0].Status, "session")
		r.refused(failure(r.OpenSession(ctx, r.ada, OpenArgs{ProjectID: r.shop.id})), fault.Conflict, l.work.TaskID)

		must(l.send(r.ada, reload))
		next := l.answer(suite.Answer{})
		r.equal("closed", must(r.CloseSession(ctx, r.ada, SessionRef{l.work.TaskID})).Status, "closed")
		r.equal("the runner hears", must(next()).Over, "it was closed")
		r.equal("an offer during the cleanups", one.hasOffer(), false)
		must(r.Release(ctx, r.ada, ReleaseArgs{Lease: l.work.Lease}))
		r.equal("afterwards", one.drain(), "[B]")
		r.equal("closed again", must(r.CloseSession(ctx, r.ada, SessionRef{l.work.TaskID})).Reason, "it was closed")
	})
}

func TestOnlyItsOpenerDrivesASession(t *testing.T) {
	onBoth(t, func(r *rig) {
		bob, eve, viewer := r.shop.grant(r.user("bob"), workspace.Editor), r.shop.grant(r.user("eve"), workspace.Editor), r.shop.grant(r.user("vic"), workspace.Viewer)
		one, stranger := r.runner(r.ada, "one", 1), r.user("mallory")
		r.refused(failure(r.OpenSession(ctx, viewer, OpenArgs{ProjectID: r.shop.id})), fault.Forbidden, "role editor")
		l := r.open(bob, one, OpenArgs{})
		ref, opening := SessionRef{l.work.TaskID}, GetCommandArgs{CommandID: l.lastCommand()}
		for caller, code := range map[Caller]fault.Code{r.ada: fault.Forbidden, eve: fault.Forbidden, viewer: fault.Forbidden, stranger: fault.NotFound, {}: fault.NotFound} {
			r.refused(failure(l.send(caller, reload)), code, "")
			r.refused(failure(r.GetCommand(ctx, caller, opening)), code, "")
			if caller != r.ada {
				r.refused(failure(r.CloseSession(ctx, caller, ref)), code, "")
				r.refused(failure(r.NextCommand(ctx, caller, NextArgs{Lease: l.work.Lease})), fault.Conflict, "no longer this runner's")
			}
		}
		listed := must(r.ListSessions(ctx, viewer, ListArgs{})).Sessions
		r.equal("what a viewer sees", []any{listed[0].Status, listed[0].Runner, listed[0].MayClose}, "[open one false]")
		r.equal("what a stranger sees", must(r.ListSessions(ctx, stranger, ListArgs{})).Sessions, "[]")

		r.shop.grant(bob, workspace.Viewer)
		r.refused(failure(l.send(bob, reload)), fault.Forbidden, "role editor")
		r.refused(failure(r.NextCommand(ctx, r.ada, NextArgs{Lease: l.work.Lease})), fault.Forbidden, "may no longer execute")
		r.shop.grant(bob, workspace.Editor)
		must(r.CloseSession(ctx, r.ada, ref))
		r.refused(failure(l.send(bob, reload)), fault.Conflict, "closed by an admin")
	})
}

func TestASessionEndsWithAReason(t *testing.T) {
	onBoth(t, func(r *rig) {
		idle := r.open(r.ada, r.runner(r.ada, "idle", 1), OpenArgs{})
		idle.wait(9 * time.Minute)
		must(idle.send(r.ada, reload))
		idle.answer(suite.Answer{})
		idle.wait(9 * time.Minute)
		r.equal("told to stop", idle.on.beat(idle.work), "[]")
		idle.wait(time.Minute + time.Second)
		r.refused(failure(idle.send(r.ada, reload)), fault.Conflict, "no command for 10m")
		r.equal("told to stop", len(idle.on.beat(idle.work)), 1)

		// A command that takes long is no idleness.
		long := r.open(r.ada, r.runner(r.ada, "long", 1), OpenArgs{})
		slow := GetCommandArgs{CommandID: must(long.send(r.ada, reload)).CommandID}
		long.wait(29 * time.Minute)
		r.equal("after 29 minutes", must(r.GetCommand(ctx, r.ada, slow)).Status, Pending)
		long.wait(time.Minute + time.Second)
		r.refused(must(r.GetCommand(ctx, r.ada, slow)).Error, fault.Timeout, "open for 30m")

		dead := r.open(r.ada, r.runner(r.ada, "dead", 1), OpenArgs{})
		cut := GetCommandArgs{CommandID: must(dead.send(r.ada, reload)).CommandID}
		r.pass(r.Lease + r.sweep())
		r.sweepNow()
		state := must(r.GetCommand(ctx, r.ada, cut))
		r.equal("its command", []any{state.Status, state.Closed}, "[failed its runner, dead, stopped answering]")
		r.equal("it goes to another", r.runner(r.ada, "other", 1).hasOffer(), false)

		r.pass(keptFor + time.Second)
		r.sweepNow()
		r.refused(failure(r.GetCommand(ctx, r.ada, cut)), fault.NotFound, "no session or command")
	})
}

func TestASessionThatCannotOpenIsAnError(t *testing.T) {
	onBoth(t, func(r *rig) {
		one := r.runner(r.ada, "one", 1)
		opened := later(func() (CommandState, error) {
			return r.OpenSession(ctx, r.ada, OpenArgs{ProjectID: r.shop.id, Patience: Patience{600}})
		})
		work := one.await()
		r.equal("the kind", work.Kind, store.SessionTask)
		must(r.Release(ctx, r.ada, ReleaseArgs{work.Lease, fault.New(fault.InvalidArgument, "nothing defines {{user}}")}))
		r.refused(failure(opened()), fault.InvalidArgument, "nothing defines {{user}}")
	})
}

func TestARunnerThatHasLostItsRoleAnswersNothing(t *testing.T) {
	onBoth(t, func(r *rig) {
		bob := r.shop.grant(r.user("bob"), workspace.Editor)
		on := r.runner(bob, "his", 2)
		must(r.Prove(ctx, r.ada, ProveArgs{TestCaseID: r.shop.test("A", automated)}))
		proof := on.take()
		opening := must(r.OpenSession(ctx, r.ada, OpenArgs{ProjectID: r.shop.id}))
		session := on.take()

		r.shop.grant(bob, workspace.Viewer)
		r.refused(failure(r.Conclude(ctx, bob, ConcludeArgs{proof.Lease, Outcome{Proof: &suite.Proof{}}})), fault.Forbidden, "no longer execute")
		r.refused(failure(r.NextCommand(ctx, bob, NextArgs{Lease: session.Lease, Answer: &suite.Answer{}})), fault.Forbidden, "no longer execute")
		r.equal("the opening", must(r.GetCommand(ctx, r.ada, GetCommandArgs{CommandID: opening.CommandID})).Status, Pending)
	})
}
