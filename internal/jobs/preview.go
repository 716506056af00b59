package jobs

import (
	"context"
	"errors"
	"io"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"rote/internal/fault"
	"rote/internal/macro"
	"rote/internal/sheet"
	"rote/internal/vault"
)

// This file shows how a file would fill a macro, before anything runs.

const previewRows = 5

// Reading names an uploaded file, and settles what the file leaves open as sheet.Options does.
type Reading struct {
	Upload    string `json:"upload"`
	Sheet     string `json:"sheet,omitempty"`
	Encoding  string `json:"encoding,omitempty"`
	Delimiter string `json:"delimiter,omitempty"`
	HeaderRow int    `json:"headerRow,omitempty"`
	// Name is the file's. The service fills it in.
	Name string `json:"name,omitempty"`
}

// Input is a variable that a column or a person can fill.
type Input struct {
	Name string
	// Default is the macro's own value, if HasDefault.
	Default    string
	HasDefault bool
	// Column is empty if none fits.
	Column string
}

// IsSecret reports whether the name says that its value should not stand on a screen.
func (i Input) IsSecret() bool { return IsSecretName(i.Name) }

// ts/extension/panel/form.ts has the same.
var secretName = regexp.MustCompile(`(?i)passw|secret|token|\bpin\b`)

// IsSecretName reports whether a variable's or a column's name says that its values should not stand on a screen.
func IsSecretName(name string) bool { return secretName.MatchString(name) }

// Preview is a file as a run would read it. Saved secrets are masked.
type Preview struct {
	Name   string
	Sheets []string
	Inputs []Input
	// Problem says why the file cannot be read this way. There are then no columns.
	Problem string
	Columns []string
	// First holds the first rows, of Rows in all.
	First [][]string
	Rows  int
	Notes []string
}

// Inputs lists the variables that a macro reads before any step has stored them.
func (s *Service) Inputs(ctx context.Context, m Saved) ([]Input, error) {
	names, err := macro.Inputs(m.Macro, s.Lookup(ctx))
	inputs, mask := make([]Input, len(names)), s.Masker().Mask
	for i, name := range names {
		value, hasDefault := m.Vars[name]
		if inputs[i] = (Input{Name: name, HasDefault: hasDefault}); hasDefault && inputs[i].IsSecret() {
			inputs[i].Default = vault.Masked
		} else if hasDefault {
			inputs[i].Default = mask(macro.Text(value))
		}
	}
	return inputs, err
}

// Lookup finds the macros that another calls.
func (s *Service) Lookup(ctx context.Context) func(nameOrID string) (*macro.Macro, error) {
	return func(name string) (*macro.Macro, error) {
		callee, err := s.Macro(ctx, name, 0)
		return callee.Macro, err
	}
}

// Masker hides the secrets that are saved now.
func (s *Service) Masker() *vault.Masker { return s.driver.SecretMasker() }

// Preview reads an upload for a macro. chosen and key are as in a Request.
func (s *Service) Preview(ctx context.Context, m Saved, how Reading, chosen map[string]string, key string) (Preview, error) {
	path, err := s.uploadPath(how.Upload)
	if err != nil {
		return Preview{}, err
	}
	preview := Preview{Name: filepath.Base(path), Sheets: sheet.Sheets(path)}
	if preview.Inputs, err = s.Inputs(ctx, m); err != nil {
		return preview, err
	}
	rows, err := openUpload(path, how, preview.Inputs, chosen, key)
	if err == nil {
		defer rows.Close()
		err = preview.read(rows, chosen, s.Masker())
	}
	if fault.Is(err, fault.InvalidArgument, fault.LimitExceeded) {
		preview.Problem, err = s.Masker().Mask(err.Error()), nil
	}
	return preview, err
}

func openUpload(path string, how Reading, inputs []Input, chosen map[string]string, key string) (sheet.Rows, error) {
	options := sheet.Options{Sheet: how.Sheet, Encoding: how.Encoding, Delimiter: how.Delimiter, HeaderRow: how.HeaderRow}
	for _, input := range inputs {
		if options.Wanted = append(options.Wanted, input.Name); chosen[input.Name] != "" {
			options.Wanted = append(options.Wanted, chosen[input.Name])
		}
	}
	if key != "" && options.Wanted != nil {
		options.Wanted = append(options.Wanted, key)
	}
	rows, err := sheet.Open(path, options)
	if err != nil {
		return nil, fault.New(fault.From(err).Code, "%s", strings.TrimPrefix(err.Error(), path+": "))
	}
	return rows, nil
}

func (p *Preview) read(rows sheet.Rows, chosen map[string]string, masker *vault.Masker) error {
	names := make([]string, len(p.Inputs))
	for i, input := range p.Inputs {
		names[i] = input.Name
	}
	bound, err := matchColumns(rows.Columns(), names, chosen)
	if err != nil {
		return err
	} else if rows.Len() == 0 {
		return fault.New(fault.InvalidArgument, "it has no rows, so there is nothing to run")
	} else if header := strings.Join(rows.Columns(), "\n"); masker.Distinct().Mask(header) != header {
		return fault.New(fault.InvalidArgument, "its header holds a saved secret, so that is no header; add a first row that names the columns")
	}
	p.Columns, p.Rows = rows.Columns(), rows.Len()
	for _, note := range rows.Notes() {
		p.Notes = append(p.Notes, masker.Mask(note))
	}
	for i, name := range names {
		if at, isBound := bound[name]; isBound {
			p.Inputs[i].Column = p.Columns[at]
		}
	}
	for len(p.First) < previewRows {
		cells, err := rows.Next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}
		p.First = append(p.First, shownCells(p.Columns, cells, chosen, masker))
	}
	return nil
}

// shownCells masks the saved secrets, and the whole of a column that is named like a secret or chosen for one.
func shownCells(columns, cells []string, chosen map[string]string, masker *vault.Masker) []string {
	for at, cell := range cells {
		if cells[at] = masker.Mask(cell); cell != "" && IsSecretName(columns[at]) {
			cells[at] = vault.Masked
		}
	}
	for name, column := range chosen {
		if at := slices.Index(columns, column); at >= 0 && IsSecretName(name) {
			cells[at] = vault.Masked
		}
	}
	return cells
}
