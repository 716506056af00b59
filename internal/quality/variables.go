package quality

import (
	"maps"
	"slices"

	"rote/internal/lazy"
	"rote/internal/macro"
	"rote/internal/suite"
)

// This file holds the rules on what would stop an execution, whatever the application does.

// leadingPlaces matches the places in an error of package macro, whose numbers are not those of the test.
var leadingPlaces = lazy.Regexp(`^(step \d+( calls "[^"]*")?: )+`)

// overrides gives a test of whether a command may get a variable from another command, and not from the environment.
func (r *review) overrides() func(c command, name string) bool {
	stored, handed := map[string]bool{}, map[string]bool{}
	for _, c := range r.all {
		stored[c.Stores()] = true
		for name := range c.Options.Vars {
			handed[name] = true
		}
	}
	return func(c command, name string) bool { return stored[name] || (handed[name] && c.at.Action != "") }
}

// keys gives the variables of all environments, each with whether it is a secret wherever it is.
func (r *review) keys() map[string]bool {
	keys := map[string]bool{}
	for _, e := range r.Environments {
		for _, v := range e.Variables {
			wasSecret, isKnown := keys[v.Key]
			keys[v.Key] = v.Secret && (wasSecret || !isKnown)
		}
	}
	return keys
}

func (r *review) checkVariables() {
	const define = "Define it with set_variable, store it in an earlier command, or correct its name."
	keys, steps := r.keys(), make([]macro.Step, len(r.own))
	for i, c := range r.own {
		steps[i] = c.Step
	}
	known := slices.Sorted(maps.Keys(keys))
	undefined, err := macro.FindUndefined(steps, known, func(name string) (*macro.Macro, error) {
		// checkRunnable tells of one that is missing.
		action, _ := r.callee(macro.Step{Type: macro.Call, Value: name})
		return &macro.Macro{Steps: action.Commands}, nil
	})
	if err != nil {
		// The error quotes commands, and may have cut a password short.
		reason := "execute_test says why"
		if len(r.passwords) == 0 {
			reason = leadingPlaces().ReplaceAllString(err.Error(), "")
		}
		r.report(cannotRun, suite.Place{}, "Correct that command; execute_test names its place.", "The test is refused before it begins: %s.", reason)
	}
	reported := map[string]bool{}
	for _, use := range undefined {
		switch at := r.own[use.Step].at; {
		case reported[use.Name]:
		case use.IsLate:
			r.report(undefinedVariable, at, "Move the command that stores it before this one.", "The variable %s is used before the command that stores it.", r.quote(use.Name))
		default:
			r.report(undefinedVariable, at, define, "No environment and no earlier command defines the variable %s.", r.quote(use.Name))
		}
		reported[use.Name] = true
	}
	isOwn := r.overrides()
	for _, c := range r.all {
		for _, name := range c.Names() {
			if key, isSecret := macro.SecretName(name); isSecret && !isOwn(c, "secret") && !reported[name] && !r.hasSecret(key) {
				r.report(undefinedVariable, c.at, "Define it with set_variable and secret: true.", "No environment has the secret %s, and a test cannot use those of macros.", r.quote(key))
				reported[name] = true
			}
		}
		if names := c.OpenNames(); slices.ContainsFunc(names, func(name string) bool { return keys[name] && !isOwn(c, name) }) {
			r.report(cannotRun, c.at, "Use a variable that is not secret here.", "The command uses a secret variable, which can only be typed, or sent in the headers or body of a request.")
		}
	}
}

func (r *review) hasSecret(key string) bool {
	return slices.ContainsFunc(r.Environments, func(e suite.Environment) bool {
		return slices.ContainsFunc(e.Variables, func(v suite.Variable) bool { return v.Key == key && v.Secret })
	})
}

func (r *review) checkRunnable() {
	for _, c := range r.all {
		switch _, isFound := r.callee(c.Step); {
		case c.Type == macro.Call && !isFound:
			r.report(cannotRun, c.at, "Create it with create_action, or take a name from list_actions.", "There is no reusable action %s.", r.quote(c.Value))
		case c.Type == macro.Pause || c.Type == macro.Prompt:
			r.report(cannotRun, c.at, "Remove it. Take a value from a variable, or a code from mailOtp or totp.", "The command waits for a person, which fails an execution.")
		}
	}
}
