package vault

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"net/url"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/unicode/norm"

	"rote/internal/plainjson"
)

const (
	// Masked stands in the place of a value.
	Masked = "***"
	// MinMaskedChars is the shortest value that is masked. A shorter one would be found in too much other text.
	MinMaskedChars = 4

	// headBytes is how much of a needle finds it. None is shorter.
	headBytes = 4
	// tailBytes is how much of the end of a long value is looked for after an ellipsis.
	tailBytes = 12
	ellipsis  = "…"
)

// IsDistinct passes over a short word or number, such as "admin", which a page may hold by chance.
func IsDistinct(value string) bool {
	length := utf8.RuneCountInString(value)
	isWord := !strings.ContainsFunc(value, func(r rune) bool { return !unicode.IsLetter(r) })
	isNumber := !strings.ContainsFunc(value, func(r rune) bool { return !unicode.IsDigit(r) })
	return length >= 12 || (length >= 6 && !isWord && !isNumber)
}

// Masker hides values in text, in one pass for each layer of escapes, however many values there are. A nil Masker
// hides nothing.
type Masker struct {
	// needles are filed under their first bytes, and heads has a bit set for each of those, to pass over the rest quickly.
	needles map[uint32][]needle
	heads   *[1 << 10]uint64
	// onlyDistinct leaves the values alone that IsDistinct passes over.
	onlyDistinct bool
}

type needleKind int

const (
	// anywhere matches in any case, and also as far as an ellipsis that cuts it short.
	anywhere needleKind = iota
	// tail matches what an ellipsis has left of the end.
	tail
	// word matches as it is, where it is not part of a longer word or number.
	word
	// encoded matches as it is, and takes along the characters in which base64 mixes it with its neighbours.
	encoded
)

type needle struct {
	kind needleKind
	text string
}

// NewMasker makes a Masker of the values.
func NewMasker(values ...string) *Masker {
	m := &Masker{needles: map[uint32][]needle{}, heads: new([1 << 10]uint64)}
	for _, value := range values {
		if trimmed := strings.TrimSpace(value); utf8.RuneCountInString(trimmed) >= MinMaskedChars {
			m.addSpellings(trimmed)
			m.addEncodings(value)
		}
	}
	return m
}

// Distinct gives a Masker for text that Rote itself goes by, in which a secret such as "hidden" must not change a word.
func (m *Masker) Distinct() *Masker {
	if m == nil {
		return nil
	}
	return &Masker{needles: m.needles, heads: m.heads, onlyDistinct: true}
}

func (m *Masker) addSpellings(value string) {
	if !IsDistinct(value) {
		m.add(word, value)
		return
	}
	// Pages collapse white space, and style sheets change case.
	tidy := norm.NFC.String(strings.Join(strings.Fields(value), " "))
	// Where a site names no character set, Chrome writes its forms and reads its answers as Windows-1252.
	written, _ := charmap.Windows1252.NewEncoder().String(value)
	misread, _ := charmap.Windows1252.NewDecoder().String(value)
	for _, spelling := range []string{value, tidy, strings.ToUpper(tidy), strings.ToLower(tidy), strings.ReplaceAll(value, "\n", "\r\n"), written, misread} {
		// What looks like an escape in the value itself is undone along with the real ones around it.
		for _, l := range layers(spelling) {
			m.add(anywhere, fold(l.text))
		}
	}
	m.add(tail, fold(value))
	m.add(anywhere, hex.EncodeToString([]byte(value)))
}

func (m *Masker) addEncodings(value string) {
	latin1, _ := charmap.ISO8859_1.NewEncoder().String(value)
	inJSON := plainjson.Text(value)
	for _, plain := range []string{value, latin1, url.QueryEscape(value), url.PathEscape(value), inJSON[1 : len(inJSON)-1]} {
		// The value may begin at any byte of base64's groups of three.
		for shift := range 3 {
			for _, alphabet := range []*base64.Encoding{base64.RawStdEncoding, base64.RawURLEncoding} {
				text := alphabet.EncodeToString(append(make([]byte, shift), plain...))
				if from, to := (shift*8+5)/6, (shift+len(plain))*8/6; to-from > headBytes {
					m.add(encoded, text[from:to])
				}
			}
		}
	}
}

func (m *Masker) add(kind needleKind, text string) {
	start := text
	if kind == tail {
		start = text[max(0, len(text)-tailBytes):]
	}
	if len(start) < headBytes {
		return
	}
	head := binary.LittleEndian.Uint32([]byte(fold(start[:headBytes])))
	if n := (needle{kind, text}); !slices.Contains(m.needles[head], n) {
		m.needles[head] = append(m.needles[head], n)
		m.heads[bitOf(head)/64] |= 1 << (bitOf(head) % 64)
	}
}

func bitOf(head uint32) uint32 { return head * 2654435761 >> 16 }

// foldByte drops the case of ASCII letters, and the difference between a space and the plus that a form makes of it.
func foldByte(b byte) byte {
	switch {
	case b >= 'A' && b <= 'Z':
		return b + 'a' - 'A'
	case b == '+':
		return ' '
	default:
		return b
	}
}

func fold(text string) string {
	folded := []byte(text)
	for i, b := range folded {
		folded[i] = foldByte(b)
	}
	return string(folded)
}

type span struct{ from, to int }

// match tries the needle at a place where its head stands.
func (n needle) match(text string, at int) (span, bool) {
	s := span{at, at + len(n.text)}
	switch n.kind {
	case anywhere:
		end := at
		for end < min(len(text), s.to) && foldByte(text[end]) == n.text[end-at] {
			end++
		}
		// The cut may have left half an escape.
		cut := strings.Index(text[end:min(len(text), end+len(`\u000`+ellipsis))], ellipsis)
		if end < s.to && cut > 0 && strings.IndexByte(`%\&`, text[end]) >= 0 {
			return span{at, end + cut}, true
		}
		return span{at, end}, end == s.to || cut == 0
	case tail:
		s.to = at + min(tailBytes, len(n.text))
		if s.from = s.to; s.to > len(text) {
			return s, false
		}
		for i := len(n.text) - 1; i >= 0 && s.from > 0 && foldByte(text[s.from-1]) == n.text[i]; i-- {
			s.from--
		}
		return s, s.from <= at && strings.HasSuffix(text[:s.from], ellipsis)
	}
	if !strings.HasPrefix(text[at:], n.text) {
		return s, false
	}
	if n.kind == word {
		return s, (at == 0 || !isAlike(text[at-1], text[at])) && (s.to == len(text) || !isAlike(text[s.to], text[s.to-1]))
	}
	if at > 0 && isBase64(text[at-1]) {
		s.from--
	}
	if s.to < len(text) && isBase64(text[s.to]) {
		s.to++
	}
	return s, true
}

func isDigit(b byte) bool  { return b >= '0' && b <= '9' }
func isLetter(b byte) bool { return foldByte(b) >= 'a' && foldByte(b) <= 'z' }
func isBase64(b byte) bool { return isDigit(b) || isLetter(b) || strings.IndexByte("+/-_", b) >= 0 }

// isAlike reports whether two bytes side by side are of one number, or of one word.
func isAlike(a, b byte) bool { return isDigit(a) && isDigit(b) || isLetter(a) && isLetter(b) }

// find gives the places of all values in the text, in no order.
func (m *Masker) find(text string) (found []span) {
	if m == nil || len(m.needles) == 0 {
		return nil
	}
	for _, l := range layers(text) {
		var head uint32
		for i := range len(l.text) {
			head = head>>8 | uint32(foldByte(l.text[i]))<<24
			if bit := bitOf(head); m.heads[bit/64]&(1<<(bit%64)) == 0 || i < headBytes-1 {
				continue
			}
			for _, n := range m.needles[head] {
				if s, ok := n.match(l.text, i-headBytes+1); ok && (n.kind != word || !m.onlyDistinct) {
					found = append(found, span{l.origin(s.from), l.origin(s.to)})
				}
			}
		}
	}
	return found
}

// Mask hides each value, also where it is escaped for a URL, a form, JSON or HTML, or is in base64.
func (m *Masker) Mask(text string) string {
	found := m.find(text)
	if len(found) == 0 {
		return text
	}
	slices.SortFunc(found, func(a, b span) int { return a.from - b.from })
	var out strings.Builder
	end := 0
	for _, s := range found {
		if s.from >= end {
			out.WriteString(text[end:s.from])
			out.WriteString(Masked)
		}
		end = max(end, s.to)
	}
	out.WriteString(text[end:])
	return out.String()
}

// MaskJSON masks inside the strings of well-formed JSON, so that it stays that. Only distinct values are masked in keys.
func (m *Masker) MaskJSON(raw []byte) []byte {
	if m == nil || len(m.find(string(raw))) == 0 {
		return raw
	}
	var out []byte
	for {
		start := bytes.IndexByte(raw, '"')
		if start < 0 {
			return append(out, raw...)
		}
		end := start + 1
		for ; end < len(raw)-1 && raw[end] != '"'; end++ {
			if raw[end] == '\\' {
				end++
			}
		}
		end = min(end+1, len(raw))
		literal, masker := raw[start:end], m
		if bytes.HasPrefix(bytes.TrimSpace(raw[end:]), []byte(":")) {
			masker = m.Distinct()
		}
		var text string
		_ = json.Unmarshal(literal, &text)
		if hidden := masker.Mask(text); hidden != text {
			literal = []byte(plainjson.Text(hidden))
		}
		out, raw = append(append(out, raw[:start]...), literal...), raw[end:]
	}
}
