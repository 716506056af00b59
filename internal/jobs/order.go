package jobs

import (
	"context"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"time"

	"rote/internal/fault"
	"rote/internal/macro"
	"rote/internal/sheet"
	"rote/internal/store"
)

// This file starts and resumes runs for a person at a page, who may press a button twice, reload, or come back to
// a page that is hours old.

// Repeats says what a new run does with rows that an earlier run has sent.
type Repeats string

const (
	// AskFirst refuses the run with a *Repeat.
	AskFirst Repeats = ""
	// LeaveOut runs only the other rows.
	LeaveOut Repeats = "leave"
	// SendAgain runs them all.
	SendAgain Repeats = "again"
)

// Order asks for a run over an upload, or over the macro's own data, or else once with the values.
type Order struct {
	// Ticket is new each time that the form is shown. Orders that are the same in all but Repeats are one run.
	Ticket string
	Reading
	Chosen map[string]string
	// Values fill the variables that no column does.
	Values   map[string]string
	Key      string
	Only     Range
	Parallel int
	OnError  OnError
	Interval time.Duration
	IsDry    bool
	Repeats  Repeats `json:"-"`
}

// order is what a plan needs to know of one.
type order struct {
	runID   string
	upload  *Reading
	repeats Repeats
	// stamp is that of the run to resume, as the person has seen it.
	stamp int64
}

// ErrRunChanged refuses what was asked for on seeing an earlier state of a run.
var ErrRunChanged error = fault.New(fault.Conflict, "this run has changed since that page was shown, so nothing more was done; look at it again")

func stampOf(stored store.Run) int64 { return stored.EndedAt.UnixMilli() }

// Begin starts the run that is ordered, or gives the one that the same order has started.
func (s *Service) Begin(ctx context.Context, macroID string, o Order) (string, error) {
	m, err := s.Macro(ctx, macroID, 0)
	switch {
	case err != nil:
		return "", err
	case o.Ticket == "":
		return "", fault.New(fault.InvalidArgument, "the form is incomplete; load its page again")
	case !slices.Contains([]OnError{"", Ask, SkipRow, StopRun}, o.OnError) || !slices.Contains([]Repeats{AskFirst, LeaveOut, SendAgain}, o.Repeats):
		return "", fault.New(fault.InvalidArgument, "the form holds a choice that it does not offer; load its page again")
	}
	unlock, err := s.lockStarts(ctx, m.ID)
	if err != nil {
		return "", err
	}
	defer unlock()
	id := "run_" + digest([]any{m.ID, o})[:14]
	if _, err := s.record(ctx, id); !fault.Is(err, fault.NotFound) {
		return id, err
	}
	if err := s.checkIdle(ctx, m); err != nil {
		return "", err
	}
	request := Request{
		Macro: m, Key: o.Key, Chosen: o.Chosen, Only: o.Only, Parallel: o.Parallel, OnError: o.OnError, Interval: o.Interval, IsDry: o.IsDry,
		order: &order{runID: id, repeats: o.Repeats},
	}
	if err := s.giveData(ctx, &request, o); err != nil {
		return "", err
	}
	// The person may leave the page while the browser starts, and finds the run later.
	return s.Start(context.WithoutCancel(ctx), request)
}

func (s *Service) giveData(ctx context.Context, request *Request, o Order) error {
	own := request.Macro.DataSource
	if o.Upload == "" && (own == nil || (own.Path == "" && len(own.Rows) == 0)) {
		request.Rows = AsRow(o.Values)
		return nil
	}
	request.Vars = macro.Vars{}
	for name, value := range o.Values {
		request.Vars[name] = value
	}
	if o.Upload == "" {
		return nil
	}
	path, err := s.uploadPath(o.Upload)
	if err != nil {
		return err
	}
	inputs, err := s.Inputs(ctx, request.Macro)
	if err != nil {
		return err
	}
	o.Name = filepath.Base(path)
	request.order.upload = &o.Reading
	rows, err := openUpload(path, o.Reading, inputs, o.Chosen, request.ownKey())
	if err != nil {
		return err
	}
	for _, input := range inputs {
		bound, err := matchColumns(rows.Columns(), []string{input.Name}, o.Chosen)
		if _, isGiven := o.Values[input.Name]; err == nil && len(bound) == 0 && !isGiven && !input.HasDefault {
			return errors.Join(fault.New(fault.InvalidArgument, "the file has no column for %q; choose one, or give a value for every row", input.Name), rows.Close())
		}
	}
	request.Rows = rows
	return nil
}

// AsRow makes data of the values that a person has filled in, so that the results have them, and the same ones are
// not sent twice unasked. It gives nil for none.
func AsRow(values map[string]string) sheet.Rows {
	if len(values) == 0 {
		return nil
	}
	names := slices.Sorted(maps.Keys(values))
	cells := make([]string, len(names))
	for i, name := range names {
		cells[i] = values[name]
	}
	return sheet.Inline(names, [][]string{cells})
}

// OrderOf gives what would run a run's upload again. It lacks the values that are secret, and all of them once every row
// is done, when they are dropped.
func (s *Service) OrderOf(ctx context.Context, runID string) (Order, error) {
	stored, err := s.record(ctx, runID)
	if err != nil {
		return Order{}, err
	}
	o, masker := orderOf(specOf(stored)), s.Masker()
	o.Values = map[string]string{}
	vars, _ := s.keptVars(stored.ID, specOf(stored).Seal)
	for name, value := range vars {
		if text := macro.Text(value); !IsSecretName(name) && masker.Mask(text) == text {
			o.Values[name] = text
		}
	}
	return o, nil
}

func orderOf(kept spec) Order {
	o := Order{Chosen: kept.Chosen, Key: kept.Key, Only: kept.Only, Parallel: kept.Parallel, OnError: kept.OnError, Interval: kept.Interval, IsDry: kept.IsDry}
	if kept.Upload != nil {
		o.Reading = *kept.Upload
	} else if kept.Path != "" {
		o.Name = filepath.Base(kept.Path)
	}
	return o
}

// GoOn resumes a run of a saved macro as the person has seen it, which stamp says. It also takes the rows to retry.
func (s *Service) GoOn(ctx context.Context, runID string, stamp int64, retry Retry) error {
	stored, err := s.record(ctx, runID)
	if err != nil {
		return err
	}
	if stored.MacroID == "" {
		return fault.New(fault.Conflict, "this run is of no saved macro; resume it with `rote run FILE --resume --run %s`", stored.ID)
	}
	m, err := s.Macro(ctx, stored.MacroID, 0)
	if err != nil {
		return err
	}
	unlock, err := s.lockStarts(ctx, m.ID)
	if err != nil {
		return err
	}
	defer unlock()
	if stored, err = s.record(ctx, runID); err != nil {
		return err
	} else if stored.Status.IsLive() || stampOf(stored) != stamp {
		return ErrRunChanged
	}
	if err := s.checkIdle(ctx, m); err != nil {
		return err
	}
	_, err = s.Start(context.WithoutCancel(ctx), Request{Macro: m, RunID: runID, Retry: retry, order: &order{stamp: stamp}})
	return err
}
