package sheet

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"

	"rote/internal/fault"
)

const maxMerges = 1_000_000

// merge is a range of merged cells. Columns count from 0, and rows from 1.
type merge struct{ left, top, right, bottom int }

// worksheet turns the XML of one sheet into records.
type worksheet struct {
	*workbook
	emit func(parsed) error
	row  parsed
	// size counts the bytes of the row.
	size   int
	cell   cell
	merges []merge
	// hidden counts the hidden rows that hold something.
	hidden int
}

// cell is a cell as it is stored.
type cell struct {
	column, style     int
	kind              string
	value             []byte
	formula, hasValue bool
}

func cellName(column, row int) string {
	name, _ := excelize.CoordinatesToCellName(column+1, row)
	return name
}

func (w *workbook) table(from tab, o Options) (*table, error) {
	s := &worksheet{workbook: w}
	rows, err := keep(func(emit func(parsed) error) error {
		s.emit = emit
		return w.walk(from.part, MaxFileBytes, s.visit)
	})
	if err != nil {
		return nil, err
	}
	merges := s.merges
	slices.SortFunc(merges, func(a, b merge) int { return a.top - b.top })
	t := &table{spool: rows, unit: "row", sheet: from.name, start: func() reader { return shown(rows.kept(), merges, o.HeaderRow) }}
	t.heading = findHeading(sampleOf(t.start(), o.HeaderRow), o)
	if s.hidden > 0 {
		t.notes = append(t.notes, fmt.Sprintf("hidden or filtered rows (%d) are left out; show them in the spreadsheet to run them", s.hidden))
	}
	if date := w.formats.regionalDate; date != "" {
		t.notes = append(t.notes, fmt.Sprintf("dates that Excel shows in each computer's own way are read as %s; give the column a custom format for another form", date))
	}
	return t, nil
}

func (s *worksheet) visit(e *element) error {
	switch {
	case e.name == "row" && e.parent == "sheetData":
		return s.visitRow(e)
	case e.name == "c" && e.parent == "row" && e.end:
		return s.endCell()
	case e.name == "c" && e.parent == "row":
		column := s.cell.column + 1
		if ref := e.attr("r"); ref != "" {
			number, err := excelize.ColumnNameToNumber(strings.TrimRight(ref, "0123456789"))
			if err != nil {
				return damaged(fmt.Sprintf("it has a cell %.20q", ref))
			}
			column = number - 1
		}
		style, _ := strconv.Atoi(e.attr("s"))
		s.cell = cell{column: column, style: style, kind: e.attr("t")}
	case e.name == "f" && e.parent == "c":
		s.cell.formula = true
	case e.isText() || e.end && e.name == "v" && e.parent == "c":
		if s.cell.value, s.cell.hasValue = append(s.cell.value, e.text...), true; len(s.cell.value) > MaxCellBytes {
			return fmt.Errorf("row %d: %w", s.row.Line, errCellTooLong)
		}
	case e.name == "mergeCell" && !e.end:
		return s.addMerge(e.attr("ref"))
	}
	return nil
}

func (s *worksheet) visitRow(e *element) error {
	if e.end {
		if (record{cells: s.row.Cells}).extent() == 0 {
			return nil
		}
		if s.row.Hidden {
			s.hidden++
		}
		return s.emit(s.row)
	}
	line := s.row.Line + 1
	if ref := e.attr("r"); ref != "" {
		line, _ = strconv.Atoi(ref)
	}
	if line <= s.row.Line || line > excelize.TotalRows {
		return damaged(fmt.Sprintf("row %d follows row %d", line, s.row.Line))
	}
	s.row, s.size, s.cell = parsed{Line: line, Hidden: e.flag("hidden"), Cells: s.row.Cells[:0]}, 0, cell{column: -1}
	return nil
}

func (s *worksheet) endCell() error {
	shown, flaw, err := s.show(s.cell)
	if err != nil || shown == "" {
		return err
	}
	column := s.cell.column
	if s.size += len(shown); s.size > MaxRowBytes || column >= MaxColumns {
		return fault.New(fault.LimitExceeded, "row %d: it has more than %d MiB or %d columns", s.row.Line, MaxRowBytes>>20, MaxColumns)
	}
	s.row.Cells = append(s.row.Cells, make([]string, max(0, column+1-len(s.row.Cells)))...)
	s.row.Cells[column], s.row.Typed = shown, s.row.Typed || !s.cell.formula && !isBlank(shown)
	if flaw != "" {
		if s.row.Flaws == nil {
			s.row.Flaws = map[int]string{}
		}
		s.row.Flaws[column] = flaw
	}
	return nil
}

// show gives a cell's text, and why it cannot be trusted if that is so.
func (s *worksheet) show(c cell) (shown, flaw string, err error) {
	value := string(c.value)
	switch {
	case c.formula && value == "" && (c.kind != "str" || !c.hasValue):
		return "#N/A", "holds a formula that was never calculated; open the workbook in a spreadsheet and save it", nil
	case value == "":
		return "", "", nil
	}
	switch c.kind {
	case "s":
		shown, err = s.strings.get(value)
		return unescape(shown), "", err
	case "str", "inlineStr":
		return unescape(value), "", nil
	case "e":
		return value, fmt.Sprintf("holds the error %.20s; correct or clear it", value), nil
	case "b":
		if value == "1" || value == "true" {
			return "TRUE", "", nil
		}
		return "FALSE", "", nil
	case "d":
		return s.formats.date(value, c.style)
	}
	return s.formats.number(strings.TrimSpace(value), c.style)
}

func (s *worksheet) addMerge(ref string) error {
	first, last, ok := strings.Cut(ref, ":")
	if !ok {
		return nil
	}
	left, top, firstErr := excelize.CellNameToCoordinates(first)
	right, bottom, lastErr := excelize.CellNameToCoordinates(last)
	if firstErr != nil || lastErr != nil {
		return damaged(fmt.Sprintf("it merges the cells %.30q", ref))
	}
	if s.merges = append(s.merges, merge{left - 1, top, right - 1, bottom}); len(s.merges) > maxMerges {
		return fault.New(fault.LimitExceeded, "it has more than %d ranges of merged cells", maxMerges)
	}
	return nil
}

// shown gives the rows as the user sees them: without the hidden ones, and with a merged value in each of its rows.
// A row that holds nothing of its own is not among the records, so one entry that spans two rows is never run twice.
func shown(next func() (parsed, error), merges []merge, headerRow int) reader {
	type span struct {
		merge
		value, flaw string
	}
	var open []span
	previous := 0
	return func() (record, error) {
		for gap := false; ; {
			p, err := next()
			if err != nil {
				return record{}, err
			}
			gap, previous = gap || p.Line > previous+1, p.Line
			for ; len(merges) > 0 && merges[0].top <= p.Line; merges = merges[1:] {
				s := span{merge: merges[0]}
				if s.top == p.Line && s.left < len(p.Cells) {
					s.value, s.flaw = p.Cells[s.left], p.Flaws[s.left]
				}
				open = append(open, s)
			}
			open = slices.DeleteFunc(open, func(s span) bool { return s.bottom < p.Line })
			rec, covered := record{cells: p.Cells, line: p.Line, afterGap: gap, computed: !p.Typed, flaws: map[int]string{}}, 0
			maps.Copy(rec.flaws, p.Flaws)
			for _, s := range open {
				if covered += max(1, s.right-s.left+1); covered > MaxColumns {
					return record{}, damaged("its merged cells overlap")
				}
				rec.cells = append(rec.cells, make([]string, max(0, s.left+1-len(rec.cells)))...)
				// LibreOffice keeps the values that a merge covers.
				for i := s.left; i <= min(s.right, len(rec.cells)-1); i++ {
					rec.cells[i], rec.flaws[i] = "", ""
				}
				if s.top == p.Line {
					rec.cells[s.left] = s.value
				}
			}
			if rec.extent() == 0 || p.Hidden && p.Line != headerRow {
				continue
			}
			for _, s := range open {
				rec.cells[s.left], rec.flaws[s.left] = s.value, s.flaw
				if rec.mergedFrom == 0 && s.top < p.Line && s.value != "" {
					rec.mergedFrom = s.top
				}
			}
			return rec, nil
		}
	}
}
