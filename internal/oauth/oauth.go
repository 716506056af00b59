// Package oauth is the OAuth 2.1 authorization server by which an MCP client gets to act as a user. It speaks the
// protocol; package auth keeps the clients, grants and tokens.
//
// Tokens are random and looked up at each use, not signed: revoking holds at once, and servers share no key.
package oauth

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"github.com/rs/cors"
	httphelper "github.com/zitadel/oidc/v3/pkg/http"

	"rote/internal/auth"
	"rote/internal/web/ui"
)

const (
	authorizePath = "/oauth/authorize"
	tokenPath     = "/oauth/token"
	registerPath  = "/oauth/register"
	revokePath    = "/oauth/revoke"

	serverMetadataPath   = "/.well-known/oauth-authorization-server"
	resourceMetadataPath = "/.well-known/oauth-protected-resource"

	// scope is the only one. It is granted whatever was asked for: an agent has exactly its user's rights.
	scope = "tests"

	// MaxRequestBytes bounds a request's body, and the query of an authorization request.
	MaxRequestBytes = 16 << 10
)

var (
	// resourcePaths are all names of one resource: the server as a whole, and its two MCP addresses.
	resourcePaths = []string{"", "/mcp", "/api/mcp/http"}
	authMethods   = []string{"none", "client_secret_basic", "client_secret_post"}
	grantTypes    = []string{"authorization_code", "refresh_token"}
)

// Options are those of Mount.
type Options struct {
	Accounts *auth.Service
	// PublicURL is the origin at which clients reach the server. It is the issuer. No request's Host is believed.
	PublicURL string
	Proxies   auth.Proxies
}

type server struct{ Options }

// Mount adds the metadata and the endpoints to mux, and the consent page to site.
func Mount(mux *http.ServeMux, site *ui.Site, o Options) {
	o.PublicURL = strings.TrimRight(o.PublicURL, "/")
	s := server{o}
	// None of these reads a cookie, so any origin may call them.
	anyOrigin := cors.New(cors.Options{
		AllowedMethods: []string{http.MethodGet, http.MethodPost}, AllowedHeaders: []string{"*"},
		ExposedHeaders: []string{"Retry-After", "WWW-Authenticate"}, MaxAge: 3600,
	})
	open := func(method, path string, handler http.Handler) {
		mux.Handle(method+" "+path, anyOrigin.Handler(handler))
		mux.HandleFunc("OPTIONS "+path, anyOrigin.HandlerFunc)
	}
	open(http.MethodGet, serverMetadataPath, document(s.metadata()))
	for _, path := range resourcePaths {
		open(http.MethodGet, resourceMetadataPath+path, document(oauthex.ProtectedResourceMetadata{
			Resource: o.PublicURL + path, ResourceName: "Rote", AuthorizationServers: []string{o.PublicURL},
			ScopesSupported: []string{scope}, BearerMethodsSupported: []string{"header"},
		}))
	}
	tokens := private(s.tokenEndpoints())
	open(http.MethodPost, tokenPath, tokens)
	open(http.MethodPost, revokePath, tokens)
	open(http.MethodPost, registerPath, private(http.HandlerFunc(s.register)))
	s.mountConsent(site)
}

// metadata is that of RFC 8414. The SDK's type for it would add an empty jwks_uri, which clients refuse.
func (s server) metadata() map[string]any {
	return map[string]any{
		"issuer":                 s.PublicURL,
		"authorization_endpoint": s.PublicURL + authorizePath,
		"token_endpoint":         s.PublicURL + tokenPath,
		"registration_endpoint":  s.PublicURL + registerPath,
		"revocation_endpoint":    s.PublicURL + revokePath,

		"scopes_supported":                               []string{scope},
		"response_types_supported":                       []string{"code"},
		"response_modes_supported":                       []string{"query"},
		"grant_types_supported":                          grantTypes,
		"code_challenge_methods_supported":               []string{"S256"},
		"token_endpoint_auth_methods_supported":          authMethods,
		"revocation_endpoint_auth_methods_supported":     authMethods,
		"authorization_response_iss_parameter_supported": true,
	}
}

func document(content any) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { httphelper.MarshalJSON(w, content) })
}

// private is for an endpoint that takes or gives credentials.
func private(next http.Handler) http.Handler {
	return http.MaxBytesHandler(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		next.ServeHTTP(w, r)
	}), MaxRequestBytes)
}

// Resource is what tokens are bound to, and so what auth.Service.Bearer takes at both MCP addresses.
func Resource(publicURL string) string { return strings.TrimRight(publicURL, "/") + "/mcp" }

// isOurs reports whether each of a request's resource parameters (RFC 8707) names this server. A client from before
// MCP asked for the parameter sends none.
func (s server) isOurs(resources []string) bool {
	for _, resource := range resources {
		if !slices.ContainsFunc(resourcePaths, func(path string) bool { return canonical(resource) == canonical(s.PublicURL+path) }) {
			return false
		}
	}
	return true
}

// canonical takes out the ways in which clients differ when they write one address.
func canonical(address string) string {
	u, err := url.Parse(address)
	if err != nil {
		return ""
	}
	u.Host = strings.TrimSuffix(strings.ToLower(u.Host), map[string]string{"http": ":80", "https": ":443"}[u.Scheme])
	u.Path = strings.TrimSuffix(u.Path, "/")
	return u.String()
}

// Challenge gives the WWW-Authenticate value for a 401, from which a client learns where to authorize.
func Challenge(publicURL string, r *http.Request) string {
	metadata := strings.TrimRight(publicURL, "/") + resourceMetadataPath
	if path := strings.TrimSuffix(r.URL.Path, "/"); slices.Contains(resourcePaths, path) {
		metadata += path
	}
	challenge := fmt.Sprintf(`Bearer resource_metadata=%q, scope=%q`, metadata, scope)
	if r.Header.Get("Authorization") != "" {
		challenge += `, error="invalid_token"`
	}
	return challenge
}

// repeats reports whether a parameter comes twice, which would let two readers of a request take it differently.
func repeats(parameters url.Values) bool {
	for name, values := range parameters {
		if len(values) > 1 && name != "resource" {
			return true
		}
	}
	return false
}
