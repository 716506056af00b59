package clients

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"rote/internal/fault"
)

// jsonFormat edits JSON that may have comments and trailing commas. Beside the usual values of a field,
// it takes a []field for an object.
type jsonFormat struct{}

const defaultIndent = "  "

func (jsonFormat) decode(text string) (map[string]any, error) {
	doc := map[string]any{}
	if blankJSON(text) {
		return doc, nil
	}
	root, err := parseJSON(text)
	if err != nil {
		return nil, fault.New(fault.InvalidArgument, "%s", strings.TrimPrefix(err.Error(), "hujson: "))
	}
	if root.Value.Kind() != '{' {
		return nil, fault.New(fault.InvalidArgument, "line %d: the file should hold a JSON object",
			lineAt(text, root.StartOffset))
	}
	root.Standardize()
	decoder := json.NewDecoder(bytes.NewReader(root.Pack()))
	decoder.UseNumber()
	if err := decoder.Decode(&doc); err != nil {
		return nil, fault.New(fault.InvalidArgument, "%v", err)
	}
	return doc, nil
}

func (jsonFormat) fresh(path []string, entry []field) string {
	return renderJSON(nest(path, entry), "", defaultIndent) + "\n"
}

func (j jsonFormat) add(text string, path []string, entry []field) string {
	if blankJSON(text) {
		return appendLines(text, j.fresh(path, entry))
	}
	return putJSON(text, path, entry)
}

func (jsonFormat) set(text string, path []string, f field) string {
	return putJSON(text, append(slices.Clone(path), f.name), f.value)
}

func (jsonFormat) line(text string, path []string) int {
	root, _ := parseJSON(text)
	found, _ := descend(root, path)
	return lineAt(text, min(found.StartOffset, len(text)))
}

func parseJSON(text string) (hujson.Value, error) {
	// hujson wants a line break after a line comment, even at the end of the file.
	if last := text[strings.LastIndexByte(text, '\n')+1:]; strings.Contains(last, "//") {
		text += "\n"
	}
	return hujson.Parse([]byte(text))
}

// blankJSON reports whether the text holds nothing but white space and comments.
func blankJSON(text string) bool {
	root, err := parseJSON(text + "\n{}")
	return err == nil && root.StartOffset > len(text)
}

// descend follows the path as far as it exists, and gives the value there and the keys that are left.
func descend(value hujson.Value, path []string) (hujson.Value, []string) {
	if object, ok := value.Value.(*hujson.Object); ok && len(path) > 0 {
		// Of keys that are written twice, every client reads the last.
		for _, member := range slices.Backward(object.Members) {
			if name, ok := member.Name.Value.(hujson.Literal); ok && name.String() == path[0] {
				return descend(member.Value, path[1:])
			}
		}
	}
	return value, path
}

// nest wraps the value in one object for each key.
func nest(path []string, value any) any {
	for _, key := range slices.Backward(path) {
		value = []field{{key, value}}
	}
	return value
}

// putJSON writes the value at the path, with any objects that are missing on the way.
func putJSON(text string, path []string, value any) string {
	root, err := parseJSON(text)
	if err != nil {
		return text // merge finds that the edit is missing.
	}
	unit := indentUnit(text, root)
	found, rest := descend(root, path)
	if object, ok := found.Value.(*hujson.Object); ok && len(rest) > 0 {
		return addMember(text, found, object.Members, field{rest[0], nest(rest[1:], value)}, unit)
	}
	return splice(text, found.StartOffset, found.EndOffset,
		renderJSON(nest(rest, value), indentAt(text, found.StartOffset), unit))
}

// indentUnit gives one level of the document's indentation, or "" where the document is written on one line.
func indentUnit(text string, root hujson.Value) string {
	object, ok := root.Value.(*hujson.Object)
	switch {
	case !ok || len(object.Members) == 0:
		return defaultIndent
	case !strings.Contains(text[root.StartOffset:root.EndOffset], "\n"):
		return ""
	default:
		return cmp.Or(indentAt(text, object.Members[0].Name.StartOffset), defaultIndent)
	}
}

// addMember writes a last member into an object, laid out like the members that are there.
func addMember(text string, object hujson.Value, members []hujson.ObjectMember, f field, unit string) string {
	brace := object.EndOffset - 1
	// The new member goes after any comment, which belongs to the member before it.
	at := len(strings.TrimRight(text[:brace], " \t\r\n"))
	outer := indentAt(text, object.StartOffset)
	indent := outer + unit
	var last *hujson.ObjectMember
	if len(members) > 0 {
		last = &members[len(members)-1]
		if !strings.Contains(text[object.StartOffset:brace], "\n") {
			unit = ""
		} else if bytes.Contains(last.Name.BeforeExtra, []byte("\n")) {
			indent = indentAt(text, last.Name.StartOffset)
		}
	}

	member := literal(f.name) + ": " + renderJSON(f.value, indent, unit)
	// hujson marks a trailing comma by an AfterExtra that is not nil.
	trailingComma := last != nil && last.Value.AfterExtra != nil
	if trailingComma {
		member += ","
	}
	switch {
	case unit == "" && last == nil:
		text = splice(text, at, at, member)
	case unit == "":
		text = splice(text, at, at, " "+member)
	case strings.Contains(text[at:brace], "\n"):
		lineEnd := at + strings.IndexAny(text[at:], "\r\n")
		text = splice(text, lineEnd, lineEnd, "\n"+indent+member)
	default:
		text = splice(text, at, brace, "\n"+indent+member+"\n"+outer)
	}
	if last != nil && !trailingComma {
		text = splice(text, last.Value.EndOffset, last.Value.EndOffset, ",")
	}
	return text
}

// renderJSON writes a value that starts on a line with that indentation. An empty unit keeps it on the line.
func renderJSON(value any, indent, unit string) string {
	fields, ok := value.([]field)
	if !ok {
		return literal(value)
	}
	members := make([]string, len(fields))
	for i, f := range fields {
		members[i] = literal(f.name) + ": " + renderJSON(f.value, indent+unit, unit)
	}
	if unit == "" {
		return "{" + strings.Join(members, ", ") + "}"
	}
	inner := "\n" + indent + unit
	return "{" + inner + strings.Join(members, ","+inner) + "\n" + indent + "}"
}
