package files

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sort"
)

// Place makes dir if need be, and reserves a path in it for SafeName(name) by creating an empty file there.
// Nothing is overwritten: a name that is taken gets a number, as in "a (2).csv".
func Place(dir, name string) (string, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", fmt.Errorf("make the folder for %q: %w", name, err)
	}
	stem, extension := splitExtension(SafeName(name))
	numbered := func(n int) string {
		if n == 1 {
			return filepath.Join(dir, stem+extension)
		}
		return filepath.Join(dir, fmt.Sprintf("%s (%d)%s", stem, n, extension))
	}
	for n := firstFree(numbered); ; n++ {
		file, err := os.OpenFile(numbered(n), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		if err == nil {
			return file.Name(), file.Close()
		}
		if !errors.Is(err, fs.ErrExist) {
			return "", fmt.Errorf("reserve a file for %q: %w", name, err)
		}
	}
}

// firstFree finds the end of the numbers in use by bisection, since every row of a long run may save under one name.
func firstFree(numbered func(int) string) int {
	free := func(n int) bool {
		_, err := os.Lstat(numbered(n))
		return err != nil
	}
	high := 1
	for !free(high) {
		high *= 2
	}
	low := high/2 + 1
	return low + sort.Search(high-low, func(i int) bool { return free(low + i) })
}

// Move moves a file, also to another file system. It replaces what is at to, and never leaves half a file there.
func Move(from, to string) error {
	if os.Rename(from, to) == nil {
		return nil
	}
	// Systems report a move across devices in different ways, and copying fails again for any other cause.
	if err := copyOver(from, to); err != nil {
		return fmt.Errorf("move %s to %s: %w", from, to, err)
	}
	return os.Remove(from)
}

func copyOver(from, to string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	return Replace(to, 0o600, func(w io.Writer) error {
		_, err := io.Copy(w, source)
		return err
	})
}

// Replace writes a file beside its place and renames it, so that a reader or a crash meets the old one or the new one.
func Replace(path string, mode fs.FileMode, write func(io.Writer) error) error {
	partial, err := os.CreateTemp(filepath.Dir(path), ".partial-*")
	if err != nil {
		return err
	}
	// Some file systems have no modes.
	_ = partial.Chmod(mode)
	buffered := bufio.NewWriter(partial)
	if err = errors.Join(write(buffered), buffered.Flush(), partial.Sync(), partial.Close()); err == nil {
		err = os.Rename(partial.Name(), path)
	}
	if err != nil {
		return errors.Join(err, os.Remove(partial.Name()))
	}
	return nil
}
