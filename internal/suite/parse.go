package suite

import "rote/internal/macro"

// ParseSteps reads the steps of a test, and validates their commands as a macro's steps are. The error lists the first
// problems, each with its place, as in "step 2, command 3". Empty input and null give no steps.
//
// A block may not span steps: an if or a loop is closed in the step that opens it. So each step runs once and in order,
// has one result, and can be the last one that is run. The commands of all steps, joined, are a valid macro.
//
// Nothing is filled in, so what is parsed marshals back to what was meant. See macro.Step.Caption for a label.
func ParseSteps(raw []byte) ([]Step, error) {
	read, err := macro.ParseTestSteps(raw)
	if err != nil {
		return nil, err
	}
	steps := make([]Step, len(read))
	for i, step := range read {
		steps[i] = Step(step)
	}
	return steps, nil
}

// ParseCommands is ParseSteps for a bare list of commands, such as a reusable action's. The list is never nil.
func ParseCommands(raw []byte) ([]macro.Step, error) {
	commands, err := macro.ParseCommands(raw)
	if err != nil {
		return nil, err
	}
	return append([]macro.Step{}, commands...), nil
}
