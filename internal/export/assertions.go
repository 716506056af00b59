package export

import (
	"cmp"
	"strings"

	"rote/internal/macro"
)

// claim is an assert step, as its rule sees it.
type claim struct {
	*program
	macro.Assertion
	step macro.Step
}

func (p *program) assert(s macro.Step) {
	c := claim{p, must(macro.ParseAssertion(s.Value)), s}
	rule(assertRules(), c.Kind)(c)
}

func (c claim) expect() string { return "expect" + when(c.step.Options.Soft, ".soft") }

func (c claim) matcher(name string, args ...string) string {
	return when(c.Not, ".not") + call("."+name, args...)
}

// on is an assertion that Playwright repeats by itself.
func (c claim) on(subject, matcher string, args ...string) {
	c.await(call(c.expect(), subject) + c.matcher(matcher, args...))
}

// poll is one on a value that is read again and again.
func (c claim) poll(read, matcher, expected string) {
	c.await(call("expect"+when(c.step.Options.Soft, ".configure({ soft: true })")+".poll", "() => "+read, options(c.step)) + c.matcher(matcher, expected))
}

func (c claim) element(use purpose) string {
	if c.step.Target == nil {
		return c.context() + `.locator("body")`
	}
	return c.locator(c.step.Target, use)
}

func assertRules() map[macro.AssertKind]func(claim) {
	state := func(matcher string, use purpose) func(claim) {
		return func(c claim) { c.on(c.element(use), matcher, options(c.step)) }
	}
	// Without useInnerText, hidden text would count.
	text := func(matcher string) func(claim) {
		return func(c claim) { c.on(c.element(one), matcher, c.text(c.Arg), options(c.step, "useInnerText: true")) }
	}
	attr := func(expected func(claim) string) func(claim) {
		return func(c claim) {
			c.poll(c.help(cmp.Or(when(c.step.Options.Live, "liveFormsOf"), "formsOf"), c.element(anyOne), quoted(c.step.Options.Attr)), "toContainEqual", expected(c))
		}
	}
	return map[macro.AssertKind]func(claim){
		macro.AssertExists: func(c claim) {
			matcher := cmp.Or(when(c.step.Target.IncludeHidden, "toBeAttached"), "toBeVisible")
			c.on(strings.TrimSuffix(c.element(several), ".first()")+".first()", matcher, options(c.step))
		},
		macro.AssertNotExists:    func(c claim) { c.on(c.element(several), "toHaveCount", "0", options(c.step)) },
		macro.AssertCount:        func(c claim) { c.on(c.element(counted), "toHaveCount", c.number(c.Arg), options(c.step)) },
		macro.AssertTextContains: text("toContainText"), macro.AssertTextEquals: text("toHaveText"),
		macro.AssertTextMatches: func(c claim) { c.poll(c.help("readFrom", c.element(one)), "toMatch", c.pattern(c.Arg)) },
		macro.AssertValueEquals: func(c claim) { c.poll(c.help("valuesOf", c.element(anyOne)), "toContain", c.text(c.Arg)) },
		macro.AssertValueMatches: func(c claim) {
			c.poll(c.help("valuesOf", c.element(anyOne)), "toContainEqual", call("expect.stringMatching", c.pattern(c.Arg)))
		},
		macro.AssertURLContains:   func(c claim) { c.poll("page.url()", "toContain", c.text(c.Arg)) },
		macro.AssertURLMatches:    func(c claim) { c.on("page", "toHaveURL", c.pattern(c.Arg), options(c.step)) },
		macro.AssertTitleContains: func(c claim) { c.poll("page.title()", "toContain", c.text(c.Arg)) },
		macro.AssertTitleMatches:  func(c claim) { c.on("page", "toHaveTitle", c.pattern(c.Arg), options(c.step)) },
		macro.AssertAttrExists: func(c claim) {
			c.on(c.element(anyOne), "toHaveAttribute", quoted(c.step.Options.Attr), options(c.step))
		},
		macro.AssertAttrEquals:   attr(func(c claim) string { return c.text(c.Arg) }),
		macro.AssertAttrContains: attr(func(c claim) string { return call("expect.stringContaining", c.text(c.Arg)) }),
		macro.AssertAttrMatches:  attr(func(c claim) string { return call("expect.stringMatching", c.pattern(c.Arg)) }),
		macro.AssertChecked:      state("toBeChecked", anyOne),
		macro.AssertUnchecked:    func(c claim) { c.on(c.element(anyOne), "toBeChecked", options(c.step, "checked: false")) },
		macro.AssertEnabled:      state("toBeEnabled", one), macro.AssertDisabled: state("toBeDisabled", one),
		macro.AssertURLEquals:      func(c claim) { c.poll("page.url()", "toBe", c.text(c.Arg)) },
		macro.AssertTitleEquals:    func(c claim) { c.on("page", "toHaveTitle", c.text(c.Arg), options(c.step)) },
		macro.AssertEditable:       state("toBeEditable", anyOne),
		macro.AssertSelectedEquals: func(c claim) { c.poll(c.help("chosenIn", c.element(anyOne)), "toContain", c.text(c.Arg)) },
		macro.AssertDialogAnswered: func(c claim) { c.poll(c.use("plannedAnswers")+".get(page.context()) ?? []", "toHaveLength", "0") },
		macro.AssertScript:         func(c claim) { c.poll(c.holdsInPage(c.Arg)+".catch(String)", "toBe", "true") },
		macro.AssertElements: func(c claim) {
			o := c.step.Options
			traits := object(when(len(o.Attributes) > 0, "attributes: "+literal(o.Attributes, quoted)), when(len(o.Properties) > 0, "properties: "+literal(o.Properties, quoted)))
			c.poll(c.help("elementsFit", c.element(several), c.text(c.Arg), traits), "toBe", "true")
		},
		macro.AssertThat: func(c claim) {
			c.line(call(c.expect(), c.condition(c.Arg, c.step), quoted(c.Arg)) + ".toBe(true);")
		},
	}
}
