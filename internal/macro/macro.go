// Package macro is the step language: its types, validation, templates and conditions. It knows no browser.
package macro

import "encoding/json"

// Macro is a list of steps, with the data that it runs over.
type Macro struct {
	Name       string      `json:"name"`
	StartURL   string      `json:"startUrl,omitempty"`
	Steps      []Step      `json:"steps"`
	DataSource *DataSource `json:"dataSource,omitempty"`
	Vars       Vars        `json:"vars,omitempty"`
	Tags       []string    `json:"tags,omitempty"`
	// Triggers are kept as they were given.
	Triggers json.RawMessage `json:"triggers,omitempty"`
}

// Vars holds variables. A value is anything that JSON can hold; numbers are json.Number.
type Vars map[string]any

// Step is one instruction.
type Step struct {
	ID      string   `json:"id,omitempty"`
	Type    StepType `json:"type"`
	Label   string   `json:"label,omitempty"`
	Target  *Target  `json:"target,omitempty"`
	Value   string   `json:"value,omitempty"`
	Options Options  `json:"options,omitzero"`
}

// StepType names what a step does.
type StepType string

// Options adjust a step. Each step type declares which of them it takes.
type Options struct {
	TimeoutMs  int     `json:"timeoutMs,omitempty"`
	Optional   bool    `json:"optional,omitempty"`
	Risky      bool    `json:"risky,omitempty"`
	PressEnter bool    `json:"pressEnter,omitempty"`
	Clear      *bool   `json:"clear,omitempty"`
	Button     string  `json:"button,omitempty"`
	Modifiers  string  `json:"modifiers,omitempty"`
	Attr       string  `json:"attr,omitempty"`
	Name       string  `json:"name,omitempty"`
	Question   string  `json:"question,omitempty"`
	Text       string  `json:"text,omitempty"`
	To         *Target `json:"to,omitempty"`
	Vars       Vars    `json:"vars,omitempty"`
}

// Target says how a step finds its element.
type Target struct {
	// Locators are tried in order; the first that matches exactly one element counts.
	Locators []Locator `json:"locators"`
	// Nth picks among the matches, counted from 0.
	Nth *int `json:"nth,omitempty"`
	// HasText keeps the matches whose text contains it.
	HasText string `json:"hasText,omitempty"`
	// Within keeps the matches inside the element that it finds.
	Within *Target `json:"within,omitempty"`
}

// Locator is one way to find an element.
type Locator struct {
	Kind  LocatorKind `json:"kind"`
	Value string      `json:"value"`
	// Tag keeps only the elements of that name.
	Tag string `json:"tag,omitempty"`
	// Frame holds a CSS selector for each iframe on the way from the top page to the element.
	Frame []string `json:"frame,omitempty"`
}

// LocatorKind says how a locator's value is read.
type LocatorKind string

// The ten kinds of locator.
const (
	ByID          LocatorKind = "id"
	ByCSS         LocatorKind = "css"
	ByXPath       LocatorKind = "xpath"
	ByText        LocatorKind = "text"
	ByLabel       LocatorKind = "label"
	ByName        LocatorKind = "name"
	ByPlaceholder LocatorKind = "placeholder"
	ByAria        LocatorKind = "aria"
	ByTestID      LocatorKind = "testid"
	ByRole        LocatorKind = "role"
)

// DataSource gives the rows that a macro runs over.
type DataSource struct {
	// Type is "inline" or "file".
	Type    string     `json:"type"`
	Columns []string   `json:"columns,omitempty"`
	Rows    [][]string `json:"rows,omitempty"`
	Path    string     `json:"path,omitempty"`
}
