package suite

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"rote/internal/fault"
	"rote/internal/macro"
)

func TestStepsComeBackAsTheyWereWritten(t *testing.T) {
	const written = `[{"action": "By hand", "expected": " As it is "}, {"action": "Sign in", "commands": [
		{"type": "navigate", "value": "/login"},
		{"id": "x", "label": "Code", "type": "type", "target": {"locators": [{"kind": "label", "value": "Code"}], "nth": 0}, "value": "{{totp(seed)}}", "options": {"clear": false}},
		{"type": "request", "value": "api", "options": {"headers": {"a": "<b>"}, "body": {"n": 12345678901234567890, "none": null}, "status": 201}},
		{"type": "request", "value": "api", "options": {"body": "", "status": "4xx"}},
		{"type": "mailWait", "options": {"to": "ada"}}]}]`
	steps, err := ParseSteps([]byte(written))
	if err != nil {
		t.Fatal(err)
	}
	again, _ := json.Marshal(steps)
	var before, after any
	var stored []Step
	if json.Unmarshal([]byte(written), &before) != nil || json.Unmarshal(again, &after) != nil || json.Unmarshal(again, &stored) != nil {
		t.Fatalf("%s is not JSON", again)
	}
	if !reflect.DeepEqual(before, after) || !reflect.DeepEqual(stored, steps) || !strings.Contains(string(again), "12345678901234567890") {
		t.Errorf("the steps came back as %s", again)
	}
}

func TestAnErrorNamesItsPlace(t *testing.T) {
	const first = `[{"action": "a", "commands": [{"type": "reload"}]}, `
	for text, want := range map[string]string{
		`{"action": "a"}`:                           "steps must be a list",
		first + `"Click it"]`:                       "step 2: a step must be an object",
		first + `{"expected": "b"}]`:                `step 2: the step needs an "action"`,
		first + `{"action": "b", "comands": []}]`:   `step 2: unknown field "comands" in the step; did you mean "commands"?`,
		first + `{"action": "b", "type": "click"}]`: `belongs on an entry of the step's "commands"`,
		first + `{"action": "b", "commands": [{"type": "back"}, {"type": "back"}, {"type": "click"}]}]`:                            "step 2, command 3: click needs a target",
		first + `{"action": "b", "commands": [{"type": "loop", "value": 2}]}, {"action": "c", "commands": [{"type": "endLoop"}]}]`: "step 2, command 1: this loop is never closed; add an endLoop to the same list",
	} {
		if _, err := ParseSteps([]byte(text)); !fault.Is(err, fault.InvalidArgument) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v, want %q", text, err, want)
		}
	}
	if _, err := ParseCommands([]byte(`[{"type": "back"}, {"type": "else"}]`)); err == nil || !strings.HasPrefix(err.Error(), "command 2: else has no open if") {
		t.Errorf("the error is %v", err)
	}
}

func TestLimits(t *testing.T) {
	list := func(item string, count int) string { return "[" + strings.Repeat(item+",", count-1) + item + "]" }
	for name, text := range map[string]string{
		"steps":    list(`{"action": "a"}`, macro.MaxTestSteps+1),
		"commands": list(`{"action": "a", "commands": `+list(`{"type": "back"}`, macro.MaxSteps/2+1)+`}`, 2),
		"sentence": list(`{"action": "`+strings.Repeat("é", macro.MaxSentence+1)+`"}`, 1),
		"bytes":    strings.Repeat(" ", macro.MaxTestBytes) + "[]",
	} {
		if _, err := ParseSteps([]byte(text)); !fault.Is(err, fault.LimitExceeded) {
			t.Errorf("too many %s gave %.200v", name, err)
		}
	}
}
