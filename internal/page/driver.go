// Package page drives what is inside a browser's tabs: it finds elements across frames, checks them, and acts on
// them with real input.
//
// A Driver owns the browser. A Tab follows one tab's events. A Page is one user's place in the browser, and has
// the methods that steps and tools call.
package page

import (
	"context"
	"maps"
	"slices"
	"sync"

	"rote/internal/bridge"
	"rote/internal/browser"
	"rote/internal/fault"
)

// TabID names a tab.
type TabID = browser.TabID

// Driver starts the browser when it is first needed, and again after it has gone.
type Driver struct {
	options browser.Options
	// opening is held while a browser starts. It is a channel so that waiting for it can be cancelled.
	opening chan struct{}
	moving  sync.WaitGroup
	// sweeping is the search for idle tabs, which ends with its browser.
	sweeping sync.WaitGroup
	secrets  secrets
	// isolated is set for a driver that Isolate has made.
	isolated bool

	mu      sync.Mutex
	browser browser.Browser
	closed  bool
	tabs    map[TabID]*Tab
	active  *Tab
	// past holds the tabs of an isolated driver, closed ones too.
	past []*Tab
	// standIn launches a browser for Isolate, where the extension's can give no context.
	standIn *Driver
}

// NewDriver starts nothing yet.
func NewDriver(options browser.Options) *Driver {
	return &Driver{options: options, opening: make(chan struct{}, 1), tabs: map[TabID]*Tab{}}
}

// Running gives the browser if one is running, and nil otherwise.
func (d *Driver) Running() browser.Browser {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.browser == nil || isClosed(d.browser.Done()) {
		return nil
	}
	return d.browser
}

// Browser gives a running browser.
func (d *Driver) Browser(ctx context.Context) (browser.Browser, error) {
	if b := d.Running(); b != nil {
		return b, nil
	}
	if d.isolated {
		return nil, browser.Gone()
	}
	select {
	case d.opening <- struct{}{}:
		defer func() { <-d.opening }()
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	if b := d.Running(); b != nil {
		return b, nil
	}
	if closed := d.letGo(); closed {
		return nil, fault.New(fault.Cancelled, "Rote is shutting down")
	}
	b, err := browser.Open(ctx, d.options, (*listener)(d))
	if err != nil {
		return nil, err
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.browser = b
	if d.options.Extension != nil {
		d.sweeping.Go(func() { d.sweep(b) })
	}
	return b, nil
}

// Probe names the browser that would be used, or says why there is none. It launches nothing.
func (d *Driver) Probe(ctx context.Context) (string, error) {
	if d.Running() == nil && d.options.Launches() {
		return browser.Probe(ctx, d.options.Path)
	}
	b, err := d.Browser(ctx)
	if err != nil {
		return "", err
	}
	if d.options.Extension != nil {
		// An open socket does not show that anything is behind it.
		ctx, cancel := context.WithTimeoutCause(ctx, minPatience, fault.New(fault.Disconnected,
			"the extension is linked, but does not answer. See whether Chrome hangs, or reload the extension"))
		defer cancel()
		if _, err := b.Tabs(ctx); err != nil {
			return "", err
		}
	}
	return b.Info().Product, nil
}

// Extension gives the link to the extension, if that is how the browser is reached.
func (d *Driver) Extension() *bridge.Link { return d.options.Extension }

// Notice says how the running browser differs from the one that was asked for, if it does.
func (d *Driver) Notice() string {
	if b := d.Running(); b != nil {
		return b.Info().Notice
	}
	return ""
}

// letGo ends the browser and forgets its tabs. It reports whether the driver has been closed.
func (d *Driver) letGo() bool {
	d.mu.Lock()
	old, closed := d.browser, d.closed
	// The user's tabs outlast a link, and a call that was meant for the active one must not go to another.
	if d.browser = nil; d.options.Extension == nil {
		d.active, d.tabs = nil, map[TabID]*Tab{}
	}
	d.mu.Unlock()
	if old != nil {
		old.Close()
		d.moving.Wait()
		d.sweeping.Wait()
	}
	return closed
}

// Close ends a browser that was launched, and lets go of any other.
func (d *Driver) Close() {
	d.opening <- struct{}{}
	defer func() { <-d.opening }()
	d.mu.Lock()
	d.closed = true
	standIn := d.standIn
	d.mu.Unlock()
	if d.letGo(); standIn != nil {
		standIn.Close()
	}
}

// NewTab opens a blank tab and makes it the active one.
func (d *Driver) NewTab(ctx context.Context) (*Tab, error) {
	b, err := d.Browser(ctx)
	if err != nil {
		return nil, err
	}
	id, err := b.NewTab(ctx)
	if err != nil {
		return nil, err
	}
	tab, err := d.follow(ctx, b, id, true)
	if err == nil {
		d.setActive(tab)
	}
	return tab, err
}

// Tab gives the tab with that id, or the active one for 0.
func (d *Driver) Tab(ctx context.Context, id TabID) (*Tab, error) {
	b, err := d.Browser(ctx)
	if err != nil {
		return nil, err
	}
	if id != 0 {
		return d.follow(ctx, b, id, false)
	}
	if d.options.Extension != nil {
		return d.usersTab(ctx, b)
	}
	if tab := d.activeTab(); tab != nil {
		return tab, nil
	}
	if b.Info().PID != 0 && len(d.followed()) == 0 {
		return d.NewTab(ctx)
	}
	open, err := b.Tabs(ctx)
	if err != nil {
		return nil, err
	}
	for _, info := range slices.Backward(open) {
		if tab, err := d.follow(ctx, b, info.ID, false); err == nil && tab.failure() == nil {
			d.setActive(tab)
			return tab, nil
		}
	}
	return d.NewTab(ctx)
}

// activeTab gives the tab that was last opened or used or, when that has gone, the tab that it came from.
func (d *Driver) activeTab() *Tab {
	d.mu.Lock()
	defer d.mu.Unlock()
	for tab := d.active; tab != nil; tab = tab.opener {
		// A tab that has crashed or lapsed stays the active one, or a click that was meant for it would go to another.
		if tab.failure() == nil || ((tab.hasCrashed() || tab.hasLapsed()) && d.tabs[tab.ID] == tab) {
			return tab
		}
	}
	return nil
}

func (d *Driver) setActive(tab *Tab) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.active = tab
}

func (d *Driver) follow(ctx context.Context, b browser.Browser, id TabID, own bool) (*Tab, error) {
	d.mu.Lock()
	known := d.tabs[id]
	if known != nil {
		// Under the driver's lock, so that it is not taken for idle just as it is handed out.
		known.touch()
	}
	d.mu.Unlock()
	if known != nil && known.browser == b && !known.hasLapsed() {
		return known, nil
	}
	session, err := b.Attach(ctx, id)
	if err != nil {
		return nil, err
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if old := d.tabs[id]; old == nil || old.session != session {
		d.succeed(old, newTab(&Tab{ID: id, browser: b, session: session, own: own, allow: d.options.Allow, secrets: &d.secrets, isolated: d.isolated}, old))
		d.remember(d.tabs[id])
	}
	return d.tabs[id], nil
}

// followed lists the tabs whose events are followed, oldest first.
func (d *Driver) followed() []*Tab {
	d.mu.Lock()
	defer d.mu.Unlock()
	return slices.SortedFunc(maps.Values(d.tabs), func(a, b *Tab) int { return int(a.ID - b.ID) })
}

func isClosed(done <-chan struct{}) bool {
	select {
	case <-done:
		return true
	default:
		return false
	}
}
