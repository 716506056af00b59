package auth

import (
	"fmt"
	"math"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"rote/internal/fault"
	"rote/internal/store"
)

// Limits of input. Those of texts count characters.
const (
	MaxEmail    = 254
	MinPassword = 8
	MaxPassword = 1024
	// MaxName bounds the name of a key or of a client.
	MaxName = 100
	// MaxKeys and MaxGrants are for one user.
	MaxKeys   = 100
	MaxGrants = 100
	// MaxPage bounds a page of the audit log, and the ids that Names takes.
	MaxPage = 1000
)

// How long each credential lasts.
const (
	SessionLifetime   = 14 * day
	BrowserLifetime   = 180 * day
	OwnerLinkLifetime = 10 * time.Minute
	SetupLinkLifetime = day
	CodeLifetime      = 2 * time.Minute
	AccessLifetime    = 15 * time.Minute
	// RefreshLifetime begins anew with each refresh.
	RefreshLifetime = 30 * day
	// A client lasts for NewClientLifetime until a user approves it, and then for ClientLifetime after its last use.
	NewClientLifetime = day
	ClientLifetime    = 180 * day

	day = 24 * time.Hour
)

// The rate limits. But for MaxRefreshes they count only what has failed, so no number of people can use one up by
// signing in from one address.
const (
	// MaxGuesses is for one email from one address, or from one browser that has signed in with it before.
	MaxGuesses          = 10
	MaxGuessesAtEmail   = 50
	MaxGuessesByAddress = 100
	// MaxTokenFailures is for one client from one address. All unknown clients count as one.
	MaxTokenFailures = 30
	// MaxRefreshes is for one grant.
	MaxRefreshes = 100
	// MaxRegistrations counts the clients from one address that nobody has approved.
	MaxRegistrations = 30
	// RateWindow is the time in which each of them counts.
	RateWindow = 15 * time.Minute

	// maxUnapproved bounds the clients that nobody has approved, from all addresses together.
	maxUnapproved = 10_000
)

// Throttled is the error of a rate limit. Its fault code is LimitExceeded.
type Throttled struct {
	RetryAfter time.Duration
	what       string
}

func (e Throttled) Error() string {
	if minutes := int(math.Ceil(e.RetryAfter.Minutes())); minutes > 1 {
		return fmt.Sprintf("too many %s; try again in %d minutes", e.what, minutes)
	}
	return fmt.Sprintf("too many %s; try again in a minute", e.what)
}

func (e Throttled) Unwrap() error { return fault.New(fault.LimitExceeded, "%s", e.Error()) }

// Seconds is the value of a Retry-After header.
func (e Throttled) Seconds() string { return fmt.Sprint(int(math.Ceil(e.RetryAfter.Seconds()))) }

// rate allows so many hits in a RateWindow, which opens with the first.
type rate struct {
	name string
	most int
}

// rateOf hashes its parts, as what was typed for an email may be a password.
func rateOf(most int, parts ...string) rate { return rate{digest(fmt.Sprintf("%q", parts)), most} }

func (t txn) allow(what string, rates ...rate) error {
	var wait time.Duration
	for _, r := range rates {
		if tally := t.Tally(r.name, t.now); tally.Hits >= r.most {
			wait = max(wait, tally.ExpiresAt.Sub(t.now))
		}
	}
	if wait > 0 {
		return Throttled{wait, what}
	}
	return nil
}

func (t txn) count(rates ...rate) {
	for _, r := range rates {
		tally := t.Tally(r.name, t.now)
		if tally.Hits == 0 {
			tally.ExpiresAt = t.now.Add(RateWindow)
		}
		tally.Hits++
		t.SetTally(r.name, tally)
	}
}

func (t txn) forgive(r rate) { t.SetTally(r.name, store.Tally{ExpiresAt: t.now}) }

// line gives a name without the white space around it. It refuses what would hide or reorder the words around the name.
func line(what, text string, limit int) (string, error) {
	text = strings.TrimSpace(text)
	switch length := utf8.RuneCountInString(text); {
	case length == 0:
		return "", invalid("%s is empty", what)
	case length > limit:
		return "", fault.New(fault.LimitExceeded, "%s has %d characters, over the limit of %d", what, length, limit)
	case !utf8.ValidString(text) || strings.ContainsFunc(text, func(r rune) bool { return unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp, unicode.Bidi_Control) }):
		return "", invalid("%s must be one line of UTF-8 text, with no control characters", what)
	}
	return text, nil
}
