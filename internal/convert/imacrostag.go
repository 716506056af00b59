package convert

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"rote/internal/lazy"
	"rote/internal/macro"
	"rote/internal/plainjson"
)

// This file holds TAG, which clicks, enters or extracts.

// tagged is the element of a command. Its name and kind are as TYPE gives them, or as far as its selector tells.
type tagged struct {
	*macro.Target
	name, kind string
	isSecret   bool
}

var (
	lastElement = lazy.Regexp(`(?i)(?:^|[\s>+~/(])(a|img|select|table|input|textarea|button)(?:[#.:\[][^\s>+~/]*)?(?:\)\[\d+\])?$`)
	typeInTest  = lazy.Regexp(`(?i)\[@?type\s*=\s*["']?(\w+)[^\s>+~/]*$`)
)

// element reads XPATH or SELECTOR.
func (m *iim) element(p iimParams) (tagged, phrase) {
	kind, raw := macro.ByXPath, p["XPATH"]
	if raw == "" {
		kind, raw = macro.ByCSS, p.need("SELECTOR")
	}
	selector := m.value(raw)
	e := tagged{Target: firstOf(kind, selector), isSecret: soundsSecret(raw)}
	if found := lastElement().FindStringSubmatch(unwrapped(raw)); found != nil {
		e.name = strings.ToLower(found[1])
	}
	if found := typeInTest().FindStringSubmatch(unwrapped(raw)); found != nil {
		e.kind = strings.ToLower(found[1])
	}
	if kind == macro.ByCSS {
		return e, nil
	}
	// iMacros refuses an XPath with several matches.
	e.First = false
	return e, literal("(").join(selector).plus(")")
}

func firstOf(kind macro.LocatorKind, selector phrase) *macro.Target {
	return &macro.Target{Locators: []macro.Locator{{Kind: kind, Value: selector.template()}}, First: true}
}

func (m *iim) tag() {
	// Should this one not be carried over, the next must not count from the one before it.
	var anchor phrase
	defer func() { m.anchor = anchor }()
	if soundsSecret(m.rest[:strings.Index(strings.ToUpper(asciiOnly(m.rest))+"CONTENT=", "CONTENT=")]) && strings.Contains(strings.ToUpper(m.rest), "CONTENT=") &&
		!strings.HasSuffix(m.rest, "}}") && !strings.HasSuffix(m.rest, "=") {
		m.password()
	}
	p := m.params("POS", "TYPE", "FORM", "ATTR", "XPATH", "SELECTOR", "CONTENT", "EXTRACT")
	var e tagged
	if p["XPATH"]+p["SELECTOR"] != "" {
		e, anchor = m.element(p)
	} else if found := typeForm().FindStringSubmatch(strings.ToLower(unwrapped(p.need("TYPE")))); found == nil {
		cannot("its TYPE is not an element's name, such as A or INPUT:TEXT")
	} else {
		anchor = m.tagPath(p, found[1], found[2])
		e = tagged{firstOf(macro.ByXPath, anchor), found[1], found[2], found[2] == "password"}
	}
	content, hasContent := p["CONTENT"]
	switch event, isEvent := cutPrefixFold(content, "EVENT:"); {
	case p["EXTRACT"] != "":
		m.extract(e, strings.ToUpper(unwrapped(p["EXTRACT"])))
	case isEvent:
		m.tagEvent(e, strings.ToUpper(event))
	case hasContent:
		m.enter(e, content)
	default:
		m.click(e)
	}
}

// asciiOnly keeps each byte's place when case is changed.
func asciiOnly(text string) string {
	letters := []byte(text)
	for i, c := range letters {
		if c >= 0x80 {
			letters[i] = '?'
		}
	}
	return string(letters)
}

// label names a step by its command, as its XPath is hard to read. It leaves out what is typed.
func (m *iim) label() string {
	words := slices.DeleteFunc(splitWords(m.rest), func(word string) bool {
		name, _, _ := strings.Cut(strings.ToUpper(word), "=")
		return !slices.Contains([]string{"POS", "TYPE", "ATTR", "XPATH", "SELECTOR", "EXTRACT"}, name) || !strings.Contains(word, "=")
	})
	return shorten(m.command+" "+unwrapped(strings.Join(words, " ")), 120)
}

func (m *iim) on(e tagged, kind macro.StepType, value string, o macro.Options) {
	m.do(macro.Step{Type: kind, Label: m.label(), Target: e.Target, Value: value, Options: o})
}

func (m *iim) click(e tagged) {
	if name := m.download; name != nil {
		m.download = nil
		m.on(e, macro.Download, *name, macro.Options{TimeoutMs: m.pageTimeout})
	} else {
		m.on(e, macro.Click, "", macro.Options{})
	}
}

func (m *iim) tagEvent(e tagged, event string) {
	switch event {
	case "MOUSEOVER":
		m.on(e, macro.Hover, "", macro.Options{})
	case "FAIL_IF_FOUND":
		e.IncludeHidden = true
		m.on(e, macro.Assert, string(macro.AssertNotExists), macro.Options{})
	case "SAVETARGETAS", "SAVETARGET":
		m.note(Differs, "it clicks the link, which must then give a download")
		m.download = cmp.Or(m.download, new(""))
		m.click(e)
	default:
		cannot("Rote has nothing like the event %s", quote(event))
	}
}

var yesOrNo = lazy.Regexp(`(?i)^(?:(yes|true|on)|no|false|off)$`)

func (m *iim) enter(e tagged, raw string) {
	isUnknown := e.name == "" || e.name == "*"
	switch {
	case e.name == "select", isUnknown && raw != "" && strings.IndexByte("%$#", raw[0]) >= 0:
		m.choose(e, raw)
		return
	case e.isSecret && m.isEncrypted && raw != "":
		cannot("iMacros has encrypted this password with a key that only it has; save the password with `rote secret set`, and type {{secret.NAME}} here")
	}
	value := m.value(raw)
	text, isConstant := value.constant()
	if e.isSecret && len(value) == 1 && value[0].isVariable && m.isWrittenOut(value[0].text) {
		m.password()
	}
	switch isField := isUnknown || e.name == "input" || e.name == "textarea"; {
	case e.kind == "checkbox" && (!isConstant || yesOrNo().MatchString(text)):
		m.on(e, macro.Check, value.mapped(strings.ToLower).template(), macro.Options{})
	case !isField || slices.Contains([]string{"checkbox", "radio", "submit", "button", "reset", "image"}, e.kind):
		m.click(e)
	case e.kind == "file":
		if isConstant && strings.Contains(text, `\`) {
			m.note(Differs, "the file is looked for without its Windows folder, in a folder that --files allows")
			value = literal(text[strings.LastIndex(text, `\`)+1:])
		}
		m.on(e, macro.Upload, value.template(), macro.Options{})
	case e.kind == "hidden":
		m.setHidden(e, value)
	default:
		m.on(e, macro.Type, value.template(), macro.Options{AnyField: e.kind == "" && e.name != "textarea"})
	}
}

func (m *iim) isWrittenOut(name string) bool {
	return slices.ContainsFunc(m.Steps, func(s macro.Step) bool {
		return s.Type == macro.SetVar && s.Options.Name == name && s.Value != "" && !strings.Contains(s.Value, "{{")
	})
}

// setHidden needs a script, as nobody can type into a hidden field.
func (m *iim) setHidden(e tagged, value phrase) {
	selector, isLiteral := macro.Literal(e.Locators[0].Value)
	if !isLiteral {
		cannot("a hidden field cannot be found by a variable")
	}
	find := "document.querySelector(" + plainjson.Text(selector) + ")"
	if e.Locators[0].Kind == macro.ByXPath {
		find = "document.evaluate(" + plainjson.Text(selector) + ", document, null, 9).singleNodeValue"
	}
	e.IncludeHidden = true
	m.on(e, macro.Assert, string(macro.AssertExists), macro.Options{})
	m.do(macro.Step{Type: macro.RunJS, Value: find + ".value = " + m.inScript(value) + ";", Options: macro.Options{Name: "!RESULT"}})
}

var choiceForm = lazy.Regexp(`^(?:\d+(?::\d+)*|\{\{[^{}]+\}\})$`)

// choose reads a list of options: by %value, $text, or number from 1.
func (m *iim) choose(e tagged, raw string) {
	if choiceForm().MatchString(raw) {
		raw = "#" + strings.ReplaceAll(raw, ":", ":#")
	}
	if raw == "" || strings.IndexByte("%$#", raw[0]) < 0 {
		cannot("the CONTENT of a select element begins with %%, $ or #")
	}
	for mode := ""; raw != ""; mode = "add" {
		mark, item := raw[:1], raw[1:]
		skip := quotedSize(item)
		if next := strings.Index(item[skip:], ":"+mark); next >= 0 {
			item, raw = item[:skip+next], item[skip+next+1:]
		} else {
			raw = ""
		}
		value, o := m.value(item), macro.Options{Mode: mode, By: "value"}
		template := value.template()
		switch text, _ := value.constant(); {
		case m.isFull():
			return
		case mark == "#":
			o.By, template = "index", m.less(value, 1)
		case mark == "$":
			o.By, template = "pattern", literal("(?i)^").join(value.mapped(func(text string) string {
				return strings.ReplaceAll(regexp.QuoteMeta(spaces().ReplaceAllString(text, " ")), `\*`, ".*")
			})).plus("$").template()
		case strings.Contains(text, "*"):
			cannot("an option's value cannot have a wildcard; choose it by its $text")
		case len(value) == 0:
			// An empty step value would count as none.
			template = `{{trim("")}}`
		}
		m.on(e, macro.Select, template, o)
	}
}

// extract stores #EANF# and goes on if the element is missing, as iMacros does.
func (m *iim) extract(e tagged, what string) {
	o := macro.Options{IgnoreError: true, Live: true, TimeoutMs: cmp.Or(m.stepTimeout, 6000)}
	options := func(selector string) tagged {
		e.IncludeHidden = true
		return tagged{Target: &macro.Target{Locators: []macro.Locator{{Kind: macro.ByCSS, Value: selector}}, Within: e.Target, IncludeHidden: true}}
	}
	if !slices.Contains([]string{"TXT", "TXTALL", "HTM", "HREF", "TITLE", "ALT", "CHECKED"}, what) {
		cannot("its EXTRACT is none of TXT, TXTALL, HTM, HREF, TITLE, ALT and CHECKED")
	}
	cell := m.addCell()
	m.store(cell, literal("#EANF#"))
	switch {
	case what == "CHECKED":
		o.Live, o.What = false, "checked"
		m.on(e, macro.ExtractInfo, cell, o)
		m.store(cell, phrase{{fmt.Sprintf(`replace(replace(%s, "true", "YES"), "false", "NO")`, cell), true}})
	case what == "TXTALL" && e.name == "select":
		list := m.scratch()
		m.do(macro.Step{Type: macro.SetVar, Value: `["#EANF#"]`, Options: macro.Options{Name: list, JSON: true}})
		o.Live = false
		m.on(options("option"), macro.ExtractList, list, o)
		m.store(cell, phrase{{fmt.Sprintf(`join(%s, "[OPTION]")`, list), true}})
	case e.name == "select" && what == "TXT":
		e, o.Attr = options("option:checked"), "label"
		e.First = true
		m.on(e, macro.Extract, cell, o)
	default:
		if o.Attr = map[string]string{"HTM": "outerHTML", "HREF": "href", "TITLE": "title", "ALT": "alt"}[what]; what == "HREF" && slices.Contains([]string{"img", "iframe", "script"}, e.name) {
			o.Attr = "src"
		} else if o.Attr == "" && e.name == "table" {
			o.Attr = "csv"
		}
		m.on(e, macro.Extract, cell, o)
	}
}
