// Package plainjson reads and writes JSON that people see and edit.
package plainjson

import (
	"bytes"
	"encoding/json"
)

// Marshal is json.Marshal, but leaves <, > and & as they are.
func Marshal(value any) ([]byte, error) {
	text, err := encode(value, "")
	return bytes.TrimSuffix(text, []byte("\n")), err
}

// Text is Marshal for a value that JSON can hold, such as a string or whatever was decoded from JSON.
func Text(value any) string {
	text, _ := Marshal(value)
	return string(text)
}

// Indent is Marshal for a file: indented, and with a line break at its end.
func Indent(value any) ([]byte, error) { return encode(value, "  ") }

func encode(value any, indent string) ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	err := encoder.Encode(value)
	return out.Bytes(), err
}
