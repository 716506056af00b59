package panel

import (
	"context"
	"errors"
	"maps"
	"slices"

	"rote/internal/fault"
	"rote/internal/jobs"
	"rote/internal/page"
	"rote/internal/player"
	"rote/internal/sheet"
)

// wouldRepeat is the code of a start that the person can insist on.
const wouldRepeat fault.Code = "WOULD_REPEAT"

var errNoTab = fault.New(fault.TabNotFound, "no tab is in front; open the page where the job begins")

// startParams ask for a run over the file, or else once with the values, or else as the macro stands.
type startParams struct {
	macroParams
	File   *file
	Values map[string]string
	// Tab is the one that the person has in front.
	Tab   page.TabID
	IsDry bool
	// Anew sends the rows again that an unfinished run has sent.
	Anew bool
}

func (p *Panel) start(ctx context.Context, params startParams) (string, error) {
	m, err := p.macro(ctx, params.macroParams)
	if err != nil {
		return "", err
	}
	request := jobs.Request{Macro: m.saved, Tab: params.Tab, IsDry: params.IsDry, IsWary: !params.Anew}
	switch {
	case params.File != nil:
		if request.Rows, _, err = p.open(m, *params.File); err != nil {
			return "", err
		}
	case params.Values != nil:
		request.Rows = jobs.AsRow(params.Values)
		if found, _ := sheet.Match(slices.Sorted(maps.Keys(params.Values)), []string{m.key()}); len(found) == 0 {
			request.Macro.DataSource = nil
		}
	}
	id, err := p.launch(ctx, request)
	if errors.Is(err, jobs.ErrWouldRepeat) {
		return "", fault.New(wouldRepeat, "%s. Press Resume on that run to send only the rest", err)
	}
	return id, err
}

type resumeParams struct {
	runParams
	Tab page.TabID
	// Failed takes the failed rows again, and never an unknown one.
	Failed bool
}

func (p *Panel) resume(ctx context.Context, params resumeParams) (string, error) {
	runs, err := p.runs(ctx, none{})
	if err != nil {
		return "", err
	}
	at := slices.IndexFunc(runs, func(r run) bool { return r.RunID == params.RunID && r.CanResume })
	if at < 0 {
		return "", fault.New(fault.Conflict, "the macro has run since, and may have sent these rows, so this run cannot go on")
	}
	request := jobs.Request{RunID: params.RunID, Tab: params.Tab}
	if params.Failed {
		request.Retry.Statuses = []player.RowStatus{player.Failed}
	}
	if request.Macro, err = p.chrome.Jobs.Macro(ctx, runs[at].MacroID, 0); err != nil {
		return "", err
	}
	return p.launch(ctx, request)
}

func (p *Panel) launch(ctx context.Context, request jobs.Request) (string, error) {
	navigates := player.Navigates(request.Macro.Macro)
	if !navigates && request.Tab == 0 {
		if request.Rows != nil {
			_ = request.Rows.Close()
		}
		return "", errNoTab
	}
	id, err := p.chrome.Jobs.StartAlone(ctx, request)
	if err != nil || !navigates {
		return id, err
	}
	// The person who pressed Run wants to see it. The run goes on whether or not that works.
	if place, err := p.chrome.Driver.Glance(ctx, 0); err == nil {
		_ = place.Activate(ctx, true)
	}
	return id, nil
}
