package macro

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"testing"
	"time"

	"rote/internal/fault"
)

func withFields(fields string) string { return `{"steps": [{"type": "back"}], ` + fields + `}` }

const asserts = `{"type": "assert", "value": "textContains:{{email}}"}`

func TestParseRefusesBadSections(t *testing.T) {
	for fields, want := range map[string]string{
		`"confirm": [` + asserts + `, {"type": "click"}]`: "confirm step 2: click needs a target",
		`"confirm": [{"type": "reload"}]`:                 "confirm needs an assert",
		`"signIn": [{"type": "loop", "value": 1}]`:        "signIn step 1: this loop is never closed",
		`"signIn": {}`:                            "signIn must be a list",
		`"signedOutWhen": "*"`:                    "would match every page",
		`"signedOutWhen": {"url": "a", "nth": 1}`: "not both",
		`"signedOutWhen": {"locators": []}`:       "signedOutWhen needs at least one locator",
		`"signedOutWhen": true`:                   "must be a target or",

		`"triggers": [1, {"type": "schedule"}]`:                                         `trigger 2: a schedule needs "cron"`,
		`"triggers": [{"type": "schedule", "cron": "61 * * * *"}]`:                      "above maximum",
		`"triggers": [{"type": "schedule", "cron": "TZ=UTC"}]`:                          "names a time zone",
		`"triggers": [{"type": "schedule", "cron": "0 0 30 2 *"}]`:                      "never fires",
		`"triggers": [{"type": "schedule", "cron": "@daily", "timeZone": "Mars/Base"}]`: "is not known",
		`"triggers": [{"type": "schedule", "cron": "@daily", "tz": "UTC"}]`:             `did you mean "timeZone"?`,
		`"triggers": [{"type": "schedule", "cron": ", * * * *"}]`:                       "bad minute",
		`"triggers": [{"type": "visit"}]`:                                               `needs a "url"`,
		`"triggers": [{"type": "visit", "url": "a.example/*", "webhook": "x"}]`:         "webhook: ",
	} {
		t.Run(fields, func(t *testing.T) {
			_, err := Parse([]byte(withFields(fields)))
			wantFault(t, err, fault.InvalidArgument, want)
		})
	}
}

func TestMacrosSurviveBeingStored(t *testing.T) {
	texts := goodMacros(t)
	texts["target"] = withFields(`"signedOutWhen": {"locators": [{"kind": "id", "value": "#login"}], "nth": 0}, "dataSource": {"path": "a", "columns": ["", "id"]}`)
	for name, text := range texts {
		m, read := mustParse(t, text), &Macro{}
		saved, _ := json.Marshal(m)
		if err := unmarshal(saved, read); err != nil {
			t.Fatal(err)
		}
		again := mustParse(t, string(saved))
		if !reflect.DeepEqual(m, read) || !reflect.DeepEqual(m, again) {
			t.Errorf("%s has changed in %s", name, saved)
		}
	}
}

func TestSectionsHaveVariablesOfTheirOwn(t *testing.T) {
	m := mustParse(t, `{"vars": {"city": "Oslo"}, "steps": [`+asks("code")+`, `+uses(`{{code}} {{city}} {{["weight(kg)"]}} {{$row}}`)+`],
		"confirm": [`+asserts+`, `+uses("{{code}}")+`], "signIn": [`+calls("greet")+`]}`)
	lookup := func(string) (*Macro, error) { return mustParse(t, withSteps(uses("{{who}}"))), nil }
	err := CheckVariables(m, []string{"email", "weight(kg)"}, lookup)
	wantFault(t, err, fault.InvalidArgument, `confirm step 2: unknown variable "code"`)
	wantFault(t, err, fault.InvalidArgument, `signIn step 1 calls "greet": step 1: unknown variable "who"`)
	if got, err := Inputs(m, lookup); err != nil || !slices.Equal(got, []string{"city", "weight(kg)", "email", "code", "who"}) {
		t.Errorf("the inputs are %q, %v", got, err)
	}
	if confirm := m.Of(Confirm); confirm.Steps[0].ID != "confirm1" || confirm.Vars["city"] != "Oslo" || confirm.Of(SignIn) != nil {
		t.Errorf("confirm is %+v", confirm)
	}
}

func TestTriggers(t *testing.T) {
	stored := Macro{Triggers: []byte(`[{"type": "hotkey"}, {"type": "schedule", "every": 5},
		{"type": "schedule", "cron": "30 7 * * *", "timeZone": "Asia/Tokyo"}, {"type": "visit", "url": "a.example/*", "enabled": false}]`)}
	got := stored.ParsedTriggers()
	if len(got) != 2 || got[0].Number != 3 || !got[0].Enabled || got[1].Enabled {
		t.Fatalf("got %+v", got)
	}
	schedule, _ := got[0].Schedule()
	if next := schedule.Next(time.Date(2031, 3, 9, 0, 0, 0, 0, time.UTC)); !next.Equal(time.Date(2031, 3, 9, 22, 30, 0, 0, time.UTC)) {
		t.Errorf("next is %v", next)
	}
	for _, foreign := range []string{`{"onLoad":true}`, `[{"type":"hotkey"},"x",[]]`} {
		if m := mustParse(t, withFields(`"triggers": `+foreign)); string(m.Triggers) != foreign || m.ParsedTriggers() != nil {
			t.Errorf("%s became %s", foreign, m.Triggers)
		}
	}
}

func TestURLPatterns(t *testing.T) {
	for _, test := range []struct {
		pattern, address string
		signedOut, visit bool
	}{
		{"/login", "https://a.example/Login?next=1", true, false},
		{"https://a.example/login", "https://a.example/login#top", true, true},
		{"https://a.example/login", "https://b.example/?u=https://a.example/login", false, false},
		{"a.example/orders/*", "http://a.example/orders/7?x", true, true},
		{"https://a.example", "https://a.example/", true, true},
		{"https://*.a.example/*", "https://b.example/x.a.example/", true, false},
	} {
		signedOut, visit := (&SignedOut{URL: test.pattern}).MatchesURL(test.address), Trigger{Type: OnVisit, URL: test.pattern}.MatchesURL(test.address)
		if signedOut != test.signedOut || visit != test.visit {
			t.Errorf("%+v: got %v, %v", test, signedOut, visit)
		}
	}
}

func TestMailAndModelSteps(t *testing.T) {
	m := mustParse(t, withSteps(`{"type": "mailWait", "value": "Order {{n}}", "options": {"to": "{{email}}"}}`, `{"type": "mailOtp"}`,
		`{"type": "mailLink", "options": {"name": "next", "from": "shop"}}`, `{"type": "aiDecide", "value": "Is  {{email}} booked?"}`, uses("{{Is email booked?}} {{otp}}")))
	got := each(m.Steps[:4], func(s Step) string { return fmt.Sprintf("%s %v %v", s.Stores(), s.ReadsMailbox(), s.Timeout()) })
	if want := []string{" true 1m0s", "otp false 10s", "next true 10s", "Is email booked? false 10s"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
	wantText(t, "", CheckVariables(m, []string{"n", "email"}, nil), "")
	filter, err := Scope{Vars: Vars{"n": 7, "email": "a@b"}}.FillMail(m.Steps[0])
	wantText(t, fmt.Sprint(filter), err, "{default  a@b Order 7}")
	_, err = Scope{Vars: Vars{"n": 7, "email": " "}}.FillMail(m.Steps[0])
	wantFault(t, err, fault.InvalidArgument, "would match any message")
}
