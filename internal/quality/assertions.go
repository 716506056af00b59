package quality

import (
	"slices"
	"strings"

	"rote/internal/lazy"
	"rote/internal/macro"
	"rote/internal/suite"
)

// This file holds the rules on what a test checks.

var (
	wholePage = lazy.Regexp(`^(?i:html|body|:root|\*|/+(html|body|\*)|/html/body)$`)
	anyURL    = []string{"/", "//", ":", "://", "http", "."}
)

func assertionOf(step macro.Step) (macro.Assertion, bool) {
	if step.Type != macro.Assert {
		return macro.Assertion{}, false
	}
	assertion, err := macro.ParseAssertion(step.Value)
	return assertion, err == nil
}

func isWholePage(target *macro.Target) bool {
	return target == nil || (target.HasText == "" && target.Within == nil && slices.ContainsFunc(target.Locators, func(l macro.Locator) bool {
		return (l.Kind == macro.ByCSS || l.Kind == macro.ByXPath) && wholePage().MatchString(strings.TrimSpace(l.Value))
	}))
}

// whyVacuous says why an assertion passes on any page, if it does.
func whyVacuous(step macro.Step) string {
	a, isAssertion := assertionOf(step)
	arg, isLiteral := macro.Literal(a.Arg)
	switch {
	case !isAssertion || a.Not:
	case a.Kind == macro.AssertExists && step.Options.Optional:
		return "it is optional, so it is skipped when its element is missing"
	case a.Kind == macro.AssertExists && isWholePage(step.Target):
		return "every page has that element"
	case a.Kind == macro.AssertURLContains && slices.Contains(anyURL, arg):
		return "every URL contains that"
	case a.Kind.IsPattern() && isLiteral && isWholePage(step.Target):
		pattern, err := macro.CompilePattern(arg)
		if err == nil && pattern.MatchString("§") && pattern.MatchString("http://a.example/ Error 500") {
			return "its pattern matches any text"
		}
	}
	return ""
}

// asserts reports whether a command can fail for what the application has done.
func (r *review) asserts(step macro.Step) bool {
	if action, found := r.callee(step); found {
		name := strings.TrimSpace(step.Value)
		if _, isKnown := r.checks[name]; !isKnown {
			// So that a cycle ends.
			r.checks[name] = false
			r.checks[name] = slices.ContainsFunc(action.Commands, r.asserts)
		}
		return r.checks[name]
	}
	return step.Type == macro.Assert && whyVacuous(step) == ""
}

func expectsStatus(step macro.Step) bool {
	return step.Type == macro.Request && step.Options.Status != "" && step.Options.Status != "any"
}

// drives reports whether a command changes what the page shows.
func drives(step macro.Step) bool {
	moving := []macro.StepType{macro.Navigate, macro.Back, macro.Forward, macro.Reload, macro.Type, macro.Hover, macro.RightClick}
	return (step.MaySend() && step.Type != macro.Request && step.Type != macro.RunJS) || slices.Contains(moving, step.Type)
}

func (r *review) checkAssertions() {
	for _, c := range r.all {
		if why := whyVacuous(c.Step); why != "" {
			r.report(vacuousAssertion, c.at, "Assert something that is there only when the step has worked, such as a heading, a message or the saved value.",
				"The assertion cannot fail: %s.", why)
		}
	}
	commands := r.inSteps()
	var assertions []int
	isJudged := false
	for i, c := range commands {
		// A status judges the test only if it is not that of its set-up.
		isJudged = expectsStatus(c.Step) || (isJudged && !drives(c.Step))
		if r.asserts(c.Step) {
			assertions = append(assertions, i)
		}
	}
	switch {
	case isJudged:
	case len(assertions) == 0:
		r.report(noAssertion, suite.Place{}, `After the last action, add an assert command for what the test is meant to show, such as {"type": "assert", "value": "textContains:Saved"}.`,
			"The test's steps assert nothing, so it cannot tell whether the application has done its job.")
	case !slices.ContainsFunc(assertions, func(i int) bool { return !isBareAbsence(commands[i].Step, commands[:i]) }):
		r.report(onlyAbsence, commands[assertions[0]].at, "Also assert something that must be there, such as the page's heading.",
			"Every assertion says that something is absent, which is true of a wrong page too.")
	}
}

// isBareAbsence reports whether a command says that something is not there, which no earlier one has shown could be.
func isBareAbsence(step macro.Step, earlier []command) bool {
	a, _ := assertionOf(step)
	isAbsence := a.Kind == macro.AssertNotExists || (a.Kind == macro.AssertCount && a.Arg == "0") || (a.Not && a.Kind.ReadsText() && step.Target == nil)
	if !isAbsence {
		return false
	}
	names := wordsOf(step.Target)
	if a.Not {
		names = []string{a.Arg}
	}
	return !slices.ContainsFunc(earlier, func(c command) bool {
		known := strings.Join(append(wordsOf(c.Target), c.Value), "\n")
		return slices.ContainsFunc(names, func(name string) bool { return strings.Contains(known, name) })
	})
}

// wordsOf lists what a target names its element by.
func wordsOf(target *macro.Target) (words []string) {
	for ; target != nil; target = target.Within {
		for _, locator := range target.Locators {
			if _, name, hasName := strings.Cut(locator.Value, ":"); locator.Kind == macro.ByRole && hasName {
				words = append(words, name)
			} else {
				words = append(words, locator.Value)
			}
		}
		if target.HasText != "" {
			words = append(words, target.HasText)
		}
	}
	return words
}

func work(step suite.Step) []macro.Step {
	return slices.DeleteFunc(slices.Clone(step.Commands), func(c macro.Step) bool { return c.Type == macro.Comment })
}

func (r *review) checkSteps() {
	steps := r.Case.Steps
	if len(steps) == 0 {
		r.report(notAutomated, suite.Place{}, "Add steps with update_test, each with its commands.", "The test has no steps.")
	}
	for i, step := range steps {
		at, commands := suite.Place{Step: i + 1}, work(step)
		if len(commands) == 0 {
			r.report(notAutomated, at, "Give the step commands that do what it says, and an assert for its expected result.", "The step has no commands, so no execution tries it.")
			continue
		}
		// A step that expects nothing of its own may begin with the check of the one before.
		if i+1 < len(steps) && strings.TrimSpace(steps[i+1].Expected) == "" {
			next := append(work(steps[i+1]), macro.Step{Type: macro.Navigate})
			commands = append(commands, next[:slices.IndexFunc(next, drives)]...)
		}
		// What is checked before the step has done anything is not its result.
		after := commands[max(0, slices.IndexFunc(commands, drives)):]
		if strings.TrimSpace(step.Expected) != "" && !slices.ContainsFunc(after, r.observes) {
			r.report(uncheckedExpected, at, "End the step's commands with an assert for that result.", "The step expects %s, and no command checks that.", r.quote(step.Expected))
		}
	}
}

// observes reports whether a command fails unless something has come about.
func (r *review) observes(step macro.Step) bool {
	awaiting := []macro.StepType{macro.WaitFor, macro.Download, macro.MailWait}
	isPopup := step.Type == macro.Tab && (step.Value == "" || step.Value == "waitForNew")
	return r.asserts(step) || expectsStatus(step) || isPopup || (slices.Contains(awaiting, step.Type) && !step.Options.Optional)
}
