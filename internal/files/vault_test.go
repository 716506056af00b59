package files

import (
	"os"
	"path/filepath"
	"testing"
)

func TestNoFolderOpensTheVault(t *testing.T) {
	root := tree(t, "home/rote-vault.json", "kept/key.txt", "home/rote-vault.key -> ../kept/key.txt", "home/downloads -> .",
		"other/rote-vault.key", "work/rows.csv", "work/link.csv -> ../home/rote-vault.json")
	must(t, os.Link(filepath.Join(root, "home/rote-vault.json"), filepath.Join(root, "work/hard.csv")))
	p := policy(t, root, filepath.Join(root, "home"), filepath.VolumeName(root)+string(filepath.Separator), "home")
	wantResolved(t, p, root, map[string]string{
		"work/rows.csv": "work/rows.csv", "home/rote-vault.json": forbidden, "home/rote-vault.key": forbidden, "kept/key.txt": forbidden,
		"home/downloads/rote-vault.json": forbidden, "other/rote-vault.key": forbidden, "work/link.csv": forbidden, "work/hard.csv": forbidden,
		"/proc/self/environ": forbidden,
	})
}
