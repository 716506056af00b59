package repair

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	// A shorter value is as likely a part of the page as of the data.
	leastValueRunes = 3
	maxValueBytes   = 200
)

// valuePattern matches any of the values as whole words. It is nil when there is none to match.
func valuePattern(values []string) *regexp.Regexp {
	var forms []string
	for _, value := range values {
		value = strings.Join(strings.Fields(strings.ToValidUTF8(value[:min(len(value), maxValueBytes)], "")), " ")
		if utf8.RuneCountInString(value) >= leastValueRunes {
			forms = append(forms, regexp.QuoteMeta(value))
		}
	}
	if len(forms) == 0 {
		return nil
	}
	slices.SortFunc(forms, func(a, b string) int { return len(b) - len(a) })
	return regexp.MustCompile(`(?i)(^|[^\pL\pN])(?:` + strings.Join(forms, "|") + `)($|[^\pL\pN])`)
}

// HoldsValue reports whether a text has one of the values in it.
func HoldsValue(text string, values []string) bool {
	pattern := valuePattern(values)
	return pattern != nil && pattern.MatchString(text)
}

// without gives the scene with the values cut out of it. A field's label stays: it is the page's, whatever was typed.
func (s *Scene) without(values []string) *Scene {
	pattern := valuePattern(values)
	if pattern == nil {
		return s
	}
	clean := *s
	clean.Nodes = slices.Clone(s.Nodes)
	for i := range clean.Nodes {
		if node := &clean.Nodes[i]; !node.Kind.isInput() {
			for _, text := range []*string{&node.Text, &node.Name, &node.Hints, &node.Link} {
				*text = pattern.ReplaceAllString(*text, "$1 $2")
			}
		}
	}
	return &clean
}
