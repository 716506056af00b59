package server

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"

	"github.com/felixge/httpsnoop"

	"rote/internal/client"
	"rote/internal/fault"
)

// This file holds what every request passes through.

// visit is what the handlers tell the log about a request.
type visit struct {
	userID string
	// isRoutine is for what runners and probes ask all the time.
	isRoutine bool
}

type visitKey struct{}

func visitOf(r *http.Request) *visit { return r.Context().Value(visitKey{}).(*visit) }

// Handler is the Mux behind the checks, the log and the metrics.
func (s *Server) Handler() http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		v := &visit{isRoutine: r.URL.Path == "/healthz" || r.URL.Path == "/metrics"}
		ctx := context.WithValue(r.Context(), visitKey{}, v)
		r = r.WithContext(ctx)
		r.Body = http.MaxBytesReader(w, r.Body, MaxRequestBytes)
		answer := httpsnoop.CaptureMetrics(http.HandlerFunc(s.admit), w, r)

		// The route stands for the address, whose path or query may hold a one-time link's token.
		route, level := r.Pattern, slog.LevelInfo
		if route == "" {
			route = "other"
		}
		switch {
		case v.isRoutine && s.stopping.Err() != nil:
			level = slog.LevelDebug
		case answer.Code >= http.StatusInternalServerError:
			level = slog.LevelError
		case v.isRoutine && answer.Code < http.StatusBadRequest:
			level = slog.LevelDebug
		}
		s.metrics.observe(route, answer.Code, answer.Duration)
		s.Log.Log(ctx, level, "request", "method", r.Method, "route", route, "status", answer.Code,
			"ms", answer.Duration.Milliseconds(), "bytes", answer.Written, "user", v.userID, "from", s.Proxies.Address(r))
	})
}

func (s *Server) admit(w http.ResponseWriter, r *http.Request) {
	w.Header().Set(client.Mark, s.Version)
	w.Header().Set("X-Content-Type-Options", "nosniff")
	switch {
	case s.isRebound(r):
		s.fail(w, r, fault.New(fault.Forbidden, "this server is at %s, not at %.100q; to reach it by another name, start it with --public-url", s.PublicURL, r.Host))
	case r.ContentLength > MaxRequestBytes:
		s.fail(w, r, &http.MaxBytesError{Limit: MaxRequestBytes})
	default:
		s.Mux.ServeHTTP(w, r)
	}
}

// isRebound tells of a request that has come over loopback under a foreign name, as those of a page do whose own name
// has been pointed at this machine.
func (s *Server) isRebound(r *http.Request) bool {
	local, _ := r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr)
	name := (&url.URL{Host: r.Host}).Hostname()
	return local != nil && local.IP.IsLoopback() && !IsLoopback(name) && !strings.EqualFold(name, s.PublicURL.Hostname())
}

// IsLoopback tells whether a host's name or address is this machine's alone.
func IsLoopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && address.IsLoopback()
}

// ParsePublicURL reads the value of --public-url.
func ParsePublicURL(text string) (*url.URL, error) {
	given, err := url.Parse(strings.TrimRight(strings.TrimSpace(text), "/"))
	if err != nil || given.Hostname() == "" || given.Scheme != "http" && given.Scheme != "https" {
		return nil, fault.New(fault.InvalidArgument, "--public-url must be an address such as https://rote.example.com, and %.100q is none", text)
	}
	// Browsers and OAuth clients write an origin in lower case, and without its scheme's own port.
	defaultPort := map[string]int{"http": 80, "https": 443}[given.Scheme]
	public := &url.URL{Scheme: given.Scheme, Host: strings.TrimSuffix(strings.ToLower(given.Host), fmt.Sprint(":", defaultPort))}
	if given.User != nil || given.Path+given.RawQuery+given.Fragment != "" {
		return nil, fault.New(fault.InvalidArgument, "--public-url takes no path or user, as Rote needs a host name of its own; give %s", public)
	}
	return public, nil
}
