package macro

import (
	"slices"
	"strings"

	"rote/internal/lazy"
)

// locatorSpec declares a kind of locator.
type locatorSpec struct {
	kind           LocatorKind
	about, example string
	// attributes are the ones that a bare value is looked for in.
	attributes []string
}

var locatorTable = []locatorSpec{
	{ByRole, "an ARIA role, alone or with a colon and a name: the accessible name, then the visible text. `*` is any role", "button:Save", nil},
	{ByLabel, "a field's label, aria-label or aria-labelledby; a trailing `*` or `:` is ignored", "Email", nil},
	{ByText, "an element's whole visible text", "Sign in", nil},
	{ByTestID, "a selector, or the bare value of data-testid, data-test-id, data-test, data-cy or data-qa", `[data-testid="save"]`, []string{"data-testid", "data-test-id", "data-test", "data-cy", "data-qa"}},
	{ByID, "an id, with or without `#`", "#email", []string{"id"}},
	{ByName, "a selector, or the bare name attribute", `[name="email"]`, []string{"name"}},
	{ByPlaceholder, "a selector, or the bare placeholder", `[placeholder="Search"]`, []string{"placeholder"}},
	{ByAria, "a selector, or the bare aria-label", `[aria-label="Close"]`, []string{"aria-label"}},
	{ByCSS, "a CSS selector; its combinators cross shadow roots", "form button.primary", nil},
	{ByXPath, "an XPath 1.0 expression", "//tr[2]/td[1]", nil},
}

// LocatorKinds lists the kinds of locator.
func LocatorKinds() []LocatorKind {
	return each(locatorTable, func(spec locatorSpec) LocatorKind { return spec.kind })
}

func (k LocatorKind) attributes() []string {
	for _, spec := range locatorTable {
		if spec.kind == k {
			return spec.attributes
		}
	}
	return nil
}

// roles are those of WAI-ARIA 1.3 and its graphics module. The digital publishing roles all begin with "doc-".
var roles = strings.Fields(`button link textbox checkbox radio combobox listbox option menuitem tab switch heading row cell dialog
	alert alertdialog application article banner blockquote caption code columnheader comment complementary contentinfo
	definition deletion directory document emphasis feed figure form generic graphics-document graphics-object
	graphics-symbol grid gridcell group image img insertion list listitem log main mark marquee math menu menubar
	menuitemcheckbox menuitemradio meter navigation none note paragraph presentation progressbar radiogroup region
	rowgroup rowheader scrollbar search searchbox sectionfooter sectionheader separator slider spinbutton status strong
	subscript suggestion superscript table tablist tabpanel term time timer toolbar tooltip tree treegrid treeitem`)

// splitRole takes a role locator's value apart. The name is still a template.
func splitRole(value string) (role, name string, err error) {
	role, name, _ = strings.Cut(value, ":")
	if strings.Contains(role, "{{") {
		return "", "", invalid(`the role cannot be a variable; write it out, as in "button:{{name}}"`)
	}
	role = strings.ToLower(strings.TrimSpace(role))
	if isAny := role == "*" && !blank(name); !isAny && !slices.Contains(roles, role) && !strings.HasPrefix(role, "doc-") {
		return "", "", invalid(`unknown ARIA role %s (the form is "button:Save")%s`, quote(role), suggest(role, roles))
	}
	return role, strings.TrimSpace(name), nil
}

var (
	// An id may hold dots, colons and brackets, but no white space.
	idSelector = lazy.Regexp(`^#.*[\s>\\]|^[A-Za-z][\w-]*#|^[\w-]*\[\s*[\w-]+\s*[~|^$*]?=`)
	// A bare value may hold brackets too, as user[email] does, but hardly a test of one of these attributes.
	attributeSelector = lazy.Regexp(`^\[\s*[\w:-]+\s*[~|^$*]?=|\[\s*(name|placeholder|title|aria-[\w-]+|data-[\w-]+)\s*[~|^$*]?=`)
)

// isSelector reports whether a locator of this kind is written as CSS. No variable's value has a say in that.
func (k LocatorKind) isSelector(t template) bool {
	switch {
	case k == ByID:
		return idSelector().MatchString(t.sketch())
	case k.attributes() != nil:
		return attributeSelector().MatchString(t.sketch())
	default:
		return k == ByCSS
	}
}

// selectorFor turns a bare value into CSS.
func (k LocatorKind) selectorFor(bare string) string {
	if k == ByID && cssIdentifier(bare) == bare {
		return "#" + bare
	}
	var tests []string
	for _, attribute := range k.attributes() {
		tests = append(tests, "["+attribute+`="`+CSSString(bare)+`"]`)
	}
	return strings.Join(tests, ", ")
}

var tagForm = lazy.Regexp(`^[A-Za-z][^\s<>{}#\[\]]*$`)

func (l Locator) check() error {
	if !slices.Contains(LocatorKinds(), l.Kind) {
		return invalid("unknown locator kind %s%s", quote(string(l.Kind)), suggest(string(l.Kind), LocatorKinds()))
	}
	if blank(l.Value) || l.Kind == ByID && strings.TrimSpace(l.Value) == "#" {
		return invalid("the %s locator needs a value", l.Kind)
	}
	if l.Tag != "" && !tagForm().MatchString(l.Tag) {
		return invalid(`the tag %s is not the name of an element, such as "button"`, quote(l.Tag))
	}
	if len(l.Frame) > MaxWithinDepth {
		return tooMuch("frame lists more than %d iframes", MaxWithinDepth)
	}
	for _, selector := range l.Frame {
		if blank(selector) {
			return invalid("each entry of frame must be a CSS selector for an iframe")
		}
		if err := (Locator{Kind: ByCSS, Value: selector}).check(); err != nil {
			return at("frame "+quote(selector), err)
		}
	}
	t, err := parseTemplate(strings.TrimSpace(l.Value))
	switch {
	case err != nil:
	case l.Kind == ByRole:
		_, _, err = splitRole(l.Value)
	case l.Kind == ByXPath:
		err = checkXPath(t)
	case l.Kind.isSelector(t):
		err = checkCSS(t)
	}
	return err
}

func (s Scope) fillLocator(l Locator) (string, error) {
	if l.Kind == ByRole {
		role, name, err := splitRole(l.Value)
		if err != nil || name == "" {
			return role, err
		}
		name, err = s.fillText(name)
		return role + ":" + name, err
	}
	source := l.Value
	if l.Kind == ByID {
		source = strings.TrimSpace(source)
	}
	t, err := parseTemplate(source)
	switch {
	case err != nil:
		return "", err
	case l.Kind == ByXPath:
		return s.fillXPath(t)
	case l.Kind.isSelector(t):
		return s.fillCSS(t)
	case l.Kind.attributes() == nil:
		return s.fillText(source)
	case l.Kind == ByID:
		source = strings.TrimPrefix(source, "#")
	}
	bare, err := s.fillText(source)
	return l.Kind.selectorFor(bare), err
}

// fillText fills text that elements are told apart by.
func (s Scope) fillText(template string) (string, error) {
	text, err := s.Fill(template)
	if err == nil && blank(text) {
		err = invalid("it is blank once it is filled, so it could match any element; check the row's data")
	}
	return text, err
}
