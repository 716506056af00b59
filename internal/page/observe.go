package page

import (
	"context"
	"encoding/json"
	"slices"
	"strconv"
	"time"

	"rote/internal/cdp"
	"rote/internal/fault"
	"rote/internal/outline"
	"rote/internal/snip"
)

// Observation is what a tab showed at one time.
type Observation struct {
	Location
	Lines []outline.Line
	// Unread counts the frames that were still loading, or did not answer.
	Unread int

	top   *world
	moves int
}

// IsOfSamePage reports whether two observations are of one document.
func (v *Observation) IsOfSamePage(other *Observation) bool {
	return other != nil && v.top == other.top
}

// Observe reads the page with its frames or, given a target, only that element.
func (p *Page) Observe(ctx context.Context, q Query) (seen *Observation, err error) {
	err = p.pursue(ctx, q, func(o *op) error {
		seen, err = o.observe(q)
		// A frame gets a moment, as its content is often what the page is for.
		if err == nil && seen.Unread > 0 && time.Since(o.began) < framePatience && !o.isLastTry {
			return errGone
		}
		return err
	})
	return seen, err
}

// Remember keeps an observation of the tab under a key, and gives the one that was kept under it before.
func (p *Page) Remember(key string, seen *Observation) (before *Observation) {
	t := p.tab
	t.mu.Lock()
	defer t.mu.Unlock()
	// One is kept of the whole page, and one of a part.
	slot := &t.remembered[min(len(key), 1)]
	if slot.key == key {
		before = slot.seen
	}
	slot.key, slot.seen = key, seen
	return before
}

func (o *op) observe(q Query) (*Observation, error) {
	top, err := o.topWorld()
	if err != nil {
		return nil, err
	}
	seen := &Observation{top: top}
	about := top.send("about")
	if q.IsEmpty() {
		err = o.readDocument(seen, top, "")
	} else {
		err = o.readPart(seen, q)
	}
	if err != nil {
		return nil, err
	}
	seen.Location, err = resultOf[Location](o, about)
	seen.Location = o.tab.located(seen.Location)
	if t := o.tab; err == nil && q.IsEmpty() {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.latest, seen.moves = seen, t.moves
	}
	return seen, err
}

// observeIfChanged saves reading a page again that has no frames, and has not changed since it was last read.
func (o *op) observeIfChanged() (*Observation, error) {
	t := o.tab
	latest := read(t, func() *Observation {
		if t.latest == nil || len(t.frames) > 1 || t.latest.moves != t.moves || t.latest.top != t.main.world || t.main.isNavigating() {
			return nil
		}
		return t.latest
	})
	if latest != nil {
		if untouched, err := call[bool](o, latest.top, "isUntouched"); untouched || err != nil {
			return latest, err
		}
	}
	return o.observe(Query{})
}

// prepare tells a document what only the debugger can see in it, and gives its frames that are on show.
func (o *op) prepare(w *world) ([]*frame, error) {
	r, err := o.rootsOf(w)
	if err != nil {
		return nil, err
	}
	listeners := deepListeners(w, r)
	if _, err := o.adoptClosedRoots(w, true); err != nil {
		return nil, err
	}
	if err := o.adoptListening(w, listeners); err != nil {
		return nil, err
	}
	return o.shownChildren(w)
}

func (o *op) readDocument(seen *Observation, w *world, place string) error {
	children, err := o.prepare(w)
	if err != nil {
		return err
	}
	quoted, err := o.encodedResult(w.send("outline"))
	if err != nil {
		return err
	}
	var text string
	if err := cdp.Decode(quoted, &text); err != nil {
		return err
	}
	return o.addLines(seen, w, children, json.RawMessage(text), place)
}

func (o *op) readPart(seen *Observation, q Query) error {
	found, err := o.look(q.quarry(), want{Kind: wantLocate})
	if err != nil {
		return err
	}
	children, err := o.prepare(found.world)
	if err != nil {
		return err
	}
	if found, err = o.ask(found.world, found.held(), want{Kind: wantOutline}); err != nil {
		return err
	}
	return o.addLines(seen, found.world, children, found.Value, "")
}

func (o *op) addLines(seen *Observation, w *world, children []*frame, encoded json.RawMessage, outer string) error {
	var lines columns
	if err := cdp.Decode(encoded, &lines); err != nil {
		return err
	}
	if len(lines.Roles) != len(lines.Handles) || len(lines.Words) != len(lines.Handles) {
		return fault.New(fault.Internal, "the page's outline has columns of different lengths")
	}
	seen.Lines = slices.Grow(seen.Lines, len(lines.Handles))
	place := outer
	for i, h := range lines.Handles {
		role, words, more := lines.Roles[i], lines.Words[i], lines.Details[i]
		switch {
		case h != 0:
			seen.Lines = append(seen.Lines, outline.Line{
				Ref: read(o.tab, func() string { return w.refOf(h) }), Role: role, Name: words, Near: more.Near, Value: more.Value,
				States: more.States, Options: more.Options, OptionCount: more.OptionCount, Context: more.Context, Focused: more.Focused, In: place,
			})
		case more.Frame != "":
			if at := slices.IndexFunc(children, func(f *frame) bool { return f.id == more.Frame }); at >= 0 {
				kind := "frame"
				if len(children) > 1 {
					kind += " " + strconv.Itoa(at+1)
				}
				if err := o.readFrame(seen, w, children[at], outline.Place(place, kind, snip.To(words, 40))); err != nil {
					return err
				}
			}
		case role == "dialog":
			place = outline.Place(outer, "dialog", snip.To(words, 40))
		case role == "end":
			place = outer
		default:
			seen.Lines = append(seen.Lines, outline.Line{Role: role, Text: words, In: place})
		}
	}
	return nil
}

func (o *op) readFrame(seen *Observation, outer *world, f *frame, place string) error {
	w, err := o.worldOf(f)
	if err == nil && w.session != outer.session {
		err = o.probe(w)
	}
	if err == nil {
		err = o.readDocument(seen, w, place)
	}
	if isSetback(err) {
		seen.Unread++
		return nil
	}
	return err
}

// Detail describes the elements of some refs in full. It leaves out one that has gone.
func (p *Page) Detail(ctx context.Context, refs []string) ([]Element, error) {
	o := p.begin(ctx, 0)
	elements := []Element{}
	for len(refs) > 0 {
		first := p.tab.findRef(refs[0])
		if first == nil {
			refs = refs[1:]
			continue
		}
		var handles []handle
		p.tab.mu.Lock()
		for ; len(refs) > 0 && first.world.handles[refs[0]] != 0; refs = refs[1:] {
			handles = append(handles, first.world.handles[refs[0]])
		}
		p.tab.mu.Unlock()
		described, err := o.describe(first.world, handles...)
		if err != nil && !isSetback(err) {
			return nil, err
		}
		elements = append(elements, described...)
	}
	return elements, nil
}
