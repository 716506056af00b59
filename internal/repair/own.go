package repair

import "rote/internal/macro"

// This file judges the element that a step's own locators still match, when its mark has changed. It is a decoy, or
// the same element after a redesign, or the same place with other data in it.

func (t *trial) keepsOwn() bool {
	a, b := t.old[0], t.fresh[t.own]
	doubt, isBarred := t.doubt(t.own)
	chance := t.chanceOfOwn()
	switch {
	case t.hasTurnedRisky():
		return false
	case doubt == "" && chance >= t.pairs[0][0].chance && chance >= leastKept:
		return true
	case !isBarred && t.need.Reads && chance >= Sure && len(a.Words.shared(b.Words)) > 0 && !a.Kind.isInput():
		// "Expand" has become "Collapse", which does no harm to read.
		return true
	case a.Kind != b.Kind || a.Shape != b.Shape || (b.SignIn && !a.SignIn):
		return false
	case a.Kind.isInput():
		// A label is never data, though the row that it stands in may be.
		return a.Look == b.Look && (t.need.ByPlace || t.need.SameRun || t.hasNewKin())
	case t.need.ByPlace && (!a.IsButton || a.Look == b.Look):
		return true
	case t.need.SameRun && (a.Look == b.Look || (!a.IsButton && t.isRecord())):
		return true
	}
	return t.holdsOtherData()
}

// hasTurnedRisky keeps a "Delete" that stands where "Edit" stood from passing for other data in the same place.
func (t *trial) hasTurnedRisky() bool {
	a, b := t.old[0], t.fresh[t.own]
	return !t.need.Reads && a.Letters != 0 && a.Letters != b.Letters &&
		macro.SoundsRisky(t.page.nameOf(&t.page.parts[t.own])) && !macro.SoundsRisky(t.fingerprint.Name)
}

// chanceOfOwn counts a part that holds the element, or is held by it, and says the same.
func (t *trial) chanceOfOwn() (chance float64) {
	own := &t.page.parts[t.own]
	for _, o := range t.pairs[0] {
		other := &t.page.parts[o.part]
		if o.part == t.own || (other.Letters == own.Letters && (t.page.holds(own.core, other.core) || t.page.holds(other.core, own.core))) {
			chance += o.chance
		}
	}
	return chance
}

// holdsOtherData reports whether what has changed is what the page shows there, such as a balance or the first result.
func (t *trial) holdsOtherData() bool {
	a, b := t.old[0], t.fresh[t.own]
	kin, _ := t.kin()
	isText := t.need.Reads && !a.Kind.isControl()
	elsewhere := option{part: t.own}
	for _, o := range t.pairs[0] {
		if o.part != t.own && o.chance > elsewhere.chance {
			elsewhere = o
		}
	}
	context := a.context.overlap(b.context)
	switch {
	case isText && kin == 0 && t.isOnlyOfShape():
		return true
	case t.isRivals(t.own):
		return false
	case isText && context >= likely && context > a.context.overlap(t.fresh[elsewhere.part].context)+0.1:
		// Its old text may be in another row by chance, but its caption has stayed.
		return true
	case elsewhere.chance >= likely && t.isPlainlyIt(elsewhere.part):
		// A new entry at the top of a list that is read is its first entry.
		return t.need.Reads && kin > 1 && t.wasFirst() && a.Pieces > 0 && t.isRecord()
	}
	isEntry := t.page.Nodes[t.page.parts[t.own].members[0]].Tag == "li"
	return t.hasNewKin() || (kin == 0 && (!a.IsButton || t.need.Reads)) || (isText && context >= likely && !isEntry)
}

// hasNewKin tells a list of results, whose other entries change too, from a menu, whose other entries stay.
func (t *trial) hasNewKin() bool {
	kin, stayed := t.kin()
	return kin > 0 && stayed*2 < kin
}

func (t *trial) isPlainlyIt(part int) bool {
	doubt, _ := t.doubt(part)
	return doubt == ""
}

// kin counts the rivals of the element's own shape, and those of them that are still on the page as they were.
func (t *trial) kin() (kin, stayed int) {
	for i, rival := range t.old {
		if i == 0 || rival.Shape != t.old[0].Shape || (t.old[0].Kind.isInput() && rival.Look != t.old[0].Look) {
			continue
		}
		kin++
		if t.hasStayed(i, -1) {
			stayed++
		}
	}
	return kin, stayed
}

// hasStayed reports whether a rival is on the page with its old name and row: as the given part or, for -1, as any.
func (t *trial) hasStayed(rival, part int) bool {
	for _, o := range t.pairs[rival] {
		if a, b := t.old[rival], t.fresh[o.part]; o.chance >= 0.3 && (part < 0 || o.part == part) && a.Look == b.Look && a.lostOwn(b.traits) <= 0.5 {
			return true
		}
	}
	return false
}

// isRivals reports whether a part is plainly one of the old page's other elements.
func (t *trial) isRivals(part int) bool {
	for rival := 1; rival < len(t.old); rival++ {
		context := t.fresh[part].context
		if t.hasStayed(rival, part) && t.old[rival].context.overlap(context) >= t.old[0].context.overlap(context)-0.25 {
			return true
		}
	}
	return false
}

func (t *trial) isOnlyOfShape() bool {
	for i, p := range t.fresh {
		if i != t.own && p.Shape == t.fresh[t.own].Shape {
			return false
		}
	}
	return true
}

func (t *trial) wasFirst() bool {
	for _, rival := range t.old[1:] {
		if rival.Shape == t.old[0].Shape && rival.Order < t.old[0].Order && rival.Box[0] == t.old[0].Box[0] {
			return false
		}
	}
	return true
}

// isRecord reports whether the own match is outside the page's menus.
func (t *trial) isRecord() bool {
	for node := t.page.Located[0]; node >= 0; node = t.page.Nodes[node].Parent {
		switch t.page.Nodes[node].Role {
		case "navigation", "banner", "contentinfo", "menu", "menubar", "tablist", "toolbar":
			return false
		}
	}
	return true
}
