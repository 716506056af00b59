package panel

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"rote/internal/fault"
	"rote/internal/jobs"
	"rote/internal/macro"
	"rote/internal/page"
	"rote/internal/player"
	"rote/internal/sheet"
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
	names, err := macro.Inputs(m.saved.Macro, func(name string) (*macro.Macro, error) {
		callee, err := p.chrome.Jobs.Macro(ctx, name, 0)
		return callee.Macro, err
	})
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

// startParams ask for a run over the file, or else once with the values, or else as the macro stands.
type startParams struct {
	macroParams
	File   *file
	Values map[string]string
	// Tab is the one that the person has in front.
	Tab page.TabID
}

func (p *Panel) start(ctx context.Context, params startParams) (id string, err error) {
	m, err := p.macro(ctx, params.macroParams)
	if err != nil {
		return "", err
	}
	p.starting.Lock()
	defer p.starting.Unlock()
	if err := p.checkIdle(ctx, m.saved); err != nil {
		return "", err
	}
	if !m.Navigates {
		if err := p.takeTab(ctx, params.Tab); err != nil {
			return "", err
		}
	}
	request := jobs.Request{Macro: m.saved}
	switch {
	case params.File != nil:
		if request.Rows, _, err = p.open(m, *params.File); err != nil {
			return "", err
		}
	case len(params.Values) > 0:
		// As a row, since the columns of the macro's own data would override variables.
		names := slices.Sorted(maps.Keys(params.Values))
		cells := make([]string, len(names))
		for i, name := range names {
			cells[i] = params.Values[name]
		}
		request.Rows = sheet.Inline(names, [][]string{cells})
	case params.Values != nil:
		request.Mode = jobs.Once
	}
	if id, err = p.chrome.Jobs.Start(ctx, request); err == nil {
		// The person who pressed Run wants to see it. The run goes on whether or not that works.
		_ = activate(ctx, p.chrome.Driver, 0)
	}
	return id, err
}

// checkIdle keeps a second press of Run, here or in another window, from sending the rows twice.
func (p *Panel) checkIdle(ctx context.Context, m jobs.Saved) error {
	runs, err := p.chrome.Jobs.Current(ctx, 0)
	for _, other := range runs {
		if other.MacroID == m.ID && other.Status.IsLive() {
			return fault.New(fault.Conflict, "%q is running already; wait for that run to end, or stop it", m.Name)
		}
	}
	return err
}

// takeTab has the next run work in the person's tab.
func (p *Panel) takeTab(ctx context.Context, tab page.TabID) error {
	if tab == 0 {
		return errNoTab
	}
	if _, err := p.chrome.Driver.Tab(ctx, tab); err != nil {
		return err
	}
	return activate(ctx, p.chrome.Driver, tab)
}

var errNoTab = fault.New(fault.TabNotFound, "no tab is in front; open the page where the job begins")

func activate(ctx context.Context, driver *page.Driver, tab page.TabID) error {
	place, err := driver.Glance(ctx, tab)
	if err != nil {
		return err
	}
	return place.Activate(ctx, true)
}
