package macro

import (
	"bytes"
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"rote/internal/plainjson"
)

var (
	// Other programs may use the plain words among importOptions for fields of their own.
	inOptions = misplaced{append(slices.Clone(optionNames[:len(optionNames)-len(importOptions)]), "ignoreError", "anyField", "atCaret", "atLeastOnce", "maxTurns"), `belongs in the step's "options"`}
	onTarget  = misplaced{[]string{"locators", "nth", "hasText", "within", "first", "includeHidden"}, `belongs in a "target", beside or as its "locators"`}
	onLocator = misplaced{[]string{"kind", "tag", "frame", "fallback"}, `belongs on an entry of "locators"`}

	macroShape = shape{fields: []string{"name", "startUrl", "steps", "dataSource", "vars", "tags", "confirm", "signIn", "signedOutWhen", "triggers"}, open: true}
	stepShape  = shape{
		fields: []string{"id", "type", "label", "target", "value", "options", "disabled", "enabled"},
		open:   true,
		misplaced: []misplaced{
			inOptions,
			onTarget,
			{[]string{"steps", "then", "else"}, "cannot be nested: list the steps after this one, and close the block with endIf or endLoop"},
		},
		// Ignored, these would leave a valid step that does something else: "checked": false would tick the box.
		standIns: map[string][]string{
			"target": {"selector", "locator", "element", "ref", "css", "xpath"},
			"value":  {"values", "input", "content", "checked", "state", "url", "key", "ms", "code", "script", "condition", "expected"},
		},
	}
	optionsShape = shape{fields: optionNames, misplaced: []misplaced{onTarget}}
	targetShape  = shape{fields: onTarget.names, misplaced: []misplaced{onLocator, inOptions}}
	locatorShape = shape{
		fields: []string{"kind", "value", "tag", "frame", "fallback"},
		open:   true,
		misplaced: []misplaced{
			onTarget,
			{[]string{"timeoutMs", "optional"}, inOptions.advice},
			{[]string{"name"}, `belongs in the value of a role locator, as in "button:Save"`},
		},
	}
)

// Parse reads and validates a macro's JSON, and gives each step an id and a label. The name may be empty.
// The error lists the first problems found, each with its step.
func Parse(data []byte) (*Macro, error) {
	text, root, err := readJSON(data)
	if err != nil {
		return nil, err
	}
	if root.kind() != jsonObject {
		return nil, invalid(`a macro must be an object such as {"name": "…", "steps": […]}, not %s`, root.kind())
	}
	r := &reader{}
	fields := r.fields(root, "the macro", macroShape)
	m := &Macro{
		Name:     strings.TrimSpace(r.text(fields["name"], "name")),
		StartURL: strings.TrimSpace(r.text(fields["startUrl"], "startUrl")),
		Vars:     r.vars(fields["vars"], "vars"),
		Tags:     r.texts(fields["tags"], "tags", MaxSteps),
		Triggers: fields["triggers"].compact(),
	}
	// A source with nothing in it must not turn a macro that runs once into one that runs over no rows.
	if source := r.source(fields["dataSource"], "dataSource"); source != nil && (source.Path != "" || len(source.Columns) > 0 || source.Key != "") {
		m.DataSource = source
	}
	before := len(r.list)
	lists := []stepList{r.steps(Main, fields["steps"], text)}
	if len(lists[0].steps) == 0 && len(r.list) == before {
		r.report(invalid(`a macro needs "steps", a list of at least one step`))
	}
	lists = append(lists, r.steps(Confirm, fields["confirm"], text), r.steps(SignIn, fields["signIn"], text))
	m.Steps, m.Confirm, m.SignIn = lists[0].steps, lists[1].steps, lists[2].steps
	m.SignedOutWhen = r.signedOut(fields["signedOutWhen"])
	r.triggers(fields["triggers"])
	r.validate(m, lists)
	if err := r.err(); err != nil {
		return nil, err
	}
	m.NameSteps()
	return m, nil
}

// stepList is one of a macro's lists of steps, read but not yet validated.
type stepList struct {
	steps []Step
	// A step that could not be read is not validated: what was dropped from it would be reported again.
	sound []bool
	// enter makes a step the place of the problems that follow.
	enter func(i int)
	// noun is what messages call one of them.
	noun string
}

func (r *reader) steps(section Section, n node, text []byte) stepList {
	nodes := r.items(n, cmp.Or(string(section), "steps"), MaxSteps)
	multiline := bytes.Contains(bytes.TrimSpace(text), []byte("\n"))
	return r.stepList(nodes, "step", func(i int) string {
		if !multiline {
			return section.Place(i)
		}
		line, _ := plainjson.Position(text, nodes[i].offset)
		return fmt.Sprintf("%s (line %d)", section.Place(i), line)
	})
}

func (r *reader) stepList(nodes []node, noun string, place func(i int) string) stepList {
	list := stepList{noun: noun, enter: func(i int) { r.place = func() string { return place(i) } }}
	for i, n := range nodes {
		list.enter(i)
		before := len(r.list)
		list.steps = append(list.steps, r.step(n))
		list.sound = append(list.sound, len(r.list) == before)
	}
	r.place = nil
	return list
}

func (r *reader) validate(m *Macro, lists []stepList) {
	names, hasSecrets := m.ownNames(), !m.shadowsSecrets()
	check := func(place string, templates ...string) {
		for _, source := range templates {
			r.report(at(place, checkTemplate(source, names)))
		}
		if hasSecrets {
			r.report(at(place, refuseSecrets(templates...)))
		}
	}
	check("startUrl", m.StartURL)
	check("signedOutWhen", m.SignedOutWhen.templates()...)
	r.report(refuseSecretVars(m.Vars))
	for _, list := range lists {
		for i, step := range list.steps {
			if list.enter(i); list.sound[i] && !r.full() {
				if step.check(names, r.report); hasSecrets {
					r.report(step.checkSecrets(r.hasSealedVars))
				}
			}
		}
		// A misspelt endIf would also show up as an if that is never closed.
		if !slices.ContainsFunc(list.steps, func(s Step) bool { return specs[s.Type].name == "" }) {
			matchBlocks(list.steps, list.noun, func(i int, err error) {
				list.enter(i)
				r.report(err)
			})
		}
	}
	r.place = nil
	if len(m.Confirm) > 0 && !slices.ContainsFunc(m.Confirm, func(s Step) bool { return s.Type == Assert || s.Type == Call }) {
		r.report(invalid("confirm needs an assert step that fails when the row is not on the site; without one, every row would count as sent"))
	}
}

func (r *reader) step(n node) Step {
	if n.kind() != jsonObject {
		r.report(invalid(`a step must be an object such as {"type": "reload"}, not %s`, n.kind()))
		return Step{}
	}
	fields := r.fields(n, "the step", stepShape)
	if enabled, given := fields["enabled"]; r.flag(fields["disabled"], "disabled") || given && !r.flag(enabled, "enabled") {
		r.report(invalid("the step is switched off, but every step of a macro runs; remove it, or make it a comment"))
	}
	return Step{
		ID:      r.scalar(fields["id"], "id"),
		Type:    StepType(r.text(fields["type"], "type")),
		Label:   r.text(fields["label"], "label"),
		Target:  r.target(fields["target"], "target", 0),
		Value:   r.scalar(fields["value"], "value"),
		Options: r.options(fields["options"]),
	}
}

func (r *reader) options(n node) Options {
	var options Options
	if !r.is(jsonObject, n, "options") {
		return options
	}
	fields := r.fields(n, "options", optionsShape)
	for _, option := range optionTable {
		value, given := fields[option.name]
		if !given {
			continue
		}
		switch path := "options." + option.name; field := option.field(&options).(type) {
		case *int:
			*field = r.integer(value, path)
		case *bool:
			*field = r.flag(value, path)
		case **bool:
			*field = new(r.flag(value, path))
		case *string:
			*field = r.scalar(value, path)
		case targetOrText:
			if text, isScalar := value.scalar(); isScalar {
				*field.text = text
			} else {
				*field.target = r.target(value, path, 0)
			}
		case *Vars:
			*field = r.vars(value, path)
		case *Status:
			*field = Status(r.scalar(value, path))
		case *map[string]string:
			*field = r.headers(value, path)
		case *any:
			*field = value.value()
		}
	}
	return options
}

// isSet reports whether the option has anything but its zero value.
func (o optionSpec) isSet(options *Options) bool {
	if either, ok := o.field(options).(targetOrText); ok {
		return *either.target != nil || *either.text != ""
	}
	return !reflect.ValueOf(o.field(options)).Elem().IsZero()
}

func (r *reader) target(n node, path string, depth int) *Target {
	switch {
	case n.kind() == jsonAbsent:
		return nil
	case n.kind() != jsonObject:
		r.report(invalid(`%s must be an object such as {"locators": [{"kind": "css", "value": "#save"}]}, not %s`, path, n.kind()))
		return nil
	case depth > MaxWithinDepth:
		r.report(tooMuch("within is nested more than %d deep", MaxWithinDepth))
		return nil
	}
	fields := r.fields(n, path, targetShape)
	t := &Target{HasText: r.scalar(fields["hasText"], path+".hasText")}
	for i, item := range r.items(fields["locators"], path+".locators", MaxLocators) {
		t.Locators = append(t.Locators, r.locator(item, fmt.Sprintf("%s, locator %d", path, i+1)))
	}
	if nth, given := fields["nth"]; given {
		t.Nth = new(r.integer(nth, path+".nth"))
	}
	t.First, t.IncludeHidden = r.flag(fields["first"], path+".first"), r.flag(fields["includeHidden"], path+".includeHidden")
	t.Within = r.target(fields["within"], path+".within", depth+1)
	return t
}

func (r *reader) locator(n node, path string) Locator {
	if n.kind() != jsonObject {
		r.report(invalid(`%s must be an object such as {"kind": "css", "value": "#save"}, not %s`, path, n.kind()))
		return Locator{}
	}
	fields := r.fields(n, path, locatorShape)
	return Locator{
		Kind:  LocatorKind(r.text(fields["kind"], path+": kind")),
		Value: r.scalar(fields["value"], path+": value"),
		Tag:   r.text(fields["tag"], path+": tag"),
		Frame: r.texts(fields["frame"], path+": frame", MaxWithinDepth),

		Fallback: r.flag(fields["fallback"], path+": fallback"),
	}
}
