package jobs

import (
	"cmp"
	"context"
	"crypto/rand"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"rote/internal/fault"
	"rote/internal/files"
	"rote/internal/macro"
	"rote/internal/player"
	"rote/internal/results"
	"rote/internal/store"
)

// plan is a request that has been checked. Of what both it and its spec say, the spec counts.
type plan struct {
	Request
	id, owner string
	// isNew is set when nothing under the id is an earlier run's.
	isNew bool
	spec  spec
	// total counts the rows of the run, and kept those of them that an earlier sitting has settled.
	total int
	kept  tally
	// laterRuns holds the ids of the runs that have had the same rows since a resumed one began.
	laterRuns []string
	// wanted names the variables that a column can fill, and bound gives the column of each that one does.
	wanted []string
	bound  map[string]int
	// keyAt is the key's column, or -1.
	keyAt   int
	notices []string
	callees map[string]*macro.Macro
	// calleeIDs holds the ids of the macros in callees.
	calleeIDs map[*macro.Macro]string
	outside
	// unlockOwner is set while the plan keeps other runs of its macro from resuming, or from using its keys.
	unlockOwner func()
}

// ownerOfRuns names a macro for its runs and its keys. A file goes by the macro's name, which outlasts edits.
func ownerOfRuns(m Saved) string { return cmp.Or(m.ID, "file:"+m.Name) }

// prepare refuses all that can be refused before the first row. After an error, the plan still has to be released.
func (s *Service) prepare(ctx context.Context, p *plan) (err error) {
	m := p.Macro.Macro
	p.callees, p.calleeIDs = map[string]*macro.Macro{}, map[*macro.Macro]string{}
	lookup := func(name string) (*macro.Macro, error) {
		if known := p.callees[strings.TrimSpace(name)]; known != nil {
			return known, nil
		}
		callee, err := s.Macro(ctx, name, 0)
		if err == nil {
			p.callees[strings.TrimSpace(name)], p.calleeIDs[callee.Macro] = callee.Macro, callee.ID
		}
		return callee.Macro, err
	}
	if p.wanted, err = macro.Inputs(m, lookup); err != nil {
		return err
	}
	if !p.Live {
		p.owner, p.Key = ownerOfRuns(p.Macro), p.ownKey()
	}
	hasData := p.Data != nil || p.Rows != nil
	// A new run without a key would send every row, and not only those to retry.
	if p.Resume = p.Resume || p.RunID != "" || (!p.Retry.isEmpty() && (!hasData || p.Key == "")); p.Resume {
		err = s.planResumed(ctx, p, hasData)
	} else {
		err = s.planNew(p)
	}
	if err != nil || p.kept.rows == p.total {
		return err
	}
	known := slices.Concat(slices.Collect(maps.Keys(p.Vars)), p.spec.Columns, slices.Collect(maps.Keys(p.bound)))
	if err := macro.CheckVariables(m, known, lookup); err != nil {
		return err
	}
	if err := s.planControl(p); err != nil {
		return err
	}
	if p.outside, err = s.outsideFor(m, p.callees); err != nil {
		return err
	}
	if err := s.driver.CheckSecrets(m, p.callees); err != nil {
		return err
	}
	return s.keepInput(ctx, p)
}

func (s *Service) planNew(p *plan) error {
	p.id, p.isNew, p.total = store.NewID("run"), true, 1
	p.spec = spec{Key: p.Key, Only: p.Only, IsDry: p.IsDry, Trigger: p.Trigger, Chosen: p.Chosen, Seal: make([]byte, 32)}
	if p.order != nil {
		p.id, p.spec.Upload = p.order.runID, p.order.upload
	}
	_, _ = rand.Read(p.spec.Seal)
	if err := s.openData(p); err != nil {
		return err
	}
	switch {
	case p.Rows == nil && (p.Mode == EachRow || len(p.Only) > 0):
		return fault.New(fault.InvalidArgument, "running over rows needs data, and the macro has none; give some, or use the mode once")
	case p.Rows == nil:
	case p.Rows.Len() == 0 && p.Mode == Once:
		p.closeRows()
	case p.Rows.Len() == 0:
		return fault.New(fault.InvalidArgument, "the data has no rows, so there is nothing to run")
	default:
		if err := p.Only.check(p.Rows.Len()); err != nil {
			return err
		}
		if p.Mode == Once {
			first := append(slices.Clone(p.Only), Span{From: 1})[0].From
			p.spec.Only = Range{{first, first}}
		}
		if p.spec.Columns = p.Rows.Columns(); !p.IsDry {
			p.total = p.spec.Only.count(p.Rows.Len())
		}
	}
	return p.bind()
}

// planControl settles how the rows are run, and where their results go.
func (s *Service) planControl(p *plan) error {
	m, kept := p.Macro.Macro, &p.spec
	if p.Parallel < 0 || p.Parallel > MaxParallel {
		return fault.New(fault.LimitExceeded, "parallel must be from 1 to %d", MaxParallel)
	}
	kept.Parallel, kept.OnError = cmp.Or(p.Parallel, kept.Parallel, 1), cmp.Or(p.OnError, kept.OnError, Ask)
	kept.MaxFailures, kept.Interval = cmp.Or(p.MaxFailures, kept.MaxFailures), cmp.Or(p.Interval, kept.Interval)
	if p.tabs() > 1 && !player.Navigates(m) {
		return fault.New(fault.InvalidArgument, "rows that run side by side each need a page of their own: give the macro a startUrl")
	}
	if m.StartURL != "" && !strings.Contains(m.StartURL, "{{") {
		if _, err := s.driver.CheckURL(m.StartURL); err != nil {
			return err
		}
	}
	return s.planOutput(p)
}

func (s *Service) planOutput(p *plan) error {
	kept := &p.spec
	if p.OutName != "" {
		if err := os.MkdirAll(s.artifactDir(p.id), 0o700); err != nil {
			return err
		}
		p.Out = filepath.Join(s.artifactDir(p.id), files.SafeName(p.OutName))
	}
	if kept.Out = cmp.Or(p.Out, kept.Out); kept.Out == "" {
		return nil
	}
	return results.Check(kept.Out, kept.Path)
}

func (p *plan) tabs() int { return min(p.spec.Parallel, p.total-p.kept.rows) }

func (s *Service) artifactDir(runID string) string { return filepath.Join(s.home, "artifacts", runID) }

// keepInput puts on disk what resuming will need.
func (s *Service) keepInput(ctx context.Context, p *plan) (err error) {
	if p.Live {
		return nil
	}
	if p.keyAt >= 0 && p.unlockOwner == nil && !p.IsDry {
		if p.unlockOwner, err = s.lockOwner(p.owner, p.Macro.Name); err != nil {
			return err
		}
	}
	if p.Rows != nil && p.spec.Digest == "" {
		if err := s.keepRows(p); err != nil {
			return err
		}
		if err := s.mindEarlierRuns(ctx, p); err != nil {
			return err
		}
	}
	if p.spec.HasVars = len(p.Vars) > 0 && (!p.IsDry || p.order != nil); p.spec.HasVars {
		return s.keepVars(p.id, p.spec.Seal, p.Vars)
	}
	return nil
}

// release frees what a plan holds.
func (p *plan) release() {
	p.close()
	if p.unlockOwner != nil {
		p.unlockOwner()
	}
}
