package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"rote/internal/fault"
	"rote/internal/jobs"
	"rote/internal/macro"
	"rote/internal/player"
	"rote/internal/store"
)

// runInTerminal runs a macro to its end, showing its progress and asking its questions.
func runInTerminal(ctx context.Context, e *engine, request jobs.Request, asJSON bool) error {
	screen := &screen{}
	if !asJSON {
		request.OnRow = screen.showRow
	}
	id, err := e.jobs.Start(ctx, request)
	if err != nil {
		return err
	}
	began := time.Now()
	if notice := e.driver.Notice(); notice != "" {
		screen.say(os.Stderr, notice)
	}
	err = attend(ctx, e.jobs, id, screen)
	// The run's end must be waited for and shown after an interrupt too.
	lasting := context.WithoutCancel(ctx)
	if err != nil {
		if stopErr := e.jobs.Stop(lasting, id); ctx.Err() == nil || stopErr != nil {
			return err
		}
	}
	screen.end()
	report, err := e.jobs.Report(lasting, id, jobs.Filter{})
	if err != nil {
		return err
	}
	if asJSON {
		err = printJSON(os.Stdout, report)
	} else {
		screen.say(os.Stdout, summary(report, time.Since(began)))
	}
	if err == nil && report.Status != store.Done {
		return errReported
	}
	return err
}

func attend(ctx context.Context, service *jobs.Service, id string, screen *screen) error {
	var asker *asker
	for {
		if err := service.Wait(ctx, id, -1, screen.showProgress); err != nil {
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
		asking, cancel := context.WithCancel(ctx)
		go func() {
			defer cancel()
			_ = service.WaitPast(asking, id, report.QuestionCount)
		}()
		screen.hold()
		answer, answered := asker.ask(asking, *report.NeedsUser, report.TotalRows)
		cancel()
		screen.resume()
		if !answered {
			continue
		}
		if err := service.Answer(ctx, id, report.QuestionCount, answer); err != nil && !fault.Is(err, fault.Conflict) {
			return err
		}
	}
}

// rowLines is what a row's end is worth saying: nothing for one that was simply done.
func rowLines(result player.Result) string {
	var lines []string
	lead := fmt.Sprintf("Row %d", result.Row)
	if result.Error != nil {
		lines = append(lines, fmt.Sprintf("%s %s: %s [%s]", lead, result.Status, result.Error.Message, result.Error.Code))
	}
	for _, warning := range result.Warnings {
		lines = append(lines, lead+", warning: "+warning)
	}
	var stored []string
	for _, name := range slices.Sorted(maps.Keys(result.Vars)) {
		stored = append(stored, name+" = "+strings.ReplaceAll(macro.Text(result.Vars[name]), "\n", `\n`))
	}
	if len(stored) > 0 {
		lines = append(lines, lead+": "+strings.Join(stored, ", "))
	}
	for _, path := range result.Files {
		lines = append(lines, lead+" saved "+path)
	}
	return strings.Join(lines, "\n")
}

func summary(report jobs.Report, took time.Duration) string {
	counts := report.Counts
	parts := []string{fmt.Sprintf("%d of %s done", counts.Done, plural(report.TotalRows, "row"))}
	for _, other := range []struct {
		count int
		what  string
	}{{counts.Failed, "failed"}, {counts.Skipped, "skipped"}, {counts.Unknown, "unknown"}, {report.TotalRows - counts.Ended(), "not run"}} {
		if other.count > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", other.count, other.what))
		}
	}
	line := fmt.Sprintf("%s, in %s.", strings.Join(parts, ", "), took.Round(100*time.Millisecond))
	var failure fault.Error
	switch {
	case report.Status == store.Stopped:
		return "Stopped: " + line
	case json.Unmarshal(report.Error, &failure) == nil:
		return fmt.Sprintf("The run could not go on: %s.\n%s", failure.Message, line)
	}
	return line
}
