package repair

import (
	"slices"
	"strings"
	"sync"

	"rote/internal/lazy"
)

// This file holds the rules that no score overrides. Each stands for a way in which the best fit is the wrong element.

const (
	// A page is the old one if it has so many of its words: fewer at the same address, more at another.
	leastLikeness      = 0.2
	leastLikenessMoved = 0.6
	leastPageWords     = 6
	// rareTerm is the weight of a word that three elements have at most.
	rareTerm = 0.57
)

// doubt says why a part must not be taken for the element, whatever its chance. A second opinion may lift a doubt
// that is only about words.
func (t *trial) doubt(part int) (why string, isBarred bool) {
	a, b := t.old[0], t.fresh[part]
	node := t.page.Nodes[t.page.parts[part].core]
	switch {
	case node.Hidden && part != t.own && slices.ContainsFunc(t.page.parts[part].members, t.page.isLocated):
		return "it is there, but hidden", true
	case b.SignIn && !a.SignIn && !slices.ContainsFunc(t.old, profile.isPassword):
		return "the element most like it is in a sign-in form", true
	case !t.isSameTwin(part):
		return "it had look-alikes, and the one most like it stands among other words", true
	case t.need.SameWords && (a.Letters != b.Letters || a.Numbers != b.Numbers):
		return "the element most like it says something else", true
	case !t.need.Reads && a.Letters != 0 && len(a.Words.shared(denials())) != len(b.Words.shared(denials())):
		return "the element most like it may say the opposite", true
	case t.isOtherNumber(part):
		return "the element most like it has another number in its name", true
	case !t.isCalledAlike(part), t.need.WasFound && part != t.own && a.Look != b.Look:
		return "the element most like it is called something else", false
	case t.isOneOfHeirs(part):
		return "several new elements have its name in theirs", false
	}
	return "", false
}

func (p profile) isPassword() bool { return p.Type == digest("password") }

func (l *layout) isLocated(node int) bool { return slices.Contains(l.Located, node) }

// isSameTwin keeps Ben's Edit button from passing for Ana's.
func (t *trial) isSameTwin(part int) bool {
	a, b := t.old[0], t.fresh[part]
	isInLikeRow := func(rival profile) bool { return rival.Look == a.Look && rival.Shape == a.Shape }
	switch {
	case !slices.ContainsFunc(t.old[1:], isInLikeRow) || t.sharesRareKey(part):
		return true
	case len(a.Own) > 0 && t.need.Reads:
		return a.lostOwn(b.traits) < 0.75
	case len(a.Own) > 0:
		return a.lostOwn(b.traits) < 0.4
	}
	return a.Twins == b.Twins && a.Rank == b.Rank
}

// denials turn a name into its opposite, and leave all its words in it.
var denials = sync.OnceValue(func() bag {
	return bagOf("not don dont never without cancel undo stop nicht kein keine ohne pas sans non senza sin no não sem niet zonder не без 不")
})

// isOtherNumber keeps "Invoice 1002" from passing for "Invoice 1001". What a step only reads may be a count.
func (t *trial) isOtherNumber(part int) bool {
	a, b := t.old[0], t.fresh[part]
	if part == t.own || a.Numbers == b.Numbers || a.Numbers == 0 || b.Numbers == 0 {
		return false
	}
	return !t.need.Reads || slices.ContainsFunc(t.old[1:], func(rival profile) bool {
		return a.Letters != 0 && rival.Letters == a.Letters && rival.Numbers != a.Numbers && rival.Shape == a.Shape
	})
}

// isOneOfHeirs reports whether the element has been split, as "Name" is into "First name" and "Last name".
func (t *trial) isOneOfHeirs(part int) bool {
	a, b := t.old[0], t.fresh[part]
	if !a.Kind.isControl() || len(a.Words) == 0 || len(b.Words) <= len(a.Words) || (t.need.Reads && !a.changesThings()) {
		return false
	}
	bearers := func(all []profile) (count int) {
		for _, p := range all {
			if (p.Kind == a.Kind || p.Kind == b.Kind) && len(a.Words.without(p.Words)) == 0 {
				count++
			}
		}
		return count
	}
	return bearers(t.fresh) > bearers(t.old)
}

// sharesRareKey reports whether a part has an id, test id, field name or link that only the element had.
func (t *trial) sharesRareKey(part int) bool {
	return slices.ContainsFunc(t.old[0].Keys.shared(t.fresh[part].Keys), func(key token) bool {
		return !slices.ContainsFunc(t.old[1:], func(rival profile) bool { return rival.Keys.has(key) && rival.isLeaf() })
	})
}

// isCalledAlike keeps a place from deciding alone: a new field where the old one stood is still another field.
func (t *trial) isCalledAlike(part int) bool {
	a, b := t.old[0], t.fresh[part]
	s := t.signals(0, part)
	shared := len(a.Words.shared(b.Words))
	// A link may do as much as a button, so it is harmless only to read.
	isHarmless := t.need.Reads && !a.changesThings() && !b.changesThings()
	switch {
	case t.sharesRareKey(part):
		return true
	case s[bothNamed] == 0:
		return (isHarmless && len(a.Words) == 0) || s[sameName] == 1 || a.Look == b.Look || t.sharesOwnTerm(part) || t.isToldByRank(part)
	case a.Kind.isInput() && a.Numbers != b.Numbers && a.Numbers != 0 && b.Numbers != 0:
		return false
	case s[sameName] == 1 || shared == min(len(a.Words), len(b.Words)):
		return true
	case a.IsCaptioned != b.IsCaptioned:
		return a.markup.overlap(b.terms) > 0 && t.sharesOwnTerm(part) && shared == 0
	}
	// "Approve request" and "Reject request" are half the same.
	return isHarmless && (shared > 0 || s[crossTerms] >= rareTerm)
}

// isToldByRank reports whether both are fields that nothing but their rank tells from the others.
func (t *trial) isToldByRank(part int) bool {
	a, b := t.old[0], t.fresh[part]
	s := t.signals(0, part)
	return a.Kind.isInput() && len(a.Words)+len(b.Words)+len(a.Keys)+len(b.Keys) == 0 && s[sameKind] == 1 && s[sameRank] == 1 && s[sameNeighbours] == 1
}

// sharesOwnTerm reports whether a part has a word, in its name or markup, that the element had and few others of its
// kind had. The pencil and the bin of one toolbar share only what all its buttons have.
func (t *trial) sharesOwnTerm(part int) bool {
	a := t.old[0]
	others := slices.DeleteFunc(slices.Clone(t.old), func(p profile) bool { return p.Kind != a.Kind || p.Look == a.Look || !p.isLeaf() })
	b := t.fresh[part]
	return slices.ContainsFunc(a.terms.tokens.shared(b.terms.tokens).without(stockTerms().without(union(a.Words, b.Words))), func(term token) bool {
		lacking := slices.DeleteFunc(slices.Clone(others), func(p profile) bool { return p.terms.tokens.has(term) })
		return len(lacking)*5 >= len(others)*4
	})
}

// likeness is the share of the old page's words that this one has.
func (t *trial) likeness() float64 {
	words := map[token]bool{}
	for _, p := range t.fresh {
		for _, word := range p.Words {
			words[word] = true
		}
	}
	found := slices.DeleteFunc(slices.Clone(t.fingerprint.Page), func(word token) bool { return !words[word] })
	if len(t.fingerprint.Page) < leastPageWords {
		return 1
	}
	return float64(len(found)) / float64(len(t.fingerprint.Page))
}

// whyElsewhere says why the page is not the one of the print, or not yet.
func (t *trial) whyElsewhere(likeness float64) string {
	host, address := addressOf(t.page.URL)
	switch {
	case t.page.IsBusy() && !t.fingerprint.Busy:
		return StillLoading
	case host != t.fingerprint.Host:
		return "the page is on another site than in earlier runs"
	case likeness < leastLikeness, address != t.fingerprint.Address && (likeness < leastLikenessMoved || len(t.fingerprint.Page) < leastPageWords):
		return "this seems to be another page than in earlier runs"
	}
	return ""
}

// StillLoading is the reason not to repair on a page that is not whole.
const StillLoading = "the page is still loading"

var (
	busyClass = lazy.Regexp(`(?i)(^|[\s_-])(spinner|skeleton|loader|loading)($|\s|-(border|grow|icon|indicator|overlay))`)
	busyText  = lazy.Regexp(`(?i)^(loading|please wait)\b.{0,30}(\.\.\.|…)$|^loading$`)
)

// IsBusy reports whether the page shows that it is loading.
func (s *Scene) IsBusy() bool {
	return slices.ContainsFunc(s.Nodes, func(n Node) bool {
		isPicture := n.Tag == "img" || strings.Contains(n.Class, "lazy")
		return !n.Hidden && !isPicture && (n.Busy || busyClass().MatchString(n.Class) || busyClass().MatchString(n.ID) || busyText().MatchString(n.Text))
	})
}
