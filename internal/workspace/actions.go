package workspace

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"rote/internal/macro"
	"rote/internal/store"
	"rote/internal/suite"
)

// ActionRef names a reusable action.
type ActionRef struct {
	ActionID string `json:"actionId" need:"yes"`
}

func (r ActionRef) subject() subject { return subject{store.Actions, r.ActionID} }

// SavedAction is what a change to an action answers.
type SavedAction struct {
	ID      string `json:"id"`
	Name    string `json:"name"`
	Version int    `json:"version"`
	// CallersUpdated counts the tests and actions that called it by its old name, and have a new version with the new one.
	CallersUpdated int `json:"callersUpdated,omitempty"`
}

// CreateActionArgs are those of CreateAction.
type CreateActionArgs struct {
	ProjectRef
	Name       string          `json:"name" need:"yes"`
	Commands   json.RawMessage `json:"commands,omitempty" shape:"objects" about:"As in a test's step."`
	SavesLogin bool            `json:"savesLogin,omitempty" about:"As a precondition it runs once, and later tests reuse its cookies and storage."`
}

// CreateAction refuses a name that another action of the project has.
func (s *Service) CreateAction(ctx context.Context, caller Caller, args CreateActionArgs) (SavedAction, error) {
	return write(ctx, s, caller, Editor, args.subject(), "action.create", func(in *scope) (SavedAction, error) {
		commands, err := suite.ParseCommands(args.Commands)
		if err != nil {
			return SavedAction{}, err
		}
		id, err := in.addAction(args.Name)
		if err != nil {
			return SavedAction{}, err
		}
		saved, err := in.saveAction(suite.Action{ID: id, Name: args.Name, Commands: commands, SavesLogin: args.SavesLogin})
		return saved, cmp.Or(err, in.checkCalls())
	})
}

// UpdateActionArgs are those of UpdateAction.
type UpdateActionArgs struct {
	ActionRef
	Version    int             `json:"version,omitempty" range:"1 1000000000" about:"The version that you read."`
	Name       *string         `json:"name,omitempty"`
	Commands   json.RawMessage `json:"commands,omitempty" shape:"objects"`
	SavesLogin *bool           `json:"savesLogin,omitempty"`
}

// UpdateAction saves the next version. After a change of name, whatever called the action by name does so by the new one.
func (s *Service) UpdateAction(ctx context.Context, caller Caller, args UpdateActionArgs) (SavedAction, error) {
	return write(ctx, s, caller, Editor, args.subject(), "action.update", func(in *scope) (saved SavedAction, err error) {
		action := in.actionAt(args.ActionID, "").Action
		if err := checkVersion("action", action.Name, args.Version, in.ActionVersion(action.ID, "")); err != nil {
			return saved, err
		}
		replace(&action.Name, args.Name)
		replace(&action.SavesLogin, args.SavesLogin)
		if isGiven(args.Commands) {
			if action.Commands, err = suite.ParseCommands(args.Commands); err != nil {
				return saved, err
			}
		}
		if saved, err = in.saveAction(action); err == nil && args.Name != nil {
			saved.CallersUpdated = in.followName(saved)
		}
		return saved, cmp.Or(err, in.checkCalls())
	})
}

// actionAt gives an action as a run has fixed it or, with no run, as it is now.
func (in *scope) actionAt(id, runID string) store.ActionBody {
	body, _ := in.ActionBody(id, in.ActionVersion(id, runID))
	return body
}

func (in *scope) freeActionName(id, name string) (string, error) {
	name, err := line("the action's name", name, MaxName)
	if err != nil {
		return "", err
	}
	if _, err := suite.ParseCommands(encode([]macro.Step{{Type: macro.Call, Value: name}})); err != nil {
		return "", invalid("no command could call an action named %q; leave out the braces", name)
	}
	if twin, exists := in.Action(in.projectID, name); exists && twin.ID != id {
		return "", conflict("there is a reusable action %q already, with the id %s", twin.Name, twin.ID)
	}
	return name, nil
}

func (in *scope) addAction(name string) (string, error) {
	name, err := in.freeActionName("", name)
	if err != nil {
		return "", err
	}
	if len(in.Actions(in.projectID, store.Window{Limit: MaxActions})) == MaxActions {
		return "", tooMuch("a project may have at most %d reusable actions", MaxActions)
	}
	return in.AddAction(in.projectID, name), nil
}

// saveAction makes an action whose commands have been parsed its next version, if it differs. checkCalls comes after it.
func (in *scope) saveAction(action suite.Action) (_ SavedAction, err error) {
	if action.Name, err = in.freeActionName(action.ID, action.Name); err != nil {
		return SavedAction{}, err
	}
	if len(action.Commands) == 0 {
		return SavedAction{}, invalid("a reusable action needs commands, a list of at least one")
	}
	body := store.ActionBody{Action: action, Calls: map[string]string{}}
	if err := in.findCallees(action.Commands, body.Calls); err != nil {
		return SavedAction{}, err
	}
	version := in.ActionVersion(action.ID, "")
	if !same(in.actionAt(action.ID, ""), body) {
		in.SaveAction(in.nextVersion(version, "saved"), body)
		version++
	}
	return SavedAction{ID: action.ID, Name: action.Name, Version: version}, nil
}

// followName has each call that gives an action's former name give its present one, and counts the callers changed.
func (in *scope) followName(action SavedAction) (changed int) {
	rename := func(calls map[string]string, lists ...[]macro.Step) (renamed bool) {
		isFormer := func(value, id string) bool { return id == action.ID && value != id && !sameName(value, action.Name) }
		for _, commands := range lists {
			for i, command := range commands {
				if command.Type == macro.Call && isFormer(command.Value, calls[command.Value]) {
					commands[i].Value, renamed = action.Name, true
				}
			}
		}
		if maps.DeleteFunc(calls, isFormer); renamed {
			calls[action.Name] = action.ID
			changed++
		}
		return renamed
	}
	change := fmt.Sprintf("calls the action %q by its new name", action.Name)
	for _, user := range in.Users(action.ID) {
		if user.Kind == "action" {
			if body := in.actionAt(user.ID, ""); rename(body.Calls, body.Commands) {
				in.SaveAction(in.nextVersion(user.Version, change), body)
			}
		} else if body, _ := in.TestBody(user.ID, user.Version); rename(body.Calls, commandLists(body.Steps)...) {
			in.keepTest(TestInfo{ID: user.ID, Version: user.Version}, body, change)
		}
	}
	return changed
}

func commandLists(steps []suite.Step) [][]macro.Step {
	lists := make([][]macro.Step, len(steps))
	for i, step := range steps {
		lists[i] = step.Commands
	}
	return lists
}

// checkCalls refuses actions that call each other in a circle, or in a chain that a test could not follow to its end.
func (in *scope) checkCalls() error {
	callees, heights := in.Callees(in.projectID), map[string]int{}
	chain := func(ids []string) string {
		var names []string
		for _, action := range in.named(ids) {
			names = append(names, fmt.Sprintf("%q", action.Name))
		}
		return strings.Join(names, " calls ")
	}
	var measure func(path []string) error
	measure = func(path []string) error {
		id, height := path[len(path)-1], 1
		if at := slices.Index(path, id); at < len(path)-1 {
			return invalid("the actions would call each other for ever: %s", chain(path[at:]))
		}
		for _, callee := range callees[id] {
			if heights[callee] == 0 {
				if err := measure(append(path, callee)); err != nil {
					return err
				}
			}
			height = max(height, heights[callee]+1)
		}
		if heights[id] = height; height > macro.MaxCallDepth {
			return tooMuch("the action %s would begin a chain of more than %d actions", chain([]string{id}), macro.MaxCallDepth)
		}
		return nil
	}
	for _, id := range slices.Sorted(maps.Keys(callees)) {
		if err := measure([]string{id}); err != nil {
			return err
		}
	}
	return nil
}

// DeleteAction refuses an action that is in use. A run keeps the version that it has fixed.
func (s *Service) DeleteAction(ctx context.Context, caller Caller, args ActionRef) (Deleted, error) {
	return write(ctx, s, caller, Editor, args.subject(), "action.delete", func(in *scope) (Deleted, error) {
		return Deleted{args.ActionID, in.actionAt(args.ActionID, "").Name, true}, in.deleteActions(args.ActionID)
	})
}

// deleteActions lets them call each other.
func (in *scope) deleteActions(ids ...string) error {
	for _, id := range ids {
		if in.ProjectOf(store.Actions, id) != in.projectID {
			return missing(store.Actions, id)
		}
		in.DeleteAction(id)
	}
	for _, id := range ids {
		const worthNaming = 5
		users := in.Users(id)
		var names []string
		for _, user := range users[:min(len(users), worthNaming)] {
			names = append(names, fmt.Sprintf("the %s %q (%s)", user.Kind, user.Name, user.ID))
		}
		if len(users) > worthNaming {
			names = append(names, fmt.Sprintf("%d more", len(users)-worthNaming))
		}
		if len(users) > 0 {
			return conflict("the action %q is used by %s; detach it there, or take the call out, and then delete it", in.actionAt(id, "").Name, strings.Join(names, ", "))
		}
	}
	return nil
}

// GetActionArgs are those of GetAction.
type GetActionArgs struct {
	ActionRef
	Version int `json:"version,omitempty" range:"1 1000000000" about:"An earlier version."`
}

// Action is one version of an action. UsedBy holds the first of its Uses.
type Action struct {
	suite.Action
	ProjectID string       `json:"projectId"`
	Version   int          `json:"version"`
	Uses      int          `json:"uses"`
	UsedBy    []store.User `json:"usedBy"`
}

// GetAction gives the latest version, unless it is asked for another.
func (s *Service) GetAction(ctx context.Context, caller Caller, args GetActionArgs) (Action, error) {
	return read(ctx, s, caller, Viewer, args.subject(), func(in *scope) (Action, error) {
		info, _ := in.Action(in.projectID, args.ActionID)
		version := cmp.Or(args.Version, info.Version)
		body, exists := in.ActionBody(info.ID, version)
		if !exists {
			return Action{}, noVersion("action", info.Name, version, info.Version)
		}
		users := in.Users(info.ID)
		return Action{body.Action, in.projectID, version, len(users), users[:min(len(users), defaultPage)]}, nil
	})
}

// Actions is a page of them.
type Actions struct {
	Actions []store.ActionInfo `json:"actions"`
	More
}

// ListActions lists them by name.
func (s *Service) ListActions(ctx context.Context, caller Caller, args ProjectPage) (Actions, error) {
	return read(ctx, s, caller, Viewer, args.subject(), func(in *scope) (list Actions, err error) {
		list.Actions, list.More, err = paged(args.Page, "actions", func(w store.Window) []store.ActionInfo { return in.Actions(in.projectID, w) },
			func(a store.ActionInfo) store.Mark { return store.Mark{Text: store.Fold(a.Name)} })
		return list, err
	})
}
