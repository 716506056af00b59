package page

import (
	"bytes"
	"cmp"
	"context"
	"image"
	_ "image/jpeg" // for DecodeConfig
	_ "image/png"
	"math"
	"time"

	"github.com/chromedp/cdproto/emulation"
	cdppage "github.com/chromedp/cdproto/page"

	"rote/internal/cdp"
	"rote/internal/fault"
)

const (
	// maxSide is the longest side that a picture has. Models refuse a longer one.
	maxSide = 8000
	// maxShots bounds the tries at meeting a limit.
	maxShots = 8
	// frameGrace is how long a picture may take before its tab is made to draw.
	frameGrace = 200 * time.Millisecond
)

// Shot says which picture to take. A limit of 0 is none.
type Shot struct {
	// Element is empty for the window or the whole page.
	Element             Query
	FullPage, JPEG      bool
	Quality             int
	MaxPixels, MaxBytes int
}

// Picture is a screenshot.
type Picture struct {
	Data          []byte
	Width, Height int
	// Scale is the picture's pixels for each of the page's.
	Scale float64
	// Restored is set when the window's size and all scroll positions are as they were.
	Restored bool
}

type extent struct {
	View, Page Box
	PixelRatio float64
}

// Screenshot takes a picture, scaled down as far as its limits need.
func (p *Page) Screenshot(ctx context.Context, shot Shot) (picture Picture, err error) {
	err = p.pursue(ctx, shot.Element, func(o *op) error {
		top, err := o.topWorld()
		if err != nil {
			return err
		}
		var found sighting
		worlds := []*world{top}
		if !shot.Element.IsEmpty() {
			if found, err = o.look(shot.Element.quarry(), want{Kind: wantLocate}); err != nil {
				return err
			}
			if worlds, err = o.worldsAround(found.world); err != nil {
				return err
			}
		}
		for _, w := range worlds {
			w.send("keepView")
		}
		picture, err = o.shoot(top, found, shot)
		// The view is put back after a cancellation too.
		var restoring []invocation
		for _, w := range worlds {
			restoring = append(restoring, w.send("restoreView"))
		}
		picture.Restored = true
		for _, sent := range restoring {
			if err == nil {
				restored, _ := resultOf[bool](o, sent)
				picture.Restored = picture.Restored && restored
			}
		}
		return err
	})
	return picture, err
}

// worldsAround gives a document and those that hold it.
func (o *op) worldsAround(inner *world) (worlds []*world, err error) {
	for ; inner != nil && err == nil; inner, err = o.outerWorld(inner) {
		worlds = append(worlds, inner)
	}
	return worlds, err
}

func (o *op) shoot(top *world, found sighting, shot Shot) (Picture, error) {
	var bounds *Box
	if found.world != nil {
		if _, err := o.ask(found.world, found.held(), want{Kind: wantReveal}); err != nil {
			return Picture{}, err
		}
		found.world.send("disarm")
		// The pages around a cross-site frame scroll a moment after it.
		if _, err := call[any](o, top, "nextFrame"); err != nil {
			return Picture{}, err
		}
		described, err := o.describe(found.world, found.Handle)
		if len(described) == 0 {
			return Picture{}, cmp.Or(err, error(errGone))
		}
		bounds = described[0].Bounds
	}
	uncover, err := o.coverSecrets(top)
	defer uncover()
	if err != nil {
		return Picture{}, err
	}
	size, err := call[extent](o, top, "extent")
	if err != nil {
		return Picture{}, err
	}
	area := size.View
	switch {
	case bounds != nil:
		area = Box{size.View.X + bounds.X, size.View.Y + bounds.Y, max(bounds.Width, 1), max(bounds.Height, 1)}
	case shot.FullPage:
		area = size.Page
	}
	view := size.View
	isBeyond := area.X < view.X || area.Y < view.Y || area.X+area.Width > view.X+view.Width || area.Y+area.Height > view.Y+view.Height
	params := cdppage.CaptureScreenshotParams{Format: "png", CaptureBeyondViewport: &isBeyond}
	if shot.JPEG {
		params.Format, params.Quality = "jpeg", new(int64(shot.Quality))
	}
	width, height := area.Width*size.PixelRatio, area.Height*size.PixelRatio
	scale := min(1, maxSide/width, maxSide/height)
	if shot.MaxPixels > 0 {
		scale = min(scale, math.Sqrt(float64(shot.MaxPixels)/(width*height)))
	}
	var picture Picture
	for range maxShots {
		// Chrome never answers for a picture with no pixels.
		if min(width, height)*scale < 1 {
			break
		}
		params.Clip = &cdppage.Viewport{X: area.X, Y: area.Y, Width: area.Width, Height: area.Height, Scale: scale}
		taken, err := o.capture(params)
		if err != nil {
			return Picture{}, err
		}
		config, _, err := image.DecodeConfig(bytes.NewReader(taken.Data))
		if err != nil {
			return Picture{}, errGone
		}
		picture = Picture{Data: taken.Data, Width: config.Width, Height: config.Height, Scale: math.Round(scale*size.PixelRatio*1000) / 1000}
		switch pixels := config.Width * config.Height; {
		case shot.MaxBytes > 0 && len(taken.Data) > shot.MaxBytes:
			scale *= 0.85 * math.Sqrt(float64(shot.MaxBytes)/float64(len(taken.Data)))
		case shot.MaxPixels > 0 && pixels > shot.MaxPixels:
			scale *= 0.99 * math.Sqrt(float64(shot.MaxPixels)/float64(pixels))
		default:
			return picture, nil
		}
	}
	return Picture{}, fault.New(fault.LimitExceeded, "no picture of %.0f by %.0f pixels can be made small enough; raise maxBytes or maxPixels, or take a smaller part", width, height)
}

// capture takes one picture. Chrome waits for a frame to be shown, which in a background tab that has been still
// for a moment never happens. A screencast, here of one pixel, has it shown without bringing the tab to the front.
func (o *op) capture(params cdppage.CaptureScreenshotParams) (taken cdppage.CaptureScreenshotResult, err error) {
	s := o.tab.session
	reply := cdp.Send(s, cdppage.CaptureScreenshot, params)
	if answered, err := o.wait(reply.Done(), frameGrace); err != nil {
		return taken, err
	} else if !answered {
		cdp.Send(s, cdppage.StartScreencast, cdppage.StartScreencastParams{MaxWidth: 1, MaxHeight: 1})
		defer cdp.Send(s, cdppage.StopScreencast, cdp.Empty{})
	}
	return await(o, reply)
}

// Resize sets the size of the tab's viewport, and gives the size that the page then sees.
func (p *Page) Resize(ctx context.Context, width, height int) (view Box, err error) {
	err = p.inDocument(ctx, 0, func(o *op, w *world) error {
		viewport := emulation.SetDeviceMetricsOverrideParams{Width: int64(width), Height: int64(height)}
		if _, err := await(o, cdp.Send(o.tab.session, emulation.SetDeviceMetricsOverride, viewport)); err != nil {
			return err
		}
		o.tab.update(func() { o.tab.viewport = &viewport })
		if _, err := call[any](o, w, "nextFrame"); err != nil {
			return err
		}
		size, err := call[extent](o, w, "extent")
		view = size.View
		return err
	})
	return view, err
}
