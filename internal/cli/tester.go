package cli

import (
	"path/filepath"

	"github.com/spf13/cobra"

	"rote/internal/client"
	"rote/internal/executor"
	"rote/internal/files"
	"rote/internal/llm"
	"rote/internal/tester"
	"rote/internal/workspace"
)

// tester works on the server that ROTE_SERVER names, or else on this home. It must be closed before the engine, whose
// browser its cleanups need.
func (o *options) tester(e *engine) *tester.Tester {
	remote, err := client.FromEnv()
	if err != nil {
		// An agent is told by the first tool that needs the server. It would not see why the process has ended.
		remote = client.Failing(err)
	}
	var tests tester.Workspace = e.workspace()
	if remote != nil {
		tests = remote
	}
	return tester.New(tester.Options{
		Workspace: tests, Caller: workspace.Owner, IsRemote: remote != nil, Artifacts: artifactsDir(o.home), Locks: filepath.Join(o.home, "locks", "tests"),
		NewExecutor: func(dir string) (tester.Executor, error) {
			policy, err := files.New(o.folders, o.home)
			if err != nil {
				return nil, err
			}
			model, err := llm.FromEnv()
			return executor.New(e.driver, executor.Options{Artifacts: dir, Files: policy, Model: model, MailAccount: e.jobs.MailAccount}), err
		},
	})
}

func (o *options) usingTester(run func(*cobra.Command, []string, *tester.Tester) error) func(*cobra.Command, []string) error {
	return o.using(func(command *cobra.Command, args []string, e *engine) error {
		t := o.tester(e)
		defer t.Close()
		return run(command, args, t)
	})
}
