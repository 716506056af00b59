package mcpserver

type reviewArgs struct {
	ID     string `json:"id" need:"yes" about:"From list_repairs."`
	Accept bool   `json:"accept" need:"yes" about:"With false, the old locator comes back, and Rote will not make this repair again."`
}

func repairTools() []tool {
	return []tool{
		{
			name: "list_repairs", toolset: Macros, effect: reads,
			about: "List the steps that found their element by other means than their own locators, newest first: old and new locator, solver, confidence, reasons and status.",
			action: does(func(c *call, args listArgs) (any, error) {
				repairs, err := c.Jobs.Repairs(c.ctx, args.Limit)
				return map[string]any{"repairs": repairs}, err
			}),
		},
		{
			name: "review_repair", toolset: Macros, effect: adds,
			about:  "Keep a repair, or undo it.",
			action: does(func(c *call, args reviewArgs) (any, error) { return c.Jobs.Review(c.ctx, args.ID, args.Accept) }),
		},
	}
}
