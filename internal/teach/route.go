package teach

import (
	"fmt"
	"slices"
	"strings"

	"rote/internal/macro"
)

// route strings actions together, with the steps that lead from one tab to another.
type route struct {
	steps []taken
	// tabs are those that a replay will have open, the current one last.
	tabs []Place
	// closed holds the tabs that an action closes, at any time.
	closed map[int]bool
	// left holds the tabs that a replay has gone back from, and so no longer has.
	left     map[int]bool
	warnings []string
	// dialogsAt is where the answer to a dialog goes: before the step that raised it.
	dialogsAt int
}

// taken is a step with the variables that it was given.
type taken struct {
	Step
	vars macro.Vars
}

func follow(actions []Action) *route {
	r := &route{closed: map[int]bool{}, left: map[int]bool{}}
	for _, action := range actions {
		r.closed[action.From.Tab] = r.closed[action.From.Tab] || action.ClosesTab
	}
	for _, action := range actions {
		if action.Warning != "" {
			r.warnings = append(r.warnings, action.Warning)
		}
		switch {
		case action.ClosesTab:
			r.close(action.From)
		case len(action.Steps) == 1 && action.Steps[0].Type == macro.Dialog && len(r.steps) > 0:
			r.steps = slices.Insert(r.steps, r.dialogsAt, taken{action.Steps[0], action.Vars})
			r.dialogsAt++
		case len(action.Steps) > 0:
			r.add(action)
		}
	}
	return r
}

func (r *route) put(kind macro.StepType, value string) {
	r.steps = append(r.steps, taken{Step: Step{Step: macro.Step{Type: kind, Value: value}}})
}

func (r *route) index(tab int) int {
	return slices.IndexFunc(r.tabs, func(p Place) bool { return p.Tab == tab })
}

func (r *route) add(action Action) {
	r.enter(action)
	for _, step := range action.Steps {
		if step.Type != macro.Wait && step.Type != macro.WaitFor {
			r.dialogsAt = len(r.steps)
		}
		r.steps = append(r.steps, taken{step, action.Vars})
	}
	// Each call begins in the top page.
	if slices.ContainsFunc(action.Steps, func(s Step) bool { return s.Type == macro.Frame }) {
		r.put(macro.Frame, "")
	}
	if at := r.index(action.To.Tab); at >= 0 {
		r.tabs = r.tabs[:at+1]
	} else if action.To.Tab != 0 {
		r.tabs = append(r.tabs, action.To)
	}
}

// enter leads to the tab in which an action begins.
func (r *route) enter(action Action) {
	place, navigates := action.From, action.Steps[0].Type == macro.Navigate
	at, opener := r.index(place.Tab), r.index(place.Opener)
	switch {
	case at >= 0:
		r.returnTo(at)
		return
	case opener >= 0 && !r.left[place.Tab]:
		r.returnTo(opener)
		r.put(macro.Tab, "waitForNew")
	case len(r.tabs) > 0 && navigates && !action.OpensTab:
		r.tabs = r.tabs[:len(r.tabs)-1]
	default:
		if len(r.tabs) > 0 {
			r.put(macro.Tab, "new")
		}
		if !navigates && strings.HasPrefix(place.URL, "http") {
			if len(r.tabs) > 0 {
				r.warnings = append(r.warnings, fmt.Sprintf("the macro opens anew the page that tab %d showed, so what was in its fields will not be there", place.Tab))
			}
			r.put(macro.Navigate, macro.Escape(place.URL))
		}
	}
	r.tabs = append(r.tabs, place)
}

// returnTo closes the later tabs, as a macro has no other way back. One that closed itself will do so again.
func (r *route) returnTo(at int) {
	for _, later := range r.tabs[at+1:] {
		r.left[later.Tab] = true
		if r.closed[later.Tab] || (later.IsOpen != nil && later.IsOpen()) {
			r.put(macro.Tab, "close")
		}
	}
	r.tabs = r.tabs[:at+1]
}

func (r *route) close(place Place) {
	if at := r.index(place.Tab); at > 0 && at == len(r.tabs)-1 {
		r.returnTo(at - 1)
	}
}
