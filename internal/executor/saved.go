package executor

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"time"

	"rote/internal/fault"
	"rote/internal/macro"
	"rote/internal/page"
	"rote/internal/player"
)

// checkPatience bounds the wait for a sign that a login works. Too short a wait only costs a new login.
const checkPatience = 3 * time.Second

var passwordField = &macro.Target{Locators: []macro.Locator{{Kind: macro.ByCSS, Value: "input[type=password]"}}}

// savedLogin is what a login has left, and how a page looks on which that works.
type savedLogin struct {
	stored *page.Stored
	// vars holds what its commands have stored.
	vars macro.Vars
	// landing is the address to open. It leads to route, with that status.
	landing, route string
	status         int
	// form holds fields that show on the login page, and checks the action's last assertions that hold on the landing.
	form   []*macro.Target
	checks []macro.Step
	// formRoute is that of the login page.
	formRoute string
}

// routeOf leaves the queries out of an address. Its fragment may name a page.
func routeOf(address string) string {
	_, fragment, _ := strings.Cut(address, "#")
	fragment, _, _ = strings.Cut(fragment, "?")
	return page.PlainURL(address) + "#" + fragment
}

// aside gives a context of its own, with the try's variables, to something that is no part of the test.
func (t *try) aside(ctx context.Context, use func(*try)) error {
	bare := *t.plan
	bare.vars, bare.mailboxes = t.sequence.Scope().Vars, nil
	probe := t.newTry(&bare, manner{isTrial: true})
	defer probe.close()
	if err := probe.open(ctx); err != nil {
		return err
	}
	use(probe)
	return nil
}

// enter restores a login, and opens its landing.
func (t *try) enter(ctx context.Context, saved *savedLogin) error {
	if err := t.page.WriteStored(ctx, saved.stored); err != nil {
		return err
	}
	t.hasPage = true
	defer t.page.ForgetHistory()
	return t.page.Start(ctx, saved.landing, openingTime)
}

// resumes restores a login, and reports whether it works.
func (t *try) resumes(ctx context.Context, saved *savedLogin) bool {
	if t.enter(ctx, saved) != nil {
		return false
	}
	address, status, err := t.page.Address(ctx)
	if err != nil || status != saved.status || t.showsAny(ctx, saved.form) {
		return false
	}
	// Where there are checks they say more than the route, which a script may still be changing.
	if len(saved.checks) > 0 {
		return t.holds(ctx, saved.checks...)
	}
	return routeOf(address) == saved.route
}

func (t *try) showsAny(ctx context.Context, fields []*macro.Target) bool {
	return slices.ContainsFunc(fields, func(field *macro.Target) bool { return t.shows(ctx, field) })
}

func (t *try) shows(ctx context.Context, field *macro.Target) bool {
	shows, _ := t.page.Shows(ctx, field)
	return shows
}

func (t *try) holds(ctx context.Context, checks ...macro.Step) bool {
	t.isQuiet = true
	defer func() { t.isQuiet = false }()
	return t.sequence.Play(ctx, &macro.Macro{Steps: checks}) == nil
}

// lastChecks gives the assertions and waits with which an action ends.
func lastChecks(p *part) (checks []macro.Step) {
	for _, step := range slices.Backward(p.Steps) {
		if step.Type == macro.Assert || step.Type == macro.WaitFor {
			step.Options = macro.Options{TimeoutMs: int(min(checkPatience, step.Timeout()).Milliseconds()), Attr: step.Options.Attr, Live: step.Options.Live}
			checks = append(checks, step)
		} else if step.Type != macro.Comment && step.Stores() == "" {
			break
		}
	}
	return checks
}

// calibrate tries a login that has just been made in another context, and notes how it looks when it works. The
// error has the code player.SignedOut if it does not.
func (t *try) calibrate(ctx context.Context, p *part, saved *savedLogin) error {
	for _, m := range t.reach(p.Macro) {
		if slices.ContainsFunc(m.Steps, func(s macro.Step) bool { return s.Type == macro.Mock || s.Type == macro.Viewport }) {
			return fault.New(player.SignedOut, "a mock or a viewport is not saved with it; move that to another precondition")
		}
	}
	for _, field := range []*macro.Target{passwordField, t.firstField, t.lastField} {
		if field != nil && !t.shows(ctx, field) {
			saved.form = append(saved.form, field)
		}
	}
	ended, _, err := t.page.Address(ctx)
	if err != nil {
		return err
	}
	// A page that is the answer to the form may not be had again by its address.
	for _, saved.landing = range slices.Compact([]string{ended, t.Environment.BaseURL}) {
		if !strings.HasPrefix(saved.landing, "http") {
			continue
		}
		var works bool
		if asideErr := t.aside(ctx, func(probe *try) { works, err = probe.lands(ctx, p, saved, saved.landing == ended) }); asideErr != nil {
			return asideErr
		}
		if works || ctx.Err() != nil {
			return context.Cause(ctx)
		}
	}
	if err != nil {
		return err
	}
	return fault.New(player.SignedOut, "with its cookies and storage, a new browser was not signed in, or met none of the action's last assertions. End the action with one that holds whenever its page is opened")
}

// lands fills in how the landing looks, and reports whether that is signed in.
func (t *try) lands(ctx context.Context, p *part, saved *savedLogin, mustStay bool) (bool, error) {
	if err := t.enter(ctx, saved); err != nil {
		return false, err
	}
	address, status, err := t.page.Address(ctx)
	if err != nil || status >= http.StatusBadRequest || t.showsAny(ctx, saved.form) {
		return false, err
	}
	saved.route, saved.status = routeOf(address), status
	checks := lastChecks(p)
	if len(checks) == 0 {
		return !mustStay || saved.route == routeOf(saved.landing), nil
	}
	saved.checks = slices.DeleteFunc(checks, func(check macro.Step) bool { return !t.holds(ctx, check) })
	return len(saved.checks) > 0 && !t.showsAny(ctx, saved.form), nil
}
