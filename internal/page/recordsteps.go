package page

import (
	"rote/internal/fault"
	"rote/internal/macro"
	"rote/internal/teach"
)

// This file is how a recording is read and steered while it goes on.

// Progress is where a recording stands.
type Progress struct {
	// Steps are the macro's so far. Any of them may yet change, as when a field is typed in again.
	Steps    []macro.Step `json:"steps"`
	Pointing Purpose      `json:"pointing,omitempty"`
	// Changed is closed when this is out of date.
	Changed <-chan struct{} `json:"-"`
}

// Progress gives the steps so far.
func (r *Recorder) Progress() Progress {
	r.mu.Lock()
	defer r.mu.Unlock()
	return Progress{r.currentSteps(), r.pointing, r.changed}
}

func (r *Recorder) currentSteps() []macro.Step {
	if r.composed != r.version {
		r.steps, r.composed = []macro.Step{}, r.version
		if recorded, err := r.recording.Compose(""); err == nil {
			r.steps = recorded.Macro.Steps
		}
	}
	return r.steps
}

// Point has the next click pick an element for an assertion or an extract, and not reach the page.
func (r *Recorder) Point(purpose Purpose) error {
	if purpose != NoPurpose && purpose != ToAssert && purpose != ToExtract {
		return fault.New(fault.InvalidArgument, "cannot point for %.40q; the purposes are assert and extract", purpose)
	}
	r.change(func() { r.pointing = purpose })
	r.tellAll()
	return nil
}

// Undo removes the last step. The page stays as it is.
func (r *Recorder) Undo() { r.change(r.recording.Undo) }

// Done is closed when the person presses Finish or closes the last recorded tab, the browser goes, or Stop is called.
func (r *Recorder) Done() <-chan struct{} { return r.over }

// Compose makes a macro of what has been recorded.
func (r *Recorder) Compose(name string) (teach.Recorded, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.recording.Compose(name)
}
