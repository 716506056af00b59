package player

import (
	"errors"

	"rote/internal/fault"
	"rote/internal/macro"
)

// This file says how a row can end, and decides which end an error means.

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
