package mail_test

import (
	"context"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"

	"rote/internal/fault"
	"rote/internal/mail"
	"rote/internal/mail/mailtest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// open gives a box that never looks again unprompted, so a wait ends only if IDLE works.
func open(t *testing.T, account mail.Account) *mail.Box {
	t.Helper()
	box, err := mail.Open(account)
	if err != nil {
		t.Fatal(err)
	}
	box.Hurry(time.Hour, time.Minute)
	t.Cleanup(box.Close)
	return box
}

func begin(t *testing.T, box *mail.Box) *mail.Row {
	t.Helper()
	row, err := box.Begin(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return row
}

func note(text string) string {
	return mailtest.Text("Shop <no-reply@shop.test>", "ann@example.test", "Sign in", text)
}

func within(t *testing.T, limit time.Duration) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), limit)
	t.Cleanup(cancel)
	return ctx
}

// outcome is a message's text, or an error's code and words.
func outcome(message *mail.Message, err error) string {
	if err != nil {
		return fmt.Sprintf("%s: %v", fault.From(err).Code, err)
	}
	return message.Text
}

func waiting(t *testing.T, row *mail.Row, match mail.Match) <-chan string {
	ctx, done := within(t, 30*time.Second), make(chan string, 1)
	go func() { done <- outcome(row.Wait(ctx, match)) }()
	return done
}

func until(t *testing.T, holds func() bool) {
	t.Helper()
	for ctx := within(t, 30*time.Second); !holds(); time.Sleep(time.Millisecond) {
		if ctx.Err() != nil {
			t.Fatal("it never happened")
		}
	}
}

func has(t *testing.T, got string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(got, want) {
			t.Errorf("got %q, want %q in it", got, want)
		}
	}
}

func TestWaitTakesEachNewMessageOnce(t *testing.T) {
	for name, option := range map[string]mailtest.Option{"TLS": 0, "STARTTLS": mailtest.StartTLS, "no UIDNEXT": mailtest.NoUIDNext} {
		t.Run(name, func(t *testing.T) {
			server, match := mailtest.Start(t, option), mail.Match{From: "SHOP.test"}
			server.DeliverAt(time.Now().Add(time.Hour), note("before, by a fast clock"))
			row := begin(t, open(t, server.Account))
			has(t, outcome(row.Current()), "NOT_FOUND", "mailWait")
			has(t, outcome(row.Read(t.Context(), match)), "NOT_FOUND", "no new mail")

			first := waiting(t, row, match)
			<-server.Idling
			server.DeliverAt(time.Now().AddDate(0, -1, 0), note("moved here from the archive"))
			server.Deliver(mailtest.Text("news@other.test", "ann@example.test", "Sign in", "other"))
			server.DeliverAt(time.Now().Add(-3*time.Hour), note("one, by a slow clock"))
			has(t, <-first, "one")
			server.Deliver(note("two"))
			server.Deliver(note("three"))
			has(t, <-waiting(t, row, match), "two")
			has(t, outcome(row.Read(t.Context(), match)), "three")
			has(t, outcome(row.Read(t.Context(), match)), "three")
			has(t, outcome(row.Current()), "three")
			has(t, outcome(row.Wait(within(t, 100*time.Millisecond), match)), "TIMEOUT", `from "SHOP.test"`)
			has(t, outcome(row.Current()), "NOT_FOUND")

			if flags := server.Flags(); len(flags) != 6 || len(slices.Concat(flags...)) > 0 || server.Writable.Load() > 0 {
				t.Errorf("flags %v, opened for writing %d times", flags, server.Writable.Load())
			}
		})
	}
}

func TestMatch(t *testing.T) {
	server := mailtest.Start(t)
	row := begin(t, open(t, server.Account))
	server.Deliver("From: =?iso-8859-1?Q?M=FCller?= <a@shop.test>\nTo: joann@example.test\nCc: Bob <bob@example.test>\n" +
		"Delivered-To: x@example.test\nDelivered-To: alias@example.test\nSubject: =?utf-8?B?QmVzdMOkdGlnZW4=?=\n Sie\n\nfound")
	server.Deliver("From: <<\nSubject: =?nonsense?Q?x?=\n\nbroken")
	for match, want := range map[mail.Match]string{
		{From: "MÜLLER"}: "found", {Subject: "bestätigen sie", To: "JOANN@"}: "found", {To: "bob@"}: "found", {To: "<alias@example.test>"}: "found",
		{To: "<ann@example.test>"}: "2 new, none", {From: "müller", Subject: "invoice"}: "NOT_FOUND", {From: "bob"}: "NOT_FOUND", {}: "broken",
	} {
		has(t, outcome(row.Read(t.Context(), match)), want)
	}
}

func TestParallelRowsShareOneConnection(t *testing.T) {
	server := mailtest.Start(t)
	box := open(t, server.Account)
	var tabs sync.WaitGroup
	for tab := range 8 {
		tabs.Go(func() {
			for i := range 5 {
				row, err := box.Begin(t.Context())
				if err != nil {
					t.Error(err)
					return
				}
				to := fmt.Sprintf("user-%d-%d@example.test", tab, i)
				// A row that gives up must not cost the others their connection.
				has(t, outcome(row.Wait(within(t, time.Millisecond), mail.Match{To: to})), "TIMEOUT")
				done := waiting(t, row, mail.Match{To: to})
				server.Deliver(mailtest.Text("a@shop.test", to, "Hello", "for "+to))
				has(t, <-done, "for "+to)
			}
		})
	}
	tabs.Wait()
	if logins := server.Logins.Load(); logins != 1 {
		t.Errorf("signed in %d times", logins)
	}
}

func TestMessageThatFitsTwoRows(t *testing.T) {
	server := mailtest.Start(t)
	box := open(t, server.Account)
	a, b := waiting(t, begin(t, box), mail.Match{}), waiting(t, begin(t, box), mail.Match{})
	until(t, func() bool { return box.Waiting() == 2 })
	server.Deliver(note("whose?"))
	has(t, <-a, "CONFLICT", "another row")
	has(t, <-b, "CONFLICT", "another row")

	quick, slow := begin(t, box), begin(t, box)
	server.Deliver(note("taken"))
	has(t, <-waiting(t, quick, mail.Match{}), "taken")
	has(t, <-waiting(t, slow, mail.Match{}), "CONFLICT")
}

func TestWaitOutlivesTheConnection(t *testing.T) {
	server := mailtest.Start(t)
	box := open(t, server.Account)
	row := begin(t, box)
	done := waiting(t, row, mail.Match{})
	<-server.Idling
	server.Busy.Store(true)
	server.Drop()
	server.Deliver(note("meanwhile"))
	until(t, func() bool { return server.Logins.Load() > 3 })
	server.Busy.Store(false)
	has(t, <-done, "meanwhile")

	server.Drop()
	row = begin(t, box)
	server.Renumber()
	server.Deliver(note("renumbered"))
	has(t, <-waiting(t, row, mail.Match{}), "CONFLICT", "renumbered the mailbox")

	server.Busy.Store(true)
	server.Drop()
	has(t, outcome(row.Read(t.Context(), mail.Match{})), "DISCONNECTED", "Too busy for [password]")
}

func TestWaitLooksAgainWhenIdleSaysNothing(t *testing.T) {
	server := mailtest.Start(t, mailtest.MuteIdle)
	box := open(t, server.Account)
	box.Hurry(20*time.Millisecond, time.Minute)
	done := waiting(t, begin(t, box), mail.Match{})
	<-server.Idling
	server.Deliver(note("unannounced"))
	has(t, <-done, "unannounced")
}

func TestWaitEndsWithItsContextOrItsBox(t *testing.T) {
	server := mailtest.Start(t)
	box := open(t, server.Account)
	row := begin(t, box)
	ctx, cancel := context.WithCancel(t.Context())
	go func() { <-server.Idling; cancel() }()
	has(t, outcome(row.Wait(ctx, mail.Match{})), "CANCELLED")
	done := waiting(t, row, mail.Match{})
	<-server.Idling
	box.Close()
	has(t, <-done, "CANCELLED", "closed")
}

func TestMailboxLimits(t *testing.T) {
	server := mailtest.Start(t)
	row := begin(t, open(t, server.Account))
	server.Deliver(note(strings.Repeat("x", 40<<20)))
	has(t, outcome(row.Read(t.Context(), mail.Match{})), "LIMIT_EXCEEDED", "40 MiB")
	for range 5000 {
		server.Deliver("Subject: flood\n\n")
	}
	has(t, outcome(row.Read(t.Context(), mail.Match{})), "LIMIT_EXCEEDED", "5000 new")
}

func TestAccountFaults(t *testing.T) {
	server, upgrading, plain := mailtest.Start(t), mailtest.Start(t, mailtest.StartTLS), mailtest.Start(t, mailtest.NoTLS)
	listen := func() (net.Listener, int) {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		return listener, listener.Addr().(*net.TCPAddr).Port
	}
	silent, silentPort := listen()
	defer silent.Close()
	gone, gonePort := listen()
	_ = gone.Close()
	notPEM := filepath.Join(t.TempDir(), "ca.der")
	if err := os.WriteFile(notPEM, []byte("0\x82"), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		change      func(*mail.Account)
		code, words string
	}{
		{func(a *mail.Account) { a.Password += "!" }, "FORBIDDEN", "app password"},
		{func(a *mail.Account) { a.Mailbox = "Codes" }, "NOT_FOUND", `no mailbox "Codes"`},
		{func(a *mail.Account) { a.CAFile = "" }, "FORBIDDEN", "not trusted"},
		{func(a *mail.Account) { a.Host = "localhost" }, "FORBIDDEN", "not trusted"},
		{func(a *mail.Account) { a.Port, a.StartTLS = upgrading.Account.Port, true }, "FORBIDDEN", "not trusted"},
		{func(a *mail.Account) { a.Port = upgrading.Account.Port }, "INVALID_ARGUMENT", "turn on STARTTLS"},
		{func(a *mail.Account) { *a = plain.Account }, "FORBIDDEN", "never signs in unencrypted"},
		{func(a *mail.Account) { a.StartTLS = true }, "DISCONNECTED", "without STARTTLS"},
		{func(a *mail.Account) { a.Port = gonePort }, "DISCONNECTED", "could not reach"},
		{func(a *mail.Account) { a.Port = silentPort }, "TIMEOUT", "did not answer"},
		{func(a *mail.Account) { a.Host += ":993" }, "INVALID_ARGUMENT", "a name alone"},
		{func(a *mail.Account) { a.Password = "" }, "INVALID_ARGUMENT", "needs a user and a password"},
		{func(a *mail.Account) { a.CAFile = notPEM }, "INVALID_ARGUMENT", "no certificate"},
	} {
		account := server.Account
		c.change(&account)
		box, err := mail.Open(account)
		if err == nil {
			box.Hurry(time.Hour, time.Minute)
			if account.Port == silentPort {
				box.Hurry(time.Hour, 20*time.Millisecond)
			}
			_, _ = box.Begin(t.Context())
			_, err = box.Begin(t.Context())
			box.Close()
		}
		got := outcome(&mail.Message{}, err)
		if has(t, got, c.code, c.words); strings.Contains(got+fmt.Sprint(account), server.Account.Password) {
			t.Errorf("the password is in %q", got)
		}
	}
	// One for the wrong password, which is not tried twice, and one for the missing mailbox.
	if got := [3]int32{server.Logins.Load(), upgrading.Logins.Load(), plain.Logins.Load()}; got != [3]int32{2, 0, 0} {
		t.Errorf("passwords sent: %v", got)
	}
}
