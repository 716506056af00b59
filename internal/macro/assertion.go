package macro

import (
	"cmp"
	"slices"
	"strings"
)

// AssertKind says what an assert step checks.
type AssertKind string

// The kinds of assertion.
const (
	AssertExists        AssertKind = "exists"
	AssertNotExists     AssertKind = "notExists"
	AssertTextContains  AssertKind = "textContains"
	AssertTextEquals    AssertKind = "textEquals"
	AssertValueEquals   AssertKind = "valueEquals"
	AssertURLContains   AssertKind = "urlContains"
	AssertTitleContains AssertKind = "titleContains"
	AssertCount         AssertKind = "count"
	AssertChecked       AssertKind = "checked"
	AssertUnchecked     AssertKind = "unchecked"
	AssertEnabled       AssertKind = "enabled"
	AssertDisabled      AssertKind = "disabled"
)

// Assertion is the value of an assert step.
type Assertion struct {
	Kind AssertKind
	// Arg is what follows the colon, still a template. Only valueEquals keeps white space around it.
	Arg string
}

type assertSpec struct {
	kind   AssertKind
	target presence
	// arg is optional where the colon must be there but what follows may be empty.
	arg   presence
	about string
}

var assertTable = []assertSpec{
	{AssertExists, required, none, "a visible element matches"},
	{AssertNotExists, required, none, "no visible element matches"},
	{AssertTextContains, optional, required, "the text of the element, or of the page, contains X"},
	{AssertTextEquals, required, optional, "the element's whole text is X"},
	{AssertValueEquals, required, optional, "the field holds X"},
	{AssertURLContains, none, required, "the tab's URL contains X"},
	{AssertTitleContains, none, required, "the tab's title contains X"},
	{AssertCount, required, required, "X visible elements match"},
	{AssertChecked, required, none, "the element is on"},
	{AssertUnchecked, required, none, "the element is off"},
	{AssertEnabled, required, none, "the element can be used"},
	{AssertDisabled, required, none, "the element cannot be used"},
}

func (k AssertKind) spec() (assertSpec, bool) {
	i := slices.IndexFunc(assertTable, func(spec assertSpec) bool { return spec.kind == k })
	if i < 0 {
		return assertSpec{}, false
	}
	return assertTable[i], true
}

// ParseAssertion reads the value of an assert step before it is filled. An empty value means exists.
func ParseAssertion(value string) (Assertion, error) {
	word, arg, colon := strings.Cut(cmp.Or(value, string(AssertExists)), ":")
	kind := AssertKind(strings.TrimSpace(word))
	if kind != AssertValueEquals {
		arg = strings.TrimSpace(arg)
	}
	spec, known := kind.spec()
	switch {
	case !known:
		kinds := each(assertTable, func(spec assertSpec) AssertKind { return spec.kind })
		return Assertion{}, invalid("unknown assertion %s%s", quote(word), suggest(word, kinds))
	case spec.arg == none && colon:
		return Assertion{}, invalid("the assertion %s takes nothing after it; the target says which element is meant", kind)
	case spec.arg != none && !colon, spec.arg == required && arg == "":
		return Assertion{}, invalid("the assertion %s checks nothing as it stands; write what is expected after %q", kind, kind+":")
	}
	t, err := parseTemplate(arg)
	if literal, ok := t.literal(); err == nil && ok && kind == AssertCount {
		_, err = ParseCount(literal)
	}
	if err != nil {
		return Assertion{}, err
	}
	return Assertion{Kind: kind, Arg: arg}, nil
}
