// Package rank orders a page's elements by how well a plain description, such as "email field", fits them.
package rank

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/agnivade/levenshtein"
	"golang.org/x/text/unicode/norm"
)

// Candidate is what is known of an element.
type Candidate struct {
	Role, Name, Tag, Value string
	// Context is the row, group or heading that the element stands in.
	Context string
	// Hints are the attributes that may say what it is for, such as its type, name and placeholder.
	Hints string
}

// Fit is a candidate's place in the list that was given, and a score from 0 to 1.
type Fit struct {
	Index int
	Score float64
}

// How much a word of the description counts, by where it is found.
const (
	inName    = 1.0
	inHints   = 0.75
	inContext = 0.6
	inValue   = 0.5
)

// The shares of a score: the description's words that were found, the name's words that were asked for, and the kind.
const (
	wordsShare = 0.6
	nameShare  = 0.15
	kindShare  = 0.25
)

// Best gives the candidates that fit at all, best first and then in their given order.
func Best(description string, candidates []Candidate, most int) []Fit {
	asked := slices.DeleteFunc(words(description), func(word string) bool { return fillers[word] })
	if len(asked) == 0 {
		asked = words(description)
	}
	var fits []Fit
	for i, candidate := range candidates {
		if score := candidate.score(asked); score > 0 {
			fits = append(fits, Fit{i, math.Round(score*100) / 100})
		}
	}
	slices.SortStableFunc(fits, func(a, b Fit) int { return cmp.Compare(b.Score, a.Score) })
	return fits[:min(len(fits), most)]
}

func (c Candidate) score(asked []string) float64 {
	name, hints, context, value := words(c.Name), words(c.Hints), words(c.Context), words(c.Value)
	var found, wordCount, kind float64
	namesKind := false
	for _, word := range asked {
		// "search" in "search box" is also a name, and "link" in "Copy link" is only one.
		roles, isKind := kinds[word]
		if isKind && slices.Contains(roles, c.Role) {
			namesKind, kind = true, 1
			if !slices.Contains(name, word) {
				continue
			}
		} else if isKind && !slices.Contains(name, word) {
			namesKind = true
			continue
		}
		wordCount++
		found += max(inName*among(word, name), inHints*among(word, hints), inContext*among(word, context), inValue*among(word, value))
	}
	if wordCount == 0 {
		return kind * (wordsShare + kindShare)
	}
	if found == 0 {
		return 0
	}
	if !namesKind {
		kind = 0.6
		if !readOnly[c.Role] {
			kind = 1
		}
	}
	var wanted float64
	for _, word := range name {
		wanted += among(word, asked) / float64(len(name))
	}
	return wordsShare*found/wordCount + nameShare*wanted + kindShare*kind
}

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
		plain.WriteRune(unicode.ToLower(r))
		previous = r
	}
	return strings.Fields(phrases.Replace(" " + strings.Join(strings.Fields(plain.String()), " ") + " "))
}
