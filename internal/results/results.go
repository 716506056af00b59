// Package results writes a run's rows, each with its outcome, as xlsx, CSV or JSON Lines.
package results

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"rote/internal/fault"
	"rote/internal/files"
)

// Row is one input row and what became of it. The caller has masked any secret in it.
type Row struct {
	// Cells holds one cell for each input column.
	Cells    []string
	Status   string
	Reason   string
	Warnings []string
	// Values holds what the row's steps stored.
	Values     map[string]any
	Files      []string
	Screenshot string
}

var formats = map[string]func(*Writer, io.Writer) error{".xlsx": writeXLSX, ".csv": writeCSV, ".jsonl": writeJSONL}

func extension(path string) string { return strings.ToLower(filepath.Ext(path)) }

// Check refuses, before a run, a path that could not be written after it or that is one of the run's inputs.
func Check(path string, inputs ...string) error {
	refuse := func(format string, args ...any) error {
		return fault.New(fault.InvalidArgument, "the results cannot go to %s: %s", path, fmt.Sprintf(format, args...))
	}
	if formats[extension(path)] == nil {
		return refuse("the name must end in .xlsx, .csv or .jsonl")
	}
	if target, err := os.Stat(path); err == nil {
		if !target.Mode().IsRegular() {
			return refuse("it is a folder or a device; name a file")
		}
		for _, input := range inputs {
			if source, err := os.Stat(input); err == nil && os.SameFile(source, target) {
				return refuse("the run reads that file; choose another name")
			}
		}
		existing, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err != nil {
			return refuse("%v; close the file if it is open in a spreadsheet, or choose another name", cause(err))
		}
		_ = existing.Close()
	} else if !errors.Is(err, fs.ErrNotExist) {
		return refuse("%v; choose another place", cause(err))
	}
	probe, err := createBeside(resolve(path))
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return refuse("there is no folder %s; make it first", filepath.Dir(path))
	case err != nil:
		return refuse("%v; choose another folder", cause(err))
	}
	return errors.Join(probe.Close(), os.Remove(probe.Name()))
}

// cause leaves out the path, which may be that of a temporary file.
func cause(err error) error {
	if inner := errors.Unwrap(err); inner != nil {
		return inner
	}
	return err
}

// resolve follows a link, so that the rename replaces the file and not the link.
func resolve(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return path
}

func createBeside(path string) (*os.File, error) {
	return os.CreateTemp(filepath.Dir(path), ".rote-results-*")
}

// Writer gathers rows on disk, since the header names values that only a later row may bring.
// It is for one goroutine.
type Writer struct {
	path    string
	write   func(*Writer, io.Writer) error
	columns []string
	spool   *os.File
	buffer  *bufio.Writer
	// named is set on systems that cannot remove a file while it is open.
	named bool
	count int
	// values lists the names of the stored values as they first came.
	values []string
	known  map[string]bool
	err    error
}

// Create begins the results for an input with these columns. Nothing appears at path until Commit.
func Create(path string, columns []string) (*Writer, error) {
	if err := Check(path); err != nil {
		return nil, err
	}
	spool, err := os.CreateTemp("", "rote-results-*")
	if err != nil {
		return nil, fmt.Errorf("make a working file for the results: %w", err)
	}
	return &Writer{
		path: resolve(path), write: formats[extension(path)], columns: columns, known: map[string]bool{},
		spool: spool, buffer: bufio.NewWriter(spool), named: os.Remove(spool.Name()) != nil,
	}, nil
}

// Add appends a row. After an error, Commit fails too, so that no file lacks a row unseen.
func (w *Writer) Add(row Row) error {
	if w.err != nil {
		return w.err
	}
	w.count++
	if len(row.Cells) > len(w.columns) {
		w.err = fault.New(fault.Internal, "result %d has %d cells for %d columns", w.count, len(row.Cells), len(w.columns))
		return w.err
	}
	for _, name := range slices.Sorted(maps.Keys(row.Values)) {
		if !w.known[name] {
			w.known[name], w.values = true, append(w.values, name)
		}
	}
	if err := json.NewEncoder(w.buffer).Encode(row); err != nil {
		w.err = fmt.Errorf("keep result %d: %w", w.count, err)
	}
	return w.err
}

// each reads the rows again, with a cell for every column.
func (w *Writer) each(visit func(Row) error) error {
	if _, err := w.spool.Seek(0, io.SeekStart); err != nil {
		return err
	}
	decoder := json.NewDecoder(w.spool)
	decoder.UseNumber()
	for range w.count {
		var row Row
		if err := decoder.Decode(&row); err != nil {
			return err
		}
		row.Cells = append(row.Cells, make([]string, len(w.columns)-len(row.Cells))...)
		if err := visit(row); err != nil {
			return err
		}
	}
	return nil
}

// Commit writes the file beside its place and renames it, so that a failure leaves any earlier file whole.
// If only the rename fails, the results get a numbered name, which the error gives.
func (w *Writer) Commit() error {
	partial, err := w.writePartial()
	if err != nil {
		return fmt.Errorf("the results were not written to %s: %w", w.path, err)
	}
	if err = os.Rename(partial, w.path); err == nil {
		return nil
	}
	if other, err := files.Place(filepath.Dir(w.path), filepath.Base(w.path)); err == nil && os.Rename(partial, other) == nil {
		partial = other
	}
	return fault.New(fault.Conflict, "%s could not be replaced (%v), perhaps because it is open in a spreadsheet; the results are in %s", w.path, cause(err), partial)
}

func (w *Writer) writePartial() (string, error) {
	if err := errors.Join(w.err, w.buffer.Flush()); err != nil {
		return "", err
	}
	partial, err := createBeside(w.path)
	if err != nil {
		return "", err
	}
	// A new file is private, like the rest of a run. One that the user has shared stays so, where the system can.
	if earlier, err := os.Stat(w.path); err == nil && earlier.Mode().IsRegular() {
		_ = partial.Chmod(earlier.Mode().Perm())
	}
	out := bufio.NewWriter(partial)
	if err := errors.Join(w.write(w, out), out.Flush(), partial.Sync(), partial.Close()); err != nil {
		return "", errors.Join(err, os.Remove(partial.Name()))
	}
	return partial.Name(), nil
}

// Close frees the working file. Without a Commit before it, the rows are dropped.
func (w *Writer) Close() error {
	err := w.spool.Close()
	if w.named {
		err = errors.Join(err, os.Remove(w.spool.Name()))
	}
	return err
}
