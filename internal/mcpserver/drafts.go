package mcpserver

import (
	"encoding/json"
	"slices"

	"rote/internal/macro"
	"rote/internal/suite"
	"rote/internal/teach"
	"rote/internal/workspace"
)

// This file makes tests and reusable actions of macros, and of what was done in the browser.

type fromMacro struct {
	MacroID string `json:"macroId" with:"macros" about:"A saved macro to take the commands from, by id or name."`
}

type createTestArgs struct {
	workspace.CreateTestArgs
	fromMacro
}

type createActionArgs struct {
	workspace.CreateActionArgs
	fromMacro
}

// drafted is what is said of a draft besides its steps.
type drafted struct {
	Secrets   []string `json:"secrets,omitempty"`
	Variables []string `json:"variables,omitempty"`
	Warnings  []string `json:"warnings,omitempty"`
}

func (f fromMacro) draft(c *call, project workspace.ProjectRef, own json.RawMessage) (workspace.Draft, error) {
	if len(own) > 0 && string(own) != "null" {
		return workspace.Draft{}, invalid("macroId takes the place of steps and commands; give only one of them")
	}
	saved, err := c.Jobs.Macro(c.ctx, f.MacroID, 0)
	if err != nil {
		return workspace.Draft{}, err
	}
	return c.tests().Draft(c.ctx, c.Caller, workspace.DraftArgs{ProjectRef: project, Macro: saved.Macro})
}

func createTest(c *call, args createTestArgs) (any, error) {
	if args.MacroID == "" && args.Steps == nil {
		return nil, invalid("the argument steps is missing")
	} else if args.MacroID == "" {
		return c.tests().CreateTest(c.ctx, c.Caller, args.CreateTestArgs)
	}
	draft, err := args.draft(c, args.ProjectRef, args.Steps)
	if err != nil {
		return nil, err
	}
	return keepAsTest(c, args.CreateTestArgs, draft)
}

func createAction(c *call, args createActionArgs) (any, error) {
	if args.MacroID == "" {
		return c.tests().CreateAction(c.ctx, c.Caller, args.CreateActionArgs)
	}
	draft, err := args.draft(c, args.ProjectRef, args.Commands)
	if err != nil {
		return nil, err
	}
	return keepAsAction(c, args.CreateActionArgs, draft)
}

func keepAsTest(c *call, args workspace.CreateTestArgs, d workspace.Draft) (_ any, err error) {
	if args.Steps, err = json.Marshal(d.Steps); err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(d.Commands(), func(command macro.Step) bool { return command.Type == macro.Assert }) {
		d.Warnings = append(d.Warnings, "the test asserts nothing yet; add an assert with update_test")
	}
	info, err := c.tests().CreateTest(c.ctx, c.Caller, args)
	return struct {
		workspace.TestInfo
		Steps []suite.Step `json:"steps"`
		drafted
	}{info, d.Steps, drafted{d.Secrets, d.Variables, d.Warnings}}, err
}

func keepAsAction(c *call, args workspace.CreateActionArgs, d workspace.Draft) (_ any, err error) {
	if args.Commands, err = json.Marshal(d.Commands()); err != nil {
		return nil, err
	}
	info, err := c.tests().CreateAction(c.ctx, c.Caller, args)
	return struct {
		workspace.SavedAction
		Commands []macro.Step `json:"commands"`
		drafted
	}{info, d.Commands(), drafted{d.Secrets, d.Variables, d.Warnings}}, err
}

// saveTarget is the part of save_steps' arguments that has it save into a project.
type saveTarget struct {
	ProjectID     string `json:"projectId" with:"tests" about:"Save into this test project. A password becomes the name of a secret variable, and an address a relative path."`
	As            string `json:"as" with:"tests" enum:"macro test action" about:"By default a test if there is a projectId."`
	EnvironmentID string `json:"environmentId" with:"tests" about:"Whose baseUrl the paths are relative to. By default the one that fits."`
}

func saveIntoProject(c *call, args saveStepsArgs, columns map[string]string) (result any, err error) {
	if args.ProjectID == "" || args.As == "macro" {
		return nil, invalid("a test or an action needs a projectId, and a macro takes neither that nor an environmentId")
	}
	project := workspace.ProjectRef{ProjectID: args.ProjectID}
	err = c.Jobs.Teach(args.Name, args.From, columns, func(taught teach.Taught) error {
		draft, err := c.tests().Draft(c.ctx, c.Caller, workspace.DraftArgs{ProjectRef: project, EnvironmentID: args.EnvironmentID, Macro: taught.Macro, Secrets: taught.Secrets})
		if err != nil {
			return err
		}
		if draft.Warnings = append(taught.Warnings, draft.Warnings...); args.As == "action" {
			result, err = keepAsAction(c, workspace.CreateActionArgs{ProjectRef: project, Name: args.Name}, draft)
		} else {
			result, err = keepAsTest(c, workspace.CreateTestArgs{ProjectRef: project, Title: args.Name}, draft)
		}
		return err
	})
	return result, err
}
