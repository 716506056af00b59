package convert

import (
	"slices"
	"strings"

	"rote/internal/macro"
)

// keysIn gives the start and end of each ${KEY_…} in a literal and, if they count as keys, of each line break.
func keysIn(part piece, withBreaks bool, most int) (found [][2]int) {
	const start, longest = "${KEY_", 100
	for i := 0; !part.isVariable && i < len(part.text) && len(found) < most; i++ {
		switch rest := part.text[i:min(len(part.text), i+longest)]; {
		case rest[0] == '\n' && withBreaks:
			found = append(found, [2]int{i, i + 1})
		case rest[0] == '$' && strings.EqualFold(rest[:min(len(rest), len(start))], start) && strings.Contains(rest, "}"):
			end := i + strings.IndexByte(rest, '}')
			found, i = append(found, [2]int{i, end + 1}), end
		}
	}
	return found
}

var modifierNames = [...]string{"Ctrl", "Alt", "Shift", "Meta"}

// keyName gives Rote's name for what follows KEY_, or "".
func keyName(word string) string {
	name := strings.ReplaceAll(word, "_", "")
	for _, pair := range [...][2]string{
		{"BKSP", "Backspace"}, {"CONTROL", "Ctrl"}, {"CTRL", "Ctrl"}, {"ALT", "Alt"}, {"SHIFT", "Shift"}, {"COMMAND", "Meta"}, {"CMD", "Meta"}, {"WIN", "Meta"}, {"META", "Meta"},
		{"SEMICOLON", ";"}, {"EQUALS", "="}, {"MULTIPLY", "*"}, {"ADD", "+"}, {"SEPARATOR", ","}, {"SUBTRACT", "-"}, {"DECIMAL", "."}, {"DIVIDE", "/"}, {"SPACE", "Space"},
	} {
		if pair[0] == name {
			return pair[1]
		}
	}
	key, err := macro.ParseKey(strings.ToLower(strings.TrimPrefix(strings.TrimPrefix(name, "NUMPAD"), "NUM")))
	if err != nil {
		return ""
	}
	return key.Name
}

// keyboard turns text with key names in it into steps.
type keyboard struct {
	*translator
	steps []macro.Step
	// field takes the first step. Those after it go wherever the focus then is.
	field *macro.Target
	// held holds the modifiers that are down. In WebDriver, one stays down until it is sent again.
	held []string
}

func (k *keyboard) press(name string, with []string) {
	step := macro.Step{Type: macro.Keypress, Target: k.field, Value: strings.Join(append(slices.Clone(with), name), "+")}
	step.Options.AtCaret = k.field != nil
	k.steps, k.field = append(k.steps, step), nil
}

func (k *keyboard) enterText(p phrase, replaces bool) {
	const mostHeld = 100
	text, isConstant := p.constant()
	switch {
	case len(p) == 0 && !replaces:
	case len(k.held) == 0:
		field := k.field
		if field == nil {
			field = &macro.Target{Locators: []macro.Locator{{Kind: macro.ByCSS, Value: ":focus"}}, First: true}
		}
		k.steps, k.field = append(k.steps, macro.Step{Type: macro.Type, Target: field, Value: p.template(), Options: macro.Options{AnyField: true, AtCaret: !replaces}}), nil
	case !isConstant || len(text) > mostHeld:
		k.refuse("it holds a modifier down over a variable or a long text")
	default:
		for _, character := range text {
			k.press(strings.Replace(string(character), " ", "Space", 1), k.held)
		}
	}
}

func (k *keyboard) enterKeys(chord string) {
	var with []string
	words := strings.Split(strings.ToUpper(chord), "+")
	for i, word := range words {
		name := keyName(strings.TrimPrefix(word, "KEY_"))
		isModifier := slices.Contains(modifierNames[:], name)
		switch {
		case word == "KEY_NULL":
			k.held = nil
		case name == "":
			k.refuse("Rote has no key %s", quote(word))
		case isModifier && i < len(words)-1:
			with = append(with, name)
		case !isModifier || k.vision != nil:
			k.press(name, slices.Concat(k.held, with))
		case slices.Contains(k.held, name):
			k.held = slices.DeleteFunc(k.held, func(other string) bool { return other == name })
		default:
			k.held = append(k.held, name)
		}
	}
}

func (t *translator) typeText(c *command) { t.keys(c, true) }

func (t *translator) sendKeys(c *command) { t.keys(c, false) }

// keys makes the steps of type, which replaces a field's text, or of sendKeys.
func (t *translator) keys(c *command, replaces bool) {
	const mostKeys = 500
	p := t.text(c.value)
	if t.vision != nil && replaces {
		p = t.untrimmed(c.value)
	}
	if strings.HasPrefix(p.head(), "__KANTU_ENCRYPTED__") || strings.HasPrefix(p.head(), "__RPA_ENCRYPTED__") {
		t.refuse("its text is encrypted with UI.Vision's master password; save it with `rote secret set`, and type {{secret.NAME}}")
	}
	k := &keyboard{translator: t, field: t.actedOn(c.target, c.others)}
	var run phrase
	keys := 0
	for _, part := range p {
		from, found := 0, keysIn(part, !replaces, mostKeys+1)
		for _, match := range found {
			k.enterText(run.plus(part.text[from:match[0]]), replaces && len(k.steps) == 0)
			if run, from = nil, match[1]; part.text[match[0]] == '\n' {
				k.press("Enter", k.held)
			} else {
				k.enterKeys(part.text[match[0]+2 : match[1]-1])
			}
		}
		run = run.join(phrase{{part.text[from:], part.isVariable}})
		if keys += len(found); keys > mostKeys {
			t.refuse("it holds more than %d keys", mostKeys)
			return
		}
	}
	if k.enterText(run, replaces && len(k.steps) == 0); len(k.steps) == 0 {
		k.steps = append(k.steps, macro.Step{Type: macro.WaitFor, Target: k.field})
	}
	if t.refusal == "" && soundsSecret(append([]string{c.target, c.comment}, c.others...)...) && t.isRecorded(p) {
		t.password()
	}
	t.emit(k.steps...)
}

// isRecorded reports whether the file itself has some of the text that is typed.
func (t *translator) isRecorded(p phrase) bool {
	text := t.withConstants(p, func(int, string) bool { return true })
	return slices.ContainsFunc(text, func(part piece) bool {
		size := len(part.text)
		for _, key := range keysIn(part, true, size) {
			size -= key[1] - key[0]
		}
		return !part.isVariable && size > 0
	})
}
