package workspace

import (
	"context"
	"slices"
	"strings"

	"rote/internal/fault"
	"rote/internal/macro"
	"rote/internal/store"
)

// Folder is a folder with the names from the project's top down to it, such as "Shop/Cart".
type Folder struct {
	store.Folder
	Path string `json:"path"`
}

// tree holds a project's folders by id.
type tree map[string]store.Folder

func (in *scope) tree() tree {
	t := tree{}
	for _, f := range in.Folders(in.projectID) {
		t[f.ID] = f
	}
	return t
}

// names goes from the top down. It stops one past the limit, so that a cycle shows as a path that is too deep.
func (t tree) names(id string) (names []string) {
	for ; id != "" && len(names) <= MaxFolderDepth; id = t[id].ParentID {
		names = append(names, t[id].Name)
	}
	slices.Reverse(names)
	return names
}

func (t tree) folder(id string) Folder { return Folder{t[id], strings.Join(t.names(id), "/")} }

// pathKey orders folders as a tree is drawn, and is the same for paths that differ only in case.
func pathKey(names []string) string {
	folded := make([]string, len(names))
	for i, name := range names {
		folded[i] = store.Fold(name)
	}
	return strings.Join(folded, "\n")
}

func (t tree) find(pathOrID string) (string, error) {
	var paths, found []string
	for id := range t {
		path := t.folder(id).Path
		if paths = append(paths, path); id == pathOrID || sameName(path, strings.Trim(pathOrID, "/")) {
			found = append(found, id)
		}
	}
	slices.Sort(paths)
	switch len(found) {
	case 0:
		return "", fault.New(fault.NotFound, "the project has no folder %.200q%s", pathOrID, macro.DidYouMean(pathOrID, paths))
	case 1:
		return found[0], nil
	default:
		return "", invalid("several folders have the path %q; give the id of one: %s", pathOrID, strings.Join(slices.Sorted(slices.Values(found)), ", "))
	}
}

// checkFolder lets "" pass, which is the project's top.
func (in *scope) checkFolder(id string) error {
	if id != "" && in.ProjectOf(store.Folders, id) != in.projectID {
		return missing(store.Folders, id)
	}
	return nil
}

// putFolder adds or changes a folder, in the database and in t.
func (in *scope) putFolder(t tree, f store.Folder) (_ Folder, err error) {
	if f.Name, err = line("the folder's name", f.Name, MaxName); err != nil {
		return Folder{}, err
	}
	if err := in.checkFolder(f.ParentID); err != nil {
		return Folder{}, err
	}
	for above := f.ParentID; above != ""; above = t[above].ParentID {
		if above == f.ID {
			return Folder{}, invalid("the folder %q cannot go into itself, or into one of its subfolders", f.Name)
		}
	}
	_, isMoved := t[f.ID]
	if t[f.ID] = f; len(t) > MaxFolders {
		return Folder{}, tooMuch("a project may have at most %d folders", MaxFolders)
	}
	for id, other := range t {
		if id != f.ID && other.ParentID == f.ParentID && sameName(other.Name, f.Name) {
			return Folder{}, conflict("there is a folder %q already, with the id %s", t.folder(id).Path, id)
		}
		if (isMoved || id == f.ID) && len(t.names(id)) > MaxFolderDepth {
			return Folder{}, tooMuch("folders may be at most %d deep", MaxFolderDepth)
		}
	}
	in.SetFolder(in.projectID, f)
	return t.folder(f.ID), nil
}

// CreateFolderArgs are those of CreateFolder.
type CreateFolderArgs struct {
	ProjectRef
	Name     string `json:"name" need:"yes"`
	ParentID string `json:"parentId,omitempty"`
}

// CreateFolder refuses a name that the parent has already.
func (s *Service) CreateFolder(ctx context.Context, caller Caller, args CreateFolderArgs) (Folder, error) {
	return write(ctx, s, caller, Editor, args.subject(), "folder.create", func(in *scope) (Folder, error) {
		return in.putFolder(in.tree(), store.Folder{ID: store.NewID("fld"), Name: args.Name, ParentID: args.ParentID})
	})
}

// FolderRef names a folder.
type FolderRef struct {
	FolderID string `json:"folderId" need:"yes"`
}

func (r FolderRef) subject() subject { return subject{store.Folders, r.FolderID} }

// UpdateFolderArgs are those of UpdateFolder.
type UpdateFolderArgs struct {
	FolderRef
	Name     *string `json:"name,omitempty"`
	ParentID *string `json:"parentId,omitempty" about:"Empty for the project's top."`
}

// UpdateFolder renames or moves a folder.
func (s *Service) UpdateFolder(ctx context.Context, caller Caller, args UpdateFolderArgs) (Folder, error) {
	return write(ctx, s, caller, Editor, args.subject(), "folder.update", func(in *scope) (Folder, error) {
		t := in.tree()
		f := t[args.FolderID]
		replace(&f.Name, args.Name)
		replace(&f.ParentID, args.ParentID)
		return in.putFolder(t, f)
	})
}

// DeleteFolder refuses a folder that holds a folder or a test. Archived tests move to its parent.
func (s *Service) DeleteFolder(ctx context.Context, caller Caller, args FolderRef) (Deleted, error) {
	return write(ctx, s, caller, Editor, args.subject(), "folder.delete", func(in *scope) (Deleted, error) {
		t := in.tree()
		return Deleted{args.FolderID, t[args.FolderID].Name, true}, in.deleteFolder(t, args.FolderID)
	})
}

func (in *scope) deleteFolder(t tree, id string) error {
	subfolders := 0
	for _, other := range t {
		if other.ParentID == id {
			subfolders++
		}
	}
	if tests := in.CountInFolder(id); tests+subfolders > 0 {
		return conflict("the folder %q is not empty (tests: %d, subfolders: %d); move or archive its tests, and move or delete its subfolders", t.folder(id).Path, tests, subfolders)
	}
	for _, test := range in.Tests(store.TestFilter{ProjectID: in.projectID, FolderID: id, Archived: true}, store.Window{Limit: everything}) {
		body, _ := in.TestBody(test.ID, test.Version)
		body.FolderID = t[id].ParentID
		in.keepTest(test, body, "moved out of a deleted folder")
	}
	in.DeleteFolder(id)
	delete(t, id)
	return nil
}

// Folders is a page of them.
type Folders struct {
	Folders []Folder `json:"folders"`
	More
}

// ListFolders lists each folder after its parent.
func (s *Service) ListFolders(ctx context.Context, caller Caller, args ProjectPage) (Folders, error) {
	return read(ctx, s, caller, Viewer, args.subject(), func(in *scope) (list Folders, err error) {
		t, keys, all := in.tree(), map[string]string{}, []Folder{}
		for id := range t {
			keys[id], all = pathKey(t.names(id)), append(all, t.folder(id))
		}
		list.Folders, list.More, err = pagedByText(args.Page, "folders", all, func(f Folder) string { return keys[f.ID] })
		return list, err
	})
}
