package browser

import (
	"context"
	"maps"
	"os"
	"slices"
	"time"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	proto "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/target"

	"rote/internal/cdp"
	"rote/internal/fault"
)

// disposalTime bounds the wait for a browser to drop a context.
const disposalTime = 10 * time.Second

// Isolator is a Browser that can give contexts. That of the extension cannot.
type Isolator interface {
	// Isolate gives a Browser whose tabs share no cookies, storage or cache with any others, and are listed nowhere
	// else. Its Close disposes of them.
	Isolate(ctx context.Context, listener ContextListener) (Browser, error)
}

// ContextListener hears of one context.
type ContextListener interface {
	Listener
	// HasFrame tells whose a download is, since Chrome names only its frame.
	HasFrame(frameID string) bool
}

func (c *chrome) Isolate(ctx context.Context, listener ContextListener) (Browser, error) {
	root := c.conn.Root()
	// A context that was asked for must be heard of, or it could not be disposed of.
	patient, cancel := context.WithTimeout(context.WithoutCancel(ctx), launchTimeout)
	defer cancel()
	created, err := cdp.Call(patient, root, target.CreateBrowserContext, target.CreateBrowserContextParams{DisposeOnDetach: new(true)})
	if err = linkFault(err); fault.Is(err, fault.Disconnected) {
		return nil, err
	} else if err != nil {
		return nil, fault.New(fault.Forbidden, "the browser gives no context with empty cookies and storage (%v); a policy may have turned incognito windows off", err)
	}
	own := &chrome{
		conn: c.conn, listener: listener, info: Info{Product: c.info.Product, PID: c.info.PID}, context: created.BrowserContextID,
		downloads: map[string]*Download{}, targets: map[target.ID]bool{}, firstTab: make(chan struct{}),
	}
	own.release = func() { c.dispose(own) }
	c.mu.Lock()
	c.contexts[own.context] = own
	c.mu.Unlock()
	saving := c.saving
	if saving.BrowserContextID = own.context; saving.DownloadPath == "" {
		// Left to itself, a browser that Rote has attached to drops the downloads of a context.
		dir, err := os.MkdirTemp("", "rote-downloads-")
		if err != nil {
			own.Close()
			return nil, err
		}
		saving.Behavior, saving.DownloadPath = cdpbrowser.SetDownloadBehaviorBehaviorAllowAndName, dir
		own.release = func() {
			c.dispose(own)
			_ = os.RemoveAll(dir)
		}
	}
	cdp.Send(root, cdpbrowser.SetDownloadBehavior, saving)
	return own, nil
}

func (c *chrome) dispose(own *chrome) {
	ctx, cancel := context.WithTimeout(context.Background(), disposalTime)
	defer cancel()
	_, _ = cdp.Call(ctx, c.conn.Root(), target.DisposeBrowserContext, target.DisposeBrowserContextParams{BrowserContextID: own.context})
	c.mu.Lock()
	delete(c.contexts, own.context)
	c.mu.Unlock()
	own.mu.Lock()
	tabs := slices.Clone(own.tabs)
	for guid, download := range own.downloads {
		delete(own.downloads, guid)
		close(download.Done)
	}
	own.mu.Unlock()
	for _, tab := range tabs {
		own.drop(tab.session)
		tab.session.Forget()
	}
}

func (c *chrome) blankTab() target.CreateTargetParams {
	params := target.CreateTargetParams{URL: "about:blank", BrowserContextID: c.context}
	if c.context != "" {
		// Its window must not take the keyboard from whoever works at this machine.
		params.Focus = new(false)
	}
	return params
}

func (c *chrome) withContexts() []*chrome {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.AppendSeq([]*chrome{c}, maps.Values(c.contexts))
}

func (c *chrome) contextOfTab(info *target.Info) *chrome {
	c.mu.Lock()
	defer c.mu.Unlock()
	if info != nil && c.contexts[info.BrowserContextID] != nil {
		return c.contexts[info.BrowserContextID]
	}
	return c
}

func (c *chrome) contextOfFrame(id proto.FrameID) *chrome {
	for _, own := range c.withContexts()[1:] {
		own.mu.Lock()
		// A tab's top frame has the tab's id.
		isTop := own.targets[target.ID(id)]
		own.mu.Unlock()
		if isTop || own.listener.(ContextListener).HasFrame(string(id)) {
			return own
		}
	}
	return c
}
