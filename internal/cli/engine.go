package cli

import (
	"cmp"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"rote/internal/artifacts"
	"rote/internal/bridge"
	"rote/internal/client"
	"rote/internal/dispatch"
	"rote/internal/executor"
	"rote/internal/files"
	"rote/internal/jobs"
	"rote/internal/llm"
	"rote/internal/page"
	"rote/internal/panel"
	"rote/internal/runner"
	"rote/internal/store"
	"rote/internal/tester"
	"rote/internal/vault"
	"rote/internal/workspace"
)

// engine is Rote put together. It opens no database and no browser until one is needed.
type engine struct {
	driver *page.Driver
	jobs   *jobs.Service
	link   *bridge.Link
	// files is what the steps of this machine's own macros and tests may read.
	files *files.Policy
	// chrome is the engine of the side panel. Both are nil but for the commands in behindPanel.
	chrome *engine
	panel  *panel.Panel
	// postgres is nil until teamStore has opened it.
	postgres *store.Store
}

func (o *options) engine(command *cobra.Command) (*engine, error) {
	if err := o.resolve(command); err != nil {
		return nil, err
	}
	policy, err := files.New(o.folders, o.home)
	if err != nil {
		return nil, err
	}
	driver := page.NewDriver(o.browser)
	e := &engine{driver: driver, jobs: jobs.New(o.home, driver, policy), link: o.link, files: policy}
	if behindPanel[command.Name()] && command.Parent() == command.Root() {
		o.openPanel(command, e)
	}
	return e, nil
}

func (e *engine) close() {
	if e.panel != nil {
		e.panel.Close()
		e.chrome.close()
	}
	// Each write has been committed, so a failure to close loses nothing.
	_ = e.jobs.Close()
	if e.postgres != nil {
		_ = e.postgres.Close()
	}
	// This also ends a wait for the extension, which the driver would sit out.
	e.link.Close()
	e.driver.Close()
}

// using makes a command's function of one that needs the engine.
func (o *options) using(run func(*cobra.Command, []string, *engine) error) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, args []string) error {
		e, err := o.engine(command)
		if err != nil {
			return err
		}
		defer e.close()
		if command.Name() == "run" {
			defer e.outlastPanel(command.Context())
		}
		return run(command, args, e)
	}
}

// artifactsDir is where executions on this machine leave their files.
func artifactsDir(home string) string {
	dir := cmp.Or(os.Getenv("ROTE_ARTIFACTS"), os.Getenv("SMARTT_ARTIFACTS_DIR"), filepath.Join(home, "artifacts"))
	if absolute, err := filepath.Abs(dir); err == nil {
		return absolute
	}
	return dir
}

// workspace gives the tests of this home, on the database that the macros have.
func (e *engine) workspace() *workspace.Service {
	tests := workspace.New(e.jobs.Store, vault.New(e.jobs.Home()))
	tests.Files = artifacts.Folder(filepath.Join(artifactsDir(e.jobs.Home()), workspace.ArtifactsDir))
	return tests
}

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
		NewExecutor: func(dir string) (tester.Executor, error) { return e.executor(dir, e.files) },
	})
}

func (o *options) usingTester(run func(*cobra.Command, []string, *tester.Tester) error) func(*cobra.Command, []string) error {
	return o.using(func(command *cobra.Command, args []string, e *engine) error {
		t := o.tester(e)
		defer t.Close()
		return run(command, args, t)
	})
}

func (e *engine) executor(artifacts string, policy *files.Policy) (*executor.Executor, error) {
	model, err := llm.FromEnv()
	return executor.New(e.driver, executor.Options{Artifacts: artifacts, Files: policy, Model: model, MailAccount: e.jobs.MailAccount}), err
}

// localDispatch queues in this home, and holds live sessions in this process's browser. end comes before the engine's.
func (o *options) localDispatch(e *engine, tests *workspace.Service) (_ *dispatch.Service, end func()) {
	here := runner.NewHere(e.driver, func() (*executor.Executor, error) {
		return e.executor(filepath.Join(artifactsDir(o.home), "scratch-executions"), e.files)
	})
	service := dispatch.New(dispatch.Options{Open: e.jobs.Store, Workspace: tests, Here: here.Start})
	here.Server = runner.Local(service, workspace.Owner)
	return service, here.Close
}
