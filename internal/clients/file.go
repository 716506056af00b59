package clients

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"rote/internal/fault"
)

const byteOrderMark = "\uFEFF"

// A configFile is a configuration as it was read, with what it takes to write it back alike.
type configFile struct {
	// path has no symbolic link at its end, so that a rename keeps the link of a dotfiles folder.
	path string
	mode fs.FileMode
	bom  string
	text string
}

// readConfig takes a missing file for an empty one.
func readConfig(path string) (configFile, error) {
	// A new file is private, since the entries of other servers often hold keys.
	file := configFile{mode: 0o600}
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		file.path = followLinks(path)
		return file, nil
	}
	if err != nil {
		return file, fileFault("read", err)
	}
	if !info.Mode().IsRegular() {
		return file, fault.New(fault.InvalidArgument, "this is not a regular file")
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return file, fileFault("read", err)
	}
	file.path, file.mode, file.text = followLinks(path), info.Mode().Perm(), string(data)
	if strings.HasPrefix(file.text, "\xff\xfe") || strings.HasPrefix(file.text, "\xfe\xff") {
		return file, fault.New(fault.InvalidArgument, "line 1: the text is UTF-16; save it as UTF-8")
	}
	if rest, ok := strings.CutPrefix(file.text, byteOrderMark); ok {
		file.bom, file.text = byteOrderMark, rest
	}
	return file, nil
}

// followLinks gives the file that a path leads to. Unlike filepath.EvalSymlinks, it need not exist.
func followLinks(path string) string {
	const mostLinks = 40
	for range mostLinks {
		target, err := os.Readlink(path)
		if err != nil {
			break
		}
		if !filepath.IsAbs(target) {
			// A ".." in the target counts from the folder where the link really is.
			dir, err := filepath.EvalSymlinks(filepath.Dir(path))
			if err != nil {
				break
			}
			target = filepath.Join(dir, target)
		}
		path = target
	}
	return path
}

// replace writes the text so that a reader, or a crash, sees either the old file or the new one.
func (f configFile) replace(text string) error {
	// A rename would get past the permission, but whoever took it away wants the file kept.
	if f.mode&0o200 == 0 {
		return fault.New(fault.Forbidden, "the file is read-only")
	}
	dir := filepath.Dir(f.path)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return fileFault("write", err)
	}
	temp, err := os.CreateTemp(dir, filepath.Base(f.path)+".rote-*")
	if err != nil {
		return fileFault("write", err)
	}
	_, err = temp.WriteString(f.bom + text)
	if err = errors.Join(err, temp.Chmod(f.mode), temp.Sync(), temp.Close()); err == nil {
		err = os.Rename(temp.Name(), f.path)
	}
	if err != nil {
		return fileFault("write", errors.Join(err, os.Remove(temp.Name())))
	}
	return nil
}

func fileFault(verb string, err error) error {
	code := fault.Internal
	if errors.Is(err, fs.ErrPermission) {
		code = fault.Forbidden
	}
	return fault.New(code, "cannot %s the file: %v", verb, err)
}
