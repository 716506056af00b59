// Package outline words a page for an agent, in few bytes: the whole of it, a part, or what has changed.
package outline

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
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
func Quote(text string) string { return string(appendQuoted(nil, text)) }

func appendQuoted(out []byte, text string) []byte {
	if strings.Contains(text, "[") {
		text = refLike.ReplaceAllString(text, "[e $1")
	}
	out = append(out, '"')
	for _, r := range text {
		switch {
		case r == '"' || r == '\\':
			out = append(out, '\\', byte(r))
		case r == '\n':
			out = append(out, `\n`...)
		case unicode.IsControl(r) || r == '\u2028' || r == '\u2029':
			out = append(out, ' ')
		default:
			out = utf8.AppendRune(out, r)
		}
	}
	return append(out, '"')
}

func (l Line) String() string { return string(l.appendTo(nil)) }

func (l Line) appendTo(out []byte) []byte {
	if out = append(out, l.Mark...); l.Role != "" {
		out = append(append(out, l.Role...), ' ')
	}
	if l.Ref == "" {
		return appendQuoted(out, l.Text)
	}
	if l.Name != "" {
		out = append(appendQuoted(out, l.Name), ' ')
	}
	out = append(append(append(out, '['), l.Ref...), ']')
	if l.Near != "" {
		out = appendQuoted(append(out, " near "...), l.Near)
	}
	if l.Value != "" {
		out = appendQuoted(append(out, " = "...), l.Value)
	}
	for _, state := range l.States {
		out = append(append(out, ' '), state...)
	}
	if l.Context != "" {
		out = appendQuoted(append(out, " in "...), l.Context)
	}
	if len(l.Options) > 0 {
		out = append(out, " options"...)
		for _, option := range l.Options {
			out = appendQuoted(append(out, ' '), option)
		}
		if more := l.OptionCount - len(l.Options); more > 0 {
			out = append(out, fmt.Sprintf(" and %d more", more)...)
		}
	}
	return out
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
