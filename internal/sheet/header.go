package sheet

import (
	"slices"

	"rote/internal/lazy"
)

// heading says which record is the header.
type heading struct {
	// line is where the header begins, and above counts the sampled records before it.
	line, above int
	// hits counts the wanted names in it.
	hits int
	// rival is the line of another record that could as well be the header, or 0.
	rival int
}

// sampleOf returns the first records from a line on, up to any that is broken.
func sampleOf(next reader, from int) []record {
	const mostRecords, mostBytes = 100, 1 << 20
	var sample []record
	for size := 0; len(sample) < mostRecords && size < mostBytes; {
		rec, err := next()
		if err != nil {
			break
		}
		if rec.line >= from {
			sample, size = append(sample, rec), size+rec.size()
		}
	}
	return sample
}

func (r record) size() int {
	size := len(r.cells)
	for _, cell := range r.cells {
		size += len(cell)
	}
	return size
}

// findHeading takes the record that holds the most wanted names. The shape of the rows decides where they do not.
func findHeading(sample []record, o Options) heading {
	if len(sample) == 0 {
		return heading{}
	}
	wanted := foldAll(o.Wanted)
	at := func(i int) heading {
		h := heading{line: sample[i].line, above: i}
		for name := range foldAll(sample[i].cells) {
			if wanted[name] {
				h.hits++
			}
		}
		return h
	}
	if o.HeaderRow != 0 {
		return at(0)
	}
	const mostAbove = 50
	best := at(titleRows(sample))
	for i, rec := range sample[:min(len(sample), mostAbove+1)] {
		h := at(i)
		switch {
		// One name alone may be a value, such as "email" in a column of ways to get in touch.
		case h.hits == 0 || h.hits == 1 && !standsOut(rec, sample[:i]):
		case h.hits > best.hits:
			best = h
		case h.hits == best.hits && i > best.above && best.rival == 0 && rec.filled() > sample[best.above].filled():
			best.rival = h.line
		}
	}
	return best
}

// standsOut reports whether the records above rec are too narrow to be part of its table.
func standsOut(rec record, above []record) bool {
	if len(above) == 1 && above[0].filled() == 1 {
		return !rec.holdsValues()
	}
	return !rec.holdsValues() && !slices.ContainsFunc(above, func(r record) bool { return r.filled() >= rec.filled() })
}

func (r record) holdsValues() bool {
	return slices.ContainsFunc(r.cells, func(cell string) bool { return dataCell().MatchString(cell) && !year().MatchString(cell) })
}

// dataCell matches what is far likelier a value than the name of a column: a number, a date or an address.
var dataCell = lazy.Regexp(`^[\s\d.,:/+-]*\d[\s\d.,:/+-]*$|\S@\S|://`)

// titleRows counts the records above the header. They hold one cell each, or else a blank row sets them
// apart from a wider row. When in doubt it answers 0, and a row that is too long is then refused.
func titleRows(sample []record) int {
	const mostTitles = 10
	widest := 0
	for i, rec := range sample[:min(len(sample), mostTitles+1)] {
		if i > 0 && rec.filled() > widest && (widest == 1 || rec.afterGap) && heads(rec, sample[i+1:]) {
			// Without a gap or padding, this may as well be a single column whose cells hold the separator.
			padded := len(sample[i-1].cells) > 1
			if rec.afterGap || padded || !slices.ContainsFunc(rec.cells, followsSpace) {
				return i
			}
		}
		if widest = max(widest, rec.filled()); widest > 1 && i+1 < len(sample) && sample[i+1].filled() >= widest && !sample[i+1].afterGap {
			break
		}
	}
	return 0
}

func followsSpace(cell string) bool { return cell != "" && cell[0] == ' ' }

// spaced reports whether a space follows each separator.
func (r record) spaced() bool {
	cells := r.cells[1:r.extent()]
	return len(cells) > 0 && !slices.ContainsFunc(cells, func(cell string) bool { return !followsSpace(cell) })
}

// heads reports whether rec looks like the header of the rows below it.
func heads(rec record, below []record) bool {
	fitting := 0
	for _, row := range below {
		if len(row.cells) > 1 && row.extent() <= rec.extent() {
			fitting++
		}
	}
	return !rec.holdsValues() && fitting*2 > len(below)
}

var (
	totalLabel = lazy.Regexp(`(?i)^\s*((grand |sub)?totals?|sum)\s*:?\s*$`)
	amount     = lazy.Regexp(`^\PL*\d\PL*$`)
)

// sumsUp reports whether r is a label such as "Total" with amounts, and leaves out a cell that the row above fills.
func (r record) sumsUp(above record) bool {
	labels, amounts := 0, 0
	for _, cell := range r.cells {
		switch {
		case totalLabel().MatchString(cell):
			labels++
		case amount().MatchString(cell):
			amounts++
		}
	}
	return labels == 1 && amounts > 0 && labels+amounts == r.filled() && r.filled() < above.filled()
}

var year = lazy.Regexp(`^(19|20)\d\d$`)

// isFootnote reports whether r is a lone first cell that a gap sets apart from a wide table.
func (r record) isFootnote(above record) bool {
	return r.afterGap && !above.afterGap && r.extent() == 1 && above.filled() > 2
}

var unit = lazy.Regexp(`^\s*(\p{Sc}|%|°[CF]|[(\[].{1,12}[)\]]|[kcm]?[gml]|lbs?|pcs|EUR|USD|GBP|CHF)\s*$`)

// givesUnits reports whether r holds nothing but units, such as kg or €, with amounts below them.
func (r record) givesUnits(below record) bool {
	for i, cell := range r.cells {
		if !isBlank(cell) && (!unit().MatchString(cell) || i >= len(below.cells) || !amount().MatchString(below.cells[i])) {
			return false
		}
	}
	return true
}
