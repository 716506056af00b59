package convert

import (
	"cmp"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"rote/internal/lazy"
	"rote/internal/macro"
)

// This file makes an XPath of a TAG's POS, TYPE, FORM and ATTR. iMacros compares without regard to case and to
// white space, and * stands for anything. A * in a variable is plain text.

const maxWildcards = 12

// xpathOf gives an XPath string for a phrase.
func xpathOf(p phrase) phrase {
	if text, isConstant := p.constant(); isConstant {
		return literal(macro.XPathString(text))
	}
	all := literal("concat(''")
	for _, part := range p {
		if all = all.plus(", "); part.isVariable {
			all = all.plus("'").join(phrase{part}).plus("'")
		} else {
			all = all.plus(macro.XPathString(part.text))
		}
	}
	return all.plus(")")
}

// segments tidies a pattern's white space, and cuts it at its wildcards.
func segments(glob phrase) []phrase {
	glob = glob.mapped(func(text string) string { return spaces().ReplaceAllString(text, " ") })
	if last := len(glob) - 1; last >= 0 {
		glob[0].text = strings.TrimLeft(glob[0].text, " ")
		glob[last].text = strings.TrimRight(glob[last].text, " ")
	}
	all := glob.split()
	if len(all) > maxWildcards+1 {
		cannot("a pattern may have %d wildcards at most", maxWildcards)
	}
	return all
}

// folding gives the arguments of translate that make small letters of the capitals that matter to a pattern.
func folding(glob phrase) (from, to string) {
	for _, part := range glob {
		if part.isVariable {
			part.text = "abcdefghijklmnopqrstuvwxyz"
		}
		for _, letter := range part.text {
			if upper, lower := unicode.ToUpper(letter), unicode.ToLower(letter); upper != lower && !strings.ContainsRune(from, upper) {
				from, to = from+string(upper), to+string(lower)
			}
		}
	}
	return from, to
}

// globTest gives a test of whether an XPath expression fits a pattern.
func globTest(subject string, glob phrase) phrase {
	from, to := folding(glob)
	if subject == "." {
		from, to = from+"\u00a0", to+" "
	}
	folded := func(p phrase) phrase {
		if from == "" {
			return p
		}
		return literal("translate(").join(p).plus(", '" + from + "', '" + to + "')")
	}
	rest, parts := literal("normalize-space(").join(folded(literal(subject))).plus(")"), segments(glob)
	var tests []phrase
	for i, part := range parts {
		text := xpathOf(part.mapped(strings.ToLower))
		if _, isConstant := part.constant(); !isConstant && len(parts) == 1 {
			text = literal("normalize-space(").join(folded(text)).plus(")")
		} else if !isConstant {
			text = folded(text)
		}
		call := func(function string) phrase {
			return literal(function + "(").join(rest).plus(", ").join(text).plus(")")
		}
		switch {
		case len(parts) == 1:
			tests = append(tests, rest.join(literal(" = ")).join(text))
		case len(part) == 0:
		case i == len(parts)-1:
			tests = append(tests, literal("substring(").join(rest).plus(", string-length(").join(rest).plus(") - string-length(").join(text).plus(") + 1) = ").join(text))
		case i == 0:
			tests, rest = append(tests, call("starts-with")), call("substring-after")
		default:
			tests, rest = append(tests, call("contains")), call("substring-after")
		}
	}
	return joinTests(tests, " and ")
}

func joinTests(tests []phrase, operator string) (all phrase) {
	for i, test := range tests {
		if i > 0 {
			all = all.plus(operator)
		}
		all = all.join(test)
	}
	if len(tests) == 0 {
		return literal("true()")
	}
	return all
}

// addressTest also takes the ways in which a page may write an address that iMacros has recorded in full.
func addressTest(subject string, glob phrase) phrase {
	tests := []phrase{globTest(subject, glob)}
	if len(glob) == 0 || glob[0].isVariable {
		return tests[0]
	}
	_, below, isWhole := strings.Cut(glob[0].text, "://")
	slash := strings.Index(below, "/")
	if !isWhole || slash < 0 {
		return tests[0]
	}
	text, isConstant := glob.constant()
	if whole, err := url.Parse(text); err != nil || !isConstant || strings.Contains(text, "*") || len(text) > 500 {
		last := slash + strings.LastIndex(below[slash:slash+strings.IndexAny(below[slash:]+"?", "?#")], "/") + 1
		for _, form := range []string{"//" + below, below[slash:], below[last:]} {
			// What begins with a wildcard would fit any address.
			if form != "" && form[0] != '*' {
				tests = append(tests, globTest(subject, literal(form).join(glob[1:])))
			}
		}
	} else {
		forms := []string{"//" + below, below[slash:]}
		for at := slash; at < len(below); at++ {
			if c := below[at]; c == '/' && at < slash+len(whole.EscapedPath()) {
				forms = append(forms, below[at+1:], "./"+below[at+1:], "../"+below[at+1:])
			} else if c == '?' || c == '#' {
				forms = append(forms, below[at:])
			}
		}
		tests = append(tests, literal(subject+" and contains("+macro.XPathString(" "+strings.Join(forms, " ")+" ")+", concat(' ', "+subject+", ' '))"))
	}
	return literal("(").join(joinTests(tests, " or ")).plus(")")
}

var (
	nextAttribute = lazy.Regexp(`&&[-\w]+:`)
	attributeName = lazy.Regexp(`^[A-Za-z_][-\w]*$`)
)

// attributeTests reads a list such as NAME:q&&CLASS:wide*.
func (m *iim) attributeTests(raw string) (tests []phrase) {
	for raw != "" && raw != "*" {
		name, value, found := strings.Cut(raw, ":")
		if name = strings.ToLower(name); !found || !attributeName().MatchString(name) || len(tests) == maxWildcards {
			cannot("its ATTR or FORM is not a short list such as NAME:q&&CLASS:wide")
		}
		skip := quotedSize(value)
		if next := nextAttribute().FindStringIndex(value[skip:]); next == nil {
			raw = ""
		} else {
			value, raw = value[:skip+next[0]], value[skip+next[0]+len("&&"):]
		}
		if len(value) > macro.MaxPatternBytes {
			cannot("a pattern may have %d bytes at most", macro.MaxPatternBytes)
		}
		switch glob := m.value(value); name {
		case "txt":
			tests = append(tests, globTest(".", glob))
		case "href":
			tests = append(tests, addressTest("(@href | @src)", glob))
		case "src", "action":
			tests = append(tests, addressTest("@"+name, glob))
		default:
			tests = append(tests, globTest("@"+cmp.Or(map[string]string{"classname": "class", "htmlfor": "for"}[name], name), glob))
		}
	}
	return slices.DeleteFunc(tests, func(test phrase) bool { return slices.Equal(test, literal("true()")) })
}

var typeForm = lazy.Regexp(`^([a-z][-a-z0-9]*|\*)(?::([-a-z*]*))?$`)

// elementStep gives the XPath step for a TYPE such as INPUT:TEXT.
func elementStep(name, kind string) string {
	if slices.Contains([]string{"svg", "path", "g", "use", "circle", "rect", "text"}, name) {
		name = "*[local-name() = '" + name + "']"
	}
	test, _ := globTest("@type", literal(kind)).constant()
	switch {
	case kind == "" || kind == "*" || name == "select":
		return name
	case name == "input" && kind == "text":
		// iMacros takes the newer kinds of field for text.
		return name + "[not(contains(' password checkbox radio submit button reset image file hidden ', concat(' ', translate(@type, 'ABCDEFGHIKLMNOPRSTUWX', 'abcdefghiklmnoprstuwx'), ' ')))]"
	case name == "button" && kind == "submit":
		test = "not(@type) or " + test
	}
	return name + "[" + test + "]"
}

// tagPath gives the XPath of the one element that a TAG means.
func (m *iim) tagPath(p iimParams, name, kind string) phrase {
	position := m.value(p.need("POS"))
	isRelative, isBackward := false, false
	if len(position) > 0 && !position[0].isVariable {
		var text string
		if text, isRelative = cutPrefixFold(position[0].text, "R"); isRelative {
			text, isBackward = strings.CutPrefix(text, "-")
		}
		position = literal(text).join(position[1:])
	}
	step := literal(elementStep(name, kind))
	for _, test := range m.attributeTests(p["ATTR"]) {
		step = step.plus("[").join(test).plus("]")
	}
	// Only fields have a form, and iMacros lets one pass that is in none.
	if form := p["FORM"]; !strings.EqualFold(form, "NAME:NoFormName") && slices.Contains([]string{"input", "select", "textarea", "button", "label", "option", "fieldset"}, name) {
		if tests := m.attributeTests(form); len(tests) > 0 {
			step = step.plus("[not(ancestor::form) or ancestor::form[").join(joinTests(tests, " and ")).plus("]]")
		}
	}
	index := literal("[")
	if text, isConstant := position.constant(); isConstant {
		wholeNumber(text, 1)
		index = index.plus(strings.TrimSpace(text) + "]")
	} else {
		index = index.join(phrase{{m.expression(position), true}}).plus("]")
	}
	switch {
	case !isRelative:
		return literal("(//").join(step).plus(")").join(index)
	case m.anchor == nil:
		cannot("POS=R needs a TAG with POS or XPATH before it")
	case len(m.anchor.template()) > 32*macro.MaxPatternBytes:
		cannot("too many relative TAGs follow one another")
	case isBackward:
		return m.anchor.join(literal("/preceding::")).join(step).join(index)
	}
	return m.anchor.join(literal("/following::")).join(step).join(index)
}
