package testfiles

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"rote/internal/fault"
)

// A pair is one test, action or environment as the file, the workspace and the base have it. Any may be nil.
type pair struct {
	local, remote *Item
	base          *entry
	// changedHere and changedThere are both false where file and workspace agree.
	changedHere, changedThere bool
}

func (p *pair) item() *Item { return cmp.Or(p.local, p.remote) }

// Sync is a folder's files beside a workspace's project.
type Sync struct {
	dir           string
	local, remote *Project
	base          base
	pairs         []*pair
}

// Compare pairs the files that were read from dir with what a workspace has.
func Compare(dir string, local, remote *Project) (*Sync, error) {
	b, err := readBase(dir, remote.ID)
	if err != nil {
		return nil, err
	}
	s := &Sync{dir: dir, local: local, remote: remote, base: b}
	unpaired := map[string]*Item{}
	for _, item := range remote.Items {
		unpaired[item.ID] = item
	}
	for _, e := range b.Items {
		s.pairs = append(s.pairs, &pair{base: e, remote: unpaired[e.ID]})
		delete(unpaired, e.ID)
	}
	s.pairFiles()
	s.pairStrangers(slices.DeleteFunc(slices.Clone(remote.Items), func(item *Item) bool { return unpaired[item.ID] == nil }))
	s.pairs = slices.DeleteFunc(s.pairs, func(p *pair) bool { return p.item() == nil })
	for _, p := range s.pairs {
		if here, there, was := p.local.hash(), p.remote.hash(), cmp.Or(p.base, &entry{}); here != there {
			p.changedHere, p.changedThere = here != was.File, there != was.Workspace
		}
	}
	return s, nil
}

// match joins each item to the first pair with its key, and gives the items that are left. An empty key fits nothing.
func match(items []*Item, pairs []*pair, ofItem func(*Item) string, ofPair func(*pair) string, join func(*pair, *Item)) (left []*Item) {
	waiting := map[string][]*pair{}
	for _, p := range pairs {
		if key := ofPair(p); key != "" {
			waiting[key] = append(waiting[key], p)
		}
	}
	for _, item := range items {
		if key := ofItem(item); len(waiting[key]) > 0 {
			join(waiting[key][0], item)
			waiting[key] = waiting[key][1:]
		} else {
			left = append(left, item)
		}
	}
	return left
}

// pairFiles follows renames as git does, by what has stayed the same. The surest signs come first.
func (s *Sync) pairFiles() {
	left, now := s.local.Items, map[*Item]*entry{}
	for _, item := range left {
		now[item] = agreed(item, item)
	}
	for _, sign := range []func(*entry) string{
		func(e *entry) string { return e.Path + "\x00" + e.File },
		func(e *entry) string { return e.File },
		func(e *entry) string { return e.Path + "\x00" + e.Name },
		func(e *entry) string { return string(e.Kind) + "\x00" + e.Name + "\x00" + e.Body },
		func(e *entry) string { return e.Path },
		func(e *entry) string { return string(e.Kind) + "\x00" + e.Name },
		func(e *entry) string { return e.Body },
	} {
		free := slices.DeleteFunc(slices.Clone(s.pairs), func(p *pair) bool { return p.local != nil })
		left = match(left, free, func(item *Item) string { return sign(now[item]) }, func(p *pair) string { return sign(p.base) }, func(p *pair, item *Item) { p.local = item })
	}
	for _, item := range left {
		s.pairs = append(s.pairs, &pair{local: item})
	}
}

// pairStrangers finds files for what the base does not know of the workspace.
func (s *Sync) pairStrangers(left []*Item) {
	byName := func(item *Item) string {
		return folderKey(append([]string{string(item.Kind()), strings.ToLower(item.Name())}, item.Folder...))
	}
	for _, sign := range []func(*Item) string{(*Item).hash, byName} {
		if len(left) == 0 {
			return
		}
		free := slices.DeleteFunc(slices.Clone(s.pairs), func(p *pair) bool { return p.remote != nil || p.local == nil })
		left = match(left, free, sign, func(p *pair) string { return sign(p.local) }, func(p *pair, item *Item) { p.remote = item })
	}
	for _, item := range left {
		s.pairs = append(s.pairs, &pair{remote: item})
	}
}

// Change is one line of what a pull or a push has done, or has left alone.
type Change struct {
	// Verb is such as "created". What is a file's path, or else a kind and a name.
	Verb, What, Note string
}

func (p *pair) what() string {
	switch {
	case p.local != nil:
		return p.local.Path
	case p.base != nil:
		return p.base.Path
	default:
		return fmt.Sprintf("%s %q", p.remote.Kind(), p.remote.Name())
	}
}

func verbOf(item *Item, b *entry) string {
	switch {
	case item == nil:
		return "deleted"
	case b == nil:
		return "added"
	default:
		return "changed"
	}
}

// refusal is nil if there are no conflicts.
func refusal(conflicts []*pair, outcome, advice string) error {
	if len(conflicts) == 0 {
		return nil
	}
	lines := []string{outcome + ", because these differ between the files and the workspace, and neither is simply newer:"}
	for _, p := range conflicts[:min(len(conflicts), 2*maxProblems)] {
		lines = append(lines, fmt.Sprintf("  %s: %s here, and %s in the workspace", p.what(), verbOf(p.local, p.base), verbOf(p.remote, p.base)))
	}
	if extra := len(conflicts) - 2*maxProblems; extra > 0 {
		lines = append(lines, fmt.Sprintf("  and %d more", extra))
	}
	return fault.New(fault.Conflict, "%s\n%s", strings.Join(lines, "\n"), advice)
}
