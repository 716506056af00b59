package macro

import (
	"strings"

	"rote/internal/lazy"
)

// template is text with expressions in double braces, parsed.
type template []part

// part is literal text or, when expr is set, one expression.
type part struct {
	text string
	expr *expression
	// size is how many bytes of the source an expression takes, and start where it begins.
	start, size int
}

// expression is a constant, a call of a function or else the name of a variable.
type expression struct {
	source   string
	constant any
	function *function
	args     []*expression
	// flaw says why source is not the call that it looks like. It counts only if no variable has that name.
	flaw error
}

// Escape returns a template that fills to exactly the given text.
//
// Backslashes are special only directly before {{. There each pair stands for one backslash, and one left
// over makes the braces literal.
func Escape(literal string) string {
	var out strings.Builder
	for {
		before, after, found := strings.Cut(literal, "{{")
		out.WriteString(before)
		if !found {
			return out.String()
		}
		out.WriteString(before[len(strings.TrimRight(before, `\`)):])
		out.WriteString(`\{{`)
		literal = after
	}
}

func parseTemplate(source string) (template, error) {
	if len(source) > MaxTemplateBytes {
		return nil, tooMuch("a template of %d bytes is over the limit of %d; put long text into a variable", len(source), MaxTemplateBytes)
	}
	var parts template
	var text strings.Builder
	flush := func() {
		if text.Len() > 0 {
			parts = append(parts, part{text: text.String()})
			text.Reset()
		}
	}
	for rest := source; ; {
		before, after, found := strings.Cut(rest, "{{")
		if !found {
			text.WriteString(rest)
			flush()
			return parts, nil
		}
		plain := strings.TrimRight(before, `\`)
		slashes := len(before) - len(plain)
		text.WriteString(before[:len(plain)+slashes/2])
		if slashes%2 == 1 {
			text.WriteString("{{")
			rest = after
			continue
		}
		// Of a longer run of braces the last two count, so that {{{x}}} is x between braces.
		for ; strings.HasPrefix(after, "{"); after = after[1:] {
			text.WriteByte('{')
		}
		end := expressionEnd(after)
		if end < 0 {
			return nil, invalid(`%s is never closed; add }}, or write \{{ for literal braces`, quote("{{"+after))
		}
		expr, err := parseExpression(after[:end], 0)
		if err != nil {
			return nil, err
		}
		flush()
		parts = append(parts, part{expr: expr, start: len(source) - len(after) - len("{{"), size: end + len("{{}}")})
		rest = after[end+len("}}"):]
	}
}

// literal returns the text of a template that holds no expression.
func (t template) literal() (string, bool) {
	if len(t) == 0 {
		return "", true
	}
	return t[0].text, len(t) == 1 && t[0].expr == nil
}

// sketch returns the template's text with a letter in place of each expression.
func (t template) sketch() string {
	var out strings.Builder
	for _, p := range t {
		out.WriteString(p.text)
		if p.expr != nil {
			out.WriteByte('x')
		}
	}
	return out.String()
}

var callStart = lazy.Regexp(`^\s*([a-z][A-Za-z0-9]*)\(`)

// expressionEnd returns the index of the }} that closes an expression, or -1.
func expressionEnd(s string) int {
	// In a name such as "Sales ('000)" a quote opens nothing.
	opensString := "["
	if match := callStart().FindStringSubmatch(s); match != nil && functions[match[1]] != nil {
		opensString = "[(,"
	}
	for i := 0; i < len(s); i++ {
		switch {
		case strings.HasPrefix(s[i:], "}}"):
			return i
		case strings.HasPrefix(s[i:], "{{"):
			return -1
		case strings.IndexByte(opensString, s[i]) >= 0:
			i += stringSize(s[i+1:])
		}
	}
	return -1
}

// stringSize returns the bytes taken by the quoted string that s begins with, and spaces before it; else 0.
func stringSize(s string) int {
	start := len(s) - len(strings.TrimLeft(s, " "))
	if start == len(s) || (s[start] != '"' && s[start] != '\'') {
		return 0
	}
	for i := start + 1; i < len(s); i++ {
		switch s[i] {
		case '\\':
			i++
		case s[start]:
			return i + 1
		}
	}
	return 0
}

var stringEscapes = strings.NewReplacer(`\\`, `\`, `\"`, `"`, `\'`, `'`, `\n`, "\n", `\r`, "\r", `\t`, "\t")

func unquote(quoted string) string { return stringEscapes.Replace(quoted[1 : len(quoted)-1]) }

func parseExpression(source string, depth int) (*expression, error) {
	e := &expression{source: strings.TrimSpace(source)}
	call := callStart().FindStringSubmatch(e.source)
	switch {
	case e.source == "":
		return nil, invalid(`{{}} names no variable; write \{{ for literal braces`)
	case depth > 0 && stringSize(e.source) == len(e.source):
		e.constant = unquote(e.source)
	case depth > 0 && decimalForm().MatchString(e.source):
		e.constant = e.source
	case call != nil && functions[call[1]] != nil:
		if depth == MaxTemplateDepth {
			return nil, tooMuch("functions are nested more than %d deep", MaxTemplateDepth)
		}
		return e, e.parseCall(functions[call[1]], e.source[len(call[0]):], depth)
	case len(e.source) > MaxNameBytes:
		return nil, tooMuch("the name %s is longer than %d bytes", quote(e.source), MaxNameBytes)
	case call != nil && strings.HasSuffix(e.source, ")"):
		e.flaw = unknownFunctionError{name: call[1], source: e.source}
	}
	return e, nil
}

// unknownFunctionError puts off the search for a suggestion, since the text is often a column's name after all.
type unknownFunctionError struct{ name, source string }

func (u unknownFunctionError) Error() string { return u.Unwrap().Error() }

func (u unknownFunctionError) Unwrap() error {
	return invalid("unknown function %s (for a column of that name write {{[%s]}})%s", quote(u.name), quote(u.source), suggest(u.name, functionNames()))
}

// parseCall reads what follows the opening parenthesis of a call.
func (e *expression) parseCall(f *function, rest string, depth int) error {
	sources, ok := splitArguments(rest)
	if !ok || len(sources) < f.least || len(sources) > f.most {
		e.flaw = invalid("%s does not fit the form %s", quote(e.source), f.usage)
		return nil
	}
	e.function = f
	for _, source := range sources {
		arg, err := parseExpression(source, depth+1)
		if err != nil {
			return err
		}
		e.args = append(e.args, arg)
	}
	return nil
}

// splitArguments cuts "a, f(b, c))" at its outer commas. The closing parenthesis must end the text.
func splitArguments(s string) (args []string, ok bool) {
	depth, start := 0, 0
	for i := stringSize(s); i < len(s); i++ {
		c := s[i]
		switch {
		case c == '(':
			depth++
		case c == ')' && depth > 0:
			depth--
		case c == ')' && len(args) == 0 && blank(s[:i]):
			return nil, i == len(s)-1
		case depth == 0 && (c == ',' || c == ')'):
			if blank(s[start:i]) {
				return nil, false
			}
			args, start = append(args, s[start:i]), i+1
			if c == ')' {
				return args, start == len(s)
			}
		}
		if c == '(' || c == ',' || c == '[' {
			i += stringSize(s[i+1:])
		}
	}
	return nil, false
}
