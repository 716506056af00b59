package macro

import (
	"regexp"
	"slices"
	"strings"

	"rote/internal/lazy"
)

// Condition is the value of an if or while step.
type Condition struct {
	// Exists and NotExists mark the two conditions on the step's target. Only the page can decide those.
	Exists, NotExists bool
	// Script is a JavaScript expression, which the page decides too.
	Script string

	operator    *operator
	left, right template
}

var (
	operatorForm = lazy.Regexp(strings.Join(each(operatorTable, (*operator).pattern), "|"))
	// Read as plain text, these would make a condition that is valid but never means what was intended.
	strayNegation  = lazy.Regexp(`(?i)(?:\s(?:is|not|does|doesn't|isn't)|[!=])$|^(?:not\s|!)`)
	secondOperator = lazy.Regexp(`^[=<>]|==|!=|>=|<=|\s[<>]\s|&&|\|\||(?i:\s(?:and|or)\s(?:.*\s)?(?:\x00|contains|startsWith|endsWith|empty|notEmpty))`)
)

const scriptPrefix = string(AssertScript) + ":"

// pageConditions are the two that test a target and no variable.
var pageConditions = []AssertKind{AssertExists, AssertNotExists}

var conditionAdvice = "write one of " + strings.Join(each(operatorTable, (*operator).form), ", ") + `; or "exists" or "notExists" with a target`

// ParseCondition reads a condition before it is filled, so that no variable's value can change the operator.
func ParseCondition(value string) (Condition, error) {
	value = strings.TrimSpace(value)
	if kind := AssertKind(value); slices.Contains(pageConditions, kind) {
		return Condition{Exists: kind == AssertExists, NotExists: kind == AssertNotExists}, nil
	}
	if word, script, found := strings.Cut(value, ":"); found && strings.TrimSpace(word) == string(AssertScript) {
		if blank(script) {
			return Condition{}, invalid("write a JavaScript expression after %q", scriptPrefix)
		}
		return Condition{Script: strings.TrimSpace(script)}, nil
	}
	mask, err := maskExpressions(value)
	if err != nil {
		return Condition{}, err
	}
	skip := quotedSize(mask)
	found := operatorForm().FindStringIndex(mask[skip:])
	if found == nil {
		return Condition{}, invalid("the condition %s has no operator; %s", quote(value), conditionAdvice)
	}
	from, to := skip+found[0], skip+found[1]
	name := strings.TrimSpace(value[from:to])
	c := Condition{operator: operatorTable[slices.IndexFunc(operatorTable, func(o *operator) bool { return o.name == name })]}
	if c.left, err = parseOperand(value[:from], mask[:from], strayNegation()); err != nil {
		return Condition{}, at("left of "+name, err)
	}
	if !c.operator.unary {
		if c.right, err = parseOperand(value[to:], mask[to:], secondOperator()); err != nil {
			return Condition{}, at("right of "+name, err)
		}
	}
	return c, nil
}

// maskExpressions returns source with each byte of its expressions set to 0.
func maskExpressions(source string) (string, error) {
	t, err := parseTemplate(source)
	mask := []byte(source)
	for _, p := range t {
		clear(mask[p.start : p.start+p.size])
	}
	return string(mask), err
}

// quotedSize returns the length of the quoted operand that mask begins with, or 0.
func quotedSize(mask string) int {
	if mask == "" || (mask[0] != '"' && mask[0] != '\'') {
		return 0
	}
	if end := strings.IndexByte(mask[1:], mask[0]); end >= 0 {
		return end + 2
	}
	return 0
}

func parseOperand(source, mask string, suspect *regexp.Regexp) (template, error) {
	source, mask = strings.TrimSpace(source), strings.TrimSpace(mask)
	switch {
	case source == "":
		return nil, invalid("nothing stands there; %s", conditionAdvice)
	case quotedSize(mask) == len(mask):
		return parseTemplate(source[1 : len(source)-1])
	case suspect.MatchString(mask):
		return nil, invalid("%s seems to hold another operator, but a condition has just one; nest if steps, use else, or put text in quotes", quote(source))
	default:
		return parseTemplate(source)
	}
}

// Holds fills the operands and compares them. It is an error for one that the page decides.
func (c Condition) Holds(s Scope) (bool, error) {
	if c.operator == nil {
		return false, invalid("only the page can decide whether an element exists")
	}
	value, err := s.value(c.left)
	if err != nil {
		return false, err
	}
	right, err := s.fill(c.right)
	if err != nil {
		return false, err
	}
	return c.operator.holds(value, right)
}
