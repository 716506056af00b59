package repair

import "slices"

// anchorChance is how sure a pair must be for other parts to be placed by it.
const anchorChance = 0.8

// profile is a part's traits, weighed by how rare they are. said is its words, weighed as terms.
type profile struct {
	*traits
	words, said, markup, terms, context weighed
}

// comparison sets the parts of a print, its own element first, against those of a page.
type comparison struct {
	old, fresh []profile
	// anchors are in the old page's order.
	anchors []anchor
	// own is the part that the step's locators match, or -1.
	own int
}

// anchor is one part on both pages.
type anchor struct{ old, fresh *traits }

func compare(old []traits, page *layout) *comparison {
	fresh := make([]traits, len(page.parts))
	for i := range page.parts {
		fresh[i] = page.parts[i].traits
	}
	// A group repeats the words of what it holds, which makes them no commoner.
	leafWords := func(t *traits) bag {
		if t.isLeaf() {
			return t.Words
		}
		return nil
	}
	words := commoner(old, fresh, leafWords)
	terms := commoner(old, fresh, func(t *traits) bag { return union(leafWords(t), t.Markup) })
	for _, term := range stockTerms() {
		terms[term] = max(terms[term], stockCount)
	}
	contexts := commoner(old, fresh, func(t *traits) bag { return t.Context })
	profiles := func(all []traits) []profile {
		list := make([]profile, len(all))
		for i := range all {
			t := &all[i]
			list[i] = profile{t, words.weigh(t.Words), terms.weigh(t.Words), terms.weigh(t.Markup), terms.weigh(union(t.Words, t.Markup)), contexts.weigh(t.Context)}
		}
		return list
	}
	return &comparison{old: profiles(old), fresh: profiles(fresh), own: page.own()}
}

// commoner counts each token on the page that has it more often.
func commoner(old, fresh []traits, of func(*traits) bag) rarity {
	before, now := rarity{}, rarity{}
	for i := range old {
		before.count(of(&old[i]))
	}
	for i := range fresh {
		now.count(of(&fresh[i]))
	}
	for t, count := range before {
		now[t] = max(now[t], count)
	}
	return now
}

// match gives each old part its options, likeliest first. It pairs twice: the pairs that are plain in the first round
// are the fixed points by which the rest are placed in the second.
func (c *comparison) match(allowed func(part int) bool) [][]option {
	all := c.options(allowed)
	pair(all, len(c.fresh))
	c.anchor(all)
	all = c.options(allowed)
	pair(all, len(c.fresh))
	for _, options := range all {
		slices.SortStableFunc(options, byChance)
	}
	return all
}

func (c *comparison) anchor(all [][]option) {
	for i, options := range all {
		for _, o := range options {
			if o.chance > anchorChance && c.old[i].isLeaf() {
				c.anchors = append(c.anchors, anchor{c.old[i].traits, c.fresh[o.part].traits})
			}
		}
	}
	slices.SortFunc(c.anchors, func(a, b anchor) int { return a.old.Order - b.old.Order })
}
