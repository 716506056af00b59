package page

import (
	"encoding/json"
	"errors"
	"time"

	"github.com/chromedp/cdproto/network"

	"rote/internal/macro"
	"rote/internal/repair"
)

const (
	// A page is quiet when no element has come or gone for calmEnough, or for calmWithTimers if it uses timers.
	calmEnough     = 250 * time.Millisecond
	calmWithTimers = time.Second
	// relookAfter is the least time between two early ends of one step's wait.
	relookAfter = time.Second
)

// Loss says why a step gave its element up.
type Loss int

const (
	// NotLost is for a step that found its element, whatever came of that.
	NotLost Loss = iota
	// Doubted means that the locators match an element with another mark. The step ended at once.
	Doubted
	// LostWhenQuiet means that the page had come to rest without the element, and time is left.
	LostWhenQuiet
	// LostAtLast means that time is up.
	LostAtLast
)

// Vigil follows the search for one step's element, so that the caller can repair the step. It has no say once the step
// has sent input.
type Vigil struct {
	// Expect is the mark that the element must bear.
	Expect repair.Mark
	// Portray asks for Scene.
	Portray bool
	// Impatient ends the step before its time when the page is quiet without the element.
	Impatient bool

	// Scene is the page as it was when the element was found.
	Scene *repair.Scene
	// Found is set if the element was there at any time.
	Found bool
	Loss  Loss

	// target is that of the step's first query, and inputs the count at which the step began.
	target *macro.Target
	inputs int
	// since is when the step first began to wait. A step that is taken up again has only the rest of its time.
	since, relookAt time.Time
	hasDoubted      bool
	// isThere and calm tell of the try under way.
	isThere, isDoubting bool
	calm                time.Duration
}

// Keep has a vigil follow the next step. With nil, none does.
func (p *Page) Keep(v *Vigil) {
	if p.vigil = v; v != nil {
		v.target, v.inputs, v.Loss, v.isThere = nil, p.inputs, NotLost, false
	}
}

// watching gives the vigil if it is about this target.
func (o *op) watching(target *macro.Target) *Vigil {
	if v := o.vigil; v != nil && target != nil && v.target == target && v.inputs == o.inputs {
		return v
	}
	return nil
}

// beginVigil gives the vigil for the step's first query, and nil for any later one.
func (o *op) beginVigil(q Query) *Vigil {
	v := o.vigil
	if v == nil || v.target != nil || q.Target == nil {
		return nil
	}
	if v.target = q.Target; v.since.IsZero() {
		v.since = o.began
	}
	o.began = v.since
	return v
}

func (v *Vigil) ask(asked *question) {
	asked.Watch, asked.Portray = v.Impatient, v.Portray && v.Scene == nil
	if v.Expect != (repair.Mark{}) {
		asked.Expect = &v.Expect
	}
}

func (o *op) hear(v *Vigil, got answer) {
	if got.CalmMs != nil {
		v.calm = min(v.calm, time.Duration(*got.CalmMs)*time.Millisecond)
	}
	v.isThere = v.isThere || got.Status == statusOK || got.Handle != 0
	v.Found = v.Found || v.isThere
	if got.Status == statusOK && got.Scene != "" {
		v.Scene = o.readScene(got.Scene)
	}
}

func (o *op) readScene(text string) *repair.Scene {
	scene := &repair.Scene{}
	// A fingerprint is stored, so the secrets that an answer keeps, such as a PIN, go too.
	safe := o.tab.secrets.saved().MaskJSON(o.tab.secrets.hideInAnswer([]byte(text)))
	// The runtime is Rote's own, so the text has this shape.
	_ = json.Unmarshal(safe, scene)
	return scene
}

// watchedTry makes a try the last one when there is something for repair to look at.
func (o *op) watchedTry(v *Vigil, try func() error) error {
	v.isThere, v.calm, v.Loss = false, time.Hour, NotLost
	err := try()
	last, ok := errors.AsType[*setback](err)
	v.isDoubting = ok && last.status == doubted
	if v.isThere || v.inputs != o.inputs {
		return err
	}
	switch {
	case errors.Is(err, ErrAbsent):
		v.Loss = LostAtLast
	case !ok || (!last.isAbsence() && last.status != ambiguous && last.status != doubted):
	case o.isLastTry:
		v.Loss = LostAtLast
	case last.status == doubted && !v.hasDoubted:
		v.Loss, v.hasDoubted, o.isLastTry = Doubted, true, true
	case v.Impatient && !last.unsure && time.Now().After(v.relookAt) && o.isQuiet(v.calm):
		v.Loss, o.isLastTry = LostWhenQuiet, true
	}
	return err
}

// IsDoubting reports whether, at the last try, the locators matched an element with another mark.
func (v *Vigil) IsDoubting() bool { return v.isDoubting }

// Relook puts off the next early end. took is how long the last look took.
func (v *Vigil) Relook(took time.Duration) { v.relookAt = time.Now().Add(max(relookAfter, 5*took)) }

func (o *op) isQuiet(calm time.Duration) bool {
	t := o.tab
	top := read(t, func() *world { return t.main.world })
	if calm < calmEnough || top == nil || read(t, t.isFetching) {
		return false
	}
	sinceAnswer := read(t, func() time.Duration { return time.Since(t.traffic.lastEnded.at) })
	if calm >= calmWithTimers {
		return sinceAnswer >= recheck
	}
	timers, err := call[bool](o, top, "hasSetTimers")
	return err == nil && !timers && sinceAnswer >= calmEnough
}

// isFetching reports whether an answer is awaited, however long ago it was asked for.
func (t *Tab) isFetching() bool {
	for _, r := range t.traffic.open {
		if (r.frame.parent == nil || r.frame.used) && r.kind != network.ResourceTypePing && !r.isAnswered() {
			return true
		}
	}
	return false
}
