package convert

import (
	"cmp"
	"strconv"
	"strings"

	"rote/internal/lazy"
	"rote/internal/macro"
)

// variables is what is known of the names in ${…}.
type variables struct {
	// spelling holds, by key, each variable that the file stores, and writes how often it does so.
	spelling map[string]string
	writes   map[string]int
	// ignoresCase is set for UI.Vision.
	ignoresCase bool
	// stored holds those that the macro has stored so far, and constants those whose text is known here.
	stored    map[string]bool
	constants map[string]string
}

func (v variables) key(name string) string {
	if name = strings.TrimSpace(name); v.ignoresCase {
		return strings.ToLower(name)
	}
	return name
}

// survey notes the variables that some commands store.
func (v *variables) survey(commands []*command) {
	if v.spelling == nil {
		v.spelling, v.writes = map[string]string{}, map[string]int{}
	}
	for _, c := range commands {
		for _, name := range []string{c.stores(), c.opens} {
			if key := v.key(name); key != "" && !c.isDisabled {
				v.spelling[key] = cmp.Or(v.spelling[key], strings.TrimSpace(name))
				v.writes[key]++
			}
		}
	}
}

// stores gives the variable that the command writes, if any.
func (c *command) stores() string {
	switch {
	case c.name == "storewindowhandle":
		return bare(c.target)
	case c.name == "storetitle":
		return bare(cmp.Or(c.value, c.target))
	case strings.HasPrefix(c.name, "store") || strings.HasPrefix(c.name, "execute") || c.name == "foreach" || c.name == "prompt" || c.name == "csvreadarray":
		return bare(c.value)
	}
	return ""
}

// bare takes off the ${ } that early files put around a variable's name.
func bare(name string) string {
	name = strings.TrimSpace(name)
	if inner, found := strings.CutPrefix(name, "${"); found && strings.HasSuffix(inner, "}") {
		return strings.TrimSpace(inner[:len(inner)-1])
	}
	return name
}

// write gives the name under which a variable is stored.
func (t *translator) write(name string) string {
	key := t.key(name)
	if key == "" {
		t.refuse("it names no variable")
	}
	delete(t.constants, key)
	t.stored[key] = true
	if t.vision != nil && strings.HasPrefix(key, "!") {
		return t.writeInternal(key)
	}
	return cmp.Or(t.spelling[key], strings.TrimSpace(name))
}

// use is a variable, or a part of one.
type use struct {
	name string
	path []part
}

// part is a field or an index or, with isVariable, the variable that holds an index.
type part = piece

var (
	pathPart  = lazy.Regexp(`^(?:\.([\pL\pN_$]+)|\[(\d+)\]|\[\$\{(!?\w+)\}\])`)
	visionUse = lazy.Regexp(`^!?\w+$`)
)

// resolve reads what stands in ${…}. It is false for text that the source leaves as it is.
func (t *translator) resolve(inner string) (use, bool) {
	root, rest := inner, ""
	if at := strings.IndexAny(inner, ".["); at > 0 && t.spelling[t.key(inner)] == "" && !strings.HasPrefix(inner, "env:") {
		root, rest = inner[:at], inner[at:]
	}
	var path []part
	for rest != "" {
		match := pathPart().FindStringSubmatch(rest)
		if match == nil {
			return use{}, false
		}
		next := part{text: match[1] + match[2]}
		if match[3] != "" {
			index, _ := t.resolve(match[3])
			next = part{cmp.Or(index.name, match[3]), true}
		}
		path, rest = append(path, next), rest[len(match[0]):]
	}
	key := t.key(root)
	name := t.spelling[key]
	switch {
	case t.vision != nil && (!visionUse().MatchString(root) || strings.HasPrefix(key, "key_")):
		return use{}, false
	case t.vision != nil && strings.HasPrefix(key, "!"):
		internal := t.readInternal(key)
		return use{internal.name, append(internal.path, path...)}, true
	case name == "" && t.vision == nil && !strings.HasPrefix(root, "env:"):
		return use{}, false
	case name == "":
		name = root
		t.spelling[key] = root
	}
	if !t.stored[key] && !t.isStoredLater(key) {
		t.stored[key] = true
		t.note(Differs, "no command before it stores %s; give it as a column, or with --var", quote(name))
	}
	return use{name, path}, true
}

// isStoredLater reports whether an earlier turn of a loop may have stored the variable.
func (t *translator) isStoredLater(key string) bool { return len(t.loops) > 0 && t.writes[key] > 0 }

// expression gives the use as a template would write it.
func (t *translator) expression(u use) string {
	text, isCall := reference(u.name), false
	for i, p := range u.path {
		_, err := strconv.Atoi(p.text)
		switch {
		case p.isVariable:
			text, isCall = "item("+text+", "+reference(p.text)+")", true
		case p.text == "length" && i == len(u.path)-1:
			text = "length(" + text + ")"
		case isCall && err == nil:
			text = "item(" + text + ", " + p.text + ")"
		case isCall:
			t.refuse("a field cannot follow an index that is a variable; store the item first")
		default:
			text += "." + p.text
		}
	}
	return text
}

// useSize gives the length of the ${…} that a text begins with, which may hold others as indexes, or else 0.
func useSize(text string) int {
	const longest = 200
	depth := 0
	for i := 1; i < min(len(text), longest) && depth <= 2; i++ {
		switch text[i] {
		case '{':
			depth++
		case '}':
			if depth--; depth == 0 {
				return i + 1
			}
		}
	}
	return 0
}

// nextUse finds the first ${…} in a text. end is 0 if there is none.
func nextUse(text string) (start, end int) {
	for from := 0; ; from = start + 2 {
		at := strings.Index(text[from:], "${")
		if at < 0 {
			return 0, 0
		}
		start = from + at
		if size := useSize(text[start:]); size > 0 {
			return start, start + size
		}
	}
}

// text reads an argument as its dialect does: trimmed, with its escapes and variables.
func (t *translator) text(source string) phrase { return t.untrimmed(strings.TrimSpace(source)) }

func (t *translator) untrimmed(source string) (p phrase) {
	const mostVariables = 100
	if len(source) > macro.MaxTemplateBytes {
		t.refuse("its text is longer than %d bytes", macro.MaxTemplateBytes)
		return nil
	} else if strings.Count(source, "${")-strings.Count(source, "${KEY_") > mostVariables {
		t.refuse("it holds more than %d variables", mostVariables)
		return nil
	}
	var plain strings.Builder
	for {
		start, end := nextUse(source)
		if end == 0 {
			return p.plus(plain.String() + t.unescape(source))
		}
		plain.WriteString(t.unescape(source[:start]))
		inner := source[start+2 : end-1]
		switch u, isUse := t.resolve(inner); {
		case isUse:
			p = append(p.plus(plain.String()), piece{t.expression(u), true})
			plain.Reset()
		case inner == "nbsp":
			plain.WriteString("\u00a0")
		default:
			if plainName().MatchString(inner) && !strings.HasPrefix(strings.ToUpper(inner), "KEY_") {
				t.note(Differs, "no test stores a variable that it names, so that ${…} stays text, as in Selenium IDE")
			}
			plain.WriteString("${")
			end = start + 2
		}
		source = source[end:]
	}
}

func (t *translator) unescape(text string) string {
	if t.keepsEscapes || !strings.Contains(text, `\`) {
		return text
	}
	pairs := []string{`\\`, `\`, `\r`, "\r", `\n`, "\n"}
	if t.vision != nil {
		pairs = []string{`\n`, "\n", `\t`, "\t", `\b`, "\b", `\f`, "\f", `\v`, "\v"}
	}
	// One after another, as the sources do it.
	for i := 0; i < len(pairs); i += 2 {
		text = strings.ReplaceAll(text, pairs[i], pairs[i+1])
	}
	return text
}

// withConstants puts in the text of the variables that are known here and that fit. A variable is data to Rote, so this
// is the only way for one to be a part of a locator's or an address's syntax.
func (t *translator) withConstants(p phrase, fits func(index int, text string) bool) (known phrase) {
	for i, part := range p {
		if text, isKnown := t.constants[t.key(part.text)]; part.isVariable && isKnown && fits(i, text) {
			part = piece{text: text}
		}
		if last := len(known) - 1; last >= 0 && !known[last].isVariable && !part.isVariable {
			known[last].text += part.text
		} else if part.text != "" {
			known = append(known, part)
		}
	}
	return known
}

// forgetChanging is called where a loop begins, whose later commands may change what its earlier ones read.
func (t *translator) forgetChanging() {
	for key := range t.constants {
		if t.writes[key] > 1 {
			delete(t.constants, key)
		}
	}
}
