// Package cli is Rote's command line. It only translates arguments and results.
package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"
	"unicode"

	"github.com/spf13/cobra"

	"rote/internal/fault"
)

// The exit statuses.
const (
	exitOK = iota
	exitFailed
	exitBadInput
)

// errReported ends a command that has already said what went wrong.
var errReported = errors.New("already reported")

// Main runs the command that the process's arguments name, and gives its exit status.
func Main() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	// A second interrupt ends the process at once.
	context.AfterFunc(ctx, stop)
	// Without this, a reader that has gone would end the process in the middle of a row.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	began := false
	root := &cobra.Command{
		Use:   "rote",
		Short: "Drive a real Chrome from an agent, and replay what worked over rows of data",
		Example: "  rote demo                             watch a macro key a CSV file into a form\n" +
			"  rote setup claude-code                let an agent use Rote\n" +
			"  rote run leads.json --data leads.csv  run a macro for each row",
		Version: version(), SilenceErrors: true, SilenceUsage: true,
		PersistentPreRun: func(*cobra.Command, []string) { began = true },
	}
	options := &options{}
	root.PersistentFlags().StringVar(&options.home, "home", "", "`folder` of the database, artifacts and browser profiles (ROTE_HOME)")
	root.AddCommand(runCommand(options), macroCommand(options), mcpCommand(options), setupCommand(options), doctorCommand(options), demoCommand(options))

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
	fmt.Fprintln(os.Stderr, "rote:", printable(fault.From(err).Message))
	if fault.Is(err, fault.InvalidArgument, fault.NotFound, fault.LimitExceeded, fault.Forbidden, fault.Conflict, fault.RestrictedPage) {
		return exitBadInput
	}
	return exitFailed
}

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

// needs is cobra.ExactArgs with a message that says what the arguments are.
func needs(what string, least, most int) cobra.PositionalArgs {
	return func(command *cobra.Command, args []string) error {
		switch {
		case len(args) < least:
			return fmt.Errorf("%s needs %s", command.Name(), what)
		case len(args) > most:
			return fmt.Errorf("%s takes %s, and %q is one argument too many", command.Name(), what, args[most])
		}
		return nil
	}
}

// printable keeps text from pages and files from steering the terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' {
			return ' '
		}
		return r
	}, text)
}

func printJSON(to io.Writer, value any) error {
	encoder := json.NewEncoder(to)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

func plural(count int, noun string) string {
	if count != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", count, noun)
}
