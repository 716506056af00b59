package convert

import (
	"fmt"
	"strings"

	"rote/internal/lazy"
	"rote/internal/macro"
	"rote/internal/plainjson"
)

// This file makes code of EVAL and its kin. iMacros pastes a variable's text into the code. Here it is read from vars,
// so that no cell can become code.

func (m *iim) compute(code string) phrase {
	name := m.scratch()
	if m.ignoresErrors {
		m.store(name, nil)
	}
	m.do(macro.Step{Type: macro.Compute, Value: code, Options: macro.Options{Name: name}})
	return variable(name)
}

// inScript gives an expression of JavaScript for a phrase.
func (m *iim) inScript(p phrase) string {
	if text, isConstant := p.constant(); isConstant {
		return plainjson.Text(text)
	}
	if len(p) > 1 || !plainName().MatchString(p[0].text) {
		p = m.store(m.scratch(), p)
	}
	return "vars[" + plainjson.Text(p[0].text) + "]"
}

// codeScanner follows JavaScript far enough to know what a character stands in.
type codeScanner struct {
	out strings.Builder
	// inside is the quote of a string, / for a regular expression, [ for a class in one, and \n or * for a comment.
	inside, last byte
	isEscaped    bool
	// opened is where the current string begins in out, and isSpliced is set once a variable has come into it.
	opened    int
	isSpliced bool
	depth     int
	// statement is where the last statement of the top level begins, and next where the one after it would.
	statement, next int
}

func (s *codeScanner) read(code string) {
	for i := 0; i < len(code); i++ {
		c, pair := code[i], code[i:min(i+2, len(code))]
		s.out.WriteByte(c)
		switch {
		case s.isEscaped:
			s.isEscaped = false
		case s.inside == '*' && pair == "*/":
			s.out.WriteByte('/')
			s.inside, i = 0, i+1
		case s.inside == '*' || s.inside == '\n' && c != '\n':
		case s.inside != 0:
			s.readLiteral(c)
		case pair == "//" || pair == "/*":
			s.out.WriteByte(pair[1])
			s.inside, i = map[string]byte{"//": '\n', "/*": '*'}[pair], i+1
		case c > ' ':
			s.readCode(c)
		}
	}
}

func (s *codeScanner) readLiteral(c byte) {
	switch {
	case c == '\\':
		s.isEscaped = true
	case s.inside == '/' && c == '[':
		s.inside = '['
	case s.inside == '[':
		if c == ']' {
			s.inside = '/'
		}
	case c == s.inside:
		if s.inside = 0; s.isSpliced {
			s.out.WriteByte(')')
		}
		s.isSpliced = false
	}
}

func (s *codeScanner) readCode(c byte) {
	if s.depth == 0 && c != ';' && s.next >= 0 {
		s.statement, s.next = s.next, -1
	}
	switch {
	case c == '"' || c == '\'' || c == '`', c == '/' && (s.last == 0 || strings.IndexByte("(,=:[!&|?{};+-*%<>", s.last) >= 0):
		s.inside, s.opened = c, s.out.Len()-1
	case c == '(' || c == '[' || c == '{':
		s.depth++
	case c == ')' || c == ']' || c == '}':
		s.depth--
	case c == ';' && s.depth == 0:
		s.next = s.out.Len()
	}
	s.last = c
}

func (s *codeScanner) splice(expression string) {
	switch s.inside {
	case 0:
		// What iMacros pasted here was a number, or else code.
		s.readCode('x')
		fmt.Fprintf(&s.out, "(/^\\s*-?\\d+(\\.\\d+)?\\s*$/.test(%[1]s) ? Number(%[1]s) : %[1]s)", expression)
	case '"', '\'', '`':
		if s.isEscaped {
			cannot("a variable follows a backslash in its script")
		}
		if written := s.out.String(); !s.isSpliced {
			s.out.Reset()
			s.out.WriteString(written[:s.opened] + "(" + written[s.opened:])
		}
		s.isSpliced = true
		fmt.Fprintf(&s.out, "%[1]c + %[2]s + %[1]c", s.inside, expression)
	case '/', '[':
		cannot("a variable stands in a regular expression of its script; build that with new RegExp")
	}
}

func (m *iim) scan(code phrase) *codeScanner {
	s := &codeScanner{}
	for _, part := range code {
		if part.isVariable {
			s.splice(m.inScript(phrase{part}))
		} else {
			s.read(part.text)
		}
	}
	return s
}

func (m *iim) script(code phrase) string { return m.scan(code).out.String() }

var notAnExpression = lazy.Regexp(`^\s*(?:\{|(?:if|else|for|while|do|var|let|const|try|switch|function|class|throw|with)\b)|\n`)

// evaluation gives the body of a function that returns what eval would. It does without eval where it can, since V8
// takes any eval for a side effect, which a dry run stops at.
func (m *iim) evaluation(code phrase) string {
	s := m.scan(code)
	text, lead := s.out.String(), ""
	if strings.Contains(text, "MacroError") {
		lead = "const MacroError = (message) => { throw new Error(message); };\n"
	}
	end := len(text)
	if s.next > s.statement {
		end = s.next - 1
	}
	last := strings.TrimRight(text[s.statement:end], "; \t")
	if notAnExpression().MatchString(last) || strings.TrimSpace(last) == "" {
		return lead + "return eval(" + plainjson.Text(text) + ");"
	}
	return lead + text[:s.statement] + " return (" + last + "\n);"
}

var timeCodes = lazy.Regexp(`yyyy|yy|mm|dd|hh|nn|ss|dow|doy`)

// nowScript gives the code for {{!NOW:format}}.
func nowScript(format string) string {
	parts := timeCodes().ReplaceAllStringFunc(plainjson.Text(format), func(code string) string {
		return `" + ` + map[string]string{
			"yyyy": "now.getFullYear()", "yy": "two(now.getFullYear() % 100)", "mm": "two(now.getMonth() + 1)", "dd": "two(now.getDate())",
			"hh": "two(now.getHours())", "nn": "two(now.getMinutes())", "ss": "two(now.getSeconds())", "dow": "(now.getDay() + 1)",
			"doy": "(Date.UTC(now.getFullYear(), now.getMonth(), now.getDate()) - Date.UTC(now.getFullYear(), 0, 0)) / 864e5",
		}[code] + ` + "`
	})
	return "const now = new Date(), two = (n) => String(n).padStart(2, \"0\");\nreturn " + strings.ReplaceAll(parts, ` + "" + `, " + ") + ";"
}

func (m *iim) search() {
	p := m.params("SOURCE", "IGNORE_CASE", "EXTRACT")
	kind, raw, _ := strings.Cut(p.need("SOURCE"), ":")
	source, flags := m.inScript(m.value(raw)), ""
	if strings.EqualFold(kind, "TXT") {
		source = "String(" + source + `).replace(/[\\^$.+?()[\]{}|]/g, "\\$&").replace(/\*/g, "[^]*").replace(/ /g, "\\s+")`
	} else if !strings.EqualFold(kind, "REGEXP") {
		cannot("its SOURCE is neither TXT: nor REGEXP:")
	}
	if strings.EqualFold(p["IGNORE_CASE"], "YES") {
		flags = "i"
	}
	found := fmt.Sprintf("new RegExp(%s, %q).exec(document.documentElement.outerHTML)", source, flags)
	m.do(macro.Step{Type: macro.Assert, Value: "js:" + found, Options: macro.Options{TimeoutMs: m.stepTimeout}})
	if template, extracts := p["EXTRACT"]; extracts {
		code := fmt.Sprintf("const found = %s;\nreturn String(%s).replace(/\\$(\\d\\d?)/g, (_, n) => found[n] ?? \"\");", found, m.inScript(m.value(template)))
		value := m.compute(code)
		m.assign(m.addCell(), value)
	}
}
