package macro

import (
	"encoding/json"
	"testing"

	"rote/internal/fault"
)

func TestRiskySteps(t *testing.T) {
	for step, want := range map[string]bool{
		clickBy(`{"kind": "text", "value": "Save"}`):                         false,
		clickBy(`{"kind": "text", "value": "DELETE account"}`):               true,
		clickBy(`{"kind": "id", "value": "#submit_order"}`):                  true,
		clickBy(`{"kind": "text", "value": "Send\u00a0 money"}`):             true,
		clickBy(`{"kind": "text", "value": "Stop a year"}`):                  false,
		clickBy(`{"kind": "text", "value": "Löschen"}`):                      true,
		clickBy(`{"kind": "text", "value": "删除"}`):                           true,
		clickBy(`{"kind": "id", "value": "#submitOrder"}`):                   true,
		clickBy(`{"kind": "text", "value": "Check out"}`):                    true,
		`{"type": "click", "label": "Pay now", ` + aim + `}`:                 true,
		`{"type": "keypress", "value": "Enter", "options": {"risky": true}}`: true,
	} {
		if got := mustParse(t, withSteps(step)).Steps[0].IsRisky(); got != want {
			t.Errorf("%s: got %v", step, got)
		}
	}
}

func TestStepsThatMaySend(t *testing.T) {
	for step, want := range map[string]bool{
		`{"type": "click", ` + aim + `}`:                                               true,
		`{"type": "hover", ` + aim + `}`:                                               false,
		`{"type": "type", "value": "a", "options": {"pressEnter": true}, ` + aim + `}`: true,
	} {
		if got := mustParse(t, withSteps(step)).Steps[0].MaySend(); got != want {
			t.Errorf("%s: got %v", step, got)
		}
	}
}

func TestModifiersAndButtons(t *testing.T) {
	for value, want := range map[string]Key{"": {}, "ctrl + SHIFT": {Ctrl: true, Shift: true}, "Cmd+Option": {Meta: true, Alt: true}} {
		if got, err := ParseModifiers(value); err != nil || got != want {
			t.Errorf("%q: got %+v, %v", value, got, err)
		}
	}
	for _, value := range []string{"A", "Ctrl+A", "Ctrl+", "+", "Ctrl,Alt"} {
		_, err := ParseModifiers(value)
		wantFault(t, err, fault.InvalidArgument, "must be among")
	}
	clickWith := func(options string) string {
		return withSteps(`{"type": "click", "options": {` + options + `}, ` + aim + `}`)
	}
	if got := mustParse(t, clickWith(`"button": "middle", "modifiers": "Ctrl"`)).Steps[0].Options; got.Button != "middle" || got.Modifiers != "Ctrl" {
		t.Errorf("got %+v", got)
	}
	for _, option := range []string{"button", "modifiers"} {
		_, err := Parse([]byte(clickWith(`"` + option + `": "fourth"`)))
		wantFault(t, err, fault.InvalidArgument, option)
	}
}

func TestParts(t *testing.T) {
	for _, none := range []string{"", "null"} {
		target, targetErr := ParseTarget([]byte(none))
		vars, varsErr := ParseVars([]byte(none))
		if target != nil || vars != nil || targetErr != nil || varsErr != nil {
			t.Errorf("%q: got %v, %v, %v, %v", none, target, targetErr, vars, varsErr)
		}
	}
	_, err := ParseTarget([]byte(`{"locators": []}`))
	wantFault(t, err, fault.InvalidArgument, "locator")
	_, err = ParseVars([]byte(`[1]`))
	wantFault(t, err, fault.InvalidArgument, "vars")
	target, err := ParseTarget([]byte(`{"locators": [{"kind": "id", "value": "#a"}], "within": {"locators": [{"kind": "css", "value": "tr"}], "hasText": "{{a}}"}}`))
	if err != nil || !target.HasVariables() || (&Target{Locators: target.Locators}).HasVariables() {
		t.Errorf("got %v, %v", target, err)
	}
	m, err := FromFields(map[string]json.RawMessage{"steps": []byte(`[{"type": "reload"}]`), "vars": []byte(`{"id": 12345678901234567890}`)})
	if err != nil || Text(m.Vars["id"]) != "12345678901234567890" {
		t.Errorf("got %+v, %v", m, err)
	}
}
