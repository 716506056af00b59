package convert

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"rote/internal/fault"
	"rote/internal/macro"
)

// This file reads an iMacros .iim file: one command a line, with no branches. So the importer can follow its settings.

var (
	iimCommand = pattern(`(?im)^[ \t]*(?:VERSION\s+BUILD\s*=|URL\s+GOTO\s*=|TAG\s+(?:POS|XPATH|SELECTOR)\s*=|TAB\s+(?:T\s*=|OPEN|CLOSE)|SET\s+!\w|WAIT\s+SECONDS\s*=|EVENTS?\s+TYPE\s*=)`)
	// iimScript tells the .js files that play macros from the macros themselves.
	iimScript = pattern(`(?m)^[^'\n]*\biimPlay(?:Code)?\s*\(`)
)

func isIMacros(s *source) bool { return s.fields == nil && iimCommand().Match(s.text) }

// iim is a macro that is being read.
type iim struct {
	*builder
	// rest is the current line after its command.
	rest string
	// The timeouts are in milliseconds.
	pageTimeout, stepTimeout   int
	ignoresErrors, isEncrypted bool

	// names has the spelling of each variable under its name in capitals.
	names map[string]string
	// cells are the parts of !EXTRACT.
	cells               []phrase
	extracts, scratches int
	firstLoop           int
	data                iimData

	// anchor is the XPath of the latest TAG, from which POS=R counts.
	anchor phrase
	// download names the file that the next click gives, after an ONDOWNLOAD.
	download *string
	// hasActed is set once another tab may be open.
	hasActed bool
	// clearsAt holds the places among the steps of each CLEAR, and addresses the URLs that the macro opens.
	clearsAt  []int
	addresses []string
}

// flaw ends the reading of a command, which is then not carried over.
type flaw string

func cannot(format string, args ...any) { panic(flaw(fmt.Sprintf(format, args...))) }

func readIMacros(s *source, out *output) error {
	if iimScript().Match(s.text) {
		return invalid("this is a script that plays iMacros macros; import their .iim files, and write its branches with if and loop steps")
	}
	m := &iim{builder: out.begin(s.name), pageTimeout: 60_000, names: map[string]string{}, firstLoop: 1, data: iimData{delimiter: ","}}
	number := 0
	for line := range strings.Lines(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(s.text))) {
		if number++; m.isFull() {
			break
		} else if number > MaxSteps || len(line) > macro.MaxTemplateBytes {
			return tooMuch("line %d: a file may have %d lines, of %d bytes each", number, MaxSteps, macro.MaxTemplateBytes)
		}
		switch line = strings.TrimSpace(line); {
		case line == "":
		case line[0] == '\'':
			m.remark(number, strings.TrimSpace(line[1:]))
		default:
			command := strings.Fields(line)[0]
			m.rest, command = strings.TrimSpace(line[len(command):]), strings.ToUpper(command)
			m.at(fmt.Sprint("line ", number), command)
			m.read(command)
		}
	}
	m.expandClears()
	m.startBlank()
	return m.finish()
}

// remark keeps a comment, unless that is a disabled command with a password.
func (m *iim) remark(number int, text string) {
	if soundsSecret(text) && strings.Contains(text, "=") {
		text = "(a disabled command, which may hold a password)"
	}
	if m.at(fmt.Sprint("line ", number), "'"); text != "" {
		m.add(macro.Step{Type: macro.Comment, Value: text})
	}
}

func (m *iim) read(command string) {
	defer func() {
		switch raised := recover().(type) {
		case nil:
		case flaw:
			m.unsupported("%s", raised)
		default:
			panic(raised)
		}
	}()
	if do := m.commands()[command]; do != nil {
		do()
		return
	}
	if command == "ONLOGIN" || command == "PROXY" && strings.Contains(m.rest, "@") {
		m.note(Password, "it is left out of the macro")
	}
	cannot("%s", cmp.Or(map[string]string{
		"ONLOGIN": "Rote does not answer the browser's own sign-in box; send an Authorization header with a request step, or sign in by hand in a kept profile",
		"CLICK":   "a click at a position of the page could hit anything; aim at an element", "DS": "it drives the screen, not the page",
		"IMAGECLICK": "it looks for a picture on the screen", "IMAGESEARCH": "it looks for a picture on the screen",
		"PROXY": "give the proxy with --browser-arg", "FILEDELETE": "a macro deletes no files", "PRINT": "a macro does not print",
	}[command], "Rote has nothing like this command"))
}

func (m *iim) commands() map[string]func() {
	step := func(kind macro.StepType) func() { return func() { m.loading(macro.Step{Type: kind}) } }
	return map[string]func(){
		"URL": m.open, "BACK": step(macro.Back), "REFRESH": step(macro.Reload), "TAB": m.tab, "FRAME": m.frame, "SIZE": m.size, "CLEAR": m.clear,
		"TAG": m.tag, "EVENT": m.event, "EVENTS": m.event, "ONDIALOG": m.onDialog, "ONDOWNLOAD": m.onDownload,
		"SET": m.set, "CMDLINE": m.set, "ADD": m.addTo, "WAIT": m.wait, "PROMPT": m.prompt, "PAUSE": func() { m.add(macro.Step{Type: macro.Pause}) },
		"SAVEAS": m.saveAs, "SCREENSHOT": m.saveAs, "SEARCH": m.search,
		"VERSION": m.needless, "ONERRORDIALOG": m.needless, "ONPRINT": m.needless,
		"FILTER":    func() { m.needless(); m.note(Differs, "pictures load as usual") },
		"STOPWATCH": func() { m.needless(); m.note(Differs, "no time is taken; a run's results have each row's") },
	}
}

// needless keeps a command that changes nothing on a page as a comment.
func (m *iim) needless() { m.add(macro.Step{Type: macro.Comment, Value: m.command + " " + m.rest}) }

// do adds a step under the settings that are in force.
func (m *iim) do(step macro.Step) {
	if step.Target != nil && step.Options.TimeoutMs == 0 {
		step.Options.TimeoutMs = m.stepTimeout
	}
	step.Options.IgnoreError = step.Options.IgnoreError || m.ignoresErrors
	m.hasActed = m.hasActed || step.MaySend() || step.Type == macro.Navigate || step.Type == macro.Tab
	if err := step.Check(); err != nil && step.Type == macro.Type {
		// The error might quote what is typed.
		cannot("it cannot become a type step (%s)", fault.From(err).Code)
	}
	m.add(step)
}

func (m *iim) loading(step macro.Step) {
	step.Options.TimeoutMs = m.pageTimeout
	m.do(step)
}

var hasScheme = pattern(`^[A-Za-z]+:(?:\D|$)`)

func (m *iim) open() {
	raw, found := cutPrefixFold(m.rest, "GOTO")
	if raw, found = strings.CutPrefix(strings.TrimSpace(raw), "="); !found {
		cannot("it has no GOTO=")
	}
	address := m.value(strings.TrimSpace(raw))
	if len(address) == 0 {
		cannot("its address is empty")
	}
	start := strings.ToLower(address[0].text)
	switch authority := strings.SplitN(start+"///", "/", 4)[2]; {
	case address[0].isVariable:
	case strings.HasPrefix(start, "javascript:"):
		address[0].text = address[0].text[len("javascript:"):]
		m.do(macro.Step{Type: macro.RunJS, Value: m.script(address.mapped(percentDecoded)), Options: macro.Options{Name: "!RESULT"}})
		return
	case !hasScheme().MatchString(start):
		address = literal("http://").join(address)
	case !strings.HasPrefix(start, "http:") && !strings.HasPrefix(start, "https:") && start != "about:blank":
		cannot("a macro opens only http and https addresses")
	case strings.Contains(authority, "@") && strings.Contains(authority, ":"):
		m.password()
	}
	if text, _ := literal("").join(address[:1]).constant(); strings.HasPrefix(strings.ToLower(text), "http") && !address[0].isVariable && (len(address) == 1 || strings.Count(text, "/") > 2) {
		m.addresses = append(m.addresses, text[:strings.IndexAny(text+"?", "?#")])
	}
	m.loading(macro.Step{Type: macro.Navigate, Value: address.template()})
}

var percentCodes = pattern(`(?:%[0-9A-Fa-f]{2})+`)

func percentDecoded(text string) string {
	return percentCodes().ReplaceAllStringFunc(text, func(codes string) string {
		decoded, _ := strconv.Unquote(`"` + strings.ReplaceAll(codes, "%", `\x`) + `"`)
		return strings.ToValidUTF8(decoded, "\uFFFD")
	})
}

func cutPrefixFold(text, prefix string) (string, bool) {
	if len(text) < len(prefix) || !strings.EqualFold(text[:len(prefix)], prefix) {
		return text, false
	}
	return text[len(prefix):], true
}

func (m *iim) tab() {
	switchTo := func(which string) macro.Step {
		return macro.Step{Type: macro.Tab, Value: "switch", Options: macro.Options{Which: which}}
	}
	switch word := strings.ToUpper(strings.Join(strings.Fields(m.rest), " ")); word {
	case "OPEN", "OPEN NEW", "NEW OPEN":
		// iMacros stays where it is.
		m.do(macro.Step{Type: macro.Tab, Value: "current", Options: macro.Options{Name: "!TAB"}})
		m.do(macro.Step{Type: macro.Tab, Value: "new"})
		m.do(switchTo("{{!TAB}}"))
	case "CLOSE":
		m.do(macro.Step{Type: macro.Tab, Value: "close"})
	case "CLOSEALLOTHERS":
		if m.hasActed {
			m.do(macro.Step{Type: macro.Tab, Value: "closeOthers"})
		} else {
			m.needless()
		}
	default:
		if index := m.less(m.value(m.params("T").need("T")), 1); index == "0" && !m.hasActed {
			m.needless()
		} else {
			m.do(switchTo("index:" + index))
		}
	}
}

// less gives a template for a whole number, made smaller by some.
func (m *iim) less(number phrase, by int) string {
	text, isConstant := number.constant()
	if !isConstant {
		return fmt.Sprintf("{{add(%s, %d)}}", m.expression(number), -by)
	}
	return strconv.Itoa(wholeNumber(text, by) - by)
}

func wholeNumber(text string, least int) int {
	number, err := strconv.Atoi(strings.TrimSpace(text))
	if err != nil || number < least || number > 1e9 {
		cannot("%s is not a whole number from %d up", quote(text), least)
	}
	return number
}

func (m *iim) frame() {
	p := m.params("F", "NAME")
	if name, byName := p["NAME"]; byName {
		path := literal("//*[self::iframe or self::frame][").join(globTest("@name", m.value(name))).plus("]")
		m.add(macro.Step{Type: macro.Frame})
		m.do(macro.Step{Type: macro.Frame, Target: &macro.Target{Locators: []macro.Locator{{Kind: macro.ByXPath, Value: path.template()}}}})
	} else if number := m.less(m.value(p.need("F")), 0); number == "0" {
		m.add(macro.Step{Type: macro.Frame})
	} else {
		m.do(macro.Step{Type: macro.SwitchTo, Value: number, Options: macro.Options{TimeoutMs: m.stepTimeout}})
	}
}

func (m *iim) size() {
	p := m.params("X", "Y")
	m.do(macro.Step{Type: macro.Viewport, Value: m.value(p.need("X")).plus("x").join(m.value(p.need("Y"))).template()})
}

func (m *iim) clear() {
	m.note(Differs, "it clears the cookies of the addresses that the macro opens, and neither other sites' nor the cache")
	m.needless()
	m.clearsAt = append(m.clearsAt, len(m.Steps))
}

// expandClears comes last, when the addresses are known.
func (m *iim) expandClears() {
	var clears []macro.Step
	for _, address := range slices.Compact(slices.Sorted(slices.Values(m.addresses))) {
		if step := (macro.Step{Type: macro.ClearCookies, Value: macro.Escape(address)}); step.Check() == nil {
			clears = append(clears, step)
		}
	}
	for _, at := range slices.Backward(m.clearsAt) {
		if !m.isFull() {
			m.Steps = slices.Insert(m.Steps, at, clears...)
		}
	}
}

func (m *iim) onDialog() {
	p := m.params("POS", "BUTTON", "CONTENT")
	answer := map[string]string{"OK": "accept", "YES": "accept", "NO": "dismiss", "CANCEL": "dismiss"}[strings.ToUpper(p.need("BUTTON"))]
	if answer == "" {
		cannot("its BUTTON is none of OK, YES, NO and CANCEL")
	}
	m.do(macro.Step{Type: macro.Dialog, Value: answer, Options: macro.Options{Text: m.value(p["CONTENT"]).template()}})
}

// fileName gives a template, which is empty where iMacros would choose the name.
func (m *iim) fileName(p iimParams) string {
	if folder := p["FOLDER"]; folder != "" && folder != "*" {
		m.note(Differs, "the file goes among the run's files, not into its FOLDER")
	}
	if p["FILE"] == "*" {
		return ""
	}
	return m.value(strings.TrimPrefix(p["FILE"], "+")).template()
}

func (m *iim) onDownload() {
	p := m.params("FOLDER", "FILE", "WAIT", "CHECKSUM", "SIZE")
	if p["CHECKSUM"]+p["SIZE"] != "" {
		cannot("a download's checksum and size are not checked")
	}
	if strings.HasPrefix(p["FILE"], "+") {
		p["FILE"] = "*"
		m.note(Differs, "the file keeps its own name, with a number if that is taken")
	}
	m.download = new(m.fileName(p))
	m.needless()
}

func (m *iim) wait() {
	seconds := m.value(m.params("SECONDS").need("SECONDS"))
	if text, isConstant := seconds.constant(); isConstant {
		m.do(macro.Step{Type: macro.Wait, Value: strconv.Itoa(milliseconds(text))})
		return
	}
	m.do(macro.Step{Type: macro.Wait, Value: m.compute("return Math.round(1000 * " + m.inScript(seconds) + ")").template()})
}

func milliseconds(seconds string) int {
	number, err := strconv.ParseFloat(strings.TrimSpace(seconds), 64)
	if err != nil || !(number >= 0 && number <= 1e6) {
		cannot("%s is not a number of seconds", quote(seconds))
	}
	return int(number*1000 + 0.5)
}

func (m *iim) prompt() {
	words := splitWords(m.rest)
	switch len(words) {
	case 1:
		m.do(macro.Step{Type: macro.Pause, Value: m.value(words[0]).template()})
	case 2, 3:
		question := m.value(words[0])
		if len(words) == 3 && !soundsSecret(words[0], words[1]) {
			m.note(Differs, "the question shows the default, and does not fill it in")
			question = question.plus(" (").join(m.value(words[2])).plus(")")
		}
		m.do(macro.Step{Type: macro.Prompt, Value: m.define(words[1]), Options: macro.Options{Question: question.template()}})
	default:
		cannot("it takes a message, a variable and a default; put a text with spaces in quotes")
	}
}

func (m *iim) saveAs() {
	p := m.params("TYPE", "FOLDER", "FILE")
	switch kind := strings.ToUpper(p.need("TYPE")); kind {
	case "EXTRACT":
		row := literal(`["`)
		for i, cell := range m.cells {
			if i > 0 {
				row = row.plus(`", "`)
			}
			row = row.join(cell)
		}
		name := m.fileName(p)
		if name == "" || strings.HasPrefix(p["FILE"], "+") {
			name = "extract" + name
		}
		m.do(macro.Step{Type: macro.SaveRow, Value: row.plus(`"]`).template(), Options: macro.Options{File: name, JSON: true}})
		m.cells = nil
	case "PNG", "JPEG", "PAGE", "BROWSER":
		m.note(Differs, "the picture is a PNG of what the tab shows, without scrolling")
		m.do(macro.Step{Type: macro.Screenshot, Value: m.fileName(p)})
	default:
		cannot("a macro saves extracts and pictures, not a page as %s", quote(kind))
	}
}
