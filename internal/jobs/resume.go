package jobs

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"rote/internal/fault"
	"rote/internal/player"
	"rote/internal/results"
	"rote/internal/store"
)

// runsLookedAt bounds the search for the run to resume.
const runsLookedAt = 50

// tally counts rows, and those of them with a warning.
type tally struct{ rows, warned int }

func specOf(stored store.Run) (kept spec) {
	_ = json.Unmarshal(stored.Spec, &kept)
	return kept
}

func (s *Service) planResumed(ctx context.Context, p *plan, hasData bool) (err error) {
	if p.IsDry || p.Mode == Once {
		return fault.New(fault.InvalidArgument, "a resumed run goes on with all of its rows, so it cannot be a dry run or run once")
	}
	if p.unlockOwner, err = s.lockOwner(p.owner, p.Macro.Name); err != nil {
		return err
	}
	stored, err := s.runToResume(ctx, p)
	if err != nil {
		return err
	}
	if hasData {
		if isSame, err := s.compareData(p, stored); err != nil || !isSame {
			return err
		}
	}
	p.id, p.spec, p.total = stored.ID, specOf(stored), stored.TotalRows
	if p.Key != "" && p.spec.Digest != "" && !isSameKey(p.Key, p.spec.Key) {
		p.notices = append(p.notices, fmt.Sprintf("The run began without the key %q, and goes on without it.", p.Key))
	}
	if len(p.Only) > 0 && !slices.Equal(p.Only, p.spec.Only) {
		return fault.New(fault.InvalidArgument, "a resumed run keeps its range of rows; to run some of them again, name those to retry")
	}
	if err := s.countKept(ctx, p); err != nil {
		return err
	}
	if p.kept.rows == p.total {
		return nil
	}
	if err := cmp.Or(s.takeVars(p, stored), s.findLaterRuns(ctx, p, stored), s.mindLaterData(ctx, p, stored)); err != nil {
		return err
	}
	return p.bind()
}

// takeVars puts the variables of an earlier run under those of the request.
func (s *Service) takeVars(p *plan, earlier store.Run) error {
	old := specOf(earlier)
	if !old.HasVars {
		return nil
	}
	vars, err := s.keptVars(earlier.ID, old.Seal)
	if err == nil {
		maps.Copy(vars, p.Vars)
		p.Vars = vars
	}
	return err
}

// isOverRows is false for a trial of one row, and for a run with no data.
func isOverRows(r store.Run) bool {
	kept := specOf(r)
	return r.TotalRows > 1 || (kept.Digest != "" && len(kept.Only) == 0)
}

// runToResume never passes over a later run with rows for an earlier one, whose rows the later one may have sent.
func (s *Service) runToResume(ctx context.Context, p *plan) (stored store.Run, err error) {
	db, err := s.store(ctx)
	if err != nil {
		return stored, err
	}
	id := p.RunID
	if id == "" {
		runs, err := db.RunsOf(ctx, p.owner, runsLookedAt)
		if err != nil {
			return stored, err
		} else if len(runs) == 0 {
			return stored, fault.New(fault.NotFound, "the macro %q has no run to resume", p.Macro.Name)
		}
		at := max(slices.IndexFunc(runs, isOverRows), 0)
		if counts, err := db.CountRows(ctx, runs[0].ID); err != nil {
			return stored, err
		} else if runs[0].Status.IsLive() || counts[string(player.Unknown)] > 0 || (at > 0 && !p.Retry.isEmpty() && specOf(runs[0]).Digest != specOf(runs[at]).Digest) {
			at = 0
		}
		id = runs[at].ID
	}
	switch stored, err = s.record(ctx, id); {
	case err != nil:
	case stored.Owner != p.owner:
		err = fault.New(fault.InvalidArgument, "%s is not a run of the macro %q that can be resumed", id, p.Macro.Name)
	case stored.Status.IsLive():
		err = fault.New(fault.Conflict, "the run %s is still under way; wait for it, or stop it", id)
	case p.order != nil && stampOf(stored) != p.order.stamp:
		err = ErrRunChanged
	}
	return stored, err
}

// compareData reports whether the request's data is that of an earlier run. If it is not, the plan is for a new run,
// which the key keeps from sending a row twice.
func (s *Service) compareData(p *plan, earlier store.Run) (isSame bool, err error) {
	old := specOf(earlier)
	p.Key = cmp.Or(old.Key, p.Key)
	if err := s.planNew(p); err != nil {
		return false, err
	}
	if p.Rows != nil {
		if err := s.keepRows(p); err != nil {
			return false, err
		}
	}
	switch {
	case p.spec.Digest == old.Digest:
		if out := cmp.Or(p.Out, old.Out); out != "" {
			// The same rows may have come from another file.
			if err := results.Check(out, p.spec.Path); err != nil {
				return false, err
			}
		}
		p.isNew, p.notices = false, nil
		return true, os.RemoveAll(s.inputDir(p.id))
	case old.Key == "":
		return false, fault.New(fault.Conflict, "this data differs from that of the run %s, and with no key column Rote cannot tell which rows are new; "+
			"resume without data, to finish the rows that the run began with", earlier.ID)
	case len(old.Only) > 0 && len(p.Only) == 0:
		return false, fault.New(fault.Conflict, "this data differs from that of the run %s, which had a range of rows; give the range for this data, such as 1- for all", earlier.ID)
	}
	// A run that has done every row has dropped its variables.
	if err := s.takeVars(p, earlier); err != nil && len(p.Vars) == 0 {
		return false, fault.New(fault.Conflict, "the run %s no longer has its variables; give them again", earlier.ID)
	}
	if p.Out+p.OutName == "" && filepath.Dir(old.Out) == s.artifactDir(earlier.ID) {
		p.OutName = filepath.Base(old.Out)
	} else {
		p.spec.Out = old.Out
	}
	p.Resume, p.notices = false, append(p.notices, fmt.Sprintf("The data has changed since %s, so this is a new run. The key %q keeps its rows from being sent again.", earlier.ID, old.Key))
	p.spec.Parallel, p.spec.OnError, p.spec.MaxFailures, p.spec.Interval = old.Parallel, old.OnError, old.MaxFailures, old.Interval
	return false, nil
}

// isTakenAgain reports whether a resumed run comes back to a row that is on record.
func (p *plan) isTakenAgain(row store.Row) bool {
	status := player.RowStatus(row.Status)
	return row.Pending || p.Retry.asksFor(row.Number, status) || (status == player.Unknown && len(p.Macro.Confirm) > 0)
}

// countKept counts the rows that stay as they are.
func (s *Service) countKept(ctx context.Context, p *plan) error {
	for row, err := range s.storedRows(ctx, p.id) {
		if err != nil {
			return err
		}
		if !p.isTakenAgain(row) {
			p.kept.rows, p.kept.warned = p.kept.rows+1, p.kept.warned+min(len(resultOf(row).Warnings), 1)
		}
	}
	return nil
}

// rowsLeft counts the rows of a run that has ended which have not run.
func (s *Service) rowsLeft(ctx context.Context, stored store.Run, counts Counts) (int, error) {
	if stored.Owner == "" || stored.Status.IsLive() || stored.Status == store.Done {
		return 0, nil
	}
	pending, err := s.db.CountPending(ctx, stored.ID)
	return stored.TotalRows - counts.Ended() + pending, err
}
