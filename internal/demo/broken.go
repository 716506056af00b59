package demo

import (
	"net/http"
	"strings"
)

// Defect is a bug that the CRM can be given, to show that tests notice it.
type Defect string

// The defects.
const (
	// LosesThePlan puts every lead on the first plan.
	LosesThePlan Defect = "loses the plan"
	// SavesTwice makes two leads of one form.
	SavesTwice Defect = "saves twice"
	// TakesAnyAddress makes up a domain for an address that has none.
	TakesAnyAddress Defect = "takes any address"
)

// Broken gives the CRM's pages, over the same leads, with a defect.
func (c *CRM) Broken(defect Defect) http.Handler {
	sound := c.routes()
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		r.Body = http.MaxBytesReader(w, r.Body, maxRequestBytes)
		if r.Method == http.MethodPost && r.ParseForm() == nil {
			switch email := r.PostForm.Get("email"); {
			case defect == LosesThePlan:
				r.PostForm.Set("plan", plans[0])
			case defect == SavesTwice && len(leadFrom(r.PostForm).problems()) == 0:
				c.save(leadFrom(r.PostForm))
			case defect == TakesAnyAddress && !strings.Contains(email, "@"):
				r.PostForm.Set("email", email+"@example.test")
			}
		}
		sound.ServeHTTP(w, r)
	})
}
