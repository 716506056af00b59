package demo

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io/fs"
	"net/http"
	"strings"
	"testing"

	"rote/examples"
)

func TestTheExampleRowsAreAcceptedAndFitTheTable(t *testing.T) {
	data, err := examples.Files.ReadFile("leads.csv")
	if err != nil {
		t.Fatal(err)
	}
	rows, err := csv.NewReader(bytes.NewReader(data)).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	crm := start(t)
	for _, row := range rows[1:] {
		var fields []string
		for i, column := range rows[0] {
			if column != "newsletter" || row[i] == "yes" {
				fields = append(fields, column, row[i])
			}
		}
		send(t, crm.URL()+"/leads/new", form(fields...)).want(t, http.StatusOK, "Lead saved")
	}
	if got := table(t, crm.Leads()...); strings.Contains(got, "…") || strings.Count(got, "\n") != len(rows) {
		t.Errorf("the table is not whole:\n%s", got)
	}
}

func TestTheExampleMacrosStartAtTheDefaultAddress(t *testing.T) {
	names, err := fs.Glob(examples.Files, "*.json")
	if err != nil || len(names) == 0 {
		t.Fatalf("the macros are %v, %v", names, err)
	}
	crm := start(t)
	for _, name := range names {
		data, err := examples.Files.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		var macro struct {
			StartURL string
			Vars     map[string]any
		}
		if err := json.Unmarshal(data, &macro); err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		path, ok := strings.CutPrefix(macro.StartURL, "{{crm}}/")
		if !ok || macro.Vars["crm"] != fmt.Sprintf("http://127.0.0.1:%d", DefaultPort) {
			t.Fatalf("%s starts at %s, with crm = %v", name, macro.StartURL, macro.Vars["crm"])
		}
		send(t, crm.URL()+"/"+path, "").want(t, http.StatusOK)
	}
}
