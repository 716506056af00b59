package export

import (
	"fmt"
	"maps"
	"strings"

	"rote/internal/macro"
)

// finding is an assert step with its argument filled, as its rule sees it. The rule gives an expression, or adds a step itself.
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
	if a.Kind != macro.AssertThat && a.Kind != macro.AssertScript {
		r.known(a.Arg)
		a = must(r.FillAssertion(a))
	}
	if expression := rule(findingRules(), a.Kind)(finding{r, a, s}); expression != "" {
		r.until(s, expression)
	}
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
		if f.step.Options.Live {
			return state(f.compare("[e[" + asJSON(name) + "]?.cssText ?? e[" + asJSON(name) + "] ?? e.getAttribute(" + asJSON(name) + ")].filter(x => x != null && x !== false).map(String)"))(f)
		}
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
		macro.AssertURLEquals: address, macro.AssertTitleEquals: title,
		macro.AssertEditable:       func(f finding) string { return state(when(!f.Not, "!") + `e.matches(":disabled, [readonly]")`)(f) },
		macro.AssertSelectedEquals: func(f finding) string { return state(f.compare("[...e.selectedOptions].map(o => o.label)"))(f) },
		macro.AssertDialogAnswered: func(finding) string { refuse("a recording cannot answer a dialog"); return "" },
		macro.AssertScript: func(f finding) string {
			if !strings.Contains(f.Arg, "vars") {
				return f.Arg
			}
			return "(vars => (\n" + strings.TrimRight(f.Arg, "; \t\r\n") + "\n))(" + f.varsFor(f.Arg) + ")"
		},
		macro.AssertElements: func(f finding) string {
			q, o := must(macro.ParseQuantity(f.Arg)), f.step.Options
			more := fields{"operator": q.Operator, "count": q.Count, "visible": !f.Not, "attributes": o.Attributes, "properties": o.Properties}
			maps.DeleteFunc(more, func(_ string, value any) bool { traits, is := value.(macro.Vars); return is && len(traits) == 0 })
			f.emit(f.step, recorded{Type: "waitForElement", Selectors: f.selectors(f.step.Target), more: more})
			return ""
		},
		macro.AssertThat: func(f finding) string { return fmt.Sprint(f.holds(f.Arg)) },
	}
}
