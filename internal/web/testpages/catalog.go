package testpages

import (
	"cmp"
	"slices"

	"rote/internal/web/ui"
	"rote/internal/workspace"
)

// shownTags is how many of the commonest tags stand beside the list. A search finds the others.
const shownTags = 30

// catalog is a project's list of tests, with all that narrows it.
type catalog struct {
	where workspace.Location
	workspace.Outline
	// folder is the zero Branch at the project's top.
	folder workspace.Branch
	paths  map[string]string
	tags   []ui.Link
	list   workspace.Tests
	recent map[string][]workspace.Result
}

func (p pages) tests(r *ui.Request) (_ ui.View, err error) {
	c := catalog{paths: map[string]string{}}
	if c.where, err = p.project(r); err != nil {
		return ui.View{}, err
	}
	project := projectRef(c.where.ID)
	args := workspace.ListTestsArgs{ProjectRef: project, FolderID: r.Query("folder"), Tag: r.Query("tag"), Text: r.Query("text"), Page: pageOf(r, 0)}
	switch kind := r.Query("kind"); kind {
	case "automated", "manual":
		args.Automated = new(kind == "automated")
	case "archived":
		args.Archived = true
	}
	if c.list, err = p.Workspace.ListTests(r.Context(), r.Caller, args); err != nil {
		return ui.View{}, err
	}
	ids := each(c.list.Tests, func(t workspace.TestInfo) string { return t.ID })
	if c.recent, err = p.Workspace.RecentResults(r.Context(), r.Caller, workspace.RecentResultsArgs{ProjectRef: project, TestCaseIDs: ids}); err != nil {
		return ui.View{}, err
	}
	if c.Outline, err = p.Workspace.GetOutline(r.Context(), r.Caller, project); err != nil {
		return ui.View{}, err
	}
	for _, folder := range c.Folders {
		if c.paths[folder.ID] = folder.Path; folder.ID == args.FolderID {
			c.folder = folder
		}
	}
	if c.tags, err = p.tagLinks(r, c.where); err != nil {
		return ui.View{}, err
	}
	view := ProjectView(c.where, "")
	view.Actions, view.Body = catalogActions(c), catalogBody(c)
	return view, nil
}

// tagLinks gives the commonest tags. The link of the one that is chosen takes it off again.
func (p pages) tagLinks(r *ui.Request, where workspace.Location) (links []ui.Link, _ error) {
	list, err := p.Workspace.ListTags(r.Context(), r.Caller, wholeList(where))
	chosen := r.Query("tag")
	for _, tag := range list.Tags {
		if tag.Name != chosen {
			links = append(links, ui.Link{Label: tag.Name, Count: tag.Tests, Href: r.With("tag", tag.Name, "cursor", "")})
		}
	}
	slices.SortStableFunc(links, func(a, b ui.Link) int { return cmp.Compare(b.Count, a.Count) })
	if links = links[:min(len(links), shownTags)]; chosen != "" {
		links = slices.Insert(links, 0, ui.Link{Label: chosen, Current: true, Href: r.With("tag", "", "cursor", "")})
	}
	return links, err
}

func kindLinks(r *ui.Request) []ui.Link {
	return each([]string{"", "automated", "manual", "archived"}, func(kind string) ui.Link {
		return ui.Link{Label: ui.Sentence(cmp.Or(kind, "all")), Href: r.With("kind", kind, "cursor", ""), Current: kind == r.Query("kind")}
	})
}

func (c catalog) children(parentID string) []workspace.Branch {
	return slices.DeleteFunc(slices.Clone(c.Folders), func(f workspace.Branch) bool { return f.ParentID != parentID })
}

// wholeTree is the number of folders up to which the tree is shown with every branch open.
const wholeTree = 20

// isOpen reports whether a folder's children are shown: in a large tree, only on the way to the chosen folder.
func (c catalog) isOpen(id string) bool {
	return len(c.Folders) <= wholeTree || within(c.Folders, c.folder.ID, id)
}

// within reports whether a folder is another one, or lies below it.
func within(folders []workspace.Branch, id, otherID string) bool {
	for id != "" && id != otherID {
		id = folders[slices.IndexFunc(folders, func(f workspace.Branch) bool { return f.ID == id })].ParentID
	}
	return id != ""
}

func folderOptions(folders []workspace.Branch, top string) []ui.Option {
	return append([]ui.Option{{Label: top}}, each(folders, func(f workspace.Branch) ui.Option { return ui.Option{Value: f.ID, Label: f.Path} })...)
}

func folderPath(projectID, folderID string) string {
	return ui.WithQuery(ui.Path("projects", projectID), "folder", folderID)
}

func (p pages) createFolder(r *ui.Request) (ui.View, error) {
	args := workspace.CreateFolderArgs{ProjectRef: projectRef(r.PathValue("id")), Name: r.Field("name"), ParentID: r.Field("parent")}
	folder, err := p.Workspace.CreateFolder(r.Context(), r.Caller, args)
	return ui.Redirect(folderPath(args.ProjectID, folder.ID), "The folder is made."), err
}

func (p pages) updateFolder(r *ui.Request) (ui.View, error) {
	_, err := p.Workspace.UpdateFolder(r.Context(), r.Caller, workspace.UpdateFolderArgs{
		FolderRef: workspace.FolderRef{FolderID: r.PathValue("id")}, Name: new(r.Field("name")), ParentID: new(r.Field("parent")),
	})
	return ui.Redirect(r.Back(), "The folder is saved."), err
}

func (p pages) deleteFolder(r *ui.Request) (ui.View, error) {
	where, err := p.Workspace.Locate(r.Context(), r.Caller, workspace.LocateArgs{FolderID: r.PathValue("id")})
	if err != nil {
		return ui.View{}, err
	}
	gone, err := p.Workspace.DeleteFolder(r.Context(), r.Caller, workspace.FolderRef{FolderID: r.PathValue("id")})
	return ui.Redirect(projectPath(where, ""), "The folder “"+gone.Name+"” is deleted."), err
}
