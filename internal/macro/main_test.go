package macro

import (
	"flag"
	"os"
	"strings"
	"testing"

	"rote/internal/fault"
)

// TestMain gives the property tests the same cases on every run. -rapid.seed=0 draws new ones.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "500", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

// aim is a target field, for steps that only need to have one.
const aim = `"target": {"locators": [{"kind": "id", "value": "#a"}]}`

func withSteps(steps ...string) string { return `{"steps": [` + strings.Join(steps, ", ") + `]}` }

func clickOn(target string) string { return `{"type": "click", "target": ` + target + `}` }

func clickBy(locator string) string { return clickOn(`{"locators": [` + locator + `]}`) }

func mustParse(t *testing.T, text string) *Macro {
	t.Helper()
	m, err := Parse([]byte(text))
	if err != nil {
		t.Fatalf("%.300s is refused: %v", text, err)
	}
	return m
}

func wantFault(t *testing.T, err error, code fault.Code, words string) {
	t.Helper()
	if !fault.Is(err, code) || !strings.Contains(err.Error(), words) {
		t.Errorf("got %.500v, want %s with %q", err, code, words)
	}
}

// wantText compares a result. A want that begins with "error: " holds words of an InvalidArgument instead.
func wantText(t *testing.T, got string, err error, want string) {
	t.Helper()
	if words, refused := strings.CutPrefix(want, "error: "); refused {
		wantFault(t, err, fault.InvalidArgument, words)
	} else if err != nil || got != want {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}
