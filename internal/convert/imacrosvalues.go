package convert

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"rote/internal/lazy"
	"rote/internal/macro"
)

// This file reads the parameters, values and variables of iMacros.

// splitWords cuts at white space. A quote counts only where a value can begin, and only if it is closed.
func splitWords(text string) (words []string) {
	start, hasUnclosed := 0, false
	for i := 0; i <= len(text); i++ {
		switch {
		case i == len(text) || text[i] == ' ' || text[i] == '\t':
			if i > start {
				words = append(words, text[start:i])
			}
			start = i + 1
		case text[i] == '"' && !hasUnclosed && (i == start || strings.IndexByte("=:%$#(", text[i-1]) >= 0):
			size := quotedSize(text[i:])
			i, hasUnclosed = i+max(size-1, 0), size == 0
		}
	}
	return words
}

// quotedSize gives the length of the text in double quotes that s begins with, or 0.
func quotedSize(s string) int {
	for i := 1; i < len(s) && s[0] == '"'; i++ {
		switch s[i] {
		case '\\':
			i++
		case '"':
			return i + 1
		}
	}
	return 0
}

// iimParams holds a command's values as they are written.
type iimParams map[string]string

func (p iimParams) need(name string) string {
	if p[name] == "" {
		cannot("it has no %s=", name)
	}
	return p[name]
}

// params reads the current command's NAME=value pairs. Its errors repeat no value, which may be a password.
func (m *iim) params(known ...string) iimParams {
	p, words := iimParams{}, splitWords(m.rest)
	for i := 0; i < len(words); i++ {
		word := words[i]
		if i+1 < len(words) && !strings.Contains(word, "=") && words[i+1][0] == '=' {
			i++
			word += words[i]
		}
		name, value, found := strings.Cut(word, "=")
		if value == "" && i+1 < len(words) {
			if next, _, _ := strings.Cut(words[i+1], "="); !slices.Contains(known, strings.ToUpper(next)) {
				i++
				value = words[i]
			}
		}
		if name = strings.ToUpper(name); !found || !slices.Contains(known, name) {
			cannot("its parameter %d is none of %s; a value with spaces needs quotes or <SP>", len(p)+1, strings.Join(known, "=, ")+"=")
		}
		p[name] = value
	}
	return p
}

var (
	iimSpecial  = lazy.Regexp(`(?i)<(?:SP|BR|LF)>`)
	iimEscape   = lazy.Regexp(`\\(?:[0btnvfr"'\\]|x[0-9A-Fa-f]{2}|u[0-9A-Fa-f]{4})`)
	iimVariable = lazy.Regexp(`(#NOVAR#)?\{\{([^\s{}]+)\}\}`)
)

// unwrapped takes the quotes off a value, or else reads its <SP> and <BR>.
func unwrapped(raw string) string {
	if raw == "" || quotedSize(raw) != len(raw) {
		return iimSpecial().ReplaceAllStringFunc(raw, func(special string) string {
			return map[string]string{"<SP>": " ", "<BR>": "\n", "<LF>": "\r"}[strings.ToUpper(special)]
		})
	}
	return iimEscape().ReplaceAllStringFunc(raw[1:len(raw)-1], func(escape string) string {
		if code, err := strconv.ParseUint(escape[2:], 16, 16); err == nil {
			return string(rune(code))
		}
		return cmp.Or(map[byte]string{'0': "\x00", 'b': "\b", 't': "\t", 'n': "\n", 'v': "\v", 'f': "\f", 'r': "\r"}[escape[1]], escape[1:])
	})
}

// value reads a value. It adds the steps that an EVAL or a built-in variable needs.
func (m *iim) value(raw string) phrase {
	if code, isEval := cutPrefixFold(raw, `EVAL("`); isEval && strings.HasSuffix(code, `")`) {
		return m.compute(m.evaluation(m.variables(unwrapped(`"` + strings.TrimSuffix(code, ")")))))
	}
	return m.variables(unwrapped(raw))
}

func (m *iim) variables(text string) (p phrase) {
	const most = 1000
	all, from := iimVariable().FindAllStringSubmatchIndex(text, most+1), 0
	for _, at := range all {
		if p = p.plus(text[from:at[0]]); at[2] >= 0 {
			p = p.plus(text[at[3]:at[1]])
		} else if p = p.join(m.variable(text[at[4]:at[5]])); len(all) > most || len(p) > 4*most {
			cannot("a value may hold %d variables at most", most)
		}
		from = at[1]
	}
	return p.plus(text[from:])
}

func variable(name string) phrase { return phrase(nil).plusVariable(name) }

var numbered = lazy.Regexp(`^!(VAR|COL)(\d{1,3})$`)

func (m *iim) variable(name string) phrase {
	upper := strings.ToUpper(name)
	found := numbered().FindStringSubmatch(upper)
	switch format, isNow := cutPrefixFold(name, "!NOW:"); {
	case m.names[upper] != "":
		return variable(m.names[upper])
	case upper == "!LOOP":
		return m.loop()
	case upper == "!EXTRACT":
		var all phrase
		for i, cell := range m.cells {
			if i > 0 {
				all = all.plus("[EXTRACT]")
			}
			all = append(all, cell...)
		}
		return all
	case upper == "!URLCURRENT":
		m.do(macro.Step{Type: macro.ExtractInfo, Value: upper, Options: macro.Options{What: "url"}})
		return variable(upper)
	case isNow:
		return m.compute(nowScript(format))
	case found != nil && found[1] == "COL":
		return m.column(wholeNumber(found[2], 1))
	case found != nil:
		if m.Vars == nil {
			m.Vars = macro.Vars{}
		}
		m.Vars[upper] = ""
	case upper[0] == '!':
		cannot("Rote has nothing like the variable %s", quote(upper))
	default:
		m.note(Differs, "nothing sets %s before this; give it with --var, or as a column", quote(name))
	}
	return variable(m.define(name))
}

func (m *iim) loop() phrase {
	if m.firstLoop == 1 {
		return phrase{{"$row", true}}
	}
	return phrase{{fmt.Sprintf("add($row, %d)", m.firstLoop-1), true}}
}

// define gives a variable's one spelling, as iMacros ignores case.
func (m *iim) define(name string) string {
	upper := strings.ToUpper(name)
	if upper[0] == '!' {
		name = upper
	}
	m.names[upper] = cmp.Or(m.names[upper], name)
	return m.names[upper]
}

func (m *iim) scratch() string {
	m.scratches++
	return fmt.Sprint("!VALUE", m.scratches)
}

func (m *iim) store(name string, value phrase) phrase {
	m.do(macro.Step{Type: macro.SetVar, Value: value.template(), Options: macro.Options{Name: name}})
	return variable(name)
}

// expression gives a phrase as one expression of a template.
func (m *iim) expression(p phrase) string {
	if len(p) != 1 || !p[0].isVariable {
		p = m.store(m.scratch(), p)
	}
	return p[0].text
}

func (m *iim) addCell() string {
	m.extracts++
	name := fmt.Sprint("extract", m.extracts)
	for m.names[strings.ToUpper(name)] != "" {
		name += "_"
	}
	m.cells = append(m.cells, variable(name))
	return name
}

func (m *iim) assignment() (name, upper, raw string) {
	words := splitWords(m.rest)
	if len(words) != 2 {
		cannot("it takes a variable and one value; a value with spaces needs quotes or <SP>")
	}
	return words[0], strings.ToUpper(words[0]), words[1]
}

func (m *iim) set() {
	name, upper, raw := m.assignment()
	if m.setting(upper, raw) {
		return
	}
	value := m.value(raw)
	if _, isConstant := value.constant(); isConstant && len(value) > 0 && soundsSecret(name) {
		m.password()
	}
	switch text, _ := value.constant(); {
	case upper == "!EXTRACT" || upper == "!EXTRACTADD":
		if upper == "!EXTRACT" {
			m.cells = nil
		}
		if strings.EqualFold(text, "NULL") && len(value) == 1 {
			m.needless()
		} else {
			m.store(m.addCell(), value)
		}
	case upper == "!CLIPBOARD":
		m.do(macro.Step{Type: macro.Clipboard, Value: m.store(m.define(upper), value).template()})
	case upper[0] == '!' && !strings.HasPrefix(upper, "!VAR"):
		cannot("Rote has nothing like the setting %s", quote(upper))
	default:
		m.assign(m.define(name), value)
	}
}

// assign first copies the variable for what stands for its present value: the anchor, and the line of the data.
func (m *iim) assign(name string, value phrase) {
	for _, kept := range []*phrase{&m.anchor, &m.data.line} {
		if old := variable(name)[0]; slices.Contains(*kept, old) {
			copied := m.store(m.scratch(), phrase{old})[0]
			*kept = slices.Clone(*kept)
			for i := range *kept {
				if (*kept)[i] == old {
					(*kept)[i] = copied
				}
			}
		}
	}
	if last := len(m.Steps) - 1; last >= 0 && m.Steps[last].Type == macro.Compute && slices.Equal(value, variable(m.Steps[last].Options.Name)) && strings.HasPrefix(m.Steps[last].Options.Name, "!VALUE") && !m.ignoresErrors {
		m.Steps[last].Options.Name = name
		return
	}
	m.store(name, value)
}

func (m *iim) addTo() {
	name, upper, raw := m.assignment()
	value := m.value(raw)
	if upper == "!EXTRACT" {
		m.store(m.addCell(), value)
		return
	} else if upper[0] == '!' && !strings.HasPrefix(upper, "!VAR") {
		cannot("nothing can be added to %s", quote(upper))
	}
	old := m.variable(name)
	if text, isConstant := value.constant(); isConstant && strings.ContainsFunc(text, unicode.IsLetter) {
		m.assign(m.define(name), old.join(value))
		return
	}
	m.assign(m.define(name), m.compute(fmt.Sprintf("const both = [%s, %s].map(String);\nreturn both.every((x) => /^\\s*[-+]?\\d+(\\.\\d+)?\\s*$/.test(x)) ? +both[0] + +both[1] : both.join(\"\");",
		m.inScript(old), m.inScript(value))))
}
