package page

import (
	"cmp"
	"context"

	cdppage "github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"

	"rote/internal/cdp"
	"rote/internal/fault"
)

func (t *Tab) onCrash() {
	t.end(fault.New(fault.PageCrashed, "the page in tab %d crashed, perhaps for lack of memory; navigate to load a page again", t.ID))
}

func (t *Tab) hasCrashed() bool { return fault.Is(t.failure(), fault.PageCrashed) }

// revive gives a crashed tab a blank page in a new process. All that was known of the old page is void, so the tab
// is followed anew.
func (d *Driver) revive(ctx context.Context, crashed *Tab) *Tab {
	ctx, cancel := context.WithTimeout(ctx, minPatience)
	defer cancel()
	if _, err := cdp.Call(ctx, crashed.session, cdppage.Navigate, cdppage.NavigateParams{URL: blankURL}); err != nil {
		return crashed
	}
	kept := read(crashed, func() console { return crashed.console })
	d.mu.Lock()
	defer d.mu.Unlock()
	if tab := d.tabs[crashed.ID]; tab != crashed {
		return cmp.Or(tab, crashed)
	}
	// Chrome tells of a page's worlds only as the domain is turned on.
	cdp.Send(crashed.session, runtime.Disable, cdp.Empty{})
	tab := newTab(&Tab{
		ID: crashed.ID, browser: crashed.browser, session: crashed.session, opener: crashed.opener, own: crashed.own, allow: crashed.allow, secrets: crashed.secrets,
	})
	tab.update(func() { tab.console = kept })
	if d.tabs[tab.ID] = tab; d.active == crashed {
		d.active = tab
	}
	return tab
}

// Revive gives the page's tab a blank page if it has crashed. It is called before the page holds the tab.
func (p *Page) Revive(ctx context.Context) {
	if p.tab.hasCrashed() {
		p.tab = p.driver.revive(ctx, p.tab)
		p.home = p.tab
	}
}
