package macro

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Key is one press of a key, with the modifiers that are held meanwhile.
type Key struct {
	// Name is a single character, or a DOM key name such as Enter or ArrowUp.
	Name                   string
	Ctrl, Alt, Shift, Meta bool
}

var keyNames = strings.Fields(`Enter Tab Escape Backspace Delete Insert Home End PageUp PageDown
	ArrowUp ArrowDown ArrowLeft ArrowRight F1 F2 F3 F4 F5 F6 F7 F8 F9 F10 F11 F12 ContextMenu Shift Control Alt Meta`)

// keyWords maps each way to write a key, in lower case, to its name.
var keyWords = func() map[string]string {
	words := map[string]string{
		"ctrl": "Control", "option": "Alt", "cmd": "Meta", "command": "Meta", "win": "Meta", "super": "Meta",
		"esc": "Escape", "return": "Enter", "del": "Delete", "ins": "Insert", "pgup": "PageUp", "pgdn": "PageDown",
		"up": "ArrowUp", "down": "ArrowDown", "left": "ArrowLeft", "right": "ArrowRight", "menu": "ContextMenu",
		"space": " ", "spacebar": " ", "plus": "+", "minus": "-",
	}
	for _, name := range keyNames {
		words[strings.ToLower(name)] = name
	}
	return words
}()

// ParseKey reads a key such as "Enter", "Ctrl+A" or "Ctrl++". Words may be in any case.
func ParseKey(value string) (Key, error) {
	if value == " " {
		return Key{Name: " "}, nil
	}
	var key Key
	held := map[string]*bool{"Control": &key.Ctrl, "Alt": &key.Alt, "Shift": &key.Shift, "Meta": &key.Meta}
	rest := strings.TrimSpace(value)
	for rest != "+" {
		word, after, found := strings.Cut(rest, "+")
		if !found {
			break
		}
		word = strings.TrimSpace(word)
		modifier := held[keyWords[strings.ToLower(word)]]
		if modifier == nil {
			return Key{}, invalid("unknown modifier %s in the key %s%s", quote(word), quote(value), suggest(word, []string{"Ctrl", "Alt", "Shift", "Meta"}))
		}
		*modifier, rest = true, strings.TrimSpace(after)
	}
	first, size := utf8.DecodeRuneInString(rest)
	switch name := keyWords[strings.ToLower(rest)]; {
	case rest == "":
		return Key{}, invalid("%s names no key; write one such as Enter or Ctrl+A", quote(value))
	case name != "":
		key.Name = name
	case size == len(rest) && unicode.IsPrint(first):
		key.Name = rest
	default:
		return Key{}, invalid("unknown key %s (text is entered with a type step)%s", quote(rest), suggest(rest, append([]string{"Space"}, keyNames...)))
	}
	return key, nil
}

// ParseModifiers reads keys that are held, such as "Ctrl+Shift". The Key has no name.
func ParseModifiers(value string) (Key, error) {
	if value == "" {
		return Key{}, nil
	}
	key, err := ParseKey(value + "+x")
	if key.Name = ""; err != nil {
		return key, invalid("the modifiers must be among Ctrl, Alt, Shift and Meta, not %s", quote(value))
	}
	return key, nil
}
