// Package browser gets hold of a browser and manages its tabs and downloads. What happens inside a tab is
// the job of package page.
package browser

import (
	"cmp"
	"context"
	"time"

	"rote/internal/bridge"
	"rote/internal/cdp"
	"rote/internal/origin"
)

// Browser is the seam between Rote and a way to reach Chrome. It stands above the protocol, and offers
// sessions of tabs only, because an extension's debugger has no browser-level session.
type Browser interface {
	// Tabs lists the open tabs, oldest first.
	Tabs(ctx context.Context) ([]TabInfo, error)
	// NewTab gives a blank tab.
	NewTab(ctx context.Context) (TabID, error)
	// Attach gives a tab's session.
	Attach(ctx context.Context, id TabID) (*cdp.Session, error)
	// Release lets go of a tab, where being attached shows or keeps others out. Its session's commands fail with
	// the cause from then on, and Attach gives a new one.
	Release(id TabID, cause error)
	// Activate brings a tab to the front of its window, and that window out of the task bar if asked.
	Activate(ctx context.Context, id TabID, focusWindow bool) error
	// CloseTab closes a tab without asking its page, and returns when Listener.TabClosed has been called.
	CloseTab(ctx context.Context, id TabID) error
	// Replace puts a blank tab in the place of one that has crashed, under the same id.
	Replace(ctx context.Context, id TabID) error
	// Info describes the browser.
	Info() Info
	// Done is closed when the browser, or the link to it, has gone.
	Done() <-chan struct{}
	// Close ends a browser that Rote launched, and lets go of any other.
	Close()
}

// TabID names a tab. One process never gives the same id to two tabs.
type TabID int

// TabInfo describes a tab.
type TabInfo struct {
	ID       TabID  `json:"id"`
	WindowID int    `json:"windowId"`
	URL      string `json:"url"`
	Title    string `json:"title"`
	// Front is set for the tab that the user has before them, where that is known.
	Front bool `json:"front"`
}

// Info describes a running browser.
type Info struct {
	// Product is the name and version, such as "Chrome/156.0.8078.159".
	Product string
	// PID is the browser's process, or 0 when Rote did not launch it.
	PID int
	// Notice tells the user that the browser differs from the one they asked for.
	Notice string
}

// Listener hears of changes. Its methods may send commands, but must never wait.
type Listener interface {
	// TabOpened tells of a tab that Rote did not ask for. The opener is 0 if it is not known.
	// Where the browser can, it holds the new page back until
	// the commands that were sent to the session have run.
	TabOpened(id, opener TabID, session *cdp.Session)
	TabClosed(id TabID)
	// DownloadBegan tells of a download in a frame, which may be in a tab that Rote does not drive.
	DownloadBegan(frameID string, download *Download)
}

// LossListener is a Listener that also hears when a tab's session ends though the tab stays open, which happens
// only through the extension.
type LossListener interface {
	TabLost(id TabID, cause error)
}

// Download is a file that a page is saving.
type Download struct {
	// Name is the file name that the page suggested.
	Name string
	// Opener is set for the download of a new tab that was gone before it could be followed.
	Opener TabID
	// Done is closed when the download has ended, one way or the other.
	Done chan struct{}
	// Path is where the browser left the whole file, or empty if it failed. It may be read after Done.
	Path string
}

// Options say which browser to use.
type Options struct {
	// Home holds the kept profiles and the downloads.
	Home string
	// Extension leads to the user's own Chrome. When it is set, none is launched.
	Extension *bridge.Link
	// Idle is how long a tab in that browser may go unused before Rote lets go of it; by default DefaultIdle.
	Idle time.Duration
	// Silence is how long the browser may answer nothing at all before it is taken for gone; by default DefaultSilence.
	Silence time.Duration
	// CDP is the address of a running browser. When it is set, none is launched.
	CDP string
	// Path is the program to launch; by default the one that Find gives.
	Path     string
	Headless bool
	Args     []string
	// Profile names a kept profile. Isolated takes a throwaway one instead.
	Profile  string
	Isolated bool
	// ForContexts is set for a browser that will only run tests, each in a context of its own.
	ForContexts bool
	// Allow holds the origins that may be reached.
	Allow *origin.List
}

// DefaultIdle is long enough for an agent to think between two calls.
const DefaultIdle = 2 * time.Minute

// DefaultSilence is far more than a busy browser needs for a question that no page has a part in.
const DefaultSilence = 20 * time.Second

func (o Options) silence() time.Duration { return cmp.Or(o.Silence, DefaultSilence) }

// Launches reports whether Rote starts the browser itself.
func (o Options) Launches() bool { return o.CDP == "" && o.Extension == nil }

// Open launches a browser, attaches to one, or waits for the extension.
func Open(ctx context.Context, options Options, listener Listener) (Browser, error) {
	if options.Extension != nil {
		return relay(ctx, options, listener)
	}
	if options.CDP != "" {
		return attach(ctx, options, listener)
	}
	return launch(ctx, options, listener)
}
