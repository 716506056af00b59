package mcpserver

import (
	"encoding/json"
	"maps"

	"rote/internal/macro"
)

type macroID struct {
	ID string `json:"id" need:"yes" about:"The macro's id, or its name."`
}

// macroExtras are the fields that a macro may do without.
type macroExtras struct {
	StartURL   json.RawMessage `json:"startUrl" shape:"text" about:"Where each row begins, unless the first step is a navigate."`
	DataSource json.RawMessage `json:"dataSource" shape:"dataSource" about:"The rows: inline columns and rows, or the path of a CSV file."`
	Vars       json.RawMessage `json:"vars" shape:"object" about:"Variables and their first values. They are stored as plain text."`
	Tags       json.RawMessage `json:"tags" shape:"texts"`
}

// fields gives the fields that were given.
func (e macroExtras) fields(name, steps json.RawMessage) map[string]json.RawMessage {
	fields := map[string]json.RawMessage{"name": name, "steps": steps, "startUrl": e.StartURL, "dataSource": e.DataSource, "vars": e.Vars, "tags": e.Tags}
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

func macroTools() []tool {
	return []tool{
		{
			name: "list_macros", title: "List macros", toolset: Macros, effect: reads,
			about: "List the saved macros, each with its id, name, start URL, counts of steps and data rows, and how its last run ended.",
			action: does(func(c *call, _ struct{}) (any, error) {
				list, err := c.Jobs.Macros(c.ctx)
				return map[string]any{"macros": list}, err
			}),
		},
		{
			name: "get_macro", title: "Get a macro", toolset: Macros, effect: reads,
			about:  "Give a saved macro in full: its steps, data and variables.",
			action: does(func(c *call, args getMacroArgs) (any, error) { return c.Jobs.Macro(c.ctx, args.ID, args.Version) }),
		},
		{
			name: "create_macro", title: "Create a macro", toolset: Macros, effect: adds,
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
			name: "update_macro", title: "Update a macro", toolset: Macros, effect: adds,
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
			name: "delete_macro", title: "Delete a macro", toolset: Macros, effect: erases,
			about: "Delete a macro and all its versions for good. Its runs stay on record.",
			action: does(func(c *call, args macroID) (any, error) {
				info, err := c.Jobs.Delete(c.ctx, args.ID)
				return map[string]any{"id": info.ID, "name": info.Name, "deleted": true}, err
			}),
		},
	}
}
