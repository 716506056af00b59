package oauth

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/oauthex"

	"rote/internal/auth"
)

func TestTheGoSDKFindsItsWayFromAChallenge(t *testing.T) {
	w := newWorld(t)
	for _, path := range resourcePaths {
		challenges := must(oauthex.ParseWWWAuthenticate([]string{Challenge(w.url, httptest.NewRequest(http.MethodPost, w.url+path, nil))}))
		w.equal("the challenge", challenges[0].Params, map[string]string{"resource_metadata": w.url + resourceMetadataPath + path, "scope": "tests"})
		resource := must(oauthex.GetProtectedResourceMetadata(t.Context(), challenges[0].Params["resource_metadata"], w.url+path, nil))
		meta := must(oauthex.GetAuthServerMeta(t.Context(), resource.AuthorizationServers[0]+serverMetadataPath, w.url, nil))
		w.equal("PKCE", meta.CodeChallengeMethodsSupported, "[S256]")
		client := must(oauthex.RegisterClient(t.Context(), meta.RegistrationEndpoint, &oauthex.ClientRegistrationMetadata{RedirectURIs: []string{loopback}}, nil))
		w.equal("a public client", client.TokenEndpointAuthMethod+client.ClientSecret, "none")
		w.get(w.authorization(client.ClientID, "resource", resource.Resource)).is(http.StatusOK, "Unnamed client")
	}
}

func TestAClientInABrowserMayCallAllButTheConsentPage(t *testing.T) {
	w := newWorld(t)
	const origin = "https://inspector.example"
	for path, method := range map[string]string{
		serverMetadataPath: "GET", resourceMetadataPath: "GET", resourceMetadataPath + "/mcp": "GET", resourceMetadataPath + "/api/mcp/http": "GET",
		registerPath: "POST", tokenPath: "POST", revokePath: "POST", authorizePath: "POST",
	} {
		want := map[bool]string{true: "*"}[path != authorizePath]
		preflight := w.send(w.browser, http.MethodOptions, path, "", "Origin", origin, "Access-Control-Request-Method", method, "Access-Control-Request-Headers", "authorization,mcp-protocol-version")
		for _, got := range []answer{preflight, w.send(w.browser, method, path, "", "Origin", origin)} {
			w.equal(path, got.header.Get("Access-Control-Allow-Origin")+got.header.Get("Access-Control-Allow-Credentials"), want)
		}
	}
}

func TestWhatCannotBeRegistered(t *testing.T) {
	w := newWorld(t)
	for _, uri := range []string{
		"", "/back", "//app.example/back", "http://app.example/back", "HTTP://app.example/back", "http://localhost.app.example/", "http://127.0.0.1@app.example/",
		"https://app.example/#", "https://known.example@app.example/", `https://app.example\.known.example/`, "https://*.example/", "https:///back", "https:app.example",
		"https://аpp.example/", "https://%D0%B0pp.example/", "https://app.example/?code=1", "https://app.example/a b", "https://app.example/" + strings.Repeat("x", MaxURIBytes),
		"javascript:alert(1)", "JavaScript:alert(1)", "data:text/html,x", "file:///tmp/x", "ws://app.example/",
	} {
		w.register(object{"redirect_uris": []string{loopback, uri}}).is(http.StatusBadRequest, badRedirect)
	}
	w.register(object{}).is(http.StatusBadRequest, badRedirect)
	w.register(object{"redirect_uris": slices.Repeat([]string{loopback}, MaxRedirectURIs+1)}).is(http.StatusBadRequest, badRedirect)
	for _, bad := range []object{
		{"client_name": strings.Repeat("x", auth.MaxName+1)}, {"client_name": "Claude\u202e"}, {"client_name": "two\nlines"}, {"client_name": 7},
		{"grant_types": []string{"client_credentials"}}, {"response_types": []string{"token"}}, {"token_endpoint_auth_method": "private_key_jwt"},
		{"logo_uri": strings.Repeat("x", MaxRequestBytes)},
	} {
		bad["redirect_uris"] = []string{loopback}
		w.register(bad).is(http.StatusBadRequest, badMetadata)
	}
}

func TestAForgedAddressDoesNotLiftTheLimitOnRegistrations(t *testing.T) {
	w := newWorld(t)
	register := func(i int) answer {
		return w.register(object{"redirect_uris": []string{loopback}}, "X-Forwarded-For", fmt.Sprint("192.0.2.", i))
	}
	var last string
	for i := range auth.MaxRegistrations {
		last = register(i).is(http.StatusCreated, "").field("client_id")
	}
	w.equal("says how long", register(99).is(http.StatusTooManyRequests, "try again in").header.Get("Retry-After") != "", true)
	w.code(last)
	unused := register(99).is(http.StatusCreated, "").field("client_id")
	w.pass(auth.NewClientLifetime)
	w.get(w.authorization(unused)).is(http.StatusBadRequest, "has expired")
	w.get(w.authorization(last)).is(http.StatusOK, "Approve")
}
