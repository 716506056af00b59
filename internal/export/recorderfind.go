package export

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"rote/internal/lazy"
	"rote/internal/macro"
)

// This file writes targets for a recording: as its selectors, or as expressions for what those cannot test.

func tidy(text string) string { return strings.Join(strings.Fields(text), " ") }

// nativeRoles gives an XPath test for the HTML elements that have a role without saying so.
func nativeRoles() map[string]string {
	return map[string]string{
		"button": `self::button or self::input[@type="button" or @type="submit" or @type="reset"]`, "link": "self::a[@href]",
		"textbox":  `self::textarea or self::input[not(@type) or @type="text" or @type="email" or @type="tel" or @type="url" or @type="password"]`,
		"checkbox": `self::input[@type="checkbox"]`, "radio": `self::input[@type="radio"]`, "searchbox": `self::input[@type="search"]`,
		"spinbutton": `self::input[@type="number"]`, "slider": `self::input[@type="range"]`, "combobox": "self::select[not(@multiple)]",
		"listbox": "self::select[@multiple]", "option": "self::option", "heading": "self::h1 or self::h2 or self::h3 or self::h4 or self::h5 or self::h6",
		"table": "self::table", "row": "self::tr", "cell": "self::td", "columnheader": "self::th", "list": "self::ul or self::ol", "listitem": "self::li",
		"img": "self::img", "image": "self::img", "dialog": "self::dialog", "status": "self::output", "navigation": "self::nav", "main": "self::main",
		"form": "self::form", "article": "self::article", "group": "self::fieldset or self::details", "paragraph": "self::p", "region": "self::section",
		"banner": "self::header", "contentinfo": "self::footer", "complementary": "self::aside", "progressbar": "self::progress",
	}
}

func labelTest(label string) string {
	says := `normalize-space(translate(%s, "*:", "")) = ` + strings.ReplaceAll(macro.XPathString(tidy(strings.NewReplacer("*", "", ":", "").Replace(label))), "%", "%%")
	return fmt.Sprintf(`@id = //label[%s]/@for or (self::input or self::select or self::textarea) and ancestor::label[%s] or %s`,
		fmt.Sprintf(says, "."), fmt.Sprintf(says, "text()[normalize-space()]"), fmt.Sprintf(says, "@aria-label"))
}

var simpleCSS = lazy.Regexp(`^([a-z][a-z0-9]*)?(?:#([\w-]+)|\.([\w-]+))?$`)

// xpathOf gives the XPath of a filled locator, or "" if it has none.
func xpathOf(l macro.Locator) string {
	var test string
	switch role, name := splitRole(l.Value); l.Kind {
	case macro.ByXPath:
		return when(strings.HasPrefix(l.Value, "/"), ".") + l.Value
	case macro.ByText:
		test = fmt.Sprintf(`normalize-space() = %[1]s and not(*[normalize-space() = %[1]s]) or self::input[@type="button" or @type="submit"]/@value = %[1]s`, macro.XPathString(tidy(l.Value)))
	case macro.ByLabel:
		test = labelTest(l.Value)
	case macro.ByRole:
		if role == "*" {
			return ""
		}
		test = "@role = " + macro.XPathString(role) + when(nativeRoles()[role] != "", " or not(@role) and ("+nativeRoles()[role]+")")
		if name != "" {
			test += fmt.Sprintf("][normalize-space() = %[1]s or @value = %[1]s or @alt = %[1]s or %s", macro.XPathString(tidy(name)), labelTest(name))
		}
	default:
		found := simpleCSS().FindStringSubmatch(l.Value)
		if found == nil {
			return ""
		}
		test = strings.Join(given([]string{
			when(found[1] != "", "self::"+found[1]), when(found[2] != "", `@id = "`+found[2]+`"`),
			when(found[3] != "", `contains(concat(" ", normalize-space(@class), " "), " `+found[3]+` ")`),
		}), " and ")
	}
	return ".//*[" + test + "]" + when(l.Tag != "", "[local-name() = "+macro.XPathString(strings.ToLower(l.Tag))+"]")
}

// selectorKinds says how each kind of locator is written: as CSS, by its accessible name, or as XPath.
func selectorKinds() map[macro.LocatorKind]string {
	return map[macro.LocatorKind]string{
		macro.ByID: "css", macro.ByCSS: "css", macro.ByName: "css", macro.ByPlaceholder: "css", macro.ByAria: "css", macro.ByTestID: "css",
		macro.ByRole: "aria", macro.ByLabel: "aria", macro.ByText: "xpath", macro.ByXPath: "xpath",
	}
}

func cssWithTag(l macro.Locator) string {
	if l.Tag == "" {
		return l.Value
	}
	return l.Tag + ":is(" + l.Value + ")"
}

func (r *recording) filled(t *macro.Target) *macro.Target {
	for part := t; part != nil; part = part.Within {
		if r.known(part.HasText); part.Frames() != nil {
			refuse("a recording finds a frame by its number, not by a selector")
		}
		for _, l := range part.Locators {
			r.known(l.Value)
		}
	}
	filled := must(r.FillTarget(t))
	for part := filled; part != nil; part = part.Within {
		// Recorder tries all selectors at once, so a fallback could win.
		part.Locators = slices.DeleteFunc(part.Locators, func(l macro.Locator) bool { return l.Fallback })
	}
	return filled
}

func (r *recording) selectors(t *macro.Target) [][]string { return selectorsOf(r.filled(t)) }

func selectorsOf(t *macro.Target) (all [][]string) {
	var outer []string
	if t.Within != nil {
		outer = selectorsOf(t.Within)[0]
	}
	add := func(selector string) { all = append(all, append(outer[:len(outer):len(outer)], selector)) }
	for _, l := range t.Locators {
		kind, path := rule(selectorKinds(), l.Kind), xpathOf(l)
		switch role, name := splitRole(l.Value); {
		case t.HasText != "" || t.Nth != nil && *t.Nth > 0:
			if path == "" {
				continue
			}
			if path = "(" + path + ")"; t.HasText != "" {
				has := "[contains(normalize-space(), " + macro.XPathString(tidy(t.HasText)) + ")]"
				// Of nested matches, the innermost counts.
				path += has + when(l.Kind != macro.ByXPath, "[not("+path+has+")]")
			}
			if t.Nth != nil {
				path += fmt.Sprintf("[%d]", *t.Nth+1)
			}
			add("xpath/" + path)
		case kind == "css":
			add(cssWithTag(l))
			add("pierce/" + cssWithTag(l))
		case l.Kind == macro.ByRole && role == "*":
			add("aria/" + name)
		case l.Kind == macro.ByRole && !strings.Contains(name, "["):
			add("aria/" + name + `[role="` + role + `"]`)
			fallthrough
		default:
			add("xpath/" + path)
		}
	}
	if all == nil {
		refuse("a recording has no hasText or nth for such a selector")
	}
	return all
}

// elements gives an expression for the matches of a target: the visible ones, unless hidden ones will do.
func (r *recording) elements(t *macro.Target, use purpose) string {
	return elementsOf(r.filled(t), use)
}

func elementsOf(t *macro.Target, use purpose) string {
	var lists []string
	for _, l := range t.Locators {
		list := "[...root.querySelectorAll(" + asJSON(cssWithTag(l)) + ")]"
		if rule(selectorKinds(), l.Kind) != "css" {
			if xpathOf(l) == "" {
				continue
			}
			list = "(found => Array.from({ length: found.snapshotLength }, (_, i) => found.snapshotItem(i)))(document.evaluate(" + asJSON(xpathOf(l)) + ", root, null, 7))"
		}
		list += when(use != anyOne && !t.IncludeHidden, ".filter(e => e.checkVisibility({ visibilityProperty: true }))")
		list += when(t.HasText != "", `.filter(e => e.innerText.replace(/\s+/g, " ").includes(`+asJSON(tidy(t.HasText))+`)).filter((e, _, all) => !all.some(o => o !== e && e.contains(o)))`)
		if nth := cmp.Or(t.Nth, new(0)); t.Nth != nil || t.First {
			list += fmt.Sprintf(".slice(%d, %d)", *nth, *nth+1)
		}
		lists = append(lists, list)
	}
	if lists == nil {
		refuse("a script cannot find an element by its accessible name alone")
	}
	matches, roots := lists[0], "[document]"
	if len(lists) > 1 {
		matches = "[" + strings.Join(lists, ", ") + "].find(list => list.length) ?? []"
	}
	if t.Within != nil {
		roots = elementsOf(t.Within, one)
	}
	return roots + ".flatMap(root => " + matches + ")"
}

// onlyElement gives an expression that holds when the target has one match, e, and the test holds for that.
func (r *recording) onlyElement(t *macro.Target, use purpose, test string) string {
	return "(all => all.length === 1 && all.every(e => " + test + "))(" + r.elements(t, use) + ")"
}
