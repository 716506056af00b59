package macro

import (
	"strconv"
	"strings"

	"rote/internal/lazy"
)

// This file declares what recordings of Chrome's Recorder and of iMacros need of steps.

// The step types.
const (
	KeyDown           StepType = "keyDown"
	KeyUp             StepType = "keyUp"
	WaitForNavigation StepType = "waitForNavigation"
	ScrollTo          StepType = "scrollTo"
	SwitchTo          StepType = "switchTo"
	Network           StepType = "network"
	ClearCookies      StepType = "clearCookies"
	SaveRow           StepType = "saveRow"
)

// AssertElements is about all the matches of a target.
const AssertElements AssertKind = "elements"

// MaxHoldMs bounds options.holdMs.
const MaxHoldMs = 20_000

var (
	heldKey = valueSpec{need: required, about: "a key, as for `keypress`; the modifiers say what else is down", check: checkBy(ParseKey)}

	recordedSteps = []stepSpec{
		{name: KeyDown, verb: "Hold a key", summary: "Press a key wherever the focus is, and leave it down.", traits: forImports | sends, value: heldKey, example: `{"type": "keyDown", "value": "Shift"}`},
		{name: KeyUp, verb: "Release a key", summary: "Let a key go.", traits: forImports | sends, value: heldKey, example: `{"type": "keyUp", "value": "Shift"}`},
		{
			name: WaitForNavigation, verb: "Wait for a new page", traits: forImports, example: `{"type": "waitForNavigation"}`,
			summary: "Fail unless the latest input leads to another page or address, or opens a tab, in time.",
		},
		{
			name: ScrollTo, verb: "Scroll to", summary: "Scroll the window, or the target itself, to a position.", target: optional, traits: forImports | showsValue,
			value:   valueSpec{need: required, about: "`x,y` in pixels", check: checkBy(ParseOffset)},
			example: `{"type": "scrollTo", "value": "0,800"}`,
		},
		{
			name: SwitchTo, verb: "Switch to", traits: forImports,
			summary: "Go on in the row's newest tab, or else the frame, that has a URL. After half the timeout, another query or fragment will do. " +
				"A number is that of a frame of this tab, counted from 1 and depth first; 0 is the top page.",
			value:   valueSpec{need: required, about: "a URL or a number"},
			example: `{"type": "switchTo", "value": "https://pay.example/card"}`,
		},
		{
			name: Network, verb: "Set the network to", summary: "Slow the tab's network down or cut it off, until the row or test ends.", traits: forImports | showsValue,
			value:   valueSpec{need: required, about: "`offline`, `normal`, or `DOWN,UP,LATENCY` in bytes a second (-1 for no limit) and milliseconds", check: checkBy(ParseNetwork)},
			example: `{"type": "network", "value": "180000,84000,560"}`,
		},
		{
			name: ClearCookies, verb: "Clear the cookies of a site", summary: "Delete the cookies that the browser would send to a URL.", traits: forImports,
			value:   valueSpec{need: required, about: "an http or https URL", check: checkWebURL},
			example: `{"type": "clearCookies", "value": "https://shop.example/"}`,
		},
		{
			name: SaveRow, verb: "Save a row", summary: "Add a line to a CSV file among the run's files. All rows of the run share that file.", traits: forImports,
			value:   valueSpec{need: optional, about: "one cell, or a list variable for several"},
			options: []string{"file", "json"}, needs: "file",
			example: `{"type": "saveRow", "value": "[\"{{name}}\", \"{{price}}\"]", "options": {"file": "prices.csv", "json": true}}`,
		},
	}

	recordedOptions = []optionSpec{
		{"holdMs", "How long the button stays down, up to 20000 milliseconds.", func(o *Options) any { return &o.HoldMs }},
		{"device", "Any of the words `mobile`, `touch` and `landscape`, and a pixel ratio such as `2.5x`.", func(o *Options) any { return &o.Device }},
		{"attributes", "For `elements`, the attributes that each match must have, with their values. Not templates.", func(o *Options) any { return &o.Attributes }},
		{"properties", "For `elements`, the same for properties of the DOM. An object names only the members that matter.", func(o *Options) any { return &o.Properties }},
		{"file", "The name of the file.", func(o *Options) any { return &o.File }},
	}
)

func (s Step) checkRecorded(report func(error)) {
	o := s.Options
	if o.HoldMs < 0 || o.HoldMs > MaxHoldMs {
		report(invalid("options.holdMs must be from 0 to %d", MaxHoldMs))
	}
	report(checkBy(ParseDevice)(o.Device))
	if a, _ := ParseAssertion(s.Value); len(o.Attributes)+len(o.Properties) > 0 && a.Kind != AssertElements {
		report(invalid(`options.attributes and options.properties go only with an assertion such as "elements:>= 1"`))
	}
}

// Quantity is a test of a number of elements.
type Quantity struct {
	// Operator is ==, >= or <=.
	Operator string
	Count    int
}

// ParseQuantity reads what follows "elements:".
func ParseQuantity(value string) (Quantity, error) {
	q, number := Quantity{Operator: "=="}, value
	for _, operator := range []string{"==", ">=", "<="} {
		if rest, found := strings.CutPrefix(value, operator); found {
			q.Operator, number = operator, rest
		}
	}
	var err error
	if q.Count, err = ParseCount(strings.TrimSpace(number)); err != nil {
		return q, invalid(`%s is not a number, alone or after ==, >= or <=, as in "elements:>= 2"`, quote(value))
	}
	return q, nil
}

// Fits reports whether there are as many as the test asks for.
func (q Quantity) Fits(count int) bool {
	return count == q.Count || (q.Operator == ">=" && count > q.Count) || (q.Operator == "<=" && count < q.Count)
}

// Throttle is the value of a network step. Download and Upload are in bytes a second, with -1 for no limit.
type Throttle struct {
	Offline                     bool
	Download, Upload, LatencyMs float64
}

var (
	throttleForm = lazy.Regexp(`^(-1|\d{1,12}(?:\.\d+)?),(-1|\d{1,12}(?:\.\d+)?),(\d{1,7}(?:\.\d+)?)$`)
	ratioForm    = lazy.Regexp(`^\d(\.\d+)?x$`)
)

// ParseNetwork reads the value of a network step.
func ParseNetwork(value string) (t Throttle, _ error) {
	if value = strings.ReplaceAll(value, " ", ""); value == "offline" || value == "normal" {
		return Throttle{Offline: value == "offline", Download: -1, Upload: -1}, nil
	}
	found := throttleForm().FindStringSubmatch(value)
	if found == nil {
		return t, invalid("%s is not offline, normal, or three numbers such as 180000,84000,560", quote(value))
	}
	for i, field := range []*float64{&t.Download, &t.Upload, &t.LatencyMs} {
		*field, _ = strconv.ParseFloat(found[i+1], 64)
	}
	return t, nil
}

// Device is options.device. A Ratio of 0 leaves the screen's own.
type Device struct {
	Mobile, Touch, Landscape bool
	Ratio                    float64
}

// ParseDevice reads options.device.
func ParseDevice(value string) (d Device, _ error) {
	for word := range strings.FieldsSeq(value) {
		if flag := map[string]*bool{"mobile": &d.Mobile, "touch": &d.Touch, "landscape": &d.Landscape}[word]; flag != nil {
			*flag = true
		} else if ratioForm().MatchString(word) {
			d.Ratio, _ = strconv.ParseFloat(strings.TrimSuffix(word, "x"), 64)
		} else {
			return d, invalid("options.device cannot hold %s; write mobile, touch, landscape or a pixel ratio below 10, such as 2x", quote(word))
		}
	}
	return d, nil
}
