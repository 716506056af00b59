package convert

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"rote/internal/macro"
)

// This file holds the commands that check or store something.

// globPattern gives a regular expression for the whole text. A variable in it stands for exactly its text.
func (p phrase) globPattern(isTidied bool) string {
	body := p.mapped(func(text string) string {
		if isTidied {
			text = spaces().ReplaceAllString(text, " ")
		}
		return strings.ReplaceAll(regexp.QuoteMeta(text), `\*`, ".*")
	})
	return literal("(?s)^").join(body).plus("$").template()
}

// equalling gives the assertion that something, such as "text", is as the phrase says.
func (t *translator) equalling(what string, p phrase, isNegated bool) string {
	a := macro.Assertion{Kind: macro.AssertKind(what + "Equals"), Not: isNegated, Arg: p.template()}
	if t.vision != nil && p.isGlob() {
		a.Kind, a.Arg = macro.AssertKind(what+"Matches"), p.globPattern(what != "attr")
	}
	return a.Word() + ":" + a.Arg
}

// check gives the assert step for what follows assert, verify or waitFor in a command's name. An assertion takes no
// fallback, which could prove it of another element.
func (t *translator) check(what string, c *command) macro.Step {
	step := macro.Step{Type: macro.Assert}
	subject, isNegated := strings.CutPrefix(what, "not")
	switch subject {
	case "title":
		step.Value = t.equalling("title", t.text(cmp.Or(c.target, c.value)), false)
	case "text":
		step.Target, step.Value = t.firstMatch(c.target), t.equalling("text", t.text(c.value), isNegated)
		step.Options.Live = t.side != nil
	case "selectedlabel":
		step.Target, step.Value = t.firstMatch(c.target), t.equalling("selected", t.text(c.value), isNegated)
	case "value", "selectedvalue":
		step.Target, step.Value = t.firstMatch(c.target), t.equalling("attr", t.text(c.value), isNegated)
		step.Options.Attr, step.Options.Live = "value", true
		if c.value != "" && soundsSecret(c.target) {
			t.note(Password, "the macro holds it as plain text, and the step fails on a password field, which Rote never reads")
		}
	case "attribute":
		locator, name := t.splitAttribute(c.target)
		step.Target, step.Value, step.Options.Attr = t.firstMatch(locator), t.equalling("attr", t.text(c.value), false), name
	case "checked":
		step.Target, step.Value = t.firstMatch(c.target), map[bool]string{false: "checked", true: "unchecked"}[isNegated]
	case "editable", "elementeditable", "elementnoteditable":
		step.Target, step.Value = t.firstMatch(c.target), macro.Assertion{Kind: macro.AssertEditable, Not: strings.Contains(what, "not")}.Word()
	case "elementpresent", "elementnotpresent":
		step.Target = t.anyMatch(c.target)
	case "elementvisible", "elementnotvisible":
		step.Target = t.target(c.target)
		step.Target.IncludeHidden = false
		if step.Target.Nth != nil {
			t.note(Differs, "@POS counts only the visible links here")
		}
	}
	if step.Value == "" {
		step.Value = map[bool]string{false: "exists", true: "notExists"}[strings.Contains(what, "not")]
	}
	return step
}

func addChecks(handlers map[string]handler, subjects ...string) {
	for _, what := range subjects {
		handlers["assert"+what] = func(t *translator, c *command) { t.emit(t.check(what, c)) }
		handlers["verify"+what] = func(t *translator, c *command) {
			step := t.check(what, c)
			step.Options.Soft = true
			t.emit(step)
		}
	}
}

// addWaits makes assertions of these too: they fail when time runs out, where a waitFor step would ask.
func addWaits(handlers map[string]handler, subjects ...string) {
	for _, what := range subjects {
		handlers["waitfor"+what] = func(t *translator, c *command) {
			step := t.check(what, c)
			if t.side != nil && what != "text" && strings.TrimSpace(c.value) != "" {
				text, _ := t.withConstants(t.text(c.value), func(int, string) bool { return true }).constant()
				ms, err := strconv.Atoi(text)
				if step.Options.TimeoutMs = min(max(ms, 1), macro.MaxTimeoutMs); err != nil {
					step.Options.TimeoutMs = openingMs
					t.note(Differs, "its time is not a plain number, so it waits for 30 s")
				}
			}
			t.emit(step)
		}
	}
}

// comparing handles assert and verify, which are about a variable.
func comparing(isSoft bool) handler {
	return func(t *translator, c *command) {
		u, isUse := t.resolve(bare(c.target))
		if !isUse {
			t.refuse("no test stores the variable %s", quote(c.target))
		}
		wanted := t.text(c.value)
		expected := wanted.template()
		// A condition has no escape for its quotes.
		switch {
		case !wanted.holds(`"`):
			expected = `"` + expected + `"`
		case !wanted.holds(`'`):
			expected = `'` + expected + `'`
		default:
			t.emit(setVar("expected value", expected))
			expected = "{{expected value}}"
		}
		t.emit(macro.Step{Type: macro.Assert, Value: "that:{{" + t.expression(u) + "}} equals " + expected, Options: macro.Options{Soft: isSoft}})
	}
}

func (t *translator) store(c *command) {
	p := t.text(c.target)
	key := t.key(c.stores())
	text, isConstant := p.constant()
	if t.vision != nil && strings.HasPrefix(key, "!") && t.storeInternal(key, p) {
		return
	}
	if isConstant && text != "" && soundsSecret(key) {
		t.password()
	}
	t.emit(setVar(t.write(c.stores()), p.template()))
	if isConstant && !strings.HasPrefix(key, "!") && len(text) <= macro.MaxPatternBytes && (t.depth == 0 || t.writes[key] == 1) {
		t.constants[key] = text
	}
}

func (t *translator) storeTitle(c *command) {
	t.emit(macro.Step{Type: macro.ExtractInfo, Value: t.write(c.stores()), Options: macro.Options{What: "title"}})
}

// reading handles a command that stores something of an element.
func reading(kind macro.StepType, options macro.Options) handler {
	return func(t *translator, c *command) { t.read(macro.Step{Type: kind, Options: options}, c.target, c) }
}

func (t *translator) read(step macro.Step, locator string, c *command) {
	switch {
	case step.Options.What == "count":
		step.Target = t.anyMatch(locator)
	case t.vision != nil:
		step.Target = t.firstMatch(locator)
	default:
		step.Target = t.actedOn(locator, c.others)
		step.Target.IncludeHidden = true
	}
	step.Value = t.write(c.stores())
	if t.vision != nil && step.Options.What != "count" {
		// UI.Vision stores this for an element that it does not find, and goes on.
		step.Options.IgnoreError = true
		t.emit(setVar(step.Value, "#LNF"))
	}
	t.emit(step)
}

func (t *translator) splitAttribute(source string) (locator, name string) {
	at := strings.LastIndexByte(source, '@')
	if at < 0 || strings.TrimSpace(source[at+1:]) == "" {
		t.refuse("it names no attribute after an @")
		return source, ""
	}
	return source[:at], strings.TrimSpace(source[at+1:])
}

func (t *translator) storeAttribute(c *command) {
	locator, name := t.splitAttribute(c.target)
	if name == "text" {
		name = "textContent"
	}
	if t.vision != nil && (name == "href" || name == "src") {
		t.note(Differs, "it stores the whole address, where UI.Vision stores the attribute as it is written")
	}
	t.read(macro.Step{Type: macro.Extract, Options: macro.Options{Attr: name, Live: t.vision == nil}}, locator, c)
}
