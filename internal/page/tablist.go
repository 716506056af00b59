package page

import (
	"context"
	"errors"
	"time"

	"rote/internal/fault"
)

// TabState describes a tab, without asking its page.
type TabState struct {
	Location
	WindowID int  `json:"windowId"`
	Active   bool `json:"active"`
	// Front marks the tab that the user has before them, in their own Chrome.
	Front   bool    `json:"front,omitempty"`
	Dialog  *Dialog `json:"dialog,omitempty"`
	Crashed bool    `json:"crashed,omitempty"`
}

// Tabs lists the open tabs, oldest first.
func (d *Driver) Tabs(ctx context.Context) ([]TabState, error) {
	active, err := d.glance(ctx, 0)
	if err != nil {
		return nil, err
	}
	open, err := active.browser.Tabs(ctx)
	states := make([]TabState, len(open))
	d.mu.Lock()
	followed := make([]*Tab, len(open))
	for i, info := range open {
		followed[i] = d.tabs[info.ID]
	}
	d.mu.Unlock()
	for i, info := range open {
		states[i] = TabState{Location: active.located(Location{URL: info.URL, Title: info.Title}), WindowID: info.WindowID, Active: info.ID == active.ID, Front: info.Front}
		states[i].TabID = info.ID
		if tab := followed[i]; tab != nil {
			states[i].Dialog, states[i].Crashed = tab.openDialog(), tab.hasCrashed()
		}
	}
	return states, err
}

// State describes the page's tab.
func (p *Page) State(ctx context.Context) (TabState, error) {
	t := p.tab
	// The browser learns of a new title a moment after the page has it.
	top := read(t, func() *world {
		if t.main == nil || t.dialog != nil || t.main.isNavigating() {
			return nil
		}
		return t.main.world
	})
	var about invocation
	if top != nil {
		about = top.send("about")
	}
	states, err := p.driver.Tabs(ctx)
	for _, state := range states {
		if state.TabID != t.ID {
			continue
		}
		if top != nil && t.failure() == nil {
			o := p.begin(ctx, 0)
			if answered, _ := o.wait(about.Done(), framePatience); answered {
				if where, err := resultOf[Location](o, about); err == nil && isWeb(where.URL) {
					state.Location = t.located(where)
				}
			}
		}
		return state, nil
	}
	if err == nil {
		err = fault.New(fault.TabNotFound, "tab %d has closed", t.ID)
	}
	return TabState{}, err
}

// Activate makes the page's tab the active one, and brings it to the front of its window.
func (p *Page) Activate(ctx context.Context, focusWindow bool) error {
	err := p.tab.browser.Activate(ctx, p.tab.ID, focusWindow)
	if err == nil {
		p.driver.setActive(p.tab)
	}
	return err
}

// TakeTurn waits for the tab's other calls that act, and keeps them and any run out until release.
func (p *Page) TakeTurn(ctx context.Context) (release func(), err error) {
	t := p.tab
	select {
	case t.turn <- struct{}{}:
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	if !p.take(t, true) {
		<-t.turn
		return nil, fault.New(fault.Conflict, "a run is using tab %d; wait for it or stop it, or work in another tab", t.ID)
	}
	return func() {
		p.Release()
		<-t.turn
	}, nil
}

func (t *Tab) isHeldByRun() bool {
	for holder := range t.holders {
		if !holder.pinned {
			return true
		}
	}
	return false
}

// Go runs a navigation in turn with other actions. A dialog that holds it up is no error, as State tells of it.
func (p *Page) Go(ctx context.Context, navigate func() error) error {
	release, err := p.TakeTurn(ctx)
	if err != nil {
		return err
	}
	defer release()
	t := p.tab
	hadDialog := t.openDialog() != nil
	err = navigate()
	t.update(func() { t.movesSeen = t.moves })
	if fault.Is(err, fault.DialogOpen) && !hadDialog {
		return nil
	}
	return err
}

// Open shows an address in a new tab, which becomes the active one. If the page cannot be had, the tab is closed.
func (d *Driver) Open(ctx context.Context, address string, timeout time.Duration) (*Page, error) {
	if _, err := d.CheckURL(address); err != nil {
		return nil, err
	}
	before := d.activeTab()
	tab, err := d.NewTab(ctx)
	if err != nil {
		return nil, err
	}
	p := d.pin(tab)
	err = p.Go(ctx, func() error { return p.Navigate(ctx, address, timeout) })
	if err != nil && !fault.Is(err, fault.Timeout) && before != nil {
		p.Discard(context.WithoutCancel(ctx))
		d.setActive(before)
	}
	return p, err
}

// Close closes the page's tab, whatever it shows.
func (p *Page) Close(ctx context.Context) error {
	t := p.tab
	if read(t, t.isHeldByRun) {
		return fault.New(fault.Conflict, "a run is using tab %d; stop it first", t.ID)
	}
	if t.failure() == nil && t.openDialog() == nil {
		if err := p.begin(ctx, 0).awaitWrites(); errors.Is(err, context.Canceled) {
			return err
		}
	}
	return p.closeTab(ctx)
}
