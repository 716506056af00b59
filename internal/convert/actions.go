package convert

import (
	"cmp"
	"net/url"
	"strconv"
	"strings"

	"golang.org/x/net/html"

	"rote/internal/lazy"
	"rote/internal/macro"
)

// This file holds the commands that act on a page or move among pages.

var schemeForm = lazy.Regexp(`^[A-Za-z][A-Za-z0-9+.-]*:`)

func (t *translator) openPage(c *command) { t.visit(c.target) }

func (t *translator) visit(source string) {
	p := t.withConstants(t.text(source), func(i int, text string) bool {
		if i == 0 {
			return !schemeForm().MatchString(text)
		}
		return strings.ContainsAny(text, "/?#&%")
	})
	head := p.head()
	scheme := strings.ToLower(schemeForm().FindString(head))
	switch {
	case len(p) > 0 && p[0].isVariable, scheme == "http:" || scheme == "https:" || head == "about:blank":
	case scheme != "":
		t.refuse("Rote opens only http and https addresses, and this one begins with %s", quote(scheme))
	case t.base == nil:
		t.refuse("its address is relative, and the file has no base URL; give one with the import")
	default:
		// The query stays as it is written, since a browser takes much that Go's parser does not.
		end := strings.IndexAny(head+"?", "?#")
		relative, err := url.Parse(head[:end])
		if err != nil {
			t.refuse("its address cannot be read")
			return
		}
		whole := t.base.ResolveReference(relative)
		if end < len(head) {
			if whole.Fragment = ""; head[end] == '?' {
				whole.RawQuery = ""
			}
		}
		if len(p) > 0 {
			p = p.cut(end)
		}
		p = literal(whole.String()).join(p)
	}
	if passwordInURL().MatchString(p.template()) {
		// The label that Rote would make up shows the address.
		t.label = cmp.Or(t.label, "Open a page")
		t.note(Password, "its address seems to hold a password or a key, which the macro has as plain text")
	}
	t.emit(macro.Step{Type: macro.Navigate, Value: p.template(), Options: macro.Options{TimeoutMs: cmp.Or(t.loadMs, openingMs)}})
}

// openingMs is what Rote gives startUrl. Both sources wait for a page at least so long.
const openingMs = 30_000

var passwordInURL = lazy.Regexp(`(?i)^\w+://[^/@]*:[^/@{]+@|[?&](?:password|passwd|pwd|token|api_?key)=[^&{]`)

// pointing handles a command that is one step at an element. With isAt, its value is a point of that.
func pointing(kind macro.StepType, value string, isAt bool) handler {
	return func(t *translator, c *command) {
		step := macro.Step{Type: kind, Target: t.actedOn(c.target, c.others), Value: value}
		if isAt {
			offset, isConstant := t.withConstants(t.text(c.value), func(int, string) bool { return true }).constant()
			if step.Options.Offset = offset; !isConstant {
				t.refuse("its point is made while it runs, and an offset takes no variable")
			}
		}
		t.emit(step)
	}
}

func (t *translator) drag(c *command) {
	t.emit(macro.Step{Type: macro.Drag, Target: t.actedOn(c.target, c.others), Options: macro.Options{To: t.actedOn(c.value, c.valueOthers)}})
}

var optionForm = lazy.Regexp(`^(label|value|index|id)=(?:(mostly-equals|exact|regexp|glob):)?`)

func choosing(mode string) handler {
	return func(t *translator, c *command) {
		p := t.withConstants(t.text(c.value), func(i int, text string) bool { return i == 0 && optionForm().MatchString(text) })
		by, form := "label", ""
		if match := optionForm().FindStringSubmatch(p.head()); match != nil && match[1] == "label" {
			form, p = match[2], p.cut(len(match[0]))
		} else if match != nil {
			by, p = match[1], p.cut(len(match[1])+1)
		}
		value := p.template()
		switch {
		case form == "regexp":
			by = "pattern"
		case by == "label" && (form == "glob" || (t.vision != nil && form == "")) && p.isGlob():
			by, value = "pattern", p.globPattern(true)
		case by == "index" && t.side != nil:
			value = t.optionIndex(p)
		case len(p) == 0 && by == "label":
			by, value = "pattern", "^$"
		case len(p) == 0:
			value = `{{trim("")}}`
		}
		t.emit(macro.Step{Type: macro.Select, Target: t.actedOn(c.target, c.others), Value: value, Options: macro.Options{By: by, Mode: mode}})
	}
}

// optionIndex follows the program that writes the file's version.
func (t *translator) optionIndex(p phrase) string {
	if t.side.isBefore(3) {
		t.note(Differs, "index counts from 0, as in the browser extension; selenium-side-runner counts from 1")
		return p.template()
	}
	if index, err := strconv.Atoi(p.template()); err == nil {
		return strconv.Itoa(index - 1)
	}
	if len(p) != 1 || !p[0].isVariable {
		t.refuse("its index is neither a number nor a variable")
		return ""
	}
	return "{{add(" + p[0].text + ", -1)}}"
}

func (t *translator) editContent(c *command) {
	p := t.text(c.value)
	if text, isConstant := p.constant(); isConstant && markupForm().MatchString(text) {
		p = literal(textOfMarkup(text))
		if strings.Contains(text, "<") {
			t.note(Differs, "its text is typed, without its markup")
		}
	}
	t.emit(macro.Step{Type: macro.Type, Target: t.actedOn(c.target, c.others), Value: p.template()})
}

var markupForm = lazy.Regexp(`</\w+>|<br|&\w+;`)

func textOfMarkup(markup string) string {
	var text strings.Builder
	isLineBegun := false
	for tokens := html.NewTokenizer(strings.NewReader(markup)); tokens.Next() != html.ErrorToken; {
		switch token := tokens.Token(); {
		case token.Type == html.TextToken:
			text.WriteString(token.Data)
			isLineBegun = true
		case token.Data == "br" || (isLineBegun && (token.Data == "p" || token.Data == "div" || token.Data == "li")):
			text.WriteByte('\n')
			isLineBegun = false
		}
	}
	return strings.TrimRight(text.String(), "\n")
}

func (t *translator) selectFrame(c *command) {
	source := strings.TrimSpace(c.target)
	indexes, isIndex := strings.CutPrefix(source, "index=")
	switch {
	case source == "relative=top":
		t.emit(macro.Step{Type: macro.Frame})
	case source == "relative=parent" || source == "relative=up":
		t.emit(macro.Step{Type: macro.Frame, Value: "parent"})
	case !isIndex:
		t.emit(macro.Step{Type: macro.Frame, Target: t.actedOn(c.target, c.others)})
	}
	if !isIndex {
		return
	}
	var steps []macro.Step
	for _, index := range strings.SplitN(indexes, `\`, macro.MaxWithinDepth*2) {
		step := macro.Step{Type: macro.Frame, Target: &macro.Target{IncludeHidden: true}}
		p := t.text(index)
		switch n, err := strconv.Atoi(index); {
		case index == "..":
			step = macro.Step{Type: macro.Frame, Value: "parent"}
		case err == nil:
			step.Target.Locators, step.Target.Nth = []macro.Locator{{Kind: macro.ByCSS, Value: "iframe, frame"}}, &n
		case len(p) == 1 && p[0].isVariable:
			step.Target.Locators = []macro.Locator{{Kind: macro.ByXPath, Value: "(//iframe | //frame)[{{add(" + p[0].text + ", 1)}}]"}}
		default:
			t.refuse("its index is neither a number nor a variable")
		}
		steps = append(steps, step)
	}
	t.emit(steps...)
}

func (t *translator) selectWindow(c *command) {
	p := t.text(c.target)
	switchTo := func(which string) {
		t.emit(macro.Step{Type: macro.Tab, Value: "switch", Options: macro.Options{Which: which, TimeoutMs: t.waitMs}})
	}
	switch head := strings.ToLower(p.head()); {
	case len(p) == 0 || head == "null" || head == "win_ser_local":
		switchTo("index:0")
	case strings.HasPrefix(head, "win_ser_"):
		if !t.windows[head] {
			t.windows[head] = true
			t.emit(macro.Step{Type: macro.Tab, Value: "opened", Options: macro.Options{Name: head}})
		}
		switchTo(phrase{}.plusVariable(head).template())
	case head == "handle=" && len(p) == 2:
		switchTo(p[1:].template())
	case strings.HasPrefix(head, "title="):
		switchTo(t.equalling("title", p.cut(len("title=")), false))
	case head == "tab=open":
		t.emit(macro.Step{Type: macro.Tab, Value: "new"})
		t.visit(cmp.Or(strings.TrimSpace(c.value), "about:blank"))
	case head == "tab=close":
		t.emit(macro.Step{Type: macro.Tab, Value: "close"})
	case head == "tab=closeallother":
		t.emit(macro.Step{Type: macro.Tab, Value: "closeOthers"})
	case strings.HasPrefix(head, "tab=-"):
		t.refuse("it goes to a tab left of the first, and a macro reaches only the tabs that it has opened")
	case strings.HasPrefix(head, "tab="):
		switchTo("index:" + p.cut(len("tab=")).template())
	default:
		t.refuse("it names no window by a handle that a command stores, by title or by number")
	}
}

func (t *translator) setWindowSize(c *command) {
	t.emit(macro.Step{Type: macro.Viewport, Value: t.text(strings.Replace(c.target, "@", "x", 1)).template()})
}

func (t *translator) pause(c *command) {
	ms := cmp.Or(strings.TrimSpace(c.target), strings.TrimSpace(c.value), "0")
	if t.vision != nil && ms == "0" {
		t.emit(macro.Step{Type: macro.Pause})
		return
	}
	t.emit(macro.Step{Type: macro.Wait, Value: t.text(ms).template()})
}

var scrollScript = lazy.Regexp(`^window\.scrollTo\(0, ?(\d{1,7})(?:\.\d+)?\);?$`)

// execute makes the step of any command that runs a script.
func (t *translator) execute(c *command) {
	name := c.stores()
	// The recorder writes this one by itself. As a script it would count as sending.
	if match := scrollScript().FindStringSubmatch(strings.TrimSpace(c.target)); match != nil && name == "" {
		if t.emit(macro.Step{Type: macro.Scroll, Value: "top"}); match[1] != "0" {
			t.emit(macro.Step{Type: macro.Scroll, Value: match[1]})
		}
		return
	}
	s := t.script(c.target, c.name == "storeeval")
	step := macro.Step{Type: macro.Compute, Value: s.String()}
	if c.name == "storeeval" || (c.name == "executeasyncscript" && t.vision == nil) {
		step.Value = s.returning()
	}
	if (name == "" && c.name != "executescript_sandbox") || strings.Contains(c.name, "async") {
		step.Type = macro.RunJS
	}
	switch {
	case name != "":
		step.Options.Name = t.write(name)
	case t.spelling["result"] != "":
		step.Options.Name = "unused result"
	}
	t.emit(step)
}
