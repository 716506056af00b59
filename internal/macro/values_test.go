package macro

import (
	"fmt"
	"testing"
)

func TestConditions(t *testing.T) {
	scope := Scope{Vars: Vars{
		"n": "9", "price": "1.50", "zip": "007", "name": "Ines Roy", "sly": "a == a", "blank": " ", "size": "<10",
		"list": []any{"ab", "c"}, "none": []any{}, "day": "2031-03-09", "big": "1,234",
	}}
	for source, want := range map[string]string{
		"{{name}} == Ines Roy": "true", "{{name}}==ines roy": "false", "{{name}} != Ines": "true",
		"{{price}} == 1.5": "true", "{{n}} == 9.00": "true", "{{zip}} == 7": "false", "{{n}} == 90": "false",
		"{{n}} < 10": "true", "{{n}} > 10": "false", "{{n}} >= 9": "true", "{{n}} <= 9": "true", "{{n}} < 9": "false", "{{n}} > -1e3": "true",
		"{{day}} < 2031-03-09 00:01": "true", "9:30 < 14:00": "true", "2031-03-09T10:00+02:00 < 2031-03-09T09:00Z": "true",
		"{{name}} contains es R": "true", "{{list}} contains ab": "true", "{{list}} contains a": "false",
		"{{name}} startsWith Ines": "true", "{{name}} endsWith Ines": "false",
		"{{blank}} empty": "true", "{{none}} empty": "true", "{{list}} notEmpty": "true", "{{name}} empty": "false",
		"{{sly}} == a": "false", "{{sly}} == {{sly}}": "true", `{{size}} == "<10"`: "true", `"a == a" == {{sly}}`: "true",
		`{{replace(size, "<", "")}} > {{n}}`: "true", `{{blank}} == ""`: "false", "{{name}} != Rock and roll": "true",

		"{{n}} = 9":                 "error: has no operator",
		"{{n}} ==":                  "error: right of ==: nothing stands there",
		"{{n}} === 9":               "error: another operator",
		"{{n}} => 9":                "error: another operator",
		"{{n}} > 1 && {{n}} < 5":    "error: another operator",
		"{{n}} == 1 or {{n}} empty": "error: another operator",
		"{{name}} not contains a":   "error: another operator",
		"{{name}} is empty":         "error: another operator",
		"{{big}} > 5":               "error: cannot put",
		"{{day}} > 03/09/2031":      "error: cannot put",
		"{{day}} > 14:00":           "error: cannot put",
		"{{missing}} empty":         "error: unknown variable",
		"exists":                    "error: only the page",
	} {
		t.Run(source, func(t *testing.T) {
			holds := false
			condition, err := ParseCondition(source)
			if err == nil {
				holds, err = condition.Holds(scope)
			}
			wantText(t, fmt.Sprint(holds), err, want)
		})
	}
}

func TestConditionsOnThePage(t *testing.T) {
	for source, want := range map[string]string{"exists": "true false", " notExists ": "false true", "exists == exists": "false false"} {
		c, err := ParseCondition(source)
		wantText(t, fmt.Sprint(c.Exists, c.NotExists), err, want)
	}
}

// wantParsed checks a parser against a table of inputs and their results, as fmt prints them.
func wantParsed[T any](t *testing.T, parse func(string) (T, error), cases map[string]string) {
	t.Helper()
	for source, want := range cases {
		t.Run(source, func(t *testing.T) {
			got, err := parse(source)
			wantText(t, fmt.Sprint(got), err, want)
		})
	}
}

func TestParseAssertion(t *testing.T) {
	wantParsed(t, ParseAssertion, map[string]string{
		"":                       "{exists false }",
		"textContains: at 9:30 ": "{textContains false at 9:30}",
		"valueEquals: a ":        "{valueEquals false  a }",
		"textEquals:":            "{textEquals false }",
		"count:{{n}}":            "{count false {{n}}}",
		"count:few":              "error: not a whole number",
		"textcontains:a":         `error: did you mean "textContains"?`,
		"textEquals":             "error: checks nothing",
		"urlContains: ":          "error: checks nothing",
		"checked:yes":            "error: takes nothing after it",
		"titleContains:{{a":      "error: never closed",
	})
}

func TestParseKey(t *testing.T) {
	for source, want := range map[string]Key{
		"Enter": {Name: "Enter"}, "esc": {Name: "Escape"}, "f5": {Name: "F5"}, "é": {Name: "é"},
		" ": {Name: " "}, "Space": {Name: " "}, "+": {Name: "+"}, "Shift": {Name: "Shift"},
		"Ctrl+A": {Name: "A", Ctrl: true}, "Ctrl++": {Name: "+", Ctrl: true},
		"cmd + shift + alt + left": {Name: "ArrowLeft", Meta: true, Shift: true, Alt: true},
	} {
		if got, err := ParseKey(source); err != nil || got != want {
			t.Errorf("%q gave %+v, %v; want %+v", source, got, err, want)
		}
	}
	wantParsed(t, ParseKey, map[string]string{
		"": "error: names no key", "Ctrl+": "error: names no key", "Crtl+A": `error: did you mean "Ctrl"?`,
		"A+B": "error: unknown modifier", "hello": "error: entered with a type step",
	})
}

func TestParseYesNo(t *testing.T) {
	wantParsed(t, ParseYesNo, map[string]string{
		"yes": "true", "TRUE\t": "true", "x": "true", "1": "true", "No": "false", "0": "false", "off": "false",
		"": "error: neither yes nor no", "2": "error: neither yes nor no",
	})
}

func TestParseCount(t *testing.T) {
	const refused = "error: not a whole number"
	wantParsed(t, ParseCount, map[string]string{
		"0": "0", "12\t": "12", "3.0": "3", "3.00": "3", "3.000": refused, "3.5": refused, "-1": refused, "1,000": refused, "": refused,
	})
}
