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
	// MaxRows bounds the rows.
	MaxRows = 5_000_000
)

// NoHeader is the HeaderRow of a file whose first row is data. Columns then names its columns.
const NoHeader = -1

// Options settle what a file leaves open. The zero value reads a file that is not ambiguous.
type Options struct {
	// Sheet is a workbook's sheet, by name or by number from 1, or the key of a JSON object that holds the rows.
	Sheet string
	// Encoding names the encoding of a text file that is not UTF-8 and has no byte order mark.
	Encoding string
	// Delimiter is one character, or "tab", "comma", "semicolon", "pipe" or "space".
	Delimiter string
	// HeaderRow is the header's line or row in the file, from 1, or NoHeader.
	HeaderRow int
	// Columns renames the columns from the left. An empty name keeps the file's own.
	Columns []string
	// Numbered takes the place of Columns, and names the columns COL1, COL2 and so on.
	Numbered bool
	// Wanted holds the variables that the macro reads from a row. They help to find the header, and a fault
	// in any other column does not block the run. If it is nil, every column counts as wanted.
	Wanted []string
}

// Rows gives the rows of a table, once each and in order.
type Rows interface {
	// Columns returns the names of the columns.
	Columns() []string
	// Len returns the number of rows in all, however many have been read.
	Len() int
	// Next returns a new slice with one cell for each column, or io.EOF after the last row.
	Next() ([]string, error)
	// Line returns the line or row of the file on which the row that Next last returned begins.
	Line() int
	// Notes returns what the user should hear before the run, such as that hidden rows are left out.
	Notes() []string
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
func (t *inline) Line() int         { return t.next }
func (t *inline) Notes() []string   { return nil }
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
