package quality

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"rote/internal/macro"
	"rote/internal/suite"
)

// TestMain gives the property tests the same cases on every run. -rapid.seed=0 draws new ones.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "150", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

// cmd reads "type | kind=locator | value | options", of which the later parts may be left out.
func cmd(line string) macro.Step {
	parts := append(strings.Split(line, "|"), "", "", "")
	step := macro.Step{Type: macro.StepType(strings.TrimSpace(parts[0])), Value: strings.TrimSpace(parts[2])}
	if kind, value, found := strings.Cut(strings.TrimSpace(parts[1]), "="); found {
		step.Target = &macro.Target{Locators: []macro.Locator{{Kind: macro.LocatorKind(kind), Value: value}}}
	}
	if err := json.Unmarshal([]byte("{"+parts[3]+"}"), &step.Options); err != nil {
		panic(err)
	}
	return step
}

func cmds(lines ...string) (steps []macro.Step) {
	for _, line := range lines {
		steps = append(steps, cmd(line))
	}
	return steps
}

var login = []string{"type | label=Email | {{user}}", "type | label=Password | {{password}}", "click | role=button:Sign in"}

// good is a well-written test.
func good() Input {
	return Input{
		Case: suite.Case{
			ID: "t1", Version: 2,
			Test: suite.Test{Title: "Add a lead", Steps: []suite.Step{
				{Action: "Open the form", Expected: "It is empty", Commands: cmds("navigate || /leads/new", "assert | label=Name | valueEquals:")},
				{Action: "Fill it in", Commands: cmds(`setVar || Ada {{$random}} | "name": "lead"`, "type | label=Name | {{lead}}")},
				{Action: "Save", Expected: "The lead is listed", Commands: cmds("click | role=button:Save", "assert | role=table | textContains:{{lead}}")},
			}},
			Preconditions: []suite.Action{{Name: "Sign in", Commands: cmds(append([]string{"navigate || /login"}, login...)...)}},
			Cleanups:      []suite.Action{{Name: "Remove", Commands: cmds(`request || /api/leads?name={{lead}} | "method": "DELETE"`)}},
			Callees: map[string]suite.Action{
				"Greet": {Name: "Greet", Commands: cmds("assert || textContains:Hello {{who}}")},
				"Doze":  {Name: "Doze", Commands: cmds("comment || zzz", "wait || 500")},
				"Loop":  {Name: "Loop", Commands: cmds("call || Loop")},
			},
		},
		Environments: []suite.Environment{
			{Name: "Staging", BaseURL: "https://crm.example/app", Origins: []string{"https://id.example"}, Variables: []suite.Variable{{Key: "user"}, {Key: "password", Secret: true}}},
			{Name: "Local", BaseURL: "http://localhost:3000"},
		},
	}
}

// withStep gives good with a fourth step.
func withStep(step suite.Step) Input {
	in := good()
	in.Case.Steps = append(in.Case.Steps, step)
	return in
}

// outline gives each finding as "rule step.command", with its action if it has one.
func outline(card Scorecard) string {
	var lines []string
	for _, f := range card.Findings {
		lines = append(lines, strings.TrimSpace(fmt.Sprintf("%s %d.%d %s", f.Rule, f.Step, f.Command, f.Action)))
	}
	return strings.Join(lines, ", ")
}

func expect(t *testing.T, name string, in Input, want string) {
	t.Helper()
	card := Score(in)
	if got := outline(card); got != want || (card.Score == 100) != (want == "") {
		t.Errorf("%s: scored %d with %q, want %q\n%+v", name, card.Score, got, want, card.Findings)
	}
}
