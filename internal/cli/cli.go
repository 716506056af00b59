// Package cli is Rote's command line. It only translates arguments and results.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"rote/internal/fault"
	"rote/internal/store"
)

// The exit statuses.
const (
	exitOK = iota
	exitFailed
	exitBadInput
)

// errReported ends a command that has already said what went wrong.
var errReported = errors.New("already reported")

// machineFault marks an error as one of this machine's, which no other arguments or input would have avoided.
type machineFault struct{ error }

func (m machineFault) Unwrap() error { return m.error }

// commands are in the order in which help lists them.
var commands = []func(*options) *cobra.Command{
	runCommand,
	runsCommand,
	answerCommand,
	recordCommand,
	macroCommand,
	importCommand,
	exportCommand,
	repairsCommand,
	testCommand,
	pullCommand,
	pushCommand,
	variableCommand,
	secretCommand,
	mailCommand,
	mcpCommand,
	setupCommand,
	extensionCommand,
	uiCommand,
	serveCommand,
	runnerCommand,
	adminCommand,
	doctorCommand,
	demoCommand,
	versionCommand,
}

// Main runs the command that the process's arguments name, and gives its exit status.
func Main() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	// A second interrupt ends the process at once, unless a run is listening for it.
	context.AfterFunc(ctx, stop)
	// Without this, a reader that has gone would end the process in the middle of a row.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	cobra.EnableCommandSorting = false
	began := false
	root := &cobra.Command{
		Use:   "rote",
		Short: "Drive a real Chrome from an agent, and replay what worked over rows of data",
		Example: "  rote demo                             watch a macro key a CSV file into a form\n" +
			"  rote setup claude-code                let an agent use Rote\n" +
			"  rote run macro.json --data leads.csv  run a macro for each row",
		Version: version(), SilenceErrors: true, SilenceUsage: true,
		PersistentPreRun: func(*cobra.Command, []string) { began = true },
	}
	options := &options{}
	root.PersistentFlags().StringVar(&options.home, "home", "", "`folder` of the database, artifacts and browser profiles (ROTE_HOME)")
	for _, command := range commands {
		root.AddCommand(command(options))
	}

	command, err := root.ExecuteContextC(ctx)
	switch {
	case err == nil:
		return exitOK
	case errors.Is(err, errReported):
		return exitFailed
	case !began:
		fmt.Fprintf(os.Stderr, "rote: %s\nRun `%s --help` for its usage.\n", strings.TrimSpace(err.Error()), command.CommandPath())
		return exitBadInput
	}
	if ctx.Err() != nil {
		err = fault.New(fault.Cancelled, "interrupted")
	}
	failure := fault.From(err)
	fmt.Fprintln(os.Stderr, "rote:", printable(failure.Message))
	if asJSON, _ := command.Flags().GetBool("json"); asJSON {
		_ = printJSON(os.Stdout, map[string]any{"error": map[string]any{"code": failure.Code, "message": failure.Message, "retryable": failure.Code.Retryable()}})
	}
	return statusOf(err)
}

func statusOf(err error) int {
	if _, ours := errors.AsType[machineFault](err); ours || errors.Is(err, store.ErrNewerFormat) {
		return exitFailed
	}
	if fault.Is(err, fault.InvalidArgument, fault.NotFound, fault.LimitExceeded, fault.Forbidden, fault.Conflict, fault.RestrictedPage) {
		return exitBadInput
	}
	return exitFailed
}
