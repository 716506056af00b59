package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"rote/internal/fault"
	"rote/internal/report"
	"rote/internal/suite"
	"rote/internal/tester"
)

var errEmptyFolder = fault.New(fault.InvalidArgument, "the folder's name is empty; give . for the working folder")

type testFlags struct {
	selection                    tester.Selection
	settings                     tester.Settings
	shard, junit, html, evidence string
	noRecord                     bool
}

func testCommand(o *options) *cobra.Command {
	command := &cobra.Command{
		Use:   "test [DIR]",
		Short: "Execute tests, from the workspace or from the files in a folder",
		Long: "Execute tests, from the workspace or from the files that `rote pull` has written into DIR.\n" +
			"ROTE_VAR_PASSWORD gives the variable {{password}} its value, and so on for each variable.\n\n" +
			"The exit status is 0 when every automated test has passed, 1 when one has failed or is blocked,\n" +
			"the run was interrupted or the browser would not start, and 2 for bad usage or bad input, such\n" +
			"as a selection with no tests.",
		Example: "  rote test --project Shop --tag smoke --env staging\n" +
			"  rote test e2e --base-url http://localhost:3000 --shard 1/4 --junit junit.xml --html report",
		Args: needs("at most a folder of test files", 0, 1),
	}
	var f testFlags
	f.declare(command.Flags())
	o.addBrowserFlags(command)
	hideFlags(command, "profile", "isolated", "extension")
	command.Flags().Lookup("files").Usage = "a `folder` that uploads may read; repeatable (default: DIR, or else the working folder)"
	run := o.usingTester(func(command *cobra.Command, _ []string, t *tester.Tester) error {
		plan, err := t.Plan(command.Context(), f.selection)
		if err == nil {
			err = o.needBrowser()
		}
		if err != nil {
			return err
		}
		return f.execute(command.Context(), t, plan)
	})
	command.RunE = func(command *cobra.Command, args []string) error {
		if err := f.read(command.Flags(), args); err != nil {
			return err
		}
		o.forTests(command)
		// Tests upload the files that lie beside them. A folder that is not there gets a better error later.
		if info, err := os.Stat(f.selection.Dir); err == nil && info.IsDir() && o.folders == nil {
			o.folders = []string{f.selection.Dir}
		}
		return run(command, args)
	}
	return command
}

func (f *testFlags) declare(flags *pflag.FlagSet) {
	s := &f.selection
	flags.StringVar(&s.Project, "project", "", "the project's `name` or id (default: the only one)")
	flags.StringVar(&s.Environment, "env", "", "the environment's `name` or id (default: the only one)")
	flags.StringVar(&s.BaseURL, "base-url", "", "execute at this `URL`, and not at the environment's")
	flags.StringVar(&s.Folder, "folder", "", "only the tests in and below this `folder`, such as Shop/Cart")
	flags.StringVar(&s.Tag, "tag", "", "only the tests with this `tag`")
	flags.StringVar(&s.Title, "title", "", "only the tests with this `text` in their title")
	flags.StringVar(&f.shard, "shard", "", "only part `I/N` of those tests, such as 2/4")
	flags.IntVar(&f.settings.Parallel, "parallel", 0, "execute this many `tests` side by side (default: one a core, at most 4)")
	flags.IntVar(&f.settings.Retries, "retries", 0, "try a failed test again this many `times`; one that then passes is flaky")
	flags.BoolVar(&f.settings.NoRepair, "no-repair", false, "fail a test whose locator no longer finds its element")
	flags.StringVar(&f.evidence, "evidence", "", "`which` to keep: all, with a screenshot of each command and a video, or only that of failures (default: all with --html)")
	flags.StringVar(&f.junit, "junit", "", "write JUnit XML to this `file`")
	flags.StringVar(&f.html, "html", "", "write a report as index.html in this `folder`")
	flags.BoolVar(&f.noRecord, "no-record", false, "make no run in the workspace")
}

func (f *testFlags) read(flags *pflag.FlagSet, args []string) (err error) {
	if err := refuseEmpty(flags, "project", "env", "base-url", "folder", "tag", "title", "shard", "junit", "html"); err != nil {
		return err
	}
	s := &f.settings
	// Pictures of each command take time, which is well spent only if a report shows them.
	if !flags.Changed("evidence") {
		if f.evidence = string(suite.OfFailures); f.html != "" {
			f.evidence = string(suite.Everything)
		}
	}
	switch s.Evidence = suite.Evidence(f.evidence); {
	case len(args) > 0 && args[0] == "":
		return errEmptyFolder
	case flags.Changed("parallel") && (s.Parallel < 1 || s.Parallel > tester.MaxParallel):
		return fault.New(fault.InvalidArgument, "--parallel must be from 1 to %d", tester.MaxParallel)
	case s.Retries < 0 || s.Retries > suite.MaxRetries:
		return fault.New(fault.InvalidArgument, "--retries must be from 0 to %d", suite.MaxRetries)
	case s.Evidence != suite.Everything && s.Evidence != suite.OfFailures:
		return fault.New(fault.InvalidArgument, "--evidence is all or failures, not %.40q", f.evidence)
	case len(args) > 0:
		f.selection.Dir = args[0]
	}
	f.selection.Overrides = os.Environ()
	f.selection.Shard, err = parseFlag("shard", f.shard, tester.ParseShard)
	return err
}

// checkReports finds out now, and not after the last test, that a report cannot be written.
func (f *testFlags) checkReports() error {
	for _, wanted := range [][3]string{{"junit", f.junit, f.junit}, {"html", f.html, filepath.Join(f.html, "index.html")}} {
		if wanted[1] == "" {
			continue
		}
		if err := report.Prepare(wanted[2]); err != nil {
			return fault.New(fault.InvalidArgument, "--%s: cannot write %s: %v", wanted[0], wanted[2], err)
		}
	}
	return nil
}

func (f *testFlags) execute(ctx context.Context, t *tester.Tester, plan *tester.Plan) error {
	if err := f.checkReports(); err != nil {
		return err
	}
	log := newTestLog(plan, cmp.Or(f.settings.Parallel, tester.DefaultParallel()), f.selection.Shard)
	defer context.AfterFunc(ctx, func() {
		fmt.Fprintln(os.Stderr, "\nStopping: the tests under way run their cleanups. Interrupt again to leave at once.")
	})()
	batch, err := t.ExecutePlan(ctx, plan, f.settings, !f.noRecord, log.ended)
	log.summary(batch)
	if f.junit != "" {
		if failure := report.SaveJUnit(f.junit, batch.Run); failure != nil {
			err = errors.Join(err, machineFault{fmt.Errorf("--junit: %w", failure)})
		} else {
			log.line("JUnit XML: " + f.junit)
		}
	}
	if f.html != "" {
		if path, failure := report.SaveHTML(f.html, batch.Run); failure != nil {
			err = errors.Join(err, machineFault{fmt.Errorf("--html: %w", failure)})
		} else {
			log.line("Report: " + path)
		}
	}
	if counts := batch.Counts(); err == nil && (batch.Interrupted || counts.Failed+counts.Blocked > 0) {
		return errReported
	}
	return err
}
