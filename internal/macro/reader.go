package macro

import (
	"slices"
	"strconv"
	"strings"
)

// reader turns JSON values into Go values. It reports what does not fit and carries on with a zero value.
type reader struct {
	problems
	// place says where the reader is, for messages. It is costly, so it is called only for a problem.
	place func() string
	// hasSealedVars is set for a test, where a variable of the environment may be a secret.
	hasSealedVars bool
}

func (r *reader) report(err error) {
	switch {
	case err == nil || r.full():
	case r.place == nil:
		r.add(err)
	default:
		r.add(at(r.place(), err))
	}
}

// is reports whether n is of the kind. Null is of no kind, but no problem either.
func (r *reader) is(kind jsonKind, n node, path string) bool {
	if n.kind() != kind && n.kind() != jsonAbsent {
		r.report(invalid("%s must be %s, not %s", path, kind, n.kind()))
	}
	return n.kind() == kind
}

func (r *reader) text(n node, path string) string {
	if !r.is(jsonText, n, path) {
		return ""
	}
	text, _ := n.scalar()
	return text
}

func (r *reader) scalar(n node, path string) string {
	text, ok := n.scalar()
	if !ok {
		r.report(invalid("%s must be text, a number or a boolean, not %s", path, n.kind()))
	}
	return text
}

func (r *reader) flag(n node, path string) bool {
	return r.is(jsonBool, n, path) && n.raw[0] == 't'
}

func (r *reader) integer(n node, path string) int {
	if !r.is(jsonNumber, n, path) {
		return 0
	}
	value, ok := parseDecimal(string(n.raw))
	if !ok || !value.IsInt() {
		r.report(invalid("%s must be a whole number, not %s", path, cut(string(n.raw))))
		return 0
	}
	whole, err := strconv.Atoi(value.Num().String())
	if err != nil {
		r.report(tooMuch("%s is too large", path))
		return 0
	}
	return whole
}

// items returns the items of a list, or none if there are more than most.
func (r *reader) items(n node, path string, most int) []node {
	if !r.is(jsonList, n, path) {
		return nil
	}
	var items []node
	for _, item := range n.children() {
		if len(items) == most {
			r.report(tooMuch("%s has more than the limit of %d entries", path, most))
			return nil
		}
		items = append(items, item)
	}
	return items
}

func (r *reader) texts(n node, path string, most int) []string {
	var texts []string
	for _, item := range r.items(n, path, most) {
		texts = append(texts, r.text(item, "each entry of "+path))
	}
	return texts
}

func (r *reader) vars(n node, path string) Vars {
	if !r.is(jsonObject, n, path) {
		return nil
	}
	var vars Vars
	for name, value := range n.children() {
		r.report(at(path, checkName(name)))
		if name = strings.TrimSpace(name); vars.has(name) {
			r.report(invalid("%s has %s twice", path, quote(name)))
		}
		if vars == nil {
			vars = Vars{}
		}
		vars[name] = value.value()
	}
	return vars
}

// shape says which fields an object has.
type shape struct {
	fields []string
	// open objects may carry fields of other programs. Those are ignored, unless they look like a slip.
	open bool
	// misplaced holds names that have a meaning, but not here.
	misplaced []misplaced
	// standIns holds what other tools call a field. An open object may carry one only beside the field itself.
	standIns map[string][]string
}

type misplaced struct {
	names  []string
	advice string
}

// fields returns the members of an object under their proper names. Null members are left out.
func (r *reader) fields(n node, path string, s shape) map[string]node {
	found := map[string]node{}
	var strangers []string
	for key, value := range n.children() {
		if r.full() {
			break
		}
		i := slices.IndexFunc(s.fields, func(field string) bool { return strings.EqualFold(field, key) })
		switch {
		case value.kind() == jsonAbsent:
		case i < 0:
			r.report(s.stranger(key, path))
			strangers = append(strangers, key)
		case found[s.fields[i]].kind() != jsonAbsent:
			r.report(invalid("%s has %s twice", path, quote(key)))
		default:
			found[s.fields[i]] = value
		}
	}
	for _, key := range strangers {
		for field, others := range s.standIns {
			if _, given := found[field]; !given && slices.Contains(others, strings.ToLower(key)) {
				r.report(invalid("unknown field %s in %s; did you mean %q?", quote(key), path, field))
			}
		}
	}
	return found
}

// stranger says what is wrong with an unknown field, if anything.
func (s shape) stranger(key, path string) error {
	near := nearest(key, s.fields)
	for _, group := range s.misplaced {
		if name := nearest(key, group.names); name != "" && (near == "" || strings.EqualFold(name, key)) {
			return invalid("%s cannot have %s; %s %s", path, quote(key), name, group.advice)
		}
	}
	if s.open && near == "" {
		return nil
	}
	return invalid("unknown field %s in %s%s", quote(key), path, suggest(key, s.fields))
}
