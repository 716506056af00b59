package sheet

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"rote/internal/fault"
)

// Open reads a CSV, TSV, xlsx, JSON or JSON Lines file, or a pipe, with at most one Options. It checks all of it
// first, so that a broken row is refused before any row runs, and then streams the rows from a private copy.
func Open(path string, options ...Options) (Rows, error) {
	var o Options
	if len(options) > 0 {
		o = options[0]
	}
	source, err := os.Open(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fault.New(fault.NotFound, "there is no data file %s", path)
	case err != nil:
		return nil, invalid("the data file cannot be opened: %v", err)
	}
	defer source.Close()
	if info, err := source.Stat(); err == nil && info.Size() > MaxFileBytes {
		return nil, fmt.Errorf("%s: %w", path, errFileTooLarge)
	}
	return Read(path, source, o)
}

// Read is Open for content that is not a file here, such as an upload. Messages call it name.
func Read(name string, content io.Reader, o Options) (Rows, error) {
	rows, err := read(content, strings.ToLower(filepath.Ext(name)), o)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return rows, nil
}

func numberedName(index int) string { return "COL" + strconv.Itoa(index+1) }

func read(source io.Reader, extension string, o Options) (*file, error) {
	if o.Numbered {
		// The names reach as far as the last column that is wanted. Any further ones are named when they are met.
		o.Columns, o.Wanted = []string{numberedName(0)}, append([]string{numberedName(0)}, o.Wanted...)
		for _, name := range o.Wanted {
			n, err := strconv.Atoi(strings.TrimPrefix(name, "COL"))
			for err == nil && strings.HasPrefix(name, "COL") && len(o.Columns) < min(n, MaxColumns) {
				o.Columns = append(o.Columns, numberedName(len(o.Columns)))
			}
		}
	}
	switch {
	case o.HeaderRow < NoHeader:
		return nil, invalid("--header-row counts from 1, or is %d for a file with no header", NoHeader)
	case o.HeaderRow == NoHeader && len(o.Columns) == 0:
		return nil, invalid("a file with no header needs --columns to name its columns")
	case extension == ".numbers":
		return nil, unsupported(numbersFile)
	}
	t, err := openTable(bufio.NewReader(source), extension, o)
	if err != nil {
		return nil, err
	}
	f := &file{table: t, options: o}
	if err := f.check(); err != nil {
		return nil, errors.Join(t.explain(err), f.Close())
	}
	return f, nil
}

// reader gives the next record that is not blank, or io.EOF.
type reader func() (record, error)

// table is a file of any format, as records.
type table struct {
	heading
	spool *spool
	// start reads from the first record.
	start func() reader
	// unit is what the user calls a record's place: "line" or "row".
	unit string
	// separator is 0 unless the format has one, and with it the risk that cells slip into the wrong column.
	separator rune
	// keyed is set for JSON, where each value names its column and nothing is left to a row's looks.
	keyed bool
	// sheet is the name of a workbook's sheet.
	sheet string
	notes []string
}

func (t *table) explain(err error) error {
	if t.sheet == "" {
		return err
	}
	return fmt.Errorf("sheet %q: %w", t.sheet, err)
}

// openTable goes by the content, since a pipe has no name and exports are often misnamed.
func openTable(source *bufio.Reader, extension string, o Options) (*table, error) {
	magic, err := source.Peek(4)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, invalid("it cannot be read: %v", err)
	}
	switch string(magic) {
	case "PK\x03\x04", "PK\x05\x06":
		return openWorkbook(source, o)
	case "\xd0\xcf\x11\xe0":
		// Excel wraps an encrypted xlsx in the container of its old format.
		if extension == ".xlsx" || extension == ".xlsm" {
			return nil, invalid("it is encrypted, or is an old Excel workbook under a new name; remove its password or sensitivity label, and save it as .xlsx")
		}
		return nil, unsupported("an old Excel workbook (.xls) or an encrypted one")
	}
	copied, err := newText(source, o.Encoding)
	if err != nil {
		return nil, err
	}
	if jsonStart().Match(copied.head) || slices.Contains([]string{".json", ".jsonl", ".ndjson"}, extension) {
		defer func() { _ = copied.close() }()
		return copied.objects(o)
	}
	t, err := copied.delimited(o)
	if err != nil {
		return nil, errors.Join(err, copied.close())
	}
	return t, nil
}

const numbersFile = "an Apple Numbers document"

func unsupported(what string) error {
	return invalid("it is %s, which Rote does not read; save or export it as .xlsx or CSV", what)
}

func invalid(format string, args ...any) error {
	return fault.New(fault.InvalidArgument, format, args...)
}

// quoteAll lists names for a message.
func quoteAll(names []string) string {
	const most = 20
	var quoted []string
	for _, name := range names[:min(len(names), most)] {
		quoted = append(quoted, fmt.Sprintf("%.60q", name))
	}
	if len(names) > most {
		quoted = append(quoted, fmt.Sprintf("and %d more", len(names)-most))
	}
	return strings.Join(quoted, ", ")
}
