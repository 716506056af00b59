package suite

import (
	"encoding/json"
	"slices"
	"time"

	"rote/internal/fault"
	"rote/internal/macro"
)

// MaxRetries bounds Job.Retries.
const MaxRetries = 5

// Job is all that an execution needs, the values of secret variables too. It is never stored or logged.
type Job struct {
	Case        Case        `json:"case"`
	Environment Environment `json:"environment"`
	// Prints holds the fingerprints that earlier executions have left, under keys that only the executor reads.
	Prints map[string]json.RawMessage `json:"prints,omitempty"`
	// Refused holds the repairs that someone has turned down.
	Refused  []Repair `json:"refused,omitempty"`
	Retries  int      `json:"retries,omitempty"`
	NoRepair bool     `json:"noRepair,omitempty"`
	Evidence Evidence `json:"evidence,omitempty"`
}

// Evidence says how much an execution keeps in pictures. It always keeps its timeline.
type Evidence string

const (
	// Everything is a screenshot of each step, the console, the network and a video. It is the default.
	Everything Evidence = "all"
	// OfFailures takes a picture only of a failure. Of a test that passes it keeps only the files that its commands save.
	OfFailures Evidence = "failures"
)

// Status is the result of a test.
type Status string

// The statuses. An execution ends as passed, failed or, when it could not try the test, blocked.
const (
	Pending Status = "pending"
	Passed  Status = "passed"
	Failed  Status = "failed"
	Blocked Status = "blocked"
	Skipped Status = "skipped"
)

// Execution is one try of one test. Its texts hold no secret.
type Execution struct {
	ID     string   `json:"executionId"`
	Status Status   `json:"status"`
	Error  *Failure `json:"error,omitempty"`
	// OtherErrors are those of soft assertions and cleanups, besides Error.
	OtherErrors []Failure `json:"otherErrors,omitempty"`
	// Flaky is set for a test that has passed only on a retry. Earlier holds the tries before this one.
	Flaky   bool        `json:"flaky,omitempty"`
	Earlier []Execution `json:"earlier,omitempty"`

	StartedAt  time.Time  `json:"startedAt"`
	DurationMs int64      `json:"durationMs"`
	Timeline   []Moment   `json:"timeline,omitempty"`
	Vars       macro.Vars `json:"vars,omitempty"`
	Warnings   []string   `json:"warnings,omitempty"`
	// ManualSteps holds the numbers of the steps that have no commands, and so were not tried.
	ManualSteps []int      `json:"manualSteps,omitempty"`
	Repairs     []Repair   `json:"repairs"`
	Artifacts   []Artifact `json:"artifacts"`
	// Prints holds the fingerprints that a passed test has taken or changed, for later Jobs.
	Prints map[string]json.RawMessage `json:"prints,omitempty"`
}

// Failure is an error with its place.
type Failure struct {
	fault.Error
	Place
}

// Moment is one command in a timeline.
type Moment struct {
	Place
	Label  string `json:"label"`
	Status Status `json:"status"`
	// AtMs counts from the execution's start.
	AtMs       int64 `json:"atMs"`
	DurationMs int64 `json:"durationMs"`
	// Expected and Actual are set for an assertion.
	Expected string `json:"expected,omitempty"`
	Actual   string `json:"actual,omitempty"`
	Error    string `json:"error,omitempty"`
	URL      string `json:"url,omitempty"`
	// Screenshot is the name of an artifact.
	Screenshot string `json:"screenshot,omitempty"`
}

// Repair is proposed: the test keeps its old target until someone accepts it.
type Repair struct {
	// ID is given by the workspace.
	ID string `json:"id,omitempty"`
	Place
	Old        *macro.Target `json:"oldLocator"`
	New        *macro.Target `json:"newLocator"`
	Solver     string        `json:"solver"`
	Confidence float64       `json:"confidence"`
	Reasons    []string      `json:"reasons,omitempty"`
}

// Artifact is a file of an execution.
type Artifact struct {
	// Name is unique in its execution. Kind is timeline, screenshot, failure, console, network, video or download.
	Name     string `json:"name"`
	Kind     string `json:"kind"`
	MimeType string `json:"mimeType"`
	// Path is on the machine that executed the test. Key is where a server keeps the copy that it was sent.
	Path  string `json:"path"`
	Key   string `json:"key,omitempty"`
	Bytes int64  `json:"bytes"`
}

// AllArtifacts gives those of every try.
func (e Execution) AllArtifacts() (all []Artifact) {
	for _, try := range e.Earlier {
		all = append(all, try.AllArtifacts()...)
	}
	return append(all, e.Artifacts...)
}

// MapArtifacts gives a copy in which those of every try are changed, in the order of AllArtifacts.
func (e Execution) MapArtifacts(change func(Artifact) Artifact) Execution {
	e.Earlier, e.Artifacts = slices.Clone(e.Earlier), slices.Clone(e.Artifacts)
	for i, try := range e.Earlier {
		e.Earlier[i] = try.MapArtifacts(change)
	}
	for i, artifact := range e.Artifacts {
		e.Artifacts[i] = change(artifact)
	}
	return e
}

// Proof tells what a test's assertions notice.
type Proof struct {
	// Tried counts the commands that were left out, each in an execution of its own.
	Tried int `json:"tried"`
	// Unnoticed holds those without which the test still passed.
	Unnoticed []Omission `json:"unnoticed"`
	// Unclear holds those without which a later action failed before any assertion could.
	Unclear []Omission `json:"unclear,omitempty"`
	// Warnings say what the proof leaves open, such as the commands beyond its limit.
	Warnings []string `json:"warnings,omitempty"`
}

// Omission is a command that was left out.
type Omission struct {
	Place
	Label string `json:"label"`
}
