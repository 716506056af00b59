package panel

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"rote/internal/jobs"
	"rote/internal/player"
)

const (
	// listedRuns is how many of the latest runs are listed, beside those that are live.
	listedRuns = 10
	// pageRows is how many results are sent at a time, and maxShownChars how much of a value.
	pageRows      = 50
	maxShownChars = 300
)

// run is a run of any process on the home.
type run struct {
	jobs.Report
	// Question names the question that is open.
	Question  int       `json:"question"`
	StartedAt time.Time `json:"startedAt"`
	// CanResume is set for the latest run of a saved macro, once it has ended.
	CanResume bool `json:"canResume"`
}

// endedRun names one end of a run, as a run that is resumed has several.
type endedRun struct {
	id string
	at time.Time
}

func (p *Panel) runs(ctx context.Context, _ none) ([]run, error) {
	stored, err := p.chrome.Jobs.Current(ctx, listedRuns)
	if err != nil {
		return nil, err
	}
	p.mu.Lock()
	known := p.ended
	p.mu.Unlock()
	list, ended := []run{}, map[endedRun]run{}
	for _, each := range stored {
		key := endedRun{each.ID, each.EndedAt}
		shown, isKnown := known[key]
		if !isKnown {
			report, err := p.chrome.Jobs.Report(ctx, each.ID, jobs.Filter{Limit: 1})
			if err != nil {
				return nil, err
			}
			report.Results, report.Vars, report.Log = nil, nil, nil
			shown = run{Report: report, Question: report.QuestionCount, StartedAt: each.StartedAt}
		}
		hasEnded := !each.Status.IsLive() && !shown.Status.IsLive()
		hasLater := slices.ContainsFunc(list, func(later run) bool { return later.MacroID == shown.MacroID && !later.IsDry })
		shown.CanResume = hasEnded && shown.MacroID != "" && !shown.IsDry && !hasLater
		if list = append(list, shown); hasEnded {
			ended[key] = shown
		}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.ended = ended
	return list, nil
}

type runParams struct{ RunID string }

type rowsParams struct {
	runParams
	From int
	// OnlyTrouble leaves out the rows that are done.
	OnlyTrouble bool
}

type rowsPage struct {
	Rows []player.Result `json:"rows"`
	// Next is where the next page begins, if there is one.
	Next int `json:"next,omitempty"`
}

func (p *Panel) rows(ctx context.Context, params rowsParams) (rowsPage, error) {
	found, statuses := rowsPage{Rows: []player.Result{}}, []player.RowStatus{""}
	if params.OnlyTrouble {
		statuses = []player.RowStatus{player.Failed, player.Unknown, player.Skipped}
	}
	for _, status := range statuses {
		report, err := p.chrome.Jobs.Report(ctx, params.RunID, jobs.Filter{FromRow: params.From, Status: status, Limit: pageRows + 1})
		if err != nil {
			return found, err
		}
		for _, encoded := range report.Results {
			row, err := shownRow(encoded)
			if err != nil {
				return found, err
			}
			found.Rows = append(found.Rows, row)
		}
	}
	slices.SortFunc(found.Rows, func(a, b player.Result) int { return a.Row - b.Row })
	if len(found.Rows) > pageRows {
		found.Rows, found.Next = found.Rows[:pageRows], found.Rows[pageRows].Row
	}
	return found, nil
}

// shownRow makes short text of each stored value. A number keeps all its digits.
func shownRow(encoded json.RawMessage) (player.Result, error) {
	var row struct {
		player.Result
		Vars map[string]json.RawMessage `json:"vars"`
	}
	if err := json.Unmarshal(encoded, &row); err != nil {
		return row.Result, err
	}
	row.Result.Vars = map[string]any{}
	for name, value := range row.Vars {
		text := string(value)
		_ = json.Unmarshal(value, &text)
		row.Result.Vars[name] = brief(text)
	}
	return row.Result, nil
}

func brief(text string) string {
	if short := fmt.Sprintf("%.*s", maxShownChars, text); len(short) < len(text) {
		return short + "…"
	}
	return text
}

type stopParams struct {
	runParams
	// Gently lets a row that is being sent end, and returns at once.
	Gently bool
}

func (p *Panel) stop(ctx context.Context, params stopParams) (none, error) {
	owner, _ := p.owner(params.RunID)
	if params.Gently {
		return none{}, owner.Jobs.StopGently(ctx, params.RunID)
	}
	return none{}, owner.Jobs.Stop(ctx, params.RunID)
}

// owner gives the engine on which a run is going on. For another process's run, any can steer it.
func (p *Panel) owner(runID string) (engine Engine, isHere bool) {
	if slices.Contains(p.host.Jobs.Owned(), runID) {
		return p.host, true
	}
	return p.chrome, slices.Contains(p.chrome.Jobs.Owned(), runID)
}

// stopAll stops the runs of one of the two engines.
func (p *Panel) stopAll(ctx context.Context, params struct{ OfHost bool }) (none, error) {
	service := p.chrome.Jobs
	if params.OfHost {
		service = p.host.Jobs
	}
	ids := service.Owned()
	failures := make([]error, len(ids))
	var stopping sync.WaitGroup
	for i, id := range ids {
		stopping.Go(func() { failures[i] = service.Stop(ctx, id) })
	}
	stopping.Wait()
	return none{}, errors.Join(failures...)
}
