package macro

import (
	"fmt"
	"testing"

	"rote/internal/fault"
)

func uses(template string) string { return fmt.Sprintf(`{"type": "pause", "value": %q}`, template) }
func asks(name string) string     { return fmt.Sprintf(`{"type": "prompt", "value": %q}`, name) }
func calls(name string) string    { return fmt.Sprintf(`{"type": "call", "value": %q}`, name) }

func TestCheckVariables(t *testing.T) {
	const loop, end = `{"type": "loop", "value": 2}`, `{"type": "endLoop"}`
	saved := map[string]*Macro{
		"greet": mustParse(t, withSteps(uses("{{who}}"), asks("answer"))),
		"ping":  mustParse(t, withSteps(calls("pong"))),
		"pong":  mustParse(t, withSteps(calls("ping"))),
	}
	lookup := func(name string) (*Macro, error) {
		if name == "locked" {
			return nil, fault.New(fault.Conflict, "the store is busy")
		}
		return saved[name], nil
	}
	for name, test := range map[string][2]string{
		"columns and built-ins":  {withSteps(uses("{{email}} {{upper(email)}} {{$row}} {{length(cm)}}")), ""},
		"vars":                   {`{"vars": {"a": {}}, "steps": [` + uses("{{a.b[0]}}") + `]}`, ""},
		"stored earlier":         {withSteps(asks("code"), uses("{{code}}")), ""},
		"stored later in a loop": {withSteps(loop, uses("{{code}} {{$index}}"), asks("code"), end), ""},
		"the item of forEach":    {withSteps(`{"type": "forEach", "value": "email"}`, uses("{{item.a}}"), end), ""},
		"code is no template":    {withSteps(`{"type": "runJs", "value": "if (a) {{b}}"}`, uses("{{result}}")), ""},
		"an unused startUrl":     {`{"startUrl": "{{base}}", "steps": [{"type": "navigate", "value": "about:blank"}]}`, ""},
		"given to a call":        {withSteps(`{"type": "call", "value": "greet", "options": {"vars": {"who": "{{email}}"}}}`, uses("{{answer}}")), ""},

		"a slip":              {withSteps(uses("a"), uses("{{upper(emial)}}")), `error: step 2: unknown variable "emial"; did you mean "email"?`},
		"in a locator":        {withSteps(clickBy(`{"kind": "text", "value": "{{city}}"}`)), `error: unknown variable "city"`},
		"in startUrl":         {`{"startUrl": "{{base}}", "steps": [{"type": "back"}]}`, `error: startUrl: unknown variable "base"`},
		"stored too late":     {withSteps(uses("{{code}}"), asks("code")), "error: used before any step stores it"},
		"a counter with no 0": {withSteps(loop, `{"type": "setVar", "value": "{{add(n, 1)}}", "options": {"name": "n"}}`, end), "error: give it a first value"},
		"$index after a loop": {withSteps(loop, end, uses("{{$index}}")), "error: only inside a loop"},
		"forgotten braces":    {withSteps(`{"type": "if", "value": "email == a"}`, `{"type": "endIf"}`), "error: write {{email}}"},
		"needed by a call":    {withSteps(calls("greet")), `error: step 1 calls "greet": step 1: unknown variable "who"`},
		"a cycle":             {withSteps(calls("ping")), "error: ping → pong → ping"},
	} {
		t.Run(name, func(t *testing.T) {
			wantText(t, "", CheckVariables(mustParse(t, test[0]), []string{"email", "length(cm)"}, lookup), test[1])
		})
	}
	wantFault(t, CheckVariables(mustParse(t, withSteps(calls("gone"))), nil, lookup), fault.NotFound, `"gone"`)
	wantFault(t, CheckVariables(mustParse(t, withSteps(calls("locked"))), nil, lookup), fault.Conflict, `step 1 calls "locked": the store is busy`)
}

func TestCallDepth(t *testing.T) {
	// Each macro calls the next three times, so a check that followed every path would make millions of look-ups.
	check := func(depth int) (lookups int, err error) {
		lookup := func(name string) (*Macro, error) {
			lookups++
			if next := calls(name + "x"); len(name) < depth {
				return mustParse(t, withSteps(next, next, next)), nil
			}
			return mustParse(t, withSteps(uses("a"))), nil
		}
		err = CheckVariables(mustParse(t, withSteps(calls("x"))), nil, lookup)
		return lookups, err
	}
	if lookups, err := check(MaxCallDepth); err != nil || lookups != MaxCallDepth {
		t.Errorf("got %d look-ups, %v", lookups, err)
	}
	_, err := check(MaxCallDepth + 1)
	wantFault(t, err, fault.LimitExceeded, "calls are nested")
}
