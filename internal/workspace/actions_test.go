package workspace

import (
	"fmt"
	"testing"

	"rote/internal/fault"
	"rote/internal/macro"
	"rote/internal/suite"
)

func inStep(command int) suite.Place {
	return suite.Place{Part: suite.InStep, Step: 1, Command: command}
}

func (p project) rewrite(action ActionRef, all ...macro.Step) error {
	return failure(p.UpdateAction(ctx, Owner, UpdateActionArgs{ActionRef: action, Commands: commands(all...)}))
}

func TestActionsCannotCallInACircleOrTooDeep(t *testing.T) {
	p := newProject()
	refused(t, failure(p.CreateTest(ctx, Owner, CreateTestArgs{p.ProjectRef, "T", doing(click("Go"), call("Nobody")), TestFields{}})), fault.NotFound, "step 1, command 2: the project has no reusable action")
	create := func(name, callee string) error {
		return failure(p.CreateAction(ctx, Owner, CreateActionArgs{ProjectRef: p.ProjectRef, Name: name, Commands: commands(call(callee))}))
	}
	refused(t, create("Self", "Self"), fault.InvalidArgument, `"Self" calls "Self"`)
	bottom := p.action("A1", click("Go"))
	for depth := 2; depth <= macro.MaxCallDepth; depth++ {
		done(create(fmt.Sprint("A", depth), fmt.Sprint("a", depth-1)))
	}
	refused(t, create("a1", "A2"), fault.Conflict, "already")
	refused(t, create("Top", "A16"), fault.LimitExceeded, "more than 16")
	refused(t, p.rewrite(bottom, call("A3")), fault.InvalidArgument, `"A3" calls "A2"`)
	p.action("Below", click("Go"))
	refused(t, p.rewrite(bottom, call("Below")), fault.LimitExceeded, `"A16"`)
	equal(t, "callees", len(p.job(p.test("T", TestFields{}, call("A16")), RunRef{}).Case.Callees), macro.MaxCallDepth)
}

func TestNoRenamingOrDeletingBreaksATestOrARun(t *testing.T) {
	p := newProject()
	login := p.action("Sign in", click("First"))
	setUp := p.action("Set up", call("sign in"))
	byName, byID := p.test("By name", TestFields{}, call("Sign in")), p.test("By id", TestFields{}, call(login.ActionID))
	must(p.AttachAction(ctx, Owner, AttachArgs{AttachmentRef: AttachmentRef{byID, setUp.ActionID}}))
	must(p.AttachAction(ctx, Owner, AttachArgs{AttachmentRef{byID, setUp.ActionID}, suite.InCleanup}))
	run := p.run()

	renamed := must(p.UpdateAction(ctx, Owner, UpdateActionArgs{ActionRef: login, Version: 1, Name: new("Log in"), Commands: commands(click("Second"))}))
	equal(t, "callers updated", renamed.CallersUpdated, 2)
	refused(t, failure(p.UpdateAction(ctx, Owner, UpdateActionArgs{ActionRef: login, Version: 1})), fault.Conflict, "version 2")
	p.action("Sign in", click("Impostor"))
	now := p.job(byName, RunRef{}).Case
	equal(t, "the call now", now.Steps[0].Commands[0].Value+": "+captions(now.Callees["Log in"].Commands), "Log in: "+click("Second").Caption())

	must(p.ArchiveTest(ctx, Owner, byName))
	refused(t, failure(p.DeleteAction(ctx, Owner, login)), fault.Conflict, `the archived test "By name"`)
	must(p.DetachAction(ctx, Owner, DetachArgs{AttachmentRef{byID, setUp.ActionID}, suite.InCleanup}))
	refused(t, failure(p.DeleteAction(ctx, Owner, setUp)), fault.Conflict, `the test "By id"`)
	must(p.DetachAction(ctx, Owner, DetachArgs{AttachmentRef: AttachmentRef{byID, setUp.ActionID}}))
	refused(t, failure(p.DetachAction(ctx, Owner, DetachArgs{AttachmentRef: AttachmentRef{byID, setUp.ActionID}})), fault.NotFound, "is not a precondition")
	must(p.DeleteAction(ctx, Owner, setUp))
	refused(t, failure(p.GetAction(ctx, Owner, GetActionArgs{ActionRef: setUp})), fault.NotFound, "")
	p.action("Set up", click("Impostor"))

	fixed := p.job(byID, run).Case
	equal(t, "what the run has fixed", []any{fixed.Version, fixed.Preconditions[0].ID, fixed.Cleanups[0].ID, captions(fixed.Callees["sign in"].Commands)},
		[]any{3, setUp.ActionID, setUp.ActionID, click("First").Caption()})
	equal(t, "its call by name", captions(p.job(byName, run).Case.Callees["Sign in"].Commands), click("First").Caption())
}

func TestAnAcceptedRepairIsTheNextVersion(t *testing.T) {
	p := newProject()
	login := p.action("Sign in", click("Go"))
	test := p.test("T", TestFields{Preconditions: &[]string{"Sign in"}}, click("Next"), click("Delete"))
	review := func(id string, accept bool) (Repair, error) {
		return p.ReviewRepair(ctx, Owner, ReviewArgs{id, accept})
	}
	first, second := p.propose(test, inStep(1), "Next", "On"), p.propose(test, inStep(2), "Delete", "Bin")
	equal(t, "the same proposal again", p.propose(test, inStep(1), "Next", "On"), first)
	equal(t, "before a review", p.get(test).Version, 1)
	run := p.run()

	equal(t, "versions", []int{must(review(first, true)).Version, must(review(second, true)).Version, must(review(second, true)).Version}, "[2 3 3]")
	repaired := p.get(test).Steps[0].Commands
	equal(t, "repaired", captions(repaired), captions([]macro.Step{click("On"), click("Bin")}))
	equal(t, "still risky", repaired[1].IsRisky(), true)
	again := suite.Execution{Status: suite.Passed, Repairs: []suite.Repair{{Place: inStep(1), Old: button("Next"), New: button("On")}}}
	equal(t, "made again in an earlier run", p.finish(test, run, again).Execution.Repairs[0].ID, first)
	must(review(first, false))
	equal(t, "undone", p.get(test).Steps[0].Commands[0].Caption(), click("Next").Caption())

	ofAction := p.propose(test, suite.Place{Part: suite.InPrecondition, Action: "Sign in", Command: 1}, "Go", "Enter")
	must(review(ofAction, false))
	other := p.test("Other", TestFields{}, call("Sign in"))
	equal(t, "refused, for each test", []int{len(p.job(test, RunRef{}).Refused), len(p.job(other, RunRef{}).Refused)}, "[2 1]")
	must(review(ofAction, true))
	action := must(p.GetAction(ctx, Owner, GetActionArgs{ActionRef: login}))
	equal(t, "the action", []any{action.Version, captions(action.Commands), p.get(test).Version}, []any{2, click("Enter").Caption(), 4})
}

func TestAStaleRepairIsRefused(t *testing.T) {
	p := newProject()
	open := macro.Step{Type: macro.Navigate, Value: "/cart"}
	for name, edit := range map[string]struct {
		commands []macro.Step
		isStale  bool
	}{
		"retargeted":          {[]macro.Step{open, click("Mine")}, true},
		"removed":             {[]macro.Step{open}, true},
		"another in its spot": {[]macro.Step{click("Back"), click("Next"), open, click("Next")}, true},
		"added to":            {[]macro.Step{open, click("Next"), click("More")}, false},
	} {
		test := p.test(name, TestFields{}, open, click("Next"))
		id := p.propose(test, inStep(2), "Next", "On")
		must(p.UpdateTest(ctx, Owner, UpdateTestArgs{TestRef: test, Steps: doing(edit.commands...)}))
		_, err := p.ReviewRepair(ctx, Owner, ReviewArgs{id, true})
		equal(t, name, []bool{fault.Is(err, fault.Conflict), p.get(test).Version == 2}, []bool{edit.isStale, edit.isStale})
	}
	equal(t, "still proposed", len(must(p.ListRepairs(ctx, Owner, ListRepairsArgs{ProjectID: p.ProjectID, Status: RepairProposed})).Repairs), 3)
	check := p.test("Check", TestFields{}, macro.Step{Type: macro.Assert, Target: button("Next")})
	refused(t, failure(p.ReviewRepair(ctx, Owner, ReviewArgs{p.propose(check, inStep(1), "Next", "On"), true})), fault.InvalidArgument, "an assertion")
}
