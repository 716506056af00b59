package export

import (
	"maps"
	"slices"
	"strings"

	"rote/internal/macro"
	"rote/internal/suite"
)

// parcel is a test with all that it needs, in the shape in which the workspace takes it.
type parcel struct {
	Format       string              `json:"format"`
	Tests        []bundledTest       `json:"tests"`
	Actions      []suite.Action      `json:"actions,omitempty"`
	Environments []suite.Environment `json:"environments,omitempty"`
}

type bundledTest struct {
	Folder []string `json:"folder,omitempty"`
	suite.Test
	Preconditions []string `json:"preconditions,omitempty"`
	Cleanups      []string `json:"cleanups,omitempty"`
}

// parcelOf leaves out all ids, which would mean nothing in another workspace.
func parcelOf(c suite.Case, environment suite.Environment) parcel {
	byName := func(commands []macro.Step) []macro.Step {
		commands = slices.Clone(commands)
		for i, command := range commands {
			if callee := c.Callees[strings.TrimSpace(command.Value)]; command.Type == macro.Call && callee.Name != "" {
				commands[i].Value = callee.Name
			}
		}
		return commands
	}
	actions := map[string]suite.Action{}
	take := func(list []suite.Action) (names []string) {
		for _, action := range list {
			action.ID, action.Commands = "", byName(action.Commands)
			actions[action.Name], names = action, append(names, action.Name)
		}
		return names
	}
	take(slices.Collect(maps.Values(c.Callees)))
	test := bundledTest{c.Folder, c.Test, take(c.Preconditions), take(c.Cleanups)}
	test.Steps = slices.Clone(test.Steps)
	for i, step := range test.Steps {
		test.Steps[i].Commands = byName(step.Commands)
	}
	b := parcel{Format: "rote tests", Tests: []bundledTest{test}}
	for _, name := range slices.Sorted(maps.Keys(actions)) {
		b.Actions = append(b.Actions, actions[name])
	}
	if environment.Name != "" {
		environment.ID, environment.Variables = "", slices.Clone(environment.Variables)
		for i, v := range environment.Variables {
			if v.Secret {
				environment.Variables[i].Value = ""
			}
		}
		b.Environments = []suite.Environment{environment}
	}
	return b
}

// asRote changes nothing, so it can only point at the passwords that are written out.
func (s *source) asRote(content any) (File, error) {
	for _, r := range slices.Concat(s.before, s.body, s.after, s.called) {
		for i, step := range r.steps {
			if typesPassword(step) {
				s.note(r.place(i), false, "the file holds the password that this step types; make it a secret before you share the file")
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.vars)) {
		if isPasswordName(name) && macro.Text(s.vars[name]) != "" {
			s.note("vars", false, "the file holds the value of %q; make it a secret before you share the file", name)
		}
	}
	return s.jsonFile(".json", content)
}
