package testfiles

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
)

// Options adjust a pull or a push.
type Options struct {
	// Force has a pull undo what was changed in the files, and a push decide each conflict for the file.
	Force bool
	// DryRun changes nothing.
	DryRun bool
}

// Pull brings the workspace's changes into the files, or none if there is a conflict. It keeps what was changed only
// in the files, and deletes only a file that an earlier pull or push has seen.
func (s *Sync) Pull(o Options) (changes []Change, err error) {
	var taken, conflicts []*pair
	next := base{Folders: slices.Clone(s.remote.Folders)}
	for _, p := range s.pairs {
		switch {
		case !p.changedHere && !p.changedThere:
			next.Items = append(next.Items, agreed(p.local, p.remote))
		case p.changedThere && (!p.changedHere || p.local == nil), o.Force && (p.base != nil || p.remote != nil):
			taken = append(taken, p)
		case p.changedThere:
			conflicts = append(conflicts, p)
		default:
			changes = append(changes, Change{"kept", p.what(), verbOf(p.local, p.base) + " here, and not pushed yet"})
			if p.base != nil {
				next.Items = append(next.Items, p.base)
			}
		}
	}
	if err := refusal(conflicts, "nothing was pulled", "To take the workspace's version of one, move its file away and pull again. To keep the files', push with --force."); err != nil {
		return nil, err
	}
	names := &namer{root: s.dir, taken: map[string]map[string]bool{}, dirs: maps.Clone(s.local.dirs)}
	write, remove := map[string][]byte{}, map[string]bool{}
	for _, p := range taken {
		// A file keeps the name that someone gave it for as long as its title and folder stay.
		if p.local != nil && (p.remote == nil || p.local.Name() != p.remote.Name() || !slices.Equal(p.local.Folder, p.remote.Folder)) {
			remove[p.local.Path] = true
			names.release(p.local.Path)
		}
	}
	folders := s.foldersToWrite(taken, o.Force)
	for _, folder := range folders {
		names.dirOf(folder)
	}
	// The order decides which of two like titles gets the number, so it must not depend on ids.
	order := map[*pair]string{}
	for _, p := range taken {
		order[p] = p.item().Name() + "\x00" + p.item().hash()
	}
	slices.SortFunc(taken, func(a, b *pair) int { return strings.Compare(order[a], order[b]) })
	for _, p := range taken {
		if p.remote == nil {
			changes = append(changes, Change{Verb: "deleted", What: p.local.Path})
			continue
		}
		file, change := *p.remote, Change{Verb: "updated"}
		switch {
		case p.local == nil:
			file.Path, change.Verb = names.fileOf(p.remote), "created"
		case remove[p.local.Path]:
			if file.Path = names.fileOf(p.remote); file.Path != p.local.Path {
				change.Verb, change.Note = "moved", "from "+p.local.Path
			}
		default:
			file.Path = p.local.Path
		}
		change.What, write[file.Path] = file.Path, file.encode()
		changes, next.Items = append(changes, change), append(next.Items, agreed(&file, p.remote))
	}
	slices.SortStableFunc(changes, func(a, b Change) int { return cmp.Compare(a.What, b.What) })
	if o.DryRun {
		return changes, nil
	}
	if err := s.apply(write, remove, folders, names.dirs, next); err != nil {
		return nil, fmt.Errorf("the pull into %s stopped halfway, and can be repeated: %w", s.dir, err)
	}
	return changes, nil
}

// foldersToWrite leaves out a folder that was deleted here, unless something comes into it.
func (s *Sync) foldersToWrite(taken []*pair, force bool) (folders [][]string) {
	before, needed := keysOf(s.base.Folders), keysOf(s.local.Folders)
	need := func(folder []string) {
		for depth := range folder {
			needed[folderKey(folder[:depth+1])] = true
		}
	}
	for _, p := range taken {
		if p.remote != nil {
			need(p.remote.Folder)
		}
	}
	for _, folder := range s.remote.Folders {
		if force || !before[folderKey(folder)] {
			need(folder)
		}
	}
	for _, folder := range s.remote.Folders {
		if needed[folderKey(folder)] {
			folders = append(folders, folder)
		}
	}
	slices.SortFunc(folders, slices.Compare)
	return folders
}

// apply writes the base last, so that a pull that is cut off is seen as not yet made.
func (s *Sync) apply(write map[string][]byte, remove map[string]bool, folders [][]string, dirs map[string]string, next base) error {
	if err := os.MkdirAll(s.dir, 0o755); err != nil {
		return err
	}
	root, err := os.OpenRoot(s.dir)
	if err != nil {
		return err
	}
	defer root.Close()
	used := map[string]bool{}
	for _, item := range s.local.Items {
		used[path.Dir(item.Path)] = used[path.Dir(item.Path)] || !remove[item.Path]
	}
	for file := range write {
		used[path.Dir(file)] = true
	}
	// These go first, since a new name may differ from an old one only in case.
	for file := range remove {
		if err := root.Remove(file); err != nil {
			return err
		}
	}
	if s.local.Name == "" {
		write[manifestFile] = layOut(manifest{format, s.remote.Name}, 2)
	}
	kept, before := keysOf(folders), keysOf(s.base.Folders)
	names := map[string]string{}
	for _, folder := range slices.Concat(s.local.Folders, folders) {
		names[folderKey(folder)] = folder[len(folder)-1]
	}
	// Each folder comes before its parent, which it keeps in use.
	for _, key := range slices.Backward(slices.Sorted(maps.Keys(names))) {
		dir, name := dirs[key], names[key]
		isGone := before[key] && !kept[key] && !used[dir]
		if !isGone && (!used[dir] || path.Base(dir) != name) {
			write[path.Join(dir, folderFile)] = layOut(folderMark{name}, 2)
		} else if kept[key] || isGone {
			if err := root.Remove(path.Join(dir, folderFile)); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
		}
		if isGone {
			_ = root.Remove(dir) // It stays if it holds files of someone else's.
		} else {
			used[path.Dir(dir)] = true
		}
	}
	for file, content := range write {
		if err := put(root, file, content); err != nil {
			return err
		}
	}
	return next.write(root, s.remote.ID)
}
