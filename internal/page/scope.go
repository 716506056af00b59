package page

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/chromedp/cdproto/dom"

	"rote/internal/cdp"
	"rote/internal/fault"
	"rote/internal/macro"
	"rote/internal/origin"
)

const (
	// framePatience is how long a frame that is only being searched may take to answer. Advertisements hang.
	framePatience = time.Second
	// framesPatience is how much longer than its timeout a try may take to go through all of a page's frames.
	framesPatience = 5 * time.Second
)

// scope is a frame that was entered. It lasts as long as the top page's document.
type scope struct {
	outer  *scope
	target *macro.Target
	frame  *frame
	top    int
}

// EnterFrame has the next steps look inside a frame or, with no target, in the top page again.
func (p *Page) EnterFrame(ctx context.Context, q Query) error {
	if q.Target == nil {
		p.entered = nil
		return nil
	}
	return p.pursue(ctx, q, func(o *op) error {
		start, err := o.startWorld(q.Target)
		if err != nil {
			return err
		}
		f, err := o.findFrame(start, q.Target, true)
		if err == nil {
			o.entered = &scope{o.entered, q.Target, f, read(o.tab, func() int { return o.tab.main.commits })}
		}
		return err
	})
}

// LeaveFrame goes back to the frame from which the current one was entered.
func (p *Page) LeaveFrame() {
	if p.entered != nil {
		p.entered = p.entered.outer
	}
}

func (o *op) findFrame(start *world, target *macro.Target, anyDepth bool) (*frame, error) {
	look := o.search
	if anyDepth {
		look = o.lookFrom
	}
	q := quarry{subject: subject{Target: target}}
	found, err := look(start, q, want{Kind: wantLocate})
	if err != nil {
		return nil, err
	}
	if _, err := o.shownChildren(found.world); err != nil {
		return nil, err
	}
	if found, err = o.ask(found.world, found.held(), want{Kind: wantFrame}); err != nil {
		return nil, err
	}
	if f := read(o.tab, func() *frame { return o.tab.frames[valueOf[frameID](found)] }); f != nil {
		return f, nil
	}
	return nil, errGone
}

// topWorld gives the top page's document, once it is ready.
func (o *op) topWorld() (*world, error) {
	t := o.tab
	t.mu.Lock()
	defer t.mu.Unlock()
	w, err := t.readyWorld(t.main)
	if f := t.main; f != nil && !f.isNavigating() {
		if f.unreachable != "" {
			return nil, t.loadFault(f.unreachable, t.traffic.lastError)
		}
		if address := strings.TrimPrefix(f.url, "blob:"); isWeb(address) && !t.allow.Allows(address) {
			return nil, origin.Refusal(PlainURL(address))
		}
		if !isWeb(strings.TrimPrefix(f.url, "blob:")) && !strings.HasPrefix(f.url, blankURL) && len(f.url) > 1 {
			scheme, _, _ := strings.Cut(f.url, ":")
			return nil, fault.New(fault.RestrictedPage, "tab %d shows a %s: page, and Rote works only on http and https pages; navigate to one", t.ID, scheme)
		}
	}
	return w, err
}

func (t *Tab) readyWorld(f *frame) (*world, error) {
	if why := t.whyUnready(f); why != "" {
		return nil, &setback{status: loading, seen: why}
	}
	if f.world == nil {
		return nil, errGone
	}
	return f.world, nil
}

func (o *op) worldOf(f *frame) (*world, error) {
	o.tab.mu.Lock()
	defer o.tab.mu.Unlock()
	return o.tab.readyWorld(f)
}

// startWorld gives the document in which the search for a target begins. The target may be nil.
func (o *op) startWorld(target *macro.Target) (*world, error) {
	w, err := o.topWorld()
	if err != nil {
		return nil, err
	}
	for target != nil && target.Within != nil {
		target = target.Within
	}
	if target == nil || len(target.Locators) == 0 || len(target.Locators[0].Frame) == 0 {
		if o.entered != nil && o.entered.top != read(o.tab, func() int { return w.frame.commits }) {
			o.entered = nil
		}
		return o.scopeWorld(w, o.entered)
	}
	for _, selector := range target.Locators[0].Frame {
		f, err := o.findFrame(w, &macro.Target{Locators: []macro.Locator{{Kind: macro.ByCSS, Value: selector}}}, false)
		if err != nil {
			return nil, aboutFrame(err, "for its frame "+selector)
		}
		if w, err = o.worldOf(f); err != nil {
			return nil, err
		}
	}
	return w, nil
}

// scopeWorld finds an entered frame again when the page has drawn a new one in its place. It never falls back
// on the top page, which may have a button of the same name.
func (o *op) scopeWorld(top *world, s *scope) (*world, error) {
	if s == nil {
		return top, nil
	}
	if read(o.tab, func() bool { return o.tab.frames[s.frame.id] != s.frame }) {
		outer, err := o.scopeWorld(top, s.outer)
		if err != nil {
			return nil, err
		}
		f, err := o.findFrame(outer, s.target, true)
		if err != nil {
			return nil, aboutFrame(err, "the entered frame has gone (a frame step with no target returns to the top page), and for "+s.target.String())
		}
		s.frame = f
	}
	return o.worldOf(s.frame)
}

func aboutFrame(err error, lead string) error {
	if miss, ok := errors.AsType[*setback](err); ok && miss.status != loading {
		return &setback{status: miss.status, seen: lead + " " + miss.seen}
	}
	return err
}

// innerWorlds gives the documents of the frames that are on show in one, at any depth. It is unsure when one of
// them is loading or does not answer.
func (o *op) innerWorlds(outer *world) (worlds []*world, unsure bool, err error) {
	children, err := o.shownChildren(outer)
	if err != nil {
		return nil, false, err
	}
	for _, child := range children {
		w, err := o.worldOf(child)
		if err == nil && w.session != outer.session {
			err = o.probe(w)
		}
		var deeper []*world
		var doubt bool
		if err == nil {
			deeper, doubt, err = o.innerWorlds(w)
		}
		switch {
		case err == nil:
			worlds, unsure = append(append(worlds, w), deeper...), unsure || doubt
		case isSetback(err):
			unsure = true
		default:
			return nil, false, err
		}
	}
	return worlds, unsure, nil
}

// probe checks that the process of a cross-site frame answers.
func (o *op) probe(w *world) error {
	if stuck := read(o.tab, func() <-chan struct{} { return w.stuck }); stuck != nil && !isClosed(stuck) {
		return errGone
	}
	done := w.send("about").Done()
	answered, err := o.wait(done, framePatience)
	if err != nil || answered {
		return err
	}
	o.tab.update(func() { w.stuck = done })
	return errGone
}

// checkPace is called for each frame. Every call into a page has its own limit, but a page may have a thousand frames.
func (o *op) checkPace() error {
	frames := read(o.tab, func() int { return len(o.tab.frames) })
	if frames == 1 || o.tryEnds == 0 || time.Since(o.began) < o.tryEnds {
		return nil
	}
	return fault.New(fault.Timeout, "the page's %d frames could not be read in %s. Navigate to leave it, or raise the timeout", frames, o.timeout+framesPatience)
}

func (o *op) shownChildren(outer *world) ([]*frame, error) {
	if err := o.checkPace(); err != nil {
		return nil, err
	}
	children := read(o.tab, func() []*frame { return o.tab.children(outer.frame) })
	if len(children) == 0 {
		return nil, nil
	}
	ids := make([]frameID, len(children))
	for i, child := range children {
		ids[i] = child.id
		if err := o.adoptFrame(outer, child); err != nil && !isSetback(err) {
			return nil, err
		}
	}
	shows, err := call[[]bool](o, outer, "framesShown", ids)
	var shown []*frame
	for i := range shows {
		if shows[i] {
			shown = append(shown, children[i])
		}
	}
	return shown, err
}

// adoptFrame tells a document which of its elements holds a frame.
func (o *op) adoptFrame(outer *world, child *frame) error {
	if read(o.tab, func() bool { return outer.adopted[child] }) {
		return nil
	}
	if err := o.checkPace(); err != nil {
		return err
	}
	owner, err := await(o, cdp.Send(outer.session, dom.GetFrameOwner, dom.GetFrameOwnerParams{FrameID: child.id}))
	if err != nil {
		return err
	}
	object, err := o.resolve(outer, owner.BackendNodeID)
	if err != nil {
		return err
	}
	defer outer.release(object)
	if _, err := call[any](o, outer, "adoptFrame", child.id, object); err != nil {
		return err
	}
	o.tab.mu.Lock()
	defer o.tab.mu.Unlock()
	outer.adopted[child] = true
	return nil
}

// focusedWorld gives the document that a key would go to.
func (o *op) focusedWorld() (*world, error) {
	w, err := o.topWorld()
	for err == nil {
		var children []*frame
		if children, err = o.shownChildren(w); len(children) == 0 {
			break
		}
		var id frameID
		id, err = call[frameID](o, w, "focusedFrame")
		at := slices.IndexFunc(children, func(f *frame) bool { return f.id == id })
		if at < 0 {
			break
		}
		w, err = o.worldOf(children[at])
	}
	if err == nil {
		o.tab.update(func() { w.frame.used = true })
	}
	return w, err
}

// outerWorld gives the document that holds another's frame, or nil for the top page.
func (o *op) outerWorld(inner *world) (*world, error) {
	t := o.tab
	t.mu.Lock()
	parent := inner.frame.parent
	var outer *world
	if parent != nil {
		outer = parent.world
	}
	t.mu.Unlock()
	switch {
	case parent == nil:
		return nil, nil
	case outer == nil:
		return nil, errGone
	}
	return outer, o.adoptFrame(outer, inner.frame)
}
