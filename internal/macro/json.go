package macro

import (
	"bytes"
	"encoding/json"
	"iter"

	"rote/internal/plainjson"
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
	text, err := plainjson.Read(data)
	if err != nil {
		return nil, node{}, err
	}
	raw := bytes.TrimSpace(text)
	return text, node{raw: raw, offset: bytes.IndexByte(text, raw[0])}, nil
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
