package macro

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"rote/internal/fault"
)

// misshapen steps are refused by Parse, with these words, and by the schema too.
var misshapen = map[string]string{
	`"click"`:                        "a step must be an object",
	`{}`:                             `the step needs a "type"`,
	`{"type": "clik", ` + aim + `}`:  `step 1: unknown step type "clik"; did you mean "click"?`,
	`{"type": "wait_for"}`:           `did you mean "waitFor"?`,
	`{"type": "goto"}`:               `did you mean "navigate"?`,
	`{"type": "teleport"}`:           "choose from: navigate, back,",
	`{"type": "aiDecide"}`:           "aiDecide needs a value: the question",
	`{"type": "click"}`:              "click needs a target",
	`{"type": "back", ` + aim + `}`:  "back takes no target",
	`{"type": "back", "value": "2"}`: "back takes no value",
	`{"type": "navigate"}`:           "navigate needs a value: the URL",
	`{"type": "scroll"}`:             "scroll without a value needs a target",
	`{"type": "assert"}`:             "assert exists needs a target",

	`{"type": "navigate", "value": ""}`:                                                     "navigate needs a value",
	`{"type": "navigate", "value": ["a"]}`:                                                  "value must be text, a number or a boolean, not a list",
	`{"type": "dialog", "value": "acept"}`:                                                  `did you mean "accept"?`,
	`{"type": "assert", "value": "textEquals:a"}`:                                           "assert textEquals needs a target",
	`{"type": "assert", "value": "textContains:"}`:                                          "checks nothing",
	`{"type": "assert", "value": "urlContains:a", ` + aim + `}`:                             "takes no target",
	`{"type": "assert", "value": "visible", ` + aim + `}`:                                   "unknown assertion",
	`{"type": "if", "value": "exists"}`:                                                     "needs a target",
	`{"type": "if", "value": "{{a}}"}`:                                                      "has no operator",
	`{"type": "while", "value": "{{a}} == b", ` + aim + `}`:                                 "takes no target",
	`{"type": "setVar", "value": "1"}`:                                                      "setVar needs options.name",
	`{"type": "drag", "options": {}, ` + aim + `}`:                                          "drag needs options.to",
	`{"type": "drag", "options": {"to": "#done"}, ` + aim + `}`:                             "options.to must be an object",
	`{"type": "mailWait", "options": {"to": {"locators": [{"kind": "id", "value": "a"}]}}}`: "must be text in a recipient's address",
	`{"type": "mailText", "options": {"pattern": "a"}}`:                                     "mailText does not take options.pattern",
	`{"type": "reload", "options": {"pressEnter": true}}`:                                   "reload does not take options.pressEnter",
	`{"type": "reload", "options": {"optional": true}}`:                                     "reload does not take options.optional",
	`{"type": "reload", "options": {"timeout": 5}}`:                                         `did you mean "timeoutMs"?`,
	`{"type": "reload", "options": {"timeoutMs": -1}}`:                                      "cannot be negative",
	`{"type": "reload", "options": {"timeoutMs": 1.5}}`:                                     "must be a whole number",
	`{"type": "reload", "options": {"risky": "yes"}}`:                                       "must be true or false, not text",
	clickOn(`"#save"`):                                                 "target must be an object",
	clickOn(`{"locators": []}`):                                        "needs at least one locator",
	clickOn(`{"kind": "css", "value": "a"}`):                           `kind belongs on an entry of "locators"`,
	clickOn(`{"locators": [{"kind": "id", "value": "a"}], "nth": -1}`): "cannot be negative",
	clickBy(`{"kind": "xpth", "value": "//a"}`):                        `target, locator 1: unknown locator kind "xpth"; did you mean "xpath"?`,
	clickBy(`{"kind": "text", "value": " "}`):                          "the text locator needs a value",
}

// senseless steps have the right shape, so only Parse refuses them.
var senseless = map[string]string{
	`{"type": "tab", "value": "switch"}`:                                             "options.which goes with switch",
	`{"type": "tab", "value": "switch", "options": {"which": "second"}}`:             "index:N",
	`{"type": "tab", "value": "current"}`:                                            "the variable for a tab's handle",
	`{"type": "frame", "value": "parent", ` + aim + `}`:                              "frame parent takes no target",
	`{"type": "click", "options": {"offset": "10"}, ` + aim + `}`:                    "two numbers",
	`{"type": "click", "options": {"flag": "ok"}, ` + aim + `}`:                      "needs ignoreError",
	`{"type": "select", "value": "a", "options": {"by": "index"}, ` + aim + `}`:      "whole number",
	`{"type": "select", "value": "a", "options": {"by": "labels"}, ` + aim + `}`:     `did you mean "label"?`,
	`{"type": "dialog", "value": "accept", "options": {"expect": "checked"}}`:        "about the text",
	`{"type": "extractInfo", "value": "n", "options": {"what": "count"}}`:            "needs a target",
	`{"type": "setVar", "value": "{a}", "options": {"name": "a", "json": true}}`:     "broken JSON",
	`{"type": "assert", "options": {"live": true}, ` + aim + `}`:                     "reads neither",
	clickOn(`{"locators": [{"kind": "id", "value": "a"}], "first": true, "nth": 1}`): "both nth and first",
	clickBy(`{"kind": "id", "value": "a", "fallback": true}`):                        "cannot be a fallback",
	`{"type": "wait", "value": "2s"}`:                                                "digits only",
	`{"type": "keypress", "value": "Entr"}`:                                          `did you mean "Enter"?`,
	`{"type": "mailOtp", "options": {"pattern": "(a"}}`:                              "options.pattern is not a regular expression",
	`{"type": "mailOtp", "value": "a", "options": {"name": "b"}}`:                    "names its variable twice",
	`{"type": "mailRead", "value": "a", "options": {"subject": "b"}}`:                "gives the subject twice",
	`{"type": "mailRead", "options": {"account": "{{a}}"}}`:                          "cannot choose the account",
	`{"type": "aiDecide", "value": "[]"}`:                                            "unless options.name is set",
	`{"type": "scroll", "value": "down"}`:                                            "not top, bottom or",
	`{"type": "check", "value": "maybe", ` + aim + `}`:                               "neither yes nor no",
	`{"type": "webhook", "value": "hooks.example"}`:                                  "http:// or https://",
	`{"type": "call", "value": "{{which}}"}`:                                         "cannot choose the macro",
	`{"type": "prompt", "value": "{{code}}"}`:                                        "without braces",
	`{"type": "prompt", "value": "$row"}`:                                            "is built in",
	`{"type": "pause", "value": "{{name"}`:                                           "never closed",
	`{"type": "pause", "value": "{{uper(name)}}"}`:                                   `did you mean "upper"?`,
	`{"type": "forEach", "value": "{{a}}{{b}}"}`:                                     "must be the list variable",
	`{"type": "reload", "type": "back"}`:                                             `has "type" twice`,
	`{"type": "reload", "timeoutMs": 5}`:                                             `belongs in the step's "options"`,
	`{"type": "reload", "disabled": true}`:                                           "switched off",
	`{"type": "pause", "vaule": "a"}`:                                                `did you mean "value"?`,
	`{"type": "loop", "value": 2, "steps": []}`:                                      "cannot be nested",
	`{"type": "check", "checked": false, ` + aim + `}`:                               `unknown field "checked" in the step; did you mean "value"?`,
	`{"type": "type", "input": "Ines", ` + aim + `}`:                                 `did you mean "value"?`,
	`{"type": "frame", "selector": "iframe"}`:                                        `did you mean "target"?`,
	clickBy(`{"kind": "role", "value": "buton:Save"}`):                               `did you mean "button"?`,
	clickBy(`{"kind": "role", "value": "{{r}}:Save"}`):                               "the role cannot be a variable",
	clickBy(`{"kind": "role", "value": "button", "name": "Save"}`):                   "belongs in the value of a role locator",
	clickBy(`{"kind": "css", "value": "a[href"}`):                                    "do not pair up",
	clickBy(`{"kind": "css", "value": "a", "frame": ["[x"]}`):                        `frame "[x": the selector's quotes or brackets do not pair up`,
	clickBy(`{"kind": "css", "value": "a", "tag": "<a>"}`):                           "not the name of an element",
	clickBy(`{"kind": "xpath", "value": "//a[.='x]"}`):                               "never closed",

	clickBy(`{"kind": "id", "value": "a", "frame": ["#x"]}, {"kind": "id", "value": "a", "frame": ["#y"]}`): "different frames",
}

func TestParseRefusesBadSteps(t *testing.T) {
	for _, cases := range []map[string]string{misshapen, senseless} {
		for step, want := range cases {
			t.Run(step, func(t *testing.T) {
				_, err := Parse([]byte(withSteps(step)))
				wantFault(t, err, fault.InvalidArgument, want)
			})
		}
	}
}

func TestParseRefusesBadFiles(t *testing.T) {
	for text, want := range map[string]string{
		" \n":                              "the JSON is empty",
		`[]`:                               "a macro must be an object",
		`{"steps": []}`:                    "at least one step",
		`{"stesp": [{}]}`:                  `did you mean "steps"?`,
		`{"vars": {"a": 1, " a": 2}}`:      `vars has "a" twice`,
		`{"startUrl": "{{a"}`:              "startUrl: ",
		"{\n \"name\": \"é\"\n \"a\": 1}":  "broken JSON at line 3, column 2",
		"{\r\n \"name\": \"é\" x}":         "line 2, column 14",
		"{\"steps\": [\n{},\n]}":           "line 3, column 1: remove the comma before this ]",
		"{\n// note\n}":                    "line 2, column 1: JSON has no comments",
		`{'name': 1}`:                      "straight double quotes",
		`{“name”: 1}`:                      "not “",
		"{\u00a0}":                         "U+00A0",
		"```json\n{}\n```":                 "Markdown fence",
		`{"name": "C:\data"}`:              "a backslash in text is written twice",
		`{"startUrl": "https://a.example/`: "it ends before",
		"{\n\"name\": \"caf\xe9\"}":        "line 2, column 13 is not UTF-8",

		"{\"steps\": [\n{\"type\": \"back\"},\n\n{\"type\": \"click\"}]}": "step 2 (line 4): click needs a target",
	} {
		t.Run(text, func(t *testing.T) {
			_, err := Parse([]byte(text))
			wantFault(t, err, fault.InvalidArgument, want)
		})
	}
}

func TestParseListsProblemsTogether(t *testing.T) {
	_, err := Parse([]byte(withSteps(`{"type": "click"}`, `{"type": "back"}`, `{"type": "wait"}`)))
	for _, words := range []string{"2 problems", "step 1: click", "step 3: wait"} {
		wantFault(t, err, fault.InvalidArgument, words)
	}
	_, err = Parse([]byte(withSteps(slices.Repeat([]string{`{"type": "click"}`}, 50)...)))
	wantFault(t, err, fault.InvalidArgument, "more than 10 problems")
	if lines := strings.Count(err.Error(), "\n"); lines != maxProblems {
		t.Errorf("%d problems are listed", lines)
	}
}

// outline makes a macro from step types with spaces between them.
func outline(types string) string {
	values := map[string]string{"if": "1 == 1", "while": "1 == 2", "loop": "2", "forEach": "list"}
	return withSteps(each(strings.Fields(types), func(name string) string {
		return fmt.Sprintf(`{"type": %q, "value": %q}`, name, values[name])
	})...)
}

func TestBlocks(t *testing.T) {
	for types, want := range map[string]string{
		"if back endIf":                          "[2 -1 0]",
		"if else endIf":                          "[1 2 0]",
		"loop if break endIf endLoop":            "[4 3 4 1 0]",
		"while forEach break endLoop endLoop":    "[4 3 3 1 0]",
		"loop continue endLoop":                  "[2 2 0]",
		"back if":                                "error: step 2: this if is never closed",
		"forEach":                                "error: this forEach is never closed",
		"endIf":                                  "error: endIf has no open if",
		"else":                                   "error: else has no open if",
		"if endLoop endIf":                       "error: endLoop has no open loop",
		"if break endIf":                         "error: break stands outside any loop",
		"if else else endIf":                     "error: already has an else, at step 2",
		"if loop endIf endLoop":                  "error: step 3: the loop at step 2 must be closed before this endIf",
		"if loop else endLoop endIf":             "error: must be closed before this else",
		"if if else endIf else if endIf endIf  ": "[4 2 3 1 7 6 5 0]",
	} {
		t.Run(types, func(t *testing.T) {
			got := ""
			m, err := Parse([]byte(outline(types)))
			if err == nil {
				got = fmt.Sprint(Blocks(m.Steps))
			}
			wantText(t, got, err, want)
		})
	}
}

func TestParseNamesSteps(t *testing.T) {
	m := mustParse(t, withSteps(
		clickBy(`{"kind": "id", "value": "#go"}, {"kind": "role", "value": "button:Save"}`),
		`{"id": "s1", "type": "type", "value": "hunter2", `+aim+`}`,
		`{"id": "s1", "type": "wait", "value": 500}`,
		`{"id": 7, "type": "back", "label": "Return"}`,
	))
	got := each(m.Steps, func(s Step) string { return s.ID + " " + s.Label })
	if want := []string{`s2 Click "Save"`, `s1 Type into "#a"`, "s3 Wait 500", "7 Return"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestParseReadsFilesAsTheyAreSaved(t *testing.T) {
	const plain = "{\n\"name\": \"Café\",\n\"steps\": [{\"type\": \"wait\", \"value\": \"5\"}]}"
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(plain)
	if err != nil {
		t.Fatal(err)
	}
	for name, text := range map[string]string{
		"BOM":              "\ufeff" + plain,
		"UTF-16":           wide,
		"CRLF":             strings.ReplaceAll(plain, "\n", "\r\n"),
		"a bare number":    strings.Replace(plain, `"5"`, "5", 1),
		"capitals in keys": strings.Replace(plain, "steps", "Steps", 1),
		"nulls":            strings.Replace(plain, `"type"`, `"target": null, "options": null, "type"`, 1),
		"an empty source":  strings.Replace(plain, "{", `{"dataSource": {"type": "inline", "columns": [], "rows": []},`, 1),
		"foreign fields":   strings.ReplaceAll(plain, "{", `{"createdAt": 1, "url": "a", "enabled": true,`),
	} {
		if got, want := mustParse(t, text), mustParse(t, plain); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, want %+v", name, got, want)
		}
	}
}

func TestSavedMacrosParseToThemselves(t *testing.T) {
	for name, text := range goodMacros(t) {
		m := mustParse(t, text)
		saved, err := json.Marshal(m)
		if err != nil {
			t.Fatal(err)
		}
		if again := mustParse(t, string(saved)); !reflect.DeepEqual(again, m) {
			t.Errorf("%s: got %+v, want %+v", name, again, m)
		}
	}
}

func TestStepDefaults(t *testing.T) {
	m := mustParse(t, withSteps(
		`{"type": "runJs", "value": "return '{{'"}`,
		`{"type": "extract", "value": " total ", "options": {"timeoutMs": 2.5e2}, `+aim+`}`,
		`{"type": "hover", `+aim+`}`,
	))
	if got := each(m.Steps, Step.Stores); !slices.Equal(got, []string{"result", "total", ""}) {
		t.Errorf("the steps store %q", got)
	}
	if got := each(m.Steps, Step.Timeout); !slices.Equal(got, []time.Duration{DefaultTimeout, 250 * time.Millisecond, DefaultTimeout}) {
		t.Errorf("the timeouts are %v", got)
	}
	if !RunJS.MaySend() || Hover.MaySend() {
		t.Error("runJs may send something, and hover may not")
	}
}

func TestParseData(t *testing.T) {
	for text, want := range map[string]string{
		``:     "null",
		`null`: "null",
		`[{"b": 1.50, "a": true}, {"c": null, "a": "x"}]`:            `{"type":"inline","columns":["b","a","c"],"rows":[["1.50","true",""],["","x",""]]}`,
		`{"columns": [" a", "b"], "rows": [["1"], {"b": 12345e20}]}`: `{"type":"inline","columns":["a","b"],"rows":[["1",""],["","12345e20"]]}`,
		`{"path": "rows.csv"}`:                                       `{"type":"file","path":"rows.csv"}`,
		`"rows.csv"`:                                                 "error: data must be a list of objects",
		`{"type": "file"}`:                                           "error: needs the path",
		`{"type": "csv", "path": "a"}`:                               "error: choose from: inline, file",
		`{"path": "a", "rows": []}`:                                  "error: not both",
		`{"path": "a", "sheet": "b"}`:                                `{"type":"file","path":"a","sheet":"b"}`,
		`{"path": "a", "sheet": 2, "delimiter": "tab", "headerRow": 3, "key": "id", "columns": ["", "id"]}`: `{"type":"file","columns":["","id"],"path":"a","key":"id","sheet":"2","delimiter":"tab","headerRow":3}`,
		`{"path": "a", "sheet": 0}`:                   "error: data.sheet counts from 1",
		`{"path": "a", "delimiter": ";;"}`:            "error: one character",
		`{"path": "a", "headerRow": 0}`:               "error: headerRow counts from 1",
		`{"columns": ["id"], "sheet": "b"}`:           "error: no path is given",
		`{"columns": ["email"], "key": "emial"}`:      `error: did you mean "email"?`,
		`[["a"]]`:                                     `error: needs "columns"`,
		`[{}]`:                                        "error: rows but no columns",
		`[{"a": [1]}]`:                                `error: row 1: the cell in column "a" must be text`,
		`[{"a": 1, "a": 2}]`:                          `error: has "a" twice`,
		`{"columns": ["a", "a"]}`:                     `error: columns 1 and 2 are both named "a"`,
		`{"columns": ["a"], "rows": [[1], [1, 2]]}`:   "error: row 2: it has more cells",
		`{"columns": ["name"], "rows": [{"nme": 1}]}`: `error: did you mean "name"?`,
	} {
		t.Run(text, func(t *testing.T) {
			source, err := ParseData([]byte(text))
			got, _ := json.Marshal(source)
			wantText(t, string(got), err, want)
		})
	}
}
