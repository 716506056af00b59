package page

import (
	"context"
	"maps"
	"slices"
	"time"

	cdppage "github.com/chromedp/cdproto/page"

	"rote/internal/browser"
	"rote/internal/teach"
)

// This file has the recorder's work that waits, and so cannot be done as events arrive.

// newTabsEvery is how often the browser is asked for tabs that the person has opened, of which no event tells.
const newTabsEvery = 250 * time.Millisecond

// document is guarded by the recorder's lock.
type document struct {
	*world
	// before is the frame's previous document.
	before *document
	// told is the version of the recording that it knows, and heard the answer to that.
	told  int
	heard <-chan struct{}
	// chain names its frames. It is asked for ahead of time, since a click may remove the frame that it is in.
	chain []string
	// unframed are lessons that came before the chain.
	unframed []*teach.Lesson
	// isPreparing is set while prepare runs, and isStale if it is then to run again.
	isPreparing, isStale bool
}

// documentOf is called under the recorder's lock.
func (tab *recordedTab) documentOf(w *world) *document {
	latest := tab.documents[w.frame]
	for known := latest; known != nil; known = known.before {
		if known.world == w {
			return known
		}
	}
	if latest != nil {
		latest.before = nil
	}
	tab.documents[w.frame] = &document{world: w, before: latest}
	return tab.documents[w.frame]
}

func (r *Recorder) recordedTabs() []*Tab {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Collect(maps.Keys(r.tabs))
}

// tend keeps a tab's documents up to date, for as long as it is open.
func (r *Recorder) tend(t *Tab) {
	for t.failure() == nil {
		tabChanged, changed := t.nextChange(), r.Progress().Changed
		r.tell(t)
		r.noticeDownload(t)
		select {
		case <-tabChanged:
		case <-changed:
		case <-t.life.Done():
		case <-t.browser.Done():
		case <-r.life.Done():
			return
		}
	}
	if t.hasLapsed() {
		r.rejoin(t)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.tabs[t].isOver = true
	for _, tab := range r.tabs {
		if !tab.isOver {
			return
		}
	}
	r.finish()
}

// rejoin goes on in a tab whose debugger was taken away.
func (r *Recorder) rejoin(lost *Tab) {
	t, err := r.driver.reattach(r.life, lost, func() {
		r.change(func() {
			r.recording.Note("Chrome kept Rote out of a tab for a while, so steps may be missing; check them before you run the macro")
		})
	})
	if err == nil {
		r.join(t, func(tab *recordedTab) { tab.isPersons, tab.travels = r.tabs[lost].isPersons, r.tabs[lost].travels })
	}
}

// awaitScripts returns when all of a tab's frames are listening. In a tab that has just been attached to, each
// cross-site frame is told of only as the one around it is set up. One that hangs is not waited for long.
func (r *Recorder) awaitScripts(t *Tab) {
	timeUp, cancel := context.WithTimeout(r.life, minPatience)
	defer cancel()
	for awaited := -1; t.openDialog() == nil; {
		r.mu.Lock()
		scripts := slices.Collect(maps.Values(r.tabs[t].scripts))
		r.mu.Unlock()
		if len(scripts) == awaited || timeUp.Err() != nil {
			return
		}
		for _, added := range scripts {
			select {
			case <-added.Done():
			case <-timeUp.Done():
			}
		}
		awaited = len(scripts)
	}
}

// tell sends the recording's state to the documents that do not have it, and gives what to wait on.
func (r *Recorder) tell(t *Tab) (heard []<-chan struct{}) {
	worlds := t.worlds()
	r.mu.Lock()
	defer r.mu.Unlock()
	state := recordState{Recording: !r.isStopped, Pointing: r.pointing, Bar: r.hasBar && !r.isStopped, Steps: len(r.currentSteps())}
	for _, w := range worlds {
		in := r.tabs[t].documentOf(w)
		if in.told != r.version {
			in.told, in.heard = r.version, w.send("overlay.show", state).Done()
		}
		heard = append(heard, in.heard)
	}
	return heard
}

// tellAll does not wait long, as a dialog or a navigation holds a page's answer back.
func (r *Recorder) tellAll() {
	timeUp, cancel := context.WithTimeout(r.life, 2*framePatience)
	defer cancel()
	for _, t := range r.recordedTabs() {
		for _, heard := range r.tell(t) {
			select {
			case <-heard:
			case <-t.life.Done():
			case <-timeUp.Done():
			}
		}
	}
}

func (r *Recorder) noticeDownload(t *Tab) {
	latest := read(t, func() *download {
		if len(t.downloads) == 0 {
			return nil
		}
		return t.downloads[len(t.downloads)-1]
	})
	r.mu.Lock()
	defer r.mu.Unlock()
	if tab := r.tabs[t]; latest != nil && latest != tab.lastDownload {
		tab.lastDownload = latest
		r.recording.Download()
		r.announce()
	}
}

// prepareSoon is called under the recorder's lock.
func (r *Recorder) prepareSoon(t *Tab, in *document) {
	if in.isStale = true; in.isPreparing {
		return
	}
	in.isPreparing = true
	again := func() bool {
		r.mu.Lock()
		defer r.mu.Unlock()
		in.isPreparing, in.isStale = in.isStale, false
		return in.isPreparing
	}
	go func() {
		for again() {
			r.prepare(t, in.world)
		}
	}()
}

// prepare finds out what only the debugger can tell of a document: the way to its frame, and its closed shadow
// roots. It is tried again whenever the person comes near, so a failure is let pass.
func (r *Recorder) prepare(t *Tab, w *world) {
	o := r.driver.beside(r.life, t)
	o.timeout = framePatience
	if chain, err := o.frameChain(w); err == nil && chain != nil {
		r.mu.Lock()
		in := r.tabs[t].documentOf(w)
		for _, lesson := range in.unframed {
			lesson.Frame = chain
			r.announce()
		}
		in.chain, in.unframed = chain, nil
		r.mu.Unlock()
	}
	_, _ = o.adoptClosedRoots(w, true)
}

// frameLast gives the steps that still wait for their frames a last chance.
func (r *Recorder) frameLast(t *Tab) {
	for _, w := range t.worlds() {
		r.mu.Lock()
		waits := len(r.tabs[t].documentOf(w).unframed) > 0
		r.mu.Unlock()
		if waits {
			r.prepare(t, w)
		}
	}
}

// showChooser hands the overlay a file input that a script has opened, which may be in no document.
func (r *Recorder) showChooser(t *Tab, w *world, e cdppage.EventFileChooserOpened) {
	if input, err := r.driver.beside(r.life, t).resolve(w, e.BackendNodeID); err == nil {
		w.send("overlay.chooserOpened", input)
		w.release(input)
	}
}

// followNewTabs records in each tab that the person opens, from when it shows a page.
func (r *Recorder) followNewTabs(b browser.Browser, earlier []browser.TabInfo) {
	known := map[TabID]bool{}
	for _, info := range earlier {
		known[info.ID] = true
	}
	for {
		select {
		case <-time.After(newTabsEvery):
		case <-r.over:
			return
		}
		open, _ := b.Tabs(r.life)
		for _, info := range open {
			if known[info.ID] || !isWeb(info.URL) {
				continue
			}
			known[info.ID] = true
			// A tab that Rote opened is a run's, or a popup that is recorded already.
			if t, err := r.driver.follow(r.life, b, info.ID, false); err == nil && !t.own {
				r.enlist(t, t.secrets.hideInQuery(info.URL), false)
			}
		}
	}
}
