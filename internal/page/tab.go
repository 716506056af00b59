package page

import (
	"context"
	_ "embed"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/inspector"
	"github.com/chromedp/cdproto/network"
	cdppage "github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/target"

	"rote/internal/browser"
	"rote/internal/cdp"
	"rote/internal/fault"
	"rote/internal/origin"
	"rote/internal/snip"
)

//go:embed runtime.js
var runtimeSource string

const (
	worldName   = "rote"
	bindingName = "roteSignal"
)

var errTabClosed = errors.New("the tab was closed")

// Tab follows the events of one tab, and of the cross-site frames in it.
type Tab struct {
	ID      TabID
	browser browser.Browser
	session *cdp.Session
	// opener is the tab that this one came from.
	opener *Tab
	// isUnasked is set for a popup that no click or key of its own has opened.
	isUnasked bool
	// own is set for a tab that Rote opened, as opposed to one of the user's.
	own bool
	// isolated is set for a tab in a context of its own, which no person types into.
	isolated bool
	allow    *origin.List
	secrets  *secrets
	reviving sync.Once
	// used is when a call last asked for the tab or waited on it.
	used atomic.Pointer[time.Time]
	// turn is held by the tool call that is acting in the tab.
	turn chan struct{}
	// life ends, with a cause, when the tab closes, crashes or lapses.
	life context.Context
	end  context.CancelCauseFunc

	mu sync.Mutex
	// changed is closed and replaced whenever something happens that a waiter may care about.
	changed chan struct{}
	main    *frame
	frames  map[frameID]*frame
	// sessions are the tab's own, and those of its cross-site frames.
	sessions []*cdp.Session
	// moves counts the navigations of all frames, within a document too.
	moves int
	// topMoved is that count after the top page's latest one, and movesSeen as the latest tool call left it.
	topMoved, movesSeen int
	// collectedAt is the top page's count of commits when its garbage was last collected.
	collectedAt int
	// restricted is the error of a navigation that was refused.
	restricted error
	console    console
	netlog     netlog
	// remembered holds snapshots to compare with, and interrupted the state before an action that a dialog holds up.
	remembered [2]struct {
		key  string
		seen *Observation
	}
	interrupted baseline
	// viewport is the size that Resize has set.
	viewport *emulation.SetDeviceMetricsOverrideParams
	// latest is the last observation of the whole page.
	latest *Observation
	// awaitsPage is set while a popup still shows the blank page that it opened with.
	awaitsPage bool
	// windowURL is the address of the window that the page asked for at windowAsked, until that window is there.
	windowURL   string
	windowAsked time.Time
	// unaskedWindows counts the windows that the page has asked for without a click or a key, and that are yet to come.
	unaskedWindows int
	popups         []*Tab
	traffic        traffic
	dialog         *Dialog
	lastDialog     struct {
		closed time.Time
		streak int
	}
	downloads []*download
	// holders are the runs that use the tab, each with whether it is waiting for an answer.
	holders map[*Page]bool
	// crashTold is set when a run has ended in the tab after its crash, and so has told of it.
	crashTold bool
	// stuck is closed when the page answers a call that was given up on.
	stuck <-chan struct{}
	// ending is closed when endScript has found a script to end, and isMaimed is set for a page that came before then.
	ending   <-chan struct{}
	isMaimed bool
	witness  witness
	// What the action under way is waiting to hear.
	chooser *chooser
	dragged *dragData
	saveTo  *destination
	saving  *download
}

// newTab completes a tab of which the fields that never change are set, and starts to follow it. It carries on
// from before, the same tab in an earlier session, which may be nil.
func newTab(t, before *Tab) *Tab {
	session := t.session
	t.complete(before)
	if t.viewport != nil {
		cdp.Send(session, emulation.SetDeviceMetricsOverride, *t.viewport)
	}
	cdp.On(session, inspector.TargetCrashed, func(inspector.EventTargetCrashed) { t.onCrash() })
	// In a background tab no frames are drawn, and input waits for one, unless the page believes it has the focus.
	cdp.Send(session, emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true})
	if t.own && !t.isolated && t.opener == nil && t.browser.Info().PID != 0 {
		// A blank tab gives the keyboard to the address bar. The page would show a caret all the same, and a person
		// would type their password into a search.
		cdp.Send(session, cdppage.BringToFront, cdp.Empty{})
	}
	t.watch(session)
	return t
}

func (t *Tab) complete(before *Tab) {
	t.turn, t.changed, t.frames, t.holders = make(chan struct{}, 1), make(chan struct{}), map[frameID]*frame{}, map[*Page]bool{}
	t.traffic, t.console, t.netlog = newTraffic(), newConsole(), newNetlog()
	t.life, t.end = context.WithCancelCause(context.Background())
	t.console.collecting = t.isolated
	t.touch()
	if before != nil {
		before.mu.Lock()
		defer before.mu.Unlock()
		t.opener, t.own, t.console, t.viewport = before.opener, t.own || before.own, before.console, before.viewport
		t.isolated = before.isolated
	}
}

func (t *Tab) adoptPopup(id TabID, session *cdp.Session) *Tab {
	witness := read(t, func() witness { return t.witness })
	popup := newTab(&Tab{witness: witness, ID: id, browser: t.browser, session: session, opener: t, own: true, allow: t.allow, secrets: t.secrets, isolated: t.isolated}, nil)
	t.update(func() {
		// Where the browser cannot hold a popup back, its page may be there already.
		popup.update(func() { popup.awaitsPage = isWeb(t.windowURL) && (popup.main == nil || !isWeb(popup.main.url)) })
		t.popups = append(slices.DeleteFunc(t.popups, func(old *Tab) bool { return old.failure() != nil }), popup)
		t.windowURL, popup.isUnasked, t.unaskedWindows = "", t.unaskedWindows > 0, max(0, t.unaskedWindows-1)
	})
	return popup
}

// watch sets up the session of the tab or of one of its cross-site frames, which inherit nothing.
func (t *Tab) watch(s *cdp.Session) {
	t.watchFrames(s)
	t.watchWorlds(s)
	on(t, s, cdppage.JavascriptDialogOpening.Method, t.onDialogOpened)
	on(t, s, cdppage.JavascriptDialogClosed.Method, t.onDialogClosed)
	on(t, s, cdppage.WindowOpen.Method, func(e cdppage.EventWindowOpen) {
		if t.windowURL, t.windowAsked = e.URL, time.Now(); !e.UserGesture {
			t.unaskedWindows++
		}
	})
	on(t, s, cdppage.FileChooserOpened.Method, func(e cdppage.EventFileChooserOpened) { t.chooser = &chooser{s, e} })
	on(t, s, "Input.dragIntercepted", func(e struct{ Data *dragData }) { t.dragged = e.Data })

	cdp.Send(s, inspector.Enable, cdp.Empty{})
	cdp.Send(s, cdppage.Enable, cdppage.EnableParams{})
	t.watchConsole(s, false)
	cdp.Send(s, runtime.Enable, cdp.Empty{})
	cdp.Send(s, runtime.AddBinding, runtime.AddBindingParams{Name: bindingName, ExecutionContextName: worldName})
	cdp.Send(s, cdppage.AddScriptToEvaluateOnNewDocument, cdppage.AddScriptToEvaluateOnNewDocumentParams{
		Source: runtimeSource, WorldName: worldName, RunImmediately: new(true),
	})
	cdp.Send(s, cdppage.SetLifecycleEventsEnabled, cdppage.SetLifecycleEventsEnabledParams{Enabled: true})
	cdp.Send(s, dom.Enable, dom.EnableParams{})
	t.watchShared(s, false)
	t.update(func() {
		if t.sessions = append(t.sessions, s); t.witness != nil {
			t.witness.watch(t, s)
		}
	})
	tree := cdp.Send(s, cdppage.GetFrameTree, cdp.Empty{})
	go func() {
		if result, err := tree.Wait(t.life); err == nil {
			t.update(func() { t.learnFrames(result.FrameTree) })
		} else if fault.Is(err, fault.DebuggerUnavailable) {
			// The session was lost before the driver knew of the tab.
			t.end(err)
		}
	}()
}

// watchShared sets up what pages and workers have in common: requests, and children.
func (t *Tab) watchShared(s *cdp.Session, isWorker bool) {
	t.watchTraffic(s)
	cdp.On(s, target.AttachedToTarget, func(e target.EventAttachedToTarget) {
		child := s.Child(string(e.SessionID))
		if e.TargetInfo != nil && e.TargetInfo.Type == "iframe" {
			on(t, child, inspector.TargetCrashed.Method, func(struct{}) { t.dropWorlds(child) })
			t.watch(child)
		} else {
			t.watchConsole(child, true)
			cdp.Send(child, runtime.Enable, cdp.Empty{})
			t.watchShared(child, true)
		}
		cdp.Send(child, runtime.RunIfWaitingForDebugger, cdp.Empty{})
	})
	on(t, s, target.DetachedFromTarget.Method, func(e target.EventDetachedFromTarget) {
		child := s.Child(string(e.SessionID))
		t.sessions = slices.DeleteFunc(t.sessions, func(other *cdp.Session) bool { return other == child })
		t.dropWorlds(child)
		child.Forget()
	})
	cdp.Send(s, network.Enable, network.EnableParams{
		MaxTotalBufferSize: new(int64(16 << 20)), MaxResourceBufferSize: new(int64(4 << 20)), MaxPostDataSize: new(int64(1)),
	})
	t.fence(s)
	children := target.Filter{{Type: "worker"}}
	if !isWorker {
		children = append(children, target.Filter{{Type: "iframe"}, {Type: "service_worker"}}...)
	}
	cdp.Send(s, target.SetAutoAttach, target.SetAutoAttachParams{AutoAttach: true, WaitForDebuggerOnStart: true, Flatten: new(true), Filter: children})
}

// located gives an address and a title as they may be shown.
func (t *Tab) located(where Location) Location {
	// A page with no title has its address for one.
	return Location{t.ID, snip.To(t.secrets.hideInQuery(where.URL), 1000), snip.To(t.secrets.hideInQuery(where.Title), 150)}
}

// on handles an event under the tab's lock, and wakes whoever waits.
func on[E any](t *Tab, s *cdp.Session, method string, handle func(E)) {
	cdp.OnPart(s, method, func(event E) {
		t.update(func() {
			if handle(event); t.witness != nil {
				t.witness.hear(t, s, event)
			}
		})
	})
}

func (t *Tab) update(change func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	change()
	close(t.changed)
	t.changed = make(chan struct{})
}

// read gives what look sees under the tab's lock.
func read[T any](t *Tab, look func() T) T {
	t.mu.Lock()
	defer t.mu.Unlock()
	return look()
}

func (t *Tab) nextChange() <-chan struct{} {
	t.touch()
	return read(t, func() chan struct{} { return t.changed })
}

// failure says why the tab cannot be used any more, if it cannot.
func (t *Tab) failure() error {
	if isClosed(t.browser.Done()) {
		return browser.Gone()
	}
	return context.Cause(t.life)
}
