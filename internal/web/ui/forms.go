package ui

import (
	"cmp"
	"context"
	"fmt"
	"hash/fnv"
	"net/http"
	"net/url"
	"slices"
)

// The hidden fields by which a form that fails finds its way back.
const (
	pageField = "_page"
	formField = "_form"
	// keepField names each field whose text is handed back even when its form is gone.
	keepField = "_keep"
)

// Field describes a control with its label.
type Field struct {
	Name, Label string
	// Value is what it holds at first. After a failure it holds what was typed, unless it is a password.
	Value string
	Hint  string
	// Type is that of an <input>, and "text" unless set.
	Type         string
	Placeholder  string
	Autocomplete string
	// Accept lists the extensions that a file field offers.
	Accept string
	// Rows is the height of a TextArea.
	Rows                      int
	Required, Autofocus, Mono bool
	// HideLabel leaves the label to screen readers, for a control in a row of a table.
	HideLabel bool
}

// Option is a choice of a Select.
type Option struct{ Value, Label string }

// formState is what a form tells the controls in it.
type formState struct {
	id string
	// failure is nil unless this is the form that has failed.
	failure *failure
}

type formKey struct{}

// enterForm tells forms apart by their action, so two on one page must differ in path or query.
func enterForm(ctx context.Context, action string) (context.Context, formState) {
	hash := fnv.New64a()
	hash.Write([]byte(action))
	state := formState{id: fmt.Sprintf("f%x", hash.Sum64())}
	if f := Current(ctx).failure; f != nil && !f.isShown && f.sent.Get(formField) == action {
		state.failure, f.isShown = f, true
	}
	return context.WithValue(ctx, formKey{}, state), state
}

func formOf(ctx context.Context) formState {
	state, _ := ctx.Value(formKey{}).(formState)
	return state
}

// pageOf gives the page to come back to. A View that answers a form stands in for the page of that form.
func pageOf(ctx context.Context) string {
	r := Current(ctx)
	if r.Method == http.MethodPost {
		return r.Back()
	}
	return r.URL.RequestURI()
}

// typed gives what was sent under a name if the enclosing form has failed, and else the value.
func typed(ctx context.Context, name, value string) string {
	if f := formOf(ctx).failure; f != nil && f.sent.Has(name) {
		return f.sent.Get(name)
	}
	return value
}

// ticked is typed for a checkbox.
func ticked(ctx context.Context, name, value string, atFirst bool) bool {
	if f := formOf(ctx).failure; f != nil {
		return slices.Contains(f.sent[name], value)
	}
	return atFirst
}

func (f Field) id(ctx context.Context) string {
	return cmp.Or(formOf(ctx).id, "field") + "-" + url.QueryEscape(f.Name)
}

func (f Field) text(ctx context.Context) string {
	if f.Type == "password" || f.Type == "file" {
		return ""
	}
	return typed(ctx, f.Name, f.Value)
}

func (f Field) attributes(ctx context.Context) map[string]any {
	all := map[string]any{"id": f.id(ctx), "name": f.Name, "required": f.Required, "autofocus": f.Autofocus}
	for name, value := range map[string]string{"placeholder": f.Placeholder, "autocomplete": f.Autocomplete, "accept": f.Accept} {
		if value != "" {
			all[name] = value
		}
	}
	if f.Hint != "" {
		all["aria-describedby"] = f.id(ctx) + "-hint"
	}
	if f.Mono {
		all["class"], all["spellcheck"] = "mono", "false"
	}
	return all
}
