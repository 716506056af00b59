package convert

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"rote/internal/lazy"
	"rote/internal/macro"
)

// This file holds EVENT and EVENTS.

var (
	pointForm = lazy.Regexp(`\(\s*(\d+(?:\.\d+)?)\s*,\s*(\d+(?:\.\d+)?)\s*\)`)
	digits    = lazy.Regexp(`\d+`)
)

func keyOfCode(text string) string {
	switch code, _ := strconv.Atoi(text); {
	case code >= '0' && code <= '9', code >= 'A' && code <= 'Z':
		return strings.ToLower(string(rune(code)))
	case code >= 112 && code <= 123:
		return fmt.Sprint("F", code-111)
	default:
		key := map[int]string{
			8: "Backspace", 9: "Tab", 13: "Enter", 16: "Shift", 17: "Control", 18: "Alt", 27: "Escape", 32: "Space", 33: "PageUp", 34: "PageDown", 35: "End", 36: "Home",
			37: "ArrowLeft", 38: "ArrowUp", 39: "ArrowRight", 40: "ArrowDown", 45: "Insert", 46: "Delete",
		}[code]
		if key == "" {
			cannot("Rote knows no key with the code %d", code)
		}
		return key
	}
}

func (m *iim) event() {
	p := m.params("TYPE", "SELECTOR", "XPATH", "BUTTON", "KEY", "KEYS", "CHAR", "CHARS", "POINT", "POINTS", "MODIFIERS")
	var e tagged
	if p["SELECTOR"]+p["XPATH"] != "" {
		e, _ = m.element(p)
	}
	held := strings.FieldsFunc(unwrapped(p["MODIFIERS"]), func(r rune) bool { return strings.ContainsRune("|,+ ", r) })
	switch kind := strings.ToUpper(unwrapped(p.need("TYPE"))); {
	case strings.HasPrefix(kind, "KEY"):
		m.keyEvent(e, kind, p, held)
	case kind == "MOUSEMOVE" || kind == "MOUSEUP":
		// A point is one of the page, and so one of its root element.
		step, value := map[string]macro.StepType{"MOUSEMOVE": macro.Hover, "MOUSEUP": macro.Mouse}[kind], map[string]string{"MOUSEUP": "up"}[kind]
		points := pointForm().FindAllStringSubmatch(p["POINT"]+p["POINTS"], macro.MaxSteps+1)
		for _, at := range points {
			m.on(tagged{Target: firstOf(macro.ByCSS, literal(":root"))}, step, value, macro.Options{Offset: at[1] + "," + at[2]})
		}
		if points == nil {
			m.on(e, step, value, macro.Options{})
		}
	case kind == "MOUSEDOWN" && cmp.Or(p["BUTTON"], "0") == "0":
		m.on(e, macro.Mouse, "down", macro.Options{})
	case kind == "CLICK" && m.download != nil:
		m.click(e)
	case kind == "CLICK" || kind == "DBLCLICK":
		button, isKnown := map[string]string{"": "", "0": "", "1": "middle", "2": "right"}[p["BUTTON"]]
		if !isKnown || p["POINT"] != "" {
			cannot("a click takes a BUTTON from 0 to 2, and no POINT")
		}
		m.on(e, map[string]macro.StepType{"CLICK": macro.Click, "DBLCLICK": macro.DblClick}[kind], "", macro.Options{Button: button, Modifiers: strings.Join(held, "+")})
	default:
		cannot("Rote has nothing like the event %s with these parameters", quote(kind))
	}
}

func (m *iim) keyEvent(e tagged, kind string, p iimParams, held []string) {
	text := m.value(p["CHAR"] + p["CHARS"])
	if _, isConstant := text.constant(); e.isSecret && len(text) > 0 && m.isEncrypted {
		cannot("iMacros has encrypted this password with a key that only it has; save the password with `rote secret set`, and type {{secret.NAME}} here")
	} else if e.isSecret && len(text) > 0 && isConstant {
		m.password()
	}
	var keys []string
	for _, code := range digits().FindAllString(p["KEY"]+p["KEYS"], macro.MaxSteps+1) {
		keys = append(keys, keyOfCode(code))
	}
	characters, isConstant := text.constant()
	isShortcut := slices.ContainsFunc(held, func(key string) bool { return !strings.EqualFold(key, "shift") })
	if kind == "KEYPRESS" && len(text) > 0 && !isShortcut && e.Target != nil {
		m.on(e, macro.Type, text.template(), macro.Options{AnyField: true, AtCaret: true})
		return
	}
	for _, character := range characters[:min(len(characters), macro.MaxSteps+1)] {
		keys = append(keys, cmp.Or(map[rune]string{' ': "Space"}[character], string(character)))
	}
	step, isKnown := map[string]macro.StepType{"KEYPRESS": macro.Keypress, "KEYDOWN": macro.KeyDown, "KEYUP": macro.KeyUp}[kind]
	if !isKnown || !isConstant || keys == nil {
		cannot("a key event needs a KEY, or a CHAR that is written out")
	}
	for _, key := range keys {
		value := macro.Escape(strings.Join(append(slices.Clip(held), key), "+"))
		switch {
		case step == macro.Keypress || (step == macro.KeyDown && e.Target != nil && !isModifier(key)):
			// Only a whole press can be aimed at an element.
			m.on(e, macro.Keypress, value, macro.Options{AtCaret: e.Target != nil})
		default:
			m.do(macro.Step{Type: step, Value: value})
		}
	}
}
