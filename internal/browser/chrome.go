package browser

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	proto "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/target"

	"rote/internal/cdp"
	"rote/internal/fault"
)

var lastTabID atomic.Int64

// chrome is a Browser over a browser-level connection, launched or attached.
type chrome struct {
	conn     *cdp.Conn
	listener Listener
	info     Info
	// release ends the browser, or only the connection.
	release func()
	once    sync.Once
	// context is empty but for what Isolate gives.
	context proto.BrowserContextID
	// saving says where downloads go.
	saving cdpbrowser.SetDownloadBehaviorParams

	mu        sync.Mutex
	tabs      []*chromeTab
	downloads map[string]*Download
	contexts  map[proto.BrowserContextID]*chrome
	// targets holds every tab that a context has had, since one that was opened for a download is gone at once.
	targets map[target.ID]bool
	// spare is set until the blank tab that a launched browser starts with has been handed out.
	spare    bool
	firstTab chan struct{}
}

type chromeTab struct {
	id      TabID
	target  target.ID
	session *cdp.Session
	closed  chan struct{}
}

func newChrome(transport cdp.Transport, listener Listener) *chrome {
	c := &chrome{
		conn:      cdp.NewConn(transport),
		listener:  listener,
		downloads: map[string]*Download{},
		contexts:  map[proto.BrowserContextID]*chrome{},
		firstTab:  make(chan struct{}),
	}
	c.release = c.conn.Close
	root := c.conn.Root()
	cdp.On(root, target.AttachedToTarget, func(e target.EventAttachedToTarget) { c.contextOfTab(e.TargetInfo).onAttached(e) })
	cdp.On(root, target.DetachedFromTarget, c.onDetached)
	cdp.On(root, cdpbrowser.DownloadWillBegin, func(e cdpbrowser.EventDownloadWillBegin) { c.contextOfFrame(e.FrameID).onDownloadBegan(e) })
	cdp.On(root, cdpbrowser.DownloadProgress, func(e cdpbrowser.EventDownloadProgress) {
		for _, each := range c.withContexts() {
			each.onDownloadProgress(e)
		}
	})
	return c
}

func (c *chrome) start(ctx context.Context, downloads cdpbrowser.SetDownloadBehaviorParams) error {
	root := c.conn.Root()
	downloads.EventsEnabled = new(true)
	c.saving = downloads
	version := cdp.Send(root, cdpbrowser.GetVersion, cdp.Empty{})
	cdp.Send(root, cdpbrowser.SetDownloadBehavior, downloads)
	if _, err := cdp.Call(ctx, root, target.SetAutoAttach, target.SetAutoAttachParams{
		AutoAttach: true, WaitForDebuggerOnStart: true, Flatten: new(true), Filter: target.Filter{{Type: "page"}},
	}); err != nil {
		return err
	}
	about, err := version.Wait(ctx)
	c.info.Product = about.Product
	return err
}

func (c *chrome) onAttached(event target.EventAttachedToTarget) {
	session := c.conn.Session(string(event.SessionID))
	defer cdp.Send(session, runtime.RunIfWaitingForDebugger, cdp.Empty{})
	// A page with a subtype, such as a prerendered one, is not a tab.
	if event.TargetInfo == nil || event.TargetInfo.Subtype != "" {
		return
	}
	tab := &chromeTab{TabID(lastTabID.Add(1)), event.TargetInfo.TargetID, session, make(chan struct{})}
	c.mu.Lock()
	if c.tabs = append(c.tabs, tab); c.context != "" {
		c.targets[tab.target] = true
	}
	select {
	case <-c.firstTab:
	default:
		close(c.firstTab)
	}
	c.mu.Unlock()
	if opener := c.find(func(t *chromeTab) bool { return t.target == event.TargetInfo.OpenerID }); opener != nil {
		c.listener.TabOpened(tab.id, opener.id, session)
	} else if event.TargetInfo.URL != "about:blank" {
		c.listener.TabOpened(tab.id, 0, session)
	}
}

func (c *chrome) onDetached(event target.EventDetachedFromTarget) {
	session := c.conn.Session(string(event.SessionID))
	defer session.Forget()
	for _, each := range c.withContexts() {
		each.drop(session)
	}
}

func (c *chrome) drop(session *cdp.Session) {
	c.mu.Lock()
	at := slices.IndexFunc(c.tabs, func(t *chromeTab) bool { return t.session == session })
	if at < 0 {
		c.mu.Unlock()
		return
	}
	tab := c.tabs[at]
	c.tabs = slices.Delete(c.tabs, at, at+1)
	c.mu.Unlock()
	c.listener.TabClosed(tab.id)
	close(tab.closed)
}

func (c *chrome) find(match func(*chromeTab) bool) *chromeTab {
	c.mu.Lock()
	defer c.mu.Unlock()
	if at := slices.IndexFunc(c.tabs, match); at >= 0 {
		return c.tabs[at]
	}
	return nil
}

func (c *chrome) tab(id TabID) (*chromeTab, error) {
	if tab := c.find(func(t *chromeTab) bool { return t.id == id }); tab != nil {
		return tab, nil
	}
	return nil, NoTab(id)
}

// NoTab is the error for an id that names no open tab.
func NoTab(id TabID) error {
	return fault.New(fault.TabNotFound, "there is no tab %d: it was closed, or the browser was restarted", id)
}

func (c *chrome) Tabs(ctx context.Context) ([]TabInfo, error) {
	all, err := cdp.Call(ctx, c.conn.Root(), target.GetTargets, target.GetTargetsParams{})
	if err != nil {
		return nil, linkFault(err)
	}
	var tabs []TabInfo
	var windows []cdp.Reply[cdpbrowser.GetWindowForTargetResult]
	for _, info := range all.TargetInfos {
		if tab := c.find(func(t *chromeTab) bool { return t.target == info.TargetID }); tab != nil {
			// For its first moments a new tab has no title, and may have no address.
			address := cmp.Or(info.URL, "about:blank")
			tabs = append(tabs, TabInfo{ID: tab.id, URL: address, Title: cmp.Or(info.Title, address)})
			windows = append(windows, c.windowOf(tab))
		}
	}
	for i, reply := range windows {
		window, _ := reply.Wait(ctx)
		tabs[i].WindowID = int(window.WindowID)
	}
	slices.SortFunc(tabs, func(a, b TabInfo) int { return int(a.ID - b.ID) })
	return tabs, nil
}

func (c *chrome) windowOf(tab *chromeTab) cdp.Reply[cdpbrowser.GetWindowForTargetResult] {
	return cdp.Send(c.conn.Root(), cdpbrowser.GetWindowForTarget, cdpbrowser.GetWindowForTargetParams{TargetID: tab.target})
}

func (c *chrome) NewTab(ctx context.Context) (TabID, error) {
	c.mu.Lock()
	if c.spare && len(c.tabs) > 0 {
		defer c.mu.Unlock()
		c.spare = false
		return c.tabs[0].id, nil
	}
	c.mu.Unlock()
	created, err := cdp.Call(ctx, c.conn.Root(), target.CreateTarget, c.blankTab())
	if err != nil {
		return 0, linkFault(err)
	}
	// Chrome announces the attachment before it answers.
	tab := c.find(func(t *chromeTab) bool { return t.target == created.TargetID })
	if tab == nil {
		return 0, fault.New(fault.TabNotFound, "the new tab was closed as it opened; try again")
	}
	return tab.id, nil
}

func (c *chrome) Attach(_ context.Context, id TabID) (*cdp.Session, error) {
	tab, err := c.tab(id)
	if err != nil {
		return nil, err
	}
	return tab.session, nil
}

// Release does nothing, since such a browser shares its tabs with any number of debuggers.
func (c *chrome) Release(TabID, error) {}

func (c *chrome) Activate(ctx context.Context, id TabID, focusWindow bool) error {
	tab, err := c.tab(id)
	if err != nil {
		return err
	}
	if focusWindow {
		if window, _ := c.windowOf(tab).Wait(ctx); window.Bounds != nil && window.Bounds.WindowState == cdpbrowser.WindowStateMinimized {
			cdp.Send(c.conn.Root(), cdpbrowser.SetWindowBounds, cdpbrowser.SetWindowBoundsParams{
				WindowID: window.WindowID, Bounds: &cdpbrowser.Bounds{WindowState: cdpbrowser.WindowStateNormal},
			})
		}
	}
	_, err = cdp.Call(ctx, c.conn.Root(), target.ActivateTarget, target.ActivateTargetParams{TargetID: tab.target})
	return linkFault(err)
}

func (c *chrome) CloseTab(ctx context.Context, id TabID) error {
	tab, err := c.tab(id)
	if err != nil {
		return err
	}
	cdp.Send(c.conn.Root(), target.CloseTarget, target.CloseTargetParams{TargetID: tab.target})
	select {
	case <-tab.closed:
	case <-c.Done(): // A headed browser ends with its last tab.
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	return nil
}

func (c *chrome) Replace(ctx context.Context, id TabID) error {
	old, err := c.tab(id)
	if err != nil {
		return err
	}
	spareID, err := c.NewTab(ctx)
	if err != nil {
		return err
	}
	fresh, err := c.tab(spareID)
	if err != nil {
		return err
	}
	c.mu.Lock()
	for i, tab := range c.tabs {
		switch tab {
		case old:
			c.tabs[i] = &chromeTab{spareID, old.target, old.session, old.closed}
		case fresh:
			c.tabs[i] = &chromeTab{id, fresh.target, fresh.session, fresh.closed}
		}
	}
	c.mu.Unlock()
	return c.CloseTab(ctx, spareID)
}

func (c *chrome) Info() Info            { return c.info }
func (c *chrome) Done() <-chan struct{} { return c.conn.Done() }
func (c *chrome) Close()                { c.once.Do(c.release) }

// Gone is the error of work that was cut off because the browser, or the link to it, ended.
func Gone() error {
	return fault.New(fault.Disconnected, "the browser crashed, froze or was closed, or the link to it was cut; the next call starts or connects to it again")
}

func linkFault(err error) error {
	if errors.Is(err, cdp.ErrClosed) {
		return Gone()
	}
	return err
}
