package teach

import (
	"cmp"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"rote/internal/macro"
)

// MaxRecorded bounds the things that a person does in one recording.
const MaxRecorded = 2000

// maxWordChars bounds each of the two parts of a secret's name, and the name of a variable.
const maxWordChars = 30

// Deed is one thing that a person did in the browser.
type Deed struct {
	// Step's value is a template, except for an extract: there it is the page's words for what is read.
	Step
	Vars  macro.Vars
	Place Place
	// ID names it, for a page that puts it right or takes it back. Field names the field that it is about.
	ID, Field string
	// Secret is set when a secret was typed. Its name is still the page's words for it.
	Secret *Secret
	// OpensTab marks a navigation in a tab that the person opened.
	OpensTab bool
	// Note tells the user what a replay of it needs.
	Note string

	// dialogs answer those that it raised.
	dialogs []Step
	// wasLeft is set when the person then left the field.
	wasLeft bool
}

// Secret is one that a recorded macro types, and that must be set before it runs.
type Secret struct {
	Name   string `json:"name"`
	Origin string `json:"origin"`
}

// Recording keeps what a person does as few deeds as will do the same. Its zero value is ready.
type Recording struct {
	deeds []*Deed
	notes []string
}

func (r *Recording) last() *Deed {
	if len(r.deeds) == 0 {
		return &Deed{}
	}
	return r.deeds[len(r.deeds)-1]
}

// signIn matches an address up to the end of its user and password.
var signIn = regexp.MustCompile(`(?i)^(https?://)[^/?#]*@`)

// Add takes in a deed, which may only change an earlier one.
func (r *Recording) Add(deed Deed) {
	last := r.last()
	if deed.Type == macro.Keypress && deed.Value == "Enter" && last.Type == macro.Type && last.Field == deed.Field && !last.Options.PressEnter {
		last.Options.PressEnter, last.wasLeft = true, false
		return
	}
	if deed.Secret != nil {
		r.Conceal(deed.Field, deed.Secret)
	}
	if deed.Place.URL = signIn.ReplaceAllString(deed.Place.URL, "$1"); deed.Type == macro.Navigate && signIn.MatchString(deed.Value) {
		deed.Value, deed.Note = signIn.ReplaceAllString(deed.Value, "$1"), "an address held a user name or a password, which the macro leaves out"
	}
	r.portray(&deed)
	switch earlier := r.replacedBy(deed); {
	case earlier != nil:
		deed.dialogs = earlier.dialogs
		*earlier = deed
	case len(r.deeds) == MaxRecorded:
		r.Note(fmt.Sprintf("a recording holds at most %d steps, and the later ones are missing", MaxRecorded))
	default:
		r.deeds = append(r.deeds, &deed)
	}
}

// portray gives a deed the portrait of its field, which a page sends only once.
func (r *Recording) portray(deed *Deed) {
	if deed.Lesson != nil && len(r.deeds) > maxPortrayed {
		deed.Lesson.Portrait = ""
		return
	}
	for _, old := range r.deeds {
		if deed.Field != "" && old.Field == deed.Field && old.Lesson != nil && deed.Lesson != nil {
			deed.Lesson.Portrait = cmp.Or(deed.Lesson.Portrait, old.Lesson.Portrait)
		}
	}
}

// replacedBy looks back over the filling in of a form, but not past a click or a key, which may have sent it.
func (r *Recording) replacedBy(deed Deed) *Deed {
	if at := slices.IndexFunc(r.deeds, func(old *Deed) bool { return old.ID == deed.ID }); at >= 0 && deed.ID != "" {
		return r.deeds[at]
	}
	for _, old := range slices.Backward(r.deeds) {
		isFilling := (old.Type == macro.Type && !old.Options.PressEnter) || old.Type == macro.Select || old.ticks()
		switch {
		case !isFilling || deed.Field == "":
			return nil
		case old.Field == deed.Field && old.Type == deed.Type:
			return old
		case deed.Type != macro.Type:
			// The fields after a select may depend on its earlier choice.
			return nil
		}
	}
	return nil
}

func (d *Deed) ticks() bool { return d.Type == macro.Click && d.Lesson != nil && d.Lesson.Ticks != nil }

// Conceal makes a secret of all that was typed into a field.
func (r *Recording) Conceal(field string, secret *Secret) {
	for _, deed := range r.deeds {
		if deed.Field == field && deed.Type == macro.Type && (deed.Value != "" || deed.Secret != nil) {
			deed.Value, deed.Secret = "", secret
		}
	}
}

// Drop takes back a deed that has turned out to be none.
func (r *Recording) Drop(id string) {
	r.deeds = slices.DeleteFunc(r.deeds, func(deed *Deed) bool { return deed.ID == id })
}

// Undo removes the last deed, unless that is the opening of the first page.
func (r *Recording) Undo() {
	if len(r.deeds) > 1 {
		r.deeds = r.deeds[:len(r.deeds)-1]
	}
}

// Leave notes that the person has left the field that they last typed in.
func (r *Recording) Leave() {
	last := r.last()
	last.wasLeft = last.Type == macro.Type && !last.Options.PressEnter
}

// Answer notes how a dialog that the last deed raised was answered.
func (r *Recording) Answer(dialog macro.Step) {
	if last := r.last(); len(last.dialogs) < MaxRecorded {
		last.dialogs = append(last.dialogs, Step{Step: dialog})
	}
}

// Download notes that a file has begun to arrive. One that no plain click sent for is kept by a replay all the same.
func (r *Recording) Download() {
	if last := r.last(); last.Type == macro.Click && !last.ticks() && last.Options.Button+last.Options.Modifiers == "" {
		last.Type = macro.Download
	}
}

// Note tells the user how the macro differs from what they did.
func (r *Recording) Note(text string) {
	if !slices.Contains(r.notes, text) {
		r.notes = append(r.notes, text)
	}
}

// Recorded is a macro that was made of a recording.
type Recorded struct {
	Taught
	// Needs lists the secrets that it types.
	Needs []Secret
}

// Compose makes a macro of the deeds so far.
func (r *Recording) Compose(name string) (Recorded, error) {
	var recorded Recorded
	actions, stored, notes := make([]Action, len(r.deeds)), map[string]bool{}, slices.Clone(r.notes)
	for i, deed := range r.deeds {
		step := deed.Step
		switch {
		case deed.Secret != nil:
			secret := deed.Secret.named()
			if step.Value = "{{secret." + secret.Name + "}}"; !slices.Contains(recorded.Needs, secret) {
				recorded.Needs = append(recorded.Needs, secret)
			}
		case step.Type == macro.Extract || step.Type == macro.ExtractTable:
			// The element has no name of its own, as a rule, so the usual label would be a selector.
			step.Value = freeVariable(step.Value, stored)
			step.Label = "Read " + step.Value
		}
		steps := append(slices.Clone(deed.dialogs), step)
		// Many a page works out its total, or saves, only when the field is left. A next action would see to that.
		if deed.wasLeft && (i == len(r.deeds)-1 || r.deeds[i+1].onlyLooks()) {
			steps = append(steps, Step{Step: macro.Step{Type: macro.Keypress, Value: "Tab"}})
		}
		if deed.Note != "" && !slices.Contains(notes, deed.Note) {
			notes = append(notes, deed.Note)
		}
		actions[i] = Action{Steps: steps, Vars: deed.Vars, From: deed.Place, To: deed.Place, OpensTab: deed.OpensTab}
	}
	var err error
	recorded.Taught, err = Compose(name, actions, nil)
	recorded.Warnings = append(notes, recorded.Warnings...)
	return recorded, err
}

func (d *Deed) onlyLooks() bool {
	return d.Type == macro.Assert || d.Type == macro.Extract || d.Type == macro.ExtractTable
}

// named puts the site into the name, as all macros share one set of secrets.
func (s Secret) named() Secret {
	isPlain := func(r rune) bool { return r < unicode.MaxASCII && isWordPart(r) }
	site := "site"
	if address, err := url.Parse(s.Origin); err == nil {
		site = cmp.Or(word(strings.TrimPrefix(address.Hostname(), "www."), isPlain), site)
	}
	return Secret{site + "_" + cmp.Or(word(s.Name, isPlain), "password"), s.Origin}
}

func freeVariable(words string, taken map[string]bool) string {
	base := word(words, isWordPart)
	if base == "" || base == "secret" || unicode.IsDigit([]rune(base)[0]) {
		base = strings.TrimSuffix("text_"+base, "_")
	}
	name := base
	for n := 2; taken[name]; n++ {
		name = fmt.Sprint(base, n)
	}
	taken[name] = true
	return name
}

// word makes "order_no" of "Order no.:".
func word(text string, keep func(rune) bool) string {
	joined := []rune(strings.Join(strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !keep(r) }), "_"))
	return strings.TrimSuffix(string(joined[:min(len(joined), maxWordChars)]), "_")
}
