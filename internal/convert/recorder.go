package convert

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"rote/internal/macro"
)

// This file reads the JSON of Chrome DevTools Recorder. The meaning of a step is that which @puppeteer/replay gives it.

type recordedStep struct {
	Type           string
	Timeout        float64
	AssertedEvents []struct {
		Type string
		URL  *string
	}
	Target    string
	Frame     []int
	Selectors []selectorPath

	OffsetX, OffsetY       *float64
	Duration               float64
	Button, DeviceType     string
	Value, Key             scalar
	URL, Expression        string
	Name                   string
	X, Y                   float64
	Width, Height          float64
	DeviceScaleFactor      float64
	IsMobile, HasTouch     bool
	IsLandscape            bool
	Download, Upload       float64
	Latency                float64
	Operator               string
	Count                  *float64
	Visible                *bool
	Attributes, Properties macro.Vars
}

// isRecording tells a recording from a macro of Rote's, which has steps too, but a name and no selectors.
func isRecording(s *source) bool {
	if !s.has("steps") || len(s.text) > 1<<20 {
		return s.has("steps") && s.has("title") && !s.has("name")
	}
	var steps []struct{ Selectors, Value, Target, Options, Action json.RawMessage }
	_ = json.Unmarshal(s.fields["steps"], &steps)
	for _, step := range steps {
		if step.Options != nil || step.Action != nil || (step.Value != nil && step.Selectors == nil) || (len(step.Target) > 0 && step.Target[0] == '{') {
			return false
		} else if step.Selectors != nil {
			return true
		}
	}
	return s.has("title") && !s.has("name")
}

// replay is a recording that is being read.
type replay struct {
	*builder
	steps   []recordedStep
	timeout float64
	// step is the current one, at index.
	step  *recordedStep
	index int
	// tab and frame say where the macro is. isFrameStale is set when the page may have been replaced since.
	tab          string
	frame        []int
	isFrameStale bool
	// held has the modifiers that are down, and absorbed the steps that a keypress has taken in.
	held     []string
	absorbed map[int]bool
}

func readRecording(s *source, out *output) error {
	var file struct {
		Title   string
		Timeout float64
		Steps   []json.RawMessage
	}
	if err := s.decode(&file); err != nil {
		return err
	} else if len(file.Steps) > 2*macro.MaxSteps {
		return tooMuch("the recording has %d steps, and a macro may have %d", len(file.Steps), macro.MaxSteps)
	}
	r := &replay{builder: out.begin(cmp.Or(file.Title, s.name)), steps: make([]recordedStep, len(file.Steps)), timeout: file.Timeout, tab: "main", absorbed: map[int]bool{}}
	flaws := make([]error, len(file.Steps))
	for i, raw := range file.Steps {
		flaws[i] = json.Unmarshal(raw, &r.steps[i])
	}
	for i := 0; i < len(r.steps) && !r.isFull(); i++ {
		r.step, r.index = &r.steps[i], i
		r.at(fmt.Sprint("step ", i+1), r.step.Type)
		if misfit, isMisfit := flaws[i].(*json.UnmarshalTypeError); isMisfit { //nolint:errorlint // Unmarshal does not wrap it.
			r.unsupported("%s cannot be a JSON %s", cmp.Or(strings.ToLower(misfit.Field), "a step"), strings.Fields(misfit.Value)[0])
		} else {
			r.read()
		}
	}
	r.startBlank()
	return r.finish()
}

func (r *replay) readers() map[string]func() {
	return map[string]func(){
		"navigate": r.navigate, "click": r.click, "doubleClick": r.click, "hover": func() { r.aim(macro.Step{Type: macro.Hover}) }, "change": r.change,
		"keyDown": r.keyDown, "keyUp": r.keyUp, "scroll": r.scroll, "close": r.closeTab, "setViewport": r.setViewport, "emulateNetworkConditions": r.throttle,
		"waitForElement": r.waitForElement, "waitForExpression": r.waitForExpression,
		"customStep": func() {
			r.unsupported("what the custom step %s does is up to an extension of Recorder", quote(r.step.Name))
		},
	}
}

func (r *replay) read() {
	do, isKnown := r.readers()[r.step.Type]
	if !isKnown {
		r.unsupported("Recorder has no such step")
		return
	}
	r.enter()
	do()
	for _, event := range r.step.AssertedEvents[:min(len(r.step.AssertedEvents), macro.MaxSteps+1)] {
		// Recorder leaves the URL empty when the page began to unload and no other came, as with a download.
		switch r.isFrameStale = true; {
		case event.Type != "navigation":
			r.unsupported("Recorder has no event %s to wait for", quote(event.Type))
		case r.step.Type != "navigate" && r.step.Type != "close" && (event.URL == nil || *event.URL != ""):
			r.timed(macro.Step{Type: macro.WaitForNavigation})
		}
	}
}

// timed adds steps with the timeout that the recording gives.
func (r *replay) timed(steps ...macro.Step) {
	for _, step := range steps {
		step.Options.TimeoutMs = int(min(max(cmp.Or(r.step.Timeout, r.timeout), 0), macro.MaxTimeoutMs))
		r.add(step)
	}
}

// enter goes to the step's tab and frame. Keys go to the focus, in whichever frame that is.
func (r *replay) enter() {
	if tab := cmp.Or(r.step.Target, "main"); tab != r.tab {
		if tab == "main" {
			r.add(macro.Step{Type: macro.Tab, Value: "switch", Options: macro.Options{Which: "index:0"}}, macro.Step{Type: macro.Frame})
		} else {
			r.timed(macro.Step{Type: macro.SwitchTo, Value: macro.Escape(tab)})
		}
		r.tab, r.frame = tab, nil
	}
	if strings.HasPrefix(r.step.Type, "key") || (slices.Equal(r.frame, r.step.Frame) && (!r.isFrameStale || len(r.frame) == 0)) {
		return
	}
	if len(r.frame) > 0 && r.tab == "main" {
		r.add(macro.Step{Type: macro.Frame})
	} else if len(r.frame) > 0 {
		r.timed(macro.Step{Type: macro.SwitchTo, Value: macro.Escape(r.tab)})
	}
	for _, index := range r.step.Frame[:min(len(r.step.Frame), macro.MaxSteps+1)] {
		r.timed(macro.Step{Type: macro.Frame, Target: &macro.Target{Locators: []macro.Locator{{Kind: macro.ByCSS, Value: "iframe, frame"}}, Nth: &index, IncludeHidden: true}})
	}
	r.frame, r.isFrameStale = r.step.Frame, false
}

func (r *replay) navigate() {
	address := r.step.URL
	if base, _ := url.Parse(r.out.options.BaseURL); isWeb(base) {
		if whole, err := base.Parse(address); err == nil && !strings.Contains(address, "://") {
			address = whole.String()
		}
	}
	if authority := strings.SplitN(address+"///", "/", 4)[2]; strings.Contains(authority, "@") && strings.Contains(authority, ":") {
		r.password()
	}
	switch scheme, _, _ := strings.Cut(strings.ToLower(address), ":"); {
	// A recording that was begun in a new tab starts there.
	case slices.Contains([]string{"chrome://newtab/", "chrome://new-tab-page/", "edge://newtab/"}, address):
		address = "about:blank"
	case scheme != "http" && scheme != "https" && address != "about:blank":
		r.unsupported("a macro opens only http and https addresses")
		return
	}
	// Recorder's timeout does not bound a navigation.
	r.add(macro.Step{Type: macro.Navigate, Value: macro.Escape(address), Options: macro.Options{TimeoutMs: 30_000}})
	r.isFrameStale = true
}

func decimal(number float64) string { return strconv.FormatFloat(number, 'f', -1, 64) }

func point(x, y float64) string {
	round := func(number float64) string {
		return decimal(float64(int64(min(max(number, -999_999), 999_999)*100)) / 100)
	}
	return round(x) + "," + round(y)
}

func (r *replay) click() {
	s := r.step
	button, isKnown := map[string]string{"": "", "primary": "", "auxiliary": "middle", "secondary": "right", "back": "back", "forward": "forward"}[s.Button]
	if !isKnown {
		r.unsupported("a mouse has no button %s", quote(s.Button))
		return
	}
	step := macro.Step{Type: macro.Click, Options: macro.Options{Button: button, Modifiers: strings.Join(r.held, "+"), HoldMs: int(min(max(s.Duration, 0), macro.MaxHoldMs))}}
	if s.Type == "doubleClick" {
		step.Type = macro.DblClick
	}
	if s.OffsetX != nil && s.OffsetY != nil {
		step.Options.Offset = point(*s.OffsetX, *s.OffsetY)
	}
	r.aim(step)
	r.isFrameStale = true
}

func (r *replay) change() {
	value := string(r.step.Value)
	if file, isFile := strings.CutPrefix(value, `C:\fakepath\`); isFile {
		r.note(Differs, "a recording holds only a file's name; put the file in a folder that --files allows")
		value = file
	} else if value != "" && soundsSecret(slices.Concat(r.step.Selectors...)...) {
		r.password()
	}
	r.aim(macro.Step{Type: macro.Type, Value: macro.Escape(value), Options: macro.Options{AnyField: true, By: "value"}})
}

func (r *replay) scroll() {
	if step := (macro.Step{Type: macro.ScrollTo, Value: point(r.step.X, r.step.Y)}); len(r.step.Selectors) == 0 {
		r.timed(step)
	} else {
		r.aim(step)
	}
}

func (r *replay) closeTab() {
	r.add(macro.Step{Type: macro.Tab, Value: "close"})
	r.tab, r.frame = "", nil
}

func (r *replay) setViewport() {
	s := r.step
	var device []string
	for i, word := range []string{decimal(s.DeviceScaleFactor) + "x", "mobile", "touch", "landscape"} {
		if []bool{s.DeviceScaleFactor != 0 && s.DeviceScaleFactor != 1, s.IsMobile, s.HasTouch, s.IsLandscape}[i] {
			device = append(device, word)
		}
	}
	r.add(macro.Step{Type: macro.Viewport, Value: fmt.Sprintf("%.0fx%.0f", s.Width, s.Height), Options: macro.Options{Device: strings.Join(device, " ")}})
}

func (r *replay) throttle() {
	s := r.step
	value := decimal(max(s.Download, -1)) + "," + decimal(max(s.Upload, -1)) + "," + decimal(max(s.Latency, 0))
	if s.Download == 0 && s.Upload == 0 {
		value = "offline"
	} else if value == "-1,-1,0" {
		value = "normal"
	}
	r.add(macro.Step{Type: macro.Network, Value: value})
}

func (r *replay) waitForExpression() {
	r.timed(macro.Step{Type: macro.Assert, Value: "js:" + r.step.Expression})
}

// waitForElement counts hidden elements too. Its field "visible" only turns the whole test round.
func (r *replay) waitForElement() {
	s := r.step
	test, isInverse := cmp.Or(s.Operator, ">=")+" "+decimal(*cmp.Or(s.Count, new(1.0))), s.Visible != nil && !*s.Visible
	step := macro.Step{Type: macro.Assert, Value: "elements:" + test, Options: macro.Options{Attributes: s.Attributes, Properties: s.Properties}}
	switch isPlain := test == ">= 1" && len(s.Attributes)+len(s.Properties) == 0; {
	case isPlain && isInverse:
		step.Value = string(macro.AssertNotExists)
	case isPlain:
		step.Value = string(macro.AssertExists)
	case isInverse:
		step.Value = "notElements:" + test
	}
	r.aim(step)
}
