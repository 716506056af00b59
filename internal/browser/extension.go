package browser

import (
	"context"
	"math"
	"sync"

	proto "github.com/chromedp/cdproto/cdp"

	"rote/internal/cdp"
	"rote/internal/fault"
)

// The extension stands in for the browser's own session with these commands and events, in ts/extension/relay.ts.
var (
	startRelay  = proto.Command[startParams, cdp.Empty]{Method: "Rote.start"}
	listTabs    = proto.Command[cdp.Empty, []TabInfo]{Method: "Rote.tabs"}
	createTab   = proto.Command[cdp.Empty, tabParams]{Method: "Rote.newTab"}
	attachTab   = proto.Command[tabParams, cdp.Empty]{Method: "Rote.attach"}
	releaseTab  = proto.Command[tabParams, cdp.Empty]{Method: "Rote.release"}
	activateTab = proto.Command[tabParams, cdp.Empty]{Method: "Rote.activate"}
	closeTab    = proto.Command[tabParams, cdp.Empty]{Method: "Rote.close"}
	clearTab    = proto.Command[tabParams, cdp.Empty]{Method: "Rote.clear"}

	tabAttached   = proto.Event[tabEvent]{Method: "Rote.attached"}
	tabClosed     = proto.Event[tabEvent]{Method: "Rote.closed"}
	tabLost       = proto.Event[tabEvent]{Method: "Rote.lost"}
	downloadBegan = proto.Event[downloadEvent]{Method: "Rote.downloadBegan"}
	downloadEnded = proto.Event[downloadEvent]{Method: "Rote.downloadEnded"}
)

type startParams struct {
	Allowed []allowedOrigin `json:"allowed,omitempty"`
}

type tabParams struct {
	Tab         TabID `json:"tab"`
	FocusWindow bool  `json:"focusWindow,omitempty"`
}

type tabEvent struct {
	Tab, Opener      TabID
	Session, Message string
}

type downloadEvent struct {
	ID                int
	Opener            TabID
	Frame, Name, Path string
}

// extension is a Browser over the extension in the user's own Chrome. Its tabs have Chrome's own ids, which last
// longer than a link, and are the same for every Rote process.
type extension struct {
	conn     *cdp.Conn
	listener Listener
	info     Info
	// downloads belongs to the connection's reader.
	downloads map[int]*Download

	mu       sync.Mutex
	sessions map[TabID]*cdp.Session
}

func relay(ctx context.Context, options Options, listener Listener) (Browser, error) {
	socket, err := options.Extension.Wait(ctx)
	if err != nil {
		return nil, err
	}
	e := &extension{
		conn: cdp.NewConn(socket), listener: listener, info: Info{Product: socket.Browser},
		downloads: map[int]*Download{}, sessions: map[TabID]*cdp.Session{},
	}
	root := e.conn.Root()
	cdp.On(root, tabAttached, e.onAttached)
	cdp.On(root, tabClosed, func(event tabEvent) {
		session := e.take(event.Tab)
		listener.TabClosed(event.Tab)
		if session != nil {
			session.Forget()
		}
	})
	cdp.On(root, tabLost, func(event tabEvent) {
		if session := e.take(event.Tab); session != nil {
			cause := fault.New(fault.DebuggerUnavailable, "%s", event.Message)
			if listener, hears := listener.(LossListener); hears {
				listener.TabLost(event.Tab, cause)
			}
			session.Fail(cause)
		}
	})
	cdp.On(root, downloadBegan, func(event downloadEvent) {
		e.downloads[event.ID] = &Download{Name: event.Name, Opener: event.Opener, Done: make(chan struct{})}
		listener.DownloadBegan(event.Frame, e.downloads[event.ID])
	})
	cdp.On(root, downloadEnded, func(event downloadEvent) {
		if download := e.downloads[event.ID]; download != nil {
			delete(e.downloads, event.ID)
			download.Path = event.Path
			close(download.Done)
		}
	})
	cdp.Send(root, startRelay, startParams{allowedOrigins(options.Allow)})
	e.conn.Watch(listTabs.Method, options.silence())
	return e, nil
}

// onAttached comes before any event of the session, and before the answer to the command that asked for it.
func (e *extension) onAttached(event tabEvent) {
	session := e.conn.Session(event.Session)
	e.mu.Lock()
	e.sessions[event.Tab] = session
	e.mu.Unlock()
	if event.Opener != 0 {
		e.listener.TabOpened(event.Tab, event.Opener, session)
	}
}

func (e *extension) session(id TabID) *cdp.Session {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.sessions[id]
}

// take forgets a tab's session, and gives it if there was one.
func (e *extension) take(id TabID) *cdp.Session {
	e.mu.Lock()
	defer e.mu.Unlock()
	session := e.sessions[id]
	delete(e.sessions, id)
	return session
}

func (e *extension) onTab(ctx context.Context, command proto.Command[tabParams, cdp.Empty], params tabParams) error {
	if params.Tab < 0 || params.Tab > math.MaxInt32 {
		return NoTab(params.Tab)
	}
	_, err := cdp.Call(ctx, e.conn.Root(), command, params)
	return linkFault(err)
}

func (e *extension) Tabs(ctx context.Context) ([]TabInfo, error) {
	tabs, err := cdp.Call(ctx, e.conn.Root(), listTabs, cdp.Empty{})
	return tabs, linkFault(err)
}

func (e *extension) NewTab(ctx context.Context) (TabID, error) {
	created, err := cdp.Call(ctx, e.conn.Root(), createTab, cdp.Empty{})
	return created.Tab, linkFault(err)
}

func (e *extension) Attach(ctx context.Context, id TabID) (*cdp.Session, error) {
	if err := e.onTab(ctx, attachTab, tabParams{Tab: id}); err != nil {
		return nil, err
	}
	if session := e.session(id); session != nil {
		return session, nil
	}
	return nil, fault.New(fault.DebuggerUnavailable, "tab %d was closed, or its debugger taken away, as Rote attached to it; try again", id)
}

func (e *extension) Release(id TabID, cause error) {
	if session := e.take(id); session != nil {
		cdp.Send(e.conn.Root(), releaseTab, tabParams{Tab: id})
		session.Fail(cause)
	}
}

func (e *extension) Activate(ctx context.Context, id TabID, focusWindow bool) error {
	return e.onTab(ctx, activateTab, tabParams{id, focusWindow})
}

func (e *extension) CloseTab(ctx context.Context, id TabID) error {
	return e.onTab(ctx, closeTab, tabParams{Tab: id})
}

func (e *extension) Replace(ctx context.Context, id TabID) error {
	if session := e.take(id); session != nil {
		session.Forget()
	}
	return e.onTab(ctx, clearTab, tabParams{Tab: id})
}

func (e *extension) Info() Info            { return e.info }
func (e *extension) Done() <-chan struct{} { return e.conn.Done() }
func (e *extension) Close()                { e.conn.Close() }
