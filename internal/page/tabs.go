package page

import (
	"context"
	"time"

	"rote/internal/fault"
)

// popupGrace is how long the latest input gets to open a tab, before one that earlier input opened is taken.
const popupGrace = time.Second

// OpenTab goes on in a new, blank tab.
func (p *Page) OpenTab(ctx context.Context) error {
	tab, err := p.driver.NewTab(ctx)
	if err == nil {
		p.moveTo(ctx, tab)
	}
	return err
}

// FollowPopup goes on in the tab that the page opened.
func (p *Page) FollowPopup(ctx context.Context, timeout time.Duration) error {
	o := p.begin(ctx, timeout)
	popup, err := o.nextPopup()
	if err != nil {
		return err
	}
	p.moveTo(ctx, popup)
	return o.arrive()
}

// nextPopup takes the tab that the page opened off its list.
func (o *op) nextPopup() (*Tab, error) {
	began := time.Now()
	var popup *Tab
	err := o.retry(func() error {
		t := o.tab
		t.mu.Lock()
		defer t.mu.Unlock()
		last := len(t.popups) - 1
		if last < 0 || (t.popups[last] == o.last.newestPopup && time.Since(began) < popupGrace && !o.isLastTry) {
			return &setback{status: loading}
		}
		popup, t.popups = t.popups[last], t.popups[:last]
		return nil
	})
	if isSetback(err) {
		return nil, fault.New(fault.Timeout, "no new tab opened within %s; check that the step before opens one", o.timeout)
	}
	return popup, err
}

// CloseTab closes the current tab, once what it was sending has been answered.
func (p *Page) CloseTab(ctx context.Context, timeout time.Duration) error {
	o := p.begin(ctx, timeout)
	if p.tab.failure() == nil {
		if err := o.awaitWrites(); err != nil {
			return err
		}
	}
	if err := p.closeTab(ctx); err != nil {
		return err
	}
	// With no tab to go back to, it is the next step that fails.
	_ = p.regain(ctx)
	return nil
}

func (p *Page) closeTab(ctx context.Context) error {
	// A browser with a window ends with its last tab.
	if open, err := p.tab.browser.Tabs(ctx); err == nil && len(open) == 1 && open[0].ID == p.tab.ID {
		if _, err := p.driver.NewTab(ctx); err != nil {
			return err
		}
	}
	if err := p.tab.browser.CloseTab(ctx, p.tab.ID); !fault.Is(err, fault.TabNotFound) {
		return err
	}
	return nil
}
