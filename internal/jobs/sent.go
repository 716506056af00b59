package jobs

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"rote/internal/fault"
	"rote/internal/player"
	"rote/internal/store"
)

// This file knows the rows that earlier runs have sent by their values, so also in a file that was corrected, sorted
// or made longer. Where two runs have the same key, that does it.

// Repeat refuses an order that would send rows again.
type Repeat struct {
	// Sent counts the rows that earlier runs have sent, or may have, of Rows in all.
	Sent, Rows int
	// RunID names the latest of those runs, and IsUnfinished says whether it has rows left.
	RunID        string
	IsUnfinished bool
}

func (r *Repeat) Error() string {
	return fmt.Sprintf("%v: %s or earlier runs have sent %d of these %d", ErrWouldRepeat, r.RunID, r.Sent, r.Rows)
}

func (r *Repeat) Unwrap() error { return ErrWouldRepeat }

// eachRow visits the rows of a run's data that are in its range, until visit gives an error.
func (s *Service) eachRow(runID string, kept spec, visit func(number int, cells []string) error) error {
	rows, err := s.openRows(runID, kept)
	if rows == nil {
		return err
	}
	defer rows.close()
	for number := 1; err == nil; number++ {
		var cells []string
		if cells, err = rows.next(); err == nil && kept.Only.has(number) {
			err = visit(number, cells)
		}
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// sentRows counts how often each set of values was sent, and names the latest run that did.
type sentRows map[rowDigest]sentRow

type sentRow struct {
	times int
	runID string
}

// valuesOf gives the digest of what the macro reads of a row. A macro that names no column takes the whole row.
func (p *plan) valuesOf(kept spec) func(cells []string) rowDigest {
	bound, _ := matchColumns(kept.Columns, p.wanted, kept.Chosen)
	names := slices.Sorted(maps.Keys(bound))
	return func(cells []string) rowDigest {
		if len(names) == 0 {
			return digestOf(cells...)
		}
		var values []string
		for _, name := range names {
			values = append(values, name, strings.TrimSpace(cells[bound[name]]))
		}
		return digestOf(values...)
	}
}

// mayBeOnSite is true too of a row that an answer skipped after it had acted, which is no word on what the site did.
func mayBeOnSite(row store.Row) bool {
	if row.Status == string(player.Skipped) {
		return resultOf(row).Acted
	}
	return row.Status != string(player.Failed)
}

// sentBy takes runs newest first.
func (s *Service) sentBy(ctx context.Context, p *plan, runs []store.Run) (sentRows, error) {
	sent := sentRows{}
	for _, stored := range slices.Backward(runs) {
		kept, numbers := specOf(stored), map[int]bool{}
		for row, err := range s.storedRows(ctx, stored.ID) {
			if err != nil {
				return nil, err
			} else if mayBeOnSite(row) {
				numbers[row.Number] = true
			}
		}
		if len(numbers) == 0 {
			continue
		}
		if kept.Digest == p.spec.Digest {
			// The same rows are the same, whichever of their columns were used.
			kept.Chosen = p.spec.Chosen
		}
		valuesOf := p.valuesOf(kept)
		if err := s.eachRow(stored.ID, kept, func(number int, cells []string) error {
			if numbers[number] {
				values := valuesOf(cells)
				sent[values] = sentRow{sent[values].times + 1, stored.ID}
			}
			return nil
		}); err != nil {
			p.notices = append(p.notices, fmt.Sprintf("This run may send rows of %s again: %v.", stored.ID, err))
		}
	}
	return sent, nil
}

// take counts a row off, and names the run that has sent it, if one has.
func (sent sentRows) take(values rowDigest) string {
	row := sent[values]
	if row.times == 0 {
		return ""
	}
	sent[values] = sentRow{row.times - 1, row.runID}
	return row.runID
}

// mindSentRows deals with a new run's rows that earlier ones have sent, as its order says.
func (s *Service) mindSentRows(ctx context.Context, p *plan, runs []store.Run) error {
	if p.order.repeats == SendAgain {
		return nil
	}
	runs = slices.DeleteFunc(runs, func(r store.Run) bool { return isSameKey(specOf(r).Key, p.spec.Key) })
	sent, err := s.sentBy(ctx, p, runs)
	if err != nil || len(sent) == 0 {
		return err
	}
	var others Range
	repeat, senders, valuesOf := &Repeat{Rows: p.total}, map[string]bool{}, p.valuesOf(p.spec)
	err = s.eachRow(p.id, p.spec, func(number int, cells []string) error {
		if sender, last := sent.take(valuesOf(cells)), len(others)-1; sender != "" {
			repeat.Sent, senders[sender] = repeat.Sent+1, true
		} else if last >= 0 && others[last].To == number-1 {
			others[last].To = number
		} else {
			others = append(others, Span{number, number})
		}
		return nil
	})
	switch {
	case err != nil || repeat.Sent == 0:
		return err
	case p.order.repeats == LeaveOut && len(others) > 0:
		p.spec.Only, p.total = others, p.total-repeat.Sent
		p.notices = append(p.notices, fmt.Sprintf("Earlier runs have sent %d of the %d rows, or may have, so this run leaves those out.", repeat.Sent, repeat.Rows))
		return nil
	}
	repeat.RunID = runs[slices.IndexFunc(runs, func(r store.Run) bool { return senders[r.ID] })].ID
	earlier, err := s.Report(ctx, repeat.RunID, Filter{Limit: 1})
	if repeat.IsUnfinished = earlier.RowsLeft > 0; err != nil {
		return err
	}
	return repeat
}

// mindLaterData refuses to resume, for an order, a run whose rows a later one has sent from another file.
func (s *Service) mindLaterData(ctx context.Context, p *plan, resumed store.Run) error {
	if p.order == nil {
		return nil
	}
	runs, err := s.runsOverData(ctx, p)
	if err != nil {
		return err
	}
	sent, err := s.sentBy(ctx, p, slices.DeleteFunc(runs, func(r store.Run) bool {
		return !r.StartedAt.After(resumed.StartedAt) || specOf(r).Digest == p.spec.Digest || isSameKey(specOf(r).Key, p.spec.Key)
	}))
	if err != nil || len(sent) == 0 {
		return err
	}
	own, valuesOf := s.cursor(p.id), p.valuesOf(p.spec)
	return s.eachRow(p.id, p.spec, func(number int, cells []string) error {
		row, err := own.at(ctx, number)
		if err != nil || (row != nil && !p.isTakenAgain(*row)) {
			return err
		}
		if sender := sent.take(valuesOf(cells)); sender != "" {
			return fault.New(fault.Conflict, "the later run %s has sent row %d from another file, so going on would send it twice; run the file anew, and leave out what was sent", sender, number)
		}
		return nil
	})
}
