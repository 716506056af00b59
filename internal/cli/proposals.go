package cli

import (
	"fmt"
	"io"
	"strings"

	"rote/internal/workspace"
)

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

func writeTestRepair(to io.Writer, r workspace.Repair) {
	for _, line := range []string{
		fmt.Sprintf("%s  %s  %s", r.ID, r.CreatedAt.Local().Format("2006-01-02 15:04"), r.Title),
		fmt.Sprintf("  %s (%s)", testRepairPlace(r), r.Label),
		"    was  " + r.Old.String(),
		"    now  " + r.New.String(),
		strings.TrimSuffix(fmt.Sprintf("    by   %s, confidence %.2f: %s", r.Solver, r.Confidence, strings.Join(r.Reasons, "; ")), ": "),
		"    " + testRepairState(r),
		"",
	} {
		fmt.Fprintln(to, printable(line))
	}
}
