package jobs

import (
	"context"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"rote/internal/fault"
	"rote/internal/player"
	"rote/internal/store"
	"rote/internal/vault"
)

// This file shows runs to a person: each with how it was asked for, and its rows with their data.

// The statuses of a row that has no result.
const (
	NotRun  player.RowStatus = notRun
	Sending player.RowStatus = store.RowSending
)

// Overview is a run with how it was asked for.
type Overview struct {
	Past
	Version int
	// Stamp names this end of the run, for GoOn and MarkSent.
	Stamp      int64
	IsStopping bool
	// CanResume is false for a dry run, and for steps that ran once.
	CanResume bool
	// TimeLeft is a guess from the rows so far, or 0.
	TimeLeft time.Duration
	// Order is what would run the same again, but for values. It has no Upload unless the rows came from one.
	Order Order
}

// Overview gives one run.
func (s *Service) Overview(ctx context.Context, id string) (Overview, error) {
	stored, err := s.record(ctx, id)
	if err != nil {
		return Overview{}, err
	}
	return s.overview(ctx, stored)
}

func (s *Service) overview(ctx context.Context, stored store.Run) (Overview, error) {
	report, err := s.report(ctx, stored, Filter{Limit: 1})
	o := Overview{
		Past: Past{report, stored.StartedAt, stored.EndedAt}, Version: stored.MacroVersion, Stamp: stampOf(stored), CanResume: stored.Owner != "",
		IsStopping: stored.Status.IsLive() && (stored.StopAsked || stored.WindUpAsked),
		Order:      orderOf(specOf(stored)),
	}
	if now := s.progressOf(stored); stored.Status == store.Running && now.Ended > now.Passed && !now.Began.IsZero() {
		o.TimeLeft = time.Since(now.Began) / time.Duration(now.Ended-now.Passed) * time.Duration(stored.TotalRows-now.Ended)
	}
	o.mask(s.Masker())
	return o, err
}

// mask is for the secrets that were saved after the run had written its words.
func (o *Overview) mask(masker *vault.Masker) {
	o.Macro, o.Notice, o.Error = masker.Mask(o.Macro), masker.Mask(o.Notice), masker.MaskJSON(o.Error)
	o.Results, o.Vars, o.Log = nil, nil, nil
	if q := o.NeedsUser; q != nil {
		q.Message, q.Target, q.Candidates = masker.Mask(q.Message), masker.Mask(q.Target), masker.MaskJSON(q.Candidates)
	}
}

// Overviews lists the runs of a macro, or with no id of all, newest first.
func (s *Service) Overviews(ctx context.Context, macroID string, skip, limit int) ([]Overview, error) {
	db, err := s.store(ctx)
	if err != nil {
		return nil, err
	}
	runs, err := db.RunsOfMacro(ctx, macroID, skip, limit)
	list := make([]Overview, len(runs))
	for at := 0; at < len(runs) && err == nil; at++ {
		if runs[at], err = s.vouch(ctx, runs[at]); err == nil {
			list[at], err = s.overview(ctx, runs[at])
		}
	}
	return list, err
}

// Table is some of a run's rows. Saved secrets are masked, those too that were saved since.
type Table struct {
	Columns []string
	Lines   []Line
	// Total counts the rows that fit, listed or not.
	Total int
}

// Line is a row with its data.
type Line struct {
	player.Result
	Cells []string
}

// Pick chooses the rows of a Table.
type Pick struct {
	// Status is empty for any.
	Status player.RowStatus
	// IsLatest takes only the rows that have begun, from the last one back.
	IsLatest bool
	// Numbers, if there are any, are the only rows to take.
	Numbers     []int
	Skip, Limit int
}

// Table gives the rows that are picked.
func (s *Service) Table(ctx context.Context, runID string, pick Pick) (Table, error) {
	stored, err := s.record(ctx, runID)
	if err != nil {
		return Table{}, err
	}
	kept, masker := specOf(stored), s.Masker()
	numbers, err := s.picked(ctx, stored, kept, pick)
	table := Table{Columns: kept.Columns, Total: len(numbers)}
	numbers = numbers[min(pick.Skip, len(numbers)):min(pick.Skip+pick.Limit, len(numbers))]
	if err != nil || len(numbers) == 0 {
		return table, err
	}
	places := map[int]int{}
	for at, number := range numbers {
		rows, err := s.db.RowsFrom(ctx, runID, number, 1)
		if err != nil {
			return table, err
		}
		line := Line{Result: player.Result{Row: number, Status: NotRun}}
		if isOnRecord := len(rows) > 0 && rows[0].Number == number; isOnRecord && rows[0].Status == store.RowSending {
			line.Status = Sending
		} else if isOnRecord {
			rows[0].Result = masker.MaskJSON(rows[0].Result)
			line.Result = resultOf(rows[0])
			line.Status = player.RowStatus(rows[0].Status)
		}
		table.Lines, places[number] = append(table.Lines, line), at
	}
	last := slices.Max(numbers)
	return table, s.eachRow(runID, kept, func(number int, cells []string) error {
		if at, isPicked := places[number]; isPicked {
			table.Lines[at].Cells = shownCells(kept.Columns, cells, kept.Chosen, masker)
		}
		if number >= last {
			return io.EOF
		}
		return nil
	})
}

func (s *Service) picked(ctx context.Context, stored store.Run, kept spec, pick Pick) (numbers []int, err error) {
	// The row of a dry run is the first that would be sent, whichever that is.
	if isOfAll := pick.Status == NotRun || (pick.Status == "" && !pick.IsLatest && !kept.IsDry); !isOfAll {
		numbers, err = s.db.RowNumbers(ctx, stored.ID, string(pick.Status))
	} else {
		var begun []int
		if pick.Status == NotRun {
			begun, err = s.db.RowNumbers(ctx, stored.ID, "")
		}
		numbers = slices.DeleteFunc(kept.Only.first(stored.TotalRows), func(number int) bool {
			_, hasBegun := slices.BinarySearch(begun, number)
			return hasBegun
		})
	}
	if len(pick.Numbers) > 0 {
		numbers = slices.DeleteFunc(numbers, func(number int) bool { return !slices.Contains(pick.Numbers, number) })
	}
	if pick.IsLatest {
		slices.Reverse(numbers)
	}
	return numbers, err
}

// CountActed counts a run's rows of a status that have done something which can make the site store them.
func (s *Service) CountActed(ctx context.Context, runID string, status player.RowStatus) (count int, err error) {
	err = s.EachResult(ctx, runID, func(result player.Result) {
		if result.Status == status && result.Acted {
			count++
		}
	})
	return count, err
}

// Failure gives the error that ended a run, or "".
func (o Overview) Failure() string {
	var failure fault.Error
	_ = json.Unmarshal(o.Error, &failure)
	return failure.Message
}

// OpenRowFile opens a row's screenshot for 0, and else the file with that number in its list. It must lie in the home.
func (s *Service) OpenRowFile(ctx context.Context, runID string, number, file int) (*os.File, error) {
	if _, err := s.record(ctx, runID); err != nil {
		return nil, err
	}
	row, err := s.cursor(runID).at(ctx, number)
	if err != nil {
		return nil, err
	}
	if row != nil {
		result := resultOf(*row)
		if paths := append([]string{result.Screenshot}, result.Files...); file >= 0 && file < len(paths) {
			if inHome, err := filepath.Rel(s.home, paths[file]); err == nil {
				if opened, err := os.OpenInRoot(s.home, inHome); err == nil {
					return opened, nil
				}
			}
		}
	}
	return nil, fault.New(fault.NotFound, "row %d has no such file in Rote's folder", number)
}
