package mcpserver

import (
	"context"

	"rote/internal/dispatch"
	"rote/internal/quality"
	"rote/internal/workspace"
)

// dispatches makes an action of a method of the dispatcher.
func dispatches[Args, Result any](method func(*dispatch.Service, context.Context, dispatch.Caller, Args) (Result, error)) action {
	return does(func(c *call, args Args) (any, error) { return method(c.Dispatch, c.ctx, c.Caller, args) })
}

func runnerTools() []tool {
	type service = dispatch.Service
	return []tool{
		{
			name: "run_on_runner", toolset: Tests, effect: acts, action: dispatches((*service).RunOnRunner),
			about: "Queue a run's pending automated tests for all runners that match, and answer at once. With no such runner they wait, and there is a warning. " +
				"No test is queued twice. Follow it with get_run; cancel_run or close_run stops it.",
		},
		{name: "list_runners", toolset: Tests, effect: reads, action: dispatches((*service).ListRunners), about: "List the connected runners of your projects, with their labels, slots and work."},
		{
			name: "set_schedule", toolset: Tests, effect: acts, action: dispatches((*service).SetSchedule),
			about: "Have a server make a run at set times and queue it, with your rights: of testCaseIds, or of a folder and a tag, or else of all tests.",
		},
		{name: "list_schedules", toolset: Tests, effect: reads, action: dispatches((*service).ListSchedules), about: "List schedules, each with its next time and its last run or error."},
		{name: "delete_schedule", toolset: Tests, effect: erases, action: dispatches((*service).DeleteSchedule), about: "Delete a schedule. Its runs stay."},
	}
}

// getRun adds what the runners are doing with a run, if anything.
func getRun(c *call, args workspace.GetRunArgs) (any, error) {
	// A test that ends between the two reads then shows as running, and never as pending with nothing under way.
	progress, err := c.Dispatch.Progress(c.ctx, c.Caller, workspace.RunRef{RunID: args.RunID})
	if err != nil {
		return nil, err
	}
	answer := struct {
		workspace.Run
		Queue *dispatch.Progress `json:"queue,omitempty"`
	}{}
	if progress.Queued+len(progress.Running) > 0 {
		answer.Queue = &progress
	}
	answer.Run, err = c.Workspace.GetRun(c.ctx, c.Caller, args)
	return answer, err
}

// prove uses this machine's browser or, for a server's user, a runner's.
func (c *call) prove(args analyzeArgs) (quality.Analysis, error) {
	if !c.Hosted {
		return c.Tester.Prove(c.ctx, args.TestCaseID, args.EnvironmentID, c.patience(args.testPatience))
	}
	return c.Dispatch.Prove(c.ctx, c.Caller, dispatch.ProveArgs{TestCaseID: args.TestCaseID, EnvironmentID: args.EnvironmentID, Patience: dispatch.Patience(args.testPatience)})
}
