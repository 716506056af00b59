package quality

import (
	"cmp"
	"slices"
)

// rule declares a kind of finding. The first of its kind costs weight, and each other one costs again.
type rule struct {
	name          string
	severity      Severity
	weight, again int
}

var (
	noAssertion       = &rule{"no-assertion", Error, 35, 2}
	literalPassword   = &rule{"literal-password", Error, 25, 8}
	undefinedVariable = &rule{"undefined-variable", Error, 20, 6}
	cannotRun         = &rule{"cannot-run", Error, 20, 6}
	flakyHistory      = &rule{"flaky-history", Warning, 12, 2}
	unnoticedCommand  = &rule{"unnoticed-command", Warning, 10, 4}
	notAutomated      = &rule{"step-not-automated", Warning, 10, 6}
	duplicateTest     = &rule{"duplicate-test", Warning, 10, 2}
	uncheckedExpected = &rule{"unchecked-expected", Warning, 8, 4}
	vacuousAssertion  = &rule{"vacuous-assertion", Warning, 8, 4}
	fixedWait         = &rule{"fixed-wait", Warning, 8, 3}
	literalURL        = &rule{"literal-environment-url", Warning, 8, 2}
	inlineLogin       = &rule{"inline-login", Warning, 8, 2}
	plainPassword     = &rule{"password-not-secret", Warning, 8, 2}
	positionalLocator = &rule{"positional-locator", Warning, 6, 2}
	generatedLocator  = &rule{"generated-locator", Warning, 6, 2}
	onlyAbsence       = &rule{"only-absence", Info, 4, 2}

	// rules is in the order of a scorecard.
	rules = []*rule{
		noAssertion, literalPassword, undefinedVariable, cannotRun, flakyHistory, unnoticedCommand, notAutomated, duplicateTest, uncheckedExpected,
		vacuousAssertion, fixedWait, literalURL, inlineLogin, plainPassword, positionalLocator, generatedLocator, onlyAbsence,
	}
)

// fullPrice is the cost up to which each point counts in full. Beyond it two count as one, so that the first fixes to
// a very poor test show too. No finding costs less than two.
const fullPrice = 60

// Score gives the scorecard of a test.
func Score(in Input) Scorecard {
	r := newReview(in)
	// First, since no other message may repeat what it finds.
	r.checkPasswords()
	r.checkAssertions()
	r.checkSteps()
	r.checkLocators()
	r.checkWaits()
	r.checkURLs()
	r.checkLogin()
	r.checkVariables()
	r.checkRunnable()
	r.checkDuplicates()
	r.checkHistory()
	r.checkProof()

	card, cost := Scorecard{Findings: []Finding{}}, 0
	for _, kind := range rules {
		found := r.found[kind]
		slices.SortStableFunc(found, func(a, b Finding) int { return cmp.Compare(a.Step, b.Step) })
		for i, finding := range found {
			if r.holdsPassword(finding.Action) {
				finding.Action = withheld
			}
			if cost += kind.again; i == 0 {
				cost += kind.weight - kind.again
			}
			card.Findings = append(card.Findings, finding)
		}
	}
	card.Score = max(0, 100-min(cost, fullPrice)-(max(0, cost-fullPrice)+1)/2)
	return card
}
