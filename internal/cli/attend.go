package cli

import (
	"context"
	"os"
	"strings"
	"time"

	"rote/internal/jobs"
	"rote/internal/player"
	"rote/internal/store"
)

// runInTerminal runs a macro to its end, showing its progress and asking its questions.
func runInTerminal(ctx context.Context, e *engine, request jobs.Request, asJSON bool) error {
	screen, outcome := newScreen(!asJSON), &outcome{keepsResults: asJSON}
	request.OnRow = func(result player.Result) {
		lines := rowLines(result)
		outcome.add(result, len(lines))
		if !asJSON && len(lines) > 0 {
			screen.say(os.Stdout, strings.Join(lines, "\n"))
		}
	}
	id, err := e.jobs.Start(ctx, request)
	if err != nil {
		return err
	}
	began := time.Now()
	if notice := e.driver.Notice(); notice != "" {
		screen.say(os.Stderr, notice)
	}
	err = attend(ctx, e.jobs, id, screen, outcome)
	screen.removeBar()
	// The run's end must be waited for and shown after an interrupt too.
	lasting := context.WithoutCancel(ctx)
	if err != nil {
		if stopErr := e.jobs.Stop(lasting, id); ctx.Err() == nil || stopErr != nil {
			return err
		}
	}
	report, err := e.jobs.Report(lasting, id, jobs.Filter{Limit: 1})
	if err != nil {
		return err
	}
	took := time.Since(began)
	if repairs, _ := e.jobs.RepairsOfRun(lasting, id); len(repairs) > 0 && !asJSON {
		screen.say(os.Stdout, repairsOfRun(repairs))
	}
	if asJSON {
		err = printJSON(os.Stdout, outcome.whole(report))
	} else {
		screen.say(os.Stdout, outcome.summary(report, took, false))
	}
	// Someone who sends the output to a file is still watching.
	if isTerminal(os.Stderr) && isOfType(os.Stdout, 0) {
		screen.say(os.Stderr, outcome.summary(report, took, true))
	}
	if err == nil && report.Status != store.Done {
		return errReported
	}
	return err
}

func attend(ctx context.Context, service *jobs.Service, id string, screen *screen, outcome *outcome) error {
	var asker *asker
	for {
		if err := service.Wait(ctx, id, -1, func(p jobs.Progress) { screen.showProgress(p, outcome.troubled()) }); err != nil {
			return err
		}
		report, err := service.Report(ctx, id, jobs.Filter{Limit: 1})
		if err != nil || !report.Status.IsLive() {
			return err
		}
		if report.NeedsUser == nil {
			continue
		}
		if asker == nil {
			asker = newAsker(os.Stdin, os.Stderr)
		}
		screen.hold()
		err = asker.settle(ctx, service, report)
		screen.resume()
		if err != nil {
			return err
		}
	}
}
