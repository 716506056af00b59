package bridge

import (
	"context"
	"encoding/json"
)

// maxUnreadVisits bounds the visits that wait for one reader. Later ones are dropped.
const maxUnreadVisits = 256

// The notices about visits. ts/extension/link.ts has the same.
const (
	wantVisits = "visits"
	visited    = "visited"
)

// Visit is an http or https page that has finished loading in a tab of the user's Chrome.
type Visit struct {
	Tab int    `json:"tab"`
	URL string `json:"url"`
	// Driven is set when a Rote process was attached to the tab, so that the visit may be its own doing.
	Driven bool `json:"driven"`
}

// Visits tells of the pages that load until ctx ends or the link is closed, and then closes the channel. It outlasts
// any one socket. The extension sends visits only to a process that has a reader, and attaches to no tab for them.
func (l *Link) Visits(ctx context.Context) <-chan Visit {
	visits := make(chan Visit, maxUnreadVisits)
	ctx, cancel := context.WithCancel(ctx)
	unhook := context.AfterFunc(l.life, cancel)
	l.update(func() { l.readers[visits] = true })
	l.tellInterest()
	context.AfterFunc(ctx, func() {
		unhook()
		l.update(func() { delete(l.readers, visits) })
		l.tellInterest()
		close(visits)
	})
	return visits
}

// tellInterest lets the extension know whether anyone reads visits.
func (l *Link) tellInterest() {
	l.telling.Lock()
	defer l.telling.Unlock()
	l.mu.Lock()
	isWanted := len(l.readers) > 0
	l.mu.Unlock()
	// The next socket is told anew.
	_ = l.Notify(wantVisits, isWanted)
}

func (l *Link) hear(method string, params json.RawMessage) {
	var visit Visit
	if method != visited || json.Unmarshal(params, &visit) != nil {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	for reader := range l.readers {
		select {
		case reader <- visit:
		default:
		}
	}
}
