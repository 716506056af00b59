package mcpserver

import (
	"fmt"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"rote/internal/suite"
	"rote/internal/tester"
	"rote/internal/workspace"
)

// maxRunResults are listed by execute_run.
const maxRunResults = 100

type testPatience struct {
	TimeoutSeconds float64 `json:"timeoutSeconds" default:"50" range:"0 86400" about:"How long to wait. The work goes on afterwards."`
}

type testSettings struct {
	Retries  int  `json:"retries" range:"0 5" about:"More tries for a test that fails. One that then passes is marked flaky."`
	NoRepair bool `json:"noRepair" about:"Fail when a locator finds nothing."`
	testPatience
}

type executeTestArgs struct {
	TestCaseID    string `json:"testCaseId" need:"yes"`
	EnvironmentID string `json:"environmentId" about:"Needed unless there is a runId."`
	RunID         string `json:"runId" about:"Record the result in this run, and execute the version that it has fixed."`
	testSettings
}

type executeRunArgs struct {
	RunID    string         `json:"runId" need:"yes"`
	Parallel int            `json:"parallel" range:"1 16" about:"Tests side by side; by default one a core, at most 4."`
	Again    []suite.Status `json:"again" enum:"failed blocked passed skipped" about:"Also execute the tests that have these results."`
	testSettings
}

type getExecutionArgs struct {
	ExecutionID string `json:"executionId" need:"yes"`
	testPatience
}

type analyzeArgs struct {
	TestCaseID    string `json:"testCaseId" need:"yes"`
	Prove         bool   `json:"prove" about:"Execute the test again with each state-changing command left out in turn, and report those that no assertion misses."`
	EnvironmentID string `json:"environmentId" about:"Where prove acts; by default the only environment."`
	testPatience
}

func executionTools() []tool {
	return []tool{
		{
			name: "execute_test", toolset: Tests, effect: acts,
			about:  "Execute a test in a fresh browser context. Without a runId it leaves no trace in any run or history. After a failure, get_artifact shows the page.",
			action: does(executeTest),
		},
		{
			name: "execute_run", toolset: Tests, effect: acts,
			about: "Execute a run's pending automated tests, and record their results. Manual tests stay pending. " +
				"While the answer says executing, call it again to wait; only cancel_run or close_run stops it.",
			action: does(executeRun),
		},
		{
			name: "get_execution", toolset: Tests, effect: reads,
			about: "Get an execution with its timeline, expected beside actual, and its artifacts. Waits for one that is running.",
			action: does(func(c *call, args getExecutionArgs) (any, error) {
				e, err := c.Tester.Execution(c.ctx, args.ExecutionID, c.patience(args.testPatience))
				return c.executionAnswer(e, true), err
			}),
		},
		{
			name: "get_artifact", toolset: Tests, effect: reads,
			about:  "Get a file of an execution: by default the screenshot of its failure, as an image. Logs come as text, and a video as its path or its URL.",
			action: does(getArtifact),
		},
		{
			name: "analyze_test_quality", toolset: Tests, effect: acts,
			about: "Score a test from 0 to 100 by fixed rules, with each finding's place and fix. It only reads, unless prove is true: " +
				"that executes the test many times and so acts on the application, but leaves no trace in runs.",
			action: does(analyzeQuality),
		},
	}
}

func (c *call) patience(p testPatience) tester.Patience {
	waits, token := tester.Patience{Limit: seconds(p.TimeoutSeconds)}, c.request.Params.GetProgressToken()
	if token == nil {
		return waits
	}
	var ended, beats int
	waits.Tell = func(now tester.Progress) {
		// Each notification must be ahead of the last, so a sign of life counts as a small part of a test.
		if beats++; now.Ended > ended {
			ended, beats = now.Ended, 0
		}
		note := &mcp.ProgressNotificationParams{ProgressToken: token, Progress: float64(ended) + float64(beats)/float64(beats+100), Total: float64(now.Total), Message: "executing"}
		if note.Total > 0 && note.Progress > note.Total {
			return
		}
		if now.Last != "" {
			note.Message = c.masker().Mask(fmt.Sprintf("%d of %d tests; %s", now.Ended, now.Total, now.Last))
		}
		_ = c.request.Session.NotifyProgress(c.ctx, note)
	}
	return waits
}

func executeTest(c *call, args executeTestArgs) (any, error) {
	if args.EnvironmentID+args.RunID == "" {
		return nil, invalid("give environmentId, from list_environments, or the runId of a run that has this test")
	}
	job := workspace.JobArgs{TestCaseID: args.TestCaseID, EnvironmentID: args.EnvironmentID, RunID: args.RunID}
	e, err := c.Tester.ExecuteTest(c.ctx, job, tester.Settings{Retries: args.Retries, NoRepair: args.NoRepair}, c.patience(args.testPatience))
	return c.executionAnswer(e, false), err
}

func executeRun(c *call, args executeRunArgs) (any, error) {
	settings := tester.Settings{Parallel: args.Parallel, Retries: args.Retries, NoRepair: args.NoRepair}
	run, err := c.Tester.ExecuteRun(c.ctx, args.RunID, args.Again, settings, c.patience(args.testPatience))
	if err != nil {
		return nil, err
	}
	type result struct {
		TestCaseID  string       `json:"testCaseId"`
		Title       string       `json:"title"`
		Status      suite.Status `json:"status"`
		Manual      bool         `json:"manual,omitempty"`
		Flaky       bool         `json:"flaky,omitempty"`
		ExecutionID string       `json:"executionId,omitempty"`
		Note        string       `json:"note,omitempty"`
	}
	results, manual := []result{}, 0
	for _, r := range run.Results {
		results = append(results, result{r.TestCaseID, r.Title, r.Status, !r.Automated, r.Flaky, r.ExecutionID, r.Note})
		if !r.Automated && r.Status == suite.Pending {
			manual++
		}
	}
	answer := map[string]any{"runId": run.ID, "status": run.Status, "counts": run.Counts, "executing": run.IsExecuting}
	if len(results) > maxRunResults {
		order := []suite.Status{suite.Failed, suite.Blocked, suite.Pending, suite.Skipped, suite.Passed}
		slices.SortStableFunc(results, func(a, b result) int { return slices.Index(order, a.Status) - slices.Index(order, b.Status) })
		answer["omitted"], results = fmt.Sprintf("%d results; failures come first, and get_run has all", len(results)-maxRunResults), results[:maxRunResults]
	}
	switch answer["results"] = results; {
	case run.IsExecuting:
		answer["next"] = "The tests go on. Call execute_run with only the runId to wait for them."
	case manual > 0 && run.Status == workspace.RunOpen:
		answer["next"] = "Manual tests stay pending until record_result gives them a result."
	}
	return answer, nil
}

func analyzeQuality(c *call, args analyzeArgs) (any, error) {
	if !args.Prove {
		a, err := c.Tester.Analyze(c.ctx, args.TestCaseID)
		return a.Scorecard, err
	}
	a, err := c.prove(args)
	answer := map[string]any{
		"score": a.Score, "findings": a.Findings,
		"note": fmt.Sprintf("prove acts on the application at %s (environment %q), and what it changes there stays. No run or history has a trace of it.", a.Environment.BaseURL, a.Environment.Name),
	}
	if a.IsProving {
		answer["proving"], answer["next"] = true, "The proof goes on, and this score does not count it yet. Make the same call again to wait for it."
	} else {
		answer["proof"] = a.Proof
	}
	return answer, err
}
