package mcpserver

import (
	"slices"
	"time"

	"rote/internal/fault"
	"rote/internal/workspace"
)

type listRepairsArgs struct {
	listArgs
	ProjectID string `json:"projectId" with:"tests" about:"Only those of this project's tests."`
	Status    string `json:"status" with:"tests" enum:"proposed accepted refused" about:"Only such repairs of tests."`
	Cursor    string `json:"cursor" with:"tests"`
}

// listRepairs gives the newest of both kinds, or pages through those of tests.
func listRepairs(c *call, args listRepairsArgs) (any, error) {
	var ofTests workspace.Repairs
	if c.offers(Tests) {
		var err error
		ofTests, err = c.tests().ListRepairs(c.ctx, c.Caller,
			workspace.ListRepairsArgs{ProjectID: args.ProjectID, Status: args.Status, Page: workspace.Page{Limit: args.Limit, Cursor: args.Cursor}})
		if err != nil || !c.offers(Macros) || args.ProjectID+args.Status+args.Cursor != "" {
			return ofTests, err
		}
	}
	ofMacros, err := c.Jobs.Repairs(c.ctx, args.Limit)
	if err != nil || len(ofMacros) == 0 && c.offers(Tests) {
		return ofTests, err
	}
	type dated struct {
		at     time.Time
		repair any
	}
	var both []dated
	for _, r := range ofMacros {
		both = append(both, dated{r.CreatedAt, r})
	}
	for _, r := range ofTests.Repairs {
		both = append(both, dated{r.CreatedAt, r})
	}
	slices.SortStableFunc(both, func(a, b dated) int { return b.at.Compare(a.at) })
	newest := []any{}
	for _, one := range both[:min(len(both), args.Limit)] {
		newest = append(newest, one.repair)
	}
	return map[string]any{"repairs": newest}, nil
}

type reviewArgs struct {
	ID     string `json:"id" need:"yes" about:"From list_repairs."`
	Accept bool   `json:"accept" need:"yes" about:"With false, the old locator comes back, and Rote will not make this repair again."`
}

func reviewRepair(c *call, args reviewArgs) (any, error) {
	switch isOfTest := workspace.IsRepairID(args.ID); {
	case isOfTest && !c.offers(Tests):
		return nil, fault.New(fault.NotFound, "%.60q would be a repair of a test, and the tests toolset is off", args.ID)
	case isOfTest || !c.offers(Macros):
		return c.tests().ReviewRepair(c.ctx, c.Caller, workspace.ReviewArgs(args))
	default:
		return c.Jobs.Review(c.ctx, args.ID, args.Accept)
	}
}

func repairTools() []tool {
	return []tool{
		{
			name: "list_repairs", toolset: Macros, alsoWith: []Toolset{Tests}, effect: reads, action: does(listRepairs),
			about: "List the steps that found their element by other means than their own locators, newest first: old and new locator, solver, confidence, reasons and status.",
		},
		{
			name: "review_repair", toolset: Macros, alsoWith: []Toolset{Tests}, effect: adds, action: does(reviewRepair),
			about: "Keep a repair, or undo it.",
		},
	}
}
