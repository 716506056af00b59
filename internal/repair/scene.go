// Package repair decides which element a step means on a page that has changed, or that it cannot tell. It knows no
// browser and no model: the page describes itself as a Scene, and a Print holds what an earlier run saw.
//
// docs/repair.md explains the method and gives its figures.
package repair

// Kind says what can be done with an element.
type Kind string

// The kinds.
const (
	Field   Kind = "field"
	Choice  Kind = "choice"
	Toggle  Kind = "toggle"
	File    Kind = "file"
	Press   Kind = "press"
	Frame   Kind = "frame"
	Heading Kind = "heading"
	Other   Kind = "other"
)

// isInput reports whether the element is named by a label, which is never data.
func (k Kind) isInput() bool { return k == Field || k == Choice || k == Toggle || k == File }

func (k Kind) isControl() bool { return k.isInput() || k == Press }

// Scene is one document, or the part of it that a target's within names.
type Scene struct {
	URL string
	// Nodes are in document order. There are none when the page is too large.
	Nodes []Node
	// Located holds the nodes that the target's own locators match, and Mark is that of the only one.
	Located []int
	Mark    Mark
}

// Node is an element or, with no Tag, a piece of text.
type Node struct {
	// Parent is -1 for the first node.
	Parent          int
	Text            string
	Tag, Role, Name string
	Kind            Kind
	ID, Class, Type string
	// Field is the name attribute. Link is where a link leads, or what a picture shows.
	Field, Link, TestID string
	// Hints are other words from its attributes, such as a placeholder.
	Hints string
	// Box is x, y, width and height in the document.
	Box              [4]int
	Hidden, Disabled bool
	// Busy is set for an element that says that it is loading.
	Busy bool
	// Outside is set when it lacks the target's hasText.
	Outside bool
}

// Mark is what the page checks before each step: a digest of each part below. A part that is 0 may be anything.
type Mark [markParts]uint32

const (
	markKind = iota
	markName
	markMarkup
	// markLeads is the first of three: what the element's row, card and section begin with.
	markLeads
	markParts = markLeads + 3
)
