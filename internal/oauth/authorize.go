package oauth

import (
	"cmp"
	"encoding/base64"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/zitadel/oidc/v3/pkg/oidc"

	"rote/internal/auth"
	"rote/internal/fault"
	"rote/internal/web/signin"
	"rote/internal/web/ui"
)

// authorization is a request of a known client, with a redirect URI that the client has registered. Nothing of it is
// stored before it is approved: it travels in the address through the login page and the form, and is checked each time.
type authorization struct {
	server
	client auth.Client
	query  url.Values
	target *url.URL
}

func (s server) mountConsent(site *ui.Site) {
	site.Public().Page("GET "+authorizePath, s.authorizing(authorization.ask))
	site.Public().Form("POST "+authorizePath, s.authorizing(authorization.decide))
}

// authorizing calls next with a request that is sound, of a user who has signed in with an account.
func (s server) authorizing(next func(authorization, *ui.Request) (ui.View, error)) ui.Handler {
	return func(r *ui.Request) (ui.View, error) {
		a, err := s.readAuthorization(r.Request)
		if err != nil {
			return ui.View{}, err
		}
		if flaw := a.flaw(); flaw != nil {
			return a.reject(flaw), nil
		}
		if r.Caller.UserID == "" {
			return ui.Redirect(signin.LoginPath(r.With()), ""), nil
		}
		return next(a, r)
	}
}

// readAuthorization gives the errors after which the browser must be sent nowhere.
func (s server) readAuthorization(r *http.Request) (a authorization, err error) {
	a.server = s
	if a.query, err = url.ParseQuery(r.URL.RawQuery); err != nil || len(r.URL.RawQuery) > MaxRequestBytes || repeats(a.query) {
		return a, fault.New(fault.InvalidArgument, "the application’s request cannot be read: it must give each parameter once, in at most %d bytes", MaxRequestBytes)
	}
	a.client, err = s.Accounts.Client(r.Context(), a.query.Get("client_id"))
	if fault.Is(err, fault.NotFound) {
		return a, fault.New(fault.InvalidArgument, "%v", err)
	} else if err != nil {
		return a, err
	}
	if !isRegistered(a.client.RedirectURIs, a.query.Get("redirect_uri")) {
		return a, fault.New(fault.InvalidArgument, "the request’s redirect_uri is not one that the application has registered, so you have not been sent there")
	}
	a.target, err = url.Parse(a.query.Get("redirect_uri"))
	return a, err
}

func (a authorization) flaw() *oidc.Error {
	const sha256Bytes = 32
	challenge, err := base64.RawURLEncoding.DecodeString(a.query.Get("code_challenge"))
	switch {
	case a.query.Get("response_type") != string(oidc.ResponseTypeCode):
		return &oidc.Error{ErrorType: "unsupported_response_type", Description: "response_type must be code"}
	case a.query.Get("code_challenge_method") != string(oidc.CodeChallengeMethodS256):
		return oidc.ErrInvalidRequest().WithDescription("PKCE is required, with the code_challenge_method S256")
	case err != nil || len(challenge) != sha256Bytes:
		return oidc.ErrInvalidRequest().WithDescription("code_challenge must be a SHA-256 in base64url, with no padding")
	case !a.isOurs(a.query["resource"]):
		return a.wrongResource()
	case cmp.Or(a.query.Get("response_mode"), "query") != "query":
		return oidc.ErrInvalidRequest().WithDescription("response_mode must be query")
	case slices.Contains(strings.Fields(a.query.Get("prompt")), oidc.PromptNone):
		return oidc.ErrInteractionRequired().WithDescription("each authorization needs the user's approval")
	}
	return nil
}

// reject redirects by itself only to loopback. Anyone can register a client, and could else have a link to this
// server lead to any site (RFC 9700, 4.11.2).
func (a authorization) reject(flaw *oidc.Error) ui.View {
	back := a.answer("error", string(flaw.ErrorType), "error_description", flaw.Description)
	if isLoopback(a.target) {
		return ui.Redirect(back, "")
	}
	return ui.View{
		Title: "The application’s request is faulty", Width: ui.Narrow, Status: http.StatusBadRequest,
		Body: signin.Flaw(flaw.Description, ui.Shorten(a.target.String(), 80), back),
	}
}

// answer gives the redirect URI, as it was written, with the response. iss tells a client of several servers which has answered (RFC 9207).
func (a authorization) answer(pairs ...string) string {
	response := ui.WithQuery("", append(pairs, "state", a.query.Get("state"), "iss", a.PublicURL)...)
	uri := a.query.Get("redirect_uri")
	if strings.Contains(uri, "?") {
		return uri + "&" + response[1:]
	}
	return uri + response
}

func (a authorization) ask(r *ui.Request) (ui.View, error) {
	user, err := a.Accounts.Me(r.Context(), r.Caller, auth.None{})
	return signin.ConsentView(signin.Consent{Page: r.With(), User: user, ClientName: a.client.Name, Destination: a.target, IsLoopback: isLoopback(a.target)}), err
}

func (a authorization) decide(r *ui.Request) (ui.View, error) {
	if r.Field("answer") != "approve" {
		return ui.Redirect(a.answer("error", string(oidc.AccessDenied), "error_description", "the user has denied the request"), ""), nil
	}
	code, err := a.Accounts.Approve(r.Context(), r.Caller, auth.ApproveArgs{
		ClientID: a.client.ID, RedirectURI: a.query.Get("redirect_uri"), Resource: Resource(a.PublicURL), Challenge: a.query.Get("code_challenge"),
	})
	return ui.Redirect(a.answer("code", code), ""), err
}
