// Package mailtest is an IMAP server on loopback, with TLS and one account, that keeps its mail in memory.
package mailtest

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"mime"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/emersion/go-imap/v2"
	"github.com/emersion/go-imap/v2/imapclient"
	"github.com/emersion/go-imap/v2/imapserver"
	"github.com/emersion/go-imap/v2/imapserver/imapmemserver"

	"rote/internal/mail"
)

// Option changes how a server behaves.
type Option int

// The options.
const (
	StartTLS  Option = 1 << iota // greet in plain text and offer STARTTLS
	NoTLS                        // offer no encryption at all, and take a password all the same
	MuteIdle                     // accept IDLE, but announce nothing
	NoUIDNext                    // do not say which UID comes next
)

// Server is a running server.
type Server struct {
	// Account signs in to the server. Its CAFile holds the server's certificate.
	Account mail.Account
	// Idling gets a value when a client starts to wait with IDLE. It holds one at most.
	Idling chan struct{}
	// Logins counts attempts to sign in, and Writable the times that a mailbox was opened for writing.
	Logins, Writable atomic.Int32
	// Busy makes the server turn away every sign-in as a passing failure.
	Busy atomic.Bool

	t       testing.TB
	options Option
	user    *imapmemserver.User
	trust   *tls.Config
	conns   sync.Map
}

// Start serves until the test ends.
func Start(t testing.TB, options ...Option) *Server {
	t.Helper()
	s := &Server{t: t, Idling: make(chan struct{}, 1)}
	for _, option := range options {
		s.options |= option
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	s.must(err)
	s.Account = mail.Account{
		Host: "127.0.0.1", Port: listener.Addr().(*net.TCPAddr).Port, User: "robot@example.test", Password: "mail-pass-7Qx",
		CAFile: filepath.Join(t.TempDir(), "ca.pem"), StartTLS: s.options&(StartTLS|NoTLS) != 0,
	}
	s.user = imapmemserver.NewUser(s.Account.User, s.Account.Password)
	s.must(s.user.Create("INBOX", nil))

	settings := &imapserver.Options{
		Logger: log.New(io.Discard, "", 0), InsecureAuth: s.options&NoTLS != 0,
		NewSession: func(c *imapserver.Conn) (imapserver.Session, *imapserver.GreetingData, error) {
			s.conns.Store(c.NetConn(), nil)
			return &session{imapmemserver.NewUserSession(s.user), s}, nil, nil
		},
	}
	if config := s.certify(); !s.Account.StartTLS {
		listener = tls.NewListener(listener, config)
	} else if s.options&NoTLS == 0 {
		settings.TLSConfig = config
	}
	server := imapserver.New(settings)
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(func() { _ = server.Close(); _ = listener.Close() })
	return s
}

func (s *Server) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s *Server) certify() *tls.Config {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	s.must(err)
	template := &x509.Certificate{
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(24 * time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
		IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign | x509.KeyUsageDigitalSignature,
	}
	der, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	s.must(err)
	text := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der})
	s.must(os.WriteFile(s.Account.CAFile, text, 0o600))
	s.trust = &tls.Config{RootCAs: x509.NewCertPool()}
	s.trust.RootCAs.AppendCertsFromPEM(text)
	return &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{der}, PrivateKey: key}}}
}

// Text composes a message of plain text.
func Text(from, to, subject, text string) string { return compose(from, to, subject, "plain", text) }

// HTML composes a message of HTML.
func HTML(from, to, subject, html string) string { return compose(from, to, subject, "html", html) }

func compose(from, to, subject, kind, body string) string {
	return fmt.Sprintf("From: %s\nTo: %s\nSubject: %s\nMIME-Version: 1.0\nContent-Type: text/%s; charset=utf-8\n\n%s\n",
		from, to, mime.QEncoding.Encode("utf-8", subject), kind, body)
}

// Deliver puts a message into INBOX, unread. Any goroutine may call it, such as a site's handler.
func (s *Server) Deliver(message string) { s.DeliverAt(time.Now(), message) }

// DeliverAt is Deliver by a server whose clock shows the given time.
func (s *Server) DeliverAt(clock time.Time, message string) {
	wire := strings.NewReplacer("\r\n", "\r\n", "\n", "\r\n").Replace(message)
	if _, err := s.user.Append("INBOX", strings.NewReader(wire), &imap.AppendOptions{Time: clock}); err != nil {
		s.t.Error(err)
	}
}

// Flags lists the flags of each message in INBOX, oldest first. It signs in to ask.
func (s *Server) Flags() [][]string {
	s.t.Helper()
	dial := imapclient.DialTLS
	if s.Account.StartTLS {
		dial = imapclient.DialStartTLS
	}
	client, err := dial(fmt.Sprintf("127.0.0.1:%d", s.Account.Port), &imapclient.Options{TLSConfig: s.trust})
	s.must(err)
	defer client.Close()
	s.must(client.Login(s.Account.User, s.Account.Password).Wait())
	_, err = client.Select("INBOX", &imap.SelectOptions{ReadOnly: true}).Wait()
	s.must(err)
	messages, err := client.Fetch(imap.UIDSet{{Start: 1}}, &imap.FetchOptions{Flags: true}).Collect()
	s.must(err)
	flags := make([][]string, len(messages))
	for i, message := range messages {
		for _, flag := range message.Flags {
			flags[i] = append(flags[i], string(flag))
		}
	}
	return flags
}

// Drop cuts every connection. The server goes on listening.
func (s *Server) Drop() {
	for c := range s.conns.Range {
		s.conns.Delete(c)
		_ = c.(net.Conn).Close()
	}
}

// Renumber replaces INBOX with an empty one that has another UIDVALIDITY.
func (s *Server) Renumber() {
	s.must(s.user.Delete("INBOX"))
	s.must(s.user.Create("INBOX", nil))
}

type session struct {
	*imapmemserver.UserSession
	server *Server
}

func (s *session) Login(user, password string) error {
	s.server.Logins.Add(1)
	if s.server.Busy.Load() {
		return &imap.Error{Type: imap.StatusResponseTypeNo, Code: imap.ResponseCodeUnavailable, Text: "Too busy for " + password}
	}
	return s.server.user.Login(user, password)
}

func (s *session) Select(name string, options *imap.SelectOptions) (*imap.SelectData, error) {
	if !options.ReadOnly {
		s.server.Writable.Add(1)
	}
	data, err := s.UserSession.Select(name, options)
	if err == nil && s.server.options&NoUIDNext != 0 {
		data.UIDNext = 0
	}
	return data, err
}

func (s *session) Idle(w *imapserver.UpdateWriter, stop <-chan struct{}) error {
	select {
	case s.server.Idling <- struct{}{}:
	default:
	}
	if s.server.options&MuteIdle != 0 {
		<-stop
		return nil
	}
	// The in-memory server's own IDLE misses mail that came just before it began.
	for {
		if err := s.Poll(w, true); err != nil {
			return err
		}
		select {
		case <-stop:
			return nil
		case <-time.After(5 * time.Millisecond):
		}
	}
}
