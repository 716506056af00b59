package settings

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"rote/internal/fault"
)

func homeWith(t *testing.T, content string) string {
	home := t.TempDir()
	if err := os.WriteFile(filepath.Join(home, FileName), []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return home
}

func TestAChangeIsKeptBesideUnknownKeys(t *testing.T) {
	for _, home := range []string{filepath.Join(t.TempDir(), "new"), homeWith(t, "null"), homeWith(t, "\ufeff{\"later\": [1]}")} {
		before, _ := os.ReadFile(filepath.Join(home, FileName))
		for _, want := range []bool{true, false} {
			if err := Update(home, func(s *Settings) { s.UseExtension = want }); err != nil {
				t.Fatal(err)
			}
			if got, err := Load(home); err != nil || got.UseExtension != want {
				t.Errorf("got %+v, %v; want %v", got, err, want)
			}
		}
		after, _ := os.ReadFile(filepath.Join(home, FileName))
		if strings.Contains(string(before), "later") != strings.Contains(string(after), "later") {
			t.Errorf("%s became %s", before, after)
		}
	}
}

func TestABadFileIsNamedAndLeftAlone(t *testing.T) {
	for content, code := range map[string]fault.Code{
		`{"useExtension": "yes"}`: fault.InvalidArgument, `{`: fault.InvalidArgument, strings.Repeat(" ", MaxBytes) + "{}": fault.LimitExceeded,
	} {
		home := homeWith(t, content)
		if err := Update(home, func(*Settings) {}); !fault.Is(err, code) || !strings.Contains(err.Error(), FileName) {
			t.Errorf("%.30s: got %v", content, err)
		}
		if after, _ := os.ReadFile(filepath.Join(home, FileName)); string(after) != content {
			t.Errorf("%.30s was overwritten", content)
		}
	}
}
