package page

import (
	"runtime"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/chromedp/cdproto/input"

	"rote/internal/cdp"
	"rote/internal/macro"
)

// Modifiers are the keys that are held during a click or a key press.
type Modifiers struct{ Alt, Ctrl, Meta, Shift bool }

// Held gives the modifiers of a key.
func Held(key macro.Key) Modifiers { return Modifiers{key.Alt, key.Ctrl, key.Meta, key.Shift} }

func (m Modifiers) bits() (bits int64) {
	for i, held := range []bool{m.Alt, m.Ctrl, m.Meta, m.Shift} {
		if held {
			bits |= 1 << i
		}
	}
	return bits
}

// keyCap is a key of a US keyboard.
type keyCap struct {
	code    string
	keyCode int64
	// shifted is what the key gives with Shift; needsShift marks the entry of that character.
	shifted    string
	needsShift bool
}

var keyCaps = func() map[string]keyCap {
	caps := map[string]keyCap{
		" ": {code: "Space", keyCode: 32}, "Shift": {code: "ShiftLeft", keyCode: 16}, "Control": {code: "ControlLeft", keyCode: 17},
		"Alt": {code: "AltLeft", keyCode: 18}, "Meta": {code: "MetaLeft", keyCode: 91},
	}
	for name, keyCode := range map[string]int64{
		"Backspace": 8, "Tab": 9, "Enter": 13, "Escape": 27, "PageUp": 33, "PageDown": 34, "End": 35, "Home": 36,
		"ArrowLeft": 37, "ArrowUp": 38, "ArrowRight": 39, "ArrowDown": 40, "Insert": 45, "Delete": 46, "ContextMenu": 93,
	} {
		caps[name] = keyCap{code: name, keyCode: keyCode}
	}
	for n := 1; n <= 12; n++ {
		caps["F"+strconv.Itoa(n)] = keyCap{code: "F" + strconv.Itoa(n), keyCode: int64(111 + n)}
	}
	pair := func(plain, shifted rune, code string, keyCode rune) {
		caps[string(plain)] = keyCap{code: code, keyCode: int64(keyCode), shifted: string(shifted)}
		caps[string(shifted)] = keyCap{code: code, keyCode: int64(keyCode), needsShift: true}
	}
	for letter := 'A'; letter <= 'Z'; letter++ {
		pair(unicode.ToLower(letter), letter, "Key"+string(letter), letter)
	}
	for n, shifted := range ")!@#$%^&*(" {
		digit := '0' + rune(n)
		pair(digit, shifted, "Digit"+string(digit), digit)
	}
	pair(';', ':', "Semicolon", 186)
	pair('=', '+', "Equal", 187)
	pair(',', '<', "Comma", 188)
	pair('-', '_', "Minus", 189)
	pair('.', '>', "Period", 190)
	pair('/', '?', "Slash", 191)
	pair('`', '~', "Backquote", 192)
	pair('[', '{', "BracketLeft", 219)
	pair('\\', '|', "Backslash", 220)
	pair(']', '}', "BracketRight", 221)
	pair('\'', '"', "Quote", 222)
	return caps
}()

// macCommands are the editing commands that macOS, and not the page, makes of a shortcut.
var macCommands = map[string]string{"a": "selectAll", "c": "copy", "v": "paste", "x": "cut", "z": "undo", "Z": "redo"}

// pressKey sends a key, between the presses and releases of its modifiers, and gives the last event's reply.
func pressKey(s *cdp.Session, key macro.Key) cdp.Reply[cdp.Empty] {
	name := key.Name
	isShortcut := key.Ctrl || key.Alt || key.Meta
	// "Ctrl+A" means the A key, not a capital.
	if isShortcut && utf8.RuneCountInString(name) == 1 {
		name = strings.ToLower(name)
	}
	if key.Shift && keyCaps[name].shifted != "" {
		name = keyCaps[name].shifted
	}
	var held Modifiers
	modifiers := []struct {
		name   string
		wanted bool
		state  *bool
	}{{"Control", key.Ctrl, &held.Ctrl}, {"Alt", key.Alt, &held.Alt}, {"Meta", key.Meta, &held.Meta}, {"Shift", key.Shift, &held.Shift}}
	for _, m := range modifiers {
		if *m.state = m.wanted; m.wanted {
			sendKey(s, keyEvent("rawKeyDown", m.name, held))
		}
	}
	sendKey(s, downEvent(name, held))
	last := sendKey(s, keyEvent("keyUp", name, held))
	for _, m := range modifiers {
		if *m.state = false; m.wanted {
			last = sendKey(s, keyEvent("keyUp", m.name, held))
		}
	}
	return last
}

func downEvent(name string, held Modifiers) input.DispatchKeyEventParams {
	down := keyEvent("rawKeyDown", name, held)
	switch {
	case (held.Ctrl || held.Alt || held.Meta) && name != "Enter":
		if command := macCommands[name]; command != "" && !held.Alt && runtime.GOOS == "darwin" {
			down.Commands = []string{command}
		}
	case name == "Enter":
		down.Type, down.Text = "keyDown", "\r"
	case utf8.RuneCountInString(name) == 1:
		down.Type, down.Text = "keyDown", name
	}
	return down
}

// command has the editor do something, by a key that means nothing to the page.
func command(s *cdp.Session, name string) cdp.Reply[cdp.Empty] {
	sendKey(s, input.DispatchKeyEventParams{Type: "rawKeyDown", Key: "Unidentified", Commands: []string{name}})
	return sendKey(s, input.DispatchKeyEventParams{Type: "keyUp", Key: "Unidentified"})
}

func keyEvent(kind input.DispatchKeyEventType, name string, held Modifiers) input.DispatchKeyEventParams {
	held.Shift = held.Shift || keyCaps[name].needsShift
	return input.DispatchKeyEventParams{
		Type: kind, Key: name, Code: keyCaps[name].code, WindowsVirtualKeyCode: keyCaps[name].keyCode, Modifiers: held.bits(),
	}
}

func sendKey(s *cdp.Session, event input.DispatchKeyEventParams) cdp.Reply[cdp.Empty] {
	return cdp.Send(s, input.DispatchKeyEvent, event)
}
