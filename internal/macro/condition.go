package macro

import (
	"regexp"
	"slices"
	"strings"
	"time"
)

// Condition is the value of an if or while step.
type Condition struct {
	// Exists and NotExists mark the two conditions on the step's target. Only the page can decide those.
	Exists, NotExists bool

	operator    string
	left, right template
}

var (
	operatorForm = regexp.MustCompile(`==|!=|>=|<=|>|<|\s(?:contains|startsWith|endsWith)(?:\s|$)|\s(?:empty|notEmpty)$`)
	// Read as plain text, these would make a condition that is valid but never means what was intended.
	strayNegation  = regexp.MustCompile(`(?i)(?:\s(?:is|not|does|doesn't|isn't)|[!=])$|^(?:not\s|!)`)
	secondOperator = regexp.MustCompile(`^[=<>]|==|!=|>=|<=|\s[<>]\s|&&|\|\||(?i:\s(?:and|or)\s(?:.*\s)?(?:\x00|contains|startsWith|endsWith|empty|notEmpty))`)
)

const conditionAdvice = `write it as "{{a}} == b", with one of ==, !=, >, <, >=, <=, contains, startsWith, endsWith; ` +
	`as "{{a}} empty" or "{{a}} notEmpty"; or as "exists" or "notExists" with a target`

// ParseCondition reads a condition before it is filled, so that no variable's value can change the operator.
func ParseCondition(value string) (Condition, error) {
	value = strings.TrimSpace(value)
	if value == "exists" || value == "notExists" {
		return Condition{Exists: value == "exists", NotExists: value == "notExists"}, nil
	}
	mask, err := maskExpressions(value)
	if err != nil {
		return Condition{}, err
	}
	skip := quotedSize(mask)
	found := operatorForm.FindStringIndex(mask[skip:])
	if found == nil {
		return Condition{}, invalid("the condition %s has no operator; %s", quote(value), conditionAdvice)
	}
	from, to := skip+found[0], skip+found[1]
	c := Condition{operator: strings.TrimSpace(value[from:to])}
	if c.left, err = parseOperand(value[:from], mask[:from], strayNegation); err != nil {
		return Condition{}, at("left of "+c.operator, err)
	}
	if c.operator != "empty" && c.operator != "notEmpty" {
		if c.right, err = parseOperand(value[to:], mask[to:], secondOperator); err != nil {
			return Condition{}, at("right of "+c.operator, err)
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

// Holds fills the operands and compares them. It is an error for Exists and NotExists.
func (c Condition) Holds(s Scope) (bool, error) {
	if c.operator == "" {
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
	list, isList := asList(value)
	switch c.operator {
	case "empty", "notEmpty":
		return isEmpty(value) == (c.operator == "empty"), nil
	case "==", "!=":
		return equal(Text(value), right) == (c.operator == "=="), nil
	case "contains":
		if isList {
			return slices.ContainsFunc(list, func(item any) bool { return equal(Text(item), right) }), nil
		}
		return strings.Contains(Text(value), right), nil
	case "startsWith":
		return strings.HasPrefix(Text(value), right), nil
	case "endsWith":
		return strings.HasSuffix(Text(value), right), nil
	}
	order, err := compare(strings.TrimSpace(Text(value)), strings.TrimSpace(right))
	if err != nil {
		return false, err
	}
	// The operator holds the sign of each order that satisfies it.
	return strings.Contains(c.operator, [...]string{"<", "=", ">"}[order+1]), nil
}

func isEmpty(value any) bool {
	if list, ok := asList(value); ok {
		return len(list) == 0
	}
	if object, ok := asObject(value); ok {
		return len(object) == 0
	}
	return blank(Text(value))
}

var fractionForm = regexp.MustCompile(`^-?(0|[1-9][0-9]*)\.[0-9]+$`)

// equal compares text, except that zeros at the end of a decimal fraction do not count.
func equal(a, b string) bool {
	shortest := func(text string) string {
		if !fractionForm.MatchString(text) {
			return text
		}
		return strings.TrimSuffix(strings.TrimRight(text, "0"), ".")
	}
	return shortest(a) == shortest(b)
}

// momentLayouts holds groups of layouts. Only moments of one group can be ordered without a guess.
var momentLayouts = [][]string{
	{time.DateOnly, "2006-01-02T15:04", "2006-01-02T15:04:05"},
	{"2006-01-02T15:04Z07:00", time.RFC3339},
	{"15:04", time.TimeOnly},
}

func parseMoment(text string, layouts []string) (time.Time, bool) {
	for _, layout := range layouts {
		if moment, err := time.Parse(layout, strings.Replace(text, " ", "T", 1)); err == nil {
			return moment, true
		}
	}
	return time.Time{}, false
}

func compare(a, b string) (int, error) {
	if x, ok := parseDecimal(a); ok {
		if y, ok := parseDecimal(b); ok {
			return x.Cmp(y), nil
		}
	}
	for _, layouts := range momentLayouts {
		if x, ok := parseMoment(a, layouts); ok {
			if y, ok := parseMoment(b, layouts); ok {
				return x.Compare(y), nil
			}
		}
	}
	return 0, invalid("cannot put %s and %s in order: both must be numbers, ISO dates (2031-03-09, with any time, and a zone on both or neither) or times (14:30); %s",
		quote(a), quote(b), numberAdvice)
}
