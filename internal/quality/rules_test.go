package quality

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"rote/internal/macro"
	"rote/internal/suite"
)

// flawed holds, for each rule, commands that break it and no other. sound ones only look as if they did.
var (
	flawed = map[*rule][]string{
		fixedWait: {"wait || 200", "runJs || await new Promise((done) => setTimeout(done, 500))"},
		positionalLocator: {
			"click | css=tr:nth-child(2) a", "click | css=li:last-child", "click | xpath=(//button)[3]", "click | xpath=/html/body/div/button", "click | css=#app > div > div > button",
		},
		generatedLocator: {
			"click | id=#ember412", `click | css=#\:r1f\:`, "click | id=:r3:", "click | css=button.css-1x9fz2k", "click | css=.sc-bdVaJa", "click | id=#input-48213",
			"click | css=.Button_primary__3xK9a", `click | xpath=//*[@id="mui-7"]`, "click | id=#btn-8f3a2c1d",
		},
		literalPassword: {
			`type | css=input[type="password"] | Quokka-7`, `request || /api | "headers": {"Authorization": "Bearer Quokka-7"}`, `request || /login | "body": {"user": {"password": "Quokka-7"}}`,
			`request || /login | "body": "user=a&password=Quokka-7"`, `setVar || Quokka-7 | "name": "adminPassword"`, "navigate || /in?api_key=Quokka-7",
			`call || Greet | "vars": {"who": "a", "password": "Quokka-7"}`, "type | name=pwd | badger99",
		},
		plainPassword: {"type | label=Password | {{user}}"},
		literalURL: {
			"navigate || https://CRM.example:443/app/leads", "request || http://localhost:3000/api", "navigate || https://id.example/", "navigate || https://admin.staging.example/",
			"assert || urlContains:https://crm.example/app", "mock || https://crm.example/api/*",
		},
		undefinedVariable: {"type | label=Name | {{surname}}", "click | text={{upper(row.name)}}", "call || Greet", "type | label=Code | {{secret.code}}", `request || /a | "body": ["{{who}}"]`},
		cannotRun:         {"pause", "call || Gone", "assert || textContains:{{password}}"},
		vacuousAssertion:  {"assert | css=body", "assert || urlContains:/", "assert || textMatches:.*", `assert | text=Saved | exists | "optional": true`},
	}
	sound = []string{
		"click | id=#save", "click | css=form.lead > button.primary", "click | id=#address2", "click | id=#report-2031", "click | css=.col-md-12 .icon-24x24", "click | id=#error404",
		"click | id=#material-1", "click | id=#extra2", `click | css=a[href="/doc.a1b2c3#x12345"]`, "click | testid=row-48213", "click | text=Top [1]", `click | xpath=//a[.="[1]"]`,
		"click | css=li:nth-child({{lead}})", "click | id=#lead-{{lead}}", "extractList | css=td:nth-child(2) | names",
		"type | label=Password | wrong-password", "type | label=Password |", "type | label=New password | Pw-{{$random}}", "type | label=Password hint | my cat",
		"type | css=#password-reset input.email | a@b.example", "type | label=Passenger | Ada", "type | label=Code | {{totp(password)}}", "type | label=Password | {{secret.password}}",
		`request || /api | "headers": {"Authorization": "Bearer {{password}}"}, "body": {"passwordExpires": true}`, `call || Greet | "vars": {"who": "{{user}}"}`,
		"navigate || https://docs.partner.example/help", "navigate || {{user}}/admin", "mock || https://pay.test.example/*", "assert | css=#total | textMatches:.+",
		"waitFor | text=Saved", "runJs || setTimeout(close, 5)",
	}
)

func TestAWellWrittenTestScores100(t *testing.T) {
	expect(t, "as it is", good(), "")
	for _, line := range sound {
		expect(t, line, withStep(suite.Step{Action: "Go on", Commands: cmds(line)}), "")
	}
}

func TestEachFlawedCommandIsFoundOnce(t *testing.T) {
	for kind, lines := range flawed {
		for _, line := range lines {
			expect(t, line, withStep(suite.Step{Action: "Go on", Commands: cmds("reload", line)}), kind.name+" 4.2")
		}
	}
}

func TestRulesOnWholeSteps(t *testing.T) {
	nth := cmd("click | role=button:Edit")
	nth.Target.Nth = new(1)
	cell := cmd("assert | css=td:nth-child(3) | textEquals:Team")
	cell.Target.Within = &macro.Target{Locators: cmd("click | css=tr").Target.Locators, HasText: "Ada"}
	fallback := cmd("click | role=button:Edit")
	fallback.Target.Locators = append(fallback.Target.Locators, macro.Locator{Kind: macro.ByXPath, Value: "//tr[2]/td[1]"})
	for _, c := range []struct {
		suite.Step
		want string
	}{
		{suite.Step{Action: "By hand", Expected: "Fine", Commands: cmds("comment || later")}, "step-not-automated 4.0"},
		{suite.Step{Action: "Send", Expected: "Sent", Commands: cmds("click | text=Send")}, "unchecked-expected 4.0"},
		{suite.Step{Action: "Check first", Expected: "Sent", Commands: cmds("assert | text=Send", "click | text=Send")}, "unchecked-expected 4.0"},
		{suite.Step{Action: "Check, then close", Expected: "Sent", Commands: cmds("click | text=Send", "assert | text=Sent", "click | text=Close")}, ""},
		{suite.Step{Action: "Check in an action", Expected: "Hello", Commands: cmds("reload", `call || Greet | "vars": {"who": "Ada"}`)}, ""},
		{suite.Step{Action: "Check a status", Expected: "Gone", Commands: cmds(`request || /api/1 | "status": 404`)}, ""},
		{suite.Step{Action: "Pick by number", Commands: []macro.Step{nth, cell, fallback}}, "positional-locator 4.1"},
		{suite.Step{Action: "Sort by name", Commands: cmds("assert | css=tr:first-child | textContains:Ada")}, ""},
		{suite.Step{Action: "Call twice", Commands: cmds("call || Doze", "call || Doze")}, "fixed-wait 4.2 Doze"},
		{suite.Step{Action: "Call in a circle", Commands: cmds("call || Loop")}, "cannot-run 0.0"},
		{suite.Step{Action: "Use too early", Commands: cmds("type | label=A | {{id}}", "extract | css=#id | id")}, "undefined-variable 4.1"},
		{suite.Step{Action: "Sign in", Commands: cmds(login...)}, "inline-login 4.2"},
		{suite.Step{Action: "Try an incorrect password", Commands: cmds("type | label=Password | 12345678", login[2])}, ""},
		{suite.Step{Action: "Make a user", Commands: cmds(login[1], "click | role=button:Create account")}, ""},
	} {
		expect(t, c.Action, withStep(c.Step), c.want)
	}
}

func TestRulesOnWholeTests(t *testing.T) {
	only := func(title string, lines ...string) Input {
		in := good()
		in.Case.Test, in.Case.Cleanups = suite.Test{Title: title, Steps: []suite.Step{{Action: "Do it", Commands: cmds(lines...)}}}, nil
		return in
	}
	welcomed := slices.Concat(login, []string{"assert || textContains:Welcome"})
	expect(t, "no assertion", only("A", `request || /seed | "status": 200`, "click | text=Save"), "no-assertion 0.0")
	expect(t, "an API's status", only("A", "click | text=Save", `request || /api/1 | "status": 200`), "")
	expect(t, "manual", only("A"), "no-assertion 0.0, step-not-automated 1.0")
	expect(t, "empty", Input{}, "no-assertion 0.0, step-not-automated 0.0")
	expect(t, "bare absence", only("A", "click | text=Save", "assert | text=Error | notExists"), "only-absence 1.2")
	expect(t, "absence of what was there", only("A", "click | role=button:Ada", "assert | text=Ada | notExists"), "")
	expect(t, "a test of the login", only("Signing in works", welcomed...), "")
	expect(t, "a login and more", only("Log in and add", append(welcomed, "click | text=New", "type | label=A | a", "click | text=Save")...), "inline-login 1.2")

	in := only("A", "navigate || https://shop.example/", "assert | text=Shop")
	in.Case.Preconditions, in.Environments = nil, nil
	expect(t, "the first page, with no environment", in, "literal-environment-url 1.1")

	in, twin := good(), good().Case.Test
	twin.Steps[1].Commands[1].Label, twin.Steps[1].Commands[1].Options.TimeoutMs = "Name it", 50
	twin.Steps = []suite.Step{{Action: "All", Commands: slices.Concat(twin.Steps[0].Commands, twin.Steps[1].Commands, twin.Steps[2].Commands)}}
	in.Others = []Other{{"t1", "Itself", Likeness(in.Case.Test)}, {"t2", "Twin", Likeness(twin)}, {"t3", "Other", Likeness(withStep(suite.Step{Action: "More"}).Case.Test)}}
	expect(t, "a twin", in, "duplicate-test 0.0")

	in = good()
	in.Proof = &suite.Proof{
		Unnoticed: []suite.Omission{{Place: suite.Place{Step: 2, Command: 2}, Label: "Type"}}, Unclear: []suite.Omission{{Place: suite.Place{Step: 3, Command: 1}}},
	}
	expect(t, "a proof", in, "unnoticed-command 2.2")
}

func TestHistory(t *testing.T) {
	// Newest first. A capital is in another environment, and o is a failure of an older version.
	outcomes := map[rune]Outcome{
		'p': {Status: suite.Passed, Version: 2}, 'f': {Status: suite.Failed, Version: 2}, 'r': {Status: suite.Passed, Flaky: true, Version: 2},
		'b': {Status: suite.Blocked, Version: 2}, 'F': {Status: suite.Failed, Version: 2, Environment: "b"}, 'o': {Status: suite.Failed, Version: 1},
	}
	for history, isFlaky := range map[string]bool{
		"ppp": false, "ppff": false, "fpp": false, "pbp": false, "pFpF": false, "popo": false, "pppppppppprfp": false, "pfp": true, "ppr": true, "ppppppppprfp": true,
	} {
		in := good()
		for _, letter := range history {
			in.History = append(in.History, outcomes[letter])
		}
		expect(t, history, in, map[bool]string{true: "flaky-history 0.0"}[isFlaky])
	}
}

func TestTheManualHasEachRuleAndItsWeight(t *testing.T) {
	manual, err := os.ReadFile("../../docs/quality.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, kind := range rules {
		if row := fmt.Sprintf("| `%s` | %s | %d | %d |", kind.name, kind.severity, kind.weight, kind.again); !strings.Contains(string(manual), row) {
			t.Errorf("docs/quality.md lacks %s", row)
		}
	}
}
