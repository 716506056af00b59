package testpages

import (
	"fmt"
	"net/http"
	"testing"

	"rote/internal/auth"
	"rote/internal/dispatch"
	"rote/internal/macro"
	"rote/internal/suite"
	"rote/internal/workspace"
)

// BenchmarkPages is the source of the figures in docs/pages.md: each page of a project with 100 tests, and with 10,000.
// The project has 100 folders and five runs of all its tests. In each, 100 tests have a result, and the last has the rest queued.
func BenchmarkPages(b *testing.B) {
	for _, count := range []int{100, 10_000} {
		w, tests := newWorld(b), make([]workspace.BundledTest, count)
		for i := range tests {
			tests[i].Folder = []string{fmt.Sprint("Area ", i%10), fmt.Sprint("Feature ", i%90)}
			tests[i].Test = suite.Test{Title: fmt.Sprintf("Customer %05d changes the size", i), Tags: []string{"all", fmt.Sprint("team-", i%20)}}
			for step := range 5 {
				tests[i].Steps = append(tests[i].Steps, suite.Step{
					Action: fmt.Sprintf("Open order %d and choose the size in row %d", i, step), Expected: "The basket shows the new size",
					Commands: []macro.Step{{Type: macro.Click, Target: target(fmt.Sprint("Size ", i))}},
				})
			}
		}
		must(w.Workspace.Import(w.ctx, auth.Owner, workspace.ImportArgs{ProjectID: w.ids["projects"], Bundle: workspace.Bundle{Tests: tests}}))
		for night := range 5 {
			run := must(w.Workspace.CreateRun(w.ctx, auth.Owner, workspace.CreateRunArgs{
				Name: "Nightly", EnvironmentID: w.ids["environments"], SelectArgs: workspace.SelectArgs{ProjectID: w.ids["projects"]},
			}))
			for i, result := range run.Results[:100] {
				e := suite.Execution{Status: suite.Passed, DurationMs: int64(1000 + i)}
				if (i+night)%3 == 0 {
					e.Status = suite.Failed
				}
				must(w.Workspace.Finish(w.ctx, auth.Owner, workspace.FinishArgs{JobArgs: workspace.JobArgs{TestCaseID: result.TestCaseID, RunID: run.ID}, Execution: e}))
			}
			w.ids["runs"], w.ids["tests"] = run.ID, run.Results[0].TestCaseID
		}
		must(w.Dispatch.RunOnRunner(w.ctx, auth.Owner, dispatch.RunArgs{RunID: w.ids["runs"]}))
		for _, page := range [][2]string{
			{"projects", "/"}, {"tests", "/projects/{id}"}, {"tag", "/projects/{id}?tag=team-7"}, {"search", "/projects/{id}?text=order+99+"}, {"test", "/tests/{id}"},
			{"runs", "/projects/{id}/runs"}, {"run", "/runs/{id}"}, {"failures", "/runs/{id}/failures"}, {"trends", "/projects/{id}/trends"},
		} {
			b.Run(fmt.Sprint(count, "/", page[0]), func(b *testing.B) {
				for b.Loop() {
					if got := w.get("editor", page[1]); got.Code != http.StatusOK {
						b.Fatal(got.Body)
					}
				}
			})
		}
	}
}
