package runner

import (
	"context"

	"rote/internal/client"
	"rote/internal/dispatch"
	"rote/internal/suite"
)

// Server holds the calls that a runner makes. Each may be made again when its answer was lost.
type Server struct {
	Beat        func(context.Context, dispatch.BeatArgs) (dispatch.Pulse, error)
	Take        func(context.Context, dispatch.TakeArgs) (dispatch.Work, error)
	NextCommand func(context.Context, dispatch.NextArgs) (dispatch.Next, error)
	Finish      func(context.Context, dispatch.FinishArgs) (dispatch.None, error)
	Conclude    func(context.Context, dispatch.ConcludeArgs) (dispatch.None, error)
	Release     func(context.Context, dispatch.ReleaseArgs) (dispatch.None, error)
	Leave       func(context.Context, dispatch.RunnerRef) (dispatch.None, error)
	// Upload is nil for a private runner, which is given no tests.
	Upload func(ctx context.Context, testCaseID string, e suite.Execution) (suite.Execution, error)
}

// Remote is a team's server.
func Remote(c *client.Client) Server {
	return Server{
		Beat:        posting[dispatch.BeatArgs, dispatch.Pulse](c, "beat"),
		Take:        posting[dispatch.TakeArgs, dispatch.Work](c, "take"),
		NextCommand: posting[dispatch.NextArgs, dispatch.Next](c, "next-command"),
		Finish:      posting[dispatch.FinishArgs, dispatch.None](c, "finish"),
		Conclude:    posting[dispatch.ConcludeArgs, dispatch.None](c, "conclude"),
		Release:     posting[dispatch.ReleaseArgs, dispatch.None](c, "release"),
		Leave:       posting[dispatch.RunnerRef, dispatch.None](c, "leave"),
		Upload:      c.Upload,
	}
}

func posting[Args, Result any](c *client.Client, route string) func(context.Context, Args) (Result, error) {
	return func(ctx context.Context, args Args) (Result, error) {
		return client.Call[Result](ctx, c, "runner/"+route, args)
	}
}

// Local is a service in this process.
func Local(s *dispatch.Service, caller dispatch.Caller) Server {
	return Server{
		Beat: as(caller, s.Beat), Take: as(caller, s.Take), NextCommand: as(caller, s.NextCommand), Finish: as(caller, s.Finish),
		Conclude: as(caller, s.Conclude), Release: as(caller, s.Release), Leave: as(caller, s.Leave),
	}
}

func as[Args, Result any](caller dispatch.Caller, method func(context.Context, dispatch.Caller, Args) (Result, error)) func(context.Context, Args) (Result, error) {
	return func(ctx context.Context, args Args) (Result, error) { return method(ctx, caller, args) }
}
