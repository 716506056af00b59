package testfiles

import (
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"rote/internal/files"
	"rote/internal/plainjson"
)

// baseDir holds a file for each workspace project that the folder has been pulled from or pushed to.
const baseDir = ".rote"

// base is how the files and one workspace stood when they last agreed. It tells an edit from a stale copy.
type base struct {
	Folders [][]string `json:"folders"`
	Items   []*entry   `json:"items"`
}

type entry struct {
	Path string `json:"path"`
	Kind Kind   `json:"kind"`
	ID   string `json:"id"`
	Name string `json:"name"`
	Body string `json:"body,omitempty"`
	// File and Workspace are hashes. They differ where the workspace has tidied what it was given.
	File      string `json:"file"`
	Workspace string `json:"workspace"`
}

func agreed(local, remote *Item) *entry {
	return &entry{Path: local.Path, Kind: local.Kind(), ID: remote.ID, Name: local.Name(), Body: local.bodyHash(), File: local.hash(), Workspace: remote.hash()}
}

func basePath(projectID string) string { return path.Join(baseDir, files.SafeName(projectID)+".json") }

// KnownProjects gives the ids of the projects that a folder has been pulled from or pushed to.
func KnownProjects(dir string) (ids []string) {
	entries, _ := os.ReadDir(filepath.Join(dir, baseDir))
	for _, entry := range entries {
		if id, isBase := strings.CutSuffix(entry.Name(), ".json"); isBase {
			ids = append(ids, id)
		}
	}
	return ids
}

func readBase(dir, projectID string) (b base, err error) {
	file := filepath.Join(dir, filepath.FromSlash(basePath(projectID)))
	data, err := os.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) || projectID == "" {
		return b, nil
	}
	if err == nil {
		data, err = plainjson.Read(data)
	}
	if err == nil {
		err = json.Unmarshal(data, &b)
	}
	if err != nil {
		return b, invalid("%s: %v. Take either side's copy of it, or delete it; a file that differs from the workspace is then a conflict", file, err)
	}
	b.Items = slices.DeleteFunc(b.Items, func(e *entry) bool { return e == nil })
	return b, nil
}

func (b base) write(root *os.Root, projectID string) error {
	slices.SortFunc(b.Folders, slices.Compare)
	slices.SortFunc(b.Items, func(x, y *entry) int { return cmp.Or(cmp.Compare(x.Path, y.Path), cmp.Compare(x.ID, y.ID)) })
	return put(root, basePath(projectID), layOut(b, 2))
}

// put never leaves half a file, and leaves one alone that has the content already.
func put(root *os.Root, file string, content []byte) error {
	if have, err := root.ReadFile(file); err == nil && string(have) == string(content) {
		return nil
	}
	if err := root.MkdirAll(path.Dir(file), 0o755); err != nil {
		return err
	}
	partial := path.Join(path.Dir(file), ".rote-partial")
	if err := root.WriteFile(partial, content, 0o644); err != nil {
		return errors.Join(err, root.Remove(partial))
	}
	return root.Rename(partial, file)
}

func keysOf(folders [][]string) map[string]bool {
	keys := map[string]bool{}
	for _, folder := range folders {
		keys[folderKey(folder)] = true
	}
	return keys
}
