package repair

import (
	"math"
	"slices"
)

// A signal is one way in which an old part and a new one agree or differ, from 0 to 1.
type signal int

const (
	always signal = iota
	// What it is called.
	sameName
	bothNamed
	sharedWords
	// What it is called or marked up as. A class of yesterday may be a label of today: that is crossTerms.
	sharedTerms
	rarestTerm
	crossTerms
	// What it is.
	sameKind
	sameTag
	// Where it stands.
	lostOwn
	sameRank
	sameNeighbours
	movedAlong
	samePlace
	sameSize
	// The step's own locators match it.
	located
	signalCount
)

type signals [signalCount]float64

// weights turn signals into the log-odds that the two are one element. docs/repair.md says how they were fitted.
var weights = signals{
	always: -9.8, sameName: 2.9, bothNamed: -3.7, sharedWords: 3.3, sharedTerms: 3.2, rarestTerm: 4.2, crossTerms: 2.7,
	sameKind: 0.8, sameTag: 1.6, lostOwn: -3.1, sameRank: 2, sameNeighbours: 3.7, movedAlong: 2.3, samePlace: 2.8, sameSize: 3.7,
	located: 1.1,
}

// plainOdds multiplies the odds of a part that raises no doubt. It was fitted too.
var plainOdds = 2.0

// The distances, in pixels, at which samePlace and movedAlong have fallen to a third.
const (
	placeScale = 200
	driftScale = 100
)

func (s *signals) score() (sum float64) {
	for i, weight := range weights {
		sum += weight * s[i]
	}
	return sum
}

func when(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}

func (c *comparison) signals(old, fresh int) (s signals) {
	a, b := &c.old[old], &c.fresh[fresh]
	s[always] = 1
	s[sameName] = when(a.Letters == b.Letters && (a.Letters != 0 || (a.Numbers != 0 && a.Numbers == b.Numbers)))
	s[bothNamed] = when(len(a.Words) > 0 && len(b.Words) > 0)
	s[sharedWords] = a.words.overlap(b.words)
	sum, most := a.terms.common(b.terms)
	s[sharedTerms], s[rarestTerm] = min(sum/2, 1), most
	if most > 0 {
		said, _ := a.said.common(b.markup)
		marked, _ := a.markup.common(b.said)
		s[crossTerms] = min(max(said, marked), 1) * (1 - s[sharedWords])
	}
	s[sameKind], s[sameTag] = when(a.Kind == b.Kind && a.Type == b.Type), when(a.Tag == b.Tag)
	s[lostOwn] = a.lostOwn(b.traits)
	s[sameRank] = when(a.Twins > 1 && a.Twins == b.Twins && a.Rank == b.Rank)
	s[sameNeighbours], s[movedAlong] = c.neighbourly(a.traits, b.traits)
	s[samePlace] = nearness(b.Box[0]-a.Box[0], b.Box[1]-a.Box[1], placeScale)
	s[sameSize] = ratio(a.Box[2], b.Box[2]) * ratio(a.Box[3], b.Box[3])
	s[located] = when(old == 0 && fresh == c.own)
	return s
}

func nearness(dx, dy int, scale float64) float64 {
	return math.Exp(-math.Hypot(float64(dx), float64(dy)) / scale)
}

func ratio(a, b int) float64 { return float64(min(a, b)+1) / float64(max(a, b)+1) }

// lostOwn is the share of the words that told it from its twins which do not stand near the other.
func (t *traits) lostOwn(other *traits) float64 {
	lost := 0
	for _, word := range t.Own {
		if !other.Context.has(word) {
			lost++
		}
	}
	return float64(lost) / float64(max(len(t.Own), 1))
}

// neighbourly says how well a part stands where the old one did, beside the nearest parts that both pages have: in the
// order of the document, and on the screen.
func (c *comparison) neighbourly(a, b *traits) (inOrder, onScreen float64) {
	next, found := slices.BinarySearchFunc(c.anchors, a.Order, func(x anchor, order int) int { return x.old.Order - order })
	sides := [2]int{next - 1, next}
	if found {
		sides[1]++
	}
	var fits [2]float64
	for side, at := range sides {
		if at < 0 || at >= len(c.anchors) {
			continue
		}
		old, fresh := c.anchors[at].old, c.anchors[at].fresh
		if was, is := a.Order-old.Order, b.Order-fresh.Order; was*is > 0 {
			fits[side] = 1 / (1 + math.Abs(float64(was-is))/2)
		}
		drift := func(axis int) int { return (b.Box[axis] - fresh.Box[axis]) - (a.Box[axis] - old.Box[axis]) }
		onScreen = max(onScreen, nearness(drift(0), drift(1), driftScale))
	}
	return (fits[0]+fits[1])/4 + max(fits[0], fits[1])/2, onScreen
}
