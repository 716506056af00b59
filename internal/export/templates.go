package export

import (
	"slices"
	"strconv"
	"strings"

	"rote/internal/lazy"
	"rote/internal/macro"
)

// This file makes TypeScript expressions of templates and conditions.

// term is an expression. isText is set if its value is surely a string.
type term struct {
	code   string
	isText bool
}

func (p *program) asText(t term) string {
	if t.isText {
		return t.code
	}
	return p.help("asText", t.code)
}

func parts(template string) []macro.Part { return must(macro.Parts(template)) }

// text gives a template as a string.
func (p *program) text(template string) string { return p.asText(p.joined(parts(template))) }

// value keeps the type of a lone expression.
func (p *program) value(template string) string { return p.joined(parts(template)).code }

func (p *program) joined(all []macro.Part) term {
	switch {
	case len(all) == 0:
		return term{`""`, true}
	case len(all) > 1:
		return term{p.backticked(all, p.asText), true}
	case all[0].Expr == nil:
		return term{quoted(all[0].Text), true}
	}
	return p.expression(all[0].Expr)
}

func (p *program) backticked(all []macro.Part, wrap func(term) string) string {
	return "`" + strings.Join(each(all, func(part macro.Part) string {
		if part.Expr == nil {
			return inBackticks(part.Text)
		}
		return "${" + wrap(p.expression(part.Expr)) + "}"
	}), "") + "`"
}

// tagged gives a template in some language, with the helper that keeps each value from becoming syntax there.
func (p *program) tagged(helper, template string) string {
	if text, isLiteral := macro.Literal(template); isLiteral {
		return quoted(text)
	}
	return p.use(helper) + p.backticked(parts(template), func(t term) string { return t.code })
}

// wording is text for a template by which elements are told apart.
func (p *program) wording(template string) string {
	if text, isLiteral := macro.Literal(template); isLiteral {
		return quoted(text)
	}
	return p.help("notBlank", p.value(template))
}

func (p *program) number(template string) string {
	if text, _ := macro.Literal(template); wholeForm().MatchString(strings.TrimSpace(text)) && len(parts(template)) == 1 {
		return strings.TrimSpace(text)
	}
	return p.help("asNumber", p.value(template))
}

func (p *program) pattern(template string) string {
	template, flags := cutFlags(template)
	if text, isLiteral := macro.Literal(template); isLiteral {
		return "/" + regexSource(text) + when(text == "", "(?:)") + "/" + flags
	}
	all := parts(template)
	for i := range all {
		all[i].Text = regexSource(all[i].Text)
	}
	return call("new RegExp", p.backticked(all, func(t term) string { return p.help("exactly", p.asText(t)) }), when(flags != "", quoted(flags)))
}

var notInName = lazy.Regexp(`[^A-Z0-9]`)

// fromEnvironment reads a variable as rote test would.
func (p *program) fromEnvironment(helper, name string) term {
	variable := "ROTE_VAR_" + notInName().ReplaceAllString(strings.ToUpper(name), "_")
	if owner, isTaken := p.needs[variable]; isTaken && owner != name {
		refuse("%q and %q would both be read from %s", owner, name, variable)
	}
	p.needs[variable] = name
	return term{p.help(helper, quoted(variable)), true}
}

func (p *program) expression(e *macro.Expr) term {
	_, isVariable := p.isText[e.Source]
	switch secret, isSecret := macro.SecretName(e.Source); {
	case e.Constant != nil:
		return term{quoted(*e.Constant), true}
	case isVariable:
	case e.Function != "":
		return rule(functionRules(), e.Function)(p, each(e.Args, p.expression))
	case strings.HasPrefix(e.Source, "$") && slices.Contains(macro.Words().Builtins, e.Source):
		return rule(builtinRules(), e.Source)(p)
	case isSecret && !p.knows("secret"):
		return p.fromEnvironment("secret", secret)
	}
	keys := macro.Path(e.Source, func(name string) bool { return p.knows(name) || slices.Contains(p.secrets, name) })
	switch isSecret := slices.Contains(p.secrets, keys[0]); {
	case isSecret && p.knows(keys[0]):
		return term{"(vars" + member(keys[0]) + " ?? " + p.fromEnvironment("secret", keys[0]).code + ")", false}
	case isSecret:
		return p.fromEnvironment("secret", keys[0])
	case !p.knows(keys[0]):
		return p.fromEnvironment("setting", e.Source)
	}
	return term{"vars" + strings.Join(each(keys, member), ""), len(keys) == 1 && p.isText[keys[0]]}
}

func (p *program) knows(name string) bool {
	_, isKnown := p.isText[name]
	return isKnown
}

func builtinRules() map[string]func(*program) term {
	code := func(text string) func(*program) term { return func(*program) term { return term{text, true} } }
	return map[string]func(*program) term{
		"$row": func(p *program) term { p.countsRows = true; return term{"vars.$row", false} },
		"$index": func(p *program) term {
			if p.loops == 0 {
				return term{"(vars.$index ?? 0)", false}
			}
			return term{p.turn(), false}
		},
		"$date":      code(`new Date().toLocaleDateString("sv")`),
		"$time":      code(`new Date().toLocaleTimeString("sv")`),
		"$timestamp": code("String(Date.now())"),
		"$random":    func(p *program) term { return term{p.help("randomText", "8"), true} },
		"$uuid":      code("crypto.randomUUID()"),
	}
}

// turn names the counter of the innermost loop.
func (p *program) turn() string { return "turn" + when(p.loops > 1, strconv.Itoa(p.loops)) }

func functionRules() map[string]func(*program, []term) term {
	method := func(name string) func(*program, []term) term {
		return func(p *program, args []term) term { return term{p.asText(args[0]) + "." + name + "()", true} }
	}
	helper := func(name string, givesText bool) func(*program, []term) term {
		return func(p *program, args []term) term {
			return term{p.help(name, each(args, func(t term) string { return t.code })...), givesText}
		}
	}
	return map[string]func(*program, []term) term{
		"upper": method("toUpperCase"), "lower": method("toLowerCase"), "trim": method("trim"),
		"random": helper("randomText", true), "pad": helper("zeroPadded", true), "length": helper("lengthOf", false),
		"replace": helper("replaced", true), "join": helper("joinedWith", true), "append": helper("appended", false), "item": helper("itemOf", false), "add": helper("sumOf", true), "totp": helper("oneTimeCode", true),
		"urlencode": func(p *program, args []term) term { return term{call("encodeURIComponent", p.asText(args[0])), true} },
	}
}

func operatorRules() map[string]func(p *program, left, right term) string {
	helper := func(before, name, after string) func(*program, term, term) string {
		return func(p *program, left, right term) string {
			return before + p.help(name, left.code, when(name != "isEmpty", right.code)) + after
		}
	}
	method := func(name string) func(*program, term, term) string {
		return func(p *program, left, right term) string { return call(p.asText(left)+"."+name, p.asText(right)) }
	}
	return map[string]func(*program, term, term) string{
		"==": helper("", "isSame", ""), "!=": helper("!", "isSame", ""),
		">=": helper("", "orderOf", " >= 0"), "<=": helper("", "orderOf", " <= 0"), ">": helper("", "orderOf", " > 0"), "<": helper("", "orderOf", " < 0"),
		"equals": func(_ *program, left, right term) string {
			return call("String", left.code) + " === " + when(right.isText, right.code) + when(!right.isText, call("String", right.code))
		},
		"contains": helper("", "hasPart", ""), "startsWith": method("startsWith"), "endsWith": method("endsWith"),
		"empty": helper("", "isEmpty", ""), "notEmpty": helper("!", "isEmpty", ""),
	}
}

// condition gives that of an if, a while or a "that".
func (p *program) condition(value string, step macro.Step) string {
	c := must(macro.ParseCondition(value))
	if c.Script != "" {
		return "await " + p.holdsInPage(c.Script)
	} else if c.Exists || c.NotExists {
		return when(c.NotExists, "!(") + "await " + p.help("appears", p.locator(step.Target, several), milliseconds(step)) + when(c.NotExists, ")")
	}
	left, operator, right := c.Sides()
	return rule(operatorRules(), operator)(p, p.joined(left), p.joined(right))
}

func (p *program) holdsInPage(expression string) string {
	return p.help("isTrueIn", p.context(), script(strings.TrimRight(expression, "; \t\r\n")), "vars")
}

func milliseconds(step macro.Step) string {
	return when(step.Options.TimeoutMs > 0, strconv.Itoa(step.Options.TimeoutMs))
}
