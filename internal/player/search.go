package player

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"time"

	"rote/internal/macro"
	"rote/internal/page"
	"rote/internal/repair"
)

// maxLooks bounds the times that one try of a step looks around and takes it up again at once.
const maxLooks = 4

// search is one try at a step: it runs the step and, where the element is not as it was, looks for it.
type search struct {
	*flow
	knowledge
	// step has the target that is in use, and own is the one in the macro.
	step   macro.Step
	own    *macro.Target
	stance stance
	vigil  *page.Vigil
	// made is a repair that has not yet worked.
	made *Repair
	// isData is set when the element was judged to differ from its print only in data.
	isData bool
	// last is the latest look at the page.
	last survey
}

func (f *flow) newSearch(step macro.Step) *search {
	s := &search{flow: f, step: step, own: step.Target, stance: stanceOf(step)}
	if step.Target == nil {
		return s
	}
	if s.knowledge = f.recall(f.at); s.repair != nil {
		s.step.Target = s.repair.New
	}
	if isNamedByData(s.step.Target) {
		s.stance = leaves
	}
	s.beginVigil(s.Print.Expected())
	return s
}

func (s *search) beginVigil(expect repair.Mark) {
	if s.stance == leaves {
		return
	}
	// A text that is asserted is proof enough of its element.
	if s.stance == disproves || assertionOf(s.step).ReadsText() {
		expect = repair.Mark{}
	}
	wantsLook := s.made != nil || s.Print.WantsLook()
	s.vigil = &page.Vigil{Expect: expect, Portray: wantsLook && !s.IsLive, Impatient: s.stance == mends}
}

// run gives a *lost when the element was not found, and nothing may stand in for it.
func (s *search) run() error {
	if s.vigil == nil {
		return s.perform(s.step)
	}
	defer s.Page.Keep(nil)
	for looks := 0; ; {
		s.takePictures()
		s.Page.Keep(s.vigil)
		err := s.perform(s.step)
		loss := s.vigil.Loss
		if s.stance == disproves && err == nil {
			return s.vetAbsence()
		}
		if loss == page.NotLost {
			return err
		}
		s.Page.Keep(nil)
		began := time.Now()
		if lookErr := s.look(loss); lookErr != nil {
			return lookErr
		}
		if looks < maxLooks && s.goesOn(loss) {
			looks++
			continue
		}
		if loss == page.LostAtLast {
			return s.giveUp(err)
		}
		if s.last.needsPerson && loss == page.LostWhenQuiet {
			return s.giveUp(err)
		}
		if loss == page.LostWhenQuiet {
			s.vigil.Relook(time.Since(began))
		}
	}
}

// goesOn acts on the latest look, and reports whether the step has an element to go on with.
func (s *search) goesOn(loss page.Loss) bool {
	switch v := &s.last; {
	case v.Outcome == repair.Keep:
		s.isData = s.isData || v.IsData
		s.vigil.Expect, s.vigil.Portray = s.Print.Admitting(v.stage.Mark), !s.IsLive
		return true
	// In a test no one can settle a doubt, which would then fail it for ever. Its assertions are the judge.
	case s.director != nil && loss == page.LostAtLast && len(v.offers) > 0 && v.offers[0].isOwn && !s.isRisky(v.offers[0]):
		s.warn(fmt.Sprintf("its locator now finds %s, which differs from what it found before", v.offers[0]))
		s.take(v.offers[0], v.solver)
		return true
	case v.Outcome != repair.Swap || loss == page.Doubted || (s.stance != mends && s.stance != mendsIfThere):
		return false
	case s.stance == mendsIfThere && (mayTestState(s.step.Target) || s.wasFound):
		return false
	case s.isRisky(v.offers[0]):
		v.needsPerson = true
		return false
	default:
		s.take(v.offers[0], v.solver)
		return true
	}
}

// take has the step use an offered element from its next try on.
func (s *search) take(o offer, solver Solver) {
	if o.isOwn {
		s.isData = true
		s.beginVigil(s.Print.Admitting(o.mark))
		s.vigil.Portray = !s.IsLive
		return
	}
	s.mend(&Repair{New: o.target, Solver: solver, Confidence: o.Confidence, Reasons: o.Reasons, IsRisky: s.isRisky(o)}, s.Print.Steady(o.mark))
}

func (s *search) mend(made *Repair, expect repair.Mark) {
	made.Macro, made.Index, made.Old, made.Before = s.macro, s.at, s.own, s.Print
	// Such a target means another element in each row, and an answer was for this one.
	made.IsForOneRow = (&macro.Target{Locators: s.own.Locators}).HasVariables() && !(&macro.Target{Locators: made.New.Locators}).HasVariables()
	s.made, s.step.Target = made, made.New
	s.beginVigil(expect)
}

// isRisky reports whether only a person may send the step to that element.
func (s *search) isRisky(o offer) bool {
	return s.isRiskyStep() || (!onlyReads(s.step) && (macro.SoundsRisky(o.Name+" "+o.Near) || macro.Step{Target: o.target}.IsRisky()))
}

func (s *search) isRiskyStep() bool {
	if onlyReads(s.step) {
		return s.step.Options.Risky || macro.SoundsRisky(s.step.Label)
	}
	return s.here().IsRisky() || s.step.IsRisky() || (s.Print != nil && macro.SoundsRisky(s.Print.Name))
}

// lost is the error of a step that has given its element up.
type lost struct {
	error
	survey
}

func (l *lost) Unwrap() error { return l.error }

func (s *search) giveUp(err error) error {
	v := s.last
	switch {
	case s.stance != mendsIfThere || v.needsPerson:
		return &lost{err, v}
	case len(v.offers) > 0 && (v.Outcome == repair.Swap || v.isDoubted):
		s.warn(fmt.Sprintf("its element was taken for absent, though the page has %s", v.offers[0]))
	}
	if v.isDoubted {
		return page.ErrAbsent
	}
	return err
}

// vetAbsence keeps a locator that a redesign has broken from proving that its element has gone.
func (s *search) vetAbsence() error {
	if s.vigil.Found {
		if fingerprint := s.portrait(); fingerprint != nil {
			s.Print = fingerprint
			if err := s.look(page.LostAtLast); err != nil {
				return err
			}
			fingerprint.Lingers = s.last.Outcome == repair.Swap
			s.note(fingerprint, nil)
			s.vigil.Scene = nil
		}
		return nil
	}
	// Another step of the macro may know the element.
	for index, other := range s.macro.Steps {
		if index != s.at && reflect.DeepEqual(other.Target, s.own) {
			known := s.recall(index)
			s.wasFound = s.wasFound || (known.wasFound && known.repair == nil)
			if !mayTestState(s.own) || known.repair != nil {
				s.Print = cmp.Or(s.Print, known.Print)
			}
		}
	}
	if s.wasFound || (s.Print != nil && s.Print.Lingers) || (s.Print == nil && mayTestState(s.own) && !namesOnly(s.own)) {
		return nil
	}
	if err := s.look(page.LostAtLast); err != nil || s.last.Outcome != repair.Swap {
		return err
	}
	s.last.Why = ""
	return &lost{movedFault(s.step, s.last.offers[0]), s.last}
}

func namesOnly(target *macro.Target) bool {
	return slices.ContainsFunc(target.Locators, func(l macro.Locator) bool { return l.Kind != macro.ByCSS && l.Kind != macro.ByXPath })
}

// portrait gives the print of the element that the step has found, if one was taken.
func (s *search) portrait() *repair.Print {
	if s.vigil == nil || s.vigil.Scene == nil {
		return nil
	}
	values := s.values()
	for _, node := range s.vigil.Scene.Nodes {
		// A secret that a page could hold by chance, such as a PIN, comes unmasked.
		if node.Text != "" && s.Page.MaskSecrets(node.Text) != node.Text {
			values = append(values, node.Text)
		}
	}
	fingerprint := repair.Take(s.vigil.Scene, values)
	if fingerprint == nil {
		return nil
	}
	fingerprint.Name = s.Page.Mask(fingerprint.Name)
	if s.made != nil {
		return fingerprint.Moved(s.Print)
	}
	return fingerprint.After(s.Print, s.isData || s.isFresh)
}

// succeeded keeps what the step has shown.
func (s *search) succeeded() {
	if s.own == nil {
		return
	}
	fingerprint := s.portrait()
	if s.vigil != nil && s.vigil.Found && !s.wasFound {
		s.Memory.change(s.here(), func(k *knowledge) { k.wasFound = true })
	}
	if s.made != nil {
		s.log(fmt.Sprintf("%s was repaired: %s in place of %s", s.place, s.made.New, s.own))
		s.share(s.made, fingerprint)
		delete(s.findings, s.here())
		if s.made.IsForOneRow {
			return
		}
	}
	s.note(fingerprint, cmp.Or(s.made, s.repair))
}

func asLost(err error) *lost {
	l, _ := errors.AsType[*lost](err)
	return l
}
