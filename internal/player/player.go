// Package player runs a macro's steps against a page, one row at a time: control flow, variables and questions.
// It knows no database.
package player

import (
	"context"
	"slices"

	"rote/internal/files"
	"rote/internal/llm"
	"rote/internal/macro"
	"rote/internal/mail"
	"rote/internal/page"
	"rote/internal/teach"
)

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
