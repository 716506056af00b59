package workspace

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"rote/internal/fault"
	"rote/internal/macro"
	"rote/internal/quality"
	"rote/internal/store"
	"rote/internal/suite"
)

// encode is for the workspace's own types, which hold nothing that JSON cannot.
func encode(value any) []byte {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value)
	return text.Bytes()
}

func same(a, b any) bool { return bytes.Equal(encode(a), encode(b)) }

// saveTest checks a body whose steps have been parsed, and makes it the test's next version if it differs from the
// latest. With the zero info, the test is new.
func (in *scope) saveTest(info TestInfo, body store.TestBody) (TestInfo, error) {
	if err := in.settle(&body); err != nil {
		return info, err
	}
	if info.ID == "" {
		return in.keepTest(TestInfo{ID: store.NewID("tst")}, body, "created"), nil
	}
	old, _ := in.TestBody(info.ID, info.Version)
	if changed := differences(old, body); changed != "" {
		return in.keepTest(info, body, "changed "+changed), nil
	}
	return info, nil
}

func (in *scope) keepTest(info TestInfo, body store.TestBody, change string) TestInfo {
	in.SaveTest(in.projectID, info.ID, in.nextVersion(info.Version, change), body, quality.Likeness(body.Test))
	info, _ = in.Test(in.projectID, info.ID)
	return info
}

func (in *scope) nextVersion(latest int, change string) store.Version {
	return store.Version{Version: latest + 1, Change: change, Author: in.caller.UserID}
}

// settle checks a body's fields, tidies them, and finds the actions that it names.
func (in *scope) settle(body *store.TestBody) (err error) {
	if body.Title, err = line("the title", body.Title, MaxName); err != nil {
		return err
	}
	if body.Priority != "" {
		if body.Priority, err = line("the priority", body.Priority, MaxTag); err != nil {
			return err
		}
	}
	if body.Tags, err = tidyTags(body.Tags); err != nil {
		return err
	}
	if body.Preconditions, err = in.actionIDs("preconditions", body.Preconditions); err != nil {
		return err
	}
	if body.Cleanups, err = in.actionIDs("cleanups", body.Cleanups); err != nil {
		return err
	}
	body.Steps, body.Calls = append([]suite.Step{}, body.Steps...), map[string]string{}
	for i, step := range body.Steps {
		if err := in.findCallees(step.Commands, body.Calls); err != nil {
			return fmt.Errorf("step %d, %w", i+1, err)
		}
	}
	return cmp.Or(checkText("the description", body.Description, MaxDescription), in.checkFolder(body.FolderID))
}

func tidyTags(given []string) (tags []string, _ error) {
	if len(given) > MaxTags {
		return nil, tooMuch("a test may have at most %d tags", MaxTags)
	}
	for i, tag := range given {
		tag, err := line(fmt.Sprintf("tag %d", i+1), tag, MaxTag)
		if err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(tags, func(other string) bool { return sameName(tag, other) }) {
			tags = append(tags, tag)
		}
	}
	return tags, nil
}

func (in *scope) actionIDs(what string, namesOrIDs []string) (ids []string, _ error) {
	for _, nameOrID := range namesOrIDs[:min(len(namesOrIDs), MaxAttached+1)] {
		action, err := in.action(nameOrID)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(ids, action.ID) {
			ids = append(ids, action.ID)
		}
	}
	if len(ids) > MaxAttached || len(namesOrIDs) > MaxAttached+1 {
		return nil, tooMuch("a test may have at most %d %s", MaxAttached, what)
	}
	return ids, nil
}

// findCallees notes the id of the action that each call means.
func (in *scope) findCallees(commands []macro.Step, calls map[string]string) error {
	for i, command := range commands {
		if _, isKnown := calls[command.Value]; command.Type == macro.Call && !isKnown {
			action, err := in.action(command.Value)
			if err != nil {
				return fmt.Errorf("command %d: %w", i+1, err)
			}
			calls[command.Value] = action.ID
		}
	}
	return nil
}

// action finds one of the project's.
func (in *scope) action(nameOrID string) (store.ActionInfo, error) {
	action, exists := in.Action(in.projectID, nameOrID)
	if exists {
		return action, nil
	}
	var names []string
	for _, other := range in.Actions(in.projectID, store.Window{Limit: MaxActions}) {
		// One with no version is the action that is being made.
		if other.Version > 0 {
			names = append(names, other.Name)
		}
	}
	err := fault.New(fault.NotFound, "the project has no reusable action %.80q", nameOrID)
	if len(names) == 0 {
		return action, fault.ForAgents(err, "make it first, with create_action")
	}
	return action, fmt.Errorf("%w%s", err, macro.DidYouMean(nameOrID, names))
}

// differences names what a version changes, for the history. It is empty if nothing does.
func differences(old, next store.TestBody) string {
	var names []string
	note := func(name string, a, b any) {
		if !same(a, b) {
			names = append(names, name)
		}
	}
	note("title", old.Title, next.Title)
	note("description", old.Description, next.Description)
	note("folder", old.FolderID, next.FolderID)
	note("tags", old.Tags, next.Tags)
	note("priority", old.Priority, next.Priority)
	note("preconditions", old.Preconditions, next.Preconditions)
	note("cleanups", old.Cleanups, next.Cleanups)
	before := len(names)
	if len(old.Steps) == len(next.Steps) {
		for i := range next.Steps {
			note(fmt.Sprintf("step %d", i+1), old.Steps[i], next.Steps[i])
		}
	}
	const worthListing = 5
	if len(old.Steps) != len(next.Steps) || len(names)-before > worthListing {
		names = append(names[:before], "steps")
	}
	if len(names) == 0 && len(next.Calls) > 0 {
		note("the actions that it calls", old.Calls, next.Calls)
	}
	return strings.Join(names, ", ")
}

// versions gives a page of those of a test or an action.
func (in *scope) versions(ownerID string, p Page) (h History, err error) {
	h.Versions, h.More, err = paged(p, "versions", func(w store.Window) []Version { return in.Versions(ownerID, w) },
		func(v Version) store.Mark { return store.Mark{Number: int64(v.Version)} })
	return h, err
}
