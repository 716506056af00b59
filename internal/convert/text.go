package convert

import (
	"strconv"
	"strings"

	"rote/internal/lazy"
	"rote/internal/macro"
	"rote/internal/snip"
)

// piece is literal text or, if isVariable, an expression of a template.
type piece struct {
	text       string
	isVariable bool
}

// phrase is a text of the source, with its variables set apart. Literals never stand side by side.
type phrase []piece

func literal(text string) phrase { return phrase(nil).plus(text) }

// plus appends literal text.
func (p phrase) plus(text string) phrase {
	last := len(p) - 1
	switch {
	case text == "":
		return p
	case last >= 0 && !p[last].isVariable:
		return append(p[:last:last], piece{text: p[last].text + text})
	}
	return append(p, piece{text: text})
}

func (p phrase) plusVariable(name string) phrase { return append(p, piece{reference(name), true}) }

func (p phrase) join(other phrase) phrase {
	p = p[:len(p):len(p)]
	for _, part := range other {
		if part.isVariable {
			p = append(p, part)
		} else {
			p = p.plus(part.text)
		}
	}
	return p
}

// constant gives the text of a phrase with no variable.
func (p phrase) constant() (string, bool) {
	if len(p) == 0 {
		return "", true
	}
	return p[0].text, len(p) == 1 && !p[0].isVariable
}

// mapped changes each literal.
func (p phrase) mapped(change func(string) string) (changed phrase) {
	for _, part := range p {
		if !part.isVariable {
			part.text = change(part.text)
		}
		changed = append(changed, part)
	}
	return changed
}

// cut takes a prefix off a phrase's first literal.
func (p phrase) cut(size int) phrase { return literal(p[0].text[size:]).join(p[1:]) }

// head gives the literal that the phrase begins with.
func (p phrase) head() string {
	if len(p) == 0 || p[0].isVariable {
		return ""
	}
	return p[0].text
}

// holds reports whether a literal contains the text.
func (p phrase) holds(text string) bool {
	for _, part := range p {
		if !part.isVariable && strings.Contains(part.text, text) {
			return true
		}
	}
	return false
}

func (p phrase) isGlob() bool { return p.holds("*") }

// split cuts a phrase at each * of its literals.
func (p phrase) split() []phrase {
	parts := []phrase{nil}
	for _, part := range p {
		texts := []string{part.text}
		if !part.isVariable {
			texts = strings.Split(part.text, "*")
		}
		for i, text := range texts {
			if i > 0 {
				parts = append(parts, nil)
			}
			parts[len(parts)-1] = parts[len(parts)-1].join(phrase{{text, part.isVariable}})
		}
	}
	return parts
}

// template fills to the phrase's text, whatever braces and backslashes its literals hold.
func (p phrase) template() string {
	var out strings.Builder
	for i, part := range p {
		switch {
		case part.isVariable:
			out.WriteString("{{" + part.text + "}}")
		case i == len(p)-1:
			out.WriteString(macro.Escape(part.text))
		default:
			// Backslashes count double before the braces that follow, and a lone brace joins those.
			odd := (len(part.text) - len(strings.TrimRight(part.text, "{"))) % 2
			text := part.text[:len(part.text)-odd]
			out.WriteString(macro.Escape(text) + text[len(strings.TrimRight(text, `\`)):] + strings.Repeat("{", odd))
		}
	}
	return out.String()
}

var spaces = lazy.Regexp(`[\s\x{a0}]+`)

var plainName = lazy.Regexp(`^!?[\pL_][\pL\pN_ -]*$`)

// reference gives the expression for a variable. No name can make it a function, a built-in or a secret.
func reference(name string) string {
	if plainName().MatchString(name) {
		return name
	}
	return `["` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(name) + `"]`
}

var passwordWords = lazy.Regexp(`(?i)passw|passcode|passphrase|pwd|kennwort|contrase|senha|mot.?de.?passe|secret|api.?key|(^|[^a-z])(pass|pw|psw|pin|cvv|cvc|otp|token)([^a-z]|$)|(?-i:[a-z](Pass|Pin|Token)([^a-z]|$))|密码|パスワード|пароль`)

// soundsSecret reports whether any of a field's locators or names speaks of a password.
func soundsSecret(names ...string) bool { return passwordWords().MatchString(strings.Join(names, " ")) }

func shorten(text string, most int) string {
	return strings.TrimSpace(snip.Line(strings.TrimSpace(text), most))
}

func quote(text string) string { return strconv.Quote(shorten(text, 60)) }
