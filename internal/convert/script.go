package convert

import (
	"encoding/json"
	"strconv"
	"strings"

	"rote/internal/lazy"
)

// script is JavaScript in which each ${x} has become a reading of vars. No variable's text ever becomes code.
type script struct {
	t    *translator
	rest string
	out  strings.Builder
	// isPasted is set where the source pasted a variable's text in as code, so that "5" was a number.
	isPasted bool
	// last is where the last statement at the top level begins, and returns whether one of them is a return.
	last    int
	returns bool
}

var storedVars = lazy.Regexp(`^storedVars\[['"](!?\w{1,200})['"]\]`)

// leadingName gives the ASCII identifier that code begins with.
func leadingName(code string) string {
	for i, c := range []byte(code[:min(len(code), 200)]) {
		if isLetter := c == '_' || (c|0x20 >= 'a' && c|0x20 <= 'z'); !isLetter && (i == 0 || c < '0' || c > '9') {
			return code[:i]
		}
	}
	return code[:min(len(code), 200)]
}

func (t *translator) script(source string, isPasted bool) *script {
	const longest = 256 << 10
	s := &script{t: t, rest: strings.TrimSpace(source), isPasted: isPasted}
	if len(s.rest) > longest {
		t.refuse("its script is longer than %d KiB", longest>>10)
		return s
	}
	if t.vision == nil {
		s.rest = strings.ReplaceAll(s.rest, `\\`, `\`)
	}
	s.rest = strings.TrimRight(s.rest, "; \t\r\n")
	s.code(0)
	return s
}

func (s *script) String() string { return s.out.String() }

// returning gives code whose value is that of its last statement.
func (s *script) returning() string {
	if code := s.String(); !s.returns {
		return code[:s.last] + "return " + strings.TrimSpace(code[s.last:])
	}
	return s.String()
}

func (s *script) keep(size int) {
	size = min(size, len(s.rest))
	s.out.WriteString(s.rest[:size])
	s.rest = s.rest[size:]
}

// variable takes a ${x} that the rest begins with, and gives the code for it.
func (s *script) variable() (string, bool) {
	if !strings.HasPrefix(s.rest, "${") {
		return "", false
	}
	end := useSize(s.rest)
	if end == 0 {
		return "", false
	}
	u, isUse := s.t.resolve(s.rest[2 : end-1])
	if !isUse {
		return "", false
	}
	s.rest = s.rest[end:]
	return u.code(), true
}

func (u use) code() string {
	if u.name == addressVariable && u.path == nil {
		return "location.href"
	}
	code := "vars" + member(u.name)
	for _, p := range u.path {
		if p.isVariable {
			code += "[vars" + member(p.text) + "]"
		} else {
			code += member(p.text)
		}
	}
	return code
}

func member(name string) string {
	if leadingName(name) == name {
		return "." + name
	}
	if n, err := strconv.Atoi(name); err == nil && strconv.Itoa(n) == name {
		return "[" + name + "]"
	}
	quoted, _ := json.Marshal(name)
	return "[" + string(quoted) + "]"
}

// code copies up to the brace that closes a template's ${, which level counts, or to the end.
func (s *script) code(level int) {
	for depth := 0; s.rest != "" && level <= MaxDepth; {
		if code, isUse := s.variable(); isUse {
			if s.isPasted {
				code = "JSON.parse(" + code + ")"
			}
			s.out.WriteString(code)
			continue
		}
		switch c := s.rest[0]; {
		case c == '"' || c == '\'':
			s.quoted(c)
		case c == '`':
			s.template(level)
		case c == '/':
			s.slash()
		case c == '}' && depth == 0 && level > 0:
			return
		case c == '\\' && strings.HasPrefix(s.rest, `\n`):
			s.rest = s.rest[2:]
			s.out.WriteByte('\n')
		case c == '_' || (c|0x20 >= 'a' && c|0x20 <= 'z'):
			s.word(depth+level == 0)
		default:
			depth += strings.Count("([{", string(c)) - strings.Count(")]}", string(c))
			if s.keep(1); c == ';' && depth+level == 0 {
				s.last = s.out.Len()
			}
		}
	}
	if level > MaxDepth {
		s.t.refuse("its script nests templates more than %d deep", MaxDepth)
		s.rest = ""
	}
}

func (s *script) word(isTop bool) {
	word := leadingName(s.rest)
	if word == "storedVars" && storedVars().MatchString(s.rest) {
		match := storedVars().FindStringSubmatch(s.rest)
		if u, isUse := s.t.resolve(match[1]); isUse {
			s.rest = s.rest[len(match[0]):]
			s.out.WriteString(u.code())
			return
		}
	}
	s.returns = s.returns || (isTop && word == "return")
	s.keep(len(word))
}

// slash copies a comment, a regular expression or a division sign.
func (s *script) slash() {
	through := func(end string) {
		comment, _, _ := strings.Cut(s.rest[2:], end)
		s.keep(2 + len(comment) + len(end))
	}
	before := strings.TrimRight(s.String(), " \t\r\n")
	switch {
	case strings.HasPrefix(s.rest, "//"):
		through("\n")
	case strings.HasPrefix(s.rest, "/*"):
		through("*/")
	case before == "" || strings.HasSuffix(before, "return") || strings.ContainsAny(before[len(before)-1:], "(,=:[!&|?{};+-*%<>~^"):
		s.keep(regexSize(s.rest))
	default:
		s.keep(1)
	}
}

// regexSize gives the length of the regular expression that code begins with. One that is not closed takes its line.
func regexSize(code string) int {
	inClass := false
	for i := 1; i < len(code); i++ {
		switch c := code[i]; {
		case c == '\\':
			i++
		case c == '[' || c == ']':
			inClass = c == '['
		case c == '\n' || (c == '/' && !inClass):
			return i + 1
		}
	}
	return len(code)
}

// quoted copies a string. A variable in it is joined to the parts around it.
func (s *script) quoted(quote byte) {
	var parts []string
	text := []byte{quote}
	for s.rest = s.rest[1:]; s.rest != "" && s.rest[0] != quote; {
		if code, isUse := s.variable(); isUse {
			parts, text = append(parts, string(append(text, quote)), code), []byte{quote}
			continue
		}
		size := 1
		if s.rest[0] == '\\' {
			size = min(2, len(s.rest))
		}
		text, s.rest = append(text, s.rest[:size]...), s.rest[size:]
	}
	if s.rest != "" {
		text, s.rest = append(text, quote), s.rest[1:]
	}
	switch side := s.t.side; {
	case parts == nil:
		s.out.Write(text)
		return
	case side != nil && side.isBefore(1.1) && len(parts) == 2 && len(parts[0]) == 2 && len(text) == 2:
		// Selenium IDE takes these quotes off when it opens such a file.
		s.out.WriteString(parts[1])
		return
	case side != nil && !side.isBefore(1.1):
		s.t.note(Differs, "a variable in a quoted string gives its value, where Selenium IDE gives the words arguments[0]")
	}
	if len(text) > 2 {
		parts = append(parts, string(text))
	}
	s.out.WriteString("(" + strings.Join(parts, " + ") + ")")
}

func (s *script) template(level int) {
	for s.keep(1); s.rest != "" && s.rest[0] != '`'; {
		if code, isUse := s.templateVariable(); isUse {
			s.out.WriteString("${" + code + "}")
			continue
		}
		switch {
		case strings.HasPrefix(s.rest, "${"):
			s.keep(2)
			s.code(level + 1)
		case s.rest[0] == '\\':
			s.keep(2)
		default:
			s.keep(1)
		}
	}
	s.keep(1)
}

// templateVariable is variable but for a name that nothing has stored, which there is the script's own.
func (s *script) templateVariable() (string, bool) {
	if s.rest[0] != '$' {
		return "", false
	}
	name := leadingName(strings.TrimPrefix(s.rest, "${"))
	if key := s.t.key(name); name != "" && !s.t.stored[key] && !s.t.isStoredLater(key) {
		return "", false
	}
	return s.variable()
}
