package player

import (
	"net/http"
	"strings"

	"rote/internal/fault"
	"rote/internal/macro"
)

type verdict int

const (
	isUnclear verdict = iota
	isThere
	isNotThere
)

// lookup is what the confirm steps have found.
type lookup struct {
	verdict verdict
	vars    macro.Vars
	// failure says why it is unclear. It is nil for a macro with no confirm steps.
	failure *StepError
}

// missesNeeded is how often the steps must fail to find a row. The site may have stored it during the first look.
const missesNeeded = 2

func (t *take) lookUp() lookup {
	steps := t.Macro.Of(macro.Confirm)
	if steps == nil || t.IsDry {
		return lookup{}
	}
	for misses := 0; misses < missesNeeded; {
		if err := t.Page.Reset(t.ctx); err != nil {
			return t.unclear(err)
		}
		r := t.playPart(t.ctx, steps, t.number, t.vars)
		failure := r.result.Error
		switch {
		case r.session.hasEnded:
			if err := t.renew(r); err != nil {
				return t.unclear(err)
			}
			continue
		case failure == nil && r.hasPassedOver:
			return t.unclear(fault.New(fault.AssertionFailed, "an answer passed over one of them"))
		case failure == nil:
			return lookup{verdict: isThere, vars: r.result.Vars}
		case failure.Code != fault.AssertionFailed:
			return lookup{failure: failure}
		}
		if doubt := t.doubtMiss(failure); doubt != "" {
			failure.Message += ", but " + t.Page.MaskSecrets(doubt)
			return lookup{failure: failure}
		}
		misses++
	}
	if err := t.Page.Reset(t.ctx); err != nil {
		return t.unclear(err)
	}
	return lookup{verdict: isNotThere}
}

func (t *take) unclear(why error) lookup {
	return lookup{failure: &StepError{Error: *fault.From(t.Page.MaskError(why))}}
}

var passwordField = &macro.Target{Locators: []macro.Locator{{Kind: macro.ByCSS, Value: "input[type=password]"}}}

// doubtMiss says why a false assertion may not mean that the site lacks the row.
func (t *take) doubtMiss(failure *StepError) string {
	_, status, err := t.Page.Address(t.ctx)
	isLogin := false
	if err == nil {
		isLogin, err = t.Page.Shows(t.ctx, passwordField)
	}
	switch {
	case err != nil:
		return err.Error()
	// Many sites say with 404 that there is no such record.
	case status >= http.StatusBadRequest && status != http.StatusNotFound:
		return "that is an error page: " + http.StatusText(status)
	case isLogin:
		return "that page asks for a password"
	case len(failure.Candidates) > 0:
		return "the page may have been redesigned"
	}
	return ""
}

func (l lookup) isInterrupted() bool { return l.failure != nil && isInterruption(&l.failure.Error) }

func (l lookup) done(earlier Result) Result {
	return Result{Row: earlier.Row, Status: Done, Vars: merged(earlier.Vars, l.vars), Files: earlier.Files, Warnings: []string{
		"the confirm steps found the row on the site, so it was not sent again. Its try had ended early, at " + reworded(earlier.Error, "").Message,
	}}
}

// unsettled is the earlier result, with the reason why it stands.
func (l lookup) unsettled(earlier Result) Result {
	if l.failure != nil {
		earlier.Warnings = []string{"a later look did not settle it: " + l.failure.Message}
	}
	if earlier.Halt = nil; l.isInterrupted() && fault.Is(&l.failure.Error, fault.Disconnected, SignedOut) {
		earlier.Halt = &l.failure.Error
	}
	return earlier
}

// reworded gives the error of an unknown row with another ending.
func reworded(failure *StepError, ending string) *StepError {
	other := *failure
	other.Message = strings.TrimSuffix(other.Message, MayBeSent) + ending
	return &other
}
