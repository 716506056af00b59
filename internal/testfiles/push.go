package testfiles

import (
	"os"
	"slices"
	"strings"
)

// Push is what a workspace has to do, all at once, to take the changes in the files.
type Push struct {
	// Write holds files, each with the ID and Version of what it replaces, if anything.
	Write []*Item
	// Delete holds tests and actions of the workspace.
	Delete                     []*Item
	NewFolders, DeletedFolders [][]string
	Changes                    []Change

	sync *Sync
	// next holds the entries that do not depend on the workspace's answer.
	next []*entry
}

// Push works out a push, and refuses one with a conflict. It leaves alone what was changed only in the workspace.
func (s *Sync) Push(o Options) (*Push, error) {
	push := &Push{sync: s}
	var conflicts []*pair
	for _, p := range s.pairs {
		leave := func(note string) {
			if push.Changes = append(push.Changes, Change{"kept", p.what(), note}); p.base != nil {
				push.next = append(push.next, p.base)
			}
		}
		switch {
		case !p.changedHere && !p.changedThere:
			push.next = append(push.next, agreed(p.local, p.remote))
		case !p.changedHere:
			leave(verbOf(p.remote, p.base) + " in the workspace, and not pulled yet")
		case p.local == nil && p.remote.Environment != nil:
			leave("a push deletes no environment, since it may hold secrets and runs")
		case p.changedThere && !o.Force:
			conflicts = append(conflicts, p)
		case p.local == nil:
			verb := map[Kind]string{TestKind: "archived", ActionKind: "deleted"}[p.remote.Kind()]
			push.Delete, push.Changes = append(push.Delete, p.remote), append(push.Changes, Change{Verb: verb, What: p.what()})
		default:
			item, verb := *p.local, "created"
			if p.remote != nil {
				item.ID, item.Version, verb = p.remote.ID, p.remote.Version, "updated"
			}
			if item.Test != nil {
				if _, err := s.local.Case(p.local); err != nil {
					return nil, err
				}
			}
			push.Write, push.Changes = append(push.Write, &item), append(push.Changes, Change{Verb: verb, What: p.what()})
		}
	}
	if err := refusal(conflicts, "nothing was pushed", "To take the workspace's version of one, move its file away and pull. To keep the files', push with --force."); err != nil {
		return nil, err
	}
	here, there, before := keysOf(s.local.Folders), keysOf(s.remote.Folders), keysOf(s.base.Folders)
	for _, folder := range s.local.Folders {
		if key := folderKey(folder); !there[key] && !before[key] {
			push.NewFolders = append(push.NewFolders, folder)
		}
	}
	for _, folder := range s.base.Folders {
		if key := folderKey(folder); there[key] && !here[key] {
			push.DeletedFolders = append(push.DeletedFolders, folder)
		}
	}
	slices.SortStableFunc(push.Changes, func(a, b Change) int { return strings.Compare(a.What, b.What) })
	return push, nil
}

// Done notes in the folder that the push has been made. Each item of Write must by now have the ID and Version that
// the workspace gave it, and after is the project as the workspace has it since.
func (p *Push) Done(after *Project) error {
	stored := map[string]*Item{}
	for _, item := range after.Items {
		stored[item.ID] = item
	}
	next := base{Folders: slices.Clone(p.sync.local.Folders), Items: p.next}
	for _, item := range p.Write {
		remote := stored[item.ID]
		// Someone else's change, made a moment later, must not pass for the workspace's way of storing ours.
		if remote == nil || remote.Version != item.Version {
			remote = item
		}
		next.Items = append(next.Items, agreed(item, remote))
	}
	root, err := os.OpenRoot(p.sync.dir)
	if err != nil {
		return err
	}
	defer root.Close()
	return next.write(root, after.ID)
}
