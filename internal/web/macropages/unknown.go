package macropages

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"rote/internal/fault"
	"rote/internal/jobs"
	"rote/internal/player"
	"rote/internal/web/ui"
)

// This file settles the rows of which Rote cannot tell whether the site has them.

// unknownColumns is how many columns a person gets to find such a row by.
const unknownColumns = 5

func (p *pages) unknown(r *ui.Request) (ui.View, error) {
	run, err := p.shownRun(r)
	if err != nil {
		return ui.View{}, err
	}
	table, err := p.Jobs.Table(r.Context(), run.RunID, jobs.Pick{Status: player.Unknown, Skip: skipOf(r), Limit: rowsAtOnce + 1})
	var next string
	table.Lines, next = cut(table.Lines, skipOf(r), rowsAtOnce)
	return run.under(ui.View{Title: "Unknown rows", Live: run.Status.IsLive(), Body: unknownPage(run, table, next)}), err
}

func (p *pages) settle(r *ui.Request) (ui.View, error) {
	run, err := p.shownRun(r)
	if err != nil || run.Status.IsLive() || run.Stamp != stampIn(r) {
		return backToRun(r, "", cmp.Or(err, jobs.ErrRunChanged))
	}
	var numbers []int
	for _, text := range r.PostForm["row"] {
		number, _ := strconv.Atoi(text)
		numbers = append(numbers, number)
	}
	if numbers = slices.Compact(slices.Sorted(slices.Values(numbers))); len(numbers) == 0 || len(numbers) > rowsAtOnce {
		return ui.View{}, fault.New(fault.InvalidArgument, "tick the rows that you have looked for on the site, up to %d at a time", rowsAtOnce)
	}
	table, err := p.Jobs.Table(r.Context(), run.RunID, jobs.Pick{Status: player.Unknown, Numbers: numbers, Limit: rowsAtOnce})
	if err != nil || len(table.Lines) != len(numbers) {
		return ui.View{}, cmp.Or[error](err, fault.New(fault.Conflict, "not all of those rows are unknown, so nothing was changed"))
	}
	switch action := r.Field("do"); {
	case action == "sent":
		return backToRun(r, fmt.Sprintf("%s marked as sent.", ui.Count(len(numbers), "row")), p.Jobs.MarkSent(r.Context(), run.RunID, run.Stamp, numbers))
	case action == "again" && r.Checked("looked"):
		retry, err := jobs.ParseRetry(strings.Join(r.PostForm["row"], ","))
		if err == nil {
			err = p.Jobs.GoOn(r.Context(), run.RunID, run.Stamp, retry)
		}
		return backToRun(r, "", err)
	}
	return run.under(ui.View{Title: fmt.Sprintf("Send %s again?", ui.Count(len(numbers), "row")), Body: sendAgainPage(run, table)}), nil
}
