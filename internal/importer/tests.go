package importer

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"rote/internal/convert"
	"rote/internal/macro"
	"rote/internal/plainjson"
	"rote/internal/sheet"
	"rote/internal/store"
	"rote/internal/suite"
	"rote/internal/workspace"
)

// Workspace is the home's, or the client of a server's.
type Workspace interface {
	Export(context.Context, workspace.Caller, workspace.ProjectRef) (workspace.Bundle, error)
	Draft(context.Context, workspace.Caller, workspace.DraftArgs) (workspace.Draft, error)
	Import(context.Context, workspace.Caller, workspace.ImportArgs) (workspace.Imported, error)
}

// Destination says where tests go.
type Destination struct {
	ProjectID string
	// NewProject names one to make, if there is no ProjectID.
	NewProject string
	// Folder holds names from the top down. The file's own folders go below it.
	Folder []string
}

// Tests makes a test of each of a result's macros, and an action of each that another calls.
func Tests(ctx context.Context, ws Workspace, caller workspace.Caller, to Destination, r convert.Result) (Report, error) {
	report := Report{Format: string(r.Format), Notes: slices.Clone(r.Notes)}
	for i, note := range report.Notes {
		if note.Severity == convert.Password {
			report.Notes[i].Message = "unless a warning names a variable for it, the test holds it as plain text; type a secret variable of the environment instead"
		}
	}
	if to.ProjectID == "" {
		made, err := ws.Import(ctx, caller, workspace.ImportArgs{Bundle: workspace.Bundle{Project: to.NewProject}})
		if to.ProjectID = made.ProjectID; err != nil {
			return Report{}, err
		}
	}
	isCalled := map[string]bool{}
	for _, m := range r.Macros {
		for _, step := range m.Steps {
			if step.Type == macro.Call {
				isCalled[store.Fold(strings.TrimSpace(step.Value))] = true
			}
		}
	}
	var bundle workspace.Bundle
	for _, m := range r.Macros {
		draft, err := ws.Draft(ctx, caller, workspace.DraftArgs{ProjectRef: workspace.ProjectRef{ProjectID: to.ProjectID}, Macro: m})
		if err != nil {
			return Report{}, fmt.Errorf("%q: %w", m.Name, err)
		}
		for _, warning := range draft.Warnings {
			report.Warnings = append(report.Warnings, fmt.Sprintf("%q: %s", m.Name, warning))
		}
		if isCalled[store.Fold(m.Name)] {
			bundle.Actions = append(bundle.Actions, suite.Action{Name: m.Name, Commands: draft.Commands()})
		} else {
			bundle.Tests = append(bundle.Tests, workspace.BundledTest{Test: suite.Test{Title: m.Name, Tags: m.Tags, Steps: draft.Steps}})
		}
	}
	return add(ctx, ws, caller, to, bundle, report)
}

// IsCases reports whether a file is for Cases: a table, or tests that Rote has exported.
func IsCases(name string, content []byte) bool {
	if bytes.HasPrefix(content, []byte("PK\x03\x04")) || exportedTests(content) != nil {
		return true
	}
	if slices.Contains([]string{".csv", ".tsv", ".xlsx", ".xls", ".ods", ".numbers"}, strings.ToLower(filepath.Ext(name))) {
		return !json.Valid(content)
	}
	// A pipe has no name to go by.
	header, _, _ := bytes.Cut(content[:min(len(content), 4096)], []byte("\n"))
	l := layoutOf(split(string(header), ",;\t"))
	return !bytes.ContainsAny(header, "{[") && l[title] != nil && (l[action] != nil || l[expected] != nil)
}

// exportedTests gives the JSON of tests that Rote has exported, and nil for any other file.
func exportedTests(content []byte) []byte {
	var head struct{ Format string }
	if text, err := plainjson.Read(content); err == nil && json.Unmarshal(text, &head) == nil && head.Format == "rote tests" {
		return text
	}
	return nil
}

// Cases adds all the tests of a file for which IsCases holds, or none.
func Cases(ctx context.Context, ws Workspace, caller workspace.Caller, to Destination, name string, content []byte, o sheet.Options) (_ Report, err error) {
	report := Report{Format: "cases", Notes: []convert.Note{}}
	var bundle workspace.Bundle
	switch text := exportedTests(content); {
	case len(content) > MaxBytes:
		return Report{}, errTooLarge(name)
	case text != nil:
		if report.Format = string(convert.Rote); json.Unmarshal(text, &bundle) != nil || len(bundle.Tests) == 0 {
			return Report{}, invalid("%s holds no tests in the shape that rote export writes", name)
		}
	default:
		if bundle.Tests, report.Warnings, err = readCases(name, content, o); err != nil {
			return Report{}, err
		}
	}
	return add(ctx, ws, caller, to, bundle, report)
}

// add saves what a bundle holds as new, beside what the project has.
func add(ctx context.Context, ws Workspace, caller workspace.Caller, to Destination, given workspace.Bundle, report Report) (_ Report, err error) {
	var old workspace.Bundle
	if to.ProjectID != "" {
		if old, err = ws.Export(ctx, caller, workspace.ProjectRef{ProjectID: to.ProjectID}); err != nil {
			return Report{}, err
		}
	}
	args := workspace.ImportArgs{ProjectID: to.ProjectID, Bundle: workspace.Bundle{Project: to.NewProject}, ByIDOnly: true}
	actions, renamed := names{}, renames{}
	for _, action := range old.Actions {
		actions.reserve(action.Name)
	}
	for _, action := range given.Actions {
		name, taken := actions.take(action.Name)
		renamed[store.Fold(action.Name)], report.Saved = name, append(report.Saved, Saved{Kind: "action", Name: name, Steps: len(action.Commands), RenamedFrom: taken})
	}
	for i, action := range given.Actions {
		args.Actions = append(args.Actions, suite.Action{Name: report.Saved[i].Name, Commands: renamed.inCalls(action.Commands), SavesLogin: action.SavesLogin})
	}
	for _, e := range given.Environments {
		if slices.ContainsFunc(old.Environments, func(have suite.Environment) bool {
			return store.Fold(have.Name) == store.Fold(strings.TrimSpace(e.Name))
		}) {
			report.Warnings = append(report.Warnings, fmt.Sprintf("the project has an environment %q already, which stays as it is", e.Name))
			continue
		}
		e.ID = ""
		args.Environments, report.Saved = append(args.Environments, e), append(report.Saved, Saved{Kind: "environment", Name: e.Name})
	}
	titles := map[string]names{}
	titlesIn := func(folder []string) names {
		key := store.Fold(strings.Join(folder, "\x00"))
		if titles[key] == nil {
			titles[key] = names{}
		}
		return titles[key]
	}
	for _, test := range old.Tests {
		if !test.Archived {
			titlesIn(test.Folder).reserve(test.Title)
		}
	}
	for _, test := range given.Tests {
		saved := Saved{Kind: "test", Steps: len(test.Steps)}
		test.ID, test.Folder = "", slices.Concat(to.Folder, test.Folder)
		test.Title, saved.RenamedFrom = titlesIn(test.Folder).take(test.Title)
		for i, step := range test.Steps {
			test.Steps[i].Commands = renamed.inCalls(step.Commands)
		}
		for _, attached := range [][]string{test.Preconditions, test.Cleanups} {
			for i, name := range attached {
				attached[i] = renamed.of(name)
			}
		}
		saved.Name, saved.Folder = test.Title, strings.Join(test.Folder, "/")
		args.Tests, report.Saved = append(args.Tests, test), append(report.Saved, saved)
	}
	done, err := ws.Import(ctx, caller, args)
	if err != nil {
		return Report{}, err
	}
	report.ProjectID = done.ProjectID
	made := slices.DeleteFunc(done.Changes, func(change workspace.Change) bool { return change.Kind == "folder" })
	for i := range min(len(made), len(report.Saved)) {
		report.Saved[i].ID = made[i].ID
	}
	return report, nil
}
