package mcpserver

import (
	"encoding/json"

	"rote/internal/dispatch"
	"rote/internal/macro"
	"rote/internal/suite"
)

type validateArgs struct {
	Commands  json.RawMessage `json:"commands" need:"yes" shape:"steps"`
	HTML      string          `json:"html" need:"yes" about:"The page as it is rendered, up to 10 MiB."`
	Vars      json.RawMessage `json:"vars" shape:"object" about:"Example values for the variables in targets."`
	ProjectID string          `json:"projectId" about:"On a server: the project whose runners may see the HTML."`
}

func validateAutomation(c *call, args validateArgs) (any, error) {
	commands, err := suite.ParseCommands(args.Commands)
	if err != nil {
		return nil, err
	}
	vars, err := macro.ParseVars(args.Vars)
	if err != nil {
		return nil, err
	}
	if c.Hosted {
		return c.Dispatch.Validate(c.ctx, c.Caller, dispatch.ValidateArgs{ProjectID: args.ProjectID, Markup: dispatch.Markup{Commands: commands, HTML: args.HTML, Vars: vars}})
	}
	results, err := c.Driver.Validate(c.ctx, commands, args.HTML, vars)
	return map[string]any{"results": results}, err
}

func validationTools() []tool {
	return []tool{{
		name: "validate_automation", toolset: Tests, effect: reads, action: does(validateAutomation),
		about: "Count what each command's target matches in some HTML, before you save it. Several matches come with samples and a locator for each, " +
			"and none with near misses. No script runs and nothing is fetched, so what a style sheet hides counts as visible.",
	}}
}
