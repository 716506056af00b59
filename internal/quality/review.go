package quality

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"rote/internal/macro"
	"rote/internal/suite"
)

// withheld stands for a text that holds a password.
const withheld = "***"

// command is a command with its place. That of a called action has the part and the step of its first call.
type command struct {
	macro.Step
	at suite.Place
}

// review is a test being scored.
type review struct {
	Input
	// own holds the commands of the preconditions, the steps and the cleanups, and all those of called actions too, once each.
	own, all []command
	// passwords holds the literal ones, in lower case.
	passwords []string
	found     map[*rule][]Finding
	// checks says of each called action whether it asserts something.
	checks map[string]bool
}

func newReview(in Input) *review {
	r := &review{Input: in, found: map[*rule][]Finding{}, checks: map[string]bool{}}
	seen := map[string]bool{}
	var visit func(commands []macro.Step, at suite.Place, isOwn bool)
	visit = func(commands []macro.Step, at suite.Place, isOwn bool) {
		isNew := at.Action == "" || !seen[at.Action]
		seen[at.Action] = true
		for i, step := range commands {
			if at.Command = i + 1; isOwn {
				r.own = append(r.own, command{step, at})
			}
			if isNew {
				r.all = append(r.all, command{step, at})
			}
			if callee, found := r.callee(step); found && callee.Name != "" && !seen[callee.Name] {
				visit(callee.Commands, suite.Place{Part: at.Part, Step: at.Step, Action: callee.Name}, false)
			}
		}
	}
	for _, action := range in.Case.Preconditions {
		visit(action.Commands, suite.Place{Part: suite.InPrecondition, Action: action.Name}, true)
	}
	for i, step := range in.Case.Steps {
		visit(step.Commands, suite.Place{Part: suite.InStep, Step: i + 1}, true)
	}
	for _, action := range in.Case.Cleanups {
		visit(action.Commands, suite.Place{Part: suite.InCleanup, Action: action.Name}, true)
	}
	return r
}

func (r *review) callee(step macro.Step) (suite.Action, bool) {
	if step.Type != macro.Call {
		return suite.Action{}, false
	}
	action, found := r.Case.Callees[strings.TrimSpace(step.Value)]
	return action, found
}

// inSteps lists the commands that are written in the test's own steps.
func (r *review) inSteps() []command {
	return slices.DeleteFunc(slices.Clone(r.own), func(c command) bool { return c.at.Part != suite.InStep })
}

// sentences gives what the step of a command tells a person.
func (r *review) sentences(c command) string {
	if c.at.Step == 0 {
		return ""
	}
	step := r.Case.Steps[c.at.Step-1]
	return step.Action + ". " + step.Expected
}

// report takes a text of the test only through quote.
func (r *review) report(kind *rule, at suite.Place, fix, format string, args ...any) {
	r.found[kind] = append(r.found[kind], Finding{
		Rule: kind.name, Severity: kind.severity, Step: at.Step, Command: at.Command, Action: at.Action, Message: fmt.Sprintf(format, args...), Fix: fix,
	})
}

func (r *review) holdsPassword(text string) bool {
	text = strings.ToLower(text)
	return slices.ContainsFunc(r.passwords, func(password string) bool { return strings.Contains(text, password) })
}

func (r *review) quote(text string) string {
	const most = 80
	if r.holdsPassword(text) {
		return withheld
	}
	if letters := []rune(text); len(letters) > most {
		text = string(letters[:most]) + "…"
	}
	return strconv.Quote(text)
}
