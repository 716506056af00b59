package page

import (
	"cmp"
	"context"
	"errors"
	"time"

	"rote/internal/browser"
	"rote/internal/cdp"
	"rote/internal/fault"
	"rote/internal/macro"
)

const (
	// recheck backs up the changes that raise no event, such as a style that comes from a timer.
	recheck = 100 * time.Millisecond
	// tick is how often a condition that depends on the clock is looked at.
	tick = 20 * time.Millisecond
	// neighbourGrace is how long a page is silent before a neighbour's dialog is taken for the cause.
	neighbourGrace = 500 * time.Millisecond
	// minPatience is the least time that a busy page gets to answer one call.
	minPatience = 5 * time.Second
)

// op is one step or tool call under way. All its waiting goes through wait, so that a dialog, a crash or a
// cancellation is met wherever it comes.
type op struct {
	*Page
	ctx     context.Context
	timeout time.Duration
	// began is moved on by the time that a dialog waited for its answer.
	began     time.Time
	isLastTry bool
	// tryEnds is how long after began the try under way may go from frame to frame. It is zero outside a try.
	tryEnds time.Duration
	// reaching is the state of checkFrameClear.
	reaching pointing
	// counted holds the documents that have had their census in this try. One census covers a whole process.
	counted map[*world]bool
	// walked holds the documents that were walked for closed shadow roots with no element in them.
	walked map[*world]bool
	// leaving accepts a page's question whether it may be left.
	leaving bool
	// stayed is set when that question was dismissed.
	stayed    bool
	departure *departure
	// hasReloaded is set once land has loaded a page again.
	hasReloaded bool
	// hasPassedFrame is set once absence has told of a frame that hangs.
	hasPassedFrame bool
	// wasAsked is the latest dialog that was put to OnDialog.
	wasAsked *Dialog
}

func (p *Page) begin(ctx context.Context, timeout time.Duration) *op {
	return &op{Page: p, ctx: ctx, timeout: cmp.Or(timeout, macro.DefaultTimeout), began: time.Now(), counted: map[*world]bool{}, walked: map[*world]bool{}}
}

func (o *op) left() time.Duration { return o.timeout - time.Since(o.began) }

// setback is an outcome that another try may change.
type setback struct {
	status status
	// seen says what was there.
	seen       string
	candidates []Element
	// present is set when the element was found, and something in it was not.
	present bool
	// unsure is set when a frame could not be searched.
	unsure bool
}

func (s *setback) Error() string { return s.seen }

func (s *setback) isAbsence() bool {
	return s.status == hidden || (s.status == missing && !s.present)
}

func isSetback(err error) bool {
	_, ok := errors.AsType[*setback](err)
	return ok
}

// errGone answers a call into a document that has been replaced or closed.
var errGone = &setback{status: loading, seen: "the page was being replaced"}

// retry is the find-check-act loop. It tries again after each setback, as soon as the tab changes, and returns
// the last setback when time is up.
func (o *op) retry(try func() error) error {
	for {
		if err := o.regain(o.ctx); err != nil {
			return err
		}
		changed := o.tab.nextChange()
		o.isLastTry = o.left() <= 0
		clear(o.counted)
		o.tryEnds = time.Since(o.began) + o.timeout + framesPatience
		err := try()
		if o.tryEnds = 0; !isSetback(err) || o.isLastTry {
			return err
		}
		if _, err := o.wait(changed, min(recheck, o.left())); err != nil && !isSetback(err) {
			return err
		}
	}
}

// wait reports whether done was closed within the limit. The time that a dialog is open does not count.
func (o *op) wait(done <-chan struct{}, limit time.Duration) (bool, error) {
	t := o.tab
	timer := time.NewTimer(limit)
	defer timer.Stop()
	slow := time.NewTicker(neighbourGrace)
	defer slow.Stop()
	for {
		changed := t.nextChange()
		dialog := t.openDialog()
		if o.dislodge(); dialog == nil {
			select {
			case <-done:
				return true, nil
			case <-timer.C:
				return false, nil
			case <-o.ctx.Done():
				return false, context.Cause(o.ctx)
			case <-t.browser.Done():
				return false, browser.Gone()
			case <-t.life.Done():
				if err := t.failure(); !errors.Is(err, errTabClosed) {
					return false, err
				}
				return false, errGone
			case <-changed:
			case <-slow.C:
				// A tab that is merely waiting is not held by its neighbour's dialog.
				if done != nil || o.OnDialog != nil {
					dialog = o.dialogNextDoor()
				}
			}
		}
		if dialog != nil {
			opened := time.Now()
			if err := o.meet(dialog); err != nil {
				return false, err
			}
			// A page that raises one alert after another must not stop the clock.
			if spent := time.Since(opened); o.wasAsked == dialog {
				o.began = o.began.Add(spent)
				timer.Reset(limit)
			}
			select {
			case <-timer.C:
				return isClosed(done), nil
			default:
			}
		}
	}
}

// until waits for a condition on the tab's state, which is tested under its lock.
func (o *op) until(limit time.Duration, holds func() bool) (bool, error) {
	t := o.tab
	end := time.Since(o.began) + limit
	for {
		changed := t.nextChange()
		if read(t, holds) {
			return true, nil
		}
		left := end - time.Since(o.began)
		if left <= 0 {
			return false, nil
		}
		if _, err := o.wait(changed, min(tick, left)); err != nil {
			return false, err
		}
	}
}

// await gives the reply to a command. A refusal is a setback: nearly all mean that the document has gone.
func await[R any](o *op, reply cdp.Reply[R]) (R, error) {
	var none R
	t := o.tab
	limit, patience := max(o.timeout, o.NavigationTimeout), max(o.timeout, minPatience)
	answered, err := o.wait(reply.Done(), o.timeout)
	if err == nil && !answered && read(t, t.whyNavigating) != "" {
		answered, err = o.wait(reply.Done(), limit-o.timeout)
	}
	if err == nil && !answered {
		// Chrome holds commands back while the top page navigates.
		if why := read(t, t.whyNavigating); why != "" {
			return none, slowPage(limit, why)
		}
		answered, err = o.wait(reply.Done(), patience-o.timeout)
	}
	if err != nil {
		return none, err
	} else if !answered {
		return none, t.unresponsive(reply.Done(), patience)
	}
	result, err := reply.Wait(o.ctx)
	refusal, refused := errors.AsType[*cdp.Error](err)
	switch {
	case err == nil:
		return result, nil
	case errors.Is(err, cdp.ErrClosed):
		return none, browser.Gone()
	case refused:
		return none, &setback{status: loading, seen: "the browser said: " + refusal.Message}
	case errors.Is(err, cdp.ErrDetached):
		return none, errGone
	}
	return none, err
}

func (t *Tab) whyNavigating() string {
	if t.main == nil || !t.main.isNavigating() {
		return ""
	}
	return t.whyUnready(t.main)
}

func (t *Tab) unresponsive(answered <-chan struct{}, waited time.Duration) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.session.IsSilent() {
		return fault.New(fault.Timeout, "the browser has not answered for %s. Try again: if it stays frozen, Rote starts or connects to it anew", waited)
	}
	t.stuck = answered
	return fault.New(fault.Timeout, "the page has not answered for %s: a script of its own keeps it busy, or it is very large. Navigate to stop the script, or raise the timeout", waited)
}

func slowPage(waited time.Duration, why string) error {
	return fault.New(fault.Timeout, "waited %s, but %s. Check the site, or raise the timeout", waited, why)
}

// finish words a setback that is not about an element.
func (o *op) finish(err error) error {
	if last, ok := errors.AsType[*setback](err); ok {
		if failure := o.regain(o.ctx); failure != nil {
			return failure
		}
		return slowPage(o.timeout, last.seen)
	}
	return err
}

// Sleep lets time pass, while dialogs are answered.
func (p *Page) Sleep(ctx context.Context, duration time.Duration) error {
	o := p.begin(ctx, duration)
	for duration > 0 && o.left() > 0 {
		if err := o.regain(ctx); err != nil {
			return err
		}
		if _, err := o.wait(nil, o.left()); err != nil && !isSetback(err) {
			return err
		}
	}
	return nil
}
