package player

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"rote/internal/fault"
	"rote/internal/macro"
	"rote/internal/page"
)

// SignedOut is the code of the question that asks for a new login, and of a row that had none.
const SignedOut fault.Code = "SIGNED_OUT"

// Login has one of a run's rows renew the login while the others wait.
type Login struct {
	// turn is held during a renewal, and guards failure.
	turn    chan struct{}
	failure error
	// renewals counts those that have begun, and done the rows that have shown a login to work.
	renewals, done atomic.Int64
}

// NewLogin makes the Login of one run.
func NewLogin() *Login { return &Login{turn: make(chan struct{}, 1)} }

func (l *Login) inTurn(ctx context.Context, do func() error) error {
	select {
	case l.turn <- struct{}{}:
		defer func() { <-l.turn }()
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	if l.failure != nil {
		return l.failure
	}
	return do()
}

// session is a row's view of the login.
type session struct {
	// sign is nil when nothing is checked.
	sign *macro.SignedOut
	// renewals, writes and mark are as they were at the row's beginning.
	renewals int64
	writes   page.Writes
	mark     page.Mark
	hasEnded bool
	// loginAt is the address of the login, if a request was sent there and the page was not.
	loginAt string
	// hasPosted is set when the row has sent something past the browser.
	hasPosted bool
}

func (f *flow) signOfEnd() (*macro.SignedOut, error) {
	sign := *f.Macro.SignedOutWhen
	var err error
	sign.Target, err = f.scope().FillTarget(sign.Target)
	return &sign, err
}

// joinSession waits for a renewal that is under way.
func (f *flow) joinSession() error {
	if f.Login == nil || f.Macro.SignedOutWhen == nil || f.part.Section == macro.SignIn {
		return nil
	}
	return f.Login.inTurn(f.ctx, func() (err error) {
		f.session.renewals, f.session.writes, f.session.mark = f.Login.renewals.Load(), f.Page.Writes(), f.Page.Mark()
		f.session.sign, err = f.signOfEnd()
		return err
	})
}

func (r *row) shows(sign *macro.SignedOut) (bool, error) {
	if sign.Target != nil {
		return r.Page.Shows(r.ctx, sign.Target)
	}
	address, _, err := r.Page.Address(r.ctx)
	return sign.MatchesURL(address), err
}

// checkSession ends the row when the login has. It does so through the row's context, so that nothing is repaired or
// asked about on the login page.
func (r *row) checkSession() error {
	s := &r.session
	if s.sign == nil || r.ctx.Err() != nil {
		return context.Cause(r.ctx)
	}
	// A form from before another row's renewal would be sent with a login, or a token, that is no longer good.
	if s.hasEnded = !r.sent && r.Login.renewals.Load() != s.renewals; !s.hasEnded {
		shows, err := r.shows(s.sign)
		if err != nil {
			return err
		} else if !shows {
			return r.checkRedirects()
		}
	}
	s.hasEnded = true
	r.cancel(fault.New(SignedOut, "the login has expired: the page has %s", s.sign))
	return context.Cause(r.ctx)
}

// checkRedirects ends the row if something that it sent has ended at the login. A script takes that for a success.
func (r *row) checkRedirects() error {
	s := &r.session
	if s.sign == nil || s.sign.Target != nil {
		return nil
	}
	ends := s.mark.Redirects()
	at := slices.IndexFunc(ends, s.sign.MatchesURL)
	if at < 0 {
		return nil
	}
	s.hasEnded, s.loginAt = true, ends[at]
	r.cancel(fault.New(SignedOut, "the login has expired: a request was redirected to %s", page.PlainURL(s.loginAt)))
	return context.Cause(r.ctx)
}

// wasTurnedAway reports whether the site has refused all that the row sent, for want of a login. A redirect to the
// login page does not show that, since it may follow a request that was stored.
func (r *row) wasTurnedAway() bool {
	before, now := r.session.writes, r.Page.Writes()
	made := now.Made - before.Made
	return !r.session.hasPosted && now.Tab != nil && now.Tab == before.Tab && made > 0 && made == now.TurnedAway-before.TurnedAway
}

// renew gets a new login after a row found that it had none, unless another row has since.
func (t *take) renew(ended *row) error {
	l := t.Login
	return l.inTurn(t.ctx, func() error {
		if !l.renewals.CompareAndSwap(ended.session.renewals, ended.session.renewals+1) {
			return nil
		}
		// A second try with the same password could lock the account.
		wasInVain := t.hasRenewed && l.done.Load() == t.doneAtRenewal
		t.hasRenewed, t.doneAtRenewal = true, l.done.Load()
		if address := ended.session.loginAt; address != "" {
			// Should it not open, signing in fails, and says so.
			_ = t.Page.Start(t.ctx, address, openingTimeout)
		}
		why := "the macro has no signIn steps"
		if wasInVain {
			why = "it has done so again just after signing in"
		} else if steps := t.Macro.Of(macro.SignIn); steps != nil {
			var err error
			if why, err = t.signIn(steps); err != nil || why == "" {
				return err
			}
		}
		err := t.askForLogin(ended, why)
		if fault.Is(err, SignedOut) && !ended.skipped {
			l.failure = err
		}
		return err
	})
}

// signIn says why the steps have not worked, if they have not.
func (t *take) signIn(steps *macro.Macro) (why string, err error) {
	r := t.playPart(t.ctx, steps, t.number, t.vars)
	if failure := r.result.Error; failure != nil {
		if isInterruption(&failure.Error) {
			return "", &failure.Error
		}
		return "signing in failed at " + failure.Message, nil
	}
	r = t.newRow(t.ctx, steps, t.number)
	defer r.cancel(nil)
	f := newFlow(r, steps, merged(t.Macro.Vars, t.vars), nil)
	sign, err := f.signOfEnd()
	if err != nil {
		return "", err
	}
	isOut, err := r.shows(sign)
	// A page that says "Welcome" may have the address of the form.
	if start := startOf(t.Macro); err == nil && isOut && start != "" {
		if err = f.open(start); err == nil {
			isOut, err = r.shows(sign)
		}
	}
	if err != nil || !isOut {
		r.log("the login had expired, and was renewed")
		return "", err
	}
	return "the signIn steps have not changed that", nil
}

func startOf(m *macro.Macro) string {
	if first := opening(m); first >= 0 {
		return m.Steps[first].Value
	}
	return m.StartURL
}

func (t *take) askForLogin(ended *row, why string) error {
	cause := fault.New(SignedOut, "the login has expired (the page has %s), and %s", ended.session.sign, why)
	q := Question{
		Code: SignedOut, Message: fmt.Sprintf("The login has expired, and %s. Sign in in the browser, then continue.", why),
		Choices: map[Choice]string{Continue: "go on, now that the browser is signed in"},
	}
	_, err := ended.ask(t.ctx, q, cause)
	if errors.Is(err, cause) && !ended.skipped {
		return fault.New(SignedOut, "%s. Sign in, and resume the run", cause)
	}
	return err
}
