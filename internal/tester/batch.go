package tester

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"time"

	"rote/internal/report"
	"rote/internal/suite"
	"rote/internal/workspace"
)

// Batch is a plan that has been executed.
type Batch struct {
	report.Run
	// RunID is empty unless the workspace has the results.
	RunID string
}

// ExecutePlan executes a plan's tests, and tells of each as it ends, one at a time. When ctx ends, the tests under way
// are stopped, their cleanups run, and they count as skipped. The batch is whole even with an error.
//
// With record, tests from the workspace make a run there, unless they were executed at another address than their
// environment's. The run is closed if no result is pending.
func (t *Tester) ExecutePlan(ctx context.Context, p *Plan, s Settings, record bool, tell func(report.Result)) (b Batch, err error) {
	b.Run = report.Run{Project: p.Project, Environment: p.Environment.Name, BaseURL: p.Environment.BaseURL, Shard: p.shard.String(), StartedAt: time.Now()}
	var due []int
	for i, task := range p.Tasks {
		result := report.Result{Case: task.Job.Case, File: task.File, Note: "manual", Execution: suite.Execution{Status: suite.Skipped}}
		if !task.IsManual {
			result.Note, due = "not run", append(due, i)
		}
		b.Results = append(b.Results, result)
	}
	if len(due) == 0 {
		return b, nil
	}
	isKnown, dir := p.projectID != "" && !p.isElsewhere, scratchDir
	if isKnown {
		dir = t.recordedDir()
	}
	executor, err := t.executorIn(dir)
	if err != nil {
		return b, err
	}
	running := ctx
	if isKnown && record {
		if b.RunID, err = t.createRun(ctx, p); err != nil {
			return b, err
		}
		var release func()
		if running, release, err = t.hold(ctx, b.RunID); err != nil {
			return b, err
		}
		defer release()
	}
	var mu sync.Mutex
	ended := 0
	err = s.each(running, len(due), func(ctx context.Context, i int) (err error) {
		job, result := p.Tasks[due[i]].Job, &b.Results[due[i]]
		result.Execution, result.Note = s.execute(ctx, executor, job), ""
		switch {
		case wasCutOff(result.Execution):
			result.Status, result.Error, result.Note = suite.Skipped, nil, "interrupted"
			if isKnown {
				t.discard(result.AllArtifacts())
				result.Artifacts, result.Earlier = nil, nil
			}
		case isKnown:
			var kept workspace.Execution
			if kept, err = t.finish(ctx, workspace.JobArgs{TestCaseID: job.Case.ID, EnvironmentID: p.Environment.ID, RunID: b.RunID}, job.Case.Version, result.Execution); err == nil {
				result.Execution = kept.Execution
			} else {
				err = fmt.Errorf("the result of %q could not be recorded: %w", job.Case.Title, err)
			}
		}
		mu.Lock()
		defer mu.Unlock()
		if result.Status != suite.Skipped {
			ended++
		}
		tell(*result)
		return err
	})
	b.Duration, b.Interrupted = time.Since(b.StartedAt), ended < len(due)
	if err == nil && b.RunID != "" && ended == len(p.Tasks) {
		_, err = t.Workspace.CloseRun(context.WithoutCancel(ctx), t.Caller, workspace.RunRef{RunID: b.RunID})
	}
	return b, err
}

func (t *Tester) createRun(ctx context.Context, p *Plan) (string, error) {
	args := workspace.CreateRunArgs{EnvironmentID: p.Environment.ID, SelectArgs: workspace.SelectArgs{ProjectID: p.projectID}}
	args.Name = strings.TrimSpace("rote test " + time.Now().Format(time.DateTime) + " " + p.shard.String())
	for _, task := range p.Tasks {
		args.TestCaseIDs = append(args.TestCaseIDs, task.Job.Case.ID)
	}
	run, err := t.Workspace.CreateRun(ctx, t.Caller, args)
	return run.ID, err
}
