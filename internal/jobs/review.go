package jobs

import (
	"cmp"
	"context"
	"slices"

	"rote/internal/store"
)

// This file is the queue of repairs that await a review.

// Pictured is a repair with its pictures.
type Pictured struct {
	store.Repair
	RepairPictures
}

// RepairQueue lists the repairs that have a status, newest first.
func (s *Service) RepairQueue(ctx context.Context, status store.RepairStatus, skip, limit int) ([]Pictured, error) {
	db, err := s.store(ctx)
	if err != nil {
		return nil, err
	}
	repairs, err := db.RepairsWith(ctx, status, skip, limit)
	queue, masker := make([]Pictured, len(repairs)), s.Masker()
	for i, r := range repairs {
		queue[i] = Pictured{r, s.picturesOf(r)}
		shown := &queue[i]
		shown.Macro, shown.RepairDetail = masker.Mask(r.Macro), store.RepairDetail{}
		if text, err := rewriteTexts(r.RepairDetail, masker.Mask); err == nil {
			_ = decodeJSON(text, &shown.RepairDetail)
		}
		if shown.Sketch != nil {
			shown.Sketch.Name = masker.Mask(shown.Sketch.Name)
		}
	}
	return queue, err
}

// CountRepairs tallies the repairs by status.
func (s *Service) CountRepairs(ctx context.Context) (map[store.RepairStatus]int, error) {
	db, err := s.store(ctx)
	if err != nil {
		return nil, err
	}
	return db.CountRepairs(ctx)
}

// ReviewAll reviews each repair that it can, and gives the error of each other. Of two repairs of one step, the later
// is undone first, and the earlier put back first.
func (s *Service) ReviewAll(ctx context.Context, ids []string, accept bool) (reviewed int, refusals []error) {
	db, err := s.store(ctx)
	if err != nil {
		return 0, []error{err}
	}
	var repairs []store.Repair
	for _, id := range slices.Compact(slices.Sorted(slices.Values(ids))) {
		if r, err := db.Repair(ctx, id); err != nil {
			refusals = append(refusals, err)
		} else {
			repairs = append(repairs, r)
		}
	}
	slices.SortFunc(repairs, func(a, b store.Repair) int { return cmp.Or(a.CreatedAt.Compare(b.CreatedAt), a.Step-b.Step) })
	if !accept {
		slices.Reverse(repairs)
	}
	for _, r := range repairs {
		if _, err := s.Review(ctx, r.ID, accept); err != nil {
			refusals = append(refusals, err)
		} else {
			reviewed++
		}
	}
	return reviewed, refusals
}
