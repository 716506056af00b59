package macro

import (
	"encoding/json"
	"net/url"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"rote/internal/fault"
)

func fillOne(kind LocatorKind, source, x string) (string, error) {
	filled, err := Scope{Vars: Vars{"x": x}}.FillTarget(&Target{Locators: []Locator{{Kind: kind, Value: source}}})
	if err != nil {
		return "", err
	}
	return filled.Locators[0].Value, nil
}

func TestFillTargetKeepsValuesAsData(t *testing.T) {
	for _, test := range []struct {
		kind            LocatorKind
		source, x, want string
	}{
		{ByCSS, `[title="{{x}}"]`, `a"], [b='\`, `[title="a\"], [b=\'\\"]`},
		{ByCSS, `[title='{{x}}']`, "a\nb", `[title='a\a b']`},
		{ByCSS, `.{{x}}`, "a, b", `.a\,\ b`},
		{ByCSS, `#{{x}}`, "12", `#\31 2`},
		{ByCSS, `li:nth-child({{x}})`, " 3", `li:nth-child(3)`},
		{ByCSS, `li:nth-child({{x}})`, "2n", "error: must be a whole number"},
		{ByCSS, `li{{x}}`, "", "error: is empty"},
		{ByCSS, `[a="\\{{x}}"]`, `"`, "error: follows a backslash"},
		{ByID, "email", "", "#email"},
		{ByID, "#user.name", "", `[id="user.name"]`},
		{ByID, "#form > input", "", "#form > input"},
		{ByID, "#{{x}}", "a > b", `[id="a > b"]`},
		{ByName, "user[email]", "", `[name="user[email]"]`},
		{ByName, "{{x}}", `[name="a"]`, `[name="[name=\"a\"]"]`},
		{ByAria, `[aria-label="Edit {{x}}"]`, `O'Neil`, `[aria-label="Edit O\'Neil"]`},
		{ByTestID, "go", "", `[data-testid="go"], [data-test-id="go"], [data-test="go"], [data-cy="go"], [data-qa="go"]`},
		{ByXPath, `//a[.='{{x}}']`, "O'Neil", `//a[.="O'Neil"]`},
		{ByXPath, `//a[.="to {{x}}"]`, `' or "`, `//a[.=concat('to ', "'", ' or "')]`},
		{ByXPath, `//a[@id={{x}}]`, "a or true()", `//a[@id='a or true()']`},
		{ByXPath, `//td[contains(., {{x}})]`, "1.50", `//td[contains(., '1.50')]`},
		{ByXPath, `//tr[{{x}}]`, "2", `//tr[2]`},
		{ByXPath, `//tr[({{x}})]`, "2", `//tr[(2)]`},
		{ByXPath, `//tr[ {{x}} ]`, "last()", "error: stands for a position"},
		{ByXPath, `//tr[({{x}})]`, "any", "error: stands for a position"},
		{ByXPath, `//a[contains(., '{{x}}')]`, "", "error: could match any element"},
		{ByRole, "Button: {{x}}", "a:b", "button:a:b"},
		{ByRole, "button:{{x}}", " ", "error: could match any element"},
		{ByText, "{{x}}", `"a" {{b}}`, `"a" {{b}}`},
		{ByLabel, "{{x}}", "", `error: label "{{x}}": it is blank`},
	} {
		t.Run(test.source+" "+test.x, func(t *testing.T) {
			got, err := fillOne(test.kind, test.source, test.x)
			wantText(t, got, err, test.want)
		})
	}
}

func TestFillTargetFillsACopyThroughout(t *testing.T) {
	target := mustParse(t, withSteps(clickOn(`{"locators": [{"kind": "text", "value": "Edit"}], "nth": 1, "within":
		{"hasText": "{{x}}", "locators": [{"kind": "css", "value": "tr"}, {"kind": "role", "value": "row", "frame": ["#{{x}}"]}]}}`))).Steps[0].Target
	before, _ := json.Marshal(target)
	filled, err := Scope{Vars: Vars{"x": "a b"}}.FillTarget(target)
	wantText(t, Text(filled), err, `{"locators":[{"kind":"text","value":"Edit"}],"nth":1,"within":{"locators":[`+
		`{"kind":"css","value":"tr","frame":["#a\\ b"]},{"kind":"role","value":"row","frame":["#a\\ b"]}],"hasText":"a b"}}`)
	wantText(t, Text(target), nil, string(before))
	wantText(t, target.String(), nil, `text "Edit" (nth 1) within css "tr" having "{{x}}" in frame "#{{x}}"`)

	_, err = Scope{Vars: Vars{"x": " "}}.FillTarget(target)
	wantFault(t, err, fault.InvalidArgument, "hasText")
	if filled, err := (Scope{}).FillTarget(nil); filled != nil || err != nil {
		t.Errorf("no target gave %v, %v", filled, err)
	}
}

func TestFillURL(t *testing.T) {
	for _, test := range [][3]string{
		{"{{x}}", " https://a.example/b?c=d e ", "https://a.example/b?c=d e"},
		{"{{x}}/new", "http://a.example:81", "http://a.example:81/new"},
		{"https://{{x}}.a.example/", "eu", "https://eu.a.example/"},
		{"http://a.example:{{x}}/{{x}}", "81", "http://a.example:81/81"},
		{"https://a.example/{{x}}", `a b/c?d#e\é`, "https://a.example/a%20b/c%3Fd%23e%5C%C3%A9"},
		{"https://a.example/{{urlencode(x)}}?q={{urlencode(x)}}", "a/b c", "https://a.example/a%2Fb%20c?q=a%2Fb%20c"},
		{"https://a.example/?q={{x}}#{{x}}", "a&b=c+d", "https://a.example/?q=a%26b%3Dc%2Bd#a%26b%3Dc%2Bd"},
		{"https://a.example/b/../{{x}}", "c", "https://a.example/b/../c"},
		{"https://a.example/b/{{x}}", "../admin", `error: brings ".."`},
		{"https://{{x}}.a.example/", "b.example/", "error: stands in the URL's host"},
		{"https://a.example{{x}}", "@b.example", "error: stands in the URL's host"},
		{"https://{{x}}/b", "", "error: is empty"},
		{"/{{x}}", "/b.example", "error: into a host"},
		{"{{x}}/new", "", "error: the URL begins with it"},
	} {
		t.Run(test[0]+" "+test[1], func(t *testing.T) {
			got, err := Scope{Vars: Vars{"x": test[1]}}.FillURL(test[0])
			wantText(t, got, err, test[2])
		})
	}
}

func TestValuesArriveWholeInTheirPartOfAURL(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		x := rapid.OneOf(rapid.String(), madeOf("/", "?", "#", "&", "=", "%", "%2F", "+", " ", ".", "@", `\`, "é")).Draw(t, "x")
		filled, err := Scope{Vars: Vars{"x": x}}.FillURL("https://a.example/p/{{x}}?q={{x}}&r=1")
		if climbs := strings.Contains("/"+x+"/", "/../"); climbs || err != nil {
			if err == nil || !strings.Contains(x, "..") {
				t.Fatalf("got %q, %v", filled, err)
			}
			return
		}
		u, err := url.Parse(filled)
		if err != nil || u.Host != "a.example" || u.Path != "/p/"+x || u.Query().Get("q") != x || len(u.Query()) != 2 || u.Fragment != "" {
			t.Fatalf("got %q, %v", filled, err)
		}
	})
}
