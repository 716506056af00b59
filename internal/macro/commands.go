package macro

import (
	"fmt"
	"slices"
	"unicode/utf8"
)

// This file reads the commands of tests and reusable actions. They are steps, but stay as they were written: they get
// no ids and no labels.

// TestStep is a step of a test: two sentences for a person, and the commands that automate them.
type TestStep struct {
	Action   string
	Expected string
	Commands []Step
}

var testStepShape = shape{
	fields:    []string{"action", "expected", "commands"},
	misplaced: []misplaced{{[]string{"type", "target", "value", "options"}, `belongs on an entry of the step's "commands"`}},
}

// ParseCommands reads and validates a list of commands. It returns nil when raw is empty or null.
func ParseCommands(raw []byte) ([]Step, error) {
	if err := checkTestSize(raw); err != nil {
		return nil, err
	}
	return parsePart(raw, func(r *reader, n node) []Step {
		list := r.commands("", n)
		r.validateCommands([]stepList{list})
		return list.steps
	})
}

// ParseTestSteps reads and validates the steps of a test. It returns nil when raw is empty or null.
func ParseTestSteps(raw []byte) ([]TestStep, error) {
	if err := checkTestSize(raw); err != nil {
		return nil, err
	}
	return parsePart(raw, func(r *reader, n node) (steps []TestStep) {
		var lists []stepList
		for i, item := range r.items(n, "steps", MaxTestSteps) {
			place := fmt.Sprintf("step %d", i+1)
			r.place = func() string { return place }
			if item.kind() != jsonObject {
				r.report(invalid(`a step must be an object such as {"action": "Save the form", "expected": "It says Saved", "commands": […]}, not %s`, item.kind()))
				continue
			}
			before := len(r.list)
			fields := r.fields(item, "the step", testStepShape)
			step := TestStep{Action: r.sentence(fields["action"], "action"), Expected: r.sentence(fields["expected"], "expected")}
			if blank(step.Action) && len(r.list) == before {
				r.report(invalid(`the step needs an "action": a sentence that says what a person would do`))
			}
			list := r.commands(place+", ", fields["commands"])
			step.Commands = list.steps
			steps, lists = append(steps, step), append(lists, list)
		}
		r.validateCommands(lists)
		return steps
	})
}

func checkTestSize(raw []byte) error {
	if len(raw) > MaxTestBytes {
		return tooMuch("the steps take %d bytes, over the limit of %d", len(raw), MaxTestBytes)
	}
	return nil
}

func (r *reader) sentence(n node, path string) string {
	text := r.text(n, path)
	if length := utf8.RuneCountInString(text); length > MaxSentence {
		r.report(tooMuch("%s has %d characters, over the limit of %d", path, length, MaxSentence))
	}
	return text
}

func (r *reader) commands(prefix string, n node) stepList {
	return r.stepList(r.items(n, "commands", MaxSteps), "command", func(i int) string { return fmt.Sprintf("%scommand %d", prefix, i+1) })
}

func (r *reader) validateCommands(lists []stepList) {
	r.place = nil
	all := &Macro{Steps: slices.Concat(each(lists, func(list stepList) []Step { return list.steps })...)}
	if len(all.Steps) > MaxSteps {
		r.report(tooMuch("the steps have %d commands in all, over the limit of %d", len(all.Steps), MaxSteps))
		return
	}
	r.hasSealedVars = true
	r.validate(all, lists)
}

// Caption gives the step's label, or the one that it would be given.
func (s Step) Caption() string {
	if blank(s.Label) {
		return s.defaultLabel()
	}
	return s.Label
}
