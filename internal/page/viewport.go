package page

import (
	"context"

	"github.com/chromedp/cdproto/emulation"

	"rote/internal/cdp"
	"rote/internal/macro"
)

// resized remembers the size that a tab had before a step changed it. That is nil for the window's own.
type resized struct {
	before *emulation.SetDeviceMetricsOverrideParams
}

// SetViewport resizes the current tab, and those that are opened from it, until RestoreViewport.
func (p *Page) SetViewport(ctx context.Context, size macro.Size) error {
	if err := p.regain(ctx); err != nil {
		return err
	}
	t := p.tab
	t.update(func() {
		if b := t.barrier(); b.resized == nil {
			b.resized = &resized{t.viewport}
		}
	})
	_, err := p.Resize(ctx, size.Width, size.Height)
	return err
}

// RestoreViewport undoes SetViewport, SetDevice and Throttle in the run's tabs.
func (p *Page) RestoreViewport() {
	for _, t := range p.tabs() {
		t.endEmulation()
		t.update(func() {
			b := t.barrier()
			if b.resized == nil {
				return
			}
			if t.viewport, b.resized = b.resized.before, nil; t.viewport == nil {
				cdp.Send(t.session, emulation.ClearDeviceMetricsOverride, cdp.Empty{})
			} else {
				cdp.Send(t.session, emulation.SetDeviceMetricsOverride, *t.viewport)
			}
		})
	}
}

// stepViewport gives the size that a step has set, if one has. It is called under the tab's lock.
func (t *Tab) stepViewport() *emulation.SetDeviceMetricsOverrideParams {
	if t.barrier().resized == nil {
		return nil
	}
	return t.viewport
}

// OpenLikeTab is OpenTab for a tab that has the run's mocks and viewport.
func (p *Page) OpenLikeTab(ctx context.Context) error {
	size := read(p.tab, p.tab.stepViewport)
	err := p.OpenTab(ctx)
	if l := p.mockLayer(); err == nil && l != nil {
		err = p.begin(ctx, 0).spread(l)
	}
	if err == nil && size != nil {
		err = p.SetViewport(ctx, macro.Size{Width: int(size.Width), Height: int(size.Height)})
	}
	return err
}
