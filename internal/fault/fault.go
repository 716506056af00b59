// Package fault holds Rote's typed errors. Every door reports them in the same shape.
package fault

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"slices"
	"syscall"
)

// Code says what kind of thing went wrong. Programs branch on it, so a code is never renamed.
type Code string

// The codes. docs/errors.md says what each means and what to do about it.
const (
	TabNotFound            Code = "TAB_NOT_FOUND"
	RestrictedPage         Code = "RESTRICTED_PAGE"
	ElementNotFound        Code = "ELEMENT_NOT_FOUND"
	AmbiguousElement       Code = "AMBIGUOUS_ELEMENT"
	ElementNotInteractable Code = "ELEMENT_NOT_INTERACTABLE"
	DebuggerUnavailable    Code = "DEBUGGER_UNAVAILABLE"
	Timeout                Code = "TIMEOUT"
	Disconnected           Code = "DISCONNECTED"
	Cancelled              Code = "CANCELLED"
	StaleRef               Code = "STALE_REF"
	InvalidArgument        Code = "INVALID_ARGUMENT"
	NotFound               Code = "NOT_FOUND"
	NavigationFailed       Code = "NAVIGATION_FAILED"
	DialogOpen             Code = "DIALOG_OPEN"
	AssertionFailed        Code = "ASSERTION_FAILED"
	ScriptError            Code = "SCRIPT_ERROR"
	PageCrashed            Code = "PAGE_CRASHED"
	LimitExceeded          Code = "LIMIT_EXCEEDED"
	Forbidden              Code = "FORBIDDEN"
	Conflict               Code = "CONFLICT"
	Internal               Code = "INTERNAL"
)

// Retryable reports whether the same call, unchanged, may succeed later.
func (c Code) Retryable() bool {
	switch c {
	case ElementNotFound, ElementNotInteractable, DebuggerUnavailable, Timeout, Disconnected,
		NavigationFailed, DialogOpen, PageCrashed:
		return true
	default:
		return false
	}
}

// HTTPStatus is that of an answer which carries the code.
func (c Code) HTTPStatus() int {
	switch c {
	case NotFound:
		return 404
	case Forbidden:
		return 403
	case Conflict:
		return 409
	case LimitExceeded:
		return 413
	case Internal:
		return 500
	default:
		return 400
	}
}

// Error is a failure with a code. Its message says what was tried, what was seen last and what to try next.
type Error struct {
	Code    Code   `json:"code"`
	Message string `json:"message"`
	// Target describes the element that was looked for.
	Target string `json:"target,omitempty"`
	// Candidates is a JSON list of the elements that matched an ambiguous target, each with its own locators.
	Candidates json.RawMessage `json:"candidates,omitempty"`
	// Delivered is set when input reached the page before the failure, so that the same call would send it twice.
	Delivered bool `json:"delivered,omitempty"`
}

func (e *Error) Error() string { return e.Message }

// New makes an Error whose message is formatted as by fmt.Sprintf.
func New(code Code, format string, args ...any) *Error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// DiskCure says what to do about a full disk.
const DiskCure = "Free some space on the disk, and try again"

// From gives any non-nil error as an Error. Words that were wrapped around an Error stay in the message.
func From(err error) *Error {
	if typed, ok := errors.AsType[*Error](err); ok {
		whole := *typed
		whole.Message = err.Error()
		return &whole
	}
	switch {
	case errors.Is(err, context.Canceled):
		return New(Cancelled, "the call was cancelled")
	case errors.Is(err, context.DeadlineExceeded):
		return New(Timeout, "time ran out: %v", err)
	case errors.Is(err, syscall.ENOSPC), errors.Is(err, syscall.EDQUOT):
		return New(Internal, "%v. %s", err, DiskCure)
	default:
		return New(Internal, "%v", err)
	}
}

// Contain is deferred to make an error of a panic, so that one bug does not end every run in the process.
func Contain(err *error) {
	if cause := recover(); cause != nil {
		fmt.Fprintf(os.Stderr, "rote: %v\n%s", cause, debug.Stack())
		*err = New(Internal, "a bug in Rote: %v. Its standard error has the details", cause)
	}
}

// Is reports whether err has one of the codes. A nil error has none.
func Is(err error, codes ...Code) bool {
	return err != nil && slices.Contains(codes, From(err).Code)
}
