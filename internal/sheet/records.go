package sheet

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"rote/internal/fault"
)

// record is one row of the file that is not blank.
type record struct {
	cells []string
	line  int
	// afterGap is set when a blank row comes before it.
	afterGap bool
	// flaws says, by column, why a workbook's cell has no value that can be trusted.
	flaws map[int]string
	// computed is set for a workbook's row of formulas alone.
	computed bool
	// mergedFrom is the highest row from which a merged value reaches into this one, or 0.
	mergedFrom int
}

func isBlank(cell string) bool { return strings.TrimSpace(cell) == "" }

// filled counts the cells that hold something.
func (r record) filled() int {
	count := 0
	for _, cell := range r.cells {
		if !isBlank(cell) {
			count++
		}
	}
	return count
}

// extent counts the cells up to the last one that holds something.
func (r record) extent() int {
	end := len(r.cells)
	for end > 0 && isBlank(r.cells[end-1]) {
		end--
	}
	return end
}

func badLine(line int, format string, args ...any) error {
	return fault.New(fault.InvalidArgument, "line %d: %s", line, fmt.Sprintf(format, args...))
}

// records reads a text in one dialect.
type records struct {
	dialect
	spool  *text
	csv    *csv.Reader
	budget *io.LimitedReader
	// lastLine is where the record before ended.
	lastLine int
}

func (s *text) records(d dialect) *records {
	budget := &io.LimitedReader{R: io.NewSectionReader(s.file, 0, s.size)}
	return &records{dialect: d, spool: s, csv: d.reader(budget), budget: budget}
}

func (d dialect) reader(source io.Reader) *csv.Reader {
	reader := csv.NewReader(source)
	reader.Comma, reader.TrimLeadingSpace, reader.FieldsPerRecord = d.separator, d.spaced, -1
	return reader
}

// next returns the next record that is not blank, or io.EOF.
func (r *records) next() (record, error) {
	previous := r.lastLine
	for {
		rec, err := r.read()
		if err != nil {
			return record{}, err
		}
		r.lastLine = rec.line
		for _, cell := range rec.cells {
			if err := r.spool.checkText(cell, r.lastLine); err != nil {
				return record{}, err
			}
			r.lastLine += strings.Count(cell, "\n")
		}
		if rec.extent() > 0 {
			rec.afterGap = rec.line > previous+1
			return rec, nil
		}
	}
}

func (r *records) read() (record, error) {
	// encoding/csv holds a whole record in memory, and after an open quote that is the rest of the file.
	r.budget.N = MaxRowBytes
	start := r.csv.InputOffset()
	cells, err := r.csv.Read()
	if r.budget.N == 0 {
		return record{}, fault.New(fault.LimitExceeded, "line %d: the row is longer than %d MiB; look for a quote that is never closed", r.lastLine+1, MaxRowBytes>>20)
	}
	if err == nil {
		line, _ := r.csv.FieldPos(0)
		return record{cells: cells, line: line}, nil
	}
	broken, ok := errors.AsType[*csv.ParseError](err)
	if !ok {
		return record{}, err
	}
	if !errors.Is(err, csv.ErrBareQuote) {
		return record{}, badLine(broken.StartLine, `a quoted cell is not closed, or text follows its closing quote; write a quote inside a cell as ""`)
	}
	if cells, ok = r.withBareQuotes(start); !ok {
		return record{}, badLine(broken.Line, `a quote stands inside a cell; put the whole cell in quotes, with no space before it, and write a quote inside it as ""`)
	}
	return record{cells: cells, line: broken.StartLine}, nil
}

// withBareQuotes reads the last record again, allowing a cell such as 5" nail. Lazy quoting is kept to that
// one record, and to cases with one reading: over a whole file it lets an open quote swallow rows unseen.
func (r *records) withBareQuotes(start int64) ([]string, bool) {
	lazy := r.reader(io.NewSectionReader(r.spool.file, start, r.csv.InputOffset()-start))
	lazy.LazyQuotes = true
	cells, err := lazy.Read()
	return cells, err == nil && !slices.ContainsFunc(cells, func(cell string) bool {
		return strings.HasPrefix(strings.TrimSpace(cell), `"`) || strings.HasSuffix(cell, "\n") ||
			strings.Contains(cell, `"`) && strings.ContainsRune(cell, r.separator)
	})
}
