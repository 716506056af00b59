// Package player runs a macro's steps against a page, one row at a time: control flow, variables and questions.
// It knows no database.
package player

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"rote/internal/fault"
	"rote/internal/files"
	"rote/internal/llm"
	"rote/internal/macro"
	"rote/internal/mail"
	"rote/internal/page"
	"rote/internal/teach"
)

// maxRemarks bounds the warnings and the files that one row lists.
const maxRemarks = 1000

// Host is the run that a row belongs to. Rows that run side by side call it at the same time.
type Host interface {
	// Reached tells of the step that a row is at, and of what it has stored so far.
	Reached(row, step int, stored macro.Vars)
	// Sending is called before a row's first step that may send something. That step waits for it.
	Sending(row int) error
	// Ask waits for an answer that Question.Check has passed.
	Ask(ctx context.Context, q Question) (Answer, error)
	// Recall gives what earlier runs have left of a step. It is called once for each.
	Recall(m *macro.Macro, index int) Recalled
	// Repaired tells of a repair when its step has worked, and Learned of all that a row has found when it is done.
	Repaired(*Repair)
	Learned([]Finding)
	Log(row int, line string)
}

// Player plays one macro. It serves one goroutine at a time.
type Player struct {
	Page  *page.Page
	Macro *macro.Macro
	// Callees holds each macro that is called, under the name or id that its call gives.
	Callees map[string]*macro.Macro
	Files   *files.Policy
	// Dir is where screenshots and downloads go.
	Dir  string
	Host Host
	// Memory is shared by the players of one run.
	Memory *Memory
	// Album is nil where no one will review repairs by their pictures.
	Album Album
	// Login is shared by them too. It may be nil for a macro with no signedOutWhen.
	Login *Login
	// IsDry has a row stop before it would submit.
	IsDry bool
	// Model is nil unless the user has set one up.
	Model *llm.Client
	// Mailboxes holds each account that a step reads.
	Mailboxes map[string]*mail.Box
	// IsLive is set for steps that run once and are not saved, so that no fingerprints are taken.
	IsLive bool
	// Leaves is set when the page is left, or the browser ended, after a row.
	Leaves bool
	// BaseURL is what a relative address resolves against. It may be empty.
	BaseURL string
	// OnStep, if set, hears of each of the macro's own steps that has ended well, or that an answer has passed over.
	OnStep func(index int, lesson *teach.Lesson, wasPassed bool)
}

// RowStatus says how a row ended.
type RowStatus string

const (
	// Done is a row whose steps all ran, or were skipped by an answer.
	Done RowStatus = "done"
	// Failed is a row that ended at an error.
	Failed RowStatus = "failed"
	// Skipped is a row that an answer left, that was done before, or that was stopped before it could send anything.
	Skipped RowStatus = "skipped"
	// Unknown is a row that was cut off after it may have sent something.
	Unknown RowStatus = "unknown"
)

// Result is the outcome of one row.
type Result struct {
	Row    int       `json:"row"`
	Status RowStatus `json:"status"`
	// Vars holds what the steps stored, and never the row's own data, which may be secret.
	Vars     macro.Vars `json:"vars"`
	Error    *StepError `json:"error,omitempty"`
	Warnings []string   `json:"warnings,omitempty"`
	Files    []string   `json:"files,omitempty"`
	// Screenshot is the path of a picture of the page as the row failed, or as a dry run left it.
	Screenshot string `json:"screenshot,omitempty"`
	// Acted is set for a row that is not done, though it has done something that can make the site store it.
	Acted bool `json:"acted,omitempty"`
	// IsPending is set for a row that was cut off before it could send anything.
	IsPending bool `json:"-"`
	// IsInDoubt is set for a row that would be unknown, had an answer not skipped it.
	IsInDoubt bool `json:"-"`
	// Halt says why no more rows should begin.
	Halt *fault.Error `json:"-"`
}

// StepError is an error with the step at which it came. Step 0 is the opening of startUrl.
type StepError struct {
	fault.Error
	Step int `json:"step"`
}

// ErrStopped is the cause with which a run's context ends when the run is stopped.
var ErrStopped = fault.New(fault.Cancelled, "the run was stopped")

// row is one row under way.
type row struct {
	*Player
	// part is the macro, or its confirm or signIn steps.
	part   *macro.Macro
	ctx    context.Context
	cancel context.CancelCauseFunc
	result Result
	// step is the number of the top macro's step, and place names the current step in words.
	step  int
	place string
	// announced is set once the host knows that the row may send, and sent once it may have.
	announced, sent bool
	skipped         bool
	// looked is set when a step has looked at the page since the last input. The macro then judges that for itself.
	looked bool
	// doubt names a request that the site had not answered when a step failed.
	doubt    error
	findings map[*macro.Step]Finding
	inbox    inbox
	// spotted holds the pictures of steps that have not yet found their element.
	spotted map[*macro.Step]page.Spotted
	session session
	// hasFilled is set once a dry run has filled a field.
	hasFilled bool
	// hasPassedOver is set when an answer has gone on without a step.
	hasPassedOver bool
	// director is nil but in a Sequence.
	director Director
	soft     softFailures
}

func (p *Player) newRow(ctx context.Context, part *macro.Macro, number int) *row {
	r := &row{Player: p, part: part, result: Result{Row: number, Status: Done, Vars: macro.Vars{}}, place: "opening startUrl"}
	r.ctx, r.cancel = context.WithCancelCause(ctx)
	r.announced = part.Section != macro.Main || p.IsDry
	return r
}

// playPart runs the steps of one part once.
func (p *Player) playPart(ctx context.Context, part *macro.Macro, number int, vars macro.Vars) *row {
	r := p.newRow(ctx, part, number)
	defer r.cancel(nil)
	p.Page.Hooks = page.Hooks{OnDialog: r.onDialog, OnNote: r.log, OnWarning: r.warn}
	if r.isDry() {
		lift := p.Page.HoldWrites()
		defer func() { lift(r.hasFilled && !r.session.hasEnded) }()
	}
	err := r.play(merged(p.Macro.Vars, vars))
	if err != nil && part.Section == macro.Main {
		// Before the wait for it: an answer that comes after the step has given up was never looked at.
		r.doubt = p.Page.Doubt()
	}
	finished := r.ctx.Err() == nil && !fault.Is(err, fault.Disconnected, fault.DebuggerUnavailable, fault.PageCrashed, fault.Timeout, fault.DialogOpen)
	if finished {
		if finishErr := r.finish(); err == nil {
			err = finishErr
		}
	}
	if (err == nil && !finished) || r.session.hasEnded {
		// The last step may have ended, but not what it set off.
		err = context.Cause(r.ctx)
	}
	if r.session.hasEnded && r.wasTurnedAway() {
		r.sent = false
	}
	r.clearMocks()
	err = r.withSoftFailures(err)
	if err == nil && r.isDry() {
		r.place, err = "after the last step", errNothingToSubmit
	}
	if err != nil {
		r.fail(err)
	} else {
		r.learn()
	}
	r.result.Vars = p.Page.HidePasswords(r.result.Vars)
	return r
}

func merged(layers ...macro.Vars) macro.Vars {
	all := macro.Vars{}
	for _, layer := range layers {
		maps.Copy(all, layer)
	}
	return all
}

// Navigates reports whether a row of the macro begins by opening a page.
func Navigates(m *macro.Macro) bool { return m.StartURL != "" || opening(m) >= 0 }

// OpensStartURL reports whether it does so at startUrl, and not with a step.
func OpensStartURL(m *macro.Macro) bool { return m.StartURL != "" && opening(m) < 0 }

// opening gives the index of the navigate step with which the macro begins, after any that only prepare, or -1.
func opening(m *macro.Macro) int {
	first := slices.IndexFunc(m.Steps, func(s macro.Step) bool { return !s.Prepares() })
	if first < 0 || m.Steps[first].Type != macro.Navigate {
		return -1
	}
	return first
}

func (r *row) play(vars macro.Vars) (err error) {
	defer fault.Contain(&err)
	f := newFlow(r, r.part, vars, nil)
	if err := f.joinSession(); err != nil {
		return err
	}
	if err := r.markMail(); err != nil {
		return err
	}
	// The signIn steps begin on the page that asks for them.
	if OpensStartURL(r.part) && r.part.Section != macro.SignIn {
		r.Host.Reached(r.result.Row, 0, nil)
		if err := f.open(r.part.StartURL); err != nil {
			return err
		}
	}
	return f.run()
}

func (f *flow) open(template string) error {
	address, err := f.scope().FillURL(template)
	if err != nil {
		return err
	}
	return f.Page.Start(f.ctx, address, openingTimeout)
}

func (r *row) finish() (err error) {
	defer fault.Contain(&err)
	if err := r.Page.Finish(r.ctx, r.Leaves); err != nil {
		return err
	}
	paths, err := r.Page.Downloads(r.ctx)
	for _, path := range paths {
		r.addFile(path)
	}
	if err != nil || !r.sent || r.isDry() {
		return err
	} else if r.looked {
		return r.checkRedirects()
	}
	if err := r.checkSession(); err != nil {
		return err
	}
	sure, err := r.Page.Rejection()
	if sure {
		return refusal{err}
	}
	return cmp.Or(err, r.Page.Unaccepted())
}

// isInterruption reports whether an error is about Rote or its browser, and says nothing of the row or the site.
func isInterruption(err error) bool {
	return fault.Is(err, fault.Cancelled, fault.Disconnected, fault.DebuggerUnavailable, fault.PageCrashed, fault.TabNotFound, SignedOut)
}

func (r *row) fail(err error) {
	if gone := r.Page.Gone(); gone != nil && !isInterruption(err) {
		// Whatever went wrong as the browser died.
		err = gone
	}
	failure := fault.From(r.Page.MaskError(err))
	failure.Message = r.place + ": " + failure.Message
	r.result.Error, r.result.Acted = &StepError{*failure, r.step}, r.sent && !r.isDry()
	_, isRefusal := errors.AsType[refusal](err)
	// These leave no word on what became of what was sent.
	isCutOff := !isRefusal && (isInterruption(err) || fault.Is(err, fault.Timeout, fault.NavigationFailed, fault.Internal))
	if r.doubt != nil && r.result.Acted && !isCutOff && !isRefusal {
		isCutOff = true
		r.result.Error.Message += ", and " + r.Page.MaskSecrets(r.doubt.Error())
	}
	// Someone may have closed the browser in order to stop the run.
	if r.result.Halt = nil; failure.Code == fault.Disconnected || (failure.Code == SignedOut && !r.skipped) {
		r.result.Halt = fault.From(r.Page.MaskError(err))
	}
	r.result.IsPending = isInterruption(err) && !r.result.Acted && !r.skipped
	switch {
	// To skip a row at the login is no word on what it had sent.
	case r.skipped && (failure.Code != SignedOut || !r.result.Acted):
		if r.result.Status, r.result.IsInDoubt = Skipped, isCutOff && r.result.Acted; r.result.Acted {
			r.result.Error.Message += ". The steps before it have acted on the site"
		}
	case isCutOff && r.result.Acted:
		if r.result.Status = Unknown; r.part.Section == macro.Main {
			r.result.Error.Message += MayBeSent
		}
	case failure.Code == fault.Cancelled || failure.Code == DryRun:
		r.result.Status = Skipped
	default:
		r.result.Status = Failed
	}
}

// MayBeSent ends the message of an unknown row.
const MayBeSent = ". The row may have been sent: check on the site before you run it again"

// refusal marks an error that is a clear no from the other side, whatever its code.
type refusal struct{ error }

func (r refusal) Unwrap() error { return r.error }

func (r *row) log(line string) { r.Host.Log(r.result.Row, r.Page.MaskSecrets(line)) }

func (r *row) warn(text string) {
	if len(r.result.Warnings) < maxRemarks {
		r.result.Warnings = append(r.result.Warnings, fmt.Sprintf("%s: %s", r.place, r.Page.MaskSecrets(text)))
	}
}

func (r *row) addFile(path string) {
	if len(r.result.Files) == maxRemarks {
		r.log("the row lists no more of its files; this one is " + path)
		return
	}
	r.result.Files = append(r.result.Files, path)
}
