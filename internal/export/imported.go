package export

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"rote/internal/macro"
)

// This file holds Playwright's rules for the steps that imports bring.

func importedRules() map[macro.StepType]stepRule {
	moveKey := func(method string) stepRule {
		return func(p *program, s macro.Step) {
			key := p.text(s.Value)
			if text, isLiteral := macro.Literal(s.Value); isLiteral {
				key = quoted(keyName(must(macro.ParseKey(text))))
			}
			p.await(call("page.keyboard."+method, key))
		}
	}
	return map[macro.StepType]stepRule{
		macro.Fail:     func(p *program, s macro.Step) { p.line(p.help("failWith", p.text(s.Value)) + ";") },
		macro.Log:      func(p *program, s macro.Step) { p.line(call("console.log", p.text(s.Value)) + ";") },
		macro.Compute:  (*program).runScript,
		macro.Continue: leaving("continue"),
		macro.Mouse: func(p *program, s macro.Step) {
			method := rule(map[string]string{"down": "down", "up": "up", "out": ""}, s.Value)
			p.await(p.help("pointAt", p.locator(s.Target, one), cmp.Or(when(method == "", "{ x: -2, y: -2 }"), position(s.Options.Offset))))
			if method != "" {
				p.await("page.mouse." + method + "()")
			}
		},
		macro.Submit: func(p *program, s macro.Step) { p.await(p.help("submitFormOf", p.locator(s.Target, one))) },
		macro.ExtractInfo: func(p *program, s macro.Step) {
			p.store(s, rule(map[string]func() string{
				"title": func() string { return "await page.title()" }, "url": func() string { return "page.url()" },
				"count":   func() string { return "await " + p.locator(s.Target, counted) + ".count()" },
				"checked": func() string { return "await " + call(p.locator(s.Target, anyOne)+".isChecked", options(s)) },
			}, s.Options.What)())
		},
		macro.ReadRows: func(p *program, s macro.Step) { p.store(s, p.help("readRows", p.text(s.Value))) },

		macro.KeyDown: moveKey("down"), macro.KeyUp: moveKey("up"),
		macro.WaitForNavigation: func(p *program, _ macro.Step) {
			p.note(p.place, false, "Playwright waits for the page to load, and does not check that it is a new one")
			p.await("page.waitForLoadState()")
		},
		macro.ScrollTo: func(p *program, s macro.Step) { p.await(p.help("scrollToPoint", p.box(s), p.text(s.Value))) },
		macro.SwitchTo: func(p *program, s macro.Step) {
			p.line("frame = await " + p.help("findDocument", "page", p.tagged("urlOf", s.Value)) + ";")
			p.line("page = frame.page();")
		},
		macro.Network:      func(p *program, s macro.Step) { p.await(p.help("setNetwork", "page", p.text(s.Value))) },
		macro.ClearCookies: func(p *program, s macro.Step) { p.await(p.help("clearCookiesOf", "page", p.tagged("urlOf", s.Value))) },
		macro.SaveRow: func(p *program, s macro.Step) {
			p.line(p.help("saveRow", p.text(s.Options.File), p.valueOrJSON(s)) + ";")
		},
	}
}

func (p *program) valueOrJSON(s macro.Step) string {
	if s.Options.JSON {
		return call("JSON.parse", p.tagged("jsonText", s.Value))
	}
	return p.value(s.Value)
}

func position(offset string) string {
	at := must(macro.ParseOffset(offset))
	if at == nil {
		return ""
	}
	return fmt.Sprintf("{ x: %v, y: %v }", at.X, at.Y)
}

func leaving(keyword string) stepRule {
	return func(p *program, s macro.Step) {
		p.line(keyword + when(s.Loops() > 1, " loop"+strconv.Itoa(p.loops-s.Loops()+1)) + ";")
	}
}

// openLoop is called once loops counts the new one.
func (p *program) openLoop(head string) {
	p.open(when(p.hasLabels, "loop"+strconv.Itoa(p.loops)+": ") + "for (" + head + ") {")
}

func (p *program) while(s macro.Step) {
	p.loops++
	turn := p.turn()
	p.openLoop("let " + turn + " = 1; " + when(s.Options.AtLeastOnce, turn+" === 1 || ") + p.condition(s.Value, s) + "; " + turn + "++")
	if s.Options.MaxTurns > 0 {
		p.line(fmt.Sprintf(`expect(%s, "the turns of the loop").toBeLessThanOrEqual(%d);`, turn, s.Options.MaxTurns))
	}
}

// forgiving has the steps go on after one with ignoreError, or after a soft one with a flag.
func (p *program) forgiving(s macro.Step, write stepRule) {
	flag := strings.TrimSpace(s.Options.Flag)
	if !s.Options.IgnoreError && flag == "" {
		p.guarded(s, write)
		return
	}
	s.Options.Soft = false
	p.open("try {")
	p.guarded(s, write)
	p.end("} catch (error) {")
	if p.depth++; s.Options.IgnoreError {
		p.line("console.warn(`Ignored: ${error}`);")
	} else {
		p.line("expect.soft(error).toBeUndefined();")
	}
	if flag != "" {
		p.line("vars" + member(flag) + " = false;")
	}
	p.end("}")
}

// fits gives an expression for whether a text is as an assertion says.
func (p *program) fits(text string, a macro.Assertion) string {
	switch not := when(a.Not, "!"); {
	case a.Kind.IsPattern():
		return not + p.pattern(a.Arg) + ".test(" + text + ")"
	case strings.HasSuffix(string(a.Kind), "Contains"):
		return not + call(text+".includes", p.text(a.Arg))
	}
	return text + when(a.Not, " !== ") + when(!a.Not, " === ") + p.text(a.Arg)
}

func (p *program) switchTab(s macro.Step) string {
	switch which := must(macro.ParseWhich(s.Options.Which)); {
	case which.Kind == macro.TabByHandle:
		return p.help("findTab", "page", "(tab) => tab === visitedTabs["+p.value(which.Arg)+"]")
	case which.Kind == macro.TabByIndex:
		return p.help("findTab", "page", "(_, index) => index === "+p.number(which.Arg))
	case strings.HasPrefix(string(which.Kind), "title"):
		return p.help("findTab", "page", "async (tab) => "+p.fits("(await tab.title())", which))
	default:
		return p.help("findTab", "page", "(tab) => "+p.fits("tab.url()", which))
	}
}

// importedRecorderRules are Recorder's for the same steps.
func importedRecorderRules() map[macro.StepType]recorderRule {
	no := cannot[*recording]
	moveKey := func(r *recording, s macro.Step) {
		r.emit(s, recorded{Type: string(s.Type), more: fields{"key": must(macro.ParseKey(r.fill(s.Value))).Name}})
	}
	leftOut := func(what string) recorderRule {
		return func(r *recording, _ macro.Step) { r.note(r.place, false, "a recording %s", what) }
	}
	return map[macro.StepType]recorderRule{
		macro.Fail: func(r *recording, s macro.Step) { r.failure(r.fill(s.Value)) },
		macro.Log:  leftOut("has no log"), macro.SaveRow: no("a recording writes no files"), macro.ReadRows: no("a recording reads no files"),
		macro.Compute: (*recording).runScript, macro.Continue: func(*recording, macro.Step) {},
		macro.Mouse: no("a recording has only whole clicks"), macro.ClearCookies: no("a recording cannot clear cookies"),
		macro.Submit: func(r *recording, s macro.Step) {
			r.until(s, r.onlyElement(s.Target, one, `(HTMLFormElement.prototype.requestSubmit.call(e.closest("form") ?? e.form), true)`))
		},
		macro.ExtractInfo: func(r *recording, s macro.Step) {
			leftOut("stores nothing")(r, s)
			r.forget(s.Stores(), "a recording cannot read it from the page")
		},
		macro.KeyDown: moveKey, macro.KeyUp: moveKey,
		macro.WaitForNavigation: func(r *recording, _ macro.Step) {
			last := len(r.steps) - 1
			for last > 0 && strings.HasPrefix(string(r.steps[last]), `{"type":"keyUp"`) {
				last--
			}
			if last >= 0 && !strings.Contains(string(r.steps[last]), `"assertedEvents":[`) {
				r.steps[last] = append(r.steps[last][:len(r.steps[last])-1], awaited...)
			}
		},
		macro.ScrollTo: func(r *recording, s macro.Step) {
			at := cmp.Or(must(macro.ParseOffset(r.fill(s.Value))), &macro.Offset{})
			r.scrollTo(s, at.X, at.Y)
		},
		macro.SwitchTo: func(r *recording, s macro.Step) {
			which := must(r.FillURL(r.known(s.Value)))
			if wholeForm().MatchString(which) {
				refuse("a recording finds a frame by its path, not by one number")
			}
			r.tab, r.frame = which, nil
		},
		macro.Network: func(r *recording, s macro.Step) {
			how := must(macro.ParseNetwork(r.fill(s.Value)))
			if how.Offline {
				how = macro.Throttle{}
			}
			r.emit(s, recorded{Type: "emulateNetworkConditions", more: fields{"download": how.Download, "upload": how.Upload, "latency": how.LatencyMs}})
		},
	}
}

const awaited = `,"assertedEvents":[{"type":"navigation"}]}`
