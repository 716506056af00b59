package macro

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"rote/internal/plainjson"
)

// Scope holds all that a template can refer to.
type Scope struct {
	Vars Vars
	// Row is the data row and Index the turn of the innermost loop. Both count from 1.
	Row, Index int
	// Now feeds $date, $time and $timestamp. The zero time stands for the present.
	Now time.Time
}

// Fill replaces each expression of a template with its value as text. A value is never read as a template.
func (s Scope) Fill(template string) (string, error) {
	t, err := parseTemplate(template)
	if err != nil {
		return "", err
	}
	return s.fill(t)
}

// Value is like Fill, but a template that is exactly one expression keeps that value's type.
func (s Scope) Value(template string) (any, error) {
	t, err := parseTemplate(template)
	if err != nil {
		return nil, err
	}
	return s.value(t)
}

// List returns the items of a list variable, named bare or as {{name}}. Text that holds a JSON list counts
// as one, since a spreadsheet has no other way to give a list.
func (s Scope) List(name string) ([]any, error) {
	value, err := s.Value(listTemplate(name))
	if err != nil {
		return nil, err
	}
	if text, ok := value.(string); ok && json.Valid([]byte(text)) {
		value = node{raw: []byte(text)}.value()
	}
	list, ok := asList(value)
	if !ok {
		return nil, invalid("%s is not a list: it holds %s", quote(name), quote(Text(value)))
	}
	return list, nil
}

func listTemplate(name string) string {
	if name = strings.TrimSpace(name); strings.Contains(name, "{{") {
		return name
	}
	return "{{" + name + "}}"
}

// Text returns a value as a template shows it: null as nothing, a list or an object as JSON.
func Text(v any) string {
	switch v := v.(type) {
	case nil:
		return ""
	case string:
		return v
	case json.Number:
		return string(v)
	}
	text, err := plainjson.Marshal(v)
	if err != nil {
		return fmt.Sprint(v)
	}
	return string(text)
}

func (s Scope) value(t template) (any, error) {
	if len(t) == 1 && t[0].expr != nil {
		value, err := s.eval(t[0].expr)
		if err == nil {
			err = RefuseSealed(value)
		}
		return value, err
	}
	return s.fill(t)
}

func (s Scope) fill(t template) (string, error) {
	var out plainWriter
	err := s.expand(t, &out)
	return out.String(), err
}

// syntaxWriter builds text in some language from a template's own text, which is syntax, and from values, which are not.
type syntaxWriter interface {
	syntax(text string)
	data(value string, from *expression) error
	Len() int
}

type plainWriter struct{ strings.Builder }

func (w *plainWriter) syntax(text string) { w.WriteString(text) }

func (w *plainWriter) data(value string, _ *expression) error {
	w.WriteString(value)
	return nil
}

func (s Scope) expand(t template, out syntaxWriter) error {
	for _, p := range t {
		if p.expr == nil {
			out.syntax(p.text)
			continue
		}
		value, err := s.eval(p.expr)
		if err == nil {
			err = RefuseSealed(value)
		}
		if err != nil {
			return err
		}
		if err := out.data(Text(value), p.expr); err != nil {
			return at("{{"+cut(p.expr.source)+"}}", err)
		}
		if err := checkFilled(out.Len()); err != nil {
			return err
		}
	}
	return nil
}

func checkFilled(size int) error {
	if size > MaxFilledBytes {
		return tooMuch("the filled text is longer than %d bytes", MaxFilledBytes)
	}
	return nil
}

func (s Scope) eval(e *expression) (any, error) {
	if e.constant != nil {
		return e.constant, nil
	}
	if value, ok := s.Vars[e.source]; ok {
		return value, nil
	}
	if builtin := builtins[e.source]; builtin != nil {
		return builtin(s), nil
	}
	if e.flaw != nil {
		return nil, e.flaw
	}
	if name, isSecret := e.secretName(); isSecret && !s.Vars.shadowSecrets() {
		return Sealed{{Secret: name}}, nil
	}
	if e.function == nil {
		return s.follow(e.source)
	}
	args := make([]any, len(e.args))
	for i, arg := range e.args {
		var err error
		if args[i], err = s.eval(arg); err != nil {
			return nil, err
		}
		if e.function != functions["totp"] {
			if err := RefuseSealed(args[i]); err != nil {
				return nil, at(cut(e.source), err)
			}
		}
	}
	value, err := e.function.run(args)
	if text, ok := value.(string); ok && err == nil {
		err = checkFilled(len(text))
	}
	return value, at(cut(e.source), err)
}

// follow walks a path such as rooms[0].Price, beginning at the variables.
func (s Scope) follow(path string) (any, error) {
	name, rest, ok := firstKey(path, s.Vars.has)
	if !ok {
		return nil, unknownVariable(name, slices.Collect(maps.Keys(s.Vars)))
	}
	value := s.Vars[name]
	for rest != "" {
		walked := quote(path[:len(path)-len(rest)])
		rest = strings.TrimPrefix(rest, ".")
		if list, isList := asList(value); isList {
			name, rest, _ = firstKey(rest, func(string) bool { return false })
			index, err := strconv.Atoi(name)
			if err != nil || index < 0 || index >= len(list) {
				return nil, invalid("%s has no item %s: it is a list of %d, counted from 0", walked, quote(name), len(list))
			}
			value = list[index]
			continue
		}
		object, isObject := asObject(value)
		if !isObject {
			return nil, invalid("%s has no part %s: it is neither a list nor an object", walked, quote(rest))
		}
		if name, rest, ok = firstKey(rest, object.has); !ok {
			return nil, invalid("%s has no field %s%s", walked, quote(name), suggest(name, slices.Sorted(maps.Keys(object))))
		}
		value = object[name]
	}
	return value, nil
}

func (v Vars) has(name string) bool {
	_, ok := v[name]
	return ok
}

// firstKey splits the first key off a path. Keys may hold dots and brackets themselves, so the longest one
// that exists is taken. When none exists, it returns the shortest and false.
func firstKey(path string, exists func(string) bool) (key, rest string, ok bool) {
	if exists(path) {
		return path, "", true
	}
	key = path
	for end := len(path) - 1; end > 0; end-- {
		if path[end] == '.' || path[end] == '[' {
			if key, rest = path[:end], path[end:]; exists(key) {
				return key, rest, true
			}
		}
	}
	if inner, bracket := strings.CutPrefix(path, "["); bracket {
		if size := stringSize(inner); size > 0 && strings.HasPrefix(inner[size:], "]") {
			key, rest = unquote(strings.TrimSpace(inner[:size])), inner[size+1:]
		} else if index, after, closed := strings.Cut(inner, "]"); closed {
			key, rest = index, after
		}
	}
	return key, rest, exists(key)
}

func unknownVariable(name string, defined []string) error {
	slices.Sort(defined)
	if strings.HasPrefix(name, "$") || builtins["$"+name] != nil && nearest(name, defined) == "" {
		defined = slices.Sorted(maps.Keys(builtins))
	}
	if len(defined) == 0 {
		return invalid("unknown variable %s; give it in vars or as a column of the data", quote(name))
	}
	return invalid("unknown variable %s%s", quote(name), suggest(name, slices.Compact(defined)))
}

// asList takes any slice, so that callers may store a []string or the like as it is.
func asList(v any) ([]any, bool) {
	if list, ok := v.([]any); ok {
		return list, true
	}
	slice := reflect.ValueOf(v)
	if slice.Kind() != reflect.Slice {
		return nil, false
	}
	list := make([]any, slice.Len())
	for i := range list {
		list[i] = slice.Index(i).Interface()
	}
	return list, true
}

func asObject(v any) (Vars, bool) {
	switch v := v.(type) {
	case Vars:
		return v, true
	case map[string]any:
		return v, true
	case map[string]string:
		object := make(Vars, len(v))
		for key, value := range v {
			object[key] = value
		}
		return object, true
	default:
		return nil, false
	}
}
