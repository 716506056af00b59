package macro

import (
	"slices"
	"strconv"
	"strings"

	"rote/internal/lazy"
)

// This file declares the steps and options that let a macro keep the meaning of another tool's commands.

var importSteps = append([]stepSpec{
	{
		name: Fail, verb: "Fail:", summary: "Fail the row. An import puts one in the place of each command that it cannot carry over.", traits: forImports | showsValue,
		value:   valueSpec{need: required, about: "the message"},
		example: `{"type": "fail", "value": "Order {{order}} has no address"}`,
	},
	{
		name: Log, verb: "Log", summary: "Write a line into the run's log.", traits: forImports,
		value:   valueSpec{need: optional, about: "the line"},
		example: `{"type": "log", "value": "The total is {{total}}"}`,
	},
	{
		name: Compute, verb: "Compute", summary: "Run code in the page and store what it returns. Unlike `runJs`, it counts as sending only if V8 finds that it has a side effect.", traits: forImports,
		value:   valueSpec{need: required, about: "the body of a function; not a template, it reads variables from `vars`", verbatim: true},
		options: []string{"name"}, stores: "result",
		example: `{"type": "compute", "value": "return Number(vars.total) * 2", "options": {"name": "double"}}`,
	},
	{
		name: Mouse, verb: "Mouse at", summary: "Press the left button on an element, let it go there, or move the pointer off it. While the button is down, `hover` drags.", target: required, traits: forImports | sends | showsValue,
		value:   valueSpec{need: required, about: "`down`, `up` or `out`", words: []string{"down", "up", "out"}},
		options: []string{"offset"},
		example: `{"type": "mouse", "target": {"locators": [{"kind": "css", "value": "canvas"}]}, "value": "down", "options": {"offset": "10,20"}}`,
	},
	{
		name: Submit, verb: "Submit the form of", summary: "Send a form, or that of a field, as its own button would.", target: required, traits: forImports | sends,
		example: `{"type": "submit", "target": {"locators": [{"kind": "css", "value": "form.search"}]}}`,
	},
	{
		name: ExtractInfo, verb: "Note", summary: "Store the tab's title or URL or, with a target, the number of its matches or whether it is checked.", target: optional, traits: forImports | storesInValue | showsValue,
		value: variableName, options: []string{"what"}, needs: "what",
		example: `{"type": "extractInfo", "value": "heading", "options": {"what": "title"}}`,
	},
	{
		name: ReadRows, verb: "Read the rows of", summary: "Put the lines of a comma-separated file into a variable, each as a list of cells. It is left out of the row's result.", traits: forImports | showsValue,
		value:   valueSpec{need: required, about: "a path in a folder that `--files` allows"},
		options: []string{"name"}, needs: "name",
		example: `{"type": "readRows", "value": "rates.csv", "options": {"name": "rates"}}`,
	},
}, recordedSteps...)

var importOptions = append([]optionSpec{
	{"ignoreError", "If the step fails, ask nothing, warn and go on.", func(o *Options) any { return &o.IgnoreError }},
	{"flag", "With ignoreError or soft, a variable that is set to false if the step fails.", func(o *Options) any { return &o.Flag }},
	{"offset", "`x,y` in pixels from the element's top left corner. A press that would be off the element goes to any clear point of it.", func(o *Options) any { return &o.Offset }},
	{"anyField", "On a select element choose the option, to a file input give the file, and with `clear` false press the keys on anything else.", func(o *Options) any { return &o.AnyField }},
	{"atCaret", "Go on at the caret of a field that has the focus, and at the end of any other.", func(o *Options) any { return &o.AtCaret }},
	{"by", "What the value is in a select element: `label`, `value`, `index` (from 0), `id`, or `pattern`, a regular expression for the label. The first such option counts.", func(o *Options) any { return &o.By }},
	{"mode", "`add` to, or `remove` from, what is chosen in a select element that takes several.", func(o *Options) any { return &o.Mode }},
	{"expect", "`textEquals:X`, `textContains:X` or `textMatches:X`. A dialog with another message is dismissed, and fails the step under way.", func(o *Options) any { return &o.Expect }},
	{"which", "For `switch`, one of the row's tabs: a stored handle, `index:N` among those open (from 0), or an assertion on the title or URL.", func(o *Options) any { return &o.Which }},
	{"live", "Read as WebDriver does: the property's present value if there is one, `true` for a boolean attribute, and text with its line breaks. A missing attribute is stored as null, and to an assertion a hidden element has no text. The `csv` of a table is its cells.", func(o *Options) any { return &o.Live }},
	{"what", "`title`, `url`, `count` or `checked`.", func(o *Options) any { return &o.What }},
	{"json", "Read the value as JSON, into which variables go as into a request's body.", func(o *Options) any { return &o.JSON }},
	{"atLeastOnce", "Run the first turn without testing the condition.", func(o *Options) any { return &o.AtLeastOnce }},
	{"maxTurns", "Fail rather than begin more turns than this.", func(o *Options) any { return &o.MaxTurns }},
}, recordedOptions...)

// Script gives the JavaScript that the step runs, if any. That is never a template.
func (s Step) Script() string {
	switch s.Type {
	case RunJS, Compute:
		return s.Value
	case If, While, Assert:
		if word, script, _ := strings.Cut(s.Value, ":"); strings.TrimSpace(word) == string(AssertScript) {
			return strings.TrimSpace(script)
		}
	default:
	}
	return ""
}

func (s Step) checkImported(report func(error)) {
	o := s.Options
	oneOf := func(option, value string, words ...string) {
		if value != "" && !slices.Contains(words, value) {
			report(invalid("options.%s cannot be %s%s", option, quote(value), suggest(value, words)))
		}
	}
	oneOf("by", o.By, "label", "value", "index", "id", "pattern")
	oneOf("mode", o.Mode, "add", "remove")
	oneOf("what", o.What, "title", "url", "count", "checked")
	if o.Flag != "" {
		report(at("options.flag", checkName(o.Flag)))
	}
	if o.Flag != "" && !o.IgnoreError && !o.Soft {
		report(invalid("options.flag needs ignoreError or soft, since any other failure ends the row"))
	}
	if o.MaxTurns < 0 || o.MaxTurns > MaxLoopTurns {
		report(invalid("options.maxTurns must be from 1 to %d", MaxLoopTurns))
	}
	if _, err := ParseOffset(o.Offset); err != nil {
		report(err)
	}
	if o.Expect != "" {
		_, err := ParseExpectation(o.Expect)
		report(at("options.expect", err))
	}
	literal, isLiteral := Literal(s.Value)
	switch {
	case s.Type == Tab:
		report(s.checkTab())
	case o.By == "index" && isLiteral:
		report(checkBy(ParseCount)(literal))
	case o.By == "pattern":
		report(Assertion{Kind: AssertTextMatches, Arg: s.Value}.checkArg())
	case o.JSON && isLiteral:
		_, err := Scope{}.FillJSON(s.Value)
		report(err)
	}
}

func (s Step) checkTab() error {
	switch o := s.Options; {
	case (o.Name != "") != (s.Value == "current" || s.Value == "opened"):
		return invalid("options.name, the variable for a tab's handle, goes with current and opened, and with no other")
	case (o.Which != "") != (s.Value == "switch"):
		return invalid("options.which goes with switch, and with no other")
	case o.Which == "":
		return nil
	}
	_, err := ParseWhich(s.Options.Which)
	return at("options.which", err)
}

// Offset is a point of an element, from its top left corner.
type Offset struct {
	X float64 `json:"x"`
	Y float64 `json:"y"`
}

var offsetForm = lazy.Regexp(`^\s*(-?\d{1,6}(?:\.\d+)?)\s*,\s*(-?\d{1,6}(?:\.\d+)?)\s*$`)

// ParseOffset reads options.offset. It gives nil for none.
func ParseOffset(value string) (*Offset, error) {
	if value == "" {
		return nil, nil
	}
	match := offsetForm().FindStringSubmatch(value)
	if match == nil {
		return nil, invalid("the offset %s is not two numbers of pixels, such as 10,20", quote(value))
	}
	x, _ := strconv.ParseFloat(match[1], 64)
	y, _ := strconv.ParseFloat(match[2], 64)
	return &Offset{x, y}, nil
}

// ParseExpectation reads what a dialog's message must be.
func ParseExpectation(value string) (Assertion, error) {
	a, err := ParseAssertion(value)
	if err == nil && !a.Kind.ReadsText() {
		err = invalid("it must be about the text, as in textEquals:Are you sure?")
	}
	return a, err
}

// The kinds of Assertion that only ParseWhich gives.
const (
	TabByHandle AssertKind = "handle"
	TabByIndex  AssertKind = "index"
)

// ParseWhich reads which tab is meant, before it is filled.
func ParseWhich(value string) (Assertion, error) {
	if t, err := parseTemplate(value); err == nil && len(t) == 1 && t[0].expr != nil {
		return Assertion{Kind: TabByHandle, Arg: value}, nil
	}
	if index, isIndex := strings.CutPrefix(value, "index:"); isIndex {
		return Assertion{Kind: TabByIndex, Arg: index}, Assertion{Kind: AssertCount, Arg: index}.checkArg()
	}
	if strings.HasPrefix(value, "title") || strings.HasPrefix(value, "url") {
		return ParseAssertion(value)
	}
	return Assertion{}, invalid("write a variable that holds a handle, index:N, or an assertion such as titleEquals:X or urlContains:X")
}

// FillJSON fills a template for JSON, whose structure no variable can change, and gives the value that it holds.
func (s Scope) FillJSON(template string) (any, error) {
	w := bodyWriter{Scope: s, Message: Message{encoding: asJSON}}
	if err := w.text(template); err != nil {
		return nil, err
	}
	if w.Body.HasSecret() {
		return nil, RefuseSealed(w.Body)
	}
	_, root, err := readJSON([]byte(w.Body.Plain()))
	return root.value(), err
}
