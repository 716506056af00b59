package mcpserver

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"rote/internal/fault"
	"rote/internal/macro"
	"rote/internal/page"
	"rote/internal/teach"
)

// navigationTimeout is the default of the tools that load a page.
const navigationTimeout = 30 * time.Second

type tabArg struct {
	TabID page.TabID `json:"tabId"`
}

type neededTabArg struct {
	TabID page.TabID `json:"tabId" need:"yes"`
}

type urlArgs struct {
	URL string `json:"url" need:"yes"`
	timeoutArg
}

type navigateArgs struct {
	neededTabArg
	urlArgs
}

type historyArgs struct {
	tabArg
	timeoutArg
}

type activateArgs struct {
	tabArg
	FocusWindow bool `json:"focusWindow" about:"Also restore a minimised window."`
}

type resizeArgs struct {
	Width  int `json:"width" need:"yes" range:"1 10000"`
	Height int `json:"height" need:"yes" range:"1 10000"`
	tabArg
}

// tabResult is a tab's fields.
type tabResult struct {
	page.TabState
	Closed bool   `json:"closed,omitempty"`
	Action int    `json:"action,omitempty"`
	Notice string `json:"notice,omitempty"`
}

func tabTools() []tool {
	return []tool{
		{
			name: "tabs-list", toolset: Browser, effect: looks, about: "List the open tabs. The active one is that which a call with no tabId means.",
			action: does(func(c *call, _ struct{}) (any, error) {
				tabs, err := c.Driver.Tabs(c.ctx)
				return map[string]any{"tabs": tabs}, err
			}),
		},
		{
			name: "tab-current", toolset: Browser, effect: looks, about: "Give the active tab.",
			action: does(func(c *call, _ struct{}) (any, error) {
				p, err := c.glance(0)
				if err != nil {
					return nil, err
				}
				return p.State(c.ctx)
			}),
		},
		{name: "tab-activate", toolset: Browser, effect: moves, action: does(activateTab), about: "Make a tab the active one, and bring it to the front."},
		{name: "open-tab", toolset: Browser, effect: moves, action: does(openTab), about: "Open an http or https URL in a new tab, which becomes the active one. Returns when the page is ready."},
		{name: "close-tab", toolset: Browser, effect: acts, action: does(closeTab), about: "Close a tab, without asking its page."},
		{name: "tab-navigate", toolset: Browser, effect: moves, action: does(navigateTab), about: "Open an http or https URL in a tab. Returns when the page is ready."},
		{
			name: "tab-back", toolset: Browser, effect: moves, about: "Go one page back.",
			action: does(func(c *call, args historyArgs) (any, error) {
				return c.move(args.TabID, macro.Step{Type: macro.Back}, func(p *page.Page) error { return p.Back(c.ctx, args.or(navigationTimeout)) })
			}),
		},
		{
			name: "tab-forward", toolset: Browser, effect: moves, about: "Go one page forward.",
			action: does(func(c *call, args historyArgs) (any, error) {
				return c.move(args.TabID, macro.Step{Type: macro.Forward}, func(p *page.Page) error { return p.Forward(c.ctx, args.or(navigationTimeout)) })
			}),
		},
		{name: "tab-resize", toolset: Browser, effect: moves, action: does(resizeTab), about: "Set the size of a tab's viewport, in CSS pixels."},
	}
}

// page gives a call its place in a tab, or in the active one for 0.
func (c *call) page(id page.TabID) (*page.Page, error) {
	if id != 0 {
		c.target = cmp.Or(c.target, fmt.Sprintf("tab %d", id))
	}
	return c.Driver.Page(c.ctx, id)
}

// glance is page for a call that is about a tab, and not about what is in it.
func (c *call) glance(id page.TabID) (*page.Page, error) {
	if id != 0 {
		c.target = cmp.Or(c.target, fmt.Sprintf("tab %d", id))
	}
	return c.Driver.Glance(c.ctx, id)
}

func (tab neededTabArg) check() error {
	if tab.TabID == 0 {
		return fault.New(fault.TabNotFound, "there is no tab 0; tabs-list gives the open ones")
	}
	return nil
}

// reachTab is for a tool that must be told which tab.
func (c *call) reachTab(tab neededTabArg) error {
	if err := tab.check(); err != nil {
		return err
	}
	_, err := c.page(tab.TabID)
	return err
}

func (c *call) checkURL(address string) error {
	c.target = page.PlainURL(address)
	if strings.EqualFold(strings.TrimSpace(address), "about:blank") {
		return fault.New(fault.RestrictedPage, "Rote opens only http and https pages")
	}
	_, err := c.Driver.CheckURL(address)
	return err
}

func navigation(address string) macro.Step {
	return macro.Step{Type: macro.Navigate, Value: macro.Escape(strings.TrimSpace(address))}
}

func openTab(c *call, args urlArgs) (any, error) {
	if err := c.checkURL(args.URL); err != nil {
		return nil, err
	}
	p, err := c.Driver.Open(c.ctx, args.URL, args.or(navigationTimeout))
	if err != nil {
		return nil, err
	}
	number := c.Jobs.Journal.Add(teach.Action{Steps: []teach.Step{{Step: navigation(args.URL)}}, From: p.Place(), OpensTab: true})
	state, err := p.State(c.ctx)
	return tabResult{TabState: state, Action: number, Notice: c.Driver.Notice()}, err
}

func navigateTab(c *call, args navigateArgs) (any, error) {
	if err := c.checkURL(args.URL); err != nil {
		return nil, err
	}
	err := c.reachTab(args.neededTabArg)
	// In the user's own Chrome, some pages cannot be attached to, and must be left first.
	if fault.Is(err, fault.RestrictedPage, fault.DebuggerUnavailable) {
		err = c.Driver.Clear(c.ctx, args.TabID)
	}
	if err != nil {
		return nil, err
	}
	return c.move(args.TabID, navigation(args.URL), func(p *page.Page) error { return p.Navigate(c.ctx, args.URL, args.or(navigationTimeout)) })
}

func (c *call) move(id page.TabID, step macro.Step, navigate func(*page.Page) error) (any, error) {
	p, err := c.page(id)
	if err != nil {
		return nil, err
	}
	if step.Type == macro.Navigate {
		p.Revive(c.ctx)
	}
	from := p.Place()
	if err := p.Go(c.ctx, func() error { return navigate(p) }); err != nil {
		return nil, err
	}
	number := c.Jobs.Journal.Add(teach.Action{Steps: []teach.Step{{Step: step}}, From: from})
	state, err := p.State(c.ctx)
	return tabResult{TabState: state, Action: number}, err
}

func activateTab(c *call, args activateArgs) (any, error) {
	p, err := c.glance(args.TabID)
	if err == nil {
		err = p.Activate(c.ctx, args.FocusWindow)
	}
	if err != nil {
		return nil, err
	}
	return p.State(c.ctx)
}

func closeTab(c *call, args neededTabArg) (any, error) {
	if err := args.check(); err != nil {
		return nil, err
	}
	p, err := c.glance(args.TabID)
	if err != nil {
		return nil, err
	}
	state, err := p.State(c.ctx)
	if err == nil {
		err = p.Close(c.ctx)
	}
	if err != nil {
		return nil, err
	}
	state.Active, state.Dialog = false, nil
	return tabResult{TabState: state, Closed: true, Action: c.Jobs.Journal.Add(teach.Action{From: p.Place(), ClosesTab: true})}, nil
}

func resizeTab(c *call, args resizeArgs) (any, error) {
	p, err := c.page(args.TabID)
	if err != nil {
		return nil, err
	}
	var view page.Box
	changes, err := p.Watch(c.ctx, defaultTimeout, func() (err error) {
		view, err = p.Resize(c.ctx, args.Width, args.Height)
		return err
	})
	return map[string]any{"tabId": p.TabID(), "width": view.Width, "height": view.Height, "changes": changes}, err
}
