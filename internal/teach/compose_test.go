package teach

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"rote/internal/fault"
	"rote/internal/macro"
)

// by makes locators of kinds and values in turn.
func by(pairs ...string) (locators []macro.Locator) {
	for pair := range slices.Chunk(pairs, 2) {
		locators = append(locators, macro.Locator{Kind: macro.LocatorKind(pair[0]), Value: pair[1]})
	}
	return locators
}

func plain(kind macro.StepType, value string) Step {
	return Step{Step: macro.Step{Type: kind, Value: value}}
}

func learned(kind macro.StepType, value string, lesson Lesson) Step {
	return Step{Step: macro.Step{Type: kind, Value: value}, Lesson: &lesson}
}

func click(pairs ...string) Step { return learned(macro.Click, "", Lesson{Locators: by(pairs...)}) }

func typed(value string) Step { return learned(macro.Type, value, Lesson{Locators: by("id", "#f")}) }

func secret(value string) Step {
	return learned(macro.Type, value, Lesson{Locators: by("id", "#password"), Secret: true})
}

func own(step macro.Step, pairs ...string) Step {
	if len(pairs) > 0 {
		step.Target = &macro.Target{Locators: by(pairs...)}
	}
	return Step{Step: step, KeepsTarget: true}
}

func did(vars macro.Vars, steps ...Step) []Action {
	return []Action{{Steps: steps, Vars: vars, From: Place{Tab: 1}}}
}

// summary gives each step as its type, its value and its locators.
func summary(m *macro.Macro) string {
	lines := []string{m.StartURL}
	for _, step := range m.Steps {
		line := strings.TrimSpace(string(step.Type) + " " + step.Value)
		for target := step.Target; target != nil; target = target.Within {
			for _, locator := range target.Locators {
				line += " <" + locator.Value + ">"
			}
			line = strings.TrimSpace(line + " " + target.HasText)
		}
		lines = append(lines, line)
	}
	return strings.TrimPrefix(strings.Join(lines, "; "), "; ")
}

func TestCompose(t *testing.T) {
	ada, open := map[string]string{"name": "Ada"}, func() bool { return true }
	in := func(place Place, step Step) Action { return Action{From: place, Steps: []Step{step}} }
	first, popup := Place{Tab: 1, URL: "https://a.example/"}, Place{Tab: 2, Opener: 1, IsOpen: open}
	for name, c := range map[string]struct {
		actions []Action
		columns map[string]string
		want    string
	}{
		"values":            {did(nil, typed("Ada"), typed("Adam")), ada, "type {{name}} <#f>; type Adam <#f>"},
		"part of a value":   {did(nil, typed(`Dear \Ada, Adam`)), ada, `type Dear \\{{name}}, Adam <#f>`},
		"locators":          {did(nil, click("role", "link:Edit Ada", "css", "#row-1")), ada, "click <link:Edit {{name}}>"},
		"own locators":      {did(nil, own(macro.Step{Type: macro.Click}, "text", "Ada", "css", "#row-1")), ada, "click <{{name}}>"},
		"role with no name": {did(nil, click("id", "#q", "role", "searchbox")), nil, "click <#q> <searchbox>"},
		"before its entry":  {did(nil, click("text", "Ada"), typed("Ada"), click("text", "Ada")), ada, "click <Ada>; type {{name}} <#f>; click <{{name}}>"},
		"row": {
			did(nil, learned(macro.Click, "", Lesson{Row: &Row{Selector: "tr", Cells: []Cell{{"7", "tr", "*[1]//text()"}, {"Ada", "tr", "*[2]//text()"}}, Keys: []string{"7", "Ada"}, Locators: by("text", "Edit")}})), ada,
			`click <Edit> <//tr[*[2]//text()[normalize-space()="{{name}}"]]> {{name}}`,
		},
		"fixed row": {
			did(nil, learned(macro.Click, "", Lesson{Row: &Row{Selector: "li", Keys: []string{"#7", "Bob"}, Locators: by("text", "Edit")}})), nil, "click <Edit> <li> Bob",
		},
		"address": {did(nil, plain(macro.Navigate, "https://a.example/Ada/Adam?Ada=Ada"), typed("x")), ada, "https://a.example/{{name}}/Adam?Ada={{name}}; type x <#f>"},
		"variable in an address": {
			did(macro.Vars{"q": "a&b"}, plain(macro.Navigate, "https://a.example/?q={{q}}"), typed("x")), nil, "https://a.example/?q=a%26b; type x <#f>",
		},
		"variable of another name": {
			did(macro.Vars{"who": "Ada"}, own(macro.Step{Type: macro.Click}, "css", `[title="{{who}}"]`)), ada, `click <[title="{{name}}"]>`,
		},
		"two pages at the start": {
			did(nil, plain(macro.Navigate, "https://a.example/in"), plain(macro.Navigate, "https://a.example/form")), nil, "navigate https://a.example/in; navigate https://a.example/form",
		},
		"popup": {
			[]Action{in(first, click("text", "A")), in(popup, click("text", "B")), in(first, click("text", "C"))}, nil,
			"https://a.example/; click <A>; tab waitForNew; click <B>; tab close; click <C>",
		},
		"popup that closes itself": {
			[]Action{in(first, click("text", "A")), in(Place{Tab: 2, Opener: 1, IsOpen: func() bool { return false }}, click("text", "B")), in(first, click("text", "C"))}, nil,
			"https://a.example/; click <A>; tab waitForNew; click <B>; click <C>",
		},
		"dialogs": {
			[]Action{in(first, click("text", "A")), in(first, plain(macro.Wait, "5")), in(first, plain(macro.Dialog, "accept")), in(first, plain(macro.Dialog, "dismiss"))}, nil,
			"https://a.example/; dialog accept; dialog dismiss; click <A>; wait 5",
		},
		"ordinary word as password": {did(nil, plain(macro.Navigate, "https://a.example/password-check"), secret("password")), nil, "https://a.example/password-check; type {{password}} <#password>"},
		"password like a name":      {did(nil, secret("password2"), secret("password3")), nil, "type {{password}} <#password>; type {{password2}} <#password>"},
	} {
		taught, err := Compose("job", c.actions, c.columns)
		if err != nil {
			t.Errorf("%s: %v", name, err)
		} else if got := summary(taught.Macro); got != c.want || len(taught.Macro.Vars) > 0 {
			t.Errorf("%s: got %s with %v, want %s", name, got, taught.Macro.Vars, c.want)
		}
	}
}

func TestBadColumns(t *testing.T) {
	for _, columns := range []map[string]string{{"a": " "}, {"a": "Bob"}, {"a": "Ada", "b": "Ada"}, {"a}}b": "Ada"}, {"": "Ada"}} {
		if _, err := Compose("job", did(nil, typed("Ada")), columns); !fault.Is(err, fault.InvalidArgument) {
			t.Errorf("%v: got %v", columns, err)
		}
	}
}

func TestTextsReplayAsTheyWereTyped(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"{{", "}}", "{", "}", `\`, `"`, "'", " ", "x", "{{name}}", "Ada", "$row"})
	rapid.Check(t, func(t *rapid.T) {
		text := "." + strings.Join(rapid.SliceOf(pieces).Draw(t, "text"), "")
		taught, err := Compose("job", did(nil, plain(macro.Clipboard, "Ada"), typed(macro.Escape(text)), click("text", text)), map[string]string{"name": "Ada"})
		if err != nil {
			t.Fatal(err)
		}
		for _, template := range []string{taught.Macro.Steps[1].Value, taught.Macro.Steps[2].Target.Locators[0].Value} {
			if got, err := (macro.Scope{Vars: macro.Vars{"name": "Ada"}}).Fill(template); err != nil || got != text {
				t.Fatalf("%s gives %q, %v", template, got, err)
			}
		}
	})
}

func TestNoPasswordIsSaved(t *testing.T) {
	for _, password := range []string{"hunter2", `hunter "2" &{{\!`} {
		template, vars := macro.Escape(password), macro.Vars{"pass": password, "login": map[string]any{"user": "ada", "pw": password}, "all": []any{password}}
		setting := func(value string) Step {
			return own(macro.Step{Type: macro.SetVar, Value: value, Options: macro.Options{Name: "kept"}})
		}
		cases := map[string][]Step{
			"variable": {secret("{{pass}}")}, "field": {secret("{{login.pw}}")}, "function": {secret("{{trim(pass)}}")}, "item": {secret("{{all[0]}}")},
			"set": {setting(template), secret("{{kept}}")}, "set from a variable": {setting("{{pass}}"), secret("{{kept}}")},
			"loop":       {own(macro.Step{Type: macro.ForEach, Value: "all", Options: macro.Options{Name: "one"}}), secret("{{one}}"), plain(macro.EndLoop, "")},
			"not played": {own(macro.Step{Type: macro.Type, Value: template}, "label", "Password")},
		}
		for name, step := range map[string]Step{
			"text": typed("x" + template + "x"), "comment": plain(macro.Comment, password), "pause": plain(macro.Pause, template),
			"label":     own(macro.Step{Type: macro.Reload, Label: "after " + password}),
			"address":   plain(macro.Navigate, "https://a.example/?next=x"+spellings(password)[4]),
			"webhook":   plain(macro.Webhook, "https://a.example/"+spellings(password)[1]),
			"assertion": own(macro.Step{Type: macro.Assert, Value: "valueEquals:_" + template + "0"}, "id", "#f"),
			"locator":   click("text", "Copy "+password), "other locator": click("text", password, "id", "#copy"),
			"row":      learned(macro.Click, "", Lesson{Row: &Row{Selector: "li", Keys: []string{password}, Locators: by("text", "Edit")}}),
			"script":   plain(macro.RunJS, "vars.login"),
			"call":     own(macro.Step{Type: macro.Call, Value: "other", Options: macro.Options{Vars: macro.Vars{"p": template}}}),
			"request":  own(macro.Step{Type: macro.Request, Value: "/in", Options: macro.Options{Headers: map[string]string{"Key": template}, Body: []any{template}}}),
			"question": own(macro.Step{Type: macro.Prompt, Value: "v", Options: macro.Options{Question: template}}),
		} {
			cases[name] = []Step{step, secret(template), step}
		}
		for name, steps := range cases {
			before, _ := json.Marshal(steps)
			taught, err := Compose("job", did(vars, steps...), nil)
			if saved, _ := json.Marshal(taught); err != nil || strings.Contains(string(saved), "hunter") || len(taught.Secrets) == 0 {
				t.Errorf("%s: %s, %v", name, saved, err)
			}
			if after, _ := json.Marshal(steps); string(after) != string(before) {
				t.Errorf("%s: the journal's steps were changed", name)
			}
		}
	}
}

func TestAPasswordThatIsHandedToACallIsNotSaved(t *testing.T) {
	call := func(vars macro.Vars) Step {
		return own(macro.Step{Type: macro.Call, Value: "login", Options: macro.Options{Vars: vars}})
	}
	for _, actions := range [][]Action{
		did(macro.Vars{"userPassword": "hunter2"}, call(nil)),
		did(nil, call(macro.Vars{"pwd": "hunter"})),
		did(macro.Vars{"p": "hunter2"}, call(macro.Vars{"password": "{{p}}"})),
	} {
		taught, err := Compose("job", actions, nil)
		if saved, _ := json.Marshal(taught); err != nil || strings.Contains(string(saved), "hunter") || len(taught.Secrets) == 0 {
			t.Errorf("got %s, %v", saved, err)
		}
	}
}

func TestAScriptThatSpellsAPasswordIsRefused(t *testing.T) {
	if _, err := Compose("job", did(nil, secret("hunter2"), plain(macro.RunJS, "hunter2")), nil); !fault.Is(err, fault.Forbidden) || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("got %v", err)
	}
	if taught, err := Compose("job", did(nil, secret("admin"), plain(macro.RunJS, "admin")), nil); err != nil || len(taught.Warnings) != 1 {
		t.Errorf("an ordinary word gives %q, %v", taught.Warnings, err)
	}
}

func TestOnlyTheSecretsThatAreUsedAreAskedFor(t *testing.T) {
	taught, err := Compose("job", did(macro.Vars{"pass": "hunter2", "name": "Bob"}, typed("ada"), secret("{{pass}}")), map[string]string{"username": "ada"})
	if err != nil || !slices.Equal(taught.Secrets, []string{"password"}) || len(taught.Macro.Vars) > 0 {
		t.Errorf("got %+v, %v", taught, err)
	}
}

func TestJournal(t *testing.T) {
	var journal Journal
	want := func(from int, want string) {
		t.Helper()
		got := ""
		if err := journal.Save(from, func(actions []Action) error {
			taught, err := Compose("job", actions, nil)
			if err == nil {
				got = summary(taught.Macro)
			}
			return err
		}); err != nil {
			got = string(fault.From(err).Code)
		}
		if got != want {
			t.Errorf("from %d: got %s, want %s", from, got, want)
		}
	}
	want(0, "NOT_FOUND")
	journal.Add(did(nil, secret("hunter2"))[0])
	want(0, "type {{password}} <#password>")
	number := journal.Add(Action{})
	want(0, "NOT_FOUND")
	journal.Fill(number, did(nil, typed("b"))[0])
	want(0, "type b <#f>")
	want(0, "type b <#f>")
	want(1, "type {{password}} <#password>; type b <#f>")
	want(3, "INVALID_ARGUMENT")
	want(journal.Add(did(nil, typed("it is hunter2"))[0]), "type it is {{password}} <#f>")
	for range MaxActions {
		number = journal.Add(did(nil, typed("c"))[0])
	}
	want(3, "LIMIT_EXCEEDED")
	want(number, "type c <#f>")
	want(journal.Add(did(nil, typed("still hunter2"))[0]), "type still {{password}} <#f>")
}
