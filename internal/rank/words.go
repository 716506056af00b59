package rank

import (
	"strings"
	"unicode"

	"github.com/agnivade/levenshtein"
	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// among says how surely the word is one of the others.
func among(word string, others []string) (best float64) {
	for _, other := range others {
		best = max(best, likeness(word, other))
	}
	return best
}

func likeness(a, b string) float64 {
	if len(a) > len(b) {
		a, b = b, a
	}
	switch {
	case a == b:
		return 1
	case strings.ContainsFunc(a, unicode.IsDigit):
		return 0 // Invoice 1042 is nothing like invoice 1043.
	case synonyms[a] != "" && synonyms[a] == synonyms[b]:
		return 0.95
	case meanings[a] != "" && meanings[a] == meanings[b]:
		return 0.8
	case len(a) >= 3 && strings.HasPrefix(b, a), len(a) >= 4 && strings.Contains(b, a):
		return 0.7
	case len(a) >= 5 && len(b)-len(a) <= 1 && levenshtein.ComputeDistance(a, b) <= 1+len(a)/8:
		return 0.7
	}
	return 0
}

// words splits text at anything but letters and digits, and inside camelCase, and drops case and accents.
func words(text string) []string {
	if word := glyphs[strings.TrimSpace(text)]; word != "" {
		return []string{word}
	}
	var plain strings.Builder
	previous := ' '
	for _, r := range norm.NFD.String(text) {
		switch {
		case r >= 0x300 && r <= 0x36f:
			continue
		case !unicode.In(r, unicode.L, unicode.N, unicode.M):
			r = ' '
		case unicode.IsUpper(r) && unicode.IsLower(previous):
			plain.WriteByte(' ')
		}
		plain.WriteRune(r)
		previous = r
	}
	return joinPhrases(strings.Fields(cases.Fold().String(plain.String())))
}

func joinPhrases(apart []string) (joined []string) {
	for _, word := range apart {
		if last := len(joined) - 1; last >= 0 && phrases[joined[last]+" "+word] != "" {
			joined[last] = phrases[joined[last]+" "+word]
		} else {
			joined = append(joined, word)
		}
	}
	return joined
}
