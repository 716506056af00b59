package jobs

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"rote/internal/fault"
	"rote/internal/macro"
	"rote/internal/sheet"
)

// This file opens a run's data, and checks it against the macro.

// openData leaves p.Rows nil if there is none.
func (s *Service) openData(p *plan) error {
	source := cmp.Or(p.Data, p.Macro.DataSource)
	switch {
	case p.Rows != nil || source == nil:
		return nil
	case source.Path == "":
		p.Rows = sheet.Inline(source.Columns, source.Rows)
		return nil
	}
	var err error
	path := source.Path
	if !p.IsUsersFile {
		if path, err = s.files.Resolve(source.Path); err != nil {
			return err
		}
	}
	options := sheet.Options{Sheet: source.Sheet, Encoding: source.Encoding, Delimiter: source.Delimiter, HeaderRow: source.HeaderRow, Columns: source.Columns}
	options.Numbered = source.Numbered
	// A macro that goes by position can read no other file in any other way.
	if own := p.Macro.DataSource; own != nil && own.Numbered && len(source.Columns) == 0 {
		options.Numbered, options.HeaderRow = true, cmp.Or(source.HeaderRow, own.HeaderRow)
	}
	// With no variable to fill, as when a script or a webhook takes the whole row, every column counts.
	if options.Wanted = p.wanted; p.wanted != nil && p.Key != "" {
		options.Wanted = append([]string{p.Key}, p.wanted...)
	}
	rows, err := sheet.Open(path, options)
	if err == nil {
		p.spec.Path, _ = filepath.Abs(path)
		p.Rows, p.notices = rows, append(p.notices, rows.Notes()...)
	}
	return err
}

// ownKey gives the key of the data that the request names or, since a new file is still the same job, of the macro's.
func (request *Request) ownKey() (key string) {
	for _, source := range []*macro.DataSource{request.Data, request.Macro.DataSource} {
		if source != nil {
			key = cmp.Or(key, source.Key)
		}
	}
	return cmp.Or(request.Key, key)
}

// matchColumns gives each variable the column that was chosen for it, or else the one of its name.
func matchColumns(columns, wanted []string, chosen map[string]string) (map[string]int, error) {
	bound, err := sheet.Match(columns, slices.DeleteFunc(slices.Clone(wanted), func(name string) bool { return slices.Contains(columns, chosen[name]) }))
	for _, name := range wanted {
		if at := slices.Index(columns, chosen[name]); at >= 0 && err == nil {
			bound[name] = at
		}
	}
	return bound, err
}

// bind finds the column of each variable, and that of the key.
func (p *plan) bind() (err error) {
	columns := p.spec.Columns
	if p.bound, err = matchColumns(columns, p.wanted, p.spec.Chosen); err != nil {
		return err
	}
	for name, at := range p.bound {
		if _, isGiven := p.Vars[name]; isGiven {
			p.notices = append(p.notices, fmt.Sprintf("The variable %s takes its value from the column %q, and not the one that was given.", name, columns[at]))
		}
	}
	if p.keyAt = -1; p.spec.Key == "" || len(columns) == 0 {
		return nil
	}
	found, err := sheet.Match(columns, []string{p.spec.Key})
	at, isThere := found[p.spec.Key]
	if err == nil && !isThere {
		return fault.New(fault.InvalidArgument, "the key is the column %q, which the data does not have%s", p.spec.Key, macro.DidYouMean(p.spec.Key, columns))
	}
	p.keyAt = at
	return err
}

type rowDigest [16]byte

func digestOf(cells ...string) rowDigest {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", cells))
	return rowDigest(sum[:])
}

// keyOf is the zero digest for a row whose key is empty. Case counts, as it does in some ids.
func (p *plan) keyOf(cells []string) rowDigest {
	if key := norm.NFC.String(strings.TrimSpace(cells[p.keyAt])); key != "" {
		return digestOf(key)
	}
	return rowDigest{}
}

func (d rowDigest) String() string { return hex.EncodeToString(d[:]) }

// keyCheck refuses rows that their key cannot tell apart. A row that repeats another whole is no doubt: it is skipped.
type keyCheck map[rowDigest]keyedRow

type keyedRow struct {
	line  int
	cells rowDigest
}

func (c keyCheck) add(p *plan, cells []string, line int) error {
	unit := map[bool]string{false: "row", true: "line"}[p.spec.Path != ""]
	key := p.keyOf(cells)
	first, isSeen := c[key]
	switch {
	case key == rowDigest{}:
		return fault.New(fault.InvalidArgument, "%s %d of the data has nothing in the key column %q", unit, line, p.spec.Key)
	case !isSeen:
		c[key] = keyedRow{line, digestOf(cells...)}
	case first.cells != digestOf(cells...):
		return fault.New(fault.InvalidArgument, "%ss %d and %d of the data differ, but have the same key, %.60q in the column %q; remove one, or choose another key",
			unit, first.line, line, cells[p.keyAt], p.spec.Key)
	}
	return nil
}

// keepRows copies the request's rows for the run, and checks their keys.
func (s *Service) keepRows(p *plan) error {
	sum, keys, number := sha256.New(), keyCheck{}, 0
	fmt.Fprintf(sum, "%q", p.spec.Columns)
	err := writeSealed(filepath.Join(s.inputDir(p.id), rowsFile), p.spec.Seal, func() ([]string, error) {
		cells, err := p.Rows.Next()
		if number++; err != nil {
			return nil, err
		}
		fmt.Fprintf(sum, "%q", cells)
		if p.keyAt >= 0 && p.spec.Only.has(number) {
			err = keys.add(p, cells, p.Rows.Line())
		}
		return cells, err
	})
	if p.spec.Digest = hex.EncodeToString(sum.Sum(nil)); fault.Is(err, fault.Internal) {
		return fmt.Errorf("cannot keep a copy of the data: %w", err)
	}
	return err
}

// varsOf gives a row's variables.
func (p *plan) varsOf(cells []string) macro.Vars {
	vars := macro.Vars{}
	maps.Copy(vars, p.Vars)
	for at, cell := range cells {
		vars[p.spec.Columns[at]] = cell
	}
	for name, at := range p.bound {
		vars[name] = cells[at]
	}
	return vars
}
