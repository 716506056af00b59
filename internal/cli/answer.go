package cli

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"rote/internal/fault"
	"rote/internal/jobs"
)

func answerCommand(o *options) *cobra.Command {
	return &cobra.Command{
		Use:   "answer [RUN]",
		Short: "Answer the question of a run that an agent or another terminal has started",
		Long: "Answer the question of a run that an agent or another terminal has started.\n\n" +
			"This is where a person approves the repair of a step that deletes, pays or confirms, so it needs a terminal.",
		Args: needs("the id of a run, at most", 0, 1),
		RunE: o.using(func(command *cobra.Command, args []string, e *engine) error {
			ctx := command.Context()
			if !isTerminal(os.Stdin) {
				return fault.New(fault.Forbidden, "rote answer is for a person at a terminal; an agent answers with answer_run")
			}
			id, err := e.jobs.Which(ctx, append(args, "")[0], jobs.ToAnswer)
			if err != nil {
				return err
			}
			report, err := e.jobs.Report(ctx, id, jobs.Filter{Limit: 1})
			if err != nil {
				return err
			}
			if report.NeedsUser == nil {
				return fault.New(fault.Conflict, "the run %s has no question: its status is %s", id, report.Status)
			}
			fmt.Fprintf(os.Stderr, "The run %s of %q asks:\n", id, report.Macro)
			return newAsker(os.Stdin, os.Stderr).settle(ctx, e.jobs, report)
		}),
	}
}
