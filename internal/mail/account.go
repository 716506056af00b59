// Package mail reads one-time codes, links and text from mail that arrives while a row runs. It speaks IMAP over TLS
// and changes nothing in the mailbox.
package mail

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net"
	"net/netip"
	"os"
	"strconv"
	"strings"

	"github.com/emersion/go-imap/v2"
	"github.com/emersion/go-imap/v2/imapclient"

	"rote/internal/fault"
)

// Account says where mail is read.
type Account struct {
	Host string `json:"host"`
	// Port is 993 when it is 0, or 143 with StartTLS.
	Port int    `json:"port,omitempty"`
	User string `json:"user"`
	// Password stays out of JSON, so that an account can be stored and shown without it.
	Password string `json:"-"`
	// Mailbox is INBOX when it is empty.
	Mailbox string `json:"mailbox,omitempty"`
	// CAFile holds the PEM certificates that are trusted in place of the system's.
	CAFile string `json:"caFile,omitempty"`
	// StartTLS is for a server that greets in plain text and then changes to TLS.
	StartTLS bool `json:"startTLS,omitempty"`
}

// String names the account without its password.
func (a Account) String() string { return a.User + " at " + a.address() }

func (a Account) address() string {
	usual := 993
	if a.StartTLS {
		usual = 143
	}
	return net.JoinHostPort(a.Host, strconv.Itoa(cmp.Or(a.Port, usual)))
}

func (a Account) mailbox() string { return cmp.Or(a.Mailbox, "INBOX") }

// secure checks the account and gives its TLS settings.
func (a Account) secure() (*tls.Config, error) {
	_, notIP := netip.ParseAddr(a.Host)
	switch {
	case a.Host == "" || notIP != nil && strings.ContainsAny(a.Host, ":/@ "):
		return nil, fault.New(fault.InvalidArgument, "the mail account's host must be a name alone, such as imap.example.com, with the port given apart")
	case a.Port < 0 || a.Port > 65535:
		return nil, fault.New(fault.InvalidArgument, "the mail account's port is %d. IMAP usually has 993, or 143 with STARTTLS", a.Port)
	case a.User == "" || a.Password == "":
		return nil, fault.New(fault.InvalidArgument, "the mail account at %s needs a user and a password", a.Host)
	}
	config := &tls.Config{ServerName: a.Host, MinVersion: tls.VersionTLS12}
	if a.CAFile != "" {
		pem, err := os.ReadFile(a.CAFile)
		if err != nil {
			return nil, fault.New(fault.InvalidArgument, "the mail account's CA file cannot be read: %v", err)
		}
		if config.RootCAs = x509.NewCertPool(); !config.RootCAs.AppendCertsFromPEM(pem) {
			return nil, fault.New(fault.InvalidArgument, "the CA file %s holds no certificate. It must be PEM, with a BEGIN CERTIFICATE line", a.CAFile)
		}
	}
	return config, nil
}

// greet makes an encrypted session of a fresh connection.
func (a Account) greet(ctx context.Context, raw net.Conn, options *imapclient.Options) (client *imapclient.Client, err error) {
	if a.StartTLS {
		client, err = imapclient.NewStartTLS(raw, options)
	} else {
		secured := tls.Client(raw, options.TLSConfig)
		if err = secured.HandshakeContext(ctx); err == nil {
			client = imapclient.New(secured, options)
			if err := client.WaitGreeting(); err != nil {
				_ = client.Close()
				return nil, a.lost(err)
			}
		}
	}
	if err == nil {
		return client, nil
	}
	if bad, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return nil, fault.New(fault.Forbidden, "the certificate of the mail server %s is not trusted, so the password was not sent: %v. Check the host's name; for a company's own server, give its CA file", a.address(), bad.Err)
	}
	if _, ok := errors.AsType[tls.RecordHeaderError](err); ok {
		return nil, fault.New(fault.InvalidArgument, "the mail server %s does not speak TLS on this port. Use port 993, or turn on STARTTLS", a.address())
	}
	if _, ok := errors.AsType[*imap.Error](err); ok {
		return nil, fault.New(fault.Forbidden, "the mail server %s refused STARTTLS, and Rote never signs in unencrypted. Use its TLS port, usually 993", a.address())
	}
	return nil, fault.New(fault.Disconnected, "could not start TLS with the mail server %s: %s. Port 993 usually goes without STARTTLS, and 143 with it", a.address(), a.said(err))
}

// refusal reports whether the server said no for good, as against failing or being busy.
func refusal(err error) bool {
	no, ok := errors.AsType[*imap.Error](err)
	if !ok || no.Type == imap.StatusResponseTypeBye {
		return false
	}
	switch no.Code {
	case imap.ResponseCodeUnavailable, imap.ResponseCodeInUse, imap.ResponseCodeLimit, imap.ResponseCodeServerBug:
		return false
	default:
		return true
	}
}

func (a Account) lost(err error) error {
	return fault.New(fault.Disconnected, "the mail server %s broke off: %s. Try again", a.address(), a.said(err))
}

// said quotes an error for a message. A server may repeat the command that it did not like, password and all.
func (a Account) said(err error) string {
	text := err.Error()
	if no, ok := errors.AsType[*imap.Error](err); ok {
		text = no.Text
	}
	escaped := strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(a.Password)
	text = strings.NewReplacer(escaped, "[password]", a.Password, "[password]").Replace(text)
	return strconv.Quote(text[:min(len(text), 300)])
}
