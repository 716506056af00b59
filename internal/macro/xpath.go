package macro

import (
	"strings"

	"rote/internal/lazy"
)

// xpathWriter rebuilds each string literal that holds a variable, since XPath 1.0 has no escapes.
type xpathWriter struct {
	out strings.Builder
	// quote opened the literal that is being read, and literal holds its text so far.
	quote   byte
	literal strings.Builder
	// filled is the last variable in that literal.
	filled *expression
	// last is the last byte written outside a literal, white space apart.
	last byte
	// position is a value that is no number and stands first in a predicate.
	position *expression
	err      error
}

// Beyond 15 digits XPath's numbers are not exact, and as a number 007 would also match 7.
var xpathNumber = lazy.Regexp(`^(0|[1-9][0-9]{0,14})(\.[0-9]{1,15})?$`)

func (w *xpathWriter) Len() int { return w.out.Len() + w.literal.Len() }

func (w *xpathWriter) syntax(text string) {
	for i := range len(text) {
		switch c := text[i]; {
		case w.quote == 0 && (c == '"' || c == '\''):
			w.quote = c
		case w.quote == 0:
			w.operator(c)
		case c == w.quote:
			w.endLiteral()
		default:
			w.literal.WriteByte(c)
		}
	}
}

func (w *xpathWriter) operator(c byte) {
	w.out.WriteByte(c)
	// Parentheses around a position leave it one.
	if c <= ' ' || c == '(' && w.last == '[' || c == ')' && w.position != nil {
		return
	}
	// Text alone in a predicate is true of every element.
	if c == ']' && w.position != nil {
		w.err = invalid("{{%s}} stands for a position, so it must be a whole number", cut(w.position.source))
	}
	w.last, w.position = c, nil
}

func (w *xpathWriter) endLiteral() {
	text := w.literal.String()
	if w.filled == nil {
		w.out.WriteString(string(w.quote) + text + string(w.quote))
	} else {
		w.value(text, w.filled)
	}
	w.literal.Reset()
	w.quote, w.filled, w.last = 0, nil, '"'
}

func (w *xpathWriter) data(value string, from *expression) error {
	switch trimmed := strings.TrimSpace(value); {
	case w.quote != 0:
		w.literal.WriteString(value)
		w.filled = from
		return nil
	// Only a position has to be a number. Elsewhere XPath converts text as it needs to, while a number
	// that is turned into text loses digits: contains(., 1.50) looks for "1.5".
	case w.last == '[' && xpathNumber().MatchString(trimmed):
		w.out.WriteString(trimmed)
	default:
		if w.last == '[' {
			w.position = from
		}
		w.value(value, from)
	}
	w.last = '"'
	return nil
}

func (w *xpathWriter) value(text string, from *expression) {
	// contains(., "") is true of every element.
	if blank(text) {
		w.err = invalid("{{%s}} is blank, so it could match any element", cut(from.source))
	}
	w.out.WriteString(XPathString(text))
}

// XPathString gives an XPath expression for exactly the text.
func XPathString(text string) string {
	switch {
	case !strings.Contains(text, `'`):
		return `'` + text + `'`
	case !strings.Contains(text, `"`):
		return `"` + text + `"`
	default:
		return `concat('` + strings.ReplaceAll(text, `'`, `', "'", '`) + `')`
	}
}

func (s Scope) fillXPath(t template) (string, error) {
	if err := checkXPath(t); err != nil {
		return "", err
	}
	var w xpathWriter
	if err := s.expand(t, &w); err != nil {
		return "", err
	}
	return w.out.String(), w.err
}

func checkXPath(t template) error {
	var w xpathWriter
	if w.syntax(t.sketch()); w.quote != 0 {
		return invalid("a quote in the XPath is never closed")
	}
	return nil
}
