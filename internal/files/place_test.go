package files

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
)

func TestSafeName(t *testing.T) {
	for name, want := range map[string]string{
		"Größe 2031 (1).csv": "Größe 2031 (1).csv",
		"../../a":            "_.._a",
		`C:\a\b.txt`:         "C__a_b.txt",
		"a\x00\n*?\xff.txt":  "a_____.txt",
		"a\u202egnp.exe":     "a_gnp.exe",
		".profile":           "profile",
		"--force":            "force",
		"a.txt. .":           "a.txt",
		"":                   "file",
		"..":                 "file",
		"NUL":                "_NUL",
		"com1.tar.gz":        "_com1.tar.gz",
		"console.txt":        "console.txt",

		"con" + strings.Repeat(" ", 300) + "x": "_con",
		strings.Repeat("é", 300) + ".tar.gz":   strings.Repeat("é", 96) + ".tar.gz",
		"a." + strings.Repeat("b", 300):        "a." + strings.Repeat("b", 198),
	} {
		if got := SafeName(name); got != want || SafeName(got) != got {
			t.Errorf("%q gave %q and then %q, want %q", name, got, SafeName(got), want)
		}
	}
}

func wantContent(t *testing.T, path, want string) {
	t.Helper()
	if got, err := os.ReadFile(path); err != nil || string(got) != want {
		t.Errorf("%s holds %q, %v; want %q", path, got, err, want)
	}
}

func TestPlaceNumbersWhatIsTaken(t *testing.T) {
	root := tree(t, "out/a.tar.gz", "out/b.csv -> ../elsewhere")
	for _, test := range [][3]string{
		{"out", "a.tar.gz", "a (2).tar.gz"},
		{"out", "a.tar.gz", "a (3).tar.gz"},
		{"out", "b.csv", "b (2).csv"},
		{"new/deep", "../c", "_c"},
	} {
		got, err := Place(filepath.Join(root, test[0]), test[1])
		if want := filepath.Join(root, test[0], test[2]); err != nil || got != want {
			t.Errorf("got %q, %v; want %q", got, err, want)
		}
		wantContent(t, got, "")
	}
	wantContent(t, filepath.Join(root, "out/a.tar.gz"), "out/a.tar.gz")
	if _, err := os.Stat(filepath.Join(root, "elsewhere")); err == nil {
		t.Error("Place wrote through a link")
	}
}

func TestRowsSavingAtOnceGetTheirOwnFiles(t *testing.T) {
	dir, paths := t.TempDir(), make([]string, 40)
	var rows sync.WaitGroup
	for i := range paths {
		rows.Go(func() {
			var err error
			if paths[i], err = Place(dir, "a.png"); err != nil {
				t.Error(err)
			}
		})
	}
	rows.Wait()
	if distinct := slices.Compact(slices.Sorted(slices.Values(paths))); len(distinct) != len(paths) {
		t.Errorf("got only %q", distinct)
	}
}

func TestMove(t *testing.T) {
	root := tree(t, "a", "b", "c", "folder/d")
	t.Chdir(root)
	must(t, Move("a", "b"))
	wantContent(t, "b", "a")
	// This is the way that a move to another file system takes.
	must(t, copyOver("c", "b"))
	wantContent(t, "b", "c")
	for _, move := range [][2]string{{"gone", "b"}, {"b", "folder"}} {
		if Move(move[0], move[1]) == nil {
			t.Errorf("moved %s to %s", move[0], move[1])
		}
	}
	wantContent(t, "b", "c")
	if left, err := filepath.Glob("*"); err != nil || !slices.Equal(left, []string{"b", "c", "folder"}) {
		t.Errorf("the folder holds %q, %v", left, err)
	}
}
