package jobs

import (
	"context"
	"fmt"
	"slices"

	"rote/internal/fault"
	"rote/internal/sheet"
	"rote/internal/store"
)

// This file keeps one run from sending what another has, where no key does.

// ErrWouldRepeat is in the refusal of a wary request.
var ErrWouldRepeat error = fault.New(fault.Conflict, "this would send rows again")

// runsOverData lists the macro's latest runs that had data, newest first.
func (s *Service) runsOverData(ctx context.Context, p *plan) ([]store.Run, error) {
	db, err := s.store(ctx)
	if err != nil {
		return nil, err
	}
	runs, err := db.RunsOf(ctx, p.owner, runsLookedAt)
	return slices.DeleteFunc(runs, func(r store.Run) bool { return specOf(r).Digest == "" }), err
}

func isSameKey(one, other string) bool {
	found, _ := sheet.Match([]string{one}, []string{other})
	return one != "" && other != "" && len(found) == 1
}

// mindEarlierRuns notices a new run that does not know what an earlier one has sent.
func (s *Service) mindEarlierRuns(ctx context.Context, p *plan) error {
	if p.IsDry || p.Trigger != "" {
		return nil
	}
	runs, err := s.runsOverData(ctx, p)
	if err != nil {
		return err
	} else if p.order != nil {
		return s.mindSentRows(ctx, p, runs)
	}
	for _, stored := range runs {
		earlier, err := s.Report(ctx, stored.ID, Filter{Limit: 1})
		if err != nil {
			return err
		}
		old, sent := specOf(stored), earlier.Counts.Done+earlier.Counts.Unknown
		var what, remedy string
		switch {
		case isSameKey(old.Key, p.spec.Key):
			return nil
		case old.Key != "":
			what, remedy = fmt.Sprintf("%s had the key %q, and without that this run cannot tell what was sent", stored.ID, old.Key), "Add that --key"
		case old.Digest != p.spec.Digest || len(p.spec.Only) > 0:
			return nil
		case sent == 0:
			continue
		case len(old.Only) > 0:
			what, remedy = fmt.Sprintf("%s has sent %d of these rows, as a range", stored.ID, sent), "Add --rows with the others"
		case earlier.RowsLeft > 0 || earlier.Status.IsLive():
			what, remedy = fmt.Sprintf("%s is unfinished, and has sent %d of these %d rows", stored.ID, sent, earlier.TotalRows), "Add --resume to go on with it"
		case p.spec.Key != "":
			what, remedy = fmt.Sprintf("%s has sent %d of these rows, and had no key to remember them by", stored.ID, sent), "Add --resume to go on with it"
		default:
			return nil
		}
		if p.IsWary {
			return fmt.Errorf("%w: %s\n%s", ErrWouldRepeat, what, remedy)
		}
		p.notices = append(p.notices, fmt.Sprintf("This run may send rows again: %s.", what))
		return nil
	}
	return nil
}

// findLaterRuns lists the runs over the same rows that began after the resumed one.
func (s *Service) findLaterRuns(ctx context.Context, p *plan, resumed store.Run) error {
	runs, err := s.runsOverData(ctx, p)
	for at := 0; at < len(runs) && err == nil; at++ {
		other := runs[at]
		if kept := specOf(other); !other.StartedAt.After(resumed.StartedAt) || kept.Digest != p.spec.Digest || isSameKey(kept.Key, p.spec.Key) {
			continue
		}
		if other, err = s.vouch(ctx, other); err == nil && other.Status.IsLive() {
			return fault.New(fault.Conflict, "the run %s is under way with the same rows; wait for it, or stop it", other.ID)
		}
		p.laterRuns = append(p.laterRuns, other.ID)
	}
	return err
}
