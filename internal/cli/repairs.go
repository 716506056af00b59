package cli

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"rote/internal/macro"
	"rote/internal/store"
	"rote/internal/workspace"
)

func repairsCommand(o *options) *cobra.Command {
	command := group(o, "repairs", "List the steps that Rote has repaired, and keep or undo a repair",
		reviewCommand("accept", "Keep repairs", true), reviewCommand("undo", "Put the old locators back, and have Rote ask next time", false))
	asJSON := command.Flags().Bool("json", false, "print JSON")
	limit := command.Flags().Int("limit", 20, "list the latest `number` of them")
	command.RunE = o.using(func(command *cobra.Command, _ []string, e *engine) error {
		if *limit < 1 {
			return errLimit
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
		const entry = "%s  %s  %s\n%s    %s\n\n"
		for _, r := range repairs {
			fmt.Fprintf(command.OutOrStdout(), entry, r.ID, minuteOf(r.CreatedAt), printable(r.Macro), repairLines(r), repairState(r))
		}
		for _, r := range ofTests.Repairs {
			lines := changeLines(testRepairPlace(r), r.Label, r.Old.String(), r.New.String(), r.Solver, r.Confidence, r.Reasons)
			fmt.Fprintf(command.OutOrStdout(), entry, r.ID, minuteOf(r.CreatedAt), printable(r.Title), lines, testRepairState(r))
		}
		return nil
	})
	return command
}

func reviewCommand(name, about string, accept bool) func(*options) *cobra.Command {
	review := func(command *cobra.Command, ids []string, e *engine) error {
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
	}
	return func(o *options) *cobra.Command {
		return &cobra.Command{Use: name + " ID...", Short: about, Args: needs("the id of a repair", 1, math.MaxInt), RunE: o.using(review)}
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

func testRepairPlace(r workspace.Repair) string {
	if r.ActionID != "" {
		return fmt.Sprintf("command %d of the action %q", r.Command, r.Action)
	}
	return fmt.Sprintf("step %d, command %d of the test %q", r.Step, r.Command, r.Title)
}

func testRepairState(r workspace.Repair) string {
	switch r.Status {
	case workspace.RepairProposed:
		return fmt.Sprintf("proposed by an execution that %s, not yet reviewed", r.ExecutionStatus)
	case workspace.RepairAccepted:
		return fmt.Sprintf("accepted, and saved in version %d", r.Version)
	default:
		return r.Status
	}
}

func repairLines(r store.Repair) string {
	describe := func(locator json.RawMessage) string {
		target := macro.Target{Locators: make([]macro.Locator, 1)}
		_ = json.Unmarshal(locator, &target.Locators[0])
		return target.String()
	}
	return changeLines(r.Section.Place(r.Step-1), r.Label, describe(r.OldLocator), describe(r.NewLocator), r.Solver, r.Confidence, r.Reasons)
}

func changeLines(place, label, was, now, solver string, confidence float64, reasons []string) (text string) {
	for _, line := range []string{
		fmt.Sprintf("  %s (%s)", place, label),
		"    was  " + was,
		"    now  " + now,
		strings.TrimSuffix(fmt.Sprintf("    by   %s, confidence %.2f: %s", solver, confidence, strings.Join(reasons, "; ")), ": "),
	} {
		text += wrapFor(os.Stdout, printable(line), len("    by   ")) + "\n"
	}
	return text
}

// repairsOfRun tells of a run's repairs, and of what to do about them.
func repairsOfRun(repairs []store.Repair) string {
	var text strings.Builder
	fmt.Fprintf(&text, "Rote repaired %s:\n", plural(len(repairs), "step"))
	for _, r := range repairs {
		text.WriteString(repairLines(r))
	}
	switch last := repairs[len(repairs)-1]; {
	case last.MacroID == "":
		text.WriteString("A macro file is never rewritten. Put the new locators into it, or save it with `rote macro add`.\n")
	case last.Version > 0:
		fmt.Fprintf(&text, "Saved as version %d. Review with `rote repairs`.\n", last.Version)
	}
	return text.String()
}
