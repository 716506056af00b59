package jobs

import (
	"time"

	"rote/internal/macro"
	"rote/internal/page"
	"rote/internal/player"
	"rote/internal/sheet"
)

// MaxParallel bounds the rows that run side by side.
const MaxParallel = 16

// Mode says how often a macro runs.
type Mode string

const (
	// Once runs it one time, with the first row if there is data.
	Once Mode = "once"
	// EachRow runs it for every row.
	EachRow Mode = "rows"
)

// OnError says what a run does about a step that it could ask about.
type OnError string

const (
	// Ask waits for an answer.
	Ask OnError = "ask"
	// SkipRow fails the row and goes on with the next.
	SkipRow OnError = "skipRow"
	// StopRun ends the run at the first row that fails, for whatever reason.
	StopRun OnError = "stop"
)

// Request asks for a run. In a resumed run, what it leaves out is as it was.
type Request struct {
	// Macro has no ID if it was never saved.
	Macro Saved
	// Data replaces the macro's own. So do Rows, which the caller has opened and Start closes.
	Data *macro.DataSource
	Rows sheet.Rows
	// IsUsersFile is set when the user named Data's file, which may then lie anywhere.
	IsUsersFile bool
	// Key names the column that tells rows apart, in the place of the data source's.
	Key string
	// Chosen gives variables other columns than those of their names.
	Chosen map[string]string
	// Vars override the macro's variables, and a row's columns override both.
	Vars macro.Vars
	// Mode defaults to EachRow when there is data.
	Mode     Mode
	Only     Range
	Parallel int
	OnError  OnError
	// MaxFailures halts the run after so many rows in a row that are failed or unknown. 0 is no limit.
	MaxFailures int
	// Interval is the least time between the beginnings of two rows.
	Interval time.Duration
	// IsDry fills the first row that would be sent, and stops before it submits.
	IsDry bool

	// Resume goes on with the run RunID, or else with the macro's latest. Retry implies it, unless data with a key is given.
	Resume bool
	RunID  string
	Retry  Retry
	// IsWary refuses a new run that would send what an earlier one has.
	IsWary bool

	// Out is the path of a results file. OutName is instead its name in the run's own folder.
	Out, OutName string
	// Trigger says what has set the run off, if no one asked for it.
	Trigger string
	// Tab is where a macro that opens no page works, in the place of the active tab.
	Tab page.TabID
	// Unattended is set when no one can answer even a pause or a prompt. The run then ends at one.
	Unattended bool
	// Live is set for steps that an agent runs once. The page stays open after them, and they go into the journal.
	Live bool
	// OnRow hears of each row that has ended, one at a time.
	OnRow func(player.Result)

	// order is set for a request that a person has made on a page.
	order *order
}

func (request *Request) closeRows() {
	if request.Rows != nil {
		_ = request.Rows.Close()
		request.Rows = nil
	}
}

// spec is what a stored run keeps of its request.
type spec struct {
	// Seal opens the run's copy of its rows and variables, and Digest tells its rows from others.
	Seal    []byte   `json:"seal,omitempty"`
	Digest  string   `json:"digest,omitempty"`
	Columns []string `json:"columns,omitempty"`
	// Path is that of the data file, which no results may replace.
	Path    string `json:"path,omitempty"`
	HasVars bool   `json:"hasVars,omitempty"`
	// Chosen is as in Request, and Upload says how an uploaded file was read.
	Chosen map[string]string `json:"chosen,omitempty"`
	Upload *Reading          `json:"upload,omitempty"`

	Key         string        `json:"key,omitempty"`
	Only        Range         `json:"only,omitempty"`
	Parallel    int           `json:"parallel,omitempty"`
	OnError     OnError       `json:"onError,omitempty"`
	MaxFailures int           `json:"maxFailures,omitempty"`
	Interval    time.Duration `json:"interval,omitempty"`
	IsDry       bool          `json:"isDry,omitempty"`
	Out         string        `json:"out,omitempty"`
	Trigger     string        `json:"trigger,omitempty"`
}
