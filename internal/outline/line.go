// Package outline words a page for an agent, in few bytes: the whole of it, a part, or what has changed.
package outline

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// Line is a piece of text, or an element that can be used.
type Line struct {
	// Ref is empty for text.
	Ref string `json:"ref"`
	// For text, Role is empty, or "heading", "alert" or "status".
	Role string `json:"role"`
	Name string `json:"name"`
	// Near stands in for the name of a control that has none.
	Near    string   `json:"near,omitempty"`
	Value   string   `json:"value,omitempty"`
	States  []string `json:"states,omitempty"`
	Options []string `json:"options,omitempty"`
	// Context tells an element from others of the same role and name.
	Context string `json:"context,omitempty"`
	// In names the dialog or frame that the line stands in, as Place words it.
	In string `json:"in,omitempty"`

	Text string `json:"-"`
	// OptionCount counts the options, listed or not.
	OptionCount int  `json:"-"`
	Focused     bool `json:"-"`
	Mark        Mark `json:"-"`
}

// Mark says how a line has changed.
type Mark string

// The marks.
const (
	Added   Mark = "+ "
	Changed Mark = "~ "
	Removed Mark = "- "
)

// Place words a dialog or frame inside another place, which may be empty.
func Place(outer, kind, name string) string {
	if name != "" {
		kind += " " + Quote(name)
	}
	if outer != "" {
		return outer + " > " + kind
	}
	return kind
}

// refLike also sees through characters that have no width.
var refLike = regexp.MustCompile(`\[\p{Cf}*e\p{Cf}*(\d)`)

// Quote keeps a page's text from passing for a line, a marker or a ref of Rote's own.
func Quote(text string) string {
	var quoted strings.Builder
	if strings.Contains(text, "[") {
		text = refLike.ReplaceAllString(text, "[e $1")
	}
	quoted.Grow(len(text) + 2)
	quoted.WriteByte('"')
	for _, r := range text {
		switch {
		case r == '"' || r == '\\':
			quoted.WriteByte('\\')
			quoted.WriteRune(r)
		case r == '\n':
			quoted.WriteString(`\n`)
		case unicode.IsControl(r) || r == '\u2028' || r == '\u2029':
			quoted.WriteByte(' ')
		default:
			quoted.WriteRune(r)
		}
	}
	quoted.WriteByte('"')
	return quoted.String()
}

func (l Line) String() string {
	parts := make([]string, 0, 8)
	if l.Role != "" {
		parts = append(parts, l.Role)
	}
	if l.Ref == "" {
		return string(l.Mark) + strings.Join(append(parts, Quote(l.Text)), " ")
	}
	if l.Name != "" {
		parts = append(parts, Quote(l.Name))
	}
	parts = append(parts, "["+l.Ref+"]")
	if l.Near != "" {
		parts = append(parts, "near", Quote(l.Near))
	}
	if l.Value != "" {
		parts = append(parts, "=", Quote(l.Value))
	}
	parts = append(parts, l.States...)
	if l.Context != "" {
		parts = append(parts, "in", Quote(l.Context))
	}
	if len(l.Options) > 0 {
		parts = append(parts, "options")
		for _, option := range l.Options {
			parts = append(parts, Quote(option))
		}
		if more := l.OptionCount - len(l.Options); more > 0 {
			parts = append(parts, fmt.Sprintf("and %d more", more))
		}
	}
	return string(l.Mark) + strings.Join(parts, " ")
}

// A line's context may change with its neighbours, so it does not count.
func (l Line) isLike(other Line) bool {
	return l.Role == other.Role && l.Name == other.Name && l.Value == other.Value && l.OptionCount == other.OptionCount &&
		slices.Equal(l.States, other.States) && slices.Equal(l.Options, other.Options)
}

// Diff gives the lines that are new or have changed, in their order, and then those that have gone.
func Diff(before, after []Line) (changes []Line) {
	elements, texts := map[string]Line{}, map[string]int{}
	for _, line := range before {
		if line.Ref != "" {
			elements[line.Ref] = line
		} else {
			texts[line.Text]++
		}
	}
	for _, line := range after {
		old, existed := elements[line.Ref]
		delete(elements, line.Ref)
		switch {
		case line.Ref == "" && texts[line.Text] > 0:
			texts[line.Text]--
		case !existed:
			line.Mark = Added
		case !line.isLike(old):
			line.Mark = Changed
			if slices.Equal(line.Options, old.Options) {
				line.Options = nil
			}
		}
		if line.Mark != "" {
			changes = append(changes, line)
		}
	}
	for _, line := range before {
		if _, isGone := elements[line.Ref]; isGone || (line.Ref == "" && texts[line.Text] > 0) {
			texts[line.Text]--
			changes = append(changes, Line{Mark: Removed, Ref: line.Ref, Role: line.Role, Name: line.Name, Text: line.Text})
		}
	}
	return changes
}
