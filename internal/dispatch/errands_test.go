package dispatch

import (
	"context"
	"testing"

	"rote/internal/fault"
	"rote/internal/macro"
	"rote/internal/page"
	"rote/internal/store"
	"rote/internal/suite"
	"rote/internal/workspace"
)

var markup = Markup{Commands: []macro.Step{{Type: macro.Reload}}, HTML: "<p>behind the login</p>"}

func (r *rig) errands() []store.Task {
	return must(read(ctx, r.Service, func(t *txn) ([]store.Task, error) { return t.Errands(), nil }))
}

// validates has one runner answer, and sees that the others are not offered the markup.
func (r *rig) validates(caller Caller, projectID string, by puppet, never ...puppet) {
	r.Helper()
	validated := later(func() (Validated, error) { return r.Validate(ctx, caller, ValidateArgs{projectID, markup}) })
	must(await(ctx, r.Service, caller, keptFor, []string{anyWork}, func(t *txn) (None, bool, error) { return None{}, len(t.Errands()) > 0, nil }))
	for _, other := range never {
		r.equal("an offer to "+other.Name, other.hasOffer(), false)
	}
	work := by.take()
	r.equal("the markup", work.Markup.HTML, markup.HTML)
	must(r.Conclude(ctx, by.caller, ConcludeArgs{work.Lease, Outcome{Results: []page.Validation{{Command: 7}}}}))
	r.equal("the result, and the rows left", []int{must(validated()).Results[0].Command, len(r.errands())}, "[7 0]")
}

func TestMarkupGoesToNoOtherTeamsRunner(t *testing.T) {
	onBoth(t, func(r *rig) {
		validate := func(caller Caller, projectID string) error {
			return failure(r.Validate(ctx, caller, ValidateArgs{projectID, markup}))
		}
		bob, mallory := r.shop.grant(r.user("bob"), workspace.Editor), r.user("mallory")
		trap := r.project(mallory, "Trap")
		theirs := r.runner(mallory, "theirs", 1)
		r.refused(validate(bob, ""), fault.Disconnected, "no runner is connected")
		r.refused(validate(bob, r.shop.id), fault.Disconnected, "no runner is connected")
		r.refused(validate(bob, trap.id), fault.NotFound, "no project")
		r.refused(failure(r.Validate(ctx, bob, ValidateArgs{})), fault.InvalidArgument, "html is empty")

		// Its only slot is taken.
		ours := r.runner(r.ada, "ours", 1)
		r.shop.queued("A")
		ours.take()
		r.validates(bob, "", ours, theirs)
		r.refused(validate(r.shop.grant(r.user("vic"), workspace.Viewer), ""), fault.Forbidden, "role editor")

		trap.grant(bob, workspace.Editor)
		r.refused(validate(bob, ""), fault.InvalidArgument, "projectId")
		r.validates(bob, r.shop.id, ours, theirs)
		r.validates(bob, "", r.runner(bob, "own", 1), ours, theirs)
	})
}

func TestAValidationThatNoOneWaitsForIsStopped(t *testing.T) {
	onBoth(t, func(r *rig) {
		one := r.runner(r.ada, "one", 1)
		waiting, giveUp := context.WithCancel(ctx)
		validated := later(func() (Validated, error) { return r.Validate(waiting, r.ada, ValidateArgs{Markup: markup}) })
		work := one.await()
		r.awaitWaiter(work.TaskID)
		giveUp()
		r.refused(failure(validated()), fault.Cancelled, "")
		r.equal("told", one.beat(work), "[its caller no longer waits]")
		must(r.Release(ctx, r.ada, ReleaseArgs{Lease: work.Lease}))
		r.equal("rows left", len(r.errands()), 0)
	})
}

func TestAProofOutlastsItsCallAndItsRunner(t *testing.T) {
	onBoth(t, func(r *rig) {
		args := ProveArgs{TestCaseID: r.shop.test("A", automated)}
		stranger := r.runner(r.user("mallory"), "theirs", 1)
		r.refused(failure(r.Prove(ctx, r.ada, args)), fault.Disconnected, "no runner is connected")
		r.refused(failure(r.Prove(ctx, r.shop.grant(r.user("vic"), workspace.Viewer), args)), fault.Forbidden, "role editor")
		dead := r.runner(r.ada, "dead", 1)
		for range 2 {
			r.equal("proving", must(r.Prove(ctx, r.ada, args)).IsProving, true)
		}
		r.equal("tasks, and a stranger's offer", []any{len(r.errands()), stranger.hasOffer()}, "[1 false]")
		lost := dead.take()
		r.pass(r.Lease + r.sweep())
		r.sweepNow()
		work := r.runner(r.ada, "live", 1).take()
		r.refused(failure(r.Conclude(ctx, r.ada, ConcludeArgs{Lease: lost.Lease})), fault.Conflict, "no longer this runner's")
		must(r.Conclude(ctx, r.ada, ConcludeArgs{work.Lease, Outcome{Proof: &suite.Proof{Tried: 3}}}))
		a := must(r.Prove(ctx, r.ada, args))
		r.equal("the analysis", []any{a.IsProving, a.Proof.Tried, a.Environment.Name, len(r.errands())}, "[false 3 staging 0]")
	})
}
