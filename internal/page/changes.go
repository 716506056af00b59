package page

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"time"

	"rote/internal/fault"
	"rote/internal/outline"
	"rote/internal/snip"
)

const (
	// reactionGrace is how long a page that has set a timer gets to show what the action did.
	reactionGrace = 400 * time.Millisecond
	// sideGrace is how long a new tab gets to have an address, and a download to end, before they are reported.
	sideGrace = 2 * time.Second
	// maxListed bounds each list of Changes.
	maxListed = 20
)

var changeLimits = outline.Limits{Elements: 30, TextChars: 1000, Bytes: 2500}

// Changes is what an action did to its tab, in brief.
type Changes struct {
	// None is set when nothing else is: the input was delivered, and had no effect that can be seen.
	None bool `json:"none,omitempty"`
	// NewPage is set when another document has come. Elements and Text are then its beginning.
	NewPage   bool        `json:"newPage,omitempty"`
	URL       string      `json:"url,omitempty"`
	Title     string      `json:"title,omitempty"`
	TabClosed bool        `json:"tabClosed,omitempty"`
	NewTabs   []Location  `json:"newTabs,omitempty"`
	Dialog    *Dialog     `json:"dialog,omitempty"`
	Downloads []SavedFile `json:"downloads,omitempty"`
	// FileChooser says what to do about a file chooser that the page asked for.
	FileChooser string `json:"fileChooser,omitempty"`
	// Sent lists the requests that may have stored something.
	Sent []string `json:"sent,omitempty"`
	// Errors are uncaught exceptions, and requests that were refused.
	Errors []string `json:"errors,omitempty"`
	// Elements are those that have come or changed, and Text is new text.
	Elements []outline.Line `json:"elements,omitempty"`
	Text     []string       `json:"text,omitempty"`
	// Gone and GoneText have left the page, or been hidden.
	Gone     []string `json:"gone,omitempty"`
	GoneText []string `json:"goneText,omitempty"`
	// Focus is set when a key has moved the focus.
	Focus string `json:"focus,omitempty"`
	// Truncated is set when more has changed than is listed.
	Truncated bool `json:"truncated,omitempty"`
}

// SavedFile is a download. It has no path until it is whole.
type SavedFile struct {
	Name string `json:"name"`
	Path string `json:"path,omitempty"`
	// Error says why it never will be.
	Error string `json:"error,omitempty"`
}

// baseline is a tab as it was before an action.
type baseline struct {
	seen   *Observation
	errors int
}

// Watch runs an action in the page's tab, in turn with other actions there, and tells what it changed.
func (p *Page) Watch(ctx context.Context, timeout time.Duration, act func() error) (Changes, error) {
	release, err := p.TakeTurn(ctx)
	if err != nil {
		return Changes{}, err
	}
	defer release()
	t := p.tab
	o := p.begin(ctx, timeout)
	var before baseline
	if err := o.finish(o.persist(Query{}, func() (err error) {
		before.seen, err = o.observeIfChanged()
		return err
	})); err != nil {
		return Changes{}, err
	}
	t.update(func() { before.errors, t.movesSeen, t.traffic.writes = t.console.thrown.added, t.moves, nil })
	// The system's own file chooser would stay open, with no one to close it.
	t.interceptChooser(t.session, true)
	defer t.interceptChooser(t.session, false)
	inputs := p.inputs
	// A dialog that came before any input is not the action's doing, and the action has not happened.
	err = act()
	if err != nil && p.inputs == inputs {
		return Changes{}, err
	}
	var changes Changes
	if err == nil || fault.Is(err, fault.DialogOpen) {
		changes, err = p.begin(ctx, timeout).changesSince(before)
	}
	if p.inputs != inputs && fault.Is(err, fault.Timeout, fault.NavigationFailed, fault.PageCrashed, fault.Disconnected, fault.DebuggerUnavailable) {
		failure := fault.From(err)
		if failure.Delivered = true; !strings.Contains(failure.Message, "input was sent") {
			failure.Message = "the input was sent, so check what came of it before you send it again; " + failure.Message
		}
		return changes, failure
	}
	return changes, err
}

// AnswerDialog answers the tab's open dialog, and tells what has changed since before the action that raised it.
func (p *Page) AnswerDialog(ctx context.Context, answer DialogAnswer, timeout time.Duration) (Dialog, Changes, error) {
	t := p.tab
	dialog := t.openDialog()
	if dialog == nil {
		return Dialog{}, Changes{}, fault.New(fault.NotFound, "tab %d has no open dialog", t.ID)
	}
	if read(t, t.isHeldByRun) {
		return Dialog{}, Changes{}, fault.New(fault.Conflict, "the dialog is a run's; answer it with answer_run")
	}
	var before baseline
	t.update(func() {
		if before, t.interrupted = t.interrupted, (baseline{}); before.seen == nil {
			before.errors = t.console.thrown.added
		}
	})
	dialog.answer(answer)
	o := p.begin(ctx, timeout)
	// The script that the dialog held goes on, and may start a request or a navigation.
	t.update(func() { t.traffic.ended++ })
	changes, err := o.changesSince(before)
	return *dialog, changes, err
}

func (o *op) changesSince(before baseline) (c Changes, err error) {
	t := o.tab
	var after *Observation
	look := func() error {
		return o.finish(o.persist(Query{}, func() (err error) {
			after, err = o.observe(Query{})
			return err
		}))
	}
	err = look()
	for end := time.Now().Add(reactionGrace); err == nil && o.last.deferred && time.Now().Before(end); {
		// A page that has begun to react is taken to have finished when it has been still for a moment.
		patience := time.Until(end)
		if o.hasReacted(before.seen, after) {
			patience = min(patience, recheck)
		}
		var changed bool
		if changed, err = call[bool](o, after.top, "nextChange", patience.Milliseconds()); err == nil && !changed && patience <= recheck {
			break
		}
		if err == nil || isSetback(err) {
			err = look()
		}
	}
	switch {
	case fault.Is(err, fault.TabNotFound):
		c.TabClosed = true
	case fault.Is(err, fault.DialogOpen):
		if c.Dialog = t.openDialog(); c.Dialog == nil {
			c.Dialog = o.dialogNextDoor()
		}
		t.update(func() { t.interrupted = before })
	case err != nil:
		return c, err
	default:
		c.compare(before.seen, after)
		if now := focusOf(after); o.pressedKey && after.IsOfSamePage(before.seen) && now != focusOf(before.seen) {
			c.Focus = now
		}
	}
	c.NewTabs, c.Downloads = o.newTabs(), o.newDownloads()
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, entry := range t.console.thrown.since(before.errors) {
		c.Errors = append(c.Errors, snip.To(t.secrets.hide(entry.Text), 200))
	}
	c.Errors, t.traffic.refusals = first(slices.Compact(append(c.Errors, t.traffic.refusals...)), 5, &c), nil
	for i := range c.Errors {
		c.Errors[i] = t.secrets.hide(c.Errors[i])
	}
	for _, r := range t.traffic.writes {
		if r.failure == "" && r.status < http.StatusBadRequest {
			c.Sent = append(c.Sent, t.secrets.hide(r.String()))
		}
	}
	if c.Sent, t.traffic.writes = first(slices.Compact(c.Sent), 3, &c), nil; t.chooser != nil {
		c.FileChooser = "the page asked for a file; give it one with an upload step on the same element, in run_steps"
	}
	c.None = len(c.Sent) == 0 && c.FileChooser == "" && !c.NewPage && !c.TabClosed && c.Dialog == nil && c.URL+c.Title+c.Focus == "" &&
		len(c.NewTabs)+len(c.Downloads)+len(c.Errors)+len(c.Elements)+len(c.Text)+len(c.Gone)+len(c.GoneText) == 0
	return c, nil
}

// hasReacted reports whether more has happened than a change to the element that was acted on.
func (o *op) hasReacted(before, after *Observation) bool {
	if !after.IsOfSamePage(before) || read(o.tab, func() bool { return len(o.tab.popups)+len(o.tab.downloads) > 0 }) {
		return true
	}
	diff := outline.Diff(before.Lines, after.Lines)
	return len(diff) > 1 || (len(diff) == 1 && !diff[0].Focused)
}

func first[T any](list []T, most int, c *Changes) []T {
	c.Truncated = c.Truncated || len(list) > most
	return list[:min(len(list), most)]
}

func (c *Changes) compare(before, after *Observation) {
	lines := after.Lines
	if before == nil {
		// The dialog came by itself, so nothing is known of the time before it.
		before = &Observation{top: after.top}
	}
	if c.NewPage = !after.IsOfSamePage(before); !c.NewPage {
		lines = outline.Diff(before.Lines, after.Lines)
	}
	if c.NewPage || after.URL != before.URL {
		c.URL = after.URL
	}
	if c.NewPage || after.Title != before.Title {
		c.Title = after.Title
	}
	if gone := slices.IndexFunc(lines, func(l outline.Line) bool { return l.Mark == outline.Removed }); gone >= 0 {
		for _, line := range lines[gone:] {
			if line.Ref != "" {
				c.Gone = append(c.Gone, line.Ref)
			} else {
				c.GoneText = append(c.GoneText, snip.To(line.Text, 60))
			}
		}
		lines, c.Gone, c.GoneText = lines[:gone], first(c.Gone, maxListed, c), first(c.GoneText, 3, c)
	}
	excerpt, _ := outline.Take(lines, "", changeLimits)
	c.Truncated = c.Truncated || excerpt.Cursor != ""
	for _, line := range excerpt.Lines {
		if line.Ref != "" {
			c.Elements = append(c.Elements, line)
		} else {
			c.Text = append(c.Text, line.Text)
		}
	}
}

func focusOf(seen *Observation) string {
	if at := slices.IndexFunc(seen.Lines, func(l outline.Line) bool { return l.Focused }); at >= 0 {
		return seen.Lines[at].Ref
	}
	return ""
}

func (o *op) newTabs() (opened []Location) {
	t := o.tab
	_, _ = o.until(sideGrace, func() bool { return !t.isOpeningPopup() })
	var popups []*Tab
	t.update(func() { popups, t.popups = t.popups, nil })
	end := time.Now().Add(sideGrace)
	for _, popup := range popups[:min(len(popups), maxListed)] {
		there := o.driver.pin(popup)
		_, _ = there.begin(o.ctx, 0).until(time.Until(end), func() bool { return popup.whyUnready(popup.main) == "" })
		if state, err := there.State(o.ctx); err == nil {
			opened = append(opened, state.Location)
		}
	}
	return opened
}

func (o *op) newDownloads() (saved []SavedFile) {
	t := o.tab
	var begun []*download
	t.update(func() { begun, t.downloads = t.downloads, nil })
	ctx, cancel := context.WithTimeout(o.ctx, sideGrace)
	defer cancel()
	for _, file := range begun[:min(len(begun), maxListed)] {
		saved = append(saved, SavedFile{Name: snip.To(file.name, 200)})
		select {
		case <-file.done:
			saved[len(saved)-1].Path = file.path
			if err := file.failure(); err != nil {
				saved[len(saved)-1].Error = snip.To(err.Error(), 400)
			}
		case <-ctx.Done():
		}
	}
	return saved
}
