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
	// Confirm looks up a row whose outcome is unknown. If all its steps pass, the row was sent; if an assertion fails, it was not.
	Confirm []Step `json:"confirm,omitempty"`
	// SignIn renews the login when SignedOutWhen holds.
	SignIn        []Step     `json:"signIn,omitempty"`
	SignedOutWhen *SignedOut `json:"signedOutWhen,omitempty"`
	// Triggers are kept as they were given. ParsedTriggers gives those that can fire.
	Triggers json.RawMessage `json:"triggers,omitempty"`
	// Section is set on a macro that Of has made from another.
	Section Section `json:"-"`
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
	Soft       bool    `json:"soft,omitempty"`

	IgnoreError bool   `json:"ignoreError,omitempty"`
	Flag        string `json:"flag,omitempty"`
	Offset      string `json:"offset,omitempty"`
	AnyField    bool   `json:"anyField,omitempty"`
	AtCaret     bool   `json:"atCaret,omitempty"`
	By          string `json:"by,omitempty"`
	Mode        string `json:"mode,omitempty"`
	Expect      string `json:"expect,omitempty"`
	Which       string `json:"which,omitempty"`
	Live        bool   `json:"live,omitempty"`
	What        string `json:"what,omitempty"`
	JSON        bool   `json:"json,omitempty"`
	AtLeastOnce bool   `json:"atLeastOnce,omitempty"`
	MaxTurns    int    `json:"maxTurns,omitempty"`

	HoldMs     int    `json:"holdMs,omitempty"`
	Device     string `json:"device,omitempty"`
	Attributes Vars   `json:"attributes,omitempty"`
	Properties Vars   `json:"properties,omitempty"`
	File       string `json:"file,omitempty"`

	Method  string            `json:"method,omitempty"`
	Headers map[string]string `json:"headers,omitempty"`
	// Body is text, or any other value that JSON holds.
	Body   any    `json:"body,omitempty"`
	Status Status `json:"status,omitempty"`

	From string `json:"from,omitempty"`
	// Recipient is options.to where that is text, as in the mail steps.
	Recipient string `json:"-"`
	Subject   string `json:"subject,omitempty"`
	Account   string `json:"account,omitempty"`
	Contains  string `json:"contains,omitempty"`
	Pattern   string `json:"pattern,omitempty"`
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
	// First takes the first of several matches, as other tools do.
	First bool `json:"first,omitempty"`
	// IncludeHidden has hidden elements count as matches.
	IncludeHidden bool `json:"includeHidden,omitempty"`
}

// Locator is one way to find an element.
type Locator struct {
	Kind  LocatorKind `json:"kind"`
	Value string      `json:"value"`
	// Tag keeps only the elements of that name.
	Tag string `json:"tag,omitempty"`
	// Frame holds a CSS selector for each iframe on the way from the top page to the element.
	Frame []string `json:"frame,omitempty"`
	// Fallback holds the locator back until half of the step's time has passed.
	Fallback bool `json:"fallback,omitempty"`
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
	Type string `json:"type"`
	// Columns names those of inline rows. Those of a file it renames, from the left; an empty name keeps the file's own.
	Columns []string   `json:"columns,omitempty"`
	Rows    [][]string `json:"rows,omitempty"`
	Path    string     `json:"path,omitempty"`
	// Key is the column that tells one row from all others.
	Key string `json:"key,omitempty"`

	// Sheet is the name of a workbook's sheet, or its number from 1.
	Sheet     string `json:"sheet,omitempty"`
	Encoding  string `json:"encoding,omitempty"`
	Delimiter string `json:"delimiter,omitempty"`
	// HeaderRow counts from 1. With 0, the header is looked for, and -1 says that there is none.
	HeaderRow int `json:"headerRow,omitempty"`
	// Numbered names the columns of a file COL1, COL2 and so on, however many it has.
	Numbered bool `json:"numbered,omitempty"`
}
