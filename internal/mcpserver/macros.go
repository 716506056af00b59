package mcpserver

import (
	"encoding/json"
	"fmt"
	"maps"
	"strings"

	"rote/internal/macro"
)

type macroID struct {
	ID string `json:"id" need:"yes" about:"The macro's id, or its name."`
}

// macroExtras are the fields that a macro may do without.
type macroExtras struct {
	StartURL   json.RawMessage `json:"startUrl" shape:"text" about:"Where each row begins, unless the first step is a navigate."`
	DataSource json.RawMessage `json:"dataSource" shape:"dataSource" about:"The rows: inline columns and rows, or the path of a CSV, xlsx or JSON file."`
	Vars       json.RawMessage `json:"vars" shape:"object" about:"Variables and their first values. They are stored as plain text."`
	Tags       json.RawMessage `json:"tags" shape:"texts"`

	Confirm       json.RawMessage `json:"confirm" shape:"objects" about:"Steps that look up a row cut off by a crash: sent if all pass, unsent if an assert fails."`
	SignIn        json.RawMessage `json:"signIn" shape:"objects" about:"Steps that renew the login."`
	SignedOutWhen json.RawMessage `json:"signedOutWhen" shape:"signedOut" about:"A target, or {url} with text in the URL, that shows an expired login."`
	Triggers      json.RawMessage `json:"triggers" shape:"objects" about:"Each {type: schedule, cron, timeZone?} or {type: visit, url}, with webhook? and enabled?."`
}

// fields gives the fields that were given.
func (e macroExtras) fields(name, steps json.RawMessage) map[string]json.RawMessage {
	fields := map[string]json.RawMessage{
		"name": name, "steps": steps, "startUrl": e.StartURL, "dataSource": e.DataSource, "vars": e.Vars, "tags": e.Tags,
		"confirm": e.Confirm, "signIn": e.SignIn, "signedOutWhen": e.SignedOutWhen, "triggers": e.Triggers,
	}
	maps.DeleteFunc(fields, func(_ string, value json.RawMessage) bool { return value == nil })
	return fields
}

type createMacroArgs struct {
	Name  json.RawMessage `json:"name" shape:"text" need:"yes"`
	Steps json.RawMessage `json:"steps" shape:"steps" need:"yes"`
	macroExtras
}

type updateMacroArgs struct {
	macroID
	Name  json.RawMessage `json:"name" shape:"text"`
	Steps json.RawMessage `json:"steps" shape:"steps" about:"The whole new list."`
	macroExtras
}

type getMacroArgs struct {
	macroID
	Version int `json:"version" range:"1 1000000000" about:"An earlier version."`
}

type saveStepsArgs struct {
	Name    string          `json:"name" need:"yes"`
	From    int             `json:"from" range:"0 1000000000" about:"The action to begin with, by the number in its answer. By default the first since the last save."`
	Columns json.RawMessage `json:"columns" shape:"object" about:"Each column with the value that was typed for it: {\"name\": \"Ada\"} turns Ada into {{name}}."`
	saveTarget
}

func saveSteps(c *call, args saveStepsArgs) (any, error) {
	given, err := macro.ParseVars(args.Columns)
	if err != nil {
		return nil, fmt.Errorf("columns: %w", err)
	}
	columns := map[string]string{}
	for name, value := range given {
		columns[name] = macro.Text(value)
	}
	if args.saveTarget != (saveTarget{}) && args.saveTarget != (saveTarget{As: "macro"}) {
		return saveIntoProject(c, args, columns)
	}
	if !c.offers(Macros) {
		return nil, invalid("give a projectId: the macros toolset is off, so the steps can only become a test or an action")
	}
	info, taught, err := c.Jobs.SaveSteps(c.ctx, strings.TrimSpace(args.Name), args.From, columns)
	if err != nil {
		return nil, err
	}
	return struct {
		ID       string       `json:"id"`
		Name     string       `json:"name"`
		StartURL string       `json:"startUrl,omitempty"`
		Steps    []macro.Step `json:"steps"`
		Columns  []string     `json:"columns"`
		Secrets  []string     `json:"secrets,omitempty"`
		Warnings []string     `json:"warnings,omitempty"`
	}{info.ID, info.Name, info.StartURL, taught.Macro.Steps, taught.Columns, taught.Secrets, taught.Warnings}, nil
}

func macroTools() []tool {
	return []tool{
		{
			name: "list_macros", toolset: Macros, effect: reads,
			about: "List the saved macros, each with its id, name, start URL, counts of steps and data rows, and how its last run ended.",
			action: does(func(c *call, _ struct{}) (any, error) {
				list, err := c.Jobs.Macros(c.ctx)
				return map[string]any{"macros": list}, err
			}),
		},
		{
			name: "get_macro", toolset: Macros, effect: reads,
			about:  "Give a saved macro in full: its steps, data and variables.",
			action: does(func(c *call, args getMacroArgs) (any, error) { return c.Jobs.Macro(c.ctx, args.ID, args.Version) }),
		},
		{
			name: "create_macro", toolset: Macros, effect: adds,
			about: "Check and save a new macro, and give its id. {{column}} in a step stands for a cell of the current row. Read rote://guide first.",
			action: does(func(c *call, args createMacroArgs) (any, error) {
				m, err := macro.FromFields(args.fields(args.Name, args.Steps))
				if err != nil {
					return nil, err
				}
				return c.Jobs.Create(c.ctx, m)
			}),
		},
		{
			name: "save_steps", toolset: Macros, alsoWith: []Toolset{Browser, Tests}, effect: adds, action: does(saveSteps),
			about: "Save what was done with the browser tools and run_steps as a macro, with lasting locators and without the actions that failed. " +
				"A typed password is not stored: it becomes a variable, listed in secrets, to give to run_macro in vars.",
		},
		{
			name: "update_macro", toolset: Macros, effect: adds,
			about: "Save a new version of a macro, in which the given fields are replaced. null removes a field. Earlier versions are kept.",
			action: does(func(c *call, args updateMacroArgs) (any, error) {
				fields := args.fields(args.Name, args.Steps)
				if len(fields) == 0 {
					return nil, invalid("give at least one field to replace")
				}
				return c.Jobs.Update(c.ctx, args.ID, fields)
			}),
		},
		{
			name: "delete_macro", toolset: Macros, effect: erases,
			about: "Delete a macro and all its versions for good. Its runs stay on record.",
			action: does(func(c *call, args macroID) (any, error) {
				info, err := c.Jobs.Delete(c.ctx, args.ID)
				return map[string]any{"id": info.ID, "name": info.Name, "deleted": true}, err
			}),
		},
	}
}
