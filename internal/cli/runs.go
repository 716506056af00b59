package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"rote/internal/fault"
	"rote/internal/jobs"
	"rote/internal/player"
)

var errLimit = fault.New(fault.InvalidArgument, "--limit must be 1 or more")

func runsCommand(o *options) *cobra.Command {
	command := group(o, "runs", "List, show, stop and prune runs", showRunCommand, stopRunCommand, pruneCommand, forgetCommand)
	command.ValidArgs = []string{"list"}
	command.Flags().Bool("json", false, "print JSON")
	limit := command.Flags().Int("limit", 20, "list the latest `number` of them")
	command.RunE = o.using(func(command *cobra.Command, _ []string, e *engine) error {
		if *limit < 1 {
			return errLimit
		}
		runs, err := e.jobs.Runs(command.Context(), *limit)
		if err != nil {
			return err
		}
		var rows [][]string
		for _, run := range runs {
			rows = append(rows, []string{run.RunID, minuteOf(run.StartedAt), string(run.Status), fmt.Sprintf("%.40s", macroWords(run)), rowWords(run)})
		}
		return printList(command, map[string]any{"runs": runs}, "RUN\tBEGAN\tSTATUS\tMACRO\tROWS", "Nothing has run yet.", rows)
	})
	return command
}

func macroWords(run jobs.Past) string {
	return strings.Join(strings.Fields(printable(cmp.Or(run.Macro, "(unsaved steps)"))), " ")
}

func rowWords(run jobs.Past) string {
	switch {
	case run.IsDry:
		return "a dry run"
	case run.Trigger != "":
		return countWords(run.Report) + ", on a " + run.Trigger
	}
	return countWords(run.Report)
}

func showRunCommand(o *options) *cobra.Command {
	command := &cobra.Command{Use: "show [RUN]", Short: "Show what became of a run's rows; by default the latest run's", Args: needs("the id of a run", 0, 1)}
	asJSON := command.Flags().Bool("json", false, "print the run's result as JSON")
	out := command.Flags().String("out", "", "write each row with its outcome to this .xlsx, .csv or .jsonl `file`")
	command.RunE = o.using(func(command *cobra.Command, args []string, e *engine) error {
		ctx := command.Context()
		id, err := e.jobs.Which(ctx, strings.Join(args, ""), jobs.ToWatch)
		if err == nil && *out != "" {
			if err = e.jobs.CheckOut(ctx, id, *out); err == nil {
				err = e.jobs.Export(ctx, id, *out)
			}
		}
		if err != nil {
			return err
		}
		return showRun(ctx, command.OutOrStdout(), e.jobs, id, *out, *asJSON)
	})
	return command
}

func showRun(ctx context.Context, to io.Writer, service *jobs.Service, id, out string, asJSON bool) error {
	run, err := service.PastRun(ctx, id)
	if err != nil {
		return err
	}
	if run.Out = cmp.Or(out, run.Out); !asJSON {
		fmt.Fprintf(to, "%s of %s, begun %s: %s\n", id, macroWords(run), minuteOf(run.StartedAt), run.Status)
	}
	outcome := &outcome{keepsResults: asJSON}
	err = service.EachResult(ctx, id, func(result player.Result) {
		if outcome.add(result); !asJSON && out == "" {
			for _, line := range rowLines(result) {
				fmt.Fprintln(to, printable(line))
			}
		}
	})
	if err != nil {
		return err
	} else if asJSON {
		return printJSON(to, outcome.whole(run.Report))
	}
	text := outcome.summary(run.Report, 0, false) + nextSteps(run.Report, "")
	if run.NeedsUser != nil {
		text += "\nIt waits for `rote answer`: " + run.NeedsUser.Message
	} else if run.RowsLeft > 0 {
		text += "\nTo go on, run the macro with --resume --run " + id
	}
	_, err = fmt.Fprintln(to, printable(text))
	return err
}

func stopRunCommand(o *options) *cobra.Command {
	return &cobra.Command{
		Use: "stop [RUN]", Short: "Stop a run, whichever Rote process has it", Args: needs("the id of a run", 0, 1),
		RunE: o.using(func(command *cobra.Command, args []string, e *engine) error {
			id, err := e.jobs.Which(command.Context(), strings.Join(args, ""), jobs.ToStop)
			if err == nil {
				err = e.jobs.Stop(command.Context(), id)
			}
			if err != nil {
				return err
			}
			run, err := e.jobs.PastRun(command.Context(), id)
			if err == nil {
				fmt.Fprintf(command.OutOrStdout(), "%s is %s: %s.\n", id, run.Status, countWords(run.Report))
			}
			return err
		}),
	}
}

func pruneCommand(o *options) *cobra.Command {
	command := &cobra.Command{
		Use: "prune", Short: "Remove past runs, with their data, screenshots and downloads",
		Long: "Remove past runs, with their copy of the data, their screenshots and their downloads.\n\n" +
			"What a key column knows of sent rows stays, and so do the files that --out has written.",
		Example: "  rote runs prune --days 30\n  rote runs prune --keep 0", Args: needs("no arguments", 0, 0),
	}
	var terms jobs.Pruning
	flags := command.Flags()
	days := flags.Uint16("days", 0, "keep the runs that have ended in the last `number` of days")
	keep := flags.Uint32("keep", 0, "keep the latest `number` of runs")
	flags.BoolVar(&terms.Unfinished, "unfinished", false, "remove runs with unknown rows or rows left to run too")
	command.RunE = o.using(func(command *cobra.Command, _ []string, e *engine) error {
		if !flags.Changed("days") && !flags.Changed("keep") {
			return fault.New(fault.InvalidArgument, "say which runs to keep, with --days or --keep")
		}
		terms.Keep, terms.OlderThan = int(*keep), time.Duration(*days)*24*time.Hour
		removed, spared, err := e.jobs.Prune(command.Context(), terms)
		fmt.Fprintf(command.OutOrStdout(), "Removed %s.\n", plural(removed, "run"))
		if spared > 0 {
			fmt.Fprintf(command.OutOrStdout(), "Kept %s with unknown rows or rows left to run; --unfinished removes those too.\n", plural(spared, "run"))
		}
		return err
	})
	return command
}

func forgetCommand(o *options) *cobra.Command {
	return &cobra.Command{
		Use: "forget FILE|NAME", Short: "Forget which keys a macro has sent, so that it sends their rows again",
		Args: needs("a macro file, or the name of a saved macro", 1, 1),
		RunE: o.using(func(command *cobra.Command, args []string, e *engine) error {
			m, err := findMacro(command.Context(), e, args[0])
			if err != nil {
				return err
			}
			count, err := e.jobs.ForgetKeys(command.Context(), m)
			if err == nil {
				fmt.Fprintf(command.OutOrStdout(), "Forgot %s of %q.\n", plural(count, "key"), m.Name)
			}
			return err
		}),
	}
}
