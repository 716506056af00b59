package sheet

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"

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
	for err == nil && f.isSpare(rec) {
		rec, err = f.next()
	}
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

// isSpare reports whether a row is only formulas that were filled down past the data.
func (f *file) isSpare(rec record) bool {
	if !rec.computed || !slices.Contains(f.wanted, true) {
		return false
	}
	for i, cell := range rec.cells[:min(len(rec.cells), len(f.wanted))] {
		if f.wanted[i] && !isBlank(cell) {
			return false
		}
	}
	return true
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

// nameColumns gives every column that holds something a name of its own, so that results can carry it.
func (f *file) nameColumns(used map[int]bool) {
	var taken Names
	taken.Reserve(f.names)
	given := map[string]bool{}
	for i := range MaxColumns {
		var name string
		switch {
		case f.options.Numbered && (used[i] || i < len(f.names)):
			name = numberedName(i)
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
