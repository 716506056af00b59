package jobs

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"rote/internal/fault"
	"rote/internal/macro"
	"rote/internal/player"
	"rote/internal/store"
)

// Repaired records a repair. Rows that run side by side may each find the same one.
func (r *run) Repaired(made *player.Repair) {
	n := &r.notebook
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.recorded == nil {
		n.recorded, n.settled = map[*player.Repair]string{}, map[string]bool{}
	}
	for other, id := range n.recorded {
		if other.Old == made.Old && reflect.DeepEqual(other.New, made.New) {
			n.recorded[made] = id
			return
		}
	}
	step := made.Macro.Steps[made.Index]
	oldLocator, _ := json.Marshal(made.Old.Locators[0])
	newLocator, _ := json.Marshal(made.New.Locators[0])
	id, err := r.db.AddRepair(context.WithoutCancel(r.ctx), store.Repair{
		RunID: r.id, MacroID: r.idOf(made.Macro), Macro: made.Macro.Name, Step: made.Index + 1, OldLocator: oldLocator, NewLocator: newLocator,
		Solver: string(made.Solver), Confidence: made.Confidence, Owner: r.ownerOf(made.Macro), StepKey: stepKey(made.Macro, made.Index),
		RepairDetail: store.RepairDetail{
			Section: made.Macro.Section, StepID: step.ID, Label: step.Label, Reasons: made.Reasons, Approved: made.IsApproved,
			OldTarget: made.Old, NewTarget: made.New,
		},
	})
	if err != nil {
		r.halt(err)
	} else {
		r.keepRepairPictures(id, made)
	}
	if !made.IsForOneRow {
		n.recorded[made] = id
	}
}

// errUnchanged ends a revision that finds nothing to change.
var errUnchanged = errors.New("unchanged")

// saveRepairs puts the repairs of a done row into their macros, as one new version of each. The notebook is locked.
func (r *run) saveRepairs(ctx context.Context, findings []player.Finding) error {
	n := &r.notebook
	byMacro := map[string][]*player.Repair{}
	for _, finding := range findings {
		if id := n.recorded[finding.Repair]; id != "" && !n.settled[id] && r.idOf(finding.Macro) != "" {
			n.settled[id] = true
			byMacro[r.idOf(finding.Macro)] = append(byMacro[r.idOf(finding.Macro)], finding.Repair)
		}
	}
	for macroID, all := range byMacro {
		var saved []*player.Repair
		info, err := r.service.Revise(ctx, macroID, func(m *macro.Macro) (*macro.Macro, error) {
			saved = nil
			for _, made := range all {
				// Someone may have edited the step meanwhile, and knows better.
				if step := findStep(m, made.Macro.Section, made.Macro.Steps[made.Index].ID, made.Old); step != nil {
					// The old locators may be all that said that the step is risky.
					step.Target, saved = made.New, append(saved, made)
					step.Options.Risky = step.Options.Risky || (made.IsRisky && !step.IsRisky())
				}
			}
			if len(saved) == 0 {
				return nil, errUnchanged
			}
			return m, nil
		})
		if errors.Is(err, errUnchanged) || fault.Is(err, fault.NotFound) {
			continue
		}
		for _, made := range saved {
			status := store.Saved
			if made.IsApproved {
				status = store.Accepted
			}
			if err == nil {
				err = r.db.SetRepairStatus(ctx, n.recorded[made], status, info.Version)
			}
		}
		if err != nil {
			return err
		}
		r.Log(0, fmt.Sprintf("the repairs are saved as version %d of %q", info.Version, info.Name))
	}
	return nil
}

func findStep(m *macro.Macro, section macro.Section, id string, target *macro.Target) *macro.Step {
	if m = m.Of(section); m == nil {
		return nil
	}
	at := slices.IndexFunc(m.Steps, func(step macro.Step) bool { return step.ID == id && digest(step.Target) == digest(target) })
	if at < 0 {
		return nil
	}
	return &m.Steps[at]
}

// Repairs lists the latest repairs, newest first.
func (s *Service) Repairs(ctx context.Context, limit int) ([]store.Repair, error) {
	db, err := s.store(ctx)
	if err != nil {
		return nil, err
	}
	return db.Repairs(ctx, limit)
}

// RepairsOfRun lists a run's repairs in the order in which they were made.
func (s *Service) RepairsOfRun(ctx context.Context, runID string) ([]store.Repair, error) {
	db, err := s.store(ctx)
	if err != nil {
		return nil, err
	}
	return db.RepairsOfRun(ctx, runID)
}

// Review keeps a repair, or undoes it. To undo one that is in a macro saves the next version with the old target.
func (s *Service) Review(ctx context.Context, id string, accept bool) (store.Repair, error) {
	db, err := s.store(ctx)
	if err != nil {
		return store.Repair{}, err
	}
	r, err := db.Repair(ctx, id)
	if err != nil {
		return r, err
	}
	status, isInMacro := store.Undone, r.Version > 0 && r.Status != store.Undone
	switch {
	case accept && r.Version == 0:
		return r, fault.New(fault.Conflict, "the repair %s is in no macro: no row that used it was done, or the macro is not a saved one. To keep it, put its new target into step %d", id, r.Step)
	case accept && !isInMacro:
		status, err = store.Accepted, s.retarget(ctx, r, r.OldTarget, r.NewTarget)
	case accept:
		status = store.Accepted
	case isInMacro:
		err = s.retarget(ctx, r, r.NewTarget, r.OldTarget)
	}
	if err == nil {
		err = db.SetRepairStatus(ctx, id, status, 0)
	}
	r.Status = status
	return r, err
}

func (s *Service) retarget(ctx context.Context, r store.Repair, from, to *macro.Target) error {
	_, err := s.Revise(ctx, r.MacroID, func(m *macro.Macro) (*macro.Macro, error) {
		step := findStep(m, r.Section, r.StepID, from)
		if step == nil {
			return nil, fault.New(fault.Conflict, "step %d of %q has been edited or repaired since, so this would overwrite newer work; undo the later repair first, or edit the macro", r.Step, r.Macro)
		}
		step.Target = to
		return m, nil
	})
	return err
}
