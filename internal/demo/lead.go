package demo

import (
	"fmt"
	"net/mail"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// Lead is one saved form.
type Lead struct {
	// Reference is given by the CRM: L-1001, L-1002 and so on.
	Reference  string `json:"reference"`
	Name       string `json:"name"`
	Email      string `json:"email"`
	Company    string `json:"company"`
	Phone      string `json:"phone"`
	Plan       string `json:"plan"`
	Newsletter bool   `json:"newsletter"`
	Notes      string `json:"notes"`
}

const (
	maxLineChars  = 120
	maxNotesChars = 1000
)

var (
	plans        = []string{"Starter", "Team", "Enterprise"}
	phonePattern = regexp.MustCompile(`^\+?[ ().-]*(\d[ ().-]*){5,20}$`)
)

func leadFrom(form url.Values) Lead {
	text := func(name string) string { return strings.TrimSpace(strings.ToValidUTF8(form.Get(name), "\uFFFD")) }
	return Lead{
		Name:       text("name"),
		Email:      text("email"),
		Company:    text("company"),
		Phone:      text("phone"),
		Plan:       text("plan"),
		Newsletter: form.Has("newsletter"),
		// A browser sends each line break as CRLF, whatever was typed.
		Notes: strings.ReplaceAll(text("notes"), "\r\n", "\n"),
	}
}

// problems says what is wrong with the lead, by the name of the form's field.
func (l Lead) problems() map[string]string {
	found := map[string]string{}
	if l.Name == "" {
		found["name"] = "Enter a name."
	}
	if address, err := mail.ParseAddress(l.Email); err != nil || address.Address != l.Email {
		found["email"] = "Enter an address like ada@example.test."
	}
	if l.Phone != "" && !phonePattern.MatchString(l.Phone) {
		found["phone"] = "Enter a number like +1 202 555 0143."
	}
	if !slices.Contains(plans, l.Plan) {
		found["plan"] = "Choose one of the plans."
	}
	bound := func(name, value string, most int) {
		if utf8.RuneCountInString(value) > most {
			found[name] = fmt.Sprintf("Use at most %d characters.", most)
		}
	}
	bound("name", l.Name, maxLineChars)
	bound("email", l.Email, maxLineChars)
	bound("company", l.Company, maxLineChars)
	bound("phone", l.Phone, maxLineChars)
	bound("notes", l.Notes, maxNotesChars)
	return found
}
