package convert

import (
	"strings"

	"rote/internal/macro"
)

// This file holds UI.Vision's commands that read and write files as the macro runs.

// path reads a file's name, in which a backslash is no escape.
func (t *translator) path(source string) string {
	defer func(before manner) { t.manner = before }(t.manner)
	t.keepsEscapes = true
	return t.text(source).template()
}

// readFile gives the steps that put a file's lines into a variable.
func (t *translator) readFile(c *command, name string) []macro.Step {
	steps := []macro.Step{{Type: macro.ReadRows, Value: t.path(c.target), Options: macro.Options{Name: name}}}
	if t.vision.mentions["!csvreadmaxrow"] {
		steps = append(steps, setVar(maxRow, "{{length("+reference(name)+")}}"))
	}
	return steps
}

func (t *translator) csvReadArray(c *command) { t.emit(t.readFile(c, t.write(c.stores()))...) }

func (t *translator) csvRead(c *command) {
	if t.vision.rows != nil {
		t.remark("The row of " + c.target + " is in COL1, COL2 and so on.")
		return
	}
	t.note(Differs, "the file is read as the macro runs, so all its lines are one row: a run that is cut off cannot be resumed among them")
	t.readInternal("!csvreadlinenumber")
	t.given("!csvRows", []any{})
	t.emit(t.readFile(c, "!csvRows")...)
	t.emit(
		macro.Step{Type: macro.If, Value: "{{" + lineNumber + "}} > {{length(!csvRows)}}"},
		setVar(readStatus, "END_OF_FILE"),
		macro.Step{Type: macro.Fail, Value: "the file has no line {{" + lineNumber + "}}"},
		macro.Step{Type: macro.Else},
		setVar(readStatus, "OK"),
		setVar("!csvRow", "{{item(!csvRows, add("+lineNumber+", -1))}}"),
		macro.Step{Type: macro.EndIf},
	)
}

func (t *translator) saveRow(list, file string) macro.Step {
	if file = t.path(file); !strings.HasSuffix(strings.ToLower(file), ".csv") {
		file += ".csv"
	}
	t.note(Differs, "it adds to a file among the run's own, which each run begins anew and csvRead does not see")
	return macro.Step{Type: macro.SaveRow, Value: "{{" + list + "}}", Options: macro.Options{File: file}}
}

func (t *translator) csvSave(c *command) {
	empty := setVar(t.readInternal("!csvline").name, "[]")
	empty.Options.JSON = true
	t.emit(t.saveRow(csvLine, c.target), empty)
}

func (t *translator) csvSaveArray(c *command) {
	list, isUse := t.resolve(bare(c.target))
	if !isUse {
		t.refuse("it names no variable")
		return
	}
	t.emit(
		macro.Step{Type: macro.ForEach, Value: "{{" + t.expression(list) + "}}", Options: macro.Options{Name: csvCell}},
		t.saveRow(csvCell, c.value),
		macro.Step{Type: macro.EndLoop},
	)
}
