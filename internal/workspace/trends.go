package workspace

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"rote/internal/fault"
	"rote/internal/store"
	"rote/internal/suite"
)

const (
	// MaxGrouped bounds the failed results of a run, and its blocked ones, that ListCauses looks at.
	MaxGrouped = 1000
	// TrendRuns is how many of the latest runs GetTrends looks at.
	TrendRuns = 30
	// trendTests is the length of its lists of tests.
	trendTests = 10
)

// Cause is what several results of a run have in common. Its words are those of the first of them.
type Cause struct {
	Status suite.Status `json:"status"`
	// Code is empty for results that a person has recorded, whose Message is their note.
	Code    fault.Code `json:"code,omitempty"`
	Message string     `json:"message"`
	// Action is the reusable action in which they all failed, if there is one.
	Action  string   `json:"action,omitempty"`
	Results []Result `json:"results"`
}

// Causes has the commonest first. LeftOut counts the results beyond MaxGrouped.
type Causes struct {
	Causes  []Cause `json:"causes"`
	LeftOut int     `json:"leftOut,omitempty"`
}

// ListCauses groups the failed and the blocked results of a run by their errors, whatever the place in the test.
func (s *Service) ListCauses(ctx context.Context, caller Caller, args RunRef) (Causes, error) {
	return read(ctx, s, caller, Viewer, args.subject(), func(in *scope) (list Causes, _ error) {
		type likeness struct {
			status suite.Status
			code   fault.Code
			gist   string
		}
		at, counts, gist := map[likeness]int{}, in.CountResults(args.RunID), gistMaker()
		for _, status := range []suite.Status{suite.Failed, suite.Blocked} {
			list.LeftOut += max(0, counts[status]-MaxGrouped)
			for _, result := range in.Results(args.RunID, status, store.Window{Limit: MaxGrouped}) {
				cause := in.causeOf(result)
				key := likeness{status, cause.Code, gist(cause.Message)}
				if _, isKnown := at[key]; !isKnown {
					at[key], list.Causes = len(list.Causes), append(list.Causes, cause)
				}
				group := &list.Causes[at[key]]
				if group.Results = append(group.Results, result); group.Action != cause.Action {
					group.Action = ""
				}
			}
		}
		slices.SortStableFunc(list.Causes, func(a, b Cause) int { return cmp.Compare(len(b.Results), len(a.Results)) })
		return list, nil
	})
}

func (in *scope) causeOf(result Result) Cause {
	e, _ := in.Execution(result.ExecutionID)
	if e.Error == nil {
		return Cause{Status: result.Status, Message: result.Note}
	}
	cause := Cause{Status: result.Status, Code: e.Error.Code, Message: e.Error.Message, Action: e.Error.Action}
	// The timeline has the message without its place.
	if at := slices.IndexFunc(e.Timeline, func(m suite.Moment) bool { return m.Place == e.Error.Place && m.Error != "" }); at >= 0 {
		cause.Message = e.Timeline[at].Error
	}
	return cause
}

// gistMaker gives a function that blanks what differs from one try to the next: UUIDs, and words with a digit, such as
// times and references. It keeps a number that may be an HTTP error's status.
func gistMaker() func(message string) string {
	changing := regexp.MustCompile(`(?i)[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|[\pL\d]*\d([.\pL\d]*[\pL\d])?`)
	return func(message string) string {
		return changing.ReplaceAllStringFunc(store.Fold(message), func(word string) string {
			if len(word) == 3 && word >= "400" && word < "600" && strings.Trim(word, "0123456789") == "" {
				return word
			}
			return "#"
		})
	}
}

// TrendsArgs are those of GetTrends.
type TrendsArgs struct {
	ProjectRef
	EnvironmentID string `json:"environmentId,omitempty"`
}

// RunTrend is a run in figures.
type RunTrend struct {
	RunInfo
	store.RunTotals
}

// Flakiness says how steady a test has been.
type Flakiness = store.Flakiness

// Trends tell of the latest runs that have results. Runs has the oldest first, and Slowest is of the last that has executions.
type Trends struct {
	Runs     []RunTrend  `json:"runs"`
	Flakiest []Flakiness `json:"flakiest"`
	Slowest  []Result    `json:"slowest"`
}

// GetTrends looks at one environment, or at all.
func (s *Service) GetTrends(ctx context.Context, caller Caller, args TrendsArgs) (Trends, error) {
	return read(ctx, s, caller, Viewer, args.subject(), func(in *scope) (trends Trends, _ error) {
		if args.EnvironmentID != "" {
			if _, err := in.environment(args.EnvironmentID); err != nil {
				return trends, err
			}
		}
		var ids []string
		for _, run := range in.RunsWithResults(in.projectID, args.EnvironmentID, TrendRuns) {
			trend := RunTrend{RunInfo{run, in.CountResults(run.ID)}, in.RunTotals(run.ID)}
			if ids, trends.Runs = append(ids, run.ID), append(trends.Runs, trend); trends.Slowest == nil && trend.DurationMs > 0 {
				trends.Slowest = in.SlowestResults(run.ID, trendTests)
			}
		}
		slices.Reverse(trends.Runs)
		trends.Flakiest = in.Flakiest(ids, trendTests)
		return trends, nil
	})
}
