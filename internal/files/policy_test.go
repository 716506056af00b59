package files

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"rote/internal/fault"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// tree makes files, and links written as "link -> target", in a new folder. Its "user" is the user's home.
func tree(t *testing.T, entries ...string) string {
	t.Helper()
	root, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	t.Setenv("HOME", filepath.Join(root, "user"))
	t.Setenv("USERPROFILE", filepath.Join(root, "user"))
	for _, entry := range entries {
		name, target, isLink := strings.Cut(entry, " -> ")
		path := filepath.Join(root, name)
		must(t, os.MkdirAll(filepath.Dir(path), 0o700))
		if !isLink {
			must(t, os.WriteFile(path, []byte(name), 0o600))
		} else if err := os.Symlink(filepath.FromSlash(target), path); err != nil {
			t.Skipf("no symbolic links here: %v", err)
		}
	}
	return root
}

// wantResolved checks each path against the file below root that it leads to, or the code of its refusal.
func wantResolved(t *testing.T, p *Policy, root string, cases map[string]string) {
	t.Helper()
	for path, want := range cases {
		got, err := p.Resolve(path)
		if !fault.Is(err, fault.Code(want)) && got != filepath.Join(root, want) {
			t.Errorf("%q gave %q, %v; want %s", path, got, err, want)
		}
	}
}

func policy(t *testing.T, working, home string, folders ...string) *Policy {
	t.Helper()
	t.Chdir(working)
	p, err := New(folders, home)
	must(t, err)
	return p
}

const forbidden, notFound, invalid = string(fault.Forbidden), string(fault.NotFound), string(fault.InvalidArgument)

func TestTheWorkingFolderIsTheDefault(t *testing.T) {
	root := tree(t, "job/a.csv", "job/sub/b.csv", "job/..c.csv", "job-old/a.csv", "other/a.csv", "user/a.csv",
		"job/in -> sub/b.csv", "job/out -> ../other/a.csv", "job/door -> ../other", "job/dead -> ../other/gone", "job/ring -> ring")
	wantResolved(t, policy(t, filepath.Join(root, "job"), ""), root, map[string]string{
		"a.csv": "job/a.csv", "sub/../a.csv": "job/a.csv", "../job/sub/b.csv": "job/sub/b.csv", "..c.csv": "job/..c.csv", "in": "job/sub/b.csv",
		filepath.Join(root, "job/a.csv"): "job/a.csv", filepath.Join(root, "other/a.csv"): forbidden,
		"../other/a.csv": forbidden, "../job-old/a.csv": forbidden, "sub/../../other/a.csv": forbidden, "~/a.csv": forbidden,
		"out": forbidden, "door/a.csv": forbidden, "ring": forbidden,
		// A refusal is the same whether or not the file outside exists.
		"../other/gone": forbidden, "door/gone": forbidden, "dead": forbidden,
		"gone.csv": notFound, "a.csv/b": notFound, "sub": invalid, " ": invalid, "a\x00": invalid,
	})
}

func TestNamedFoldersReplaceTheDefault(t *testing.T) {
	root := tree(t, "job/a.csv", "one/b.csv", "user/two/c.csv", "alias -> one")
	wantResolved(t, policy(t, filepath.Join(root, "job"), "", "../alias", "~/two"), root, map[string]string{
		"b.csv": "one/b.csv", "../alias/b.csv": "one/b.csv", "c.csv": "user/two/c.csv", "~/two/c.csv": "user/two/c.csv",
		filepath.Join(root, "job/a.csv"): forbidden, "a.csv": notFound,
	})
	for _, folder := range []string{"", "gone", "a.csv"} {
		if _, err := New([]string{folder}, ""); !fault.Is(err, fault.InvalidArgument) {
			t.Errorf("--files %q gave %v", folder, err)
		}
	}
}

func TestTheRootAndTheUsersHomeAreNoDefault(t *testing.T) {
	root := tree(t, "user/a.csv")
	for _, working := range []string{filepath.Join(root, "user"), filepath.VolumeName(root) + string(filepath.Separator)} {
		_, err := policy(t, working, "").Resolve(filepath.Join(root, "user/a.csv"))
		if !fault.Is(err, fault.Forbidden) || !strings.Contains(err.Error(), "--files DIR") {
			t.Errorf("in %s: got %v", working, err)
		}
	}
}

func TestOfRotesHomeOnlyWhatRunsSavedIsRead(t *testing.T) {
	root := tree(t, "job/rote/rote.db", "job/rote/downloads/a.pdf", "job/rote/artifacts/1/b.png",
		"job/db -> rote/rote.db", "job/rote/downloads/db -> ../rote.db", "alias -> job/rote")
	wantResolved(t, policy(t, filepath.Join(root, "job"), filepath.Join(root, "alias")), root, map[string]string{
		"rote/downloads/a.pdf": "job/rote/downloads/a.pdf", "rote/artifacts/1/b.png": "job/rote/artifacts/1/b.png",
		"rote/rote.db": forbidden, "db": forbidden, "rote/downloads/../rote.db": forbidden, "rote/downloads/db": forbidden,
	})
}

func TestAHomeMadeLaterIsGuardedToo(t *testing.T) {
	root := tree(t)
	p := policy(t, root, "rote")
	must(t, os.Mkdir("rote", 0o700))
	must(t, os.WriteFile("rote/rote.db", nil, 0o600))
	wantResolved(t, p, root, map[string]string{"rote/rote.db": forbidden})
}

func TestAnUnreadableFileIsRefused(t *testing.T) {
	root := tree(t, "a.csv")
	must(t, os.Chmod(filepath.Join(root, "a.csv"), 0))
	if _, err := os.ReadFile(filepath.Join(root, "a.csv")); err == nil {
		t.Skip("this user can read a file whatever its mode")
	}
	wantResolved(t, policy(t, root, ""), root, map[string]string{"a.csv": forbidden})
}

func TestAStrictPolicyAllowsOnlyItsFolders(t *testing.T) {
	home, allowed := t.TempDir(), t.TempDir()
	paths := []string{filepath.Join(allowed, "a.txt"), filepath.Join(home, "artifacts", "a.txt"), filepath.Join(home, "downloads", "a.txt")}
	for _, path := range paths {
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, nil, 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	some, someErr := Strict([]string{allowed}, home)
	none, noneErr := Strict(nil, home)
	if err := errors.Join(someErr, noneErr); err != nil {
		t.Fatal(err)
	}
	for _, policy := range []*Policy{some, none, nil} {
		for i, path := range append(paths, "policy.go") {
			if _, err := policy.Resolve(path); (err == nil) != (policy == some && i == 0) {
				t.Errorf("%+v, %s: %v", policy, path, err)
			}
		}
	}
}
