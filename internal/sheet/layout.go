package sheet

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"rote/internal/lazy"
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
	heading
	// score grows with each sampled row that fits the header, and width counts the header's names.
	score, width int
	// bareTitle is set when one cell stands directly above the header, with no blank row or padding.
	bareTitle bool
}

var separatorLine = lazy.Regexp(`^(?i)"?sep=([^"\r\n\x00\x{FFFD}])"?[,;\t]*\r?\n`)

var separatorNames = map[string]string{"tab": "\t", `\t`: "\t", "comma": ",", "semicolon": ";", "pipe": "|", "space": " "}

// delimited reads the text as CSV, TSV or the like.
func (s *text) delimited(o Options) (*table, error) {
	var separator rune
	skip := 0
	if match := separatorLine().FindSubmatch(s.head); match != nil {
		separator, skip = []rune(string(match[1]))[0], 1
	}
	if o.Delimiter != "" {
		given := []rune(cmp.Or(separatorNames[strings.ToLower(o.Delimiter)], o.Delimiter))
		if len(given) != 1 || strings.ContainsRune("\"\r\n\x00\ufffd", given[0]) {
			return nil, invalid("--delimiter is %.20q, but must be one character other than a quote, or tab, comma, semicolon, pipe or space", o.Delimiter)
		}
		separator = given[0]
	}
	l, err := s.findLayout(separator, skip, o)
	if err != nil {
		return nil, err
	}
	return &table{spool: s.spool, unit: "line", separator: l.separator, heading: l.heading, start: func() reader { return s.after(l.dialect, skip) }}, nil
}

// after reads the records that follow the first skip.
func (s *text) after(d dialect, skip int) reader {
	source := s.records(d)
	return func() (record, error) {
		for ; skip > 0; skip-- {
			if _, err := source.next(); err != nil {
				return record{}, err
			}
		}
		return source.next()
	}
}

// findLayout chooses, unless one is given, the separator under which the first rows agree best with their header.
func (s *text) findLayout(given rune, skip int, o Options) (layout, error) {
	if given != 0 {
		return s.tryLayout(given, skip, o), nil
	}
	comma := s.tryLayout(',', 0, o)
	tried := []layout{s.tryLayout('\t', 0, o), comma, s.tryLayout(';', 0, o)}
	order := func(a, b layout) int { return cmp.Or(b.hits-a.hits, b.score-a.score, b.width-a.width) }
	slices.SortStableFunc(tried, order)
	// Bars often stand inside cells, so they need better evidence than the others.
	if bar := s.tryLayout('|', 0, o); bar.hits > tried[0].hits || tried[0].hits+tried[0].score == 0 && bar.score > 0 && bar.above == 0 {
		return bar, nil
	}
	switch best := tried[0]; {
	case best.score == 0:
		return comma, nil
	// A tab is hardly ever part of a name, so it wins a tie.
	case best.separator != '\t' && order(best, tried[1]) == 0:
		return layout{}, invalid("commas and semicolons fit it equally well; say which separates its cells with --delimiter comma or --delimiter semicolon")
	// In a file of one column a spreadsheet quotes commas, but leaves semicolons bare.
	case best.separator == ';' && best.bareTitle && best.above == 1 && best.hits == comma.hits && o.HeaderRow == 0 && s.isOneColumn():
		return layout{}, invalid("its first line may be a title, or the header of one column whose cells hold semicolons; give --delimiter semicolon for a title, or --delimiter comma for one column")
	default:
		return best, nil
	}
}

// isOneColumn reports whether the first records have one cell each when commas separate them.
func (s *text) isOneColumn() bool {
	sample := sampleOf(s.after(dialect{separator: ','}, 0), 0)
	return len(sample) > 1 && !slices.ContainsFunc(sample, func(rec record) bool { return len(rec.cells) > 1 })
}

// tryLayout judges a separator by the records after the first skip.
func (s *text) tryLayout(separator rune, skip int, o Options) layout {
	l := layout{dialect: dialect{separator: separator}}
	sample := sampleOf(s.after(l.dialect, skip), o.HeaderRow)
	l.heading = findHeading(sample, o)
	// A header such as "a", "b" is broken until its spaces are dropped. Dropping them would drop tabs as well.
	if !unicode.IsSpace(separator) && (len(sample) == 0 || sample[l.above].spaced()) {
		l.spaced = true
		sample = sampleOf(s.after(l.dialect, skip), o.HeaderRow)
		l.heading = findHeading(sample, o)
	}
	titles := l.above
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
