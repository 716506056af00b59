package repair

import (
	"cmp"
	"slices"
)

const (
	// A print keeps so many parts that are like its element, and so many that stand near it.
	maxLookAlikes = 20
	maxNeighbours = 16
)

// rivalsOf gives the parts that might one day be taken for the given one, and those that say where it stands.
func (l *layout) rivalsOf(own int) []traits {
	c := compare([]traits{l.parts[own].traits}, l)
	others := make([]int, 0, len(l.parts))
	scores := make([]float64, len(l.parts))
	for i, p := range l.parts {
		// What holds it and little else, or is held by it, may become one with it.
		isRelative := l.holds(l.parts[own].core, p.core) || (l.holds(p.core, l.parts[own].core) && p.Pieces <= l.parts[own].Pieces)
		if !isRelative {
			s := c.signals(0, i)
			others, scores[i] = append(others, i), s.score()
		}
	}
	slices.SortStableFunc(others, func(a, b int) int { return cmp.Compare(scores[b], scores[a]) })
	alike := min(len(others), maxLookAlikes)
	near := slices.DeleteFunc(others[alike:], func(i int) bool {
		return l.parts[i].Pieces > 3 || (l.parts[i].Pieces == 0 && !l.parts[i].Kind.isControl())
	})
	slices.SortStableFunc(near, func(a, b int) int { return max(a-own, own-a) - max(b-own, own-b) })
	var rivals []traits
	for _, i := range others[:alike+min(len(near), maxNeighbours)] {
		rivals = append(rivals, l.parts[i].traits)
	}
	return rivals
}
