package page

import (
	"bytes"
	"context"
	"image/jpeg"
	"time"
)

// spotPatience bounds the wait for an element that is to be pictured.
const spotPatience = time.Second

// Spotted is a picture of a tab's window, with the places of some elements in it. Saved secrets are covered.
type Spotted struct {
	JPEG []byte `json:"jpeg"`
	// Width and Height are the window's, in the page's pixels.
	Width  float64 `json:"width"`
	Height float64 `json:"height"`
	// Boxes has an entry for each element, which is nil if that is not in the picture.
	Boxes []*Box `json:"boxes,omitempty"`
}

// Spot takes a picture of the window. It waits a moment for the first element, and scrolls to it as an action would.
// The others are marked if they are in view too. As in Portrait, a tab that is behind another comes to the front.
func (p *Page) Spot(ctx context.Context, elements ...Query) (spotted Spotted, err error) {
	defer p.raiseIfBehind(ctx)()
	var size extent
	err = p.inDocument(ctx, spotPatience, func(o *op, _ *world) error {
		top, err := o.topWorld()
		if err != nil {
			return err
		}
		if len(elements) > 0 {
			if err := o.reveal(top, elements[0]); err != nil {
				return err
			}
		}
		if size, err = call[extent](o, top, "extent"); err != nil {
			return err
		}
		spotted.Boxes = nil
		for _, q := range elements {
			spotted.Boxes = append(spotted.Boxes, o.boxInView(q, size.View))
		}
		return nil
	})
	if err != nil {
		return spotted, err
	}
	// Screenshot may resize the page for a moment, which could close the menu that the next step needs.
	if spotted.JPEG, err = p.Camera().Take(ctx, "jpeg"); err != nil {
		return spotted, err
	}
	config, err := jpeg.DecodeConfig(bytes.NewReader(spotted.JPEG))
	spotted.Width, spotted.Height = float64(config.Width)/size.PixelRatio, float64(config.Height)/size.PixelRatio
	return spotted, err
}

func (o *op) reveal(top *world, q Query) error {
	found, err := o.look(q.quarry(), want{Kind: wantLocate})
	if err != nil {
		return err
	}
	_, err = o.ask(found.world, found.held(), want{Kind: wantReveal})
	if found.world.send("disarm"); err == nil && found.world != top {
		// The pages around a cross-site frame scroll a moment after it.
		_, err = call[any](o, top, "nextFrame")
	}
	return err
}

func (o *op) boxInView(q Query, view Box) *Box {
	found, err := o.look(q.quarry(), want{Kind: wantLocate})
	if err != nil {
		return nil
	}
	described, err := o.describe(found.world, found.Handle)
	if err != nil || len(described) == 0 {
		return nil
	}
	box := described[0].Bounds
	if x, y := box.X+box.Width/2, box.Y+box.Height/2; box.Width*box.Height == 0 || x < 0 || y < 0 || x > view.Width || y > view.Height {
		return nil
	}
	return box
}

// Aside gives a page in the same tab, with no hooks, no planned answers and no vigil.
func (p *Page) Aside() *Page { return p.driver.pin(p.tab) }
