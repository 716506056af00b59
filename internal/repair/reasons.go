package repair

import "fmt"

// reasons words the signals that speak for a part, and the one that speaks against it.
func (t *trial) reasons(part int) (reasons []string) {
	s := t.signals(0, part)
	add := func(holds bool, format string, args ...any) {
		if holds {
			reasons = append(reasons, fmt.Sprintf(format, args...))
		}
	}
	a, b := t.old[0], t.fresh[part]
	_, rarestMarkup := a.markup.common(b.markup)
	add(s[sameName] == 1, "it has the same name")
	add(s[sameName] == 0 && s[sharedWords] > 0, "its name shares words with the old one")
	add(s[sameName] == 0 && s[bothNamed] == 1 && s[sharedWords] == 0, "its name is another")
	add(s[crossTerms] >= likely, "the name of one is in the markup of the other")
	add(t.sharesRareKey(part), "it has the same id, test id, field name or link")
	add(s[sameName] == 0 && !t.sharesRareKey(part) && rarestMarkup >= rareTerm, "its markup shares a word that is rare on the page")
	add(s[sameKind] == 1 && a.Kind != Other, "it is the same kind of element")
	add(len(a.Own) > 0 && s[lostOwn] <= likely, "it stands in the same row or card")
	add(s[sameRank] == 1, "it is still number %d of %d look-alikes", a.Rank+1, a.Twins)
	add(s[sameNeighbours] >= likely, "it has the same neighbours")
	add(s[samePlace]*s[sameSize] >= likely, "its place and size are nearly the same")
	add(t.own >= 0 && t.own != part, "the old locator now matches another element")
	return reasons
}
