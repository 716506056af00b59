package page

import (
	"context"
	"sync"
	"time"

	cdppage "github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"

	"rote/internal/cdp"
	"rote/internal/fault"
	"rote/internal/macro"
	"rote/internal/teach"
)

const (
	recordBinding = "roteRecord"
	// startPatience bounds the opening of the first page.
	startPatience = 30 * time.Second
)

// Purpose says what the person points at an element for.
type Purpose string

// The purposes. With NoPurpose, a click goes to the page and is recorded.
const (
	NoPurpose Purpose = ""
	ToAssert  Purpose = "assert"
	ToExtract Purpose = "extract"
)

// RecordOptions say where a recording begins.
type RecordOptions struct {
	// Tab is an open tab. With 0, URL is opened in a tab of Rote's own or, if it is empty too, the active tab is taken.
	Tab TabID
	// URL is opened first. Without it, the macro begins at the page that the tab shows.
	URL string
	// Bar shows the recorder's controls in the page.
	Bar bool
}

// Recorder turns what a person does in a tab, and in the tabs that they open, into steps. It holds those tabs
// against runs, and answers no dialog.
type Recorder struct {
	driver *Driver
	held   *Page
	hasBar bool
	// life ends with Stop.
	life     context.Context
	end      context.CancelFunc
	stopping sync.Once
	// over is closed when the person has finished.
	over   chan struct{}
	finish func()

	// mu is taken after a tab's lock, never before.
	mu        sync.Mutex
	recording teach.Recording
	pointing  Purpose
	isStopped bool
	// version counts the changes, and changed is closed and replaced at each.
	version int
	changed chan struct{}
	// steps are those of the version composed.
	steps    []macro.Step
	composed int
	tabs     map[*Tab]*recordedTab
	// requests holds, for each top frame, the navigation that a page last asked for, and windowAsked when one last
	// asked for a new tab.
	requests    map[frameID]asking
	windowAsked time.Time
}

// recordedTab is guarded by the recorder's lock.
type recordedTab struct {
	// scripts are the overlay's registrations.
	scripts map[*cdp.Session]cdp.Reply[cdppage.AddScriptToEvaluateOnNewDocumentResult]
	// documents holds each frame's latest, whose last report may arrive after it has been replaced.
	documents map[*frame]*document
	travels
	dialog       cdppage.EventJavascriptDialogOpening
	dialogAt     time.Time
	lastDownload *download
	closesItself bool
	// isPersons is set for a tab that the person opened, and no page.
	isPersons bool
	// isOver is set once it has closed, or another Tab has taken its place.
	isOver bool
}

// Record starts a recording, and returns when the person can begin. ctx bounds only that; the caller calls Stop.
func (d *Driver) Record(ctx context.Context, options RecordOptions) (*Recorder, error) {
	p, err := d.holdForRecording(ctx, options)
	if err != nil {
		return nil, err
	}
	r := &Recorder{
		driver: d, held: p, hasBar: options.Bar, over: make(chan struct{}), changed: make(chan struct{}),
		tabs: map[*Tab]*recordedTab{}, requests: map[frameID]asking{},
	}
	r.life, r.end = context.WithCancel(context.WithoutCancel(ctx))
	r.finish = sync.OnceFunc(func() { close(r.over) })
	if err := r.begin(ctx, options.URL); err != nil {
		r.Stop()
		return nil, err
	}
	return r, nil
}

func (d *Driver) holdForRecording(ctx context.Context, options RecordOptions) (*Page, error) {
	if options.URL != "" {
		if _, err := d.CheckURL(options.URL); err != nil {
			return nil, err
		}
		if options.Tab == 0 {
			return d.Hold(ctx, true)
		}
	}
	t, err := d.Tab(ctx, options.Tab)
	if err != nil {
		return nil, err
	}
	p := &Page{driver: d}
	if !p.take(t, false) {
		return nil, fault.New(fault.Conflict, "a run or another recording is using tab %d; end it, or record in another tab", t.ID)
	}
	return p, nil
}

func (r *Recorder) begin(ctx context.Context, address string) error {
	t := r.held.tab
	o := r.driver.beside(ctx, t)
	earlier, err := t.browser.Tabs(ctx)
	if err != nil {
		return err
	}
	if address == "" {
		if err := o.arrive(); err != nil {
			return err
		}
		if address = o.Place().URL; !isWeb(address) {
			return fault.New(fault.RestrictedPage, "tab %d shows no http or https page; open the page where the job begins", t.ID)
		}
		r.enlist(t, address, false)
	} else {
		address, _ = r.driver.CheckURL(address)
		// The recorder's listeners must come before the page's own.
		r.enlist(t, t.secrets.hideInQuery(address), true)
		// A page that greets with a dialog is there, and the person answers it.
		if err := o.Start(ctx, address, startPatience); err != nil && !fault.Is(err, fault.DialogOpen) {
			return err
		}
	}
	r.awaitScripts(t)
	for _, w := range t.worlds() {
		r.prepare(t, w)
	}
	r.tellAll()
	go r.followNewTabs(t.browser, earlier)
	// Activating a tab leaves the keyboard in the address bar, if it is there.
	cdp.Send(t.session, cdppage.BringToFront, cdp.Empty{})
	return t.browser.Activate(ctx, t.ID, true)
}

// enlist begins to record in a tab that no recorded page has opened, at an address that it shows or is about to open.
func (r *Recorder) enlist(t *Tab, address string, isComing bool) {
	r.join(t, func(tab *recordedTab) {
		r.recording.Add(teach.Deed{Step: navigation(macro.Navigate, address), Place: teach.Place{Tab: int(t.ID)}, OpensTab: true})
		if tab.isPersons = true; !isComing {
			tab.history = []string{address}
		}
	})
}

// join makes the recorder the witness of a tab that has none, and then calls joined under both locks.
func (r *Recorder) join(t *Tab, joined func(*recordedTab)) {
	t.update(func() {
		if t.witness != nil {
			return
		}
		t.witness = r
		for _, s := range t.sessions {
			r.watch(t, s)
		}
		r.change(func() {
			if tab := r.tabs[t]; tab != nil {
				joined(tab)
			}
		})
	})
}

func (r *Recorder) watch(t *Tab, s *cdp.Session) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.isStopped {
		t.witness = nil
		return
	}
	tab := r.tabs[t]
	if tab == nil {
		tab = &recordedTab{scripts: map[*cdp.Session]cdp.Reply[cdppage.AddScriptToEvaluateOnNewDocumentResult]{}, documents: map[*frame]*document{}}
		r.tabs[t], t.holders[r.held] = tab, false
		go r.tend(t)
	}
	if _, has := tab.scripts[s]; has {
		return
	}
	cdp.Send(s, cdppage.Enable, cdppage.EnableParams{EnableFileChooserOpenedEvent: new(true)})
	cdp.Send(s, runtime.AddBinding, runtime.AddBindingParams{Name: recordBinding, ExecutionContextName: worldName})
	tab.scripts[s] = cdp.Send(s, cdppage.AddScriptToEvaluateOnNewDocument, cdppage.AddScriptToEvaluateOnNewDocumentParams{
		Source: overlaySource, WorldName: worldName, RunImmediately: new(true),
	})
}

func (r *Recorder) change(do func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	do()
	r.announce()
}

func (r *Recorder) announce() {
	r.version++
	close(r.changed)
	r.changed = make(chan struct{})
}

// Stop takes the recorder out of the pages, once it has their last reports.
func (r *Recorder) Stop() {
	r.stopping.Do(func() {
		r.change(func() { r.isStopped, r.pointing = true, NoPurpose })
		r.tellAll()
		for _, t := range r.recordedTabs() {
			r.noticeDownload(t)
			r.frameLast(t)
			r.release(t)
		}
		r.end()
		r.held.Release()
		r.finish()
	})
}

func (r *Recorder) release(t *Tab) {
	t.update(func() {
		t.witness = nil
		delete(t.holders, r.held)
	})
	r.mu.Lock()
	defer r.mu.Unlock()
	for s, added := range r.tabs[t].scripts {
		cdp.Send(s, runtime.RemoveBinding, runtime.RemoveBindingParams{Name: recordBinding})
		go func() {
			if script, err := added.Wait(t.life); err == nil {
				cdp.Send(s, cdppage.RemoveScriptToEvaluateOnNewDocument, cdppage.RemoveScriptToEvaluateOnNewDocumentParams(script))
			}
		}()
	}
}
