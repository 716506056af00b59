package auth

import (
	"errors"
	"fmt"
	"net/http"
	"testing"

	"rote/internal/fault"
	"rote/internal/store"
)

func TestGuessingIsLimitedAndSigningInIsNot(t *testing.T) {
	onBoth(t, func(t *testing.T, w *team) {
		w.user("ada", false)
		w.user("ben", false)
		var laptop Session
		for range MaxGuessesByAddress + 1 {
			laptop = must(w.signIn("ada", office))
		}
		guess := func(name, address string, times int) {
			t.Helper()
			for range times {
				refused(t, failure(w.other.SignIn(ctx, SignInArgs{Email: name + "@example.com", Password: "wrong", Address: address})), fault.Forbidden, "the email or the password is wrong")
			}
		}
		fromLaptop := func(name, password string) (Session, error) {
			return w.SignIn(ctx, SignInArgs{name + "@example.com", password, office, laptop.Browser})
		}

		guess("ada", office, MaxGuesses-1)
		must(w.signIn("ada", office))
		guess("ada", office, MaxGuesses)
		refused(t, failure(w.signIn("ADA", office)), fault.LimitExceeded, "too many wrong passwords; try again in 15 minutes")
		must(w.signIn("ben", office))
		must(w.signIn("ada", "192.0.2.2"))

		w.pass(RateWindow)
		for i := range MaxGuessesAtEmail {
			guess("ada", fmt.Sprint("198.51.100.", i), 1)
		}
		refused(t, failure(w.signIn("ada", office)), fault.LimitExceeded, "too many")
		laptop = must(fromLaptop("ada", password))

		w.pass(RateWindow)
		for i := range MaxGuessesByAddress / MaxGuesses {
			guess(w.user(fmt.Sprint(i), false).UserID[len("usr_"):], office, MaxGuesses)
		}
		refused(t, failure(fromLaptop("ben", password)), fault.LimitExceeded, "too many")
		laptop = must(fromLaptop("ada", password))
		for range MaxGuesses {
			refused(t, failure(fromLaptop("ada", "wrong")), fault.Forbidden, "wrong")
		}
		refused(t, failure(fromLaptop("ada", password)), fault.LimitExceeded, "too many")

		w.pass(RateWindow)
		tried := w.race(60, func(s *Service, _ int) error {
			if _, err := s.SignIn(ctx, SignInArgs{Email: "ben@example.com", Password: "wrong", Address: office}); !fault.Is(err, fault.Forbidden) {
				return err
			}
			return nil
		})
		if tried < MaxGuesses || tried >= MaxGuesses+2*hashesAtOnce {
			t.Errorf("%d guesses were tried side by side", tried)
		}
	})
}

func TestOfTwoServersOneTradesAToken(t *testing.T) {
	onBoth(t, func(t *testing.T, w *team) {
		ada := w.user("ada", false)
		for _, kind := range []string{kindCode, kindRefresh, kindRefresh, kindRefresh} {
			client, code, proof := w.approve(ada)
			trade := func(s *Service) (Tokens, error) { return s.Exchange(ctx, client, code, proof) }
			if kind == kindRefresh {
				first := must(trade(w.Service))
				trade = func(s *Service) (Tokens, error) { return s.Refresh(ctx, client, first.Refresh, resource) }
			}
			won := make([]Tokens, 6)
			equal(t, "trades of a "+kind, w.race(len(won), func(s *Service, i int) (err error) {
				won[i], err = trade(s)
				return err
			}), 1)
			for _, tokens := range won {
				refused(t, failure(w.Bearer(ctx, tokens.Access, resource)), fault.Forbidden, "revoked")
			}
			equal(t, "grants left", len(must(w.ListGrants(ctx, ada, UserRef{})).Grants), 0)
		}
	})
}

func TestClientsThatNobodyUsesGo(t *testing.T) {
	onBoth(t, func(t *testing.T, w *team) {
		ada := w.user("ada", false)
		var used Credentials
		for range MaxRegistrations + 1 {
			used, _, _ = w.approve(ada)
		}
		unused := must(w.Register(ctx, RegisterArgs{Address: office}))
		equal(t, "more registrations", w.race(MaxRegistrations+4, func(s *Service, _ int) error { return failure(s.Register(ctx, RegisterArgs{Address: office})) }), MaxRegistrations-1)
		limit, _ := errors.AsType[Throttled](failure(w.Register(ctx, RegisterArgs{Address: office})))
		equal(t, "the wait", limit.RetryAfter, RateWindow)
		must(w.Register(ctx, RegisterArgs{Address: "192.0.2.2"}))

		w.pass(NewClientLifetime)
		refused(t, failure(w.Client(ctx, unused.ID)), fault.NotFound, "expired")
		equal(t, "grants whose code was never fetched", len(must(w.ListGrants(ctx, ada, UserRef{})).Grants), 0)
		for i := range 5 {
			w.pass(RateWindow)
			must(write(ctx, w.Service, func(tx txn) (None, error) {
				tx.AddOAuthClient(store.OAuthClient{ID: fmt.Sprint(i), CreatedAt: tx.now, ExpiresAt: tx.now.Add(day)}, office, 2)
				equal(t, "kept of a flood", len(tx.UnapprovedClients(office, tx.now.Add(-2*day))), min(i+1, 3))
				return None{}, nil
			}))
		}
		must(w.Client(ctx, used.ClientID))
		w.pass(ClientLifetime)
		refused(t, failure(w.Client(ctx, used.ClientID)), fault.NotFound, "expired")
	})
}

func TestOnlyATrustedProxySaysWhereARequestComesFrom(t *testing.T) {
	proxies := must(ParseProxies([]string{"10.0.0.0/8", "::1"}))
	for _, row := range []struct {
		peer      string
		forwarded []string
		want      string
	}{
		{"192.0.2.1:5", []string{"198.51.100.7"}, "192.0.2.1"},
		{"192.0.2.1:5", []string{"198.51.100.7, 10.0.0.2"}, "192.0.2.1"},
		{"10.0.0.1:5", nil, "10.0.0.1"},
		{"10.0.0.1:5", []string{"198.51.100.7, 192.0.2.1"}, "192.0.2.1"},
		{"10.0.0.1:5", []string{"10.0.0.9", "192.0.2.1:4711, 10.0.0.2"}, "192.0.2.1"},
		{"10.0.0.1:5", []string{"198.51.100.7, unknown"}, "10.0.0.1"},
		{"[::ffff:10.0.0.1]:5", []string{"192.0.2.1"}, "192.0.2.1"},
		{"[::1]:5", []string{"2001:db8:1:2:3:4:5:6"}, "2001:db8:1:2::/64"},
	} {
		equal(t, fmt.Sprint(row), proxies.Address(&http.Request{RemoteAddr: row.peer, Header: http.Header{"X-Forwarded-For": row.forwarded}}), row.want)
	}
	refused(t, failure(ParseProxies([]string{"proxy.example"})), fault.InvalidArgument, "neither")
	refused(t, failure(ParseProxies([]string{"0.0.0.0/0"})), fault.InvalidArgument, "every client")
}
