package page

import (
	"cmp"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

// maxStudiedFields bounds what a run remembers, since a target may name another field in each row.
const maxStudiedFields = 1000

// fieldKey names a field from row to row.
type fieldKey struct{ step, target string }

func keyOf(q quarry, what Typing) fieldKey { return fieldKey{what.Step, q.Target.String()} }

// indifference is what a run has seen of one field: that its page did not touch it, character by character, while
// texts of some length and kinds of character were typed. The next such text need not be typed one by one.
type indifference struct {
	longest int
	kinds   string
	// isRefuted is set for good once the page has changed the text, or moved the focus.
	isRefuted bool
}

// typed is the page's account of typing.
type typed struct {
	// Difference says how what the field holds differs from the text.
	Difference string
	// Untouched is set if the field had the focus, and held just what had been typed, after each edit.
	Untouched bool
}

// entered is the account of typing that the page did as soon as it had found the field.
type entered struct {
	typed
	Verdict verdict
}

// kindOf tells apart what a mask might. Each sign is a kind of its own, as a comma may end a tag.
func kindOf(character rune) rune {
	switch {
	case unicode.IsDigit(character):
		return '0'
	case unicode.IsUpper(character):
		return 'A'
	case unicode.IsLetter(character):
		return 'a'
	}
	return character
}

func (i indifference) covers(text string) bool {
	isNew := func(character rune) bool { return !strings.ContainsRune(i.kinds, kindOf(character)) }
	return !i.isRefuted && utf8.RuneCountInString(text) <= i.longest && !strings.ContainsFunc(text, isNew)
}

func (i indifference) after(text string, untouched bool) indifference {
	i.longest, i.isRefuted = max(i.longest, utf8.RuneCountInString(text)), i.isRefuted || !untouched
	for _, character := range text {
		if kind := kindOf(character); !strings.ContainsRune(i.kinds, kind) {
			i.kinds += string(kind)
		}
	}
	return i
}

func (o *op) study(key fieldKey, text string, untouched bool) {
	if known, isKnown := o.fields[key]; key.step != "" && (isKnown || len(o.fields) < maxStudiedFields) {
		if o.fields == nil {
			o.fields = map[fieldKey]indifference{}
		}
		o.fields[key] = known.after(text, untouched)
	}
}

// typeUnheard types into a page that listens to no key.
func (o *op) typeUnheard(w *world, key fieldKey, text string, meanwhile func()) (difference string, err error) {
	sent := w.sendAsUser("typeUnheard", text, o.fields[key].covers(text))
	meanwhile()
	result, err := resultOf[typed](o, sent)
	o.study(key, text, result.Untouched)
	return result.Difference, err
}

// mayTypeNow reports whether the page may type the text before Go has heard whether it listens to keys this time. It
// did not in earlier rows, and the text can be typed over.
func (o *op) mayTypeNow(q quarry, what Typing) bool {
	isSimple := what.Sealed == nil && !what.Enter && cmp.Or(what.Caret, Replace) == Replace && !strings.Contains(what.Text, "\n")
	return isSimple && what.Text != "" && o.fields[keyOf(q, what)].covers(what.Text)
}

// reviewEntered ends such typing. A page that turns out to listen gets the text again as keys, unless it might then
// send something twice.
func (o *op) reviewEntered(q quarry, found sighting, what Typing, doubtful *int) error {
	t, w, result := o.tab, found.world, found.Entered
	o.inputs++
	o.heed(result.Verdict)
	if _, err := o.hearsKeys(w, found.listeners); err != nil && !isSetback(err) {
		return err
	}
	heard := read(t, func() bool { return w.hearsKeys })
	o.study(keyOf(q, what), what.Text, result.Untouched && !heard)
	if result.Verdict.Outcome != inputHit {
		return missedKeys(result.Verdict, what, doubtful)
	}
	if heard {
		if sent, err := o.hasSent(w, result.Verdict); err != nil && !isSetback(err) {
			return err
		} else if err == nil && !sent {
			return o.typeInto(found.held(), what, doubtful)
		}
		o.warn("the page has begun to listen to keys, and sent something when it got this text without them")
	}
	o.warn(result.Difference)
	return o.follow(w)
}

// hasSent reports whether input has made a document store something or leave, at once or from a timer.
func (o *op) hasSent(w *world, v verdict) (bool, error) {
	t := o.tab
	var patience time.Duration
	if v.Deferred {
		patience = deferredGrace
	}
	return o.until(patience, func() bool {
		return len(t.traffic.writes) > 0 || w.frame.world != w || w.frame.isNavigating() || t.main.isNavigating()
	})
}
