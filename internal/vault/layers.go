package vault

import (
	"html"
	"sort"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// No two programs escape the same characters, and a URL may stand in JSON that stands in HTML. So the masker does not
// guess at a value's spellings: it undoes the escapes of the text, one layer at a time, and looks in each.

const (
	maxLayers = 6
	// maxEntityBytes is the length of the longest name that HTML has for a character.
	maxEntityBytes = 33
)

// layer is a text with some of its escapes undone.
type layer struct {
	text  string
	outer *layer
	// marks pair the end of each character that was escaped with the end of its escape in the outer layer.
	marks []mark
}

type mark struct{ inner, outer int }

// layers gives the text itself, and what is left each time that its escapes are undone.
func layers(text string) []*layer {
	all := []*layer{{text: text}}
	for len(all) < maxLayers {
		next := all[len(all)-1].unescaped()
		if next == nil {
			break
		}
		all = append(all, next)
	}
	return all
}

// origin gives the place in the outermost text of a place in this one.
func (l *layer) origin(at int) int {
	for ; l.outer != nil; l = l.outer {
		if i := sort.Search(len(l.marks), func(i int) bool { return l.marks[i].inner > at }); i > 0 {
			at += l.marks[i-1].outer - l.marks[i-1].inner
		}
		at = min(at, len(l.outer.text))
	}
	return at
}

// unescaped gives nil if there is no escape.
func (l *layer) unescaped() *layer {
	var out strings.Builder
	var marks []mark
	copied := 0
	for at := 0; at < len(l.text); at++ {
		if c := l.text[at]; c != '%' && c != '\\' && c != '&' {
			continue
		}
		if plain, size := unescape(l.text[at:]); size > 0 {
			out.WriteString(l.text[copied:at])
			out.WriteString(plain)
			copied, at = at+size, at+size-1
			marks = append(marks, mark{out.Len(), copied})
		}
	}
	if marks == nil {
		return nil
	}
	out.WriteString(l.text[copied:])
	return &layer{out.String(), l, marks}
}

var backslashed = map[byte]string{'"': `"`, '\'': "'", '\\': `\`, '/': "/", 'n': "\n", 'r': "\r", 't': "\t", 'b': "\b", 'f': "\f"}

// unescape reads the escape that the text begins with. Its size is 0 if there is none.
func unescape(text string) (plain string, size int) {
	if len(text) < 2 {
		return "", 0
	}
	switch text[0] {
	case '%':
		if b, ok := hexAt(text, 1, 2); ok {
			return string([]byte{byte(b)}), 3
		}
	case '&':
		end := strings.IndexByte(text[:min(len(text), maxEntityBytes)], ';') + 1
		// A query such as "&copy=1;" only begins like an entity.
		if plain := html.UnescapeString(text[:end]); len(plain) < end && utf8.RuneCountInString(plain) == 1 {
			return plain, end
		}
	default:
		if r, ok := hexAt(text, 2, 4); ok && text[1] == 'u' {
			if low, ok := hexAt(text, 8, 4); ok && utf16.IsSurrogate(r) && text[6:8] == `\u` {
				return string(utf16.DecodeRune(r, low)), 12
			}
			return string(r), 6
		}
		if r, ok := hexAt(text, 2, 2); ok && text[1] == 'x' {
			return string(r), 4
		}
		if plain, ok := backslashed[text[1]]; ok {
			return plain, 2
		}
	}
	return "", 0
}

func hexAt(text string, at, digits int) (rune, bool) {
	if at+digits > len(text) || !isDigit(text[at]) && !isLetter(text[at]) {
		return 0, false
	}
	value, err := strconv.ParseUint(text[at:at+digits], 16, 16)
	return rune(value), err == nil
}
