package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"rote/internal/fault"
	"rote/internal/macro"
	"rote/internal/store"
	"rote/internal/workspace"
)

func repairsCommand(o *options) *cobra.Command {
	command := &cobra.Command{
		Use: "repairs", Short: "List the steps that Rote has repaired, and keep or undo a repair",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				return nil
			}
			return fmt.Errorf("repairs has no command %q%s", args[0], macro.DidYouMean(args[0], []string{"accept", "undo"}))
		},
	}
	asJSON := command.Flags().Bool("json", false, "print JSON")
	limit := command.Flags().Int("limit", 20, "list the latest `number` of them")
	command.RunE = o.using(func(command *cobra.Command, _ []string, e *engine) error {
		if *limit < 1 {
			return fault.New(fault.InvalidArgument, "--limit must be 1 or more")
		}
		repairs, err := e.jobs.Repairs(command.Context(), *limit)
		if err != nil {
			return err
		}
		ofTests, err := e.workspace().ListRepairs(command.Context(), workspace.Owner, workspace.ListRepairsArgs{Page: workspace.Page{Limit: min(*limit, workspace.MaxPage)}})
		switch {
		case err != nil:
			return err
		case *asJSON && len(ofTests.Repairs) > 0:
			return printJSON(command.OutOrStdout(), map[string]any{"repairs": repairs, "testRepairs": ofTests.Repairs})
		case *asJSON:
			return printJSON(command.OutOrStdout(), map[string]any{"repairs": repairs})
		case len(repairs)+len(ofTests.Repairs) == 0:
			command.PrintErrln("No step has been repaired.")
			return nil
		}
		for _, r := range repairs {
			fmt.Fprintf(command.OutOrStdout(), "%s  %s  %s\n", r.ID, r.CreatedAt.Local().Format("2006-01-02 15:04"), printable(r.Macro))
			writeRepair(command.OutOrStdout(), r)
			fmt.Fprintf(command.OutOrStdout(), "    %s\n\n", repairState(r))
		}
		for _, r := range ofTests.Repairs {
			writeTestRepair(command.OutOrStdout(), r)
		}
		return nil
	})
	command.AddCommand(reviewCommand(o, "accept", "Keep repairs", true), reviewCommand(o, "undo", "Put the old locators back, and have Rote ask next time", false))
	return command
}

func reviewCommand(o *options, name, about string, accept bool) *cobra.Command {
	return &cobra.Command{
		Use: name + " ID...", Short: about, Args: needs("the id of a repair", 1, 1000),
		RunE: o.using(func(command *cobra.Command, ids []string, e *engine) error {
			for _, id := range ids {
				if workspace.IsRepairID(id) {
					r, err := e.workspace().ReviewRepair(command.Context(), workspace.Owner, workspace.ReviewArgs{ID: id, Accept: accept})
					if err != nil {
						return err
					}
					fmt.Fprintf(command.OutOrStdout(), "%s: %s.\n", printable(testRepairPlace(r)), testRepairState(r))
					continue
				}
				r, err := e.jobs.Review(command.Context(), id, accept)
				if err != nil {
					return err
				}
				fmt.Fprintf(command.OutOrStdout(), "%s of %q: %s.\n", r.Section.Place(r.Step-1), r.Macro, repairState(r))
			}
			return nil
		}),
	}
}

func repairState(r store.Repair) string {
	switch {
	case r.Status == store.Saved:
		return fmt.Sprintf("saved in version %d, not yet reviewed", r.Version)
	case r.Status == store.Unsaved && r.MacroID == "":
		return "not saved, since the macro is not a saved one"
	case r.Status == store.Unsaved:
		return "not saved into the macro"
	}
	return string(r.Status)
}

func writeRepair(to io.Writer, r store.Repair) {
	describe := func(locator json.RawMessage) string {
		target := macro.Target{Locators: make([]macro.Locator, 1)}
		_ = json.Unmarshal(locator, &target.Locators[0])
		return target.String()
	}
	lines := []string{
		fmt.Sprintf("  %s (%s)", r.Section.Place(r.Step-1), r.Label),
		"    was  " + describe(r.OldLocator),
		"    now  " + describe(r.NewLocator),
		strings.TrimSuffix(fmt.Sprintf("    by   %s, confidence %.2f: %s", r.Solver, r.Confidence, strings.Join(r.Reasons, "; ")), ": "),
	}
	for _, line := range lines {
		fmt.Fprintln(to, wrapFor(os.Stdout, printable(line), len("    by   ")))
	}
}

// repairsOfRun tells of a run's repairs, and of what to do about them.
func repairsOfRun(repairs []store.Repair) string {
	var text strings.Builder
	fmt.Fprintf(&text, "Rote repaired %s:\n", plural(len(repairs), "step"))
	for _, r := range repairs {
		writeRepair(&text, r)
	}
	switch last := repairs[len(repairs)-1]; {
	case last.MacroID == "":
		text.WriteString("A macro file is never rewritten. Put the new locators into it, or save it with `rote macro add`.\n")
	case last.Version > 0:
		fmt.Fprintf(&text, "Saved as version %d. Review with `rote repairs`.\n", last.Version)
	}
	return text.String()
}
