package sheet

import (
	"slices"
	"strings"

	"rote/internal/fault"
	"rote/internal/lazy"
)

// survey is what the rows so far have shown.
type survey struct {
	// used marks the places with no name that hold something.
	used               map[int]bool
	before, last       record
	width, done, spare int
	rounded            bool
}

// roundedID matches what Excel writes into a CSV for a number of 12 digits or more.
var roundedID = lazy.Regexp(`^\d[.,]\d{1,5}E\+(1[1-9]|2\d)$`)

func (f *file) checkRow(rec record, seen *survey) error {
	if f.isSpare(rec) {
		seen.spare++
		return nil
	}
	if f.count++; f.count > MaxRows {
		return errTooManyRows
	}
	cells := rec.cells[:rec.extent()]
	if len(cells) > MaxColumns {
		return fault.New(fault.LimitExceeded, "%s %d: there are more than %d columns", f.unit, rec.line, MaxColumns)
	}
	// A spreadsheet pads the header to the widest row. A row that is wider still has slipped.
	if f.separator != 0 && !f.options.Numbered && len(cells) > len(f.names) && len(rec.cells) > len(f.header.cells) {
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
		case f.count == 1 && rec.mergedFrom > 0 && rec.mergedFrom <= f.header.line:
			return f.bad(rec.line, "the header's merged cells reach into this row; give --header-row %d, and --columns for any name that it lacks", rec.line)
		case !seen.rounded && f.separator != 0 && roundedID().MatchString(cell):
			seen.rounded = true
			f.note("line %d: %.60q holds %s, which may be a long number that a spreadsheet rounded; the .xlsx has its digits", rec.line, f.names[i], cell)
		}
	}
	same := func(a, b string) bool { return strings.EqualFold(cleanName(a), cleanName(b)) }
	if header := f.header.cells[:f.header.extent()]; len(header) > 1 && slices.EqualFunc(header, cells, same) && !f.keyed {
		return f.bad(rec.line, "the row repeats the header, as when files are joined; remove it")
	}
	if f.count == 2 && !f.keyed && seen.last.givesUnits(rec) {
		return f.bad(seen.last.line, "the first row looks like a line of units, which would be run as data; remove it or, if it is data, move it down")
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
	case len(f.options.Columns) > seen.width && f.options.Numbered:
		return invalid("the macro reads COL%d, but there are only %d columns", len(f.options.Columns), seen.width)
	case len(f.options.Columns) > seen.width:
		return invalid("--columns gives %d names, but there are only %d columns", len(f.options.Columns), seen.width)
	case f.keyed:
	case seen.last.sumsUp(seen.before):
		return f.bad(seen.last.line, "the last row looks like a line of totals, which would be run as data; remove it or, if it is data, move it up")
	case seen.last.isFootnote(seen.before):
		return f.bad(seen.last.line, "the last row, %.60q, looks like a note under the table, which would be run as data; remove it or, if it is data, remove the empty row above it", seen.last.cells[0])
	}
	if seen.spare > 0 {
		f.note("rows of formulas alone that give nothing in the macro's columns (%d) are left out", seen.spare)
	}
	if seen.done > 0 {
		f.note("it holds the results of an earlier run; the rows marked done or unknown (%d) count as data like the others", seen.done)
	}
	return nil
}
