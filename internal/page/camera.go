package page

import (
	"context"
	"errors"
	"maps"
	"time"

	cdppage "github.com/chromedp/cdproto/page"
)

const (
	// exposure bounds each wait for a page, whose picture is only evidence.
	exposure       = 3 * time.Second
	glimpseQuality = 50
	glimpseTries   = 3
)

var errMoving = errors.New("the page was changing around a secret")

// Camera takes pictures of a tab's viewport as it is, with the secrets covered. It waits for nothing and scrolls
// nothing, so it may be used while a step is under way.
type Camera struct{ page *Page }

// Camera gives one for the current tab.
func (p *Page) Camera() Camera {
	return Camera{p.Aside()}
}

// Take gives a picture in png, jpeg or webp. It is for a page that nothing is acting on.
func (c Camera) Take(ctx context.Context, format string) (picture []byte, err error) {
	for range glimpseTries {
		if picture, err = c.take(ctx, format, false); !errors.Is(err, errMoving) && !isSetback(err) {
			break
		}
	}
	return picture, err
}

// Snatch is Take beside a step that types no secret. It gives an error while the page shows one, or is blank.
func (c Camera) Snatch(ctx context.Context, format string) ([]byte, error) {
	if c.page.URL() == "" {
		return nil, errGone
	}
	return c.take(ctx, format, true)
}

func (c Camera) take(ctx context.Context, format string, isBusy bool) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, exposure)
	defer cancel()
	o := c.page.begin(ctx, exposure)
	if err := o.tab.failure(); err != nil {
		return nil, err
	}
	before, uncover, err := o.coverAll()
	defer uncover()
	if err != nil {
		return nil, err
	}
	for _, count := range before {
		if isBusy && count > 0 {
			return nil, errMoving
		}
	}
	params := cdppage.CaptureScreenshotParams{Format: cdppage.CaptureScreenshotFormat(format), OptimizeForSpeed: new(true)}
	if format != "png" {
		params.Quality = new(int64(glimpseQuality))
	}
	taken, err := o.capture(params)
	if err != nil {
		return nil, err
	}
	// A secret may have come onto the page since it was searched.
	after, uncoverAgain, err := o.coverAll()
	if uncoverAgain(); err == nil && !maps.Equal(before, after) {
		err = errMoving
	}
	if err != nil {
		return nil, err
	}
	return taken.Data, nil
}

func (o *op) coverAll() (covering, func(), error) {
	if o.tab.secrets.saved() == nil {
		return nil, func() {}, nil
	}
	top := read(o.tab, func() *world {
		if o.tab.main == nil {
			return nil
		}
		return o.tab.main.world
	})
	if top == nil {
		return nil, func() {}, errGone
	}
	return o.cover(top)
}
