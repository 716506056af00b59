// Package snip shortens text for a message or a record.
package snip

// To cuts text after a number of characters, and marks the cut with "…".
func To(text string, chars int) string {
	for at := range text {
		if chars--; chars < 0 {
			return text[:at] + "…"
		}
	}
	return text
}
