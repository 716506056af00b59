package plainjson

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"rote/internal/fault"
)

// Read gives well-formed JSON as UTF-8, whatever byte order mark an editor or a shell has given it. Its error says
// where the text is broken.
func Read(data []byte) ([]byte, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return nil, fault.New(fault.InvalidArgument, "the JSON cannot be read as text: %v", err)
	}
	for offset := 0; offset < len(text); {
		r, size := utf8.DecodeRune(text[offset:])
		if r == utf8.RuneError && size == 1 {
			line, column := Position(text, offset)
			return nil, fault.New(fault.InvalidArgument, "line %d, column %d is not UTF-8; save the file as UTF-8", line, column)
		}
		offset += size
	}
	if len(bytes.TrimSpace(text)) == 0 {
		return nil, fault.New(fault.InvalidArgument, "the JSON is empty")
	}
	syntax, isBroken := errors.AsType[*json.SyntaxError](json.Unmarshal(text, new(json.RawMessage)))
	if !isBroken {
		return text, nil
	}
	offset := max(0, int(syntax.Offset)-1)
	line, column := Position(text, offset)
	if bytes.HasPrefix(text[offset:], []byte("<<<<<<<")) {
		return nil, fault.New(fault.InvalidArgument, "line %d: a merge conflict has not been resolved", line)
	}
	return nil, fault.New(fault.InvalidArgument, "broken JSON at line %d, column %d: %s", line, column, explainSyntax(text, offset, syntax))
}

// explainSyntax names the habits of other languages that JSON does not share. Other slips keep the decoder's words.
func explainSyntax(text []byte, offset int, err error) string {
	before := bytes.TrimSpace(text[:offset])
	switch r, _ := utf8.DecodeRune(text[offset:]); {
	// The decoder stops at the last byte of a text that is cut short, whatever that byte is.
	case errors.Is(json.NewDecoder(bytes.NewReader(text)).Decode(new(json.RawMessage)), io.ErrUnexpectedEOF):
		return "it ends before every quote and bracket is closed"
	case strings.Contains(err.Error(), "in string escape"):
		return `a backslash in text is written twice, as \\`
	case (r == '}' || r == ']') && bytes.HasSuffix(before, []byte(",")):
		return fmt.Sprintf("remove the comma before this %c", r)
	case r == '/' || r == '#':
		return "JSON has no comments; a macro can have comment steps"
	case r == '`' && len(before) == 0:
		return "remove the Markdown fence around the JSON"
	case strings.ContainsRune("'`‘’“”„", r):
		return fmt.Sprintf(`text goes between straight double quotes ("), not %c`, r)
	case r >= utf8.RuneSelf:
		return fmt.Sprintf("%#U cannot stand outside quotes", r)
	default:
		return err.Error()
	}
}

// Position gives the line and column of an offset, from 1.
func Position(text []byte, offset int) (line, column int) {
	before := text[:min(offset, len(text))]
	return bytes.Count(before, []byte("\n")) + 1, utf8.RuneCount(before[bytes.LastIndexByte(before, '\n')+1:]) + 1
}
