package jobs

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"path/filepath"

	"rote/internal/files"
	"rote/internal/player"
	"rote/internal/results"
	"rote/internal/store"
)

// This file reads the results of a run, however many, and writes them to a file.

const rowsAtOnce = 500

// notRun stands in a results file for a row that has no status.
const notRun = "not run"

// rowCursor reads a run's stored rows in order.
type rowCursor struct {
	db    *store.Store
	runID string
	page  []store.Row
	// from is the number at which the next page begins, or 0 after the last page.
	from int
}

func (s *Service) cursor(runID string) *rowCursor { return &rowCursor{db: s.db, runID: runID, from: 1} }

// first gives the first row from a number on, or nil. The numbers must not go down.
func (c *rowCursor) first(ctx context.Context, number int) (row *store.Row, err error) {
	for {
		for len(c.page) > 0 && c.page[0].Number < number {
			c.page = c.page[1:]
		}
		if len(c.page) > 0 {
			return &c.page[0], nil
		} else if c.from == 0 {
			return nil, nil
		}
		if c.page, err = c.db.RowsFrom(ctx, c.runID, max(c.from, number), rowsAtOnce); err != nil {
			return nil, err
		}
		if c.from = 0; len(c.page) == rowsAtOnce {
			c.from = c.page[rowsAtOnce-1].Number + 1
		}
	}
}

// at gives the row with that number, or nil. A nil cursor has none.
func (c *rowCursor) at(ctx context.Context, number int) (*store.Row, error) {
	if c == nil {
		return nil, nil
	}
	row, err := c.first(ctx, number)
	if row != nil && row.Number != number {
		row = nil
	}
	return row, err
}

func (s *Service) storedRows(ctx context.Context, runID string) iter.Seq2[store.Row, error] {
	return func(yield func(store.Row, error) bool) {
		for c, number := s.cursor(runID), 1; ; {
			row, err := c.first(ctx, number)
			if err != nil {
				yield(store.Row{}, err)
			}
			if row == nil || !yield(*row, nil) {
				return
			}
			number = row.Number + 1
		}
	}
}

func resultOf(row store.Row) (result player.Result) {
	decoder := json.NewDecoder(bytes.NewReader(row.Result))
	decoder.UseNumber()
	// Only encodeResult writes this text.
	_ = decoder.Decode(&result)
	result.IsPending = row.Pending
	return result
}

// EachResult gives the result of every row of a run that has ended, in order.
func (s *Service) EachResult(ctx context.Context, runID string, use func(player.Result)) error {
	if _, err := s.record(ctx, runID); err != nil {
		return err
	}
	for row, err := range s.storedRows(ctx, runID) {
		if err != nil {
			return err
		}
		if row.Status != store.RowSending {
			use(resultOf(row))
		}
	}
	return nil
}

// CheckOut refuses a path that a run's results cannot go to.
func (s *Service) CheckOut(ctx context.Context, runID, path string) error {
	stored, err := s.record(ctx, runID)
	if err != nil {
		return err
	}
	return results.Check(path, specOf(stored).Path)
}

// Export writes each row of a run's data, with what has become of it, to a results file.
func (s *Service) Export(ctx context.Context, runID, path string) error {
	stored, err := s.record(ctx, runID)
	if err != nil {
		return err
	}
	kept := specOf(stored)
	rows, err := s.openRows(runID, kept)
	if err != nil {
		return err
	}
	defer rows.close()
	out, err := results.Create(path, kept.Columns)
	if err != nil {
		return err
	}
	defer out.Close()
	masker := s.Masker()
	for c, number := s.cursor(runID), 1; rows != nil || number <= stored.TotalRows; number++ {
		var cells []string
		if rows != nil {
			if cells, err = rows.next(); errors.Is(err, io.EOF) {
				break
			}
		}
		for at, cell := range cells {
			cells[at] = masker.Mask(cell)
		}
		var row *store.Row
		if err == nil {
			row, err = c.at(ctx, number)
		}
		if row != nil {
			row.Result = masker.MaskJSON(row.Result)
		}
		if err == nil {
			err = out.Add(resultRow(cells, row))
		}
		if err != nil {
			return fmt.Errorf("cannot write row %d of the results: %w", number, err)
		}
	}
	return out.Commit()
}

// LendResults exports to a file with that extension, which lasts while use does.
func (s *Service) LendResults(ctx context.Context, runID, extension string, use func(*os.File)) error {
	dir, err := os.MkdirTemp(s.home, "results-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, files.SafeName("results."+extension))
	if err := s.Export(ctx, runID, path); err != nil {
		return err
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	use(file)
	return nil
}

func resultRow(cells []string, row *store.Row) results.Row {
	if row == nil {
		return results.Row{Cells: cells, Status: notRun}
	}
	result := resultOf(*row)
	written := results.Row{
		Cells: cells, Status: string(result.Status), Warnings: result.Warnings, Values: result.Vars, Files: result.Files, Screenshot: result.Screenshot,
	}
	if result.Error != nil {
		written.Reason = result.Error.Message
	}
	return written
}
