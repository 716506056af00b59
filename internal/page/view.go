package page

import (
	"context"
	"time"

	cdppage "github.com/chromedp/cdproto/page"

	"rote/internal/cdp"
	"rote/internal/fault"
)

// Reveal scrolls an element into view.
func (p *Page) Reveal(ctx context.Context, q Query) error {
	return p.pursue(ctx, q, func(o *op) error {
		found, err := o.look(q.quarry(), want{Kind: wantReveal})
		if err == nil {
			_, err = o.judge(found.world)
		}
		return err
	})
}

// Scroll moves the page, or the entered frame: to "top" or "bottom", or down by a number of pixels.
func (p *Page) Scroll(ctx context.Context, to any, timeout time.Duration) error {
	return p.inDocument(ctx, timeout, func(o *op, w *world) error {
		_, err := call[any](o, w, "scrollPage", to)
		return err
	})
}

// Copy puts text on the clipboard.
func (p *Page) Copy(ctx context.Context, text string, timeout time.Duration) error {
	return p.inDocument(ctx, timeout, func(o *op, w *world) error {
		copied, err := resultOf[bool](o, w.sendAsUser("copy", text))
		if err == nil && !copied {
			return fault.New(fault.Forbidden, "the browser refused to let this page write to the clipboard")
		}
		return err
	})
}

// Screenshot gives a PNG picture of what the tab shows.
func (p *Page) Screenshot(ctx context.Context, timeout time.Duration) (picture []byte, err error) {
	err = p.inDocument(ctx, timeout, func(o *op, _ *world) error {
		taken, err := await(o, cdp.Send(o.tab.session, cdppage.CaptureScreenshot, cdppage.CaptureScreenshotParams{}))
		picture = taken.Data
		return err
	})
	return picture, err
}

// inDocument runs tries in the current document, once it has settled.
func (p *Page) inDocument(ctx context.Context, timeout time.Duration, try func(*op, *world) error) error {
	o := p.begin(ctx, timeout)
	return o.finish(o.persist(Query{}, func() error {
		w, err := o.startWorld(nil)
		if err != nil {
			return err
		}
		return try(o, w)
	}))
}
