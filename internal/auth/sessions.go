package auth

import (
	"context"
	"strings"

	"rote/internal/fault"
	"rote/internal/store"
)

// Where the one-time links lead. Each takes its token as the query's parameter "token".
const (
	OwnerPath = "/login/owner"
	SetupPath = "/setup"
)

const viaBrowser = "browser"

// SignInArgs are those of SignIn.
type SignInArgs struct {
	Email, Password string
	// Address is the client's, as Proxies.Address gives it.
	Address string
	// Browser is what an earlier Session gave, if the client has it.
	Browser string
}

// Session is what a browser keeps.
type Session struct {
	Token string
	// Browser outlasts the session. It opens nothing, but frees its holder from the limits that others have used up.
	Browser string
}

// SignIn answers a wrong email, a wrong password and a disabled account alike, with fault.Forbidden.
func (s *Service) SignIn(ctx context.Context, args SignInArgs) (Session, error) {
	if len(args.Email) > 4*MaxEmail {
		args.Email = ""
	}
	prepare := func(t txn) guess {
		user, _ := t.UserByEmail(args.Email)
		if known, exists := t.find(kindBrowser, args.Browser); exists && known.UserID == user.ID {
			return guess{user, []rate{rateOf(MaxGuesses, "browser", known.Hash)}}
		}
		email := store.Fold(args.Email)
		return guess{user, []rate{
			rateOf(MaxGuesses, "email and address", email, args.Address),
			rateOf(MaxGuessesAtEmail, "email", email),
			rateOf(MaxGuessesByAddress, "address", args.Address),
		}}
	}
	return tryPassword(ctx, s, args.Password, prepare, func(t txn, g guess, isRight bool) (Session, error) {
		if !isRight {
			// What was typed is left out, as it may be a password in the wrong field.
			t.Audit(Caller{Via: viaBrowser}.Entry("login.refuse", g.user.ID, strings.TrimSpace(g.user.Email+" from "+args.Address)))
			return Session{}, kept{forbidden("the email or the password is wrong")}
		}
		if known, exists := t.find(kindBrowser, args.Browser); exists {
			t.DeleteToken(known.Hash)
		}
		return t.startSession(g.user, args.Address), nil
	})
}

func (t txn) startSession(user User, address string) Session {
	t.Audit(Caller{UserID: user.ID, Via: viaBrowser}.Entry("login.start", user.ID, "from "+address))
	return Session{t.issue(kindSession, user.ID, "", SessionLifetime), t.issue(kindBrowser, user.ID, "", BrowserLifetime)}
}

// SessionCaller gives the zero Caller for a session that is unknown or has ended.
func (s *Service) SessionCaller(ctx context.Context, token string) (Caller, error) {
	return read(ctx, s, func(t txn) (Caller, error) { return t.sessionCaller(token), nil })
}

func (t txn) sessionCaller(token string) Caller {
	session, exists := t.find(kindSession, token)
	if exists && session.UserID == "" {
		return Caller{IsOwner: true, Via: viaBrowser}
	}
	caller, _ := CallerIn(t.Tx, session.UserID, viaBrowser)
	return caller
}

// SignOut ends a session, if there is one.
func (s *Service) SignOut(ctx context.Context, token string) error {
	_, err := write(ctx, s, func(t txn) (None, error) {
		if caller := t.sessionCaller(token); caller.IsSignedIn() {
			t.DeleteToken(digest(token))
			t.Audit(caller.Entry("login.end", caller.UserID, ""))
		}
		return None{}, nil
	})
	return err
}

func link(baseURL, path, token string) string {
	return strings.TrimRight(baseURL, "/") + path + "?token=" + token
}

// OwnerLink gives an address that signs one browser in as the owner. Only who holds the database can ask for it.
func (s *Service) OwnerLink(ctx context.Context, baseURL string) (string, error) {
	return write(ctx, s, func(t txn) (string, error) {
		return link(baseURL, OwnerPath, t.issue(kindOwner, "", "", OwnerLinkLifetime)), nil
	})
}

// SignInOwner uses up the token of an OwnerLink.
func (s *Service) SignInOwner(ctx context.Context, token, address string) (Session, error) {
	return write(ctx, s, func(t txn) (Session, error) {
		found, exists := t.find(kindOwner, token)
		if !exists {
			return Session{}, forbidden("this link has been used, or is more than %.0f minutes old; run `rote ui` for a new one", OwnerLinkLifetime.Minutes())
		}
		t.DeleteToken(found.Hash)
		t.Audit(Caller{IsOwner: true, Via: viaBrowser}.Entry("login.start", "", "as the owner, from "+address))
		return Session{Token: t.issue(kindSession, "", "", SessionLifetime)}, nil
	})
}

// HasAccounts is false until the first is made.
func (s *Service) HasAccounts(ctx context.Context) (bool, error) {
	return read(ctx, s, func(t txn) (bool, error) {
		users, _ := t.CountUsers()
		return users > 0, nil
	})
}

// SetupLink gives an address at which the first admin is made, or "" once there is an account. Several servers may each
// have given one: all end with the first account.
func (s *Service) SetupLink(ctx context.Context, baseURL string) (string, error) {
	return write(ctx, s, func(t txn) (string, error) {
		if users, _ := t.CountUsers(); users > 0 {
			return "", nil
		}
		return link(baseURL, SetupPath, t.issue(kindSetup, "", "", SetupLinkLifetime)), nil
	})
}

// CheckSetup tells whether the token of a SetupLink can still be used.
func (s *Service) CheckSetup(ctx context.Context, token string) error {
	_, err := read(ctx, s, func(t txn) (None, error) { return None{}, t.checkSetup(token) })
	return err
}

func (t txn) checkSetup(token string) error {
	if users, _ := t.CountUsers(); users > 0 {
		return fault.New(fault.Forbidden, "this server has its first account already; sign in, or ask an admin for an account")
	}
	if _, exists := t.find(kindSetup, token); !exists {
		return forbidden("this link is incomplete, or more than a day old; `rote serve` prints a new one when it starts")
	}
	return nil
}

// Setup makes the first admin with the token of a SetupLink, and signs them in.
func (s *Service) Setup(ctx context.Context, token string, args SignInArgs) (Session, error) {
	if err := s.CheckSetup(ctx, token); err != nil {
		return Session{}, err
	}
	user, err := s.newUser(ctx, AddUserArgs{args.Email, args.Password, true})
	if err != nil {
		return Session{}, err
	}
	return write(ctx, s, func(t txn) (Session, error) {
		if err := t.checkSetup(token); err != nil {
			return Session{}, err
		}
		t.DeleteToken(digest(token))
		err := t.addUser(Caller{UserID: user.ID, Via: "setup link"}, user)
		return t.startSession(user, args.Address), err
	})
}
