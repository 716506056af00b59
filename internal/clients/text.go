package clients

import (
	"strings"

	"github.com/tailscale/hujson"
)

// literal writes a field's value in the syntax that JSON and TOML share.
func literal(value any) string {
	if items, ok := value.([]any); ok {
		parts := make([]string, len(items))
		for i, item := range items {
			parts[i] = literal(item)
		}
		return "[" + strings.Join(parts, ", ") + "]"
	}
	text, _ := value.(string)
	// DEL is the one character that JSON takes bare and TOML does not.
	return strings.ReplaceAll(string(hujson.String(text)), "\x7f", `\u007f`)
}

// splice replaces text[from:to] with insert, whose line breaks become those of the text.
func splice(text string, from, to int, insert string) string {
	if strings.Contains(text, "\r\n") {
		insert = strings.ReplaceAll(insert, "\n", "\r\n")
	}
	return text[:from] + insert + text[to:]
}

// appendLines adds lines at the end of the text, on a line of their own.
func appendLines(text, lines string) string {
	if text != "" && !strings.HasSuffix(text, "\n") {
		lines = "\n" + lines
	}
	return splice(text, len(text), len(text), lines)
}

// lineAt gives the number, from 1, of the line that holds the offset.
func lineAt(text string, offset int) int { return 1 + strings.Count(text[:offset], "\n") }

// indentAt gives the indentation of the line that holds the offset.
func indentAt(text string, offset int) string {
	line := text[strings.LastIndexByte(text[:offset], '\n')+1:]
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}
