package convert

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"rote/internal/fault"
	"rote/internal/lazy"
	"rote/internal/macro"
)

// This file reads an iMacros .iim file: one command a line, with no branches. So the importer can follow its settings.

var (
	iimCommand = lazy.Regexp(`(?im)^[ \t]*(?:VERSION\s+BUILD\s*=|URL\s+GOTO\s*=|TAG\s+(?:POS|XPATH|SELECTOR)\s*=|TAB\s+(?:T\s*=|OPEN|CLOSE)|SET\s+!\w|WAIT\s+SECONDS\s*=|EVENTS?\s+TYPE\s*=)`)
	// iimScript tells the .js files that play macros from the macros themselves.
	iimScript = lazy.Regexp(`(?m)^[^'\n]*\biimPlay(?:Code)?\s*\(`)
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

var hasScheme = lazy.Regexp(`^[A-Za-z]+:(?:\D|$)`)

func (m *iim) open() {
	raw, isGoto := cutPrefixFold(m.rest, "GOTO")
	raw, hasValue := strings.CutPrefix(strings.TrimSpace(raw), "=")
	if !isGoto || !hasValue {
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

var percentCodes = lazy.Regexp(`(?:%[0-9A-Fa-f]{2})+`)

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
