package sheet

import (
	"archive/zip"
	"errors"
	"fmt"
	"html"
	"io"
	"runtime"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"
	"pgregory.net/rapid"

	"rote/internal/fault"
)

// parts is a workbook written by hand, to hold what a library would not write.
type parts map[string]string

func book(rows string) parts {
	return parts{
		"_rels/.rels":     `<Relationships><Relationship Type="x/officeDocument" Target="xl/workbook.xml"/></Relationships>`,
		"xl/workbook.xml": `<workbook><sheets><sheet name="Data" r:id="a"/></sheets></workbook>`,
		"xl/_rels/workbook.xml.rels": `<Relationships><Relationship Id="a" Type="x/worksheet" Target="/xl/one.xml"/>
			<Relationship Type="x/styles" Target="styles.xml"/><Relationship Type="x/sharedStrings" Target="texts.xml"/></Relationships>`,
		"xl/one.xml":    "<worksheet><sheetData>" + rows + "</sheetData></worksheet>",
		"xl/styles.xml": "<styleSheet/>",
		"xl/texts.xml":  `<sst><si><r><t xml:space="preserve">東 </t></r><r><t>京_x000D_&#10;_x005F_x0041_</t></r><rPh><t>トウ</t></rPh></si></sst>`,
	}
}

func (p parts) with(name, old, text string) parts {
	p[name] = strings.Replace(p[name], old, text, 1)
	return p
}

func (p parts) zipped(t testing.TB) string {
	t.Helper()
	var out strings.Builder
	zipped := zip.NewWriter(&out)
	for name, text := range p {
		part, err := zipped.Create(name)
		check(t, err)
		_, err = io.WriteString(part, text)
		check(t, err)
	}
	check(t, zipped.Close())
	return out.String()
}

func check(t testing.TB, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

// row takes each cell as XML, or as text.
func row(number int, cells ...string) string {
	for i, cell := range cells {
		if !strings.HasPrefix(cell, "<") {
			cells[i] = `<c t="inlineStr"><is><t>` + cell + "</t></is></c>"
		}
	}
	return fmt.Sprintf(`<row r="%d">%s</row>`, number, strings.Join(cells, ""))
}

// formatted is a workbook with one cell under a format, given by its number or its code.
func formatted(format any, cell string) parts {
	id, code := format, ""
	if text, ok := format.(string); ok {
		id, code = 164, `<numFmts><numFmt numFmtId="164" formatCode="`+html.EscapeString(text)+`"/></numFmts>`
	}
	if !strings.HasPrefix(cell, "<") {
		cell = `<c s="1"><v>` + cell + "</v></c>"
	}
	return book(row(1, "a")+row(2, cell)).with("xl/styles.xml", "/>", fmt.Sprintf(`>%s<cellXfs><xf/><xf numFmtId="%d"/></cellXfs></styleSheet>`, code, id))
}

func TestCellsAreReadAsShown(t *testing.T) {
	const phone = `[<=9999999]###\-####;\(###\)\ ###\-####`
	for _, c := range []struct {
		format     any
		cell, want string
	}{
		{0, "123456789012345", "123456789012345"}, {"General", "1.23456789012E+11", "123456789012"}, {0, "12345678901234567890", "12345678901234567890"},
		{0, "0.30000000000000004", "0.3"}, {0, "1.234E-5", "0.00001234"}, {49, "12.5", "12.5"}, {"@", "12.5", "12.5"},
		{"00000", "501", "00501"}, {phone, "2125550123", "(212) 555-0123"}, {phone, "5550123", "555-0123"},
		{2, "1.0049999999999999", "1.01"}, {2, "-0.004", "0.00"}, {4, "-1234567.895", "-1,234,567.90"}, {10, "0.28505", "28.51%"},
		{"#.##", "0.5", ".5"}, {".0", "12", "12.0"}, {`#,##0,"k"`, "1234567", "1,235k"}, {`General" kg"`, "-7.5", "-7.5 kg"}, {`000\.000\-00`, "1234567", "012.345-67"},
		{`#,##0.00\ [$€-407];[Red]\-#,##0.00\ [$€-407]`, "-5", "-5.00 €"}, {`0;(0);"a;b"`, "0", "a;b"}, {39, "-5", "(5.00)"}, {44, "1234.5", "1,234.50"},
		{11, "12345", "1.23E+04"}, {12, "1.5", "1 1/2"},
		{14, "45360", "2024-03-09"}, {22, "45360.5868055556", "2024-03-09 14:05"}, {`[$-F800]dddd\,\ mmmm\ dd\,\ yyyy`, "45360", "2024-03-09"},
		{`dd\.mm\.yyyy;@`, "45360", "09.03.2024"}, {`[$-407]d\.\ mmmm\ yyyy`, "45360", "9. März 2024"}, {20, "0.375", "9:00"}, {46, "1.5", "36:00:00"},
		{"d/m/yy", `<c s="1" t="d"><v>2024-03-09T00:00:00Z</v></c>`, "9/3/24"},
		{2, `<c s="1" t="inlineStr"><is><t>007</t></is></c>`, "007"},
		{2, `<c s="1"><f>1+2</f><v>3</v></c>`, "3.00"},
		{0, `<c t="str"><f>A1</f><v>x</v></c>`, "x"},
		{0, `<c t="b"><v>1</v></c>`, "TRUE"},
		{0, `<c t="s"><v>0</v></c>`, "東 京\n_x0041_"},
	} {
		t.Run(c.want, func(t *testing.T) { wantTable(t, formatted(c.format, c.cell).zipped(t), [][]string{{"a"}, {c.want}}) })
	}
	mac := formatted(14, "43898").with("xl/workbook.xml", "<sheets>", `<workbookPr date1904="1"/><sheets>`)
	if notes := wantTable(t, mac.zipped(t), cells("a / 2024-03-09")); !strings.Contains(notes, "read as 2024-03-09") {
		t.Errorf("the notes are %q", notes)
	}
}

func TestACellOfManyPiecesIsReadInLinearTime(t *testing.T) {
	const pieces = 20_000
	path := save(t, book(row(1, "a")+row(2, `<c t="inlineStr"><is>`+strings.Repeat("<t>0123456789</t>", pieces)+`</is></c>`)).zipped(t))
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	rows, err := Open(path)
	check(t, err)
	runtime.ReadMemStats(&after)
	// Joining the pieces one at a time copies 2 GB.
	if table, spent := drain(t, rows), after.TotalAlloc-before.TotalAlloc; len(table[1][0]) != 10*pieces || spent > 200<<20 {
		t.Errorf("a cell of %d bytes has cost %d", len(table[1][0]), spent)
	}
}

func TestABadCellBlocksOnlyIfItIsUsed(t *testing.T) {
	for _, c := range [][3]string{
		{`<c t="e"><f>1/0</f><v>#DIV/0!</v></c>`, "holds the error #DIV/0!", "#DIV/0!"},
		{`<c><f>1+1</f><v/></c>`, "holds a formula that was never calculated", "#N/A"},
		{`<c><v>4.11111111111111E+15</v></c>`, "holds 4111111111111110, but Excel keeps only 15 digits", "4111111111111110"},
	} {
		text := book(row(1, "a", "b") + row(2, "x", c[0]) + row(3, `<c t="str"><f>""</f><v/></c>`)).zipped(t)
		_, err := Open(save(t, text), wanting("a", "B"))
		wantFault(t, err, fault.InvalidArgument, `sheet "Data": cell B2 ("b") `+c[1])
		wantTable(t, text, cells("a|b / x|"+c[2]), wanting("a"))
	}
}

func TestMergedCellsAndHiddenRows(t *testing.T) {
	rows := row(1, "Orders") + row(2, "firm", "item", "n") + row(3, "Eni", "a", "1") + row(4, "covered", "b", "2") + row(5, "Oy", "c", "3") +
		row(6, "<c/>", "d", "4") + row(7, "Ab", "e", "covered") + row(8, "<c/>")
	merges := `</sheetData><mergeCells><mergeCell ref="A7:A8"/><mergeCell ref="A1:C1"/><mergeCell ref="A3:A4"/><mergeCell ref="A5:A6"/><mergeCell ref="B7:C7"/></mergeCells>`
	text := book(rows).with("xl/one.xml", "</sheetData>", merges).with("xl/one.xml", `r="5"`, `r="5" hidden="1"`).zipped(t)
	if notes := wantTable(t, text, cells("firm|item|n / Eni|a|1 / Eni|b|2 / Oy|d|4 / Ab|e|")); !strings.Contains(notes, "hidden or filtered rows (1)") {
		t.Errorf("the notes are %q", notes)
	}
}

func TestChoosingASheet(t *testing.T) {
	f := excelize.NewFile()
	defer f.Close()
	add := func(name string, table [][]string) string {
		_, err := f.NewSheet(name)
		check(t, err, f.SetCellStr(name, "B1", "A title"))
		for i := range table {
			check(t, f.SetSheetRow(name, cellName(1, 3+2*i), &table[i]))
		}
		var out strings.Builder
		check(t, f.SetSheetVisible(name, name != "Lists"), f.Write(&out))
		return out.String()
	}
	add("Lists", cells("l|m / 1|2"))
	wantTable(t, add("Guests", guests), guests)
	text := add("1", cells("a|b / 3|4"))
	for asked, want := range map[string][][]string{"GUESTS": guests, "2": guests, "1": cells("a|b / 3|4"), "Lists": cells("l|m / 1|2")} {
		wantTable(t, text, want, Options{Sheet: asked})
	}
	for _, asked := range []string{"", "4", "Gests"} {
		_, err := Open(save(t, text), Options{Sheet: asked})
		wantFault(t, err, fault.InvalidArgument, `1 "Sheet1", "Lists" (hidden), 2 "Guests", 3 "1"`)
	}
}

func TestBadWorkbooks(t *testing.T) {
	two := row(1, "a") + row(2, "x")
	for want, p := range map[string]parts{
		"OpenDocument":          {"content.xml": ""},
		"Apple Numbers":         {"Index/Document.iwa": ""},
		"no Excel workbook":     {"rows.csv": "a"},
		"it is empty":           book(""),
		"xl/one.xml: EOF":       book(two).with("xl/one.xml", "</sheetData></worksheet>", ""),
		"do not pair up":        book(two + "<row>"),
		"row 2 follows row 2":   book(two + row(2, "y")),
		"a text that is not":    book(row(1, `<c t="s"><v>1</v></c>`)),
		"holds -1, which is no": formatted(14, "-1"),
	} {
		_, err := Open(save(t, p.zipped(t)))
		wantFault(t, err, fault.InvalidArgument, want)
	}
	for want, p := range map[string]parts{
		"zip bomb":         book(strings.Repeat(" ", freeBytes)),
		"nested":           book(strings.Repeat("<a>", maxDepth)),
		"a cell is longer": book(row(1, strings.Repeat("x", MaxCellBytes+1))),
		"16384 columns":    book(row(1, strings.Repeat("<c/>", MaxColumns), "x")),
	} {
		_, err := Open(save(t, p.zipped(t)))
		wantFault(t, err, fault.LimitExceeded, want)
	}
	_, err := read(strings.NewReader("\xd0\xcf\x11\xe0"), ".xlsx", Options{})
	wantFault(t, err, fault.InvalidArgument, "remove its password")
}

func TestAHeaderOfTwoRowsIsNotRunAsData(t *testing.T) {
	merges := `</sheetData><mergeCells><mergeCell ref="A1:A2"/><mergeCell ref="B1:C1"/></mergeCells>`
	text := book(row(1, "id", "name")+row(2, "<c/>", "first", "last")+row(3, "1", "Ada", "Roy")).with("xl/one.xml", "</sheetData>", merges).zipped(t)
	_, err := Open(save(t, text), wanting("id", "name"))
	wantFault(t, err, fault.InvalidArgument, "--header-row 2")
	wantTable(t, text, cells("id|first|last / 1|Ada|Roy"), wanting("id", "first"))
}

func TestFormulasFilledDownPastTheDataAreNoRows(t *testing.T) {
	const sum, text = `<c><f>0</f><v>0</v></c>`, `<c t="str"><f>x</f><v>y</v></c>`
	file := book(row(1, "a", "b") + row(2, "<c/>", "typed") + row(3, text, sum) + row(4, "<c/>", sum)).zipped(t)
	if notes := wantTable(t, file, cells("a|b / |typed / y|0"), wanting("a")); !strings.Contains(notes, "(1) are left out") {
		t.Errorf("the notes are %q", notes)
	}
}

func TestNoFormatOrValueBreaksTheReader(t *testing.T) {
	token := rapid.SampledFrom(strings.Split(`0 # ? . , ; % / " \ _ * [ ] [$ [$-407] [<1] [h] d mm y s E+ General @ é AM/PM`, " "))
	rapid.Check(t, func(r *rapid.T) {
		code := strings.Join(rapid.SliceOfN(token, 0, 8).Draw(r, "format"), "")
		value := rapid.SampledFrom([]string{"0", "-0.5", "1234.5", "45360", "1e-300", "99999999999999"}).Draw(r, "value")
		rows, err := read(strings.NewReader(formatted(code, value).zipped(t)), "", Options{})
		if err == nil {
			drain(r, rows)
		} else if !fault.Is(err, fault.InvalidArgument) {
			r.Fatal(err)
		}
	})
}
