package suite

import (
	"rote/internal/fault"
	"rote/internal/macro"
)

// Command is one that is sent to a live browser session.
type Command struct {
	Step macro.Step `json:"step"`
	// Ref, if it is set, names the step's element as a snapshot has, in the place of its target.
	Ref string `json:"ref,omitempty"`
	// Cursor has the answer's snapshot go on where an earlier one has stopped.
	Cursor string `json:"cursor,omitempty"`
}

// Answer is what has come of a Command, or of opening a session. Its texts hold no secret.
type Answer struct {
	// Vars holds what the session's commands have stored so far.
	Vars  macro.Vars   `json:"vars"`
	Error *fault.Error `json:"error,omitempty"`
	// Target is what a ref has stood for, ready to go into a test.
	Target   *macro.Target `json:"target,omitempty"`
	Warnings []string      `json:"warnings,omitempty"`
	Snapshot string        `json:"snapshot"`
}
