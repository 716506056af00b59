package macro

import (
	"fmt"
	"regexp"
	"strings"

	"rote/internal/lazy"
)

// Section names one of a macro's lists of steps.
type Section string

// The sections. Each but Main is named as its field is.
const (
	Main    Section = ""
	Confirm Section = "confirm"
	SignIn  Section = "signIn"
)

// Place names the step at an index as messages do: "step 2", or "confirm step 2".
func (s Section) Place(index int) string {
	return strings.TrimSpace(fmt.Sprintf("%s step %d", s, index+1))
}

// Of presents a section as a macro of its own, with m's name, startUrl and vars. It shares its steps with m, and is
// nil for a section that has none. Main is m itself.
func (m *Macro) Of(section Section) *Macro {
	if section == Main {
		return m
	}
	steps := map[Section][]Step{Confirm: m.Confirm, SignIn: m.SignIn}[section]
	if len(steps) == 0 {
		return nil
	}
	return &Macro{Name: m.Name, StartURL: m.StartURL, Vars: m.Vars, Steps: steps, Section: section}
}

// SignedOut says what shows that a login has expired. Exactly one of its fields is set.
type SignedOut struct {
	URL string `json:"url,omitempty"`
	// Target is embedded so that its fields stand in the JSON by themselves.
	*Target
}

// String describes the sign in one short line.
func (s *SignedOut) String() string {
	if s.Target != nil {
		return s.Target.String()
	}
	return "a URL with " + quote(s.URL)
}

// MatchesURL reports whether a page at that address is signed out. It is false for nil, and for a target.
func (s *SignedOut) MatchesURL(address string) bool {
	if s == nil || s.URL == "" {
		return false
	}
	pattern := strings.ReplaceAll(regexp.QuoteMeta(s.URL), `\*`, ".*")
	// A page that only names the login page in its query is not that page.
	if webScheme().MatchString(s.URL) {
		pattern = "^" + pattern
	}
	matches, err := regexp.MatchString("(?i)"+pattern, address)
	return err == nil && matches
}

var webScheme = lazy.Regexp(`(?i)^https?://`)

func (s *SignedOut) templates() []string {
	if s == nil {
		return nil
	}
	return s.Target.templates()
}

func (r *reader) signedOut(n node) *SignedOut {
	const path = "signedOutWhen"
	before := len(r.list)
	switch n.kind() {
	case jsonAbsent:
		return nil
	case jsonText:
	case jsonObject:
		fields := r.fields(n, path, shape{fields: append([]string{"url"}, targetShape.fields...), misplaced: targetShape.misplaced})
		address, hasURL := fields["url"]
		switch {
		case len(r.list) > before:
			return nil
		case hasURL && len(fields) > 1:
			r.report(invalid("%s takes either a url or the fields of a target, not both", path))
			return nil
		case !hasURL:
			target := r.target(n, path, 0)
			if len(r.list) == before {
				target.check(path, r.report)
			}
			return &SignedOut{Target: target}
		}
		n = address
	default:
		r.report(invalid(`%s must be a target or {"url": "/login"}, not %s`, path, n.kind()))
		return nil
	}
	pattern := strings.TrimSpace(r.text(n, path+".url"))
	if len(r.list) == before {
		r.report(at(path, checkURLPattern(pattern)))
	}
	return &SignedOut{URL: pattern}
}

func checkURLPattern(pattern string) error {
	switch {
	case len(pattern) > MaxPatternBytes:
		return tooMuch("the url is longer than %d bytes", MaxPatternBytes)
	case strings.Trim(pattern, "*/") == "":
		return invalid("the url %s would match every page", quote(pattern))
	case strings.Contains(pattern, "{{"):
		return invalid("the url cannot hold a variable; write * for the part that changes")
	default:
		return nil
	}
}
