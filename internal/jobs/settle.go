package jobs

import (
	"context"
	"slices"

	"rote/internal/fault"
	"rote/internal/player"
	"rote/internal/store"
)

// MarkSent makes unknown rows done, on the word of a person who has found them on the site. No run sends them again,
// nor a row with the same key. stamp is that of the run as the person has seen it.
func (s *Service) MarkSent(ctx context.Context, runID string, stamp int64, numbers []int) error {
	stored, err := s.record(ctx, runID)
	switch {
	case err != nil:
		return err
	case stored.Owner == "":
		return fault.New(fault.Conflict, "this run cannot be resumed, so there is nothing to settle")
	case stored.Status.IsLive() || stampOf(stored) != stamp:
		return ErrRunChanged
	}
	unlock, err := s.lockOwner(stored.Owner, stored.MacroName)
	if err != nil {
		return err
	}
	defer unlock()
	if stored, err = s.record(ctx, runID); err != nil {
		return err
	} else if stampOf(stored) != stamp {
		return ErrRunChanged
	}
	p := &plan{spec: specOf(stored)}
	rows, err := s.asSent(ctx, stored, p, slices.Compact(slices.Sorted(slices.Values(numbers))))
	if err != nil {
		return err
	}
	report, err := s.report(ctx, stored, Filter{Limit: 1})
	if err != nil {
		return err
	}
	if report.RowsLeft+report.Counts.Failed == 0 && report.Counts.Unknown == len(rows) {
		stored.Status, stored.Error = store.Done, nil
	}
	if err := s.db.AmendRun(ctx, stored, rows); err != nil || p.spec.Out == "" {
		return err
	}
	return s.Export(ctx, runID, p.spec.Out)
}

// asSent takes numbers in order.
func (s *Service) asSent(ctx context.Context, stored store.Run, p *plan, numbers []int) ([]store.Row, error) {
	rows, own := make([]store.Row, len(numbers)), s.cursor(stored.ID)
	for i, number := range numbers {
		row, err := own.at(ctx, number)
		if err != nil {
			return nil, err
		} else if row == nil || row.Status != string(player.Unknown) {
			return nil, fault.New(fault.Conflict, "row %d is not unknown, so no row was changed", number)
		}
		result := resultOf(*row)
		result.Status, result.Acted, result.Error = player.Done, false, nil
		result.Warnings = append(result.Warnings, "it was unknown, and a person has found it on the site")
		rows[i] = store.Row{Number: number, Status: string(player.Done)}
		if rows[i].Result, err = encodeResult(result); err != nil {
			return nil, err
		}
	}
	if err := p.bind(); err != nil || p.keyAt < 0 {
		return rows, err
	}
	return rows, s.eachRow(stored.ID, p.spec, func(number int, cells []string) error {
		if at, isSettled := slices.BinarySearch(numbers, number); isSettled {
			rows[at].Key = p.keyOf(cells).String()
		}
		return nil
	})
}
