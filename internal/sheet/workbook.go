package sheet

import (
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strconv"
	"strings"
)

// workbook reads an xlsx file. It walks the XML itself, because excelize's row iterator takes broken XML for the
// end of the sheet, does not tell an error or a formula with no value from text, and loads a whole sheet to list
// its merged cells.
type workbook struct {
	archive
	sheets  []tab
	strings *sharedStrings
	formats *formats
}

// tab is a sheet of cells, as opposed to a chart.
type tab struct {
	name, part string
	hidden     bool
}

func openWorkbook(source io.Reader, o Options) (*table, error) {
	copied, err := spoolOf(source)
	if err != nil {
		return nil, err
	}
	defer func() { _ = copied.close() }()
	w := &workbook{strings: &sharedStrings{}, formats: newFormats()}
	defer w.strings.close()
	defer w.formats.close()
	if w.archive, err = openArchive(copied); err != nil {
		return nil, err
	}
	if err := w.readIndex(); err != nil {
		return nil, err
	}
	chosen, err := w.choose(o.Sheet)
	if err != nil {
		return nil, err
	}
	t, err := w.table(chosen, o)
	if err != nil {
		return nil, fmt.Errorf("sheet %q: %w", chosen.name, err)
	}
	return t, nil
}

type link struct{ id, kind, part string }

// links reads what a part refers to. The package's own part is "".
func (w *workbook) links(part string) (links []link, err error) {
	dir, base := path.Split(part)
	err = w.starts(dir+"_rels/"+base+".rels", func(e *element) {
		target := e.attr("Target")
		if !strings.HasPrefix(target, "/") {
			target = path.Join(dir, target)
		}
		links = append(links, link{e.attr("Id"), path.Base(e.attr("Type")), partName(target)})
	})
	return links, err
}

func (w *workbook) mainPart() (string, error) {
	switch {
	case w.archive["content.xml"] != nil:
		return "", unsupported("an OpenDocument file (.ods)")
	case w.archive["index/document.iwa"] != nil || w.archive["index.zip"] != nil:
		return "", unsupported(numbersFile)
	case w.archive["xl/workbook.bin"] != nil:
		return "", unsupported("a binary Excel workbook (.xlsb)")
	case w.archive["_rels/.rels"] == nil:
		return "", invalid("it is a zip file, but no Excel workbook; unpack it, and give the file that holds the rows")
	}
	links, err := w.links("")
	if err != nil {
		return "", err
	}
	for _, l := range links {
		if l.kind == "officeDocument" {
			return l.part, nil
		}
	}
	return "", damaged("it names no workbook")
}

func (w *workbook) readIndex() error {
	main, err := w.mainPart()
	if err != nil {
		return err
	}
	links, err := w.links(main)
	if err != nil {
		return err
	}
	parts := map[string]string{}
	for _, l := range links {
		switch l.kind {
		case "worksheet":
			parts[l.id] = l.part
		case "styles":
			err = w.formats.read(w.archive, l.part)
		case "sharedStrings":
			err = w.strings.read(w.archive, l.part)
		}
		if err != nil {
			return err
		}
	}
	return w.starts(main, func(e *element) {
		switch part := parts[e.attr("id")]; {
		case e.name == "workbookPr" && e.parent == "workbook":
			w.formats.from1904 = e.flag("date1904")
		case e.name == "sheet" && part != "":
			w.sheets = append(w.sheets, tab{e.attr("name"), part, strings.HasSuffix(strings.ToLower(e.attr("state")), "hidden")})
			// Many names for one large part would multiply the work of choosing.
			delete(parts, e.attr("id"))
		}
	})
}

// choose takes the sheet that is asked for, or else the only visible one that holds anything.
func (w *workbook) choose(asked string) (tab, error) {
	visible := slices.DeleteFunc(slices.Clone(w.sheets), func(t tab) bool { return t.hidden })
	if len(visible) == 0 && asked == "" {
		return tab{}, invalid("it has no visible sheet of cells; save the rows as .xlsx or CSV")
	}
	if asked != "" {
		for _, t := range w.sheets {
			if t.name == asked {
				return t, nil
			}
		}
		for _, t := range w.sheets {
			if strings.EqualFold(cleanName(t.name), cleanName(asked)) {
				return t, nil
			}
		}
		if number, err := strconv.Atoi(asked); err == nil && number >= 1 && number <= len(visible) {
			return visible[number-1], nil
		}
		return tab{}, invalid("it has no sheet %.60q; give --sheet one of %s", asked, w.listSheets())
	}
	var filled []tab
	for _, t := range visible {
		if len(visible) > 1 && len(filled) < 2 && w.holdsCells(t) {
			filled = append(filled, t)
		}
	}
	if len(filled) > 1 {
		return tab{}, invalid("more than one of its sheets holds data; choose with --sheet, by name or number: %s", w.listSheets())
	}
	return append(filled, visible...)[0], nil
}

// holdsCells counts a sheet that cannot be read as filled, so that it is never passed over unseen.
func (w *workbook) holdsCells(t tab) bool {
	found := errors.New("found a cell")
	return w.walk(t.part, MaxFileBytes, func(e *element) error {
		if e.parent == "c" {
			return found
		}
		return nil
	}) != nil
}

func (w *workbook) listSheets() string {
	var list []string
	number := 0
	for _, t := range w.sheets[:min(len(w.sheets), 100)] {
		if t.hidden {
			list = append(list, fmt.Sprintf("%.60q (hidden)", t.name))
		} else {
			number++
			list = append(list, fmt.Sprintf("%d %.60q", number, t.name))
		}
	}
	return strings.Join(list, ", ")
}
