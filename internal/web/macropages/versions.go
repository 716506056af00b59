package macropages

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"rote/internal/fault"
	"rote/internal/jobs"
	"rote/internal/macro"
	"rote/internal/store"
	"rote/internal/web/ui"
)

const versionsAtOnce = 20

type listedVersion struct {
	store.MacroVersion
	change string
}

func (p *pages) versions(r *ui.Request) (ui.View, error) {
	m, err := p.shown(r)
	if err != nil {
		return ui.View{}, err
	}
	versions, err := p.Jobs.Versions(r.Context(), m.ID, skipOf(r), versionsAtOnce+1)
	listed := make([]listedVersion, len(versions))
	var after jobs.Saved
	for at := 0; at < len(versions) && err == nil; at++ {
		var before jobs.Saved
		listed[at] = listedVersion{versions[at], "The first version"}
		if before, err = p.Jobs.Shown(r.Context(), m.ID, versions[at].Number); err == nil && at > 0 {
			listed[at-1].change = changeOf(before.Macro, after.Macro)
		}
		after = before
	}
	listed, next := cut(listed, skipOf(r), versionsAtOnce)
	return macroView(m, "Versions", versionList(m, listed, next)), err
}

// changeOf sums a difference up in one line.
func changeOf(before, after *macro.Macro) string {
	var changes []string
	for _, part := range []struct {
		what          string
		before, after any
	}{
		{"the name", before.Name, after.Name},
		{"the first page", before.StartURL, after.StartURL},
		{"its own values", before.Vars, after.Vars},
		{"the data", before.DataSource, after.DataSource},
		{"the tags", before.Tags, after.Tags},
		{"the sign-in page", before.SignedOutWhen, after.SignedOutWhen},
		{"the triggers", before.Triggers, after.Triggers},
	} {
		if !reflect.DeepEqual(part.before, part.after) {
			changes = append(changes, "changed "+part.what)
		}
	}
	for _, part := range sections {
		changes = append(changes, stepChanges(part, part.of(before), part.of(after))...)
	}
	const most = 4
	if len(changes) > most {
		changes = append(changes[:most-1], fmt.Sprintf("and %d more", len(changes)-most+1))
	} else if len(changes) == 0 {
		return "No difference"
	}
	return ui.Sentence(strings.Join(changes, ", "))
}

func stepChanges(part section, before, after []macro.Step) (changes []string) {
	old, order := map[string]int{}, []int{}
	for at, step := range before {
		old[step.ID] = at
	}
	for at, step := range after {
		was, isOld := old[step.ID]
		if delete(old, step.ID); !isOld {
			changes = append(changes, "added "+part.name.Place(at))
		} else if order = append(order, was); !reflect.DeepEqual(before[was], step) {
			changes = append(changes, "changed "+part.name.Place(at))
		}
	}
	if len(old) > 0 {
		changes = append(changes, "removed "+ui.Count(len(old), "step"))
	}
	if !slices.IsSorted(order) {
		changes = append(changes, "changed the order")
	}
	return changes
}

func (p *pages) version(r *ui.Request) (ui.View, error) {
	latest, err := p.shown(r)
	if err != nil {
		return ui.View{}, err
	}
	m, err := p.Jobs.Shown(r.Context(), latest.ID, numberIn(r, "version"))
	if err != nil {
		return ui.View{}, err
	}
	previous, err := p.Jobs.Shown(r.Context(), latest.ID, max(m.Version-1, 1))
	view := underMacro(latest, fmt.Sprintf("Version %d", m.Version), versionPage(previous, m, latest))
	view.Crumbs = append(view.Crumbs, ui.Link{Label: "Versions", Href: macroPath(m.ID, "versions")})
	return view, err
}

func (p *pages) restore(r *ui.Request) (ui.View, error) {
	latest, err := p.posted(r)
	if err != nil {
		return ui.View{}, err
	}
	info, err := p.Jobs.Restore(r.Context(), latest.ID, numberIn(r, "version"), latest.Version)
	if fault.Is(err, fault.Conflict) {
		return ui.View{}, fault.New(fault.Conflict, "the macro has been saved again meanwhile, so nothing was changed; look at the difference once more")
	}
	return ui.Redirect(macroPath(latest.ID), fmt.Sprintf("Version %d has the steps of version %d.", info.Version, numberIn(r, "version"))), err
}
