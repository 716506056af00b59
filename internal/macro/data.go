package macro

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

var sourceShape = shape{fields: []string{"type", "columns", "rows", "path", "key", "sheet", "encoding", "delimiter", "headerRow", "numbered"}}

// ParseData reads the data of a run: an inline source, a file source or a list of objects.
// It returns nil when raw is empty or null. Each inline row has one cell for each column.
func ParseData(raw []byte) (*DataSource, error) {
	if len(bytes.TrimSpace(raw)) == 0 {
		raw = []byte("null")
	}
	_, root, err := readJSON(raw)
	if err != nil {
		return nil, at("data", err)
	}
	r := &reader{}
	source := r.source(root, "data")
	if err := r.err(); err != nil {
		return nil, err
	}
	return source, nil
}

func (r *reader) source(n node, path string) *DataSource {
	switch n.kind() {
	case jsonAbsent:
		return nil
	case jsonList:
		return r.inline(node{}, n, path)
	case jsonObject:
	default:
		r.report(invalid(`%s must be a list of objects, {"type": "inline", "columns": […], "rows": […]} or {"type": "file", "path": "…"}, not %s`, path, n.kind()))
		return nil
	}
	fields := r.fields(n, path, sourceShape)
	key := strings.TrimSpace(r.scalar(fields["key"], path+".key"))
	kind, file := r.text(fields["type"], path+".type"), r.text(fields["path"], path+".path")
	switch {
	case kind != "" && kind != "inline" && kind != "file":
		r.report(invalid("unknown %s.type %s%s", path, quote(kind), suggest(kind, []string{"inline", "file"})))
	case kind != "file" && file == "":
		return r.inlineSource(fields, key, path)
	case kind == "inline" || fields["rows"].kind() != jsonAbsent:
		r.report(invalid("%s takes either a path (type file) or rows (type inline), not both", path))
	case blank(file):
		r.report(invalid("%s needs the path of its file", path))
	default:
		return r.fileSource(fields, &DataSource{Type: "file", Path: file, Key: key}, path)
	}
	return nil
}

func (r *reader) inlineSource(fields map[string]node, key, path string) *DataSource {
	for _, name := range []string{"sheet", "encoding", "delimiter", "headerRow", "numbered"} {
		if _, given := fields[name]; given {
			r.report(invalid("%s.%s says how to read a file, but no path is given", path, name))
		}
	}
	source := r.inline(fields["columns"], fields["rows"], path)
	if source == nil {
		return nil
	}
	if source.Key = key; key != "" && len(source.Columns) > 0 && !slices.Contains(source.Columns, key) {
		r.report(invalid("%s.key: no column is named %s%s", path, quote(key), suggest(key, source.Columns)))
	}
	return source
}

func (r *reader) fileSource(fields map[string]node, source *DataSource, path string) *DataSource {
	source.Sheet = r.scalar(fields["sheet"], path+".sheet")
	source.Encoding = strings.TrimSpace(r.text(fields["encoding"], path+".encoding"))
	source.Delimiter = r.text(fields["delimiter"], path+".delimiter")
	source.HeaderRow = r.integer(fields["headerRow"], path+".headerRow")
	if source.Numbered = r.flag(fields["numbered"], path+".numbered"); source.Numbered && (source.HeaderRow == 0 || fields["columns"].kind() != jsonAbsent) {
		r.report(invalid("%s.numbered needs headerRow, which is -1 for a file with no header, and takes no columns", path))
	}
	for _, name := range r.texts(fields["columns"], path+".columns", MaxInlineColumns) {
		source.Columns = append(source.Columns, strings.TrimSpace(name))
	}
	if n := fields["sheet"]; n.kind() == jsonNumber && r.integer(n, path+".sheet") < 1 {
		r.report(invalid("%s.sheet counts from 1", path))
	}
	if string(fields["headerRow"].raw) == "0" || source.HeaderRow < -1 {
		r.report(invalid("%s.headerRow counts from 1; -1 says that the file has no header", path))
	}
	names := []string{"tab", "comma", "semicolon", "pipe", "space", `\t`}
	if d := source.Delimiter; utf8.RuneCountInString(d) > 1 && !slices.Contains(names, strings.ToLower(d)) || strings.ContainsAny(d, "\"\r\n") {
		r.report(invalid("%s.delimiter must be one character other than a quote, or tab, comma, semicolon, pipe or space, not %s", path, quote(d)))
	}
	return source
}

// table gathers inline data.
type table struct {
	DataSource
	index map[string]int
	// fixed columns were listed. Otherwise the keys of the rows make them, in the order they first appear.
	fixed bool
}

func (t *table) addColumn(name string) error {
	_, taken := t.index[name]
	switch {
	case name == "":
		return invalid("column %d has no name", len(t.Columns)+1)
	case taken:
		return invalid("columns %d and %d are both named %s", t.index[name]+1, len(t.Columns)+1, quote(name))
	case len(name) > MaxNameBytes:
		return tooMuch("the name of column %d is longer than %d bytes", len(t.Columns)+1, MaxNameBytes)
	case len(t.Columns) == MaxInlineColumns:
		return tooMuch("there are more than %d columns", MaxInlineColumns)
	}
	t.index[name] = len(t.Columns)
	t.Columns = append(t.Columns, name)
	return nil
}

func (r *reader) inline(columns, rows node, path string) *DataSource {
	t := &table{DataSource: DataSource{Type: "inline"}, index: map[string]int{}}
	before := len(r.list)
	for _, column := range r.items(columns, path+".columns", MaxInlineColumns) {
		if err := t.addColumn(strings.TrimSpace(r.scalar(column, "each entry of "+path+".columns"))); err != nil {
			r.report(at(path, err))
			break
		}
	}
	if len(r.list) > before {
		return nil
	}
	t.fixed = len(t.Columns) > 0
	items := r.items(rows, path+".rows", MaxInlineRows)
	for i, item := range items {
		row, err := t.row(item)
		if err != nil {
			r.report(at(fmt.Sprintf("%s, row %d", path, i+1), err))
		}
		if len(items)*len(t.Columns) > MaxInlineCells {
			r.report(tooMuch("%s has more than %d cells; put it into a CSV file", path, MaxInlineCells))
			return nil
		}
		if r.full() {
			return nil
		}
		t.Rows = append(t.Rows, row)
	}
	if len(t.Rows) > 0 && len(t.Columns) == 0 && len(r.list) == before {
		r.report(invalid("%s has rows but no columns", path))
	}
	for i, row := range t.Rows {
		t.Rows[i] = append(row, make([]string, len(t.Columns)-len(row))...)
	}
	return &t.DataSource
}

func (t *table) row(n node) ([]string, error) {
	switch {
	case n.kind() == jsonList && !t.fixed:
		return nil, invalid(`a row that is a list needs "columns" to name its cells`)
	case n.kind() != jsonList && n.kind() != jsonObject:
		return nil, invalid("a row must be a list or an object, not %s", n.kind())
	}
	row, seen := make([]string, len(t.Columns)), map[int]bool{}
	for key, cell := range n.children() {
		column := len(seen)
		if n.kind() == jsonObject {
			var err error
			if column, err = t.column(strings.TrimSpace(key)); err != nil {
				return nil, err
			}
			row = append(row, make([]string, len(t.Columns)-len(row))...)
		}
		text, ok := cell.scalar()
		switch {
		case column == len(row):
			return nil, invalid("it has more cells than the %d columns", len(row))
		case seen[column]:
			return nil, invalid("it has %s twice", quote(key))
		case !ok:
			return nil, invalid("the cell in column %s must be text, a number or a boolean, not %s", quote(t.Columns[column]), cell.kind())
		}
		row[column], seen[column] = text, true
	}
	return row, nil
}

func (t *table) column(name string) (int, error) {
	if column, known := t.index[name]; known {
		return column, nil
	}
	if t.fixed {
		return 0, invalid("unknown column %s%s", quote(name), suggest(name, t.Columns))
	}
	column := len(t.Columns)
	return column, t.addColumn(name)
}
