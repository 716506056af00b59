// Package panel answers the extension's side panel. ts/extension/panel/api.ts has the same methods and shapes.
//
// It is a door for a person: its answers may approve a risky repair. Only the extension's own pages can reach it, and
// no tool or step works in those.
package panel

import (
	"context"
	"encoding/json"
	"slices"
	"sync"
	"time"

	"rote/internal/bridge"
	"rote/internal/fault"
	"rote/internal/jobs"
	"rote/internal/page"
)

// Idle is how soon the panel's driver lets go of a tab. No agent is thinking about its next call there.
const Idle = 3 * time.Second

// Engine is a driver with the service that runs macros on it.
type Engine struct {
	Driver *page.Driver
	Jobs   *jobs.Service
}

// Panel is one process's side of the side panel.
type Panel struct {
	home string
	// chrome runs and records what the panel starts, in the user's Chrome. It has an active tab of its own, so that
	// the panel never moves an agent's. host is the process's own engine, whose questions the panel can show too.
	chrome, host Engine
	life         context.Context
	end          context.CancelFunc
	running      sync.WaitGroup
	recorder     recorder

	mu sync.Mutex
	// ended holds the listed runs that have ended, which do not change.
	ended map[endedRun]run
	// erase takes the latest highlight away, or ends the latest pick.
	erase context.CancelFunc
}

// New has a link, which has not been started, answer the panel. chrome's driver goes through that link.
func New(home string, link *bridge.Link, chrome, host Engine) *Panel {
	p := &Panel{home: home, chrome: chrome, host: host, erase: func() {}}
	p.life, p.end = context.WithCancel(context.Background())
	handle(link, "presence", p.presence)
	handle(link, "macros", p.macros)
	handle(link, "macro", p.macro)
	handle(link, "inspect", p.inspect)
	handle(link, "start", p.start)
	handle(link, "resume", p.resume)
	handle(link, "results", p.results)
	handle(link, "runs", p.runs)
	handle(link, "rows", p.rows)
	handle(link, "stop", p.stop)
	handle(link, "stopAll", p.stopAll)
	handle(link, "answer", p.answer)
	handle(link, "show", p.show)
	handle(link, "pick", p.pick)
	handle(link, "erase", p.eraseNow)
	handle(link, "record", p.record)
	return p
}

type none struct{}

func handle[P, R any](link *bridge.Link, method string, answer func(context.Context, P) (R, error)) {
	link.Handle(method, func(ctx context.Context, raw json.RawMessage) (any, error) {
		var params P
		if err := json.Unmarshal(raw, &params); err != nil {
			return nil, fault.New(fault.InvalidArgument, "the side panel's request %s cannot be read: %v", method, err)
		}
		return answer(ctx, params)
	})
}

// presence is what only this process knows.
type presence struct {
	Runs      []string   `json:"runs,omitempty"`
	Recording *recording `json:"recording,omitempty"`
}

func (p *Panel) presence(context.Context, none) (presence, error) {
	return presence{slices.Concat(p.chrome.Jobs.Owned(), p.host.Jobs.Owned()), p.recorder.view()}, nil
}

// IsBusy reports whether a run or a recording that the panel has started is still going on.
func (p *Panel) IsBusy() bool { return len(p.chrome.Jobs.Owned()) > 0 || p.recorder.isOn() }

// Close saves a recording that is going on. It is called before the engines are closed.
func (p *Panel) Close() {
	// The recorder's lock keeps a recording from beginning after this.
	p.recorder.mu.Lock()
	p.end()
	p.recorder.mu.Unlock()
	p.running.Wait()
}
