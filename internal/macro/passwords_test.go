package macro

import "testing"

func TestWhichStepsMayTypeAPassword(t *testing.T) {
	for target, want := range map[string]bool{
		`{"locators": [{"kind": "label", "value": "Email"}]}`:                                                                                false,
		`{"locators": [{"kind": "label", "value": "Passport"}]}`:                                                                             false,
		`{"locators": [{"kind": "label", "value": "Kennwort"}]}`:                                                                             true,
		`{"locators": [{"kind": "id", "value": "#f2"}, {"kind": "name", "value": "pass"}]}`:                                                  true,
		`{"locators": [{"kind": "css", "value": "input"}], "within": {"locators": [{"kind": "css", "value": "tr"}], "hasText": "Password"}}`: true,
	} {
		parsed, err := ParseTarget([]byte(target))
		if err != nil || (Step{Type: Type, Target: parsed}).MayTypePassword() != want {
			t.Errorf("for %s it is not %t (%v)", target, want, err)
		}
	}
}
