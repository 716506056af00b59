package client

import (
	"context"

	"rote/internal/quality"
	"rote/internal/suite"
	"rote/internal/workspace"
)

// The methods here are those of workspace.Service. They pass over their caller, who is the key's user.

// Resolve calls the server's.
func (c *Client) Resolve(ctx context.Context, _ workspace.Caller, args workspace.ResolveArgs) (workspace.Resolved, error) {
	return Call[workspace.Resolved](ctx, c, "workspace/resolve", args)
}

// GetProject calls the server's.
func (c *Client) GetProject(ctx context.Context, _ workspace.Caller, args workspace.ProjectRef) (workspace.Overview, error) {
	return Call[workspace.Overview](ctx, c, "workspace/get-project", args)
}

// Export calls the server's.
func (c *Client) Export(ctx context.Context, _ workspace.Caller, args workspace.ProjectRef) (workspace.Bundle, error) {
	return Call[workspace.Bundle](ctx, c, "workspace/export", args)
}

// Import calls the server's.
func (c *Client) Import(ctx context.Context, _ workspace.Caller, args workspace.ImportArgs) (workspace.Imported, error) {
	return Call[workspace.Imported](ctx, c, "workspace/import", args)
}

// Select calls the server's.
func (c *Client) Select(ctx context.Context, _ workspace.Caller, args workspace.SelectArgs) (workspace.Selection, error) {
	return Call[workspace.Selection](ctx, c, "workspace/select", args)
}

// GetTest calls the server's.
func (c *Client) GetTest(ctx context.Context, _ workspace.Caller, args workspace.GetTestArgs) (workspace.Test, error) {
	return Call[workspace.Test](ctx, c, "workspace/get-test", args)
}

// QualityInput calls the server's.
func (c *Client) QualityInput(ctx context.Context, _ workspace.Caller, args workspace.TestRef) (quality.Input, error) {
	return Call[quality.Input](ctx, c, "workspace/quality-input", args)
}

// Draft calls the server's.
func (c *Client) Draft(ctx context.Context, _ workspace.Caller, args workspace.DraftArgs) (workspace.Draft, error) {
	return Call[workspace.Draft](ctx, c, "workspace/draft", args)
}

// CreateTest calls the server's.
func (c *Client) CreateTest(ctx context.Context, _ workspace.Caller, args workspace.CreateTestArgs) (workspace.TestInfo, error) {
	return Call[workspace.TestInfo](ctx, c, "workspace/create-test", args)
}

// CreateAction calls the server's.
func (c *Client) CreateAction(ctx context.Context, _ workspace.Caller, args workspace.CreateActionArgs) (workspace.SavedAction, error) {
	return Call[workspace.SavedAction](ctx, c, "workspace/create-action", args)
}

// ListActions calls the server's.
func (c *Client) ListActions(ctx context.Context, _ workspace.Caller, args workspace.ProjectPage) (workspace.Actions, error) {
	return Call[workspace.Actions](ctx, c, "workspace/list-actions", args)
}

// ListRepairs calls the server's.
func (c *Client) ListRepairs(ctx context.Context, _ workspace.Caller, args workspace.ListRepairsArgs) (workspace.Repairs, error) {
	return Call[workspace.Repairs](ctx, c, "workspace/list-repairs", args)
}

// ReviewRepair calls the server's.
func (c *Client) ReviewRepair(ctx context.Context, _ workspace.Caller, args workspace.ReviewArgs) (workspace.Repair, error) {
	return Call[workspace.Repair](ctx, c, "workspace/review-repair", args)
}

// ListVariables calls the server's.
func (c *Client) ListVariables(ctx context.Context, _ workspace.Caller, args workspace.ListVariablesArgs) (workspace.Variables, error) {
	return Call[workspace.Variables](ctx, c, "workspace/list-variables", args)
}

// SetVariable calls the server's.
func (c *Client) SetVariable(ctx context.Context, _ workspace.Caller, args workspace.SetVariableArgs) (workspace.SavedVariable, error) {
	return Call[workspace.SavedVariable](ctx, c, "workspace/set-variable", args)
}

// CreateRun calls the server's.
func (c *Client) CreateRun(ctx context.Context, _ workspace.Caller, args workspace.CreateRunArgs) (workspace.Run, error) {
	return Call[workspace.Run](ctx, c, "workspace/create-run", args)
}

// GetRun calls the server's.
func (c *Client) GetRun(ctx context.Context, _ workspace.Caller, args workspace.GetRunArgs) (workspace.Run, error) {
	return Call[workspace.Run](ctx, c, "workspace/get-run", args)
}

// CloseRun calls the server's.
func (c *Client) CloseRun(ctx context.Context, _ workspace.Caller, args workspace.RunRef) (workspace.Run, error) {
	return Call[workspace.Run](ctx, c, "workspace/close-run", args)
}

// Job calls the server's.
func (c *Client) Job(ctx context.Context, _ workspace.Caller, args workspace.JobArgs) (suite.Job, error) {
	return Call[suite.Job](ctx, c, "workspace/job", args)
}

// GetExecution calls the server's.
func (c *Client) GetExecution(ctx context.Context, _ workspace.Caller, args workspace.ExecutionRef) (workspace.Execution, error) {
	return Call[workspace.Execution](ctx, c, "workspace/get-execution", args)
}
