package testfiles

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"rote/internal/fault"
)

// maxProblems are listed at once.
const maxProblems = 10

// Read reads the project in a folder. Its error lists the first files that are wrong.
func Read(dir string) (*Project, error) {
	p, err := ReadAny(dir)
	if err == nil && p.Name == "" {
		return nil, fault.New(fault.NotFound, "%s has no %s, so it is not the folder of a project; `rote pull DIR` writes one", dir, manifestFile)
	}
	return p, err
}

// ReadAny is Read for a folder that need not exist or hold a project yet. The name is then empty.
func ReadAny(dir string) (*Project, error) {
	if info, err := os.Stat(dir); err == nil && !info.IsDir() {
		return nil, invalid("%s is a file; give the folder that has %s", dir, manifestFile)
	}
	r := &reader{dir: dir, project: &Project{dirs: map[string]string{}}}
	var m manifest
	if data, ok := r.file(manifestFile); ok {
		// A later format may have fields that this one does not know.
		err := decode(data, &m, "format", "project")
		if m.Format > format {
			return nil, invalid("%s has format %d, and this Rote reads format %d; update Rote", r.full(manifestFile), m.Format, format)
		}
		r.note(manifestFile, err)
	}
	r.project.Name = m.Project
	for _, kind := range []Kind{ActionKind, EnvironmentKind, TestKind} {
		r.walk(kind, kind.dir(), nil)
	}
	if r.count > MaxFiles {
		return nil, fault.New(fault.LimitExceeded, "%s has more than %d files", dir, MaxFiles)
	}
	named := map[[2]string]string{}
	for _, item := range r.project.Items {
		key := [2]string{string(item.Kind()), strings.ToLower(item.Name())}
		if other, isTaken := named[key]; isTaken && item.Test == nil {
			r.note(item.Path, invalid("%s has the name %q too", other, item.Name()))
		}
		named[key] = item.Path
	}
	if extra := len(r.problems) - maxProblems; extra > 0 {
		r.problems = append(r.problems[:maxProblems], fmt.Errorf("and %d more files", extra))
	}
	return r.project, errors.Join(r.problems...)
}

type reader struct {
	dir      string
	project  *Project
	count    int
	problems []error
}

func (r *reader) full(file string) string { return filepath.Join(r.dir, filepath.FromSlash(file)) }

// note reports whether all is well.
func (r *reader) note(file string, err error) bool {
	if cause, isOfPath := errors.AsType[*fs.PathError](err); isOfPath {
		err = invalid("it cannot be read: %v", cause.Err)
	}
	if err != nil {
		r.problems = append(r.problems, fmt.Errorf("%s: %w", r.full(file), err))
	}
	return err == nil
}

func (r *reader) file(file string) (data []byte, ok bool) {
	info, err := os.Lstat(r.full(file))
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, false
	case err != nil:
	case !info.Mode().IsRegular():
		err = invalid("it is a link or a device; a project holds only files and folders")
	case info.Size() > MaxFileBytes:
		err = fault.New(fault.LimitExceeded, "it has %d bytes, over the limit of %d", info.Size(), MaxFileBytes)
	default:
		data, err = os.ReadFile(r.full(file))
	}
	return data, r.note(file, err)
}

// walk reports whether a folder holds anything of the project's. Hidden files, and all but JSON, are left alone.
func (r *reader) walk(kind Kind, dir string, folder []string) (isUsed bool) {
	entries, err := os.ReadDir(r.full(dir))
	if errors.Is(err, fs.ErrNotExist) || !r.note(dir, err) {
		return false
	}
	if kind == TestKind && folder != nil {
		var mark folderMark
		if data, ok := r.file(path.Join(dir, folderFile)); ok && r.note(path.Join(dir, folderFile), decode(data, &mark, "name")) {
			folder[len(folder)-1], isUsed = mark.Name, true
		}
	}
	for _, entry := range entries {
		name, file := entry.Name(), path.Join(dir, entry.Name())
		if r.count++; r.count > MaxFiles {
			return false
		}
		switch {
		case strings.HasPrefix(name, ".") || name == folderFile:
		case entry.IsDir():
			// macOS may hand a name back decomposed.
			isUsed = r.walk(kind, file, append(slices.Clone(folder), norm.NFC.String(name))) || isUsed
		case strings.EqualFold(path.Ext(name), ".json") || r.linksToFolder(entry, file):
			isUsed = true
			r.item(kind, file, folder)
		}
	}
	if _, isKnown := r.project.dirs[folderKey(folder)]; isUsed && kind == TestKind && folder != nil && !isKnown {
		r.project.Folders, r.project.dirs[folderKey(folder)] = append(r.project.Folders, folder), dir
	}
	return isUsed
}

// linksToFolder finds the link whose tests would be passed over without a word.
func (r *reader) linksToFolder(entry fs.DirEntry, file string) bool {
	if entry.Type()&fs.ModeSymlink == 0 {
		return false
	}
	info, err := os.Stat(r.full(file))
	return err == nil && info.IsDir()
}

func (r *reader) item(kind Kind, file string, folder []string) {
	data, ok := r.file(file)
	if !ok {
		return
	}
	if item, err := decodeItem(kind, data); r.note(file, err) {
		if item.Path = file; kind == TestKind {
			item.Folder = folder
		}
		r.project.Items = append(r.project.Items, item)
	}
}
