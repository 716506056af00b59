package macro

import (
	"cmp"
	"regexp"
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
	AssertTextMatches   AssertKind = "textMatches"
	AssertValueMatches  AssertKind = "valueMatches"
	AssertURLMatches    AssertKind = "urlMatches"
	AssertTitleMatches  AssertKind = "titleMatches"
	AssertAttrExists    AssertKind = "attrExists"
	AssertAttrEquals    AssertKind = "attrEquals"
	AssertAttrContains  AssertKind = "attrContains"
	AssertAttrMatches   AssertKind = "attrMatches"
	AssertThat          AssertKind = "that"

	AssertTitleEquals    AssertKind = "titleEquals"
	AssertURLEquals      AssertKind = "urlEquals"
	AssertSelectedEquals AssertKind = "selectedEquals"
	AssertEditable       AssertKind = "editable"
	AssertDialogAnswered AssertKind = "dialogAnswered"
	AssertScript         AssertKind = "js"
)

// Assertion is the value of an assert step.
type Assertion struct {
	Kind AssertKind
	// Not is set for the opposite of Kind, as in notTextContains. What it is about must be there all the same.
	Not bool
	// Arg is what follows the colon, still a template. Only valueEquals and attrEquals keep white space around it.
	Arg string
}

type assertSpec struct {
	kind   AssertKind
	target presence
	// arg is optional where the colon must be there but what follows may be empty.
	arg       presence
	negatable bool
	about     string
}

var assertTable = []assertSpec{
	{AssertExists, required, none, false, "a visible element matches"},
	{AssertNotExists, required, none, false, "no visible element matches"},
	{AssertTextContains, optional, required, true, "the text of the element, or of the page, contains X"},
	{AssertTextEquals, required, optional, true, "the element's whole text is X"},
	{AssertTextMatches, optional, required, true, "the regular expression X is found in the text"},
	{AssertValueEquals, required, optional, true, "the field holds X"},
	{AssertValueMatches, required, required, true, "X is found in the field"},
	{AssertURLContains, none, required, true, "the tab's URL contains X"},
	{AssertURLEquals, none, required, true, "the URL is X"},
	{AssertURLMatches, none, required, true, "X is found in the URL"},
	{AssertTitleContains, none, required, true, "the tab's title contains X"},
	{AssertTitleEquals, none, optional, true, "the title is X"},
	{AssertTitleMatches, none, required, true, "X is found in the title"},
	{AssertAttrExists, required, none, true, "the element has the attribute `options.attr`"},
	{AssertAttrEquals, required, optional, true, "that attribute is X"},
	{AssertAttrContains, required, required, true, "it contains X"},
	{AssertAttrMatches, required, required, true, "X is found in it"},
	{AssertCount, required, required, false, "X visible elements match"},
	{AssertElements, required, required, true, "the matches number X, such as `>= 2`"},
	{AssertChecked, required, none, false, "the element is on"},
	{AssertUnchecked, required, none, false, "the element is off"},
	{AssertEnabled, required, none, false, "the element can be used"},
	{AssertDisabled, required, none, false, "the element cannot be used"},
	{AssertEditable, required, none, true, "it is neither disabled nor read-only"},
	{AssertSelectedEquals, required, optional, true, "the text of a chosen option is X"},
	{AssertDialogAnswered, none, none, false, "each `dialog` step has had its dialog"},
	{AssertThat, none, required, false, "the condition X holds"},
	{AssertScript, none, required, false, "the JavaScript expression X is truthy"},
}

// words gives the kind as it is written, and its opposite if it has one.
func (a assertSpec) words() []string {
	if a.negatable {
		return []string{string(a.kind), Assertion{Kind: a.kind, Not: true}.Word()}
	}
	return []string{string(a.kind)}
}

func (k AssertKind) spec() (assertSpec, bool) {
	i := slices.IndexFunc(assertTable, func(spec assertSpec) bool { return slices.Contains(spec.words(), string(k)) })
	if i < 0 {
		return assertSpec{}, false
	}
	return assertTable[i], true
}

// IsPattern reports whether the kind takes a regular expression.
func (k AssertKind) IsPattern() bool { return strings.HasSuffix(string(k), "Matches") }

// ReadsAttr reports whether the kind is about the attribute that options.attr names.
func (k AssertKind) ReadsAttr() bool { return strings.HasPrefix(string(k), "attr") }

// ReadsText reports whether the kind is about the text of an element or of the page.
func (k AssertKind) ReadsText() bool { return strings.HasPrefix(string(k), "text") }

// Word gives what stands before the colon.
func (a Assertion) Word() string {
	if word := string(a.Kind); a.Not {
		return "not" + strings.ToUpper(word[:1]) + word[1:]
	}
	return string(a.Kind)
}

// ParseAssertion reads the value of an assert step before it is filled. An empty value means exists.
func ParseAssertion(value string) (Assertion, error) {
	word, arg, colon := strings.Cut(cmp.Or(value, string(AssertExists)), ":")
	kind := AssertKind(strings.TrimSpace(word))
	spec, known := kind.spec()
	if spec.kind != AssertValueEquals && spec.kind != AssertAttrEquals {
		arg = strings.TrimSpace(arg)
	}
	switch {
	case !known:
		// Other tools say textNotContains.
		if before, after, found := strings.Cut(word, "Not"); found {
			return Assertion{}, unknownAssertion(word, "not"+before+after)
		}
		return Assertion{}, unknownAssertion(word, word)
	case spec.arg == none && colon:
		return Assertion{}, invalid("the assertion %s takes nothing after it; the target says which element is meant", kind)
	case spec.arg != none && !colon, spec.arg == required && arg == "":
		return Assertion{}, invalid("the assertion %s checks nothing as it stands; write what is expected after %q", kind, kind+":")
	}
	a := Assertion{Kind: spec.kind, Not: kind != spec.kind, Arg: arg}
	if err := a.checkArg(); err != nil {
		return Assertion{}, err
	}
	return a, nil
}

func unknownAssertion(word, meant string) error {
	return invalid("unknown assertion %s%s", quote(word), suggest(meant, slices.Concat(each(assertTable, assertSpec.words)...)))
}

func (a Assertion) checkArg() error {
	t, err := parseTemplate(a.Arg)
	literal, isLiteral := t.literal()
	switch {
	case a.Kind == AssertScript:
		return nil
	case err != nil:
	case a.Kind == AssertElements && isLiteral:
		_, err = ParseQuantity(literal)
	case a.Kind == AssertCount && isLiteral:
		_, err = ParseCount(literal)
	case a.Kind.IsPattern() && len(a.Arg) > MaxPatternBytes:
		err = tooMuch("the regular expression is longer than %d bytes", MaxPatternBytes)
	case a.Kind.IsPattern():
		_, err = CompilePattern(t.sketch())
	case a.Kind == AssertThat:
		var condition Condition
		if condition, err = ParseCondition(a.Arg); err == nil && (condition.operator == nil || isLiteral) {
			err = invalid(`"that" tests a variable, as in "that:{{response.status}} == 200"`)
		}
	}
	return err
}

func (a Assertion) checkOptions(o Options) error {
	switch {
	case a.Kind.ReadsAttr() && o.Attr == "":
		return invalid("assert %s needs options.attr, the name of the attribute", a.Word())
	case o.Live && !a.Kind.ReadsAttr() && !a.Kind.ReadsText():
		return invalid("options.live is about an attribute or a text, and assert %s reads neither", a.Word())
	case !a.Kind.ReadsAttr() && o.Attr != "":
		return invalid("assert %s does not read options.attr; for an attribute, write attrEquals, attrContains, attrMatches or attrExists", a.Word())
	}
	return nil
}

// CompilePattern reads the regular expression of an assertion.
func CompilePattern(pattern string) (*regexp.Regexp, error) {
	compiled, err := regexp.Compile(pattern)
	if err != nil {
		return nil, invalid("%s is not a regular expression (RE2, which has no lookaround and no backreferences): %s", quote(pattern), cut(strings.TrimPrefix(err.Error(), "error parsing regexp: ")))
	}
	return compiled, nil
}

// FillAssertion fills an assertion's Arg. In a regular expression, a variable stands for exactly its text.
func (s Scope) FillAssertion(a Assertion) (_ Assertion, err error) {
	if a.Kind == AssertScript {
		return a, nil
	}
	if !a.Kind.IsPattern() {
		a.Arg, err = s.Fill(a.Arg)
		return a, err
	}
	t, err := parseTemplate(a.Arg)
	if err != nil {
		return a, err
	}
	var out patternWriter
	if err := s.expand(t, &out); err != nil {
		return a, err
	}
	if a.Arg = out.String(); strings.ReplaceAll(a.Arg, "(?:)", "") == "" {
		return a, invalid("%s was given an empty pattern, which anything would match; check the row's data", a.Word())
	}
	return a, nil
}

type patternWriter struct{ plainWriter }

func (w *patternWriter) data(value string, _ *expression) error {
	if len(value) > MaxPatternBytes {
		return tooMuch("has more than the %d bytes that may go into a pattern", MaxPatternBytes)
	}
	// As a group, so that a quantifier after it is about all of it.
	w.WriteString("(?:" + regexp.QuoteMeta(value) + ")")
	return nil
}
