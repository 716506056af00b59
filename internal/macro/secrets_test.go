package macro

import (
	"fmt"
	"slices"
	"testing"

	"rote/internal/fault"
)

func types(template string) string {
	return fmt.Sprintf(`{"type": "type", "value": %q, %s}`, template, aim)
}

func hands(callee, template string) string {
	return fmt.Sprintf(`{"type": "call", "value": %q, "options": {"vars": {"pw": %q}}}`, callee, template)
}

func TestSecretsAreRefusedWhereTheyAreNotTyped(t *testing.T) {
	texts := []string{
		withFields(`"startUrl": "https://a.example/{{secret.a}}"`),
		withFields(`"vars": {"pw": "{{secret.a}}"}`),
		withFields(`"signedOutWhen": {"locators": [{"kind": "text", "value": "{{secret.a}}"}]}`),
		withFields(`"signIn": [` + uses("{{totp(secret.a)}}") + `]`),
		withSteps(types("{{upper(secret.a)}}")),
		withSteps(types("{{length(totp(secret.a))}}")),
		withSteps(clickBy(`{"kind": "text", "value": "{{secret.a}}"}`)),
		withSteps(`{"type": "if", "value": "{{secret.a}} startsWith h"}`, `{"type": "endIf"}`),
		withSteps(`{"type": "setVar", "value": "{{secret.a}}", "options": {"name": "a"}}`),
		withSteps(`{"type": "dialog", "value": "accept", "options": {"text": "{{secret.a}}"}}`),
		withSteps(`{"type": "mailWait", "options": {"to": "{{secret.a}}"}}`),
		withSteps(`{"type": "call", "value": "a", "options": {"vars": {"a": ["{{secret.a}}"]}}}`),
	}
	for _, step := range []StepType{Navigate, Clipboard, Webhook, RunJS, AIDecide, Keypress, Screenshot, Pause} {
		texts = append(texts, withSteps(fmt.Sprintf(`{"type": %q, "value": "{{secret.a}}"}`, step)))
	}
	for _, text := range texts {
		t.Run(text, func(t *testing.T) {
			_, err := Parse([]byte(text))
			wantFault(t, err, fault.Forbidden, "secret.a")
		})
	}
	for template, want := range map[string]string{"{{totp(seed)}}": "totp takes a secret", "{{secret.a b}}": "cannot be the name of a secret"} {
		_, err := Parse([]byte(withSteps(types(template))))
		wantFault(t, err, fault.InvalidArgument, want)
	}
}

func TestSecretsAreFollowedIntoCalls(t *testing.T) {
	saved := map[string]string{
		"types":    withSteps(types("x{{pw}}")),
		"hands on": withSteps(hands("types", "{{pw}}")),
		"replaces": withSteps(asks("pw"), uses("{{pw}}")),

		"shows":        withSteps(uses("{{pw}}")),
		"changes":      withSteps(types("{{upper(pw)}}")),
		"scripts":      withSteps(`{"type": "runJs", "value": "return vars.pw"}`),
		"lets through": withSteps(calls("shows")),
		"hands astray": withSteps(hands("shows", "a{{pw}}")),
	}
	lookup := func(name string) (*Macro, error) { return Parse([]byte(saved[name])) }
	for name := range saved {
		t.Run(name, func(t *testing.T) {
			err := CheckVariables(mustParse(t, withSteps(hands(name, "{{secret.a}}"))), nil, lookup)
			if slices.Contains([]string{"types", "hands on", "replaces"}, name) {
				wantText(t, "", err, "")
			} else {
				wantFault(t, err, fault.Forbidden, `"pw" holds secret.a`)
			}
		})
	}
}

func TestSealedValues(t *testing.T) {
	scope := Scope{Vars: Vars{"pin": "12", "secret": "a column"}}
	value, err := scope.SealedValue("{{pin}}{{secret.a}}-{{totp(secret.b)}}")
	if sealed, _ := value.(Sealed); err != nil || !slices.Equal(sealed, Sealed{{Text: "12"}, {Secret: "a"}, {Text: "-"}, {Secret: "b", Code: true}}) {
		t.Fatalf("got %#v, %v", value, err)
	}
	scope.Vars["pw"] = value
	for _, template := range []string{"{{pw}}", "a{{pw}}", "{{length(pw)}}", "{{secret.a}}"} {
		_, err := scope.Value(template)
		wantFault(t, err, fault.Forbidden, "can only be typed")
	}
	if open := scope.Vars.Unsealed(); len(open) != 2 {
		t.Errorf("the open variables are %v", open)
	}
	m := mustParse(t, withSteps(types("{{secret.a}}{{secret.a}}"), hands("x", "{{totp(secret.b)}}")))
	if got := m.Secrets(); !slices.Equal(got, []Piece{{Secret: "a"}, {Secret: "b", Code: true}}) {
		t.Errorf("the secrets are %+v", got)
	}
}

func TestAVariableNamedSecretStaysOne(t *testing.T) {
	m := mustParse(t, `{"vars": {"secret": {"santa": "Kofi"}}, "steps": [`+uses("{{secret.santa}}")+`]}`)
	got, err := Scope{Vars: m.Vars}.Fill(m.Steps[0].Value)
	wantText(t, got, err, "Kofi")
	wantText(t, fmt.Sprint(m.Secrets()), CheckVariables(m, nil, nil), "[]")
}
