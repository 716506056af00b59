package auth

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"rote/internal/fault"
	"rote/internal/store"
)

func TestAnAccountIsKnownByItsEmailInAnyCase(t *testing.T) {
	onBoth(t, func(t *testing.T, w *team) {
		user := must(w.AddUser(ctx, Owner, AddUserArgs{Email: " Zoë@Example.com ", Password: "cafe\u0301 au lait"}))
		session := must(w.other.SignIn(ctx, SignInArgs{Email: "ZOË@example.COM ", Password: "caf\u00e9 au lait"}))
		equal(t, "the caller", must(w.SessionCaller(ctx, session.Token)), Caller{UserID: user.ID, Via: "browser"})
		refused(t, failure(w.AddUser(ctx, Owner, AddUserArgs{Email: "zoë@example.com", Password: password})), fault.Conflict, "Zoë@Example.com already")
		for _, email := range []string{"", "ada", "Ada <ada@example.com>", "a b@example.com", "ada@example.com\nx", "ada\u202e@example.com"} {
			refused(t, failure(w.AddUser(ctx, Owner, AddUserArgs{Email: email, Password: password})), fault.InvalidArgument, "email")
		}
		for bad, code := range map[string]fault.Code{"seven77": fault.InvalidArgument, "first line\nsecond": fault.InvalidArgument, strings.Repeat("x", MaxPassword+1): fault.LimitExceeded} {
			refused(t, failure(w.AddUser(ctx, Owner, AddUserArgs{Email: "ada@example.com", Password: bad})), code, "password")
		}
		equal(t, "no secret in an answer", must(w.ListUsers(ctx, Owner, None{})).Users[0].PasswordHash+user.PasswordHash, "")
	})
}

func TestWhatEndsASession(t *testing.T) {
	onBoth(t, func(t *testing.T, w *team) {
		for _, row := range []struct {
			name string
			end  func(Caller, Session)
			// left has what still works, of the session, the key, the access token and the refresh token.
			left string
		}{
			{"waits", func(Caller, Session) { w.pass(AccessLifetime - time.Second) }, "[true true true true]"},
			{"leaves", func(_ Caller, s Session) { _ = w.other.SignOut(ctx, s.Token) }, "[false true true true]"},
			{"idles", func(Caller, Session) { w.pass(SessionLifetime) }, "[false true false true]"},
			{"forgets", func(Caller, Session) { w.pass(RefreshLifetime) }, "[false true false false]"},
			{"changes", func(c Caller, _ Session) {
				must(w.other.ChangePassword(ctx, c, ChangePasswordArgs{Current: password, Password: "another one"}))
			}, "[false true false false]"},
			{"goes", func(c Caller, _ Session) { must(w.other.DisableUser(ctx, Owner, UserRef{c.UserID})) }, "[false false false false]"},
			{"returns", func(c Caller, _ Session) {
				must(w.other.DisableUser(ctx, Owner, UserRef{c.UserID}))
				must(w.other.EnableUser(ctx, Owner, UserRef{c.UserID}))
			}, "[false true false false]"},
		} {
			user := w.user(row.name, false)
			session, key := must(w.signIn(row.name, office)), must(w.CreateKey(ctx, user, CreateKeyArgs{}))
			client, tokens := w.connect(user)
			row.end(user, session)
			equal(t, row.name, []bool{
				must(w.SessionCaller(ctx, session.Token)).IsSignedIn(), failure(w.Bearer(ctx, key.Secret, "")) == nil,
				failure(w.Bearer(ctx, tokens.Access, resource)) == nil, failure(w.Refresh(ctx, client, tokens.Refresh, resource)) == nil,
			}, row.left)
		}
	})
}

func TestACallThatWaitsOutlastsItsTokenButNotItsRights(t *testing.T) {
	onBoth(t, func(t *testing.T, w *team) {
		for _, row := range []struct {
			name      string
			meanwhile func(byKey, byToken Caller)
			left      string
		}{
			{"waits", func(_, _ Caller) { w.pass(2 * AccessLifetime) }, "[true true]"},
			{"rekeys", func(c, _ Caller) { must(w.RevokeKey(ctx, c, KeyRef{c.keyID})) }, "[false true]"},
			{"disconnects", func(_, c Caller) { must(w.RevokeGrant(ctx, c, GrantRef{c.grantID})) }, "[true false]"},
			{"demoted", func(c, _ Caller) { must(w.SetAdmin(ctx, Owner, SetAdminArgs{UserRef{c.UserID}, false})) }, "[false false]"},
			{"goes", func(c, _ Caller) { must(w.DisableUser(ctx, Owner, UserRef{c.UserID})) }, "[false false]"},
		} {
			user := w.user(row.name, true)
			_, tokens := w.connect(user)
			byKey, byToken := must(w.Bearer(ctx, must(w.CreateKey(ctx, user, CreateKeyArgs{})).Secret, "")), must(w.Bearer(ctx, tokens.Access, resource))
			row.meanwhile(byKey, byToken)
			equal(t, row.name, must(read(ctx, w.other, func(t txn) ([]bool, error) {
				return []bool{byKey.Recheck(t.Tx) == nil, byToken.Recheck(t.Tx) == nil}, nil
			})), row.left)
		}
	})
}

func TestKeys(t *testing.T) {
	onBoth(t, func(t *testing.T, w *team) {
		ada, ben := w.user("ada", true), w.user("ben", false)
		key := must(w.CreateKey(ctx, ben, CreateKeyArgs{Name: "ci"}))
		lastUse := func() time.Time { return must(w.ListKeys(ctx, ben, ListKeysArgs{})).Keys[0].UsedAt }
		equal(t, "unused", lastUse().IsZero(), true)
		equal(t, "the caller", must(w.other.Bearer(ctx, key.Secret, resource)), Caller{UserID: ben.UserID, Via: `API key "ci" (` + key.ID + `)`, keyID: key.ID})
		w.pass(useGrain)
		must(w.SetAdmin(ctx, ada, SetAdminArgs{UserRef{ben.UserID}, true}))
		equal(t, "has its user's rights of now", must(w.Bearer(ctx, key.Secret, "")).IsAdmin, true)
		equal(t, "the last use", lastUse(), w.now.UTC())
		refused(t, failure(w.RevokeKey(ctx, w.user("cy", false), KeyRef{key.ID})), fault.NotFound, "no API key")
		refused(t, failure(w.CreateKey(ctx, ada, CreateKeyArgs{UserRef: UserRef{ben.UserID}})), fault.Forbidden, "only that user")
		must(w.RevokeKey(ctx, ada, KeyRef{key.Secret}))
		refused(t, failure(w.other.Bearer(ctx, key.Secret, "")), fault.Forbidden, "revoked")
		equal(t, "keys made", w.race(MaxKeys+4, func(s *Service, _ int) error { return failure(s.CreateKey(ctx, ben, CreateKeyArgs{})) }), MaxKeys)
	})
}

func TestOnlyAdminsReachOtherAccounts(t *testing.T) {
	onBoth(t, func(t *testing.T, w *team) {
		ada, ben := w.user("ada", true), w.user("ben", false)
		w.connect(ada)
		grant := GrantRef{must(w.ListGrants(ctx, ada, UserRef{})).Grants[0].ID}
		for _, caller := range []Caller{ben, {}, {IsAdmin: true, Via: "nothing"}} {
			for _, other := range []UserRef{{"ada@example.com"}, {"nobody@example.com"}} {
				for i, err := range []error{
					failure(w.ListUsers(ctx, caller, None{})), failure(w.AddUser(ctx, caller, AddUserArgs{"cy@example.com", password, false})),
					failure(w.DisableUser(ctx, caller, other)), failure(w.EnableUser(ctx, caller, other)), failure(w.SetAdmin(ctx, caller, SetAdminArgs{IsAdmin: true})),
					failure(w.ChangePassword(ctx, caller, ChangePasswordArgs{other, password, password})), failure(w.CreateKey(ctx, caller, CreateKeyArgs{UserRef: other})),
					failure(w.ListKeys(ctx, caller, ListKeysArgs{UserRef: other})), failure(w.ListKeys(ctx, caller, ListKeysArgs{Everyones: true})),
					failure(w.ListGrants(ctx, caller, other)), failure(w.ListAudit(ctx, caller, AuditArgs{UserID: caller.UserID})),
				} {
					equal(t, fmt.Sprint("call ", i, " by ", caller), fault.Is(err, fault.Forbidden), true)
				}
			}
			equal(t, "another's grant", fault.Is(failure(w.RevokeGrant(ctx, caller, grant)), fault.NotFound, fault.Forbidden), true)
		}
		refused(t, failure(w.ChangePassword(ctx, ada, ChangePasswordArgs{UserRef{"ADA@example.com"}, "", "another one"})), fault.InvalidArgument, "current password is wrong")
		refused(t, failure(w.Names(ctx, Caller{}, NamesArgs{})), fault.Forbidden, "not signed in")
		equal(t, "names", must(w.Names(ctx, ben, NamesArgs{[]string{ada.UserID, "ben@example.com", ""}})), "map[usr_ada:ada@example.com]")

		ben.IsAdmin = must(w.SetAdmin(ctx, ada, SetAdminArgs{UserRef{ben.UserID}, true})).IsAdmin
		equal(t, "of two admins who step down at once", w.race(2, func(s *Service, i int) error { return failure(s.SetAdmin(ctx, []Caller{ada, ben}[i], SetAdminArgs{})) }), 1)
	})
}

func tokenOf(link string) string { return link[strings.Index(link, "=")+1:] }

func TestLinksWorkOnce(t *testing.T) {
	onBoth(t, func(t *testing.T, w *team) {
		owner, setup := tokenOf(must(w.OwnerLink(ctx, "http://x"))), tokenOf(must(w.SetupLink(ctx, "http://x")))
		refused(t, w.CheckSetup(ctx, owner), fault.Forbidden, "incomplete")
		refused(t, failure(w.SignInOwner(ctx, setup, office)), fault.Forbidden, "rote ui")
		equal(t, "a link as a session", must(w.SessionCaller(ctx, owner)), Caller{})
		equal(t, "owners", w.race(6, func(s *Service, _ int) error { return failure(s.SignInOwner(ctx, owner, office)) }), 1)
		owner = tokenOf(must(w.OwnerLink(ctx, "http://x")))
		w.pass(OwnerLinkLifetime)
		refused(t, failure(w.SignInOwner(ctx, owner, office)), fault.Forbidden, "10 minutes")
		w.pass(SetupLinkLifetime)
		refused(t, w.CheckSetup(ctx, setup), fault.Forbidden, "a day old")

		links := []string{must(w.SetupLink(ctx, "http://x")), must(w.other.SetupLink(ctx, "http://x"))}
		equal(t, "first admins", w.race(4, func(s *Service, i int) error {
			return failure(s.Setup(ctx, tokenOf(links[i%2]), SignInArgs{Email: fmt.Sprint(i, "@example.com"), Password: password}))
		}), 1)
		equal(t, "is an admin", must(w.ListUsers(ctx, Owner, None{})).Users[0].IsAdmin, true)
		equal(t, "a later link", must(w.SetupLink(ctx, "http://x")), "")
	})
}

func TestTheDatabaseHoldsNoCredentialAndTheLogEachChange(t *testing.T) {
	home := t.TempDir()
	w := newTeam(must(store.Open(ctx, home)))
	setup := tokenOf(must(w.SetupLink(ctx, "http://x")))
	session := must(w.Setup(ctx, setup, SignInArgs{Email: "ada@example.com", Password: password}))
	ada := must(w.SessionCaller(ctx, session.Token))
	key, client := must(w.CreateKey(ctx, ada, CreateKeyArgs{})), must(w.Register(ctx, RegisterArgs{WantsSecret: true}))
	_, tokens := w.connect(ada)
	refused(t, failure(w.SignIn(ctx, SignInArgs{Email: password, Password: "ada@example.com"})), fault.Forbidden, "wrong")
	must(w.RevokeGrant(ctx, ada, GrantRef{must(w.ListGrants(ctx, ada, UserRef{})).Grants[0].ID}))
	must(w.RevokeKey(ctx, ada, KeyRef{key.ID}))
	equal(t, "signing out", w.SignOut(ctx, session.Token), nil)
	must(w.ChangePassword(ctx, Owner, ChangePasswordArgs{UserRef{ada.UserID}, "", password}))
	must(w.DisableUser(ctx, Owner, UserRef{ada.UserID}))
	var actions []string
	for _, e := range slices.Backward(must(w.ListAudit(ctx, Owner, AuditArgs{})).Entries) {
		actions = append(actions, e.Action)
	}
	equal(t, "the log", actions, "[user.add login.start key.create grant.approve login.refuse grant.revoke key.revoke login.end user.password user.disable]")

	// The write-ahead log still has what was deleted.
	var stored []byte
	for _, name := range must(filepath.Glob(filepath.Join(home, store.FileName+"*"))) {
		stored = append(stored, must(os.ReadFile(name))...)
	}
	equal(t, "closing", w.db.Close(), nil)
	equal(t, "has a hash", bytes.Contains(stored, []byte("$argon2id$v=19$m=19456,t=2,p=1$")), true)
	for _, secret := range []string{password, setup, session.Token, session.Browser, key.Secret, client.Secret, tokens.Access, tokens.Refresh} {
		equal(t, "holds "+secret, bytes.Contains(stored, []byte(secret)), false)
	}
}

func TestNoMoreHashesRunThanThereArePlaces(t *testing.T) {
	w := newTeam(must(store.Open(ctx, t.TempDir())))
	defer w.db.Close()
	w.user("ada", false)
	var leave func()
	for range hashesAtOnce {
		leave = must(w.turnToHash(ctx))
	}
	impatient, cancel := context.WithTimeout(ctx, 50*time.Millisecond)
	defer cancel()
	refused(t, failure(w.SignIn(impatient, SignInArgs{Email: "ada@example.com", Password: password})), fault.Timeout, "")
	leave()
	must(w.signIn("ada", office))
}

// BenchmarkARefusal gives the time of a wrong password, and of an email with no account. They should be equal.
func BenchmarkARefusal(b *testing.B) {
	for name, stored := range map[string]string{"password": must(New(nil).newPassword(ctx, password)), "email": ""} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				matches("a wrong guess", stored)
			}
		})
	}
}
