package teach

import (
	"cmp"
	"maps"
	"net/url"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"rote/internal/fault"
	"rote/internal/macro"
)

// minPartChars is the length from which a value is also looked for inside a longer text.
const minPartChars = 3

// column is a value of the example that a variable is to stand for.
type column struct {
	name, value string
	isSecret    bool
	// isEntered is set if some step types or chooses exactly this, and wasEntered once that step has been passed.
	isEntered, wasEntered bool
	isUsed                bool
	// field names the first field that it is entered into.
	field string
	// isEarlier marks a password that was typed before the actions that are saved.
	isEarlier bool
}

// columns are sorted longest first, so that "Ada Lovelace" is found before "Ada".
type columns []*column

func newColumns(given map[string]string) (columns, error) {
	var all columns
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if strings.TrimSpace(given[name]) == "" {
			return nil, fault.New(fault.InvalidArgument, "the column %q has no value; give the one that was typed", name)
		}
		if filled, err := (macro.Scope{Vars: macro.Vars{name: given[name]}}).Fill("{{" + name + "}}"); err != nil || filled != given[name] {
			return nil, fault.New(fault.InvalidArgument, "%q cannot name a column; leave out braces, and spaces at its ends", name)
		}
		if twin := all.holding(given[name]); twin != nil {
			return nil, fault.New(fault.InvalidArgument, "the columns %q and %q have the same value, so there is no telling which is which; do the job with different values, or give only one", twin.name, name)
		}
		all = all.with(&column{name: name, value: given[name]})
	}
	return all, nil
}

func (c columns) with(one *column) columns {
	c = append(c, one)
	slices.SortStableFunc(c, func(a, b *column) int { return cmp.Compare(len(b.value), len(a.value)) })
	return c
}

func (c columns) holding(value string) *column {
	if at := slices.IndexFunc(c, func(one *column) bool { return one.value == value }); at >= 0 && value != "" {
		return c[at]
	}
	return nil
}

func (c columns) named(name string) *column {
	if at := slices.IndexFunc(c, func(one *column) bool { return one.name == name }); at >= 0 {
		return c[at]
	}
	return nil
}

func (c columns) only(keep func(*column) bool) columns {
	return slices.DeleteFunc(slices.Clone(c), func(one *column) bool { return !keep(one) })
}

func (one *column) variable() string {
	one.isUsed = true
	return "{{" + one.name + "}}"
}

// template gives a template for a text, with a variable wherever a column's value stands as a word of its own.
func (c columns) template(text string) string {
	if one := c.holding(text); one != nil {
		return one.variable()
	}
	for _, one := range c {
		if at := one.within(text); at >= 0 {
			// A backslash would escape the braces.
			before := c.template(text[:at])
			before += before[len(strings.TrimRight(before, `\`)):]
			return before + one.variable() + c.template(text[at+len(one.value):])
		}
	}
	return macro.Escape(text)
}

func isWordPart(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// within gives the place of the value in a longer text, or -1.
func (one *column) within(text string) int {
	if utf8.RuneCountInString(one.value) < minPartChars {
		return -1
	}
	for from := 0; ; {
		at := strings.Index(text[from:], one.value)
		if at < 0 {
			return -1
		}
		at += from
		before, _ := utf8.DecodeLastRuneInString(text[:at])
		after, _ := utf8.DecodeRuneInString(text[at+len(one.value):])
		if !isWordPart(before) && !isWordPart(after) && before != '{' {
			return at
		}
		from = at + 1
	}
}

// inURL is template for an address, in which only a whole segment or parameter can be a column's value.
func (c columns) inURL(address string) string {
	scheme, rest, _ := strings.Cut(address, "://")
	start := strings.IndexAny(rest, "/?#")
	if start < 0 {
		return macro.Escape(address)
	}
	filled := macro.Escape(scheme + "://" + rest[:start])
	for rest = rest[start:]; rest != ""; {
		end := strings.IndexAny(rest[1:], "/?#&=") + 1
		if end == 0 {
			end = len(rest)
		}
		part := rest[1:end]
		asPath, _ := url.PathUnescape(part)
		asQuery, _ := url.QueryUnescape(part)
		if one := cmp.Or(c.holding(asPath), c.holding(asQuery)); one != nil && (rest[0] == '/' || rest[0] == '=') {
			filled += rest[:1] + one.variable()
		} else {
			filled += macro.Escape(rest[:end])
		}
		rest = rest[end:]
	}
	return filled
}
