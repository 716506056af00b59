package sheet

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"rote/internal/fault"
)

// Open reads a CSV or TSV file, or a pipe. It checks all of it first, so that a broken line is refused before
// any row runs, and then streams the rows from a private copy.
func Open(path string) (Rows, error) {
	source, err := os.Open(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fault.New(fault.NotFound, "there is no data file %s", path)
	case err != nil:
		return nil, fault.New(fault.InvalidArgument, "the data file cannot be opened: %v", err)
	}
	defer source.Close()
	if info, err := source.Stat(); err == nil && info.Size() > MaxFileBytes {
		return nil, fmt.Errorf("%s: %w", path, errFileTooLarge)
	}
	rows, err := read(source)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return rows, nil
}

func read(source io.Reader) (*file, error) {
	copied, err := newSpool(source)
	if err != nil {
		return nil, err
	}
	f := &file{spool: copied}
	if err := f.check(); err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}

type file struct {
	spool   *spool
	records *records
	header  record
	columns []string
	count   int
}

func (f *file) Columns() []string { return f.columns }
func (f *file) Len() int          { return f.count }
func (f *file) Close() error      { return f.spool.close() }

// check reads every row once, and leaves the file at its first.
func (f *file) check() error {
	l, err := f.spool.findLayout()
	if err != nil {
		return err
	}
	if err := f.rewind(l); err != nil {
		return err
	}
	if err := f.nameColumns(); err != nil {
		return err
	}
	var before, last record
	for ; ; f.count++ {
		rec, err := f.nextRecord()
		switch {
		case err == nil:
			before, last = last, rec
		case !errors.Is(err, io.EOF):
			return err
		case last.sumsUp(before):
			return badLine(last.line, "the last row looks like a line of totals, which would be run as data; remove it or, if it is data, move it up")
		default:
			return f.rewind(l)
		}
	}
}

// rewind reads up to the header, and the header itself.
func (f *file) rewind(l layout) (err error) {
	f.records = f.spool.records(l.dialect)
	for i := 0; i <= l.skip && err == nil; i++ {
		f.header, err = f.records.next()
	}
	if errors.Is(err, io.EOF) {
		return fault.New(fault.InvalidArgument, "it is empty; its first line must name the columns")
	}
	f.header.cells = f.header.cells[:f.header.extent()]
	for i, name := range f.header.cells {
		f.header.cells[i] = cleanName(name)
	}
	return err
}

// cleanName takes out what cannot be seen, and so would never be typed into a template.
func cleanName(name string) string {
	return strings.TrimSpace(invisible.Replace(name))
}

var invisible = strings.NewReplacer("\ufeff", "", "\u200b", "", "\u00a0", " ", "\n", " ")

func (f *file) nameColumns() error {
	if len(f.header.cells) > MaxColumns {
		return fault.New(fault.LimitExceeded, "line %d: there are more than %d columns", f.header.line, MaxColumns)
	}
	seen := map[string]int{}
	for i, name := range f.header.cells {
		if name == "" {
			continue
		}
		if first, taken := seen[name]; taken {
			return badLine(f.header.line, "columns %d and %d are both named %.60q; rename one", first+1, i+1, name)
		}
		seen[name] = i
		f.columns = append(f.columns, name)
	}
	if len(f.columns) == 0 {
		return badLine(f.header.line, "the header names no column")
	}
	return nil
}

func (f *file) nextRecord() (record, error) {
	rec, err := f.records.next()
	if err != nil {
		return rec, err
	}
	names, cells := f.header.cells, rec.cells[:rec.extent()]
	if len(cells) > len(names) {
		return rec, badLine(rec.line, "the row has %d cells, but the header on line %d has %d; put a cell that holds %q in quotes, name every column, and remove any title above the header",
			len(cells), f.header.line, len(names), f.records.separator)
	}
	for i, cell := range cells {
		if names[i] == "" && !isBlank(cell) {
			return rec, badLine(rec.line, "column %d holds %.60q, but has no name in the header on line %d; name the column or remove it", i+1, cell, f.header.line)
		}
	}
	if len(names) > 1 && slices.EqualFunc(names, cells, func(name, cell string) bool { return name == cleanName(cell) }) {
		return rec, badLine(rec.line, "the row repeats the header, as when files are joined; remove it")
	}
	return rec, nil
}

func (f *file) Next() ([]string, error) {
	rec, err := f.nextRecord()
	if err != nil {
		return nil, err
	}
	row := make([]string, 0, len(f.columns))
	for i, name := range f.header.cells {
		switch {
		case name == "":
		case i < len(rec.cells):
			row = append(row, rec.cells[i])
		default:
			row = append(row, "")
		}
	}
	return row, nil
}
