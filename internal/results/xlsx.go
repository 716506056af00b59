package results

import (
	"errors"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/rivo/uniseg"
	"github.com/xuri/excelize/v2"

	"rote/internal/fault"
)

const sheetName = "Results"

// statusColors holds the text and the fill of a status.
var statusColors = []struct{ status, text, fill string }{
	{"done", "1B5E20", "D7F0D9"}, {"failed", "9C1C1C", "FBD9D9"}, {"unknown", "7A4B00", "FFE8A8"}, {"skipped", "4A4A4A", "E6E6E6"},
}

func writeXLSX(w *Writer, out io.Writer) error {
	width := len(w.header(w.values))
	if w.count >= excelize.TotalRows || width > excelize.MaxColumns {
		return fault.New(fault.LimitExceeded, "a sheet holds at most %d rows and %d columns; write .csv or .jsonl", excelize.TotalRows-1, excelize.MaxColumns)
	}
	book := excelize.NewFile()
	defer book.Close()
	look, err := newStyles(book)
	if err != nil {
		return err
	}
	stream, err := w.layOut(book, width)
	if err != nil {
		return err
	}
	line, status := 0, len(w.columns)
	err = w.grid(func(cells []string) error {
		line++
		row, lines := make([]any, len(cells)), 1
		for i, text := range cells {
			cell := excelize.Cell{StyleID: look.plain}
			switch {
			case line == 1 && i < status:
				cell.StyleID = look.inputHeader
			case line == 1:
				cell.StyleID = look.outcomeHeader
			case i == status && look.status[text] != 0:
				cell.StyleID = look.status[text]
			case len(text) > widest || strings.Contains(text, "\n"):
				cell.StyleID, lines = look.wrapped, max(lines, wrappedLines(text))
			}
			if text != "" {
				cell.Value = text
			}
			row[i] = cell
		}
		first, _ := excelize.CoordinatesToCellName(1, line)
		// Not every spreadsheet fits a row to its wrapped cells, and none should fill the screen.
		const lineHeight, mostLines = 15, 6
		return stream.SetRow(first, row, excelize.RowOpts{Height: lineHeight * float64(min(lines, mostLines))})
	})
	if err := errors.Join(err, stream.Flush()); err != nil {
		return err
	}
	return book.Write(out)
}

// widest bounds a column's width, in characters.
const widest = 60

func wrappedLines(text string) (lines int) {
	for line := range strings.SplitSeq(text, "\n") {
		lines += 1 + utf8.RuneCountInString(line)/widest
	}
	return lines
}

// layOut sets what must come before the rows: the filter, the frozen header and the widths.
func (w *Writer) layOut(book *excelize.File, width int) (*excelize.StreamWriter, error) {
	corner, _ := excelize.CoordinatesToCellName(width, w.count+1)
	err := errors.Join(
		book.SetSheetName("Sheet1", sheetName),
		book.SetDocProps(&excelize.DocProperties{Creator: "Rote"}),
		book.SetSheetDimension(sheetName, "A1:"+corner),
		book.AutoFilter(sheetName, "A1:"+corner, nil),
		book.AddIgnoredErrors(sheetName, "A1:"+corner, excelize.IgnoredErrorsNumberStoredAsText),
	)
	if err != nil {
		return nil, err
	}
	stream, err := book.NewStreamWriter(sheetName)
	if err != nil {
		return nil, err
	}
	// The header leaves room for the filter's button.
	widths, margin := make([]int, width), 5
	err = w.grid(func(cells []string) error {
		for i, cell := range cells {
			for line := range strings.SplitSeq(cell, "\n") {
				if widths[i] < min(widest, len(line)+margin) {
					widths[i] = max(widths[i], min(widest, uniseg.StringWidth(line)+margin))
				}
			}
		}
		margin = 2
		return nil
	})
	// excelize writes the last width first, and copies all earlier ones at each call. So they are set from
	// the right, to come out in order, and only at the two ends of a very wide sheet.
	const ends = 100
	for i := width - 1; i >= 0 && err == nil; i-- {
		if i < ends || i >= width-ends {
			err = stream.SetColWidth(i+1, i+1, float64(widths[i]))
		}
	}
	return stream, errors.Join(err, stream.SetPanes(&excelize.Panes{Freeze: true, YSplit: 1, TopLeftCell: "A2", ActivePane: "bottomLeft"}))
}

type styles struct {
	plain, wrapped, inputHeader, outcomeHeader int
	status                                     map[string]int
}

func newStyles(book *excelize.File) (look styles, err error) {
	add := func(color, fill string, wrap bool) int {
		// With the format Text, a cell that the user corrects keeps its zeros and is no formula either.
		const textFormat = 49
		style := &excelize.Style{NumFmt: textFormat, Alignment: &excelize.Alignment{Vertical: "top", WrapText: wrap}}
		if fill != "" {
			style.Font = &excelize.Font{Family: "Calibri", Size: 11, Bold: true, Color: color}
			style.Fill = excelize.Fill{Type: "pattern", Pattern: 1, Color: []string{fill}}
		}
		id, styleErr := book.NewStyle(style)
		err = errors.Join(err, styleErr)
		return id
	}
	look = styles{
		plain: add("", "", false), wrapped: add("", "", true), status: map[string]int{},
		inputHeader: add("1F2937", "E5E9F0", false), outcomeHeader: add("FFFFFF", "334155", false),
	}
	for _, c := range statusColors {
		look.status[c.status] = add(c.text, c.fill, false)
	}
	return look, err
}
