package page

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/chromedp/cdproto/heapprofiler"
	cdppage "github.com/chromedp/cdproto/page"

	"rote/internal/cdp"
	"rote/internal/fault"
)

const (
	errAborted = "net::ERR_ABORTED"
	// pagesPerCollection is how many pages a tab may have had before its garbage is collected.
	pagesPerCollection = 100
)

// Navigate opens an address in the current tab, and returns when its page is ready or none will come.
func (p *Page) Navigate(ctx context.Context, address string, timeout time.Duration) error {
	_, err := p.begin(ctx, timeout).navigate(address)
	return err
}

// Start is Navigate for the beginning of a row, which must not meet what the last row left: the page is loaded
// anew even when only the fragment differs, and is not asked whether it may be left.
func (p *Page) Start(ctx context.Context, address string, timeout time.Duration) error {
	o := p.begin(ctx, timeout)
	o.leaving = true
	if dialog := p.tab.openDialog(); dialog != nil {
		p.note("dismissed " + dialog.String() + ", which was left open")
		dialog.answer(DialogAnswer{})
	}
	sameDocument, err := o.navigate(address)
	if err == nil && sameDocument {
		return o.reload()
	}
	return err
}

func (o *op) navigate(address string) (sameDocument bool, err error) {
	if address, err = o.driver.CheckURL(address); err != nil {
		return false, err
	}
	before, err := o.depart()
	if err != nil {
		return false, err
	}
	t := o.tab
	reply := cdp.Send(t.session, cdppage.Navigate, cdppage.NavigateParams{URL: address})
	if answered, err := o.wait(reply.Done(), o.timeout); err != nil || !answered {
		if !fault.Is(err, fault.DialogOpen) {
			cdp.Send(t.session, cdppage.StopLoading, cdp.Empty{})
		}
		return false, o.overdue(err, "no page has come from "+PlainURL(address))
	}
	result, err := await(o, reply)
	if refusal, ok := errors.AsType[*setback](err); ok && refusal != errGone {
		return false, fault.New(fault.InvalidArgument, "cannot open %q; %s", PlainURL(address), refusal.seen)
	} else if err != nil {
		return false, o.finish(err)
	}
	switch {
	case result.ErrorText == "" && result.LoaderID == "":
		o.departure = nil
		return true, o.arrive()
	case result.ErrorText == "":
		return false, o.arriveAfter(before)
	case result.ErrorText != errAborted:
		// The error page must be there before the next navigation, which it would otherwise cut short.
		_, _ = o.until(time.Second, func() bool { return t.main.commits != before })
	case result.IsDownload || o.stayed || read(t, func() bool { return t.traffic.lastStatus == http.StatusNoContent }):
		t.update(func() { t.abandon(t.main) })
		o.note(PlainURL(address) + " brought no new page")
		return false, nil
	default:
		// The word of a redirect that was not followed may come a moment later.
		_, _ = o.until(2*recheck, func() bool { return t.restricted != nil })
	}
	return false, cmp.Or(read(t, t.takeRestriction), t.loadFault(address, result.ErrorText))
}

func (t *Tab) loadFault(address, cause string) error {
	if cause == "net::ERR_UNSAFE_REDIRECT" || cause == "net::ERR_UNKNOWN_URL_SCHEME" {
		return fault.New(fault.RestrictedPage, "%s redirects to an address that is not http or https, and Rote opens no other", PlainURL(address))
	}
	return fault.New(fault.NavigationFailed, "tab %d could not load %s: %s. Check the address, and that the site is up",
		t.ID, PlainURL(address), cmp.Or(cause, "the browser shows its error page"))
}

// depart gets the page ready to be left, and gives the count of its commits.
func (o *op) depart() (int, error) {
	if err := o.regain(o.ctx); err != nil {
		return 0, err
	}
	t := o.tab
	o.departure = read(t, func() *departure {
		if t.main == nil {
			return nil
		}
		return &departure{tab: t, commits: t.main.commits}
	})
	if dialog := t.openDialog(); dialog != nil {
		if err := o.meet(dialog); err != nil {
			return 0, err
		}
	}
	if stuck := read(t, func() <-chan struct{} { return t.stuck }); stuck != nil && !isClosed(stuck) {
		t.endScript()
	}
	if known, err := o.until(o.timeout, func() bool { return t.main != nil }); err != nil || !known {
		return 0, cmp.Or(o.finish(err), slowPage(o.timeout, "the tab has not answered"))
	}
	if err := o.awaitWrites(); err != nil {
		return 0, err
	}
	o.began = time.Now()
	return read(t, func() int {
		t.shedOldPages()
		t.traffic.lastStatus, t.traffic.lastError, t.restricted = 0, "", nil
		o.departure = &departure{tab: t, commits: t.main.commits, since: o.began}
		return t.main.commits
	}), nil
}

// shedOldPages is called under the tab's lock. Left to itself, a renderer keeps hundreds of megabytes of the documents
// that it has left.
func (t *Tab) shedOldPages() {
	if t.main.commits >= t.collectedAt+pagesPerCollection {
		t.collectedAt = t.main.commits
		cdp.Send(t.session, heapprofiler.CollectGarbage, cdp.Empty{})
	}
}

// arrive waits until the top page is ready.
func (o *op) arrive() error {
	return o.finish(o.retry(func() error {
		_, err := o.topWorld()
		return err
	}))
}

// arriveAfter waits for the top page to have another document, and for that to be ready.
func (o *op) arriveAfter(commits int) error {
	t := o.tab
	if came, err := o.until(o.left(), func() bool { return t.main.commits != commits || o.stayed }); err != nil || !came {
		return o.overdue(err, "no new page has come")
	}
	return o.land()
}

// Reload loads the top page again.
func (p *Page) Reload(ctx context.Context, timeout time.Duration) error {
	return p.begin(ctx, timeout).reload()
}

func (o *op) reload() error {
	before, err := o.depart()
	if err != nil {
		return err
	}
	t := o.tab
	if read(t, func() bool { return t.main.posted }) {
		return fault.New(fault.Forbidden, "this page is the answer to a form, and reloading it would send the form again; navigate to its address instead")
	}
	if _, err := await(o, cdp.Send(t.session, cdppage.Reload, cdppage.ReloadParams{})); err != nil && !isSetback(err) {
		return err
	}
	return o.arriveAfter(before)
}

// Back goes one page back in the tab's history.
func (p *Page) Back(ctx context.Context, timeout time.Duration) error {
	return p.begin(ctx, timeout).traverse(-1, "earlier")
}

// Forward goes one page forward in the tab's history.
func (p *Page) Forward(ctx context.Context, timeout time.Duration) error {
	return p.begin(ctx, timeout).traverse(1, "later")
}

func (o *op) traverse(by int64, which string) error {
	if _, err := o.depart(); err != nil {
		return err
	}
	t := o.tab
	history, err := await(o, cdp.Send(t.session, cdppage.GetNavigationHistory, cdp.Empty{}))
	if err != nil {
		return o.finish(err)
	}
	at := history.CurrentIndex + by
	if at < 0 || at >= int64(len(history.Entries)) {
		return fault.New(fault.NavigationFailed, "tab %d has no %s page in its history", t.ID, which)
	}
	entry := history.Entries[at]
	if _, err := o.driver.CheckURL(entry.URL); err != nil {
		return err
	}
	// The entry may be a frame's, or one within the same document.
	before := read(t, func() int { return t.moves })
	_, err = await(o, cdp.Send(t.session, cdppage.NavigateToHistoryEntry, cdppage.NavigateToHistoryEntryParams{EntryID: entry.ID}))
	if err != nil && !isSetback(err) {
		return err
	}
	if moved, err := o.until(o.left(), func() bool { return t.moves != before || o.stayed }); err != nil || !moved {
		return o.overdue(err, "the tab has not moved to "+PlainURL(entry.URL))
	}
	return o.land()
}

// Location is what a tab shows.
type Location struct {
	TabID TabID  `json:"tabId"`
	URL   string `json:"url"`
	Title string `json:"title"`
}

func (o *op) location() (Location, error) {
	top, err := o.topWorld()
	if err != nil {
		return Location{}, err
	}
	where, err := call[Location](o, top, "about")
	where.TabID = o.tab.ID
	return where, err
}
