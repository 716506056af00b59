package sheet

import (
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"rote/internal/fault"
)

// cells reads a table that is written as "a|b / 1|2".
func cells(text string) (table [][]string) {
	for row := range strings.SplitSeq(text, " / ") {
		table = append(table, strings.Split(row, "|"))
	}
	return table
}

func wanting(names ...string) Options { return Options{Wanted: names} }

func TestEachRefusalNamesTheOptionThatSettlesIt(t *testing.T) {
	for _, c := range []struct {
		text, message   string
		refused, settle Options
		want            string
	}{
		{"a,b\ncaf\xe9,\x80\n", "--encoding windows-1252", Options{Encoding: "utf8"}, Options{Encoding: "cp1252"}, "a|b / café|€"},
		{"a\n\x82\xa0\x82", "is not shift_jis", Options{Encoding: "shift_jis"}, Options{Encoding: "latin1"}, "a / ‚\u00a0‚"},
		{"\ufeffa\né\n", `--encoding "ansi" is not known`, Options{Encoding: "ansi"}, Options{Encoding: "latin1"}, "a / é"},
		{encoded(t, "a,b\n1,2\n", unicode.LittleEndian, unicode.IgnoreBOM), "--encoding utf-16le", Options{}, Options{Encoding: "utf-16le"}, "a|b / 1|2"},
		{"a,b;c\n1,2;3\n", "--delimiter semicolon", Options{}, Options{Delimiter: "semicolon"}, "a,b|c / 1,2|3"},
		{"a,b;c\n1,2;3\n", "must be one character", Options{Delimiter: ";;"}, wanting("a"), "a|b;c / 1|2;3"},
		{"tags\nred;new\nold;big\n", "--delimiter comma", Options{}, wanting("tags"), "tags / red;new / old;big"},
		{"a,b,a\n1,2,3\n", "--columns ,,other", wanting("a"), Options{Columns: []string{"", "", "other"}}, "a|b|other / 1|2|3"},
		{"a,b,a\n1,2,3\n", "both named", Options{}, wanting("b"), "a|b|a (2) / 1|2|3"},
		{"Zip,ZIP\n1,2\n", `both fit the variable "zip"`, wanting("zip"), wanting("ZIP"), "Zip|ZIP / 1|2"},
		{"a,,c,\n1,2,3,4\n", "has no name", Options{}, wanting("a"), "a|column 2|c|column 4 / 1|2|3|4"},
		{"Name,Ada,\nname,zip,city\nx,1,y\n", "lines 1 and 2 could each be the header", wanting("name"), Options{HeaderRow: 2}, "name|zip|city / x|1|y"},
		{"By,Ada\nOn,Monday\nname;zip;city\nx;1;y\n", "--header-row is 9", Options{HeaderRow: 9}, wanting("zip", "city"), "name|zip|city / x|1|y"},
		{"x,1\ny,2\n", "--header-row -1", Options{Columns: []string{"a", "b"}}, Options{Columns: []string{"a", "b"}, HeaderRow: NoHeader}, "a|b / x|1 / y|2"},
		{"a\nx\n", "gives 2 names", Options{Columns: []string{"p", "q"}}, Options{Columns: []string{"p"}}, "p / x"},
		{`{"n": 2, "items": [{"a": 1}, {"a": 2}], "z": {}}`, `--sheet "items"`, Options{}, Options{Sheet: "items"}, "a / 1 / 2"},
		{`{"items": [{"a": 1}]}`, `the keys of the JSON object are "items"`, Options{Sheet: "rows"}, Options{Sheet: "items", Columns: []string{"b"}}, "b / 1"},
	} {
		t.Run(c.message, func(t *testing.T) {
			_, err := Open(save(t, c.text), c.refused)
			wantFault(t, err, fault.InvalidArgument, c.message)
			wantTable(t, c.text, cells(c.want), c.settle)
		})
	}
}

func TestWantedNamesHideNoFault(t *testing.T) {
	wantTable(t, "who,how\nAda,phone\nBo,email\nCy,post\n", cells("who|how / Ada|phone / Bo|email / Cy|post"), wanting("email"))
	for _, text := range []string{"name,city\nRoy, Ines,Oslo\n", "name,city,\nRoy, Ines,Oslo,\n"} {
		_, err := Open(save(t, text), wanting("name"))
		wantFault(t, err, fault.InvalidArgument, "line 2: the row has 3 cells")
	}
}

func TestARoundedIDGetsANote(t *testing.T) {
	if notes := wantTable(t, "id\n1.23457E+11\n", cells("id / 1.23457E+11")); !strings.Contains(notes, "line 2") {
		t.Errorf("the notes are %q", notes)
	}
}

func TestMatch(t *testing.T) {
	columns := []string{" First Name ", "E-Mail*", "Price $", "Price %", "Zip", "zip", "", "x", "x", "Stra\u00dfe", "Cafe\u0301"}
	got, err := Match(columns, []string{"first_name", "firstName", "First name", "email", "price", "zip", "straße", "café", ""})
	want := map[string]int{"first_name": 0, "firstName": 0, "First name": 0, "email": 1, "zip": 5, "straße": 9, "café": 10}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, %v", got, err)
	}
	_, err = Match(columns, []string{"ZIP"})
	wantFault(t, err, fault.InvalidArgument, `columns 5 ("Zip") and 6 ("zip")`)
}

func TestRowsKnowTheirLines(t *testing.T) {
	for text, want := range map[string][]int{
		"sep=;\nTitle\n\na;b\n\"x\ny\";1\n\nz;2\n":              {5, 8},
		"[\n {\n  \"a\": 1\n },\n\n {\"a\": 2}]":                {2, 6},
		"{\"a\":1}\r\n\r\n{\"a\":2}\r\n":                        {1, 3},
		book(row(3, "a") + row(4, "x") + row(9, "y")).zipped(t): {4, 9},
	} {
		rows, err := Open(save(t, text))
		if err != nil {
			t.Fatal(err)
		}
		var got []int
		for _, err := rows.Next(); err == nil; _, err = rows.Next() {
			got = append(got, rows.Line())
		}
		if err := rows.Close(); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("got the lines %v, want %v (%v)", got, want, err)
		}
	}
}

func TestJSON(t *testing.T) {
	const one, two = `{"id": 12345678901234567890, "n": 1.50, "s": "0\u00e9"}`, `{"s": null, "id": 1e3, "more": {"a": [1, true]}}`
	for _, text := range []string{
		"[" + one + ",\n" + two + ", {}]\n", one + "\n" + two, "\ufeff" + one + "\r\n\r\n" + two + "\r\n",
		encoded(t, " ["+one+","+two+"]", unicode.LittleEndian, unicode.UseBOM),
	} {
		wantTable(t, text, cells(`id|n|s|more / 12345678901234567890|1.50|0é| / 1e3|||{"a":[1,true]}`))
	}
	wantTable(t, `[{"a":"a","b":"b","c":1},{"a":"Total","b":2}]`, cells("a|b|c / a|b|1 / Total|2|"))
	for text, want := range map[string]string{
		"[]":                             "it is empty",
		"[{\"a\":1},\n[2]]":              "line 2: a row must be an object",
		"{\"a\":1}\n{\"a\":1,\"a\":2}":   `line 2: the object has the key "a" twice`,
		"{\"Zip\":1}\n{\"zip\":2}":       `line 2: the key "zip" is spelled "Zip"`,
		"{\"a\":1}\n\n{\"a\":,}\n":       "line 3: the JSON that begins here is not valid",
		"[{\"a\":1},\n{\"a\":2}":         "line 2: the JSON breaks off",
		"{\"a\":1}\n{\"a\":":             "line 2: the JSON breaks off",
		"[{\"a\":1}]\n[{\"a\":2}]":       "line 2: text follows the end",
		"{\"a\":1}\n}\n{\"a\":2}":        "line 2: text follows the end",
		"{\"a\":1}\n{\"a\":\"caf\xe9\"}": "line 2: the text is not UTF-8",
	} {
		_, err := Open(save(t, text))
		wantFault(t, err, fault.InvalidArgument, want)
	}
	for want, size := range map[string]int{"a cell is longer": MaxCellBytes + 1, "the row is longer": MaxRowBytes + 1<<16} {
		_, err := Open(save(t, `[{"a":"`+strings.Repeat("x", size)+`"}]`))
		wantFault(t, err, fault.LimitExceeded, want)
	}
}
