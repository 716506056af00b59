package results

import (
	"archive/zip"
	"encoding/json"
	"errors"
	"flag"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"strconv"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/xuri/excelize/v2"
	"pgregory.net/rapid"

	"rote/internal/fault"
	"rote/internal/sheet"
)

// TestMain gives the property tests the same cases on every run. -rapid.seed=0 draws new ones.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "30", "rapid.nofailfile": "true"} {
		must(flag.Set(name, value))
	}
	os.Exit(m.Run())
}

func must(err error) {
	if err != nil {
		panic(err)
	}
}

func got[T any](value T, err error) T {
	must(err)
	return value
}

func write(path string, columns []string, rows ...Row) string {
	w := got(Create(path, columns))
	for _, row := range rows {
		must(w.Add(row))
	}
	must(errors.Join(w.Commit(), w.Close()))
	return path
}

func readBack(path string) (table [][]string, notes []string) {
	rows := got(sheet.Open(path))
	defer rows.Close()
	for row, err := rows.Columns(), error(nil); !errors.Is(err, io.EOF); row, err = rows.Next() {
		table = append(table, got(row, err))
	}
	return table, rows.Notes()
}

func wantEqual(t rapid.TB, got, want any) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

var (
	columns = []string{"name", "phone", "Status"}
	sample  = []Row{
		{Cells: []string{"=1+1", "+49 30 1234", "-5.5"}, Status: "failed", Reason: "no <b>;=A1", Warnings: []string{"slow", "late"}, Screenshot: "1.png"},
		{Cells: []string{"Zoë", "007"}, Status: "done", Files: []string{"a.pdf"}, Values: map[string]any{"id": json.Number("12345678901234567890"), "files": []any{"x"}}},
	}
)

func TestCSV(t *testing.T) {
	wantEqual(t, string(got(os.ReadFile(write(filepath.Join(t.TempDir(), "r.CSV"), columns, sample...)))),
		"\ufeffname,phone,Status,status (2),reason,warnings,files (2),id,files,screenshot\r\n"+
			"'=1+1,'+49 30 1234,-5.5,failed,no <b>;'=A1,\"slow\r\nlate\",,,,1.png\r\n"+
			"Zoë,007,,done,,,\"[\"\"x\"\"]\",12345678901234567890,a.pdf,\r\n")
}

func TestJSONL(t *testing.T) {
	wantEqual(t, string(got(os.ReadFile(write(filepath.Join(t.TempDir(), "r.jsonl"), columns, sample...)))),
		`{"name":"=1+1","phone":"+49 30 1234","Status":"-5.5","status (2)":"failed","reason":"no <b>;=A1","warnings":["slow","late"],"values":{},"files":[],"screenshot":"1.png"}
{"name":"Zoë","phone":"007","Status":"","status (2)":"done","reason":"","warnings":[],"values":{"files":["x"],"id":12345678901234567890},"files":["a.pdf"],"screenshot":""}
`)
}

func TestXLSX(t *testing.T) {
	book := got(excelize.OpenFile(write(filepath.Join(t.TempDir(), "r.xlsx"), columns, sample...)))
	defer book.Close()
	wantEqual(t, got(book.GetRows(sheetName))[1], []string{"=1+1", "+49 30 1234", "-5.5", "failed", "no <b>;=A1", "slow\nlate", "", "", "", "1.png"})
	for _, cell := range []string{"A2", "C2", "B3", "H3"} {
		if got(book.GetCellType(sheetName, cell)) != excelize.CellTypeInlineString || got(book.GetCellFormula(sheetName, cell)) != "" {
			t.Errorf("%s is not text", cell)
		}
	}
	style := func(cell string) *excelize.Style { return got(book.GetStyle(got(book.GetCellStyle(sheetName, cell)))) }
	if !got(book.GetPanes(sheetName)).Freeze || !style("A1").Font.Bold || style("D2").Fill.Color[0] == style("D3").Fill.Color[0] {
		t.Error("the header is not frozen and bold, or failed looks like done")
	}
	wantEqual(t, got(book.GetColWidth(sheetName, "H")), 22.0)
	wantEqual(t, got(book.GetRowHeight(sheetName, 2)), 30.0)
	wantEqual(t, book.GetDefinedName()[0].RefersTo, "'Results'!$A$1:$J$3")
}

func TestResultsFeedBackAsTheSameRows(t *testing.T) {
	dir := t.TempDir()
	piece := rapid.SampledFrom([]string{"=", "+", "-", "@", "'", `"`, " ", ";", ",", "\t", "\n", "1", "é", "😀", "_x0041_", "_x005F_", "<", "&"})
	cell := rapid.Map(rapid.SliceOfN(piece, 0, 5), func(pieces []string) string { return strings.Join(pieces, "") })
	rapid.Check(t, func(t *rapid.T) {
		cells := rapid.SliceOfN(cell, 3, 3).Draw(t, "cells")
		for _, name := range []string{"r.csv", "r.xlsx", "r.jsonl"} {
			table := [][]string{{"=a", "status", "c"}, cells}
			for range 2 {
				var notes []string
				table, notes = readBack(write(filepath.Join(dir, name), table[0], Row{Cells: table[1], Status: "done"}))
				wantEqual(t, [][]string{table[0][:3], table[1][:3]}, [][]string{{"=a", "status", "c"}, cells})
				if !strings.Contains(strings.Join(notes, ""), "results of an earlier run") {
					t.Errorf("%s has the notes %q", name, notes)
				}
			}
		}
	})
}

func TestCellsThatASpreadsheetCannotHold(t *testing.T) {
	long, most := strings.Repeat("😀", 20_000), strings.Repeat("é", maxCellUnits)
	row := Row{Cells: []string{"a\x00\x1bb\r\nc", long, most}, Status: "done"}
	for _, name := range []string{"r.csv", "r.xlsx"} {
		table, _ := readBack(write(filepath.Join(t.TempDir(), name), columns, row))
		cells := table[1]
		wantEqual(t, cells[0], "a␀␛b\nc")
		if len(utf16.Encode([]rune(cells[1]))) > maxCellUnits || !strings.HasSuffix(cells[1], "😀…[cut]") || cells[2] != most {
			t.Errorf("%s: the long cells have %d and %d bytes", name, len(cells[1]), len(cells[2]))
		}
		wantEqual(t, cells[5], `"phone" is cut to fit a cell; results in .jsonl hold all of it`)
	}
	if table, _ := readBack(write(filepath.Join(t.TempDir(), "r.jsonl"), columns, row)); !reflect.DeepEqual(table[1][:3], row.Cells) {
		t.Error("JSON Lines changed a cell")
	}
}

func TestCheck(t *testing.T) {
	t.Chdir(t.TempDir())
	must(errors.Join(os.WriteFile("in.csv", nil, 0o600), os.Link("in.csv", "same.csv"), os.Mkdir("dir.csv", 0o700)))
	for path, want := range map[string]string{
		"r.xls": "must end in", "gone/r.csv": "there is no folder gone", "dir.csv": "it is a folder",
		"./in.csv": "the run reads that file", "same.csv": "the run reads that file", "in.csv/r.csv": "cannot go to",
	} {
		if err := Check(path, "", "in.csv"); !fault.Is(err, fault.InvalidArgument) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", path, err, want)
		}
	}
	must(Check("r.xlsx", "in.csv"))
	wantEqual(t, got(filepath.Glob("*")), []string{"dir.csv", "in.csv", "same.csv"})
}

func TestAFailureLosesNothing(t *testing.T) {
	t.Chdir(t.TempDir())
	before := got(os.ReadFile(write("r.csv", columns, sample...)))
	w := got(Create("r.csv", columns))
	if w.Add(Row{Values: map[string]any{"bad": t.Log}}) == nil || w.Commit() == nil {
		t.Error("a row was lost unseen")
	}
	must(w.Close())
	wantEqual(t, got(os.ReadFile("r.csv")), before)

	w = got(Create("s.csv", columns))
	must(errors.Join(w.Add(sample[0]), w.Add(sample[1]), os.Mkdir("s.csv", 0o700)))
	if err := errors.Join(w.Commit(), w.Close()); !fault.Is(err, fault.Conflict) || !strings.Contains(err.Error(), "the results are in s (2).csv") {
		t.Errorf("got %v", err)
	}
	wantEqual(t, got(os.ReadFile("s (2).csv")), before)
	wantEqual(t, got(filepath.Glob("*")), []string{"r.csv", "s (2).csv", "s.csv"})
}

func TestAWideSheetListsItsWidthsInOrder(t *testing.T) {
	wide := make([]string, 2000)
	for i := range wide {
		wide[i] = "c" + strconv.Itoa(i)
	}
	book := got(zip.OpenReader(write(filepath.Join(t.TempDir(), "r.xlsx"), wide, Row{Status: "done"})))
	defer book.Close()
	text := string(got(fs.ReadFile(book, "xl/worksheets/sheet1.xml")))
	if first, last := strings.Index(text, `<col min="1" `), strings.Index(text, `<col min="2005" `); first < 0 || last < first {
		t.Errorf("the first width is at %d, and the last at %d", first, last)
	}
}
