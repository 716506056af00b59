package page

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"time"

	"rote/internal/fault"
	"rote/internal/macro"
)

const (
	// hiddenGrace is how long an element gets to show, before it is read as it is. Text is often put in as it shows.
	hiddenGrace = time.Second
	// timerGrace is how long a page's timers get to bring an element, before it counts as absent.
	timerGrace = 500 * time.Millisecond
)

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
func (p *Page) Read(ctx context.Context, q Query, attr string) (string, error) {
	value, err := p.ReadValue(ctx, q, attr)
	return macro.Text(value), err
}

// ReadValue is Read that gives nil where a live query finds no such attribute.
func (p *Page) ReadValue(ctx context.Context, q Query, attr string) (value any, err error) {
	err = p.pursue(ctx, q, func(o *op) error {
		element := q.quarry()
		element.hidden = !q.Optional && (o.isLastTry || (q.Live && attr != "") || time.Since(o.began) > hiddenGrace)
		found, err := o.look(element, want{Kind: wantRead, Attr: cmp.Or(attr, "text"), Live: q.Live})
		value = valueOf[any](found)
		return err
	})
	return value, err
}

// Count gives the number of matches, once the page has settled.
func (p *Page) Count(ctx context.Context, q Query) (count int, err error) {
	err = p.pursue(ctx, q, func(o *op) (err error) {
		count, _, err = o.count(q)
		return err
	})
	return count, err
}

// IsChecked reports whether a checkbox, radio button or switch is on.
func (p *Page) IsChecked(ctx context.Context, q Query) (isOn bool, err error) {
	err = p.pursue(ctx, q, func(o *op) error {
		box := q.quarry()
		box.hidden = true
		found, err := o.look(box, want{Kind: wantState})
		state := valueOf[elementState](found)
		if err == nil && state.Checked == nil {
			return fault.New(fault.InvalidArgument, "%s is not a checkbox, radio button or switch", state.Element)
		}
		isOn = err == nil && *state.Checked
		return err
	})
	return isOn, err
}

// Where gives the tab's title and address, once the page has settled.
func (p *Page) Where(ctx context.Context, timeout time.Duration) (where Location, err error) {
	err = p.pursue(ctx, Query{Timeout: timeout}, func(o *op) (err error) {
		where, err = o.location()
		return err
	})
	where.URL = p.tab.secrets.hideInQuery(where.URL)
	return where, err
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
		if err := o.doubtAbsence(); err != nil {
			return 0, nil, err
		}
		return 0, miss, nil
	}
	total := 0
	for _, found := range all {
		total += valueOf[int](found)
	}
	return total, nil, err
}

// doubtAbsence gives a setback while what is absent may be on its way: a page that has just loaded, or has just
// had input, may have set a timer that fetches or draws it.
func (o *op) doubtAbsence() error {
	t := o.tab
	t.mu.Lock()
	stirred, top := t.main.readyAt, t.main.world
	if o.last.tab == t && o.last.setTimer && o.last.at.After(stirred) {
		stirred = o.last.at
	}
	until := stirred.Add(timerGrace)
	isFetching := false
	for _, r := range t.traffic.open {
		isFetching = isFetching || (r.began.Before(until) && t.traffic.holdsUp(r))
	}
	// An answer takes a moment to be drawn.
	isFetching = isFetching || (t.traffic.lastEnded.began.Before(until) && time.Since(t.traffic.lastEnded.at) < recheck)
	t.mu.Unlock()
	if o.isLastTry || top == nil || (time.Now().After(until) && !isFetching) {
		return nil
	}
	if timers, err := call[bool](o, top, "hasSetTimers"); !timers {
		return err
	}
	return &setback{status: loading, seen: "the page is still settling"}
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
