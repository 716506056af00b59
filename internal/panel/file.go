package panel

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"rote/internal/fault"
	"rote/internal/jobs"
	"rote/internal/sheet"
)

const (
	// MaxFileBytes bounds a data file. In base64 it must fit one of Chrome's messages, which have 64 MiB at most.
	MaxFileBytes = 32 << 20
	// maxNamed bounds the columns that are named to the person.
	maxNamed = 20
	// scratchName begins the name of a folder in the home that lasts for one request.
	scratchName = "panel-"
)

// file is a data file that the person has chosen. A page learns its bytes, and not its path.
type file struct {
	Name                       string
	Data                       []byte
	Sheet, Encoding, Delimiter string
	HeaderRow                  int
}

// fit says how a file would fill a macro.
type fit struct {
	Rows    int      `json:"rows"`
	Columns []column `json:"columns,omitempty"`
	Notes   []string `json:"notes,omitempty"`
}

// column is one that fills a variable, with its value in the first row.
type column struct {
	Variable string `json:"variable"`
	Name     string `json:"name"`
	First    string `json:"first"`
	index    int
}

var plainExtension = regexp.MustCompile(`\.[a-zA-Z0-9]{1,10}$`)

// fields has the panel's name for each flag that an error of package sheet may recommend.
var fields = strings.NewReplacer("--sheet", `"Sheet"`, "--encoding", `"Encoding"`, "--delimiter", `"Delimiter"`, "--header-row", `"Header row"`,
	"--columns", "rote run --columns")

func (p *Panel) read(f file, wanted []string) (sheet.Rows, error) {
	if len(f.Data) > MaxFileBytes {
		return nil, fault.New(fault.LimitExceeded, "it is larger than the side panel's limit of %d MiB; run it with `rote run --data`", MaxFileBytes>>20)
	}
	dir, err := os.MkdirTemp(p.home, scratchName)
	if err != nil {
		return nil, err
	}
	// The rows are read from a copy.
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "data"+plainExtension.FindString(f.Name))
	if err := os.WriteFile(path, f.Data, 0o600); err != nil {
		return nil, err
	}
	rows, err := sheet.Open(path, sheet.Options{Sheet: f.Sheet, Encoding: f.Encoding, Delimiter: f.Delimiter, HeaderRow: f.HeaderRow, Wanted: wanted})
	if err != nil {
		return nil, fault.New(fault.From(err).Code, "%s", strings.TrimPrefix(err.Error(), path+": "))
	}
	return rows, nil
}

// open refuses a file that lacks a column which the macro needs.
func (p *Panel) open(m opened, f file) (rows sheet.Rows, how fit, err error) {
	var wanted []string
	for _, input := range m.Inputs {
		wanted = append(wanted, input.Name)
	}
	inputs := m.Inputs
	if key := m.key(); key != "" && !slices.Contains(wanted, key) {
		inputs, wanted = append(slices.Clone(inputs), input{Name: key}), append(wanted, key)
	}
	if rows, err = p.read(f, wanted); err == nil {
		if how, err = match(inputs, wanted, rows); err != nil {
			err = errors.Join(err, rows.Close())
		}
	}
	if err != nil {
		return nil, how, fault.New(fault.From(err).Code, "cannot use %.100q: %s", f.Name, fields.Replace(err.Error()))
	}
	return rows, how, nil
}

func match(inputs []input, wanted []string, rows sheet.Rows) (fit, error) {
	how, names := fit{Rows: rows.Len()}, rows.Columns()
	found, err := sheet.Match(names, wanted)
	if err != nil {
		return how, err
	}
	var missing, defaulted []string
	for _, input := range inputs {
		switch index, isThere := found[input.Name]; {
		case isThere:
			how.Columns = append(how.Columns, column{Variable: input.Name, Name: names[index], index: index})
		case input.Default == nil:
			missing = append(missing, input.Name)
		default:
			defaulted = append(defaulted, input.Name)
		}
	}
	switch {
	case len(missing) > 0:
		return how, fault.New(fault.InvalidArgument, "it has no column for %s. Its columns are %s. Rename them in the file, and choose it again", quoted(missing), quoted(names))
	case how.Rows == 0:
		return how, fault.New(fault.InvalidArgument, "it has no rows, so there is nothing to run")
	case len(how.Columns) == 0:
		how.Notes = append(how.Notes, "the macro reads none of its columns, so it would do the same for every row")
	}
	for _, note := range rows.Notes() {
		how.Notes = append(how.Notes, fields.Replace(note))
	}
	if len(defaulted) > 0 {
		how.Notes = append(how.Notes, fmt.Sprintf("it has no column for %s, so the macro's own value is used", quoted(defaulted)))
	}
	return how, nil
}

func quoted(names []string) string {
	var words []string
	for _, name := range names[:min(len(names), maxNamed)] {
		words = append(words, fmt.Sprintf("%.60q", name))
	}
	if len(names) > maxNamed {
		words = append(words, fmt.Sprintf("and %d more", len(names)-maxNamed))
	}
	return cmp.Or(strings.Join(words, ", "), "none")
}

type inspectParams struct {
	macroParams
	File file
}

func (p *Panel) inspect(ctx context.Context, params inspectParams) (fit, error) {
	m, err := p.macro(ctx, params.macroParams)
	if err != nil {
		return fit{}, err
	}
	rows, how, err := p.open(m, params.File)
	if err != nil {
		return how, err
	}
	defer rows.Close()
	first, err := rows.Next()
	if err != nil {
		return how, err
	}
	slices.SortStableFunc(how.Columns, func(a, b column) int { return a.index - b.index })
	how.Columns = slices.CompactFunc(how.Columns, func(a, b column) bool { return a.index == b.index })
	masker := p.chrome.Jobs.Masker()
	for i, c := range how.Columns {
		if how.Columns[i].First = brief(masker.Mask(first[c.index])); jobs.IsSecretName(c.Variable) {
			how.Columns[i].First = "•••"
		}
	}
	return how, nil
}

// results gives a workbook with each row of a run's data, and what became of it.
func (p *Panel) results(ctx context.Context, params runParams) (book []byte, err error) {
	var readErr error
	err = p.chrome.Jobs.LendResults(ctx, params.RunID, "xlsx", func(file *os.File) {
		book, readErr = io.ReadAll(io.LimitReader(file, MaxFileBytes+1))
	})
	if len(book) > MaxFileBytes {
		return nil, fault.New(fault.LimitExceeded, "the results are larger than the side panel's limit of %d MiB; see `rote runs --help`", MaxFileBytes>>20)
	}
	return book, cmp.Or(err, readErr)
}
