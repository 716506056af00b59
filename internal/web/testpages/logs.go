package testpages

import (
	"encoding/json"
	"io"
	"net/http"
	"sort"

	"rote/internal/fault"
	"rote/internal/web/ui"
	"rote/internal/workspace"
)

const (
	// maxLogBytes and maxLogEntries bound what the viewer shows of a log. The executor writes no more entries than that.
	maxLogBytes   = 16 << 20
	maxLogEntries = 2000
	shownText     = 2000
)

// consoleEntry is what the viewer reads of an entry of console.json.
type consoleEntry struct {
	Level, Source, Text, Stack string
	Timestamp                  int64
}

func (e consoleEntry) tone() ui.Tone { return ui.ToneOf(e.Level) }

func (e consoleEntry) isTrouble() bool { return e.tone() == ui.Bad || e.tone() == ui.Warn }

// request is what the viewer reads of an entry of network.json.
type request struct {
	Method, URL, Type, Error string
	Status                   int
	Timestamp, TimeMs        int64
	Pending                  bool
}

func (r request) isTrouble() bool { return r.Error != "" || r.Status >= http.StatusBadRequest }

func (r request) outcome() string {
	switch {
	case r.Error != "":
		return r.Error
	case r.Status == 0:
		return "no answer"
	default:
		return itoa(r.Status)
	}
}

type entry interface{ isTrouble() bool }

// log has entries, or says why it has none.
type log[T entry] struct {
	entries []T
	problem string
}

func (l log[T]) troubles() (n int) {
	for _, e := range l.entries {
		if e.isTrouble() {
			n++
		}
	}
	return n
}

// readLog never fails, since the rest of an execution is worth seeing without its logs.
func readLog[T entry](p pages, r *ui.Request, v viewer, kind string) (l log[T]) {
	artifact, exists := v.artifact(kind)
	if !exists {
		return log[T]{problem: "This execution kept no " + kind + " log."}
	}
	file, err := p.Workspace.OpenArtifact(r.Context(), r.Caller, workspace.ArtifactRef{ExecutionID: v.whole.ID, Name: artifact.Name, Try: v.try})
	switch {
	case fault.Is(err, fault.NotFound):
		return log[T]{problem: "The log is gone: deleted, or past its retention."}
	case err != nil:
		return log[T]{problem: "The log cannot be fetched just now. Reload the page."}
	}
	defer file.Close()
	decoder := json.NewDecoder(io.LimitReader(file, maxLogBytes))
	for _, err = decoder.Token(); err == nil && decoder.More() && len(l.entries) < maxLogEntries; {
		var e T
		if err = decoder.Decode(&e); err == nil {
			l.entries = append(l.entries, e)
		}
	}
	if err != nil || decoder.More() {
		l.problem = "The log is too long, or broken, to be shown whole. Download it under Files."
	}
	return l
}

func (v viewer) since(timestamp int64) int64 { return max(0, timestamp-v.StartedAt.UnixMilli()) }

// momentAt gives the number, from 1, of the last command that had begun at a time.
func (v viewer) momentAt(timestamp int64) string {
	return itoa(max(1, sort.Search(len(v.Timeline), func(i int) bool { return v.Timeline[i].AtMs > v.since(timestamp) })))
}
