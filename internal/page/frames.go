package page

import (
	"slices"
	"sync/atomic"
	"time"

	proto "github.com/chromedp/cdproto/cdp"
	cdppage "github.com/chromedp/cdproto/page"

	"rote/internal/cdp"
)

const (
	// startGrace is how long a navigation that a page asked for may take to start. Some never do.
	startGrace = time.Second
	// loadGrace is how long a parsed page with no script on its way gets to finish loading.
	loadGrace = 100 * time.Millisecond
	// scriptPatience bounds the wait for a script that the page can be parsed without.
	scriptPatience = 5 * time.Second
)

type frameID = proto.FrameID

var lastFrame atomic.Int64

// frame is the top page of a tab or a frame in it. Its fields are guarded by the tab's lock.
type frame struct {
	id     frameID
	order  int64
	parent *frame
	url    string
	// unreachable is the address that failed, while the frame shows the browser's error page.
	unreachable string
	// world is Rote's isolated world in the current document, and pageWorld the one of the page's scripts.
	world, pageWorld *world
	// used is set once an element was found in the frame. The requests of other frames are not waited for.
	used bool

	// commits counts the documents that the frame has had.
	commits           int
	loader            proto.LoaderID
	committed, parsed time.Time
	// readyAt is when the document was parsed or, later, loaded.
	readyAt time.Time
	loaded  bool
	// posted is set for a document that is the answer to a POST, and posts for a navigation that sends one.
	posted, posts bool

	// requested is when the page asked to navigate. Once that has started, pending names it.
	requested  time.Time
	pending    proto.LoaderID
	pendingURL string
}

func (t *Tab) frame(id frameID) *frame {
	if t.frames[id] == nil {
		t.frames[id] = &frame{id: id, order: lastFrame.Add(1), committed: time.Now()}
	}
	return t.frames[id]
}

func (t *Tab) watchFrames(s *cdp.Session) {
	on(t, s, cdppage.FrameAttached.Method, func(e struct{ FrameID, ParentFrameID frameID }) {
		t.frame(e.FrameID).parent = t.frame(e.ParentFrameID)
	})
	on(t, s, cdppage.FrameDetached.Method, func(e cdppage.EventFrameDetached) {
		// A frame that moves to another process is only swapped.
		if f := t.frames[e.FrameID]; f != nil && e.Reason != cdppage.FrameDetachedReasonSwap {
			t.dropFrame(f)
		}
	})
	on(t, s, cdppage.FrameRequestedNavigation.Method, func(e cdppage.EventFrameRequestedNavigation) {
		if e.Disposition == cdppage.ClientNavigationDispositionNewTab || e.Disposition == cdppage.ClientNavigationDispositionNewWindow {
			t.windowURL, t.windowAsked = e.URL, time.Now()
		}
		if f := t.frames[e.FrameID]; f != nil && e.Disposition == cdppage.ClientNavigationDispositionCurrentTab && isWeb(e.URL) {
			f.requested, f.pendingURL = time.Now(), e.URL
		}
	})
	on(t, s, cdppage.FrameStartedNavigating.Method, func(e cdppage.EventFrameStartedNavigating) {
		if kind := string(e.NavigationType); kind != "sameDocument" && kind != "historySameDocument" {
			f := t.frame(e.FrameID)
			f.requested, f.pending, f.pendingURL = time.Time{}, e.LoaderID, e.URL
		}
	})
	on(t, s, cdppage.NavigatedWithinDocument.Method, func(e cdppage.EventNavigatedWithinDocument) {
		if f := t.frames[e.FrameID]; f != nil {
			f.url = e.URL
			t.noteMove(f)
			if f.pendingURL == e.URL {
				f.requested = time.Time{}
			}
		}
	})
	on(t, s, cdppage.FrameStoppedLoading.Method, func(e cdppage.EventFrameStoppedLoading) {
		if f := t.frames[e.FrameID]; f != nil {
			f.pending, f.loaded = "", true
		}
	})
	on(t, s, cdppage.FrameNavigated.Method, t.onCommit)
	on(t, s, cdppage.LifecycleEvent.Method, t.onLifecycle)
}

func (t *Tab) onCommit(e cdppage.EventFrameNavigated) {
	if e.Frame == nil {
		return
	}
	f := t.frame(e.Frame.ID)
	for _, child := range t.children(f) {
		t.dropFrame(child)
	}
	t.place(f, e.Frame)
	if f.commits++; f == t.main {
		t.isMaimed, t.ending = t.ending != nil && !isClosed(t.ending), nil
	}
	t.noteMove(f)
	f.posted, f.posts = f.posts, false
	f.begin(e.Frame.LoaderID)
	// No load event follows a page's return from the back/forward cache.
	f.loaded = f.loaded || e.Type == cdppage.NavigationTypeBackForwardCacheRestore
	if f.pending == e.Frame.LoaderID || f.loaded {
		f.pending = ""
	}
	t.traffic.forget(f)
}

func (t *Tab) noteMove(f *frame) {
	if t.moves++; f.parent == nil {
		t.topMoved = t.moves
	}
}

func (f *frame) begin(loader proto.LoaderID) {
	if f.loader != loader {
		f.loader, f.committed, f.parsed, f.loaded, f.requested = loader, time.Now(), time.Time{}, false, time.Time{}
	}
}

func (t *Tab) onLifecycle(e cdppage.EventLifecycleEvent) {
	switch e.Name {
	case "init", "commit":
		t.frame(e.FrameID).begin(e.LoaderID)
	case "DOMContentLoaded":
		f := t.frame(e.FrameID)
		f.parsed, f.readyAt = time.Now(), time.Now()
	case "load":
		f := t.frame(e.FrameID)
		f.loaded, f.readyAt = true, time.Now()
	}
}

func (t *Tab) place(f *frame, about *proto.Frame) {
	f.url, f.unreachable = about.URL+about.URLFragment, about.UnreachableURL
	if about.ParentID != "" {
		f.parent = t.frame(about.ParentID)
		return
	}
	t.main = f
	t.awaitsPage = t.awaitsPage && (f.url == "" || f.url == ":" || f.url == blankURL)
}

// learnFrames takes in the frames that were there before the session was. Events have told of any later change.
func (t *Tab) learnFrames(tree *cdppage.FrameTree) {
	if tree == nil || tree.Frame == nil {
		return
	}
	if f := t.frames[tree.Frame.ID]; (f != nil && f.commits == 0) || (f == nil && tree.Frame.ParentID == "") {
		t.place(t.frame(tree.Frame.ID), tree.Frame)
	}
	// A sandboxed srcdoc may commit in its own process before that has a session, and no event then tells of it.
	if f := t.frames[tree.Frame.ID]; f != nil && f.parent != nil && f.pending != "" && f.pending == tree.Frame.LoaderID {
		t.place(f, tree.Frame)
		f.pending = ""
	}
	for _, child := range tree.ChildFrames {
		t.learnFrames(child)
	}
}

func (t *Tab) children(parent *frame) []*frame {
	var children []*frame
	for _, f := range t.frames {
		if f.parent == parent {
			children = append(children, f)
		}
	}
	slices.SortFunc(children, func(a, b *frame) int { return int(a.order - b.order) })
	return children
}

func (t *Tab) dropFrame(f *frame) {
	for _, child := range t.children(f) {
		t.dropFrame(child)
	}
	delete(t.frames, f.id)
	f.world, f.pageWorld, f.pending, f.requested, f.loaded = nil, nil, "", time.Time{}, true
	t.traffic.forget(f)
}

// abandon notes that a navigation will bring no page: it was cancelled, or met a 204 or a download.
func (t *Tab) abandon(f *frame) {
	f.pending, f.requested, f.posts = "", time.Time{}, false
	if f.parent == nil {
		t.awaitsPage = false
	}
}

func (f *frame) isNavigating() bool {
	return f.pending != "" || time.Since(f.requested) < startGrace
}

// whyUnready says what keeps a frame from being used, or "" when its page is there and its scripts have run.
// The load event alone will not do, since one picture can hold it back for ever.
func (t *Tab) whyUnready(f *frame) string {
	switch {
	case f == nil:
		return "the tab has not answered yet"
	case f.isNavigating():
		return "no page has come yet from " + PlainURL(f.pendingURL)
	case f == t.main && t.awaitsPage:
		return "the new tab is still blank"
	case f.loaded:
		return ""
	}
	if script := t.traffic.scriptOf(f); script != nil {
		return "the page is still waiting for its script " + PlainURL(script.url)
	}
	if f.parsed.IsZero() && time.Since(f.committed) < scriptPatience {
		return "the page is still arriving"
	}
	if time.Since(f.parsed) < loadGrace || time.Since(t.traffic.lastScript) < loadGrace {
		return "the page is still loading"
	}
	return ""
}
