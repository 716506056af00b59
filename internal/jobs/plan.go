package jobs

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"rote/internal/fault"
	"rote/internal/macro"
	"rote/internal/player"
	"rote/internal/sheet"
)

// MaxParallel bounds the rows that run side by side.
const MaxParallel = 16

// Mode says how often a macro runs.
type Mode string

const (
	// Once runs it one time, with the first row if there is data.
	Once Mode = "once"
	// EachRow runs it for every row.
	EachRow Mode = "rows"
)

// OnError says what a run does about a step that it could ask about.
type OnError string

const (
	// Ask waits for an answer.
	Ask OnError = "ask"
	// SkipRow fails the row and goes on with the next.
	SkipRow OnError = "skipRow"
	// StopRun ends the run at the first row that fails, for whatever reason.
	StopRun OnError = "stop"
)

// Request asks for a run.
type Request struct {
	// Macro has no ID if it was never saved.
	Macro Saved
	// Data replaces the macro's own. So do Rows, which the caller has opened and the run closes.
	Data *macro.DataSource
	Rows sheet.Rows
	// Vars override the macro's variables, and a row's columns override both.
	Vars macro.Vars
	// Mode defaults to EachRow when there is data.
	Mode     Mode
	Parallel int
	OnError  OnError
	// Unattended is set when no one can answer even a pause or a prompt. The run then ends at one.
	Unattended bool
	// Live is set for steps that an agent runs once. The page stays open after them, and they go into the journal.
	Live bool
	// OnRow hears of each row that has ended, one at a time.
	OnRow func(player.Result)
}

// plan is a request that has been checked.
type plan struct {
	Request
	total   int
	callees map[string]*macro.Macro
	// calleeIDs holds the ids of the macros in callees.
	calleeIDs map[*macro.Macro]string
	outside
}

// prepare refuses all that can be refused before the first row.
func (s *Service) prepare(ctx context.Context, request Request) (p *plan, err error) {
	p = &plan{Request: request, total: 1, callees: map[string]*macro.Macro{}, calleeIDs: map[*macro.Macro]string{}}
	m := p.Macro.Macro
	if p.Rows == nil {
		if p.Rows, err = s.openData(cmp.Or(p.Data, m.DataSource)); err != nil {
			return nil, err
		}
	}
	if rows := p.Rows; rows != nil {
		defer func() {
			if err != nil {
				_ = rows.Close()
			}
		}()
	}
	known := slices.Collect(maps.Keys(p.Vars))
	switch {
	case p.Rows == nil && p.Mode == EachRow:
		return nil, fault.New(fault.InvalidArgument, "the mode rows needs data, and the macro has none; give some, or use the mode once")
	case p.Rows == nil:
	case p.Rows.Len() == 0 && p.Mode == Once:
		p.Rows, err = nil, p.Rows.Close()
	case p.Rows.Len() == 0:
		return nil, fault.New(fault.InvalidArgument, "the data has no rows, so there is nothing to run")
	default:
		known = append(known, p.Rows.Columns()...)
		if p.Mode != Once {
			p.total = p.Rows.Len()
		}
	}
	if p.Parallel < 0 || p.Parallel > MaxParallel {
		return nil, fault.New(fault.LimitExceeded, "parallel must be from 1 to %d", MaxParallel)
	}
	p.Parallel, p.OnError = min(max(p.Parallel, 1), p.total), cmp.Or(p.OnError, Ask)
	if p.Parallel > 1 && !player.Navigates(m) {
		return nil, fault.New(fault.InvalidArgument, "rows that run side by side each need a page of their own: give the macro a startUrl")
	}
	if m.StartURL != "" && !strings.Contains(m.StartURL, "{{") {
		if _, err := s.driver.CheckURL(m.StartURL); err != nil {
			return nil, err
		}
	}
	err = macro.CheckVariables(m, known, func(name string) (*macro.Macro, error) {
		callee, err := s.Macro(ctx, name, 0)
		if err == nil {
			p.callees[strings.TrimSpace(name)], p.calleeIDs[callee.Macro] = callee.Macro, callee.ID
		}
		return callee.Macro, err
	})
	if err != nil {
		return nil, err
	}
	if p.outside, err = s.outsideFor(m, p.callees); err != nil {
		return nil, err
	}
	return p, s.driver.CheckSecrets(m, p.callees)
}

// openData gives nil for no source.
func (s *Service) openData(source *macro.DataSource) (sheet.Rows, error) {
	switch {
	case source == nil:
		return nil, nil
	case source.Path == "":
		return sheet.Inline(source.Columns, source.Rows), nil
	}
	path, err := s.files.Resolve(source.Path)
	if err != nil {
		return nil, err
	}
	return sheet.Open(path)
}

// nextVars reads a row.
func (p *plan) nextVars() (macro.Vars, error) {
	vars := macro.Vars{}
	maps.Copy(vars, p.Vars)
	if p.Rows == nil {
		return vars, nil
	}
	cells, err := p.Rows.Next()
	if err != nil {
		return nil, err
	}
	for i, column := range p.Rows.Columns() {
		vars[column] = cells[i]
	}
	return vars, nil
}
