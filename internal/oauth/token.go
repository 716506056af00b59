package oauth

import (
	"context"
	"errors"
	"net/http"
	"regexp"
	"sync"

	"github.com/zitadel/oidc/v3/pkg/oidc"
	"github.com/zitadel/oidc/v3/pkg/op"

	"rote/internal/auth"
	"rote/internal/fault"
)

const seeTheLog = "the server has failed; its log says why"

// provider answers what the library has parsed at the token and revocation endpoints.
type provider struct {
	op.UnimplementedServer
	server
}

// exchange is what a provider needs of the HTTP request, and the library does not pass on.
type exchange struct {
	address string
	header  http.Header
}

type exchangeKey struct{}

func exchangeOf(ctx context.Context) exchange { return ctx.Value(exchangeKey{}).(exchange) }

func (s server) tokenEndpoints() http.Handler {
	// The library logs its routes, which would stand among the first lines that a new server prints.
	library := sync.OnceValue(func() http.Handler {
		return op.RegisterServer(provider{server: s}, op.Endpoints{Token: op.NewEndpoint(tokenPath), Revocation: op.NewEndpoint(revokePath)}, op.WithServerCORSOptions(nil))
	})
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// The library would take credentials from the query too, where proxies log them.
		if err := r.ParseForm(); err != nil || r.URL.RawQuery != "" || len(r.PostForm) == 0 || repeats(r.PostForm) {
			op.WriteError(w, r, oidc.ErrInvalidRequest().WithDescription(
				"give each parameter once, in a body of type application/x-www-form-urlencoded and of at most %d bytes", MaxRequestBytes), nil)
			return
		}
		library().ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), exchangeKey{}, exchange{s.Proxies.Address(r), w.Header()})))
	})
}

// client is one that has authenticated. At these endpoints the library asks it for its kinds of grant alone.
type client struct {
	op.Client
	auth.Credentials
}

func (client) GrantTypes() []oidc.GrantType {
	return []oidc.GrantType{oidc.GrantTypeCode, oidc.GrantTypeRefreshToken}
}

func (p provider) VerifyClient(ctx context.Context, r *op.Request[op.ClientCredentials]) (op.Client, error) {
	shown := auth.Credentials{ClientID: r.Data.ClientID, Secret: r.Data.ClientSecret, Address: exchangeOf(ctx).address}
	if _, err := p.Accounts.Authenticate(ctx, shown); err != nil {
		return nil, refusal(ctx, err)
	}
	return client{Credentials: shown}, nil
}

func (p provider) CodeExchange(ctx context.Context, r *op.ClientRequest[oidc.AccessTokenRequest]) (*op.Response, error) {
	if isWellFormed, _ := regexp.MatchString(`^[\w.~-]{43,128}$`, r.Data.CodeVerifier); !isWellFormed {
		return nil, oidc.ErrInvalidGrant().WithDescription("code_verifier must be 43 to 128 letters, digits and -._~")
	}
	if !p.isOurs(r.Form["resource"]) {
		return nil, p.wrongResource()
	}
	tokens, err := p.Accounts.Exchange(ctx, r.Client.(client).Credentials, r.Data.Code, auth.ApproveArgs{
		RedirectURI: r.Data.RedirectURI, Resource: Resource(p.PublicURL), Challenge: oidc.NewSHACodeChallenge(r.Data.CodeVerifier),
	})
	return issued(ctx, tokens, err)
}

func (p provider) RefreshToken(ctx context.Context, r *op.ClientRequest[oidc.RefreshTokenRequest]) (*op.Response, error) {
	if !p.isOurs(r.Form["resource"]) {
		return nil, p.wrongResource()
	}
	tokens, err := p.Accounts.Refresh(ctx, r.Client.(client).Credentials, r.Data.RefreshToken, Resource(p.PublicURL))
	return issued(ctx, tokens, err)
}

func (p provider) Revocation(ctx context.Context, r *op.ClientRequest[oidc.RevocationRequest]) (*op.Response, error) {
	if err := p.Accounts.RevokeToken(ctx, r.Client.(client).Credentials, r.Data.Token); err != nil {
		return nil, refusal(ctx, err)
	}
	return op.NewResponse(struct{}{}), nil
}

func (s server) wrongResource() *oidc.Error {
	return oidc.ErrInvalidTarget().WithDescription("this server gives tokens only for the resource %s", Resource(s.PublicURL))
}

func issued(ctx context.Context, tokens auth.Tokens, err error) (*op.Response, error) {
	if err != nil {
		return nil, refusal(ctx, err)
	}
	return op.NewResponse(oidc.AccessTokenResponse{
		TokenType: oidc.BearerToken, AccessToken: tokens.Access, RefreshToken: tokens.Refresh,
		ExpiresIn: uint64(auth.AccessLifetime.Seconds()), Scope: []string{scope},
	}), nil
}

// refusal puts an error of package auth as RFC 6749 has it.
func refusal(ctx context.Context, err error) error {
	switch limit, isThrottled := errors.AsType[auth.Throttled](err); {
	case isThrottled:
		exchangeOf(ctx).header.Set("Retry-After", limit.Seconds())
		return op.NewStatusError(&oidc.Error{ErrorType: "too_many_requests", Description: err.Error()}, http.StatusTooManyRequests)
	case errors.Is(err, auth.ErrClient):
		exchangeOf(ctx).header.Set("WWW-Authenticate", `Basic realm="Rote"`)
		return op.NewStatusError(oidc.ErrInvalidClient().WithDescription("%v", err), http.StatusUnauthorized)
	case fault.Is(err, fault.Forbidden):
		return oidc.ErrInvalidGrant().WithDescription("%v", err)
	default:
		return oidc.ErrServerError().WithDescription(seeTheLog).WithParent(err)
	}
}
