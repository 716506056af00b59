package oauth

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"rote/internal/auth"
)

func TestTheAnswerGoesOnlyWhereTheClientHasRegistered(t *testing.T) {
	w := newWorld(t)
	id := w.client(loopback, "http://localhost/back", "http://[::1]:1/back", "https://app.example/back?b=2&a=1", "com.example.app:/back", "cursor://mcp/back")
	for _, uri := range []string{
		loopback, "http://127.0.0.1:5000/back", "http://127.0.0.1/back", "http://localhost:9/back", "http://[::1]:2/back",
		"https://app.example/back?b=2&a=1", "com.example.app:/back", "cursor://mcp/back",
	} {
		got := w.approve(w.authorization(id, "redirect_uri", uri)).is(http.StatusSeeOther, "")
		w.equal(uri, strings.HasPrefix(got.header.Get("Location"), uri), true)
		w.equal("the response", []any{got.sent().Get("state"), got.sent().Get("iss"), got.sent().Has("code")}, []any{"a b&c", w.url, true})
	}
	paths := []string{
		w.authorization("client_none"), w.authorization(""), w.authorization(w.client("https://other.example/")),
		w.authorization(id) + "&redirect_uri=https://other.example/", w.authorization(id) + "&%zz", w.authorization(id, "state", strings.Repeat("x", MaxRequestBytes)),
	}
	for _, uri := range []string{
		"", loopback + "/", loopback + "/../x", loopback + "?x=1", loopback + "#x", "http://127.0.0.2:4000/back", "https://127.0.0.1:4000/back",
		"http://127.0.0.1:4000@other.example/back", "http://127.0.0.1:4000.other.example/back", "http://user@127.0.0.1:4000/back",
		"https://app.example/back", "https://app.example:8443/back?b=2&a=1", "https://APP.example/back?b=2&a=1", "https://app.example.other.example/back?b=2&a=1",
	} {
		paths = append(paths, w.authorization(id, "redirect_uri", uri))
	}
	for _, path := range paths {
		for _, got := range []answer{w.get(path), w.approve(path), w.send(newBrowser(), http.MethodGet, path, "")} {
			w.equal(path, got.is(http.StatusBadRequest, "").header.Get("Location"), "")
		}
	}
}

func TestAFaultyRequestGetsNoCode(t *testing.T) {
	w := newWorld(t)
	id := w.client(loopback, "https://app.example/back")
	for _, row := range [][]string{
		{"invalid_request", "code_challenge_method", "plain"},
		{"invalid_request", "code_challenge_method", ""},
		{"invalid_request", "code_challenge", ""},
		{"invalid_request", "code_challenge", "short"},
		{"invalid_request", "response_mode", "fragment"},
		{"unsupported_response_type", "response_type", "token"},
		{"invalid_target", "resource", "https://other.example/mcp"},
		{"invalid_target", "resource", w.url + "/api/v1"},
		{"invalid_target", "resource", w.url + "/mcp#x"},
		{"interaction_required", "prompt", "none"},
	} {
		for _, got := range []answer{w.get(w.authorization(id, row[1:]...)), w.approve(w.authorization(id, row[1:]...))} {
			w.equal(row[1], with(got.sent(), "error_description", ""), url.Values{"error": {row[0]}, "iss": {w.url}, "state": {"a b&c"}})
		}
		// A site is only linked to.
		w.get(w.authorization(id, row[1], row[2], "redirect_uri", "https://app.example/back")).is(http.StatusBadRequest, `href="https://app.example/back?error=`+row[0])
	}
	w.equal("grants", len(must(w.accounts.ListGrants(t.Context(), auth.Owner, auth.UserRef{User: "ada@example.com"})).Grants), 0)
	for _, changes := range [][]string{{"resource", ""}, {"resource", w.url + "/"}, {"resource", strings.ToUpper(w.url) + "/api/mcp/http"}, {"scope", "openid offline_access"}} {
		w.get(w.authorization(id, changes...)).is(http.StatusOK, "Approve")
	}
}

func TestOnlyTheUsersOwnPressApproves(t *testing.T) {
	w := newWorld(t)
	path := w.authorization(w.register(object{"client_name": `<img src=x>"`, "redirect_uris": []string{loopback}}).field("client_id"))
	page := w.get(path+"&answer=approve").is(http.StatusOK, "&lt;img src=x&gt;&#34;").is(http.StatusOK, "127.0.0.1:4000").is(http.StatusOK, "every project")
	w.equal("cannot be framed", strings.Contains(page.header.Get("Content-Security-Policy"), "frame-ancestors 'none'"), true)
	w.approve(path, "Origin", "https://other.example").is(http.StatusForbidden, "another site")
	w.approve(path, "Sec-Fetch-Site", "same-site").is(http.StatusForbidden, "another site")
	for _, form := range []url.Values{{"answer": {"deny"}}, nil} {
		w.equal("denied", with(w.post(w.browser, path+"&answer=approve", form).sent(), "error_description", ""), url.Values{"error": {"access_denied"}, "iss": {w.url}, "state": {"a b&c"}})
	}

	// The owner has no account for a client to act as.
	owner := newBrowser()
	w.send(owner, http.MethodGet, must(w.accounts.OwnerLink(t.Context(), "")), "").is(http.StatusSeeOther, "")
	for _, browser := range []*http.Client{newBrowser(), owner} {
		login := w.post(browser, path, url.Values{"answer": {"approve"}}).header.Get("Location")
		w.send(browser, http.MethodGet, login, "").is(http.StatusOK, "Password")
		back := w.post(browser, login, url.Values{"email": {"ada@example.com"}, "password": {"correct horse"}}).header.Get("Location")
		w.equal("after the login", back, path)
	}
	w.equal("grants", len(must(w.accounts.ListGrants(t.Context(), auth.Owner, auth.UserRef{User: "ada@example.com"})).Grants), 0)
}
