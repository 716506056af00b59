package page

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// maxStudiedFields bounds what a run remembers, since a target may name another field in each row.
const maxStudiedFields = 1000

// fieldKey names a field from row to row.
type fieldKey struct{ step, target string }

// indifference is what a run has seen of one field: that its page did not touch it, character by character, while
// texts of some length and kinds of character were typed. The next such text need not be typed one by one.
type indifference struct {
	longest int
	kinds   string
	// isRefuted is set for good once the page has changed the text, or moved the focus.
	isRefuted bool
}

// typed is the page's account of typing.
type typed struct {
	// Difference says how what the field holds differs from the text.
	Difference string
	// Untouched is set if the field had the focus, and held just what had been typed, after each edit.
	Untouched bool
}

// kindOf tells apart what a mask might. Each sign is a kind of its own, as a comma may end a tag.
func kindOf(character rune) rune {
	switch {
	case unicode.IsDigit(character):
		return '0'
	case unicode.IsUpper(character):
		return 'A'
	case unicode.IsLetter(character):
		return 'a'
	}
	return character
}

func (i indifference) covers(text string) bool {
	isNew := func(character rune) bool { return !strings.ContainsRune(i.kinds, kindOf(character)) }
	return !i.isRefuted && utf8.RuneCountInString(text) <= i.longest && !strings.ContainsFunc(text, isNew)
}

func (i indifference) after(text string, untouched bool) indifference {
	i.longest, i.isRefuted = max(i.longest, utf8.RuneCountInString(text)), i.isRefuted || !untouched
	for _, character := range text {
		if kind := kindOf(character); !strings.ContainsRune(i.kinds, kind) {
			i.kinds += string(kind)
		}
	}
	return i
}

// typeUnheard types into a page that listens to no key.
func (o *op) typeUnheard(w *world, key fieldKey, text string, meanwhile func()) (difference string, err error) {
	known, isKnown := o.fields[key]
	sent := w.sendAsUser("typeUnheard", text, known.covers(text))
	meanwhile()
	result, err := resultOf[typed](o, sent)
	if key.step != "" && (isKnown || len(o.fields) < maxStudiedFields) {
		if o.fields == nil {
			o.fields = map[fieldKey]indifference{}
		}
		o.fields[key] = known.after(text, result.Untouched)
	}
	return result.Difference, err
}
