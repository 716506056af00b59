package macro

import (
	"slices"
	"strings"
)

// This file shows the language's syntax to programs that translate it.

// Part is a template's literal text or, when Expr is set, one of its expressions.
type Part struct {
	Text string
	Expr *Expr
}

// Expr is a constant, a call of a function or else the name of a variable.
type Expr struct {
	Source   string
	Constant *string
	Function string
	Args     []*Expr
}

// Parts takes a template apart.
func Parts(source string) ([]Part, error) {
	t, err := parseTemplate(source)
	return t.parts(), err
}

func (t template) parts() []Part {
	return each(t, func(p part) Part { return Part{p.text, p.expr.shown()} })
}

func (e *expression) shown() *Expr {
	if e == nil {
		return nil
	}
	shown := &Expr{Source: e.source, Args: each(e.args, (*expression).shown)}
	if text, isConstant := e.constant.(string); isConstant {
		shown.Constant = &text
	}
	if e.function != nil {
		shown.Function = e.function.name()
	}
	return shown
}

// Path splits a name such as rooms[0].Price into its keys. The first is the longest for which isVariable holds.
func Path(name string, isVariable func(string) bool) (keys []string) {
	for name != "" {
		key, rest, _ := firstKey(name, isVariable)
		if strings.HasPrefix(name, `["`) || strings.HasPrefix(name, `['`) {
			// Brackets and dots within the quotes belong to the key.
			if size := stringSize(name[1:]); size > 0 && strings.HasPrefix(name[1+size:], "]") {
				key, rest = unquote(name[1:1+size]), name[2+size:]
			}
		}
		keys, name, isVariable = append(keys, key), strings.TrimPrefix(rest, "."), func(string) bool { return false }
	}
	return keys
}

// Sides gives a condition's operator and operands. The operator is empty for a condition that has none.
func (c Condition) Sides() (left []Part, operator string, right []Part) {
	if c.operator == nil {
		return nil, "", nil
	}
	return c.left.parts(), c.operator.name, c.right.parts()
}

// IsSelector reports whether the locator's value is CSS, and not a bare value.
func (l Locator) IsSelector() bool {
	t, _ := parseTemplate(strings.TrimSpace(l.Value))
	return l.Kind.isSelector(t)
}

// BodyLanguage says how a variable in the body is escaped: as text, json, form or markup.
func (o Options) BodyLanguage() string {
	return map[encoding]string{asText: "text", asJSON: "json", asForm: "form", asMarkup: "markup"}[o.encoding()]
}

// Vocabulary lists the words of the language besides its step types and kinds of locator.
type Vocabulary struct {
	Assertions, Operators, Functions, Builtins []string
	// Options holds those of each step type, without the common ones, and Words the values of each type that has a fixed few.
	Options, Words map[StepType][]string
}

// Words gives the language's Vocabulary.
func Words() Vocabulary {
	v := Vocabulary{
		Assertions: each(assertTable, func(spec assertSpec) string { return string(spec.kind) }),
		Operators:  each(operatorTable, func(o *operator) string { return o.name }),
		Functions:  functionNames(),
		Builtins:   each(builtinTable, func(spec builtinSpec) string { return spec.name }),
		Options:    map[StepType][]string{}, Words: map[StepType][]string{},
	}
	for _, spec := range stepTable {
		v.Options[spec.name], v.Words[spec.name] = slices.Clone(spec.options), slices.Clone(spec.value.words)
	}
	return v
}
