package export

import (
	"fmt"
	"maps"
	"slices"

	"rote/internal/lazy"
	"rote/internal/macro"
)

var passwordWords = lazy.Regexp(`(?i)passw|passphrase|pwd|secret|token|^(pass|pw|pin)$`)

func isPasswordName(name string) bool { return passwordWords().MatchString(name) }

// typesPassword reports whether the step enters text, as it stands, into what is called a password field.
func typesPassword(step macro.Step) bool {
	text, isLiteral := macro.Literal(step.Value)
	return isLiteral && text != "" && step.MayTypePassword()
}

// hidePasswords makes secrets of the passwords that are written out in steps and vars, since exports go into repositories.
func (s *source) hidePasswords() {
	hide := func(vars macro.Vars) macro.Vars {
		vars = maps.Clone(vars)
		for _, name := range slices.Sorted(maps.Keys(vars)) {
			if _, isText := vars[name].(string); isText && isPasswordName(name) {
				s.secrets = append(s.secrets, name)
				delete(vars, name)
			}
		}
		return vars
	}
	s.vars = hide(s.vars)
	names := map[string]string{}
	for _, r := range slices.Concat(s.before, s.body, s.after, s.called) {
		r.vars, r.steps = hide(r.vars), slices.Clone(r.steps)
		for i, step := range r.steps {
			if !typesPassword(step) {
				continue
			}
			if names[step.Value] == "" {
				names[step.Value] = fmt.Sprintf("typed-password-%d", len(names)+1)
				s.secrets = append(s.secrets, names[step.Value])
			}
			r.steps[i].Value = "{{" + names[step.Value] + "}}"
		}
	}
	for _, column := range s.columns {
		if isPasswordName(column) && len(s.rows) > 0 {
			s.note("data", false, "the file holds the cells of the column %q; mind where you keep it", column)
		}
	}
}
