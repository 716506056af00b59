package macropages

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/a-h/templ"

	"rote/internal/fault"
	"rote/internal/jobs"
	"rote/internal/macro"
	"rote/internal/store"
	"rote/internal/web/ui"
)

// This file has the list of macros, and the pages of one that are about the whole of it.

const macrosAtOnce = 100

var toMacros = ui.Link{Label: "Macros", Href: "/macros"}

func sectionTabs(r *ui.Request) []ui.Link {
	return []ui.Link{
		{Label: "Macros", Href: "/macros", Current: r.URL.Path == "/macros"},
		{Label: "All runs", Href: "/macro-runs", Current: r.URL.Path == "/macro-runs"},
	}
}

func (p *pages) list(r *ui.Request) (ui.View, error) {
	all, err := p.Jobs.Macros(r.Context())
	if err != nil {
		return ui.View{}, err
	}
	current, err := p.Jobs.Current(r.Context(), 0)
	mask, wanted := p.Jobs.Masker().Mask, store.Fold(r.Query("q"))
	var live []store.Run
	for _, run := range current {
		if run.MacroName = mask(run.MacroName); run.Status.IsLive() {
			live = append(live, run)
		}
	}
	var found []jobs.Listed
	for _, m := range all {
		if m.Name = mask(m.Name); strings.Contains(store.Fold(m.Name+" "+strings.Join(m.Tags, " ")), wanted) {
			found = append(found, m)
		}
	}
	found, next := cut(found[min(skipOf(r), len(found)):], skipOf(r), macrosAtOnce)
	return ui.View{
		Title: "Macros", Tabs: sectionTabs(r), Actions: listActions(), Assets: assets, Live: len(live) > 0,
		Body: macroList(found, len(all), live, next),
	}, err
}

func (p *pages) newMacro(*ui.Request) (ui.View, error) {
	return ui.View{Title: "New macro", Crumbs: []ui.Link{toMacros}, Width: ui.Narrow, Body: newMacroForm()}, nil
}

func (p *pages) create(r *ui.Request) (ui.View, error) {
	if err := p.Jobs.CheckNewName(r.Context(), r.Field("name")); err != nil {
		return ui.View{}, err
	}
	m, err := macro.FromFields(fields("name", r.Field("name"), "steps", []macro.Step{{Type: macro.Navigate, Value: r.Field("address")}}))
	if err != nil {
		return ui.View{}, err
	}
	info, err := p.Jobs.Create(r.Context(), m)
	return ui.Redirect(macroPath(info.ID), "The macro is saved. Now add its steps."), err
}

// fields takes pairs of a name and a value that JSON can hold.
func fields(pairs ...any) map[string]json.RawMessage {
	all := map[string]json.RawMessage{}
	for i := 0; i < len(pairs); i += 2 {
		all[fmt.Sprint(pairs[i])], _ = json.Marshal(pairs[i+1])
	}
	return all
}

// shown gives the latest version of the macro that the address names.
func (p *pages) shown(r *ui.Request) (jobs.Saved, error) {
	return p.Jobs.Shown(r.Context(), r.PathValue("id"), 0)
}

// posted gives the version that a form was shown for.
func (p *pages) posted(r *ui.Request) (jobs.Saved, error) {
	version, err := r.Int("version")
	if err != nil || version < 1 {
		return jobs.Saved{}, fault.New(fault.InvalidArgument, "the form does not say which version it edits; load its page again")
	}
	return p.Jobs.Shown(r.Context(), r.PathValue("id"), version)
}

// save puts fields into that version, and goes on to a page.
func (p *pages) save(r *ui.Request, base jobs.Saved, changed map[string]json.RawMessage, to string) (ui.View, error) {
	info, err := p.Jobs.Edit(r.Context(), base.ID, base.Version, changed)
	if info.Version == base.Version {
		return ui.Redirect(to, "Nothing was different, so there is no new version."), err
	}
	return ui.Redirect(to, fmt.Sprintf("Saved as version %d.", info.Version)), err
}

// meanwhile shows what others have saved since the version of a form that has failed. The form now stands for the latest.
func (p *pages) meanwhile(r *ui.Request, latest jobs.Saved) templ.Component {
	_, sent := r.Failure()
	if version, _ := strconv.Atoi(sent.Get("version")); version > 0 && version != latest.Version {
		if edited, err := p.Jobs.Shown(r.Context(), latest.ID, version); err == nil {
			return savedMeanwhile(edited, latest)
		}
	}
	return templ.NopComponent
}

// macroView is a page under a macro's tabs.
func macroView(m jobs.Saved, tab string, body ...templ.Component) ui.View {
	view := ui.View{Title: m.Name, Crumbs: []ui.Link{toMacros}, Actions: macroActions(m), Assets: assets, Body: templ.Join(body...)}
	for _, label := range []string{"Steps", "Runs", "Triggers", "Versions", "Settings"} {
		href := macroPath(m.ID, strings.ToLower(label))
		if label == "Steps" {
			href = macroPath(m.ID)
		}
		view.Tabs = append(view.Tabs, ui.Link{Label: label, Href: href, Current: label == tab})
	}
	return view
}

// underMacro is a page that a macro's leads to.
func underMacro(m jobs.Saved, title string, body ...templ.Component) ui.View {
	return ui.View{Title: title, Crumbs: []ui.Link{toMacros, {Label: m.Name, Href: macroPath(m.ID)}}, Assets: assets, Body: templ.Join(body...)}
}

func (p *pages) steps(r *ui.Request) (ui.View, error) {
	m, err := p.shown(r)
	if err != nil {
		return ui.View{}, err
	}
	inputs, problem := p.Jobs.Inputs(r.Context(), m)
	return macroView(m, "Steps", stepsPage(m, inputs, problem)), nil
}

func (p *pages) source(r *ui.Request) (ui.View, error) {
	m, err := p.shown(r)
	if err != nil {
		return ui.View{}, err
	}
	return underMacro(m, "Edit as JSON", p.meanwhile(r, m), sourceForm(m)), nil
}

func (p *pages) saveSource(r *ui.Request) (ui.View, error) {
	base, err := p.posted(r)
	if err != nil {
		return ui.View{}, err
	}
	m, err := macro.Parse([]byte(r.Text("source")))
	if err != nil {
		return ui.View{}, err
	}
	// What the text has left out is removed.
	changed := map[string]json.RawMessage{}
	for _, each := range []*macro.Macro{base.Macro, m} {
		for name := range changed {
			changed[name] = json.RawMessage("null")
		}
		if err := json.Unmarshal([]byte(ui.JSON(each)), &changed); err != nil {
			return ui.View{}, err
		}
	}
	return p.save(r, base, changed, macroPath(base.ID))
}

func (p *pages) settings(r *ui.Request) (ui.View, error) {
	m, err := p.shown(r)
	if err != nil {
		return ui.View{}, err
	}
	callers, err := p.Jobs.Callers(r.Context(), m)
	return macroView(m, "Settings", p.meanwhile(r, m), settingsPage(m, callers)), err
}

func (p *pages) saveSettings(r *ui.Request) (ui.View, error) {
	base, err := p.posted(r)
	if err != nil {
		return ui.View{}, err
	}
	changed := fields("name", r.Field("name"), "startUrl", r.Field("startUrl"))
	if r.PostForm.Has("signedOutWhen") {
		if changed["signedOutWhen"] = json.RawMessage("null"); r.Field("signedOutWhen") != "" {
			changed["signedOutWhen"], _ = json.Marshal(macro.SignedOut{URL: r.Field("signedOutWhen")})
		}
	}
	for _, name := range textVars(base.Macro) {
		if r.PostForm.Has("var."+name) && (r.Text("var."+name) != "" || !jobs.IsSecretName(name)) {
			base.Vars[name] = r.Text("var." + name)
		}
	}
	changed["vars"], _ = json.Marshal(base.Vars)
	return p.save(r, base, changed, macroPath(base.ID, "settings"))
}

// textVars names the macro's own values that a line of a form can hold.
func textVars(m *macro.Macro) (names []string) {
	for name, value := range m.Vars {
		if text, isText := value.(string); isText && !strings.ContainsAny(text, "\r\n") {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

func (p *pages) delete(r *ui.Request) (ui.View, error) {
	m, err := p.shown(r)
	if err != nil {
		return ui.View{}, err
	}
	_, err = p.Jobs.Delete(r.Context(), m.ID)
	return ui.Redirect("/macros", fmt.Sprintf("“%s” is deleted. Its runs are kept.", m.Name)), err
}
