package macro

import (
	"fmt"
	"strings"

	"rote/internal/lazy"
)

// cssWriter follows a selector's syntax far enough to know how a value must be escaped where it stands.
type cssWriter struct {
	strings.Builder
	quote   byte
	escaped bool
	// open holds what closes each open bracket, and counting whether it is that of an :nth-*().
	open     []cssBracket
	mismatch bool
}

type cssBracket struct {
	closer   byte
	counting bool
}

var (
	nthEnd      = lazy.Regexp(`(?i):nth-[a-z-]+$`)
	wholeNumber = lazy.Regexp(`^[0-9]+$`)
)

func (w *cssWriter) syntax(text string) {
	for i := range len(text) {
		switch c := text[i]; {
		case w.escaped:
			w.escaped = false
		case c == '\\':
			w.escaped = true
		case w.quote != 0:
			if c == w.quote {
				w.quote = 0
			}
		case c == '"' || c == '\'':
			w.quote = c
		case c == '[':
			w.open = append(w.open, cssBracket{closer: ']'})
		case c == '(':
			before := text[max(0, i-len(":nth-last-of-type")):i]
			w.open = append(w.open, cssBracket{closer: ')', counting: nthEnd().MatchString(before)})
		case c == ']' || c == ')':
			if last := len(w.open) - 1; last >= 0 && w.open[last].closer == c {
				w.open = w.open[:last]
			} else {
				w.mismatch = true
			}
		}
	}
	w.WriteString(text)
}

func (w *cssWriter) data(value string, _ *expression) error {
	switch {
	case w.escaped:
		return invalid("follows a backslash, which would undo its escaping")
	case w.quote != 0:
		w.WriteString(CSSString(value))
	case len(w.open) > 0 && w.open[len(w.open)-1].counting:
		if value = strings.TrimSpace(value); !wholeNumber().MatchString(value) {
			return invalid("must be a whole number inside :nth-…(), not %s", quote(value))
		}
		w.WriteString(value)
	case value == "":
		return invalid("is empty, which would change what the selector means")
	default:
		w.WriteString(cssIdentifier(value))
	}
	return nil
}

func (w *cssWriter) balanced() bool {
	return w.quote == 0 && !w.escaped && len(w.open) == 0 && !w.mismatch
}

// CSSString escapes text for a place between quotes of either kind.
func CSSString(text string) string {
	var out strings.Builder
	for _, r := range text {
		switch {
		case r < ' ' || r == 0x7f:
			fmt.Fprintf(&out, `\%x `, r)
		case r == '"' || r == '\'' || r == '\\':
			out.WriteString(`\` + string(r))
		default:
			out.WriteRune(r)
		}
	}
	return out.String()
}

// cssIdentifier escapes text so that it is valid as a whole identifier and as any part of one.
func cssIdentifier(text string) string {
	var out strings.Builder
	for i, r := range text {
		digit := '0' <= r && r <= '9'
		switch {
		case r < ' ' || r == 0x7f || digit && i == 0:
			fmt.Fprintf(&out, `\%x `, r)
		case digit || r >= 0x80 || r == '_' || r == '-' && i > 0 || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z':
			out.WriteRune(r)
		default:
			out.WriteString(`\` + string(r))
		}
	}
	return out.String()
}

func (s Scope) fillCSS(t template) (string, error) {
	var out cssWriter
	err := s.expand(t, &out)
	return out.String(), err
}

// checkCSS finds the slips that need no browser to see.
func checkCSS(t template) error {
	var out cssWriter
	if out.syntax(t.sketch()); !out.balanced() {
		return invalid("the selector's quotes or brackets do not pair up")
	}
	return nil
}
