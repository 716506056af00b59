package convert

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"rote/internal/lazy"
	"rote/internal/macro"
)

// This file holds UI.Vision's internal variables, whose names begin with "!".

const (
	addressVariable = "!url"
	statusOK        = "!statusOK"
	lastCommandOK   = "!lastCommandOK"
	lineNumber      = "!csvReadLineNumber"
	readStatus      = "!csvReadStatus"
	maxRow          = "!csvReadMaxRow"
	csvLine         = "!csvLine"
	// csvCell holds what is stored into csvLine, until it is added to that.
	csvCell = "!csvCell"
)

var columnName = lazy.Regexp(`^!col([1-9]\d{0,2})$`)

// given makes sure that a variable has a first value.
func (t *translator) given(name string, value any) use {
	if t.Vars == nil {
		t.Vars = macro.Vars{}
	}
	t.Vars[name] = value
	return use{name: name}
}

func (t *translator) readInternal(key string) use {
	if match := columnName().FindStringSubmatch(key); match != nil {
		if number, _ := strconv.Atoi(match[1]); t.vision.readsFile {
			return use{"!csvRow", []part{{text: strconv.Itoa(number - 1)}}}
		}
		return use{name: "COL" + match[1]}
	}
	switch key {
	case "!statusok":
		return t.given(statusOK, true)
	case "!lastcommandok":
		return t.given(lastCommandOK, true)
	case "!csvreadlinenumber":
		return t.given(lineNumber, json.Number("1"))
	case "!csvreadstatus":
		return t.given(readStatus, "OK")
	case "!csvreadmaxrow":
		return t.given(maxRow, json.Number("0"))
	case "!csvline":
		return t.given(csvLine, []any{})
	case "!loop":
		return t.given("!loop", json.Number("1"))
	case "!macroname":
		return t.given("!macroName", t.Name)
	case "!browser":
		return t.given(key, "chrome")
	case "!cmd_var1", "!cmd_var2", "!cmd_var3":
		return t.given(key[1:], "NOT_SET")
	case "!timeout_wait":
		return t.given(key, json.Number("10"))
	case addressVariable:
		return use{name: key}
	case "!times", "!foreach":
		for _, l := range slices.Backward(t.loops) {
			if l.kind == key && l.counter != "" {
				return use{name: l.counter}
			}
		}
		if rows := t.vision.rows; rows == nil || !rows.isCounted || key != "!times" {
			t.refuse("it reads %s outside its loop", key)
		}
	default:
		t.refuse("Rote has nothing for the internal variable %s", quote(key))
	}
	return use{name: key}
}

// writeInternal is write for a command other than store.
func (t *translator) writeInternal(key string) string {
	if key == "!csvline" {
		return csvCell
	}
	if key != "!csvreadlinenumber" && key != "!statusok" && !strings.HasPrefix(key, "!cmd_var") {
		t.refuse("only a store command with a plain value can set %s", quote(key))
	}
	return t.readInternal(key).name
}

// storeInternal handles a store command, and reports whether it has.
func (t *translator) storeInternal(key string, p phrase) bool {
	text, isConstant := t.withConstants(p, func(int, string) bool { return true }).constant()
	isOn := strings.EqualFold(text, "true")
	seconds, err := strconv.ParseFloat(text, 64)
	ms := int(min(max(seconds*1000, 1), macro.MaxTimeoutMs))
	switch {
	case key == "!clipboard":
		t.emit(macro.Step{Type: macro.Clipboard, Value: p.template()})
		return true
	case key == "!csvreadlinenumber" && t.vision.rows != nil:
	case key == "!csvreadlinenumber" || key == "!csvline" || strings.HasPrefix(key, "!cmd_var"):
		return false
	case slices.Contains([]string{"!replayspeed", "!waitforvisible", "!timeout_download", "!timeout_download_start", "!global_testsuite_stop_on_error", "!cvscope"}, key), strings.HasPrefix(key, "!ocr"):
	case key == "!timeout_macro":
		t.note(Differs, "a macro has no limit on its time; each step has its own")
	case !isConstant:
		t.refuse("only a plain value can set %s", quote(key))
	case key == "!statusok":
		step := setVar(t.readInternal(key).name, strconv.FormatBool(isOn))
		step.Options.JSON = true
		t.emit(step)
		return true
	case key == "!errorignore":
		t.ignoresErrors = isOn
	case key == "!stringescape":
		t.keepsEscapes = !isOn
	case key == "!timeout_wait" && err == nil && seconds >= 0:
		if t.waitMs = ms; t.vision.readsTimeout {
			t.emit(setVar(key, text))
		}
	case key == "!timeout_pageload" && err == nil && seconds >= 0:
		if t.loadMs = ms; seconds == 0 {
			t.loadMs = macro.MaxTimeoutMs
		}
	default:
		t.refuse("Rote has nothing for the internal variable %s, or not with this value", quote(key))
	}
	if t.refusal == "" {
		t.remark("Set " + key + " to " + p.template())
	}
	return true
}

// flag gives the variable that a failure sets to false, if anything reads one.
func (t *translator) flag() string {
	switch {
	case t.rescue != "" || t.vision.mentions["!lastcommandok"]:
		return t.readInternal("!lastcommandok").name
	case t.vision.mentions["!statusok"]:
		return t.readInternal("!statusok").name
	}
	return ""
}

// forgive gives a step the options for what is to come of its failure. A macro that reads the outcome of a verify
// command uses it as a question, and so has not failed.
func (t *translator) forgive(o *macro.Options) {
	if o.IgnoreError {
		return
	}
	asks := t.vision.mentions["!lastcommandok"] || t.vision.mentions["!statusok"]
	if t.ignoresErrors || (t.rescue != "" && !o.Soft) || (o.Soft && asks) {
		o.IgnoreError, o.Soft, o.Flag = true, false, t.flag()
	}
}

// beforeVision prepares what a command reads, and reports whether its outcome is kept.
func (t *translator) beforeVision(c *command) bool {
	if c.mentions("${"+addressVariable+"}") && c.name != "comment" && c.name != "gotoif" && !strings.HasPrefix(c.name, "execute") {
		t.put(macro.Step{Type: macro.ExtractInfo, Value: addressVariable, Options: macro.Options{What: "url"}})
	}
	isQuiet := slices.Contains([]string{"store", "echo", "comment", "label", "gotolabel", "gotoif", "onerror", "break", "continue"}, c.name)
	if isQuiet || t.flag() != lastCommandOK {
		return false
	}
	if !c.mentions("!lastcommandok") {
		step := setVar(lastCommandOK, "true")
		step.Options.JSON = true
		t.put(step)
	}
	return true
}

// afterVision acts on the failure of a command whose steps begin at an index.
func (t *translator) afterVision(from int) {
	if !slices.ContainsFunc(t.Steps[min(from, len(t.Steps)):], func(s macro.Step) bool { return s.Options.Flag != "" }) {
		return
	}
	const failed = "{{" + lastCommandOK + "}} == false"
	if t.vision.mentions["!statusok"] {
		t.put(macro.Step{Type: macro.If, Value: failed})
		t.put(setVar(t.readInternal("!statusok").name, "{{"+lastCommandOK+"}}"))
		t.put(macro.Step{Type: macro.EndIf})
	}
	if t.rescue != "" && !t.ignoresErrors && !strings.HasPrefix(strings.ToLower(t.command), "verify") {
		t.jumpIf(failed, t.rescue)
	}
}
