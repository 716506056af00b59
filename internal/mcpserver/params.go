package mcpserver

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"rote/internal/fault"
	"rote/internal/macro"
)

// param is one argument of a tool, read from the tags of a struct's field:
//
//	json     its name
//	about    its description
//	need     "yes" if it is required
//	enum     the words that it, or each of its items, may be
//	range    the least and the greatest number
//	default  its value, as JSON, when it is left out
//	shape    the entry of shapes that describes a json.RawMessage, which the tool itself checks
//	with     a toolset without which the tool does not have it
type param struct {
	name, about, shape, fallback string
	with                         Toolset
	required                     bool
	enum                         []string
	bounds                       []float64
	kind                         reflect.Type
	index                        []int
}

type schema = map[string]any

func paramsOf(args reflect.Type) (params []param) {
	for _, field := range reflect.VisibleFields(args) {
		if field.Anonymous {
			continue
		}
		tag := field.Tag
		name, _, _ := strings.Cut(tag.Get("json"), ",")
		p := param{
			name: name, with: Toolset(tag.Get("with")), about: tag.Get("about"), shape: tag.Get("shape"), fallback: tag.Get("default"), required: tag.Get("need") == "yes",
			enum: strings.Fields(tag.Get("enum")), kind: field.Type, index: field.Index,
		}
		if p.kind.Kind() == reflect.Pointer {
			p.kind = p.kind.Elem()
		}
		for bound := range strings.FieldsSeq(tag.Get("range")) {
			number, _ := strconv.ParseFloat(bound, 64)
			p.bounds = append(p.bounds, number)
		}
		params = append(params, p)
	}
	return params
}

var jsonTypes = map[reflect.Kind]struct{ name, words string }{
	reflect.String: {"string", "text"}, reflect.Bool: {"boolean", "true or false"}, reflect.Int: {"integer", "a whole number"},
	reflect.Float64: {"number", "a number"}, reflect.Slice: {"array", "a list of texts"},
}

func (p param) schema() schema {
	s := schema{"type": jsonTypes[p.kind.Kind()].name}
	item := s
	switch {
	case p.shape != "":
		s = maps.Clone(shapes[p.shape])
	case p.kind.Kind() == reflect.Slice:
		item = schema{"type": "string"}
		s["items"] = item
	}
	if len(p.enum) > 0 {
		item["enum"] = p.enum
	}
	if p.bounds != nil {
		s["minimum"], s["maximum"] = p.bounds[0], p.bounds[1]
	}
	if p.fallback != "" {
		s["default"] = json.RawMessage(p.fallback)
	}
	if p.about != "" {
		s["description"] = p.about
	}
	return s
}

func objectSchema(params []param) schema {
	properties := schema{}
	s := schema{"type": "object", "properties": properties}
	var required []string
	for _, p := range params {
		if properties[p.name] = p.schema(); p.required {
			required = append(required, p.name)
		}
	}
	if required != nil {
		s["required"] = required
	}
	return s
}

func invalid(format string, args ...any) error {
	return fault.New(fault.InvalidArgument, format, args...)
}

// decode checks a call's arguments and puts them in their fields. An argument that the tool does not know is
// refused, because the caller expects it to have an effect.
func decode(raw json.RawMessage, params []param, into reflect.Value) error {
	var given map[string]json.RawMessage
	if len(raw) > 0 && json.Unmarshal(raw, &given) != nil {
		return invalid("the arguments must be an object")
	}
	names := make([]string, len(params))
	for i, p := range params {
		names[i] = p.name
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if !slices.Contains(names, name) && string(given[name]) != "null" {
			return invalid("this tool has no argument %.60q%s", name, macro.DidYouMean(name, names))
		}
	}
	for _, p := range params {
		value := given[p.name]
		// To a tool that replaces fields, null says to remove one.
		if string(value) == "null" && (p.shape == "" || p.required) {
			value = nil
		}
		if value == nil && p.required {
			return invalid("the argument %s is missing", p.name)
		}
		if value == nil && p.fallback != "" {
			value = json.RawMessage(p.fallback)
		}
		if value != nil {
			if err := p.decode(value, into.FieldByIndex(p.index)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p param) decode(raw json.RawMessage, field reflect.Value) error {
	if p.shape != "" {
		field.SetBytes(raw)
		return nil
	}
	var number float64
	if json.Unmarshal(raw, &number) == nil {
		if p.bounds != nil && (number < p.bounds[0] || number > p.bounds[1]) {
			return invalid("%s must be from %s to %s, not %.30s", p.name, plainNumber(p.bounds[0]), plainNumber(p.bounds[1]), raw)
		}
		// JSON does not tell 5 from 5.0.
		if number == math.Trunc(number) {
			raw = json.RawMessage(plainNumber(number))
		}
	}
	if json.Unmarshal(raw, field.Addr().Interface()) != nil {
		return invalid("%s must be %s, not %s", p.name, jsonTypes[p.kind.Kind()].words, kindOf(raw))
	}
	var words []string
	if json.Unmarshal(raw, &words) != nil {
		words = []string{fmt.Sprint(reflect.Indirect(field))}
	}
	for _, word := range words {
		if len(p.enum) > 0 && !slices.Contains(p.enum, word) {
			return invalid("%s cannot be %.60q%s", p.name, word, macro.DidYouMean(word, p.enum))
		}
	}
	return nil
}

func plainNumber(number float64) string { return strconv.FormatFloat(number, 'f', -1, 64) }

// kindOf names a value without repeating it, as it may be a secret.
func kindOf(raw json.RawMessage) string {
	switch raw[0] {
	case '"':
		return "text"
	case '[':
		return "this list"
	case '{':
		return "an object"
	case 't', 'f':
		return "true or false"
	default:
		return "this number"
	}
}
