package jobs

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"sync"

	"rote/internal/fault"
	"rote/internal/page"
	"rote/internal/store"
	"rote/internal/teach"
)

// Recording is a macro that a person is making by doing the job. Its owner ends it with Finish or Cancel, also
// after Done. Its methods may be called from any goroutine.
type Recording struct {
	service  *Service
	recorder *page.Recorder

	mu      sync.Mutex
	isEnded bool
}

// Recorded is the macro that a recording has become.
type Recorded struct {
	Info store.MacroInfo
	teach.Recorded
}

// StartRecording returns when the person can begin. ctx bounds only the start.
func (s *Service) StartRecording(ctx context.Context, options page.RecordOptions) (*Recording, error) {
	// A database that cannot be opened must show before the person has done the work.
	if _, err := s.store(ctx); err != nil {
		return nil, err
	}
	recorder, err := s.driver.Record(ctx, options)
	if err != nil {
		return nil, err
	}
	return &Recording{service: s, recorder: recorder}, nil
}

// Progress gives the steps so far, and a channel that is closed when they change.
func (r *Recording) Progress() page.Progress { return r.recorder.Progress() }

// Point has the next click add an assertion or an extract. page.NoPurpose goes back to recording.
func (r *Recording) Point(purpose page.Purpose) error { return r.recorder.Point(purpose) }

// Undo removes the last step.
func (r *Recording) Undo() { r.recorder.Undo() }

// Done is closed when the person has pressed Finish in the bar, or closed the recorded tabs or the browser.
func (r *Recording) Done() <-chan struct{} { return r.recorder.Done() }

// Cancel ends the recording, and saves nothing.
func (r *Recording) Cancel() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.isEnded = true
	r.recorder.Stop()
}

// Finish ends the recording and saves the macro. With no name, it is named after its site. After an error nothing is
// lost, and Finish may be called again; a name that is refused leaves the recording on.
func (r *Recording) Finish(ctx context.Context, name string) (recorded Recorded, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.isEnded {
		return recorded, fault.New(fault.Conflict, "the recording has been saved or cancelled already")
	}
	if name != "" {
		if err := r.service.CheckNewName(ctx, name); err != nil {
			return recorded, err
		}
	}
	r.recorder.Stop()
	recorded.Recorded, err = r.recorder.Compose(name)
	if fault.Is(err, fault.NotFound) {
		return recorded, fault.New(fault.NotFound, "nothing was recorded, so no macro was saved")
	} else if err != nil {
		return recorded, err
	}
	m := recorded.Macro
	if !EndsWithCheck(m.Steps) {
		recorded.Warnings = append(recorded.Warnings, "nothing checks that the site took the row, so one that it ignores will count as done; end with an assert")
	}
	if name == "" {
		m.Name = r.service.freeName(ctx, cmp.Or(m.StartURL, m.Steps[0].Value))
	}
	recorded.Info, err = r.service.Create(ctx, m)
	if r.isEnded = err == nil; r.isEnded {
		r.service.keepLessons(ctx, recorded.Info, &recorded.Taught, nil)
	}
	return recorded, err
}

// CheckNewName refuses a name that a macro cannot have, or that one has already.
func (s *Service) CheckNewName(ctx context.Context, name string) error {
	if err := checkName(name); err != nil {
		return err
	}
	switch _, err := s.Find(ctx, name); {
	case err == nil || fault.Is(err, fault.Conflict):
		return fault.New(fault.Conflict, "a macro named %q is saved already; choose another name, or remove that one", name)
	case !fault.Is(err, fault.NotFound):
		return err
	}
	return nil
}

func (s *Service) freeName(ctx context.Context, address string) string {
	base := "Recording"
	if start, err := url.Parse(address); err == nil && start.Hostname() != "" {
		base = fmt.Sprintf("Recording of %.100s", start.Hostname())
	}
	name := base
	for n := 2; fault.Is(s.CheckNewName(ctx, name), fault.Conflict); n++ {
		name = fmt.Sprint(base, " ", n)
	}
	return name
}
