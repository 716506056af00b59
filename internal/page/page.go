package page

import (
	"context"
	"errors"
	"slices"
	"time"

	"rote/internal/fault"
	"rote/internal/macro"
	"rote/internal/teach"
)

// Page is one user's place in the browser: a tab, and the frame in it that was entered. It serves one
// goroutine at a time.
type Page struct {
	Hooks
	// NavigationTimeout, if longer than an action's timeout, is how long a navigation that it starts may take.
	NavigationTimeout time.Duration
	// AlwaysLeaves accepts a page's question whether it may be left, unless another answer is planned.
	AlwaysLeaves bool

	driver *Driver
	tab    *Tab
	// home is the tab in which each row begins, and opened holds the tabs that were opened from there.
	home    *Tab
	opened  []*Tab
	entered *scope
	// pinned is set for a tool's call, which stays in the tab that it was given.
	pinned bool
	// planned holds the answers to the next dialogs, which were planned when so many inputs had been sent.
	planned   []DialogAnswer
	plannedAt int
	// learning has actions keep a lesson.
	learning bool
	lesson   *teach.Lesson
	vigil    *Vigil
	// inputs counts the times that input was sent, and last describes the latest.
	inputs int
	last   lastInput
	// fields holds what typing has shown of each field.
	fields map[fieldKey]indifference
	// pressedKey is set once Press has been called.
	pressedKey bool
	// holding is set while a step has left the mouse button down.
	holding *drag
	// fellBack is the latest target that a fallback has found, which its step's later queries then need not wait for.
	fellBack *macro.Target
}

// Hooks let a Page tell and ask its user. Each may be nil.
type Hooks struct {
	// OnDialog decides a dialog for which no answer was planned. Its context ends if the dialog closes meanwhile.
	// Without it, such a dialog is a fault.DialogOpen.
	OnDialog func(context.Context, Dialog) (DialogAnswer, error)
	// OnNote hears what happened on the side, and OnWarning what may mean that a step did not work.
	OnNote, OnWarning func(string)
}

// Query names an element, and says how long to wait for it.
type Query struct {
	// Target has its variables filled in.
	Target  *macro.Target
	Timeout time.Duration
	// Optional makes it ErrAbsent when the element has not come after AbsentAfter.
	Optional    bool
	AbsentAfter time.Duration
	// Hasty gives up on an ambiguous target after a moment, since an agent can do better than wait.
	Hasty bool

	// Live reads attributes and text as WebDriver does.
	Live bool
	// AtCaret has a key go on at the caret of a field that has the focus, and at the end of any other.
	AtCaret bool

	// ref stands in for Target.
	ref *ref
}

// IsEmpty reports whether the query names no element.
func (q Query) IsEmpty() bool { return q.Target == nil && q.ref == nil }

func (q Query) String() string {
	if q.ref != nil {
		return "ref " + q.ref.name
	}
	return q.Target.String()
}

// ErrAbsent answers an optional Query whose element is not there.
var ErrAbsent = errors.New("the element is absent")

// Page gives a place in a tab for one call, which takes no hold of the tab. The id 0 means the active tab.
func (d *Driver) Page(ctx context.Context, id TabID) (*Page, error) {
	tab, err := d.Tab(ctx, id)
	if err != nil {
		return nil, err
	}
	return d.pin(tab), nil
}

func (d *Driver) pin(tab *Tab) *Page { return &Page{driver: d, tab: tab, home: tab, pinned: true} }

// Hold gives a place for a run, which keeps other runs out of its tab until Release. A run that begins by
// navigating takes the active tab only if that is Rote's own and free. Any other run needs the active tab, and
// may borrow it from a run that is waiting for an answer.
func (d *Driver) Hold(ctx context.Context, navigates bool) (*Page, error) {
	p := &Page{driver: d}
	if navigates {
		tab := d.activeTab()
		if tab != nil && tab.own && read(tab, tab.isFree) {
			tab.shakeOff(ctx)
		}
		if tab != nil && tab.own && tab.hasCrashed() {
			tab = d.revive(ctx, tab)
		}
		if tab != nil && tab.own && tab.failure() == nil && p.take(tab, false) {
			return p, nil
		}
		return p, p.takeNewTab(ctx)
	}
	tab, err := d.Tab(ctx, 0)
	if err != nil {
		return nil, err
	}
	if tab.hasCrashed() && read(tab, func() bool { return tab.crashTold }) {
		tab = d.revive(ctx, tab)
	}
	if !p.take(tab, true) {
		return nil, fault.New(fault.Conflict, "another run is using the active tab; wait for it, stop it, or give this run a URL to begin at")
	}
	return p, nil
}

func (p *Page) takeNewTab(ctx context.Context) error {
	for {
		tab, err := p.driver.NewTab(ctx)
		// Another run may have taken the tab as it became the active one.
		if err != nil || p.take(tab, false) {
			return err
		}
	}
}

func (p *Page) take(tab *Tab, borrow bool) bool {
	tab.mu.Lock()
	defer tab.mu.Unlock()
	for _, waiting := range tab.holders {
		if !waiting || !borrow {
			return false
		}
	}
	if len(tab.holders) == 0 {
		tab.popups, tab.downloads, tab.traffic.refusals = nil, nil, nil
	}
	tab.holders[p] = false
	p.tab, p.home, p.entered = tab, tab, nil
	return true
}

func (p *Page) tabs() []*Tab { return append([]*Tab{p.home}, p.opened...) }

// SetWaiting lends the run's tabs out while it waits for an answer, and makes its current tab the active one.
func (p *Page) SetWaiting(waiting bool) {
	for _, tab := range p.tabs() {
		tab.update(func() { tab.holders[p] = waiting })
	}
	if waiting {
		p.driver.setActive(p.tab)
	}
}

// Release ends a Hold.
func (p *Page) Release() {
	for _, tab := range p.tabs() {
		tab.update(func() {
			delete(tab.holders, p)
			tab.crashTold = tab.hasCrashed()
		})
	}
}

// Discard closes the run's tabs.
func (p *Page) Discard(ctx context.Context) {
	for _, tab := range p.tabs() {
		_ = tab.browser.CloseTab(ctx, tab.ID)
	}
}

// Tab gives the current tab.
func (p *Page) Tab() *Tab { return p.tab }

// TabID names the current tab.
func (p *Page) TabID() TabID { return p.tab.ID }

// Inputs counts the times that the page was sent input or a script.
func (p *Page) Inputs() int { return p.inputs }

// Reset gets ready for another row: it closes the tabs that were opened and returns to the first, or takes a new
// one if that has closed.
func (p *Page) Reset(ctx context.Context) error {
	p.planned, p.entered, p.last = nil, nil, lastInput{}
	p.dropHold()
	for _, tab := range p.driver.followed() {
		if slices.Contains(p.opened, tab) || slices.ContainsFunc(p.tabs(), func(held *Tab) bool { return held.hasPopup(tab) }) {
			_ = tab.browser.CloseTab(ctx, tab.ID)
		}
	}
	p.opened = nil
	p.home.shakeOff(ctx)
	if p.home.hasCrashed() && p.take(p.driver.revive(ctx, p.home), false) && p.home.failure() == nil {
		return nil
	}
	if p.home.failure() != nil {
		return p.takeNewTab(ctx)
	}
	p.home.update(func() { p.home.popups = nil })
	if p.tab != p.home {
		p.moveTo(ctx, p.home)
	}
	return nil
}

func (t *Tab) hasPopup(popup *Tab) bool {
	return read(t, func() bool { return slices.Contains(t.popups, popup) })
}

func (p *Page) moveTo(ctx context.Context, tab *Tab) {
	if !slices.Contains(p.tabs(), tab) {
		p.opened = append(p.opened, tab)
		tab.update(func() { tab.holders[p] = false })
	}
	p.tab, p.entered = tab, nil
	p.driver.setActive(tab)
	_ = tab.browser.Activate(ctx, tab.ID, false)
}

// regain moves on from a tab that has closed to the one that it came from.
func (p *Page) regain(ctx context.Context) error {
	err := p.tab.failure()
	if !errors.Is(err, errTabClosed) {
		return err
	}
	if p.pinned {
		return fault.New(fault.TabNotFound, "tab %d has closed; tabs-list gives the open ones", p.tab.ID)
	}
	// The tabs that this run was in, latest first, then those that an earlier run came from.
	before := p.tabs()
	slices.Reverse(before)
	for tab := p.tab.opener; tab != nil; tab = tab.opener {
		before = append(before, tab)
	}
	if p.tab.opener != nil {
		before = append([]*Tab{p.tab.opener}, before...)
	}
	for _, tab := range before {
		if tab.failure() == nil {
			if !slices.Contains(p.tabs(), tab) {
				p.home = tab
			}
			p.moveTo(ctx, tab)
			return nil
		}
	}
	return fault.New(fault.TabNotFound, "tab %d was closed, and there is none that it came from; open the page again", p.tab.ID)
}

func (p *Page) note(text string) {
	if p.OnNote != nil {
		p.OnNote(text)
	}
}

func (p *Page) warn(text string) {
	if p.OnWarning != nil && text != "" {
		p.OnWarning(text)
	}
}
