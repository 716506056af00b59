package convert

import (
	"slices"

	"rote/internal/macro"
)

// The sources deal with a dialog after the command that raises it. Rote must know the answer before, so a dialog step
// goes in front of that command, and an assertion that the dialog came takes the old place.

// dialogs follows the dialogs of one macro.
type dialogs struct {
	// actor is the index of the latest step that may raise a dialog, or -1 if a block has begun or ended since.
	actor int
	// announced holds the dialogs that a command has answered ahead, and none has met yet.
	announced []*dialog
	// open is the dialog that has been asserted, and that a command may yet answer.
	open *dialog
}

type dialog struct {
	kind string
	// step is the index of its dialog step.
	step int
}

// announcing handles a command that answers the next dialog.
func announcing(kind, answer string) handler {
	return func(t *translator, c *command) {
		step := macro.Step{Type: macro.Dialog, Value: answer}
		if kind == "prompt" && answer == "accept" {
			step.Options.Text = t.text(c.target).template()
		}
		if t.refusal != "" {
			return
		}
		// Those from before the last action have had their dialog, or never will.
		t.announced = slices.DeleteFunc(t.announced, func(d *dialog) bool { return d.step < t.actor })
		t.announced = append(t.announced, &dialog{kind, len(t.Steps)})
		t.add(step)
	}
}

// meet gives the dialog that the page shows now, and asserts that it came.
func (t *translator) meet(kind string) *dialog {
	defer t.emit(macro.Step{Type: macro.Assert, Value: string(macro.AssertDialogAnswered)})
	if at := slices.IndexFunc(t.announced, func(d *dialog) bool { return d.kind == kind }); at >= 0 {
		d := t.announced[at]
		t.announced = t.announced[at+1:]
		return d
	}
	at := t.actor
	if at < 0 {
		at = len(t.Steps)
		t.note(Differs, "the command that raises the dialog is not in the same block, so it is caught only if it comes late; move the dialog step before that command")
	} else if len(t.announced) > 0 && t.announced[0].step+len(t.announced) == at {
		at = t.announced[0].step
	}
	if t.put(macro.Step{Type: macro.Dialog, Value: "accept"}); t.isFull() {
		return &dialog{kind, len(t.Steps)}
	}
	last := len(t.Steps) - 1
	t.Steps = slices.Insert(t.Steps[:last:last+1], at, t.Steps[last])
	for _, d := range t.announced {
		if d.step >= at {
			d.step++
		}
	}
	if t.actor >= 0 {
		t.actor++
	}
	return &dialog{kind, at}
}

// change alters a dialog's step, unless that would not be valid.
func (t *translator) change(d *dialog, alter func(*macro.Step)) {
	if d.step >= len(t.Steps) || t.Steps[d.step].Type != macro.Dialog {
		return
	}
	step := t.Steps[d.step]
	alter(&step)
	if err := step.Check(); err != nil {
		// What was to be checked or answered is not known, so nothing is agreed to.
		t.Steps[d.step].Value = "dismiss"
		t.refuse("%v", err)
		return
	}
	if text, _ := macro.Literal(step.Options.Text); text != "" && soundsSecret(step.Options.Expect) {
		t.password()
	}
	t.out.bytes += len(step.Options.Expect) + len(step.Options.Text)
	t.Steps[d.step] = step
}

// expecting handles a command that asserts a dialog's message.
func expecting(kind string) handler {
	return func(t *translator, c *command) {
		if expect := t.equalling("text", t.text(c.target), false); t.refusal == "" {
			t.open = t.meet(kind)
			t.change(t.open, func(step *macro.Step) { step.Options.Expect = expect })
		}
	}
}

// answering handles a command that answers the dialog that is open.
func answering(kind, answer string) handler {
	return func(t *translator, c *command) {
		text := ""
		if kind == "prompt" && answer == "accept" {
			text = t.text(c.target).template()
		}
		d := t.open
		if t.open = nil; t.refusal != "" {
			return
		} else if d == nil {
			d = t.meet(kind)
		}
		t.change(d, func(step *macro.Step) { step.Value, step.Options.Text = answer, text })
	}
}
