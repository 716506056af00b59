package sheet

import (
	"encoding/csv"
	"errors"
	"flag"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"rote/internal/fault"
)

// TestMain gives the property tests the same cases on every run. -rapid.seed=0 draws new ones.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "300", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

func save(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "rows.csv")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// drain returns the columns and then the rows, and closes them.
func drain(t rapid.TB, rows Rows) [][]string {
	t.Helper()
	table := [][]string{rows.Columns()}
	for {
		row, err := rows.Next()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			t.Fatal(err)
		}
		table = append(table, row)
	}
	if rows.Len() != len(table)-1 {
		t.Errorf("Len is %d, but %d rows came", rows.Len(), len(table)-1)
	}
	if err := rows.Close(); err != nil {
		t.Error(err)
	}
	return table
}

var guests = [][]string{{"name", "zip", "city"}, {"Zoë", "007", "Köln"}, {"Ines", "1.50", "Oslo"}}

// wantTable returns the notes.
func wantTable(t *testing.T, text string, want [][]string, options ...Options) string {
	t.Helper()
	rows, err := Open(save(t, text), options...)
	if err != nil {
		t.Fatal(err)
	}
	if got := drain(t, rows); !reflect.DeepEqual(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	return strings.Join(rows.Notes(), "\n")
}

func wantFault(t *testing.T, err error, code fault.Code, words string) {
	t.Helper()
	if !fault.Is(err, code) || !strings.Contains(err.Error(), words) {
		t.Errorf("got %v, want %s with %q", err, code, words)
	}
}

func encoded(t *testing.T, text string, order unicode.Endianness, bom unicode.BOMPolicy) string {
	t.Helper()
	wide, err := unicode.UTF16(order, bom).NewEncoder().String(text)
	if err != nil {
		t.Fatal(err)
	}
	return wide
}

func TestOneTableSavedInManyWays(t *testing.T) {
	const plain = "name,zip,city\nZoë,007,Köln\nInes,1.50,Oslo\n"
	swap := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(plain) }
	for name, text := range map[string]string{
		"plain":                       plain,
		"no last line break":          strings.TrimSpace(plain),
		"BOM":                         "\ufeff" + plain,
		"BOM before a quote":          "\ufeff" + swap("name", `"name"`),
		"UTF-16 LE with tabs":         encoded(t, swap(",", "\t", "\n", "\r\n"), unicode.LittleEndian, unicode.UseBOM),
		"UTF-16 BE":                   encoded(t, plain, unicode.BigEndian, unicode.UseBOM),
		"bars":                        swap(",", "|"),
		"CRLF":                        swap("\n", "\r\n"),
		"CR":                          swap("\n", "\r"),
		"CRCRLF":                      swap("\n", "\r\r\n"),
		"semicolons":                  swap(",", ";"),
		"a sep line":                  "sep=|\r\n" + swap(",", "|"),
		"all quoted":                  strings.TrimSuffix(`"`+swap(",", `";"`, "\n", "\"\n\""), `"`),
		"blank lines":                 "\n\n" + swap("\n", "\n\n"),
		"rows of empty cells":         ",,\n" + swap("\n", "\n, ,\n"),
		"separators at line ends":     swap("\n", ",,\n"),
		"an empty first column":       strings.TrimSuffix(","+swap("\n", "\n,"), ","),
		"a title":                     "Guests in March\n\n" + plain,
		"a bare title":                "Guests\n" + plain,
		"a bare title and a sep line": "sep=;\nGuests\n" + swap(",", ";"),
		"a padded title":              "Guests,,\n" + plain,
		"notes above":                 "Exported,2031-03-09\n\n" + plain,
		"unseen marks in names":       swap("zip", "zip\u00a0", "city", "\u200bcity "),
		"spaces after separators":     swap(",", ", "),
		"spaces before quotes":        swap(",", `, "`, "zip", `zip"`, "city", `city"`, "007", `007"`, "Köln", `Köln"`, "50", `50"`, "Oslo", `Oslo"`),
		"spaces, title, semicolons":   "Guests\n\n" + swap(",", "; "),
	} {
		t.Run(name, func(t *testing.T) {
			wantTable(t, text, guests)
			wantTable(t, text, guests, Options{Wanted: []string{"Name", "ZIP", "page"}})
		})
	}
}

func TestCells(t *testing.T) {
	for text, want := range map[string][][]string{
		"a,b\n":                            {{"a", "b"}},
		"a\nx;y\n\nz\n":                    {{"a"}, {"x;y"}, {"z"}},
		"sep=,\ntags\na;b\nc;d\n":          {{"tags"}, {"a;b"}, {"c;d"}},
		"a,b,c\n1\n1,2\n":                  {{"a", "b", "c"}, {"1", "", ""}, {"1", "2", ""}},
		"a,b\n x , y\n":                    {{"a", "b"}, {" x ", " y"}},
		"a\t b\t c\n1\t\t3\n":              {{"a", "b", "c"}, {"1", "", "3"}},
		"a;b\n1,5;2,5\n":                   {{"a", "b"}, {"1,5", "2,5"}},
		"Roy, Ines\tb\nx, y\tz\n":          {{"Roy, Ines", "b"}, {"x, y", "z"}},
		"a,b\r\n\"x,\r\ny\",\"\"\"z\"\"\"": {{"a", "b"}, {"x,\ny", `"z"`}},
		"a,b\n5\" nail,2\n3,4\n":           {{"a", "b"}, {`5" nail`, "2"}, {"3", "4"}},
		"\"Full\nname\",b\n#1,=A1\n":       {{"Full name", "b"}, {"#1", "=A1"}},
		"firm,n\nEni,1\nTotal,2\n":         {{"firm", "n"}, {"Eni", "1"}, {"Total", "2"}},
		"a,b,c\nEni,x,1\nTotal,y\n":        {{"a", "b", "c"}, {"Eni", "x", "1"}, {"Total", "y", ""}},
	} {
		t.Run(text, func(t *testing.T) { wantTable(t, text, want) })
	}
}

func TestBadFilesAreRefusedBeforeTheFirstRow(t *testing.T) {
	for text, want := range map[string]string{
		"":                                   "it is empty",
		"\ufeff\r\n,,\r\n":                   "it is empty",
		"a,b,a\n":                            `line 1: columns 1 and 3 are both named "a"`,
		"a,b\n\"x\ny\",2\n1,2,3\n":           "line 4: the row has 3 cells, but the header on line 1 has 2",
		"a,,c\n1,2,3\n":                      `line 2: column 2 holds "2", but has no name`,
		"a,b\n1,2\n\ufeffa,b\n":              "line 3: the row repeats the header",
		"a,b\n1,2\n\"open,3\n4,5\n":          "line 3: a quoted cell is not closed",
		"a,b\n1, \"x, y\"\n":                 "line 2: a quote stands inside a cell",
		"tags\nred;new\nold;big\n":           "may be a title, or the header of one column",
		"a,b;c\n1,2;3\n":                     "fit it equally well",
		"a,b\n1,2\ncaf\xe9,3\n":              "line 3: the text is not UTF-8",
		"a,b\n1,\x00\n":                      "line 2: it holds a NUL byte",
		"a,b,c\nx,y,1\nx,z,2\nTotal:,,$3.00": "line 4: the last row looks like a line of totals",
		"a,b\n,€\nx,1\n":                     "line 2: the first row looks like a line of units",
		"a,b,c\nx,y,z\n\nPrinted by Ada\n":   "line 4: the last row, \"Printed by Ada\", looks like a note",
		"```csv\na,b\n1,2\n```\n":            "it is Markdown",
		"PK\x03\x04rest":                     "the workbook is damaged",
		"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1":   "an old Excel workbook",
		"<!DOCTYPE html>":                    "it is HTML",

		encoded(t, "a,b\n1,2\n", unicode.LittleEndian, unicode.IgnoreBOM): `save it as "CSV UTF-8"`,
		"a,b\n" + strings.Repeat("1,2\n", 5000) + "1,2,3\n":               "line 5002: the row has 3 cells",
	} {
		t.Run(want, func(t *testing.T) {
			_, err := Open(save(t, text))
			wantFault(t, err, fault.InvalidArgument, want)
			wantFault(t, err, fault.InvalidArgument, "rows.csv: ")
		})
	}
}

func TestLimits(t *testing.T) {
	for want, text := range map[string]string{
		"line 2: a cell is longer":  "a\n" + strings.Repeat("x", MaxCellBytes+1),
		"line 2: the row is longer": "a\n\"" + strings.Repeat("x", MaxRowBytes+1<<16),
		"more than 16384 columns":   strings.Repeat("a,", MaxColumns) + "a",
	} {
		_, err := Open(save(t, text))
		wantFault(t, err, fault.LimitExceeded, want)
	}
}

func TestOpenWithoutAFile(t *testing.T) {
	_, err := Open(filepath.Join(t.TempDir(), "gone.csv"))
	wantFault(t, err, fault.NotFound, "gone.csv")
	_, err = Open(t.TempDir())
	wantFault(t, err, fault.InvalidArgument, "cannot be read")
}

func TestEditsDuringARunDoNotReachIt(t *testing.T) {
	path, scratch := save(t, "a\n"+strings.Repeat("old\n", 5000)), t.TempDir()
	t.Setenv("TMPDIR", scratch)
	rows, err := Open(path)
	if err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte("a\nnew\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	if table := drain(t, rows); len(table) != 5001 || table[5000][0] != "old" {
		t.Errorf("got %d rows, the last %q", len(table)-1, table[len(table)-1])
	}
	if left, err := os.ReadDir(scratch); err != nil || len(left) > 0 {
		t.Errorf("left behind: %v, %v", left, err)
	}
}

func TestInlinePadsShortRows(t *testing.T) {
	got := drain(t, Inline([]string{"a", "b"}, [][]string{{"1"}, {"2", "3"}}))
	if want := [][]string{{"a", "b"}, {"1", ""}, {"2", "3"}}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestWrittenTablesReadBack(t *testing.T) {
	cell := rapid.StringOfN(rapid.RuneFrom([]rune("xé1 ,;\t\"\n'")), 0, 6, -1)
	rapid.Check(t, func(t *rapid.T) {
		columns := []string{"a", "b", "c", "d"}[:rapid.IntRange(1, 4).Draw(t, "width")]
		row := rapid.SliceOfN(cell, len(columns), len(columns)).Filter(func(cells []string) bool { return !isBlank(strings.Join(cells, "")) })
		table := append([][]string{columns}, rapid.SliceOfN(row, 0, 6).Draw(t, "rows")...)
		var text strings.Builder
		writer := csv.NewWriter(&text)
		writer.Comma, writer.UseCRLF = rapid.SampledFrom([]rune(",;\t")).Draw(t, "separator"), rapid.Bool().Draw(t, "CRLF")
		// Nothing else in a file of one column tells which separator it was written with.
		if len(columns) == 1 {
			text.WriteString("sep=" + string(writer.Comma) + "\n")
		}
		if err := writer.WriteAll(table); err != nil {
			t.Fatal(err)
		}
		rows, err := read(strings.NewReader(text.String()), "", Options{})
		if err != nil {
			t.Fatalf("%q: %v", text.String(), err)
		}
		if got := drain(t, rows); !reflect.DeepEqual(got, table) {
			t.Fatalf("%q gave %q", text.String(), got)
		}
	})
}
