package repair

import (
	"cmp"
	"math"
	"slices"
)

const (
	// maxOptions is how many parts of the page each old part is paired with, best first.
	maxOptions = 20
	maxRounds  = 200
)

// option is a part of the page that an old part may have become.
type option struct {
	part int
	// odds are those against the old part's having gone, and chance takes the other old parts' claims into account.
	odds, chance float64
}

// options gives each old part its best options. allowed says which parts the step's own element may be.
func (c *comparison) options(allowed func(part int) bool) [][]option {
	all := make([][]option, len(c.old))
	list := make([]option, 0, len(c.fresh))
	for i := range c.old {
		list = list[:0]
		for j := range c.fresh {
			if i > 0 || allowed(j) {
				s := c.signals(i, j)
				list = append(list, option{part: j, odds: math.Exp(s.score())})
			}
		}
		slices.SortStableFunc(list, func(a, b option) int { return cmp.Compare(b.odds, a.odds) })
		all[i] = slices.Clone(list[:min(len(list), maxOptions)])
	}
	return all
}

// pair sets each option's chance, given that two old parts cannot both have become the same new one. So a neighbour
// that has moved into the place of a missing element is not taken for it: its own old self has the better claim.
//
// This is belief propagation for one-to-one matching (Williams and Lau, 2014).
func pair(all [][]option, parts int) {
	claims := make([][]float64, len(all))
	for i := range all {
		claims[i] = make([]float64, len(all[i]))
	}
	claimed := make([]float64, parts)
	for range maxRounds {
		moved := 0.0
		for i, options := range all {
			total := 1.0
			for k := range options {
				o := &options[k]
				o.chance = o.odds / (1 + max(claimed[o.part]-claims[i][k], 0))
				total += o.chance
			}
			for k := range options {
				o := &options[k]
				claim := o.odds / max(total-o.chance, 1)
				moved = max(moved, math.Abs(claim-claims[i][k])/(1+claim))
				claimed[o.part] += claim - claims[i][k]
				claims[i][k], o.chance = claim, o.chance/total
			}
		}
		if moved < 1e-3 {
			return
		}
	}
}

func byChance(a, b option) int { return cmp.Compare(b.chance, a.chance) }
