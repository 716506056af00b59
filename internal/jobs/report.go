package jobs

import (
	"bytes"
	"context"
	"encoding/json"

	"rote/internal/macro"
	"rote/internal/player"
	"rote/internal/store"
)

// MaxResults bounds the results in one report.
const MaxResults = 200

// Report is the state of a run, with a page of its results.
type Report struct {
	RunID   string          `json:"runId"`
	MacroID string          `json:"macroId,omitempty"`
	Macro   string          `json:"macro,omitempty"`
	Status  store.RunStatus `json:"status"`
	// Row and Step say where the run is, or where it ended.
	Row       int              `json:"row"`
	Step      int              `json:"step"`
	TotalRows int              `json:"totalRows"`
	Repairs   int              `json:"repairs"`
	NeedsUser *player.Question `json:"needsUser,omitempty"`
	// Error says why the run could not go on, when that was not just a row's failure.
	Error  json.RawMessage `json:"error,omitempty"`
	Counts Counts          `json:"counts"`
	// RowsLeft counts the rows that resuming the run would begin anew.
	RowsLeft int `json:"rowsLeft,omitempty"`
	// Out is the path of the results file.
	Out     string `json:"out,omitempty"`
	IsDry   bool   `json:"dryRun,omitempty"`
	Trigger string `json:"trigger,omitempty"`
	// RowsWithWarnings counts rows of any status.
	RowsWithWarnings int               `json:"rowsWithWarnings,omitempty"`
	Results          []json.RawMessage `json:"results"`
	// NextRow is where the next page of results begins, if there is one.
	NextRow int `json:"nextRow,omitempty"`
	// Vars holds what the current row has stored so far.
	Vars   macro.Vars `json:"vars,omitempty"`
	Log    []string   `json:"log,omitempty"`
	Notice string     `json:"notice,omitempty"`
	// Action is the number by which save_steps knows the steps of run_steps.
	Action int `json:"action,omitempty"`

	// QuestionCount names the question for Answer.
	QuestionCount int `json:"-"`
}

// Counts tallies the rows that have ended.
type Counts struct {
	Done    int `json:"done"`
	Failed  int `json:"failed"`
	Skipped int `json:"skipped"`
	Unknown int `json:"unknown"`
}

// Ended is the sum.
func (c Counts) Ended() int { return c.Done + c.Failed + c.Skipped + c.Unknown }

func (s *Service) counts(ctx context.Context, id string) (Counts, error) {
	counts, err := s.db.CountRows(ctx, id)
	return Counts{counts[string(player.Done)], counts[string(player.Failed)], counts[string(player.Skipped)], counts[string(player.Unknown)]}, err
}

// Filter picks a page of results. The zero value is the first page of all.
type Filter struct {
	FromRow int
	Status  player.RowStatus
	// Limit defaults to MaxResults.
	Limit int
}

// Report gives the state of a run.
func (s *Service) Report(ctx context.Context, id string, filter Filter) (Report, error) {
	stored, err := s.record(ctx, id)
	if err != nil {
		return Report{}, err
	}
	return s.report(ctx, stored, filter)
}

func (s *Service) progressOf(stored store.Run) (now progress) {
	if r := s.own(stored.ID); r != nil && stored.Status.IsLive() {
		return r.currentProgress()
	}
	_ = json.Unmarshal(stored.Progress, &now)
	return now
}

func (s *Service) report(ctx context.Context, stored store.Run, filter Filter) (Report, error) {
	now := s.progressOf(stored)
	report := Report{
		RunID: stored.ID, MacroID: stored.MacroID, Macro: stored.MacroName, Status: stored.Status, Row: now.Row, Step: now.Step,
		TotalRows: stored.TotalRows, Repairs: stored.Repairs, Error: stored.Error, Log: now.Log, Notice: now.Notice,
		Action: now.Action, RowsWithWarnings: now.Warned, QuestionCount: stored.QuestionCount,
	}
	if r := s.own(stored.ID); r != nil && len(now.stored) > 0 {
		report.Vars = r.hidePasswords(now.stored)
	}
	if stored.Status == store.Waiting {
		if err := json.Unmarshal(stored.Question, &report.NeedsUser); err != nil {
			return report, err
		}
		report.Row, report.Step = report.NeedsUser.Row, report.NeedsUser.Step
	}
	kept := specOf(stored)
	report.Out, report.IsDry, report.Trigger = kept.Out, kept.IsDry, kept.Trigger
	if bytes.Equal(stored.Error, ownerDied) {
		// A file that is there is an earlier run's.
		report.Out = ""
	}
	var err error
	if report.Counts, err = s.counts(ctx, stored.ID); err == nil {
		report.RowsLeft, err = s.rowsLeft(ctx, stored, report.Counts)
	}
	if err != nil {
		return report, err
	}
	limit := MaxResults
	if filter.Limit > 0 {
		limit = min(filter.Limit, limit)
	}
	if report.Results, err = s.db.Rows(ctx, stored.ID, filter.FromRow, string(filter.Status), limit+1); err != nil || len(report.Results) <= limit {
		return report, err
	}
	var next struct{ Row int }
	err = json.Unmarshal(report.Results[limit], &next)
	report.Results, report.NextRow = report.Results[:limit], next.Row
	return report, err
}
