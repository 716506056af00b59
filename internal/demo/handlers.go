package demo

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
)

const maxRequestBytes = 64 << 10

func (c *CRM) routes() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /{$}", http.RedirectHandler("/leads/new", http.StatusFound))
	mux.HandleFunc("GET /leads", c.listLeads)
	mux.HandleFunc("GET /leads/new", c.showForm)
	mux.HandleFunc("POST /leads/new", c.addLead)
	mux.HandleFunc("GET /leads/{reference}", c.showLead)
	// Any page that is open in the user's browser can post to a loopback port.
	return http.NewCrossOriginProtection().Handler(http.MaxBytesHandler(mux, maxRequestBytes))
}

func (c *CRM) listLeads(w http.ResponseWriter, _ *http.Request) {
	c.render(w, http.StatusOK, "list.html", view{Title: "Leads", Leads: c.saved()})
}

func (c *CRM) showForm(w http.ResponseWriter, _ *http.Request) {
	c.renderForm(w, http.StatusOK, view{})
}

func (c *CRM) renderForm(w http.ResponseWriter, status int, form view) {
	form.Title, form.Leads = "New lead", c.saved()
	c.render(w, status, "form.html", form)
}

func (c *CRM) addLead(w http.ResponseWriter, r *http.Request) {
	if err := r.ParseForm(); err != nil {
		status, alert := http.StatusBadRequest, fmt.Sprintf("The form could not be read: %v.", err)
		if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
			status, alert = http.StatusRequestEntityTooLarge, fmt.Sprintf("The form is over %d KiB.", maxRequestBytes>>10)
		}
		c.renderForm(w, status, view{Alert: alert})
		return
	}
	lead := leadFrom(r.PostForm)
	if problems := lead.problems(); len(problems) > 0 {
		c.renderForm(w, http.StatusUnprocessableEntity, view{Lead: lead, Problems: problems, Alert: "Check the marked fields."})
		return
	}
	reference, ok := c.save(lead)
	if !ok {
		alert := fmt.Sprintf("This CRM is full at %d leads. Start it again to empty it.", maxLeads)
		c.renderForm(w, http.StatusInsufficientStorage, view{Lead: lead, Alert: alert})
		return
	}
	http.Redirect(w, r, "/leads/"+reference+"?saved", http.StatusSeeOther)
}

func (c *CRM) showLead(w http.ResponseWriter, r *http.Request) {
	leads, reference := c.saved(), r.PathValue("reference")
	at := slices.IndexFunc(leads, func(lead Lead) bool { return lead.Reference == reference })
	if at < 0 {
		alert := fmt.Sprintf("No lead has the reference %s.", reference)
		c.render(w, http.StatusNotFound, "list.html", view{Title: "Leads", Leads: leads, Alert: alert})
		return
	}
	lead := leads[at]
	c.render(w, http.StatusOK, "lead.html", view{Title: lead.Name, Leads: leads, Lead: lead, Saved: r.URL.Query().Has("saved")})
}
