// Package importer saves what comes from other tools: macros as macros or as tests, and tables of manual test cases.
// It never replaces anything. A name that is taken gets a number.
package importer

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"rote/internal/convert"
	"rote/internal/fault"
	"rote/internal/jobs"
	"rote/internal/macro"
	"rote/internal/store"
)

// MaxBytes bounds a file.
const MaxBytes = convert.MaxBytes

// Saved is one thing that an import has made.
type Saved struct {
	// Kind is macro, test, action or environment.
	Kind   string `json:"kind"`
	ID     string `json:"id"`
	Name   string `json:"name"`
	Folder string `json:"folder,omitempty"`
	Steps  int    `json:"steps"`
	// RenamedFrom is the name in the file, if that was taken.
	RenamedFrom string `json:"renamedFrom,omitempty"`
}

// Report says what an import has done.
type Report struct {
	Format    string         `json:"format"`
	ProjectID string         `json:"projectId,omitempty"`
	Saved     []Saved        `json:"saved"`
	Notes     []convert.Note `json:"notes"`
	// Warnings are about no one command.
	Warnings []string `json:"warnings,omitempty"`
}

func invalid(format string, args ...any) error {
	return fault.New(fault.InvalidArgument, format, args...)
}

// ReadAll reads no more of a file than it takes to refuse it.
func ReadAll(name string, from io.Reader) ([]byte, error) {
	content, err := io.ReadAll(io.LimitReader(from, MaxBytes+1))
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		err = failed.Err
	}
	switch {
	case err != nil:
		return nil, invalid("cannot read %s: %v", name, err)
	case len(content) > MaxBytes:
		return nil, errTooLarge(name)
	}
	return content, nil
}

func errTooLarge(name string) error {
	return fault.New(fault.LimitExceeded, "%s is larger than the limit of %d MiB; split it", name, MaxBytes>>20)
}

// ReadFile is ReadAll for a path.
func ReadFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, invalid("cannot read %s: %v", path, errors.Unwrap(err))
	}
	defer file.Close()
	return ReadAll(path, file)
}

// Convert is convert.Import, with the file's name in its error.
func Convert(name string, content []byte, options convert.Options) (convert.Result, error) {
	result, err := convert.Import(name, content, options)
	if err != nil {
		return convert.Result{}, fmt.Errorf("%s: %w", name, err)
	}
	return result, nil
}

// names hands out names that are free, in any case. It keeps the last number that each has had.
type names map[string]int

func (n names) reserve(name string) { n[store.Fold(name)] = 1 }

// take gives the name to use, and the wanted one if that was taken.
func (n names) take(wanted string) (name, taken string) {
	const longest = jobs.MaxNameChars
	cut := func(text string, most int) string {
		letters := []rune(text)
		return strings.TrimSpace(string(letters[:min(len(letters), most)]))
	}
	if wanted = cut(oneLine(wanted), longest); wanted == "" {
		wanted = "Untitled"
	}
	for name = wanted; n[store.Fold(name)] > 0; taken = wanted {
		n[store.Fold(wanted)]++
		name = fmt.Sprintf("%s (%d)", cut(wanted, longest-len(" (1000000)")), n[store.Fold(wanted)])
	}
	n.reserve(name)
	return name, taken
}

// renames holds the new name of each macro or action under its old one, folded.
type renames map[string]string

func (r renames) of(name string) string {
	if renamed, has := r[store.Fold(strings.TrimSpace(name))]; has {
		return renamed
	}
	return name
}

// inCalls keeps calls from going to what had the name before the import.
func (r renames) inCalls(steps []macro.Step) []macro.Step {
	steps = slices.Clone(steps)
	for i, step := range steps {
		if step.Type == macro.Call {
			steps[i].Value = r.of(step.Value)
		}
	}
	return steps
}

// Macros saves all of a result's macros, or none.
func Macros(ctx context.Context, service *jobs.Service, r convert.Result) (Report, error) {
	report := Report{Format: string(r.Format), Notes: r.Notes}
	existing, err := service.Macros(ctx)
	if err != nil {
		return Report{}, err
	}
	free, renamed := names{}, renames{}
	for _, m := range existing {
		free.reserve(m.Name)
	}
	for _, m := range r.Macros {
		name, taken := free.take(m.Name)
		renamed[store.Fold(m.Name)], report.Saved = name, append(report.Saved, Saved{Kind: "macro", Name: name, Steps: len(m.Steps), RenamedFrom: taken})
	}
	for i, original := range r.Macros {
		m := *original
		m.Name, m.Steps, m.Confirm, m.SignIn = report.Saved[i].Name, renamed.inCalls(m.Steps), renamed.inCalls(m.Confirm), renamed.inCalls(m.SignIn)
		if len(m.ParsedTriggers()) > 0 {
			report.Warnings = append(report.Warnings, fmt.Sprintf("%q has triggers, so it may start by itself", m.Name))
		}
		info, err := service.Create(ctx, &m)
		if err != nil {
			for _, saved := range report.Saved[:i] {
				_, undoErr := service.Delete(context.WithoutCancel(ctx), saved.ID)
				err = errors.Join(err, undoErr)
			}
			return Report{}, fmt.Errorf("%q: %w", m.Name, err)
		}
		report.Saved[i].ID = info.ID
	}
	return report, nil
}
