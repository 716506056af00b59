package quality

import "rote/internal/macro"

// Score gives the scorecard of a test.
func Score(in Input) Scorecard {
	for _, step := range in.Case.Steps {
		for _, command := range step.Commands {
			if command.Type == macro.Assert {
				return Scorecard{Score: 100, Findings: []Finding{}}
			}
		}
	}
	return Scorecard{Score: 60, Findings: []Finding{{
		Rule: "no-assertion", Severity: Error, Message: "The test asserts nothing.", Fix: "Add an assert command for what the test is meant to show.",
	}}}
}
