package teach

import (
	"fmt"
	"strings"
	"testing"

	"rote/internal/macro"
)

func TestARecordingIsKeptShort(t *testing.T) {
	place := Place{Tab: 1, URL: "https://shop.example/"}
	deed := func(kind macro.StepType, field, value string) Deed {
		lesson := &Lesson{Locators: []macro.Locator{{Kind: macro.ByLabel, Value: field}}}
		return Deed{Step: Step{Step: macro.Step{Type: kind, Value: value}, Lesson: lesson}, Field: field, Place: place}
	}
	typed := func(field, value string) Deed { return deed(macro.Type, field, value) }
	adds := func(deeds ...Deed) func(*Recording) {
		return func(r *Recording) {
			for _, one := range deeds {
				r.Add(one)
			}
		}
	}
	for want, acts := range map[string][]func(*Recording){
		"type a=2, type b=1":              {adds(typed("a", "1"), typed("b", "1"), typed("a", "2"))},
		"type a=1, click go=, type a=2":   {adds(typed("a", "1"), deed(macro.Click, "go", ""), typed("a", "2"))},
		"type a=1, type a=2":              {adds(typed("a", "1"), deed(macro.Keypress, "a", "Enter"), typed("a", "2"))},
		"type a=1, keypress b=Enter":      {adds(typed("a", "1"), deed(macro.Keypress, "b", "Enter"))},
		"select a=1, type b=, select a=3": {adds(deed(macro.Select, "a", "1"), typed("b", ""), deed(macro.Select, "a", "2"), deed(macro.Select, "a", "3"))},
		"type a=1, type b=2, keypress =Tab, extract c=order_no, extract d=order_no2, extract e=text_1": {
			adds(typed("a", "1")), (*Recording).Leave, adds(typed("b", "2")), (*Recording).Leave,
			adds(deed(macro.Extract, "c", "Order no.:"), deed(macro.Extract, "d", "order-no"), deed(macro.Extract, "e", "1")),
		},
		"type a={{secret.shop_example_new_key}}, click go=": {
			adds(typed("a", "shown"), deed(macro.Click, "go", "")),
			func(r *Recording) { r.Conceal("a", &Secret{"New key", "https://www.shop.example"}) },
		},
		"click go=, navigate =https://shop.example/a@b": {adds(
			deed(macro.Click, "go", ""), Deed{Step: Step{Step: macro.Step{Type: macro.Navigate, Value: "https://ana:p@ss@shop.example/a@b"}}, Place: place},
		)},
		"click kept=": {adds(deed(macro.Click, "go", "")), (*Recording).Undo, (*Recording).Undo, adds(deed(macro.Click, "kept", ""))},
	} {
		var r Recording
		r.Add(Deed{Step: Step{Step: macro.Step{Type: macro.Navigate, Value: place.URL}}, Place: place})
		for _, act := range acts {
			act(&r)
		}
		recorded, err := r.Compose("job")
		if err != nil {
			t.Fatalf("%s: %v", want, err)
		}
		var got []string
		for _, step := range recorded.Macro.Steps {
			field := ""
			if step.Target != nil {
				field = step.Target.Locators[0].Value
			}
			got = append(got, fmt.Sprintf("%s %s=%s", step.Type, field, step.Value))
		}
		if strings.Join(got, ", ") != want || recorded.Macro.StartURL != place.URL {
			t.Errorf("got %q from %s, want %s", got, recorded.Macro.StartURL, want)
		}
	}
}

func TestAFieldKeepsItsFirstPortrait(t *testing.T) {
	var r Recording
	for _, portrait := range []string{"first", ""} {
		lesson := &Lesson{Locators: []macro.Locator{{Kind: macro.ByLabel, Value: "Name"}}, Portrait: portrait}
		r.Add(Deed{Step: Step{Step: macro.Step{Type: macro.Type, Value: "a" + portrait}, Lesson: lesson}, Field: "name"})
	}
	if recorded, err := r.Compose("job"); err != nil || len(recorded.Lessons) != 1 || recorded.Lessons[0].Portrait != "first" {
		t.Errorf("the lessons are %+v, %v", recorded.Lessons, err)
	}
}
