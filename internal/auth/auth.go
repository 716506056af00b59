// Package auth knows who is asking. It keeps accounts, browser sessions, API keys and what users have granted to OAuth
// clients, and reads the audit log. All its state is in the database, so any server can answer any request.
package auth

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"time"

	"rote/internal/fault"
	"rote/internal/store"
)

// Caller is who asks. The zero Caller is nobody, and may do nothing.
type Caller struct {
	UserID string
	// IsOwner is set for whoever holds the home folder or the database's address, and needs no account.
	IsOwner bool
	// IsAdmin is set for an admin of the server.
	IsAdmin bool
	// Via says what the caller came through, for the audit log.
	Via string
	// keyID or grantID names what a bearer has shown, for Recheck.
	keyID, grantID string
}

// Owner is the user of a local Rote.
var Owner = Caller{IsOwner: true}

// IsSignedIn is false for nobody.
func (c Caller) IsSignedIn() bool { return c.IsOwner || c.UserID != "" }

// NeedSignIn gives the error for a caller who is nobody.
func (c Caller) NeedSignIn() error {
	if !c.IsSignedIn() {
		return forbidden("the caller is not signed in")
	}
	return nil
}

// AdministersAll reports whether the caller is an admin of the accounts and of every project.
func (c Caller) AdministersAll() bool { return c.IsOwner || c.IsAdmin && c.UserID != "" }

// Entry is what the audit log is to say of something that the caller has done.
func (c Caller) Entry(action, subjectID, detail string) store.AuditEntry {
	if c.IsOwner && c.Via == "" {
		c.Via = "local"
	}
	return store.AuditEntry{UserID: c.UserID, Via: c.Via, Action: action, SubjectID: subjectID, Detail: detail}
}

// CallerIn gives a user's rights as they are now, for work that was asked for earlier. It is false for one who is disabled.
func CallerIn(tx *store.Tx, userID, via string) (Caller, bool) {
	user, exists := tx.User(userID)
	if !exists || user.Disabled {
		return Caller{}, false
	}
	return Caller{UserID: user.ID, IsAdmin: user.IsAdmin, Via: via}, true
}

// ErrRevoked ends a call that has outlasted its caller's right to make it.
var ErrRevoked error = fault.New(fault.Forbidden, "the key or the access has been revoked during the call, or its account has lost rights")

// Recheck is for a call that has waited. An access token that has merely expired meanwhile still counts.
func (c Caller) Recheck(tx *store.Tx) error {
	var holds bool
	switch {
	case c.keyID != "":
		_, holds = tx.APIKey(c.keyID)
	case c.grantID != "":
		_, holds = tx.Grant(c.grantID)
	default:
		return nil
	}
	if now, isEnabled := CallerIn(tx, c.UserID, c.Via); !holds || !isEnabled || c.IsAdmin && !now.IsAdmin {
		return ErrRevoked
	}
	return nil
}

// Service opens its database when a call first needs it.
type Service struct {
	// Now is the clock by which credentials expire.
	Now  func() time.Time
	open func(context.Context) (*store.Store, error)
	// hashing has a place for each password that may be hashed at once.
	hashing chan struct{}
}

// New takes a function that gives the database. Whoever opens that closes it.
func New(open func(context.Context) (*store.Store, error)) *Service {
	return &Service{Now: time.Now, open: open, hashing: make(chan struct{}, hashesAtOnce)}
}

// None is the arguments or the result of a method that has none.
type None struct{}

// txn is one call's transaction, at one time.
type txn struct {
	*store.Tx
	now time.Time
}

func read[T any](ctx context.Context, s *Service, work func(txn) (T, error)) (result T, _ error) {
	db, err := s.open(ctx)
	if err != nil {
		return result, err
	}
	err = db.Read(ctx, func(tx *store.Tx) (err error) {
		result, err = work(txn{tx, s.Now()})
		return err
	})
	return orNothing(result, err)
}

// kept is a refusal whose transaction is committed all the same, as it has counted a failure or revoked a grant.
type kept struct{ error }

// write takes its turn among the writers of all servers, so that what work has read stays true until it ends.
func write[T any](ctx context.Context, s *Service, work func(txn) (T, error)) (result T, _ error) {
	db, err := s.open(ctx)
	if err != nil {
		return result, err
	}
	var refusal error
	err = db.Write(ctx, func(tx *store.Tx) (err error) {
		tx.TakeTurns("accounts")
		t := txn{tx, s.Now()}
		t.ForgetExpired(t.now)
		result, err = work(t)
		if k, isKept := errors.AsType[kept](err); isKept {
			refusal, err = k.error, nil
		}
		return err
	})
	if err == nil {
		err = refusal
	}
	return orNothing(result, err)
}

func orNothing[T any](result T, err error) (none T, _ error) {
	if err != nil {
		return none, err
	}
	return result, nil
}

// The kinds of token. Each begins its tokens, so that a person or a scanner can tell what has leaked.
const (
	kindKey     = "rote_key"
	kindSession = "rote_session"
	kindBrowser = "rote_browser"
	kindOwner   = "rote_owner"
	kindSetup   = "rote_setup"
	kindCode    = "rote_code"
	kindAccess  = "rote_access"
	kindRefresh = "rote_refresh"
	kindSecret  = "rote_client"
)

// newToken has 260 random bits, so a fast hash keeps it safe.
func newToken(kind string) string { return kind + "_" + rand.Text() + rand.Text() }

func digest(token string) string {
	sum := sha256.Sum256([]byte(token))
	return hex.EncodeToString(sum[:])
}

func (t txn) issue(kind, userID, grantID string, lifetime time.Duration) string {
	token := newToken(kind)
	t.SetToken(store.Token{Hash: digest(token), Kind: kind, UserID: userID, GrantID: grantID, ExpiresAt: t.now.Add(lifetime)})
	return token
}

func (t txn) find(kind, token string) (store.Token, bool) { return t.Token(kind, digest(token), t.now) }

func invalid(format string, args ...any) error {
	return fault.New(fault.InvalidArgument, format, args...)
}

func forbidden(format string, args ...any) error { return fault.New(fault.Forbidden, format, args...) }

func needAdmin(caller Caller, what string) error {
	if err := caller.NeedSignIn(); err != nil || caller.AdministersAll() {
		return err
	}
	return forbidden("%s takes an admin of the server", what)
}
