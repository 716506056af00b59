package page

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"rote/internal/macro"
	"rote/internal/rank"
)

// Survey is a page as an agent needs to know it in order to write steps.
type Survey struct {
	Location
	Text     string    `json:"text"`
	Elements []Element `json:"elements"`
	// Total counts the usable elements, listed or not.
	Total     int  `json:"totalElements"`
	Truncated bool `json:"truncated"`
}

// Survey lists the usable elements of the page and its frames.
func (p *Page) Survey(ctx context.Context, maxElements, textChars int) (survey Survey, err error) {
	err = p.inDocument(ctx, 0, func(o *op, top *world) error {
		survey = Survey{Elements: []Element{}}
		if survey.Location, err = o.location(); err != nil {
			return err
		}
		survey.Location = o.tab.located(survey.Location)
		return o.inEveryFrame(top, func(w *world) error {
			part, err := call[struct {
				Text     string
				Total    int
				Elements []Element
			}](o, w, "survey", maxElements-len(survey.Elements), textChars-utf8.RuneCountInString(survey.Text))
			if err == nil {
				err = o.qualify(w, part.Elements)
			}
			if err != nil {
				return err
			}
			for i := range part.Elements {
				part.Elements[i].Bounds = nil
			}
			survey.Text = strings.TrimSpace(survey.Text + "\n" + part.Text)
			survey.Elements, survey.Total = append(survey.Elements, part.Elements...), survey.Total+part.Total
			return nil
		})
	})
	survey.Truncated = survey.Total > len(survey.Elements)
	return survey, err
}

// inEveryFrame visits a document and the frames that are on show in it. A frame that goes meanwhile is left out.
func (o *op) inEveryFrame(top *world, visit func(*world) error) error {
	if _, err := o.prepare(top); err != nil {
		return err
	}
	inner, unsure, err := o.innerWorlds(top)
	if err != nil {
		return err
	}
	if unsure && o.timeout-o.left() < framePatience {
		return &setback{status: loading, seen: "a frame is still loading"}
	}
	if err := visit(top); err != nil {
		return err
	}
	for _, w := range inner {
		if _, err = o.prepare(w); err == nil {
			err = visit(w)
		}
		if err != nil && !isSetback(err) {
			return err
		}
	}
	return nil
}

// Match is an element that fits a description.
type Match struct {
	// Score runs from 0 to 1.
	Score float64 `json:"score"`
	Element
}

// findPatience is ample for a very large page, as Find has no timeout that could be raised.
const findPatience = 30 * time.Second

// Find gives the elements that best fit a plain description, such as "email field".
func (p *Page) Find(ctx context.Context, description string, most int) (matches []Match, err error) {
	type summary struct {
		rank.Candidate
		Handle handle
	}
	err = p.inDocument(ctx, findPatience, func(o *op, top *world) error {
		var candidates []rank.Candidate
		var places []sighting
		if err := o.inEveryFrame(top, func(w *world) error {
			summaries, err := call[[]summary](o, w, "summaries")
			for _, one := range summaries {
				candidates, places = append(candidates, one.Candidate), append(places, sighting{answer: answer{Handle: one.Handle}, world: w})
			}
			return err
		}); err != nil {
			return err
		}
		matches = []Match{}
		for _, fit := range rank.Best(description, candidates, most) {
			described, err := o.describe(places[fit.Index].world, places[fit.Index].Handle)
			if err != nil {
				return err
			}
			for _, element := range described {
				matches = append(matches, Match{fit.Score, element})
			}
		}
		return nil
	})
	return matches, err
}

// Resolve describes the one element that a query means, hidden or not.
func (p *Page) Resolve(ctx context.Context, q Query) (element Element, err error) {
	err = p.pursue(ctx, q, func(o *op) error {
		wanted := q.quarry()
		wanted.hidden = true
		found, err := o.look(wanted, want{Kind: wantLocate})
		if err != nil {
			return err
		}
		described, err := o.describe(found.world, found.Handle)
		if len(described) == 0 {
			return cmp.Or(err, error(errGone))
		}
		element = described[0]
		return err
	})
	return element, err
}

// describe leaves out an element that has left the page.
func (o *op) describe(w *world, handles ...handle) ([]Element, error) {
	elements, err := call[[]Element](o, w, "describe", handles)
	if err != nil {
		return nil, err
	}
	elements = slices.DeleteFunc(elements, func(e Element) bool { return e.Tag == "" })
	return elements, o.qualify(w, elements)
}

// qualify makes what a document has said of elements fit for an agent: each has a ref and its bounds in the tab,
// and its locators name its frame and are no templates.
func (o *op) qualify(w *world, elements []Element) error {
	if len(elements) == 0 {
		return nil
	}
	chain, err := o.frameChain(w)
	if err != nil {
		return err
	}
	boxes := make([]Box, len(elements))
	for i, element := range elements {
		boxes[i] = *element.Bounds
	}
	around, err := o.worldsAround(w)
	for i := 1; err == nil && i < len(around); i++ {
		boxes, err = call[[]Box](o, around[i], "outerBoxes", around[i-1].frame.id, boxes)
	}
	if err != nil {
		return err
	}
	o.tab.mu.Lock()
	defer o.tab.mu.Unlock()
	for i := range elements {
		e, box := &elements[i], boxes[i]
		e.Ref, e.Handle = w.refOf(e.Handle), 0
		e.Bounds = &Box{math.Round(box.X), math.Round(box.Y), math.Round(box.Width), math.Round(box.Height)}
		for at, locator := range e.Locators {
			e.Locators[at].Value, e.Locators[at].Frame = macro.Escape(locator.Value), chain
		}
	}
	return nil
}

// frameChain gives a selector for each frame on the way from the top page to a document.
func (o *op) frameChain(w *world) (chain []string, err error) {
	around, err := o.worldsAround(w)
	for i := 1; err == nil && i < len(around); i++ {
		var selector string
		if selector, err = call[string](o, around[i], "frameSelector", around[i-1].frame.id); err == nil && selector == "" {
			err = &setback{status: hidden, seen: "its frame is hidden"}
		}
		chain = slices.Insert(chain, 0, macro.Escape(selector))
	}
	return chain, err
}
