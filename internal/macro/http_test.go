package macro

import (
	"encoding/json"
	"fmt"
	"net/url"
	"reflect"
	"testing"

	"pgregory.net/rapid"

	"rote/internal/fault"
)

func requestWith(options string) string {
	return `{"type": "request", "value": "/a", "options": {` + options + `}}`
}

func TestBadRequestsMocksAndAssertionsAreRefused(t *testing.T) {
	for step, words := range map[string]string{
		requestWith(`"method": "POTS"`):                                             `did you mean "POST"?`,
		requestWith(`"method": "get", "body": "a"`):                                 "a GET request has no body",
		requestWith(`"status": "fail"`):                                             "options.status must be",
		requestWith(`"headers": {"A B": "c"}`):                                      "name of a header",
		requestWith(`"headers": {"A": "b\r\nC: d"}`):                                "line break",
		requestWith(`"headers": {"A": "1", "a": "2"}`):                              "twice",
		requestWith(`"headers": {"host": "b.example"}`):                             "sets the header host itself",
		requestWith(`"body": {"a": ["{{b"]}`):                                       "never closed",
		`{"type": "request", "value": "file:///a"}`:                                 "http:// or https://",
		`{"type": "mock", "value": "api/leads"}`:                                    "must begin with",
		`{"type": "mock", "value": "/a", "options": {"status": "4xx"}}`:             "options.status must be",
		`{"type": "viewport", "value": "0x500"}`:                                    "such as 390x844",
		`{"type": "assert", "value": "textMatches:(?=a)"}`:                          "no lookaround",
		`{"type": "assert", "value": "textNotContains:a"}`:                          `did you mean "notTextContains"?`,
		`{"type": "assert", "value": "notTextEquals:a"}`:                            "assert notTextEquals needs a target",
		`{"type": "assert", "value": "that:1 == 1"}`:                                "tests a variable",
		`{"type": "assert", "value": "attrEquals:a", ` + aim + `}`:                  "needs options.attr",
		`{"type": "assert", "value": "urlContains:a", "options": {"attr": "href"}}`: "does not read options.attr",
	} {
		_, err := Parse([]byte(withSteps(step)))
		wantFault(t, err, fault.InvalidArgument, words)
	}
	for _, step := range []string{`{"type": "request", "value": "/a?key={{secret.k}}"}`, `{"type": "mock", "value": "/a", "options": {"body": ["{{secret.k}}"]}}`} {
		_, err := Parse([]byte(withSteps(step)))
		wantFault(t, err, fault.Forbidden, "secret.k")
	}
}

func TestBodies(t *testing.T) {
	scope := Scope{Vars: Vars{"s": `a"&<`, "n": "5", "o": map[string]any{"k": "{{v}}"}}}
	const form = `"headers": {"content-type": "application/x-www-form-urlencoded"}, `
	for options, want := range map[string]string{
		`"body": {"a": "{{o}}", "b": ["x{{s}}", "{{n}}", 1.50, null]}`: `application/json {"a":{"k":"{{v}}"},"b":["xa\"&<","5",1.50,null]}`,
		`"body": "{\"a\": \"\\\"{{s}}\", \"b\": {{s}}, \"c\": {{n}}}"`: `application/json {"a": "\"a\"&<", "b": "a\"&<", "c": 5}`,
		`"body": "{{o}}"`: `application/json {"k":"{{v}}"}`,
		`"body": "{{s}}"`: `text/plain; charset=utf-8 a"&<`,
		`"headers": {"Content-Type": "text/xml"}, "body": "<a>{{s}}</a>"`: `text/xml <a>a&#34;&amp;&lt;</a>`,
		form + `"body": "a={{s}}&b=2"`:                                    `application/x-www-form-urlencoded a=a%22%26%3C&b=2`,
		form + `"body": {"a": [1, "{{n}}"]}`:                              `application/x-www-form-urlencoded a=1&a=5`,
		form + `"body": "{{o}}"`:                                          `application/x-www-form-urlencoded k=%7B%7Bv%7D%7D`,
	} {
		m, err := scope.FillMessage(mustParse(t, withSteps(requestWith(options))).Steps[0].Options)
		wantText(t, m.Headers[contentType].Plain()+" "+m.Body.Plain(), err, want)
	}
	_, err := Scope{Vars: Vars{"v": "a\nB: c"}}.FillMessage(Options{Headers: map[string]string{"A": "{{v}}"}})
	wantFault(t, err, fault.InvalidArgument, "line break")
}

func TestNoValueChangesTheStructureOfABodyOrAPattern(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		value := rapid.String().Draw(t, "value")
		scope := Scope{Vars: Vars{"v": value}}
		for _, body := range []any{`{"a": "<{{v}}>"}`, map[string]any{"a": "<{{v}}>"}} {
			var got map[string]any
			if m, err := scope.FillMessage(Options{Body: body}); err != nil || json.Unmarshal([]byte(m.Body.Plain()), &got) != nil || !reflect.DeepEqual(got, map[string]any{"a": "<" + value + ">"}) {
				t.Fatalf("%v gave %q, %v", body, m.Body.Plain(), err)
			}
		}
		m, _ := scope.FillMessage(Options{Body: "a={{v}}", Headers: map[string]string{contentType: "application/x-www-form-urlencoded"}})
		if got, err := url.ParseQuery(m.Body.Plain()); err != nil || !reflect.DeepEqual(got, url.Values{"a": {value}}) {
			t.Fatalf("the form is %q", m.Body.Plain())
		}
		filled, _ := scope.FillAssertion(Assertion{Kind: AssertTextMatches, Arg: "^<{{v}}{2}>$"})
		if pattern, err := CompilePattern(filled.Arg); err != nil || !pattern.MatchString("<"+value+value+">") || pattern.MatchString("<"+value+value+"x>") {
			t.Fatalf("the pattern is %q, %v", filled.Arg, err)
		}
	})
}

func TestMockPatterns(t *testing.T) {
	for _, c := range []struct{ pattern, hit, miss string }{
		{"/api/rates", "https://a.example/api/rates?x=1#y", "https://a.example/v2/api/rates"},
		{"/api/rates?base=EUR*", "http://a.example/api/rates?base=EUR&x", "http://a.example/api/rates?base=USD"},
		{"https://*.Pay.example:443/*", "https://eu.pay.example/a/b", "https://b.example/.pay.example/a"},
		{"https://pay.example", "https://pay.example/", "https://pay.example.org/"},
		{"**/rates.json", "https://a.example/v1/rates.json", "https://a.example/?to=/rates.json"},
		{"/files/{{name}}", "https://a.example/files/%C3%A9%20*", "https://a.example/files/%C3%A9%20x"},
	} {
		p, err := Scope{Vars: Vars{"name": "é *"}}.FillURLPattern(c.pattern)
		if err != nil {
			t.Fatal(err)
		}
		wantText(t, fmt.Sprint(c.pattern, " ", p.Matches(c.hit), p.Matches(c.miss)), nil, c.pattern+" true false")
	}
}
