package convert

import (
	"cmp"
	"slices"
	"strings"

	"rote/internal/lazy"
	"rote/internal/macro"
)

// This file makes key presses of a recording's keyDown and keyUp steps.

var keyCode = lazy.Regexp(`^(?:Key([A-Z])|(?:Digit|Numpad)(\d)|(Shift|Control|Alt|Meta)(?:Left|Right)|Numpad(Enter))$`)

// recordedKey gives Rote's name for a key, which a recording may also name by its place on the keyboard.
func recordedKey(key scalar) string {
	if found := keyCode().FindStringSubmatch(string(key)); found != nil {
		return strings.ToLower(found[1]) + found[2] + found[3] + found[4]
	}
	return cmp.Or(map[scalar]string{
		" ": "Space", "\n": "Enter", "\r": "Enter", "\t": "Tab", "OS": "Meta", "Semicolon": ";", "Equal": "=", "Comma": ",", "Minus": "-", "Period": ".", "Slash": "/",
		"Backquote": "`", "BracketLeft": "[", "Backslash": `\`, "BracketRight": "]", "Quote": "'",
		"NumpadAdd": "+", "NumpadSubtract": "-", "NumpadMultiply": "*", "NumpadDivide": "/", "NumpadDecimal": ".",
	}[key], string(key))
}

func isModifier(key string) bool {
	return slices.Contains([]string{"Shift", "Control", "Alt", "Meta"}, key)
}

// isMute is for keys that only shape the text that a change step then gives in full.
func isMute(key string) bool {
	return slices.Contains([]string{"CapsLock", "NumLock", "AltGraph", "Dead", "Process", "Unidentified", "Compose"}, key)
}

func (r *replay) keyStep(kind macro.StepType, key string) {
	if isMute(key) {
		r.add(macro.Step{Type: macro.Comment, Value: r.step.Type + " " + key + ": the text that it shapes is typed as a whole"})
		return
	}
	others := slices.DeleteFunc(slices.Clone(r.held), func(held string) bool { return held == key })
	r.timed(macro.Step{Type: kind, Value: macro.Escape(strings.Join(append(others, key), "+"))})
	r.isFrameStale = true
}

// release finds the keyUp that ends the current keyDown, and reports whether only keys come between the two.
func (r *replay) release(key string) (at int, isAmongKeys bool) {
	const farthest = 200
	isAmongKeys = true
	for at = r.index + 1; at < min(len(r.steps), r.index+farthest); at++ {
		later := r.steps[at]
		isSame := strings.EqualFold(recordedKey(later.Key), key)
		switch {
		case later.Type == "keyUp" && isSame && !r.absorbed[at]:
			return at, isAmongKeys
		case later.Type == "keyDown" && isSame && !isModifier(key):
			return -1, true
		case later.Type != "keyUp" && later.Type != "keyDown":
			isAmongKeys = false
		}
	}
	return -1, true
}

func (r *replay) keyDown() {
	key := recordedKey(r.step.Key)
	at, isAmongKeys := r.release(key)
	switch {
	case isMute(key):
		r.keyStep(macro.KeyDown, key)
	case isModifier(key) && slices.Contains(r.held, key):
		// A key that is held repeats.
	case isModifier(key) && at < 0 && r.index+1 < len(r.steps) && r.steps[r.index+1].Type != "keyDown":
		// The window lost the focus before the release, as with Alt+Tab.
		r.keyStep(macro.Keypress, key)
	case isModifier(key):
		isPartOfPress := isAmongKeys && at > 0 && slices.ContainsFunc(r.steps[r.index:at], func(s recordedStep) bool { return s.Type == "keyDown" && !isModifier(recordedKey(s.Key)) })
		if r.held = append(r.held, key); isPartOfPress {
			r.absorbed[at] = true
		} else {
			r.keyStep(macro.KeyDown, key)
		}
	// A release is missing when the press has left the page, and on macOS while Meta is down.
	case isAmongKeys || len(r.step.AssertedEvents) > 0:
		r.absorbed[at] = true
		r.keyStep(macro.Keypress, key)
	default:
		r.keyStep(macro.KeyDown, key)
	}
}

func (r *replay) keyUp() {
	key := recordedKey(r.step.Key)
	switch {
	case r.absorbed[r.index]:
	// Recorder notes the last key of a text once more, after the change. In a password that would give a letter away.
	case r.index > 0 && r.steps[r.index-1].Type == "change" && len([]rune(key)) == 1 && !r.isDown(key):
		r.add(macro.Step{Type: macro.Comment, Value: "keyUp: typing has let the last key go"})
	default:
		r.keyStep(macro.KeyUp, key)
	}
	r.held = slices.DeleteFunc(r.held, func(held string) bool { return held == key })
}

func (r *replay) isDown(key string) bool {
	recent := r.Steps[max(0, len(r.Steps)-200):]
	return slices.ContainsFunc(recent, func(s macro.Step) bool { return s.Type == macro.KeyDown && s.Value == macro.Escape(key) })
}
