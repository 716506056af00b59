package sheet

import (
	"cmp"
	"errors"
	"io"
	"regexp"
	"slices"

	"rote/internal/fault"
)

// layout is one way to read a file: a separator, and the record that then is the header.
type layout struct {
	separator rune
	// skip counts the records before the header.
	skip int
	// score grows with each sampled row that fits the header, and width counts the header's names.
	score, width int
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
		separator := []rune(string(match[1]))[0]
		sample := s.sample(separator)
		found := tryLayout(separator, sample[min(1, len(sample)):])
		found.skip++
		return found, nil
	}
	var tried []layout
	for _, separator := range "\t,;" {
		tried = append(tried, tryLayout(separator, s.sample(separator)))
	}
	order := func(a, b layout) int { return cmp.Or(b.score-a.score, b.width-a.width) }
	slices.SortStableFunc(tried, order)
	switch best := tried[0]; {
	case best.score == 0:
		return layout{separator: ','}, nil
	// A tab is hardly ever part of a name, so it wins a tie.
	case best.separator != '\t' && order(best, tried[1]) == 0:
		return layout{}, fault.New(fault.InvalidArgument, `commas and semicolons fit it equally well; add a first line "sep=," or "sep=;" to say which separates its cells`)
	default:
		return best, nil
	}
}

// sample returns the first records, up to any that is broken.
func (s *spool) sample(separator rune) []record {
	const mostRecords, mostBytes = 100, 1 << 20
	var sample []record
	for source := s.records(separator); len(sample) < mostRecords && source.csv.InputOffset() < mostBytes; {
		rec, err := source.next()
		if err != nil {
			break
		}
		sample = append(sample, rec)
	}
	return sample
}

func tryLayout(separator rune, sample []record) layout {
	l := layout{separator: separator, skip: titleRows(sample)}
	if len(sample) == 0 || len(sample[l.skip].cells) < 2 {
		return l
	}
	header := sample[l.skip]
	l.width = header.filled()
	for _, rec := range sample[l.skip:] {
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

var year = regexp.MustCompile(`^(19|20)\d\d$`)
