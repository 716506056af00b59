//go:build unix

package clients

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"rote/internal/fault"
)

func wantMode(t *testing.T, path string, want fs.FileMode) {
	t.Helper()
	info, err := os.Stat(path)
	must(t, err)
	if info.Mode() != want {
		t.Errorf("mode = %v; want %v", info.Mode(), want)
	}
}

func TestModeIsPrivateAtFirstAndThenKept(t *testing.T) {
	client, path := inTempHome(t, "cursor")
	wantInstall(t, client, plain, Added)
	wantMode(t, path, 0o600)

	must(t, os.Chmod(path, 0o664))
	wantInstall(t, client, Server{Command: "/opt/rote"}, Updated)
	wantMode(t, path, 0o664)
	if entries, err := os.ReadDir(filepath.Dir(path)); err != nil || len(entries) != 1 {
		t.Errorf("the folder holds %v, %v; want only the configuration", entries, err)
	}
}

func TestLinkIsKept(t *testing.T) {
	for _, dangling := range []bool{false, true} {
		client, path := inTempHome(t, "claude-code")
		target := filepath.Join(filepath.Dir(path), "dotfiles", "claude.json")
		if !dangling {
			write(t, target, "")
		}
		must(t, os.Symlink("dotfiles/claude.json", path))
		wantInstall(t, client, plain, Added)
		wantText(t, target, client.Snippet(plain))
		if _, err := os.Readlink(path); err != nil {
			t.Errorf("the link is gone: %v", err)
		}
	}
}

func TestReadOnlyFileIsRefused(t *testing.T) {
	client, path := inTempHome(t, "cursor")
	write(t, path, "{}")
	must(t, os.Chmod(path, 0o444))
	_, err := client.Install(plain)
	wantFault(t, err, fault.Forbidden, path, "read-only", "rote setup cursor --print")
	wantText(t, path, "{}")
}

func TestFolderIsRefused(t *testing.T) {
	client, path := inTempHome(t, "cursor")
	must(t, os.MkdirAll(path, 0o700))
	_, err := client.Install(plain)
	wantFault(t, err, fault.InvalidArgument, path, "not a regular file")
}
