// Package files decides which of the user's files a macro may read, and names the files that Rote writes.
package files

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"rote/internal/fault"
	"rote/internal/vault"
)

// Policy holds the folders that uploads and data files may be read from.
type Policy struct {
	folders []string
	working string
	home    string
	// isStrict closes the home's artifacts and downloads too.
	isStrict bool
}

// New makes a Policy for the given folders. With none it allows the working folder, unless that is the root
// or the user's home: MCP clients often start their servers there. home is Rote's own, and need not exist yet.
func New(folders []string, home string) (*Policy, error) {
	working, err := os.Getwd()
	if err == nil {
		working, err = filepath.EvalSymlinks(working)
	}
	if err != nil {
		return nil, fmt.Errorf("find the working folder: %w", err)
	}
	p := &Policy{working: working}
	if home != "" {
		p.home = absolute(working, home)
	}
	for _, folder := range folders {
		resolved, err := filepath.EvalSymlinks(absolute(working, expandTilde(folder)))
		if info, statErr := os.Stat(resolved); folder == "" || err != nil || statErr != nil || !info.IsDir() {
			return nil, fault.New(fault.InvalidArgument, "--files %q is not a folder that exists", folder)
		}
		p.folders = append(p.folders, resolved)
	}
	userHome, _ := os.UserHomeDir()
	if len(folders) == 0 && filepath.Dir(working) != working && !same(working, userHome) {
		p.folders = []string{working}
	}
	return p, nil
}

// Strict is New for the steps of other people, which may read the given folders and nothing else.
func Strict(folders []string, home string) (*Policy, error) {
	p, err := New(folders, home)
	if err == nil {
		p.folders, p.isStrict = p.folders[:len(folders)], true
	}
	return p, err
}

// Resolve returns the absolute, real path of a regular file that may be read. A relative path is tried
// against the working folder, then against each allowed one. A refusal does not tell whether the file exists.
func (p *Policy) Resolve(path string) (string, error) {
	if p == nil {
		return "", fault.New(fault.Forbidden, "%q cannot be read, as no folder is allowed yet: start Rote with --files DIR", path)
	}
	if strings.TrimSpace(path) == "" || strings.ContainsRune(path, 0) {
		return "", fault.New(fault.InvalidArgument, "%q is not the path of a file", path)
	}
	missing, escapes := false, false
	for _, base := range append([]string{p.working}, p.folders...) {
		written := absolute(base, expandTilde(path))
		resolved, ok := realPath(written)
		if !ok || !p.allows(resolved) {
			escapes = escapes || slices.ContainsFunc(p.folders, func(folder string) bool { return below(written, folder) })
			continue
		}
		info, err := os.Stat(resolved)
		if err == nil && info.Mode().IsRegular() {
			err = tryReading(resolved)
		}
		switch {
		case errors.Is(err, fs.ErrPermission):
			return "", fault.New(fault.Forbidden, "the system does not let Rote read %q", path)
		case err != nil && info != nil:
			return "", fault.New(fault.InvalidArgument, "%q cannot be opened: %v", path, err)
		case err != nil:
			missing = true
		case !info.Mode().IsRegular():
			return "", fault.New(fault.InvalidArgument, "%q is a folder, a pipe or a device, not a regular file", path)
		default:
			return resolved, nil
		}
	}
	if missing && !escapes {
		return "", fault.New(fault.NotFound, "there is no file %q; %s", path, p.advice())
	}
	return "", fault.New(fault.Forbidden, "%q leads outside the allowed folders, or into Rote's own data; %s", path, p.advice())
}

// tryReading finds out now what the browser would find only when the form is sent.
func tryReading(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	return file.Close()
}

func (p *Policy) advice() string {
	if len(p.folders) == 0 {
		return "no folder is allowed yet: start Rote with --files DIR"
	}
	return fmt.Sprintf("files are read from %s, and --files DIR allows another folder", strings.Join(p.folders, ", "))
}

func (p *Policy) allows(resolved string) bool {
	// A link may lead to the vault from an allowed folder, another home may lie in one, and /proc shows ROTE_KEY as a file.
	if vault.Holds(p.home, resolved) || below(resolved, "/proc") {
		return false
	}
	if p.home != "" {
		// The home is resolved anew each time, since it may have been made after the Policy.
		under := func(name string) bool {
			folder, ok := realPath(filepath.Join(p.home, name))
			return ok && contains(folder, resolved)
		}
		if !p.isStrict && (under("artifacts") || under("downloads")) {
			return true
		}
		if under(".") {
			return false
		}
	}
	return slices.ContainsFunc(p.folders, func(folder string) bool { return contains(folder, resolved) })
}

func absolute(base, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(base, path)
}

// expandTilde does what a shell would, since an MCP client's configuration and a macro pass through none.
func expandTilde(path string) string {
	if path == "~" || strings.HasPrefix(filepath.ToSlash(path), "~/") {
		if userHome, err := os.UserHomeDir(); err == nil {
			return filepath.Join(userHome, path[1:])
		}
	}
	return path
}

// realPath resolves the links in as much of path as exists. It fails for a link that leads nowhere, which
// must be refused just as one to an outside file is, or the answer would tell whether that file exists.
func realPath(path string) (string, bool) {
	for head := path; ; head = filepath.Dir(head) {
		if _, err := os.Lstat(head); err == nil || filepath.Dir(head) == head {
			resolved, err := filepath.EvalSymlinks(head)
			return filepath.Join(resolved, path[len(head):]), err == nil
		}
	}
}

func below(path, folder string) bool {
	relative, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(relative)
}

// contains also compares the folders themselves, since a file system may ignore the case of their names.
func contains(folder, path string) bool {
	if below(path, folder) {
		return true
	}
	for ; !same(folder, path); path = filepath.Dir(path) {
		if filepath.Dir(path) == path {
			return false
		}
	}
	return true
}

func same(a, b string) bool {
	first, err := os.Stat(a)
	if err != nil {
		return false
	}
	second, err := os.Stat(b)
	return err == nil && os.SameFile(first, second)
}
