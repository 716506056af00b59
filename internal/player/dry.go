package player

import (
	"slices"
	"strings"

	"rote/internal/fault"
	"rote/internal/macro"
	"rote/internal/page"
)

// DryRun is the code with which the row of a dry run ends.
const DryRun fault.Code = "DRY_RUN"

var (
	errWouldSubmit     = fault.New(DryRun, "the dry run stopped here, before anything was submitted")
	errNothingToSubmit = fault.New(DryRun, "the dry run came to no step that would submit")

	filling = []macro.StepType{macro.Type, macro.Select, macro.Check, macro.Upload}
	// fieldRoles are those of the elements on which a click is a part of filling a form.
	fieldRoles = []string{
		"textbox", "searchbox", "spinbutton", "slider", "combobox", "listbox", "option", "checkbox", "radio", "switch", "tab",
		"menuitemcheckbox", "menuitemradio", "treeitem",
	}
	movingKeys = []string{"tab", "shift+tab", "escape", "arrowup", "arrowdown", "arrowleft", "arrowright", "home", "end", "backspace"}
)

func (r *row) isDry() bool { return r.IsDry && r.part.Section == macro.Main }

func fills(step macro.Step) bool { return slices.Contains(filling, step.Type) }

// stopShort gives errWouldSubmit for a step that a dry run must not take. In doubt, that is any.
func (f *flow) stopShort(step macro.Step, q page.Query) error {
	if !step.MaySend() {
		f.hasFilled = f.hasFilled || fills(step)
		return nil
	}
	if step.Type == macro.Type {
		step.Options.PressEnter = false
		if err := f.typeText(step, q); err != nil {
			return err
		}
		return errWouldSubmit
	}
	var element page.Element
	if q.Target != nil && !fills(step) {
		var err error
		// A dry run should show that the last element is there too.
		if element, err = f.Page.Resolve(f.ctx, q); err != nil {
			return err
		}
	}
	isSafe := false
	switch step.Type {
	case macro.Select, macro.Check, macro.Upload:
		isSafe, f.hasFilled = true, true
	case macro.Keypress:
		isSafe = slices.Contains(movingKeys, strings.ToLower(strings.TrimSpace(step.Value)))
	case macro.KeyDown, macro.KeyUp:
		isSafe = isHarmlessKey(step)
	case macro.Click, macro.DblClick, macro.RightClick:
		opensForm := !f.hasFilled && f.comesTo(fills)
		isSafe = (opensForm || slices.Contains(fieldRoles, element.Role)) && !step.IsRisky() && !macro.SoundsRisky(element.Name)
	}
	if !isSafe || !f.comesTo(macro.Step.MaySend) {
		return errWouldSubmit
	}
	return nil
}

// comesTo reports whether such a step stands after the current one, or in a macro that is called there.
func (f *flow) comesTo(fits func(macro.Step) bool) bool {
	seen := map[*macro.Macro]bool{}
	var holds func(macro.Step) bool
	holds = func(step macro.Step) bool {
		if step.Type != macro.Call {
			return fits(step)
		}
		callee := f.Callees[strings.TrimSpace(step.Value)]
		wasSeen := seen[callee]
		seen[callee] = true
		return !wasSeen && slices.ContainsFunc(callee.Steps, holds)
	}
	for outer := f; outer != nil; outer = outer.caller {
		if slices.ContainsFunc(outer.macro.Steps[outer.at+1:], holds) {
			return true
		}
	}
	return false
}
