package macro

import "strings"

// This file tells other packages what steps do with variables.

// Undefined is the first use of a variable that nothing has defined by then.
type Undefined struct {
	// Step is the index of the step, or of the call that leads to it.
	Step int
	Name string
	// IsLate is set when a later step stores it.
	IsLate bool
}

// FindUndefined is CheckVariables for a caller that words the problems itself. The error is for all but those.
func FindUndefined(steps []Step, known []string, lookup func(nameOrID string) (*Macro, error)) ([]Undefined, error) {
	use, err := callGraph{lookup: lookup, done: map[string]*usage{}}.whole(&Macro{Steps: steps}, known)
	if err != nil {
		return nil, err
	}
	return each(use.needs, func(n need) Undefined {
		name, _, isLate := firstKey(n.source, func(name string) bool { return n.stored[name] })
		return Undefined{n.step, name, isLate}
	}), nil
}

// Names lists what the expressions in some templates refer to, as it is written.
func Names(templates ...string) (names []string) {
	leaves(func(e, _ *expression) {
		if e.constant == nil {
			names = append(names, e.source)
		}
	}, templates...)
	return names
}

// Names lists what the step's templates refer to.
func (s Step) Names() []string { return Names(s.templates()...) }

// OpenNames lists those of Names that stand where no secret may.
func (s Step) OpenNames() []string { return Names(s.openTemplates()...) }

// SecretName gives the NAME of secret.NAME.
func SecretName(name string) (string, bool) { return strings.CutPrefix(name, secretPrefix) }

// Literal gives the text of a template, if it holds no variable.
func Literal(template string) (string, bool) {
	t, err := parseTemplate(template)
	text, isLiteral := t.literal()
	return text, isLiteral && err == nil
}
