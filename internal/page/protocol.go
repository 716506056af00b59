package page

import (
	"encoding/json"

	"rote/internal/macro"
	"rote/internal/repair"
	"rote/internal/teach"
)

// This file holds what Go asks and what the page answers. ts/page/types.ts has the same shapes, with comments.

// handle names an element of one document.
type handle int

type subject struct {
	Target *macro.Target `json:"target,omitempty"`
	Held   handle        `json:"held,omitempty"`
	Ref    handle        `json:"ref,omitempty"`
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
	leaveGesture       gesture = "leave"
)

type aim struct {
	Gesture gesture       `json:"gesture"`
	Steady  bool          `json:"steady,omitempty"`
	Shift   int           `json:"shift,omitempty"`
	Offset  *macro.Offset `json:"offset,omitempty"`
}

// Caret says what typing does with the text that a field holds.
type Caret string

// The places of the caret.
const (
	Replace Caret = "replace"
	Append  Caret = "append"
	Insert  Caret = "insert"
	// Keep is Insert for a field that has the focus, and Append for any other.
	Keep Caret = "keep"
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
	wantScroll    wantKind = "scroll"
	wantOutline   wantKind = "outline"
	wantFrame     wantKind = "frame"
	wantFileInput wantKind = "fileInput"
	wantAim       wantKind = "aim"
	wantCheck     wantKind = "check"
	wantSelect    wantKind = "select"
	wantType      wantKind = "type"
	wantFocus     wantKind = "focus"
	wantField     wantKind = "field"
	wantSubmit    wantKind = "submit"
)

type want struct {
	Kind     wantKind `json:"kind"`
	Attr     string   `json:"attr,omitempty"`
	Aim      *aim     `json:"aim,omitempty"`
	On       *bool    `json:"on,omitempty"`
	Values   []string `json:"values,omitzero"`
	Text     *string  `json:"text,omitempty"`
	Scroll   *Scroll  `json:"scroll,omitempty"`
	Caret    Caret    `json:"caret,omitempty"`
	Live     bool     `json:"live,omitempty"`
	Now      bool     `json:"now,omitempty"`
	Choosing Choosing `json:"choosing,omitzero"`
}

type question struct {
	Subject subject `json:"subject"`
	Want    want    `json:"want"`
	Hidden  bool    `json:"hidden,omitempty"`
	Explain bool    `json:"explain,omitempty"`
	Late    bool    `json:"late,omitempty"`
	Learn   bool    `json:"learn,omitempty"`

	Expect  *repair.Mark `json:"expect,omitempty"`
	Portray bool         `json:"portray,omitempty"`
	Watch   bool         `json:"watch,omitempty"`
}

type status string

const (
	statusOK  status = "ok"
	missing   status = "missing"
	hidden    status = "hidden"
	ambiguous status = "ambiguous"
	blocked   status = "blocked"
	invalid   status = "invalid"
	stale     status = "stale"
	doubted   status = "doubted"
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
	Fallback   string
	Point      *point
	Entered    *entered
	Value      json.RawMessage
	Candidates []Element
	Learned    *teach.Lesson
	Scene      string
	CalmMs     *int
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
	Invalid  string
}

// columns are the lines of a document. Words are a line's text, or its name.
type columns struct {
	Handles []handle `json:"handles"`
	Roles   []string `json:"roles"`
	Words   []string `json:"words"`
	Details map[int]struct {
		Frame       frameID  `json:"frame"`
		Near        string   `json:"near"`
		Value       string   `json:"value"`
		Context     string   `json:"context"`
		States      []string `json:"states"`
		Options     []string `json:"options"`
		OptionCount int      `json:"optionCount"`
		Focused     bool     `json:"focused"`
	} `json:"details"`
}

// Scroll moves To "top" or "bottom", or else by some pixels.
type Scroll struct {
	To string  `json:"to,omitempty"`
	X  float64 `json:"x"`
	Y  float64 `json:"y"`
}

// Box is a rectangle, in CSS pixels.
type Box struct {
	X      float64 `json:"x"`
	Y      float64 `json:"y"`
	Width  float64 `json:"width"`
	Height float64 `json:"height"`
}

// Element describes an element to an agent.
type Element struct {
	// Handle is the page's name for it, of which qualify makes Ref.
	Handle handle `json:"handle,omitempty"`
	Ref    string `json:"ref"`
	Role   string `json:"role"`
	Name   string `json:"name"`
	// Near stands in for the name of a control that has none: the words beside it, or in it.
	Near   string   `json:"near,omitempty"`
	Tag    string   `json:"tag"`
	Value  string   `json:"value,omitempty"`
	States []string `json:"states"`
	// Bounds are measured from the corner of the tab's window.
	Bounds  *Box     `json:"bounds,omitempty"`
	Options []string `json:"options,omitempty"`
	// Context is the row, group or heading that tells it from its look-alikes.
	Context string `json:"context"`
	// Locators each match this element alone. They are templates, ready to go into a step.
	Locators []macro.Locator `json:"locators"`
}
