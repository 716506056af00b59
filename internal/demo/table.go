package demo

import (
	"io"
	"slices"
	"strings"
	"unicode"

	"github.com/rivo/uniseg"
)

const (
	tableWidth = 100
	columnGap  = "  "
)

// WriteTable writes the leads, without their notes, as a table for a terminal of 100 columns.
// Where they do not fit, the widest columns are cut short.
func WriteTable(w io.Writer, leads []Lead) error {
	rows := [][]string{{"REF", "NAME", "EMAIL", "COMPANY", "PHONE", "PLAN", "NEWS"}}
	for _, lead := range leads {
		news := "no"
		if lead.Newsletter {
			news = "yes"
		}
		row := []string{lead.Reference, lead.Name, lead.Email, lead.Company, lead.Phone, lead.Plan, news}
		for i, cell := range row {
			row[i] = printable(cell)
		}
		rows = append(rows, row)
	}
	widths := columnWidths(rows)
	var table strings.Builder
	for _, row := range rows {
		for i, cell := range row {
			row[i] = fit(cell, widths[i])
		}
		table.WriteString(strings.TrimRight(strings.Join(row, columnGap), " ") + "\n")
	}
	_, err := io.WriteString(w, table.String())
	return err
}

// printable blanks the characters that a terminal would obey instead of showing.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp) {
			return ' '
		}
		return r
	}, text)
}

func columnWidths(rows [][]string) []int {
	widths := make([]int, len(rows[0]))
	total := len(columnGap) * (len(widths) - 1)
	for i := range widths {
		for _, row := range rows {
			widths[i] = max(widths[i], uniseg.StringWidth(row[i]))
		}
		total += widths[i]
	}
	for ; total > tableWidth; total-- {
		widths[slices.Index(widths, slices.Max(widths))]--
	}
	return widths
}

// fit pads or cuts the text to a width in terminal columns, of which a Chinese character takes two.
func fit(text string, width int) string {
	if uniseg.StringWidth(text) > width {
		end, used := 0, 0
		for letters := uniseg.NewGraphemes(text); letters.Next() && used+letters.Width() < width; {
			_, end = letters.Positions()
			used += letters.Width()
		}
		text = text[:end] + "…"
	}
	return text + strings.Repeat(" ", max(0, width-uniseg.StringWidth(text)))
}
