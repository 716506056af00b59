package auth

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"rote/internal/fault"
	"rote/internal/store"
	"rote/internal/testbed"
)

const (
	password = "correct horse battery"
	office   = "192.0.2.1"
	resource = "https://rote.example/mcp"
)

var ctx = context.Background()

// team is two servers on one database, with one clock that stands still.
type team struct {
	*Service
	other *Service
	db    *store.Store
	now   time.Time
}

func newTeam(db *store.Store) *team {
	open := func(context.Context) (*store.Store, error) { return db, nil }
	w := &team{New(open), New(open), db, time.Now().Truncate(time.Millisecond)}
	w.Now = func() time.Time { return w.now }
	w.other.Now = w.Now
	return w
}

func onBoth(t *testing.T, test func(*testing.T, *team)) {
	testbed.Stores(t, func(t *testing.T, db *store.Store) { test(t, newTeam(db)) })
}

func (w *team) pass(d time.Duration) { w.now = w.now.Add(d) }

// user makes an account whose hash costs next to nothing, so that a test can afford many guesses.
func (w *team) user(name string, isAdmin bool) Caller {
	user := User{ID: "usr_" + name, Email: name + "@example.com", IsAdmin: isAdmin, PasswordHash: "$argon2id$v=19$m=8,t=1,p=1$c2FsdHNhbHQ$" + stretch(password, []byte("saltsalt"), 8, 1, 1)}
	must(write(ctx, w.Service, func(t txn) (None, error) { return None{}, t.addUser(Owner, user) }))
	return Caller{UserID: user.ID, IsAdmin: isAdmin}
}

func (w *team) signIn(name, address string) (Session, error) {
	return w.SignIn(ctx, SignInArgs{Email: name + "@example.com", Password: password, Address: address})
}

// approve gives a new client, its code, and what proves that the code is its own.
func (w *team) approve(user Caller) (Credentials, string, ApproveArgs) {
	client := must(w.Register(ctx, RegisterArgs{Name: "Agent", Address: office}))
	args := ApproveArgs{client.ID, "http://localhost/back", resource, "challenge"}
	return Credentials{ClientID: client.ID, Address: office}, must(w.Approve(ctx, user, args)), args
}

func (w *team) connect(user Caller) (Credentials, Tokens) {
	client, code, proof := w.approve(user)
	return client, must(w.Exchange(ctx, client, code, proof))
}

// race has both servers do one thing at once, several times each, and counts how often it works.
func (w *team) race(times int, work func(*Service, int) error) (wins int) {
	errs := make([]error, times)
	var all sync.WaitGroup
	for i := range times {
		all.Go(func() { errs[i] = work([]*Service{w.Service, w.other}[i%2], i) })
	}
	all.Wait()
	for _, err := range errs {
		if err == nil {
			wins++
		} else if fault.Is(err, fault.Internal) {
			panic(err)
		}
	}
	return wins
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func failure[T any](_ T, err error) error { return err }

func refused(t *testing.T, err error, code fault.Code, says string) {
	t.Helper()
	if !fault.Is(err, code) || !strings.Contains(err.Error(), says) {
		t.Errorf("got %v, want %s with %q", err, code, says)
	}
}

// equal compares as printed.
func equal(t *testing.T, what string, got, want any) {
	t.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}
