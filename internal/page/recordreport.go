package page

import (
	"encoding/json"
	"fmt"
	"strings"
	"time"

	cdppage "github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"

	"rote/internal/cdp"
	"rote/internal/lazy"
	"rote/internal/macro"
	"rote/internal/teach"
)

// This file takes in what the overlay reports. ts/overlay/types.ts has the same shapes, with comments.

type recordState struct {
	Recording bool    `json:"recording"`
	Pointing  Purpose `json:"pointing,omitempty"`
	Bar       bool    `json:"bar"`
	Steps     int     `json:"steps"`
}

type report struct {
	Kind, Origin  string
	Type          macro.StepType
	ID, Field     int
	Lesson, To    *teach.Lesson
	Value, Secret string
	Values        []string
	Options       macro.Options
}

func (r *Recorder) hear(t *Tab, s *cdp.Session, event any) {
	r.mu.Lock()
	defer r.mu.Unlock()
	tab := r.tabs[t]
	if tab == nil {
		return
	}
	switch e := event.(type) {
	case runtime.EventBindingCalled:
		var told report
		if e.Name != recordBinding || json.Unmarshal([]byte(e.Payload), &told) != nil {
			return
		}
		if in := tab.sender(t, s, e.ExecutionContextID); in != nil {
			r.take(t, in, told)
		}
	case cdppage.EventLifecycleEvent:
		if f := t.frames[e.FrameID]; (e.Name == "DOMContentLoaded" || e.Name == "load") && f != nil && f.world != nil {
			// A popup's first page has the same world as the blank one before it, but not its bar.
			in := tab.documentOf(f.world)
			in.told = 0
			r.prepareSoon(t, in)
		}
	case cdppage.EventFileChooserOpened:
		if f := t.frames[e.FrameID]; e.BackendNodeID != 0 && f != nil && f.world != nil {
			go r.showChooser(t, f.world, e)
		}
	case cdppage.EventJavascriptDialogOpening:
		tab.dialog, tab.dialogAt = e, time.Now()
	case cdppage.EventJavascriptDialogClosed:
		r.answered(t, e)
		r.announce()
	default:
		r.hearTravel(t, event)
	}
}

// sender gives the document of a context, if that is one of Rote's worlds. It needs both locks.
func (tab *recordedTab) sender(t *Tab, s *cdp.Session, id runtime.ExecutionContextID) *document {
	for _, f := range t.frames {
		if w := f.world; w != nil && w.session == s && w.id == id {
			return tab.documentOf(w)
		}
	}
	for _, known := range tab.documents {
		for ; known != nil; known = known.before {
			if known.session == s && known.id == id {
				return known
			}
		}
	}
	return nil
}

func (r *Recorder) take(t *Tab, in *document, told report) {
	tab := r.tabs[t]
	if !tab.isPersons {
		// Where the browser cannot hold a popup back, no event has told of its page.
		r.firstPage(t)
	}
	switch told.Kind {
	case "near":
		r.prepareSoon(t, in)
		return
	case "traverses":
		tab.scriptTraverses = true
		return
	case "replaces":
		tab.replaces = true
		return
	case "closes":
		tab.closesItself = true
	case "step":
		// What is done on the browser's error page is no part of the job.
		if tab.acted = time.Now(); in.frame.unreachable == "" {
			r.add(t, in, told)
		}
	case "conceal":
		r.recording.Conceal(in.name(told.Field), &teach.Secret{Name: told.Secret, Origin: told.Origin})
	case "drop":
		r.recording.Drop(in.name(told.ID))
	case "leave":
		r.recording.Leave()
	case "note":
		r.recording.Note(told.Value)
	case "command":
		r.obey(told.Value)
	}
	r.announce()
}

func (r *Recorder) obey(command string) {
	switch command {
	case string(ToAssert), string(ToExtract):
		r.pointing = Purpose(command)
	case "resume":
		r.pointing = NoPurpose
	case "undo":
		r.recording.Undo()
	case "finish":
		r.finish()
	}
}

// name makes one of a document's numbers unique.
func (in *document) name(number int) string {
	if number == 0 {
		return ""
	}
	return fmt.Sprint(in.uniqueID, " ", number)
}

func (r *Recorder) add(t *Tab, in *document, told report) {
	deed := teach.Deed{
		Step:  teach.Step{Step: macro.Step{Type: told.Type, Value: macro.Escape(told.Value), Options: told.Options}, Lesson: told.Lesson, To: told.To},
		Place: r.place(t), ID: in.name(told.ID), Field: in.name(told.Field),
	}
	switch {
	case told.Secret != "":
		deed.Secret = &teach.Secret{Name: told.Secret, Origin: told.Origin}
	case len(told.Values) == 1 && strings.TrimSpace(told.Values[0]) != "":
		deed.Value = macro.Escape(told.Values[0])
	case told.Values != nil:
		list := teach.Choosing(told.Values)
		deed.Value, deed.Vars = list.Steps[0].Value, list.Vars
	}
	if told.Type == macro.Upload {
		deed.Note = fmt.Sprintf("a browser tells only the name of a file: put %s in the folder where the macro is run, or in one that --files names", strings.Join(told.Values, " and "))
	}
	for _, lesson := range []*teach.Lesson{told.Lesson, told.To} {
		if lesson == nil {
			continue
		}
		if completed(lesson, in.chain); in.chain == nil && in.frame.parent != nil {
			in.unframed = append(in.unframed, lesson)
			r.prepareSoon(t, in)
		}
	}
	// One step that the language refuses must not cost the whole recording.
	var trial teach.Recording
	trial.Add(deed)
	if _, err := trial.Compose(""); err != nil {
		r.recording.Note(fmt.Sprintf("a %s step could not be recorded: %v", told.Type, err))
		return
	}
	r.recording.Add(deed)
}

// place needs both locks, and its IsOpen the recorder's. A replay must close each tab that does not close itself.
func (r *Recorder) place(t *Tab) teach.Place {
	tab := r.tabs[t]
	place := teach.Place{Tab: int(t.ID), IsOpen: func() bool { return !tab.closesItself }}
	if t.opener != nil && !tab.isPersons {
		place.Opener = int(t.opener.ID)
	}
	if t.main != nil {
		place.URL = t.secrets.hideInQuery(t.main.url)
	}
	return place
}

var asksForSecret = lazy.Regexp(`(?i)passw|passphrase|passcode|secret|token|\bpin\b`)

func (r *Recorder) answered(t *Tab, e cdppage.EventJavascriptDialogClosed) {
	tab := r.tabs[t]
	step := macro.Step{Type: macro.Dialog, Value: "dismiss"}
	if e.Result || tab.dialog.Type == cdppage.DialogTypeAlert {
		step.Value = "accept"
	}
	switch {
	case tab.dialog.Type == cdppage.DialogTypeBeforeunload && !r.isPagesDoing(t):
		// The person is leaving by the browser's controls, or has thought better of it.
		tab.agreedToLeave = e.Result
		return
	case tab.dialog.Type == cdppage.DialogTypePrompt && e.Result && asksForSecret().MatchString(tab.dialog.Message):
		r.recording.Note("a prompt dialog asked for a secret, so its answer is not in the macro")
	case tab.dialog.Type == cdppage.DialogTypePrompt && e.Result:
		step.Options.Text = macro.Escape(e.UserInput)
	}
	tab.acted = time.Now()
	r.recording.Answer(step)
}
