package cli

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"rote/internal/fault"
	"rote/internal/jobs"
	"rote/internal/macro"
	"rote/internal/player"
	"rote/internal/store"
)

const (
	// screenful is the number of lines after which an error is taken to have scrolled out of sight.
	screenful = 15
	// maxRepeated and maxRanges keep the end of a run on one screen.
	maxRepeated = 3
	maxRanges   = 40
)

// rowLines is what a row's end is worth saying: nothing for one that was simply done.
func rowLines(result player.Result) []string {
	var lines []string
	lead := fmt.Sprintf("Row %d", result.Row)
	if result.Error != nil && !wasDoneBefore(result) {
		lines = append(lines, errorLine(result))
	}
	if result.Screenshot != "" {
		lines = append(lines, lead+", screenshot: "+result.Screenshot)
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
	return lines
}

func wasDoneBefore(result player.Result) bool {
	return result.Error != nil && result.Error.Code == jobs.AlreadyDone
}

func errorLine(result player.Result) string {
	if result.Error.Code == player.DryRun {
		return fmt.Sprintf("Row %d, %s.", result.Row, result.Error.Message)
	}
	return fmt.Sprintf("Row %d %s: %s [%s]", result.Row, result.Status, result.Error.Message, result.Error.Code)
}

// outcome gathers what the end of a run says about its rows.
type outcome struct {
	keepsResults bool

	mu      sync.Mutex
	results []player.Result
	// rows holds the numbers of the rows that were not done, and warned those of the done ones with a warning.
	rows               map[player.RowStatus][]int
	warned, doneBefore []int
	troubles           int
	// errors holds the first few, each with the count of the lines before it.
	errors []pastError
	lines  int
	// unasked is set when a row came to a pause or a prompt with no one to answer it.
	unasked bool
}

type pastError struct {
	text   string
	atLine int
}

// watch hears of a row as it ends, and of how many lines were printed for it.
func (o *outcome) watch(result player.Result, lines int) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if result.Status != player.Done && !wasDoneBefore(result) {
		o.troubles++
	}
	if result.Error != nil && result.Status != player.Skipped {
		o.unasked = o.unasked || result.Error.Code == player.Paused || result.Error.Code == player.NeedsAValue
		if len(o.errors) < maxRepeated {
			o.errors = append(o.errors, pastError{errorLine(result), o.lines})
		}
	}
	o.lines += lines
}

// add hears of every row, in order, when the run has ended. Some may have run before it was resumed.
func (o *outcome) add(result player.Result) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.keepsResults {
		o.results = append(o.results, result)
	}
	if o.rows == nil {
		o.rows = map[player.RowStatus][]int{}
	}
	switch {
	case wasDoneBefore(result):
		o.doneBefore = append(o.doneBefore, result.Row)
	case result.Status != player.Done:
		o.rows[result.Status] = append(o.rows[result.Status], result.Row)
	case len(result.Warnings) > 0:
		o.warned = append(o.warned, result.Row)
	}
}

// troubled counts the rows that have ended and were not done.
func (o *outcome) troubled() int {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.troubles
}

// whole gives the report with every row. A report holds one page of them, and a script cannot ask for the next.
func (o *outcome) whole(report jobs.Report) any {
	o.mu.Lock()
	defer o.mu.Unlock()
	report.NextRow = 0
	return struct {
		jobs.Report
		Results []player.Result `json:"results"`
	}{report, append([]player.Result{}, o.results...)}
}

// summary is the last that a run prints. With alone set, the reader has seen none of the lines about rows.
// A time of 0 is left out.
func (o *outcome) summary(report jobs.Report, took time.Duration, alone bool) string {
	o.mu.Lock()
	defer o.mu.Unlock()
	var lines []string
	for _, past := range o.errors {
		if alone || o.lines-past.atLine > screenful {
			lines = append(lines, past.text)
		}
	}
	if len(lines) > 0 && !alone {
		lines = slices.Insert(lines, 0, "", "From further up:")
	}
	var failure fault.Error
	if json.Unmarshal(report.Error, &failure) == nil {
		lines = append(lines, "The run could not go on: "+strings.TrimSuffix(failure.Message, ".")+".")
	}
	if o.unasked {
		lines = append(lines, "The macro has a question. Run it in a terminal, or pass --on-error ask to read answers from standard input.")
	}
	if report.IsDry {
		return strings.Join(append(lines, "This was a dry run: no row was submitted."), "\n")
	}
	lines = append(lines, tally(report, took))
	if report.TotalRows == 1 && len(o.doneBefore) == 0 {
		return strings.Join(lines, "\n")
	}
	for _, group := range []struct {
		title string
		rows  []int
	}{
		{"Failed", o.rows[player.Failed]}, {"Unknown, so check on the site", o.rows[player.Unknown]},
		{"Skipped", o.rows[player.Skipped]}, {"Skipped, as already done", o.doneBefore}, {"Done with a warning", o.warned},
	} {
		if len(group.rows) > 0 {
			lines = append(lines, fmt.Sprintf("  %s: %s", group.title, rowList(group.rows)))
		}
	}
	return strings.Join(lines, "\n")
}

func countWords(report jobs.Report) string {
	counts := report.Counts
	parts := []string{fmt.Sprintf("%d of %s done", counts.Done, plural(report.TotalRows, "row"))}
	for _, other := range []struct {
		count int
		what  string
	}{{counts.Failed, "failed"}, {counts.Unknown, "unknown"}, {counts.Skipped, "skipped"}, {report.TotalRows - counts.Ended(), "not run"}} {
		if other.count > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", other.count, other.what))
		}
	}
	return strings.Join(parts, ", ")
}

func tally(report jobs.Report, took time.Duration) string {
	spent := fmt.Sprintf("%.1fs", took.Seconds())
	if took >= time.Minute {
		spent = took.Round(time.Second).String()
	}
	line := fmt.Sprintf("%s, in %s.", countWords(report), spent)
	if took == 0 {
		line = countWords(report) + "."
	}
	if report.Status == store.Stopped {
		return "Stopped: " + line
	}
	return line
}

// rowList gives "row 4" or "rows 4, 7-9".
func rowList(rows []int) string {
	if len(rows) == 1 {
		return fmt.Sprintf("row %d", rows[0])
	}
	rows = slices.Sorted(slices.Values(rows))
	var ranges []string
	for len(rows) > 0 && len(ranges) < maxRanges {
		length := 1
		for length < len(rows) && rows[length] == rows[0]+length {
			length++
		}
		text := fmt.Sprint(rows[0])
		if length > 1 {
			text += fmt.Sprintf("-%d", rows[length-1])
		}
		ranges, rows = append(ranges, text), rows[length:]
	}
	list := "rows " + strings.Join(ranges, ", ")
	if len(rows) > 0 {
		list += fmt.Sprintf(" and %d more", len(rows))
	}
	return list
}
