package page

import (
	"cmp"
	"context"
	"slices"
	"time"

	"rote/internal/browser"
	"rote/internal/fault"
)

// In the user's own Chrome, Rote is attached only to the tabs that it is using. A tab lapses when it has been idle,
// when its debugger is taken away, and with the link. Its Tab then stands for it until a call needs its page, and
// is replaced by a new one.

func (t *Tab) touch() { t.used.Store(new(time.Now())) }

func (t *Tab) hasLapsed() bool {
	return fault.Is(t.failure(), fault.DebuggerUnavailable, fault.Disconnected)
}

func notAttached(id TabID) error {
	return fault.New(fault.DebuggerUnavailable, "Rote had let go of tab %d, which was not in use; try again", id)
}

// succeed puts a Tab in the place of an old one, which may be nil. It is called under the driver's lock.
func (d *Driver) succeed(old, tab *Tab) {
	if d.tabs[tab.ID] = tab; old != nil && d.active == old {
		d.active = tab
	}
}

// sweep lets go of idle tabs, for as long as the browser is there.
func (d *Driver) sweep(b browser.Browser) {
	idle := cmp.Or(d.options.Idle, browser.DefaultIdle)
	for {
		select {
		case <-b.Done():
			return
		case <-time.After(idle / 8):
		}
		d.mu.Lock()
		for _, t := range d.tabs {
			if t.failure() != nil {
				continue
			}
			if read(t, t.isEngaged) {
				t.touch()
			} else if time.Since(*t.used.Load()) > idle {
				t.end(notAttached(t.ID))
				b.Release(t.ID, notAttached(t.ID))
			}
		}
		d.mu.Unlock()
	}
}

func (t *Tab) isEngaged() bool {
	return len(t.holders) > 0 || t.console.collecting || t.dialog != nil
}

// usersTab gives the active tab of the user's own Chrome, attached.
func (d *Driver) usersTab(ctx context.Context, b browser.Browser) (*Tab, error) {
	tab, err := d.glance(ctx, 0)
	if err == nil {
		tab, err = d.follow(ctx, b, tab.ID, false)
	}
	if err == nil {
		d.mu.Lock()
		defer d.mu.Unlock()
		d.active = cmp.Or(d.active, tab)
	}
	return tab, err
}

// Glance is Page for State, Activate and Close alone. It attaches to nothing, and so serves for any kind of page.
func (d *Driver) Glance(ctx context.Context, id TabID) (*Page, error) {
	tab, err := d.glance(ctx, id)
	if err != nil {
		return nil, err
	}
	return d.pin(tab), nil
}

// glance is Tab, but may give one that has lapsed. Until a tab has been opened, activated or worked in, the active
// one is whichever the user has before them.
func (d *Driver) glance(ctx context.Context, id TabID) (*Tab, error) {
	if d.options.Extension == nil {
		return d.Tab(ctx, id)
	}
	b, err := d.Browser(ctx)
	if err != nil {
		return nil, err
	}
	if tab := d.activeTab(); id == 0 && tab != nil && !tab.hasLapsed() {
		return tab, nil
	}
	before := d.followed()
	open, err := b.Tabs(ctx)
	if err != nil {
		return nil, err
	}
	isOpen := func(id TabID) bool {
		return slices.ContainsFunc(open, func(info browser.TabInfo) bool { return info.ID == id })
	}
	for _, tab := range before {
		// Nothing tells of a tab that closes while it is not attached.
		if tab.hasLapsed() && !isOpen(tab.ID) {
			(*listener)(d).TabClosed(tab.ID)
		}
	}
	if id != 0 && !isOpen(id) {
		return nil, browser.NoTab(id)
	}
	if id = cmp.Or(id, d.activeID(open)); id == 0 {
		return d.NewTab(ctx)
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if old := d.tabs[id]; old == nil || old.browser != b {
		tab := &Tab{ID: id, browser: b, allow: d.options.Allow, secrets: &d.secrets}
		tab.complete(old)
		tab.end(notAttached(id))
		d.succeed(old, tab)
	}
	return d.tabs[id], nil
}

// activeID gives 0 when no tab is open.
func (d *Driver) activeID(open []browser.TabInfo) TabID {
	if tab := d.activeTab(); tab != nil {
		return tab.ID
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	closed := d.active
	d.active = nil
	if closed == nil {
		return frontOf(open)
	}
	// The active tab has closed. The tab that it came from is next, and then any that Rote opened, before the user's own.
	if closed.opener != nil {
		d.active = d.tabs[closed.opener.ID]
	}
	for _, info := range slices.Backward(open) {
		if tab := d.tabs[info.ID]; d.active == nil && tab != nil && tab.own {
			d.active = tab
		}
	}
	if d.active != nil {
		return d.active.ID
	}
	return frontOf(open)
}

func frontOf(open []browser.TabInfo) TabID {
	for _, info := range open {
		if info.Front {
			return info.ID
		}
	}
	return 0
}

// Clear puts a blank page in a tab whose page the extension may not attach to, such as the browser's own.
func (d *Driver) Clear(ctx context.Context, id TabID) error {
	b, err := d.Browser(ctx)
	if err != nil {
		return err
	}
	return b.Replace(ctx, id)
}
