package sheet

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"rote/internal/fault"
)

// file gives the rows of a table under its header.
type file struct {
	*table
	options Options
	next    reader
	header  record
	// names holds a name for each place in a record: the header's, the user's or none. wanted marks those that matter.
	names  []string
	wanted []bool
	// columns are the names that are handed out, and places says where each is in a record.
	columns []string
	places  []int
	// status is the place of the status in a results file, or else -1.
	status      int
	count, last int
}

func (f *file) Columns() []string { return f.columns }
func (f *file) Len() int          { return f.count }
func (f *file) Line() int         { return f.last }
func (f *file) Notes() []string   { return f.notes }
func (f *file) Close() error      { return f.spool.close() }

func (f *file) Next() ([]string, error) {
	rec, err := f.next()
	if err != nil {
		return nil, err
	}
	f.last = rec.line
	row := make([]string, len(f.places))
	for i, place := range f.places {
		if place < len(rec.cells) {
			row[i] = f.plain(rec.cells[place])
		}
	}
	return row, nil
}

// plain undoes what was done to a cell to write it into a CSV of results.
func (f *file) plain(cell string) string {
	if f.status >= 0 && f.separator != 0 {
		return unguard(cell)
	}
	return cell
}

func (f *file) bad(line int, format string, args ...any) error {
	return invalid("%s %d: %s", f.unit, line, fmt.Sprintf(format, args...))
}

func (f *file) note(format string, args ...any) {
	f.notes = append(f.notes, fmt.Sprintf(format, args...))
}

// check reads every row once, and leaves the file at its first.
func (f *file) check() error {
	if f.keyed {
		f.options.HeaderRow = 0
	}
	if f.rival > 0 {
		return invalid("%ss %d and %d could each be the header; say which with --header-row", f.unit, f.line, f.rival)
	}
	if err := f.rewind(); err != nil {
		return err
	}
	if err := f.readNames(); err != nil {
		return err
	}
	seen := survey{used: map[int]bool{}, width: len(f.header.cells)}
	for {
		rec, err := f.next()
		if errors.Is(err, io.EOF) {
			break
		}
		if err == nil {
			err = f.checkRow(rec, &seen)
		}
		if err != nil {
			return err
		}
	}
	if err := f.conclude(seen); err != nil {
		return err
	}
	f.nameColumns(seen.used)
	return f.rewind()
}

// rewind reads up to the header, and the header itself.
func (f *file) rewind() (err error) {
	f.next = f.start()
	if f.options.HeaderRow == NoHeader {
		return nil
	}
	given := f.options.HeaderRow
	for f.header, err = f.next(); err == nil && f.header.line < max(f.line, given); {
		f.header, err = f.next()
	}
	switch {
	case given > 0 && (errors.Is(err, io.EOF) || err == nil && f.header.line != given):
		return invalid("--header-row is %d, but that %s is empty or begins no row", given, f.unit)
	case errors.Is(err, io.EOF):
		return invalid("it is empty; its first %s must name the columns", f.unit)
	}
	return err
}

func (f *file) readNames() error {
	o, cells := f.options, f.header.cells[:f.header.extent()]
	f.names = make([]string, max(len(cells), len(o.Columns)))
	if len(f.names) > MaxColumns {
		return fault.New(fault.LimitExceeded, "%s %d: there are more than %d columns", f.unit, f.header.line, MaxColumns)
	}
	if len(o.Columns) > 0 && o.HeaderRow == 0 && !f.keyed && f.header.holdsValues() {
		return f.bad(f.header.line, "it looks like data and not a header; give --header-row %d if there is no header, or --header-row %d if this is one", NoHeader, f.header.line)
	}
	f.status = statusColumn(cells)
	for i, cell := range cells {
		f.names[i] = cleanName(f.plain(cell))
	}
	if len(o.Columns) > 0 && o.HeaderRow == 0 && !f.keyed && !slices.Contains(o.Columns, "") {
		f.note("%s %d (%s) is taken for the header that --columns renames, and is not run", f.unit, f.header.line, quoteAll(cells))
	}
	if f.above > 0 {
		f.note("the header is on %s %d, and what stands above it is left out", f.unit, f.line)
	}
	for i, name := range o.Columns {
		f.names[i] = cmp.Or(cleanName(name), f.names[i])
	}
	wanted := o.Wanted
	if wanted == nil {
		wanted = f.names
	}
	found, err := Match(f.names, wanted)
	if err != nil {
		return f.bad(max(f.header.line, 1), "%v", err)
	}
	if len(foldAll(f.names)) == 0 {
		return f.bad(max(f.header.line, 1), "the header names no column")
	}
	f.wanted = make([]bool, len(f.names))
	for _, place := range found {
		f.wanted[place] = true
	}
	return nil
}

// survey is what the rows so far have shown.
type survey struct {
	// used marks the places with no name that hold something.
	used         map[int]bool
	before, last record
	width, done  int
	rounded      bool
}

// roundedID matches what Excel writes into a CSV for a number of 12 digits or more.
var roundedID = regexp.MustCompile(`^\d[.,]\d{1,5}E\+(1[1-9]|2\d)$`)

func (f *file) checkRow(rec record, seen *survey) error {
	if f.count++; f.count > MaxRows {
		return errTooManyRows
	}
	cells := rec.cells[:rec.extent()]
	if len(cells) > MaxColumns {
		return fault.New(fault.LimitExceeded, "%s %d: there are more than %d columns", f.unit, rec.line, MaxColumns)
	}
	// A spreadsheet pads the header to the widest row. A row that is wider still has slipped.
	if f.separator != 0 && len(cells) > len(f.names) && len(rec.cells) > len(f.header.cells) {
		if f.options.HeaderRow == NoHeader {
			return f.bad(rec.line, "the row has %d cells, but --columns names %d; name every column, and put a cell that holds %q in quotes", len(cells), len(f.names), f.separator)
		}
		return f.bad(rec.line, "the row has %d cells, but the header on line %d has %d; put a cell that holds %q in quotes, or give --header-row or --delimiter if the header was misread",
			len(cells), f.header.line, len(f.names), f.separator)
	}
	for i, cell := range cells {
		switch named := i < len(f.names) && f.names[i] != ""; {
		case !named && isBlank(cell):
		case !named && f.options.Wanted == nil:
			return f.bad(rec.line, "column %d holds %.60q, but has no name in the header; name it, in the file or with --columns, or give --header-row", i+1, cell)
		case !named:
			seen.used[i] = true
		case !f.wanted[i]:
		case rec.flaws[i] != "":
			return invalid("cell %s (%.60q) %s", cellName(i, rec.line), f.names[i], rec.flaws[i])
		case !seen.rounded && f.separator != 0 && roundedID.MatchString(cell):
			seen.rounded = true
			f.note("line %d: %.60q holds %s, which may be a long number that a spreadsheet rounded; the .xlsx has its digits", rec.line, f.names[i], cell)
		}
	}
	same := func(a, b string) bool { return strings.EqualFold(cleanName(a), cleanName(b)) }
	if header := f.header.cells[:f.header.extent()]; len(header) > 1 && slices.EqualFunc(header, cells, same) && !f.keyed {
		return f.bad(rec.line, "the row repeats the header, as when files are joined; remove it")
	}
	if f.status >= 0 && f.status < len(cells) && (cells[f.status] == "done" || cells[f.status] == "unknown") {
		seen.done++
	}
	seen.before, seen.last, seen.width = seen.last, rec, max(seen.width, len(rec.cells))
	return nil
}

// conclude refuses what shows only once all rows are read.
func (f *file) conclude(seen survey) error {
	switch {
	case len(f.options.Columns) > seen.width:
		return invalid("--columns gives %d names, but there are only %d columns", len(f.options.Columns), seen.width)
	case f.keyed:
	case seen.last.sumsUp(seen.before):
		return f.bad(seen.last.line, "the last row looks like a line of totals, which would be run as data; remove it or, if it is data, move it up")
	case seen.last.isFootnote(seen.before):
		return f.bad(seen.last.line, "the last row, %.60q, looks like a note under the table, which would be run as data; remove it or, if it is data, remove the empty row above it", seen.last.cells[0])
	}
	if seen.done > 0 {
		f.note("it holds the results of an earlier run; the rows marked done or unknown (%d) count as data like the others", seen.done)
	}
	return nil
}

// nameColumns gives every column that holds something a name of its own, so that results can carry it.
func (f *file) nameColumns(used map[int]bool) {
	var taken Names
	taken.Reserve(f.names)
	given := map[string]bool{}
	for i := range MaxColumns {
		var name string
		switch {
		case used[i]:
			name = taken.Take(fmt.Sprintf("column %d", i+1))
		case i >= len(f.names) || f.names[i] == "":
			continue
		case given[f.names[i]]:
			name = taken.Take(f.names[i])
		default:
			name = f.names[i]
		}
		given[name] = true
		f.columns, f.places = append(f.columns, name), append(f.places, i)
	}
}
