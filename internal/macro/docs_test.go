package macro

import (
	"encoding/json"
	"io/fs"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"

	"rote/examples"
)

// inMacro makes a macro of one step, with the steps that its block needs around it.
func inMacro(t *testing.T, step string) string {
	t.Helper()
	const openIf, endIf = `{"type": "if", "value": "1 == 1"}`, `{"type": "endIf"}`
	const openLoop, endLoop = `{"type": "loop", "value": 1}`, `{"type": "endLoop"}`
	var head struct{ Type StepType }
	if err := json.Unmarshal([]byte(step), &head); err != nil {
		t.Fatalf("%s: %v", step, err)
	}
	switch head.Type {
	case "":
		return step
	case If:
		return withSteps(step, endIf)
	case Else:
		return withSteps(openIf, step, endIf)
	case EndIf:
		return withSteps(openIf, step)
	case Loop, While, ForEach:
		return withSteps(step, endLoop)
	case Break, Continue:
		return withSteps(openLoop, step, endLoop)
	case EndLoop:
		return withSteps(openLoop, step)
	default:
		return withSteps(step)
	}
}

var jsonBlock = regexp.MustCompile("(?s)```json\n(.*?)\n```")

// goodMacros returns every example that the project shows, and some less usual forms, each under its own text.
func goodMacros(t *testing.T) map[string]string {
	t.Helper()
	texts := []string{
		`{"$schema": "macro.schema.json", "tags": ["a"], "dataSource": [{"a": 1, "b": null}], "steps": [{"id": 1, "type": "wait", "value": 5, "note": "x"}]}`,
		`{"type": "type", "value": "", "options": {"clear": false, "pressEnter": true, "optional": true, "risky": true, "timeoutMs": 1}, ` + aim + `}`,
		`{"type": "check", "value": false, ` + aim + `}`,
		`{"type": "assert", ` + aim + `}`,
		`{"type": "scroll", ` + aim + `}`,
		`{"type": "scroll", "value": -200}`,
		`{"type": "tab"}`,
		`{"type": "frame"}`,
		clickOn(`{"locators": [{"kind": "text", "value": 12, "tag": "a", "frame": ["#pay"]}], "nth": 0}`),
	}
	for _, spec := range stepTable {
		texts = append(texts, spec.example)
	}
	for _, spec := range locatorTable {
		locator, _ := json.Marshal(Locator{Kind: spec.kind, Value: spec.example})
		texts = append(texts, clickBy(string(locator)))
	}
	for _, o := range operatorTable {
		texts = append(texts, `{"type": "if", "value": "`+o.form()+`"}`)
	}
	for _, spec := range assertTable {
		value := string(spec.kind) + map[presence]string{optional: ":", required: ":3"}[spec.arg]
		more := map[presence]string{required: ", " + aim}[spec.target]
		if spec.kind == AssertThat {
			value = "that:{{a}} == 3"
		} else if spec.kind.ReadsAttr() {
			more += `, "options": {"attr": "href"}`
		}
		for _, word := range spec.words() {
			texts = append(texts, `{"type": "assert", "value": "`+word+strings.TrimPrefix(value, string(spec.kind))+`"`+more+`}`)
		}
	}
	for _, block := range jsonBlock.FindAllStringSubmatch(Guide()+Reference(), -1) {
		texts = append(texts, block[1])
	}
	macros := map[string]string{}
	for _, text := range texts {
		macros[text] = inMacro(t, text)
	}
	names, err := fs.Glob(examples.Files, "*.json")
	if len(names) == 0 {
		t.Fatalf("no examples: %v", err)
	}
	for _, name := range names {
		text, err := fs.ReadFile(examples.Files, name)
		if err != nil {
			t.Fatal(err)
		}
		macros[name] = string(text)
	}
	return macros
}

func readSchema(t *testing.T) *jsonschema.Schema {
	t.Helper()
	var root jsonschema.Schema
	if err := json.Unmarshal(Schema(), &root); err != nil {
		t.Fatal(err)
	}
	return &root
}

func validator(t *testing.T) func(text string) error {
	t.Helper()
	resolved, err := readSchema(t).Resolve(nil)
	if err != nil {
		t.Fatal(err)
	}
	return func(text string) error {
		var value any
		if err := json.Unmarshal([]byte(text), &value); err != nil {
			t.Fatalf("%s: %v", text, err)
		}
		return resolved.Validate(value)
	}
}

func TestExamplesParseAndFitTheSchema(t *testing.T) {
	validate := validator(t)
	for name, text := range goodMacros(t) {
		saved, _ := json.Marshal(mustParse(t, text))
		for _, form := range []string{text, string(saved)} {
			if err := validate(form); err != nil {
				t.Errorf("%s: %v", name, err)
			}
		}
	}
}

func TestSchemaRefusesWhatIsMisshapen(t *testing.T) {
	validate := validator(t)
	texts := []string{
		`[]`, `{}`, `{"steps": []}`,
		`{"steps": [{"type": "back"}], "vars": []}`,
		`{"steps": [{"type": "back"}], "dataSource": {"type": "file"}}`,
		`{"steps": [{"type": "back"}], "dataSource": {"path": "a", "rows": []}}`,
	}
	for step := range misshapen {
		texts = append(texts, withSteps(step))
	}
	for _, text := range texts {
		if validate(text) == nil {
			t.Errorf("the schema accepts %s", text)
		}
	}
}

func TestSchemaHasTheFieldsThatParseReads(t *testing.T) {
	root := readSchema(t)
	for s, fields := range map[*jsonschema.Schema][]string{
		root: macroShape.fields, root.Defs["options"]: optionsShape.fields,
		root.Defs["target"]: targetShape.fields, root.Defs["locator"]: locatorShape.fields,
	} {
		if got, want := slices.Sorted(maps.Keys(s.Properties)), slices.Sorted(slices.Values(fields)); !slices.Equal(got, want) {
			t.Errorf("the schema has %q where Parse reads %q", got, want)
		}
	}
}

func TestDocumentsCoverTheLanguage(t *testing.T) {
	words := slices.Concat(
		each(StepTypes(), func(name StepType) string { return string(name) }), optionNames,
		each(LocatorKinds(), code), each(functionTable, func(f *function) string { return f.usage }),
		each(operatorTable, (*operator).form), slices.Collect(maps.Keys(builtins)),
		each(assertTable, func(a assertSpec) string { return "`" + string(a.kind) }),
	)
	for name, page := range map[string]string{"guide": Guide(), "reference": Reference()} {
		for _, word := range words {
			if !strings.Contains(page, word) {
				t.Errorf("the %s lacks %s", name, word)
			}
		}
	}
	for _, spec := range stepTable {
		if !strings.HasPrefix(spec.example, `{"type": "`+string(spec.name)+`"`) {
			t.Errorf("the example of %s is %s", spec.name, spec.example)
		}
	}
	// Every agent that writes a macro pays for the guide.
	if size := len(Guide()); size > 15<<10+512 {
		t.Errorf("the guide has grown to %d bytes", size)
	}
}
