package convert

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"rote/internal/macro"
)

// This file holds the commands of iMacros for tabs, frames, dialogs, files and waiting.

func (m *iim) tab() {
	switchTo := func(which string) macro.Step {
		return macro.Step{Type: macro.Tab, Value: "switch", Options: macro.Options{Which: which}}
	}
	switch word := strings.ToUpper(strings.Join(strings.Fields(m.rest), " ")); word {
	case "OPEN", "OPEN NEW", "NEW OPEN":
		// iMacros stays where it is.
		m.do(macro.Step{Type: macro.Tab, Value: "current", Options: macro.Options{Name: "!TAB"}})
		m.do(macro.Step{Type: macro.Tab, Value: "new"})
		m.do(switchTo("{{!TAB}}"))
	case "CLOSE":
		m.do(macro.Step{Type: macro.Tab, Value: "close"})
	case "CLOSEALLOTHERS":
		if m.hasActed {
			m.do(macro.Step{Type: macro.Tab, Value: "closeOthers"})
		} else {
			m.needless()
		}
	default:
		if index := m.less(m.value(m.params("T").need("T")), 1); index == "0" && !m.hasActed {
			m.needless()
		} else {
			m.do(switchTo("index:" + index))
		}
	}
}

// less gives a template for a whole number, made smaller by some.
func (m *iim) less(number phrase, by int) string {
	text, isConstant := number.constant()
	if !isConstant {
		return fmt.Sprintf("{{add(%s, %d)}}", m.expression(number), -by)
	}
	return strconv.Itoa(wholeNumber(text, by) - by)
}

func wholeNumber(text string, least int) int {
	number, err := strconv.Atoi(strings.TrimSpace(text))
	if err != nil || number < least || number > 1e9 {
		cannot("%s is not a whole number from %d up", quote(text), least)
	}
	return number
}

func (m *iim) frame() {
	p := m.params("F", "NAME")
	if name, byName := p["NAME"]; byName {
		path := literal("//*[self::iframe or self::frame][").join(globTest("@name", m.value(name))).plus("]")
		m.add(macro.Step{Type: macro.Frame})
		m.do(macro.Step{Type: macro.Frame, Target: &macro.Target{Locators: []macro.Locator{{Kind: macro.ByXPath, Value: path.template()}}}})
	} else if number := m.less(m.value(p.need("F")), 0); number == "0" {
		m.add(macro.Step{Type: macro.Frame})
	} else {
		m.do(macro.Step{Type: macro.SwitchTo, Value: number, Options: macro.Options{TimeoutMs: m.stepTimeout}})
	}
}

func (m *iim) size() {
	p := m.params("X", "Y")
	m.do(macro.Step{Type: macro.Viewport, Value: m.value(p.need("X")).plus("x").join(m.value(p.need("Y"))).template()})
}

func (m *iim) clear() {
	m.note(Differs, "it clears the cookies of the addresses that the macro opens, and neither other sites' nor the cache")
	m.needless()
	m.clearsAt = append(m.clearsAt, len(m.Steps))
}

// expandClears comes last, when the addresses are known.
func (m *iim) expandClears() {
	var clears []macro.Step
	for _, address := range slices.Compact(slices.Sorted(slices.Values(m.addresses))) {
		if step := (macro.Step{Type: macro.ClearCookies, Value: macro.Escape(address)}); step.Check() == nil {
			clears = append(clears, step)
		}
	}
	for _, at := range slices.Backward(m.clearsAt) {
		if !m.isFull() {
			m.Steps = slices.Insert(m.Steps, at, clears...)
		}
	}
}

func (m *iim) onDialog() {
	p := m.params("POS", "BUTTON", "CONTENT")
	answer := map[string]string{"OK": "accept", "YES": "accept", "NO": "dismiss", "CANCEL": "dismiss"}[strings.ToUpper(p.need("BUTTON"))]
	if answer == "" {
		cannot("its BUTTON is none of OK, YES, NO and CANCEL")
	}
	m.do(macro.Step{Type: macro.Dialog, Value: answer, Options: macro.Options{Text: m.value(p["CONTENT"]).template()}})
}

// fileName gives a template, which is empty where iMacros would choose the name.
func (m *iim) fileName(p iimParams) string {
	if folder := p["FOLDER"]; folder != "" && folder != "*" {
		m.note(Differs, "the file goes among the run's files, not into its FOLDER")
	}
	if p["FILE"] == "*" {
		return ""
	}
	return m.value(strings.TrimPrefix(p["FILE"], "+")).template()
}

func (m *iim) onDownload() {
	p := m.params("FOLDER", "FILE", "WAIT", "CHECKSUM", "SIZE")
	if p["CHECKSUM"]+p["SIZE"] != "" {
		cannot("a download's checksum and size are not checked")
	}
	if strings.HasPrefix(p["FILE"], "+") {
		p["FILE"] = "*"
		m.note(Differs, "the file keeps its own name, with a number if that is taken")
	}
	m.download = new(m.fileName(p))
	m.needless()
}

func (m *iim) wait() {
	seconds := m.value(m.params("SECONDS").need("SECONDS"))
	if text, isConstant := seconds.constant(); isConstant {
		m.do(macro.Step{Type: macro.Wait, Value: strconv.Itoa(milliseconds(text))})
		return
	}
	m.do(macro.Step{Type: macro.Wait, Value: m.compute("return Math.round(1000 * " + m.inScript(seconds) + ")").template()})
}

func milliseconds(seconds string) int {
	number, err := strconv.ParseFloat(strings.TrimSpace(seconds), 64)
	if err != nil || !(number >= 0 && number <= 1e6) {
		cannot("%s is not a number of seconds", quote(seconds))
	}
	return int(number*1000 + 0.5)
}

func (m *iim) prompt() {
	words := splitWords(m.rest)
	switch len(words) {
	case 1:
		m.do(macro.Step{Type: macro.Pause, Value: m.value(words[0]).template()})
	case 2, 3:
		question := m.value(words[0])
		if len(words) == 3 && !soundsSecret(words[0], words[1]) {
			m.note(Differs, "the question shows the default, and does not fill it in")
			question = question.plus(" (").join(m.value(words[2])).plus(")")
		}
		m.do(macro.Step{Type: macro.Prompt, Value: m.define(words[1]), Options: macro.Options{Question: question.template()}})
	default:
		cannot("it takes a message, a variable and a default; put a text with spaces in quotes")
	}
}

func (m *iim) saveAs() {
	p := m.params("TYPE", "FOLDER", "FILE")
	switch kind := strings.ToUpper(p.need("TYPE")); kind {
	case "EXTRACT":
		row := literal(`["`)
		for i, cell := range m.cells {
			if i > 0 {
				row = row.plus(`", "`)
			}
			row = row.join(cell)
		}
		name := m.fileName(p)
		if name == "" || strings.HasPrefix(p["FILE"], "+") {
			name = "extract" + name
		}
		m.do(macro.Step{Type: macro.SaveRow, Value: row.plus(`"]`).template(), Options: macro.Options{File: name, JSON: true}})
		m.cells = nil
	case "PNG", "JPEG", "PAGE", "BROWSER":
		m.note(Differs, "the picture is a PNG of what the tab shows, without scrolling")
		m.do(macro.Step{Type: macro.Screenshot, Value: m.fileName(p)})
	default:
		cannot("a macro saves extracts and pictures, not a page as %s", quote(kind))
	}
}
