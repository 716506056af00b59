// Package testfiles keeps a project's tests, reusable actions and environments as files that suit git, and works out
// what a pull or a push has to change. It knows no database.
//
// No file holds an id or a version, so a file can be copied, moved and pushed to any workspace.
package testfiles

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"rote/internal/fault"
	"rote/internal/macro"
	"rote/internal/suite"
)

// The limits of a project's files.
const (
	MaxFileBytes = 8 << 20
	MaxFiles     = 100_000
)

const (
	format       = 1
	manifestFile = "rote.json"
	// folderFile names a folder whose name no file system would take, and keeps an empty one in git.
	folderFile = "_folder.json"
)

// Kind says what a file holds. Its files are in the folder of that name with an s.
type Kind string

// The kinds.
const (
	TestKind        Kind = "test"
	ActionKind      Kind = "action"
	EnvironmentKind Kind = "environment"
)

func (k Kind) dir() string { return string(k) + "s" }

// Project is the files of a folder, or the same from a workspace.
type Project struct {
	// ID is the workspace's.
	ID   string
	Name string
	// Folders holds each folder of tests as its names from the top down.
	Folders [][]string
	Items   []*Item
	// dirs gives the path of each folder that was read, by folderKey.
	dirs map[string]string
}

// Item is one file's worth. Exactly one of Test, Action and Environment is set.
type Item struct {
	// ID and Version are the workspace's. Path is a file's, with slashes, below the project's folder.
	ID      string
	Version int
	Path    string
	Folder  []string

	Test        *Test
	Action      *suite.Action
	Environment *suite.Environment
}

// Test names the actions that are attached to it.
type Test struct {
	suite.Test
	Preconditions, Cleanups []string
}

// Kind tells which of the three the item is.
func (i *Item) Kind() Kind {
	switch {
	case i.Test != nil:
		return TestKind
	case i.Action != nil:
		return ActionKind
	default:
		return EnvironmentKind
	}
}

// Name is a test's title, or the name of an action or environment.
func (i *Item) Name() string {
	switch {
	case i.Test != nil:
		return i.Test.Title
	case i.Action != nil:
		return i.Action.Name
	default:
		return i.Environment.Name
	}
}

// folderKey ignores case, as a workspace does.
func folderKey(names []string) string { return strings.ToLower(strings.Join(names, "\x00")) }

func digest(parts ...any) string {
	// The parts are read from JSON.
	text, _ := json.Marshal(parts)
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:8])
}

// hash stands for all that the item means, however its file is laid out. It is empty for no item.
func (i *Item) hash() string {
	if i == nil {
		return ""
	}
	return digest(strings.Join(i.Folder, "\x00"), string(i.encode()))
}

// bodyHash recognises an item that has been both renamed and moved.
func (i *Item) bodyHash() string {
	switch {
	case i.Test != nil && len(i.Test.Steps) > 0:
		return digest(i.Test.Steps)
	case i.Action != nil && len(i.Action.Commands) > 0:
		return digest(i.Action.Commands)
	default:
		return ""
	}
}

func (i *Item) commands() (lists [][]macro.Step) {
	if i.Action != nil {
		return [][]macro.Step{i.Action.Commands}
	}
	if i.Test != nil {
		for _, step := range i.Test.Steps {
			lists = append(lists, step.Commands)
		}
	}
	return lists
}

// CallByName rewrites each call that gives an action's id, which would mean nothing in another workspace.
func (p *Project) CallByName() {
	names := map[string]string{}
	for _, item := range p.Items {
		if item.Action != nil {
			names[item.ID] = item.Action.Name
		}
	}
	for _, item := range p.Items {
		for _, commands := range item.commands() {
			for at, command := range commands {
				if name, isID := names[command.Value]; isID && command.Type == macro.Call {
					commands[at].Value = name
				}
			}
		}
	}
}

// Case gives a test with the actions that it needs.
func (p *Project) Case(item *Item) (suite.Case, error) {
	c := suite.Case{Folder: item.Folder, Test: item.Test.Test, Callees: map[string]suite.Action{}}
	reached := []*Item{item}
	find := func(from *Item, place, name string) (suite.Action, error) {
		var names []string
		for _, other := range p.Items {
			if other.Action == nil {
				continue
			}
			if names = append(names, other.Action.Name); strings.EqualFold(other.Action.Name, name) {
				if !slices.Contains(reached, other) {
					reached = append(reached, other)
				}
				return *other.Action, nil
			}
		}
		return suite.Action{}, fault.New(fault.NotFound, "%s: %s: no file in actions/ has the name %q%s", from.Path, place, name, macro.DidYouMean(name, names))
	}
	for _, attached := range []struct {
		place string
		names []string
		into  *[]suite.Action
	}{{"preconditions", item.Test.Preconditions, &c.Preconditions}, {"cleanups", item.Test.Cleanups, &c.Cleanups}} {
		for _, name := range attached.names {
			action, err := find(item, attached.place, name)
			if err != nil {
				return c, err
			}
			*attached.into = append(*attached.into, action)
		}
	}
	for next := 0; next < len(reached); next++ {
		from := reached[next]
		for step, commands := range from.commands() {
			for at, command := range commands {
				if command.Type != macro.Call {
					continue
				}
				place := fmt.Sprintf("command %d", at+1)
				if from.Test != nil {
					place = fmt.Sprintf("step %d, %s", step+1, place)
				}
				action, err := find(from, place, command.Value)
				if err != nil {
					return c, err
				}
				c.Callees[command.Value] = action
			}
		}
	}
	return c, nil
}
