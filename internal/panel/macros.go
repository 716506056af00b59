package panel

import (
	"cmp"
	"context"

	"rote/internal/jobs"
	"rote/internal/macro"
	"rote/internal/player"
)

func (p *Panel) macros(ctx context.Context, _ none) ([]jobs.Listed, error) {
	return p.chrome.Jobs.Macros(ctx)
}

// input is a variable that a column or the person fills.
type input struct {
	Name string `json:"name"`
	// Default is absent where the macro has none.
	Default any `json:"default,omitempty"`
}

// opened is a macro as its form shows it.
type opened struct {
	saved  jobs.Saved
	Inputs []input  `json:"inputs"`
	Steps  []string `json:"steps"`
	// Navigates is false for a macro that works on the page that it finds.
	Navigates bool `json:"navigates"`
}

type macroParams struct{ ID string }

func (p *Panel) macro(ctx context.Context, params macroParams) (m opened, err error) {
	if m.saved, err = p.chrome.Jobs.Macro(ctx, params.ID, 0); err != nil {
		return m, err
	}
	names, err := macro.Inputs(m.saved.Macro, p.chrome.Jobs.Lookup(ctx))
	m.Inputs, m.Steps, m.Navigates = []input{}, labels(m.saved.Steps), player.Navigates(m.saved.Macro)
	for _, name := range names {
		m.Inputs = append(m.Inputs, input{name, m.saved.Vars[name]})
	}
	return m, err
}

func labels(steps []macro.Step) []string {
	lines := make([]string, len(steps))
	for i, step := range steps {
		lines[i] = cmp.Or(step.Label, string(step.Type))
	}
	return lines
}

// key names the column that tells the macro's rows apart, if it has one.
func (m opened) key() string {
	if m.saved.DataSource == nil {
		return ""
	}
	return m.saved.DataSource.Key
}
