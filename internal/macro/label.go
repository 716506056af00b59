package macro

import (
	"strconv"
	"strings"

	"rote/internal/lazy"
)

// NameSteps fills in the ids and labels that are missing. Of steps with the same id, as copying leaves them, the first keeps it.
// No two steps of a macro share an id, whichever sections they are in.
func (m *Macro) NameSteps() {
	taken := make(map[string]bool, len(m.Steps))
	for _, steps := range [][]Step{m.Steps, m.Confirm, m.SignIn} {
		for i := range steps {
			if id := steps[i].ID; taken[id] {
				steps[i].ID = ""
			} else {
				taken[id] = true
			}
		}
	}
	fillNames(m.Steps, "s", taken)
	fillNames(m.Confirm, string(Confirm), taken)
	fillNames(m.SignIn, string(SignIn), taken)
}

func fillNames(steps []Step, prefix string, taken map[string]bool) {
	next := 0
	for i := range steps {
		step := &steps[i]
		for next = max(next, i); step.ID == ""; {
			next++
			if id := prefix + strconv.Itoa(next); !taken[id] {
				step.ID = id
			}
		}
		if blank(step.Label) {
			step.Label = step.defaultLabel()
		}
	}
}

// HasDefaultLabel reports whether the step's label says no more than one that is filled in.
func (s Step) HasDefaultLabel() bool { return s.Label == s.defaultLabel() }

func (s Step) defaultLabel() string {
	spec := specs[s.Type]
	words := []string{spec.verb}
	if s.Target != nil {
		words = append(words, `"`+cut(s.Target.Name())+`"`)
	}
	switch {
	case s.Options.To != nil:
		words = append(words, `to "`+cut(s.Options.To.Name())+`"`)
	case s.Type == Request:
		// A query may hold a key.
		path, _, _ := strings.Cut(s.Value, "?")
		words = append(words, s.Method(), cut(urlUser().ReplaceAllString(path, "//")))
	case s.Type == SetVar:
		words = append(words, cut(s.Stores()))
	case spec.has(showsValue) && s.Value != "":
		words = append(words, cut(s.Value))
	}
	return strings.Join(words, " ")
}

var urlUser = lazy.Regexp(`//[^/]*@`)

var quotedAttribute = lazy.Regexp(`=\s*(?:"([^"]+)"|'([^']+)')`)

// Name returns what a person would call the element, or else its first locator.
func (t *Target) Name() string {
	for _, locator := range t.Locators {
		switch locator.Kind {
		case ByText, ByLabel:
			return locator.Value
		case ByRole:
			if _, name, _ := splitRole(locator.Value); name != "" {
				return name
			}
		case ByAria, ByPlaceholder:
			if match := quotedAttribute().FindStringSubmatch(locator.Value); match != nil {
				return match[1] + match[2]
			}
			return locator.Value
		default:
		}
	}
	return t.Locators[0].Value
}
