package server

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"net/http"
	"strings"

	"rote/internal/auth"
	"rote/internal/fault"
	"rote/internal/oauth"
	"rote/internal/workspace"
)

// handler answers a caller whose bearer has been checked. It writes nothing if it gives an error.
type handler func(http.ResponseWriter, *http.Request, workspace.Caller) error

// guarded asks for an API key, or for an access token if resource names what that must be for. A cookie counts for
// nothing, so no other site can have a browser make these requests.
func (s *Server) guarded(resource string, answer handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		var caller workspace.Caller
		var err error = fault.New(fault.Forbidden, "the request has no bearer; sign in through OAuth, or send an API key as `Authorization: Bearer KEY`")
		if token := bearerOf(r); token != "" {
			caller, err = s.Accounts.Bearer(r.Context(), token, resource)
		}
		isRefused := fault.Is(err, fault.Forbidden)
		if err == nil {
			visitOf(r).userID = caller.UserID
			err = answer(w, r, caller)
		}
		if isRefused || errors.Is(err, auth.ErrRevoked) {
			challenge := "Bearer"
			if resource != "" {
				challenge = oauth.Challenge(s.PublicURL.String(), r)
			}
			w.Header().Set("WWW-Authenticate", challenge)
			writeJSON(w, http.StatusUnauthorized, map[string]any{"error": fault.From(err)})
		} else if err != nil {
			s.fail(w, r, err)
		}
	})
}

func bearerOf(r *http.Request) string {
	if scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		return strings.TrimSpace(token)
	}
	return ""
}

func (s *Server) fail(w http.ResponseWriter, r *http.Request, err error) {
	if tooLarge, is := errors.AsType[*http.MaxBytesError](err); is {
		err = fault.New(fault.LimitExceeded, "the request is larger than the limit of %d MiB", tooLarge.Limit>>20)
	}
	failure := fault.From(err)
	status := failure.Code.HTTPStatus()
	switch {
	case failure.Code == fault.Cancelled && s.stopping.Err() != nil:
		status, failure = http.StatusServiceUnavailable, fault.New(fault.Disconnected, "the server is stopping")
	case failure.Code == fault.Internal:
		failure = s.conceal(r.Context(), failure)
	}
	writeJSON(w, status, map[string]any{"error": failure})
}

// conceal keeps the server's paths and addresses, which an internal error may name, for its log.
func (s *Server) conceal(ctx context.Context, failure *fault.Error) *fault.Error {
	incident := rand.Text()[:10]
	s.Log.ErrorContext(ctx, "internal error", "incident", incident, "error", failure.Message)
	return fault.New(fault.Internal, "the server has failed; its log has the cause under %s", incident)
}

func writeJSON(w http.ResponseWriter, status int, value any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	// A caller who has gone needs no answer.
	_ = json.NewEncoder(w).Encode(value)
}
