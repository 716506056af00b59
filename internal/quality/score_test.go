package quality

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"rote/internal/suite"
)

func flawedLines() (lines []string) {
	for _, kind := range rules {
		lines = append(lines, flawed[kind]...)
	}
	return lines
}

func drawInput(t *rapid.T) Input {
	lines := rapid.SliceOfN(rapid.SampledFrom(slices.Concat(flawedLines(), sound, login, []string{"call || Doze", "call || Loop"})), 0, 6)
	in := good()
	in.Case.Title = rapid.String().Draw(t, "title")
	in.Case.Steps = rapid.SliceOfN(rapid.Custom(func(t *rapid.T) suite.Step {
		return suite.Step{Action: "Do", Expected: rapid.SampledFrom([]string{"", "Done", "It takes quokka-7"}).Draw(t, "expected"), Commands: cmds(lines.Draw(t, "commands")...)}
	}), 0, 8).Draw(t, "steps")
	in.Case.Cleanups[0].Commands = cmds(lines.Draw(t, "cleanup")...)
	in.Others = []Other{{"t2", "As Quokka-7", Likeness(in.Case.Test)}, {"t3", "Copy", Likeness(in.Case.Test)}}[:rapid.IntRange(0, 2).Draw(t, "twins")]
	in.Proof = &suite.Proof{Unnoticed: []suite.Omission{{Label: "Go to /in?api_key=Quok…"}}[:rapid.IntRange(0, 1).Draw(t, "unnoticed")]}
	return in
}

func encoded(t *rapid.T, value any) []byte {
	text, err := json.Marshal(value)
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func TestAScorecardIsBoundedAndAlwaysTheSame(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		in := drawInput(t)
		before := encoded(t, in)
		card := Score(in)
		if card.Score < 0 || card.Score > 100 || (card.Score == 100) != (len(card.Findings) == 0) || string(encoded(t, in)) != string(before) {
			t.Fatalf("the scorecard is %+v, or its input has changed", card)
		}
		for _, f := range card.Findings {
			if f.Message == "" || f.Fix == "" || f.Step < 0 || f.Step > len(in.Case.Steps) {
				t.Fatalf("a finding is %+v", f)
			}
		}
		var travelled Input
		if err := json.Unmarshal(before, &travelled); err != nil {
			t.Fatal(err)
		}
		if slices.Reverse(travelled.Others); !reflect.DeepEqual(Score(travelled), card) {
			t.Fatalf("the scorecard is %+v, and then %+v", card, Score(travelled))
		}
		if text := strings.ToLower(string(encoded(t, card))); strings.Contains(string(encoded(t, []any{in.Case.Cleanups, work(joined(in))})), "Quokka") && strings.Contains(text, "quok") {
			t.Fatalf("the password is in %s", text)
		}
	})
}

func joined(in Input) (all suite.Step) {
	for _, step := range in.Case.Steps {
		all.Commands = append(all.Commands, step.Commands...)
	}
	return all
}

func TestEachFixRaisesTheScore(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		// Two uses of one variable are one finding, and two passwords in a row are another kind of form.
		apart := func(line string) string {
			if strings.Contains(line, "who") || line == "call || Greet" {
				return "who"
			} else if typesPassword(cmd(line)) {
				return "password"
			}
			return line
		}
		lines := rapid.SliceOfNDistinct(rapid.SampledFrom(flawedLines()), 1, 16, apart).Draw(t, "flaws")
		for last := -1; ; lines = lines[1:] {
			score := Score(withStep(suite.Step{Action: "Go on", Commands: cmds(append([]string{"reload"}, lines...)...)})).Score
			if score <= last && score > 0 {
				t.Fatalf("with %q left, the score went from %d to %d", lines, last, score)
			}
			if last = score; len(lines) == 0 {
				return
			}
		}
	})
}

// TestAPoorTestIsMendedFixByFix does what each finding says, in the order of the scorecard.
func TestAPoorTestIsMendedFixByFix(t *testing.T) {
	in := good()
	in.Case.Preconditions, in.Case.Cleanups = nil, nil
	in.Case.Steps = []suite.Step{
		{Action: "Sign in", Commands: cmds("navigate || https://crm.example/login", login[0], "type | label=Password | Quokka-7", login[2], "wait || 900")},
		{Action: "Add a lead", Expected: "It is saved", Commands: cmds("type | id=#ember12 | {{lead}}", "click | css=button:nth-child(2)")},
		{Action: "Look at the list", Expected: "It has the lead"},
	}
	steps, last := in.Case.Steps, 0
	for _, fix := range []struct {
		rule  string
		apply func()
	}{
		{"no-assertion", func() { steps[1].Commands = append(steps[1].Commands, cmd("assert || textContains:Saved")) }},
		{"literal-password", func() { steps[0].Commands[2].Value = "{{password}}" }},
		{"undefined-variable", func() { in.Environments[1].Variables = []suite.Variable{{Key: "lead"}} }},
		{"step-not-automated", func() { steps[2].Commands = cmds("navigate || /leads", "assert || textContains:{{lead}}") }},
		{"fixed-wait", func() { steps[0].Commands = steps[0].Commands[:4] }},
		{"literal-environment-url", func() { steps[0].Commands[0].Value = "/login" }},
		{"inline-login", func() {
			in.Case.Preconditions, in.Case.Steps = []suite.Action{{Name: "Sign in", Commands: steps[0].Commands}}, steps[1:]
		}},
		{"positional-locator", func() { steps[1].Commands[1] = cmd("click | role=button:Save") }},
		{"generated-locator", func() { steps[1].Commands[0] = cmd("type | label=Name | {{lead}}") }},
	} {
		card := Score(in)
		if card.Score <= last || card.Findings[0].Rule != fix.rule {
			t.Fatalf("before the fix of %s, the score went from %d to %d with %s", fix.rule, last, card.Score, outline(card))
		}
		last = card.Score
		fix.apply()
	}
	expect(t, "at the end", in, "")
}
