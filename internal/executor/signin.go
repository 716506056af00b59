package executor

import (
	"context"
	"maps"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"time"

	"rote/internal/fault"
	"rote/internal/macro"
	"rote/internal/page"
	"rote/internal/player"
	"rote/internal/suite"
)

// loginLoss says whether a try was spoiled by a saved login that no longer worked.
type loginLoss int

const (
	kept loginLoss = iota
	// lostBefore is found as the login is restored, and lostMidway after the test has failed.
	lostBefore
	lostMidway
)

// signedIn is a try's view of the saved login that it has made or restored.
type signedIn struct {
	login     *login
	loginAt   time.Time
	loginLoss loginLoss
	// seemsSignedOut is set when the page of the first failure looked so.
	seemsSignedOut bool
	// firstField and lastField are those that the login has typed into, the first on the page at formRoute.
	firstField, lastField *macro.Target
	formRoute             string
}

func (t *try) noteField(step macro.Step) {
	// One whose variables are those of a call is not known here.
	field, err := t.sequence.Scope().FillTarget(step.Target)
	if err != nil {
		return
	}
	if t.lastField = field; t.firstField == nil {
		t.firstField, t.formRoute = field, routeOf(t.page.URL())
	}
}

// prepare runs a precondition, or restores the login that it has left. It reports whether the test can go on.
func (t *try) prepare(ctx context.Context, p *part) bool {
	if !p.savesLogin || t.ownLogin {
		return t.play(ctx, p)
	}
	began := time.Now()
	found, isMine, err := t.logins.claim(ctx, t.loginKey(p))
	switch {
	case err != nil:
		t.failBeside(ctx, p, "waiting for another test to sign in", err)
		return false
	case isMine:
		return t.makeLogin(ctx, p, found)
	case found.saved == nil:
		t.warnUnfit(p, found)
		return t.play(ctx, p)
	}
	for name, value := range found.saved.vars {
		t.sequence.Store(name, value)
	}
	if !t.resumes(ctx, found.saved) {
		if t.loginLoss = lostBefore; ctx.Err() == nil {
			t.logins.drop(found)
		}
		t.failBeside(ctx, p, "restoring its login", fault.New(player.SignedOut, "the saved login no longer works"))
		return false
	}
	t.login, t.loginAt = found, time.Now()
	restored := command{place: suite.Place{Part: suite.InPrecondition, Action: p.Name}, began: began}
	restored.step = macro.Step{Type: macro.Navigate, Label: "Restore the saved login"}
	t.record(ctx, restored, player.Outcome{})
	return true
}

// loginKey changes with all that a login depends on: the environment, the commands, and what they read of the
// variables that earlier preconditions have stored.
func (t *try) loginKey(p *part) string {
	var commands [][]macro.Step
	for _, m := range t.reach(p.Macro) {
		commands = append(commands, m.Steps)
	}
	// The plan has checked the calls.
	inputs, _ := macro.Inputs(p.Macro, t.lookUp)
	read := maps.Clone(t.sequence.Result().Vars)
	maps.DeleteFunc(read, func(name string, _ any) bool {
		return !slices.ContainsFunc(inputs, func(input string) bool { return strings.HasPrefix(input, name) })
	})
	env := t.Environment
	env.Variables = slices.SortedFunc(slices.Values(env.Variables), func(a, b suite.Variable) int { return strings.Compare(a.Key, b.Key) })
	return digest(env, commands, read)
}

func (t *try) warnUnfit(p *part, l *login) {
	t.result.Warnings = append(t.result.Warnings, "the login of \""+p.Name+"\" cannot be reused, so each test signs in by itself: "+l.whyUnfit)
}

func (t *try) makeLogin(ctx context.Context, p *part, l *login) bool {
	defer close(l.ready)
	before, failures, vars := &page.Stored{}, len(t.failures), maps.Clone(t.sequence.Result().Vars)
	var err error
	if t.hasPlayed || t.hasPage {
		before, err = t.page.ReadStored(ctx)
	}
	t.firstField, t.lastField = nil, nil
	if goesOn := t.play(ctx, p); !goesOn || len(t.failures) > failures {
		return goesOn
	}
	saved := &savedLogin{formRoute: t.formRoute, vars: maps.Clone(t.sequence.Result().Vars)}
	maps.DeleteFunc(saved.vars, func(name string, value any) bool { return reflect.DeepEqual(vars[name], value) })
	if err == nil {
		saved.stored, err = t.page.ReadStored(ctx)
	}
	if err == nil {
		saved.stored.Subtract(before)
		err = t.calibrate(ctx, p, saved)
	}
	switch {
	case err == nil:
		l.saved, t.login, t.loginAt = saved, l, time.Now()
	case fault.Is(err, player.SignedOut, fault.LimitExceeded, fault.Forbidden):
		l.whyUnfit = t.page.MaskSecrets(err.Error())
		t.warnUnfit(p, l)
	}
	return true
}

// suspectLogin is called at a failure, while its page is there.
func (t *try) suspectLogin(ctx context.Context) {
	if t.login == nil || len(t.failures) > 1 || ctx.Err() != nil || t.page.Gone() != nil {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, checkPatience)
	defer cancel()
	requests, _ := t.page.Tab().Requests(ctx)
	t.seemsSignedOut = t.showsForm(ctx, t.login.saved) || slices.ContainsFunc(requests, func(r page.Request) bool {
		return r.Status == http.StatusUnauthorized && r.Timestamp >= t.loginAt.UnixMilli()
	})
}

// showsForm tells the login's form from another with a like field, such as one to change the password.
func (t *try) showsForm(ctx context.Context, saved *savedLogin) bool {
	if routeOf(t.page.URL()) == saved.formRoute {
		return t.showsAny(ctx, saved.form)
	}
	return len(saved.form) > 0 && !slices.ContainsFunc(saved.form, func(field *macro.Target) bool { return !t.shows(ctx, field) })
}

// reviewLogin finds out whether a test has failed for want of its login, which may have expired meanwhile, or been
// ended by another test.
func (t *try) reviewLogin(ctx context.Context) {
	if t.login == nil || t.loginLoss != kept || len(t.failures) == 0 || ctx.Err() != nil {
		return
	}
	isLost := t.seemsSignedOut || t.login.saved.stored.HasExpired()
	if !isLost {
		// With no context to ask in, the failure stands.
		_ = t.aside(ctx, func(probe *try) { isLost = !probe.resumes(ctx, t.login.saved) })
	}
	if isLost && ctx.Err() == nil {
		t.loginLoss = lostMidway
		t.logins.drop(t.login)
	}
}
