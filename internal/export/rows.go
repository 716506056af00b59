package export

import (
	"errors"
	"io"
	"slices"

	"rote/internal/fault"
	"rote/internal/macro"
	"rote/internal/sheet"
)

// Inlined reads the rows of a macro's data file, and names each column as the steps do.
func Inlined(m *macro.Macro, lookup func(string) (*macro.Macro, error)) (*macro.DataSource, error) {
	source := m.DataSource
	wanted, err := macro.Inputs(m, lookup)
	if err != nil {
		return nil, err
	}
	rows, err := sheet.Open(source.Path, sheet.Options{
		Sheet: source.Sheet, Encoding: source.Encoding, Delimiter: source.Delimiter, HeaderRow: source.HeaderRow, Columns: source.Columns, Numbered: source.Numbered, Wanted: wanted,
	})
	if err != nil {
		return nil, err
	}
	defer func() { _ = rows.Close() }()
	if rows.Len() == 0 {
		return nil, fault.New(fault.InvalidArgument, "%s has no rows", source.Path)
	} else if rows.Len() > MaxRows {
		return nil, fault.New(fault.LimitExceeded, "%s has %d rows, and an export takes %d at most", source.Path, rows.Len(), MaxRows)
	}
	data := &macro.DataSource{Type: "inline", Columns: slices.Clone(rows.Columns()), Key: source.Key}
	found, err := sheet.Match(data.Columns, wanted)
	for name, column := range found {
		data.Columns[column] = name
	}
	for err == nil {
		var row []string
		if row, err = rows.Next(); errors.Is(err, io.EOF) {
			return data, nil
		}
		data.Rows = append(data.Rows, row)
	}
	return nil, err
}
