package panel

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"rote/internal/jobs"
	"rote/internal/macro"
)

func TestAFileIsCheckedAgainstItsMacro(t *testing.T) {
	p := &Panel{home: t.TempDir()}
	m := opened{
		saved:  jobs.Saved{Macro: &macro.Macro{DataSource: &macro.DataSource{Key: "id"}}},
		Inputs: []input{{Name: "first name"}, {"city", ""}},
	}
	for _, c := range []struct {
		file
		says string
	}{
		{file{Name: "../../up.csv", Data: []byte("ID,First_Name\n1,Ana\n")}, `"name":"First_Name"`},
		{file{Name: "a.csv", Data: []byte("id,first name\n1,Ana\n")}, `no column for \"city\", so the macro's own value is used`},
		{file{Name: "a.json", Data: []byte(`[{"id": 1, "first name": "Ana"}, {"id": 2, "first name": "Bo"}]`)}, `"rows":2`},
		{file{Name: "a.csv", Data: []byte("first name,city\nAna,Oslo\n")}, `cannot use "a.csv": it has no column for "id"`},
		{file{Name: "a.csv", Data: []byte("id,first name\n")}, "no rows"},
		{file{Name: "a.csv"}, `cannot use "a.csv"`},
		{file{Name: "a.xlsx", Data: []byte("PK\x03\x04 cut off")}, `cannot use "a.xlsx"`},
		{file{Name: "a.csv", Data: make([]byte, MaxFileBytes+1)}, "limit of 32 MiB"},
	} {
		rows, how, err := p.open(m, c.file)
		got, _ := json.Marshal(how)
		if err != nil {
			got = []byte(err.Error())
		} else if err := rows.Close(); err != nil {
			t.Error(err)
		}
		if !strings.Contains(string(got), c.says) || strings.Contains(string(got), p.home) {
			t.Errorf("%.30q gave %s, want %s", c.Data, got, c.says)
		}
	}
	if left, _ := os.ReadDir(p.home); len(left) > 0 {
		t.Errorf("%s is left in the home", left[0].Name())
	}
}

func TestAStoredValueIsShownAsShortText(t *testing.T) {
	row, err := shownRow([]byte(`{"row": 1, "vars": {"id": 12345678901234567891, "list": ["a"], "long": "` + strings.Repeat("é", maxShownChars+1) + `"}}`))
	if err != nil || row.Vars["id"] != "12345678901234567891" || row.Vars["list"] != `["a"]` || row.Vars["long"] != strings.Repeat("é", maxShownChars)+"…" {
		t.Errorf("got %v, %v", row.Vars, err)
	}
}
