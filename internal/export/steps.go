package export

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"rote/internal/macro"
)

type stepRule func(*program, macro.Step)

// cannot is the rule of a step that has no counterpart.
func cannot[Writer any](why string) func(Writer, macro.Step) {
	return func(Writer, macro.Step) { refuse("%s", why) }
}

func playwrightRules() map[macro.StepType]stepRule {
	onPage := func(method string) stepRule {
		return func(p *program, s macro.Step) {
			p.await(p.help("withoutResending", "page", "() => "+call("page."+method, options(s))))
			p.leaveFrame()
		}
	}
	noMail := cannot[*program]("Playwright reads no mail")
	rules := map[macro.StepType]stepRule{
		macro.Navigate: func(p *program, s macro.Step) {
			p.await(call("page.goto", p.tagged("urlOf", strings.TrimSpace(s.Value)), options(s)))
			p.leaveFrame()
		},
		macro.Back: onPage("goBack"), macro.Forward: onPage("goForward"), macro.Reload: onPage("reload"),
		macro.Tab: (*program).tab, macro.Frame: (*program).frame,

		macro.Click: pointing("click", ""), macro.DblClick: pointing("dblclick", ""), macro.RightClick: pointing("click", "right"), macro.Hover: pointing("hover", ""),
		macro.Drag: func(p *program, s macro.Step) { p.act(s, "dragTo", p.locator(s.Options.To, one), options(s)) },
		macro.Type: (*program).typeText, macro.Select: (*program).choose, macro.Check: (*program).check, macro.Keypress: (*program).press,
		macro.Scroll: (*program).scroll,
		macro.Upload: func(p *program, s macro.Step) {
			p.await(p.help("uploadTo", "page", p.locator(s.Target, anyOne), p.value(s.Value)))
		},
		macro.Dialog: (*program).dialog,
		macro.Wait:   func(p *program, s macro.Step) { p.await(call("page.waitForTimeout", p.number(s.Value))) },
		macro.WaitFor: func(p *program, s macro.Step) {
			s.Value = when(s.Value == "hidden", string(macro.AssertNotExists))
			p.assert(s)
		},
		macro.Assert: (*program).assert,
		macro.Pause: func(p *program, s macro.Step) {
			p.note(p.place, false, "Playwright pauses only with --headed")
			p.comment(s.Value)
			p.await("page.pause()")
		},
		macro.Prompt: func(p *program, s macro.Step) {
			p.comment(s.Options.Question)
			p.store(s, p.fromEnvironment("secret", s.Stores()).code)
		},

		macro.Extract: func(p *program, s macro.Step) {
			reader, what := cmp.Or(when(s.Options.Live, "readLive"), "readFrom"), cmp.Or(attribute(s), when(s.Options.TimeoutMs > 0, `"text"`))
			p.store(s, "await "+p.help(reader, p.locator(s.Target, anyOneFor(s.Options.Attr)), what, milliseconds(s)))
		},
		macro.ExtractList: func(p *program, s macro.Step) {
			p.store(s, "await "+p.help("readAllFrom", p.locator(s.Target, counted), attribute(s)))
		},
		macro.ExtractTable: func(p *program, s macro.Step) { p.store(s, "await "+p.help("readTable", p.locator(s.Target, one))) },
		macro.SetVar:       func(p *program, s macro.Step) { p.store(s, p.valueOrJSON(s)) },
		macro.RunJS:        (*program).runScript,
		macro.Screenshot: func(p *program, s macro.Step) {
			p.await(p.help("attachScreenshot", "page", p.text(cmp.Or(s.Value, "screenshot"))))
		},
		macro.Download: func(p *program, s macro.Step) {
			p.await(p.help("downloadBy", "page", p.locator(s.Target, one), when(s.Value != "", p.text(s.Value))))
		},
		macro.Clipboard: func(p *program, s macro.Step) { p.await(p.help("copyText", "page", p.text(s.Value))) },
		macro.Webhook: func(p *program, s macro.Step) {
			p.await(p.help("postWebhook", p.tagged("urlOf", s.Value), "vars"))
		},
		macro.Request: (*program).request, macro.Mock: (*program).mock, macro.Viewport: (*program).viewport,
		macro.AIDecide: cannot[*program]("Playwright asks no model"),
		macro.MailWait: noMail, macro.MailRead: noMail, macro.MailOTP: noMail, macro.MailLink: noMail, macro.MailText: noMail,

		macro.If:    func(p *program, s macro.Step) { p.open("if (" + p.condition(s.Value, s) + ") {") },
		macro.Else:  func(p *program, _ macro.Step) { p.end("} else {"); p.depth++ },
		macro.EndIf: func(p *program, _ macro.Step) { p.end("}") },
		macro.Loop: func(p *program, s macro.Step) {
			count := p.number(s.Value)
			p.loops++
			if turn := p.turn(); wholeForm().MatchString(count) {
				p.openLoop("let " + turn + " = 1; " + turn + " <= " + count + "; " + turn + "++")
			} else {
				p.openLoop("const " + turn + " of " + p.help("oneTo", count))
			}
		},
		macro.While: (*program).while,
		macro.ForEach: func(p *program, s macro.Step) {
			list := strings.TrimSpace(s.Value)
			if !strings.Contains(list, "{{") {
				list = "{{" + list + "}}"
			}
			items := p.help("turnsOver", p.value(list))
			p.loops++
			p.openLoop("const [" + p.turn() + ", item] of " + items)
			p.store(s, "item")
		},
		macro.EndLoop: func(p *program, _ macro.Step) { p.loops--; p.end("}") },
		macro.Break:   leaving("break"),
		macro.Call:    (*program).callRoutine,
		macro.Comment: func(p *program, s macro.Step) { p.comment(s.Value) },
	}
	maps.Copy(rules, importedRules())
	return rules
}

// guarded has an optional step look for its element first.
func (p *program) guarded(s macro.Step, write stepRule) {
	if !s.Options.Optional || s.Target == nil || s.Type == macro.If || s.Type == macro.While {
		write(p, s)
		return
	}
	p.open("if (await " + p.help("appears", p.locator(s.Target, several), cmp.Or(milliseconds(s), "2000")) + ") {")
	if write(p, s); s.Stores() != "" {
		p.end("} else {")
		p.depth++
		p.store(s, cmp.Or(when(s.Type == macro.ExtractList || s.Type == macro.ExtractTable, "[]"), `""`))
	}
	p.end("}")
}

// options gives the last argument of a call, which may be none.
func options(s macro.Step, others ...string) string {
	return object(append(others, when(s.Options.TimeoutMs > 0, "timeout: "+milliseconds(s)))...)
}

func (p *program) act(s macro.Step, method string, args ...string) {
	p.await(call(p.locator(s.Target, one)+"."+method, args...))
}

func (p *program) store(s macro.Step, code string) {
	p.line("vars" + member(s.Stores()) + " = " + code + ";")
}

func attribute(s macro.Step) string {
	return when(s.Options.Attr != "" && s.Options.Attr != "text", quoted(s.Options.Attr))
}

func anyOneFor(attr string) purpose {
	if attr == "" || attr == "text" {
		return one
	}
	return anyOne
}

func (p *program) callRoutine(s macro.Step) {
	callee, passed := p.callees[strings.TrimSpace(s.Value)], []string{}
	for _, name := range slices.Sorted(maps.Keys(s.Options.Vars)) {
		if template, isText := s.Options.Vars[name].(string); isText {
			passed = append(passed, entry(name, p.value(template)))
		} else {
			passed = append(passed, entry(name, literal(s.Options.Vars[name], quoted)))
		}
	}
	if p.loops > 0 && p.calleesReadIndex {
		passed = append(passed, "$index: "+p.turn())
	}
	if len(passed)+len(callee.vars) == 0 {
		p.await(call("test.step", quoted(callee.title), "() => "+p.invoke(callee)))
		return
	}
	own := p.help("scopeOf", "vars", cmp.Or(object(passed...), "{}"), when(len(callee.vars) > 0, literal(callee.vars, quoted)))
	p.await(call("test.step", quoted(callee.title), "() => "+strings.TrimSuffix(p.invoke(callee), "vars)")+own+")"))
}

// context is what scripts run in: the current frame, or the page.
func (p *program) context() string {
	if p.hasFrames {
		return "(frame ?? page)"
	}
	return "page"
}

// script keeps the lines of code apart, where it has several.
func script(code string) string {
	if !strings.Contains(code, "\n") {
		return quoted(code)
	}
	return "`" + strings.Join(each(strings.Split(code, "\n"), inBackticks), "\n") + "`"
}

func (p *program) runScript(s macro.Step) {
	p.store(s, "await "+p.help("runScript", p.context(), script(s.Value), "vars"))
}

func (p *program) viewport(s macro.Step) {
	text, isLiteral := macro.Literal(s.Value)
	size := ""
	if isLiteral {
		parsed := must(macro.ParseSize(text))
		size = object("width: "+strconv.Itoa(parsed.Width), "height: "+strconv.Itoa(parsed.Height))
	} else {
		size = p.help("sizeOf", p.text(s.Value))
	}
	if p.await(call("page.setViewportSize", size)); s.Options.Device != "" {
		p.note(p.place, false, "only the size is set; put the device (%s) into test.use", s.Options.Device)
	}
}
