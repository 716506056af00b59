package export

import (
	"fmt"
	"strings"

	"rote/internal/macro"
)

// finding is an assert step with its argument filled, as its rule sees it. The rule gives an expression.
type finding struct {
	*recording
	macro.Assertion
	step macro.Step
}

// assert writes expressions, since Recorder's waitForElement also counts hidden elements and compares only whole values.
func (r *recording) assert(s macro.Step) {
	a := must(macro.ParseAssertion(s.Value))
	if s.Options.Soft {
		r.note(r.place, false, "a recording stops at a false assertion, and does not go on")
	}
	if r.known(a.Arg); a.Kind != macro.AssertThat {
		a = must(r.FillAssertion(a))
	}
	r.until(s, rule(findingRules(), a.Kind)(finding{r, a, s}))
}

// compare tests whether any of some texts fits the argument.
func (f finding) compare(texts string) string {
	expected := f.Arg
	if f.Kind.ReadsText() {
		expected = tidy(expected)
	}
	test := "x === " + asJSON(expected)
	if source, flags := cutFlags(f.Arg); f.Kind.IsPattern() {
		test = call("new RegExp", asJSON(regexSource(source)), when(flags != "", asJSON(flags))) + ".test(x)"
	} else if strings.HasSuffix(string(f.Kind), "Contains") {
		test = "x.includes(" + asJSON(expected) + ")"
	}
	return when(f.Not, "!") + texts + ".some(x => " + test + ")"
}

func findingRules() map[macro.AssertKind]func(finding) string {
	count := func(test string) func(finding) string {
		return func(f finding) string { return f.elements(f.step.Target, several) + ".length " + test }
	}
	state := func(test string) func(finding) string {
		return func(f finding) string { return f.onlyElement(f.step.Target, anyOne, test) }
	}
	text := func(f finding) string {
		if f.step.Target == nil {
			return "!!document.body && " + f.compare(`[document.body.innerText.replace(/\s+/g, " ").trim()]`)
		}
		return f.onlyElement(f.step.Target, one, f.compare(`[(e.matches("input, textarea") ? e.value : e.innerText).replace(/\s+/g, " ").trim()]`))
	}
	value := func(f finding) string {
		return state(f.compare("[e.value ?? e.innerText, ...[...e.selectedOptions ?? []].map(o => o.label)]"))(f)
	}
	attr := func(f finding) string {
		name := f.step.Options.Attr
		return state(f.compare("[e.getAttribute(" + asJSON(name) + ")" + when(name == "href" || name == "src", ", e."+name) + "].filter(x => x != null)"))(f)
	}
	address := func(f finding) string { return f.compare("[top.location.href]") }
	title := func(f finding) string { return f.compare("[top.document.title]") }
	const isDisabled = `e.matches(":disabled, [aria-disabled=true]")`
	return map[macro.AssertKind]func(finding) string{
		macro.AssertExists: count("> 0"), macro.AssertNotExists: count("=== 0"),
		macro.AssertCount:        func(f finding) string { return count(fmt.Sprint("=== ", must(macro.ParseCount(f.Arg))))(f) },
		macro.AssertTextContains: text, macro.AssertTextEquals: text, macro.AssertTextMatches: text,
		macro.AssertValueEquals: value, macro.AssertValueMatches: value,
		macro.AssertURLContains: address, macro.AssertURLMatches: address, macro.AssertTitleContains: title, macro.AssertTitleMatches: title,
		macro.AssertAttrEquals: attr, macro.AssertAttrContains: attr, macro.AssertAttrMatches: attr,
		macro.AssertAttrExists: func(f finding) string {
			return state(when(f.Not, "!") + "e.hasAttribute(" + asJSON(f.step.Options.Attr) + ")")(f)
		},
		macro.AssertChecked: state(isOn), macro.AssertUnchecked: state("!" + isOn), macro.AssertEnabled: state("!" + isDisabled), macro.AssertDisabled: state(isDisabled),
		macro.AssertThat: func(f finding) string { return fmt.Sprint(f.holds(f.Arg)) },
	}
}
