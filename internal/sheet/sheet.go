// Package sheet reads the rows that a macro runs over.
package sheet

import "io"

// Limits on a data file. A file beyond one is refused with fault.LimitExceeded.
const (
	// MaxFileBytes bounds the file, as UTF-8.
	MaxFileBytes = 2 << 30
	// MaxRowBytes bounds one row, and so the memory that reading takes.
	MaxRowBytes = 16 << 20
	// MaxCellBytes bounds one cell.
	MaxCellBytes = 1 << 20
	// MaxColumns bounds the columns. It is the width of an Excel sheet.
	MaxColumns = 16_384
)

// Rows gives the rows of a table, once each and in order.
type Rows interface {
	// Columns returns the names of the columns.
	Columns() []string
	// Len returns the number of rows in all, however many have been read.
	Len() int
	// Next returns a new slice with one cell for each column, or io.EOF after the last row.
	Next() ([]string, error)
	// Close frees what the rows hold.
	Close() error
}

// Inline returns Rows over data in memory. A short row is padded with empty cells.
func Inline(columns []string, rows [][]string) Rows {
	return &inline{columns: columns, rows: rows}
}

type inline struct {
	columns []string
	rows    [][]string
	next    int
}

func (t *inline) Columns() []string { return t.columns }
func (t *inline) Len() int          { return len(t.rows) }
func (t *inline) Close() error      { return nil }

func (t *inline) Next() ([]string, error) {
	if t.next == len(t.rows) {
		return nil, io.EOF
	}
	row := make([]string, len(t.columns))
	copy(row, t.rows[t.next])
	t.next++
	return row, nil
}
