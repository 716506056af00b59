package export

import (
	"cmp"
	"strconv"
	"strings"

	"rote/internal/macro"
)

// This file holds Playwright's rules for the pointer, the keyboard, tabs, frames and dialogs.

func modifiersOf(key macro.Key) []string {
	return given([]string{when(key.Ctrl, "Control"), when(key.Alt, "Alt"), when(key.Shift, "Shift"), when(key.Meta, "Meta")})
}

func pointing(method, button string) stepRule {
	return func(p *program, s macro.Step) {
		held, button := modifiersOf(must(macro.ParseModifiers(s.Options.Modifiers))), cmp.Or(s.Options.Button, button, "left")
		if button == "back" || button == "forward" {
			refuse("Playwright's mouse has no %s button", button)
		} else if method == "hover" && s.Options.Offset != "" {
			p.await(p.help("pointAt", p.locator(s.Target, one), position(s.Options.Offset)))
			return
		}
		p.act(s, method, options(s,
			when(s.Options.Offset != "", "position: "+position(s.Options.Offset)),
			when(s.Options.HoldMs > 0, "delay: "+strconv.Itoa(s.Options.HoldMs)),
			when(button != "left", "button: "+quoted(button)),
			when(len(held) > 0, "modifiers: ["+strings.Join(each(held, quoted), ", ")+"]"),
		))
	}
}

func (p *program) typeText(s macro.Step) {
	switch o := s.Options; {
	case o.AtCaret:
		p.await(p.help("focusOn", p.locator(s.Target, one)))
		p.await(call("page.keyboard.type", p.text(s.Value)))
	case o.Clear != nil && !*o.Clear:
		p.await(p.help("appendTo", p.locator(s.Target, one), p.text(s.Value)))
	case o.AnyField:
		p.await(p.help("enterInto", p.locator(s.Target, one), p.text(s.Value), when(o.By != "", quoted(o.By))))
	default:
		p.act(s, "fill", p.text(s.Value), options(s))
	}
	if s.Options.PressEnter {
		p.await(`page.keyboard.press("Enter")`)
	}
}

func (p *program) choose(s macro.Step) {
	switch o, chooser := s.Options, p.locator(s.Target, one); {
	case o.By == "pattern":
		p.await(p.help("chooseBy", chooser, `"label"`, p.pattern(s.Value), when(o.Mode != "", quoted(o.Mode))))
	case o.By+o.Mode != "":
		p.await(p.help("chooseBy", chooser, quoted(cmp.Or(o.By, "label or value")), p.value(s.Value), when(o.Mode != "", quoted(o.Mode))))
	default:
		p.await(p.help("chooseIn", chooser, p.value(s.Value)))
	}
}

func (p *program) check(s macro.Step) {
	if text, isLiteral := macro.Literal(cmp.Or(s.Value, "yes")); isLiteral {
		p.act(s, when(!must(macro.ParseYesNo(text)), "un")+"check", options(s))
	} else {
		p.act(s, "setChecked", p.help("isYes", p.value(s.Value)), options(s))
	}
}

func keyName(key macro.Key) string {
	switch {
	case key.Name == " ":
		return "Space"
	case len(key.Name) == 1 && (key.Ctrl || key.Alt || key.Meta):
		return strings.ToLower(key.Name)
	}
	return key.Name
}

func (p *program) key(template string) string {
	text, isLiteral := macro.Literal(template)
	if !isLiteral {
		return p.text(template) + `.replace(/ctrl\+/i, "Control+")`
	}
	key := must(macro.ParseKey(text))
	return quoted(strings.Join(append(modifiersOf(key), keyName(key)), "+"))
}

func (p *program) press(s macro.Step) {
	if s.Target != nil && s.Options.AtCaret {
		p.await(p.help("focusOn", p.locator(s.Target, one)))
	}
	if s.Target == nil || s.Options.AtCaret {
		p.await(call("page.keyboard.press", p.key(s.Value)))
	} else {
		p.act(s, "press", p.key(s.Value), options(s))
	}
}

// box is what a step scrolls.
func (p *program) box(s macro.Step) string {
	if s.Target == nil {
		return p.context() + `.locator(":root")`
	}
	return p.locator(s.Target, one)
}

func (p *program) scroll(s macro.Step) {
	if strings.TrimSpace(s.Value) == "" {
		p.await(p.box(s) + ".scrollIntoViewIfNeeded()")
	} else {
		p.await(p.help("scrollDown", p.box(s), p.text(s.Value)))
	}
}

func movesAmongTabs(s macro.Step) bool { return s.Type == macro.Tab || s.Type == macro.SwitchTo }

func movesAmongFrames(s macro.Step) bool { return s.Type == macro.Frame || s.Type == macro.SwitchTo }

func (p *program) leaveFrame() {
	if p.hasFrames {
		p.line("frame = undefined;")
	}
}

func (p *program) tab(s macro.Step) {
	switch s.Value {
	case "current":
		p.store(s, p.help("handleOf", "page"))
	case "opened":
		p.store(s, p.help("handleOf", "await "+p.help("nextPopup", "page")))
	case "closeOthers":
		p.await(p.help("closeOtherTabs", "page"))
	case "switch":
		p.line("page = await " + p.switchTab(s) + ";")
		p.leaveFrame()
	default:
		next := rule(map[string]string{"waitForNew": "nextPopup", "new": "newTab", "close": "closeTab"}, cmp.Or(s.Value, "waitForNew"))
		p.line("page = await " + p.help(next, "page") + ";")
		p.leaveFrame()
	}
}

func (p *program) frame(s macro.Step) {
	switch {
	case s.Value == "parent":
		p.line("frame = frame?.parentFrame() ?? undefined;")
	case s.Target == nil:
		p.leaveFrame()
	default:
		p.line("frame = await " + p.help("frameIn", p.locator(s.Target, one)) + ";")
	}
}

func (p *program) dialog(s macro.Step) {
	answer := rule(map[string]string{"accept": call("accept", when(s.Options.Text != "", p.text(s.Options.Text))), "dismiss": "dismiss()"}, s.Value)
	check := ""
	if s.Options.Expect != "" {
		check = "(message) => " + p.fits("message", must(macro.ParseExpectation(s.Options.Expect)))
	}
	p.line(p.help("onNextDialog", "page", "(dialog) => dialog."+answer, check) + ";")
}
