package cli

import (
	"fmt"
	"os"
	"strconv"
	"strings"

	"rote/internal/report"
	"rote/internal/suite"
	"rote/internal/tester"
)

// testLog prints whole lines and no bar, since its usual reader is a CI server's log.
type testLog struct{ count, total int }

func newTestLog(plan *tester.Plan, parallel int, shard tester.Shard) *testLog {
	l := &testLog{}
	for _, task := range plan.Tasks {
		if !task.IsManual {
			l.total++
		}
	}
	for _, warning := range plan.Warnings {
		fmt.Fprintln(os.Stderr, "Warning:", oneLine(warning))
	}
	what := fmt.Sprintf("%s of %q", plural(l.total, "test"), plan.Project)
	if shard.Count > 0 {
		what += ", shard " + shard.String() + ","
	}
	if l.total == 0 {
		l.line(fmt.Sprintf("Shard %s has nothing to execute: there are more shards than automated tests.", shard))
	} else {
		l.line(fmt.Sprintf("Executing %s in %s (%s), %d at a time.", what, plan.Environment.Name, plan.Environment.BaseURL, min(parallel, l.total)))
	}
	fmt.Println()
	return l
}

func (l *testLog) line(text string) { fmt.Println(oneLine(text)) }

// detail marks each line, since a CI server obeys some lines that begin with "::", which a page could have written.
func (l *testLog) detail(text string) {
	const lead = "    | "
	if text = printable(text); isTerminal(os.Stdout) {
		text = wrap(text, max(columns(os.Stdout)-1-len(lead), 20))
	}
	fmt.Println(lead + strings.ReplaceAll(text, "\n", "\n"+lead))
}

func verdictOf(result report.Result) string {
	switch {
	case result.Status == suite.Passed && result.Flaky:
		return "flaky"
	case result.Status == suite.Passed:
		return "passed"
	case result.Status == suite.Skipped:
		return "stopped"
	default:
		return strings.ToUpper(string(result.Status))
	}
}

func (l *testLog) ended(result report.Result) {
	l.count++
	took := report.Elapsed(result.DurationMs)
	if len(result.Earlier) > 0 {
		took += fmt.Sprintf(", try %d", len(result.Earlier)+1)
	}
	l.line(fmt.Sprintf("%*d/%d  %-7s  %s (%s)", len(strconv.Itoa(l.total)), l.count, l.total, verdictOf(result), result.Name(), took))
	shown := result.Execution
	if result.Flaky && len(result.Earlier) > 0 {
		shown = result.Earlier[0]
	}
	for _, problem := range report.Problems(result.Case, shown) {
		l.detail(strings.Join(problem.Lines(), "\n"))
	}
	if picture := report.FirstOf(shown, "failure"); picture != nil {
		l.detail("Screenshot: " + picture.Path)
	}
	for _, repair := range result.Repairs {
		l.detail(report.RepairLine(repair))
	}
	for _, warning := range result.Warnings {
		l.detail("Warning: " + warning)
	}
}

func (l *testLog) summary(batch tester.Batch) {
	kinds := map[string]int{}
	var troubled []string
	for _, result := range batch.Results {
		if result.Status == suite.Skipped {
			kinds[result.Note]++
		} else if result.Status != suite.Passed || result.Flaky {
			troubled = append(troubled, fmt.Sprintf("  %-7s  %s", verdictOf(result), result.Name()))
			if result.File != "" {
				troubled[len(troubled)-1] += "  " + result.File
			}
		}
	}
	counts := batch.Counts()
	tally := fmt.Sprintf("%d passed", counts.Passed)
	if counts.Flaky > 0 {
		tally += fmt.Sprintf(" (%d flaky)", counts.Flaky)
	}
	for _, other := range []struct {
		count int
		what  string
	}{{counts.Failed, "failed"}, {counts.Blocked, "blocked"}, {kinds["interrupted"] + kinds["not run"], "not finished"}, {kinds["manual"], "manual and skipped"}} {
		if other.count > 0 {
			tally += fmt.Sprintf(", %d %s", other.count, other.what)
		}
	}
	if batch.Interrupted {
		tally = "Stopped: " + tally
	}
	if l.count > 0 {
		fmt.Println()
	}
	l.line(fmt.Sprintf("%s, in %s.", tally, report.Elapsed(batch.Duration.Milliseconds())))
	for _, line := range troubled[:min(len(troubled), maxRanges)] {
		l.line(line)
	}
	if extra := len(troubled) - maxRanges; extra > 0 {
		l.line(fmt.Sprintf("  and %d more", extra))
	}
	if counts.Repairs > 0 {
		l.line(fmt.Sprintf("%s proposed; no test has been changed. --no-repair fails such tests.", plural(counts.Repairs, "repair")))
	}
	if batch.RunID != "" {
		l.line("Recorded as the run " + batch.RunID + ".")
	}
}
