package macro

import (
	"slices"
	"strings"
	"time"

	"rote/internal/lazy"
)

// operator declares one way for a condition to test its left side.
type operator struct {
	name, about string
	// unary operators have nothing on their right.
	unary bool
	holds func(left any, right string) (bool, error)
}

// Of two operators that begin alike, the longer comes first.
var operatorTable = []*operator{
	{name: "==", about: "the sides are the same text; zeros that end a decimal fraction do not count", holds: onTexts(equal)},
	{name: "!=", about: "they are not", holds: onTexts(func(a, b string) bool { return !equal(a, b) })},
	{name: ">=", about: "the left is at least the right", holds: inOrder(0, 1)},
	{name: "<=", about: "the left is at most the right", holds: inOrder(-1, 0)},
	{name: ">", about: "the left is greater or later", holds: inOrder(1)},
	{name: "<", about: "the left is less or earlier", holds: inOrder(-1)},
	{name: "contains", about: "the right is part of the text, or an item of the list", holds: contains},
	{name: "startsWith", about: "the text begins with the right", holds: onTexts(strings.HasPrefix)},
	{name: "endsWith", about: "the text ends with the right", holds: onTexts(strings.HasSuffix)},
	{name: "equals", about: "they are exactly the same text", holds: func(left any, right string) (bool, error) { return scriptText(left) == right, nil }},
	{name: "empty", about: "it is blank text, or a list or object with nothing in it", unary: true, holds: emptiness(true)},
	{name: "notEmpty", about: "it holds something", unary: true, holds: emptiness(false)},
}

// pattern matches the operator in a condition. A word must stand apart from its operands.
func (o *operator) pattern() string {
	switch {
	case o.unary:
		return `\s` + o.name + `$`
	case strings.ContainsAny(o.name, "=<>"):
		return o.name
	default:
		return `\s` + o.name + `(?:\s|$)`
	}
}

// form shows the operator in use.
func (o *operator) form() string {
	if o.unary {
		return "{{a}} " + o.name
	}
	return "{{a}} " + o.name + " b"
}

func onTexts(test func(a, b string) bool) func(any, string) (bool, error) {
	return func(left any, right string) (bool, error) { return test(Text(left), right), nil }
}

func inOrder(orders ...int) func(any, string) (bool, error) {
	return func(left any, right string) (bool, error) {
		order, err := compare(strings.TrimSpace(Text(left)), strings.TrimSpace(right))
		return err == nil && slices.Contains(orders, order), err
	}
}

func contains(left any, right string) (bool, error) {
	if list, ok := asList(left); ok {
		return slices.ContainsFunc(list, func(item any) bool { return equal(Text(item), right) }), nil
	}
	return strings.Contains(Text(left), right), nil
}

func scriptText(value any) string {
	list, isList := asList(value)
	switch {
	case value == nil:
		return "null"
	case !isList:
		return Text(value)
	}
	return strings.Join(each(list, func(item any) string {
		if item == nil {
			return ""
		}
		return scriptText(item)
	}), ",")
}

func emptiness(want bool) func(any, string) (bool, error) {
	return func(left any, _ string) (bool, error) { return isEmpty(left) == want, nil }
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

var fractionForm = lazy.Regexp(`^-?(0|[1-9][0-9]*)\.[0-9]+$`)

// equal compares text, except that zeros at the end of a decimal fraction do not count.
func equal(a, b string) bool {
	shortest := func(text string) string {
		if !fractionForm().MatchString(text) {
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
