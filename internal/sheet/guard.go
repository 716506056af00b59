package sheet

import (
	"slices"

	"rote/internal/lazy"
)

// A cell begins after a semicolon, a tab or a line break too, for a spreadsheet that expects another separator.
// Apostrophes that are there already count as part of the formula, so that unguard can tell its own.
const cellStart, formula = `(^|[;\t\r\n])`, `(['" ]*[-=+@＝＋－＠])`

var (
	bareFormula    = lazy.Regexp(cellStart + formula)
	guardedFormula = lazy.Regexp(cellStart + `'` + formula)
	negativeNumber = lazy.Regexp(`^-\d+([.,]\d+)*$`)
	numbered       = lazy.Regexp(` \(\d+\)$`)
)

// Guard puts an apostrophe wherever a spreadsheet that opens a CSV cell could see the start of a formula.
// Open takes them out again when it reads a results file.
func Guard(cell string) string {
	if negativeNumber().MatchString(cell) {
		return cell
	}
	return bareFormula().ReplaceAllString(cell, "$1'$2")
}

func unguard(cell string) string { return guardedFormula().ReplaceAllString(cell, "$1$2") }

// statusColumn finds the latest status in the header of a results file. It gives -1 for any other file.
func statusColumn(header []string) int {
	names := make([]string, len(header))
	for i, name := range header {
		names[i] = numbered().ReplaceAllString(name, "")
	}
	for i := len(names) - 5; i >= 0; i-- {
		if slices.Equal(names[i:i+3], []string{"status", "reason", "warnings"}) && slices.Contains(names[i+3:], "screenshot") {
			return i
		}
	}
	return -1
}
