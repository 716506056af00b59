package testfiles

import (
	"cmp"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"
	"unicode"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"rote/internal/files"
)

// maxNameBytes keeps a path a few folders deep within the 260 characters that git takes on Windows.
const maxNameBytes = 60

func shorten(name string) string {
	return strings.ToValidUTF8(name[:min(len(name), maxNameBytes)], "")
}

// slug gives a title's words in lower case, with hyphens between.
func slug(title string, fallback Kind) string {
	words := strings.FieldsFunc(norm.NFC.String(strings.ToLower(title)), func(r rune) bool { return !unicode.In(r, unicode.L, unicode.M, unicode.N) })
	return files.SafeName(cmp.Or(strings.TrimRight(shorten(strings.Join(words, "-")), "-"), string(fallback)))
}

// folded is the same for two names that some file system takes for one.
func folded(name string) string {
	visible := strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Cf, r) {
			return -1
		}
		return r
	}, name)
	return norm.NFD.String(cases.Fold().String(strings.ToUpper(norm.NFD.String(visible))))
}

// namer gives out paths that nothing else has, on any system.
type namer struct {
	root string
	// taken holds the folded names in each folder that has been looked at.
	taken map[string]map[string]bool
	// dirs gives each folder's path, by folderKey.
	dirs map[string]string
}

func (n *namer) namesIn(dir string) map[string]bool {
	if n.taken[dir] == nil {
		n.taken[dir] = map[string]bool{folded(folderFile): true}
		entries, _ := os.ReadDir(filepath.Join(n.root, filepath.FromSlash(dir)))
		for _, entry := range entries {
			n.taken[dir][folded(entry.Name())] = true
		}
	}
	return n.taken[dir]
}

func (n *namer) take(dir, stem, extension string) string {
	taken, name := n.namesIn(dir), stem+extension
	for number := 2; taken[folded(name)]; number++ {
		name = fmt.Sprintf("%s-%d%s", stem, number, extension)
	}
	taken[folded(name)] = true
	return path.Join(dir, name)
}

func (n *namer) release(file string) { delete(n.namesIn(path.Dir(file)), folded(path.Base(file))) }

func (n *namer) dirOf(folder []string) string {
	if len(folder) == 0 {
		return TestKind.dir()
	}
	key := folderKey(folder)
	if n.dirs[key] != "" {
		return n.dirs[key]
	}
	parent, name := n.dirOf(folder[:len(folder)-1]), folder[len(folder)-1]
	stem := files.SafeName(shorten(files.SafeName(norm.NFC.String(name))))
	// A folder of that name with no tests in it, such as one of fixtures, is used as it is.
	if info, err := os.Lstat(filepath.Join(n.root, filepath.FromSlash(parent), stem)); err == nil && info.IsDir() && stem == name && !n.isInUse(path.Join(parent, stem)) {
		n.release(path.Join(parent, stem))
	}
	n.dirs[key] = n.take(parent, stem, "")
	return n.dirs[key]
}

func (n *namer) isInUse(dir string) bool {
	for _, other := range n.dirs {
		if folded(other) == folded(dir) {
			return true
		}
	}
	return false
}

func (n *namer) fileOf(item *Item) string {
	dir := item.Kind().dir()
	if item.Test != nil {
		dir = n.dirOf(item.Folder)
	}
	return n.take(dir, slug(item.Name(), item.Kind()), ".json")
}
