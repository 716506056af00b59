package sheet

import (
	"cmp"
	"errors"
	"io"
	"regexp"
	"slices"
	"unicode"

	"rote/internal/fault"
)

// dialect says how the cells of a line are set apart.
type dialect struct {
	separator rune
	// spaced files have a space after each separator, as people type them. It is no part of the cell.
	spaced bool
}

// layout is one way to read a file: a dialect, and the record that then is the header.
type layout struct {
	dialect
	// skip counts the records before the header.
	skip int
	// score grows with each sampled row that fits the header, and width counts the header's names.
	score, width int
	// bareTitle is set when one cell stands directly above the header, with no blank row or padding.
	bareTitle bool
}

var separatorLine = regexp.MustCompile(`^(?i)"?sep=([^"\r\n\x00\x{FFFD}])"?[,;\t]*\r?\n`)

// findLayout chooses the separator under which the first rows agree best with their header.
func (s *spool) findLayout() (layout, error) {
	head := make([]byte, 256)
	size, err := s.file.ReadAt(head, 0)
	if err != nil && !errors.Is(err, io.EOF) {
		return layout{}, err
	}
	if match := separatorLine.FindSubmatch(head[:size]); match != nil {
		return s.tryLayout([]rune(string(match[1]))[0], 1), nil
	}
	var tried []layout
	for _, separator := range "\t,;" {
		tried = append(tried, s.tryLayout(separator, 0))
	}
	order := func(a, b layout) int { return cmp.Or(b.score-a.score, b.width-a.width) }
	slices.SortStableFunc(tried, order)
	switch best := tried[0]; {
	case best.score == 0:
		return layout{dialect: dialect{separator: ','}}, nil
	// A tab is hardly ever part of a name, so it wins a tie.
	case best.separator != '\t' && order(best, tried[1]) == 0:
		return layout{}, fault.New(fault.InvalidArgument, `commas and semicolons fit it equally well; add a first line "sep=," or "sep=;" to say which separates its cells`)
	// In a file of one column a spreadsheet quotes commas, but leaves semicolons bare.
	case best.separator == ';' && best.bareTitle && best.skip == 1 && s.isOneColumn():
		return layout{}, fault.New(fault.InvalidArgument, `its first line may be a title, or the header of one column whose cells hold semicolons; add a first line "sep=;" for a title, or "sep=," for one column`)
	default:
		return best, nil
	}
}

// isOneColumn reports whether the first records have one cell each when commas separate them.
func (s *spool) isOneColumn() bool {
	sample := s.sample(dialect{separator: ','}, 0)
	return len(sample) > 1 && !slices.ContainsFunc(sample, func(rec record) bool { return len(rec.cells) > 1 })
}

// sample returns the first records after those that are skipped, up to any that is broken.
func (s *spool) sample(d dialect, skip int) []record {
	const mostRecords, mostBytes = 100, 1 << 20
	var sample []record
	for source := s.records(d); len(sample) < mostRecords && source.csv.InputOffset() < mostBytes; {
		rec, err := source.next()
		if err != nil {
			break
		}
		sample = append(sample, rec)
	}
	return sample[min(skip, len(sample)):]
}

// tryLayout judges a separator by the records after the first skip.
func (s *spool) tryLayout(separator rune, skip int) layout {
	d := dialect{separator: separator}
	sample := s.sample(d, skip)
	titles := titleRows(sample)
	// A header such as "a", "b" is broken until its spaces are dropped. Dropping them would drop tabs as well.
	if !unicode.IsSpace(separator) && (len(sample) == 0 || sample[titles].spaced()) {
		d.spaced = true
		sample = s.sample(d, skip)
	}
	l := layout{dialect: d, skip: skip + titles}
	if len(sample) <= titles || len(sample[titles].cells) < 2 {
		return l
	}
	header := sample[titles]
	l.width = header.filled()
	l.bareTitle = titles > 0 && !header.afterGap && len(sample[titles-1].cells) == 1
	for _, rec := range sample[titles:] {
		switch {
		case len(rec.cells) == len(header.cells):
			l.score += 2
		case len(rec.cells) > 1:
			l.score++
		}
	}
	return l
}

// dataCell matches what is far likelier a value than the name of a column: a number, a date or an address.
var dataCell = regexp.MustCompile(`^[\s\d.,:/+-]*\d[\s\d.,:/+-]*$|\S@\S|://`)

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
	values := 0
	for _, cell := range rec.cells {
		if dataCell.MatchString(cell) && !year.MatchString(cell) {
			values++
		}
	}
	fitting := 0
	for _, row := range below {
		if len(row.cells) > 1 && row.extent() <= rec.extent() {
			fitting++
		}
	}
	return values == 0 && fitting*2 > len(below)
}

var (
	totalLabel = regexp.MustCompile(`(?i)^\s*((grand |sub)?totals?|sum)\s*:?\s*$`)
	amount     = regexp.MustCompile(`^\PL*\d\PL*$`)
)

// sumsUp reports whether r is a label such as "Total" with amounts, and leaves out a cell that the row above fills.
func (r record) sumsUp(above record) bool {
	labels, amounts := 0, 0
	for _, cell := range r.cells {
		switch {
		case totalLabel.MatchString(cell):
			labels++
		case amount.MatchString(cell):
			amounts++
		}
	}
	return labels == 1 && amounts > 0 && labels+amounts == r.filled() && r.filled() < above.filled()
}

var year = regexp.MustCompile(`^(19|20)\d\d$`)
