package export

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"rote/internal/lazy"
	"rote/internal/macro"
)

// This file writes values as TypeScript. All text of a user's goes through quoted, inBackticks or remark.

func escaped(text, special string) string {
	var out strings.Builder
	for _, r := range text {
		switch {
		case r == '\\' || strings.ContainsRune(special, r):
			out.WriteString(`\` + string(r))
		case r == '\n':
			out.WriteString(`\n`)
		case r == '\t':
			out.WriteString(`\t`)
		case !unicode.IsPrint(r):
			fmt.Fprintf(&out, `\u{%x}`, r)
		default:
			out.WriteRune(r)
		}
	}
	return out.String()
}

// quoted takes the kind of quotes that needs fewer escapes.
func quoted(text string) string {
	mark := `"`
	if strings.Count(text, `"`) > strings.Count(text, `'`) {
		mark = `'`
	}
	return mark + escaped(text, mark) + mark
}

func inBackticks(text string) string { return strings.ReplaceAll(escaped(text, "`"), "${", `\${`) }

// remark gives a comment's lines. A leading @ would make one an instruction to the compiler.
func remark(text string) (lines []string) {
	for line := range strings.FieldsFuncSeq(text, func(r rune) bool { return r != '\t' && !unicode.IsGraphic(r) }) {
		if line = strings.TrimSpace(line); strings.HasPrefix(strings.TrimLeft(line, "/"), "@") {
			line = "- " + line
		}
		lines = append(lines, "// "+line)
	}
	return lines
}

var (
	identifier = lazy.Regexp(`^[A-Za-z_$][A-Za-z0-9_$]*$`)
	wholeForm  = lazy.Regexp(`^(0|[1-9][0-9]{0,14})$`)
)

func member(key string) string {
	switch {
	case identifier().MatchString(key):
		return "." + key
	case wholeForm().MatchString(key):
		return "[" + key + "]"
	}
	return "[" + quoted(key) + "]"
}

func entry(key, value string) string {
	if key == "__proto__" {
		key = `["__proto__"]`
	} else if !identifier().MatchString(key) {
		key = quoted(key)
	}
	return key + ": " + value
}

// object leaves out empty entries, and is itself empty if all are.
func object(entries ...string) string {
	if entries = given(entries); len(entries) == 0 {
		return ""
	}
	return "{ " + strings.Join(entries, ", ") + " }"
}

func given(texts []string) []string {
	return slices.DeleteFunc(slices.Clone(texts), func(text string) bool { return text == "" })
}

// call leaves out empty arguments.
func call(function string, args ...string) string {
	return function + "(" + strings.Join(given(args), ", ") + ")"
}

func when(holds bool, text string) string {
	if holds {
		return text
	}
	return ""
}

// literal writes a value of JSON, and each text in it through text.
func literal(value any, text func(string) string) string {
	switch value := value.(type) {
	case string:
		return text(value)
	case macro.Vars:
		return literal(map[string]any(value), text)
	case map[string]any:
		var entries []string
		for _, key := range slices.Sorted(maps.Keys(value)) {
			entries = append(entries, entry(key, literal(value[key], text)))
		}
		return object(entries...) + when(len(entries) == 0, "{}")
	case []any:
		return "[" + strings.Join(each(value, func(item any) string { return literal(item, text) }), ", ") + "]"
	}
	return string(must(json.Marshal(value)))
}

func each[T, R any](items []T, change func(T) R) []R {
	changed := make([]R, len(items))
	for i, item := range items {
		changed[i] = change(item)
	}
	return changed
}

var (
	leadingFlags = lazy.Regexp(`^\(\?([ims]+)\)`)
	// patternToken matches an escape, or what else differs between RE2 and JavaScript.
	patternToken = lazy.Regexp(`(?s)\\x\{|\\.|\(\?P?<|\(\?[^:]|\[:\^?[a-z]+:\]|\[\^?\]|[/\n\r\x{2028}\x{2029}]`)
)

// regexSource rewrites a piece of an RE2 expression for a JavaScript one.
func regexSource(re2 string) string {
	return patternToken().ReplaceAllStringFunc(re2, func(token string) string {
		if same, has := map[string]string{
			`\A`: `(?<![^])`, `\z`: `(?![^])`, `\a`: `\x07`, "(?P<": "(?<", "(?<": "(?<", "[]": `[\]`, "[^]": `[^\]`,
			"/": `\/`, "\n": `\n`, "\r": `\r`, "\u2028": `\u2028`, "\u2029": `\u2029`, "\\\n": `\n`, "\\\r": `\r`,
		}[token]; has {
			return same
		}
		if token[0] != '\\' || token == `\x{` || strings.ContainsAny(token[1:], "pPQEC") {
			refuse("JavaScript's regular expressions have no %s", token)
		}
		return token
	})
}

func cutFlags(re2 string) (rest, flags string) {
	if found := leadingFlags().FindStringSubmatch(re2); found != nil {
		return re2[len(found[0]):], string(slices.Compact(slices.Sorted(slices.Values([]rune(found[1])))))
	}
	return re2, ""
}
