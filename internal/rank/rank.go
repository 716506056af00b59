// Package rank orders a page's elements by how well a plain description, such as "email field", fits them.
package rank

import (
	"cmp"
	"math"
	"slices"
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

// What is left of the score of an element that is not of the kind asked for. People call a link a button.
const (
	asLookAlike = 0.95
	asOtherKind = 0.6
)

// Best gives the candidates that fit at all, best first and then in their given order.
func Best(description string, candidates []Candidate, most int) []Fit {
	q := parse(description)
	var fits []Fit
	for i, candidate := range candidates {
		if score := math.Round(candidate.score(q)*100) / 100; score > 0 {
			fits = append(fits, Fit{i, score})
		}
	}
	slices.SortStableFunc(fits, func(a, b Fit) int { return cmp.Compare(b.Score, a.Score) })
	return fits[:min(len(fits), most)]
}

// query is a description taken apart.
type query struct {
	words []string
	// kind is the one of the words that says what sort of element is meant, if any does.
	kind string
}

// parse takes the kind from the head of the phrase: "field" in "item field", and "button" in "Edit button for item 3".
func parse(description string) (q query) {
	all, pastHead := words(description), false
	for _, word := range all {
		pastHead = pastHead || prepositions[word]
		if kinds[word] != nil && (q.kind == "" || !pastHead) {
			q.kind = word
		}
		if !fillers[word] && !prepositions[word] {
			q.words = append(q.words, word)
		}
	}
	if len(q.words) == 0 {
		q.words = all
	}
	return q
}

func (c Candidate) score(q query) float64 {
	name, hints, context, value := words(c.Name), words(c.Hints), words(c.Context), words(c.Value)
	// "link" in "Copy link" is a part of the name.
	kindIsName := slices.Contains(name, q.kind)
	var found, wordCount, wanted float64
	for _, word := range name {
		wanted += among(word, q.words) / float64(len(name))
	}
	for _, word := range q.words {
		if word == q.kind && !kindIsName {
			continue
		}
		wordCount++
		if purposes[word] && slices.Contains(hints, word) {
			found, wanted = found+inName, max(wanted, 0.5)
			continue
		}
		found += max(inName*among(word, name), inHints*among(word, hints), inContext*among(word, context), inValue*among(word, value))
	}
	isOfKind := slices.Contains(kinds[q.kind], c.Role)
	switch {
	case wordCount == 0 && isOfKind:
		return wordsShare + kindShare
	case found == 0:
		return 0
	}
	score := wordsShare*found/wordCount + nameShare*wanted
	switch {
	case isOfKind, (q.kind == "" || kindIsName) && !readOnly[c.Role]:
		return score + kindShare
	case q.kind == "" || kindIsName:
		return score + 0.6*kindShare
	case pressed[c.Role] && pressed[kinds[q.kind][0]]:
		return score * asLookAlike
	}
	return score * asOtherKind
}
