package repair

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"rote/internal/macro"
)

const (
	// A shorter value is as likely a part of the page as of the data.
	leastValueRunes = 3
	// maxTextRunes is where ts/page/scene.ts cuts a text short. A value that it has cut is known by its first headRunes.
	maxTextRunes = 120
	headRunes    = 24
	// edge is what may stand beside a value: no letter or digit, but for those of scripts that put no space after a name.
	edge = `[^\pL\pN]|[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}]`
)

// valuePattern matches any of the values as whole words. It is nil when there is none to match.
func valuePattern(values []string) *regexp.Regexp {
	var forms, heads []string
	for _, value := range values {
		value = strings.Join(strings.Fields(strings.ToValidUTF8(value, "")), " ")
		length := utf8.RuneCountInString(value)
		// A column's "yes" gives nothing away, and a dialog's "Yes" must not lose its name by it.
		if _, err := macro.ParseYesNo(value); err == nil || length < leastValueRunes {
			continue
		}
		head := regexp.QuoteMeta(fmt.Sprintf("%.*s", headRunes, value))
		switch {
		case length > maxTextRunes:
			heads = append(heads, head+".*")
		case length > headRunes:
			forms, heads = append(forms, regexp.QuoteMeta(value)), append(heads, head+".*…")
		default:
			forms = append(forms, head)
		}
	}
	if len(forms)+len(heads) == 0 {
		return nil
	}
	slices.SortFunc(forms, func(a, b string) int { return len(b) - len(a) })
	return regexp.MustCompile(`(?i)(^|` + edge + `)(?:` + strings.Join(append(forms, heads...), "|") + `)($|` + edge + `)`)
}

// HoldsValue reports whether a text has one of the values in it.
func HoldsValue(text string, values []string) bool {
	pattern := valuePattern(values)
	return pattern != nil && pattern.MatchString(text)
}

// without gives the scene with the values cut out of it. A field's label stays: it is the page's, whatever was typed.
func (s *Scene) without(values []string) *Scene {
	pattern := valuePattern(values)
	if pattern == nil {
		return s
	}
	clean := *s
	clean.Nodes = slices.Clone(s.Nodes)
	// harmless holds the mark's digests of the texts that have no value in them.
	harmless, wasCut := map[uint32]bool{markDigest(""): true}, false
	for i := range clean.Nodes {
		node := &clean.Nodes[i]
		for _, text := range []*string{&node.Text, &node.Name, &node.Hints, &node.Link} {
			switch {
			case *text == "":
			case node.Kind.isInput() || !pattern.MatchString(*text):
				harmless[markDigest(*text)] = true
			default:
				// A match takes the edge after it along, which a value that follows needs for its own.
				for wasCut = true; pattern.MatchString(*text); {
					*text = pattern.ReplaceAllString(*text, "$1 $2")
				}
				if clean.isInLocated(i) {
					clean.Mark[markName] = 0
				}
			}
		}
	}
	// The page has made the mark, of its texts as they are. A short value could be guessed from its digest.
	for part := markLeads; wasCut && part < markParts; part++ {
		if !harmless[clean.Mark[part]] {
			clean.Mark[part] = 0
		}
	}
	return &clean
}

func (s *Scene) isInLocated(node int) bool {
	for node >= 0 && !slices.Contains(s.Located, node) {
		node = s.Nodes[node].Parent
	}
	return node >= 0
}

// markDigest is digest in ts/page/mark.ts.
func markDigest(text string) uint32 {
	hash := uint32(0x811c9dc5)
	for _, unit := range utf16.Encode([]rune(text)) {
		hash = (hash ^ uint32(unit)) * 0x01000193
	}
	return hash>>12 + 1
}
