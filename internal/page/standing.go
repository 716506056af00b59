package page

import (
	"context"
	"errors"
	"sync"
	"time"

	"rote/internal/browser"
	"rote/internal/fault"
	"rote/internal/macro"
)

// This file answers a run's questions about where it stands, between its steps.

// Shows reports whether the page has a visible match now. It does not wait for one, and starts at the top frame.
func (p *Page) Shows(ctx context.Context, target *macro.Target) (shows bool, err error) {
	vigil, entered, tab := p.vigil, p.entered, p.tab
	p.vigil, p.entered = nil, nil
	defer func() {
		if p.vigil = vigil; p.tab == tab {
			p.entered = entered
		}
	}()
	err = p.pursue(ctx, Query{Target: target}, func(o *op) error {
		_, err := o.lookAll(target, want{Kind: wantCount})
		if miss, ok := errors.AsType[*setback](err); ok && miss.isAbsence() {
			return nil
		}
		shows = err == nil
		return err
	})
	return shows, err
}

// Address gives the top page's URL when the requests that are under way have been answered, and its status.
func (p *Page) Address(ctx context.Context) (address string, status int, err error) {
	o := p.begin(ctx, 0)
	if err = o.settle(); err == nil {
		_, err = o.until(o.timeout, func() bool { return o.tab.whyNavigating() == "" })
	}
	p.tab.mu.Lock()
	defer p.tab.mu.Unlock()
	if p.tab.main != nil {
		address = p.tab.main.url
	}
	if isSetback(err) {
		err = nil
	}
	return address, p.tab.traffic.lastStatus, err
}

// Writes counts a tab's requests that may store something, and those of them that were answered with status 401.
type Writes struct {
	Tab              *Tab
	Made, TurnedAway int
}

// Writes has no Tab while the run has more than one.
func (p *Page) Writes() Writes {
	t := p.home
	return read(t, func() Writes {
		if len(p.opened)+len(t.popups) > 0 {
			return Writes{}
		}
		return Writes{t, t.traffic.wrote, t.traffic.turnedAway}
	})
}

// behindPatience is how long a picture may take before its tab is taken to be behind another.
const behindPatience = 500 * time.Millisecond

// Portrait takes a picture of the page. Chrome does not draw a still page behind another tab, so that comes to the front.
func (p *Page) Portrait(ctx context.Context) (Picture, error) {
	defer p.raiseIfBehind(ctx)()
	return p.Screenshot(ctx, Shot{})
}

// raiseIfBehind brings the tab to the front for as long as a picture is awaited.
func (p *Page) raiseIfBehind(ctx context.Context) (done func()) {
	tab, taken := p.tab, make(chan struct{})
	var raising sync.WaitGroup
	raising.Go(func() {
		for {
			select {
			case <-taken:
				return
			case <-time.After(behindPatience):
				// Again and again, as another row may want the front too.
				_ = tab.browser.Activate(ctx, tab.ID, false)
			}
		}
	})
	return func() {
		close(taken)
		raising.Wait()
	}
}

// Gone gives an error if the browser has ended.
func (p *Page) Gone() error {
	if isClosed(p.tab.browser.Done()) {
		return browser.Gone()
	}
	return nil
}

// HoldTab is Hold for a run that is to work in a certain tab.
func (d *Driver) HoldTab(ctx context.Context, id TabID) (*Page, error) {
	tab, err := d.Tab(ctx, id)
	if err != nil {
		return nil, err
	}
	p := &Page{driver: d}
	if !p.take(tab, false) {
		return nil, fault.New(fault.Conflict, "another run is using tab %d; wait for it, or stop it", id)
	}
	return p, nil
}

// ErrProfileInUse says that a run which needs its sign-ins would not have them.
var ErrProfileInUse = fault.New(fault.Conflict, "another Rote process is using the browser profile, so this run would be signed out; "+
	"end that process, or run this in it")

// CheckProfile gives ErrProfileInUse if a browser that was launched now would not get its profile.
func (d *Driver) CheckProfile() error {
	// This driver may hold the profile itself, as its browser starts or after that has died.
	d.opening <- struct{}{}
	defer func() { <-d.opening }()
	if d.Running() != nil || !d.options.Launches() {
		return nil
	}
	if d.letGo(); d.options.ProfileIsTaken() {
		return ErrProfileInUse
	}
	return nil
}

// NeedProfile starts the browser, and refuses one that has a throwaway profile in the place of the one asked for.
func (d *Driver) NeedProfile(ctx context.Context) error {
	if err := d.CheckProfile(); err != nil {
		return err
	}
	wasRunning := d.Running() != nil
	b, err := d.Browser(ctx)
	if err != nil || b.Info().Notice == "" || !d.options.Launches() {
		return err
	}
	if wasRunning {
		return fault.New(fault.Conflict, "this browser has a throwaway profile, as another Rote process had the real one, so this run would be signed out; "+
			"end that process, and start this one again")
	}
	d.Rest()
	return ErrProfileInUse
}

// Rest ends a browser that was launched, so that its profile is free. The next call launches another.
func (d *Driver) Rest() {
	d.opening <- struct{}{}
	defer func() { <-d.opening }()
	if d.options.Launches() {
		d.letGo()
	}
}
