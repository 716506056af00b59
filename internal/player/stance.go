package player

import (
	"regexp"
	"slices"
	"strings"

	"rote/internal/macro"
	"rote/internal/repair"
)

// stance says what a step does about an element that is not where it was.
type stance int

const (
	// leaves is for a step with no element, or with many.
	leaves stance = iota
	// mends repairs the step, or asks.
	mends
	// mendsIfThere is for a step whose element may be absent. It is repaired only when plainly there.
	mendsIfThere
	// proves is for an assertion. It fails, and offers the candidates.
	proves
	// disproves is for a step that wants its element gone. It asks when the element seems only to have moved.
	disproves
)

func stanceOf(step macro.Step) stance {
	kind := assertionOf(step)
	switch {
	case step.Target == nil || step.Type == macro.ExtractList || kind == macro.AssertCount || kind == macro.AssertElements || step.Options.What == "count":
		return leaves
	case kind == macro.AssertNotExists || (step.Type == macro.WaitFor && step.Value == "hidden"):
		return disproves
	case step.Type == macro.Assert:
		return proves
	case step.Options.Optional || step.Options.IgnoreError || step.Type == macro.If || step.Type == macro.While:
		return mendsIfThere
	}
	return mends
}

func assertionOf(step macro.Step) macro.AssertKind {
	if step.Type != macro.Assert {
		return ""
	}
	assertion, _ := macro.ParseAssertion(step.Value)
	return assertion.Kind
}

// isNamedByData reports whether the row's data, or a count, picks the element. That it is missing then says
// something of the data, and no other element will do.
func isNamedByData(target *macro.Target) bool {
	return target.Nth != nil || (&macro.Target{Locators: target.Locators}).HasVariables()
}

var (
	readers = []macro.StepType{macro.Extract, macro.ExtractInfo, macro.ExtractTable, macro.WaitFor, macro.Assert, macro.If, macro.While, macro.AIDecide, macro.Scroll, macro.ScrollTo, macro.Frame}

	kindsFor = map[macro.StepType][]repair.Kind{
		macro.Type:   {repair.Field},
		macro.Select: {repair.Choice, repair.Field},
		macro.Check:  {repair.Toggle, repair.Press},
		macro.Upload: {repair.File, repair.Press},
		macro.Frame:  {repair.Frame},
	}

	byPlace = regexp.MustCompile(`:(first|last)-(child|of-type)|:nth-(last-)?child\(1\)|last\(\)|^\(.*\)\[1\]|^//(\w+/+)?(tr|li|article)\[1\]`)
	byState = regexp.MustCompile(`[.\[]|:[^n]|:not`)
)

func onlyReads(step macro.Step) bool { return slices.Contains(readers, step.Type) }

func needOf(step macro.Step) repair.Need {
	isAboutPresence := stanceOf(step) != mends || step.Type == macro.WaitFor
	return repair.Need{
		Kinds: kindsFor[step.Type], Reads: onlyReads(step), SameWords: isAboutPresence,
		ByPlace: slices.ContainsFunc(step.Target.Locators, func(l macro.Locator) bool {
			return (l.Kind == macro.ByCSS || l.Kind == macro.ByXPath) && byPlace.MatchString(l.Value)
		}),
	}
}

// mayTestState reports whether a locator may match nothing though its element is there, as ".row.selected" does.
func mayTestState(target *macro.Target) bool {
	return slices.ContainsFunc(target.Locators, func(l macro.Locator) bool {
		return (l.Kind == macro.ByCSS && byState.MatchString(l.Value)) || (l.Kind == macro.ByXPath && strings.Contains(l.Value, "@"))
	})
}

var saysPassword = regexp.MustCompile(`(?i)passw|pwd|secret\.`)

func signsIn(m *macro.Macro) bool {
	return slices.ContainsFunc(m.Steps, func(s macro.Step) bool {
		return s.Type == macro.Type && saysPassword.MatchString(s.Label+s.Value+s.Target.String())
	})
}
