package page

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"time"
)

// hiddenGrace is how long an element gets to show, before it is read as it is. Text is often put in as it shows.
const hiddenGrace = time.Second

// elementState is what an assertion can ask about.
type elementState struct {
	Element string
	// Texts and Values each hold the ways in which the one thing may be written.
	Texts, Values    []string
	Secret, Disabled bool
	// Checked is nil for an element that cannot be ticked.
	Checked *bool
}

// Read gives an element's "text" (the default), "value", "html", or an attribute.
func (p *Page) Read(ctx context.Context, q Query, attr string) (text string, err error) {
	err = p.pursue(ctx, q, func(o *op) error {
		element := q.quarry()
		element.hidden = !q.Optional && (o.isLastTry || time.Since(o.began) > hiddenGrace)
		found, err := o.look(element, want{Kind: wantRead, Attr: cmp.Or(attr, "text")})
		text = valueOf[string](found)
		return err
	})
	return text, err
}

// ReadList is Read for every visible match. It waits for the first.
func (p *Page) ReadList(ctx context.Context, q Query, attr string) (texts []string, err error) {
	err = p.pursue(ctx, q, func(o *op) error {
		all, err := o.lookAll(q.Target, want{Kind: wantList, Attr: cmp.Or(attr, "text")})
		texts = nil
		for _, found := range all {
			texts = append(texts, valueOf[[]string](found)...)
		}
		return err
	})
	return texts, err
}

// ReadTable gives a table or grid as a JSON list with one object for each row.
func (p *Page) ReadTable(ctx context.Context, q Query) (rows json.RawMessage, err error) {
	err = p.pursue(ctx, q, func(o *op) error {
		found, err := o.look(q.quarry(), want{Kind: wantTable})
		rows = found.Value
		return err
	})
	return rows, err
}

// count gives the number of visible matches. It is a setback when there are none and a frame could not be searched.
func (o *op) count(q Query) (int, *setback, error) {
	all, err := o.lookAll(q.Target, want{Kind: wantCount})
	if miss, ok := errors.AsType[*setback](err); ok && miss.isAbsence() {
		if miss.unsure && !o.isLastTry && time.Since(o.began) < requestPatience {
			return 0, nil, &setback{status: loading, seen: "a frame is still loading"}
		}
		return 0, miss, nil
	}
	total := 0
	for _, found := range all {
		total += valueOf[int](found)
	}
	return total, nil, err
}

// Exists reports whether the target has a visible match, or gets one within q.AbsentAfter.
func (p *Page) Exists(ctx context.Context, q Query) (bool, error) {
	q.Optional = true
	err := p.WaitVisible(ctx, q)
	if errors.Is(err, ErrAbsent) {
		return false, nil
	}
	return err == nil, err
}

// WaitVisible waits until the target has a visible match.
func (p *Page) WaitVisible(ctx context.Context, q Query) error {
	return p.pursue(ctx, q, func(o *op) error {
		_, miss, err := o.count(q)
		if miss != nil {
			miss.unsure = false
			return miss
		}
		return err
	})
}
