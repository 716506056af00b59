package macro

import (
	"bytes"
	"encoding/json"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"rote/internal/fault"
)

// refused reports whether there is an error, which must be one that blames the input, in a message of bounded size.
func refused(t *testing.T, err error) bool {
	t.Helper()
	if err != nil && (!fault.Is(err, fault.InvalidArgument, fault.LimitExceeded, fault.Forbidden) || err.Error() == "" || len(err.Error()) > 64<<10) {
		t.Fatalf("the refusal is %s: %.500q", fault.From(err).Code, err)
	}
	return err != nil
}

func holding(value string) Scope {
	return Scope{Vars: Vars{"v": value, "list": []any{"a", value}}, Row: 1, Index: 1, Now: time.Unix(1e9, 0)}
}

// FuzzMacro holds that what is accepted can be saved, and is then read back as the same.
func FuzzMacro(f *testing.F) {
	for _, stepType := range StepTypes() {
		f.Add([]byte(withSteps(`{"type": "` + string(stepType) + `", "value": "v", ` + aim + `}`)))
	}
	f.Add([]byte(`{"name": "M", "startUrl": "http://a.test/{{v}}", "vars": {"v": [1, {"a": null}]}, "dataSource": {"type": "inline", "columns": ["a"], "rows": [["1"]], "key": "a"},
		"steps": [{"type": "if", "value": "{{a}} > 1"}, {"type": "loop", "value": "2"}, {"type": "break"}, {"type": "endLoop"}, {"type": "else"},
		{"type": "assert", "value": "textMatches:^a", "options": {"timeoutMs": 5, "soft": true}}, {"type": "endIf"}]}`))
	f.Add([]byte(withSteps(`{"type": "request", "value": "/a", "options": {"method": "PUT", "headers": {"A": "{{secret.b}}"}, "body": {"c": [1.50, "{{d}}"]}, "status": 201}}`)))
	f.Fuzz(func(t *testing.T, source []byte) {
		m, err := Parse(source)
		if refused(t, err) {
			return
		}
		saved, err := json.Marshal(m)
		if err != nil {
			t.Fatalf("it cannot be saved: %v", err)
		}
		if again, _ := json.Marshal(mustParse(t, string(saved))); !bytes.Equal(saved, again) {
			t.Fatalf("it was saved as\n%s\nand then as\n%s", saved, again)
		}
		for at, partner := range Blocks(m.Steps) {
			if partner >= len(m.Steps) {
				t.Fatalf("step %d leads to step %d of %d", at, partner, len(m.Steps))
			}
		}
		refused(t, CheckVariables(m, nil, func(string) (*Macro, error) { return m, nil }))
	})
}

// FuzzTemplate holds that a value is never read as a template, and that Escape protects any text.
func FuzzTemplate(f *testing.F) {
	for _, source := range []string{`a {{v}} \{{v}} \\{{{v}}}`, `{{upper(trim(v))}}`, `{{list[1]}} {{["v"]}}`, `{{replace(v, "}}", '\'')}}`, `{{item(list, 2)}} {{$row}}`} {
		f.Add(source, "{{v}}")
	}
	f.Add("{{random(v)}}", "555")
	for _, name := range functionNames() {
		f.Add("{{"+name+"(v)}}", "1.5")
		f.Add("{{"+name+"(v, 2)}}", "2024-02-29")
		f.Add("{{"+name+"(v, '1', 2)}}", "a,b")
	}
	f.Fuzz(func(t *testing.T, source, value string) {
		scope := holding(value)
		if got, err := scope.Fill(Escape(source)); err != nil || got != source {
			t.Fatalf("escaped, it fills to %q, %v", got, err)
		}
		_, flaw := Parts(source)
		filled, err := scope.Fill(source)
		if refused(t, err) {
			return
		}
		if literal, isLiteral := Literal(source); flaw != nil || (isLiteral && literal != filled) {
			t.Fatalf("it fills to %q, but reads as %q, %v", filled, literal, flaw)
		}
		if strings.Contains(source, "random") || strings.Contains(source, "$uuid") {
			return // These fill differently each time.
		}
		if got, err := scope.Fill("{{v}} " + source); err != nil || got != value+" "+filled {
			t.Fatalf("after a value it fills to %q, %v; alone to %q", got, err, filled)
		}
	})
}

// FuzzCondition holds that no value changes an operator, and that of two opposite conditions exactly one holds.
func FuzzCondition(f *testing.F) {
	for _, operator := range operatorTable {
		f.Add("{{v}} "+operator.name+" 1", "1.0")
	}
	f.Add(`"a == b" != '{{upper(v)}}'`, "a == b")
	f.Add("js: vars.v > 1", "")
	f.Fuzz(func(t *testing.T, source, value string) {
		scope := holding(value)
		holds := func(source string) (holds, isSound bool) {
			c, err := ParseCondition(source)
			if err == nil {
				holds, err = c.Holds(scope)
			}
			return holds, !refused(t, err)
		}
		holds(source)
		if same, isSound := holds("{{v}} == {{list[1]}}"); !same || !isSound {
			t.Fatal("the value differs from itself")
		}
		scope.Vars["w"] = source
		for one, opposite := range map[string]string{"{{v}} == {{w}}": "{{w}} != {{v}}", "{{v}} < {{w}}": "{{w}} <= {{v}}", "{{v}} empty": "{{v}} notEmpty"} {
			first, isSound := holds(one)
			if second, isSoundToo := holds(opposite); isSound != isSoundToo || (isSound && first == second) {
				t.Fatalf("%s is %v, and %s is %v", one, first, opposite, second)
			}
		}
	})
}

var (
	cssText   = regexp.MustCompile(`(?s)"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|(?:\\[0-9a-fA-F]{1,6} ?|\\.|[\w-]|[^\x00-\x7f])+`)
	xpathText = regexp.MustCompile(`concat\('[^']*'(?:, "'", '[^']*')+\)|"[^"]*"|'[^']*'|[0-9]+(?:\.[0-9]+)?`)
)

// FuzzLocator holds that a selector has the same structure whatever the value in it.
func FuzzLocator(f *testing.F) {
	for _, source := range []string{`a[b="{{v}}"] > .c-{{v}}:nth-child({{v}})`, `#{{v}}, [a='x{{v}}']`, `//a[.="{{v}}"][{{v}}]/b[contains(@c, {{v}})]`, `{{v}}`} {
		f.Add(source, `"'] , *`)
		f.Add(source, "2")
	}
	f.Fuzz(func(t *testing.T, source, value string) {
		if !utf8.ValidString(source) || !utf8.ValidString(value) {
			return
		}
		for _, kind := range LocatorKinds() {
			raw, _ := json.Marshal(Target{Locators: []Locator{{Kind: kind, Value: source}}})
			target, err := ParseTarget(raw)
			if refused(t, err) {
				continue
			}
			plain, plainErr := holding("7").FillTarget(target)
			filled, err := holding(value).FillTarget(target)
			if refused(t, plainErr) || refused(t, err) || !filled.Locators[0].IsSelector() {
				continue
			}
			text := map[bool]*regexp.Regexp{true: xpathText, false: cssText}[kind == ByXPath]
			if want, got := plain.Locators[0].Value, filled.Locators[0].Value; text.ReplaceAllString(want, "x") != text.ReplaceAllString(got, "x") {
				t.Fatalf("the %s is %q with a plain value, and %q with this one", kind, want, got)
			}
		}
	})
}

// FuzzURL holds that a value stays in its part of an address.
func FuzzURL(f *testing.F) {
	f.Add("../@b.test/?c=d#e")
	f.Add("a b&c=%2e")
	f.Fuzz(func(t *testing.T, value string) {
		filled, err := holding(value).FillURL("http://a.test/base/{{v}}?q={{v}}")
		if refused(t, err) || !utf8.ValidString(value) {
			return
		}
		address, err := url.Parse(filled)
		if err != nil || address.Host != "a.test" || address.Fragment != "" || address.Path != "/base/"+value || strings.Contains(address.Path+"/", "/../") ||
			len(address.Query()) != 1 || address.Query().Get("q") != value {
			t.Fatalf("it fills to %q, %v", filled, err)
		}
	})
}
