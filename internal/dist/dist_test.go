package main

import (
	"os"
	"strings"
	"testing"
)

func TestAReleaseThatCouldNotNameItsCommitIsRefused(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.WriteFile(".git", []byte("gitdir: ../clone/.git/worktrees/linked\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := build("dist", nil); err == nil || !strings.Contains(err.Error(), "top of a clone") {
		t.Errorf("a linked worktree gives %v", err)
	}
}

// A new library with no licence file, or with terms that would bind Rote's users, is noticed here and not at a release.
func TestEveryLibraryHasItsTerms(t *testing.T) {
	t.Chdir("../..")
	text, err := licences([]string{"CGO_ENABLED=0"})
	if err != nil {
		t.Fatal(err)
	}
	for _, module := range []string{"The Go standard library", "modernc.org/sqlite v", "github.com/nats-io/nats-server/v2 v"} {
		if !strings.Contains(string(text), "=\n"+module) {
			t.Errorf("%s is missing", module)
		}
	}
	if strings.Contains(string(text), "GENERAL PUBLIC LICENSE") {
		t.Error("a library is under the GPL")
	}
}
