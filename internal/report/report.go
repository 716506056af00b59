// Package report writes the outcome of many tests for others to read: JUnit XML for a CI server, and one HTML page for
// a person.
package report

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"rote/internal/files"
	"rote/internal/suite"
)

// Run is what a report is about.
type Run struct {
	Project, Environment, BaseURL string
	// Shard is such as "2/4", or empty.
	Shard       string
	StartedAt   time.Time
	Duration    time.Duration
	Interrupted bool
	Results     []Result
}

// Result is one test's. A test that was not executed has only a status, and a Note that says why.
type Result struct {
	Case suite.Case
	// File is where the test was read from, if it was.
	File string
	Note string
	suite.Execution
}

// Counts tallies results. A flaky test counts as passed too.
type Counts struct{ Passed, Flaky, Failed, Blocked, Skipped, Repairs int }

// Counts tallies the run's results.
func (r Run) Counts() (c Counts) {
	for _, result := range r.Results {
		switch result.Status {
		case suite.Passed:
			if c.Passed++; result.Flaky {
				c.Flaky++
			}
		case suite.Failed:
			c.Failed++
		case suite.Blocked:
			c.Blocked++
		default:
			c.Skipped++
		}
		c.Repairs += len(result.Repairs)
	}
	return c
}

// Name gives the test's folders and title.
func (r Result) Name() string {
	return strings.Join(append(append([]string{}, r.Case.Folder...), r.Case.Title), " / ")
}

// Problem is a failure with what the test and its timeline say about it.
type Problem struct {
	suite.Failure
	// Where is such as "step 2, command 3", or empty for a failure before any command.
	Where string
	// Step is the test's step in which it happened, if any.
	Step                    suite.Step
	Label, Expected, Actual string
}

// Problems gives the failures of one try of a test, the decisive one first.
func Problems(c suite.Case, try suite.Execution) (problems []Problem) {
	failures := try.OtherErrors
	if try.Error != nil {
		failures = append([]suite.Failure{*try.Error}, failures...)
	}
	// A command in a loop can fail more than once, so each moment explains one failure.
	used := map[int]bool{}
	for _, failure := range failures {
		p := Problem{Failure: failure, Where: Where(failure.Place), Step: stepAt(c, failure.Place)}
		best := -1
		for i, moment := range try.Timeline {
			if moment.Place == failure.Place && moment.Status == suite.Failed && !used[i] && (best < 0 || moment.Error == failure.Message) {
				best = i
			}
		}
		if best >= 0 {
			moment := try.Timeline[best]
			used[best], p.Label, p.Expected, p.Actual = true, moment.Label, moment.Expected, moment.Actual
		}
		problems = append(problems, p)
	}
	return problems
}

func stepAt(c suite.Case, place suite.Place) suite.Step {
	if place.Part != suite.InStep || place.Step < 1 || place.Step > len(c.Steps) {
		return suite.Step{}
	}
	return c.Steps[place.Step-1]
}

// Where words a place.
func Where(place suite.Place) string {
	var parts []string
	switch {
	case place.Part == suite.InStep && place.Step > 0:
		if parts = append(parts, fmt.Sprintf("step %d", place.Step)); place.Action != "" {
			parts = append(parts, fmt.Sprintf("action %q", place.Action))
		}
	case place.Action != "":
		parts = append(parts, fmt.Sprintf("%s %q", place.Part, place.Action))
	}
	if place.Command > 0 {
		parts = append(parts, fmt.Sprintf("command %d", place.Command))
	}
	return strings.Join(parts, ", ")
}

// Detail is the message without the place that it begins with.
func (p Problem) Detail() string {
	if rest, hasPlace := strings.CutPrefix(p.Message, p.Where+" ("); hasPlace && p.Label != "" {
		if detail, hasLabel := strings.CutPrefix(rest, p.Label+"): "); hasLabel {
			return p.Label + ": " + detail
		}
	}
	return p.Message
}

// Lines words a problem for a terminal or a log.
func (p Problem) Lines() (lines []string) {
	if p.Step.Action != "" {
		lines = append(lines, fmt.Sprintf("Step %d: %s", p.Place.Step, p.Step.Action))
	}
	lines = append(lines, fmt.Sprintf("%s [%s]", p.Message, p.Code))
	if p.Expected+p.Actual != "" {
		lines = append(lines, "Expected: "+p.Expected, "Actual:   "+p.Actual)
	}
	return lines
}

// RepairLine words a proposed repair.
func RepairLine(r suite.Repair) string {
	return fmt.Sprintf("Proposed repair at %s: %s is now %s", Where(r.Place), r.Old, r.New)
}

// FirstOf gives a try's first artifact of a kind, or nil.
func FirstOf(try suite.Execution, kind string) *suite.Artifact {
	for _, artifact := range try.Artifacts {
		if artifact.Kind == kind {
			return &artifact
		}
	}
	return nil
}

// Elapsed words a time for a person.
func Elapsed(ms int64) string {
	switch {
	case ms < 1000:
		return fmt.Sprintf("%d ms", ms)
	case ms < 59_950:
		return fmt.Sprintf("%.1f s", float64(ms)/1000)
	default:
		seconds := (ms + 500) / 1000
		return fmt.Sprintf("%d min %d s", seconds/60, seconds%60)
	}
}

// save replaces a file only when its new content is whole, so that no CI server reads half a report.
func save(path string, write func(io.Writer) error) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return files.Replace(path, 0o644, write)
}

// Prepare checks that a report can be saved at a path, and deletes an old one there, which would pass for the new
// one if the process were killed.
func Prepare(path string) error {
	if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() {
		return errors.New("it is a folder, a link or a device, and not a file")
	}
	if err := save(path, func(io.Writer) error { return nil }); err != nil {
		return err
	}
	return os.Remove(path)
}
