package demo

import (
	"strings"
	"testing"

	"github.com/rivo/uniseg"
)

func table(t *testing.T, leads ...Lead) string {
	t.Helper()
	var out strings.Builder
	if err := WriteTable(&out, leads); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestTableAlignsWideAndCombiningCharacters(t *testing.T) {
	got := table(t,
		Lead{Reference: "L-1001", Name: "山田太郎", Email: "y@x.test", Plan: "Team", Newsletter: true},
		Lead{Reference: "L-1002", Name: "Zoe\u0308", Email: "z@x.test", Company: "a\n\x1b[1mb", Plan: "Starter"})
	want := "REF     NAME      EMAIL     COMPANY  PHONE  PLAN     NEWS\n" +
		"L-1001  山田太郎  y@x.test                  Team     yes\n" +
		"L-1002  Zoe\u0308       z@x.test  a  [1mb         Starter  no\n"
	if got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func TestTableCutsTheWidestColumns(t *testing.T) {
	got := table(t, Lead{
		Reference: "L-1001", Name: strings.Repeat("山", 120), Email: "y@example.test",
		Company: strings.Repeat("👩‍🔬", 40), Plan: "Enterprise",
	})
	header, row, _ := strings.Cut(strings.TrimSpace(got), "\n")
	if uniseg.StringWidth(header) != tableWidth || uniseg.StringWidth(row) != tableWidth-len("NEWS")+len("no") {
		t.Errorf("the lines are not aligned within %d columns:\n%s", tableWidth, got)
	}
	for _, part := range []string{"山…", "👩‍🔬…", "y@example.test", "Enterprise"} {
		if !strings.Contains(row, part) {
			t.Errorf("%q lacks %q", row, part)
		}
	}
}
