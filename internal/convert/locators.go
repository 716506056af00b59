package convert

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"rote/internal/lazy"
	"rote/internal/macro"
)

var (
	strategyForm = lazy.Regexp(`^([A-Za-z]+)=`)
	positionForm = lazy.Regexp(`(?i)^(.+)@POS=(\d{1,6})$`)
	containsForm = lazy.Regexp(`^(.*[^\s>+~]):contains\(["']?([^"'()]+)["']?\)$`)
	simpleID     = lazy.Regexp(`^[\w.:$-]+$`)
	byPlace      = lazy.Regexp(`\[\d+\]|:nth-|^xpath=[/\w]+$`)
)

// target finds the first visible match of a locator.
func (t *translator) target(source string) *macro.Target {
	if len(source) > 2*macro.MaxPatternBytes {
		t.refuse("its locator is longer than %d bytes", 2*macro.MaxPatternBytes)
		source = ""
	}
	p := t.withConstants(t.text(source), func(i int, _ string) bool { return i == 0 })
	strategy := ""
	if match := strategyForm().FindStringSubmatch(p.head()); match != nil {
		strategy, p = strings.ToLower(match[1]), p.cut(len(match[0]))
	} else if head := p.head(); strings.HasPrefix(head, "/") || strings.HasPrefix(head, "(/") || strings.HasPrefix(head, "./") {
		strategy = "xpath"
	}
	if strategy == "xpath" || strategy == "css" {
		isSyntax := syntaxPlaces(p)
		p = t.withConstants(p, func(i int, _ string) bool { return isSyntax[i] })
	}
	target := &macro.Target{First: true}
	one := func(kind macro.LocatorKind, value phrase) {
		target.Locators = append(target.Locators, macro.Locator{Kind: kind, Value: value.template()})
	}
	attribute := func(name string) phrase { return literal(`[` + name + `="`).join(p.mapped(macro.CSSString)).plus(`"]`) }
	text, isConstant := p.constant()
	switch {
	case len(p) == 0:
		t.refuse("it has no locator")
	case p[0].isVariable && (strategy == "" || strategy == "xpath" || strategy == "css"):
		t.refuse("its locator is made while it runs, and to Rote a variable is never a selector's syntax")
	case strategy == "id" && isConstant && simpleID().MatchString(text):
		one(macro.ByID, p)
	case strategy == "id":
		one(macro.ByID, attribute("id"))
	case strategy == "name":
		one(macro.ByName, attribute("name"))
	case strategy == "identifier" || (strategy == "" && !strings.HasPrefix(text, "#element") && !strings.HasPrefix(text, "document.")):
		one(macro.ByID, attribute("id"))
		one(macro.ByName, attribute("name"))
	case strategy == "xpath":
		one(macro.ByXPath, p)
	case strategy == "css":
		if match := containsForm().FindStringSubmatch(text); isConstant && match != nil {
			p, target.HasText = literal(match[1]), macro.Escape(match[2])
		}
		one(macro.ByCSS, p)
	case strategy == "link" || strategy == "linktext" || strategy == "partiallinktext":
		t.link(target, p, strategy == "partiallinktext")
	default:
		t.refuse("Rote has no such kind of locator as %s", quote(source))
	}
	return target
}

// syntaxPlaces says of each piece whether it begins outside quotes and brackets, and is no part of a name.
func syntaxPlaces(p phrase) (isSyntax []bool) {
	var quote rune
	depth, last := 0, ' '
	for _, part := range p {
		isSyntax = append(isSyntax, quote == 0 && depth == 0 && strings.ContainsRune(" />+~])", last))
		for _, r := range part.text {
			switch last = r; {
			case part.isVariable:
			case quote != 0:
				if r == quote {
					quote = 0
				}
			case r == '"' || r == '\'':
				quote = r
			case r == '(' || r == '[':
				depth++
			case r == ')' || r == ']':
				depth--
			}
		}
	}
	return isSyntax
}

func (t *translator) link(target *macro.Target, p phrase, isPartial bool) {
	if strings.HasPrefix(p.head(), "exact:") {
		p = p.cut(len("exact:"))
	}
	exact := macro.Locator{Kind: macro.ByText, Value: p.template(), Tag: "a"}
	if t.vision == nil {
		if target.Locators = []macro.Locator{exact}; isPartial {
			target.Locators, target.HasText = []macro.Locator{{Kind: macro.ByCSS, Value: "a"}}, p.template()
		}
		return
	}
	if last := len(p) - 1; last >= 0 && !p[last].isVariable {
		if match := positionForm().FindStringSubmatch("." + p[last].text); match != nil {
			position, _ := strconv.Atoi(match[2])
			p, target.First, target.Nth, target.IncludeHidden = p[:last].join(literal(match[1][1:])), false, new(position-1), true
		}
	}
	if slices.ContainsFunc(p, func(part piece) bool { return strings.Contains(strings.ToUpper(part.text), "@POS=") }) {
		t.refuse("@POS takes a number here, and no variable; write the position into an XPath")
	}
	const mostStars = 20
	if strings.Count(p.template(), "*") > mostStars {
		t.refuse("its link has more than %d stars", mostStars)
		return
	}
	if isPartial {
		p = literal("*").join(p).plus("*")
	}
	if target.Nth == nil && !p.isGlob() {
		target.Locators = append(target.Locators, exact)
	}
	target.Locators = append(target.Locators, macro.Locator{Kind: macro.ByXPath, Value: linkPath(p).template()})
}

// linkPath finds the links whose text fits a glob in any case, as UI.Vision does.
func linkPath(glob phrase) phrase {
	upper, lower := "ABCDEFGHIJKLMNOPQRSTUVWXYZ\u00a0", "abcdefghijklmnopqrstuvwxyz "
	for _, r := range strings.ToLower(glob.template()) {
		if big := unicode.ToUpper(r); big != r && !strings.ContainsRune(upper, big) {
			upper, lower = upper+string(big), lower+string(r)
		}
	}
	quoted := func(p phrase) phrase {
		if text, isConstant := p.constant(); isConstant {
			return literal(macro.XPathString(strings.ToLower(text)))
		}
		var arguments phrase
		for _, part := range p {
			if arguments = arguments.plus(", "); part.isVariable {
				arguments = append(arguments, piece{"lower(" + part.text + ")", true})
			} else {
				arguments = arguments.plus(macro.XPathString(strings.ToLower(part.text)))
			}
		}
		return literal("concat(''").join(arguments).plus(")")
	}
	// With a mark at each end, every part of the glob is something to find after the part before it.
	parts := literal("\u2402").join(glob).plus("\u2403").split()
	rest := literal("concat('\u2402', normalize-space(translate(., '" + upper + "', '" + lower + "')), '\u2403')")
	for _, part := range parts[:len(parts)-1] {
		rest = literal("substring-after(").join(rest).plus(", ").join(quoted(part)).plus(")")
	}
	return literal("//a[contains(").join(rest).plus(", ").join(quoted(parts[len(parts)-1])).plus(")]")
}

// anyMatch finds every match of a locator, hidden or not.
func (t *translator) anyMatch(source string) *macro.Target {
	target := t.target(source)
	target.First, target.IncludeHidden = false, true
	return target
}

// firstMatch finds the first match, hidden or not.
func (t *translator) firstMatch(source string) *macro.Target {
	target := t.target(source)
	target.IncludeHidden = true
	return target
}

// actedOn is target with the recorder's other locators as fallbacks. Those are stale if the locator is not among them:
// someone has then changed it, and they would lead to the element that was recorded.
func (t *translator) actedOn(source string, others []string) *macro.Target {
	target := t.target(source)
	if t.refusal != "" || target.HasText != "" || target.Nth != nil || !slices.Contains(others, source) {
		return target
	}
	isRisky := macro.SoundsRisky(t.label + " " + strings.Join(others, " "))
	for _, other := range others[:min(len(others), macro.MaxLocators/2-1)] {
		if other == source || strings.Contains(other, "${") || (isRisky && byPlace().MatchString(other)) {
			continue
		}
		found := t.target(other)
		isSound := t.refusal == "" && found.HasText == "" && found.Nth == nil && macro.Step{Type: macro.Click, Target: found}.Check() == nil
		if t.refusal = ""; isSound {
			found.Locators[0].Fallback = true
			target.Locators = append(target.Locators, found.Locators[0])
		}
	}
	return target
}
