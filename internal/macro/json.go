package macro

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// node is a well-formed JSON value that knows its place in the input. Macros are read through it, and not
// into structs, to keep the line of each step, the order of keys, and the keys that are unknown or repeated.
type node struct {
	raw    []byte
	offset int
}

// readJSON returns the input as UTF-8, and its one value.
func readJSON(data []byte) ([]byte, node, error) {
	if len(data) > MaxMacroBytes {
		return nil, node{}, tooMuch("the JSON takes %d bytes, over the limit of %d; put large data into a CSV file", len(data), MaxMacroBytes)
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return nil, node{}, invalid("the JSON cannot be read as text: %v", err)
	}
	for offset := 0; offset < len(text); {
		r, size := utf8.DecodeRune(text[offset:])
		if r == utf8.RuneError && size == 1 {
			line, column := position(text, offset)
			return nil, node{}, invalid("line %d, column %d is not UTF-8; save the file as UTF-8", line, column)
		}
		offset += size
	}
	if len(bytes.TrimSpace(text)) == 0 {
		return nil, node{}, invalid("the JSON is empty")
	}
	var raw json.RawMessage
	if err := json.Unmarshal(text, &raw); err != nil {
		offset := len(text)
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			offset = max(0, int(syntax.Offset)-1)
		}
		line, column := position(text, offset)
		return nil, node{}, invalid("broken JSON at line %d, column %d: %s", line, column, explainSyntax(text, offset, err))
	}
	return text, node{raw: raw, offset: bytes.IndexByte(text, raw[0])}, nil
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

func position(text []byte, offset int) (line, column int) {
	before := text[:min(offset, len(text))]
	return bytes.Count(before, []byte("\n")) + 1, utf8.RuneCount(before[bytes.LastIndexByte(before, '\n')+1:]) + 1
}

// jsonKind names a JSON type as messages do.
type jsonKind string

const (
	jsonAbsent jsonKind = "null"
	jsonObject jsonKind = "an object"
	jsonList   jsonKind = "a list"
	jsonText   jsonKind = "text"
	jsonBool   jsonKind = "true or false"
	jsonNumber jsonKind = "a number"
)

func (n node) kind() jsonKind {
	if len(n.raw) == 0 {
		return jsonAbsent
	}
	switch n.raw[0] {
	case 'n':
		return jsonAbsent
	case '{':
		return jsonObject
	case '[':
		return jsonList
	case '"':
		return jsonText
	case 't', 'f':
		return jsonBool
	default:
		return jsonNumber
	}
}

// children yields the members of an object with their keys, or the items of a list with "".
func (n node) children() iter.Seq2[string, node] {
	return func(yield func(string, node) bool) {
		decoder := json.NewDecoder(bytes.NewReader(n.raw))
		_, err := decoder.Token()
		for err == nil && decoder.More() {
			var key string
			if n.kind() == jsonObject {
				token, _ := decoder.Token()
				key, _ = token.(string)
			}
			var raw json.RawMessage
			err = decoder.Decode(&raw)
			if err != nil || !yield(key, node{raw: raw, offset: n.offset + int(decoder.InputOffset()) - len(raw)}) {
				return
			}
		}
	}
}

// value returns what the node holds, with numbers as they were written.
func (n node) value() any {
	decoder := json.NewDecoder(bytes.NewReader(n.raw))
	decoder.UseNumber()
	var value any
	if err := decoder.Decode(&value); err != nil {
		return nil
	}
	return value
}

// compact returns the JSON without white space between its parts, as it is stored; nil if it is absent.
func (n node) compact() []byte {
	var out bytes.Buffer
	if err := json.Compact(&out, n.raw); err != nil {
		return nil
	}
	return out.Bytes()
}

// scalar returns text, a number or a boolean as it was written, and null as "".
func (n node) scalar() (text string, ok bool) {
	switch n.kind() {
	case jsonAbsent:
		return "", true
	case jsonText:
		err := json.Unmarshal(n.raw, &text)
		return text, err == nil
	case jsonNumber, jsonBool:
		return string(n.raw), true
	default:
		return "", false
	}
}
