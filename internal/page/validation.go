package page

import (
	"cmp"
	"fmt"
	"strings"

	"rote/internal/macro"
)

// This file holds the results of Validate, and words them.

const (
	maxSamples    = 10
	maxNearMisses = 5
)

// Validation says what the target of one command matches.
type Validation struct {
	// Command counts from 1 among all commands, those with no target too.
	Command int    `json:"command"`
	Label   string `json:"label"`
	Resolution
	// To is for the target that a drag ends on.
	To *Resolution `json:"to,omitempty"`
}

// Resolution says what one target matches.
type Resolution struct {
	// Matches counts the visible matches or, if there are none, the hidden ones.
	Matches int `json:"matches"`
	// OK reports whether the command can work with them.
	OK   bool   `json:"ok"`
	Note string `json:"note,omitempty"`
	// PerLocator holds the count of each locator, if the target has several.
	PerLocator []int    `json:"perLocator,omitempty"`
	Samples    []Sample `json:"samples"`
	NearMisses []Sample `json:"nearMisses,omitempty"`
}

// Sample is an element, with what tells it from the others.
type Sample struct {
	Tag        string            `json:"tag"`
	Role       string            `json:"role"`
	Name       string            `json:"name"`
	Context    string            `json:"context,omitempty"`
	States     []string          `json:"states,omitempty"`
	Attributes map[string]string `json:"attributes,omitempty"`
	// Locators each match this element alone. Target, if it is set, does so too, and outlasts them.
	Locators []macro.Locator `json:"locators"`
	Target   *macro.Target   `json:"target,omitempty"`
}

// probe and finding are Probe and Finding of ts/page/validate.ts.
type probe struct {
	Target *macro.Target  `json:"target"`
	Many   bool           `json:"many"`
	Type   macro.StepType `json:"type"`

	// mayMiss is set for a command that also works with no match.
	mayMiss bool
	start   *world
	found   finding
	into    *Resolution
}

type finding struct {
	Count, Hidden, PassedOver int
	PerLocator                []int
	Samples, NearMisses       []Sample
	Note, Flaw                string
}

// merge adds what a frame holds. Visible matches take the place of hidden ones.
func (f *finding) merge(other finding) {
	isShown, isOtherShown := f.Count > f.Hidden, other.Count > other.Hidden
	switch {
	case other.Count == 0:
		f.NearMisses = append(f.NearMisses, other.NearMisses...)
	case f.Count == 0 || (isOtherShown && !isShown):
		*f = other
	case isShown == isOtherShown:
		f.Count, f.Hidden, f.Samples = f.Count+other.Count, f.Hidden+other.Hidden, append(f.Samples, other.Samples...)
		for i, count := range other.PerLocator {
			f.PerLocator[i] += count
		}
		f.Note = cmp.Or(f.Note, "the matches are in several frames")
	}
}

// verdict is given how many frames could not be searched.
func (pr *probe) verdict(remoteFrames int) Resolution {
	f := pr.found
	r := Resolution{Matches: f.Count, Samples: append([]Sample{}, f.Samples[:min(len(f.Samples), maxSamples)]...)}
	if len(f.PerLocator) > 1 {
		r.PerLocator = f.PerLocator
	}
	var notes []string
	say := func(holds bool, format string, args ...any) {
		if text := fmt.Sprintf(format, args...); holds {
			notes = append(notes, strings.ToUpper(text[:1])+text[1:]+".")
		}
	}
	say(f.Note != "", "%s", f.Note)
	switch {
	case f.Flaw != "":
		notes = append(notes, f.Flaw+".")
	case f.Count == 0:
		r.OK, r.NearMisses = pr.mayMiss, f.NearMisses[:min(len(f.NearMisses), maxNearMisses)]
		say(f.Note == "", "nothing matches")
		say(pr.mayMiss, "the command allows that, so check its locator against a page that has the element")
		say(remoteFrames > 0, "it may be in a frame whose content is not in the markup")
	case f.Count > 1 && !pr.Many:
		say(true, "the command needs one element: take a sample's target if it has one, or else its locators")
	default:
		r.OK = true
		say(len(r.PerLocator) > 0 && r.PerLocator[0] != f.Count, "the first locator does not find it; a later one does")
	}
	say(f.Hidden > 0, "as this markup is drawn without its style sheets, every match is hidden")
	say(f.PassedOver > 0, "hidden matches that were passed over: %d", f.PassedOver)
	r.Note = strings.Join(notes, " ")
	return r
}

// asTemplate makes a target of the page's fit to go into a command.
func asTemplate(target *macro.Target, frames []string) {
	for ; target != nil; target = target.Within {
		target.HasText = macro.Escape(target.HasText)
		for i := range target.Locators {
			if target.Locators[i].Value = macro.Escape(target.Locators[i].Value); target.Within == nil {
				target.Locators[i].Frame = frames
			}
		}
	}
}
