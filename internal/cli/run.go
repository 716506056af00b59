package cli

import (
	"context"
	"os"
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
			"The exit status is 0 when every row is done or was skipped by an answer, 1 when a row failed or\n" +
			"the run was stopped, and 2 for bad usage or bad input.",
		Example: "  rote run add-leads.json --data leads.csv\n  rote run \"Read balance\" --var user=ana --json",
		Args:    needs("a macro file, or the name of a saved macro", 1, 1),
	}
	var f runFlags
	flags := command.Flags()
	flags.StringVar(&f.data, "data", "", "a CSV `file` whose rows replace the macro's own")
	flags.StringArrayVar(&f.vars, "var", nil, "set a variable, as `NAME=VALUE`; repeatable")
	flags.IntVar(&f.parallel, "parallel", 1, "run this many `rows` side by side")
	flags.BoolVar(&f.once, "once", false, "run only the first row")
	flags.StringVar(&f.onError, "on-error", "", "the `action` when a step cannot go on: ask, skipRow or stop (default: ask in a terminal, else skipRow)")
	flags.BoolVar(&f.json, "json", false, "print the run's result as JSON")
	o.addBrowserFlags(command)
	command.RunE = o.using(func(command *cobra.Command, args []string, e *engine) error {
		request, err := f.request(command.Context(), e, args[0])
		if err != nil {
			return err
		}
		return runInTerminal(command.Context(), e, request, f.json)
	})
	return command
}

func (f runFlags) request(ctx context.Context, e *engine, which string) (request jobs.Request, err error) {
	request = jobs.Request{Vars: macro.Vars{}, Parallel: f.parallel, OnError: jobs.OnError(f.onError)}
	if f.once {
		request.Mode = jobs.Once
	}
	if f.parallel < 1 {
		return request, fault.New(fault.InvalidArgument, "--parallel must be from 1 to %d", jobs.MaxParallel)
	}
	if actions := []string{"ask", "skipRow", "stop"}; f.onError != "" && !slices.Contains(actions, f.onError) {
		return request, fault.New(fault.InvalidArgument, "--on-error cannot be %q%s", f.onError, macro.DidYouMean(f.onError, actions))
	}
	// Input that is no terminal may never bring an answer, so it is read only when the user says so.
	request.Unattended = !isTerminal(os.Stdin) && request.OnError != jobs.Ask
	for _, pair := range f.vars {
		name, value, found := strings.Cut(pair, "=")
		if name = strings.TrimSpace(name); !found || name == "" {
			return request, fault.New(fault.InvalidArgument, "--var takes NAME=VALUE, as in --var city=Oslo")
		}
		request.Vars[name] = value
	}
	if request.Macro, err = findMacro(ctx, e, which); err != nil || f.data == "" {
		return request, err
	}
	request.Rows, err = sheet.Open(f.data)
	return request, err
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
