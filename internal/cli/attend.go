package cli

import (
	"context"
	"os"
	"os/signal"
	"strings"
	"sync"
	"syscall"
	"time"

	"rote/internal/jobs"
	"rote/internal/player"
	"rote/internal/store"
)

// attendRun runs a macro to its end, showing its progress and asking its questions. again is the command that names
// the macro and its browser, or empty for a run that no command resumes.
func attendRun(ctx context.Context, e *engine, request jobs.Request, asJSON bool, again string) error {
	screen, outcome := newScreen(!asJSON), &outcome{keepsResults: asJSON}
	// The notes on the data come before the first row's lines.
	var noted sync.WaitGroup
	noted.Add(1)
	request.OnRow = func(result player.Result) {
		noted.Wait()
		lines := rowLines(result)
		outcome.watch(result, len(lines))
		if !asJSON && len(lines) > 0 {
			screen.say(os.Stdout, strings.Join(lines, "\n"))
		}
	}
	id, err := e.jobs.Start(ctx, request)
	if err != nil {
		return err
	}
	// The run's end must be waited for and shown after an interrupt too.
	began, lasting := time.Now(), context.WithoutCancel(ctx)
	if report, _ := e.jobs.Report(lasting, id, jobs.Filter{Limit: 1}); report.Notice != "" {
		screen.say(os.Stderr, report.Notice)
	}
	noted.Done()
	err = attend(ctx, e.jobs, id, screen, outcome)
	screen.removeBar()
	if err != nil {
		if stopErr := windUp(lasting, e.jobs, id, screen); ctx.Err() == nil || stopErr != nil {
			return err
		}
	}
	report, err := e.jobs.Report(lasting, id, jobs.Filter{Limit: 1})
	if err == nil {
		err = e.jobs.EachResult(lasting, id, outcome.add)
	}
	if err != nil {
		return err
	}
	took := time.Since(began)
	if repairs, _ := e.jobs.RepairsOfRun(lasting, id); len(repairs) > 0 && !asJSON {
		screen.say(os.Stdout, repairsOfRun(repairs))
	}
	next := nextSteps(report, again)
	if asJSON {
		err = printJSON(os.Stdout, outcome.whole(report))
	} else {
		screen.say(os.Stdout, outcome.summary(report, took, false)+next)
	}
	// Someone who sends the output to a file is still watching.
	if isTerminal(os.Stderr) && isOfType(os.Stdout, 0) {
		screen.say(os.Stderr, outcome.summary(report, took, true)+next)
	} else if asJSON && report.RowsLeft > 0 && next != "" {
		screen.say(os.Stderr, strings.TrimSpace(next))
	}
	if err == nil && report.Status != store.Done {
		return errReported
	}
	return err
}

// noticeAfter is how long a row gets to end before the wait for it is explained.
const noticeAfter = 500 * time.Millisecond

// windUp lets the rows that are sending end, unless the user interrupts again.
func windUp(ctx context.Context, service *jobs.Service, id string, screen *screen) error {
	impatient, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer stop()
	service.WindUp(id)
	notice := time.AfterFunc(noticeAfter, func() {
		screen.say(os.Stderr, "Waiting for the row that is being sent. Press Ctrl+C again to stop now, which leaves it unknown.")
	})
	_ = service.WaitEnd(impatient, id, jobs.WindUpPatience)
	notice.Stop()
	stop()
	return service.Stop(ctx, id)
}

// nextSteps gives lines, each after a line break, that say where the results are and how to go on.
func nextSteps(report jobs.Report, again string) (text string) {
	if report.Out != "" && isFile(report.Out) {
		text += "\nThe results are in " + report.Out
	}
	if again == "" || report.IsDry || report.TotalRows == 1 {
		return text
	}
	again += " --resume --run " + report.RunID
	switch {
	case report.RowsLeft > 0:
		text += "\nTo go on:\n  " + again
	case report.Counts.Failed > 0:
		text += "\nTo run the failed rows again:\n  " + again + " --retry-rows failed"
	case report.Counts.Unknown > 0:
		text += "\nTo send an unknown row again, once you have seen that the site lacks it:\n  " + again + " --retry-rows NUMBER"
	}
	return text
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
