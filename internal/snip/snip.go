// Package snip shortens text for a message or a record.
package snip

import (
	"strings"
	"unicode"
)

// To cuts text after a number of characters, and marks the cut with "…".
func To(text string, chars int) string {
	for at := range text {
		if chars--; chars < 0 {
			return text[:at] + "…"
		}
	}
	return text
}

// Line is To for one line of a message, with nothing in it that a terminal would obey.
func Line(text string, chars int) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, To(text, chars))
}
