package mcpserver

import (
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"rote/internal/jobs"
	"rote/internal/macro"
)

type runMacroArgs struct {
	macroID
	Mode          jobs.Mode       `json:"mode" enum:"once rows" about:"By default rows when there is data. once takes the first row."`
	Data          json.RawMessage `json:"data" shape:"data" about:"Rows to use instead of the macro's own: a data source, or a list of objects."`
	Vars          json.RawMessage `json:"vars" shape:"object" about:"Variables for this run. No result shows them."`
	Parallel      int             `json:"parallel" range:"1 16" about:"Rows to run side by side, each in a tab of its own."`
	OnError       jobs.OnError    `json:"onError" enum:"ask skipRow stop" about:"What to do when a step cannot go on; by default ask."`
	MaxFailures   int             `json:"maxFailures" range:"1 1000000" about:"Halt after so many failed rows in a row."`
	Rows          json.RawMessage `json:"rows" shape:"rows" about:"Only these rows, such as 10-20 or 3,7,50-."`
	RowsPerMinute float64         `json:"rowsPerMinute" range:"0.01 60000"`
	DryRun        bool            `json:"dryRun" about:"Fill the first row, and stop before it would submit."`
	Resume        bool            `json:"resume" about:"Go on with the macro's interrupted run. Needs no data."`
	RetryRows     json.RawMessage `json:"retryRows" shape:"rows" about:"With resume, run these again: numbers, failed or unknown. An unknown row may then be sent twice."`
	RunID         string          `json:"runId" about:"The run to resume; by default the latest."`
	Out           string          `json:"out" about:"A name for a results file: .xlsx, .csv or .jsonl."`
	patience
}

func runMacro(c *call, args runMacroArgs) (any, error) {
	request := jobs.Request{
		Mode: args.Mode, Parallel: args.Parallel, OnError: args.OnError, MaxFailures: args.MaxFailures, IsDry: args.DryRun,
		Resume: args.Resume, RunID: args.RunID, OutName: args.Out,
	}
	if args.RowsPerMinute > 0 {
		request.Interval = time.Duration(float64(time.Minute) / args.RowsPerMinute)
	}
	var err error
	if request.Macro, err = c.Jobs.Macro(c.ctx, args.ID, 0); err != nil {
		return nil, err
	}
	if request.Data, err = macro.ParseData(args.Data); err != nil {
		return nil, err
	}
	if request.Vars, err = macro.ParseVars(args.Vars); err != nil {
		return nil, err
	}
	// Either reading of [2, 5] would send rows that the other leaves out.
	var pair []int
	if json.Unmarshal(args.Rows, &pair) == nil && len(pair) == 2 && pair[1] > pair[0]+1 {
		return nil, invalid(`rows: write "%d-%d" for the range, or "%[1]d,%[2]d" for the two rows`, pair[0], pair[1])
	}
	if request.Only, err = selection("rows", args.Rows, jobs.ParseRange); err != nil {
		return nil, err
	}
	if request.Retry, err = selection("retryRows", args.RetryRows, jobs.ParseRetry); err != nil {
		return nil, err
	}
	return c.start(request, args.limit())
}

// selection reads rows that are given as text, as a number, as {from, to}, or as a list of those.
func selection[T any](name string, raw json.RawMessage, parse func(string) (T, error)) (rows T, err error) {
	var items []json.RawMessage
	if len(raw) > 0 && json.Unmarshal(raw, &items) != nil {
		items = []json.RawMessage{raw}
	}
	if len(items) == 0 {
		if name == "rows" && items != nil {
			err = invalid("rows is an empty list; leave it out to run every row")
		}
		return rows, err
	}
	parts := make([]string, len(items))
	for at, item := range items {
		span := struct{ From, To json.Number }{From: "1"}
		decoder := json.NewDecoder(strings.NewReader(string(item)))
		decoder.DisallowUnknownFields()
		if decoder.Decode(&span) == nil {
			parts[at] = fmt.Sprintf("%s-%s", span.From, span.To)
		} else if json.Unmarshal(item, &parts[at]) != nil {
			parts[at] = string(item)
		}
	}
	if rows, err = parse(strings.Join(parts, ",")); err != nil {
		err = fmt.Errorf("%s: %w", name, err)
	}
	return rows, err
}
