package export

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"rote/internal/macro"
)

type recorderRule func(*recording, macro.Step)

func recorderRules() map[macro.StepType]recorderRule {
	no := cannot[*recording]
	// walk takes the steps of control flow itself.
	nothing := func(*recording, macro.Step) {}
	history := func(method string) recorderRule {
		return func(r *recording, s macro.Step) {
			r.frame = nil
			r.emit(s, recorded{Type: "waitForExpression", more: fields{
				"expression": "(setTimeout(() => " + method + "()), true)", "assertedEvents": []fields{{"type": "navigation"}},
			}})
		}
	}
	noMail := no("a recording reads no mail")
	rules := map[macro.StepType]recorderRule{
		macro.Navigate: (*recording).navigate,
		macro.Back:     history("history.back"), macro.Forward: history("history.forward"), macro.Reload: history("location.reload"),
		macro.Tab:   (*recording).moveAmongTabs,
		macro.Frame: (*recording).enterFrame,
		macro.Click: clicking("click", ""), macro.DblClick: clicking("doubleClick", ""), macro.RightClick: clicking("click", "right"), macro.Hover: clicking("hover", ""),
		macro.Drag: no("a recording cannot drag"), macro.Upload: no("a recording holds no files"), macro.Dialog: no("a recording cannot answer a dialog"),
		macro.Type: (*recording).typeText, macro.Select: (*recording).choose, macro.Keypress: (*recording).press, macro.Scroll: (*recording).scroll,
		// A recording's own click would turn the box either way.
		macro.Check: func(r *recording, s macro.Step) {
			on := must(macro.ParseYesNo(r.fill(cmp.Or(s.Value, "yes"))))
			r.until(s, r.onlyElement(s.Target, anyOne, fmt.Sprintf(`%s === %t || (e.click(), true)`, isOn, on)))
		},
		macro.Wait: func(r *recording, s macro.Step) {
			const longest = longestTimeout - 5000
			for left := must(macro.ParseCount(r.fill(s.Value))); left > 0 && !r.isFull(); left -= longest {
				r.until(macro.Step{Options: macro.Options{TimeoutMs: longestTimeout}}, fmt.Sprintf("new Promise(done => setTimeout(done, %d, true))", min(left, longest)))
			}
		},
		macro.WaitFor: func(r *recording, s macro.Step) {
			s.Value = when(s.Value == "hidden", string(macro.AssertNotExists))
			r.assert(s)
		},
		macro.Assert: (*recording).assert,
		macro.Pause:  no("a recording cannot wait for a person"), macro.Prompt: no("a recording cannot ask a person"),

		macro.Extract: (*recording).extract, macro.ExtractList: (*recording).extract, macro.ExtractTable: (*recording).extract,
		macro.SetVar: func(r *recording, s macro.Step) {
			fill := map[bool]func(string) (any, error){false: r.Value, true: r.FillJSON}[s.Options.JSON]
			r.set(s.Stores(), must(fill(r.known(s.Value))))
		},
		macro.RunJS:      (*recording).runScript,
		macro.Screenshot: func(r *recording, _ macro.Step) { r.note(r.place, false, "a recording takes no screenshot") },
		macro.Download:   clicking("click", ""),
		macro.Clipboard:  no("a recording has no clipboard"), macro.Webhook: no("a recording makes no requests of its own"),
		macro.Request: no("a recording makes no requests of its own"), macro.Mock: no("a recording cannot answer requests"),
		macro.Viewport: func(r *recording, s macro.Step) {
			size, d := must(macro.ParseSize(r.fill(s.Value))), must(macro.ParseDevice(s.Options.Device))
			r.emit(s, recorded{Type: "setViewport", more: fields{
				"width": size.Width, "height": size.Height, "deviceScaleFactor": cmp.Or(d.Ratio, 1), "isMobile": d.Mobile, "hasTouch": d.Touch, "isLandscape": d.Landscape,
			}})
		},
		macro.AIDecide: no("a recording asks no model"),
		macro.MailWait: noMail, macro.MailRead: noMail, macro.MailOTP: noMail, macro.MailLink: noMail, macro.MailText: noMail,

		macro.If: nothing, macro.Else: nothing, macro.EndIf: nothing, macro.Loop: nothing, macro.While: nothing, macro.ForEach: nothing,
		macro.EndLoop: nothing, macro.Break: nothing, macro.Comment: nothing, macro.Call: (*recording).callRoutine,
	}
	maps.Copy(rules, importedRecorderRules())
	return rules
}

const isOn = `(e.checked ?? e.ariaChecked === "true")`

func (r *recording) navigate(s macro.Step) {
	address := must(r.FillURL(r.known(s.Value)))
	if first, _, _ := strings.Cut(address, "/"); r.baseURL != "" && !strings.Contains(first, ":") {
		address = must(must(url.Parse(r.baseURL)).Parse(address)).String()
	}
	r.frame = nil
	r.emit(s, recorded{Type: "navigate", more: fields{"url": address}})
}

func (r *recording) moveAmongTabs(s macro.Step) {
	r.frame = nil
	switch address, isByURL := strings.CutPrefix(s.Options.Which, "urlEquals:"); {
	case s.Value == "close":
		r.emit(s, recorded{Type: "close"})
		r.tab = ""
	case s.Options.Which == "index:0":
		r.tab = ""
	case isByURL:
		r.tab = r.fill(address)
	default:
		refuse("a recording knows a tab by its URL, which the macro does not say")
	}
}

func (r *recording) runScript(s macro.Step) {
	r.until(s, r.scripted(s.Value)+".then(() => true)")
	r.forget(s.Stores(), "a recording keeps nothing that a script returns")
}

func (r *recording) enterFrame(s macro.Step) {
	if s.Value == "parent" {
		r.frame = r.frame[:max(0, len(r.frame)-1)]
		return
	} else if s.Target == nil {
		r.frame = nil
		return
	}
	t := r.filled(s.Target)
	if t.Nth == nil || t.Within != nil || t.HasText != "" || !slices.Contains([]string{"iframe", "iframe, frame", "frame, iframe"}, t.Locators[0].Value) {
		refuse("a recording finds a frame by its number, not by a selector")
	}
	r.frame = append(slices.Clip(r.frame), *t.Nth)
}

// holding has keys down while write adds its steps.
func (r *recording) holding(keys []string, write func()) {
	for _, key := range keys {
		r.emit(macro.Step{}, recorded{Type: "keyDown", more: fields{"key": key}})
	}
	write()
	for _, key := range slices.Backward(keys) {
		r.emit(macro.Step{}, recorded{Type: "keyUp", more: fields{"key": key}})
	}
}

func clicking(kind, button string) recorderRule {
	return func(r *recording, s macro.Step) {
		step := recorded{Type: kind, Selectors: r.selectors(s.Target)}
		if kind != "hover" {
			// The format needs an offset, and the element's size is not known. This one is clear of a round corner.
			step.more = fields{"offsetX": 6, "offsetY": 6}
		}
		if at := must(macro.ParseOffset(s.Options.Offset)); at != nil && kind == "hover" {
			refuse("a recording hovers only over the middle of an element")
		} else if at != nil {
			step.more = fields{"offsetX": at.X, "offsetY": at.Y}
		}
		if s.Options.HoldMs > 0 {
			step.more["duration"] = s.Options.HoldMs
		}
		if button := cmp.Or(s.Options.Button, button, "left"); button != "left" {
			step.more["button"] = rule(map[string]string{"middle": "auxiliary", "right": "secondary", "back": "back", "forward": "forward"}, button)
		}
		r.holding(modifiersOf(must(macro.ParseModifiers(s.Options.Modifiers))), func() { r.emit(s, step) })
	}
}

func (r *recording) typeText(s macro.Step) {
	text := r.fill(s.Value)
	if (s.Options.Clear == nil || *s.Options.Clear) && !s.Options.AtCaret {
		r.emit(s, recorded{Type: "change", Selectors: r.selectors(s.Target), more: fields{"value": text}})
	} else {
		r.until(s, r.onlyElement(s.Target, one, "("+focusing(s)+`, document.execCommand("insertText", false, `+asJSON(text)+`), true)`))
	}
	if s.Options.PressEnter {
		r.holding([]string{"Enter"}, func() {})
	}
}

// focusing gives an expression that puts the caret at the end of e or, with atCaret, leaves it if e has the focus.
func focusing(s macro.Step) string {
	return when(s.Options.AtCaret, `e.matches(":focus") || `) + `(e.focus(), getSelection().modify("move", "forward", "documentboundary"))`
}

// choose cannot be a change step, which needs the option's value where a macro may give its text.
func (r *recording) choose(s macro.Step) {
	value := must(r.Value(r.known(s.Value)))
	items, isList := value.([]any)
	if !isList {
		items = []any{value}
	}
	find := "options.find(o => o.label === x) ?? options.find(o => o.value === x)"
	switch o := s.Options; {
	case o.By == "value" && o.Mode == "" && len(items) == 1:
		r.emit(s, recorded{Type: "change", Selectors: r.selectors(s.Target), more: fields{"value": macro.Text(items[0])}})
		return
	case o.By == "pattern":
		find = "options.find(o => " + finding{Assertion: must(r.FillAssertion(macro.Assertion{Kind: macro.AssertTextMatches, Arg: s.Value}))}.compare("[o.label]") + ")"
	case o.By != "":
		find = "options.find(o => String(o." + o.By + ") === x)"
	}
	r.until(s, r.onlyElement(s.Target, one, `{ const options = [...e.options], chosen = `+asJSON(each(items, macro.Text))+
		`.map(x => `+find+`); if (!chosen.every(Boolean)) return false; `+
		when(s.Options.Mode == "", "e.selectedIndex = -1; ")+fmt.Sprintf("chosen.forEach(o => { o.selected = %t; }); ", s.Options.Mode != "remove")+
		`return ["input", "change"].every(type => e.dispatchEvent(new Event(type, { bubbles: true }))); }`))
}

func (r *recording) press(s macro.Step) {
	key := must(macro.ParseKey(r.fill(s.Value)))
	if s.Target != nil {
		r.until(s, r.onlyElement(s.Target, one, "("+cmp.Or(when(s.Options.AtCaret, focusing(s)), "e.focus()")+", true)"))
	}
	r.holding(append(modifiersOf(key), strings.Replace(keyName(key), "Space", " ", 1)), func() {})
}

func (r *recording) scroll(s macro.Step) {
	how := strings.ToLower(strings.TrimSpace(r.fill(s.Value)))
	if y, isEnd := map[string]float64{"top": 0, "bottom": 10_000_000}[how]; isEnd {
		r.scrollTo(s, 0, y)
	} else if how == "" {
		r.until(s, r.onlyElement(s.Target, one, "(e.scrollIntoView(), true)"))
	} else if by := fmt.Sprintf("scrollBy(0, %d), true)", must(strconv.Atoi(how))); s.Target == nil {
		r.until(s, "("+by)
	} else {
		r.until(s, r.onlyElement(s.Target, one, "(e."+by))
	}
}

func (r *recording) scrollTo(s macro.Step, x, y float64) {
	step := recorded{Type: "scroll", more: fields{"x": x, "y": y}}
	if s.Target != nil {
		step.Selectors = r.selectors(s.Target)
	}
	r.emit(s, step)
}

// extract fails only the steps that read what it stores.
func (r *recording) extract(s macro.Step) {
	r.emit(s, recorded{Type: "waitForElement", Selectors: r.selectors(s.Target)})
	r.note(r.place, false, "a recording stores nothing, so it only waits for the element")
	r.forget(s.Stores(), "a recording cannot read it from the page")
}

// scripted gives an expression that runs the body of a function with the variables.
func (r *recording) scripted(code string) string {
	return "(async vars => {\n" + code + "\n})(" + r.varsFor(code) + ")"
}

func (r *recording) varsFor(code string) string {
	vars := macro.Vars{}
	for name, value := range r.Vars {
		if r.unknown[name] == "" && strings.Contains(code, "vars") {
			vars[name] = value
		}
	}
	for _, name := range slices.Sorted(maps.Keys(r.unknown)) {
		if why := r.unknown[name]; why != "" && strings.Contains(code, "vars") && strings.Contains(code, name) {
			refuse("the script may read {{%.60s}}, which has no value: %s", name, why)
		}
	}
	return asJSON(vars)
}
