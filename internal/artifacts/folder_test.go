package artifacts

import (
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestWhatAKilledServerHasLeftUnfinishedExpires(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "draft"+unfinished), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ days, files int }{{-1, 0}, {1, 1}} {
		if deleted, err := Expire(t.Context(), Folder(dir), time.Now().AddDate(0, 0, c.days)); err != nil || deleted != c.files {
			t.Errorf("%d files have expired, not %d: %v", deleted, c.files, err)
		}
	}
}
