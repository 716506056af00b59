package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"rote/internal/fault"
	"rote/internal/jobs"
	"rote/internal/macro"
)

// readMacro reads a macro file. A macro with no name takes the file's, and a relative path to its data is taken
// from the file's folder when it leads to a file there.
func readMacro(path string) (*macro.Macro, error) {
	file, err := os.Open(path)
	var data []byte
	if err == nil {
		defer file.Close()
		data, err = io.ReadAll(io.LimitReader(file, macro.MaxMacroBytes+1))
	}
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, fault.New(fault.InvalidArgument, "cannot read the macro file %s: %v", path, failed.Err)
	}
	m, err := macro.Parse(data)
	if err != nil && looksLikeData(path) {
		return nil, fault.New(fault.InvalidArgument, "%s is data, not a macro; run a macro over it with `rote run MACRO --data %[1]s`", path)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if m.Name == "" {
		m.Name = strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
	}
	if source := m.DataSource; source != nil && source.Path != "" && !filepath.IsAbs(source.Path) {
		if beside, err := filepath.Abs(filepath.Join(filepath.Dir(path), source.Path)); err == nil && isFile(beside) {
			source.Path = beside
		}
	}
	return m, nil
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir()
}

func looksLikeData(path string) bool {
	return slices.Contains([]string{".csv", ".tsv", ".xlsx"}, strings.ToLower(filepath.Ext(path)))
}

func findMacro(ctx context.Context, e *engine, which string) (jobs.Saved, error) {
	if !isFile(which) {
		saved, err := e.jobs.Macro(ctx, which, 0)
		looksLikeFile := strings.HasSuffix(strings.ToLower(which), ".json") || strings.ContainsAny(which, `/\`)
		if !fault.Is(err, fault.NotFound) || !looksLikeFile {
			return saved, err
		}
	}
	m, err := readMacro(which)
	return jobs.Saved{Macro: m}, err
}
