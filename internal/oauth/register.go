package oauth

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/oauthex"
	httphelper "github.com/zitadel/oidc/v3/pkg/http"

	"rote/internal/auth"
	"rote/internal/fault"
)

// registration is the part of RFC 7591 that Rote keeps. A logo or a link would be a stranger's content on the consent page.
type registration struct {
	Name          string   `json:"client_name"`
	RedirectURIs  []string `json:"redirect_uris"`
	AuthMethod    string   `json:"token_endpoint_auth_method"`
	GrantTypes    []string `json:"grant_types"`
	ResponseTypes []string `json:"response_types"`
}

type registered struct {
	registration
	ID       string `json:"client_id"`
	IssuedAt int64  `json:"client_id_issued_at"`
	Scope    string `json:"scope"`
	Secret   string `json:"client_secret,omitempty"`
	// SecretExpiresAt must come with a secret. 0 is never.
	SecretExpiresAt *int `json:"client_secret_expires_at,omitempty"`
}

const badMetadata, badRedirect = "invalid_client_metadata", "invalid_redirect_uri"

func (s server) register(w http.ResponseWriter, r *http.Request) {
	refuse := func(status int, code, why string) {
		httphelper.MarshalJSONWithStatus(w, oauthex.ClientRegistrationError{ErrorCode: code, ErrorDescription: why}, status)
	}
	var asked registration
	if err := json.NewDecoder(r.Body).Decode(&asked); err != nil {
		refuse(http.StatusBadRequest, badMetadata, fmt.Sprintf("the body must be a JSON object of client metadata, of at most %d bytes: %v", MaxRequestBytes, err))
		return
	}
	asked.AuthMethod = cmp.Or(asked.AuthMethod, "none")
	if code, why := asked.flaw(); code != "" {
		refuse(http.StatusBadRequest, code, why)
		return
	}
	client, err := s.Accounts.Register(r.Context(), auth.RegisterArgs{
		Name: asked.Name, RedirectURIs: asked.RedirectURIs, WantsSecret: asked.AuthMethod != "none", Address: s.Proxies.Address(r),
	})
	switch limit, isThrottled := errors.AsType[auth.Throttled](err); {
	case isThrottled:
		w.Header().Set("Retry-After", limit.Seconds())
		refuse(http.StatusTooManyRequests, "too_many_requests", err.Error())
	case fault.Is(err, fault.InvalidArgument, fault.LimitExceeded):
		refuse(http.StatusBadRequest, badMetadata, err.Error())
	case err != nil:
		slog.ErrorContext(r.Context(), "cannot register an OAuth client", "error", err)
		refuse(http.StatusInternalServerError, "server_error", seeTheLog)
	default:
		answer := registered{
			registration: registration{client.Name, client.RedirectURIs, asked.AuthMethod, grantTypes, []string{"code"}},
			ID:           client.ID, IssuedAt: client.CreatedAt.Unix(), Scope: scope, Secret: client.Secret,
		}
		if client.Secret != "" {
			answer.SecretExpiresAt = new(0)
		}
		httphelper.MarshalJSONWithStatus(w, answer, http.StatusCreated)
	}
}

// flaw lets a client ask for more kinds of grant than there are: the answer tells it which it has.
func (r registration) flaw() (code, why string) {
	switch {
	case len(r.RedirectURIs) == 0 || len(r.RedirectURIs) > MaxRedirectURIs:
		return badRedirect, fmt.Sprintf("redirect_uris must hold from 1 to %d addresses", MaxRedirectURIs)
	case !slices.Contains(authMethods, r.AuthMethod):
		return badMetadata, fmt.Sprintf("token_endpoint_auth_method must be one of %v", authMethods)
	case len(r.GrantTypes) > 0 && !slices.Contains(r.GrantTypes, "authorization_code"):
		return badMetadata, "grant_types must hold authorization_code; a program that acts with no person needs an API key"
	case len(r.ResponseTypes) > 0 && !slices.Contains(r.ResponseTypes, "code"):
		return badMetadata, "response_types must hold code"
	}
	for _, uri := range r.RedirectURIs {
		if err := checkRedirect(uri); err != nil {
			return badRedirect, fmt.Sprintf("the redirect URI %+.100q %v", uri, err)
		}
	}
	return "", ""
}
