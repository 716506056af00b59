package mcpserver

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"rote/internal/jobs"
	"rote/internal/macro"
	"rote/internal/player"
)

type runID struct {
	RunID string `json:"runId" about:"By default the current or last run."`
}

// patience's default is below the minute after which many clients cancel a call, which would stop the run.
type patience struct {
	Wait           bool    `json:"wait" default:"true" about:"With false, return at once."`
	TimeoutSeconds float64 `json:"timeoutSeconds" default:"50" range:"0 86400" about:"How long to wait. The run goes on afterwards; follow it with run_status."`
}

func (p patience) limit() time.Duration {
	if !p.Wait {
		return 0
	}
	return seconds(p.TimeoutSeconds)
}

func seconds(count float64) time.Duration { return time.Duration(count * float64(time.Second)) }

type runStepsArgs struct {
	Steps json.RawMessage `json:"steps" shape:"steps" need:"yes"`
	URL   json.RawMessage `json:"url" shape:"text" about:"Open this first. By default the steps run in the active tab as it is."`
	Vars  json.RawMessage `json:"vars" shape:"object" about:"Values for {{name}} in the steps."`
	patience
}

type runStatusArgs struct {
	runID
	FromRow        int              `json:"fromRow" range:"1 1000000000" about:"List results from this row on, 200 at a time."`
	Status         player.RowStatus `json:"status" enum:"done failed skipped unknown" about:"List only such rows."`
	TimeoutSeconds float64          `json:"timeoutSeconds" range:"0 86400" about:"First wait this long for the run to end or to ask."`
}

type answerRunArgs struct {
	Choice    player.Choice   `json:"choice" need:"yes" enum:"retry skip skipRow continue stop approve"`
	Candidate int             `json:"candidate" range:"1 10" about:"With approve: which of needsUser.candidates; by default the first."`
	Value     *string         `json:"value" about:"With continue: the answer to a prompt."`
	Target    json.RawMessage `json:"target" shape:"target" about:"With retry: a better target. Refused for a step that deletes, pays or confirms."`
	runID
	patience
}

type listArgs struct {
	Limit int `json:"limit" default:"20" range:"1 1000"`
}

func runTools() []tool {
	return append([]tool{
		{
			name: "run_macro", toolset: Macros, effect: acts, action: does(resuming(runMacro)),
			about: "Run a saved macro, once or for each data row. Returns when the run has ended or is waiting_user, with each row's status and stored variables.",
		},
		{
			name: "run_steps", toolset: Macros, effect: acts, action: does(resuming(runSteps)),
			about: "Run steps without saving them: fill a form, click through pages and read values in one call. Answers as run_macro does.",
		},
		{
			name: "run_status", toolset: Macros, effect: reads, action: does(runStatus),
			about: "Give a run's status, row, step, question, counts, results and last log lines.",
		},
		{
			name: "answer_run", toolset: Macros, effect: acts, action: does(resuming(answerRun)),
			about: "Answer a run that is waiting_user, then wait as run_macro does. needsUser.choices says what each choice would do.",
		},
		{
			name: "stop_run", toolset: Macros, effect: adds, action: does(stopRun),
			about: "Stop a run. Finished rows stay finished; a row that is cut off after it may have sent something becomes unknown.",
		},
		{
			name: "list_runs", toolset: Macros, effect: reads,
			about: "List the latest runs, newest first, with their counts and first results.",
			action: does(func(c *call, args listArgs) (any, error) {
				runs, err := c.Jobs.Runs(c.ctx, args.Limit)
				return map[string]any{"runs": runs}, err
			}),
		},
	}, repairTools()...)
}

func runSteps(c *call, args runStepsArgs) (any, error) {
	m, err := macro.FromFields(macroExtras{StartURL: args.URL, Vars: args.Vars}.fields(nil, args.Steps))
	if err != nil {
		return nil, err
	}
	return c.start(jobs.Request{Macro: jobs.Saved{Macro: m}, Live: true}, args.limit())
}

func (c *call) start(request jobs.Request, limit time.Duration) (any, error) {
	id, err := c.Jobs.Start(c.ctx, request)
	if err != nil {
		return nil, err
	}
	return c.attend(id, limit)
}

// attend waits for a run that this call has set going. Cancelling the call stops the run.
func (c *call) attend(id string, limit time.Duration) (any, error) {
	for end := time.Now().Add(limit); ; {
		if err := c.Jobs.Wait(c.ctx, id, max(time.Until(end), 0), c.progress()); err != nil {
			if c.ctx.Err() != nil {
				_ = c.Jobs.Stop(context.WithoutCancel(c.ctx), id)
			}
			return nil, err
		}
		report, err := c.brief(id)
		if err != nil || report.NeedsUser == nil || !report.NeedsUser.NeedsApproval || !c.canElicit() {
			return report, err
		}
		asking, approved := c.seekApproval(report, time.Until(end))
		if asking != nil {
			return asking, nil
		} else if !approved {
			return c.brief(id)
		}
	}
}

// brief leaves out what the results already say.
func (c *call) brief(id string) (jobs.Report, error) {
	report, err := c.Jobs.Report(c.ctx, id, jobs.Filter{})
	if !report.Status.IsLive() {
		report.Vars = nil
	}
	if report.TotalRows > 1 || report.Counts.Ended() > report.Counts.Done {
		report.Log = nil
	}
	return report, err
}

// progress gives a function that notifies the client, or nil if it has not asked for that.
func (c *call) progress() func(jobs.Progress) {
	token := c.request.Params.GetProgressToken()
	if token == nil {
		return nil
	}
	var told float64
	return func(p jobs.Progress) {
		// Each notification must be ahead of the last, so the steps of a row count as a part of it.
		now := float64(p.EndedRows) + float64(p.Step)/float64(p.Step+10)
		if now <= told {
			return
		}
		told = now
		_ = c.request.Session.NotifyProgress(c.ctx, &mcp.ProgressNotificationParams{
			ProgressToken: token, Progress: now, Total: float64(p.TotalRows), Message: fmt.Sprintf("row %d of %d, step %d", p.Row, p.TotalRows, p.Step),
		})
	}
}

func runStatus(c *call, args runStatusArgs) (any, error) {
	id, err := c.Jobs.Which(c.ctx, args.RunID, jobs.ToWatch)
	if err == nil && args.TimeoutSeconds > 0 {
		err = c.Jobs.Wait(c.ctx, id, seconds(args.TimeoutSeconds), c.progress())
	}
	if err != nil {
		return nil, err
	}
	return c.Jobs.Report(c.ctx, id, jobs.Filter{FromRow: args.FromRow, Status: args.Status})
}

func answerRun(c *call, args answerRunArgs) (any, error) {
	target, err := macro.ParseTarget(args.Target)
	if err != nil {
		return nil, err
	}
	id, err := c.Jobs.Which(c.ctx, args.RunID, jobs.ToAnswer)
	if err == nil {
		err = c.Jobs.Answer(c.ctx, id, 0, player.Answer{Choice: args.Choice, Value: args.Value, Target: target, Candidate: args.Candidate})
	}
	if err != nil {
		return nil, err
	}
	return c.attend(id, args.limit())
}

func stopRun(c *call, args runID) (any, error) {
	id, err := c.Jobs.Which(c.ctx, args.RunID, jobs.ToStop)
	if err == nil {
		err = c.Jobs.Stop(c.ctx, id)
	}
	if err != nil {
		return nil, err
	}
	return c.brief(id)
}
