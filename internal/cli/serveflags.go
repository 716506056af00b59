package cli

import (
	"cmp"
	"crypto/tls"
	"fmt"
	"log/slog"
	"net"
	"net/url"
	"os"

	"github.com/spf13/pflag"

	"rote/internal/auth"
	"rote/internal/fault"
	"rote/internal/server"
)

// defaultListen spells ROTE on a telephone's keys.
const defaultListen = "127.0.0.1:7683"

type serveFlags struct {
	listen, publicURL, nats, certFile, keyFile, logFormat, logLevel string
	trusted                                                         []string
	keepDays                                                        int
	// isForOwner is set by `rote ui`, whose user needs no account.
	isForOwner bool

	// read makes these of the flags. secure is nil without TLS.
	log     *slog.Logger
	proxies auth.Proxies
	secure  *tls.Config
}

func (f *serveFlags) declare(flags *pflag.FlagSet) {
	flags.StringVar(&f.listen, "listen", "", "listen at this `address` (default "+defaultListen+", or a free port if that is taken)")
	flags.StringVar(&f.publicURL, "public-url", "", "the `URL` at which users reach the server, if it is not that address")
	flags.StringVar(&f.nats, "nats", "", "share the queue with other servers through NATS JetStream at these `URLs`, with commas between (ROTE_NATS)")
	flags.StringVar(&f.certFile, "tls-cert", "", "speak TLS with the certificate chain in this PEM `file`")
	flags.StringVar(&f.keyFile, "tls-key", "", "the PEM `file` of that certificate's key")
	flags.StringArrayVar(&f.trusted, "trusted-proxy", nil, "believe X-Forwarded-For from this `address` or range, such as 10.0.0.0/8; repeatable")
	flags.IntVar(&f.keepDays, "keep-artifacts", 30, "delete the files of executions after this many `days`; 0 keeps them")
	flags.StringVar(&f.logFormat, "log-format", "", "the log's `format`, text or json (default: text in a terminal)")
	flags.StringVar(&f.logLevel, "log-level", "", "log from this `level` up: debug, info, warn or error (default: warn in a terminal, else info)")
}

func (f *serveFlags) read() (err error) {
	format, level := "json", "info"
	if isTerminal(os.Stderr) {
		format, level = "text", "warn"
	}
	var least slog.Level
	if least.UnmarshalText([]byte(cmp.Or(f.logLevel, level))) != nil {
		return fault.New(fault.InvalidArgument, "--log-level is debug, info, warn or error, not %.40q", f.logLevel)
	}
	switch options := (&slog.HandlerOptions{Level: least}); cmp.Or(f.logFormat, format) {
	case "json":
		f.log = slog.New(slog.NewJSONHandler(os.Stderr, options))
	case "text":
		f.log = slog.New(slog.NewTextHandler(os.Stderr, options))
	default:
		return fault.New(fault.InvalidArgument, "--log-format is text or json, not %.40q", f.logFormat)
	}
	switch {
	case f.keepDays < 0 || f.keepDays > 36500:
		return fault.New(fault.InvalidArgument, "--keep-artifacts must be from 1 to 36500 days, or 0 to keep them all")
	case (f.certFile == "") != (f.keyFile == ""):
		return fault.New(fault.InvalidArgument, "--tls-cert and --tls-key go together; give both")
	case f.certFile != "":
		pair, err := tls.LoadX509KeyPair(f.certFile, f.keyFile)
		if err != nil {
			return fault.New(fault.InvalidArgument, "--tls-cert and --tls-key: %v", err)
		}
		f.secure = &tls.Config{Certificates: []tls.Certificate{pair}}
	}
	f.proxies, err = auth.ParseProxies(f.trusted)
	return err
}

// asksForAServer is set by a flag that another server on the home would not honour.
func (f *serveFlags) asksForAServer() bool { return f.listen+f.publicURL+f.certFile != "" }

// open listens, and gives the address that users are to be sent to.
func (f *serveFlags) open() (_ net.Listener, public *url.URL, _ error) {
	address := cmp.Or(f.listen, defaultListen)
	host, _, err := net.SplitHostPort(address)
	switch {
	case err != nil:
		return nil, nil, fault.New(fault.InvalidArgument, "--listen takes a host and a port, such as %s, not %.100q", defaultListen, address)
	case f.publicURL != "":
		if public, err = server.ParsePublicURL(f.publicURL); err != nil {
			return nil, nil, err
		}
	}
	listener, err := net.Listen("tcp", address)
	if err != nil && f.listen == "" && public == nil {
		listener, err = net.Listen("tcp", "127.0.0.1:0")
	}
	if err != nil {
		return nil, nil, machineFault{fmt.Errorf("cannot listen at %s: %w. Choose another address with --listen", address, err)}
	}
	if public == nil {
		bound, scheme := listener.Addr().(*net.TCPAddr), "http"
		if f.secure != nil {
			scheme = "https"
		}
		if bound.IP.IsUnspecified() {
			host = "localhost"
			f.log.Warn("without --public-url, links and OAuth work on this machine alone")
		}
		if public, err = server.ParsePublicURL(scheme + "://" + net.JoinHostPort(host, fmt.Sprint(bound.Port))); err != nil {
			_ = listener.Close()
			return nil, nil, err
		}
	}
	if public.Scheme == "http" && !server.IsLoopback(public.Hostname()) {
		f.log.Warn("passwords, keys and secrets cross the network unencrypted; use --tls-cert, or a proxy and an https --public-url")
	}
	return listener, public, nil
}
