package demo

import (
	"bytes"
	"embed"
	"html/template"
	"net/http"
	"slices"
	"strings"

	"github.com/rivo/uniseg"
)

//go:embed pages
var pageFiles embed.FS

var pages = template.Must(template.New("").
	Funcs(template.FuncMap{"initials": initials, "plans": func() []string { return plans }}).
	ParseFS(pageFiles, "pages/*"))

const recentLeads = 8

// A view is what a page shows.
type view struct {
	Title string
	// Leads holds every saved lead.
	Leads []Lead
	// Lead is the one on show, or what was typed into the form.
	Lead Lead
	// Saved makes a lead's page the confirmation.
	Saved    bool
	Alert    string
	Problems map[string]string

	IsRedesigned bool
}

// Recent gives the latest leads, newest first.
func (v view) Recent() []Lead {
	recent := slices.Clone(v.Leads[max(0, len(v.Leads)-recentLeads):])
	slices.Reverse(recent)
	return recent
}

// A formField is one control of the form.
type formField struct{ ID, Name, Label, Type, Value, Problem string }

// Field describes a control for the form's templates, which take one argument each.
func (v view) Field(name, label, inputType, value string) formField {
	return formField{ID: name, Name: name, Label: label, Type: inputType, Value: value, Problem: v.Problems[name]}
}

// WithID gives the field another id than its name.
func (f formField) WithID(id string) formField {
	f.ID = id
	return f
}

func (c *CRM) render(w http.ResponseWriter, status int, page string, v view) {
	c.mu.Lock()
	v.IsRedesigned = c.isRedesigned
	c.mu.Unlock()
	var html bytes.Buffer
	if err := pages.ExecuteTemplate(&html, page, v); err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'; img-src data:; form-action 'self'")
	w.WriteHeader(status)
	_, _ = html.WriteTo(w) // It fails only when the browser has left.
}

// initials gives the first letters of a name's first and last words.
func initials(name string) string {
	words := strings.Fields(name)
	var letters string
	for i, word := range words {
		if i == 0 || i == len(words)-1 {
			letter, _, _, _ := uniseg.FirstGraphemeClusterInString(word, -1)
			letters += letter
		}
	}
	return strings.ToUpper(letters)
}
