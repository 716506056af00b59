package convert

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"rote/internal/lazy"
	"rote/internal/macro"
)

// selectorPath is one of a step's alternatives: a selector, or several that each look inside the one before.
type selectorPath []string

func (p *selectorPath) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		*p = make(selectorPath, 1)
		return json.Unmarshal(data, &(*p)[0])
	}
	return json.Unmarshal(data, (*[]string)(p))
}

var ariaAttribute = lazy.Regexp(`\[\s*(\w+)\s*=\s*(?:"((?:\\.|[^"\\])*)"|'((?:\\.|[^'\\])*)')\s*\]`)

func ariaLocator(selector string) macro.Locator {
	given := map[string]string{}
	name := ariaAttribute().ReplaceAllStringFunc(selector, func(attribute string) string {
		found := ariaAttribute().FindStringSubmatch(attribute)
		given[found[1]] = found[2] + found[3]
		return ""
	})
	name = macro.Escape(strings.TrimSpace(cmp.Or(given["name"], name)))
	locator := macro.Locator{Kind: macro.ByRole, Value: cmp.Or(given["role"], "*") + ":" + name}
	if name == "" {
		locator.Value = given["role"]
	} else if !isUsable(&macro.Target{Locators: []macro.Locator{locator}}) {
		// Chrome has roles of its own, which ARIA lacks.
		locator.Value = "*:" + name
	}
	return locator
}

// textLocator finds the innermost elements whose text, or value, holds a fragment.
func textLocator(fragment string) macro.Locator {
	text := macro.XPathString(strings.Join(strings.Fields(fragment), " "))
	holds := "contains(normalize-space(), " + text + ")"
	path := "//*[not(self::script or self::style or self::title)][" + holds + " and not(*[" + holds + "]) or self::input[not(@type = 'password')][contains(@value, " + text + ")]]"
	if text == "''" {
		path = ""
	}
	return macro.Locator{Kind: macro.ByXPath, Value: macro.Escape(path)}
}

func recordedLocator(selector string) macro.Locator {
	switch kind, rest, _ := strings.Cut(selector, "/"); kind {
	case "aria":
		return ariaLocator(rest)
	case "text":
		return textLocator(rest)
	case "xpath":
		return macro.Locator{Kind: macro.ByXPath, Value: macro.Escape(rest)}
	case "pierce":
		selector = rest
	}
	// Rote's combinators cross shadow roots as these do.
	return macro.Locator{Kind: macro.ByCSS, Value: macro.Escape(deepCombinator().ReplaceAllStringFunc(selector, func(found string) string {
		if found[0] == '>' {
			return " "
		}
		return found
	}))}
}

var deepCombinator = lazy.Regexp(`"[^"]*"|'[^']*'|>{3,4}`)

func isUsable(t *macro.Target) bool { return macro.Step{Type: macro.Hover, Target: t}.Check() == nil }

// target gives the path as a target with one locator, or nil.
func (p selectorPath) target() (t *macro.Target) {
	if len(p) == 0 || len(p) > macro.MaxWithinDepth {
		return nil
	}
	for _, selector := range p {
		locator := recordedLocator(selector)
		if t != nil && locator.Kind == macro.ByCSS && t.Locators[0].Kind == macro.ByCSS && !strings.Contains(t.Locators[0].Value+locator.Value, ",") {
			t.Locators[0].Value += " " + locator.Value
		} else {
			t = &macro.Target{Locators: []macro.Locator{locator}, Within: t}
		}
	}
	if !isUsable(t) {
		return nil
	}
	return t
}

func sameScope(a, b *macro.Target) bool {
	if a == nil || b == nil {
		return a == b
	}
	return a.Locators[0].Kind == b.Locators[0].Kind && a.Locators[0].Value == b.Locators[0].Value && sameScope(a.Within, b.Within)
}

// targets gives the alternatives, with those together that look in the same place. One that looks everywhere comes last.
func (r *replay) targets() (all []*macro.Target) {
	hasPierce := false
	for _, path := range r.step.Selectors[:min(len(r.step.Selectors), macro.MaxLocators)] {
		t := path.target()
		if t == nil {
			continue
		}
		hasPierce = hasPierce || strings.HasPrefix(path[0], "pierce/")
		at := slices.IndexFunc(all, func(other *macro.Target) bool { return sameScope(t.Within, other.Within) })
		if at < 0 {
			all = append(all, t)
		} else if !slices.ContainsFunc(all[at].Locators, func(l macro.Locator) bool { return l.Kind == t.Locators[0].Kind && l.Value == t.Locators[0].Value }) {
			all[at].Locators = append(all[at].Locators, t.Locators[0])
		}
	}
	if at := slices.IndexFunc(all, func(t *macro.Target) bool { return t.Within == nil }); at >= 0 {
		flat := all[at]
		// Recorder itself wrote these, and its flat selectors say all that its nested ones do.
		if hasPierce && len(flat.Locators) > 1 {
			return []*macro.Target{flat}
		}
		all = append(slices.Delete(all, at, at+1), flat)
	}
	return all
}

// aim adds a step for the element of the current one.
func (r *replay) aim(step macro.Step) {
	targets := r.targets()
	if len(targets) == 0 {
		r.unsupported("it has no selector that can be read")
		return
	}
	for i, t := range targets {
		for part := t; part != nil; part = part.Within {
			// A lone selector means its first match. Of several, the one that leaves no doubt is the better guess.
			part.IncludeHidden, part.First = step.Type == macro.Assert, step.Type != macro.Assert && len(targets) == 1 && len(t.Locators) == 1 && part == t
		}
		step.Target = t
		if i == len(targets)-1 {
			r.timed(step)
			break
		}
		r.add(macro.Step{Type: macro.If, Target: t, Value: string(macro.AssertExists)})
		r.timed(step)
		r.add(macro.Step{Type: macro.Else})
	}
	for range len(targets) - 1 {
		r.add(macro.Step{Type: macro.EndIf})
	}
}
