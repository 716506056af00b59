package page

import "context"

// FieldKind says how an element takes a value.
type FieldKind struct {
	// Kind is text, select, file, toggle or other.
	Kind string
	// Value is that of a toggle.
	Value string
}

// FieldKind waits for an element, hidden or not, and says what it is.
func (p *Page) FieldKind(ctx context.Context, q Query) (kind FieldKind, err error) {
	err = p.pursue(ctx, q, func(o *op) error {
		element := q.quarry()
		element.hidden = !q.Optional
		found, err := o.look(element, want{Kind: wantField})
		kind = valueOf[FieldKind](found)
		return err
	})
	return kind, err
}

// Choosing holds the options by and mode of a select step.
type Choosing struct {
	By   string `json:"by,omitempty"`
	Mode string `json:"mode,omitempty"`
}

// Choose is Select for a select element, with a say in how its options are named and combined.
func (p *Page) Choose(ctx context.Context, q Query, values []string, how Choosing) error {
	return p.pursue(ctx, q, func(o *op) error { return o.chooseNative(q.quarry(), values, how) })
}

func (o *op) chooseNative(q quarry, values []string, how Choosing) error {
	return o.have(q, want{Kind: wantSelect, Values: append([]string{}, values...), Choosing: how})
}

// Submit sends a form, or that of a field.
func (p *Page) Submit(ctx context.Context, q Query) error {
	return p.pursue(ctx, q, func(o *op) error { return o.have(q.quarry(), want{Kind: wantSubmit}) })
}

// have is one try at an action that the page does by itself.
func (o *op) have(q quarry, w want) error {
	found, err := o.look(q, w)
	if err != nil {
		return err
	}
	return o.conclude(found.world)
}
