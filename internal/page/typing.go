package page

import (
	"cmp"
	"context"
	"strings"
	"sync"
	"unicode"

	"github.com/chromedp/cdproto/input"

	"rote/internal/cdp"
	"rote/internal/fault"
	"rote/internal/macro"
	"rote/internal/teach"
	"rote/internal/vault"
)

// maxKeyedChars is the longest text that is typed key by key. A longer one is put in whole, as if pasted.
const maxKeyedChars = 500

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// Typing says what to type, and how.
type Typing struct {
	Text string
	// Sealed takes the place of Text where there is a saved secret in it.
	Sealed macro.Sealed
	Caret  Caret
	// Enter is pressed after the text.
	Enter bool
	// Step names the step that types, by which a run knows the field again in its later rows.
	Step string

	secrets map[string]vault.Secret
}

// field is what the page says of a field that has the focus and is ready for keys.
type field struct{ OneLine, Plain, Empty, Secret bool }

// fit gives text as the field can take it.
func (f field) fit(text string) string {
	if text = lineEnds.Replace(text); f.OneLine {
		return strings.ReplaceAll(text, "\n", " ")
	}
	return text
}

// Type enters text into a field as a keyboard would.
func (p *Page) Type(ctx context.Context, q Query, what Typing) (err error) {
	if what.Sealed != nil {
		if what.secrets, err = secretsOf(p.driver.ownVault(), what.Sealed); err != nil {
			return err
		}
		// The search for the field goes through documents of any origin, so it carries only the names.
		what.Text = what.Sealed.String()
	}
	tries := 0
	return p.pursue(ctx, q, func(o *op) error { return o.typeInto(q.quarry(), what, &tries) })
}

// typeInto is one try. doubtful counts the tries of which part may have reached the page.
func (o *op) typeInto(q quarry, what Typing, doubtful *int) error {
	found, err := o.look(q, want{Kind: wantType, Text: &what.Text, Caret: cmp.Or(what.Caret, Replace), Now: o.mayTypeNow(q, what)})
	if err != nil {
		return err
	}
	if found.Entered != nil {
		return o.reviewEntered(q, found, what, doubtful)
	}
	w := found.world
	disarm := sync.OnceValue(func() invocation { return w.send("disarm") })
	var unsealed string
	if what.Sealed != nil {
		if unsealed, err = o.unseal(w, what); err != nil {
			disarm()
			return err
		}
	}
	o.inputs++
	if found.Done {
		o.warn(valueOf[string](found))
		if what.Enter {
			return o.pressIn(w, macro.Key{Name: "Enter"})
		}
		return o.conclude(w)
	}
	f, difference, sentAny := valueOf[field](found), "", true
	if what.Sealed != nil {
		difference, err = o.enterSecret(w, f, unsealed)
	} else {
		if f.Secret {
			o.tab.secrets.add(what.Text)
		}
		difference, sentAny, err = o.enter(q, found, what, disarm)
	}
	if err != nil && !isSetback(err) {
		disarm()
		if fault.Is(err, fault.DialogOpen) {
			o.warn("a dialog interrupted the typing, so the text may not be whole")
		}
		return err
	}
	cutOff := err != nil
	if what.Enter && !cutOff && o.signalOf(w) != inputMissed {
		sentAny = true
		if _, err := await(o, pressKey(w.session, macro.Key{Name: "Enter"})); err != nil && !isSetback(err) {
			disarm()
			return err
		}
	}
	v, err := o.verdictOf(w, disarm())
	switch {
	case err != nil:
		return err
	case cutOff && v.Outcome == inputHit:
		return fault.New(fault.ElementNotInteractable, "the page was replaced in the middle of the text; look at it before you retry")
	case v.Outcome == inputHit || !sentAny:
		o.warn(difference)
		return o.follow(w)
	}
	return missedKeys(v, what, doubtful)
}

// missedKeys gives a setback if it is safe to type again.
func missedKeys(v verdict, what Typing, doubtful *int) error {
	seen := cmp.Or(v.Seen, "the page did not get the keys")
	if v.Partly || v.Outcome == inputUnseen {
		// Typing again replaces what a try has left, but would add to it in any other mode.
		if *doubtful++; *doubtful == maxDoubtfulTries || cmp.Or(what.Caret, Replace) != Replace || (what.Enter && !v.Partly) {
			return fault.New(fault.ElementNotInteractable, "gave up typing: %s. Part of the text may be in the field, so look at it before you retry", seen)
		}
	}
	return &setback{status: blocked, seen: seen}
}

func (o *op) signalOf(w *world) outcome { return read(o.tab, func() outcome { return w.signal }) }

// enter sends the text, and says how what the field then holds differs from it. It gives a setback if the
// document went before the last character.
func (o *op) enter(q quarry, found sighting, what Typing, disarm func() invocation) (difference string, sentAny bool, err error) {
	w, f := found.world, valueOf[field](found)
	text := f.fit(what.Text)
	characters := []rune(text)
	if len(characters) == 0 && (f.Empty || cmp.Or(what.Caret, Replace) != Replace) {
		return "", false, nil
	}
	if f.Plain && len(characters) > 0 && len(characters) <= maxKeyedChars {
		if heard, err := o.hearsKeys(w, found.listeners); err != nil {
			return "", true, err
		} else if !heard {
			difference, err := o.typeUnheard(w, keyOf(q, what), text, func() {
				// The page types within one task, so the end of the action can follow at once.
				if !what.Enter {
					disarm()
				}
			})
			return difference, true, err
		}
	}
	for _, send := range keystrokes(w.session, characters, f.Plain) {
		if read(o.tab, func() bool { return w.frame.world != w }) {
			return "", true, errGone
		}
		// Each key is waited for, so that the page's timers run between two keys as they do for a person.
		if _, err := await(o, send()); err != nil && !isSetback(err) {
			return "", true, err
		}
		if o.signalOf(w) == inputMissed {
			return "", true, nil
		}
	}
	if difference, err = call[string](o, w, "typedDifference", text); isSetback(err) {
		err = nil
	}
	return difference, true, err
}

func keystrokes(s *cdp.Session, characters []rune, isPlain bool) (strokes []func() cdp.Reply[cdp.Empty]) {
	key := func(name string) {
		strokes = append(strokes, func() cdp.Reply[cdp.Empty] { return pressKey(s, macro.Key{Name: name}) })
	}
	put := func(text string) {
		strokes = append(strokes, func() cdp.Reply[cdp.Empty] { return cdp.Send(s, input.InsertText, input.InsertTextParams{Text: text}) })
	}
	insert := func(text string) {
		if isPlain {
			put(text)
			return
		}
		// In rich text, an inserted line break leaves the caret before it.
		for i, line := range strings.Split(text, "\n") {
			if i > 0 {
				strokes = append(strokes, func() cdp.Reply[cdp.Empty] { return command(s, "insertParagraph") })
			}
			if line != "" {
				put(line)
			}
		}
	}
	if len(characters) == 0 {
		key("Delete")
	}
	if last := len(characters) - 1; last >= maxKeyedChars {
		insert(string(characters[:last]))
		characters = characters[last:]
	}
	for _, character := range characters {
		// As keys, a tab would leave the field and a line break might send the form.
		if unicode.IsControl(character) {
			insert(string(character))
		} else {
			key(string(character))
		}
	}
	return strokes
}

// Press presses a key in an element or, with no target, wherever the focus is.
func (p *Page) Press(ctx context.Context, q Query, key macro.Key) error {
	p.pressedKey = true
	return p.pursue(ctx, q, func(o *op) error {
		if q.IsEmpty() {
			w, err := o.focusedWorld()
			if err != nil {
				return err
			}
			if o.learning {
				if secret, _ := call[bool](o, w, "hasSecretFocus"); secret {
					o.lesson = &teach.Lesson{Secret: true}
				}
			}
			return o.pressIn(w, key)
		}
		found, err := o.look(q.quarry(), want{Kind: wantFocus, Caret: map[bool]Caret{true: Keep}[q.AtCaret]})
		if err != nil {
			return err
		}
		v, err := o.sendKey(found.world, key)
		if err != nil {
			return err
		}
		if v.Outcome == inputMissed && !v.Partly {
			return &setback{status: blocked, seen: v.Seen}
		}
		if v.Outcome == inputMissed {
			return fault.New(fault.ElementNotInteractable, "the key was not pressed: %s", v.Seen)
		}
		return o.follow(found.world)
	})
}

// pressIn presses a key with no guard.
func (o *op) pressIn(w *world, key macro.Key) error {
	if _, err := call[any](o, w, "arm"); err != nil {
		return err
	}
	if _, err := o.sendKey(w, key); err != nil {
		return err
	}
	return o.follow(w)
}

func (o *op) sendKey(w *world, key macro.Key) (verdict, error) {
	o.markInput()
	o.inputs++
	if _, err := await(o, pressKey(w.session, key)); err != nil && !isSetback(err) {
		w.send("disarm")
		return verdict{}, err
	}
	return o.judge(w)
}
