package page

import (
	"encoding/json"

	"rote/internal/macro"
)

// This file holds what Go asks and what the page answers. ts/page/types.ts has the same shapes, with comments.

// handle names an element of one document.
type handle int

type subject struct {
	Target *macro.Target `json:"target,omitempty"`
	Held   handle        `json:"held,omitempty"`
	Option *string       `json:"option,omitempty"`
	Of     handle        `json:"of,omitempty"`
}

type point struct {
	X float64 `json:"x"`
	Y float64 `json:"y"`
}

type gesture string

const (
	clickGesture       gesture = "click"
	doubleClickGesture gesture = "doubleClick"
	pressGesture       gesture = "press"
	hoverGesture       gesture = "hover"
	dropGesture        gesture = "drop"
)

type aim struct {
	Gesture gesture `json:"gesture"`
	Steady  bool    `json:"steady,omitempty"`
	Shift   int     `json:"shift,omitempty"`
}

// Caret says what typing does with the text that a field holds.
type Caret string

// The places of the caret.
const (
	Replace Caret = "replace"
	Append  Caret = "append"
	Insert  Caret = "insert"
)

type wantKind string

const (
	wantLocate    wantKind = "locate"
	wantCount     wantKind = "count"
	wantList      wantKind = "list"
	wantRead      wantKind = "read"
	wantTable     wantKind = "table"
	wantState     wantKind = "state"
	wantReveal    wantKind = "reveal"
	wantFrame     wantKind = "frame"
	wantFileInput wantKind = "fileInput"
	wantAim       wantKind = "aim"
	wantCheck     wantKind = "check"
	wantSelect    wantKind = "select"
	wantType      wantKind = "type"
	wantFocus     wantKind = "focus"
)

type want struct {
	Kind   wantKind `json:"kind"`
	Attr   string   `json:"attr,omitempty"`
	Aim    *aim     `json:"aim,omitempty"`
	On     *bool    `json:"on,omitempty"`
	Values []string `json:"values,omitzero"`
	Text   *string  `json:"text,omitempty"`
	Caret  Caret    `json:"caret,omitempty"`
}

type question struct {
	Subject subject `json:"subject"`
	Want    want    `json:"want"`
	Hidden  bool    `json:"hidden,omitempty"`
	Explain bool    `json:"explain,omitempty"`
}

type status string

const (
	statusOK  status = "ok"
	missing   status = "missing"
	hidden    status = "hidden"
	ambiguous status = "ambiguous"
	blocked   status = "blocked"
	invalid   status = "invalid"
	// These two are Go's own: the page could not be asked, or an assertion does not hold.
	loading status = "loading"
	untrue  status = "untrue"
)

type answer struct {
	Status     status
	Seen       string
	Handle     handle
	Hidden     bool
	Done       bool
	Point      *point
	Value      json.RawMessage
	Candidates []Element
}

type outcome string

const (
	inputHit    outcome = "hit"
	inputMissed outcome = "missed"
	inputUnseen outcome = "unseen"
)

type verdict struct {
	Outcome  outcome
	Seen     string
	Partly   bool
	Deferred bool
}

// Element describes an element to an agent.
type Element struct {
	Role    string   `json:"role"`
	Name    string   `json:"name"`
	Tag     string   `json:"tag"`
	Value   string   `json:"value,omitempty"`
	States  []string `json:"states,omitempty"`
	Options []string `json:"options,omitempty"`
	// Context is the row, group or heading that tells it from its look-alikes.
	Context string `json:"context,omitempty"`
	// Locators each match this element alone. They are templates, ready to go into a step.
	Locators []macro.Locator `json:"locators"`
}
