package macro

import (
	"encoding/json"

	"rote/internal/plainjson"
)

// This file reads the parts of a macro that come as the separate arguments of a call.

// FromFields is Parse for a macro that is given field by field.
func FromFields(fields map[string]json.RawMessage) (*Macro, error) {
	text, err := plainjson.Marshal(fields)
	if err != nil {
		return nil, invalid("the macro is not JSON: %v", err)
	}
	return Parse(text)
}

// ParseTarget reads and validates a target. It returns nil when raw is empty or null.
func ParseTarget(raw []byte) (*Target, error) {
	return parsePart(raw, func(r *reader, n node) *Target {
		target := r.target(n, "target", 0)
		if r.err() == nil {
			target.check("target", r.report)
		}
		return target
	})
}

// ParseVars reads variables. It returns nil when raw is empty or null.
func ParseVars(raw []byte) (Vars, error) {
	return parsePart(raw, func(r *reader, n node) Vars { return r.vars(n, "vars") })
}

func parsePart[T any](raw []byte, read func(*reader, node) T) (part T, err error) {
	if len(raw) == 0 {
		return part, nil
	}
	_, root, err := readJSON(raw)
	if err != nil {
		return part, err
	}
	r := &reader{}
	part = read(r, root)
	return part, r.err()
}
