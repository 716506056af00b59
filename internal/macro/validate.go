package macro

import (
	"maps"
	"slices"
	"strings"
)

// ownNames returns the variables that the macro defines by itself.
func (m *Macro) ownNames() map[string]bool {
	names := map[string]bool{}
	for name := range m.Vars {
		names[name] = true
	}
	if m.DataSource != nil {
		for _, column := range m.DataSource.Columns {
			names[column] = true
		}
	}
	for _, step := range slices.Concat(m.Steps, m.Confirm, m.SignIn) {
		names[step.Stores()], names[step.Options.Flag] = true, true
	}
	return names
}

// checkTemplate judges a template's syntax. Text such as weight(kg) is no bad call if it is among the names.
func checkTemplate(source string, names map[string]bool) error {
	t, err := parseTemplate(source)
	for _, p := range t {
		if err == nil && p.expr != nil {
			err = p.expr.check(names)
		}
	}
	return err
}

func (e *expression) check(names map[string]bool) error {
	if names[e.source] {
		return nil
	}
	for _, arg := range e.args {
		if err := arg.check(names); err != nil {
			return err
		}
	}
	return e.flaw
}

// Check judges one step by itself. It does not pair up blocks.
func (s Step) Check() error {
	var found problems
	s.check(nil, found.add)
	found.add(s.checkSecrets(false))
	return found.err()
}

// check reports each problem that the step has by itself.
func (s Step) check(names map[string]bool, report func(error)) {
	spec, known := specs[s.Type]
	if !known {
		report(unknownType(s.Type))
		return
	}
	failed := false
	note := func(err error) {
		failed = failed || err != nil
		report(err)
	}
	note(s.checkValue(spec))
	s.Target.check("target", note)
	s.checkOptions(spec, note)
	note(checkPointer(s.Options))
	note(s.checkMail(spec))
	s.checkHTTP(note)
	s.checkImported(note)
	s.checkRecorded(note)
	if s.Type == AIDecide && !failed {
		note(at("the answer is stored under the question unless options.name is set", checkName(s.Stores())))
	}
	if !failed {
		for _, source := range s.templates() {
			report(checkTemplate(source, names))
		}
	}
}

// otherNames maps what other tools call a step to its type here.
var otherNames = map[string]StepType{
	"goto": Navigate, "open": Navigate, "visit": Navigate, "fill": Type, "input": Type, "press": Keypress, "sleep": Wait,
	"doubleclick": DblClick, "uncheck": Check, "refresh": Reload, "evaluate": RunJS, "repeat": Loop,
	"http": Request, "fetch": Request, "api": Request, "route": Mock, "intercept": Mock, "stub": Mock, "resize": Viewport, "expect": Assert,
	"endwhile": EndLoop, "endforeach": EndLoop,
}

func unknownType(t StepType) error {
	word := string(t)
	switch other := otherNames[strings.ToLower(word)]; {
	case t == "":
		return invalid(`the step needs a "type"%s`, suggest("", StepTypes()))
	case other != "":
		return invalid("unknown step type %s; did you mean %q?", quote(word), other)
	default:
		return invalid("unknown step type %s%s", quote(word), suggest(word, StepTypes()))
	}
}

// checkValue judges the value, and whether a target is there when that depends on it.
func (s Step) checkValue(spec stepSpec) error {
	if err := spec.value.judge(s); err != nil {
		return err
	}
	subject, target := string(s.Type), spec.target
	switch s.Type {
	case Assert:
		assertion, err := ParseAssertion(s.Value)
		if err != nil {
			return err
		}
		if err := assertion.checkOptions(s.Options); err != nil {
			return err
		}
		kind, _ := assertion.Kind.spec()
		subject, target = "assert "+assertion.Word(), kind.target
	case If, While:
		condition, err := ParseCondition(s.Value)
		if err != nil {
			return err
		}
		subject, target = subject+" "+quote(s.Value), none
		if condition.Exists || condition.NotExists {
			target = required
		}
	case Frame:
		if s.Value != "" {
			subject, target = "frame parent", none
		}
	case ExtractInfo:
		if subject, target = "extractInfo of the "+s.Options.What, none; s.Options.What == "count" || s.Options.What == "checked" {
			target = required
		}
	case Scroll:
		if s.Value == "" {
			subject, target = "scroll without a value", required
		}
	case ForEach:
		if t, err := parseTemplate(listTemplate(s.Value)); err != nil || len(t) != 1 || t[0].expr == nil {
			return invalid("the value of forEach must be %s, not %s", spec.value.about, quote(s.Value))
		}
	default:
	}
	switch {
	case target == required && s.Target == nil:
		return invalid(`%s needs a target, such as {"locators": [{"kind": "text", "value": "Save"}]}`, subject)
	case target == none && s.Target != nil:
		return invalid("%s takes no target", subject)
	default:
		return nil
	}
}

func (v valueSpec) judge(s Step) error {
	switch {
	case v.need == required && (s.Value == "" || blank(s.Value) && s.Type != Keypress && s.Type != Clipboard):
		return invalid("%s needs a value: %s", s.Type, v.about)
	case s.Value == "":
		return nil
	case v.need == none:
		return invalid("%s takes no value", s.Type)
	case v.words != nil && !slices.Contains(v.words, s.Value):
		return invalid("%s does not know the value %s%s", s.Type, quote(s.Value), suggest(s.Value, v.words))
	case v.check == nil:
		return nil
	case v.verbatim:
		return at(string(s.Type), v.check(s.Value))
	}
	t, err := parseTemplate(s.Value)
	if literal, ok := t.literal(); ok && err == nil {
		return at(string(s.Type), v.check(literal))
	}
	return err
}

func (s Step) checkOptions(spec stepSpec, report func(error)) {
	allowed := spec.allOptions()
	for _, option := range optionTable {
		switch set := option.isSet(&s.Options); {
		case set && !slices.Contains(allowed, option.name):
			report(invalid("%s does not take options.%s; it takes %s", s.Type, option.name, strings.Join(allowed, ", ")))
		case !set && option.name == spec.needs:
			report(invalid("%s needs options.%s. %s", s.Type, option.name, option.about))
		}
	}
	if s.Options.TimeoutMs < 0 {
		report(invalid("options.timeoutMs cannot be negative"))
	}
	if s.Options.TimeoutMs > MaxTimeoutMs {
		report(tooMuch("options.timeoutMs is over the limit of %d", MaxTimeoutMs))
	}
	if s.Options.Name != "" {
		report(at("options.name", checkName(s.Options.Name)))
	}
	if strings.ContainsAny(s.Options.Attr, "{} \t\n") {
		report(invalid("options.attr must be the name of an attribute, not %s", quote(s.Options.Attr)))
	}
	switch {
	case s.Type == Drag && s.Options.Recipient != "":
		report(invalid(`options.to must be an object such as {"locators": [{"kind": "css", "value": "#done"}]}, not text`))
	case s.Type.IsMail() && s.Options.To != nil:
		report(invalid("options.to of %s must be text in a recipient's address, not a target", s.Type))
	}
	s.Options.To.check("options.to", report)
}

// templates lists each text of the step that is filled when it runs.
func (s Step) templates() []string {
	all := s.openTemplates()
	for _, name := range slices.Sorted(maps.Keys(s.Options.Vars)) {
		if text, ok := s.Options.Vars[name].(string); ok {
			all = append(all, text)
		}
	}
	switch s.Type {
	case Type:
		return append(all, s.Value)
	case Request:
		return append(all, s.Options.httpTemplates()...)
	default:
		return all
	}
}

// openTemplates lists those in which no secret may stand: all but what is typed, handed to a call, or put into the
// headers or body of a request.
func (s Step) openTemplates() []string {
	o := s.Options
	all := slices.Concat(s.Target.templates(), o.To.templates(), []string{o.Question, o.Text, o.From, o.Recipient, o.Subject, o.Contains, o.Expect, o.Which, o.File})
	switch {
	case s.Type == ForEach:
		return append(all, listTemplate(s.Value))
	case s.Type == Mock:
		return append(append(all, s.Value), o.httpTemplates()...)
	case s.Type == Type || specs[s.Type].value.verbatim || s.Script() != "":
		return all
	default:
		return append(all, s.Value)
	}
}
