package panel

import (
	"context"
	"strings"
	"sync"

	"rote/internal/fault"
	"rote/internal/jobs"
	"rote/internal/page"
	"rote/internal/teach"
)

// recorder holds the process's one recording, which outlasts a closed panel.
type recorder struct {
	mu sync.Mutex
	// current is nil when none is waiting to be saved.
	current *jobs.Recording
	name    string
	// outcome is what became of the latest, until the person dismisses it.
	outcome *outcome
}

type outcome struct {
	// Macro names the macro that was saved. Error says why none was.
	Macro    string         `json:"macro,omitempty"`
	MacroID  string         `json:"macroId,omitempty"`
	Error    string         `json:"error,omitempty"`
	Warnings []string       `json:"warnings,omitempty"`
	Needs    []teach.Secret `json:"needs,omitempty"`
}

// recording is a recorder as the panel shows it.
type recording struct {
	IsOn     bool         `json:"isOn"`
	Name     string       `json:"name"`
	Steps    []string     `json:"steps,omitempty"`
	Pointing page.Purpose `json:"pointing,omitempty"`
	Outcome  *outcome     `json:"outcome,omitempty"`
}

func (r *recorder) isOn() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.current != nil
}

func (r *recorder) view() *recording {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch {
	case r.current != nil:
		progress := r.current.Progress()
		return &recording{true, r.name, labels(progress.Steps), progress.Pointing, r.outcome}
	case r.outcome != nil:
		return &recording{Outcome: r.outcome}
	}
	return nil
}

type recordParams struct {
	// Action is start, name, point, undo, finish, discard or dismiss.
	Action  string
	Tab     page.TabID
	Name    string
	Purpose page.Purpose
}

func (p *Panel) record(ctx context.Context, params recordParams) (none, error) {
	r := &p.recorder
	r.mu.Lock()
	defer r.mu.Unlock()
	switch {
	case params.Action == "start":
		return none{}, p.startRecording(ctx, params.Tab)
	case params.Action == "dismiss":
		r.outcome = nil
		return none{}, nil
	case r.current == nil:
		return none{}, fault.New(fault.Conflict, "nothing is being recorded")
	}
	switch params.Action {
	case "name":
		r.name = strings.TrimSpace(params.Name)
	case "point":
		return none{}, r.current.Point(params.Purpose)
	case "undo":
		r.current.Undo()
	case "finish":
		return none{}, r.save(ctx, strings.TrimSpace(params.Name))
	case "discard":
		r.current.Cancel()
		r.current, r.outcome = nil, nil
	default:
		return none{}, fault.New(fault.InvalidArgument, "a recording has no action %.40q", params.Action)
	}
	return none{}, nil
}

func (p *Panel) startRecording(ctx context.Context, tab page.TabID) error {
	r := &p.recorder
	switch {
	case p.life.Err() != nil:
		return fault.New(fault.Cancelled, "Rote is shutting down")
	case r.current != nil:
		return fault.New(fault.Conflict, "a recording is going on; finish it or discard it first")
	case tab == 0:
		return errNoTab
	}
	begun, err := p.chrome.Jobs.StartRecording(ctx, page.RecordOptions{Tab: tab, Bar: true})
	if fault.Is(err, fault.RestrictedPage) {
		return fault.New(fault.RestrictedPage, "this tab cannot be recorded. Open the http or https page where the job begins, and press Record again")
	} else if err != nil {
		return err
	}
	r.current, r.name, r.outcome = begun, "", nil
	p.running.Go(func() {
		select {
		case <-begun.Done():
		case <-p.life.Done():
		}
		r.rescue(context.WithoutCancel(ctx), begun)
	})
	return nil
}

// rescue saves a recording that has ended anywhere but in the panel: in the page's bar, with its tab, the link or Rote.
func (r *recorder) rescue(ctx context.Context, ended *jobs.Recording) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.current != ended {
		return
	}
	err := r.save(ctx, r.name)
	if err != nil && r.name != "" {
		err = r.save(ctx, "")
	}
	if err != nil {
		r.outcome = &outcome{Error: err.Error()}
	}
}

// save keeps a recording that it could not save, unless that is empty.
func (r *recorder) save(ctx context.Context, name string) error {
	recorded, err := r.current.Finish(ctx, name)
	switch {
	case fault.Is(err, fault.NotFound):
		r.current.Cancel()
		r.outcome = &outcome{Error: err.Error()}
	case err != nil:
		return err
	default:
		r.outcome = &outcome{Macro: recorded.Info.Name, MacroID: recorded.Info.ID, Warnings: recorded.Warnings, Needs: recorded.Needs}
	}
	r.current = nil
	return nil
}
