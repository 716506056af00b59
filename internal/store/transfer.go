package store

import (
	"fmt"
	"iter"
	"reflect"
	"strings"
)

// Cells is a row of any table. Each cell points to a pointer to its value, which is nil for NULL. It has the same
// types whichever database it came from, and both Scan and JSON can fill it.
type Cells []any

// NewCells gives a row of NULLs.
func (table Table) NewCells() Cells {
	cells := make(Cells, len(table.Columns))
	for i, column := range table.Columns {
		switch column.Type {
		case "INTEGER", "BIGINT":
			cells[i] = new(*int64)
		case "BOOLEAN":
			cells[i] = new(*bool)
		case "REAL":
			cells[i] = new(*float64)
		case "BLOB":
			cells[i] = new(*[]byte)
		default:
			cells[i] = new(*string)
		}
	}
	return cells
}

func (table Table) columnList() string {
	names := make([]string, len(table.Columns))
	for i, column := range table.Columns {
		names[i] = `"` + column.Name + `"`
	}
	return strings.Join(names, ", ")
}

// HasRows reports whether a table of the schema holds anything.
func (t *Tx) HasRows(table Table) bool {
	return scalar[bool](t, `SELECT EXISTS (SELECT 1 FROM `+table.Name+`)`)
}

// Dump gives a table's rows one at a time. The transaction takes no other statement meanwhile.
func (t *Tx) Dump(table Table) iter.Seq2[Cells, error] {
	return func(yield func(Cells, error) bool) {
		rows, err := t.tx.QueryContext(t.ctx, `SELECT `+table.columnList()+` FROM `+table.Name)
		if err == nil {
			defer rows.Close()
			for err == nil && rows.Next() {
				cells := table.NewCells()
				if err = rows.Scan(cells...); err == nil && !yield(cells, nil) {
					return
				}
			}
			if err == nil {
				err = rows.Err()
			}
		}
		if err != nil {
			yield(nil, readFault(fmt.Errorf("table %s: %w", table.Name, err)))
		}
	}
}

// Load adds rows to a table, and counts them. It gives the error of the rows' source, or the transaction's.
func (t *Tx) Load(table Table, rows iter.Seq2[Cells, error]) (count int64, _ error) {
	// Few statements save round trips to PostgreSQL. SQLite's driver takes quadratic time to bind many values.
	mostValues := 100
	if t.postgres {
		mostValues = 2000
	}
	const mostBytes = 1 << 20
	var tuples []string
	var args []any
	size := 0
	flush := func() {
		if len(tuples) > 0 {
			t.exec(`INSERT INTO `+table.Name+` (`+table.columnList()+`) VALUES `+strings.Join(tuples, ", "), args...)
		}
		tuples, args, size = nil, nil, 0
	}
	for cells, err := range rows {
		if err != nil {
			return count, err
		}
		places := make([]string, len(cells))
		for i, cell := range cells {
			var value any
			if held := reflect.ValueOf(cell).Elem().Elem(); held.IsValid() {
				if value = held.Interface(); held.Kind() == reflect.String || held.Kind() == reflect.Slice {
					size += held.Len()
				}
			}
			args = append(args, value)
			places[i] = fmt.Sprint("$", len(args))
		}
		tuples = append(tuples, "("+strings.Join(places, ", ")+")")
		if count++; len(args) >= mostValues || size >= mostBytes {
			if flush(); t.err != nil {
				break
			}
		}
	}
	flush()
	return count, t.err
}
