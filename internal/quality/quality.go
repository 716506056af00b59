// Package quality scores a test by rules that need no browser and no model: the same input always gives the same
// scorecard.
package quality

import "rote/internal/suite"

// Input is all that a score depends on.
type Input struct {
	Case suite.Case `json:"case"`
	// Environments are those that the test may run in. Only the keys of their variables are read, never the values.
	Environments []suite.Environment `json:"environments,omitempty"`
	// Others are the project's other tests that are not archived and have the same Likeness. More do no harm.
	Others []Other `json:"others,omitempty"`
	// History holds the test's recorded results, newest first. The first HistoryDepth count.
	History []Outcome `json:"history,omitempty"`
	// Proof is nil unless the test has been proved.
	Proof *suite.Proof `json:"proof,omitempty"`
}

// HistoryDepth is how many results are looked at.
const HistoryDepth = 20

// Other is another test of the project.
type Other struct {
	ID       string `json:"id"`
	Title    string `json:"title"`
	Likeness string `json:"likeness"`
}

// Outcome is one recorded result of the test.
type Outcome struct {
	Status suite.Status `json:"status"`
	// Flaky is set for a pass that took a retry.
	Flaky bool `json:"flaky,omitempty"`
	// Version is the test's, and Environment the id or name of the one that it ran in.
	Version     int    `json:"version,omitempty"`
	Environment string `json:"environment,omitempty"`
}

// Scorecard is the verdict on a test.
type Scorecard struct {
	// Score runs from 0 to 100, which a test with no findings has.
	Score int `json:"score"`
	// Findings is never nil. The gravest come first.
	Findings []Finding `json:"findings"`
}

// Severity says how much a finding matters.
type Severity string

const (
	// Error is for a test that cannot run, cannot fail, or gives a password away.
	Error Severity = "error"
	// Warning is for one that will break or mislead sooner or later.
	Warning Severity = "warning"
	// Info is for what is only untidy.
	Info Severity = "info"
)

// Finding is one thing to put right.
type Finding struct {
	Rule     string   `json:"rule"`
	Severity Severity `json:"severity"`
	// Step counts from 1. It is 0 for the test as a whole, and for a precondition or a cleanup.
	Step int `json:"step"`
	// Command counts from 1, within the reusable action if Action names one, and else within the step.
	Command int    `json:"command,omitempty"`
	Action  string `json:"action,omitempty"`
	Message string `json:"message"`
	Fix     string `json:"fix"`
}
