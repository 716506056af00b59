package sheet

import (
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"

	"rote/internal/fault"
	"rote/internal/lazy"
)

// formats shows a workbook's numbers and dates.
type formats struct {
	from1904 bool
	// ids holds the number format of each style, and codes the formats that the workbook spells out.
	ids   []int
	codes map[int]string
	ready map[int]*format
	// regionalDate is the first date that was read in a regional format.
	regionalDate string
	scratch      *excelize.File
}

type format struct {
	// sections is empty for General.
	sections                 []section
	regional, date, exponent bool
}

const isoDate = "yyyy-mm-dd"

// builtIn holds the formats that a workbook gives only by number.
var builtIn = map[int]string{
	1: "0", 2: "0.00", 3: "#,##0", 4: "#,##0.00", 9: "0%", 10: "0.00%", 11: "0.00E+00", 12: "# ?/?", 13: "# ??/??",
	15: "d-mmm-yy", 16: "d-mmm", 17: "mmm-yy", 18: "h:mm AM/PM", 19: "h:mm:ss AM/PM", 20: "h:mm", 21: "h:mm:ss",
	32: "h:mm", 33: "h:mm:ss", 37: "#,##0;(#,##0)", 38: "#,##0;(#,##0)", 39: "#,##0.00;(#,##0.00)", 40: "#,##0.00;(#,##0.00)",
	45: "mm:ss", 46: "[h]:mm:ss", 47: "mm:ss.0", 48: "##0.0E+0",
	// The currency of these is the computer's, and so is not known.
	5: "#,##0", 6: "#,##0", 7: "#,##0.00", 8: "#,##0.00", 41: "#,##0", 42: "#,##0", 43: "#,##0.00", 44: "#,##0.00",
}

var (
	systemDate = lazy.Regexp(`(?i)\[\$-(F800|x-sysdate)\]`)
	systemTime = lazy.Regexp(`(?i)\[\$-(F400|x-systime)\]`)
)

func newFormats() *formats { return &formats{codes: map[int]string{}, ready: map[int]*format{}} }

func (f *formats) close() {
	if f.scratch != nil {
		_ = f.scratch.Close()
	}
}

func (f *formats) read(a archive, part string) error {
	return a.starts(part, func(e *element) {
		id, _ := strconv.Atoi(e.attr("numFmtId"))
		switch {
		case e.name == "numFmt" && e.parent == "numFmts":
			f.codes[id] = e.attr("formatCode")
		case e.name == "xf" && e.parent == "cellXfs":
			f.ids = append(f.ids, id)
		}
	})
}

func (f *formats) of(style int) (*format, error) {
	id := 0
	if style >= 0 && style < len(f.ids) {
		id = f.ids[style]
	}
	if known := f.ready[id]; known != nil {
		return known, nil
	}
	code, spelled := f.codes[id]
	made := &format{}
	switch {
	case systemTime().MatchString(code):
		code = "hh:mm:ss"
	case systemDate().MatchString(code) || !spelled && isRegionalDate(id):
		code, made.regional = isoDate, true
	case !spelled && id == 22:
		code, made.regional = isoDate+" hh:mm", true
	case !spelled:
		code = builtIn[id]
	}
	// Excel itself allows 255 characters, and some 250 formats.
	if f.ready[id] = made; len(code) > 1024 || len(f.ready) > 2000 {
		return nil, damaged("its number formats are too long or too many")
	}
	if code != "" && !strings.EqualFold(code, "general") {
		made.sections = sectionsOf(code)
	}
	for i, s := range made.sections {
		made.date, made.exponent = made.date || s.has(datePart()), made.exponent || s.has(exponent())
		if !s.isPlain() {
			made.sections[i].cell = cellName(len(f.ready), i+1)
			if err := f.prepare(made.sections[i].cell, strings.Join(s.tokens, "")); err != nil {
				return nil, damaged(err)
			}
		}
	}
	return made, nil
}

// isRegionalDate is true for Short Date, and for the dates of East Asian and Thai editions.
func isRegionalDate(id int) bool {
	return id == 14 || id >= 27 && id <= 31 || id >= 34 && id <= 36 || id >= 50 && id <= 58 || id >= 71 && id <= 74 || id == 81
}

// prepare gives a format a cell of a scratch workbook, since excelize formats nothing but cells.
func (f *formats) prepare(cell, code string) error {
	if f.scratch == nil {
		f.scratch = excelize.NewFile()
		if err := f.scratch.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: &f.from1904}); err != nil {
			return err
		}
	}
	style, err := f.scratch.NewStyle(&excelize.Style{CustomNumFmt: &code})
	if err != nil {
		return err
	}
	return f.scratch.SetCellStyle(scratchSheet, cell, cell, style)
}

const scratchSheet = "Sheet1"

// number gives a stored number as its style shows it, and why it cannot be trusted if that is so.
func (f *formats) number(stored string, style int) (shown, flaw string, err error) {
	value, ok := parseNumber(stored)
	if !ok {
		return stored, "", nil
	}
	as, err := f.of(style)
	if err != nil {
		return "", "", err
	}
	plain := strconv.FormatFloat(value, 'f', -1, 64)
	if math.Abs(value) >= 1e15 && !as.exponent {
		// Programs other than Excel write all digits.
		if digits := strings.Trim(stored, "-0"); len(digits) > 15 && strings.Trim(digits, "0123456789") == "" {
			return stored, "", nil
		}
		return plain, "holds " + plain + ", but Excel keeps only 15 digits of a number; format the column as Text, and enter it again", nil
	}
	s, signed, ok := pick(as.sections, value)
	switch {
	case !ok:
		return plain, "", nil
	case as.date && (value < 0 || value >= 2958466):
		return plain, "holds " + plain + ", which is no date, in a date format; correct the one or the other", nil
	case s.cell == "":
		return s.layOut(signed), "", nil
	}
	if shown, err = f.apply(s.cell, signed); as.regional && f.regionalDate == "" {
		f.regionalDate = shown
	}
	return shown, "", err
}

// parseNumber rounds to the 15 digits that Excel shows at most, so that 0.1 + 0.2 is 0.3.
func parseNumber(stored string) (float64, bool) {
	value, err := strconv.ParseFloat(stored, 64)
	if err != nil || math.IsNaN(value) || math.IsInf(value, 0) {
		return 0, false
	}
	value, err = strconv.ParseFloat(strconv.FormatFloat(value, 'e', 14, 64), 64)
	return value, err == nil
}

func (f *formats) apply(cell string, value float64) (_ string, err error) {
	// The format is the file's, and the library may not expect it.
	defer fault.Contain(&err)
	if err := f.scratch.SetCellFloat(scratchSheet, cell, value, -1, 64); err != nil {
		return "", err
	}
	shown, err := f.scratch.GetCellValue(scratchSheet, cell)
	return strings.TrimSpace(shown), err
}

// date shows a date that is stored as ISO 8601 text, as strict workbooks do.
func (f *formats) date(stored string, style int) (shown, flaw string, err error) {
	as, err := f.of(style)
	if err != nil || len(as.sections) == 0 {
		return stored, "", err
	}
	epoch := time.Date(1899, 12, 30, 0, 0, 0, 0, time.UTC)
	if f.from1904 {
		epoch = time.Date(1904, 1, 1, 0, 0, 0, 0, time.UTC)
	}
	for _, layout := range []string{"2006-01-02T15:04:05", time.DateOnly} {
		if at, err := time.Parse(layout, strings.TrimSuffix(stored, "Z")); err == nil {
			return f.number(strconv.FormatFloat(float64(at.UnixMilli()-epoch.UnixMilli())/864e5, 'f', -1, 64), style)
		}
	}
	return stored, "", nil
}
