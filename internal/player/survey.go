package player

import (
	"cmp"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"

	"rote/internal/fault"
	"rote/internal/macro"
	"rote/internal/page"
	"rote/internal/repair"
)

const (
	maxNewLocators = 3
	// wholeLikeness is how much of its old self a page must show to count as whole while it awaits an answer, which
	// may be a long poll's.
	wholeLikeness = 0.9
)

// survey is one look for a lost element.
type survey struct {
	repair.Verdict
	stage page.Stage
	// offers are the candidates that locators can name, likeliest first.
	offers []offer
	solver Solver
	// isDoubted is set when the step's locators match one element, which is not taken for its own.
	isDoubted bool
	// needsPerson is set when the first offer would be taken, were it not risky.
	needsPerson bool
}

// offer is a candidate as a question shows it.
type offer struct {
	page.Element
	Confidence float64  `json:"confidence"`
	Reasons    []string `json:"reasons,omitempty"`
	// Risky is set when only a person may approve it.
	Risky bool `json:"risky,omitempty"`

	target *macro.Target
	mark   repair.Mark
	// isOwn is set for the element that the step's locators match.
	isOwn, isBarred bool
}

func (o offer) String() string {
	text := fmt.Sprintf("the %s %q", o.Role, cmp.Or(o.Name, o.Near))
	if o.Context != "" {
		text += fmt.Sprintf(" (near %q)", o.Context)
	}
	return text
}

// judge is a print or a hint.
type judge interface {
	Judge(*repair.Scene, repair.Need) repair.Verdict
}

func (s *search) judge(target *macro.Target) (judge, Solver) {
	if s.Print != nil {
		return s.Print, ByPrint
	}
	label := s.step.Label
	if s.here().HasDefaultLabel() || s.stance == disproves {
		label = ""
	}
	hint := repair.HintOf(target, label)
	hint.SignsIn = signsIn(s.macro)
	// An element that has never been seen is not missed where it may be absent.
	if hint.IsEmpty() || s.stance == mendsIfThere {
		return nil, ""
	}
	return hint, ByHint
}

// look judges each document in which the element may be, and keeps the result in s.last.
func (s *search) look(loss page.Loss) error {
	s.last = survey{}
	target, err := s.scope().FillTarget(s.step.Target)
	if err != nil {
		return err
	}
	judge, solver := s.judge(target)
	if judge == nil || (s.stance == mendsIfThere && s.wasFound && !s.vigil.IsDoubting()) {
		return nil
	}
	around, err := s.Page.LookAround(s.ctx, target)
	if err != nil {
		return err
	}
	need := needOf(s.step)
	// What a scope or a text picks differs from row to row in all but its kind.
	need.SameRun = s.isFresh || s.step.Target.HasVariables()
	need.WasFound = s.wasFound
	v := likeliest(around, judge, need)
	v.solver = solver
	switch {
	case v.Outcome == repair.Keep:
		s.last = v
		return nil
	case around.ErrorStatus != 0 && (solver == ByHint || v.Likeness < wholeLikeness):
		v.Verdict = repair.Verdict{Why: fmt.Sprintf("the site answered with status %d", around.ErrorStatus)}
	case around.IsFetching && (solver == ByHint || v.Likeness < wholeLikeness):
		v.Verdict = repair.Verdict{Why: repair.StillLoading}
	}
	v.isDoubted = s.vigil.IsDoubting()
	if v.Outcome == repair.Swap || loss == page.LostAtLast {
		err = s.makeOffers(&v, target)
	}
	if err == nil && loss == page.LostAtLast && v.Outcome == repair.Ask && s.stance == mends {
		s.consultModel(&v)
	}
	s.last = v
	return err
}

// likeliest gives the verdict of the document that has the best claim to the element.
func likeliest(around page.Surroundings, judge judge, need repair.Need) survey {
	all := make([]survey, len(around.Stages))
	for i, stage := range around.Stages {
		if all[i] = (survey{Verdict: judge.Judge(stage.Scene, need), stage: stage}); all[i].Outcome == repair.Keep {
			return all[i]
		}
	}
	best := func(v survey) float64 {
		if len(v.Candidates) == 0 {
			return 0
		}
		return v.Candidates[0].Confidence
	}
	slices.SortStableFunc(all, func(a, b survey) int { return cmp.Compare(best(b), best(a)) })
	if len(all) == 0 {
		return survey{}
	}
	if len(all) > 1 && all[1].Outcome == repair.Swap {
		all[0].Outcome, all[0].Why = repair.Ask, "elements in several frames are like it"
	}
	return all[0]
}

func (s *search) makeOffers(v *survey, target *macro.Target) error {
	candidates, own := v.Candidates, -1
	if v.isDoubted && v.stage.Scene != nil && len(v.stage.Located) == 1 {
		own = v.stage.Located[0]
		if !slices.ContainsFunc(candidates, func(c repair.Candidate) bool { return c.Node == own }) {
			candidates = append(candidates, repair.Candidate{Node: own, IsBarred: true})
		}
	}
	for i, c := range candidates {
		found, err := s.Page.Relocate(s.ctx, v.stage, c.Node, target)
		if err != nil {
			return err
		}
		var locators []macro.Locator
		if found != nil {
			locators = s.lasting(found)
		}
		if len(locators) == 0 {
			if i == 0 && v.Outcome == repair.Swap {
				v.Outcome, v.Why = repair.Ask, "no locator finds the element most like it"
			}
			continue
		}
		o := offer{Element: found.Element, Confidence: math.Round(c.Confidence*100) / 100, Reasons: c.Reasons, mark: found.Mark, isOwn: c.Node == own, isBarred: c.IsBarred}
		o.Locators, o.target = locators, &macro.Target{Locators: locators, Within: s.own.Within, HasText: s.own.HasText}
		if o.isOwn {
			o.Reasons = append(o.Reasons, "the step's locators match it")
		}
		if why := s.whyBarred(o); why != "" {
			if o.isBarred = true; i == 0 && v.Outcome == repair.Swap {
				v.Outcome, v.Why = repair.Ask, why
			}
		}
		o.Risky = s.isRisky(o)
		v.offers = append(v.offers, o)
	}
	// The page cannot doubt a disabled element for a step that only reads, but this can.
	if own >= 0 && v.stage.Nodes[own].Disabled && v.Outcome == repair.Swap {
		v.Outcome, v.Why = repair.Ask, "its locators match a disabled element"
	}
	return nil
}

// whyBarred gives what the macro and its history say against an offer.
func (s *search) whyBarred(o offer) string {
	isOffered := func(l macro.Locator) bool {
		return slices.ContainsFunc(o.Locators, func(own macro.Locator) bool { return reflect.DeepEqual(own, l) })
	}
	if slices.ContainsFunc(s.Undone, func(undone *macro.Target) bool { return slices.ContainsFunc(undone.Locators, isOffered) }) {
		return "the repair that leads to the element most like it was undone"
	}
	if s.Print == nil || s.stance != mends || onlyReads(s.step) {
		return ""
	}
	// A wizard that has not gone on still shows the "Next" of its last page.
	for index, other := range s.macro.Steps {
		if other.Target == nil || other.Target.HasVariables() || reflect.DeepEqual(other.Target, s.own) {
			continue
		}
		if known := s.recall(index); known.repair == nil && known.Print.IsSurely(o.mark) && !known.Print.IsSurely(s.Print.Mark) {
			return "the element most like it is that of " + s.macro.Section.Place(index)
		}
	}
	return ""
}

// lasting picks the locators that will find the element for other rows, and on other days.
func (s *search) lasting(found *page.Relocated) []macro.Locator {
	values := s.values()
	isField := found.Element.Tag == "input" || found.Element.Tag == "select" || found.Element.Tag == "textarea"
	readsWords := (s.step.Type == macro.Extract || s.step.Type == macro.ExtractTable) && !isField
	isWordless := readsWords || s.Print.IsNamedByData() || needOf(s.step).ByPlace
	named := slices.DeleteFunc(slices.Clone(found.Named), func(l macro.Locator) bool {
		byWords := l.Kind == macro.ByText || l.Kind == macro.ByRole || l.Kind == macro.ByAria || l.Kind == macro.ByXPath ||
			strings.HasPrefix(l.Value, "[href") || strings.HasPrefix(l.Value, "[title")
		holdsData := l.Kind != macro.ByLabel && repair.HoldsValue(l.Value, values) && (byWords || s.own.HasVariables())
		return (byWords && isWordless) || (l.Kind == macro.ByXPath && s.Print.StandsInData()) || holdsData || s.Page.Mask(l.Value) != l.Value || strings.Contains(l.Value, "***")
	})
	// A place is never a fallback for a name: when the named element has gone, it would find the neighbour.
	if len(named) == 0 {
		return found.Placed[:min(len(found.Placed), 1)]
	}
	return named[:min(len(named), maxNewLocators)]
}

func movedFault(step macro.Step, moved offer) error {
	code := fault.Timeout
	if step.Type == macro.Assert {
		code = fault.AssertionFailed
	}
	failure := fault.New(code, "nothing matches %s, but the page has %s, which seems to be that element under other markup. Give the step a locator that finds it", step.Target, moved)
	failure.Target = step.Target.String()
	return failure
}
