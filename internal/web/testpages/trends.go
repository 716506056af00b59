package testpages

import (
	"fmt"
	"math"

	"rote/internal/suite"
	"rote/internal/web/ui"
	"rote/internal/workspace"
)

func (p pages) trends(r *ui.Request) (ui.View, error) {
	where, err := p.project(r)
	if err != nil {
		return ui.View{}, err
	}
	chosen := r.Query("environment")
	trends, err := p.Workspace.GetTrends(r.Context(), r.Caller, workspace.TrendsArgs{ProjectRef: projectRef(where.ID), EnvironmentID: chosen})
	filters := each(append([]suite.Environment{{Name: "All environments"}}, where.Environments...), func(e suite.Environment) ui.Link {
		return ui.Link{Label: e.Name, Href: r.With("environment", e.ID), Current: e.ID == chosen}
	})
	view := ProjectView(where, "trends")
	view.Body = trendsBody(where, filters, trends)
	return view, err
}

// judged counts the results that a pass rate is of. Skipped and pending tests were not tried.
func judged(run workspace.RunTrend) int {
	return run.Counts[suite.Passed] + run.Counts[suite.Failed] + run.Counts[suite.Blocked]
}

// passRate rounds down, so that only a run with no failure has 100%.
func passRate(run workspace.RunTrend) string {
	return fmt.Sprintf("%d%%", 100*run.Counts[suite.Passed]/max(judged(run), 1))
}

// chart has a column for each run. Its places are percentages, so that it can be of any width and its text keep its size.
type chart struct {
	summary string
	// top and middle label the axis, and first and last the ends of the other one.
	top, middle, first, last string
	columns                  []column
}

type column struct {
	title    string
	x, width string
	parts    []part
}

type part struct {
	tone      ui.Tone
	y, height string
}

// fewestColumns keeps a few runs from filling the chart with a wall.
const fewestColumns = 8

func pct(share float64) string { return fmt.Sprintf("%.2f%%", share*100) }

// newChart takes for each run its shares from the bottom up, and the number that fills a column.
func newChart(runs []workspace.RunTrend, stack func(workspace.RunTrend) (title string, full int, shares []ui.Share)) chart {
	const day = "2 Jan"
	c := chart{first: runs[0].CreatedAt.UTC().Format(day), last: runs[len(runs)-1].CreatedAt.UTC().Format(day)}
	slot := 1 / float64(len(runs))
	width := 0.72 * min(slot, 1.0/fewestColumns)
	for i, run := range runs {
		title, full, shares := stack(run)
		col, top := column{title: run.Name + ": " + title, x: pct(slot*(float64(i)+0.5) - width/2), width: pct(width)}, 1.0
		for _, share := range shares {
			if height := float64(share.Count) / float64(max(full, 1)); height > 0 {
				top -= height
				col.parts = append(col.parts, part{share.Tone, pct(top), pct(height)})
			}
		}
		c.columns = append(c.columns, col)
	}
	return c
}

func passShares(run workspace.RunTrend) []ui.Share {
	return []ui.Share{
		{Label: "passed", Count: run.Counts[suite.Passed] - run.Flaky, Tone: ui.Good}, {Label: "passed on a retry", Count: run.Flaky, Tone: ui.Info},
		{Label: "blocked", Count: run.Counts[suite.Blocked], Tone: ui.Warn}, {Label: "failed", Count: run.Counts[suite.Failed], Tone: ui.Bad},
	}
}

func passChart(runs []workspace.RunTrend) chart {
	c := newChart(runs, func(run workspace.RunTrend) (string, int, []ui.Share) {
		return passRate(run) + " (" + countWords(run.Counts) + ")", judged(run), passShares(run)
	})
	c.top, c.middle = "100%", "50%"
	c.summary = fmt.Sprintf("The pass rate of %s, from %s in the first to %s in the last", ui.Count(len(runs), "run"), passRate(runs[0]), passRate(runs[len(runs)-1]))
	return c
}

func durationChart(runs []workspace.RunTrend) chart {
	var longest int64
	for _, run := range runs {
		longest = max(longest, run.DurationMs)
	}
	top := roundUp(longest)
	c := newChart(runs, func(run workspace.RunTrend) (string, int, []ui.Share) {
		return ui.Millis(run.DurationMs), int(top), []ui.Share{{Count: int(run.DurationMs), Tone: ui.Info}}
	})
	c.top, c.middle = axisWords(top), axisWords(top/2)
	c.summary = fmt.Sprintf("The duration of %s, from %s in the first to %s in the last", ui.Count(len(runs), "run"), ui.Millis(runs[0].DurationMs), ui.Millis(runs[len(runs)-1].DurationMs))
	return c
}

// unitOf gives the largest unit that a duration has one of, in milliseconds.
func unitOf(ms int64) (float64, string) {
	switch {
	case ms >= 3_600_000:
		return 3_600_000, "h"
	case ms >= 60_000:
		return 60_000, "min"
	default:
		return 1000, "s"
	}
}

// roundUp gives the next even number of the duration's unit, so that the axis and its half are round.
func roundUp(ms int64) int64 {
	unit, _ := unitOf(ms)
	return int64(max(1, math.Ceil(float64(ms)/unit/2)) * 2 * unit)
}

func axisWords(ms int64) string {
	unit, name := unitOf(ms)
	return fmt.Sprintf("%g %s", math.Round(10*float64(ms)/unit)/10, name)
}

func flakyWords(f workspace.Flakiness) string {
	return fmt.Sprintf("In %s: %s on a retry, %s between passed and failed", ui.Count(f.Results, "run"), ui.Number(f.Retried)+" passed", ui.Count(f.Flips, "change"))
}
