package results

import (
	"encoding/csv"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf16"

	"rote/internal/plainjson"
	"rote/internal/sheet"
)

// maxCellUnits is the most that an Excel cell holds, in UTF-16 units.
const maxCellUnits = 32_767

// header names the columns. The input's keep their names, so that the file can be run again; Rote's own come next.
func (w *Writer) header(values []string) []string {
	var names sheet.Names
	names.Reserve(w.columns)
	header := append(slices.Clone(w.columns), names.Take("status"), names.Take("reason"), names.Take("warnings"))
	last := []string{names.Take("files"), names.Take("screenshot")}
	for _, name := range values {
		header = append(header, names.Take(name))
	}
	return append(header, last...)
}

// grid gives the header and then each row, as a spreadsheet can hold them.
func (w *Writer) grid(visit func(cells []string) error) error {
	header := w.header(w.values)
	for i, name := range header {
		header[i], _ = fit(name)
	}
	if err := visit(slices.Clone(header)); err != nil {
		return err
	}
	return w.each(func(row Row) error {
		cells := slices.Concat(row.Cells, []string{row.Status, row.Reason, ""})
		for _, name := range w.values {
			cells = append(cells, show(row.Values[name]))
		}
		cells = append(cells, strings.Join(row.Files, "\n"), row.Screenshot)
		var cuts []string
		for i, cell := range cells {
			var cut bool
			if cells[i], cut = fit(cell); cut {
				cuts = append(cuts, fmt.Sprintf("%.60q is cut to fit a cell; results in .jsonl hold all of it", header[i]))
			}
		}
		cells[len(row.Cells)+2], _ = fit(strings.Join(append(cuts, row.Warnings...), "\n"))
		return visit(cells)
	})
}

// show gives a text as it is, and a number, list or object as JSON.
func show(value any) string {
	if text, ok := value.(string); ok || value == nil {
		return text
	}
	return plainjson.Text(value)
}

// fit turns control characters into their pictures, such as ␀, and cuts what is too long for a cell.
func fit(cell string) (fitted string, cut bool) {
	cell = strings.Map(func(r rune) rune {
		switch {
		case r == '\r':
			return '\n'
		case r < ' ' && r != '\t' && r != '\n':
			return '␀' + r
		}
		return r
	}, strings.ReplaceAll(cell, "\r\n", "\n"))
	if len(cell) <= maxCellUnits {
		return cell, false
	}
	const mark = "…[cut]"
	units, end := 0, 0
	for i, r := range cell {
		if units <= maxCellUnits-len(mark) {
			end = i
		}
		if units += utf16.RuneLen(r); units > maxCellUnits {
			return cell[:end] + mark, true
		}
	}
	return cell, false
}

func writeCSV(w *Writer, out io.Writer) error {
	// Without the byte order mark, Excel reads a legacy encoding.
	if _, err := io.WriteString(out, "\ufeff"); err != nil {
		return err
	}
	lines := csv.NewWriter(out)
	lines.UseCRLF = true
	err := w.grid(func(cells []string) error {
		for i, cell := range cells {
			cells[i] = sheet.Guard(cell)
		}
		return lines.Write(cells)
	})
	if lines.Flush(); err != nil {
		return err
	}
	return lines.Error()
}

func writeJSONL(w *Writer, out io.Writer) error {
	keys := w.header([]string{"values"})
	return w.each(func(row Row) error {
		var fields []any
		for _, cell := range row.Cells {
			fields = append(fields, cell)
		}
		if row.Values == nil {
			row.Values = map[string]any{}
		}
		fields = append(fields, row.Status, row.Reason, append([]string{}, row.Warnings...), row.Values, append([]string{}, row.Files...), row.Screenshot)
		// A map would lose the order of the columns.
		pairs := make([]string, len(keys))
		for i, key := range keys {
			pairs[i] = plainjson.Text(key) + ":" + plainjson.Text(fields[i])
		}
		_, err := fmt.Fprintf(out, "{%s}\n", strings.Join(pairs, ","))
		return err
	})
}
