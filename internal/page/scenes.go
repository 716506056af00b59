package page

import (
	"context"
	"errors"
	"net/http"

	"rote/internal/macro"
	"rote/internal/repair"
)

// Stage is one document in which a lost element may be.
type Stage struct {
	*repair.Scene
	world *world
	// isHome is set for the document in which the search for the target begins.
	isHome bool
}

// Surroundings is a page as repair sees it.
type Surroundings struct {
	Stages []Stage
	// ErrorStatus is the HTTP status of a page that came as an error, else 0.
	ErrorStatus int
	// IsFetching is set while the page awaits an answer, or a frame has not loaded.
	IsFetching bool
}

// LookAround describes each document in which the target's element may be. It stays inside an entered frame and the
// target's within, and gives no stage while the page is being replaced.
func (p *Page) LookAround(ctx context.Context, target *macro.Target) (around Surroundings, err error) {
	o := p.begin(ctx, 0)
	if around, err = o.lookAround(target); isSetback(err) {
		return Surroundings{IsFetching: true}, nil
	}
	return around, err
}

func (o *op) lookAround(target *macro.Target) (around Surroundings, err error) {
	t := o.tab
	start, err := o.startWorld(target)
	miss, missed := errors.AsType[*setback](err)
	hasLostFrame := missed && miss.status == missing && target.Within == nil && len(target.Locators[0].Frame) > 0
	if hasLostFrame {
		start, err = o.topWorld()
	}
	if err != nil {
		return around, err
	}
	inner, unsure, err := o.innerWorlds(start)
	if err != nil {
		return around, err
	}
	t.mu.Lock()
	around.IsFetching = unsure || t.isFetching()
	if t.traffic.lastStatus >= http.StatusBadRequest {
		around.ErrorStatus = t.traffic.lastStatus
	}
	t.mu.Unlock()
	if !hasLostFrame {
		inner = append([]*world{start}, inner...)
	}
	for _, w := range inner {
		if _, err := o.adoptClosedRoots(w, true); err != nil {
			return around, err
		}
		got, err := call[answer](o, w, "lookAround", target)
		if err != nil {
			return around, err
		}
		if got.Scene != "" {
			around.Stages = append(around.Stages, Stage{o.readScene(got.Scene), w, w == start})
		}
	}
	return around, nil
}

// Relocated is an element of a stage, with the locators that find it under the target's within and hasText.
type Relocated struct {
	Element Element
	Mark    repair.Mark
	// Named go by what it is called or marked up as, and Placed by its kind or its place. They are templates.
	Named, Placed []macro.Locator
}

// Relocate gives nil for an element that has left the page since the latest LookAround.
func (p *Page) Relocate(ctx context.Context, stage Stage, node int, target *macro.Target) (*Relocated, error) {
	o := p.begin(ctx, 0)
	found, err := o.relocate(stage, node, target)
	if isSetback(err) {
		return nil, nil
	}
	return found, err
}

func (o *op) relocate(stage Stage, node int, target *macro.Target) (*Relocated, error) {
	found, err := call[*Relocated](o, stage.world, "relocate", node, target)
	if found == nil || err != nil {
		return nil, err
	}
	described := []Element{found.Element}
	if err := o.qualify(stage.world, described); err != nil {
		return nil, err
	}
	found.Element = described[0]
	var chain []string
	if target.Within == nil && (!stage.isHome || len(target.Locators[0].Frame) > 0) {
		if chain, err = o.frameChain(stage.world); err != nil {
			return nil, err
		}
	}
	for _, locators := range [][]macro.Locator{found.Named, found.Placed} {
		for i := range locators {
			locators[i].Value, locators[i].Frame = macro.Escape(locators[i].Value), chain
		}
	}
	return found, nil
}
