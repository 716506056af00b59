package convert

import (
	"cmp"
	"fmt"
	"path"
	"strings"

	"rote/internal/macro"
)

// This file follows the settings of iMacros, among them its data source.

// setting takes a SET that changes how later commands are read, and reports whether it was one.
func (m *iim) setting(name, raw string) bool {
	text := func() string {
		text, isConstant := m.value(raw).constant()
		if !isConstant {
			cannot("the value of %s must be written out", name)
		}
		return text
	}
	switch name {
	case "!ERRORIGNORE":
		m.ignoresErrors = strings.EqualFold(text(), "YES")
	case "!TIMEOUT", "!TIMEOUT_PAGE":
		m.pageTimeout = min(max(milliseconds(text()), 1), macro.MaxTimeoutMs)
		m.stepTimeout = max(m.pageTimeout/10, shortestTimeout)
	case "!TIMEOUT_STEP", "!TIMEOUT_TAG":
		m.stepTimeout = min(max(milliseconds(text()), shortestTimeout), macro.MaxTimeoutMs)
	case "!ENCRYPTION":
		m.isEncrypted = !strings.EqualFold(text(), "NO")
	case "!LOOP":
		if m.firstLoop = wholeNumber(text(), 1); m.DataSource != nil && m.data.isLoop(m) {
			m.note(Differs, "a line of the data has been read before this, so the rows begin as they did then")
		}
	case "!DATASOURCE":
		m.data.file, m.data.rows = m.value(raw), ""
	case "!DATASOURCE_LINE":
		if m.data.line = nil; !strings.EqualFold(unwrapped(raw), "{{!LOOP}}") {
			m.data.line = m.value(raw)
		}
	case "!DATASOURCE_DELIMITER":
		m.data.delimiter = text()
	case "!FOLDER_DATASOURCE":
		m.data.folder = text()
	case "!DATASOURCE_COLUMNS", "!EXTRACT_TEST_POPUP", "!REPLAYSPEED", "!SINGLESTEP", "!WAITPAGECOMPLETE", "!FILE_PROFILER", "!FILESTOPWATCH", "!FOLDER_STOPWATCH", "!STOPWATCH_HEADER", "!LINENUMBER_DELTA", "!MARKOBJECT":
	case "!TIMEOUT_MACRO", "!TIMEOUT_DOWNLOAD", "!PLAYBACKDELAY", "!FOLDER_DOWNLOAD", "!FILELOG", "!POPUP_ALLOWED":
		m.note(Differs, "%s has no effect", name)
	default:
		return false
	}
	m.needless()
	return true
}

// shortestTimeout stands for 0, with which iMacros looks once.
const shortestTimeout = 100

// iimData is the state of !DATASOURCE.
type iimData struct {
	// line is nil while it is that of !LOOP.
	file, line        phrase
	folder, delimiter string
	// rows names the variable into which the file has been read.
	rows string
}

func (d iimData) path() (name string, isMoved bool) {
	name, _ = d.file.constant()
	if !path.IsAbs(name) && !strings.Contains(name, `\`) && !strings.Contains(d.folder, `\`) {
		return path.Join(d.folder, name), false
	}
	return name[strings.LastIndex(name, `\`)+1:], !path.IsAbs(name)
}

// isLoop reports whether the columns are those of the macro's own rows.
func (d iimData) isLoop(m *iim) bool {
	_, isConstant := d.file.constant()
	name, _ := d.path()
	return d.line == nil && isConstant && (m.DataSource == nil || m.DataSource.Path == name)
}

// column makes the first file that is read line by line the macro's data. Any other is read whole.
func (m *iim) column(number int) phrase {
	d := &m.data
	name, isMoved := d.path()
	if len(d.file) == 0 {
		cannot("it reads a column, and no !DATASOURCE is set")
	} else if isMoved {
		m.note(Differs, "the data is looked for as %s, without its Windows folder", quote(name))
	}
	if d.isLoop(m) {
		if m.DataSource == nil {
			// The line before the first counts as the header.
			m.DataSource = &macro.DataSource{Type: "file", Path: name, Delimiter: d.delimiter, HeaderRow: cmp.Or(m.firstLoop-1, -1), Numbered: true}
		}
		return variable(fmt.Sprint("COL", number))
	}
	if d.delimiter != "," {
		cannot("only a file with commas can be read at any line")
	}
	if file := d.file; d.rows == "" {
		if _, isConstant := file.constant(); isConstant {
			file = literal(name)
		}
		d.rows = m.scratch()
		m.do(macro.Step{Type: macro.ReadRows, Value: file.template(), Options: macro.Options{Name: d.rows}})
	}
	line := d.line
	if line == nil {
		line = m.loop()
	}
	return phrase{{fmt.Sprintf("item(item(%s, %s), %d)", d.rows, strings.Trim(m.less(line, 1), "{}"), number-1), true}}
}
