package page

import (
	"cmp"
	"context"

	"rote/internal/fault"
)

func (t *Tab) onCrash() {
	t.end(fault.New(fault.PageCrashed, "the page in tab %d crashed, perhaps for lack of memory; navigate to load a page again", t.ID))
}

func (t *Tab) hasCrashed() bool { return fault.Is(t.failure(), fault.PageCrashed) }

// revive puts a blank tab in the place of a crashed one. If it cannot, it gives the crashed one, whose use then fails.
func (d *Driver) revive(ctx context.Context, crashed *Tab) *Tab {
	crashed.reviving.Do(func() {
		b := crashed.browser
		if b.Replace(ctx, crashed.ID) != nil {
			return
		}
		session, err := b.Attach(ctx, crashed.ID)
		if err != nil {
			return
		}
		tab := newTab(&Tab{ID: crashed.ID, browser: b, session: session, own: d.options.Extension == nil, allow: crashed.allow, secrets: crashed.secrets}, crashed)
		d.mu.Lock()
		defer d.mu.Unlock()
		d.succeed(crashed, tab)
	})
	d.mu.Lock()
	defer d.mu.Unlock()
	return cmp.Or(d.tabs[crashed.ID], crashed)
}

// Revive gives the page's tab a blank page if it has crashed or opens dialogs without end. It is called before the page holds the tab.
func (p *Page) Revive(ctx context.Context) {
	if read(p.tab, p.tab.isFree) {
		p.tab.shakeOff(ctx)
	}
	if p.tab.hasCrashed() {
		p.tab = p.driver.revive(ctx, p.tab)
		p.home = p.tab
	}
}
