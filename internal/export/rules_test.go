package export

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"rote/internal/convert"
	"rote/internal/macro"
	"rote/internal/suite"
)

func lacking[K ~string, R any](t *testing.T, what string, words []K, rules map[K]R) {
	t.Helper()
	for _, word := range words {
		if _, has := rules[word]; !has {
			t.Errorf("%s has no rule for %q", what, word)
		}
	}
}

func TestEachWordOfTheLanguageHasARule(t *testing.T) {
	words := macro.Words()
	assertions := each(words.Assertions, func(word string) macro.AssertKind { return macro.AssertKind(word) })
	lacking(t, "Playwright", macro.StepTypes(), playwrightRules())
	lacking(t, "Playwright", macro.LocatorKinds(), locatorRules())
	lacking(t, "Playwright", assertions, assertRules())
	lacking(t, "Playwright", words.Operators, operatorRules())
	lacking(t, "Playwright", words.Functions, functionRules())
	lacking(t, "Playwright", words.Builtins, builtinRules())
	// A recording is made by Rote's own templates and conditions.
	lacking(t, "Recorder", macro.StepTypes(), recorderRules())
	lacking(t, "Recorder", macro.LocatorKinds(), selectorKinds())
	lacking(t, "Recorder", assertions, findingRules())
}

// examples gives the manual's example of each step type.
func examples() map[macro.StepType]macro.Step {
	all := map[macro.StepType]macro.Step{}
	for _, text := range regexp.MustCompile(`(?m)^\{"type": .*\}$`).FindAllString(macro.Reference(), -1) {
		var step macro.Step
		if json.Unmarshal([]byte(text), &step) == nil {
			all[step.Type] = step
		}
	}
	return all
}

// around puts a step where it may stand, with a value for each variable that it reads.
func around(step macro.Step) *macro.Macro {
	loop, end := macro.Step{Type: macro.Loop, Value: "2"}, macro.Step{Type: macro.EndLoop}
	branch, endIf := macro.Step{Type: macro.If, Value: "1 == 1"}, macro.Step{Type: macro.EndIf}
	steps := map[macro.StepType][]macro.Step{
		macro.If: {step, endIf}, macro.Else: {branch, step, endIf}, macro.EndIf: {branch, step}, macro.EndLoop: {loop, step}, macro.Break: {loop, step, end}, macro.Continue: {loop, step, end},
	}[step.Type]
	if step.Type.OpensLoop() {
		steps = []macro.Step{step, {Type: macro.Break}, end}
	} else if steps == nil {
		steps = []macro.Step{step}
	}
	m := &macro.Macro{Name: string(step.Type), Steps: steps, Vars: macro.Vars{"rooms": []any{"a"}}}
	for _, name := range strings.Fields("a room order email country number copies amount total name price page") {
		m.Vars[name] = "1"
	}
	return m
}

// optionSamples holds, for each option, the fields of a step that sets it. An example of its type gives the others.
func optionSamples() map[string]string {
	return map[string]string{
		"pressEnter": "true", "clear": "false", "button": `"middle"`, "modifiers": `"Alt"`, "attr": `"lang"`, "name": `"other"`, "question": `"Why?"`, "text": `"x"`,
		"to": `{"locators": [{"kind": "id", "value": "other"}]}`, "vars": `{"room": "x"}`, "soft": "true", "method": `"PUT"`, "headers": `{"A": "b"}`, "body": `"x{{a}}"`, "status": "404",
		"offset": `"3,4"`, "anyField": "true", "atCaret": "true", "by": `"id"`, "mode": `"add"`, "expect": `"textContains:x"`, "which": `"index:2"`, "live": "true", "what": `"url"`,
		"json": "true", "atLeastOnce": "true", "maxTurns": "3", "holdMs": "50", "device": `"touch"`, "attributes": `{"a": "b"}`, "properties": `{"a": 1}`, "file": `"other.csv"`,
	}
}

// suited changes an example so that an option has a meaning for it.
func suited(step macro.Step, option string) macro.Step {
	target := &macro.Target{Locators: []macro.Locator{{Kind: macro.ByCSS, Value: "a"}}}
	switch kind := string(step.Type) + " " + option; kind {
	case "assert attr", "assert live":
		step.Target, step.Value, step.Options.Attr = target, "attrEquals:x", "title"
	case "assert attributes", "assert properties":
		step.Target, step.Value = target, "elements:1"
	case "tab name":
		step.Value, step.Options.Name = "current", "tab"
	case "tab which":
		step.Value, step.Options.Which = "switch", "index:0"
	case "keypress atCaret":
		step.Target = target
	case "type by":
		step.Options.AnyField = true
	case "saveRow json":
		step.Options.JSON = false
	}
	return step
}

func withOption(t *testing.T, step macro.Step, option string) macro.Step {
	var options map[string]json.RawMessage
	got(0, json.Unmarshal(got(json.Marshal(step.Options))(t), &options))(t)
	options[option] = json.RawMessage(optionSamples()[option])
	got(0, json.Unmarshal(got(json.Marshal(options))(t), &step.Options))(t)
	return step
}

// sameInARecording are the options that make no difference there: a change step takes any field, and nothing is stored.
func sameInARecording(option string) bool {
	return slices.Contains(strings.Fields("name attr live what json anyField by"), option)
}

func TestEachOptionChangesAnExportOrIsRefused(t *testing.T) {
	for kind, example := range examples() {
		for _, option := range macro.Words().Options[kind] {
			for _, format := range []Format{Playwright, Recorder} {
				without := got(Macro(format, around(suited(example, option)), pick))(t)
				if slices.ContainsFunc(without.Notes, func(n Note) bool { return n.Fails }) && (kind != macro.Call || format != Recorder) {
					continue
				}
				if optionSamples()[option] == "" {
					t.Fatalf("the option %s needs a sample, and a rule in each format", option)
				}
				with := got(Macro(format, around(withOption(t, suited(example, option), option)), pick))(t)
				if string(with.Content) == string(without.Content) && slices.Equal(with.Notes, without.Notes) && (format != Recorder || !sameInARecording(option)) {
					t.Errorf("%s ignores options.%s of %s", format, option, kind)
				}
			}
		}
	}
}

// everyWord gives macros with each step type, fixed value, option, assertion, operator, function and kind of locator.
func everyWord(t *testing.T) []*macro.Macro {
	all, words := around(macro.Step{Type: macro.Comment}), macro.Words()
	add := func(step macro.Step) { all.Steps = append(all.Steps, around(step).Steps...) }
	target := &macro.Target{Locators: []macro.Locator{{Kind: macro.ByID, Value: "a"}}}
	for _, kind := range slices.Sorted(maps.Keys(examples())) {
		step := examples()[kind]
		add(step)
		for _, option := range words.Options[kind] {
			if optionSamples()[option] != "" {
				add(withOption(t, suited(step, option), option))
			}
		}
		for _, step.Value = range words.Words[kind] {
			step.Options.Name, step.Options.Which = when(kind == macro.Tab, "tab"), when(step.Value == "switch", "titleMatches:a")
			add(step)
		}
	}
	for _, kind := range words.Assertions {
		for _, value := range []string{kind, kind + ":{{a}}", kind + ":{{a}} == 1"} {
			for _, step := range []macro.Step{{}, {Target: target}, {Target: target, Options: macro.Options{Attr: "a"}}} {
				if step.Type, step.Value = macro.Assert, value; step.Check() == nil {
					add(step)
				}
			}
		}
	}
	for _, operator := range words.Operators {
		add(macro.Step{Type: macro.If, Value: "{{a}} " + operator + when(!strings.HasSuffix(operator, "mpty"), " 1")})
	}
	for _, function := range words.Functions {
		for _, args := range []string{"(a)", "(rooms, 0)", `(a, "b", 1)`, "(secret.a)"} {
			if step := (macro.Step{Type: macro.Type, Target: target, Value: "{{" + function + args + "}}"}); step.Check() == nil {
				add(step)
			}
		}
	}
	add(macro.Step{Type: macro.Log, Value: "{{" + strings.Join(words.Builtins, "}}{{") + "}}"})
	for _, kind := range macro.LocatorKinds() {
		for _, value := range []string{"link", "status:{{a}}"} {
			add(macro.Step{Type: macro.Click, Target: &macro.Target{Locators: []macro.Locator{{Kind: kind, Value: value, Tag: "a"}}}})
		}
	}
	// Without tabs and frames, a file is laid out in another way.
	still := *all
	still.Steps = slices.DeleteFunc(slices.Clone(all.Steps), func(s macro.Step) bool { return movesAmongTabs(s) || movesAmongFrames(s) })
	return []*macro.Macro{all, &still}
}

func TestWhatAFormatCannotHoldIsNamedAndFails(t *testing.T) {
	if len(examples()) != len(macro.StepTypes()) {
		t.Fatalf("there are %d examples of %d step types", len(examples()), len(macro.StepTypes()))
	}
	for _, format := range []Format{Playwright, Recorder} {
		file := got(Macro(format, everyWord(t)[0], pick))(t)
		for _, note := range file.Notes {
			if strings.Contains(note.Message, noRule) || note.Fails && !strings.Contains(string(file.Content), note.Place+" (") {
				t.Errorf("%s: %s", format, note)
			}
		}
		if !slices.ContainsFunc(file.Notes, func(n Note) bool { return n.Fails && strings.HasPrefix(n.Message, "aiDecide") }) {
			t.Errorf("%s says nothing of aiDecide", format)
		}
	}
}

func TestNoSecretIsExported(t *testing.T) {
	field := func(value string) string {
		return `{"type": "type", "target": {"locators": [{"kind": "label", "value": "Password"}]}, "value": "` + value + `"}`
	}
	m := parsed(t, `{"vars": {"apiToken": "tr0ub4dor"}, "steps": [`+field("tr0ub4dor")+","+field("{{apiToken}}")+","+field("{{secret.desk}}")+`]}`)
	test := suite.Case{Test: suite.Test{Title: "t", Steps: []suite.Step{{Action: "a", Commands: parsed(t, `{"steps": [`+field("{{admin-key}}")+`]}`).Steps}}}}
	environment := suite.Environment{Name: "e", Variables: []suite.Variable{{Key: "admin-key", Value: "tr0ub4dor", Secret: true}}}
	for format, says := range map[Format][2]string{
		Playwright: {"ROTE_VAR_APITOKEN, ROTE_VAR_DESK, ROTE_VAR_TYPED_PASSWORD_1", "ROTE_VAR_ADMIN_KEY"}, Recorder: {"step 3: not exported", "command 1: not exported"}, Rote: {"holds the password", ""},
	} {
		for i, file := range []File{got(Macro(format, m, nil))(t), got(Test(format, test, environment))(t)} {
			// Rote's own format is the macro as it is.
			if isOwn := format == Rote && i == 0; strings.Contains(fmt.Sprint(when(!isOwn, string(file.Content)), file.Notes), "tr0ub4dor") || !strings.Contains(fmt.Sprint(file.Notes), says[i]) {
				t.Errorf("%s gives %v and\n%s", format, file.Notes, file.Content)
			}
		}
	}
}

func TestAPasswordFieldIsKnownInOtherLanguages(t *testing.T) {
	m := parsed(t, `{"steps": [{"type": "type", "target": {"locators": [{"kind": "label", "value": "Kennwort"}]}, "value": "tr0ub4dor"}]}`)
	if content := string(got(Macro(Playwright, m, nil))(t).Content); strings.Contains(content, "tr0ub4dor") {
		t.Errorf("the export holds the password:\n%s", content)
	}
}

func TestRotesFormatCoversSignIn(t *testing.T) {
	m := parsed(t, `{"steps": [{"type": "reload"}], "signedOutWhen": "/login", "signIn": [{"type": "call", "value": "Pick"},
		{"type": "type", "target": {"locators": [{"kind": "label", "value": "Password"}]}, "value": "tr0ub4dor"}]}`)
	file := got(Macro(Rote, m, pick))(t)
	if !strings.Contains(string(file.Content), `"callees"`) || !strings.Contains(fmt.Sprint(file.Notes), "signIn step 2: the file holds the password") {
		t.Errorf("the export gives %v and\n%s", file.Notes, file.Content)
	}
}

// FuzzExport takes any file that imports.
func FuzzExport(f *testing.F) {
	for _, path := range []string{"testdata/plain.json", "testdata/beyond.json", studio + "values.iim", studio + "pointer.json"} {
		f.Add(strings.ReplaceAll(read(f, path), "%ORIGIN%", "http://a.example"))
	}
	f.Fuzz(func(t *testing.T, text string) {
		result, _ := convert.Import("", []byte(text), convert.Options{})
		for _, m := range result.Macros {
			_, _ = Macro(Playwright, m, pick)
			if file, err := Macro(Recorder, m, pick); err == nil && !json.Valid(file.Content) {
				t.Fatalf("the recording is not JSON:\n%s", file.Content)
			}
			parsed(t, string(got(Macro(Rote, m, pick))(t).Content))
		}
	})
}
