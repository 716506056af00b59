package cli

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"rote/internal/fault"
	"rote/internal/jobs"
	"rote/internal/macro"
	"rote/internal/sheet"
)

type runFlags struct {
	data, onError string
	vars          []string
	parallel      int
	once, json    bool
}

func runCommand(o *options) *cobra.Command {
	command := &cobra.Command{
		Use:   "run FILE|NAME",
		Short: "Run a macro, once or for each row of data",
		Long: "Run a macro file or a saved macro, once or for each row of data.\n\n" +
			"The exit status is 0 when every row is done or was skipped by an answer, 1 when a row failed, the\n" +
			"run was stopped or the browser would not start, and 2 for bad usage or bad input.",
		Example: "  rote run add-leads.json --data leads.csv\n  rote run \"Read balance\" --var user=ana --json",
		Args:    needs("a macro file, or the name of a saved macro", 1, 1),
	}
	var f runFlags
	flags := command.Flags()
	flags.StringVar(&f.data, "data", "", "a CSV or TSV `file` whose rows replace the macro's own; - is standard input")
	flags.StringArrayVar(&f.vars, "var", nil, "set a variable, as `NAME=VALUE`; repeatable")
	flags.IntVar(&f.parallel, "parallel", 1, "run this many `rows` side by side")
	flags.BoolVar(&f.once, "once", false, "run only the first row")
	flags.StringVar(&f.onError, "on-error", "", "the `action` when a step cannot go on: ask, skipRow or stop (default: ask in a terminal, else skipRow)")
	flags.BoolVar(&f.json, "json", false, "print the run's result as JSON")
	o.addBrowserFlags(command)
	command.RunE = o.using(func(command *cobra.Command, args []string, e *engine) error {
		if f.data == "" && command.Flags().Changed("data") {
			// An unset shell variable must not run the macro over its own rows instead.
			return fault.New(fault.InvalidArgument, "--data is empty; give it a file")
		}
		request, err := f.request(command.Context(), e, args[0])
		if err == nil {
			err = o.needBrowser()
		}
		if err == nil {
			err = runInTerminal(command.Context(), e, request, f.json)
		}
		if fault.Is(err, fault.InvalidArgument) && strings.Contains(err.Error(), "unknown variable") && f.data == "" {
			return fmt.Errorf("%w\nGive rows with --data FILE, or a value with --var NAME=VALUE", err)
		}
		return err
	})
	return command
}

func (f runFlags) request(ctx context.Context, e *engine, which string) (request jobs.Request, err error) {
	request = jobs.Request{Parallel: f.parallel, OnError: jobs.OnError(f.onError)}
	if f.once {
		request.Mode = jobs.Once
	}
	if f.parallel < 1 || f.parallel > jobs.MaxParallel {
		return request, fault.New(fault.InvalidArgument, "--parallel must be from 1 to %d", jobs.MaxParallel)
	}
	if actions := []string{"ask", "skipRow", "stop"}; f.onError != "" && !slices.Contains(actions, f.onError) {
		return request, fault.New(fault.InvalidArgument, "--on-error cannot be %q%s", f.onError, macro.DidYouMean(f.onError, actions))
	}
	// Input that is no terminal may never bring an answer, so it is read only when the user says so.
	request.Unattended = !isTerminal(os.Stdin) && request.OnError != jobs.Ask
	if request.Macro, err = findMacro(ctx, e, which); err != nil {
		return request, err
	}
	if request.Vars, err = parseVars(f.vars, request.Macro.Macro); err != nil {
		return request, err
	}
	var columns []string
	if f.data != "" {
		if f.data == "-" {
			f.data = os.Stdin.Name()
		}
		if request.Rows, err = sheet.Open(f.data); err != nil {
			return request, err
		}
		columns = request.Rows.Columns()
	} else if own := request.Macro.DataSource; own != nil {
		columns = own.Columns
	}
	for _, column := range columns {
		if _, given := request.Vars[column]; given {
			fmt.Fprintf(os.Stderr, "Note: --var %s has no effect, since the data has a column of that name.\n", printable(column))
		}
	}
	return request, nil
}

func looksLikeData(path string) bool {
	return slices.Contains([]string{".csv", ".tsv", ".xlsx"}, strings.ToLower(filepath.Ext(path)))
}

func findMacro(ctx context.Context, e *engine, which string) (jobs.Saved, error) {
	if !isFile(which) {
		saved, err := e.jobs.Macro(ctx, which, 0)
		looksLikeFile := strings.HasSuffix(strings.ToLower(which), ".json") || strings.ContainsAny(which, `/\`)
		if !fault.Is(err, fault.NotFound) || !looksLikeFile {
			return saved, err
		}
	}
	m, err := readMacro(which)
	return jobs.Saved{Macro: m}, err
}
