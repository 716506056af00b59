package page

import (
	"context"
	"slices"

	"rote/internal/browser"
	"rote/internal/fault"
	"rote/internal/snip"
	"rote/internal/vault"
)

// maxPastTabs bounds the tabs whose logs an isolated driver keeps.
const maxPastTabs = 50

// Isolation says what an isolated driver has of its own.
type Isolation struct {
	// Dir gets a folder "downloads" for the files that pages save by themselves. By default it is Rote's home.
	Dir string
	// Secrets are all that can be typed. The saved secrets of the home cannot.
	Secrets *vault.Loan
}

// Isolate gives a driver of a new browser context, with empty cookies and storage and no tab yet. Its tabs are unknown
// to this driver, and Close disposes of them. It starts no other browser when this one has gone.
func (d *Driver) Isolate(ctx context.Context, how Isolation) (*Driver, error) {
	host, err := d.host()
	if err != nil {
		return nil, err
	}
	b, err := host.Browser(ctx)
	if err != nil {
		return nil, err
	}
	own := NewDriver(host.options)
	if own.isolated = true; how.Dir != "" {
		own.options.Home = how.Dir
	}
	if own.secrets.loan = how.Secrets; how.Secrets == nil {
		own.secrets.loan = vault.Lend(nil, nil)
	}
	own.secrets.vault.Store(own.secrets.loan.Vault)
	inner, err := b.(browser.Isolator).Isolate(ctx, (*listener)(own))
	if err != nil {
		return nil, err
	}
	own.mu.Lock()
	defer own.mu.Unlock()
	own.browser = inner
	return own, nil
}

// host gives the driver whose browser has the contexts. An extension's debugger can make none.
func (d *Driver) host() (*Driver, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	switch {
	case d.closed:
		return nil, fault.New(fault.Cancelled, "Rote is shutting down")
	case d.options.Extension == nil:
		return d, nil
	case d.standIn == nil:
		options := d.options
		options.Extension, options.CDP, options.Isolated, options.Headless, options.ForContexts = nil, "", true, true, true
		d.standIn = NewDriver(options)
	}
	return d.standIn, nil
}

// remember is called with the driver's lock held.
func (d *Driver) remember(t *Tab) {
	if d.isolated && len(d.past) < maxPastTabs {
		d.past = append(d.past, t)
	}
}

func (l *listener) HasFrame(id string) bool {
	return slices.ContainsFunc((*Driver)(l).followed(), func(t *Tab) bool {
		return read(t, func() bool { return t.frames[frameID(id)] != nil })
	})
}

// Logs gives what the tabs of an isolated driver have logged and asked for, oldest first, and how much is forgotten.
func (d *Driver) Logs(ctx context.Context) (entries []ConsoleEntry, requests []Request, evicted int) {
	tabs := d.followed()
	d.mu.Lock()
	for _, t := range d.past {
		if !slices.Contains(tabs, t) {
			tabs = append(tabs, t)
		}
	}
	d.mu.Unlock()
	entries, requests = []ConsoleEntry{}, []Request{}
	heard := map[TabID]bool{}
	for _, t := range tabs {
		// The tab in the place of a crashed one has taken over its console.
		if !heard[t.ID] {
			logged, state := t.Console(ctx, ConsoleFilter{})
			entries, evicted, heard[t.ID] = append(entries, logged...), evicted+state.Evicted, true
		}
		made, forgotten := t.Requests(ctx)
		requests, evicted = append(requests, made...), evicted+forgotten
	}
	slices.SortStableFunc(entries, func(a, b ConsoleEntry) int { return int(a.Timestamp - b.Timestamp) })
	slices.SortStableFunc(requests, func(a, b Request) int { return int(a.Timestamp - b.Timestamp) })
	return entries, requests, evicted
}

// URL gives the address of the current tab with its credentials masked, without asking the page. It is empty for a blank one.
func (p *Page) URL() string {
	t := p.tab
	return read(t, func() string {
		if t.main == nil || t.main.url == blankURL || len(t.main.url) < 2 {
			return ""
		}
		return snip.To(t.secrets.hideURL(t.main.url), 300)
	})
}
