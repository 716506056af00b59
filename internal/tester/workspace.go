package tester

import (
	"context"

	"rote/internal/quality"
	"rote/internal/suite"
	"rote/internal/workspace"
)

// Workspace is what the work on this machine needs of one: the home's own, or the client of a server's.
type Workspace interface {
	Resolve(context.Context, workspace.Caller, workspace.ResolveArgs) (workspace.Resolved, error)
	GetProject(context.Context, workspace.Caller, workspace.ProjectRef) (workspace.Overview, error)
	Export(context.Context, workspace.Caller, workspace.ProjectRef) (workspace.Bundle, error)
	Import(context.Context, workspace.Caller, workspace.ImportArgs) (workspace.Imported, error)

	Select(context.Context, workspace.Caller, workspace.SelectArgs) (workspace.Selection, error)
	GetTest(context.Context, workspace.Caller, workspace.GetTestArgs) (workspace.Test, error)
	QualityInput(context.Context, workspace.Caller, workspace.TestRef) (quality.Input, error)
	Draft(context.Context, workspace.Caller, workspace.DraftArgs) (workspace.Draft, error)
	CreateTest(context.Context, workspace.Caller, workspace.CreateTestArgs) (workspace.TestInfo, error)
	CreateAction(context.Context, workspace.Caller, workspace.CreateActionArgs) (workspace.SavedAction, error)
	ListActions(context.Context, workspace.Caller, workspace.ProjectPage) (workspace.Actions, error)
	ListRepairs(context.Context, workspace.Caller, workspace.ListRepairsArgs) (workspace.Repairs, error)
	ReviewRepair(context.Context, workspace.Caller, workspace.ReviewArgs) (workspace.Repair, error)

	ListVariables(context.Context, workspace.Caller, workspace.ListVariablesArgs) (workspace.Variables, error)
	SetVariable(context.Context, workspace.Caller, workspace.SetVariableArgs) (workspace.SavedVariable, error)

	CreateRun(context.Context, workspace.Caller, workspace.CreateRunArgs) (workspace.Run, error)
	GetRun(context.Context, workspace.Caller, workspace.GetRunArgs) (workspace.Run, error)
	CloseRun(context.Context, workspace.Caller, workspace.RunRef) (workspace.Run, error)
	Job(context.Context, workspace.Caller, workspace.JobArgs) (suite.Job, error)
	Finish(context.Context, workspace.Caller, workspace.FinishArgs) (workspace.Finished, error)
	GetExecution(context.Context, workspace.Caller, workspace.ExecutionRef) (workspace.Execution, error)
}
