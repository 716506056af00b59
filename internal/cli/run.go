package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"rote/internal/fault"
	"rote/internal/jobs"
	"rote/internal/macro"
)

// resumedWith are the flags that a resumed run needs again, to find its record and to meet the same browser.
var resumedWith = []string{"home", "browser", "headless", "browser-arg", "profile", "isolated", "cdp", "extension", "allow-origin", "files"}

type runFlags struct {
	// source holds the flags that say how to read the data.
	source                              macro.DataSource
	onError, rows, retry, rate, columns string
	vars                                []string
	once, json, restart                 bool
	request                             jobs.Request
}

func runCommand(o *options) *cobra.Command {
	command := &cobra.Command{
		Use:   "run FILE|NAME",
		Short: "Run a macro, once or for each row of data",
		Long: "Run a macro file or a saved macro, once or for each row of data.\n\n" +
			"The exit status is 0 when every row is done or was skipped, 1 when a row failed or is unknown, the\n" +
			"run was stopped or the browser would not start, and 2 for bad usage or bad input.",
		Example: "  rote run add-leads.json --data leads.xlsx --key Email --out results.xlsx\n" +
			"  rote run add-leads.json --resume\n  rote run \"Read balance\" --var user=ana --json",
		Args: needs("a macro file, or the name of a saved macro", 1, 1),
	}
	var f runFlags
	f.declare(command.Flags())
	o.addBrowserFlags(command)
	command.RunE = o.using(func(command *cobra.Command, args []string, e *engine) error {
		err := f.read(command.Context(), command.Flags(), e, args[0])
		if err == nil {
			err = o.needBrowser()
		}
		if err == nil {
			err = attendRun(command.Context(), e, f.request, f.json, "rote run "+shellWord(args[0])+givenFlags(command.Flags(), resumedWith...))
		}
		switch {
		case errors.Is(err, jobs.ErrWouldRepeat):
			return fmt.Errorf("%w, or --restart to send every row again", err)
		case fault.Is(err, fault.InvalidArgument) && strings.Contains(err.Error(), "unknown variable") && f.source.Path == "":
			return fmt.Errorf("%w\nGive rows with --data FILE, or a value with --var NAME=VALUE", err)
		}
		return err
	})
	return command
}

func (f *runFlags) declare(flags *pflag.FlagSet) {
	r := &f.request
	flags.StringVar(&f.source.Path, "data", "", "a CSV, TSV, xlsx, JSON or JSON Lines `file` whose rows replace the macro's own; - is standard input")
	flags.StringArrayVar(&f.vars, "var", nil, "set a variable, as `NAME=VALUE`; repeatable")
	flags.StringVar(&r.Key, "key", "", "the `column` that tells rows apart; a row that an earlier run has done is skipped")
	flags.StringVar(&r.Out, "out", "", "write each row with its outcome to this .xlsx, .csv or .jsonl `file`")
	flags.BoolVar(&f.json, "json", false, "print the run's result as JSON")
	flags.BoolVar(&r.IsDry, "dry-run", false, "fill the first row, and stop before it would submit")
	flags.BoolVar(&f.once, "once", false, "run only the first row")
	flags.StringVar(&f.rows, "rows", "", "run only this `range`, such as 10-20 or 3,7,50-")
	flags.IntVar(&r.Parallel, "parallel", 0, "run this many `rows` side by side (default 1)")
	flags.StringVar(&f.rate, "rate", "", "begin no more rows than this `rate`, such as 30/min, 2/s or 500/h")
	flags.StringVar(&f.onError, "on-error", "", "the `action` when a step cannot go on: ask, skipRow or stop (default: ask in a terminal, else skipRow)")
	flags.IntVar(&r.MaxFailures, "max-failures", 0, "halt after this many failed `rows` in a row")
	flags.BoolVar(&r.Resume, "resume", false, "go on with the macro's latest run; needs no --data")
	flags.StringVar(&f.retry, "retry-rows", "", "resume, and run these `rows` again: failed, unknown, skipped, or a range")
	flags.StringVar(&r.RunID, "run", "", "resume the run with this `id`, and not the latest")
	flags.BoolVar(&f.restart, "restart", false, "begin anew, though an earlier run may have sent some of the rows")
	flags.StringVar(&f.source.Sheet, "sheet", "", "the workbook's sheet, by `name` or number")
	flags.StringVar(&f.source.Encoding, "encoding", "", "the `name` of the data's encoding, if it is not UTF-8, such as windows-1252")
	flags.StringVar(&f.source.Delimiter, "delimiter", "", "the `character` between cells, or tab")
	flags.IntVar(&f.source.HeaderRow, "header-row", 0, "the `number` of the header's line or row; -1 for none")
	flags.StringVar(&f.columns, "columns", "", "`names` for the columns from the left, with commas between; an empty one keeps the file's")
}

// read completes the request.
func (f *runFlags) read(ctx context.Context, flags *pflag.FlagSet, e *engine, which string) (err error) {
	r := &f.request
	if err := f.check(flags); err != nil {
		return err
	}
	if r.OnError = jobs.OnError(f.onError); f.once {
		r.Mode = jobs.Once
	}
	// Input that is no terminal may never bring an answer, so it is read only when the user says so.
	r.Unattended = !isTerminal(os.Stdin) && r.OnError != jobs.Ask
	r.IsWary = isTerminal(os.Stdin) && !f.restart
	if r.Only, err = parseFlag("rows", f.rows, jobs.ParseRange); err != nil {
		return err
	}
	if r.Retry, err = parseFlag("retry-rows", f.retry, jobs.ParseRetry); err != nil {
		return err
	}
	if r.Interval, err = parseFlag("rate", f.rate, parseRate); err != nil {
		return err
	}
	if r.Out, err = parseFlag("out", r.Out, filepath.Abs); err != nil {
		return err
	}
	if r.Macro, err = findMacro(ctx, e, which); err != nil {
		return err
	}
	if r.Vars, err = parseVars(f.vars, r.Macro.Macro); err != nil {
		return err
	}
	// The same command with --retry-rows added must not send every row again.
	r.Resume = r.Resume || f.retry != ""
	return f.chooseData(slices.ContainsFunc([]string{"sheet", "encoding", "delimiter", "header-row", "columns"}, flags.Changed))
}

func (f *runFlags) check(flags *pflag.FlagSet) error {
	if err := refuseEmpty(flags, "data", "key", "out", "rows", "retry-rows", "run", "rate"); err != nil {
		return err
	}
	switch r, actions := f.request, []string{"ask", "skipRow", "stop"}; {
	case flags.Changed("parallel") && (r.Parallel < 1 || r.Parallel > jobs.MaxParallel):
		return fault.New(fault.InvalidArgument, "--parallel must be from 1 to %d", jobs.MaxParallel)
	case flags.Changed("max-failures") && r.MaxFailures < 1:
		return fault.New(fault.InvalidArgument, "--max-failures must be 1 or more")
	case flags.Changed("header-row") && (f.source.HeaderRow == 0 || f.source.HeaderRow < -1):
		return fault.New(fault.InvalidArgument, "--header-row counts from 1; -1 says that the file has no header")
	case f.restart && (r.Resume || r.RunID+f.retry != ""):
		return fault.New(fault.InvalidArgument, "--restart begins anew, so it does not go with resuming; give only one")
	case f.onError != "" && !slices.Contains(actions, f.onError):
		return fault.New(fault.InvalidArgument, "--on-error cannot be %q%s", f.onError, macro.DidYouMean(f.onError, actions))
	}
	return nil
}

// chooseData applies the flags that say how to read a file to --data, or else to the macro's own file.
func (f *runFlags) chooseData(saysHow bool) error {
	r, source := &f.request, f.source
	if f.columns != "" {
		for name := range strings.SplitSeq(f.columns, ",") {
			source.Columns = append(source.Columns, strings.TrimSpace(name))
		}
	}
	switch own := r.Macro.DataSource; {
	case source.Path == "-":
		source.Path = os.Stdin.Name()
	case source.Path != "":
	case !saysHow:
		return nil
	case own == nil || own.Path == "":
		return fault.New(fault.InvalidArgument, "--sheet, --encoding, --delimiter, --header-row and --columns say how to read a file; give one with --data")
	default:
		source.Path, source.Sheet, source.Encoding = own.Path, cmp.Or(source.Sheet, own.Sheet), cmp.Or(source.Encoding, own.Encoding)
		source.Delimiter, source.HeaderRow = cmp.Or(source.Delimiter, own.Delimiter), cmp.Or(source.HeaderRow, own.HeaderRow)
		if source.Columns == nil {
			source.Columns = own.Columns
		}
	}
	r.Data, r.IsUsersFile = &source, f.source.Path != ""
	return nil
}

var rateUnits = map[string]time.Duration{
	"s": time.Second, "sec": time.Second, "second": time.Second, "m": time.Minute, "min": time.Minute, "minute": time.Minute, "h": time.Hour, "hour": time.Hour,
}

// parseRate gives the time between two rows.
func parseRate(text string) (time.Duration, error) {
	number, unit, _ := strings.Cut(strings.ToLower(strings.ReplaceAll(text, " ", "")), "/")
	rows, err := strconv.ParseFloat(number, 64)
	if isSound := err == nil && rows >= 0.01 && rateUnits[unit] != 0; !isSound {
		return 0, fault.New(fault.InvalidArgument, "%.40q is not a number of rows with its time, such as 30/min, 2/s or 500/h", text)
	}
	return time.Duration(float64(rateUnits[unit]) / rows), nil
}
