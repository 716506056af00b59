package convert

import (
	"bytes"
	"encoding/json"
	"errors"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"rote/internal/macro"
)

// Limits of an import. Input beyond one is refused with fault.LimitExceeded.
const (
	// MaxBytes bounds a file.
	MaxBytes = macro.MaxMacroBytes
	// MaxDepth bounds the lists and objects of JSON inside one another.
	MaxDepth = 100
	// MaxMacros bounds the macros that one file becomes.
	MaxMacros = 2000
	// MaxSteps bounds the steps of all those macros together, and the objects in a file of commands.
	MaxSteps = 200_000
	// MaxOutputBytes bounds the text in those steps, which grows when one test is written into others.
	MaxOutputBytes = 64 << 20
)

// source is a file that is being imported.
type source struct {
	// name is the file's, without folder and extension.
	name string
	// text is UTF-8, with no byte order mark.
	text []byte
	// fields holds the members of a file that is a JSON object. It is nil for any other.
	fields map[string]json.RawMessage
	// objects counts the objects of JSON, at any depth.
	objects int
}

func newSource(content []byte) (*source, error) {
	if len(content) > MaxBytes {
		return nil, tooMuch("the file takes %d bytes, over the limit of %d", len(content), MaxBytes)
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), content)
	if err != nil || !utf8.Valid(text) || bytes.IndexByte(text, 0) >= 0 {
		return nil, invalid("the file is neither UTF-8 nor UTF-16 with a byte order mark; save it as UTF-8")
	}
	s := &source{text: text}
	switch trimmed := bytes.TrimSpace(text); {
	case len(trimmed) == 0:
		return nil, invalid("the file is empty")
	case trimmed[0] != '{' && trimmed[0] != '[':
		return s, nil
	}
	if err := s.measure(); err != nil {
		return nil, err
	}
	if err := json.Unmarshal(text, &s.fields); err != nil {
		return nil, s.explain(err)
	}
	return s, nil
}

// measure refuses deep JSON before anything is built from it.
func (s *source) measure() error {
	depth, inText := 0, false
	for i := 0; i < len(s.text); i++ {
		switch c := s.text[i]; {
		case inText && c == '\\':
			i++
		case c == '"':
			inText = !inText
		case inText:
		case c == '}' || c == ']':
			depth--
		case c == '{' || c == '[':
			if c == '{' {
				s.objects++
			}
			if depth++; depth > MaxDepth {
				return tooMuch("line %d: lists and objects are nested more than %d deep", s.lineAt(int64(i)), MaxDepth)
			}
		}
	}
	return nil
}

func (s *source) lineAt(offset int64) int {
	return 1 + bytes.Count(s.text[:min(int(offset), len(s.text))], []byte("\n"))
}

func (s *source) has(field string) bool { return s.fields[field] != nil }

// decode reads the whole file into a struct.
func (s *source) decode(into any) error {
	if s.objects > MaxSteps {
		return tooMuch("the file holds %d objects, over the limit of %d", s.objects, MaxSteps)
	}
	return s.explain(json.Unmarshal(s.text, into))
}

func (s *source) explain(err error) error {
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return invalid("broken JSON at line %d: %v", s.lineAt(syntax.Offset), err)
	}
	if misfit, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && misfit.Field == "" {
		return invalid("the file holds a JSON %s, where an object is needed", misfit.Value)
	} else if ok {
		return invalid("line %d: %s cannot be a JSON %s", s.lineAt(misfit.Offset), misfit.Field, misfit.Value)
	}
	if err != nil {
		return invalid("cannot read the file: %v", err)
	}
	return nil
}

// scalar is a field that files give as text, a number, a boolean or null.
type scalar string

func (s *scalar) UnmarshalJSON(data []byte) error {
	switch data[0] {
	case '"':
		return json.Unmarshal(data, (*string)(s))
	case 'n':
	default:
		*s = scalar(data)
	}
	return nil
}
