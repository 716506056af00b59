package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"rote/internal/tester"
)

func pullCommand(o *options) *cobra.Command {
	command := &cobra.Command{
		Use:   "pull DIR",
		Short: "Write a project's tests into files that suit git",
		Long: "Write a project's tests, reusable actions and environments into files, with no secret's value.\n\n" +
			"What was changed only in the files is kept. If something was changed on both sides, nothing is pulled.",
		Example: "  rote pull e2e --project Shop",
	}
	return transferring(o, command, "Pulled %q into %s", "undo the changes in the files; a file that was never pushed stays", (*tester.Tester).Pull)
}

func pushCommand(o *options) *cobra.Command {
	command := &cobra.Command{
		Use:   "push DIR",
		Short: "Bring tests from files into the workspace",
		Long: "Bring what was changed in a project's files into the workspace: all of it or, after a conflict or\n" +
			"an error, nothing. The project is made if it is new. The test of a deleted file is archived.",
		Example: "  rote push e2e --dry-run",
	}
	return transferring(o, command, "Pushed %[2]s to %[1]q", "decide each conflict for the file", (*tester.Tester).Push)
}

func transferring(o *options, command *cobra.Command, done, force string, transfer func(*tester.Tester, context.Context, tester.Transfer) (tester.Transferred, error)) *cobra.Command {
	var request tester.Transfer
	flags := command.Flags()
	flags.StringVar(&request.Project, "project", "", "the project's `name` or id (default: the folder's own, or the only one)")
	flags.BoolVar(&request.Force, "force", false, force)
	flags.BoolVar(&request.DryRun, "dry-run", false, "list the changes, and make none")
	command.Args = needs("the folder of the project's files", 1, 1)
	command.RunE = o.usingTester(func(command *cobra.Command, args []string, t *tester.Tester) error {
		if request.Dir = args[0]; request.Dir == "" {
			return errEmptyFolder
		}
		result, err := transfer(t, command.Context(), request)
		if err != nil {
			return err
		}
		counts := map[string]int{}
		for _, change := range result.Changes {
			line := fmt.Sprintf("%-8s %s", change.Verb, change.What)
			if counts[change.Verb]++; change.Note != "" {
				line += " (" + change.Note + ")"
			}
			fmt.Fprintln(command.OutOrStdout(), oneLine(line))
		}
		var tally []string
		if result.IsNew {
			tally = append(tally, "a new project")
		}
		for _, verb := range []string{"created", "updated", "moved", "archived", "deleted", "kept"} {
			if counts[verb] > 0 {
				tally = append(tally, fmt.Sprintf("%d %s", counts[verb], verb))
			}
		}
		if tally == nil {
			tally = []string{"no changes"}
		}
		lead := fmt.Sprintf(done, result.Project, request.Dir)
		if request.DryRun {
			lead = "A dry run, which has changed nothing"
		}
		fmt.Fprintln(command.OutOrStdout(), oneLine(lead+": "+strings.Join(tally, ", ")+"."))
		return nil
	})
	return command
}
