package runner

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"

	"rote/internal/store"
)

// ScratchIn gives this process a folder of its own, and removes those of processes that were killed.
func ScratchIn(parent string) (dir string, discard func(), _ error) {
	if err := os.MkdirAll(parent, 0o700); err != nil {
		return "", nil, err
	}
	remove := func(lock *flock.Flock) {
		_, _, _ = os.RemoveAll(strings.TrimSuffix(lock.Path(), ".lock")), lock.Close(), os.Remove(lock.Path())
	}
	entries, _ := os.ReadDir(parent)
	for _, entry := range entries {
		// A folder is made only once its lock is held.
		if lock := flock.New(filepath.Join(parent, entry.Name()+".lock")); entry.IsDir() {
			if isFree, _ := lock.TryLock(); isFree {
				remove(lock)
			}
		}
	}
	dir = filepath.Join(parent, store.NewID("work"))
	lock := flock.New(dir + ".lock")
	if err := lock.Lock(); err != nil {
		return "", nil, err
	}
	return dir, func() { remove(lock) }, os.Mkdir(dir, 0o700)
}
