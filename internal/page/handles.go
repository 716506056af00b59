package page

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"rote/internal/fault"
	"rote/internal/macro"
)

// This file lets a run move among its own tabs. It never reaches any other.

func (t *Tab) handle() string { return fmt.Sprint("tab-", t.ID) }

// Handle names the current tab.
func (p *Page) Handle(ctx context.Context) (string, error) {
	err := p.regain(ctx)
	return p.tab.handle(), err
}

// PopupHandle waits for a tab that the page has opened, and names it. The run stays where it is.
func (p *Page) PopupHandle(ctx context.Context, timeout time.Duration) (string, error) {
	popup, err := p.begin(ctx, timeout).nextPopup()
	if err != nil {
		return "", err
	}
	if !slices.Contains(p.tabs(), popup) {
		p.opened = append(p.opened, popup)
		popup.update(func() { popup.holders[p] = false })
	}
	return popup.handle(), nil
}

// openTabs gives the run's tabs and those that they have opened, oldest first.
func (p *Page) openTabs() []*Tab {
	all := p.tabs()
	for i := 0; i < len(all); i++ {
		for _, popup := range read(all[i], func() []*Tab { return slices.Clone(all[i].popups) }) {
			if !slices.Contains(all, popup) {
				all = append(all, popup)
			}
		}
	}
	all = slices.DeleteFunc(all, func(t *Tab) bool { return t.failure() != nil })
	slices.SortFunc(all, func(a, b *Tab) int { return int(a.ID - b.ID) })
	return slices.Compact(all)
}

// SwitchTab goes on in the first tab that is as macro.ParseWhich says, and waits for there to be one.
func (p *Page) SwitchTab(ctx context.Context, which macro.Assertion, timeout time.Duration) error {
	o := p.begin(ctx, timeout)
	c := &claim{Assertion: which}
	if err := c.prepare(); err != nil {
		return err
	}
	var found *Tab
	err := o.retry(func() error {
		tabs := p.openTabs()
		for i, tab := range tabs {
			if isMeant, err := o.isMeant(c, tab, i); isMeant || (err != nil && !isSetback(err)) {
				found = tab
				return err
			}
		}
		return &setback{status: missing, seen: fmt.Sprint(len(tabs))}
	})
	if isSetback(err) {
		return fault.New(fault.Timeout, "after %s, none of the row's %v open tabs had %s", o.timeout, err, c)
	} else if err != nil {
		return err
	}
	if opener := found.opener; opener != nil {
		opener.update(func() { opener.popups = slices.DeleteFunc(opener.popups, func(t *Tab) bool { return t == found }) })
	}
	p.moveTo(ctx, found)
	return o.arrive()
}

func (o *op) isMeant(c *claim, tab *Tab, index int) (bool, error) {
	switch c.Kind {
	case macro.TabByHandle:
		return tab.handle() == c.Arg, nil
	case macro.TabByIndex:
		wanted, err := macro.ParseCount(c.Arg)
		return err == nil && wanted == index, err
	}
	// A copy, so that the run stays in its own tab.
	there := *o.Page
	there.tab = tab
	where, err := there.begin(o.ctx, o.timeout).location()
	if o.planned = there.planned; fault.Is(err, fault.RestrictedPage, fault.NavigationFailed) {
		return false, nil
	}
	if strings.HasPrefix(string(c.Kind), "title") {
		return err == nil && c.fits(tidy(where.Title)), err
	}
	return err == nil && (c.fits(where.URL) || c.fits(unescaped(where.URL))), err
}

// CloseOtherTabs closes the run's tabs but the current one, each once what it was sending has been answered.
func (p *Page) CloseOtherTabs(ctx context.Context, timeout time.Duration) error {
	if err := p.regain(ctx); err != nil {
		return err
	}
	kept, entered := p.tab, p.entered
	for _, tab := range p.openTabs() {
		if tab == kept {
			continue
		}
		p.tab = tab
		err := p.begin(ctx, timeout).awaitWrites()
		if p.tab = kept; err != nil {
			return err
		}
		if err := tab.browser.CloseTab(ctx, tab.ID); err != nil && !fault.Is(err, fault.TabNotFound) {
			return err
		}
	}
	p.moveTo(ctx, kept)
	p.entered = entered
	return nil
}
