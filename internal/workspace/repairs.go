package workspace

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"time"

	"rote/internal/macro"
	"rote/internal/store"
	"rote/internal/suite"
)

// The statuses of a repair. A review can move it between the last two.
const (
	// RepairProposed has changed nothing yet.
	RepairProposed = "proposed"
	// RepairAccepted is in the test or the action.
	RepairAccepted = "accepted"
	// RepairRefused is not made again.
	RepairRefused = "refused"
)

const repairKind = "fix"

// IsRepairID tells the id of a test's repair from that of a macro's.
func IsRepairID(id string) bool { return strings.HasPrefix(id, repairKind+"_") }

// Repair is one that an execution has proposed.
type Repair = store.TestRepair

func digest(value any) string { return fmt.Sprintf("%.16x", sha256.Sum256(encode(value))) }

// locate finds the command at a place among the lists of its test or action, or gives nil.
//
// lead is a digest of the commands up to it. It leaves out their targets and labels, so that one repair does not make
// another stale, while a command that has slid into the place is not taken for the one that was repaired.
func locate(lists [][]macro.Step, place suite.Place) (command *macro.Step, lead string) {
	at := place.Step - 1
	if place.Action != "" {
		at = 0
	}
	if at < 0 || at >= len(lists) || place.Command < 1 || place.Command > len(lists[at]) {
		return nil, ""
	}
	var deeds [][2]string
	for _, before := range append(slices.Concat(lists[:at]...), lists[at][:place.Command]...) {
		deeds = append(deeds, [2]string{string(before.Type), before.Value})
	}
	return &lists[at][place.Command-1], digest(deeds)
}

// propose keeps an execution's repairs, and gives them with their ids. One that is waiting already keeps its id.
func (in *scope) propose(e Execution, now time.Time) []suite.Repair {
	repairs := append([]suite.Repair{}, e.Repairs...)
	if len(repairs) == 0 {
		return repairs
	}
	c, actions := in.assemble(e.TestCaseID, e.Version, e.RunID)
	for i, made := range repairs {
		r := Repair{
			Repair: made, Status: RepairProposed, ProjectID: in.projectID, TestCaseID: c.ID, Title: c.Title,
			ExecutionID: e.ID, ExecutionStatus: e.Status, CreatedAt: now.UTC().Truncate(time.Millisecond),
		}
		lists := commandLists(c.Steps)
		for id, action := range actions {
			if made.Action != "" && (made.Action == id || sameName(made.Action, action.Name)) {
				r.ActionID, lists = id, [][]macro.Step{action.Commands}
			}
		}
		// Without a lead it is listed, but can never be accepted.
		if command, lead := locate(lists, made.Place); command != nil && (made.Action == "") == (r.ActionID == "") {
			r.Lead, r.Label = lead, command.Caption()
		}
		r.ID, r.Digest = store.NewID(repairKind), digest([]any{r.Lead, made.Old, made.New})
		r.ID = cmp.Or(in.twinOf(r, RepairProposed), r.ID)
		// A run has the version from before the repair was accepted, and so makes it again.
		if accepted := in.twinOf(r, RepairAccepted); accepted != "" && e.RunID != "" {
			r.ID = accepted
		} else {
			in.SetTestRepair(r)
		}
		repairs[i].ID = r.ID
	}
	return repairs
}

// twinOf gives the id of the same proposal with a status, or "".
func (in *scope) twinOf(r Repair, status string) string {
	for _, other := range in.TestRepairsOf(r.OwnerID(), status) {
		if other.Digest == r.Digest {
			return other.ID
		}
	}
	return ""
}

// ListRepairsArgs are those of ListRepairs. Both conditions are optional.
type ListRepairsArgs struct {
	ProjectID string `json:"projectId,omitempty"`
	Status    string `json:"status,omitempty"`
	Page
}

// Repairs is a page of them.
type Repairs struct {
	Repairs []Repair `json:"repairs"`
	More
}

// ListRepairs lists those of one project or of all the caller's, the newest first.
func (s *Service) ListRepairs(ctx context.Context, caller Caller, args ListRepairsArgs) (Repairs, error) {
	return survey(ctx, s, caller, func(tx *store.Tx) (list Repairs, err error) {
		if args.ProjectID != "" {
			if _, err := enter(tx, caller, Viewer, subject{store.Projects, args.ProjectID}); err != nil {
				return list, err
			}
		}
		if !slices.Contains([]string{"", RepairProposed, RepairAccepted, RepairRefused}, args.Status) {
			return list, invalid("the status must be proposed, accepted or refused, not %.40q", args.Status)
		}
		list.Repairs, list.More, err = paged(args.Page, "repairs", func(w store.Window) []Repair {
			return tx.TestRepairs(visibleTo(caller, args.ProjectID), args.Status, w)
		},
			func(r Repair) store.Mark { return store.Mark{Number: r.CreatedAt.UnixMilli(), ID: r.ID} })
		return list, err
	})
}

// ReviewArgs are those of ReviewRepair.
type ReviewArgs struct {
	ID     string `json:"id"`
	Accept bool   `json:"accept"`
}

// ReviewRepair puts an accepted repair into the next version of its test or action, and takes a refused one out again.
func (s *Service) ReviewRepair(ctx context.Context, caller Caller, args ReviewArgs) (Repair, error) {
	return write(ctx, s, caller, Editor, subject{store.TestRepairs, args.ID}, "repair.review", func(in *scope) (r Repair, err error) {
		r, _ = in.TestRepair(args.ID)
		switch isIn := r.Status == RepairAccepted; {
		case args.Accept && !isIn:
			r.Version, err = in.retarget(r, r.Old, r.New, "accepted the repair "+r.ID)
		case !args.Accept && isIn:
			r.Version, err = in.retarget(r, r.New, r.Old, "undid the repair "+r.ID)
		}
		if r.Status = RepairRefused; args.Accept {
			r.Status = RepairAccepted
		}
		in.SetTestRepair(r)
		return r, err
	})
}

// retarget gives the version that it has made.
func (in *scope) retarget(r Repair, from, to *macro.Target, change string) (int, error) {
	if r.ActionID != "" {
		if in.ProjectOf(store.Actions, r.ActionID) == "" {
			return 0, conflict("the repair %s is stale: the action %q has been deleted", r.ID, r.Action)
		}
		body := in.actionAt(r.ActionID, "")
		if err := swapTarget(r, [][]macro.Step{body.Commands}, from, to); err != nil {
			return 0, err
		}
		version := in.nextVersion(in.ActionVersion(r.ActionID, ""), change)
		in.SaveAction(version, body)
		_, err := suite.ParseCommands(encode(body.Commands))
		return version.Version, err
	}
	info, _ := in.Test(in.projectID, r.TestCaseID)
	body, _ := in.TestBody(info.ID, info.Version)
	if err := swapTarget(r, commandLists(body.Steps), from, to); err != nil {
		return 0, err
	}
	_, err := suite.ParseSteps(encode(body.Steps))
	return in.keepTest(info, body, change).Version, err
}

func swapTarget(r Repair, lists [][]macro.Step, from, to *macro.Target) error {
	if command, lead := locate(lists, r.Place); command != nil && lead == r.Lead && from != nil && to != nil {
		if command.Type == macro.Assert {
			return invalid("the repair %s is of an assertion, which no repair may change", r.ID)
		}
		for _, target := range []**macro.Target{&command.Target, &command.Options.To} {
			if same(*target, from) {
				// The old locators may be all that said that the command is risky.
				wasRisky := command.IsRisky()
				*target = to
				command.Options.Risky = command.Options.Risky || wasRisky && !command.IsRisky()
				return nil
			}
		}
	}
	return conflict("the repair %s is stale: its command in %q, or one before it, has changed since. Execute the test again for a fresh one", r.ID, cmp.Or(r.Action, r.Title))
}
