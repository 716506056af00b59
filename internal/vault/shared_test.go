package vault

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"rote/internal/fault"
)

func TestHomesShareASealingKeyOnlyUnderOneKey(t *testing.T) {
	for _, c := range []struct{ first, second, says string }{
		{first: "one", second: "one"},
		{second: "rote-key-of-the-first-home"},
		{"one", "two", "not the one that its first server had"},
		{"one", "", "ROTE_KEY is not set"},
		{"", "", KeyFileName},
	} {
		home := t.TempDir()
		t.Setenv("ROTE_KEY", c.first)
		if err := os.WriteFile(filepath.Join(home, KeyFileName), []byte("rote-key-of-the-first-home"), 0o600); err != nil {
			t.Fatal(err)
		}
		wrapped, err := New(home).NewShared()
		if err != nil {
			t.Fatal(err)
		}
		first, err := Sharing(home, wrapped)
		if err != nil {
			t.Fatal(err)
		}
		sealed, err := first.Seal("hidden", "place")
		if err != nil || strings.Contains(wrapped, first.shared) {
			t.Fatalf("the database would hold %s (%v)", wrapped, err)
		}

		t.Setenv("ROTE_KEY", c.second)
		second, err := Sharing(t.TempDir(), wrapped)
		switch {
		case c.says != "":
			if !fault.Is(err, fault.Forbidden) || !strings.Contains(err.Error(), c.says) {
				t.Errorf("%+v gives %v", c, err)
			}
		case err != nil:
			t.Errorf("%+v gives %v", c, err)
		default:
			if value, err := second.Open(sealed, "place"); value != "hidden" {
				t.Errorf("%+v opens %q (%v)", c, value, err)
			}
		}
	}
}
