package teach

import (
	"slices"

	"rote/internal/macro"
)

// Target gives a target for an element that a person has picked for a step. A step that has a scope of its own gets
// locators that hold in any row, where the element stands in one.
func (l *Lesson) Target(isScoped bool) *macro.Target {
	var none columns
	if !isScoped || l.Row == nil {
		return none.target(l)
	}
	return &macro.Target{Locators: none.locators(slices.Concat(l.Row.Locators, l.Locators))}
}
