package export

import (
	"slices"
	"strconv"
	"strings"

	"rote/internal/lazy"
	"rote/internal/macro"
)

// purpose says which matches of a target a step is about.
type purpose int

const (
	// one is the only visible match.
	one purpose = iota
	// anyOne is the only match, which may be hidden, as a file input often is.
	anyOne
	// several are the visible matches of all locators.
	several
	// counted are the visible matches of the first locator, since others may match more.
	counted
)

// locator gives a target as a Playwright locator.
func (p *program) locator(t *macro.Target, use purpose) string {
	root := "page"
	switch frames := t.Frames(); {
	case t.Within != nil:
		root = p.locator(t.Within, one)
	case frames != nil:
		for _, frame := range frames {
			root += call(".frameLocator", p.tagged("cssOf", frame))
		}
	case p.hasFrames:
		root = "(frame ?? page)"
	}
	locators := slices.DeleteFunc(slices.Clone(t.Locators), func(l macro.Locator) bool { return l.Fallback })
	if t.First {
		t = &macro.Target{Nth: new(0), HasText: t.HasText, IncludeHidden: t.IncludeHidden}
	}
	if t.Nth != nil || use == counted {
		locators = locators[:1]
	}
	code, mayBeHidden := "", false
	for i, l := range locators {
		found := rule(locatorRules(), l.Kind)(p, root, l)
		if l.Tag != "" {
			found += call(".and", call(root+".locator", quoted(strings.ReplaceAll(strings.ToLower(l.Tag), ":", `\:`))))
		}
		if i > 0 {
			found = call(".or", found)
		}
		// Playwright leaves out what is hidden only for roles. A hidden twin of an id or a label is rare, and then fails the step.
		isBroad := l.Kind != macro.ByID && l.Kind != macro.ByLabel && l.Kind != macro.ByTestID && l.Kind != macro.ByPlaceholder
		code, mayBeHidden = code+found, mayBeHidden || l.Kind != macro.ByRole && (isBroad || use > anyOne || t.Nth != nil)
	}
	hasText := ""
	if t.HasText != "" {
		hasText = "hasText: " + p.wording(t.HasText)
	}
	if filter := object(hasText, when(mayBeHidden && use != anyOne && !t.IncludeHidden, "visible: true")); filter != "" {
		code += call(".filter", filter)
	}
	if t.Nth != nil {
		code += when(*t.Nth == 0, ".first()") + when(*t.Nth > 0, call(".nth", strconv.Itoa(*t.Nth)))
	}
	return code
}

type locatorRule func(p *program, root string, l macro.Locator) string

func locatorRules() map[macro.LocatorKind]locatorRule {
	return map[macro.LocatorKind]locatorRule{
		macro.ByRole: (*program).byRole,
		macro.ByLabel: func(p *program, root string, l macro.Locator) string {
			return p.help("byLabel", root, p.wording(l.Value))
		},
		macro.ByText: func(p *program, root string, l macro.Locator) string {
			return call(root+".getByText", p.wording(l.Value), "{ exact: true }")
		},
		macro.ByXPath: func(p *program, root string, l macro.Locator) string {
			return call(root+".locator", p.tagged("xpathOf", "xpath="+l.Value))
		},
		macro.ByTestID:      (*program).byTestID,
		macro.ByPlaceholder: byAttribute("placeholder"),
		macro.ByID:          byAttribute("id"),
		macro.ByName:        byAttribute("name"),
		macro.ByAria:        byAttribute("aria-label"),
		macro.ByCSS:         byAttribute(""),
	}
}

func byAttribute(name string) locatorRule {
	return func(p *program, root string, l macro.Locator) string {
		_, isLiteral := macro.Literal(l.Value)
		switch {
		case l.IsSelector():
			return call(root+".locator", p.tagged("cssOf", l.Value))
		case l.Kind == macro.ByPlaceholder:
			return call(root+".getByPlaceholder", p.wording(l.Value), "{ exact: true }")
		case isLiteral:
			l.Frame = nil
			return call(root+".locator", quoted(must(macro.Scope{}.FillTarget(&macro.Target{Locators: []macro.Locator{l}})).Locators[0].Value))
		case l.Kind == macro.ByID:
			l.Value = strings.TrimPrefix(strings.TrimSpace(l.Value), "#")
		}
		return call(root+".locator", p.use("cssOf")+"`["+name+`="${`+p.wording(l.Value)+"}\"]`")
	}
}

var plainTestID = lazy.Regexp(`^\[data-testid="([^"\\]+)"\]$`)

func (p *program) byTestID(root string, l macro.Locator) string {
	if !l.IsSelector() {
		return p.help("byTestId", root, p.wording(l.Value))
	}
	if found := plainTestID().FindStringSubmatch(l.Value); found != nil {
		return call(root+".getByTestId", p.wording(found[1]))
	}
	return call(root+".locator", p.tagged("cssOf", l.Value))
}

func splitRole(value string) (role, name string) {
	role, name, _ = strings.Cut(value, ":")
	return strings.ToLower(strings.TrimSpace(role)), strings.TrimSpace(name)
}

func (p *program) byRole(root string, l macro.Locator) string {
	role, name := splitRole(l.Value)
	isAmong := func(roles string) bool { return slices.Contains(strings.Fields(roles), role) }
	switch {
	case role == "*":
		return p.help("byName", root, p.wording(name))
	case role == "image":
		role = "img"
	case strings.Contains(role, "-") || isAmong("comment mark sectionfooter sectionheader suggestion"):
		refuse("Playwright does not know the role %.40q", role)
	}
	switch {
	case name == "":
		return call(root+".getByRole", quoted(role))
	// These have no name unless one is given, and Rote then goes by their text.
	case isAmong("alert status listitem paragraph note log article term definition code strong emphasis caption time timer generic"):
		return p.help("byRoleOrText", root, quoted(role), p.wording(name))
	}
	return call(root+".getByRole", quoted(role), object("name: "+p.wording(name), "exact: true"))
}
