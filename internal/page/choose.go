package page

import (
	"context"
	"errors"
	"time"

	"rote/internal/fault"
	"rote/internal/macro"
)

// optionGrace is how long an editable combobox gets to offer an option, before its name is typed in.
const optionGrace = 300 * time.Millisecond

// Check turns a checkbox, radio button or switch on or off, and makes sure that it stays so.
func (p *Page) Check(ctx context.Context, q Query, on bool) error {
	state := Click{}.pointing()
	box := q.quarry()
	box.hidden = true
	var clicked sighting
	if err := p.pursue(ctx, q, func(o *op) (err error) {
		if clicked, err = o.look(box, want{Kind: wantCheck, On: &on, Aim: &state.aim}); err != nil {
			return err
		}
		if !clicked.Done {
			return o.strike(clicked, state)
		}
		if o.signalOf(clicked.world) == inputHit {
			return o.conclude(clicked.world)
		}
		clicked = sighting{}
		return nil
	}); err != nil || clicked.Handle == 0 {
		return err
	}
	o := p.begin(ctx, q.Timeout)
	held := clicked.held()
	held.hidden = true
	err := o.retry(func() error {
		// A box that has left the page since, as a ticked task may, has had its click.
		found, err := o.look(held, want{Kind: wantState})
		if isSetback(err) {
			return nil
		}
		if now := valueOf[elementState](found); err == nil && now.Checked != nil && *now.Checked != on {
			return &setback{status: untrue, seen: now.Element}
		}
		return err
	})
	if last, ok := errors.AsType[*setback](err); ok {
		return fault.New(fault.ElementNotInteractable, "%s was clicked, but the page has not let it change in %s; look for a message on the page", last.seen, o.timeout)
	}
	return err
}

// combobox is what the page says of a chooser that is not a select element.
type combobox struct{ Open, Editable, Suggests bool }

// Select chooses options, by their text or value, in a select element or an ARIA combobox or listbox.
func (p *Page) Select(ctx context.Context, q Query, values []string) error {
	for i := range max(len(values), 1) {
		var found sighting
		if err := p.pursue(ctx, q, func(o *op) (err error) {
			if found, err = o.look(q.quarry(), want{Kind: wantSelect, Values: append([]string{}, values...)}); err == nil && found.Done {
				return o.conclude(found.world)
			}
			return err
		}); err != nil || found.Done || len(values) == 0 {
			return err
		}
		q.Optional = false
		if err := p.chooseOption(ctx, q, found, values[i]); err != nil {
			return err
		}
	}
	return nil
}

func (p *Page) chooseOption(ctx context.Context, q Query, chooser sighting, value string) error {
	box := valueOf[combobox](chooser)
	if box.Suggests {
		return p.Type(ctx, q, Typing{Text: value})
	}
	if !box.Open {
		opening := Click{}.pointing()
		if err := p.pursue(ctx, q, func(o *op) error { return o.pointAt(chooser.held(), opening) }); err != nil {
			return err
		}
	}
	option := quarry{subject: subject{Option: &value, Of: chooser.Handle}, world: chooser.world}
	state, doubtful := Click{}.pointing(), 0
	err := p.pursue(ctx, q, func(o *op) error {
		err := o.pointAt(option, state)
		if miss, ok := errors.AsType[*setback](err); ok && miss.status == missing && box.Editable && time.Since(o.began) > optionGrace {
			if err := o.typeInto(chooser.held(), Typing{Text: value}, &doubtful); err != nil {
				return err
			}
			box.Editable = false
		}
		return err
	})
	if fault.Is(err, fault.ElementNotFound, fault.AmbiguousElement) && !box.Open {
		// A list that stayed open would cover the next step's element.
		o := p.begin(ctx, q.Timeout)
		if now, err := o.ask(chooser.world, chooser.held(), want{Kind: wantSelect, Values: []string{}}); err == nil && valueOf[combobox](now).Open {
			_ = o.pressIn(chooser.world, macro.Key{Name: "Escape"})
		}
	}
	return err
}
